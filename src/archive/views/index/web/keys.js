// The keyboard.
/* exported listenToKeys */
"use strict";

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

/** These copy from the message or scroll it. */
const KEYS_OF_FRAME = ["Control", "Meta", " ", "PageDown", "PageUp", "Home", "End"];
const LOAN_MS = 1500;

/**
 * A click in the message gives its frame the keys, and a frame cannot pass them on. So they are taken back, and only
 * lent to it for a moment. Whoever goes there by Tab stays.
 */
function keepKeysFromFrame() {
  let [isMeant, isLastClicked, timer] = [false, false, 0];
  const takeBack = () => {
    isMeant = false;
    if (!(document.activeElement instanceof HTMLIFrameElement)) return;
    isLastClicked = true;
    byId("reader").focus({ preventScroll: true });
  };
  addEventListener("blur", () => isMeant || setTimeout(takeBack));
  addEventListener("pointerdown", () => (isLastClicked = isMeant = false));
  addEventListener("keyup", () => (isMeant = false));
  addEventListener("keydown", ({ key }) => {
    clearTimeout(timer);
    const frame = isLastClicked && KEYS_OF_FRAME.includes(key) && document.querySelector("iframe");
    isMeant = key === "Tab" || Boolean(frame);
    isLastClicked &&= key !== "Tab" && key !== "/";
    if (!frame) return;
    frame.contentWindow?.focus();
    timer = setTimeout(takeBack, LOAN_MS);
  });
}

function listenToKeys() {
  keepKeysFromFrame();
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const link = LINK_OF_KEY.get(event.key);
    if (event.key === "/") /** @type {HTMLInputElement} */ (byId("search")).select();
    else if (link) byId(link).click();
    else return;
    event.preventDefault();
  });
}
