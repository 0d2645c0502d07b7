#!/usr/bin/env node
// Writes the module as a file of its own, for runtimes that take WebAssembly only as an import.
import { writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

import packed from "./dist/module.js";

writeFileSync(process.argv[2] ?? "mhtml.wasm", gunzipSync(Buffer.from(packed, "base64")));
