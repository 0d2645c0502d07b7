"""Real files from many writers. They are not ours to ship, so these tests run only where ../shared exists."""

import email
import json
import re
import subprocess

import pytest
from conftest import MHTML, PROJECT, mhtml, pictures
from warcio.archiveiterator import ArchiveIterator

CORPUS = PROJECT.parent / "shared/corpus"
FILES = [
    path for path in sorted(CORPUS.glob("*/*")) if path.parent.name not in ("wpt", "damaged") and path.suffix != ".mbox"
]
pytestmark = pytest.mark.skipif(not CORPUS.exists(), reason="needs ../shared")


def links(data, level="compatible"):
    return json.loads(mhtml("links", "--json", "--match", level, "-", input=data))["links"]


def python_leaves(data):
    # Python does not skip a byte order mark.
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"))
    return [
        (part.get_content_type(), part.get_payload(decode=True)) for part in message.walk() if not part.is_multipart()
    ]


def test_parts_and_bodies_equal_those_of_pythons_email_package():
    differing = []
    for path in FILES:
        parts = [part for part in json.loads(mhtml("parts", "--json", path))["parts"] if part["size"] is not None]
        theirs = python_leaves(path.read_bytes())
        # Its inner multipart ends with an opening delimiter, after which Python counts an empty part and we count none.
        if path.name == "docomo-decomail.eml":
            assert theirs.pop() == ("text/plain", b"")
        assert [part["media_type"] for part in parts] == [leaf[0] for leaf in theirs], path
        differing += [
            (path.name, p["id"])
            for p, leaf in zip(parts, theirs, strict=True)
            if mhtml("cat", path, p["id"]) != leaf[1]
        ]
    assert differing == []


@pytest.mark.parametrize("flags", [[], ["--safe"]])
def test_every_linked_picture_and_the_text_is_shown(flags, page, tmp_path):
    def show(path, *flags):
        mhtml("convert", "--force", path, "-o", tmp_path / "page.html", *flags)
        page.goto((tmp_path / "page.html").as_uri())
        return set(
            re.findall(r"\w+", " ".join(frame.evaluate("document.body?.innerText ?? ''") for frame in page.frames))
        )

    broken = "[...document.images].filter(i => /^data:.*,./.test(i.src) && i.complete && !i.naturalWidth).length"
    failures = {}
    for path in (path for path in FILES if not flags or path.suffix == ".eml"):
        words = show(path)
        if flags:
            loaded = sorted(filter(None, pictures(page)))
            assert words <= show(path, *flags) and loaded == sorted(filter(None, pictures(page))), path
        failures[path.name] = sum(frame.evaluate(broken) for frame in page.frames)
    assert {name: count for name, count in failures.items() if count} == {}


def test_the_filter_only_adds_its_report():
    for path in CORPUS.glob("*/*"):
        data = path.read_bytes()
        assert re.subn(rb"X-MHTML-Report:.*\n( .*\n)*", b"", mhtml("filter", input=data)) == (data, 1), path


@pytest.mark.parametrize("fix", ["cid", "labels"])
def test_repair_keeps_every_target_and_is_idempotent(fix):
    def reached(data, level):
        return sum(link["to"] is not None for link in links(data, level))

    for path in FILES:
        repaired = mhtml("repair", "--break-signatures", "--fix", fix, path)
        assert reached(repaired, "strict" if fix == "cid" else "compatible") == reached(
            path.read_bytes(), "compatible"
        ), path
        assert mhtml("repair", "--break-signatures", "--fix", fix, "-", input=repaired) == repaired, path


@pytest.mark.parametrize("to", ["html", "dir", "warc"])
def test_the_whole_corpus_converts_in_one_command(to, tmp_path):
    subprocess.run([MHTML, "convert", CORPUS, "--to", to, "-o", tmp_path])
    entries = [json.loads(line) for line in (tmp_path / "manifest.jsonl").read_text().splitlines()]
    assert len(entries) > len(FILES) and all("/damaged/" in entry["source"] for entry in entries if entry["error"])
    for warc in tmp_path.rglob("*.warc.gz"):
        with warc.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                record.content_stream().read()
                assert record.digest_checker.passed
