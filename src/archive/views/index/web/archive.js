// Finds messages and reads their rows. Messages are numbered from the oldest.
/* exported Archive */
"use strict";

/**
 * catalog.rs writes these.
 * @typedef {object} Catalog
 * @property {number} total how many messages there are, with the copies of one counted once
 * @property {number} entries how many there are with every copy, each of which is a member of a segment
 * @property {number} rowsInPiece
 * @property {Record<string, [number, number]>} counts for each list, how many messages it shows and how many it hides
 * @property {Table} lists
 * @property {Table[]} segments
 * @property {number} skipped
 */

/**
 * @typedef {object} Row
 * @property {string} id
 * @property {string} date
 * @property {string} author
 * @property {string} title
 * @property {string} preview
 * @property {string | null} link
 * @property {boolean} isPage
 * @property {number} attachments
 * @property {string[]} places
 * @property {string[]} [flags]
 * @property {number} copies
 * @property {{level: string, text: string}[]} [notes]
 * @property {[number, number]} [conversation] the number of its first message, and its size
 */

/** @typedef {{numbers: number[], hidden: number}} Found */

class Archive {
  /** @type {Map<string, number>} */
  #numbersById = new Map();

  /** @param {Catalog} catalog */
  constructor(catalog) {
    this.catalog = catalog;
  }

  /**
   * @param {number} number
   * @returns {Promise<Row>}
   */
  async row(number) {
    const { rowsInPiece } = this.catalog;
    const row = (await loadPiece(`rows/${Math.floor(number / rowsInPiece)}`))[number % rowsInPiece];
    this.#numbersById.set(row.id, number);
    return row;
  }

  /**
   * An id, unlike a number, still holds when the archive has grown.
   * @param {string} id
   */
  async numberOf(id) {
    const number = this.#numbersById.get(id) ?? (await this.#marksOfTerms([[exactly(`=id=${id}`)]])).indexOf(1);
    if (number < 0) throw new Error("This archive has no message of that address.");
    return number;
  }

  /**
   * The messages in a list that fit a query: the newest first, but a conversation from its start.
   * @param {string} list
   * @param {Query} query
   * @param {boolean} withDiscarded
   * @returns {Promise<Found>}
   */
  async find(list, query, withDiscarded) {
    const [, kind, name] = /^([^/]*)\/?(.*)$/su.exec(list) ?? [];
    const [terms, lists] = [[...query.terms], [...query.lists]];
    if (kind === "person") {
      terms.push([exactly(`=from=${name}`), exactly(`=to=${name}`)]);
    } else if (kind === "conversation") {
      const number = await this.numberOf(name);
      const { conversation } = await this.row(number);
      if (conversation) lists.push(exactly(`conversation/${conversation[0]}`));
      else terms.push([exactly(`=id=${name}`)]);
    } else if (list !== "all") {
      lists.push(exactly(list));
    }
    const [discarded, ...wanted] = await Promise.all([
      this.#marksOfList(exactly("discarded")),
      ...lists.map((range) => this.#marksOfList(range)),
      ...(terms.length > 0 ? [this.#marksOfTerms(terms)] : []),
    ]);
    /** @type {Found} */
    const found = { numbers: [], hidden: 0 };
    for (let number = this.catalog.total - 1; number >= 0; number--) {
      if (!wanted.every((marks) => marks[number])) continue;
      if (discarded[number] && !withDiscarded && list !== "discarded") found.hidden++;
      else found.numbers.push(number);
    }
    if (kind === "conversation") found.numbers.reverse();
    return found;
  }

  /** @param {TermRange} range */
  async #marksOfList(range) {
    const marks = new Uint8Array(this.catalog.total);
    await markInTable(this.catalog.lists, range, marks);
    return marks;
  }

  /** @param {TermRange[][]} terms */
  async #marksOfTerms(terms) {
    const marks = new Uint8Array(this.catalog.total);
    // A long term is likely to be rare, and to spare the loading of the others.
    const longestFirst = terms.toSorted((one, other) => other[0][0].length - one[0][0].length);
    const { segments, entries } = this.catalog;
    await Promise.all(segments.map((segment) => markInSegment(segment, entries, longestFirst, marks)));
    return marks;
  }
}

/**
 * @param {Table} segment
 * @param {number} mostMembers
 * @param {TermRange[][]} terms
 * @param {Uint8Array} marks
 */
async function markInSegment(segment, mostMembers, terms, marks) {
  /** @type {number[] | undefined} */
  let members;
  for (const ranges of terms) {
    const has = new Uint8Array(mostMembers);
    await Promise.all(ranges.map((range) => markInTable(segment, range, has)));
    members = members?.filter((member) => has[member]) ?? markedIn(has);
    if (members.length === 0) return;
  }
  const numbers = await loadPiece(`${segment.name}-numbers`);
  for (const member of members ?? []) marks[numbers[member]] = 1;
}

/** @param {Uint8Array} marks */
function markedIn(marks) {
  const numbers = [];
  for (let number = marks.indexOf(1); number >= 0; number = marks.indexOf(1, number + 1)) numbers.push(number);
  return numbers;
}
