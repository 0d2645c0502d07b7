// Looks terms up in a table. table.rs has the format.
/* exported exactly, startingWith, markInTable */
"use strict";

/** @typedef {{name: string, firsts: string[]}} Table */
/** @typedef {[string, string]} TermRange from the first up to, but without, the second */

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const VALUE_OF_DIGIT = Uint8Array.from({ length: 128 }, (_, code) => DIGITS.indexOf(String.fromCharCode(code)));

/** @type {(term: string) => TermRange} */
const exactly = (term) => [term, `${term}\0`];

/** @type {(start: string) => TermRange} */
const startingWith = (start) => [start, `${start}\u{10ffff}`];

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
 * How many of the sorted `items` have a term before `term`.
 * @param {string[]} items
 * @param {string} term
 * @param {(item: string) => string} termOf
 */
function countBefore(items, term, termOf = (item) => item) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(termOf(items[middle]), term)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Sets `marks[number]` for each message that has a term in the range.
 * @param {Table} table
 * @param {TermRange} range
 * @param {Uint8Array} marks
 */
async function markInTable(table, [from, to], marks) {
  const first = Math.max(countBefore(table.firsts, `${from}\0`) - 1, 0);
  const places = [...table.firsts.keys()].slice(first, countBefore(table.firsts, to));
  /** @type {string[][]} */
  const pieces = await Promise.all(places.map((place) => loadPiece(`${table.name}-${place}`)));
  /** @type {(line: string) => string} */
  const termOf = (line) => line.slice(0, line.lastIndexOf(" "));
  for (const lines of pieces) {
    for (const line of lines.slice(countBefore(lines, from, termOf), countBefore(lines, to, termOf))) {
      markNumbers(line, marks);
    }
  }
}

/**
 * @param {string} line
 * @param {Uint8Array} marks
 */
function markNumbers(line, marks) {
  let [number, shift] = [0, 0];
  for (let place = line.lastIndexOf(" ") + 1; place < line.length; place++) {
    const value = VALUE_OF_DIGIT[line.charCodeAt(place)];
    number += (value & 31) << shift;
    shift = value < 32 ? 0 : shift + 5;
    if (value < 32) marks[number] = 1;
  }
}
