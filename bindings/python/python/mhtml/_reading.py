"""The messages of mailboxes and folders."""

import io
import os
import warnings
from collections.abc import Callable, Iterator
from datetime import UTC
from typing import Any, TypeAlias

from mhtml._arguments import Source, checked, name_of
from mhtml._message import parse
from mhtml._native import Error, Items
from mhtml._records import Item

OnError: TypeAlias = Callable[[Exception], object]


class UnreadWarning(UserWarning):
    """A message could not be read, or a file is no mail."""


def warn(error: Exception) -> None:
    warnings.warn(str(error), UnreadWarning, stacklevel=3)


def read(source: Source, *, limits: dict[str, int] | None = None, on_error: OnError = warn) -> Iterator[Item]:
    """Yields each message of a file in any format, or of all under a folder, as MIME and one at a time.

    `on_error` is given an exception for each message that cannot be read, and a `NotAMessageError` for each file that
    is no mail. By default it warns, and the loop goes on.
    """
    if isinstance(source, bytes | bytearray | memoryview):
        source = io.BytesIO(source)
    given = source if isinstance(source, str | os.PathLike) else checked(source)
    return only_items(Items(given, name_of(source) or "the input", limits), on_error)


def only_items(found: Items, on_error: OnError) -> Iterator[Item]:
    for one in found:
        if isinstance(one, Item):
            yield one
        else:
            on_error(one)


def rows(source: Source, *, limits: dict[str, int] | None = None, on_error: OnError = warn) -> Iterator[dict[str, Any]]:
    """Like `read`, with a flat dict for each message, for a table. Dates are in UTC, to fit one column."""
    for item in read(source, limits=limits, on_error=on_error):
        try:
            message = parse(item, limits=limits)
            headers, text, attachments = message.headers, message.text(), message.attachments()
        except Error as error:
            on_error(error)
            continue
        date, author = headers.date or item.arrival_date, next(iter(headers.from_), None)
        yield {
            "name": item.name,
            "folder": "/".join(item.folder),
            "date": date.astimezone(UTC) if date and 1 < date.year < 9999 else None,
            "from_name": author and author.name,
            "from_address": author and author.address,
            **{name: "; ".join(map(str, getattr(headers, name))) for name in ("to", "cc", "bcc")},
            "subject": headers.subject,
            "message_id": headers.message_id,
            "attachments": [file.name for file in attachments],
            "text": text,
        }
