/* Prints the header fields, the safe view and the text of a saved page or a mail, and a reply to a mail. */

#include <mhtml.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_URL = 256 };

static const char *part_url(void *context, const char *id) {
    return snprintf(context, LONGEST_URL, "/parts/%s", id) < LONGEST_URL ? context : NULL;
}

static const char *hyperlink(void *context, const char *url, const char *text, bool is_deceptive) {
    (void)context, (void)text;
    return is_deceptive ? NULL : url;
}

/* Prints a result or its error, and frees it. */
static bool show(MhtmlStatus status, MhtmlBuffer *out) {
    fprintf(status == MHTML_STATUS_OK ? stdout : stderr, "%s\n", out->data);
    mhtml_buffer_free(out);
    return status == MHTML_STATUS_OK;
}

static uint8_t *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long end = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint8_t *bytes = end < 0 ? NULL : malloc((size_t)end + 1);
    rewind(file);
    if (bytes) *length = fread(bytes, 1, (size_t)end, file);
    fclose(file);
    return bytes;
}

int main(int count, char **arguments) {
    size_t length = 0;
    uint8_t *bytes = count == 2 ? read_file(arguments[1], &length) : NULL;
    if (!bytes) {
        fprintf(stderr, "usage: show FILE\n");
        return 2;
    }
    MhtmlMessage *message;
    MhtmlBuffer out;
    bool is_well = show(mhtml_parse(bytes, length, NULL, &message, &out), &out);
    free(bytes);

    char url[LONGEST_URL];
    MhtmlHooks hooks = {.context = url, .part_url = part_url, .hyperlink = hyperlink};
    is_well = is_well && show(mhtml_headers(message, &out), &out)
        && show(mhtml_view(message, "{\"fold_quotes\": true}", &hooks, &out, NULL), &out)
        && show(mhtml_text(message, NULL, &out), &out)
        && show(mhtml_reply(message, "{\"from\": \"reader@example.org\", \"text\": \"Thanks!\"}", &out), &out);
    mhtml_message_free(message);
    return is_well ? 0 : 1;
}
