# Written by tests/suite/packages.rs from the library's structs. Change those.

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, TypedDict

from mhtml._record import Person, Record


@dataclass(frozen=True, kw_only=True)
class Defect(Record):
    """Damage that was read past."""

    code: str
    part: str
    offset: int
    severity: Literal["note", "warning"]


@dataclass(frozen=True, kw_only=True)
class Headers(Record):
    """The fields that a reader is shown, decoded."""

    from_: list[Address] = field(metadata={"key": "from"})
    to: list[Address]
    cc: list[Address]
    bcc: list[Address]
    reply_to: list[Address]
    sender: Address | None
    subject: str | None
    date: datetime | None
    message_id: str | None
    in_reply_to: list[str]
    references: list[str]
    mailing_list: MailingList | None = field(metadata={"key": "list"})
    #: All of them, in order.
    fields: list[HeaderField]


@dataclass(frozen=True, kw_only=True)
class HeaderField(Record):
    """One field, decoded."""

    name: str
    value: str


@dataclass(frozen=True, kw_only=True)
class Address(Person):
    """One of a list of addresses."""

    name: str | None
    address: str | None
    group: str | None


@dataclass(frozen=True, kw_only=True)
class MailingList(Record):
    """The List-* fields. All but `id` and `name` are URLs."""

    id: str | None
    name: str | None
    post: list[str]
    unsubscribe: list[str]
    has_one_click_unsubscribe: bool
    subscribe: list[str]
    help: list[str]
    owner: list[str]
    archive: list[str]


@dataclass(frozen=True, kw_only=True)
class Link(Record):
    """A URL in a message."""

    #: The id of the part that it stands in.
    source: str = field(metadata={"key": "from"})
    text: str
    url: str
    #: The id of the part that it reaches.
    target: str | None = field(metadata={"key": "to"})
    rule: str | None
    kind: str
    status: Literal["matched", "missing", "remote", "external", "inline"]
    offset: int


@dataclass(frozen=True, kw_only=True)
class Part(Record):
    """One part of a message."""

    #: As IMAP numbers it.
    id: str
    #: As the sender declares it.
    media_type: str
    #: As its content shows it.
    detected_media_type: str
    charset: str | None
    #: A container has none.
    size: int | None
    location: str | None
    content_id: str | None
    file_name: str | None
    offset: int
    #: It has not been fetched from its IMAP server.
    is_absent: bool = False


@dataclass(frozen=True, kw_only=True)
class Finding(Record):
    """Something that is wrong."""

    code: str
    severity: Literal["note", "warning"]
    part: str
    #: In the message; or, if there is a line, in the part's decoded body.
    offset: int
    line: int | None
    column: int | None
    problem: str
    #: The part that a link may have meant.
    suggestion: str | None
    advice: str


@dataclass(frozen=True, kw_only=True)
class View(Record):
    """A message made safe to show. Only `html` is escaped."""

    #: It has no script, plug-in, frame or form, and no remote content but what was allowed.
    html: str
    text: str
    #: The text without the earlier mail that it quotes.
    new_text: str
    #: That without signatures.
    own_text: str
    preview: str
    headers: Headers
    attachments: list[Attachment]
    #: The remote URLs that it does not load.
    blocked: list[str]
    deceptive_links: list[Hyperlink]
    defects: list[Defect]


@dataclass(frozen=True, kw_only=True)
class Attachment(Record):
    """A file that the body does not show."""

    #: The id of its part.
    part: str
    #: As the sender has it, which may be a path.
    name: str
    #: A name that is safe to save it under on any system, and that no other attachment of the message has.
    safe_name: str
    media_type: str
    size: int


@dataclass(frozen=True, kw_only=True)
class Hyperlink(Record):
    """A link that leads out of a message."""

    url: str
    text: str
    #: Its text shows another host than it leads to.
    is_deceptive: bool


@dataclass(frozen=True, kw_only=True)
class Overview(Record):
    """What a message is."""

    #: The subject of a mail, or the title of a saved page.
    title: str | None
    #: The address that a page was saved from.
    source_url: str | None
    is_mail: bool
    attachments: list[Attachment]


class ParseOptions(TypedDict, total=False):
    """How a message is read."""

    #: How tolerant matching is. The default is "compatible".
    match: Literal["strict", "compatible", "loose"]
    limits: Mapping[str, int] | None


class ViewOptions(TypedDict, total=False):
    """How the safe view is made."""

    #: Makes a `<div>` for your own page, with this prefix on its ids and classes, instead of a document.
    fragment: str | None
    color_scheme: Literal["light", "dark", "auto"]
    fold_quotes: bool
    prefer_text: bool
    header_block: bool
    attachment_list: bool


