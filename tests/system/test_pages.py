"""Converted pages in Chromium: under hostile CSS, on a phone, in dark mode and on paper."""

import subprocess

import pytest
from conftest import FAULTS, PNG, mhtml

HEADER = "From: ada@example.org\nTo: bo@example.org\nSubject: Sample\n"
MODES = pytest.mark.parametrize("flags", [[], ["--safe"]])

# The elements with text in `root` that a reader cannot read: too small, covered, or too like what is behind them.
UNREADABLE = """root => {
    const canvas = document.createElement('canvas').getContext('2d');
    const channels = (...colours) => {
        colours.forEach(colour => { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); });
        return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
    };
    const light = rgb => rgb.reduce((sum, c, i) => sum + [.2126, .7152, .0722][i] * (c / 255) ** 2.2, .05);
    const probe = document.documentElement.appendChild(document.createElement('x-probe'));
    probe.style.setProperty('color', 'Canvas', 'important');
    const behind = element => element
        ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor]
        : [getComputedStyle(probe).color];
    const hasText = element => [...element.childNodes].some(node => node.nodeType == 3 && node.data.trim());
    return [root, ...root.querySelectorAll(':not(style)')].filter(hasText).filter(element => {
        element.scrollIntoView();
        const [box, style] = [element.getClientRects()[0], getComputedStyle(element)];
        const ratio = light(channels(style.color)) / light(channels(...behind(element)));
        return !box || parseFloat(style.fontSize) < 12 || Math.max(ratio, 1 / ratio) < 4.5
            || !element.checkVisibility({opacityProperty: true, visibilityProperty: true})
            || !element.contains(document.elementFromPoint(box.x + 4, box.y + Math.min(8, box.height / 2)));
    }).map(element => element.textContent);
}"""


@pytest.fixture
def show(page, tmp_path):
    """Converts a message, given as text or by the name of a fault, and opens it."""

    def convert_and_open(message, flags, command="convert"):
        source = message.encode() if "\n" in message else (FAULTS / f"{message}.eml").read_bytes()
        (tmp_path / "page.html").write_bytes(mhtml(command, "-", *flags, input=source))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return convert_and_open


def mixed(*parts):
    return HEADER + "Content-Type: multipart/mixed; boundary=m\n\n" + "".join(f"--m\n{p}\n" for p in parts) + "--m--\n"


def html(markup):
    return f"Content-Type: text/html\n\n{markup}"


@MODES
@pytest.mark.parametrize(
    "markup",
    [
        "<style>div{font-size:0;line-height:0;color:#fff}body{display:flex}</style>",
        "<style>*,div,b,bdi,a{display:none!important;color:#fff!important;visibility:hidden!important}</style>",
        "<style>html{opacity:0}body{transform:scale(0);height:0;overflow:hidden}</style>",
        "<style>body::after,div::after{content:'';position:fixed;inset:0;background:red;z-index:2147483647}</style>",
        "<style>body{margin-top:-300px!important;margin-left:-2000px}html{translate:0 -400px;width:0}</style>",
        "<html style='opacity:0 ! important'><body style='display:none!important;rotate:90deg'>",
        "<style>head,style{display:block;position:fixed;inset:0;background:#fff;z-index:2147483647}</style>",
        "</main></mhtml-body><div style='position:fixed;inset:-999px;background:#fff;z-index:2147483647'>x</div>",
        "</div></div><div style='position:fixed;inset:-999px;background:#fff;z-index:2147483647'>x</div>",
        "<div style='margin-top:-300px;height:300px;background:#fff;position:relative'>x</div><table><td><p>",
    ],
)
def test_the_senders_css_leaves_header_and_attachments_readable(show, markup, flags):
    page = show(mixed(html(markup + "<p>Text"), "Content-Disposition: attachment; filename=a.txt\n\nA"), flags)
    assert page.locator(".mhtml-header").evaluate(UNREADABLE) == []
    assert page.locator(".mhtml-attachments").evaluate(UNREADABLE) == []


@MODES
@pytest.mark.parametrize("fault", ["page-covers-header", "page-resets-header"])
def test_the_header_and_the_body_do_not_cover_each_other(show, fault, flags):
    assert show(fault, flags).locator("body").evaluate(UNREADABLE) == []


def printed(page):
    """The words on paper, as far as they are within its edges."""
    a4 = ["-x", "0", "-y", "0", "-W", "595", "-H", "842"]
    text = subprocess.run(["pdftotext", *a4, "-", "-"], input=page.pdf(format="A4"), capture_output=True, check=True)
    return " ".join(text.stdout.decode().split())


