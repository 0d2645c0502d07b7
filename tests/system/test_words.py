"""No word or attachment that Python's `email` finds in the corpus's mail is missing from our page."""

import base64
import email
import email.policy
import json
import mailbox
import re
from html.parser import HTMLParser

import pytest
from conftest import PROJECT, mhtml

CORPUS = PROJECT.parent / "shared/corpus"
pytestmark = pytest.mark.skipif(not CORPUS.exists(), reason="needs ../shared")


class Text(HTMLParser):
    """The text of a page and its frames, without its title."""

    def __init__(self, markup):
        super().__init__()
        self.text = ""
        self.feed(re.sub(r"(?is)<title>.*?</title>", "", markup))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.text += " " + "".join(Text(value).text for name, value in attributes if name == "srcdoc")

    def handle_endtag(self, tag):
        self.text += " "

    def handle_data(self, data):
        self.text += "" if self.cdata_elem else data


def mails():
    for path in sorted(CORPUS.glob("mail-*/*")):
        if path.suffix == ".mbox":
            box = mailbox.mbox(path, create=False)
            yield from ((f"{path.name} {key + 1}", box.get_bytes(key)) for key in box.iterkeys())
        else:
            yield path.name, path.read_bytes()


def words_of(part):
    try:
        text = part.get_content()
    except LookupError:
        text = part.get_payload(decode=True).decode("ascii", "replace")
    if part.get_content_type() == "text/html":
        text = Text(text).text
    # Python has no charset for these, and we detect one.
    return {word for run in text.split() if "\ufffd" not in run for word in re.findall(r"\w+", run)}


def lacking(message, page):
    text = Text(page).text
    files = [base64.b64decode(found) for found in re.findall(r";base64,([\w+/]+=*)", page)]
    for inner in [
        message,
        *(part.get_payload(0) for part in message.walk() if part.get_content_type() == "message/rfc822"),
    ]:
        if body := inner.get_body(("html", "plain")):
            yield from (word for word in words_of(body) if word not in text)
    for part in message.walk():
        is_file = part.get_filename() or part.get_content_maintype() != "text"
        if is_file and not part.is_multipart() and (content := part.get_payload(decode=True)) and content not in files:
            is_shown = part.get_content_maintype() == "text" and all(word in text for word in words_of(part))
            yield from [] if is_shown else [f"{part.get_content_type()} {part.get_filename()}"]


@pytest.mark.parametrize("flags", [[], ["--safe"]])
def test_nothing_is_missing_without_a_defect(flags):
    missing, count = {}, 0
    for name, data in mails():
        count += 1
        page = mhtml("convert", *flags, "-", input=data).decode()
        found = sorted(set(lacking(email.message_from_bytes(data, policy=email.policy.default), page)))
        defects = json.loads(mhtml("parts", "--json", "-", input=data))["defects"]
        if found and not any(defect["severity"] == "warning" for defect in defects):
            missing[name] = found[:8]
    assert count > 50 and missing == {}
