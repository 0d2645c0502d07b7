"""On real mail the shell, Chromium and brute force find the same, and replies are with their parents."""

import json
import random
import re
import subprocess
import unicodedata
import zipfile
from email.parser import BytesHeaderParser

import pytest
from conftest import MHTML, PROJECT, mhtml

MAIL = PROJECT.parent / "shared/real-mail/mail.zip"
pytestmark = pytest.mark.skipif(not MAIL.exists(), reason="needs ../shared")

ALL_HITS = """async (query) => {
    const catalog = await loadCatalog();
    const archive = (window.archive ??= new Archive(catalog, await loadPiece(catalog.order)));
    const { numbers } = await archive.find("all", parseQuery(query), true);
    return Promise.all(numbers.map(async (number) => (await archive.row(number)).id));
}"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    mhtml("convert", MAIL, "-o", folder)
    return folder


def words_of(text):
    """With a space before and after each, so that a phrase is a substring."""
    bare = re.sub("[\u0300-\u036f\u00ad]", "", unicodedata.normalize("NFKD", text)).casefold()
    # Japanese and Chinese put no space after a Latin word.
    return " " + " ".join(re.findall(r"[^\W_]+", re.sub("([\u3005-\u9fff])", r" \1 ", bare))) + " "


class Mail:
    def __init__(self, copies):
        first, self.folders = copies[0], {copy.get("folder") for copy in copies}
        files = [file for file in first.get("attachments", []) if not file.get("is_signature")]
        self.subject, self.day, self.has_files = (
            words_of(first["subject"] or ""),
            (first["date"] or "")[:10],
            bool(files),
        )
        texts = [
            first["text"],
            first.get("only_in_plain_version", ""),
            *(text for file in files for text in [file["text"], file["name"], *file.get("members", [])]),
        ]
        self.texts = [self.subject, *map(words_of, texts)]
        self.authors = [text for text in [first["from"], *first.get("also_from", [])] if text]
        others = [text for copy in copies for field in ("recipients", "cc", "bcc") for text in copy.get(field, [])]
        self.people = [words_of(text) for text in self.authors + others]

    def has(self, words, end=" "):
        in_a_name = any(all(f" {word}{end}" in person for word in words) for person in self.people)
        return in_a_name or any(f" {' '.join(words)}{end}" in text for text in self.texts)


def leaf(rng, mails):
    """A query, and its meaning."""
    mail = rng.choice(mails)
    text = mail.texts[1].split()
    pairs = [pair for pair in zip(text, text[1:], strict=False) if re.fullmatch("[a-z]{4,30}", "".join(pair))]
    pair = rng.choice([pair for pair in pairs if len(pair[0]) > 2] or [("free", "software")])
    topic = rng.choice(re.findall(r" ([a-z]{3,30})(?= )", mail.subject) or ["the"])
    address = (re.findall(r"(?:^|<)([a-z]+@[a-z]+\.[a-z]+)(?:$|>)", " ".join(mail.authors)) or ["ann@example.org"])[0]
    folder, day = min(mail.folders), mail.day or "2002-09-01"
    return rng.choice(
        [
            (f'"{pair[0]}"', lambda other: other.has(pair[:1])),
            (f'"{" ".join(pair)}"', lambda other: other.has(pair)),
            (f'"{" ".join(pair)}"', lambda other: other.has(pair)),
            (pair[0], lambda other: other.has(pair[:1], "")),
            (f"{pair[0][:4]}*", lambda other: other.has([pair[0][:4]], "")),
            (f'subject:"{topic}"', lambda other: f" {topic} " in other.subject),
            (
                f"from:{address}",
                lambda other: any(address in re.findall(r"[\w.+-]+@[\w.-]+\w", one.lower()) for one in other.authors),
            ),
            (f"folder:{folder.split('/')[-1]}", lambda other: folder in other.folders),
            (f"after:{day}", lambda other: other.day >= day),
            (f"before:{day}", lambda other: "" < other.day < day),
            ("has:attachment", lambda other: other.has_files),
        ]
    )


def query(rng, mails, depth=2):
    if depth == 0 or rng.random() < 0.35:
        return leaf(rng, mails)
    (one, fits_one), (other, fits_other) = query(rng, mails, depth - 1), query(rng, mails, depth - 1)
    return rng.choice(
        [
            (f"({one} {other})", lambda mail: fits_one(mail) and fits_other(mail)),
            (f"({one} AND {other})", lambda mail: fits_one(mail) and fits_other(mail)),
            (f"({one} OR {other})", lambda mail: fits_one(mail) or fits_other(mail)),
            (f"({one} -{other})", lambda mail: fits_one(mail) and not fits_other(mail)),
            (f"(NOT {one} OR {other})", lambda mail: not fits_one(mail) or fits_other(mail)),
        ]
    )


def test_the_shell_the_browser_and_brute_force_agree(archive, page):
    copies = {}
    for line in map(json.loads, mhtml("convert", MAIL, "--to", "jsonl").splitlines()):
        copies.setdefault(line["fingerprint"][:16], []).append(line)
    mails, rng, sizes = {id: Mail(own) for id, own in copies.items()}, random.Random(31), set()
    page.goto((archive / "index.html").as_uri())
    for _ in range(200):
        text, fits = query(rng, list(mails.values()))
        wanted = sorted(id for id, mail in mails.items() if fits(mail))
        lines = subprocess.run([MHTML, "search", "--json", text, archive], capture_output=True).stdout.splitlines()
        in_shell = [json.loads(line)["fingerprint"][:16] for line in lines]
        assert sorted(in_shell) == wanted, text
        assert page.evaluate(ALL_HITS, text) == in_shell, text
        sizes.add(len(wanted))
    assert len(sizes) > 80


def test_every_reply_is_in_the_conversation_of_its_parent(archive):
    lines = [json.loads(line) for line in (archive / "manifest.jsonl").read_text().splitlines()]
    conversations, pairs = {line.get("message_id"): line["conversation"] for line in lines}, []
    with zipfile.ZipFile(MAIL) as files:
        for line in lines:
            header = BytesHeaderParser().parsebytes(files.read(line["member"]))
            ids = re.findall("<([^<>]+)>", f"{header['In-Reply-To']} {header['References']}")
            pairs += [(line["member"], line["conversation"] == conversations[id]) for id in ids if id in conversations]
    assert len(pairs) > 1000 and [member for member, is_joined in pairs if not is_joined] == []
