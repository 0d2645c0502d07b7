// Each view has an address, in the fragment of the page's URL.
/* exported currentView, addressOf */
"use strict";

/**
 * @typedef {object} View
 * @property {string} list
 * @property {string} search
 * @property {string} page from 1; it does not count while a message is open
 * @property {string} message the id of the one that is open
 * @property {string} discarded `shown`, if deleted and junk mail is
 */

/** @type {View} */
const FIRST_VIEW = { list: "all", search: "", page: "1", message: "", discarded: "" };

/** @returns {View} */
function currentView() {
  return { ...FIRST_VIEW, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/** @param {Partial<View>} view */
function addressOf(view) {
  const given = Object.entries(view).filter(([name, value]) => FIRST_VIEW[/** @type {keyof View} */ (name)] !== value);
  return `#${new URLSearchParams(given).toString().replaceAll("%2F", "/")}`;
}
