// Reads what was typed into the search field.
/* exported parseQuery */
"use strict";

/**
 * What a message must have.
 * @typedef {object} Query
 * @property {TermRange[][]} terms for each of these, a term in one of its ranges
 * @property {TermRange[]} lists for each of these, a place in one of its lists
 */

const TOKEN = /(?:(from|to|subject|after|before|has)[:：]\s*)?(?:["“„]([^"“”]*)["“”]?|(\S+))/giu;

/**
 * @param {string} text
 * @returns {Query}
 */
function parseQuery(text) {
  /** @type {Query} */
  const query = { terms: [], lists: [] };
  for (const [, written, quoted, bare] of text.matchAll(TOKEN)) {
    const [name, value] = [written?.toLowerCase(), quoted ?? bare];
    if (name === "after") {
      query.lists.push([`day/${parseDay(value, name)}`, "day/~"]);
    } else if (name === "before") {
      query.lists.push(["day/", `day/${parseDay(value, name)}`]);
    } else if (name === "has") {
      if (!"attachments".startsWith(value.toLowerCase())) throw new Error("has: takes only attachment.");
      query.lists.push(exactly("attachments"));
    } else if ((name === "from" || name === "to") && /^[^\s<]+@[^\s>]*$/u.test(value)) {
      query.terms.push([(quoted ? exactly : startingWith)(`=${name}=${fold(value)}`)]);
    } else {
      query.terms.push(...rangesOfWords(value, name ? `:${name}:` : "", Boolean(quoted)).map((range) => [range]));
    }
  }
  if (text.trim() && query.terms.length + query.lists.length === 0) throw new Error("Search for letters or digits.");
  return query;
}

/**
 * The first day of a year, of a month or of a day.
 * @param {string} text
 * @param {string} name
 */
function parseDay(text, name) {
  const [, year, month = "1", day = "1"] = /^(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?$/u.exec(text) ?? [];
  if (!year || Number(month) > 12 || Number(day) > 31) {
    throw new Error(`${name}: takes a date such as 2026, 2026-01 or 2026-01-31.`);
  }
  return `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
}
