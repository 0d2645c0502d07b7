// Makes dist: the module, its JavaScript and types, and the viewer. It needs Rust's target wasm32-unknown-unknown.
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

import { trimmed } from "./trim.js";

const TARGET = "wasm32-unknown-unknown";
process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });

execFileSync("cargo", ["build", "--locked", "--profile", "wasm", "--target", TARGET], { stdio: "inherit" });
execSync("npx tsc", { stdio: "inherit" });
const built = readFileSync(`${process.env.CARGO_TARGET_DIR ?? "../target"}/${TARGET}/wasm/mhtml_wasm.wasm`);
const names = ["memory", "push", "seed", "open", "close", "answer", "split", "view", "pack", "conversations"];
// With gzip the package would be a third larger.
const xz = ["run", "--quiet", "--locked", "--release", "--package", "mhtml-xz"];
const packed = execFileSync("cargo", xz, { input: trimmed(built, names), maxBuffer: Infinity }).toString("base64");
writeFileSync("dist/module.js", `export default "${packed}";\n`);
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../../${name}`, name);

/** Bundles with `contents` in the place of src/module.js. They may import the real one as `dist/module.js`. */
function bundle(entry, contents, options) {
  const setup = (plugin) => {
    plugin.onResolve({ filter: /^(\.\/module\.js|stream\/web)$/ }, ({ path }) => ({ path, namespace: "own" }));
    const real = options.format === "cjs" ? "../module.js" : "./module.js";
    plugin.onResolve({ filter: /^dist\/module\.js$/ }, () => ({ path: real, external: true }));
    // The decompressor asks for Node's streams, which are global wherever we run.
    plugin.onLoad({ filter: /^stream/, namespace: "own" }, () => ({ contents: "" }));
    plugin.onLoad({ filter: /module/, namespace: "own" }, () => ({ contents }));
  };
  return build({ entryPoints: [entry], bundle: true, target: "es2022", plugins: [{ name: "own", setup }], ...options });
}

for (const entry of ["src/index.ts", "src/unpack.ts"]) {
  await bundle(entry, 'export { default } from "dist/module.js";', { format: "esm", outdir: "dist" });
}
// CommonJS takes the one copy of the module at its first use, and has the same types under its own rules.
const later = 'export default { then: (...on) => import("dist/module.js").then((own) => own.default).then(...on) };';
await bundle("src/index.ts", later, { format: "cjs", outdir: "dist/cjs" });
writeFileSync("dist/cjs/package.json", '{"type": "commonjs"}\n');
for (const name of readdirSync("dist")) if (name.endsWith(".d.ts")) copyFileSync(`dist/${name}`, `dist/cjs/${name}`);

const viewer = await bundle("viewer/viewer.ts", `export default "${packed}";`, { format: "esm", write: false });
const script = viewer.outputFiles[0].text;
const pieces = { "{{hash}}": createHash("sha256").update(script).digest("base64"), "{{script}}": script };
const page = readFileSync("viewer/viewer.html", "utf8").replaceAll("\r\n", "\n");
writeFileSync("dist/viewer.html", page.replace(/\{\{\w+\}\}/gu, (mark) => pieces[mark]));
