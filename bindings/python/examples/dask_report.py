"""Checks every message under some folders on Dask's distributed scheduler, and prints one merged report."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import dask.bag
from dask.distributed import Client

import mhtml


@dataclass
class Report:
    messages: int = 0
    links: Counter[str] = field(default_factory=Counter)
    findings: Counter[str] = field(default_factory=Counter)
    unusable: list[str] = field(default_factory=list)


def merge(a: Report, b: Report) -> Report:
    return Report(a.messages + b.messages, a.links + b.links, a.findings + b.findings, a.unusable + b.unusable)


def check(name: str, source: bytes | Path) -> Report:
    try:
        message = mhtml.parse(source)
        links = Counter(link.status for link in message.links())
        return Report(1, links, Counter(finding.code for finding in message.check()))
    except mhtml.Error:
        return Report(unusable=[name])


def check_file(path: Path) -> Iterator[Report]:
    try:
        with path.open("rb") as file:
            is_mbox = file.read(5) == b"From "
        if is_mbox:
            yield from (check(f"{path} at byte {offset}", data) for offset, data in mhtml.read_mbox(path))
        else:
            yield check(str(path), path)
    except OSError:
        yield Report(unusable=[str(path)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--scheduler", help="the address of a running scheduler (default: two local workers)")
    arguments = parser.parse_args()
    paths = sorted(path.resolve() for folder in arguments.folders for path in folder.rglob("*") if path.is_file())
    if not paths:
        parser.error("there are no files in those folders")

    local = {} if arguments.scheduler else {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with Client(arguments.scheduler, **local):
        # Only paths go to the workers, and only reports come back.
        reports = dask.bag.from_sequence(paths, npartitions=min(len(paths), 256)).map(check_file).flatten()
        report = reports.fold(merge, initial=Report()).compute()
    print(json.dumps(vars(report), indent=2, sort_keys=True))


if __name__ == "__main__":
    main()
