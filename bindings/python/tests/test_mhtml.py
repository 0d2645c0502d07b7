import ast
import json
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from dask.distributed import LocalCluster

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
        }
        assert members == {name for name in vars(getattr(mhtml, node.name)) if not name.startswith("_")}


def test_the_readme_sample(monkeypatch, capsys):
    monkeypatch.chdir(SAMPLES.parent)
    exec(re.search(r"```python\n(.*?)```", (PACKAGE / "README.md").read_text(), re.S)[1])
    assert "cid:harbour@example.org matched 1.2.2" in capsys.readouterr().out


def test_dask_merges_the_reports_of_two_workers():
    command = [sys.executable, PACKAGE / "examples/dask_report.py", SAMPLES]
    with LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster:
        report = json.loads(subprocess.check_output([*command, "--scheduler", cluster.scheduler_address]))
        assert sum(cluster.get_client().run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert (report["messages"], report["findings"]["tolerant-match"], report["links"]["remote"]) == (8, 4, 2)
    assert json.loads(subprocess.check_output(command)) == report
