import os
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, final

__version__: str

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
    def parts(self) -> list[Part]: ...
    def body(self, part: str) -> bytes: ...
    def links(self) -> list[Link]: ...
    def defects(self) -> list[Defect]: ...
    def check(self, *, notes: bool = False) -> list[Finding]: ...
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
        fragment: str | None = None,
    ) -> View: ...
    def repair(
        self, *, fix: Sequence[Literal["labels", "cid"]] | None = None, break_signatures: bool = False
    ) -> Repaired: ...

def parse(
    source: bytes | bytearray | str | os.PathLike[str],
    *,
    match: Literal["strict", "compatible", "loose"] = "compatible",
    limits: dict[str, int] | None = None,
) -> Message: ...
def read_mbox(path: str | os.PathLike[str]) -> Iterator[tuple[int, bytes]]: ...
