// Draws the list and the reading pane.
/* exported ROWS_ON_PAGE, drawList, drawProblem, drawMessage */
"use strict";

const ROWS_ON_PAGE = 50;

// With neither scripts nor the index's origin, a message cannot reach the index. On disk each file is an origin of its
// own anyway, and needs it to load the pictures beside it.
const SANDBOX = [
  "allow-downloads allow-popups allow-popups-to-escape-sandbox",
  location.protocol === "file:" ? "allow-same-origin" : "",
].join(" ");

/**
 * Points a link at a view, or disables it.
 * @param {string} id
 * @param {View | undefined | false} view
 */
function point(id, view) {
  if (view) byId(id).setAttribute("href", addressOf(view));
  else byId(id).removeAttribute("href");
}

/** @param {Row} row */
function tagsOf({ flags = [], places, attachments, copies, conversation }) {
  const texts = [
    attachments > 0 && counted(attachments, "attachment"),
    conversation && conversation[1] > 1 && `${conversation[1]} in conversation`,
    copies > 1 && `${copies} copies`,
  ];
  const tags = [
    ...flags.map((flag) => element("b", "", flag)),
    ...places.map((place) => element("bdi", "", place)),
    ...texts.flatMap((text) => (text ? [element("span", "", text)] : [])),
  ];
  return element("span", "tags", ...tags);
}

/** @param {Row} row */
function notesOf({ notes = [] }) {
  return notes.map(({ level, text }) => element("span", `note ${level}`, text));
}

/**
 * pages.rs makes the same elements.
 * @param {Row} row
 * @param {View} view
 */
function rowElement(row, view) {
  const link = linkTo(
    { ...view, page: "1", message: row.id },
    "row",
    element("bdi", "author", row.author),
    element("time", "", row.date),
    element("bdi", "title", row.title),
    element("bdi", "preview", row.preview),
    tagsOf(row),
    ...notesOf(row),
  );
  link.ariaCurrent = row.id === view.message ? "true" : null;
  return element("li", "", link);
}

/**
 * @param {View} view
 * @param {Found} found
 * @param {number} page
 * @param {Row[]} rows
 */
function drawList(view, { numbers, hidden }, page, rows) {
  const closed = { ...view, page: "1", message: "" };
  const count = counted(numbers.length, view.list === "conversations" ? "conversation" : "message");
  /** @type {(Node | string)[]} */
  const status = [view.search.trim() ? `${count} found` : count];
  if (view.search.trim() && view.list !== "all")
    status.push(linkTo({ ...closed, list: "all" }, "", "Search everywhere"));
  if (hidden > 0) status.push(linkTo({ ...closed, discarded: "shown" }, "", `Show ${hidden} deleted or junk`));
  if (view.discarded) status.push(linkTo({ ...closed, discarded: "" }, "", "Hide deleted and junk"));
  byId("status").replaceChildren(...status);

  const pages = Math.ceil(numbers.length / ROWS_ON_PAGE);
  byId("pager").hidden = pages < 2;
  byId("page-number").textContent = `Page ${page.toLocaleString("en")} of ${pages.toLocaleString("en")}`;
  point("first-page", page > 1 && closed);
  point("previous-page", page > 1 && { ...closed, page: String(page - 1) });
  point("next-page", page < pages && { ...closed, page: String(page + 1) });
  point("last-page", page < pages && { ...closed, page: String(pages) });
  point("close", { ...closed, page: String(page) });

  const [list, shown] = [byId("rows"), rows.map((row) => row.id).join()];
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...rows.map((row) => rowElement(row, view)));
  if (list.dataset.shown !== shown) list.scrollTop = 0;
  list.dataset.shown = shown;
  const current = /** @type {HTMLElement | null} */ (list.querySelector("[aria-current]"));
  current?.scrollIntoView({ block: "nearest" });
  if (hadFocus) current?.focus();
}

/** @param {string} text */
function drawProblem(text) {
  byId("status").replaceChildren(element("span", "note failed", text));
  byId("rows").replaceChildren();
  byId("pager").hidden = true;
}

/**
 * @param {View} view
 * @param {Row | undefined} row
 * @param {(Row | undefined)[]} neighbours the rows above and below it
 */
function drawMessage(view, row, [previous, next] = []) {
  byId("app").classList.toggle("reading", Boolean(row));
  point("previous", previous && { ...view, message: previous.id });
  point("next", next && { ...view, message: next.id });
  const [content, isInConversation] = [byId("content"), view.list.startsWith("conversation/")];
  point(
    "conversation",
    row?.conversation && !isInConversation && { ...FIRST_VIEW, list: `conversation/${row.id}`, message: row.id },
  );
  if (row?.link) byId("open").setAttribute("href", row.link);
  else byId("open").removeAttribute("href");
  if (content.dataset.id === (row?.id ?? "")) return;
  content.dataset.id = row?.id ?? "";
  byId("about").replaceChildren(
    ...(row ? [element("h2", "", element("bdi", "", row.title)), tagsOf(row), ...notesOf(row)] : []),
  );
  content.replaceChildren(row ? contentOf(row) : "");
}

/** @param {Row} row */
function contentOf({ link, isPage, title, preview }) {
  if (!link) return "";
  if (!isPage)
    return element("p", "", element("bdi", "", preview), " … This format cannot be shown here; choose Open.");
  // A new frame each time, since one that is pointed elsewhere adds to the browser's history.
  const frame = element("iframe", "");
  frame.setAttribute("sandbox", SANDBOX);
  return Object.assign(frame, { title, src: link });
}
