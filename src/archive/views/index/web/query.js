// Reads what was typed into the search field. It is the twin of query/syntax.rs.
/* exported parseQuery */
"use strict";

const LONGEST_QUERY = 10_000;
const DEEPEST_QUERY = 40;

/**
 * Throws an error that names what is not understood.
 * @param {string} text
 */
function parseQuery(text) {
  if ([...text].length > LONGEST_QUERY) throw new Error(`it is longer than ${LONGEST_QUERY} characters`);
  const parser = new Parser(text);
  const root = parser.sequence("");
  if (parser.rest) throw new Error("a ) has no ( before it");
  return root;
}

class Parser {
  depth = 0;

  /** @param {string} text */
  constructor(text) {
    this.rest = text;
  }

  /**
   * Goes past what `pattern` matches, if it does.
   * @param {RegExp} pattern
   */
  take(pattern) {
    const found = pattern.exec(this.rest);
    this.rest = this.rest.slice(found?.[0].length ?? 0);
    return found;
  }

  word() {
    return this.rest.split(/[\p{White_Space}()"“”„«»]/u, 1)[0];
  }

  /** @param {string} name */
  takeOperator(name) {
    const isThere = !this.isAtEnd() && this.word() === name;
    if (isThere) this.rest = this.rest.slice(name.length);
    return isThere;
  }

  isAtEnd() {
    this.take(/^\p{White_Space}+/u);
    return !this.rest || this.rest.startsWith(")");
  }

  /**
   * @param {string} field that before the brackets around it, or empty
   * @returns {Query}
   */
  sequence(field) {
    const all = [];
    while (!this.isAtEnd()) {
      const any = [this.conjunction(field, "")];
      while (this.takeOperator("OR")) any.push(this.conjunction(field, "OR"));
      all.push({ any });
    }
    if (all.length === 0 && this.depth > 0) throw new Error("a ( has nothing after it");
    if (all.length === 0 && !this.rest) throw new Error("there is nothing to look for; * finds every message");
    return { all };
  }

  /**
   * @param {string} field
   * @param {string} after the operator before it, or empty
   * @returns {Query}
   */
  conjunction(field, after) {
    const all = [this.operand(field, after)];
    while (this.takeOperator("AND")) all.push(this.operand(field, "AND"));
    return { all };
  }

  /**
   * @param {string} field
   * @param {string} after
   * @returns {Query}
   */
  operand(field, after) {
    if (this.isAtEnd()) throw new Error(`${after} has nothing after it`);
    if (this.depth++ === DEEPEST_QUERY) throw new Error(`it is nested more than ${DEEPEST_QUERY} deep`);
    const word = this.word();
    if (word === "OR" || word === "AND") throw new Error(`${word} has nothing before it`);
    if (/^(XOR|NEAR|ADJ|AROUND)(\/|$)/u.test(word)) {
      throw new Error(`${word} is no operator here; put it in quotation marks to look for the word`);
    }
    if (/^-([\p{White_Space}-]|$)/u.test(this.rest)) {
      throw new Error(`"${word}" is not understood: a - must stand right before what it leaves out`);
    }
    const negation = this.takeOperator("NOT") ? "NOT" : this.take(/^-/u)?.[0];
    const node = negation ? { not: this.operand(field, negation) } : this.value(this.field() ?? field);
    this.depth--;
    return node;
  }

  field() {
    const [, name, next] = /^([a-zA-Z][a-zA-Z0-9_]*)[:：](.?)/su.exec(this.rest) ?? [];
    const known = FIELD_NAMES.find((one) => one === name?.toLowerCase());
    if (known) {
      this.rest = this.rest.slice(known.length + 1);
      if (this.isAtEnd()) throw new Error(`${known}: has nothing after it`);
    } else if (name && /[^\p{White_Space}/\\:)]/u.test(next)) {
      throw new Error(`${name}: is no field; there are ${FIELD_NAMES.join(":, ")}:`);
    }
    return known;
  }

  /**
   * @param {string} field
   * @returns {Query}
   */
  value(field) {
    if (this.take(/^\(/u)) {
      const node = this.sequence(field);
      if (!this.take(/^\)/u)) throw new Error("a ( is never closed");
      return node;
    }
    if (this.take(/^["“”„«»]/u)) {
      const [, text, star] = this.take(/^([^"“”„«»]*)["“”„«»](\*?)/u) ?? [];
      if (text === undefined) throw new Error("a quotation mark is never closed");
      return valueNode(field, text.replace(/\*+$/u, ""), star || text.endsWith("*") ? "open" : "whole");
    }
    const word = this.word();
    this.rest = this.rest.slice(word.length);
    if (/[{}|]/u.test(word) || word.split(",").filter((piece) => piece.includes("@")).length > 1) {
      throw new Error(`"${word}" is not understood; write OR between alternatives`);
    }
    if (/\?[^?]/u.test(word) && !/[/=]/u.test(word)) {
      throw new Error(`"${word}" is not understood: a ? stands for no letter`);
    }
    if ((word === "*" && !field) || (word === "anywhere" && field === "in")) return { all: [] };
    return /.\*$/u.test(word) ? valueNode(field, word.slice(0, -1), "open") : valueNode(field, word, "asTyped");
  }
}
