// The module's JSON has the names of the command line, and JavaScript has its own way to spell them.
import { decoder } from "./engine.js";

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

export function toBase64(bytes: Uint8Array): string {
  const pieces: string[] = [];
  // Each is a whole number of groups, and few enough to be arguments.
  for (let start = 0; start < bytes.length; start += 6000) {
    pieces.push(btoa(String.fromCharCode(...bytes.subarray(start, start + 6000))));
  }
  return pieces.join("");
}
