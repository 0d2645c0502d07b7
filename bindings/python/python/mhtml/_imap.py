"""Mail on an IMAP server, of which only what a reader needs is fetched."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mhtml._arguments import as_json
from mhtml._message import Message
from mhtml._native import Error, Opened, needed_sections
from mhtml._records import ParseOptions

if TYPE_CHECKING:
    from imaplib import IMAP4

    from typing_extensions import Unpack

    from mhtml._native import _Fetched


class PartlyFetched(Message):
    def __init__(self, fetched: _Fetched, options: str) -> None:
        self._opened, self._name, self._options = Opened.from_imap(fetched, options), None, options
        self._fetched = fetched

    def __reduce__(self) -> tuple[Any, ...]:
        return PartlyFetched, (self._fetched, self._options)


def fetch_item(connection: IMAP4, uid: int | str, item: str) -> list[Any]:
    status, pieces = connection.uid("FETCH", str(uid), f"({item})")
    if status != "OK" or not any(pieces):
        raise Error(f"the server has no {item} for the UID {uid}")
    return pieces


def fetch_section(connection: IMAP4, uid: int | str, section: str) -> bytes:
    pieces = fetch_item(connection, uid, f"BODY.PEEK[{section}]")
    literal: bytes | None = next((piece[1] for piece in pieces if isinstance(piece, tuple)), None)
    # A server may send a short section in quotation marks.
    quoted = b"".join(piece for piece in pieces if isinstance(piece, bytes)).partition(b'] "')[2].rpartition(b'"')[0]
    return literal if literal is not None else quoted.replace(b'\\"', b'"').replace(b"\\\\", b"\\")


class ImapMessage:
    """A message from a server's BODYSTRUCTURE and BODY[HEADER], to which sections are added as they are needed."""

    def __init__(self, bodystructure: bytes | str, header: bytes) -> None:
        structure = bodystructure.encode() if isinstance(bodystructure, str) else bodystructure
        self._structure, self._header = structure, header
        self._sections: dict[str, bytes] = {}

    @classmethod
    def fetch(cls, connection: IMAP4, uid: int | str) -> ImapMessage:
        """Fetches what a view needs from the selected mailbox of `connection`. It marks nothing as seen."""
        pieces = fetch_item(connection, uid, "BODYSTRUCTURE")
        structure = b"".join(b"\r\n".join(piece) if isinstance(piece, tuple) else piece for piece in pieces)
        mail = cls(structure, fetch_section(connection, uid, "HEADER"))
        while sections := mail.needed():
            for section in sections:
                mail.fetch_part(connection, uid, section)
        return mail

    def fetch_part(self, connection: IMAP4, uid: int | str, part: str) -> None:
        """Fetches and adds the part with that id, such as a picture or an attachment."""
        self.add(part, fetch_section(connection, uid, part))

    def _fetched(self) -> _Fetched:
        return self._structure, self._header, list(self._sections.items())

    def needed(self) -> list[str]:
        """The sections that a view still needs. Ask again once they are added, since a page may need a stylesheet."""
        return needed_sections(self._fetched())

    def add(self, section: str, content: bytes) -> None:
        """Adds what the server has sent for BODY[section]."""
        self._sections[section] = content

    def message(self, **options: Unpack[ParseOptions]) -> Message:
        """The message as far as it has been added. A part that `is_absent` has its section as its id."""
        return PartlyFetched(self._fetched(), as_json(options))
