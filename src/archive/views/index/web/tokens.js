// Cuts a text into terms. It is the twin of query/tokens.rs, which has the reasons.
/* exported fold, tokensOf, IN_WORD */
"use strict";

/**
 * @typedef {"word" | "pair" | "lastLetter" | "domain" | "address" | "figure" | "signed"} Kind
 * @typedef {object} Token
 * @property {string} term
 * @property {number} position
 * @property {Kind} kind
 * @property {[number, number]} holds the positions of the words that it holds whole, without the second
 * @property {[number, number]} span where it stands in the text
 */

const LONGEST_WORD = 32;
const LONGEST_COMPOUND = 128;

/** @type {Record<string, string>} */
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05bd]|\u05c1|\u05c2|[\u064b-\u065f]|\u00ad|\u200c|\u200d|[\ufe00-\ufe0f]/gu;
const IN_WORD = String.raw`[\p{Alphabetic}\p{N}\p{M}]`;
const UNSPACED =
  /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\uf900-\ufaff\u{20000}-\u{3ffff}]/u;
const WORD = new RegExp(`(?=${UNSPACED.source})${IN_WORD}|(?:(?!${UNSPACED.source})${IN_WORD})+`, "gu");

/**
 * Without case and accents.
 * @param {string} text
 */
function fold(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(ACCENTS, "");
  return bare.replace(/[ßæœøłđıς]/gu, (letter) => PLAIN_LETTERS[letter]).normalize("NFC");
}

/**
 * @param {string} text a folded one
 * @returns {Token[]}
 */
function tokensOf(text) {
  const words = new Words(text);
  let endOfFigure = 0;
  for (const [place, { start, end }] of words.spans.entries()) {
    const word = words.word(place);
    if (words.isUnspaced(place)) {
      const isPair = words.isUnspaced(place + 1) && ["", "\n", "\r\n"].includes(words.gapBefore(place + 1));
      if (!isPair) words.add("lastLetter", place, [0, 0], [start, end]);
      else words.add("pair", place, [place, place + 2], [start, words.spans[place + 1].end]);
      continue;
    }
    words.add("word", place, [0, 0], [start, end]);
    if (words.gapBefore(place).endsWith("@")) words.addAddresses(place);
    const isSharp = /^[a-z0-9]$/u.test(word) && text[end] === "#" && words.gapBefore(place + 1) !== "#";
    if (isSharp || text.startsWith("++", end)) {
      words.add("signed", place, [place, place + 1], [start, end + (isSharp ? 1 : 2)]);
    }
    if (place >= endOfFigure && words.continuesFigure(place + 1)) endOfFigure = words.addFigures(place);
  }
  return words.tokens;
}

class Words {
  /** @type {Token[]} */
  tokens = [];

  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.spans = [...text.matchAll(WORD)].map((found) => ({ start: found.index, end: found.index + found[0].length }));
  }

  /**
   * @param {Kind} kind
   * @param {number} position
   * @param {[number, number]} holds
   * @param {[number, number]} span
   */
  add(kind, position, holds, span) {
    const letters = [...this.text.slice(...span).replace(/\r?\n/u, "")];
    const term = letters.slice(0, kind === "word" ? LONGEST_WORD : LONGEST_COMPOUND).join("");
    this.tokens.push({ term, position, kind, holds, span });
  }

  /** @param {number} place */
  word(place) {
    return place in this.spans ? this.text.slice(this.spans[place].start, this.spans[place].end) : "";
  }

  /** @param {number} place */
  gapBefore(place) {
    return place in this.spans ? this.text.slice(this.spans[place - 1]?.end ?? 0, this.spans[place].start) : "";
  }

  /** @param {number} place */
  isUnspaced(place) {
    return UNSPACED.test(this.word(place));
  }

  /** @param {number} place */
  isNumber(place) {
    return /^\d+$/u.test(this.word(place));
  }

  /**
   * @param {number} place
   * @param {string} signs
   */
  isJoined(place, signs) {
    const gap = this.gapBefore(place);
    const isSpaced = !this.isUnspaced(place) && !this.isUnspaced(place - 1);
    return place > 0 && gap.length === 1 && signs.includes(gap) && isSpaced;
  }

  /** @param {number} host */
  addAddresses(host) {
    let [first, last] = [host - 1, host];
    while (this.isJoined(last + 1, ".-")) last++;
    this.add("domain", host, [host, last + 1], [this.spans[host].start - 1, this.spans[last].end]);
    if (!this.isJoined(host, "@")) return;
    while (this.isJoined(first, ".-_+")) first--;
    this.add("address", first, [first, last + 1], [this.spans[first].start, this.spans[last].end]);
  }

  /** @param {number} place */
  continuesFigure(place) {
    return this.isJoined(place, ".,") && /^\d/u.test(this.word(place)) && /\d$/u.test(this.word(place - 1));
  }

  /** @param {number} first */
  addFigures(first) {
    let [last, isGrouped] = [first + 1, true];
    for (; this.isNumber(last) && this.continuesFigure(last + 1); last++) {
      isGrouped &&= this.word(last).length === 3 && this.gapBefore(last) === this.gapBefore(first + 1);
    }
    for (let [start, end] = [first, first]; end <= last; end++) {
      if (end < last && (isGrouped || this.gapBefore(end + 1) !== ",")) continue;
      if (start < end) {
        const from = this.spans[start].start + this.word(start).replace(/(?<!\d)\d+$/u, "").length;
        const to = this.spans[end].end - this.word(end).replace(/^\d+/u, "").length;
        const [firstHeld, pastHeld] = [start + Number(!this.isNumber(start)), end + Number(this.isNumber(end))];
        this.add("figure", start, [firstHeld, pastHeld], [from, to]);
      }
      start = end + 1;
    }
    return last;
  }
}
