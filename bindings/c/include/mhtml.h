/* mhtml: saved pages and mail. cbindgen makes this file.
 *
 * Every text is UTF-8 and ends in a NUL. Options are JSON, or NULL for the defaults.
 * A function that has `out` always fills it, with its result or else with the text of the error, and the caller frees it
 * with mhtml_buffer_free. `out` may be NULL. */

#ifndef MHTML_H
#define MHTML_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Later releases may add others.
typedef enum MhtmlStatus {
  MHTML_STATUS_OK = 0,
  // The input has no message header.
  MHTML_STATUS_NOT_A_MESSAGE = 1,
  // The message cannot be used.
  MHTML_STATUS_DAMAGED = 2,
  // It is past a limit.
  MHTML_STATUS_LIMIT = 3,
  // An argument or option is wrong.
  MHTML_STATUS_INVALID = 4,
  // One of the hooks failed.
  MHTML_STATUS_CALLBACK = 5,
  // A bug in the library, which can still be used.
  MHTML_STATUS_INTERNAL = 6,
} MhtmlStatus;

// A saved page or a mail. Several threads may use one at once.
typedef struct MhtmlMessage MhtmlMessage;

// A result, or the text of an error. A NUL follows the data, and is not counted.
typedef struct MhtmlBuffer {
  char *data;
  size_t length;
} MhtmlBuffer;

// Each may be NULL. They are called on the caller's thread, and what one returns is copied before the next is called.
typedef struct MhtmlHooks {
  // Passed to each.
  void *context;
  // The URL under which the caller serves a part. NULL ends the view with MHTML_STATUS_CALLBACK.
  const char *(*part_url)(void *context, const char *id);
  // The URL to load in place of a remote one, or NULL to block it.
  const char *(*remote_url)(void *context, const char *url);
  // Where a hyperlink is to lead, or NULL to keep only its text.
  const char *(*hyperlink)(void *context, const char *url, const char *text, bool is_deceptive);
} MhtmlHooks;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Reads MIME, .msg, TNEF, .emlx or .webarchive. The bytes are copied. On failure `*message` is NULL.
enum MhtmlStatus mhtml_parse(const uint8_t *bytes,
                             size_t length,
                             const char *options,
                             struct MhtmlMessage **message,
                             struct MhtmlBuffer *out);

// Frees a message. NULL is allowed.
void mhtml_message_free(struct MhtmlMessage *message);

// JSON: the header fields, parsed and as a list.
enum MhtmlStatus mhtml_headers(const struct MhtmlMessage *message, struct MhtmlBuffer *out);

// JSON: `title`, `source_url`, `is_mail` and `attachments`.
enum MhtmlStatus mhtml_summary(const struct MhtmlMessage *message, struct MhtmlBuffer *out);

// JSON: every part, containers before their contents.
enum MhtmlStatus mhtml_parts(const struct MhtmlMessage *message, struct MhtmlBuffer *out);

// JSON: every link, with the part that it reaches.
enum MhtmlStatus mhtml_links(const struct MhtmlMessage *message, struct MhtmlBuffer *out);

// JSON: what is wrong, the damage that was read past included.
enum MhtmlStatus mhtml_check(const struct MhtmlMessage *message, const char *options, struct MhtmlBuffer *out);

// The decoded octets of the part with an id, a label or a `cid:` URL.
enum MhtmlStatus mhtml_body(const struct MhtmlMessage *message, const char *part, struct MhtmlBuffer *out);

// One HTML file with the resources inside it.
enum MhtmlStatus mhtml_html(const struct MhtmlMessage *message, const char *options, struct MhtmlBuffer *out);

// Plain text or Markdown.
enum MhtmlStatus mhtml_text(const struct MhtmlMessage *message, const char *options, struct MhtmlBuffer *out);

// JSON: the reply as `message`, and those who are `left_out` for lack of a usable address.
enum MhtmlStatus mhtml_reply(const struct MhtmlMessage *message, const char *options, struct MhtmlBuffer *out);

// A message that forwards this one.
enum MhtmlStatus mhtml_forward(const struct MhtmlMessage *message, const char *options, struct MhtmlBuffer *out);

// HTML that is safe to show. `hooks` may be NULL. `notes` is filled like `out`, with JSON: the URLs that are `blocked`, and
// `deceptive_links`.
enum MhtmlStatus mhtml_view(const struct MhtmlMessage *message,
                            const char *options,
                            const struct MhtmlHooks *hooks,
                            struct MhtmlBuffer *out,
                            struct MhtmlBuffer *notes);

// Frees a buffer's data and empties it. NULL and an empty buffer are allowed.
void mhtml_buffer_free(struct MhtmlBuffer *buffer);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MHTML_H */
