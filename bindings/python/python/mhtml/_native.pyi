import os
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias, final

__version__: str

_Path: TypeAlias = str | os.PathLike[str]
_Texts: TypeAlias = str | Sequence[str]
_Files: TypeAlias = Sequence[tuple[str, bytes]]
_Embed: TypeAlias = Literal["none", "attachments", "all"]
_Paper: TypeAlias = Literal["a3", "a4", "a5", "letter", "legal"]

class Error(ValueError): ...
class NotAMessageError(Error): ...
class LimitError(Error): ...

@final
class Headers:
    from_: list[str]
    to: list[str]
    cc: list[str]
    subject: str | None
    date: str | None
    message_id: str | None
    bcc: list[str]
    reply_to: list[str]
    sender: str | None
    in_reply_to: list[str]
    references: list[str]
    mailing_list: MailingList | None

@final
class MailingList:
    id: str | None
    name: str | None
    post: list[str]
    unsubscribe: list[str]
    has_one_click_unsubscribe: bool
    subscribe: list[str]
    help: list[str]
    owner: list[str]
    archive: list[str]

@final
class Field:
    name: str
    value: str
    raw: bytes

@final
class Address:
    name: str | None
    address: str | None
    group: str | None

@final
class Hyperlink:
    url: str
    text: str
    is_deceptive: bool

@final
class Reply:
    data: bytes
    left_out: list[Address]

@final
class Omission:
    file: Path
    link: str
    reason: str

@final
class Packed:
    data: bytes
    omissions: list[Omission]

@final
class Item:
    name: str
    data: bytes
    folder: list[str]
    labels: list[str]
    flags: list[str]
    arrival_date: str | None

@final
class Outcome:
    data: bytes
    verdict: str
    reason: str
    rule: str | None
    done: list[str]
    broken: list[str]
    is_withheld: bool
    error: str | None
    report: str

@final
class Progress:
    done: int
    total: int
    failure: str | None

@final
class Summary:
    converted: int
    unchanged: int
    failed: int
    incomplete: int
    skipped: list[Path]
    left_out: dict[str, int]
    not_found: list[str]

@final
class Part:
    id: str
    media_type: str
    size: int | None
    location: str | None
    content_id: str | None
    file_name: str | None

@final
class Link:
    source: str
    text: str
    url: str
    target: str | None
    rule: str | None
    kind: str
    status: str

@final
class Defect:
    code: str
    part: str
    offset: int

@final
class Finding:
    code: str
    severity: str
    part: str
    offset: int
    line: int | None
    column: int | None
    problem: str
    suggestion: str | None
    advice: str

@final
class Attachment:
    part: str
    name: str
    media_type: str
    size: int

@final
class View:
    html: str
    text: str
    preview: str
    headers: Headers
    attachments: list[Attachment]
    blocked: list[str]
    new_text: str
    deceptive_links: list[Hyperlink]

@final
class Change:
    kind: str
    part: str
    description: str

@final
class Repaired:
    data: bytes
    changes: list[Change]
    is_withheld: bool
    tolerant_link_count: int

