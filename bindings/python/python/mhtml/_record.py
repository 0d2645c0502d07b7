"""What all results have in common, and how they are made from the library's JSON."""

import dataclasses
import json
from collections.abc import Callable
from datetime import datetime
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
Maker = Callable[[Any, bytes], Any]


@dataclasses.dataclass(frozen=True)
class Record:
    def to_dict(self) -> dict[str, Any]:
        """The same as dicts and lists."""
        return dataclasses.asdict(self)


class Person(Record):
    name: str | None
    address: str | None

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if self.name and self.address else self.address or self.name or ""


def as_datetime(text: str | None) -> datetime | None:
    """None for a date that Python cannot hold, such as one in the year 0."""
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00")) if text else None
    except ValueError:
        return None


@cache
def maker(kind: Any) -> Maker:
    """A function that turns a value of JSON into `kind`. Bytes that are not in the JSON come beside it."""
    if get_origin(kind) is UnionType:
        make = maker(get_args(kind)[0])
        return lambda value, octets: None if value is None else make(value, octets)
    if get_origin(kind) is list:
        make = maker(get_args(kind)[0])
        return lambda values, octets: [make(value, octets) for value in values]
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        fields = [
            (one.name, one.metadata.get("key", one.name), maker(hints[one.name])) for one in dataclasses.fields(kind)
        ]
        return lambda value, octets: kind(
            **{name: make(value[key], octets) for name, key, make in fields if key in value}
        )
    makers: dict[Any, Maker] = {
        datetime: lambda value, _: as_datetime(value),
        Path: lambda value, _: Path(value),
        bytes: lambda value, octets: octets if value is None else value.encode(),
    }
    return makers.get(kind, lambda value, _: value)


def load(kind: type[T], text: bytes, octets: bytes = b"") -> T:
    made: T = maker(cast(Any, kind))(json.loads(text), octets)
    return made


def hits(lines: list[str]) -> list[dict[str, Any]]:
    return [hit | {"date": as_datetime(hit.get("date"))} for hit in map(json.loads, lines)]
