import io
import os
import re
import signal
import subprocess
import sys
import threading
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest
from dask.distributed import LocalCluster

import mhtml

PACKAGE = Path(__file__).parents[1]
SAMPLES = PACKAGE.parents[1] / "samples"


def files_in(folder):
    """Without an archive's own records, which tell how it came about."""
    files = (path for path in folder.rglob("*") if path.is_file() and "_archive" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_progress_reaches_the_end_and_tells_of_failures(tmp_path):
    seen = []
    summary = mhtml.convert([SAMPLES, tmp_path / "absent"], tmp_path / "out", to="markdown", progress=seen.append)
    assert (summary.converted, summary.failed) == (8, 1) and seen[-1].done == seen[-1].total > 0
    assert ["absent" in now.failure for now in seen if now.failure] == [True]
    assert mhtml.convert(SAMPLES, tmp_path / "out", to="markdown").unchanged == 8
    assert sum(mhtml.convert(SAMPLES, tmp_path / "none", person="nobody").left_out.values()) == 8


def test_an_exception_or_ctrl_c_stops_a_run(tmp_path):
    with pytest.raises(ZeroDivisionError):
        mhtml.convert(SAMPLES, tmp_path / "out", progress=lambda now: 1 / 0)
    # A shell starts a background job with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.mkfifo(tmp_path / "pipe")

    def interrupt_then_write():
        with (tmp_path / "pipe").open("wb") as pipe:
            signal.raise_signal(signal.SIGINT)
            pipe.write((SAMPLES / "mailbox.mbox").read_bytes())

    threading.Thread(target=interrupt_then_write).start()
    with pytest.raises(KeyboardInterrupt):
        mhtml.convert(tmp_path / "pipe", tmp_path / "out", jobs=1)
    assert list((tmp_path / "out").rglob("*.html")) == []


def test_dask_makes_the_archive_that_one_process_does(tmp_path):
    command = [sys.executable, PACKAGE / "examples/dask_archive.py", SAMPLES, "-o", tmp_path / "dask"]
    with LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster:
        assert b"8 converted" in subprocess.check_output([*command, "--scheduler", cluster.scheduler_address])
    mhtml.convert(SAMPLES.resolve(), tmp_path / "whole")
    assert files_in(tmp_path / "dask") == files_in(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dask", "whole"]


def test_dask_splits_one_mailbox_and_then_does_only_what_is_new(tmp_path):
    def run(count):
        mails = (f"From a Mon Jan  5 10:00:00 2026\nSubject: {one}\n\n{'text ' * 2000}\n\n" for one in range(count))
        (tmp_path / "in/all.mbox").write_text("".join(mails))
        command = [sys.executable, PACKAGE / "examples/dask_archive.py", tmp_path / "in", "-o", tmp_path / "out"]
        done = subprocess.run([*command, "--scheduler", cluster.scheduler_address], capture_output=True, text=True)
        return done.returncode, [int(new) for new in re.findall(r"(\d+) messages", done.stdout)], done.stderr

    (tmp_path / "in").mkdir()
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        status, shares, _ = run(40)
        assert (status, sum(shares)) == (0, 40) and max(shares) < 30
        assert all(cluster.get_client().run(lambda dask_worker: dask_worker.state.executed_count).values())
        assert mhtml.verify(tmp_path / "out", tmp_path / "in") == []
        (tmp_path / "in/damaged.dat").write_bytes(b"\x78\x9f\x3e\x22")
        status, shares, errors = run(43)
        assert (status, sum(shares)) == (1, 3) and "damaged.dat" in errors
    assert ["damaged.dat" in problem for problem in mhtml.verify(tmp_path / "out", tmp_path / "in")] == [True]


def test_search_reads_documents_and_a_query_or_a_list_selects(tmp_path):
    document, mail = io.BytesIO(), EmailMessage()
    with zipfile.ZipFile(document, "w") as archive:
        archive.writestr("mimetype", "")
        archive.writestr("content.xml", "<text:p>Tide tables</text:p>")
    mail["From"], mail["Subject"], mail["Message-ID"] = "a@example.org", "Tides", "<1@example.org>"
    mail.add_attachment(document.getvalue(), "application", "octet-stream", filename="a.odt")
    (tmp_path / "a.eml").write_bytes(bytes(mail))
    (tmp_path / "list").write_text("1@example.org\nabsent@example.org")
    inputs = [tmp_path / "a.eml", SAMPLES / "mailbox.mbox"]
    assert mhtml.convert(inputs, tmp_path / "out", query='"tide tables"').left_out == {"query": 3}
    for source in (inputs, tmp_path / "out"):
        assert [hit["subject"] for hit in mhtml.search('"tide tables"', source)] == ["Tides"]
    summary = mhtml.convert(inputs, tmp_path / "a.jsonl", except_=tmp_path / "list", left_out=tmp_path / "left.csv")
    assert (summary.converted, summary.not_found) == (3, ["absent@example.org"])
    assert "Tides" in (tmp_path / "left.csv").read_text()
    with pytest.raises(ValueError, match="form: is no field"):
        mhtml.search("form:ann", inputs)
    with pytest.raises(OSError, match="absent"):
        mhtml.search("ferry", [*inputs, tmp_path / "absent"])