@MODES
@pytest.mark.parametrize(
    "message",
    [
        "page-too-wide",
        HEADER + "\n" + "A line of plain text. " * 20 + "https://example.org/" + "x" * 200,
        HEADER + html("<table width=700><td width=700><div style='width:650px'>" + "word " * 99 + "</div></table>"),
    ],
)
def test_a_phone_shows_mail_at_full_size(browser, show, message, flags):
    url = show(message, flags).url
    with browser.new_context(viewport={"width": 390, "height": 800}, is_mobile=True) as phone:
        page = phone.new_page()
        page.goto(url)
        assert page.evaluate("[visualViewport.scale, document.documentElement.scrollWidth]") == [1, 390]
        assert page.evaluate("[...document.querySelectorAll('div')].every(e => e.scrollWidth <= 390)")
        shapes = page.evaluate("[...document.images].map(i => i.width / i.height)")
        assert shapes == pytest.approx([1600 / 500] * (message == "page-too-wide"), rel=0.02)


@MODES
def test_columns_are_scaled_to_a_phone_and_a_picture_that_does_not_load_keeps_its_size(show, flags):
    spacer, logo = "<img src=//a/s width=609 height=1>", "<img src=//a/l width=100 height=40 alt=Logo>"
    table = f"<table width=620><tr><td colspan=2>{spacer}<tr><td width=150>{logo}<td width=460>{'word ' * 99}</table>"
    page = show(HEADER + html(f"<!doctype html>{spacer}{table}"), flags)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator("td:last-child").last.evaluate("cell => cell.getBoundingClientRect().right") <= 390
    assert page.evaluate("[...document.images].map(picture => picture.offsetHeight)") == pytest.approx(
        [1, 1, 40], abs=1
    )


@MODES
@pytest.mark.parametrize(
    "start",
    [
        "<style>html,body{height:100%;overflow:hidden}</style>",
        "<style>.a{height:200px;overflow-y:auto}</style><div class=a>",
        "<div style='position:fixed;inset:0;overflow: auto'>",
        "<div style='position:absolute'>",
        "<table align=left><td>",
        "<details><summary>More</summary>",
        "<style>@media print{p{display:none!important}}</style>",
        "<blockquote>" * 40,
    ],
)
def test_a_browsers_own_print_loses_no_line(show, start, flags):
    text = printed(show(HEADER + html(start + "".join(f"<p>line{number}." for number in range(90))), flags))
    assert [number for number in range(90) if f"line{number}." not in text] == []


def saved(**pages):
    parts = [f"Content-Location: http://a/{name}\n{html(markup)}" for name, markup in pages.items()]
    return mixed(*parts).replace("mixed", "related").replace(HEADER, "")


@MODES
def test_a_framesets_menu_opens_the_saved_page_in_its_target_frame(show, flags):
    frames = "<frameset cols=200,*><frame src=menu><frame name=main src=one></frameset>"
    page = show(saved(top=frames, menu="<base target=main><a href=two>Next</a>", one="First", two="Second"), flags)
    open_pages = "[...document.querySelectorAll('section')].filter(one => one.offsetHeight).map(one => one.innerText)"
    assert page.evaluate(open_pages) == ["Next", "First"]
    page.get_by_role("link", name="Next").click()
    assert page.evaluate(open_pages) == ["Next", "Second"] and page.get_by_text("Second").bounding_box()["x"] > 200
    assert printed(page) == "Next First Second"


def test_the_safe_view_fills_slots_and_keeps_a_shadow_roots_styles_inside(show):
    root = "<style>p{color:#00f}:host{display:block}::slotted(i){color:#0f0}</style><p>to <slot name=a>none</slot> now"
    host = f"<x-y><template shadowmode=open>{root}</p></template><b>Unslotted</b><i slot=a>Rome</i></x-y>"
    page = show(saved(top=f"<style>p{{font-weight:700}}</style><p>Own</p>{host}"), ["--safe"])
    assert page.inner_text("body").split() == ["Own", "to", "Rome", "now"]
    looks = "all => all.map(one => getComputedStyle(one)).map(style => `${style.color} ${style.fontWeight}`)"
    assert page.locator("p,i").evaluate_all(looks) == ["rgb(0, 0, 0) 700", "rgb(0, 0, 255) 400", "rgb(0, 255, 0) 400"]


@MODES
def test_wide_lines_and_tables_print_whole(show, flags):
    cells = "".join(f"<td nowrap width=200>cell {n}." for n in range(14))
    lines = f"<pre>{'log ' * 200}end1</pre><div style='white-space:nowrap'>{'wide ' * 200}end2</div>"
    table = f"<table style='table-layout:fixed;width:2800px'>{cells}</table>"
    text = printed(show(HEADER + html(f"{lines}{table}{'<p>More' * 99}<p>end3"), flags))
    assert [word for word in ("end1", "end2", "13.", "end3") if word not in text] == []


