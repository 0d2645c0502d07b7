"""Turns what a caller gives into what the library takes."""

import base64
import json
import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Protocol, TypeAlias, runtime_checkable


@runtime_checkable
class Readable(Protocol):
    def read(self, size: int = -1, /) -> bytes: ...


AnyPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = bytes | bytearray | memoryview | AnyPath | Readable


def name_of(source: Source) -> str | None:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fsencode(name).decode(errors="replace") if isinstance(name, str | os.PathLike) else None


def checked(file: object) -> Readable:
    if not isinstance(file, Readable) or isinstance(file.read(0), str):
        raise TypeError("give bytes, a path or a file that is open in binary mode")
    return file


def content_of(source: Source) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            return file.read()
    return checked(source).read()


def in_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def as_option(name: str, value: Any) -> Any:
    if isinstance(value, datetime):
        return (value if value.utcoffset() is not None else value.astimezone()).isoformat()
    if name in ("to", "cc", "bcc"):
        return [str(one) for one in value] if isinstance(value, list | tuple | set) else [str(value)]
    if name == "from_":
        return str(value)
    if name == "attachments":
        return [{"name": file, "base64": in_base64(content)} for file, content in value]
    if name == "parts":
        return {path: in_base64(content) for path, content in value.items()}
    if isinstance(value, Mapping):
        return list(value.items()) if name == "headers" else dict(value)
    return value


def as_json(options: Mapping[str, object], **more: object) -> str:
    given = {**options, **more}
    return json.dumps({name.rstrip("_"): as_option(name, value) for name, value in given.items() if value is not None})
