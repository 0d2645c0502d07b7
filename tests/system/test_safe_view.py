"""Chromium loads and runs nothing from the safe view or the filter's output, even without a Content-Security-Policy."""

import email.policy
import html
import re
import subprocess
from base64 import b64encode

import pytest
from conftest import PROJECT, SAMPLES, free_port, mhtml, pictures, serving, wait_for
from vectors import VECTORS, aimed, mail, mail_with

VIEWER = PROJECT / "target/debug/examples/viewer"
POLICY = re.compile(r"(<|%3C)meta http-equiv=(\"|%22|&quot;)Content-Security-Policy[^>]*>")


def show(page, tmp_path, document):
    (tmp_path / "page.html").write_text(document)
    page.goto((tmp_path / "page.html").as_uri())
    for target in page.locator("[title=click]").all():
        target.dispatch_event("click")
    page.wait_for_timeout(60)


def converted(name, tracker, *flags):
    return mhtml("convert", "-", *flags, input=mail_with(name, tracker)).decode()


def test_nothing_loads_or_runs_and_the_mail_still_shows(page, tracker, tmp_path):
    assert len(VECTORS) >= 50
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for name in VECTORS:
        document, removed = POLICY.subn("", converted(name, tracker, "--safe"))
        assert removed == 1
        show(page, tmp_path, document)
        assert page.evaluate("picture.naturalWidth") == 11, name
        assert page.evaluate("getComputedStyle(styled).color") == "rgb(1, 2, 3)", name
    assert tracker.seen == []
    assert [url for url in requests if not url.startswith("data:") and not url.endswith("/page.html")] == []


@pytest.mark.parametrize("name", VECTORS)
def test_each_way_works_without_the_sanitizer(name, page, tracker, tmp_path):
    markup, part = VECTORS[name]
    document = converted(name, tracker, "--allow-scripts", "--allow-network") if part else aimed(markup, name, tracker)
    show(page, tmp_path, POLICY.sub("", document))
    wait_for(lambda: page.wait_for_timeout(10) or tracker.seen)
    assert tracker.seen[0].startswith(f"/{name}")


def test_the_policy_of_a_plain_conversion_stops_them_too(page, tracker, tmp_path):
    for name in VECTORS:
        show(page, tmp_path, converted(name, tracker))
    assert tracker.seen == []


def as_a_client_shows(message):
    """The page of a mail as it stands, with its parts in place of `cid:` links, and no guard of any kind."""
    parts = list(email.message_from_bytes(message, policy=email.policy.default).walk())
    document = next(part for part in parts if part.get_content_type() == "text/html").get_content()
    for part in (part for part in parts if part["Content-ID"]):
        data = f"data:{part.get_content_type()};base64,{b64encode(part.get_payload(decode=True)).decode()}"
        document = document.replace(f"cid:{part['Content-ID'].strip('<>')}", data)
    return document


def filtered(name, tracker, actions, tmp_path):
    (tmp_path / "policy.toml").write_text(f"[actions]\n{actions}")
    return mhtml("filter", "--config", tmp_path / "policy.toml", input=mail_with(name, tracker))


def test_nothing_loads_or_runs_from_what_the_filter_passes_on(page, tracker, tmp_path):
    actions = "sanitize = true\nblock-remote = true"
    for name in VECTORS:
        show(page, tmp_path, as_a_client_shows(filtered(name, tracker, actions, tmp_path)))
        assert page.evaluate("picture.naturalWidth") == 11, name
    assert tracker.seen == []
    for name in ("img", "script", "stylesheet-part"):
        show(page, tmp_path, as_a_client_shows(filtered(name, tracker, "", tmp_path)))
        wait_for(lambda name=name: page.wait_for_timeout(10) or f"/{name}" in tracker.seen)


@pytest.fixture
def viewer(tmp_path):
    subprocess.run(["cargo", "build", "--quiet", "--example", "viewer"], cwd=PROJECT, check=True)
    port = free_port()
    return lambda path: serving([VIEWER, path, str(port)], port), f"http://127.0.0.1:{port}"


def test_the_viewer_lists_shows_and_downloads(page, viewer):
    start, url = viewer
    with start(SAMPLES / "mailbox.mbox"):
        page.goto(url)
        assert page.locator("#list tr").count() == 2
        page.click("text='Harbour news for January'")
        page.wait_for_load_state()
        assert pictures(page) == [520, 0]
        with page.expect_download() as download:
            page.click("text=timetable.csv")
        assert download.value.path().read_text().startswith("departs")


def test_a_fragment_stays_in_its_box_and_loads_remote_pictures_on_request(page, viewer, tracker, tmp_path):
    style = "*,body,html,:root,h1,#notice,div~*{color:red!important}body~*,~*{display:none}"
    cover = "position:fixed;inset:-999px;z-index:99999;background:red"
    # A browser nests this differently from the sanitizer, which leaves five </div> over.
    spare_end_tags = f"<li>{'<div>' * 5}<table><li>x</li></table>{'</div>' * 5}</li>"
    markup = f'<style>{style}</style>{spare_end_tags}<h1>in</h1><div style="{cover}"></div><img src="{tracker.url}/t">'
    (tmp_path / "mail").write_text(f"Subject: {html.unescape('&lt;i&gt;')}\n{mail(markup)}")
    start, url = viewer
    with start(tmp_path):
        page.goto(f"{url}/messages/0")
        colours = page.evaluate(
            "[...document.querySelectorAll('h1')].map(h => [h.innerText, getComputedStyle(h).color])"
        )
        assert colours == [["<i>", "rgb(0, 0, 0)"], ["in", "rgb(255, 0, 0)"]]
        assert tracker.seen == []
        page.click("text=Load remote pictures", timeout=5000)
        assert wait_for(lambda: page.wait_for_timeout(10) or tracker.seen) == ["/t"]


def test_the_viewer_shows_a_conversation_in_the_dark_and_saves_a_reply(page, viewer, tmp_path):
    start, url = viewer
    for name, body in {
        "a": "Subject: Tides\n\nWhen?",
        "b": "Subject: Re: Tides\n\nNoon.\n\nAda wrote:\n> When?",
    }.items():
        (tmp_path / name).write_text(f"From: {name}@example.org\nTo: a@example.org\n{body}")
    page.emulate_media(color_scheme="dark")
    with start(tmp_path):
        page.goto(url)
        page.click("text=Tides")
        page.wait_for_load_state()
        assert page.locator("body > article").count() == 2 and page.locator("details.mhtml-quote").count() == 1
        assert page.locator("summary").evaluate("fold => getComputedStyle(fold).color") == "rgb(255, 255, 255)"
        page.fill("textarea", "Thanks")
        page.fill("[name=from]", "ada@example.org")
        with page.expect_download() as saved:
            page.click("[value=reply]")
        assert b"Subject: Re: Tides\r\n" in saved.value.path().read_bytes()
