"""What `pack`, `repair` and `--to mhtml` write, opened in Chromium."""

import base64
import email
import email.policy
import functools
import hashlib
import http.server
import io
import threading
from collections import Counter
from pathlib import Path

import pytest
from conftest import PNG, PROJECT, SAMPLES, mhtml
from PIL import Image, ImageChops

CORPUS = PROJECT.parent / "shared/corpus"
KINDS = (".mht", ".mhtml", ".doc", ".xls")
# These end before their first word.
EMPTY = ("missing-boundary", "missing-boundary-header", "missing-headers", "ie8-x-user-defined")
SAVED_PAGES = sorted(path for path in CORPUS.glob("*/*") if path.suffix in KINDS and path.stem not in EMPTY)
PICTURE = base64.b64decode(PNG)
FONT = next(Path("/usr/share/fonts").rglob("DejaVuSerif-Bold.ttf")).read_bytes()
SHEET = "p { color: #06c; background: url(../pictures/a.png) }"
HASH = base64.b64encode(hashlib.sha384(SHEET.encode()).digest()).decode()
SHAPES = """<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">
    <view id="left" viewBox="0 0 20 20"/><view id="right" viewBox="20 0 20 20"/>
    <filter id="flood"><feFlood flood-color="lime"/></filter>
    <linearGradient id="fade"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>
    <symbol id="bar" viewBox="0 0 9 9"><rect width="9" height="4" fill="currentColor"/></symbol>
    <symbol id="photo"><image href="a.png" width="22"/><text y="35">é</text></symbol>
    <circle cx="10" cy="10" r="9" fill="url(#fade)"/><rect x="22" width="16" height="16" fill="teal"/></svg>"""
COMMON = {"pictures/a.png": PICTURE, "pictures/s.svg": SHAPES, "css/a.css": SHEET}
SITES = {
    "relative base": '<base href="pictures/"><link rel=stylesheet href=../css/a.css><p>A <img src=a.png>',
    "integrity": f'<link rel=stylesheet href=css/a.css integrity="sha384-{HASH}" crossorigin><p>A',
    "own policy": """<meta http-equiv=Content-Security-Policy content="default-src 'self'">
        <link rel=stylesheet href=/css/a.css><p>A <img src=pictures/a.png><iframe src=frame.html></iframe>""",
    "fragments": """<img src=pictures/s.svg#left><img src=pictures/s.svg#right><img src=pictures/a.png#1>
        <p style="background:url(pictures/s.svg#right)">A<p style="filter:url(pictures/s.svg#flood)">B</p>
        <iframe src=frame.html#top></iframe>""",
    "sprites": """<svg style=color:green><use href=pictures/s.svg#bar /></svg>
        <svg><use xlink:href="pictures/s.svg#photo"></use></svg>""",
    "fonts and imports": """<style>@import "css/b.css" screen; p { font: 30px F }</style><p>Words""",
    # Chromium takes a denser candidate if it has that at hand, so both are the same picture.
    "odd names": """<img src="my photo (1).png"><img src="é%25.png?size=2"><img src="pictures\\a.png">
        <picture><source srcset="pictures/s.svg 1x, pictures/s.svg?2 2x"><img src=pictures/a.png width=40></picture>""",
    "windows-1251": '<meta charset=windows-1251><p>Привет <img src="фото.png"><svg><use href=pictures/s.svg#photo>',
    "frameset": "<frameset cols=50%,*><frame src=frame.html><frame src=frame.html#top></frameset>",
    "shadow roots": """<div><template shadowrootmode=open><link rel=stylesheet href=css/a.css><p>A</p>
        <svg><use href=pictures/s.svg#bar /></svg></template></div><object data=pictures/s.svg></object>
        <iframe srcdoc="<img src=pictures/a.png>"></iframe>""",
}
OTHERS = {
    "frame.html": "<link rel=stylesheet href=css/a.css><p id=top>Framed <img src=pictures/a.png>",
    "css/b.css": "@import url(a.css); @font-face { font-family: F; src: url('../f.ttf?v=1#iefix') }",
    "f.ttf": FONT,
    **dict.fromkeys(["my photo (1).png", "é%.png", "фото.png"], PICTURE),
}
SHOWN = """(() => {
    const all = root => [...root?.querySelectorAll("*") ?? []].flatMap(one => [one, ...all(one.shadowRoot)]);
    const pictures = all(document).filter(one => one.naturalWidth > 1);
    document.querySelector("[data-mhtml=tabs], .mhtml-tabs")?.remove();
    return [pictures.map(one => `${one.naturalWidth}x${one.naturalHeight}`), document.body?.innerText ?? ""];
})()"""


