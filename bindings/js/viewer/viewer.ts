// build.js puts this, the package and its module into viewer.html.
import { type Finding, type Message, MhtmlError, readMailbox } from "../src/index.js";

function find<T extends HTMLElement>(selector: string, kind: new () => T): T {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page has no ${selector}`);
  return element;
}

const chooser = find("#file", HTMLInputElement);
const save = find("#save", HTMLAnchorElement);
const problem = find("#problem", HTMLElement);
const findings = find("#findings", HTMLElement);
const target = find("#target", HTMLElement);
const main = find("main", HTMLElement);
const list = find("nav ol", HTMLElement);
const paper = find("#paper", HTMLElement).attachShadow({ mode: "open" });

let chosen: File | undefined;
let shown: Message | undefined;

async function open(file: File | undefined): Promise<void> {
  if (!file) return;
  chosen = file;
  list.replaceChildren();
  try {
    for await (const message of readMailbox(file)) {
      if (chosen !== file) return;
      const item = itemFor(message, file.name);
      list.append(item);
      if (list.childElementCount === 1) item.querySelector("button")?.click();
      // A long mailbox must not freeze the page.
      if (list.childElementCount % 100 === 0) await new Promise((resume) => setTimeout(resume));
    }
  } catch (error) {
    complain(file.name, error);
  }
}

function itemFor(message: Message | MhtmlError, name: string): HTMLElement {
  const [item, button] = [document.createElement("li"), document.createElement("button")];
  if (message instanceof MhtmlError) {
    button.textContent = `Cannot be read: ${message.message}`;
  } else {
    const { date, from, subject } = message.headers;
    const facts = [date?.toLocaleDateString(), from[0]?.name ?? from[0]?.address, subject ?? "(no subject)"];
    button.textContent = facts.filter(Boolean).join(" · ");
  }
  button.addEventListener("click", () => {
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "true");
    show(message, name);
  });
  item.append(button);
  return item;
}

function show(message: Message | MhtmlError, name: string): void {
  problem.hidden = findings.hidden = save.hidden = true;
  main.replaceChildren();
  URL.revokeObjectURL(save.href);
  [document.title, shown] = [name, undefined];
  try {
    if (message instanceof MhtmlError) throw message;
    // A saved page keeps its own markup, and so looks as it did. Mail is from strangers.
    const html = message.toHtml({ safe: message.isMail });
    const url = URL.createObjectURL(new Blob([html], { type: "text/html" }));
    [document.title, shown] = [message.title ?? name, message];
    Object.assign(save, { href: url, download: `${name.replace(/\.\w+$/u, "")}.html`, hidden: false });
    const frame = Object.assign(document.createElement("iframe"), { title: document.title });
    // It runs no script. With an origin of its own it could not follow a link within itself, nor we see a file over it.
    frame.setAttribute("sandbox", "allow-same-origin allow-downloads allow-popups allow-popups-to-escape-sandbox");
    main.replaceChildren(frame);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- `srcdoc` has no quirks mode, and a URL no origin.
    frame.contentDocument?.write(html);
    frame.contentDocument?.close();
    frame.contentWindow?.addEventListener("dragenter", raiseTarget);
    listFindings(message.check());
  } catch (error) {
    complain(name, error);
  }
}

function complain(name: string, error: unknown): void {
  problem.textContent = `${name}: ${error instanceof Error ? error.message : String(error)}`;
  problem.hidden = false;
}

/** The target covers the frame, which would take the drop for itself. */
function raiseTarget(event: DragEvent): void {
  target.hidden = !event.dataTransfer?.types.includes("Files");
}

/** A frame prints only as much as it shows, so paper gets a sanitized copy. */
function fillPaper(): void {
  if (!shown) return;
  const copy = new DOMParser().parseFromString(shown.toHtml({ safe: true }), "text/html");
  // In a shadow root no element is the root.
  for (const sheet of copy.querySelectorAll("style")) sheet.textContent = sheet.textContent.replaceAll(":root", "html");
  paper.replaceChildren(copy.documentElement);
}

function listFindings(all: Finding[]): void {
  const item = (finding: Finding) => Object.assign(document.createElement("li"), { textContent: finding.problem });
  const count = all.length === 1 ? "One thing is" : `${String(all.length)} things are`;
  find("#findings summary", HTMLElement).textContent = `${count} wrong with this file`;
  find("#findings ul", HTMLElement).replaceChildren(...all.slice(0, 1000).map(item));
  findings.hidden = all.length === 0;
}

chooser.addEventListener("change", () => void open(chooser.files?.[0]));
addEventListener("beforeprint", fillPaper);
addEventListener("afterprint", () => {
  paper.replaceChildren();
});
addEventListener("dragenter", raiseTarget);
target.addEventListener("dragleave", () => {
  target.hidden = true;
});
addEventListener("dragover", (event) => {
  event.preventDefault();
});
addEventListener("drop", (event) => {
  event.preventDefault();
  target.hidden = true;
  if (!event.dataTransfer?.files.length) return;
  chooser.files = event.dataTransfer.files;
  void open(chooser.files[0]);
});
