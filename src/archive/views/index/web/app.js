// Draws the view that the address names, and listens to the keyboard.
"use strict";

const TYPING_PAUSE_MS = 200;

/** The link that each key follows. */
const LINK_OF_KEY = new Map([
  ["j", "next"],
  ["ArrowDown", "next"],
  ["k", "previous"],
  ["ArrowUp", "previous"],
  ["c", "conversation"],
  ["o", "open"],
  ["Escape", "close"],
]);

const searchField = /** @type {HTMLInputElement} */ (byId("search"));
let lastSearch = currentView().search;

/** @param {Archive} archive */
async function draw(archive) {
  const [address, view] = [location.hash, currentView()];
  // The reader may have gone on while a piece was loading.
  const isOutdated = () => location.hash !== address;
  byId("app").ariaBusy = "true";
  byId("app").classList.remove("choosing");
  byId("list-title").textContent = titleOfList(view.list);
  document.title = `${titleOfList(view.list)} – Archive`;
  markInSidebar(view.list);
  try {
    const found = await archive.find(view.list, parseQuery(view.search), Boolean(view.discarded));
    const { numbers } = found;
    const open = view.message ? await archive.numberOf(view.message) : undefined;
    const place = open === undefined ? -1 : numbers.indexOf(open);
    const wanted = place < 0 ? Number.parseInt(view.page, 10) || 1 : Math.floor(place / ROWS_ON_PAGE) + 1;
    const page = Math.max(Math.min(wanted, Math.ceil(numbers.length / ROWS_ON_PAGE)), 1);
    const onPage = numbers.slice((page - 1) * ROWS_ON_PAGE, page * ROWS_ON_PAGE);
    const around = place < 0 ? [undefined, onPage[0]] : [numbers[place - 1], numbers[place + 1]];
    const rows = await Promise.all(onPage.map((number) => archive.row(number)));
    const [row, ...neighbours] = await Promise.all(
      [open, ...around].map((number) => (number === undefined ? undefined : archive.row(number))),
    );
    if (isOutdated()) return;
    drawMessage({ ...view, page: "1" }, row, neighbours);
    drawList(view, found, page, rows);
    if (row) document.title = `${row.title} – Archive`;
  } catch (error) {
    if (isOutdated()) return;
    drawMessage(view, undefined, []);
    drawProblem(error instanceof Error ? error.message : String(error));
  }
  byId("app").ariaBusy = "false";
}

function listenToSearch() {
  let timer = 0;
  const search = () => {
    clearTimeout(timer);
    const view = currentView();
    if (view.search === searchField.value) return;
    lastSearch = searchField.value;
    const address = addressOf({ ...view, search: lastSearch, page: "1", message: "" });
    // One search is one step back, however many letters it has.
    if (view.search && !view.message) location.replace(address);
    else location.assign(address);
  };
  searchField.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  });
  searchField.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    search();
    searchField.blur();
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.target === searchField || event.ctrlKey || event.metaKey || event.altKey) return;
  const link = LINK_OF_KEY.get(event.key);
  if (event.key === "/") searchField.select();
  else if (link) byId(link).click();
  else return;
  event.preventDefault();
}

async function start() {
  const archive = new Archive(await loadPiece("lists/catalog"));
  drawSidebar(archive.catalog);
  searchField.value = currentView().search;
  await draw(archive);
  byId("plain").remove();
  byId("app").hidden = false;
  byId("rows").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });

  addEventListener("hashchange", () => {
    // What is being typed may be ahead of the address.
    if (currentView().search !== lastSearch) searchField.value = currentView().search;
    lastSearch = currentView().search;
    draw(archive);
  });
  addEventListener("keydown", onKey);
  listenToSearch();
  byId("menu").addEventListener("click", () => byId("app").classList.toggle("choosing"));
  byId("sidebar").addEventListener("click", (event) => {
    if (event.target instanceof Element && event.target.closest("a")) byId("app").classList.remove("choosing");
  });
}

// If the index cannot be loaded, the plain list stays.
start().catch((error) => byId("plain").prepend(element("p", "note failed", String(error))));
