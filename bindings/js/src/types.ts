// Text from a message is the sender's, and is not escaped unless it is called HTML.
import type * as records from "./records.js";

export type * from "./records.js";

/** What is left of a message after `JSON.stringify` or `postMessage`. In JSON the date is a string. */
export interface MessageData extends records.Overview {
  headers: records.Headers;
  /** Containers stand before their contents. */
  parts: records.Part[];
  /** Every link, with the part that it reaches. */
  links: records.Link[];
  defects: records.Defect[];
}

export interface ViewOptions extends records.ViewOptions {
  /**
   * The URL under which you serve a picture, font or download, with the media type that its content shows.
   * By default each is a `data:` URL.
   */
  partUrl?: (part: Pick<records.Part, "id" | "mediaType">) => string;
  /** The URL to load in place of a remote one. By default, and for null, it is blocked. */
  remoteUrl?: (url: string) => string | null | undefined;
  /** Where a hyperlink is to lead. For null only its text stays. */
  hyperlink?: (link: records.Hyperlink) => string | null | undefined;
}

export type View = Pick<records.View, "html" | "blocked" | "deceptiveLinks">;

export interface ComposeOptions extends records.ComposeOptions {
  from: string;
}
