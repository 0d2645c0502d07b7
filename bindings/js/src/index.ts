import { engineOf } from "./engine.js";
import { MhtmlError } from "./error.js";
import { toJson } from "./json.js";
import { loaded } from "./load.js";
import { Message } from "./message.js";
import type { ParseOptions } from "./types.js";

export { type ErrorCode, MhtmlError } from "./error.js";
export { load, type ModuleSource } from "./load.js";
export type { Message };
export type * from "./types.js";

/** A message's bytes or its text, or a `File` that has them. */
export type Source = ArrayBufferView | ArrayBuffer | Blob | string;

/** Reads MIME (.eml, .mht), Outlook's .msg and TNEF, Apple Mail's .emlx or Safari's .webarchive, by its content. */
export async function parse(source: Source, options: ParseOptions = {}): Promise<Message> {
  const bytes = await copyOf(source);
  return new Message({ module: await loaded(), bytes, options: toJson(options, "-") });
}

/**
 * Each message of an mbox in turn, or the one message of any other file. One that cannot be read is an error in the
 * sequence, which goes on after it.
 */
export async function* readMailbox(
  source: Source,
  options: ParseOptions = {},
): AsyncGenerator<Message | MhtmlError, void> {
  const [module, settings] = [await loaded(), toJson(options, "-")];
  const open = (bytes: Uint8Array) => {
    try {
      return new Message({ module, bytes, options: settings });
    } catch (error) {
      if (error instanceof MhtmlError) return error;
      throw error;
    }
  };
  let rest = await copyOf(source);
  const whole = open(rest);
  if (!(whole instanceof MhtmlError && whole.code === "mailbox")) {
    yield whole;
    return;
  }
  while (rest.length > 0) {
    const [messages, after] = engineOf(module).split(rest);
    for (const bytes of messages) yield open(bytes);
    rest = after;
  }
}

async function copyOf(source: Source): Promise<Uint8Array> {
  if (typeof source === "string") return new TextEncoder().encode(source);
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength).slice();
  if (source instanceof ArrayBuffer) return new Uint8Array(source).slice();
  if (source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  throw new TypeError("parse takes bytes, a Blob or a string");
}
