// Drives the module; rust/lib.rs is the other side. The module keeps the messages that were used last, and any other is
// parsed again when its turn comes. So its memory cannot grow with their number, and it can be replaced at any time.
import { type ErrorCode, MhtmlError } from "./error.js";

/** In bytes of the messages that stay open, each with an allowance for its parts and links. */
const MOST_OPEN = 96 << 20;
const ALLOWANCE = 16 << 10;

interface Exports {
  memory: WebAssembly.Memory;
  push(length: number): number;
  seed(): number;
  open(id: number): number;
  close(id: number): void;
  answer(id: number): number;
  view(id: number, hooks: number): number;
  split(): number;
  pack(): number;
  conversations(): number;
}

let lastId = 0;
const abandoned = new FinalizationRegistry<number>((id) => current?.close(id));

/** All that it takes to parse a message. */
export class Input {
  readonly id = ++lastId;

  constructor(
    readonly module: WebAssembly.Module,
    readonly bytes: Uint8Array,
    readonly options: string,
  ) {
    abandoned.register(this, this.id);
  }
}

export type Hook = (url: string, text: string, isDeceptive: boolean) => string | null | undefined;

/** Those for parts, remote URLs and hyperlinks. */
export type Hooks = [Hook | undefined, Hook | undefined, Hook | undefined];

const encoder = new TextEncoder();
export const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

class Engine {
  readonly #exports: Exports;
  /** The weight of each open message by its id, the one that was used last at the end. */
  readonly #open = new Map<number, number>();
  #weight = 0;
  #delivered = new Uint8Array();
  /** What the module has not read of a mailbox. */
  #unread: Uint8Array = new Uint8Array();
  #hooks: Hooks | undefined;
  #thrown: unknown;

  constructor(readonly module: WebAssembly.Module) {
    const host = {
      deliver: (start: number, length: number) => (this.#delivered = this.#bytes(start, length).slice()).length,
      ask: (hook: number, url: number, urlLength: number, text: number, textLength: number, isDeceptive: number) =>
        this.#ask(hook, this.#text(url, urlLength), this.#text(text, textLength), isDeceptive !== 0),
      read: (start: number, length: number) => {
        const piece = this.#unread.subarray(0, length >>> 0);
        this.#unread = this.#unread.subarray(piece.length);
        this.#bytes(start, piece.length).set(piece);
        return piece.length;
      },
    };
    this.#exports = new WebAssembly.Instance(module, { ...unusedImports(module), host }).exports as unknown as Exports;
    this.#call([crypto.getRandomValues(new Uint8Array(16))], (exports) => exports.seed());
  }

  /** Whether other messages take up memory that this one might have needed. */
  isSharedWith({ id }: Input): boolean {
    return this.#open.size > Number(this.#open.has(id));
  }

  open({ id, bytes, options }: Input): this {
    const weight = bytes.length + ALLOWANCE;
    if (!this.#open.delete(id)) {
      for (const oldest of this.#open.keys()) {
        if (this.#weight + weight <= MOST_OPEN) break;
        this.close(oldest);
      }
      this.#call([bytes, options], (exports) => exports.open(id));
      this.#weight += weight;
    }
    this.#open.set(id, weight);
    return this;
  }

  close(id: number): void {
    this.#weight -= this.#open.get(id) ?? 0;
    if (this.#open.delete(id)) this.#exports.close(id);
  }

  answer({ id }: Input, question: string, argument: string): Uint8Array<ArrayBuffer> {
    return this.#call([question, argument], (exports) => exports.answer(id));
  }

  /** What needs no open message. */
  run(job: "pack" | "conversations", argument: string): Uint8Array {
    return this.#call([argument], (exports) => exports[job]());
  }

  /** The first messages of an mbox, and the rest of it. */
  split(mailbox: Uint8Array): [Uint8Array[], Uint8Array] {
    this.#unread = mailbox;
    const batch = this.#call([], (exports) => exports.split());
    this.#unread = new Uint8Array();
    const [numbers, messages] = [new DataView(batch.buffer), [] as Uint8Array[]];
    let at = 0;
    for (; at + 4 < batch.length; at += 4 + numbers.getUint32(at, true)) {
      messages.push(batch.slice(at + 4, at + 4 + numbers.getUint32(at, true)));
    }
    return [messages, mailbox.subarray(numbers.getUint32(at, true) || mailbox.length)];
  }

  view({ id }: Input, options: string, hooks: Hooks): Uint8Array {
    const outer = this.#hooks;
    this.#hooks = hooks;
    try {
      const sum = hooks.reduce((sum, hook, place) => sum + (hook ? 1 << place : 0), 0);
      return this.#call([options], (exports) => exports.view(id, sum));
    } finally {
      this.#hooks = outer;
    }
  }

  #call(values: (Uint8Array | string)[], call: (exports: Exports) => number): Uint8Array<ArrayBuffer> {
    let succeeded: number;
    try {
      for (const value of values) this.#push(value);
      succeeded = call(this.#exports);
    } catch (cause) {
      // The module has run out of memory or stack, and its state is lost.
      if (current === this) current = undefined;
      throw new MhtmlError("internal", `the message could not be handled: ${String(cause)}`, { cause });
    }
    const result = this.#delivered;
    this.#delivered = new Uint8Array();
    if (succeeded) return result;
    const [code = "", ...words] = decoder.decode(result).split(" ");
    throw code === "callback" ? this.#thrown : new MhtmlError(code as ErrorCode, words.join(" "));
  }

  #ask(hook: number, url: string, text: string, isDeceptive: boolean): boolean {
    let answer: unknown;
    try {
      answer = this.#hooks?.[Math.log2(hook)]?.(url, text, isDeceptive);
      if (answer != null && typeof answer !== "string") throw new TypeError("a URL must be a string, given at once");
    } catch (error) {
      this.#thrown = error;
      return false;
    }
    if (typeof answer === "string") this.#push(answer);
    return true;
  }

  #push(value: Uint8Array | string): void {
    const bytes = typeof value === "string" ? encoder.encode(value) : value;
    this.#bytes(this.#exports.push(bytes.length), bytes.length).set(bytes);
  }

  /** Numbers come from the module with a sign. */
  #bytes(start: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0, length >>> 0);
  }

  #text(start: number, length: number): string {
    return decoder.decode(this.#bytes(start, length));
  }
}

/** Some dependencies of the module import functions of wasm-bindgen, and never call them. */
function unusedImports(module: WebAssembly.Module): WebAssembly.Imports {
  const imports: WebAssembly.Imports = {};
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    (imports[group] ??= {})[name] = () => {
      throw new Error(`${name} is not available`);
    };
  }
  return imports;
}

let current: Engine | undefined;

export function engineOf(module: WebAssembly.Module): Engine {
  if (current?.module !== module) current = new Engine(module);
  return current;
}

/** Does `work` with `input` open. If the module fails beside other messages, it is tried once more in a new one. */
export function withOpen<T>(input: Input, work: (engine: Engine) => T): T {
  const engine = engineOf(input.module);
  try {
    return work(engine.open(input));
  } catch (error) {
    if (current === engine || !engine.isSharedWith(input)) throw error;
    return work(engineOf(input.module).open(input));
  }
}
