// Compiles the WebAssembly module.
import { ownModule } from "./unpack.js";

/** A `WebAssembly.Module`, its bytes, a `Response` that has them, or the URL to fetch them from. */
export type ModuleSource = object | string;

let loading: Promise<WebAssembly.Module> | undefined;

/** Gives the module, where a script may not compile its own. Call it before the first `parse`, or not at all. */
export async function load(source: ModuleSource): Promise<void> {
  await remember(compile(source));
}

/** @internal */
export function loaded(): Promise<WebAssembly.Module> {
  return loading ?? remember(ownModule().then(compile));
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
  if (source instanceof URL || typeof source === "string") return compile(await fetch(source));
  if (!(source instanceof Response)) return source;
  if (!source.ok) throw new Error(`cannot load ${source.url}: ${String(source.status)} ${source.statusText}`);
  return compile(await source.arrayBuffer());
}
