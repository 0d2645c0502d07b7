import { engineOf, Input } from "./engine.js";
import { MhtmlError } from "./error.js";
import { forWriting, fromJson, toJson } from "./json.js";
import { loaded } from "./load.js";
import { Message } from "./message.js";
import type { MessageData, Packed, PackOptions, ParseOptions } from "./types.js";

export { type ErrorCode, MhtmlError } from "./error.js";
export { load, type ModuleSource } from "./load.js";
export type { Message };
export type * from "./types.js";

/** A message's bytes or its text, or a `File`, `Blob` or `Response` that has them. */
export type Source = ArrayBufferView | ArrayBuffer | { arrayBuffer(): Promise<ArrayBuffer> } | string;

/** Reads MIME (.eml, .mht), Outlook's .msg and TNEF, Apple Mail's .emlx or Safari's .webarchive, by its content. */
export async function parse(source: Source, options: ParseOptions = {}): Promise<Message> {
  const bytes = await copyOf(source);
  return new Message(new Input(await loaded(), bytes, toJson(options, "-")));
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
      return new Message(new Input(module, bytes, settings));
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

/** Groups messages, or their data, into conversations. All is in order of date, but a reply follows its parent. */
export async function conversations<M extends Pick<MessageData, "headers">>(messages: Iterable<M>): Promise<M[][]> {
  const given = [...messages];
  const clues = given.map(({ headers: { from, to, cc, bcc, subject, date, messageId, inReplyTo, references } }) => {
    return { people: [...from, ...to, ...cc, ...bcc], subject, date, messageId, inReplyTo, references };
  });
  const groups = fromJson(engineOf(await loaded()).run("conversations", toJson(clues))) as number[][];
  return groups.map((places) => places.flatMap((place) => given.slice(place, place + 1)));
}

/** Packs `html` with its `parts`: with `from` and `to` as a mail, and else as a saved page. */
export async function pack(options: PackOptions & { html: string }): Promise<Packed> {
  // The module has no clock.
  const argument = forWriting(options, { date: options.date ?? new Date() });
  return fromJson(engineOf(await loaded()).run("pack", argument)) as Packed;
}

async function copyOf(source: Source): Promise<Uint8Array> {
  if (typeof source === "string") return new TextEncoder().encode(source);
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength).slice();
  if (source instanceof ArrayBuffer) return new Uint8Array(source).slice();
  if (!("arrayBuffer" in Object(source))) throw new TypeError("parse takes bytes, a Blob or a string");
  return new Uint8Array(await source.arrayBuffer());
}
