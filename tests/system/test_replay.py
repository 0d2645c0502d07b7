"""Our WARC files, read by warcio and replayed by pywb, which disables a policy in `<meta>`."""

import json
import os
import shutil
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from conftest import FAULTS, PROJECT, SAMPLES, free_port, mhtml, serving
from vectors import VECTORS, mail_with
from warcio.archiveiterator import ArchiveIterator

COLOUR = """(() => {
    const canvas = document.createElement("canvas").getContext("2d");
    canvas.drawImage(document.images[0], 0, 0);
    return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
})()"""


@contextmanager
def replayed(folder, mails, *flags):
    """Converts, and yields the address of the collection and that of each message's page in it."""
    inputs, warc = folder / "in", folder / "all.warc.gz"
    inputs.mkdir()
    for number, mail in enumerate(mails):
        (inputs / f"{number:03}.eml").write_bytes(mail.read_bytes() if isinstance(mail, Path) else mail)
    mhtml("convert", inputs, "-o", warc, *flags)
    with warc.open("rb") as file:
        records = [(record, record.content_stream().read()) for record in ArchiveIterator(file, check_digests="raise")]
    assert all(record.digest_checker.passed for record, _ in records)
    urls = [json.loads(line)["url"] for line in records[-1][1].splitlines()]

    with served_by_pywb(folder, warc) as collection:
        yield collection, urls


@contextmanager
def served_by_pywb(folder, archive):
    tools = os.environ.get("PYWB_BIN") or os.path.dirname(shutil.which("wayback"))
    for command in (["init", "c"], ["add", "--unpack-wacz", "c", archive]):
        subprocess.run([f"{tools}/wb-manager", *command], cwd=folder, check=True)
    port = free_port()
    with serving([f"{tools}/wayback", "--bind", "127.0.0.1", "--port", str(port)], port, cwd=folder):
        yield f"http://127.0.0.1:{port}/c"


def replay(page, collection, url):
    """The frame in which pywb shows a record."""
    page.goto(f"{collection}/{url}")
    frame = page.main_frame.child_frames[0]
    frame.wait_for_url("**/*mp_/**")
    return frame


def test_pages_show_their_pictures(page, tmp_path):
    mails = SAMPLES / "escaped-labels.mhtml", SAMPLES / "newsletter.eml"
    with replayed(tmp_path, mails) as (collection, [saved_page, mail]):
        for url, widths in [(mail, [520, 0]), (saved_page, [520, 64]), ("https://example.org/escaped/", [520, 64])]:
            assert replay(page, collection, url).evaluate("[...document.images].map(i => i.naturalWidth)") == widths


@pytest.mark.parametrize("flags, texts", [([], ["not run"] * 2), (["--allow-scripts"], ["SCRIPTRAN", "HANDLERRAN"])])
def test_scripts_run_only_if_allowed(flags, texts, page, tmp_path):
    with replayed(tmp_path, [FAULTS / "script-in-replay.eml"], *flags) as (collection, [url]):
        assert replay(page, collection, url).evaluate("[x.textContent, y.textContent]") == texts


@pytest.mark.parametrize("media_type", [b"text/html", b"text/plain"])
def test_a_page_runs_no_script_at_its_own_address_either(media_type, page, tmp_path):
    script = (FAULTS / "script-in-replay.eml").read_bytes().replace(b"text/html", media_type)
    saved_page = b"Content-Location: http://site.example/\n" + script
    with replayed(tmp_path, [saved_page]) as (collection, _):
        text = replay(page, collection, "http://site.example/").evaluate("document.body.innerText")
    assert "not run" in text and "SCRIPTRAN" not in text and "HANDLERRAN" not in text


def test_each_message_shows_its_own_picture_for_the_same_url(page, tmp_path):
    with replayed(tmp_path, [FAULTS / "same-url-blue.eml", FAULTS / "same-url-red.eml"]) as (collection, urls):
        assert [replay(page, collection, url).evaluate(COLOUR) for url in urls] == [[0, 0, 255], [255, 0, 0]]


def test_nothing_loads_or_runs(page, tracker, tmp_path):
    # pywb sends a page's requests to itself, so they are looked for there too.
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with replayed(tmp_path, [mail_with(name, tracker) for name in VECTORS]) as (collection, urls):
        assert len(urls) == len(VECTORS)
        for url in urls:
            frame = replay(page, collection, url)
            assert frame.evaluate("picture.naturalWidth") == 11, url
            for target in frame.locator("[title=click]").all():
                target.dispatch_event("click")
            page.wait_for_timeout(60)
    assert tracker.seen == []
    assert [url for url in requests if urlsplit(tracker.url).netloc in url] == []


def test_a_wacz_is_valid_and_each_of_its_pages_replays(page, tmp_path):
    corpus = PROJECT.parent / "shared/corpus"
    inputs = [
        SAMPLES / "escaped-labels.mhtml",
        SAMPLES / "newsletter.eml",
        *corpus.glob("chrome/*"),
        *corpus.glob("ie/*"),
    ]
    mhtml("convert", *inputs, "-o", tmp_path / "a.wacz")
    subprocess.run(["wacz", "validate", "--file", tmp_path / "a.wacz"], check=True)
    pages = [json.loads(line) for line in zipfile.ZipFile(tmp_path / "a.wacz").open("pages/pages.jsonl")][1:]
    assert len(pages) == len(inputs) and "https://example.org/escaped/" in [listed["url"] for listed in pages]
    with served_by_pywb(tmp_path, tmp_path / "a.wacz") as collection:
        for listed in pages:
            frame = replay(page, collection, "".join(filter(str.isdigit, listed["ts"])) + "/" + listed["url"])
            assert frame.locator("meta[http-equiv=Content-Security-Policy], meta[name^=mhtml]").count(), listed
        frame = replay(page, collection, "https://example.org/escaped/")
        assert frame.evaluate("[...document.images].map(i => i.naturalWidth)") == [520, 64]
