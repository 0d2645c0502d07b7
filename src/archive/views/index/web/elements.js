// Makes elements. A string always goes in as text, so nothing of a message can become markup.
/* exported byId, element, counted, linkTo */
"use strict";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {Partial<View>} view
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function linkTo(view, className, ...children) {
  return Object.assign(element("a", className, ...children), { href: addressOf(view) });
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
