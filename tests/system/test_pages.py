"""Converted pages in Chromium: under hostile CSS, on a phone, in dark mode and on paper."""

import pytest
from conftest import FAULTS, mhtml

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

    def convert_and_open(message, flags):
        source = message.encode() if "\n" in message else (FAULTS / f"{message}.eml").read_bytes()
        (tmp_path / "page.html").write_bytes(mhtml("convert", "-", *flags, input=source))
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
