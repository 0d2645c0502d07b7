"""Reads MHTML and multipart/related mail, and finds the part that each link means."""

from mhtml._native import (
    Attachment,
    Change,
    Defect,
    Error,
    Finding,
    Headers,
    LimitError,
    Link,
    Message,
    NotAMessageError,
    Part,
    Repaired,
    View,
    __version__,
    parse,
    read_mbox,
)

__all__ = [
    "Attachment",
    "Change",
    "Defect",
    "Error",
    "Finding",
    "Headers",
    "LimitError",
    "Link",
    "Message",
    "NotAMessageError",
    "Part",
    "Repaired",
    "View",
    "__version__",
    "parse",
    "read_mbox",
]
