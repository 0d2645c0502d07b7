"""One message."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from mhtml._arguments import AnyPath, Source, as_json, content_of, name_of
from mhtml._native import Opened
from mhtml._record import load
from mhtml._records import (
    Address,
    Attachment,
    CheckOptions,
    ComposeOptions,
    Defect,
    Field,
    Finding,
    Headers,
    HtmlOptions,
    Hyperlink,
    Item,
    Link,
    Overview,
    ParseOptions,
    Part,
    Repaired,
    Reply,
    View,
    ViewOptions,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from mhtml._native import _Embed, _Paper


def parse(source: Source | Item, **options: Unpack[ParseOptions]) -> Message:
    """Reads one message, in any format, from bytes, a path, a binary file or an item of `read`.

    `match` is the level of matching, and `limits` are named like the command's flags, as in {"max-parts": 1000}.
    """
    content, name = (source.data, source.name) if isinstance(source, Item) else (content_of(source), name_of(source))
    return Message(content, name, as_json(options))


class Message:
    """A saved page or a mail, from `parse`."""

    def __init__(self, content: bytes, name: str | None, options: str) -> None:
        self._opened, self._name, self._options = Opened(content, name, options), name, options

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self._opened.mime(), self._name, self._options)

    def __repr__(self) -> str:
        return f"<mhtml.Message {self.headers.subject!r}>"

    def _ask(self, question: str, argument: str = "") -> bytes:
        return self._opened.answer(question, argument)

    def _text(self, form: str) -> str:
        return self._ask("text", as_json({"form": form})).decode()

    @cached_property
    def headers(self) -> Headers:
        """The fields that a reader is shown, parsed."""
        return load(Headers, self._ask("headers"))

    def header(self, name: str) -> str | None:
        """The first field of that name, decoded."""
        return next((field.value for field in self.headers.fields if field.name.lower() == name.lower()), None)

    def fields(self, part: str | None = None) -> list[Field]:
        """Every field of the message's header in order, or of the header of `part`."""
        return self._opened.fields(part)

    def addresses(self, name: str) -> list[Address]:
        """The addresses in all fields of that name."""
        return load(list[Address], self._ask("addresses", name))

    def parts(self) -> list[Part]:
        """Every part, containers before their contents."""
        return load(list[Part], self._ask("parts"))

    def attachments(self) -> list[Attachment]:
        """The files that the body does not show."""
        return load(Overview, self._ask("summary")).attachments

    def body(self, part: str | Part | Attachment) -> bytes:
        """The decoded body of a part or an attachment, or of the part with an id, a label or a cid: URL."""
        return self._opened.body(part if isinstance(part, str) else part.id if isinstance(part, Part) else part.part)

    def open(self, part: str | Part | Attachment) -> Message:
        """An attached message."""
        return Message(self.body(part), self._name, self._options)

    def links(self) -> list[Link]:
        """Every link, with the part that it reaches."""
        return load(list[Link], self._ask("links"))

    def defects(self) -> list[Defect]:
        """The damage that was read past."""
        return load(list[Defect], self._ask("defects"))

    def check(self, **options: Unpack[CheckOptions]) -> list[Finding]:
        """What is wrong; with `notes`, also what is usual and harmless."""
        return load(list[Finding], self._ask("check", as_json(options)))

    def text(self, *, quotes: bool = True) -> str:
        """The body as plain text, or without the earlier mail that it quotes."""
        return self._text("body" if quotes else "new")

    def own_text(self) -> str:
        """The body without quotations and signatures, which is what a ticket shows."""
        return self._text("own")

    def to_dict(self) -> dict[str, Any]:
        """Its headers, title, text and attachments, as dicts and lists."""
        return {
            "headers": self.headers.to_dict(),
            "text": self.text(),
            **load(Overview, self._ask("summary")).to_dict(),
        }

    def to_text(self) -> str:
        """The header fields, the body and the names of the attachments, as text."""
        return self._text("document")

    def to_markdown(self) -> str:
        """The same as Markdown."""
        return self._text("markdown")

    def to_html(self, **options: Unpack[HtmlOptions]) -> str:
        """One HTML page with the resources inside it. Save it as UTF-8."""
        return self._ask("html", as_json(options)).decode(errors="replace")

    def to_mhtml(self, **options: Unpack[HtmlOptions]) -> bytes:
        """A saved page that Chrome and Edge open."""
        return self._opened.to_mhtml(as_json(options))

    def write_folder(self, folder: AnyPath, **options: Unpack[HtmlOptions]) -> None:
        """Writes index.html into `folder`, with the resources beside it."""
        self._opened.write_folder(folder, as_json(options))

    def to_warc(self, *, gzip: bool = True) -> bytes:
        """A WARC file. Several may be joined as they are."""
        return self._opened.to_warc(gzip)

    def to_pdf(
        self, *, paper: _Paper | None = None, browser: AnyPath | None = None, embed: _Embed | None = None
    ) -> bytes:
        """A PDF, made by an installed Chromium, Chrome or Edge. For many messages `convert` is faster."""
        return self._opened.to_pdf(paper, browser, embed)

    def safe_view(
        self,
        *,
        part_url: Callable[[Part], str] | None = None,
        remote_url: Callable[[str], str | None] | None = None,
        hyperlink: Callable[[Hyperlink], str | None] | None = None,
        **options: Unpack[ViewOptions],
    ) -> View:
        """The view for a mail client.

        `part_url` gives each part's URL, `remote_url` allows or proxies a remote one, and `hyperlink` says where a link
        leads.
        """
        return load(View, self._opened.view(as_json(options), part_url, remote_url, hyperlink))

    # These two name some of the options as parameters, so that they can be given by place.
    def reply(  # type: ignore[misc]
        self,
        from_: str,
        text: str | None = None,
        *,
        all: bool = False,
        to: str | Sequence[str] | None = None,
        **options: Unpack[ComposeOptions],
    ) -> Reply:
        """A reply that quotes this message, to its sender or to `all`."""
        return load(Reply, self._ask("reply", as_json({"from_": from_, "text": text, "all": all, "to": to, **options})))

    def forward(  # type: ignore[misc]
        self, from_: str, to: str | Sequence[str], text: str | None = None, **options: Unpack[ComposeOptions]
    ) -> bytes:
        """A message that forwards this one with its attachments."""
        return self._ask("forward", as_json({"from_": from_, "to": to, "text": text, **options}))

    def repair(
        self, *, fix: Sequence[Literal["labels", "cid", "browser"]] | None = None, break_signatures: bool = False
    ) -> Repaired:
        """The message mended, by the usual fixes or those in `fix`."""
        return self._opened.repair(fix, break_signatures)
