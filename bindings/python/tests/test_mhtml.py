import ast
import gzip
import io
import pickle
import plistlib
import re
import shutil
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest

import mhtml

PACKAGE = Path(__file__).parents[1]
SAMPLES = PACKAGE.parents[1] / "samples"
NEWSLETTER = SAMPLES / "newsletter.eml"


def test_bytes_and_paths_give_the_same_message():
    sources = [NEWSLETTER, str(NEWSLETTER), NEWSLETTER.read_bytes(), bytearray(NEWSLETTER.read_bytes())]
    sources.append(io.BytesIO(NEWSLETTER.read_bytes()))
    for message in map(mhtml.parse, sources):
        assert [str(one) for one in message.headers.from_] == ["Hafenbüro <news@example.org>"]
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
    assert mhtml.parse(b"To: a\n\nx").defects()[0].to_dict() == {
        "code": "lf-line-ends",
        "part": "1",
        "offset": 5,
        "severity": "note",
    }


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
    with pytest.raises(TypeError, match="binary mode"):
        mhtml.parse(io.StringIO("To: a\n\n"))
    with pytest.raises(mhtml.MailboxError, match="mailbox.mbox.*mhtml.read"):
        mhtml.parse(SAMPLES / "mailbox.mbox")
    with pytest.raises(mhtml.MailboxError):
        mhtml.parse(gzip.compress((SAMPLES / "mailbox.mbox").read_bytes()))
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
    assert {node.name for node in classes} | set(functions) == public(mhtml._native)
    for node in classes:
        members = {item.name for item in node.body if isinstance(item, ast.FunctionDef) and item.name[0] != "_"}
        assert members == public(getattr(mhtml._native, node.name))


def public(holder):
    return {name for name in vars(holder) if not name.startswith("_")}


def test_the_readme_samples(monkeypatch, capsys, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    for sample in re.findall(r"```python\n(.*?)```", (PACKAGE / "README.md").read_text(), re.S):
        exec(sample, {})
    assert re.search("cid:harbour@example.org matched 1.2.2.*subject", capsys.readouterr().out, re.S)


def test_everything_crosses_between_processes():
    message, policy = mhtml.parse(NEWSLETTER, match="strict"), mhtml.Policy("actions.block-remote = true")
    item = next(mhtml.read(SAMPLES / "mailbox.mbox"))
    results = [message.safe_view(), message.parts(), message.links(), message.fields(), message.repair(), item]
    assert pickle.loads(pickle.dumps(results)) == results
    with ProcessPoolExecutor(2) as pool:
        assert pool.submit(mhtml.parse, item).result().headers == mhtml.parse(item).headers
        assert pool.submit(message.to_dict).result() == message.to_dict()
        assert pool.submit(policy.apply, NEWSLETTER.read_bytes()).result().done == ["block-remote"]


def test_attachments_have_safe_names_and_messages_open():
    files = [("../../a.txt", b"1"), ("../../a.txt", b"2"), ("CON", b"3")]
    forward = mhtml.parse(mhtml.parse(NEWSLETTER).forward("a@x.org", "b@x.org", attachments=files, quote=False))
    names = [file.safe_name for file in forward.attachments()]
    assert len(set(names)) == 5 and not any("/" in name or name.startswith(".") or name == "CON" for name in names)
    assert forward.open(forward.attachments()[0]).headers.subject == "Harbour news for January"


def test_conversations():
    first, other = mhtml.parse(NEWSLETTER), mhtml.parse(b"Subject: Other\nDate: 1 Jan 2020 00:00 +0000\n\n")
    reply = mhtml.parse(first.reply("b@example.org", subject="Changed", bcc="log@example.org").data)
    assert mhtml.conversations([reply, first, other]) == [[other], [first, reply]]


def test_imap_fetches_only_what_is_needed():
    class Connection:
        def uid(self, command, uid, item):
            return "OK", {
                "(BODYSTRUCTURE)": [
                    (
                        b'1 (UID 7 BODYSTRUCTURE (("text" "plain" NIL NIL NIL "7bit" 2 1)("video" "mp4" ("name" {5}',
                        b"a.mp4",
                    ),
                    b') NIL NIL "base64" 4000) "mixed" ("boundary" "b")))',
                ],
                "(BODY.PEEK[HEADER])": [(b"1 (BODY[HEADER] {9}", b"To: a\r\n\r\n"), b")"],
                "(BODY.PEEK[1])": [b'1 (BODY[1] "Hi")'],
                "(BODY.PEEK[2])": [(b"1 (BODY[2] {4}", b"Q0FU"), b")"],
            }[item]

    mail = mhtml.ImapMessage.fetch(Connection(), 7)
    message = pickle.loads(pickle.dumps(mail.message()))
    assert (message.text().strip(), message.attachments()[0].name, message.parts()[-1].is_absent) == (
        "Hi",
        "a.mp4",
        True,
    )
    mail.fetch_part(Connection(), 7, "2")
    assert mail.message().body("2") == b"CAT"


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
    with pytest.warns(mhtml.UnreadWarning) as told:
        assert [(item.folder, item.flags, item.marks) for item in mhtml.read(tmp_path)] == [
            (["Trash"], ["deleted"], ["seen"])
        ]
    assert [re.search(r"\w\.(dat|txt)", str(one.message))[0] for one in told] == ["a.dat", "b.txt"]
    errors = []
    assert len(list(mhtml.rows(tmp_path, on_error=errors.append))) == 1
    assert [type(error) for error in errors] == [mhtml.Error, mhtml.NotAMessageError]
    with (SAMPLES / "mailbox.mbox").open("rb") as file:
        assert [row["date"].tzinfo for row in mhtml.rows(file)] == [UTC] * 3
    assert len(list(mhtml.read(gzip.compress((SAMPLES / "mailbox.mbox").read_bytes())))) == 3
    with pytest.raises(FileNotFoundError):
        mhtml.read(tmp_path / "absent")


def test_writing_mail():
    message, date = mhtml.parse(NEWSLETTER), datetime(2026, 1, 6, 1, 2, 3, 456, tzinfo=UTC)
    reply = mhtml.parse(
        message.reply("b@example.org", "Thanks!", all=True, attachments=[("a.txt", b"a")], date=date).data
    )
    assert (reply.text(quotes=False), reply.headers.cc[0].address) == ("Thanks!", "reader@example.org")
    assert (reply.headers.date, reply.attachments()[0].name) == (date.replace(microsecond=0), "a.txt")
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
