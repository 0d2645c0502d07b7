// Paper does not scroll, and is cut into pages. This frees what a box would hold back or carry onto each page.
/* exported release, makePlain, encloseContent */
"use strict";

/** @typedef {[Element, Record<string, string>]} Change */

const IN_FLOW = { position: "relative", inset: "auto", transform: "none", translate: "none" };
const AS_TALL_AS_ITS_CONTENT = { height: "auto", "max-height": "none", "grid-template-rows": "none" };

/**
 * Lets a box grow with its content, and those around it too.
 * @param {Element} start
 * @param {Set<Element>} grown
 * @param {Change[]} changes
 */
function grow(start, grown, changes) {
  /** @type {Element | null} */
  let element = start;
  for (; element && !grown.has(element); element = element.parentElement) {
    grown.add(element);
    const style = getComputedStyle(element);
    changes.push([element, { ...AS_TALL_AS_ITS_CONTENT, ...unclipped(style) }]);
    if (style.position === "absolute") changes.push([element, IN_FLOW]);
    const outer = element.parentElement && getComputedStyle(element.parentElement);
    if (outer?.display.endsWith("flex") && outer.flexDirection === "column") changes.push([element, { flex: "none" }]);
  }
}

/**
 * A box that clips also keeps floats in, and may shrink below its content.
 * @param {CSSStyleDeclaration} style
 * @returns {Record<string, string>}
 */
function unclipped(style) {
  if (style.overflow === "visible") return {};
  const display = style.display === "block" ? "flow-root" : style.display;
  return { overflow: "visible", display, "min-width": style.minWidth === "auto" ? "0" : style.minWidth };
}

/**
 * A line cannot be cut by the end of a page, and so neither can a box that stands in one.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {Change[]}
 */
function takeOutOfLine(element, style) {
  const outer = element.parentElement ?? element;
  const [own, room] = [rectOf(element), rectOf(outer)];
  const display = style.display === "inline-block" ? "flow-root" : style.display.replace("inline-", "");
  const hasNeighbour = [element.previousElementSibling, element.nextElementSibling].some((other) => {
    const { top, bottom, width } = other ? rectOf(other) : new DOMRect();
    return width > 0 && top < own.bottom && bottom > own.top;
  });
  if (!hasNeighbour) {
    const margins = [own.left - room.left, room.right - own.right].map((gap) => (gap > 20 ? "auto" : "0"));
    return [[element, { display, width: style.width, "margin-inline": margins.join(" ") }]];
  }
  const columns = [...outer.children].filter((other) => getComputedStyle(other).display.startsWith("inline-"));
  /** @type {Change[]} */
  const changes = columns.map((column) => [column, { float: style.direction === "rtl" ? "right" : "left" }]);
  return getComputedStyle(outer).display === "block" ? [...changes, [outer, { display: "flow-root" }]] : changes;
}

/** All is measured before anything is changed, so that the page is laid out only once. */
function release() {
  /** @type {Change[]} */
  const changes = [];
  const grown = new Set();
  for (const element of document.querySelectorAll("*")) {
    const style = getComputedStyle(element);
    if (style.display === "none" || element instanceof SVGElement || isOurs(element)) continue;
    if (!shown.holders.has(element)) {
      const isShown = shown.leaves.has(element);
      if (style.position === "fixed") changes.push([element, isShown ? IN_FLOW : { display: "none" }]);
      continue;
    }
    const isRoot = element.matches("html,body,[data-mhtml=box],[data-mhtml=sheet],[data-mhtml=frame]");
    const isTall = rectOf(element).height > innerHeight / 2;
    const isCut = style.overflowY !== "visible" && element.scrollHeight > element.clientHeight + 2;
    const scrolls = /auto|scroll/u.test(style.overflow);
    if (style.contain !== "none") changes.push([element, { contain: "none" }]);
    if (style.position === "sticky") changes.push([element, { position: "relative", inset: "auto" }]);
    if (style.position === "fixed") changes.push([element, { ...IN_FLOW, "max-width": "100%" }]);
    if (isRoot || style.position === "fixed" || (isCut && (scrolls || !shown.maskers.has(element)))) {
      grow(element, grown, changes);
    } else if (scrolls || (element.scrollWidth > element.clientWidth + 2 && !shown.maskers.has(element))) {
      changes.push([element, unclipped(style)]);
    }
    // Once it is not clipped, a long line would run over its neighbour.
    if ((scrolls || style.textOverflow === "ellipsis") && element.scrollWidth > element.clientWidth + 2) {
      const lines = [element, ...element.querySelectorAll("pre,code")].filter((one) => !one.querySelector("table"));
      for (const one of lines) changes.push([one, { "text-wrap-mode": "wrap", "overflow-wrap": "break-word" }]);
    }
    if (style.textOverflow === "ellipsis" && style.overflow !== "visible") {
      changes.push([element, { ...AS_TALL_AS_ITS_CONTENT, "-webkit-line-clamp": "none" }]);
    }
    if (isTall) changes.push([element, { "break-inside": "auto" }]);
    if (isTall && style.display.startsWith("inline-")) changes.push(...takeOutOfLine(element, style));
  }
  for (const [element, declarations] of changes) set(element, declarations);
}

/** What is positioned, or sticks out of a box of fixed height, would lie over what follows its page. */
function encloseContent() {
  for (const box of document.querySelectorAll("[data-mhtml=box]")) {
    const inside = [...shown.leaves].filter((leaf) => box.contains(leaf));
    const { top, bottom } = rectOf(box);
    const lowest = inside.reduce((most, leaf) => Math.max(most, rectOf(leaf).bottom), bottom);
    if (lowest > bottom + 1) set(box, { "min-height": `${lowest - top}px` });
  }
}

/**
 * Takes all layout of the sender's off the page, and leaves what was hidden so.
 * @param {Element} element
 * @param {Change[]} changes
 */
function planPlain(element, changes) {
  if (element.matches("[data-mhtml=panel]")) return;
  if (!shown.holders.has(element) && !shown.leaves.has(element)) {
    if (element.textContent?.trim() || element.matches("img,svg,video")) {
      changes.push([element, { display: "none" }]);
      return;
    }
  }
  const { display, fontWeight, fontStyle, whiteSpaceCollapse } = getComputedStyle(element);
  const isInTable = element.matches("table,thead,tbody,tfoot,tr,td,th,li") && !element.matches("[style*=unset]");
  const { width, height } = rectOf(element);
  changes.push([element, {
    all: "revert",
    ...(isInTable || /^(inline|contents)/u.test(display) ? {} : { display: "block" }),
    ...(shown.leaves.has(element) ? { width: `${width}px`, "aspect-ratio": `${width}/${height}` } : {}),
    "max-width": "100%",
    "font-weight": fontWeight,
    "font-style": fontStyle,
    "white-space-collapse": whiteSpaceCollapse,
    "text-wrap-mode": "wrap",
  }]);
  if (!shown.leaves.has(element)) for (const child of element.children) planPlain(child, changes);
}

function makePlain() {
  /** @type {Change[]} */
  const changes = [];
  planPlain(document.documentElement, changes);
  for (const [element, declarations] of changes) set(element, declarations);
  addRules("::before,::after{content:none!important}");
  shown.maskers.clear();
}
