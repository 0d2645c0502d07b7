// Makes dist: the module, its JavaScript and types, and the viewer. It needs Rust's target wasm32-unknown-unknown.
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { buildSync } from "esbuild";

import { trimmed } from "./trim.js";

const TARGET = "wasm32-unknown-unknown";
process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });

execFileSync("cargo", ["build", "--locked", "--profile", "wasm", "--target", TARGET], { stdio: "inherit" });
execSync("npx tsc", { stdio: "inherit" });
const built = readFileSync(`${process.env.CARGO_TARGET_DIR ?? "../target"}/${TARGET}/wasm/mhtml_wasm.wasm`);
writeFileSync("dist/mhtml.wasm", trimmed(built, ["memory", "push", "seed", "open", "answer", "split", "view"]));
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../../${name}`, name);

const script = buildSync({ entryPoints: ["viewer/viewer.ts"], bundle: true, format: "esm", write: false })
  .outputFiles[0].text;
const pieces = {
  "{{hash}}": createHash("sha256").update(script).digest("base64"),
  "{{script}}": script,
  "{{module}}": gzipSync(readFileSync("dist/mhtml.wasm"), { level: 9 }).toString("base64"),
};
const page = readFileSync("viewer/viewer.html", "utf8").replaceAll("\r\n", "\n");
writeFileSync("dist/viewer.html", page.replace(/\{\{\w+\}\}/gu, (mark) => pieces[mark]));
