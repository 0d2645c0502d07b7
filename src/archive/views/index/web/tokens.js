// Cuts a query into terms, by the rules that words.rs has for messages.
/* exported fold, rangesOfWords */
"use strict";

const LONGEST_WORD = 32;
const UNSPACED_TERM = 4;

/** @type {Record<string, string>} */
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05bd]|\u05c1|\u05c2|[\u064b-\u065f]|\u00ad|\u200c|\u200d|[\ufe00-\ufe0f]/gu;
const WORD = /[\p{Alphabetic}\p{N}\p{M}]+/gu;
const UNSPACED_RUN =
  /([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\uf900-\ufaff\u{20000}-\u{3ffff}]+)/u;

/**
 * Without case and accents.
 * @param {string} text
 */
function fold(text) {
  const letters = [...text.normalize("NFKD").toLowerCase().replace(ACCENTS, "")];
  return letters
    .map((letter) => PLAIN_LETTERS[letter] ?? letter)
    .join("")
    .normalize("NFC");
}

/**
 * The ranges in each of which a message must have a term. The last word may go on, unless `isWhole`.
 * @param {string} text
 * @param {string} field what the terms begin with
 * @param {boolean} isWhole
 * @returns {TermRange[]}
 */
function rangesOfWords(text, field, isWhole) {
  const runs = (fold(text).match(WORD) ?? []).flatMap((word) => word.split(UNSPACED_RUN)).filter(Boolean);
  return runs.flatMap((run, place) => {
    const letters = [...run];
    if (UNSPACED_RUN.test(run)) {
      const starts = [...letters.keys()].slice(0, Math.max(letters.length - UNSPACED_TERM + 1, 1));
      return starts.map((start) => startingWith(field + letters.slice(start, start + UNSPACED_TERM).join("")));
    }
    const term = field + letters.slice(0, LONGEST_WORD).join("");
    return [isWhole || place < runs.length - 1 ? exactly(term) : startingWith(term)];
  });
}
