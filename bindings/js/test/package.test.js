// These import the package by its name, so they also run where it has been installed. SAMPLES is the project's folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";

import { conversations, load, MhtmlError, pack, parse, readMailbox } from "mhtml";

const SAMPLES = process.env.SAMPLES ?? fileURLToPath(new URL("../../../samples", import.meta.url));
const ENTRY = import.meta.resolve("mhtml");
execFileSync("npx", ["--no", "mhtml-wasm", "own.wasm"]);
const MODULE = readFileSync("own.wasm");
const sample = (name) => readFileSync(`${SAMPLES}/${name}`);
const html = (body) => `From: a@example.org\nContent-Type: text/html\n\n${body}`;

test("any kind of bytes gives the same message, which keeps its own copy", async () => {
  const bytes = sample("newsletter.eml");
  const sources = [bytes, new Uint8Array(bytes).buffer, new Blob([bytes]), bytes.toString()];
  const messages = await Promise.all(sources.map((source) => parse(source)));
  bytes.fill(0);
  for (const message of messages) {
    assert.deepEqual(message.headers.from, [{ name: "Hafenbüro", address: "news@example.org", group: null }]);
    assert.deepEqual(message.headers.date, new Date("2026-01-05T08:30:00Z"));
    assert.equal(message.header("mime-version"), "1.0");
    assert.deepEqual(message.body(message.parts[5]), message.body("cid:harbour@example.org"));
    assert.deepEqual([message.isMail, message.attachments[0].mediaType], [true, "text/csv"]);
  }
});

test("links follow the level, and check explains them", async () => {
  const message = await parse(sample("broken.eml"));
  const strict = await parse(sample("broken.eml"), { match: "strict" });
  assert.deepEqual([message.links[0].to, strict.links[0].status], ["2", "missing"]);
  assert.deepEqual(message.check().map(({ code, line }) => code + line), ["tolerant-match6", "tolerant-match7"]);
});

test("text that looks like a name in JSON stays as it is", async () => {
  const text = '{"a_b":1,"cD":2}';
  const message = await parse(`From: a@example.org\nSubject: ${text}\n\nHi`);
  const reply = await parse(message.reply({ from: "b@example.org", text }).message);
  assert.deepEqual([message.headers.subject, reply.text("new"), message.defects[0].code], [text, text, "lf-line-ends"]);
});

