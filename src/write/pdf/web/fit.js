// Brings what is wider than the paper onto it. A word or a figure is broken only when nothing else helps.
/* exported layOut */
"use strict";

/** In characters. What is longer is a URL or a key, and may be broken. */
const LONG_TOKEN = /\S{41,}/u;
/** Down to this a box is shrunk as it is. Below it, its lines are wrapped and its widths dropped first. */
const EASY_ZOOM = 0.6;
const LEAST_ZOOM = 0.25;

function breakLongTokens() {
  for (const leaf of shown.leaves) {
    if (!(leaf instanceof Text) || !LONG_TOKEN.test(leaf.data) || !leaf.parentElement) continue;
    const span = document.createElement("mhtml-long");
    set(span, { all: "unset", "overflow-wrap": "anywhere" });
    if (!leaf.parentElement.closest("pre")) set(span, { "text-wrap-mode": "wrap" });
    leaf.replaceWith(span);
    span.append(leaf);
    shown.holders.add(span);
  }
}

/** Quotations share a third of the width for their indents. */
function narrowIndents() {
  const quotes = [...document.querySelectorAll("blockquote")].filter((quote) => shown.holders.has(quote));
  if (quotes.every((quote) => rectOf(quote).width > innerWidth / 2)) return;
  const depths = new Map();
  for (const quote of quotes) depths.set(quote, 1 + (depths.get(quote.parentElement?.closest("blockquote")) ?? 0));
  const step = innerWidth / 3 / [...depths.values()].reduce((one, other) => Math.max(one, other), 10);
  for (const quote of quotes) set(quote, { "margin-inline": `${step / 2}px 0`, "padding-inline": `${step / 2}px 0` });
}

/** @typedef {{ left: number, right: number }} Span */

/** For each leaf that shows, and each element that holds one, how far that reaches. */
function measureInk() {
  /** @type {Map<Node, Span>} */
  const ink = new Map();
  for (const leaf of shown.leaves) {
    const { left, right, width } = rectOf(leaf);
    /** @type {Node | null} */
    let node = width > 0 ? leaf : null;
    for (; node; node = node.parentNode) {
      const known = ink.get(node) ?? { left: Infinity, right: -Infinity };
      if (known.left <= left && known.right >= right) break;
      ink.set(node, { left: Math.min(left, known.left), right: Math.max(right, known.right) });
      // What a mask cuts off does not spill.
      if (node instanceof Element && shown.maskers.has(node) && !spills(rectOf(node))) break;
    }
  }
  return ink;
}

/** @param {Span | undefined} span */
function spills(span) {
  return span !== undefined && (span.right > innerWidth + 1 || span.left < -2);
}

/**
 * The boxes to shrink, each with its factor: the outermost that are too wide themselves, or whose rows are.
 * @param {Element} element
 * @param {Map<Node, Span>} ink
 * @returns {[Element, number][]}
 */
function tooWide(element, ink) {
  const own = ink.get(element);
  if (!own || !spills(own)) return [];
  const [box, { display, direction }] = [rectOf(element), getComputedStyle(element)];
  const spilling = [...element.childNodes].filter((child) => spills(ink.get(child)));
  const canShrinkAlone = (/** @type {Node} */ child) => {
    if (!(child instanceof Element)) return false;
    const { left, right } = rectOf(child);
    const isInline = getComputedStyle(child).display === "inline";
    const isInText = isInline && !child.matches("img,svg,video,:has(table,div,img)");
    return !isInText && (direction === "rtl" ? right > innerWidth / 2 : left < innerWidth / 2);
  };
  const isRoot = element.matches("html,[data-mhtml=box]");
  const isRow = /^(inline-)?table(-row)?$/u.test(display) && spills(box);
  if (spilling.length > 0 && !isRow && (isRoot || !spills(box)) && spilling.every(canShrinkAlone)) {
    return spilling.flatMap((child) => tooWide(/** @type {Element} */ (child), ink));
  }
  const [left, right] = [Math.min(own.left, box.left), Math.max(own.right, box.right)];
  const room = direction === "rtl" ? Math.min(right, innerWidth) : innerWidth - Math.max(left, 0);
  return [[element, Math.min(0.97, (room - 4) / (right - left))]];
}

