// Draws the list and the reading pane.
/* exported ROWS_ON_PAGE, drawList, drawExcerpts, drawProblem, drawMessage, drawThread */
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

/**
 * @param {Row} row
 * @param {Leaf[]} leaves
 */
function tagsOf({ flags = [], places, attachments, files = [], copies, inConversation }, leaves) {
  const texts = [
    attachments > files.length && counted(attachments - files.length, "more file"),
    inConversation > 1 && `${inConversation} in conversation`,
    copies > 1 && `${copies} copies`,
  ];
  const tags = [
    ...flags.map((flag) => element("b", "", flag)),
    ...places.map((place) => element("bdi", "", place)),
    ...files.map((name) => element("bdi", "file", ...marked(name, leaves, FIELD.filename))),
    ...texts.flatMap((text) => (text ? [element("span", "", text)] : [])),
  ];
  return element("span", "tags", ...tags);
}

/**
 * @param {Row} row
 * @param {boolean} withUnsearched
 */
function notesOf({ notes = [], unsearched = [] }, withUnsearched) {
  const ofFiles = unsearched.map(([name, why]) => ({ level: "minor", text: `“${name}” is not searched: ${why}.` }));
  const shown = withUnsearched ? [...notes, ...ofFiles] : notes;
  return shown.map(({ level, text }) => element("span", `note ${level}`, text));
}

/**
 * Where a row leads. Among conversations it opens its own.
 * @param {Row} row
 * @param {View} view
 */
function viewOfRow({ id }, view) {
  return view.list === "conversations" ? conversationView(id, view) : { ...view, page: "1", message: id };
}

/**
 * pages.rs makes the same elements.
 * @param {Row} row
 * @param {View} view
 * @param {Leaf[]} leaves
 */
function rowElement(row, view, leaves) {
  const link = linkTo(
    viewOfRow(row, view),
    "row",
    element("bdi", "author", ...marked(row.author, leaves, FIELD.from)),
    element("time", "", row.date),
    element("bdi", "title", ...marked(row.title, leaves, FIELD.subject)),
    element("bdi", "preview", row.preview),
    tagsOf(row, leaves),
    ...notesOf(row, view.list === "unsearched" || /has:unsearched/iu.test(view.search)),
  );
  link.ariaCurrent = row.id === view.message ? "true" : null;
  return element("li", "", link);
}

/**
 * @param {View} view
 * @param {Found} found
 * @param {number} page
 * @param {Row[]} rows
 * @param {Leaf[]} leaves what to mark
 */
function drawList(view, { numbers, hidden }, page, rows, leaves) {
  const closed = { ...view, page: "1", message: "" };
  const count = counted(numbers.length, view.list === "conversations" ? "conversation" : "message");
  /** @type {(Node | string)[]} */
  const status = [view.search.trim() ? `${count} found` : count];
  if (view.search.trim() && !["all", "conversations"].includes(view.list))
    status.push(linkTo({ ...closed, list: "all" }, "", "Search everywhere"));
  if (view.back) status.push(linkTo(viewAt(view.back), "", "Leave the conversation"));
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
  point("close", view.back ? viewAt(view.back) : { ...closed, page: String(page) });

  const [list, shown] = [byId("rows"), rows.map((row) => row.id).join()];
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...rows.map((row) => rowElement(row, { ...view, page: String(page) }, leaves)));
  if (list.dataset.shown !== shown) list.scrollTop = 0;
  list.dataset.shown = shown;
  const current = /** @type {HTMLElement | null} */ (list.querySelector("[aria-current]"));
  current?.scrollIntoView({ block: "nearest" });
  if (hadFocus) current?.focus();
}

/** @param {HTMLElement[][]} excerpts those of each row, which take the place of its preview */
function drawExcerpts(excerpts) {
  const previews = byId("rows").querySelectorAll(".preview");
  excerpts.forEach((own, place) => own.length > 0 && previews[place]?.replaceWith(...own));
  byId("rows").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

/**
 * On a phone the list is hidden behind the message, so a conversation is listed above that.
 * @param {View} view
 * @param {Row[]} rows
 * @param {number} place that of the open one, from 1
 * @param {number} count
 */
function drawThread(view, rows, place, count) {
  byId("thread").hidden = rows.length === 0 || count < 2;
  byId("thread-place").textContent = `Message ${place} of ${count} in this conversation`;
  const links = rows.map((row) => {
    const link = linkTo(viewOfRow(row, view), "", element("bdi", "", row.author), element("time", "", row.date));
    link.ariaCurrent = row.id === view.message ? "true" : null;
    return element("li", "", link);
  });
  byId("thread-rows").replaceChildren(...links);
  byId("thread-rows").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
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
  point("previous", previous && viewOfRow(previous, view));
  point("next", next && viewOfRow(next, view));
  const content = byId("content");
  const hasOthers = row && row.inConversation > 1 && !isConversation(view);
  point("conversation", hasOthers && conversationView(row.id, { ...view, message: "" }));
  if (row?.link) byId("open").setAttribute("href", row.link);
  else byId("open").removeAttribute("href");
  if (content.dataset.id === (row?.id ?? "")) return;
  content.dataset.id = row?.id ?? "";
  byId("about").replaceChildren(
    ...(row ? [element("h2", "", element("bdi", "", row.title)), tagsOf(row, []), ...notesOf(row, false)] : []),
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
