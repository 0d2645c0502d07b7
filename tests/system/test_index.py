"""An archive's index in Chromium and Firefox: finding, reading, on a phone, on paper and without script."""

import base64
import json
import shutil
import subprocess
import sys
from contextlib import suppress
from email.header import Header
from urllib.parse import quote

import pytest
from browsers import Chromium
from conftest import FAULTS, PNG, PROJECT, assert_frame_is_readable, free_port, mhtml, serving, wait_for
from playwright.sync_api import Error

HOSTILE = "</script><img src=x onerror=alert(1)> {{list}}"
TITLES = "[...document.querySelectorAll('#rows .title')].map(title => title.textContent)"
FILLERS = 600


def mail(subject, body, day="2024-03-05", author="Ann <ann@example.org>", fields=""):
    header = f"From: {author}\nTo: bo@example.org\nSubject: {Header(subject, 'utf-8').encode()}\n{fields}"
    content = body if body.startswith("Content-") else f"Content-Type: text/plain; charset=utf-8\n\n{body}"
    return f"{header}Date: {day}T10:00:00Z\n{content}\n"


def with_picture(markup, name, text="x"):
    picture = f"Content-Type: image/png\nContent-ID: <p>\nContent-Transfer-Encoding: base64\n\n{PNG}"
    file = f"Content-Disposition: attachment; filename={name}\n\n{text}"
    parts = [f"Content-Type: text/html\n\n{markup}<img src=cid:p>", picture, file]
    return "Content-Type: multipart/related; boundary=b\n\n" + "".join(f"--b\n{part}\n" for part in parts) + "--b--"


