// Shows the words that a search has matched.
/* exported marked, excerptsOf */
"use strict";

/** In characters. A long text is searched a window at a time, and a phrase may lie across two. */
const WINDOW = 4000;
const OVERLAP = 500;
const BEFORE_MATCH = 70;
const AFTER_MATCH = 130;
const MOST_EXCERPTS = 3;
/** A run that folds to as many letters, or one letter with its marks. */
const FOLDED_AS_ONE = /[ -~\s]+(?!\p{M})|\P{M}(?:\p{M}|\uff9e|\uff9f)*|\p{M}+/gu;
const QUOTE_MARKS = /^>[> ]*/gmu;
const SENTENCE_END = /[.!?]["')]?\s|[。！？]|\n\s*\n/gu;

/**
 * The spans of `text` that have one of `leaves`, in order.
 * @param {string} text
 * @param {Leaf[]} leaves
 * @returns {[number, number][]}
 */
function matchesIn(text, leaves) {
  /** @type {[number, number][]} for each unit of the folded text, where it comes from */
  const origins = [];
  const folded = text.replace(FOLDED_AS_ONE, (run, start) => {
    const own = fold(run);
    const step = own.length === run.length ? 1 : 0;
    for (let at = 0; at < own.length; at++) origins.push([start + step * at, start + (step ? at + 1 : run.length)]);
    return own;
  });
  const tokens = tokensOf(folded);
  /** @type {[number, number][]} */
  const spans = [];
  for (const { steps } of leaves) {
    const found = steps.map(({ from, to, offset }) => {
      const own = tokens.filter(({ term }) => !isBefore(term, from) && isBefore(term, to));
      // The shortest at each position is the last.
      return new Map(own.reverse().map(({ position, span }) => [position - offset, span]));
    });
    for (const start of found[0].keys()) {
      const parts = found.flatMap((own) => own.get(start) ?? []);
      if (parts.length < 2 * steps.length) continue;
      spans.push([origins[Math.min(...parts)][0], origins[Math.max(...parts) - 1][1]]);
    }
  }
  return spans.sort((one, other) => one[0] - other[0]);
}

/**
 * `text` with what `leaves` ask of `field` marked.
 * @param {string} text
 * @param {Leaf[]} leaves
 * @param {number} field
 */
function marked(text, leaves, field) {
  const own = leaves.filter(({ fields }) => fields.includes(field));
  return withMarks(text, own.length > 0 ? matchesIn(text, own) : [], 0, text.length);
}

/**
 * @param {string} text
 * @param {[number, number][]} spans
 * @param {number} from
 * @param {number} to
 * @returns {(Node | string)[]}
 */
function withMarks(text, spans, from, to) {
  const nodes = [];
  let done = from;
  for (const [start, end] of spans) {
    if (start >= to || end <= done) continue;
    nodes.push(text.slice(done, start), element("mark", "", text.slice(Math.max(start, done), end)));
    done = end;
  }
  return [...nodes, text.slice(done, to)];
}

/**
 * The first sentence of `text` that has a match, or as much of it as fits two lines.
 * @param {string} text
 * @param {Leaf[]} leaves
 */
function excerptOf(text, leaves) {
  for (let start = 0; start < text.length; start += WINDOW) {
    const from = Math.max(start - OVERLAP, 0);
    const window = text.slice(from, start + WINDOW + OVERLAP);
    const letters = fold(window).replace(/\r?\n/gu, "");
    if (!leaves.some(({ steps }) => steps.every((step) => letters.includes(step.from)))) continue;
    const spans = matchesIn(window, leaves);
    const [first, last] = spans.find(([at]) => at >= start - from && at < start - from + WINDOW) ?? [];
    if (first === undefined || last === undefined) continue;
    const ends = [...window.matchAll(SENTENCE_END)].map((end) => end.index + end[0].length);
    const [opening, close] = [ends.findLast((at) => at <= first) ?? 0, ends.find((at) => at > last) ?? window.length];
    const [isLong, goesOn] = [first - opening > BEFORE_MATCH, close - last > AFTER_MATCH];
    const front = isLong ? window.slice(first - BEFORE_MATCH, first).replace(/^\S{0,20}\s/u, "").length : first - opening;
    const back = goesOn ? window.slice(last, last + AFTER_MATCH).replace(/\s\S{0,20}$/u, "").length : close - last;
    return [isLong ? "… " : "", ...withMarks(window, spans, first - front, last + back), goesOn ? " …" : ""];
  }
  return undefined;
}

/**
 * One for the body and for each attachment that has a match.
 * @param {[string, string][]} texts
 * @param {Leaf[]} leaves
 */
function excerptsOf(texts, leaves) {
  /** @type {HTMLElement[]} */
  const excerpts = [];
  for (const [name, text] of texts) {
    const nodes = excerpts.length < MOST_EXCERPTS && excerptOf(text.replace(QUOTE_MARKS, ""), leaves);
    if (!nodes) continue;
    excerpts.push(element("span", "excerpt", name && element("bdi", "file", name), element("bdi", "", ...nodes)));
  }
  return excerpts;
}
