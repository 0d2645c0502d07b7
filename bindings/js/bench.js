// From the bytes of each mail in the given files to its safe HTML, beside postal-mime with sanitize-html.
import { readFileSync } from "node:fs";

import PostalMime from "postal-mime";
import sanitizeHtml from "sanitize-html";

import { parse } from "./dist/index.js";

const ROUNDS = 60;
const mails = process.argv.slice(2).map((path) => readFileSync(path));

// The other side leaves pictures as cid: links, so they are not written into the view here either.
const view = (message) => message.safeView({ partUrl: (part) => part.id }).html;

const contestants = {
  "postal-mime with sanitize-html": async (bytes) => sanitizeHtml((await PostalMime.parse(bytes)).html ?? ""),
  "The safe view": async (bytes) => view(await parse(bytes)),
  "With header fields, attachments and text": async (bytes) => {
    const message = await parse(bytes);
    return [view(message), message.headers, message.attachments, message.text()];
  },
};

const times = Object.values(contestants).map(() => []);
for (let round = 0; round < ROUNDS; round++) {
  for (const [place, work] of Object.values(contestants).entries()) {
    const start = performance.now();
    for (const bytes of mails) await work(bytes);
    times[place].push(performance.now() - start);
  }
}
const medians = times.map((list) => list.sort((a, b) => a - b)[ROUNDS / 2]);
for (const [place, name] of Object.keys(contestants).entries()) {
  console.log(`| ${name} | ${medians[place].toFixed(1)} ms | ${(medians[0] / medians[place]).toFixed(1)} |`);
}