MAILS = {
    "Inbox/1": mail("Ferry", "Crème brûlée in der Straße, ΟΔΌΣ, Łódź", fields="Message-ID: <1@x>\n"),
    "Inbox/2": mail("Changed", "Agreed", "2024-03-06", "Cy <cy@example.net>", "In-Reply-To: <1@x>\n"),
    "Inbox/3": mail("Re: Ferry", "ferryman", "2025-01-01", "Joann <joann@example.org>"),
    "Inbox/Asia/1": mail("Beijing", "我在北京大学读书。𠮷野家", fields="X-Gmail-Labels: Study\n"),
    "Inbox/Asia/2": mail("Nanjing", "北京大雨，南京大学。東京のガス会社"),
    "Inbox/4": mail(
        "Report",
        with_picture(
            "<p>Quar<b>ter</b>ly<style>.secret{}</style>", "budget.txt", "First. The harbour dues rise. Last."
        ),
        "2026-01-02",
    ),
    "Inbox/5": mail(HOSTILE, with_picture("<script>top.document.title='taken'</script>Hostile", "a"), "2026-01-01"),
    "Inbox/6": mail("Timeless", "x", "none", "Zoe Ann <a@example.org>"),
    "Trash/1": mail("Thrown", "ferry"),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("in")
    for name, text in (MAILS | {"Saved/1": MAILS["Inbox/1"]}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    # Enough words for several segments.
    words = [" ".join(f"{word:030}" for word in range(n, n + 600)) for n in range(FILLERS)]
    fillers = [mail(f"Filler {n}", f"token{n}x {words[n]}", "2020-01-01", "f@example.com") for n in range(FILLERS)]
    (folder / "list.mbox").write_text("".join(f"From f 1:2\n{filler}\n" for filler in fillers))
    shutil.copy(FAULTS / "page-cut-off.eml", folder)
    return folder


@pytest.fixture(scope="module")
def archive(inputs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out") / "my archive"
    mhtml("convert", inputs, "-o", folder, "--allow-scripts")
    return folder


class Index:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def open(self, fragment="", width=1280):
        self.driver.resize(width, 800)
        self.driver.open(f"{self.url}#{fragment}")
        wait_for(lambda: self.driver.evaluate("!!document.querySelector('[aria-busy=false]')"))
        return self.driver.evaluate(TITLES)

    def search(self, query):
        """With deleted mail, as in the shell."""
        address = json.dumps(f"discarded=shown&search={quote(query)}")
        self.driver.evaluate(f"void (document.getElementById('app').ariaBusy = 'true', location.hash = {address})")
        wait_for(lambda: self.driver.evaluate("!!document.querySelector('[aria-busy=false]')"))
        return self.driver.evaluate(TITLES)

    def text(self, selector):
        return self.driver.evaluate(f"document.querySelector({json.dumps(selector)})?.innerText ?? ''")

    def wait_for_message(self, words):
        wait_for(lambda: self.driver.evaluate("!!document.querySelector('[aria-busy=false] iframe')"))
        self.wait_in_frame(f"document.body.innerText.includes({json.dumps(words)})")

    def wait_in_frame(self, expression):
        return wait_for(lambda: unless_loading(lambda: self.driver.evaluate_in_frame(expression)))


def unless_loading(evaluate):
    """A document cannot be asked while it is replaced."""
    with suppress(AssertionError, AttributeError, Error):
        return evaluate()


@pytest.fixture
def index(driver, archive):
    return Index(driver, (archive / "index.html").as_uri())


@pytest.mark.parametrize(
    "query, titles",
    [
        ("ferry", ["Re: Ferry", "Ferry"]),
        ("quarterly budget", ["Report"]),
        ("secret", []),
        ("token599x OR token0x", ["Filler 599", "Filler 0"]),
        ("has:attachment from:ann@example.org", ["Report", HOSTILE]),
    ],
)
def test_a_search_finds_just_what_it_should(index, query, titles):
    assert index.open(f"search={quote(query)}") == titles
    assert index.text("#status").startswith(f"{len(titles)} message")


def test_the_script_holds_to_the_vectors(driver, tmp_path):
    vectors = json.loads((PROJECT / "tests/fixtures/search-vectors.json").read_text())
    for name, text in vectors["mails"].items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text)
    mhtml("convert", tmp_path / "in", "-o", tmp_path / "out")
    index = Index(driver, (tmp_path / "out/index.html").as_uri())
    index.open()
    assert {query: " ".join(sorted(index.search(query))) for query in vectors["found"]} == vectors["found"]
    for query, reason in vectors["refused"].items():
        assert index.search(query) == [] and reason in index.text("#status")


@pytest.mark.parametrize(
    "query, excerpt, marks",
    [
        ('"in der strasse" οδος', "Crème brûlée in der Straße, ΟΔΌΣ, Łódź", ["in der Straße", "ΟΔΌΣ"]),
        ("南京大学", "北京大雨，南京大学。", ["南京大学"]),
        ("harbour -absent", "budget.txtThe harbour dues rise.", ["harbour"]),
    ],
)
def test_a_hit_shows_the_words_in_their_sentence_or_their_attachment(index, driver, query, excerpt, marks):
    index.open(f"search={quote(query)}")
    assert driver.evaluate("document.querySelector('.excerpt').textContent.trim()") == excerpt
    assert driver.evaluate("[...document.querySelectorAll('mark')].map(mark => mark.textContent)") == marks


def test_a_conversation_is_found_by_any_mail_and_reads_in_order_on_a_phone(index, driver):
    assert index.open("list=conversations&search=agreed", width=390) == ["Changed"]
    driver.click("#rows a")
    index.wait_for_message("Agreed")
    assert "Message 2 of 2" in index.text("#thread")
    driver.click("#thread a")
    index.wait_for_message("brûlée")
    driver.click("#close")
    wait_for(lambda: index.text("#status").startswith("1 conversation found"))
    assert index.open("list=conversations&search=from:ann@example.org+before:2025")[-1] == "Ferry"


def test_people_are_filtered_and_sorted_and_show_their_addresses(index, driver):
    index.open()
    driver.click("#people summary")
    people = "[...document.querySelectorAll('#people-list bdi')].map(person => person.textContent)"
    assert wait_for(lambda: driver.evaluate(people))[:2] == ["bo@example.org", "f@example.com"]
    driver.click("#people-filter")
    for key in "ann":
        driver.press(key)
    assert driver.evaluate(people) == ["Ann ann@example.org", "Zoe Ann a@example.org", "Joann joann@example.org"]
    driver.evaluate(
        "Object.assign(document.getElementById('people-order'), {value: 'address'}).dispatchEvent(new Event('change'))"
    )
    assert driver.evaluate(people)[0] == "Zoe Ann a@example.org"


def test_a_year_keeps_the_search_and_back_returns_to_the_last_one(index, driver):
    index.open()
    for keys, titles in [("/creme", ["Ferry"]), ("/ferry", ["Re: Ferry", "Ferry"])]:
        for key in [*keys, "Enter"]:
            driver.press(key)
        wait_for(lambda titles=titles: driver.evaluate(TITLES) == titles)
    driver.click("[data-list='year/2025']")
    wait_for(lambda: driver.evaluate(TITLES) == ["Re: Ferry"] and "found" in index.text("#status"))
    driver.evaluate("history.go(-2)")
    wait_for(lambda: driver.evaluate(TITLES) == ["Ferry"])
    assert driver.evaluate("document.getElementById('search').value") == "creme"


def test_the_keys_work_after_a_click_in_the_message(index, driver):
    index.open("search=ferry")
    driver.click("#rows a")
    index.wait_for_message("ferryman")
    driver.click("iframe")
    wait_for(lambda: driver.evaluate("document.activeElement.id") == "reader")
    driver.press("j")
    index.wait_for_message("brûlée")


def test_words_of_the_message_can_still_be_selected_and_copied(page, archive):
    index = Index(Chromium(page), (archive / "index.html").as_uri())
    index.open("search=ferryman")
    page.click("#rows a")
    index.wait_for_message("ferryman")
    box = page.frame_locator("iframe").get_by_text("ferryman").bounding_box()
    # Playwright's own mouse waits for a script in the frame while it drags.
    session, held = (
        page.context.new_cdp_session(page),
        {"y": box["y"] + 8, "button": "left", "buttons": 1, "clickCount": 1},
    )
    for kind, x in [("mousePressed", 200), ("mouseMoved", 100), ("mouseMoved", 0), ("mouseReleased", 0)]:
        session.send("Input.dispatchMouseEvent", {"type": kind, "x": box["x"] + x, **held})
        wait_for(lambda: page.evaluate("document.activeElement.id") == "reader")
    page.keyboard.down("Control")
    index.wait_in_frame("document.hasFocus()")
    page.keyboard.press("c")
    page.keyboard.up("Control")
    page.click("#search")
    page.keyboard.press("Control+v")
    assert page.input_value("#search").strip() == "ferrymanferryman"


def test_a_tab_that_was_open_during_a_run_shows_the_right_rows(driver, tmp_path):
    def add(name, day):
        (tmp_path / name).write_text(mail(name, f"word{name} common", day))
        mhtml("convert", tmp_path / name, "-o", f"{tmp_path}/out/")

    add("late", "2025-01-01")
    index = Index(driver, (tmp_path / "out/index.html").as_uri())
    assert index.open() == ["late"]
    add("early", "2020-01-01")
    driver.evaluate("location.hash = 'search=common'")
    wait_for(lambda: unless_loading(lambda: driver.evaluate(TITLES)) == ["late", "early"])


def test_mail_after_many_duplicates_is_found_by_search_and_by_its_address(driver, tmp_path):
    for name, count in [("a.mbox", 100), ("b.mbox", 120)]:
        mails = (mail(f"Mail {n}", f"token{n}x", fields=f"Message-ID: <{n}@x>\n") for n in range(count))
        (tmp_path / name).write_text("".join(f"From f 1:2\n{text}\n" for text in mails))
        mhtml("convert", tmp_path / name, "-o", tmp_path / "out")
    index = Index(driver, (tmp_path / "out/index.html").as_uri())
    assert index.open("search=token119x") == ["Mail 119"]
    driver.click("#rows a")
    index.wait_for_message("token119x")
    index.open(driver.evaluate("location.hash")[1:])
    index.wait_for_message("token119x")


@pytest.mark.parametrize(
    "name, titles",
    [
        ("folder/Inbox/Asia", ["Nanjing", "Beijing"]),
        ("folder/Saved", ["Ferry"]),
        ("folder/Trash", ["Thrown"]),
        ("label/Study", ["Beijing"]),
        ("year/2025", ["Re: Ferry"]),
        ("year/undated", ["Timeless"]),
        ("person/cy@example.net", ["Changed"]),
        ("problems", ["Sample"]),
    ],
)
def test_the_sidebar_leads_to_each_list(index, driver, name, titles):
    index.open()
    driver.click("#people summary")
    link = f"[data-list='{name}']"
    wait_for(lambda: index.text(link) and index.text("#people-list"))
    driver.click(link)
    wait_for(lambda: driver.evaluate(TITLES) == titles)


def test_deleted_mail_is_hidden_until_asked_for(index, driver):
    assert index.open("search=thrown") == []
    driver.click("#status a")
    wait_for(lambda: "deleted" in index.text("#rows"))


def test_a_row_says_what_is_lost(index):
    index.open("list=problems")
    assert "1 picture is missing." in index.text("#rows") and "may be cut short" in index.text("#rows")


def test_the_keyboard_searches_and_reads_and_each_view_has_an_address(index, driver):
    index.open()
    for key in [*"/creme", "Enter"]:
        driver.press(key)
    wait_for(lambda: driver.evaluate(TITLES) == ["Ferry"])
    driver.press("j")
    index.wait_for_message("brûlée")
    driver.press("c")
    wait_for(lambda: driver.evaluate(TITLES) == ["Ferry", "Changed"])
    driver.press("j")
    wait_for(lambda: index.text("h2") == "Changed")
    assert index.open(driver.evaluate("location.hash")[1:]) == ["Ferry", "Changed"]
    index.wait_for_message("Agreed")
    driver.click("#previous")
    wait_for(lambda: index.text("h2") == "Ferry")
    driver.press("Escape")
    wait_for(lambda: not driver.evaluate("!!document.querySelector('iframe')"))


def test_next_goes_on_to_the_next_page(index, driver):
    assert index.open("list=folder/list&page=2")[-1] == "Filler 500"
    driver.click("#rows li:last-child a")
    index.wait_for_message("token500x")
    driver.click("#next")
    wait_for(lambda: driver.evaluate(TITLES)[0] == "Filler 499")


def test_a_message_cannot_reach_the_index(index, driver):
    index.open("search=hostile")
    driver.click("#rows a")
    index.wait_for_message("Hostile")
    assert driver.evaluate("[document.title, document.images.length]") == [f"{HOSTILE} – Archive", 0]


def test_a_phone_shows_the_list_and_then_the_message_at_full_width(index, driver):
    index.open(width=390)
    share = "document.querySelector('{}').getBoundingClientRect().width / innerWidth"
    assert driver.evaluate(share.format(".title")) > 0.85
    driver.click("#menu")
    driver.click("[data-list='year/2025']")
    wait_for(lambda: driver.evaluate(TITLES) == ["Re: Ferry"])
    driver.click("#rows a")
    index.wait_for_message("ferryman")
    assert driver.evaluate(share.format("iframe")) == 1
    driver.click("#close")
    wait_for(lambda: "Joann" in index.text("#app"))


def test_folders_show_their_pictures_from_disk_and_from_a_server(driver, inputs, tmp_path):
    mhtml("convert", inputs / "Inbox", "-o", tmp_path, "--to", "dir")
    port = free_port()
    with serving([sys.executable, "-m", "http.server", "-b", "127.0.0.1", str(port)], port, cwd=tmp_path):
        for url in ((tmp_path / "index.html").as_uri(), f"http://127.0.0.1:{port}/"):
            index = Index(driver, url)
            assert index.open("search=budget") == ["Report"]
            driver.click("#rows a")
            index.wait_for_message("Quarterly")
            assert index.wait_in_frame("document.images[0].naturalWidth") == base64.b64decode(PNG)[19]


def test_a_search_loads_a_small_share_of_the_index_and_nothing_else(page, archive):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    assert Index(Chromium(page), (archive / "index.html").as_uri()).open("search=token7x") == ["Filler 7"]
    assert all(url.startswith(archive.as_uri()) for url in urls)
    assert 2 < sum("/search/" in url for url in urls) < len(list(archive.glob("_index/search/*/*.js"))) / 2


def test_without_script_the_pages_list_every_message(browser, archive):
    with browser.new_context(java_script_enabled=False) as context:
        page, titles = context.new_page(), []
        page.goto((archive / "index.html").as_uri())
        while titles.extend(page.locator(".title").all_inner_texts()) or page.locator("[rel=next]").count():
            page.locator("[rel=next]").first.click()
        assert len(titles) == len(set(titles)) == FILLERS + len(MAILS) and "Thrown" not in titles
        page.locator(".row").nth(-2).click()
        assert "token0x" in page.inner_text("body")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("word, is_plain", [("Agreed", True), ("Quarterly", False)])
def test_plain_text_follows_the_colour_scheme_and_a_page_stays_on_white(index, driver, word, is_plain, scheme):
    with driver.color_scheme(scheme):
        index.open(f"search={word}")
        driver.click("#rows .title")
        index.wait_for_message(word)
        assert_frame_is_readable(driver, is_dark=is_plain and scheme == "dark")


def test_links_in_the_pane_lead_where_they_did(page, tmp_path):
    page.context.route("**/live", lambda route: route.fulfill(body="Live"))
    markup = f"<title>Page</title><a href=/live>Out</a> <a href=#end>In</a>{'<p>x' * 200}<p id=end>End"
    (tmp_path / "a.mht").write_text(f"Content-Location: http://example.org/\nContent-Type: text/html\n\n{markup}")
    (tmp_path / "b.eml").write_text(mail("Files", with_picture("See", "notes.txt", "Notes")))
    mhtml("convert", tmp_path / "a.mht", tmp_path / "b.eml", "--to", "dir", "-o", tmp_path / "out")
    index, pane = Index(Chromium(page), (tmp_path / "out/index.html").as_uri()), page.frame_locator("iframe")
    index.open()
    page.click("#rows .title:text-is('Page')")
    with page.context.expect_page():
        pane.get_by_text("Out").click()
    pane.get_by_text("In", exact=True).click()
    index.wait_in_frame("scrollY > 1000")
    page.click("#rows .title:text-is('Files')")
    with page.expect_download() as saving:
        pane.get_by_text("notes.txt").click()
    assert (saving.value.suggested_filename, saving.value.path().read_text()) == ("notes.txt", "Notes")


def test_a_list_prints_whole(page, archive):
    Index(Chromium(page), (archive / "index.html").as_uri()).open("list=folder/list")
    text = subprocess.run(["pdftotext", "-", "-"], input=page.pdf(), capture_output=True, check=True).stdout
    assert b"Filler 599" in text and b"Filler 550" in text
