// What the example leaves out, from C++: the other functions, and every way to fail.

#include <cassert>
#include <mhtml.h>
#include <string>

static MhtmlBuffer out;

static bool is(MhtmlStatus expected, const std::string &piece, MhtmlStatus status) {
    bool has_piece = std::string(out.data, out.length).find(piece) != std::string::npos && out.data[out.length] == 0;
    mhtml_buffer_free(&out);
    mhtml_buffer_free(&out);
    return status == expected && has_piece;
}

static MhtmlStatus parse(const std::string &text, const char *options, MhtmlMessage **message) {
    return mhtml_parse(reinterpret_cast<const uint8_t *>(text.data()), text.size(), options, message, &out);
}

int main() {
    const std::string mail = "From: a@example.org\nSubject: Hi\nContent-Type: multipart/related; boundary=b\n\n"
                             "--b\nContent-Type: text/html\n\n<img src=cid:a><img src=cid:b><img src=//a.example/>\n"
                             "--b\nContent-ID: <a>\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\nYQBi\n--b--\n";
    MhtmlMessage *message;
    assert(is(MHTML_STATUS_NOT_A_MESSAGE, "HTML", parse("<html><body>", nullptr, &message)) && !message);
    assert(is(MHTML_STATUS_LIMIT, "max-parts", parse(mail, R"({"limits": {"max-parts": 1}})", &message)));
    assert(is(MHTML_STATUS_DAMAGED, "TNEF", parse("\x78\x9f\x3e\x22", nullptr, &message)));
    assert(is(MHTML_STATUS_INVALID, "UTF-8", parse(mail, "\xff", &message)));
    assert(is(MHTML_STATUS_INVALID, "NULL", parse(mail, nullptr, nullptr)));
    assert(is(MHTML_STATUS_INVALID, "NULL", mhtml_parse(nullptr, 1, nullptr, &message, &out)));
    assert(is(MHTML_STATUS_INVALID, "NULL", mhtml_parts(nullptr, &out)));

    assert(is(MHTML_STATUS_OK, "", parse(mail, nullptr, &message)));
    assert(is(MHTML_STATUS_OK, R"("title":"Hi")", mhtml_summary(message, &out)));
    assert(is(MHTML_STATUS_OK, "image/png", mhtml_parts(message, &out)));
    assert(is(MHTML_STATUS_OK, R"("to":"2")", mhtml_links(message, &out)));
    assert(is(MHTML_STATUS_OK, "missing-part", mhtml_check(message, nullptr, &out)));
    assert(is(MHTML_STATUS_OK, std::string("a\0b", 3), mhtml_body(message, "cid:a", &out)));
    assert(is(MHTML_STATUS_INVALID, "no part", mhtml_body(message, "9", &out)));
    assert(is(MHTML_STATUS_OK, "base64,YQBi", mhtml_html(message, nullptr, &out)));
    assert(is(MHTML_STATUS_INVALID, "save", mhtml_html(message, R"({"save": true})", &out)));
    assert(is(MHTML_STATUS_OK, "Subject: Hi", mhtml_text(message, R"({"form": "document"})", &out)));
    assert(mhtml_text(message, nullptr, nullptr) == MHTML_STATUS_OK);
    const char *forward = R"({"from": "b@example.org", "to": ["c@example.org"], "attachments": [{"name": "n", "base64": "eHl6"}]})";
    assert(is(MHTML_STATUS_OK, "eHl6", mhtml_forward(message, forward, &out)));

    MhtmlHooks hooks{};
    hooks.remote_url = [](void *, const char *url) { return url; };
    assert(is(MHTML_STATUS_OK, "//a.example/", mhtml_view(message, nullptr, &hooks, &out, nullptr)));
    assert(is(MHTML_STATUS_OK, R"("blocked":["https://a.example/"])", mhtml_view(message, nullptr, nullptr, nullptr, &out)));
    hooks.part_url = [](void *, const char *) -> const char * { return nullptr; };
    assert(is(MHTML_STATUS_CALLBACK, "part_url", mhtml_view(message, nullptr, &hooks, &out, nullptr)));
    mhtml_message_free(message);
    mhtml_message_free(nullptr);
}
