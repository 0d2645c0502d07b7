import { decoder, engineFor, type Hook, type Input } from "./engine.js";
import { fromJson, toBase64, toJson } from "./json.js";
import type * as types from "./types.js";

interface Summary {
  title: string | null;
  sourceUrl: string | null;
  isMail: boolean;
  attachments: types.Attachment[];
}

/** A saved page or a mail, from `parse`. */
export class Message {
  readonly #input: Input;
  #headers: types.Headers | undefined;
  #parts: types.Part[] | undefined;
  #defects: types.Defect[] | undefined;
  #summary: Summary | undefined;
  #links: types.Link[] | undefined;

  /** @internal */
  constructor(input: Input) {
    engineFor(input);
    this.#input = input;
  }

  get headers(): types.Headers {
    if (!this.#headers) {
      const headers = fromJson(this.#ask("headers")) as Omit<types.Headers, "date"> & { date: string | null };
      this.#headers = { ...headers, date: headers.date === null ? null : new Date(headers.date) };
    }
    return this.#headers;
  }

  /** The first field of that name, in any case. */
  header(name: string): string | undefined {
    return this.headers.fields.find((field) => field.name.toLowerCase() === name.toLowerCase())?.value;
  }

  /** Containers stand before their contents. */
  get parts(): types.Part[] {
    return (this.#parts ??= fromJson(this.#ask("parts")) as types.Part[]);
  }

  get defects(): types.Defect[] {
    return (this.#defects ??= fromJson(this.#ask("defects")) as types.Defect[]);
  }

  /** The subject of a mail, or the title of a saved page. */
  get title(): string | null {
    return this.#readSummary().title;
  }

  /** The address that a page was saved from. */
  get sourceUrl(): string | null {
    return this.#readSummary().sourceUrl;
  }

  get isMail(): boolean {
    return this.#readSummary().isMail;
  }

  get attachments(): types.Attachment[] {
    return this.#readSummary().attachments;
  }

  /** Every link, with the part that it reaches. */
  get links(): types.Link[] {
    return (this.#links ??= fromJson(this.#ask("links")) as types.Link[]);
  }

  /** The decoded content of a part or an attachment, or of the part with an id, a label or a `cid:` URL. */
  body(part: Pick<types.Part, "id"> | types.Attachment | string): Uint8Array<ArrayBuffer> {
    return this.#ask("body", typeof part === "string" ? part : "id" in part ? part.id : part.part);
  }

  /** The view for a mail client. */
  safeView({ partUrl, remoteUrl, hyperlink, ...options }: types.ViewOptions = {}): types.View {
    const forPart: Hook | undefined = partUrl && ((id, mediaType) => partUrl({ id, mediaType }));
    const forRemote: Hook | undefined = remoteUrl && ((url) => remoteUrl(url));
    const forLink: Hook | undefined = hyperlink && ((url, text, isDeceptive) => hyperlink({ url, text, isDeceptive }));
    const result = engineFor(this.#input).view(toJson(options), [forPart, forRemote, forLink]);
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

  /** What is wrong; with `notes`, also what is usual and harmless. */
  check(options: { notes?: boolean } = {}): types.Finding[] {
    return fromJson(this.#ask("check", toJson(options))) as types.Finding[];
  }

  /** A reply that quotes this message, to its sender or to `all`. */
  reply(options: types.ComposeOptions & { all?: boolean }): types.Reply {
    return fromJson(this.#ask("reply", forComposing(options))) as types.Reply;
  }

  /** A message that forwards this one with its attachments. */
  forward(options: types.ComposeOptions & { to: string | string[] }): Uint8Array<ArrayBuffer> {
    return this.#ask("forward", forComposing(options));
  }

  #ask(question: string, argument = ""): Uint8Array<ArrayBuffer> {
    return engineFor(this.#input).answer(question, argument);
  }

  #readSummary(): Summary {
    return (this.#summary ??= fromJson(this.#ask("summary")) as Summary);
  }
}

function forComposing({ to = [], cc = [], attachments = [], date, ...options }: types.ComposeOptions): string {
  const files = attachments.map(({ name, content }) => ({
    name,
    base64: toBase64(typeof content === "string" ? new TextEncoder().encode(content) : content),
  }));
  // The module has no clock.
  const times = { date: date?.toISOString(), now: Math.floor(Date.now() / 1000) };
  return toJson({ ...options, ...times, to: [to].flat(), cc: [cc].flat(), attachments: files });
}
