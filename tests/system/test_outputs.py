"""What we write, read by other programs."""

import email.policy
import json
from base64 import b64decode

import pytest
from conftest import PNG, SAMPLES, mhtml, pictures

NAMES = {
    "a b": "a b",
    "größe": "größe",
    "日本": "日本",
    "100%": "100%25",
    "n" * 200: "n" * 200,
    "=?x?q?a?=": "=?x?q?a?=",
}


@pytest.mark.parametrize("method", ["encode", "escape", "cid", None])
def test_a_packed_site_opens_in_python_and_chromium(method, page, tmp_path):
    for name in NAMES:
        (tmp_path / f"{name}.png").write_bytes(b64decode(PNG))
    (tmp_path / "frame.html").write_text('<img src="a b.png">')
    images = "".join(f'<img src="{link}.png">' for link in NAMES.values())
    (tmp_path / "index.html").write_text(f'<meta charset="utf-8">{images}<iframe src="frame.html"></iframe>')
    packed = tmp_path / "packed.mhtml"
    mhtml("pack", tmp_path / "index.html", "-o", packed, *(["--labels", method] if method else []))

    assert mhtml("check", packed) == b""
    assert all(link["to"] for link in json.loads(mhtml("links", "--json", "--match", "strict", packed))["links"])
    parts = list(email.message_from_bytes(packed.read_bytes(), policy=email.policy.default).walk())
    assert [defect for part in parts for defect in part.defects] == []
    assert [defect for part in parts for value in part.values() for defect in value.defects] == []
    assert [part.get_content() for part in parts if part.get_content_maintype() == "image"] == [b64decode(PNG)] * 6
    if method != "encode":
        page.goto(packed.as_uri())
        assert pictures(page) == [11] * 7


@pytest.mark.parametrize("flags", [[], ["--safe"]])
def test_a_folder_works_from_disk(flags, page, tmp_path):
    mhtml("pack", SAMPLES / "site/index.html", "-o", tmp_path / "site.mhtml")
    mhtml("convert", tmp_path / "site.mhtml", "--to", "dir", "-o", tmp_path / "out", *flags)
    page.goto((tmp_path / "out/index.html").as_uri())
    assert pictures(page) == [520]
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).backgroundImage").endswith('/out/boat.png")')


def test_an_attachment_is_saved_from_the_page(page, tmp_path):
    mhtml("convert", SAMPLES / "newsletter.eml", "-o", tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    with page.expect_download() as download:
        page.click("text=timetable.csv")
    assert download.value.path().read_bytes() == mhtml("cat", SAMPLES / "newsletter.eml", "2")
