"""Tests that need other programs. They run the release build; `.ci/run` installs the rest."""

import http.server
import io
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

PROJECT = Path(__file__).resolve().parents[2]
MHTML = Path(os.environ.get("MHTML_BIN") or PROJECT / "target/release/mhtml")
SAMPLES = PROJECT / "samples"
FAULTS = PROJECT / "tests/fixtures/faults"
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAsAAAAICAIAAACgWpLfAAAAEUlEQVR4nGOYHnUCP2IYUSoAfaiXmV8chQ8AAAAASUVORK5CYII="


def mhtml(*arguments, input=None):
    return subprocess.run([MHTML, *arguments], input=input, capture_output=True, check=True).stdout


def doc_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT / page).read_text(), re.S)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(command, port, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            wait_for(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None
            yield process
        finally:
            process.kill()


def pictures(page):
    """The width of each <img> in every frame; 0 if it did not load."""
    return [width for frame in page.frames for width in frame.evaluate("[...document.images].map(i => i.naturalWidth)")]


def assert_frame_is_readable(driver, is_dark):
    """Looks at the pixels of the frame: its commonest shade is the ground, and some other must stand out from that."""
    left, top, right, bottom = driver.evaluate(
        "(box => [box.left, box.top, box.right, box.bottom])(document.querySelector('iframe').getBoundingClientRect())"
    )

    def is_as_expected():
        shot = Image.open(io.BytesIO(driver.screenshot())).convert("L")
        counts = shot.crop((left + 2, top + 2, right - 20, min(bottom, shot.height) - 2)).getcolors()
        _, ground = max(counts)
        return (ground < 64) == is_dark and max(abs(shade - ground) for _, shade in counts) > 160

    wait_for(is_as_expected)


@pytest.fixture(scope="session")
def browser():
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]
    # Otherwise the edge of a shape depends on the order in which a page's pictures have arrived.
    flags.append("--disable-partial-raster")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def tracker():
    """A server on loopback that stands for the network. `seen` has the paths that it was asked for."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append(self.path)
            self.send_response(204)
            self.end_headers()

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def driver(request, browser, tmp_path_factory):
    # That module needs this one.
    from browsers import Chromium, firefox

    if request.param == "chromium":
        with browser.new_context() as context:
            yield Chromium(context.new_page())
    else:
        with firefox(tmp_path_factory.mktemp("profile")) as started:
            yield started
