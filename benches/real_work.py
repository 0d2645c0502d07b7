"""What people wait for: folders of real saved pages, and a Maildir of real mail."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from timing import MHTML, PROJECT, Command, convert, in_own_folders, side_by_side

MARKDOWN_PEER: str = "html-to-markdown==3.21.2"
NOTMUCH_NEW: str = 'printf "[database]\\npath=$PWD\\nmail_root=$1\\n" > config; notmuch --config=config new'


def make_pages(shared: Path, folder: Path, are_distinct: bool) -> None:
    """The index reads only one of several equal files. A field of its own makes each copy distinct."""
    folder.mkdir(parents=True)
    for path in (path for kind in ("chrome", "ie", "word") for path in (shared / "corpus" / kind).iterdir()):
        first, rest = path.read_bytes().split(b"MIME-Version:", 1)
        line_end = b"\r\n" if rest.split(b"\n", 1)[0].endswith(b"\r") else b"\n"
        for copy in range(10):
            field = b"X-Copy: %d%s" % (copy, line_end) if are_distinct else b""
            (folder / f"{copy}-{path.name}").write_bytes(first + field + b"MIME-Version:" + rest)


def with_new_ids(mail: bytes, copy: int) -> bytes:
    """Each copy has conversations of its own. A Maildir has no `From ` lines."""
    header, body = re.sub(rb"\AFrom .*\n", b"", mail).split(b"\n\n", 1)
    fields = rb"(?im)^(?:Message-ID|In-Reply-To|References):.*(?:\n[ \t].*)*"
    return re.sub(fields, lambda field: field[0].replace(b"<", b"<%d." % copy), header) + b"\n\n" + body


def make_maildir(shared: Path, folder: Path) -> None:
    for name in ("cur", "new", "tmp"):
        (folder / name).mkdir(parents=True)
    with zipfile.ZipFile(shared / "real-mail/mail.zip") as mails:
        for number, name in enumerate(mails.namelist()):
            for copy in range(4):
                (folder / f"cur/{copy}.{number}.bench:2,S").write_bytes(with_new_ids(mails.read(name), copy))


def print_row(work: str, took: dict[str, float]) -> None:
    (_, ours), (peer, theirs) = took.items()
    cells = [f"{time * 1e3:.1f} ms" if time < 0.1 else f"{time:.2f} s" for time in (ours, theirs)]
    print(f"| {work} | {cells[0]} | {peer}: {cells[1]} | {theirs / ours:.1f} |", flush=True)


def saved_pages(shared: Path, peers: Path, scratch: Path) -> None:
    python, each = peers / "markdown/bin/python", 'ls "$1" | xargs -P 2 -I {} "$2" "$1/{}" {}.html'
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", peers / "markdown"], check=True)
    subprocess.run([python, "-m", "pip", "install", "-qq", MARKDOWN_PEER], check=True)
    for kind in ("equal", "distinct"):
        pages = scratch / kind
        make_pages(shared, pages, kind == "distinct")
        to_html: dict[str, Command] = {
            "mhtml": convert(pages),
            "monolith": ["sh", "-c", each, "sh", pages, peers / "run/monolith"],
        }
        to_markdown: dict[str, Command] = {
            "mhtml": convert(pages, "--to", "markdown"),
            "html-to-markdown": [python, PROJECT / "benches/markdown_peer.py", pages],
        }
        for target, commands in [("an archive", to_html), ("Markdown", to_markdown)]:
            print_row(f"Saved pages to {target}, {kind} copies", side_by_side(commands, scratch / "empty", 5))


def real_mail(shared: Path, scratch: Path) -> None:
    maildir = scratch / "Maildir"
    make_maildir(shared, maildir)
    commands: dict[str, Command] = {"mhtml": convert(maildir), "notmuch": ["sh", "-c", NOTMUCH_NEW, "sh", maildir]}
    print_row("A Maildir to an archive", in_own_folders(commands, scratch, 3))
    for kind, query in [("word", '"razor"'), ("phrase", '"free software"')]:
        commands = {
            "mhtml": [MHTML, "search", query, scratch / "mhtml-0/out"],
            "notmuch": ["notmuch", f"--config={scratch}/notmuch-0/config", "search", query],
        }
        print_row(f"A {kind} in that archive: `{query}`", side_by_side(commands, scratch / "empty", 11))


def real_work(shared: Path, work: Path) -> None:
    scratch = work / "real-work"
    shutil.rmtree(scratch, ignore_errors=True)
    print("| Work | mhtml | Other | Times as fast |\n|---|---|---|---|")
    saved_pages(shared, work / "peers", scratch)
    real_mail(shared, scratch)
