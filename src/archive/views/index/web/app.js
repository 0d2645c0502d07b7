// Draws the view that the address names, and turns what is typed into an address.
"use strict";

const TYPING_PAUSE_MS = 200;

const searchField = /** @type {HTMLInputElement} */ (byId("search"));
let lastSearch = currentView().search;

/**
 * @param {string} text
 * @returns {Query}
 */
function queryOf(text) {
  try {
    return text.trim() ? parseQuery(text) : { all: [] };
  } catch (error) {
    const reason = error instanceof Error ? error.message : error;
    throw new Error(`This search is not understood: ${reason}`, { cause: error });
  }
}

/**
 * Starts the page anew if a run has changed the archive since it was opened.
 * @param {Archive} archive
 */
async function reloadIfChanged(archive) {
  const hasChanged = await loadCatalog().then(
    ({ version }) => version !== archive.catalog.version,
    () => false,
  );
  if (hasChanged) location.reload();
  return hasChanged;
}

/** @param {Archive} archive */
async function draw(archive) {
  const [address, view] = [location.hash, currentView()];
  // The reader may have gone on while a piece was loading.
  const isOutdated = () => location.hash !== address;
  byId("app").classList.remove("choosing");
  byId("list-title").textContent = titleOfList(view.list);
  document.title = `${titleOfList(view.list)} – Archive`;
  markInSidebar(view);
  try {
    const found = await archive.find(view.list, queryOf(view.search), Boolean(view.discarded));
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
    const leaves = leavesOf(queryOf(view.search || viewAt(view.back).search));
    drawMessage({ ...view, page: String(page) }, row, neighbours);
    drawThread(view, isConversation(view) && row ? rows : [], place + 1, numbers.length);
    drawList(view, found, page, rows, leaves);
    if (row) document.title = `${row.title} – Archive`;
    show();
    const inText = leaves.filter(({ fields }) => fields.includes(FIELD.text));
    const texts = await Promise.all(inText.length > 0 ? onPage.map((number) => archive.texts(number)) : []);
    if (isOutdated()) return;
    drawExcerpts(texts.map((own) => excerptsOf(own, inText)));
  } catch (error) {
    if (isOutdated() || (await reloadIfChanged(archive))) return;
    drawMessage(view, undefined, []);
    drawProblem(error instanceof Error ? error.message : String(error));
    show();
  }
  byId("app").ariaBusy = "false";
}

function show() {
  if (!byId("app").hidden) return;
  byId("plain").remove();
  byId("app").hidden = false;
  byId("rows").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function listenToSearch() {
  let timer = 0;
  /** @type {{address: string, isShortened: boolean} | undefined} the step in the history that typing has made */
  let typed;
  const search = () => {
    clearTimeout(timer);
    const view = currentView();
    if (view.search === searchField.value) return;
    lastSearch = searchField.value;
    const list = isConversation(view) ? viewAt(view.back).list : view.list;
    const address = addressOf({ ...view, list, search: lastSearch, page: "1", message: "", back: "" });
    // One search is one step back, however many letters it has. To delete it is to begin the next.
    const isShortened = view.search.startsWith(lastSearch);
    const goesOn = typed?.address === addressOf(view) && (typed.isShortened || lastSearch.startsWith(view.search));
    if (goesOn) location.replace(address);
    else location.assign(address);
    typed = { address, isShortened };
  };
  searchField.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  });
  searchField.addEventListener("blur", () => {
    search();
    typed = undefined;
  });
  searchField.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    search();
    searchField.blur();
  });
}

async function start() {
  const catalog = await loadCatalog();
  const archive = new Archive(catalog, await loadPiece(catalog.order));
  drawSidebar(catalog);
  searchField.value = currentView().search;
  addEventListener("hashchange", async () => {
    // What is being typed may be ahead of the address.
    if (currentView().search !== lastSearch) searchField.value = currentView().search;
    lastSearch = currentView().search;
    byId("app").ariaBusy = "true";
    if (!(await reloadIfChanged(archive))) draw(archive);
  });
  listenToKeys();
  listenToSearch();
  byId("menu").addEventListener("click", () => byId("app").classList.toggle("choosing"));
  byId("sidebar").addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a");
    if (!link) return;
    // The link keeps a search that was typed a moment ago.
    markInSidebar(currentView());
    byId("app").classList.remove("choosing");
  });
  await draw(archive);
}

// If the index cannot be loaded, the plain list stays.
start().catch((error) => byId("plain").prepend(element("p", "note failed", String(error))));
