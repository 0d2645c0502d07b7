"""Every reply and forward is legal mail, with Python's `email` as the judge."""

import email
import email.policy
import subprocess

import pytest
from conftest import MHTML, PROJECT, SAMPLES

SHARED = PROJECT.parent / "shared"
MAIL = [*SAMPLES.glob("*.eml"), *SHARED.glob("corpus/mail-*/*"), *SHARED.glob("formats/*.msg")]


def own_parts(message):
    """Without those inside an attached message, whose faults are its sender's."""
    yield message
    if message.get_content_maintype() == "multipart":
        for part in message.iter_parts():
            yield from own_parts(part)


def faults(mail):
    yield from (f"a line of {len(line)}" for line in mail.split(b"\r\n") if len(line) > 998)
    yield from (repr(octet) for octet in (b"\0", b"\r", b"\n") if octet in mail.replace(b"\r\n", b""))
    message = email.message_from_bytes(mail, policy=email.policy.SMTP)
    for name in ("From", "To", "Cc"):
        yield from (one for one in getattr(message[name], "addresses", []) if not one.domain.isascii())
    for part in own_parts(message):
        yield from part.defects
        yield from (f"{name}: {defect!r}" for name, value in part.items() for defect in value.defects)
        if part.get_content_maintype() == "text" and part.get_content_subtype() not in ("html", "xml"):
            if not (part.get_payload(decode=True).isascii() or part.get_content_charset()):
                yield f"{part.get_filename()} has no charset"
    if not mail.isascii() and message["Content-Transfer-Encoding"] != "8bit":
        yield "8 bits are not declared"


@pytest.mark.parametrize("command", [["reply", "--all"], ["forward"], ["forward", "--no-quote"]], ids=" ".join)
def test_what_we_write_is_legal(command, tmp_path):
    (tmp_path / "Grüße.txt").write_text("Grüße " * 400)
    own = ["--from", "Bö <bo@bücher.example>", "--to", "cy@example.org", "--body", tmp_path / "Grüße.txt"]
    found, written = {}, 0
    for path in MAIL:
        run = subprocess.run([MHTML, *command, path, *own, "--attach", own[-1]], capture_output=True)
        written += run.returncode == 0
        if run.returncode == 0 and (wrong := list(faults(run.stdout))):
            found[path.name] = wrong
    assert found == {}
    assert written > 0.9 * len(MAIL)
