// The module's JSON has the names of the command line, and JavaScript has its own way to spell them.
import { decoder } from "./engine.js";
import type { ComposeOptions, PackOptions } from "./types.js";

/** A quotation mark in a value is escaped, so none of these stands in one. */
const NAME_WITH_UNDERSCORE = /[{,]"[a-z]+_\w+":/gu;
const NAME_WITH_CAPITAL = /[{,]"[a-z]+[A-Z]\w*":/gu;

export function fromJson(bytes: Uint8Array): unknown {
  const inCamelCase = (name: string) => name.replace(/_(.)/gu, (_, letter: string) => letter.toUpperCase());
  return JSON.parse(decoder.decode(bytes).replace(NAME_WITH_UNDERSCORE, inCamelCase));
}

export function toJson(options: object, separator = "_"): string {
  const inLowerCase = (name: string) => name.replace(/[A-Z]/gu, (letter) => separator + letter.toLowerCase());
  return JSON.stringify(options).replace(NAME_WITH_CAPITAL, inLowerCase);
}

/** The options for writing a mail, as the module takes them. */
export function forWriting(options: ComposeOptions | PackOptions, more: object): string {
  const { to = [], cc = [], attachments = [], headers = [], ...others } = options;
  const { bcc, parts, limits } = options as ComposeOptions & PackOptions;
  const json = toJson({
    ...others,
    to: [to].flat(),
    cc: [cc].flat(),
    bcc: bcc === undefined ? undefined : [bcc].flat(),
    headers: Array.isArray(headers) ? headers : Object.entries(headers),
    attachments: attachments.map(({ name, content }) => ({ name, base64: toBase64(content) })),
    parts: undefined,
    limits: undefined,
    ...more,
  });
  // The names in these two are not spelled like those of options.
  const files = parts && Object.fromEntries(Object.entries(parts).map(([path, content]) => [path, toBase64(content)]));
  const bounds: unknown = limits && JSON.parse(toJson(limits, "-"));
  return JSON.stringify({ ...(JSON.parse(json) as object), parts: files, limits: bounds });
}

function toBase64(content: Uint8Array | string): string {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const pieces: string[] = [];
  // Each is a whole number of groups, and few enough to be arguments.
  for (let start = 0; start < bytes.length; start += 6000) {
    pieces.push(btoa(String.fromCharCode(...bytes.subarray(start, start + 6000))));
  }
  return pieces.join("");
}
