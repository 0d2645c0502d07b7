"""Times commands side by side."""

import itertools
import os
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

PROJECT: Path = Path(__file__).resolve().parent.parent
MHTML: Path = Path(os.environ.get("MHTML_BIN", PROJECT / "target/dist/mhtml")).resolve()
Command = Sequence[str | Path]


def convert(source: Path, *flags: str) -> Command:
    return [MHTML, "convert", source, "-o", "out", *flags]


def wall_time(command: Command, folder: Path) -> float:
    os.sync()
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def seconds(command: Command, scratch: Path, data_limit: int = resource.RLIM_INFINITY) -> float:
    """The wall time of one run in an empty folder."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    if data_limit != resource.RLIM_INFINITY:
        command = ["sh", "-c", f'ulimit -d {data_limit // 1024}; exec "$@"', "sh", *command]
    return wall_time(command, scratch)


def side_by_side(commands: dict[str, Command], scratch: Path, rounds: int) -> dict[str, float]:
    """The median of each, run in turns after one round to warm the caches."""
    times = [{name: seconds(command, scratch) for name, command in commands.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(one_round[name] for one_round in times[1:]) for name in commands}


def in_own_folders(commands: dict[str, Command], scratch: Path, rounds: int) -> dict[str, float]:
    """The same for commands that make many files, which ext4 is slow to do just after many have been removed.

    Each run stays in `scratch/NAME-ROUND`. No round warms the caches, so the inputs must be in them.
    """
    times: dict[str, list[float]] = {name: [] for name in commands}
    for one_round, (name, command) in itertools.product(range(rounds), commands.items()):
        folder = scratch / f"{name}-{one_round}"
        folder.mkdir(parents=True)
        times[name].append(wall_time(command, folder))
    return {name: statistics.median(own) for name, own in times.items()}