@final
class Message:
    @property
    def headers(self) -> Headers: ...
    def header(self, name: str) -> str | None: ...
    def fields(self, part: str | None = None) -> list[Field]: ...
    def addresses(self, name: str) -> list[Address]: ...
    def attachments(self) -> list[Attachment]: ...
    def parts(self) -> list[Part]: ...
    def body(self, part: str) -> bytes: ...
    def links(self) -> list[Link]: ...
    def defects(self) -> list[Defect]: ...
    def check(self, *, notes: bool = False) -> list[Finding]: ...
    def text(self, *, quotes: bool = True) -> str: ...
    def to_text(self) -> str: ...
    def to_markdown(self) -> str: ...
    def to_warc(self, *, gzip: bool = True) -> bytes: ...
    def to_pdf(
        self, *, paper: _Paper | None = None, browser: _Path | None = None, embed: _Embed | None = None
    ) -> bytes: ...
    def write_folder(
        self,
        folder: _Path,
        *,
        safe: bool = False,
        allow_scripts: bool = False,
        allow_network: bool = False,
        header_block: bool | None = None,
    ) -> None: ...
    def to_html(
        self,
        *,
        safe: bool = False,
        allow_scripts: bool = False,
        allow_network: bool = False,
        header_block: bool | None = None,
    ) -> str: ...
    def safe_view(
        self,
        *,
        part_url: Callable[[Part], str] | None = None,
        remote_url: Callable[[str], str | None] | None = None,
        hyperlink: Callable[[Hyperlink], str | None] | None = None,
        fragment: str | None = None,
        color_scheme: Literal["light", "dark", "auto"] | None = None,
        fold_quotes: bool = False,
        prefer_text: bool = False,
        header_block: bool = False,
        attachment_list: bool = False,
    ) -> View: ...
    def reply(
        self,
        from_: str,
        text: str | None = None,
        *,
        html: str | None = None,
        all: bool = False,
        to: _Texts | None = None,
        cc: _Texts | None = None,
        attachments: _Files = ...,
        keep_remote: bool = False,
        date: datetime | str | None = None,
    ) -> Reply: ...
    def forward(
        self,
        from_: str,
        to: _Texts,
        text: str | None = None,
        *,
        html: str | None = None,
        cc: _Texts | None = None,
        attachments: _Files = ...,
        keep_remote: bool = False,
        date: datetime | str | None = None,
    ) -> bytes: ...
    def repair(
        self, *, fix: Sequence[Literal["labels", "cid"]] | None = None, break_signatures: bool = False
    ) -> Repaired: ...

@final
class Policy:
    def __new__(cls, toml: str = "") -> Policy: ...
    def apply(
        self,
        message: bytes | bytearray,
        *,
        sender: str | None = None,
        recipients: _Texts | None = None,
        direction: Literal["inbound", "outbound"] = "inbound",
    ) -> Outcome: ...

def parse(
    source: bytes | bytearray | str | os.PathLike[str],
    *,
    match: Literal["strict", "compatible", "loose"] = "compatible",
    limits: dict[str, int] | None = None,
) -> Message: ...
def read_mbox(path: str | os.PathLike[str]) -> Iterator[tuple[int, bytes]]: ...
def read(source: bytes | bytearray | _Path, *, limits: dict[str, int] | None = None) -> Iterator[Item]: ...
def pack(
    page: _Path | None = None,
    *,
    html: str | None = None,
    parts: dict[str, bytes] = ...,
    root: _Path | None = None,
    base: str | None = None,
    labels: Literal["escape", "cid", "encode"] | None = None,
    from_: str | None = None,
    to: _Texts | None = None,
    cc: _Texts | None = None,
    subject: str | None = None,
    attachments: _Files = ...,
    headers: Sequence[tuple[str, str]] = ...,
    text: str | None = None,
    allow_missing: bool = False,
    date: datetime | str | None = None,
    limits: dict[str, int] | None = None,
) -> Packed: ...
def convert(
    inputs: _Path | Sequence[_Path],
    out: _Path,
    *,
    to: Literal["html", "dir", "warc", "eml", "mbox", "text", "markdown", "pdf", "jsonl"] | None = None,
    progress: Callable[[Progress], object] | None = None,
    jobs: int | None = None,
    force: bool = False,
    share: tuple[int, int] | None = None,
    safe: bool = False,
    allow_scripts: bool = False,
    allow_network: bool = False,
    header_block: bool | None = None,
    paper: _Paper | None = None,
    browser: _Path | None = None,
    embed: _Embed | None = None,
    since: str | None = None,
    until: str | None = None,
    person: _Texts | None = None,
    folder: _Texts | None = None,
    skip_duplicates: bool = False,
    skip_deleted: bool = False,
    match: Literal["strict", "compatible", "loose"] = "compatible",
    limits: dict[str, int] | None = None,
    add: bool = False,
    keep_originals: bool = False,
    main_content: bool = False,
    query: str | None = None,
    only: _Path | None = None,
    except_: _Path | None = None,
    left_out: _Path | None = None,
) -> Summary: ...
def search(
    query: str, inputs: _Path | Sequence[_Path], *, jobs: int | None = None, limits: dict[str, int] | None = None
) -> list[dict[str, Any]]: ...
def merge(archives: Sequence[_Path], out: _Path, *, force: bool = False) -> Summary: ...
