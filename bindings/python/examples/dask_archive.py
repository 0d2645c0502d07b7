"""Converts a collection across Dask's workers into one archive with one index. All must see the same paths."""

import argparse
from pathlib import Path

from dask.distributed import Client, as_completed

import mhtml


def convert_share(number: int, count: int, inputs: list[Path], shares: Path) -> Path:
    # Dask decides how many run at once. A share that is run again does only what is left.
    mhtml.convert(inputs, shares / str(number), share=(number, count), jobs=1)
    return shares / str(number)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path, help="files, mailboxes and folders")
    parser.add_argument("-o", "--out", type=Path, required=True, help="the archive, outside the inputs")
    parser.add_argument("--scheduler", help="the address of a running scheduler (default: two local workers)")
    parser.add_argument("--shares", type=int, default=16, help="several for each worker")
    arguments = parser.parse_args()
    inputs, out, count = [path.resolve() for path in arguments.inputs], arguments.out.resolve(), arguments.shares
    shares = out.with_name(f"{out.name}.shares")

    local = {} if arguments.scheduler else {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with Client(arguments.scheduler, **local) as client:
        futures = client.map(convert_share, range(count), count=count, inputs=inputs, shares=shares, pure=False)
        for done, _ in enumerate(as_completed(futures, with_results=True), 1):
            print(f"{done} of {count} shares", flush=True)
        summary = mhtml.merge(client.gather(futures), out)
    shares.rmdir()
    print(f"{summary.converted} converted, {summary.failed} failed: {out / 'index.html'}")


if __name__ == "__main__":
    main()
