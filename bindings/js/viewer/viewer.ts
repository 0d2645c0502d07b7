// build.js puts this, the package and its module into viewer.html.
import { type Finding, load, parse } from "../src/index.js";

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

const packed = Uint8Array.from(atob(find("#module", HTMLElement).textContent), (letter) => letter.charCodeAt(0));
const loading = load(new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))));

async function show(file: File | undefined): Promise<void> {
  if (!file) return;
  problem.hidden = findings.hidden = save.hidden = true;
  main.replaceChildren();
  URL.revokeObjectURL(save.href);
  document.title = file.name;
  try {
    await loading;
    const message = await parse(file);
    // A saved page keeps its own markup, and so looks as it did. Mail is from strangers.
    const url = URL.createObjectURL(new Blob([message.toHtml({ safe: message.isMail })], { type: "text/html" }));
    document.title = message.title ?? file.name;
    Object.assign(save, { href: url, download: `${file.name.replace(/\.\w+$/u, "")}.html`, hidden: false });
    const frame = Object.assign(document.createElement("iframe"), { src: url, title: document.title });
    frame.setAttribute("sandbox", "allow-downloads allow-popups allow-popups-to-escape-sandbox");
    main.replaceChildren(frame);
    listFindings(message.check());
  } catch (error) {
    problem.textContent = `${file.name}: ${error instanceof Error ? error.message : String(error)}`;
    problem.hidden = false;
  }
}

function listFindings(all: Finding[]): void {
  const item = (finding: Finding) => Object.assign(document.createElement("li"), { textContent: finding.problem });
  const count = all.length === 1 ? "One thing is" : `${String(all.length)} things are`;
  find("#findings summary", HTMLElement).textContent = `${count} wrong with this file`;
  find("#findings ul", HTMLElement).replaceChildren(...all.slice(0, 1000).map(item));
  findings.hidden = all.length === 0;
}

chooser.addEventListener("change", () => void show(chooser.files?.[0]));
// The target covers the frame, which would take the drop for itself.
addEventListener("dragenter", (event) => {
  target.hidden = !event.dataTransfer?.types.includes("Files");
});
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
  void show(chooser.files[0]);
});
