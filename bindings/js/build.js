// Makes dist: the module, its JavaScript and types, and the viewer. It needs Rust's target wasm32-unknown-unknown.
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

import { trimmed } from "./trim.js";

const TARGET = "wasm32-unknown-unknown";
process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });

execFileSync("cargo", ["build", "--locked", "--profile", "wasm", "--target", TARGET], { stdio: "inherit" });
execSync("npx tsc", { stdio: "inherit" });
const built = readFileSync(`${process.env.CARGO_TARGET_DIR ?? "../target"}/${TARGET}/wasm/mhtml_wasm.wasm`);
const names = ["memory", "push", "seed", "open", "close", "answer", "split", "view", "pack", "conversations"];
const packed = gzipSync(trimmed(built, names), { level: 9 }).toString("base64");
writeFileSync("dist/module.js", `export default "${packed}";\n`);
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../../${name}`, name);

/** A plugin that puts `contents` in the place of the script that has the module. */
const moduleAs = (contents) => ({
  name: "module",
  setup(plugin) {
    plugin.onResolve({ filter: /^\.\/module\.js$/ }, () => ({ path: "module", namespace: "own" }));
    plugin.onResolve({ filter: /^\.\.\/module\.js$/ }, ({ path }) => ({ path, external: true }));
    plugin.onLoad({ filter: /^module$/, namespace: "own" }, () => ({ contents }));
  },
});

// CommonJS takes the one copy of the module at its first use, and has the same types under its own rules.
const later = 'export default { then: (...on) => import("../module.js").then((own) => own.default).then(...on) };';
const bundled = { bundle: true, target: "es2022" };
await build({ ...bundled, entryPoints: ["src/index.ts"], format: "cjs", outdir: "dist/cjs", plugins: [moduleAs(later)] });
writeFileSync("dist/cjs/package.json", '{"type": "commonjs"}\n');
for (const name of readdirSync("dist")) if (name.endsWith(".d.ts")) copyFileSync(`dist/${name}`, `dist/cjs/${name}`);

const plugins = [moduleAs(`export default "${packed}";`)];
const viewer = await build({ ...bundled, entryPoints: ["viewer/viewer.ts"], format: "esm", write: false, plugins });
const script = viewer.outputFiles[0].text;
const pieces = { "{{hash}}": createHash("sha256").update(script).digest("base64"), "{{script}}": script };
const page = readFileSync("viewer/viewer.html", "utf8").replaceAll("\r\n", "\n");
writeFileSync("dist/viewer.html", page.replace(/\{\{\w+\}\}/gu, (mark) => pieces[mark]));
