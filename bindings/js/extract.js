#!/usr/bin/env node
// Writes the module as a file of its own, for runtimes that take WebAssembly only as an import.
import { writeFileSync } from "node:fs";

import { ownModule } from "./dist/unpack.js";

writeFileSync(process.argv[2] ?? "mhtml.wasm", new Uint8Array(await ownModule()));
