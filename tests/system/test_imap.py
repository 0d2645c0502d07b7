"""Dovecot on loopback: examples/imap.rs shows a partly fetched mail as the whole, and our Maildir is read."""

import imaplib
import json
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import FAULTS, PROJECT, SAMPLES, free_port, mhtml, serving

CORPUS = PROJECT.parent / "shared/corpus"
MAILS = [*SAMPLES.glob("*.eml"), *FAULTS.glob("page-*.eml"), *CORPUS.glob("*/*.eml")]
# A server tells only a file's encoded size.
SIZE = re.compile(r"[\d.]+ (bytes|kB|MB)\)</div>")
CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = no
mail_location = maildir:{folder}/mail
passdb {{
  driver = static
  args = password=secret
}}
userdb {{
  driver = static
  args = uid=nobody gid=nogroup home={folder}/mail
}}
service imap-login {{
  inet_listener imap {{
    port = {port}
  }}
}}
"""


@pytest.fixture(scope="module")
def server():
    with dovecot(Path.mkdir) as client:
        yield client


@contextmanager
def dovecot(make_maildir):
    # The user nobody cannot get into pytest's folders.
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        folder.chmod(0o755)
        make_maildir(folder / "mail")
        subprocess.run(["chown", "-R", "nobody:nogroup", folder / "mail"], check=True)
        (folder / "conf").write_text(CONFIGURATION.format(folder=folder, port=port))
        with serving(["dovecot", "-F", "-c", folder / "conf"], port) as process:
            with imaplib.IMAP4("127.0.0.1", port) as client:
                client.login("ada", "secret")
                yield client
            process.terminate()
            process.wait()


def view_from(server, mail):
    """The view, the sections that were fetched, and the attachments."""
    server.append("INBOX", None, None, mail)
    number = server.select("INBOX")[1][0].decode()
    command = [PROJECT / "target/debug/examples/imap", f"127.0.0.1:{server.port}", "ada", number]
    ran = subprocess.run(command, env={"IMAP_PASSWORD": "secret"}, capture_output=True, check=True)
    told = ran.stderr.decode()
    return (
        ran.stdout.decode(),
        re.findall("fetching (.*)", told),
        dict(re.findall(r"attachment (\S+): .*, (\d+) b", told)),
    )


@pytest.mark.parametrize("path", sorted(MAILS), ids=lambda path: path.name)
def test_the_view_is_that_of_the_whole_mail_and_no_attachment_is_fetched(server, path):
    mail = imaplib.MapCRLF.sub(b"\r\n", path.read_bytes())
    whole = json.loads(mhtml("view", "-", "--json", "--part-url", "/parts/{id}", input=mail))
    html, fetched, sizes = view_from(server, mail)
    assert SIZE.sub("", html) == SIZE.sub("", whole["html"])
    assert list(sizes) == [file["part"] for file in whole["attachments"]]
    for file in whole["attachments"]:
        assert int(sizes[file["part"]]) == pytest.approx(file["size"], rel=0.1, abs=40)
        # The view shows what is in these.
        assert file["part"] not in fetched or re.search("tnef|calendar|tiff|pkcs7-mime|message/", file["media_type"])


def test_on_damaged_mail_the_ids_are_the_servers(server):
    html, fetched, _ = view_from(server, (FAULTS / "doubled-boundary.eml").read_bytes())
    assert fetched[-2:] == ["3", "4"] and re.findall(">(one|two|three)", html) == ["one", "two", "three"]


def test_dovecot_reads_our_maildir_with_its_folders_and_marks(tmp_path):
    mail = (SAMPLES / "newsletter.eml").read_bytes()
    for name in ("cur/1:2,FS", ".Entw&APw-rfe.Alt/cur/2:2,RS"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(mail)
    with dovecot(lambda out: mhtml("convert", tmp_path, "--to", "maildir", "-o", out)) as client:
        assert {line.split()[-1].strip(b'"') for line in client.list()[1]} == {
            b"INBOX",
            b"Entw&APw-rfe",
            b"Entw&APw-rfe.Alt",
        }
        for folder, flags in [
            ("INBOX", {rb"\Flagged", rb"\Seen"}),
            ("Entw&APw-rfe.Alt", {rb"\Answered", rb"\Seen", rb"\Draft"}),
        ]:
            assert client.select(folder)[1] == [b"1"]
            facts, body = client.fetch("1", "(FLAGS BODY.PEEK[])")[1][0]
            assert set(imaplib.ParseFlags(facts)) - {rb"\Recent"} == flags
            assert body.splitlines() == mail.splitlines()
