// Finds and compiles the WebAssembly module.

/** The module, its bytes, or where to fetch it. */
export type ModuleSource = WebAssembly.Module | BufferSource | Response | URL | string;

interface NodeProcess {
  getBuiltinModule?(name: "node:fs"): { readFileSync(url: URL): BufferSource };
}

let loading: Promise<WebAssembly.Module> | undefined;

/**
 * Says where `mhtml.wasm` is, if not beside this file. Call it before the first `parse`, or not at all.
 */
export async function load(source: ModuleSource): Promise<void> {
  await remember(compile(source));
}

export function loaded(): Promise<WebAssembly.Module> {
  return loading ?? remember(compile(new URL("mhtml.wasm", import.meta.url)));
}

/** After a failure, as of the network, the next call tries again. */
function remember(compiling: Promise<WebAssembly.Module>): Promise<WebAssembly.Module> {
  loading = compiling.catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

async function compile(source: ModuleSource): Promise<WebAssembly.Module> {
  if (source instanceof ArrayBuffer || ArrayBuffer.isView(source)) return WebAssembly.compile(source as BufferSource);
  // An import of node:fs would trouble every bundler.
  const files = (globalThis as { process?: NodeProcess }).process?.getBuiltinModule?.("node:fs");
  if (source instanceof URL && source.protocol === "file:" && files) return compile(files.readFileSync(source));
  if (source instanceof URL || typeof source === "string") return compile(await fetch(source));
  if (!(source instanceof Response)) return source;
  if (!source.ok) throw new Error(`cannot load ${source.url}: ${String(source.status)} ${source.statusText}`);
  return compile(await source.arrayBuffer());
}
