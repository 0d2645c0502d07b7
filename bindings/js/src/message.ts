import { decoder, type Hook, Input, withOpen } from "./engine.js";
import { forWriting, fromJson, toJson } from "./json.js";
import type * as types from "./types.js";

type PartName = Pick<types.Part, "id"> | types.Attachment | string;

/** A saved page or a mail, from `parse`. */
export class Message implements types.MessageData {
  declare readonly headers: types.Headers;
  /** The subject of a mail, or the title of a saved page. */
  declare readonly title: string | null;
  /** The address that a page was saved from. */
  declare readonly sourceUrl: string | null;
  declare readonly isMail: boolean;
  declare readonly attachments: types.Attachment[];
  /** Containers stand before their contents. */
  declare readonly parts: types.Part[];
  /** Every link, with the part that it reaches. */
  declare readonly links: types.Link[];
  declare readonly defects: types.Defect[];

  readonly #input: Input;
  readonly #answers: Partial<Record<string, unknown>> = {};

  /** Each is read when it is first used. Only an object's own properties are copied by `postMessage`. */
  static readonly #data: Record<keyof types.MessageData, PropertyDescriptor> = {
    headers: this.#lazy("headers"),
    title: this.#lazy("summary", "title"),
    sourceUrl: this.#lazy("summary", "sourceUrl"),
    isMail: this.#lazy("summary", "isMail"),
    attachments: this.#lazy("summary", "attachments"),
    parts: this.#lazy("parts"),
    links: this.#lazy("links"),
    defects: this.#lazy("defects"),
  };

  static #lazy(question: string, field?: keyof types.Overview): PropertyDescriptor {
    function get(this: Message): unknown {
      const answer = (this.#answers[question] ??= withDate(fromJson(this.#ask(question))));
      return field ? (answer as types.Overview)[field] : answer;
    }
    return { get, enumerable: true };
  }

  /** @internal */
  constructor(input: Input) {
    withOpen(input, () => undefined);
    this.#input = input;
    Object.defineProperties(this, Message.#data);
  }

  /** The first field of that name, in any case. */
  header(name: string): string | undefined {
    return this.headers.fields.find((field) => field.name.toLowerCase() === name.toLowerCase())?.value;
  }

  /** The decoded content of a part or an attachment, or of the part with an id, a label or a `cid:` URL. */
  body(part: PartName): Uint8Array<ArrayBuffer> {
    return this.#ask("body", typeof part === "string" ? part : "id" in part ? part.id : part.part);
  }

  /** An attached message, which may be a .msg. */
  open(part: PartName): Message {
    return new Message(new Input(this.#input.module, this.body(part), this.#input.options));
  }

  /** The view for a mail client. */
  safeView({ partUrl, remoteUrl, hyperlink, ...options }: types.ViewOptions = {}): types.View {
    const forPart: Hook | undefined = partUrl && ((id, mediaType) => partUrl({ id, mediaType }));
    const forRemote: Hook | undefined = remoteUrl && ((url) => remoteUrl(url));
    const forLink: Hook | undefined = hyperlink && ((url, text, isDeceptive) => hyperlink({ url, text, isDeceptive }));
    const input = this.#input;
    const result = withOpen(input, (engine) => engine.view(input, toJson(options), [forPart, forRemote, forLink]));
    const lineEnd = result.indexOf(0x0a);
    const notes = fromJson(result.subarray(0, lineEnd)) as Omit<types.View, "html">;
    return { html: decoder.decode(result.subarray(lineEnd + 1)), ...notes };
  }

  /** One HTML file with the resources inside it. By default it runs no script and loads nothing. */
  toHtml(options: types.HtmlOptions = {}): string {
    return decoder.decode(this.#ask("html", toJson(options)));
  }

  text(form: types.TextForm = "body"): string {
    return decoder.decode(this.#ask("text", toJson({ form })));
  }

  /** What is wrong. */
  check(options: types.CheckOptions = {}): types.Finding[] {
    return fromJson(this.#ask("check", toJson(options))) as types.Finding[];
  }

  /** A reply that quotes this message, to its sender or to `all`. */
  reply(options: types.ComposeOptions & { all?: boolean }): types.Reply {
    return this.#compose("reply", options);
  }

  /** A message that forwards this one with its attachments. */
  forward(options: types.ComposeOptions & { to: string | string[] }): types.Reply {
    return this.#compose("forward-as-text", options);
  }

  #compose(question: string, options: types.ComposeOptions): types.Reply {
    // The module has no clock.
    return fromJson(this.#ask(question, forWriting(options, { now: Math.floor(Date.now() / 1000) }))) as types.Reply;
  }

  #ask(question: string, argument = ""): Uint8Array<ArrayBuffer> {
    return withOpen(this.#input, (engine) => engine.answer(this.#input, question, argument));
  }
}

function withDate(answer: unknown): unknown {
  const { date } = answer as { date?: unknown };
  return typeof date === "string" ? { ...(answer as object), date: new Date(date) } : answer;
}
