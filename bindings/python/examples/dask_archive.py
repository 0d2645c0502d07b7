"""Converts a collection across Dask's workers into one archive with one index. All must see the same paths."""

import argparse
import sys
from pathlib import Path

from dask.distributed import Client, as_completed

import mhtml


def convert_share(number: int, count: int, inputs: list[Path], shares: Path, out: Path) -> int:
    # Dask decides how many run at once. A share does only what neither it nor the archive has yet.
    return mhtml.convert(inputs, shares / str(number), share=(number, count), lacking_in=out, jobs=1).converted


def report(progress: mhtml.Progress) -> None:
    if progress.failure:
        print(progress.failure, file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path, help="files, mailboxes and folders")
    parser.add_argument("-o", "--out", type=Path, required=True, help="the archive, outside the inputs")
    parser.add_argument("--scheduler", help="the address of a running scheduler (default: two local workers)")
    parser.add_argument("--shares", type=int, help="each reads all large mailboxes (default: one for each thread)")
    arguments = parser.parse_args()
    inputs, out = [path.resolve() for path in arguments.inputs], arguments.out.resolve()
    shares, converted = out.with_name(f"{out.name}.shares"), 0

    local = {} if arguments.scheduler else {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with Client(arguments.scheduler, **local) as client:
        count = arguments.shares or sum(client.nthreads().values()) or 1
        work = {"count": count, "inputs": inputs, "shares": shares, "out": out}
        futures = client.map(convert_share, range(count), pure=False, **work)
        for done, (_, new) in enumerate(as_completed(futures, with_results=True), 1):
            converted += new
            print(f"{done} of {count} shares: {new} messages", flush=True)
    # An interrupted run may have left more shares than this one has.
    mhtml.merge(sorted(shares.iterdir()), out)
    shares.rmdir()
    # This finds all converted, but for a known message in a new place. It also says what cannot be read.
    summary = mhtml.convert(inputs, out, progress=report)
    print(f"{converted + summary.converted} converted, {summary.failed} failed: {out / 'index.html'}")
    return 1 if summary.failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (mhtml.Error, OSError) as error:
        sys.exit(str(error))