@MODES
@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize(
    "message",
    [
        "page-dark-aware",
        "page-forwarded",
        HEADER + "\nPlain https://example.org/\n> Quoted",
        HEADER + html("<style>@media (prefers-color-scheme:dark){p{color:#eee}}</style><p>Undeclared"),
        HEADER + html("<meta name=color-scheme content='light dark'><p style='color:#222'>No dark rules"),
        HEADER + html("<body bgcolor=black text=white link=yellow><table><td>Cell <a href=http://a/>Link</a></table>"),
    ],
)
def test_text_can_be_read_in_both_colour_schemes(show, message, scheme, flags):
    page = show(message, flags)
    page.emulate_media(color_scheme=scheme)
    assert page.locator("body").evaluate(UNREADABLE) == []


@MODES
def test_an_outlook_mail_starts_on_the_first_sheet_of_paper(show, flags):
    page = show(HEADER + html("<div style='page:WordSection1'>Text</div>"), flags)
    assert page.pdf().count(b"/Type /Page\n") == 1


@MODES
def test_an_attached_message_prints_whole(show, flags):
    assert "Paragraph 119. Paragraph 120." in printed(show("page-forwarded", flags))


@MODES
def test_an_attached_message_and_its_carrier_keep_their_own_styles(show, flags):
    outer = html("<style>p{color:#f00;font-weight:700}.x{font-style:italic}</style><p class=x>Outer")
    inner = html("<style>p{text-transform:uppercase}body{color:#00f}</style><p class=x>Inner")
    page = show(mixed(outer, f"Content-Type: message/rfc822\n\n{HEADER}{inner}"), flags)
    looks = "all => all.map(getComputedStyle).map(s => [s.color, s.fontWeight, s.fontStyle, s.textTransform].join())"
    assert page.locator("p").evaluate_all(looks) == [
        "rgb(255, 0, 0),700,italic,none",
        "rgb(0, 0, 255),400,normal,uppercase",
    ]


@MODES
def test_a_workbook_shows_one_sheet_and_prints_all(show, flags):
    def at(name, markup):
        return f"Content-Location: http://a/{name}\n{html(markup)}"

    main = "<meta name='Excel Workbook Frameset'><link id=shLink href=a><link id=shLink href=b><frameset></frameset>"
    sheets = [at(name, "<table>" + "".join(f"<tr><td>{name}{row}." for row in range(150))) for name in "ab"]
    page = show(mixed(at("main", main), *sheets).replace("mixed", "related").replace(HEADER, ""), flags)
    heights = "[...document.querySelectorAll('section')].map(sheet => sheet.offsetHeight > 0)"
    assert page.evaluate(heights) == [True, False]
    page.get_by_role("link", name="Sheet 2").click()
    assert page.evaluate(heights) == [False, True]
    assert "a149. Sheet 2 b0." in printed(page) and printed(page).endswith("b149.")


@pytest.mark.parametrize("fragment", [[], ["--fragment", "m"]])
@pytest.mark.parametrize("chosen, system", [("dark", "light"), ("auto", "dark"), ("light", "dark"), ("auto", "light")])
@pytest.mark.parametrize(
    "markup",
    [
        "<style>@media (prefers-color-scheme:dark){p{color:#eee}}</style><p>Own rules",
        "<style>:root{color-scheme:light only;--ink:#111}p{color:var(--ink)}</style><p>A <a href=//a>link</a>",
        "<body bgcolor=FFFFFF text=navy link=blue><table bgcolor='#ffc'><td>A <font color=maroon>font</font></table>",
        "<p style='background:#ff0;color:windowtext'>Marked <b style='color:rgb(0,0,200)!important'>Blue</b><p><mark>M",
    ],
)
def test_a_view_has_the_chosen_colours_and_can_be_read(show, markup, chosen, system, fragment):
    page = show(HEADER + html(markup), ["--color-scheme", chosen, *fragment], "view")
    page.emulate_media(color_scheme=system)
    box = page.locator("[data-mhtml=box]")
    assert box.evaluate(UNREADABLE) == []
    is_white = box.evaluate("box => getComputedStyle(box).backgroundColor") == "rgb(255, 255, 255)"
    assert is_white == ("light" == (system if chosen == "auto" else chosen))


def test_text_on_a_picture_keeps_its_colour_in_the_dark(show):
    url = f"data:image/png;base64,{PNG}"
    markup = (
        f"<div style='color:#123'><p style='background:url({url})'>A</p><table background={url}><td><p>B</table><p>C"
    )
    page = show(HEADER + html(markup), ["--color-scheme", "dark"], "view")
    colours = page.locator("p").evaluate_all("all => all.map(p => getComputedStyle(p).color)")
    assert [colour == "rgb(17, 34, 51)" for colour in colours] == [True, True, False]


def test_folded_history_opens_with_a_click(show):
    reply = "<div><p>New</p><p><b>From:</b> a@x<br>To: b@x<br><b>Sent:</b> Monday</p></div><p>Old"
    page = show(HEADER + html(reply), ["--fold-quotes"], "view")
    assert page.inner_text("body").split() == ["New", "Quoted", "text"]
    page.click("summary")
    assert page.inner_text("body").split()[-2:] == ["Monday", "Old"]
