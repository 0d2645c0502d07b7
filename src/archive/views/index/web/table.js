// Holds the messages of a segment to a query. table.rs has the format, and query/leaf.rs is the twin of the rest.
/* exported marksInSegment, countBefore */
"use strict";

// An occurrence is one number, which sorts by its field, its message and its position.
const POSITIONS = 2 ** 29;
const MESSAGES = 2 ** 20;

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const VALUE_OF_DIGIT = Uint8Array.from({ length: 128 }, (_, code) => DIGITS.indexOf(String.fromCharCode(code)));

/**
 * Terms are sorted by code point, which `<` is not.
 * @param {string} one
 * @param {string} other
 */
function isBefore(one, other) {
  let place = 0;
  while (place < one.length && one[place] === other[place]) place++;
  return (one.codePointAt(place) ?? -1) < (other.codePointAt(place) ?? -1);
}

/**
 * How many of the sorted `items` are early.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} isEarly
 */
function countBefore(items, isEarly) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isEarly(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * For each message of the segment, 1 if it fits.
 * @param {Segment} segment
 * @param {Query} query
 * @returns {Promise<Uint8Array>}
 */
async function marksInSegment(segment, query) {
  if ("steps" in query) return marksOfLeaf(segment, query);
  if ("not" in query) return (await marksInSegment(segment, query.not)).map((mark) => 1 - mark);
  const [members, decisive] = "all" in query ? [query.all, 0] : [query.any, 1];
  if (members.length === 1) return marksInSegment(segment, members[0]);
  const marks = new Uint8Array(segment.count).fill(1 - decisive);
  for (const member of members) {
    if (!marks.includes(1 - decisive)) break;
    (await marksInSegment(segment, member)).forEach((own, place) => own === decisive && (marks[place] = own));
  }
  return marks;
}

/**
 * @param {Segment} segment
 * @param {Leaf} leaf
 */
async function marksOfLeaf(segment, leaf) {
  const marks = new Uint8Array(segment.count);
  const lines = await Promise.all(leaf.steps.map((step) => linesOf(segment, step)));
  /** @type {Float64Array | undefined} */
  let starts;
  for (const [place, step] of leaf.steps.entries()) {
    if (starts?.length === 0) break;
    const own = startsIn(lines[place], leaf, step.offset);
    const isSorted = leaf.steps.length === 1 || lines[place].length === 1;
    starts = starts ? common(starts, isSorted ? own : own.sort()) : isSorted ? own : own.sort();
  }
  for (const start of starts ?? []) marks[Math.floor(start / POSITIONS) % MESSAGES] = 1;
  return marks;
}

/**
 * @param {Segment} segment
 * @param {Step} step
 */
async function linesOf({ name, firsts }, { from, to }) {
  const first = Math.max(countBefore(firsts, (term) => !isBefore(from, term)) - 1, 0);
  const end = countBefore(firsts, (term) => isBefore(term, to));
  const places = [...firsts.keys()].slice(first, end);
  /** @type {string[][]} */
  const pieces = await Promise.all(places.map((place) => loadPiece(`${name}/terms-${place}`)));
  /** @type {(lines: string[], term: string) => number} */
  const placeOf = (lines, term) => countBefore(lines, (line) => isBefore(line.slice(0, line.lastIndexOf(" ")), term));
  return pieces.flatMap((lines) => lines.slice(placeOf(lines, from), placeOf(lines, to)));
}

/**
 * Where the phrase would start for each occurrence in `lines`, if that is its word at `offset`.
 * @param {string[]} lines
 * @param {Leaf} leaf
 * @param {number} offset
 */
function startsIn(lines, { fields, isName }, offset) {
  const starts = new Float64Array(lines.reduce((sum, line) => sum + line.length, 0));
  let count = 0;
  for (const line of lines) {
    let at = line.lastIndexOf(" ") + 1;
    const field = Number(line[at++]);
    const next = () => {
      let [number, shift, value] = [0, 0, 32];
      for (; value >= 32 && at < line.length; shift += 5) {
        value = VALUE_OF_DIGIT[line.charCodeAt(at++)];
        number += (value & 31) << shift;
      }
      return number;
    };
    const [isWanted, isPerson] = [fields.includes(field), isName && field >= FIELD.from];
    for (let message = 0, position = 0; isWanted && at < line.length; ) {
      const number = next();
      message += number & 1 ? number >> 1 : 0;
      position = number & 1 ? next() : position + (number >> 1);
      const start = isPerson ? Math.floor(position / PERSON_LEN) : position - offset;
      if (start >= 0) starts[count++] = (field * MESSAGES + message) * POSITIONS + start;
    }
  }
  return starts.subarray(0, count);
}

/**
 * @param {Float64Array} one a sorted list
 * @param {Float64Array} other another
 */
function common(one, other) {
  let place = 0;
  return one.filter((number) => {
    while (other[place] < number) place++;
    return other[place] === number;
  });
}
