// What a word, a phrase or the value of a field asks for. It is the twin of query/values.rs, leaf.rs and bound.rs.
/* exported FIELD_NAMES, FIELD, PERSON_LEN, valueNode, fact, leavesOf */
"use strict";

/** @typedef {{from: string, to: string, offset: number}} Step any term from the first up to, but without, the second */
/** @typedef {{fields: number[], steps: Step[], isName: boolean}} Leaf */
/** @typedef {{all: Query[]} | {any: Query[]} | {not: Query} | Leaf} Query */
/** @typedef {"asTyped" | "whole" | "open"} Ending */

const FIELD_NAMES = "from to cc bcc person subject filename folder label in id has is after before".split(" ");
const FIELD = { text: 0, subject: 1, filename: 2, from: 3, to: 4, cc: 5, bcc: 6, fact: 7 };
const PERSON_LEN = 32;
const LAST_LETTER = "\u{10ffff}";

/** @type {Record<string, number[]>} */
const FIELDS_OF_WORDS = {
  "": [FIELD.text, FIELD.subject, FIELD.filename, FIELD.from, FIELD.to, FIELD.cc, FIELD.bcc],
  from: [FIELD.from],
  to: [FIELD.to, FIELD.cc, FIELD.bcc],
  cc: [FIELD.cc],
  bcc: [FIELD.bcc],
  person: [FIELD.from, FIELD.to, FIELD.cc, FIELD.bcc],
  subject: [FIELD.subject],
};

/** @type {(term: string, goesOn: boolean, offset?: number) => Step} */
const stepOf = (term, goesOn, offset = 0) => ({ from: term, to: term + (goesOn ? LAST_LETTER : "\0"), offset });

/** @type {(from: string, to: string) => Leaf} */
const between = (from, to) => ({ fields: [FIELD.fact], steps: [{ from, to, offset: 0 }], isName: false });

/** @type {(kind: string, value: string) => Leaf} */
const fact = (kind, value) => between(`=${kind}:${value}`, `=${kind}:${value}\0`);

/**
 * The leaves that speak for a message.
 * @param {Query} query
 * @returns {Leaf[]}
 */
function leavesOf(query, isWanted = true) {
  if ("steps" in query) return isWanted ? [query] : [];
  if ("not" in query) return leavesOf(query.not, !isWanted);
  return ("all" in query ? query.all : query.any).flatMap((member) => leavesOf(member, isWanted));
}

/**
 * @param {string} field one of FIELD_NAMES, or empty
 * @param {string} text
 * @param {Ending} ending
 * @returns {Query}
 */
function valueNode(field, text, ending) {
  if (field in FIELDS_OF_WORDS) return wordsNode(text, FIELDS_OF_WORDS[field], ending);
  if (field === "filename") return fileNameNode(text, ending);
  if (ending === "open") throw new Error(`${field}: takes no *`);
  const name = text.toLowerCase();
  switch (field) {
    case "id":
      return fact("mid", text.replace(/^[<>]+|[<>]+$/gu, ""));
    case "after":
    case "before": {
      const [kind, date] = boundOf(field, text);
      return field === "after" ? between(kind + date, kind + LAST_LETTER) : between(kind, kind + date);
    }
    case "has":
      if (/^(attachments?|unsearched|date)$/u.test(name)) return fact("has", name.replace(/s$/u, ""));
      throw new Error(`has: takes attachment, unsearched or date, not "${text}"`);
    case "is":
      if (/^(deleted|junk|draft)$/u.test(name)) return { not: fact("not", name) };
      throw new Error(`is: takes deleted, junk or draft, not "${text}"`);
    default: {
      const path = `${fold(text.replace(/^\/+|\/+$/gu, ""))}/`;
      const starts = (field === "in" ? ["folder", "label"] : [field]).map((kind) => `=${kind}:${path}`);
      return { any: starts.map((start) => between(start, start + LAST_LETTER)) };
    }
  }
}

/**
 * @param {string} field
 * @param {string} text
 * @returns {[string, string]} the beginning of its facts, and the date as they have it
 */
function boundOf(field, text) {
  const [, day, time] = /^(.{10})(T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:Z|[+-]\d\d:\d\d))$/u.exec(text) ?? ["", text.trim()];
  const steps = day.split(/[-/.]/u).map((digits) => (/^\d+$/u.test(digits) ? String(Number(digits)) : "?"));
  const period = steps.map((digits) => digits.padStart(2, "0")).join("-");
  const first = new Date(`${period}${"-01-01".slice(3 * steps.length - 3)}T00:00:00Z`);
  if (/^\d{4}(-\d\d){0,2}$/u.test(period) && first.toJSON()?.startsWith(period)) {
    const moment = time && new Date(day + time).toJSON();
    if (!time) return ["=day:", period];
    if (moment) return ["=utc:", moment.slice(0, 19)];
  }
  throw new Error(`${field}: takes a date such as 2026, 2026-01, 2026-01-31 or 2026-01-31T12:00:00Z, not "${text}"`);
}

/**
 * @param {string} text
 * @param {Ending} ending
 */
function fileNameNode(text, ending) {
  const name = fold(text).replace(/^\*?\./u, "");
  const isWhole = /\.[^.]*[a-zA-Z][^.]*$/u.test(text) && ending !== "open" && !name.includes("*");
  return isWhole ? fact("file", name) : wordsNode(text, [FIELD.filename], ending);
}

/**
 * @param {string} text
 * @param {number[]} fields
 * @param {Ending} ending
 * @returns {Leaf}
 */
function wordsNode(text, fields, ending) {
  if (text.includes("*") && ending !== "whole") throw new Error(`a * can only end a word, and does not in "${text}"`);
  const folded = fold(text.trim());
  const lacksHost = /[a-z0-9]@$/u.test(folded);
  const all = tokensOf(lacksHost ? `${folded}x` : folded);
  /** @type {(token: Token) => boolean} */
  const isHeld = ({ kind, position }) =>
    all.some((other) => other.kind !== kind && other.holds[0] <= position && position < other.holds[1]);
  const tokens = all.filter((token) => ["pair", "address", "figure", "signed"].includes(token.kind) || !isHeld(token));
  const last = tokens.sort((one, other) => one.position - other.position).pop();
  if (!last) throw new Error(`"${text}" has no letter or digit to look for`);
  let goesOn = lacksHost || ending === "open" || last.kind === "lastLetter";
  if (ending === "asTyped" && last.kind === "word") {
    goesOn ||= new RegExp(`${IN_WORD}$`, "u").test(folded) && !folded.includes(".") && !/^\d+$/u.test(last.term);
  } else if (ending === "asTyped" && ["address", "domain"].includes(last.kind)) {
    goesOn ||= !/\.[^@]*$/u.test(last.term);
  }
  const steps = tokens.map(({ term, kind, position }) => stepOf(term, kind === "lastLetter", position));
  steps.push(stepOf(lacksHost ? last.term.slice(0, -1) : last.term, goesOn, last.position));
  return { fields, steps, isName: /\p{White_Space}/u.test(folded) };
}
