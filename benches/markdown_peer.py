"""markdown_peer.py FOLDER: saved pages to Markdown as a Python user would do it, in two processes."""

import email
import sys
from multiprocessing import Pool
from pathlib import Path

import html_to_markdown  # type: ignore[import-not-found]  # Only the peer's own environment has it.


def convert(path: Path) -> None:
    message = email.message_from_bytes(path.read_bytes())
    page = next(part for part in message.walk() if part.get_content_type() == "text/html")
    octets = page.get_payload(decode=True)
    assert isinstance(octets, bytes)
    try:
        html = octets.decode(page.get_content_charset() or "utf-8", "replace")
    except LookupError:
        html = octets.decode("utf-8", "replace")
    Path(f"{path.name}.md").write_text(html_to_markdown.convert(html).content or "")


if __name__ == "__main__":
    with Pool(2) as pool:
        pool.map(convert, sorted(Path(sys.argv[1]).iterdir()), chunksize=1)
