import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, TypeAlias, final

from mhtml._arguments import Readable
from mhtml._records import Field, Hyperlink, Item, Outcome, Part, Progress, Repaired, Summary

__version__: str

_Path: TypeAlias = str | os.PathLike[str]
_Texts: TypeAlias = str | Sequence[str]
_Embed: TypeAlias = Literal["none", "attachments", "all"]
_Paper: TypeAlias = Literal["a3", "a4", "a5", "letter", "legal"]
_Fetched: TypeAlias = tuple[bytes, bytes, list[tuple[str, bytes]]]

class Error(ValueError): ...
class NotAMessageError(Error): ...
class MailboxError(Error): ...
class LimitError(Error): ...

@final
class Opened:
    def __new__(cls, bytes: bytes, name: str | None, options: str) -> Opened: ...
    @staticmethod
    def from_imap(fetched: _Fetched, options: str) -> Opened: ...
    def mime(self) -> bytes: ...
    def answer(self, question: str, argument: str) -> bytes: ...
    def body(self, part: str) -> bytes: ...
    def fields(self, part: str | None) -> list[Field]: ...
    def write_folder(self, folder: _Path, options: str) -> None: ...
    def to_mhtml(self, options: str) -> bytes: ...
    def to_warc(self, gzip: bool) -> bytes: ...
    def to_pdf(self, paper: _Paper | None, browser: _Path | None, embed: _Embed | None) -> bytes: ...
    def view(
        self,
        options: str,
        part_url: Callable[[Part], str] | None,
        remote_url: Callable[[str], str | None] | None,
        hyperlink: Callable[[Hyperlink], str | None] | None,
    ) -> bytes: ...
    def repair(self, fix: Sequence[str] | None, break_signatures: bool) -> Repaired: ...

@final
class Items:
    def __new__(cls, source: _Path | Readable, name: str, limits: dict[str, int] | None) -> Items: ...
    def __iter__(self) -> Items: ...
    def __next__(self) -> Item | Exception: ...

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

def read_mbox(path: _Path | Readable) -> Iterator[tuple[int, bytes]]: ...
def needed_sections(fetched: _Fetched) -> list[str]: ...
def conversations(messages: str) -> bytes: ...
def pack(page: _Path | None, root: _Path | None, options: str) -> bytes: ...
def convert(
    inputs: _Path | Sequence[_Path],
    out: _Path,
    *,
    to: Literal["html", "dir", "warc", "eml", "mbox", "maildir", "mhtml", "text", "markdown", "pdf", "jsonl"]
    | None = None,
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
    lacking_in: _Path | None = None,
) -> Summary: ...
def search(
    query: str, inputs: _Path | Sequence[_Path], *, jobs: int | None = None, limits: dict[str, int] | None = None
) -> list[dict[str, Any]]: ...
def merge(archives: Sequence[_Path], out: _Path, *, force: bool = False) -> Summary: ...
def verify(archive: _Path, inputs: _Path | Sequence[_Path] | None = None) -> list[str]: ...
