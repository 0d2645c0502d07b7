// The links to the lists.
/* exported drawSidebar, markInSidebar, titleOfList */
"use strict";

const PEOPLE_AT_ONCE = 40;

const KINDS_OF_LIST = new Map([
  ["all", "All messages"],
  ["conversations", "Conversations"],
  ["attachments", "With attachments"],
  ["problems", "With problems"],
  ["discarded", "Deleted and junk"],
]);

/** @param {string} list */
function titleOfList(list) {
  return KINDS_OF_LIST.get(list) ?? (list.startsWith("conversation/") ? "Conversation" : list.replace(/^\w+\//u, ""));
}

/**
 * @param {string} list
 * @param {string} title
 * @param {[number, number]} counts
 */
function sidebarItem(list, title, [shown, hidden]) {
  // To open the trash is to ask for it.
  const view = { list, discarded: shown === 0 && list !== "discarded" && list !== "all" ? "shown" : "" };
  const link = linkTo(view, "", element("bdi", "", title), element("span", "", (shown || hidden).toLocaleString("en")));
  link.dataset.list = list;
  return element("li", "", link);
}

/** @param {Catalog} catalog */
function drawSidebar({ counts, skipped }) {
  const kinds = [...KINDS_OF_LIST].filter(([list]) => list in counts);
  byId("kinds").append(...kinds.map(([list, title]) => sidebarItem(list, title, counts[list])));
  for (const kind of ["folder", "label", "year"]) {
    const lists = Object.keys(counts).filter((list) => list.startsWith(`${kind}/`));
    lists.sort(kind === "year" ? (one, other) => other.localeCompare(one) : compareFolders);
    byId(`${kind}s`).hidden = lists.length === 0;
    byId(`${kind}s`).append(tree(lists, counts));
  }
  byId("people").addEventListener("toggle", () => drawPeople(0), { once: true });
  byId("skipped").hidden = skipped === 0;
  byId("skipped").append(`${counted(skipped, "other file")} skipped`);
}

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

/** @param {number} first */
async function drawPeople(first) {
  /** @type {[string, string, number][]} */
  const people = await loadPiece("lists/people");
  const end = first + PEOPLE_AT_ONCE;
  const items = people
    .slice(first, end)
    .map(([address, name, count]) => sidebarItem(`person/${address}`, name || address, [count, 0]));
  byId("people-list").append(...items);
  byId("more-people").hidden = end >= people.length;
  byId("more-people").onclick = () => drawPeople(end);
}

/** @param {string} list */
function markInSidebar(list) {
  for (const link of byId("sidebar").querySelectorAll("a"))
    link.ariaCurrent = link.dataset.list === list ? "page" : null;
}
