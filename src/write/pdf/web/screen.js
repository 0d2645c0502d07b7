// Finds out what a reader sees of the page on a desktop's screen, and keeps it so when the window becomes paper.
/* exported look, shown, isOurs, set, addRules, rectOf */
"use strict";

/** What `look` has found: the texts and pictures that show, and the elements that hold any. */
const shown = {
  /** @type {Set<Node>} */
  leaves: new Set(),
  /** @type {Set<Node>} */
  holders: new Set(),
  /**
   * The boxes that cut off text on purpose, as a carousel does.
   * @type {Set<Element>}
   */
  maskers: new Set(),
  /**
   * The leaves that show only in part, each with the box that cuts it.
   * @type {Map<Node, Element>}
   */
  cut: new Map(),
};

/**
 * @param {Element} element
 * @param {Record<string, string>} declarations
 */
function set(element, declarations) {
  const { style } = /** @type {HTMLElement} */ (element);
  for (const [name, value] of Object.entries(declarations)) style.setProperty(name, value, "important");
}

/** @param {string} rules */
function addRules(rules) {
  document.head.append(Object.assign(document.createElement("style"), { textContent: rules }));
}

/** @param {Element} element */
function isOurs(element) {
  return element.closest("[data-mhtml=panel]") !== null;
}

/** @param {Node} node */
function rectOf(node) {
  if (node instanceof Element) return node.getBoundingClientRect();
  const range = document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/**
 * Gives each media query the answer that it has now. Returns whether any asks for the width.
 * @param {CSSRuleList} rules
 * @returns {boolean}
 */
function freezeQueries(rules) {
  let asksForWidth = false;
  for (const rule of rules) {
    if (rule instanceof CSSMediaRule) {
      asksForWidth ||= rule.media.mediaText.includes("width");
      rule.media.mediaText = matchMedia(rule.media.mediaText).matches ? "all" : "not all";
    }
    if (rule instanceof CSSGroupingRule) asksForWidth = freezeQueries(rule.cssRules) || asksForWidth;
  }
  return asksForWidth;
}

/** @typedef {{ left: number, top: number, right: number, bottom: number, by: Element | null }} Clip */

/** In pixels. */
const TALL_BOX = 100;

/** @type {Clip} */
const WHOLE_PAGE = { left: 0, top: 0, right: Infinity, bottom: Infinity, by: null };

/**
 * The part of the page in which what `element` holds can be seen. What scrolls can be seen whole, and so can a
 * tall box, which a script would have moved.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Clip} outer
 * @returns {Clip}
 */
function clipOf(element, style, outer) {
  const isMasked = style.clip !== "auto" || /^inset\((50|100)%/u.test(style.clipPath);
  if (!isMasked && (style.overflow === "visible" || /^(inline|contents)$/u.test(style.display))) return outer;
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  const isOutside = left >= outer.right || top >= outer.bottom || right <= outer.left || bottom <= outer.top;
  if (isMasked || width < 3 || height < 3 || isOutside) return { ...outer, right: 0, bottom: 0, by: element };
  const clip = { ...outer, by: element };
  if (/auto|scroll/u.test(style.overflowX)) Object.assign(clip, { left: -Infinity, right: Infinity });
  else if (style.overflowX !== "visible") Object.assign(clip, { left, right: Math.min(right, outer.right) });
  if (/auto|scroll/u.test(style.overflowY) || height >= TALL_BOX) clip.bottom = Infinity;
  else if (style.overflowY !== "visible") Object.assign(clip, { top, bottom: Math.min(bottom, outer.bottom) });
  return clip;
}

/**
 * @param {Node} leaf
 * @param {Clip} clip
 */
function noteLeaf(leaf, clip) {
  const { left, top, right, bottom, width, height } = rectOf(leaf);
  if (width < 1 || height < 2 || right <= 0 || bottom <= 0) return;
  if (left >= clip.right || top >= clip.bottom || right <= clip.left || bottom <= clip.top) {
    if (clip.by && leaf instanceof Text) shown.maskers.add(clip.by);
    return;
  }
  shown.leaves.add(leaf);
  const isCut = left < clip.left - 1 || top < clip.top - 1 || right > clip.right + 1 || bottom > clip.bottom + 1;
  if (isCut && clip.by) shown.cut.set(leaf, clip.by);
  for (let outer = leaf.parentNode; outer && !shown.holders.has(outer); outer = outer.parentNode) {
    shown.holders.add(outer);
  }
}

/**
 * @param {Element} element
 * @param {Clip} outer
 * @param {Clip} ofPositioned the clip for what is absolutely positioned
 */
function noteElement(element, outer, ofPositioned) {
  const style = getComputedStyle(element);
  if (style.display === "none" || style.opacity === "0" || style.contentVisibility === "hidden") return;
  const around = { fixed: WHOLE_PAGE, absolute: ofPositioned }[style.position] ?? outer;
  const isVisible = style.visibility === "visible";
  if (element.matches("img,svg,video")) {
    if (isVisible) noteLeaf(element, around);
    return;
  }
  const clip = clipOf(element, style, around);
  for (const child of element.childNodes) {
    if (child instanceof Element) noteElement(child, clip, style.position === "static" ? ofPositioned : clip);
    else if (isVisible && child instanceof Text && child.data.trim()) noteLeaf(child, clip);
  }
}

/** @param {Node} node */
function isColumn(node) {
  if (!(node instanceof Element) || !node.parentElement) return false;
  const [{ position, float }, { width, height }] = [getComputedStyle(node), rectOf(node)];
  const isItem = /flex|grid/u.test(getComputedStyle(node.parentElement).display);
  return height > 300 && width < 0.8 * innerWidth && (position === "absolute" || float !== "none" || isItem);
}

/** Returns the text that shows, and whether the page's layout is made for the width of the screen. */
function look() {
  for (const found of Object.values(shown)) found.clear();
  for (const details of document.querySelectorAll("details")) Object.assign(details, { name: "", open: true });
  for (const animation of document.getAnimations()) {
    if (animation.effect?.getComputedTiming().endTime === Infinity) animation.cancel();
    else animation.finish();
  }
  for (const element of document.querySelectorAll("*")) {
    if (getComputedStyle(element).contentVisibility === "auto") set(element, { "content-visibility": "visible" });
  }
  // The first sheet is ours.
  const own = [...document.styleSheets].map((sheet) => freezeQueries(sheet.cssRules));
  noteElement(document.documentElement, WHOLE_PAGE, WHOLE_PAGE);
  const texts = [...shown.leaves].filter((leaf) => leaf instanceof Text);
  const whole = texts.filter((text) => !shown.maskers.has(shown.cut.get(text) ?? document.head));
  const needsScreen = own.slice(1).includes(true) || [...shown.holders].some(isColumn);
  return { text: whole.map((text) => text.data).join(" "), needsScreen };
}
