"""What we make of real Outlook and Safari files is mail that Python's `email` and `mailbox` read without a defect."""

import email
import email.policy
import mailbox

import pytest
from conftest import PROJECT, mhtml

FORMATS = PROJECT.parent / "shared/formats"
# Apple Mail's messages are MIME already, and keep their senders' faults.
FILES = [path for path in sorted(FORMATS.glob("*.*")) if path.suffix not in (".json", ".tsv")]
pytestmark = pytest.mark.skipif(not FORMATS.exists(), reason="needs ../shared")


def converted(folder):
    mhtml("convert", *FILES, "--to", "eml", "-o", folder)
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.eml")}


def test_converted_mail_is_legal_and_the_same_on_every_run(tmp_path):
    mails = converted(tmp_path / "first")
    assert len(mails) >= len(FILES) and mails == converted(tmp_path / "second")
    for name, data in mails.items():
        assert data.isascii() and max(map(len, data.split(b"\r\n"))) <= 998, name
        for part in email.message_from_bytes(data, policy=email.policy.default).walk():
            assert not part.defects and not [field for field, value in part.items() if value.defects], name


def test_an_mbox_holds_the_same_messages(tmp_path):
    mhtml("convert", *FILES, "--to", "mbox", "-o", tmp_path / "all.mbox")
    box = mailbox.mbox(tmp_path / "all.mbox")
    held = [box.get_bytes(key).replace(b"\n>From ", b"\nFrom ") for key in box.iterkeys()]
    assert sorted(held) == sorted(converted(tmp_path / "eml").values())
