// Finds messages and reads their rows. Messages are numbered from the oldest.
/* exported Archive */
"use strict";

/**
 * catalog.rs writes these.
 * @typedef {object} Catalog
 * @property {string} version
 * @property {number} rowsInPiece
 * @property {Record<string, [number, number]>} counts for each list, how many messages it shows and how many it hides
 * @property {Segment[]} segments
 * @property {string} people
 * @property {string} order
 * @property {number} skipped
 */

/** @typedef {{name: string, count: number, firsts: string[], texts: number[]}} Segment */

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
 * @property {string[]} [files]
 * @property {[string, string][]} [unsearched]
 * @property {string[]} places
 * @property {string[]} [flags]
 * @property {number} copies
 * @property {{level: string, text: string}[]} [notes]
 * @property {number} inConversation how many messages its conversation shows
 */

/** @typedef {{numbers: number[], hidden: number}} Found */

class Archive {
  /** @type {Map<string, number>} */
  #numbersById = new Map();
  /** @type {number[]} the number of each segment's first message */
  #starts = [];
  /** @type {number[][]} those of several messages, each in the order of reading */
  #conversations;
  /** @type {Uint32Array} for each message, the place of its conversation from 1, or 0 */
  #conversationPlaces;
  /** @type {Uint8Array} */
  #discarded;

  /**
   * @param {Catalog} catalog
   * @param {{discarded: number[], conversations: number[][]}} order
   */
  constructor(catalog, order) {
    this.catalog = catalog;
    this.total = catalog.segments.reduce((start, { count }) => this.#starts.push(start) && start + count, 0);
    [this.#discarded, this.#conversationPlaces] = [new Uint8Array(this.total), new Uint32Array(this.total)];
    let number = 0;
    for (const distance of order.discarded) this.#discarded[(number += distance)] = 1;
    number = 0;
    this.#conversations = order.conversations.map((members) => members.map((distance) => (number += distance)));
    for (const [place, members] of this.#conversations.entries()) {
      for (const member of members) this.#conversationPlaces[member] = place + 1;
    }
  }

  /**
   * @param {number} number
   * @returns {[Segment, number]} its segment, and its place there
   */
  #locate(number) {
    const place = countBefore(this.#starts, (start) => start <= number) - 1;
    return [this.catalog.segments[place], number - this.#starts[place]];
  }

  /** @param {number} number */
  #conversationOf(number) {
    return this.#conversations[this.#conversationPlaces[number] - 1] ?? [number];
  }

  /**
   * @param {number} number
   * @returns {Promise<Row>}
   */
  async row(number) {
    const [[{ name }, place], { rowsInPiece }] = [this.#locate(number), this.catalog];
    const row = (await loadPiece(`${name}/rows-${Math.floor(place / rowsInPiece)}`))[place % rowsInPiece];
    this.#numbersById.set(row.id, number);
    const others = this.#conversationOf(number).filter((member) => member !== number && !this.#discarded[member]);
    return { ...row, inConversation: others.length + 1 };
  }

  /**
   * @param {number} number
   * @returns {Promise<[string, string][]>} the body with no name, and each attachment's name and text
   */
  async texts(number) {
    const [{ name, texts }, place] = this.#locate(number);
    const piece = countBefore(texts, (first) => first <= place) - 1;
    return (await loadPiece(`${name}/texts-${piece}`))[place - texts[piece]];
  }

  /**
   * An id, unlike a number, still holds when the archive has grown.
   * @param {string} id
   */
  async numberOf(id) {
    const number = this.#numbersById.get(id) ?? (await this.#marks(fact("id", id))).indexOf(1);
    if (number < 0) throw new Error("This archive has no message of that address.");
    return number;
  }

  /**
   * The messages in a list that fit a query: the newest first, but a conversation in the order of reading.
   * @param {string} list
   * @param {Query} query
   * @param {boolean} withDiscarded
   * @returns {Promise<Found>}
   */
  async find(list, query, withDiscarded) {
    const id = /^conversation\/(.*)$/su.exec(list)?.[1];
    const isOfAll = id !== undefined || list === "all" || list === "conversations";
    const marks = await this.#marks(isOfAll ? query : { all: [fact("list", list), query] });
    const chosen = id === undefined ? undefined : await this.numberOf(id);
    /** @type {(number: number) => boolean} */
    const isShown = (number) => withDiscarded || list === "discarded" || number === chosen || !this.#discarded[number];
    let numbers = [];
    if (chosen !== undefined) numbers = this.#conversationOf(chosen).filter((number) => marks[number]);
    else for (let number = this.total - 1; number >= 0; number--) if (marks[number]) numbers.push(number);
    const hidden = numbers.length - (numbers = numbers.filter(isShown)).length;
    if (list !== "conversations") return { numbers, hidden };
    // A conversation stands where its latest hit does, and is shown by its first.
    const seen = new Set();
    const latest = numbers.filter((number) => {
      const place = this.#conversationPlaces[number];
      return place === 0 || seen.size < seen.add(place).size;
    });
    /** @type {(number: number) => number} */
    const first = (number) => this.#conversationOf(number).find((one) => marks[one] && isShown(one)) ?? number;
    return { numbers: latest.map(first), hidden };
  }

  /** @param {Query} query */
  async #marks(query) {
    const marks = new Uint8Array(this.total);
    const each = await Promise.all(this.catalog.segments.map((segment) => marksInSegment(segment, query)));
    each.forEach((own, place) => marks.set(own, this.#starts[place]));
    return marks;
  }
}
