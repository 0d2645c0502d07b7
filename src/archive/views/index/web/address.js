// Each view has an address, in the fragment of the page's URL.
/* exported currentView, viewAt, addressOf, isConversation, conversationView */
"use strict";

/**
 * @typedef {object} View
 * @property {string} list
 * @property {string} search
 * @property {string} page from 1; it does not count while a message is open
 * @property {string} message the id of the one that is open
 * @property {string} discarded `shown`, if deleted and junk mail is
 * @property {string} back in a conversation, the address of the view that it was opened from
 */

/** @type {View} */
const FIRST_VIEW = { list: "all", search: "", page: "1", message: "", discarded: "", back: "" };

/** @type {(address: string) => View} */
const viewAt = (address) => ({ ...FIRST_VIEW, ...Object.fromEntries(new URLSearchParams(address.slice(1))) });

const currentView = () => viewAt(location.hash);

/** @type {(view: View) => boolean} */
const isConversation = (view) => view.list.startsWith("conversation/");

/**
 * The conversation of a message, open at that message.
 * @param {string} id
 * @param {View} back
 * @returns {View}
 */
function conversationView(id, back) {
  return { ...FIRST_VIEW, list: `conversation/${id}`, message: id, discarded: back.discarded, back: addressOf(back) };
}

/** @param {Partial<View>} view */
function addressOf(view) {
  const given = Object.entries(view).filter(([name, value]) => FIRST_VIEW[/** @type {keyof View} */ (name)] !== value);
  return `#${new URLSearchParams(given).toString().replaceAll("%2F", "/")}`;
}
