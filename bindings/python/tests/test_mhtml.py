import ast
import gzip
import pickle
import plistlib
import re
import shutil
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path

import pytest

import mhtml

PACKAGE = Path(__file__).parents[1]
SAMPLES = PACKAGE.parents[1] / "samples"
NEWSLETTER = SAMPLES / "newsletter.eml"


def test_bytes_and_paths_give_the_same_message():
    sources = [NEWSLETTER, str(NEWSLETTER), NEWSLETTER.read_bytes(), bytearray(NEWSLETTER.read_bytes())]
    for message in map(mhtml.parse, sources):
        assert message.headers.from_ == ["Hafenbüro <news@example.org>"]
        assert [part.id for part in message.parts()] == ["TEXT", "1", "1.1", "1.2", "1.2.1", "1.2.2", "2"]
        assert message.body("1.2.2") == message.body("cid:harbour@example.org")
        assert message.body("1.2.2").startswith(b"\x89PNG")


def test_links_follow_the_level():
    broken = SAMPLES / "broken.eml"
    assert [(link.target, link.rule) for link in mhtml.parse(broken).links()] == [
        ("2", "tidied-id"),
        ("3", "file-name"),
    ]
    assert [link.status for link in mhtml.parse(broken, match="strict").links()] == ["missing", "missing"]


def test_check_then_repair():
    message = mhtml.parse(SAMPLES / "broken.eml")
    assert [(finding.code, finding.line) for finding in message.check()] == [
        ("tolerant-match", 6),
        ("tolerant-match", 7),
    ]
    repaired = message.repair(fix=["cid"])
    assert repaired.changes[0].kind == "content-id"
    assert mhtml.parse(repaired.data).check() == []
    assert repr(mhtml.parse(b"To: a\n\nx").defects()) == "[Defect(code='lf-line-ends', part='1', offset=5)]"


def test_html_and_safe_view():
    message = mhtml.parse(NEWSLETTER)
    assert '<img class="banner" src="data:image/png;base64,' in message.to_html()
    assert "tracker" not in message.to_html(safe=True)
    view = message.safe_view(part_url=lambda part: f"/p/{part.id}", remote_url=lambda url: "/proxy", fragment="m")
    assert 'class="m-banner" src="/p/1.2.2"' in view.html and 'src="/proxy"' in view.html
    assert (view.blocked, view.attachments[0].name) == ([], "timetable.csv")


def test_exceptions():
    with pytest.raises(mhtml.NotAMessageError, match="index.html: .*plain HTML") as raised:
        mhtml.parse(SAMPLES / "site/index.html")
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), mhtml.Error)
    with pytest.raises(mhtml.LimitError, match="limit of 2"):
        mhtml.parse(NEWSLETTER, limits={"max-parts": 2})
    with pytest.raises(FileNotFoundError, match="absent"):
        mhtml.parse("absent")
    with pytest.raises(ValueError, match="strict, compatible, loose"):
        mhtml.parse(NEWSLETTER, match="lax")
    with pytest.raises(TypeError):
        mhtml.parse(1)
    with pytest.raises(KeyError):
        mhtml.parse(NEWSLETTER).body("9")
    with pytest.raises(ZeroDivisionError):
        mhtml.parse(NEWSLETTER).safe_view(part_url=lambda part: 1 / 0)


def test_other_threads_run_during_a_call():
    message = mhtml.parse(b"Content-Type: text/html\n\n" + b"<p style='color:red'>text</p>" * 100_000)
    results = []
    worker = threading.Thread(target=lambda: results.append(message.to_html(safe=True)))
    interval = sys.getswitchinterval()
    # Now the worker keeps the GIL until it gives it up.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        ran_meanwhile = not results
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_meanwhile and results


def test_the_stubs_name_what_the_module_has():
    stubs = ast.parse((Path(mhtml.__file__).parent / "_native.pyi").read_text())
    classes = [node for node in stubs.body if isinstance(node, ast.ClassDef)]
    functions = [node.name for node in stubs.body if isinstance(node, ast.FunctionDef)]
    assert {node.name for node in classes} | {*functions, "__version__"} == set(mhtml.__all__)
    for node in classes:
        members = {
            getattr(item, "name", None) or item.target.id for item in node.body if not isinstance(item, ast.Expr)
        } - {"__new__"}
        assert members == {name for name in vars(getattr(mhtml, node.name)) if not name.startswith("_")}


