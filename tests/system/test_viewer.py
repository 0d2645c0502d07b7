"""The npm package in Chromium and Firefox: its viewer from a file, and its module in a page and in a worker."""

import base64
import json
import plistlib
import subprocess
import sys

import pytest
from browsers import Chromium
from conftest import PNG, PROJECT, SAMPLES, assert_frame_is_readable, free_port, serving, wait_for

DIST = PROJECT / "bindings/js/dist"
FORMATS = PROJECT.parent / "shared/formats"
DROP = """((name, base64) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(base64), letter => letter.charCodeAt(0))], name));
    return document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
})"""


def drop(driver, name, data):
    """Returns the text of the error, if there is one."""
    driver.open((DIST / "viewer.html").as_uri())
    driver.evaluate("document.addEventListener('load', event => event.target.dataset.loaded = 1, true)")
    driver.evaluate(f"{DROP}({json.dumps(name)}, '{base64.b64encode(data).decode()}')")
    wait_for(lambda: driver.evaluate("!!document.querySelector('iframe[data-loaded], #problem:not([hidden])')"))
    return driver.evaluate("document.querySelector('#problem').textContent")


def shown(driver):
    return driver.evaluate_in_frame("[document.body.innerText, [...document.images].map(image => image.naturalWidth)]")


def test_mail_and_saved_pages_are_shown(driver):
    assert drop(driver, "a.eml", (SAMPLES / "newsletter.eml").read_bytes()) == ""
    text, widths = shown(driver)
    assert "Hafenbüro" in text and "timetable.csv" in text and widths[0] == 520
    assert driver.evaluate("document.title") == "Harbour news for January"
    assert drop(driver, "wrong.txt", (SAMPLES / "encoded-labels.mhtml").read_bytes()) == ""
    assert len(shown(driver)[1]) > 1 and all(shown(driver)[1])


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("kind", ["plain", "html"])
def test_plain_text_follows_the_colour_scheme_and_a_page_stays_on_white(driver, kind, scheme):
    with driver.color_scheme(scheme):
        assert drop(driver, "a.eml", f"From: a@example.org\nContent-Type: text/{kind}\n\nWords".encode()) == ""
        assert_frame_is_readable(driver, is_dark=(kind, scheme) == ("plain", "dark"))


def workbook():
    main = "<meta name='Excel Workbook Frameset'><link id=shLink href=a><link id=shLink href=b><frameset></frameset>"
    pages = {"main": main} | {name: "".join(f"<p>{name}{row}." for row in range(150)) for name in "ab"}
    parts = [f"--b\nContent-Location: http://a/{name}\nContent-Type: text/html\n\n{pages[name]}\n" for name in pages]
    return f"Content-Type: multipart/related; boundary=b\n\n{''.join(parts)}--b--".encode()


def test_each_sheet_of_a_workbook_is_reached(driver):
    assert drop(driver, "a.mht", workbook()) == ""
    driver.evaluate("document.querySelector('iframe').contentDocument.querySelector('nav a:last-child').click()")
    heights = "[...document.querySelectorAll('section')].map(sheet => sheet.offsetHeight > 0)"
    wait_for(lambda: driver.evaluate_in_frame(heights) == [False, True])


def test_all_pages_are_printed(page):
    assert drop(Chromium(page), "a.mht", workbook()) == ""
    words = subprocess.run(["pdftotext", "-", "-"], input=page.pdf(), capture_output=True, check=True).stdout.split()
    assert {f"{name}{row}.".encode() for name in "ab" for row in range(150)} <= set(words)


def test_a_second_file_can_be_dropped_on_the_message(page):
    assert drop(Chromium(page), "a.mht", workbook()) == ""
    session, data = page.context.new_cdp_session(page), {"items": [], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "dragOver", "drop"):
        event = {"type": step, "x": 300, "y": 300, "data": data | {"files": [str(SAMPLES / "newsletter.eml")]}}
        session.send("Input.dispatchDragEvent", event)
    wait_for(lambda: page.title() == "Harbour news for January")


def test_an_mbox_is_listed(driver):
    assert drop(driver, "a.mbox", (SAMPLES / "mailbox.mbox").read_bytes()) == ""
    wait_for(lambda: driver.evaluate("document.querySelectorAll('nav button').length") == 3)
    driver.click("nav li:last-child button")
    wait_for(lambda: driver.evaluate("document.querySelector('nav li:last-child').innerText.includes(document.title)"))


def test_a_page_runs_no_script_and_loads_nothing(driver, tracker):
    markup = f"<p>Safe<script>document.body.textContent = 'taken'</script><img src={tracker.url}/a><img src=b.png>"
    resources = [
        {"WebResourceData": data, "WebResourceMIMEType": kind, "WebResourceURL": f"http://example.org/{name}"}
        for data, kind, name in [(markup.encode(), "text/html", ""), (base64.b64decode(PNG), "image/png", "b.png")]
    ]
    archive = plistlib.dumps(
        {"WebMainResource": resources[0], "WebSubresources": resources[1:]}, fmt=plistlib.FMT_BINARY
    )
    assert drop(driver, "a.webarchive", archive) == ""
    text, widths = shown(driver)
    assert ("Safe" in text, widths[-1], tracker.seen) == (True, 11, [])


@pytest.mark.skipif(not FORMATS.exists(), reason="needs the shared files")
def test_a_msg_is_shown(driver):
    name = "bbotte-html-mail-with-replyto-and-attachment-and-embedded-image.msg"
    assert drop(driver, name, (FORMATS / name).read_bytes()) == ""
    text, widths = shown(driver)
    assert "We should meet up" in text and widths and all(widths)


def test_what_is_no_message_is_named(driver):
    assert drop(driver, "<b>a.mht", b"<html><body>").startswith("<b>a.mht: ")


def test_the_module_works_in_a_page_and_in_a_worker(driver):
    port = free_port()
    work = f"import('http://127.0.0.1:{port}/index.js')"
    work += ".then(mhtml => mhtml.parse('Subject: Hi\\n\\n')).then(message => message.title)"
    worker = f"URL.createObjectURL(new Blob([{json.dumps(work + '.then(postMessage)')}], {{type: 'text/javascript'}}))"
    script = f"""{work}.then(title => document.body.dataset.page = title);
        new Worker({worker}, {{type: 'module'}}).onmessage = event => document.body.dataset.worker = event.data"""
    with serving([sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)], port, cwd=DIST):
        driver.open(f"http://127.0.0.1:{port}/")
        driver.evaluate(
            f"document.body.append(Object.assign(document.createElement('script'), {{text: {json.dumps(script)}}}))"
        )
        wait_for(lambda: driver.evaluate("document.body.dataset.page + document.body.dataset.worker") == "HiHi")
