"""The samples in the manual that need other programs. tests/suite/docs.rs runs the rest."""

import os
import pty
import shlex
import shutil
import subprocess
import urllib.request

from conftest import MHTML, PROJECT, SAMPLES, doc_blocks, free_port, serving, wait_for


def test_the_examples_run_as_documented(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    pages = ["README.md", "docs/archives.md", "docs/mail-clients.md"]
    lines = [line for page in pages for block in doc_blocks(page, "sh") for line in block.splitlines()]
    # .ci/run has run the tests. That has built the examples too, without optimization.
    commands = [shlex.split(line.replace("--release ", ""))[2:] for line in lines if line != "cargo test"]
    convert, archive, viewer = (["cargo", "run", "--manifest-path", PROJECT / "Cargo.toml", *c] for c in commands)
    subprocess.run(convert, cwd=tmp_path, check=True)
    assert "Harbour news" in (tmp_path / "newsletter.html").read_text()
    subprocess.run(archive, cwd=tmp_path, check=True)
    assert (tmp_path / "example-archive/Boats for hire/index.html").is_file()
    port = free_port()
    with serving([*viewer[:-1], str(port)], port, cwd=tmp_path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"Boats for hire" in opener.open(f"http://127.0.0.1:{port}/").read()
    first = ["cargo", "run", "--example", "convert", "--", SAMPLES / "broken.eml"]
    assert b"data:image/png" in subprocess.check_output(first, cwd=PROJECT)


def test_the_neomutt_macro_opens_the_safe_view(tmp_path):
    (tmp_path / ".cache").mkdir()
    (tmp_path / "muttrc").write_text(doc_blocks("docs/mail-clients.md", "muttrc")[0] + f"set folder={tmp_path}\n")
    (tmp_path / "xdg-open").write_text('#!/bin/sh\nmv "$1" ~/opened.html\n')
    (tmp_path / "xdg-open").chmod(0o755)
    shutil.copy(SAMPLES / "mailbox.mbox", tmp_path)
    environment = {"HOME": str(tmp_path), "TERM": "xterm", "PATH": f"{tmp_path}:{MHTML.parent}:{os.environ['PATH']}"}
    command = ["neomutt", "-n", "-F", "muttrc", "-R", "-f", "mailbox.mbox", "-e", "push H"]
    _, terminal = pty.openpty()
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdin=terminal, stdout=terminal) as neomutt:
        try:
            wait_for((tmp_path / "opened.html").exists)
        finally:
            neomutt.kill()
    page = (tmp_path / "opened.html").read_text()
    assert "data:image/png" in page and "tracker" not in page


def test_colour_and_progress_need_a_terminal(tmp_path):
    def on_terminal(*arguments, **variables):
        reader, terminal = pty.openpty()
        subprocess.run([MHTML, *arguments], stderr=terminal, env={"TERM": "xterm", **variables})
        return os.read(reader, 1 << 16)

    assert b"\x1b[" in on_terminal("parts", "absent")
    assert b"\x1b[" not in on_terminal("parts", "absent", NO_COLOR="1")
    assert b" left" in on_terminal("convert", SAMPLES / "mailbox.mbox", "-o", tmp_path / "out")