def test_the_readme_sample(monkeypatch, capsys, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (PACKAGE / "README.md").read_text(), re.S)[1])
    assert "cid:harbour@example.org matched 1.2.2" in capsys.readouterr().out


def test_every_header_field():
    message = mhtml.parse(
        b'Bcc: "M\xc3\xbcller, P" <p@example.org>\nX-A: =?utf-8?q?=C3=A9?=\n'
        b"List-Id: <l.example.org>\nReferences: <r@x>\nFrom: a@example.org\n\n"
    )
    assert (message.header("x-a"), message.fields()[1].raw.strip()) == ("é", b"=?utf-8?q?=C3=A9?=")
    assert [(one.name, one.address) for one in message.addresses("bcc")] == [("Müller, P", "p@example.org")]
    assert (message.headers.mailing_list.id, message.headers.references) == ("l.example.org", ["r@x"])
    assert mhtml.parse(NEWSLETTER).fields("1.2.2")[0].value == "image/png"


def test_other_formats_in_and_out(tmp_path):
    page = {"WebResourceData": b"<h1>Hi", "WebResourceMIMEType": "text/html", "WebResourceURL": "http://example.org/"}
    message = mhtml.parse(plistlib.dumps({"WebMainResource": page}, fmt=plistlib.FMT_BINARY))
    assert message.text().strip() == "Hi" and "# Hi" in message.to_markdown() and "Hi" in message.to_text()
    assert gzip.decompress(message.to_warc()).startswith(b"WARC/1.1") and message.to_pdf().startswith(b"%PDF")
    mhtml.parse(NEWSLETTER).write_folder(tmp_path / "out")
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".html", ".png", ".csv"}


def test_reading_a_folder_goes_on_after_a_failure(tmp_path):
    for name, data in [("a.dat", b"\x78\x9f\x3e\x22"), ("b.txt", b"no mail"), ("Trash/cur/1:2,S", b"To: a\n\nx")]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    items = mhtml.read(tmp_path)
    with pytest.raises(mhtml.Error, match="a.dat"):
        next(items)
    assert [(item.folder, item.flags) for item in items] == [(["Trash"], ["deleted"])]
    assert len(list(mhtml.read(gzip.compress((SAMPLES / "mailbox.mbox").read_bytes())))) == 3
    with pytest.raises(FileNotFoundError):
        mhtml.read(tmp_path / "absent")


def test_writing_mail():
    message, date = mhtml.parse(NEWSLETTER), datetime(2026, 1, 6, 1, 2, 3, 456, tzinfo=UTC)
    reply = mhtml.parse(
        message.reply("b@example.org", "Thanks!", all=True, attachments=[("a.txt", b"a")], date=date).data
    )
    assert (reply.text(quotes=False), reply.headers.cc) == ("Thanks!", ["reader@example.org"])
    assert (reply.headers.date[:19], reply.attachments()[0].name) == ("2026-01-06T01:02:03", "a.txt")
    assert mhtml.parse(message.forward("b@example.org", ["c@example.org"])).attachments()[0].name == "timetable.csv"
    packed = mhtml.pack(html="<img src=a.png><img src=b.png>", parts={"a.png": message.body("1.2.2")})
    assert [link.status for link in mhtml.parse(packed.data).links()][0] == "matched"
    assert [omission.link for omission in packed.omissions] == ["b.png"]


def test_the_policy():
    policy = mhtml.Policy((SAMPLES / "policy.toml").read_text())
    outcome = policy.apply(NEWSLETTER.read_bytes(), recipients="a@example.org")
    assert outcome.done == ["block-remote"] and b"tracker" not in outcome.data
    assert policy.apply(NEWSLETTER.read_bytes(), sender="a@partner.example").done == []
    with pytest.raises(ValueError, match="did you mean"):
        mhtml.Policy("action = {}")
