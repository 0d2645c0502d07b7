// The links to the lists.
/* exported drawSidebar, markInSidebar, titleOfList */
"use strict";

const PEOPLE_AT_ONCE = 40;

const KINDS_OF_LIST = new Map([
  ["all", "All messages"],
  ["conversations", "Conversations"],
  ["attachments", "With attachments"],
  ["unsearched", "Not fully searched"],
  ["problems", "With problems"],
  ["discarded", "Deleted and junk"],
]);

/** @param {string} list */
function titleOfList(list) {
  if (list === "year/undated") return "Undated";
  return KINDS_OF_LIST.get(list) ?? (list.startsWith("conversation/") ? "Conversation" : list.replace(/^\w+\//u, ""));
}

/**
 * @param {string} list
 * @param {Node | string} title
 * @param {[number, number]} counts
 */
function sidebarItem(list, title, [shown, hidden]) {
  const link = element("a", "", element("bdi", "", title), element("span", "", (shown || hidden).toLocaleString("en")));
  link.dataset.list = list;
  // To open the trash is to ask for it.
  link.dataset.discarded = shown === 0 && list !== "discarded" && list !== "all" ? "shown" : "";
  return element("li", "", link);
}

/** @param {Catalog} catalog */
function drawSidebar({ counts, skipped, people }) {
  const kinds = [...KINDS_OF_LIST].filter(([list]) => list in counts);
  byId("kinds").append(...kinds.map(([list, title]) => sidebarItem(list, title, counts[list])));
  for (const kind of ["folder", "label", "year"]) {
    const lists = Object.keys(counts).filter((list) => list.startsWith(`${kind}/`));
    lists.sort(kind === "year" ? (one, other) => yearOf(other) - yearOf(one) : compareFolders);
    byId(`${kind}s`).hidden = lists.length === 0;
    byId(`${kind}s`).append(tree(lists, counts));
  }
  byId("people").addEventListener("toggle", async () => listenToPeople(await loadPiece(people)), { once: true });
  byId("skipped").hidden = skipped === 0;
  byId("skipped").append(`${counted(skipped, "file")} left out`);
}

/** @type {(list: string) => number} */
const yearOf = (list) => Number(list.slice("year/".length)) || 0;

/** @type {(one: string, other: string) => number} */
const compareFolders = (one, other) =>
  one.replaceAll("/", "\t").localeCompare(other.replaceAll("/", "\t"), "en", { numeric: true });

/**
 * Each list goes under the nearest one whose name leads to its own.
 * @param {string[]} lists
 * @param {Catalog["counts"]} counts
 */
function tree(lists, counts) {
  const top = element("ul", "");
  /** @type {{list: string, item: HTMLElement}[]} */
  let outer = [];
  for (const list of lists) {
    outer = outer.filter((one) => list.startsWith(`${one.list}/`));
    const parent = outer.at(-1);
    const item = sidebarItem(list, parent ? list.slice(parent.list.length + 1) : titleOfList(list), counts[list]);
    (parent ? (parent.item.querySelector("ul") ?? parent.item.appendChild(element("ul", ""))) : top).append(item);
    outer.push({ list, item });
  }
  return top;
}

/** @typedef {[string, string, number]} Person the address, a name or nothing, and how many messages */

/** @param {Person[]} people those with the most messages first */
function listenToPeople(people) {
  const filter = /** @type {HTMLInputElement} */ (byId("people-filter"));
  const order = /** @type {HTMLSelectElement} */ (byId("people-order"));
  const [texts, { compare }] = [people.map(([address, name]) => `${address} ${fold(name)}`), new Intl.Collator()];
  /** @type {Record<string, (one: Person, other: Person) => number>} */
  const orders = {
    count: () => 0,
    name: (one, other) => compare(one[1] || one[0], other[1] || other[0]),
    address: (one, other) => compare(one[0], other[0]),
  };
  const redraw = () => {
    const words = fold(filter.value).split(/[\s,]+/u);
    const chosen = people.filter((_, place) => words.every((word) => texts[place].includes(word)));
    byId("people-list").replaceChildren();
    drawPeople(chosen.sort(orders[order.value]), 0);
  };
  filter.addEventListener("input", redraw);
  order.addEventListener("change", redraw);
  redraw();
}

/**
 * @param {Person[]} people
 * @param {number} first
 */
function drawPeople(people, first) {
  const end = first + PEOPLE_AT_ONCE;
  const items = people.slice(first, end).map(([address, name, count]) => {
    const title = name ? element("span", "", name, " ", element("small", "", address)) : address;
    return sidebarItem(`person/${address}`, title, [count, 0]);
  });
  byId("people-list").append(...items);
  byId("more-people").hidden = end >= people.length;
  byId("more-people").onclick = () => drawPeople(people, end);
  markInSidebar(currentView());
}

/**
 * Marks the list in view, and has every link keep the search.
 * @param {View} view
 */
function markInSidebar(view) {
  const { search, list: current } = isConversation(view) && view.back ? viewAt(view.back) : view;
  for (const link of byId("sidebar").querySelectorAll("a")) {
    const { list, discarded } = link.dataset;
    link.ariaCurrent = list === current ? "page" : null;
    if (list) link.href = addressOf({ list, search, discarded });
  }
}
