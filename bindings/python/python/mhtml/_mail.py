"""New mail, and the conversations among old."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from mhtml import _native
from mhtml._arguments import AnyPath, as_json
from mhtml._message import Message
from mhtml._record import load
from mhtml._records import Headers, Packed, PackOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

Mail = TypeVar("Mail", bound=Message | Headers)


def pack(page: AnyPath | None = None, *, root: AnyPath | None = None, **options: Unpack[PackOptions]) -> Packed:
    """Packs the HTML file `page`, or the text `html`, with what it links to: files under `root`, and `parts`.

    With `from_` and `to` it is a mail, and else a saved page.
    """
    return load(Packed, _native.pack(page, root, as_json(options)))


def clues(mail: Message | Headers) -> dict[str, object]:
    headers = mail.headers if isinstance(mail, Message) else mail
    return {
        "people": [one.to_dict() for one in (*headers.from_, *headers.to, *headers.cc, *headers.bcc)],
        "date": headers.date.isoformat() if headers.date else None,
        **{name: getattr(headers, name) for name in ("subject", "message_id", "in_reply_to", "references")},
    }


def conversations(messages: Iterable[Mail]) -> list[list[Mail]]:
    """Groups messages, or just their headers, into conversations. All is by date, but a reply follows its parent."""
    given = list(messages)
    groups = json.loads(_native.conversations(json.dumps([clues(mail) for mail in given])))
    return [[given[place] for place in group] for group in groups]
