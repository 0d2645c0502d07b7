"""Small mails whose cost could grow faster than their size are answered, or refused by name, in bounded memory."""

import subprocess

import pytest
from conftest import MHTML

ATTRIBUTES = "align alt bgcolor border class color dir face height lang size title valign width"
POLICY = '[actions]\nsanitize = true\nblock-remote = true\n[[rule]]\non = ["missing-part"]\naction = "mark"\n'


def part(media_type, body, content_id="none"):
    return f"Content-Type: {media_type}\nContent-ID: <{content_id}>\n\n{body}"


def related(*parts, fields=""):
    body = "".join(f"--b\n{part}\n" for part in parts)
    return f"Content-Type: multipart/related; boundary=b\n{fields}\n{body}--b--\n"


def reopened_tags(count):
    return part("text/html", "<p>" + "".join(f"<{tag} {ATTRIBUTES}>" for tag in "bius" * 3) + "<p>x" * count)


def shared_stylesheet(count):
    pages = [part("text/html", "<link rel=stylesheet href=cid:s><p>x", f"f{number}") for number in range(count)]
    return related(*pages, part("text/css", "".join(f".a{number}{{color:red}}\n" for number in range(10 * count)), "s"))


def long_outer_location(count):
    pictures = [part("image/png", "x")] * count
    return related(part("text/html", "<p>x"), *pictures, fields=f"Content-Location: x:{'a' * 100 * count}\n")


def many_page_headers(count):
    return related(
        part("text/html", "<style>@page{mso-header:url(cid:h)}</style><p>x"),
        part("text/html", "<div style=mso-element:header><v:imagedata src=cid:i></div>" * count, "h"),
        part("image/png", "x", "i"),
    )


def run(command, message, folder, mebibytes):
    (folder / "policy.toml").write_text(POLICY)
    (folder / "mail.eml").write_text(f"To: a@example.org\nMIME-Version: 1.0\n{message}")
    line = f"ulimit -d {mebibytes << 10}; exec '{MHTML}' {command} < mail.eml > out"
    return subprocess.run(["sh", "-c", line], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("command", ["convert -", "convert --safe -", "check -", "filter --config policy.toml"])
@pytest.mark.parametrize("times", [1, 10])
@pytest.mark.parametrize(
    "shape, count",
    [(reopened_tags, 100_000), (shared_stylesheet, 1000), (long_outer_location, 5000), (many_page_headers, 10_000)],
)
def test_a_costly_shape_is_answered_or_refused(shape, count, times, command, tmp_path):
    result = run(command, shape(count * times), tmp_path, 512)
    assert result.returncode in (0, 1) or (result.returncode == 2 and "--max-" in result.stderr), result.stderr


@pytest.mark.parametrize("command", ["convert -", "convert --safe -", "filter --config policy.toml"])
def test_a_large_honest_page_converts(command, tmp_path):
    rows = "".join(f"<tr><td style='color:red'>{number}<td><b>Ann</b><td>line\n" for number in range(100_000))
    result = run(command, part("text/html", f"<table>{rows}"), tmp_path, 100)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "out").read_text().replace("=\n", "").count("<b>Ann</b>") == 100_000
