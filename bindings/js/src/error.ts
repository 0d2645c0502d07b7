export type ErrorCode = "not-a-message" | "mailbox" | "damaged" | "limit" | "invalid" | "internal";

/** What this package throws. An exception from one of the caller's functions passes through as it is. */
export class MhtmlError extends Error {
  override readonly name = "MhtmlError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