@pytest.fixture
def site(tmp_path):
    """The folder of a site, and its address on loopback."""
    folder = tmp_path / "site"
    for name, content in (COMMON | OTHERS).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def pixels(page, url):
    page.goto(url)
    page.wait_for_timeout(150)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def difference(page, url, path):
    served = pixels(page, url)
    assert len(served.getcolors(1 << 20)) > 1
    return max(most for _, most in ImageChops.difference(served, pixels(page, path.as_uri())).getextrema())


def assert_alike(page, url, path):
    # Chromium dithers a gradient by where its layer begins, which moves a colour by one step in 255. On a busy machine
    # it may not have drawn a picture yet, whereas a fault shows every time.
    assert any(difference(page, url, path) <= 1 for _ in range(3))


def shown(page, path):
    """The sizes of the pictures, and the words, in every frame."""
    page.goto(path.as_uri())
    found = [frame.evaluate(SHOWN) for frame in page.frames if frame.url]
    return Counter(size for sizes, _ in found for size in sizes), {word for _, text in found for word in text.split()}


@pytest.mark.parametrize("name", SITES)
def test_a_packed_site_looks_as_it_does_when_served(name, site, page, tmp_path):
    folder, url = site
    charset = name if name.startswith("windows") else "utf-8"
    (folder / "index.html").write_bytes(f"<!doctype html><meta charset={charset}>{SITES[name]}".encode(charset))
    mhtml("pack", folder / "index.html", "-o", tmp_path / "packed.mhtml")
    assert_alike(page, url, tmp_path / "packed.mhtml")
    mhtml("repair", tmp_path / "packed.mhtml", "-o", tmp_path / "repaired.mhtml")
    assert_alike(page, url, tmp_path / "repaired.mhtml")


@pytest.mark.parametrize("width", [1000, 390])
def test_a_packed_mail_looks_as_its_page_does(width, site, page, tmp_path):
    folder, url = site
    (folder / "css/mail.css").write_text(
        """@import "a.css"; :root { --gap: 12px; --brand: #a20 } body { margin: 0; font: 16px "DejaVu Sans" }
        td { padding: var(--gap); width: 50%; border: 1px solid var(--brand) } td:first-child { color: var(--brand) }
        #fixed { padding: 0 } h1 + p::before { content: "* " } a:hover { color: red } a { color: green !important }
        @media (max-width: 600px) { td { display: block; width: auto; padding: 30px } h1 { font-size: 12px } }"""
    )
    (folder / "index.html").write_text(
        """<!doctype html><link rel=stylesheet href=css/mail.css><h1 style="font-size:40px">News</h1><p>Words
        <table width=100%><tr><td><img src=pictures/a.png> One<td id=fixed><a href=/ style=color:blue>Two</a></table>"""
    )
    mail = mhtml("pack", folder / "index.html", "--from", "a@example.org", "--to", "b@example.org")
    related = email.message_from_bytes(mail, policy=email.policy.SMTP).get_body(["related"])
    (tmp_path / "body.mhtml").write_bytes(related.as_bytes())
    page.set_viewport_size({"width": width, "height": 600})
    assert_alike(page, url, tmp_path / "body.mhtml")


def test_a_folder_of_ours_packs_again(page, tmp_path):
    mhtml("convert", SAMPLES / "escaped-labels.mhtml", "--to", "dir", "-o", tmp_path / "page")
    mhtml("pack", tmp_path / "page/index.html", "-o", tmp_path / "again.mhtml")
    assert_alike(page, (tmp_path / "page/index.html").as_uri(), tmp_path / "again.mhtml")


@pytest.mark.parametrize(
    "path",
    [
        *sorted(SAMPLES.glob("*.mhtml")),
        SAMPLES / "newsletter.eml",
        *sorted(CORPUS.parent.glob("formats/*.webarchive")),
        *SAVED_PAGES,
    ],
    ids=lambda path: path.name,
)
def test_mhtml_shows_what_our_html_does(path, page, tmp_path):
    for name in ("a.html", "a.mhtml"):
        mhtml("convert", path, "-o", tmp_path / name)
    (pictures, words), (found_pictures, found_words) = (shown(page, tmp_path / name) for name in ("a.html", "a.mhtml"))
    assert words or pictures
    assert (pictures - found_pictures, words - found_words) == (Counter(), set())


@pytest.mark.parametrize(
    "path", [path for path in SAVED_PAGES if path.stat().st_size < 200_000], ids=lambda path: path.name
)
def test_repair_takes_nothing_from_a_page_and_leaves_none_blank(path, page, tmp_path):
    (tmp_path / "before.mhtml").write_bytes(path.read_bytes())
    mhtml("repair", path, "-o", tmp_path / "after.mhtml")
    (pictures, _), (found_pictures, found_words) = (
        shown(page, tmp_path / name) for name in ("before.mhtml", "after.mhtml")
    )
    assert not pictures - found_pictures
    assert found_words or found_pictures