test("a webarchive is read", async () => {
  const resource = `<key>WebResourceData</key><data>${btoa("<title>T</title><h1>Hi")}</data>
    <key>WebResourceMIMEType</key><string>text/html</string>
    <key>WebResourceURL</key><string>http://a.example/</string>`;
  const message = await parse(`<plist><dict><key>WebMainResource</key><dict>${resource}</dict></dict></plist>`);
  assert.deepEqual([message.title, message.sourceUrl], ["T", "http://a.example/"]);
  assert.match(message.text("markdown"), /# Hi/u);
});

test("hooks may use this message and others, and what they throw comes through", async () => {
  const message = await parse(sample("newsletter.eml"));
  const other = await parse(html("<a href=//evil.example>https://bank.example</a><script>x</script>"));
  const inner = () => other.safeView({ hyperlink: (link) => `/warn/${link.isDeceptive}` });
  const view = message.safeView({
    partUrl: (part) => `/${part.mediaType}/${message.body(part).length}/${inner().deceptiveLinks.length}`,
    remoteUrl: (url) => `/proxy?${new URL(url).host}`,
    hyperlink: () => null,
    fragment: "m",
  });
  assert.match(view.html, /class="m-banner" src="\/image\/png\/1412\/1".*"\/proxy\?tracker.example.com"/su);
  assert.doesNotMatch(view.html + inner().html, /ferry"|<script/u);
  assert.match(inner().html, /"\/warn\/true"/u);
  assert.throws(() => message.safeView({ partUrl: () => JSON.parse("{") }), SyntaxError);
  assert.throws(() => message.safeView({ remoteUrl: async () => "/" }), TypeError);
  assert.deepEqual(message.safeView().blocked, ["https://tracker.example.com/open.gif"]);
});

test("replies and forwards", async () => {
  const message = await parse(sample("newsletter.eml"));
  const content = Uint8Array.from({ length: 20_000 }, (_, place) => place);
  const options = { from: "b@example.org", text: "Grüße", attachments: [{ name: "a.bin", content }] };
  const reply = await parse(message.reply({ ...options, all: true }).message);
  assert.deepEqual([reply.text("new"), reply.headers.cc[0].address], ["Grüße", "reader@example.org"]);
  assert.deepEqual(reply.body(reply.attachments[0]), content);
  assert.ok(Math.abs(reply.headers.date - Date.now()) < 3_600_000);
  const forward = await parse(message.forward({ ...options, to: "c@x.org", date: new Date(86_400_000) }).message);
  assert.deepEqual([forward.attachments.length, Number(forward.headers.date)], [2, 86_400_000]);
});

test("a help desk sets its own fields, and a forwarded message opens unchanged", async () => {
  const message = await parse(Buffer.from("From: a@x\nContent-Type: text/plain; charset=latin1\n\nGrüße", "latin1"));
  const options = { from: "b@x", to: "c@x", bcc: "d@x", subject: "[#7]", headers: { "X-myId": "7" }, quote: false };
  const forward = await parse(message.forward(options).message);
  assert.deepEqual([forward.title, forward.header("x-myid"), forward.headers.bcc[0].address], ["[#7]", "7", "d@x"]);
  assert.equal(forward.open(forward.attachments[0]).text("own"), "Grüße");
});

test("a message's data survives JSON and postMessage, and makes conversations", async () => {
  const first = await parse(sample("newsletter.eml"));
  assert.deepEqual(structuredClone(first).headers, first.headers);
  const data = JSON.parse(JSON.stringify(first));
  assert.deepEqual([data.attachments, data.parts[5].detectedMediaType], [first.attachments, "image/png"]);
  const reply = await parse(first.reply({ from: "b@example.org", subject: "Changed" }).message);
  const other = await parse("Subject: Other\nDate: 1 Jan 2020 00:00 +0000\n\n");
  const titles = (await conversations([reply, data, other])).map((group) => group.map((one) => one.title));
  assert.deepEqual(titles, [["Other"], [first.title, "Changed"]]);
});

test("a new mail is packed", async () => {
  const parts = { "myLogo.png": (await parse(sample("newsletter.eml"))).body("1.2.2"), "a.css": "p { color: red }" };
  const options = { html: "<link rel=stylesheet href=a.css><p>Hi<img src=myLogo.png>", from: "a@x", to: "b@x" };
  const mail = await parse((await pack({ ...options, parts, limits: { maxParts: 9 } })).message);
  assert.deepEqual([mail.links.map((link) => link.status), mail.text().trim()], [["matched"], "Hi"]);
  await assert.rejects(pack(options), /a\.css|myLogo/u);
});

test("messages that are used in turns are parsed once each", async (context) => {
  const { Instance } = WebAssembly;
  let opened = 0;
  context.mock.method(WebAssembly, "Instance", function (...given) {
    const { exports } = new Instance(...given);
    return { exports: { ...exports, open: (id) => (opened++, exports.open(id)) } };
  });
  await load(MODULE);
  const messages = await Promise.all(["a", "b", "c"].map((text) => parse(html(text))));
  for (const form of ["body", "new"]) assert.match(messages.map((one) => one.text(form)).join(""), /a\s*b\s*c/u);
  assert.equal(opened, 3);
});

test("chance comes from the platform's generator", async (context) => {
  context.mock.method(Date, "now", () => 0);
  const idInNewModule = async () => {
    await load(MODULE);
    return (await parse((await parse(html(""))).reply({ from: "b@example.org" }).message)).headers.messageId;
  };
  assert.notEqual(await idInNewModule(), await idInNewModule());
  context.mock.method(crypto, "getRandomValues", (bytes) => bytes);
  assert.equal(await idInNewModule(), await idInNewModule());
});

test("bad input throws, and leaves the module usable", async () => {
  const earlier = await parse(html("still here"));
  for (const [code, source, options] of [
    ["not-a-message", "<html><body>"],
    ["not-a-message", ""],
    ["damaged", new Uint8Array([0x78, 0x9f, 0x3e, 0x22])],
    ["limit", sample("newsletter.eml"), { limits: { maxParts: 2 } }],
    ["invalid", html(""), { limits: { maxTime: 1 } }],
    ["invalid", html(""), { macth: "loose" }],
  ]) {
    await assert.rejects(parse(source, options), (error) => error instanceof MhtmlError && error.code === code);
    assert.equal(earlier.text().trim(), "still here");
  }
  await assert.rejects(parse(1), TypeError);
  const deep = await parse(html(`<style>${"@media a{".repeat(9999)}</style>${"<div><svg>".repeat(50_000)}end`));
  assert.match(deep.safeView().html + deep.toHtml() + deep.text("markdown"), /end/u);
});

function inNewProcess(code, ...flags) {
  const input = code.replace('from "mhtml"', `from "${ENTRY}"`);
  return execFileSync(process.execPath, [...flags, "--input-type=module"], { input, cwd: `${SAMPLES}/..` }).toString();
}

test("in 32 MB of memory any number of messages fit, and one that does not is survived", () => {
  const code = `import { parse } from "mhtml";
    const all = [];
    while (all.length < 100) all.push(await parse("To: a\\n\\n" + String(all.length).padEnd(1e6)));
    const failure = await parse("To: a\\n\\n".padEnd(40e6)).catch((error) => error.code);
    console.log(failure, all.map((message) => message.text("preview")).at(7));`;
  assert.equal(inNewProcess(code, "--wasm-max-mem-pages=512"), "internal 7\n");
});

test("it works in a worker", async () => {
  const code = `import { parentPort } from "node:worker_threads"; import { parse } from "${ENTRY}";
    parentPort.postMessage((await parse("Subject: Hi\\n\\n")).title);`;
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(code)}`));
  assert.equal(await new Promise((resolve, reject) => worker.on("message", resolve).on("error", reject)), "Hi");
});

test("the README's samples run", () => {
  const samples = [...readFileSync(new URL("../README.md", ENTRY), "utf8").matchAll(/```js\n(.*?)```/gsu)];
  const printed = samples.map(([, code]) => inNewProcess(code)).join("");
  assert.match(printed, /cid:harbour@example.org matched 1.2.2.*timetable.csv 43.*Subject: Welcome/su);
});

test("an mbox is refused as one message, and read as a sequence", async () => {
  await assert.rejects(parse(sample("mailbox.mbox")), { code: "mailbox", message: /readMailbox/u });
  const entry = (number) => `From a Mon Jan  5 10:00:00 2026\nSubject: ${number}\n\n${"text\n".repeat(20_000)}\n`;
  const numbers = Array.from({ length: 100 }, (_, number) => String(number));
  const titles = [];
  for await (const message of readMailbox(numbers.map(entry).join(""))) titles.push(message.title);
  assert.deepEqual(titles, numbers);
});
