// The WebAssembly module travels inside a script, since that is all that every bundler carries along.
import { XzReadableStream } from "xz-decompress";

import packed from "./module.js";

export async function ownModule(): Promise<ArrayBuffer> {
  const text = atob(await packed);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return new Response(new XzReadableStream(new Blob([bytes]).stream())).arrayBuffer();
}
