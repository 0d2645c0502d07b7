// Written by tests/suite/packages.rs from the library's structs. Change those.

export type Limit =
  | "maxNesting"
  | "maxParts"
  | "maxHeaderField"
  | "maxContentField"
  | "maxElementDepth"
  | "maxOutput"
  | "maxWork";

/** Damage that was read past. */
export interface Defect {
  code: string;
  part: string;
  offset: number;
  severity: "note" | "warning";
}

/** The fields that a reader is shown, decoded. */
export interface Headers {
  from: Address[];
  to: Address[];
  cc: Address[];
  bcc: Address[];
  replyTo: Address[];
  sender: Address | null;
  subject: string | null;
  date: Date | null;
  messageId: string | null;
  inReplyTo: string[];
  references: string[];
  list: MailingList | null;
  /** All of them, in order. */
  fields: HeaderField[];
}

/** One field, decoded. */
export interface HeaderField {
  name: string;
  value: string;
}

/** One of a list of addresses. */
export interface Address {
  name: string | null;
  address: string | null;
  group: string | null;
}

/** The List-* fields. All but `id` and `name` are URLs. */
export interface MailingList {
  id: string | null;
  name: string | null;
  post: string[];
  unsubscribe: string[];
  hasOneClickUnsubscribe: boolean;
  subscribe: string[];
  help: string[];
  owner: string[];
  archive: string[];
}

/** A URL in a message. */
export interface Link {
  /** The id of the part that it stands in. */
  from: string;
  text: string;
  url: string;
  /** The id of the part that it reaches. */
  to: string | null;
  rule: string | null;
  kind: string;
  status: "matched" | "missing" | "remote" | "external" | "inline";
  offset: number;
}

/** One part of a message. */
export interface Part {
  /** As IMAP numbers it. */
  id: string;
  /** As the sender declares it. */
  mediaType: string;
  /** As its content shows it. */
  detectedMediaType: string;
  charset: string | null;
  /** A container has none. */
  size: number | null;
  location: string | null;
  contentId: string | null;
  fileName: string | null;
  offset: number;
  /** It has not been fetched from its IMAP server. */
  isAbsent?: boolean;
}

/** Something that is wrong. */
export interface Finding {
  code: string;
  severity: "note" | "warning";
  part: string;
  /** In the message; or, if there is a line, in the part's decoded body. */
  offset: number;
  line: number | null;
  column: number | null;
  problem: string;
  /** The part that a link may have meant. */
  suggestion: string | null;
  advice: string;
}

/** A message made safe to show. Only `html` is escaped. */
export interface View {
  /** It has no script, plug-in, frame or form, and no remote content but what was allowed. */
  html: string;
  text: string;
  /** The text without the earlier mail that it quotes. */
  newText: string;
  /** That without signatures. */
  ownText: string;
  preview: string;
  headers: Headers;
  attachments: Attachment[];
  /** The remote URLs that it does not load. */
  blocked: string[];
  deceptiveLinks: Hyperlink[];
  defects: Defect[];
}

/** A file that the body does not show. */
export interface Attachment {
  /** The id of its part. */
  part: string;
  /** As the sender has it, which may be a path. */
  name: string;
  /** A name that is safe to save it under on any system, and that no other attachment of the message has. */
  safeName: string;
  mediaType: string;
  size: number;
}

/** A link that leads out of a message. */
export interface Hyperlink {
  url: string;
  text: string;
  /** Its text shows another host than it leads to. */
  isDeceptive: boolean;
}

/** What a message is. */
export interface Overview {
  /** The subject of a mail, or the title of a saved page. */
  title: string | null;
  /** The address that a page was saved from. */
  sourceUrl: string | null;
  isMail: boolean;
  attachments: Attachment[];
}

/** How a message is read. */
export interface ParseOptions {
  /** How tolerant matching is. The default is "compatible". */
  match?: "strict" | "compatible" | "loose";
  limits?: Partial<Record<Limit, number>>;
}

/** How the safe view is made. */
export interface ViewOptions {
  /** Makes a `<div>` for your own page, with this prefix on its ids and classes, instead of a document. */
  fragment?: string;
  colorScheme?: "light" | "dark" | "auto";
  foldQuotes?: boolean;
  preferText?: boolean;
  headerBlock?: boolean;
  attachmentList?: boolean;
}

/** How a page is written. By default it runs no script and loads nothing. */
export interface HtmlOptions {
  /** Makes the safe view instead of keeping the sender's markup. Use it for strangers' mail. */
  safe?: boolean;
  allowScripts?: boolean;
  allowNetwork?: boolean;
  headerBlock?: boolean;
}

/** What is reported. */
export interface CheckOptions {
  /** Also what is usual and harmless. */
  notes?: boolean;
}

/** The body; that without quotations; that without signatures; 200 characters; or the whole with its header fields. */
export type TextForm = "body" | "new" | "own" | "preview" | "document" | "markdown";

/** What the author gives for a reply or a forward. */
export interface ComposeOptions {
  to?: string | string[];
  cc?: string | string[];
  bcc?: string | string[];
  /** The default is the original's, after `Re:` or `Fwd:`. */
  subject?: string;
  /** Further header fields. */
  headers?: Record<string, string> | [string, string][];
  /** What the author writes. Give this or `html`, which is trusted. */
  text?: string;
  html?: string;
  attachments?: { name: string; content: Uint8Array | string }[];
  /** Whether the original is quoted, as by default. If not, a forward has it attached. */
  quote?: boolean;
  /** Keeps all remote pictures. By default a reply has none, and a forward lacks the trackers. */
  keepRemote?: boolean;
  /** The default is now. With a date, the same input always gives the same message. */
  date?: Date;
}

/** A reply or a forward. */
export interface Reply {
  /** Ready to send. */
  message: string;
  /** The recipients who have no usable address. */
  leftOut: string[];
}

/** What is packed. With `from` and `to` it is a mail, and else a saved page. */
export interface PackOptions {
  html?: string;
  /** The files that the page links to, by their paths. */
  parts?: Record<string, Uint8Array | string>;
  /** The page's address, against which its hyperlinks are made absolute. */
  base?: string;
  labels?: "encode" | "escape" | "cid";
  from?: string;
  to?: string | string[];
  cc?: string | string[];
  subject?: string;
  /** Further header fields. */
  headers?: Record<string, string> | [string, string][];
  /** The mail's plain version. The default is the text that the page shows. */
  text?: string;
  attachments?: { name: string; content: Uint8Array | string }[];
  /** Packs a mail even if it lacks a picture or a stylesheet. */
  allowMissing?: boolean;
  /** The default is now. */
  date?: Date;
  limits?: Partial<Record<Limit, number>>;
}

/** A new message. */
export interface Packed {
  message: string;
  omissions: Omission[];
}

/** A link in `file` whose target was not packed. */
export interface Omission {
  file: string;
  link: string;
  reason: string;
}