class HtmlOptions(TypedDict, total=False):
    """How a page is written. By default it runs no script and loads nothing."""

    #: Makes the safe view instead of keeping the sender's markup. Use it for strangers' mail.
    safe: bool
    allow_scripts: bool
    allow_network: bool
    header_block: bool


class CheckOptions(TypedDict, total=False):
    """What is reported."""

    #: Also what is usual and harmless.
    notes: bool


# The body; that without quotations; that without signatures; 200 characters; or the whole with its header fields.
TextForm = Literal["body", "new", "own", "preview", "document", "markdown"]


class ComposeOptions(TypedDict, total=False):
    """What the author gives for a reply or a forward."""

    to: str | Sequence[str] | None
    cc: str | Sequence[str] | None
    bcc: str | Sequence[str] | None
    #: The default is the original's, after `Re:` or `Fwd:`.
    subject: str | None
    #: Further header fields.
    headers: Mapping[str, str] | Sequence[tuple[str, str]] | None
    #: What the author writes. Give this or `html`, which is trusted.
    text: str | None
    html: str | None
    attachments: Sequence[tuple[str, bytes]] | None
    #: Whether the original is quoted, as by default. If not, a forward has it attached.
    quote: bool
    #: Keeps all remote pictures. By default a reply has none, and a forward lacks the trackers.
    keep_remote: bool
    #: The default is now. With a date, the same input always gives the same message.
    date: datetime | str | None


@dataclass(frozen=True, kw_only=True)
class Reply(Record):
    """A reply or a forward."""

    #: Ready to send.
    data: bytes = field(metadata={"key": "message"})
    #: The recipients who have no usable address.
    left_out: list[str]


class PackOptions(TypedDict, total=False):
    """What is packed. With `from` and `to` it is a mail, and else a saved page."""

    html: str | None
    #: The files that the page links to, by their paths.
    parts: Mapping[str, bytes] | None
    #: The page's address, against which its hyperlinks are made absolute.
    base: str | None
    labels: Literal["encode", "escape", "cid"]
    from_: str | None
    to: str | Sequence[str] | None
    cc: str | Sequence[str] | None
    subject: str | None
    #: Further header fields.
    headers: Mapping[str, str] | Sequence[tuple[str, str]] | None
    #: The mail's plain version. The default is the text that the page shows.
    text: str | None
    attachments: Sequence[tuple[str, bytes]] | None
    #: Packs a mail even if it lacks a picture or a stylesheet.
    allow_missing: bool
    #: The default is now.
    date: datetime | str | None
    limits: Mapping[str, int] | None


@dataclass(frozen=True, kw_only=True)
class Packed(Record):
    """A new message."""

    data: bytes = field(metadata={"key": "message"})
    omissions: list[Omission]


@dataclass(frozen=True, kw_only=True)
class Omission(Record):
    """A link in `file` whose target was not packed."""

    file: Path
    link: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Field(Record):
    """One header field, decoded and as it is written."""

    name: str
    value: str
    raw: bytes


@dataclass(frozen=True, kw_only=True)
class Item(Record):
    """One message of a file or folder, as MIME, with what its mailbox knows of it."""

    name: str
    data: bytes
    folder: list[str]
    labels: list[str]
    #: Of "deleted", "junk" and "draft".
    flags: list[str]
    #: Of "seen", "replied", "forwarded" and "flagged".
    marks: list[str]
    arrival_date: datetime | None


@dataclass(frozen=True, kw_only=True)
class Outcome(Record):
    """What a policy made of a message."""

    data: bytes
    verdict: str
    reason: str
    rule: str | None
    done: list[str]
    broken: list[str]
    is_withheld: bool
    error: str | None
    #: The value of X-MHTML-Report.
    report: str


@dataclass(frozen=True, kw_only=True)
class Progress(Record):
    """How many bytes of the inputs have been taken in hand, and why a message has just failed, if one has."""

    done: int
    total: int
    failure: str | None


@dataclass(frozen=True, kw_only=True)
class Summary(Record):
    """What became of the messages in one run."""

    converted: int
    unchanged: int
    failed: int
    #: These have links that find no part.
    incomplete: int
    skipped: list[Path]
    left_out: dict[str, int]
    not_found: list[str]


@dataclass(frozen=True, kw_only=True)
class Change(Record):
    """One thing that a repair did."""

    kind: str
    part: str
    description: str


@dataclass(frozen=True, kw_only=True)
class Repaired(Record):
    """A repaired message."""

    data: bytes
    changes: list[Change]
    #: A signature kept it from being changed.
    is_withheld: bool
    tolerant_link_count: int