/**
 * @param {Element} outer
 * @param {Record<string, string>} more
 */
function loosen(outer, more) {
  const all = [outer, ...outer.querySelectorAll("*")].filter((one) => shown.holders.has(one) || shown.leaves.has(one));
  const measured = all.map((element) => ({ element, box: rectOf(element), style: marginsOf(element) }));
  for (const { element, box, style } of measured) {
    if (shown.leaves.has(element)) {
      if (box.width > innerWidth / 2) set(element, { "max-width": "100%", height: "auto", "min-width": "0" });
      continue;
    }
    set(element, { "text-wrap-mode": "wrap", "min-width": "0", "flex-wrap": "wrap", "table-layout": "auto", ...more });
    if (box.width > innerWidth / 2 || element.matches("td,th,table")) set(element, { width: "auto", ...style });
  }
  for (const column of outer.querySelectorAll("col,colgroup,td,th")) set(column, { width: "auto" });
}

/**
 * Takes back the offsets and margins that push a box towards the paper's edge.
 * @param {Element} element
 * @returns {Record<string, string>}
 */
function marginsOf(element) {
  const style = getComputedStyle(element);
  const sides = ["left", "margin-left", "margin-right", "padding-left", "text-indent"];
  const far = sides.filter((side) => Math.abs(parseFloat(style.getPropertyValue(side))) > innerWidth / 4);
  return Object.fromEntries(far.map((side) => [side, "0"]));
}

/** Returns how many texts still lie off the paper. */
function fit() {
  const loosened = new Set();
  for (let round = 0; round < 8; round++) {
    const found = tooWide(document.documentElement, measureInk());
    if (found.length === 0) return 0;
    const zooms = found.map(([element]) => parseFloat(getComputedStyle(element).zoom));
    const widths = found.map(([element]) => getComputedStyle(element).width);
    found.forEach(([element, factor], place) => {
      const zoom = factor * zooms[place];
      // What is sized in percent has grown back as it was zoomed.
      if (zooms[place] !== 1) set(element, { width: widths[place] });
      if (zoom < EASY_ZOOM && !loosened.has(element)) loosen(element, {});
      else if (zoom < LEAST_ZOOM || round > 5) loosen(element, { "overflow-wrap": "anywhere", position: "static" });
      else set(element, { zoom: String(zoom) });
      if (zoom < EASY_ZOOM) loosened.add(element);
    });
  }
  const ink = measureInk();
  return [...shown.leaves].filter((leaf) => leaf instanceof Text && spills(ink.get(leaf))).length;
}

/** The printer would shrink all to fit what does not show. */
function clipSides() {
  const [ink, body] = [measureInk().get(document.body), rectOf(document.body)];
  if (!ink || ink.left < body.left - 1 || ink.right > body.right + 1) return;
  // The root's overflow is the window's. If the root had none, the body's would be.
  for (const root of [document.documentElement, document.body]) set(root, { "overflow-x": "clip" });
}

/**
 * Makes the page ready to print in a window of the paper's size. Returns how many texts lie off the paper.
 * @param {{ isPlain: boolean, scale: number, rules: string }} how the printer will scale all by `scale`
 */
function layOut({ isPlain, scale, rules }) {
  addRules(rules);
  if (isPlain) makePlain();
  for (const panel of document.querySelectorAll("[data-mhtml=panel]")) set(panel, { zoom: String(1 / scale) });
  set(document.documentElement, { width: "auto", "min-width": "0" });
  release();
  breakLongTokens();
  narrowIndents();
  const lost = fit();
  encloseContent();
  clipSides();
  return lost;
}
