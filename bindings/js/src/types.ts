// Text from a message is the sender's, and is not escaped unless it is called HTML.

export interface ParseOptions {
  /** How tolerant matching is. The default is "compatible". */
  match?: "strict" | "compatible" | "loose";
  limits?: Partial<Record<Limit, number>>;
}

export type Limit =
  | "maxNesting"
  | "maxParts"
  | "maxHeaderField"
  | "maxContentField"
  | "maxElementDepth"
  | "maxOutput"
  | "maxWork";

export interface Address {
  name: string | null;
  address: string | null;
  group: string | null;
}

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
  /** All of them in order, decoded. */
  fields: { name: string; value: string }[];
}

export interface Part {
  /** As IMAP numbers it. */
  id: string;
  mediaType: string;
  charset: string | null;
  /** A container has none. */
  size: number | null;
  location: string | null;
  contentId: string | null;
  fileName: string | null;
  offset: number;
}

/** A file that the body does not show. */
export interface Attachment {
  /** For `body`. */
  part: string;
  name: string;
  mediaType: string;
  size: number;
}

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

/** Damage that was read past. */
export interface Defect {
  code: string;
  severity: "note" | "warning";
  part: string;
  offset: number;
}

export interface Finding extends Defect {
  line: number | null;
  column: number | null;
  problem: string;
  /** The part that a link may have meant. */
  suggestion: string | null;
  advice: string;
}

export interface Hyperlink {
  url: string;
  text: string;
  /** Its text shows another host than it leads to. */
  isDeceptive: boolean;
}

export interface ViewOptions {
  /**
   * The URL under which you serve a picture, font or download, with the media type that its content shows.
   * By default each is a `data:` URL.
   */
  partUrl?: (part: Pick<Part, "id" | "mediaType">) => string;
  /** The URL to load in place of a remote one. By default, and for null, it is blocked. */
  remoteUrl?: (url: string) => string | null | undefined;
  /** Where a hyperlink is to lead. For null only its text stays. */
  hyperlink?: (link: Hyperlink) => string | null | undefined;
  /** Makes a `<div>` for your own page, with this prefix on its ids and classes, instead of a document. */
  fragment?: string;
  colorScheme?: "light" | "dark" | "auto";
  foldQuotes?: boolean;
  preferText?: boolean;
  headerBlock?: boolean;
  attachmentList?: boolean;
}

export interface View {
  /** It has no script, plug-in, frame or form, and no remote content but what was allowed. */
  html: string;
  /** The remote URLs that it does not load. */
  blocked: string[];
  deceptiveLinks: { url: string; text: string }[];
}

export interface HtmlOptions {
  /** Makes the safe view instead of keeping the sender's markup. Use it for strangers' mail. */
  safe?: boolean;
  allowScripts?: boolean;
  allowNetwork?: boolean;
  headerBlock?: boolean;
}

/** The body; that without quotations; 200 characters of that; or the whole message with its header fields. */
export type TextForm = "body" | "new" | "preview" | "document" | "markdown";

export interface ComposeOptions {
  from: string;
  to?: string | string[];
  cc?: string | string[];
  /** What the author writes. Give this or `html`, which is trusted. */
  text?: string;
  html?: string;
  attachments?: { name: string; content: Uint8Array | string }[];
  /** Keeps the original's remote pictures, trackers included. */
  keepRemote?: boolean;
  /** The default is now. With a date, the same input always gives the same message. */
  date?: Date;
}

export interface Reply {
  /** Ready to send. */
  message: string;
  /** The recipients who have no usable address. */
  leftOut: string[];
}
