#!/usr/bin/env python3
"""Times parameter studies from the start of `rootsweep` to its exit, with reading and writing.

Usage: tests/bench/studies.py [--program PATH] [--backend cpu|cuda] [--threads N] [--runs N] [NAME...]

Each study runs once with an empty kernel cache, then `--runs` times, of which the median is shown.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

REACTOR = """
var x in [0, 1]
var T in [0, 12]
param Da = 0.05 in [0.01, 0.2]
param B = 14 in [4, 16]
let rate = Da*(1 - x)*exp(T)
x' = rate - x
T' = B*rate - 3*T
"""

ARM = """
var s = 0.3 in [-pi, pi]
var t = 1.2 in [-pi, pi]
param a = 1
param b = 1
cos(s) + 0.8*cos(s + t) = a
sin(s) + 0.8*sin(s + t) = b
"""

STUDIES = {
    "diagram": "scan reactor.eqs --param Da --steps 1000 --csv out.csv",
    "map": "scan reactor.eqs --param Da --param B --steps 512 --csv out.csv",
    "map-json": "scan reactor.eqs --param Da --param B --steps 512 --json",
    "batch-100k": "batch arm.eqs --table 100000.csv --from-guess --csv out.csv",
    "batch-1M": "batch arm.eqs --table 1000000.csv --from-guess --csv out.csv",
    "batch-4M": "batch arm.eqs --table 4000000.csv --from-guess --csv out.csv",
}


class Figures(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def write_table(path: Path) -> None:
    """As many points within the arm's reach as the file's name says."""
    generator = random.Random(1)
    with path.open("w") as table:
        table.write("id,a,b\n")
        for row in range(int(path.stem)):
            table.write(f"p{row},{generator.uniform(0.4, 1.2):.8f},{generator.uniform(0.4, 1.2):.8f}\n")


def measure(command: list[str], folder: Path, cache: Path) -> Figures:
    environment = {**os.environ, "ROOTSWEEP_CACHE_DIR": str(cache)}
    with (folder / "stdout").open("w") as out, (folder / "stderr").open("w") as err:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
    if status != 0:
        sys.exit((folder / "stderr").read_text())
    return Figures(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/release/bin/rootsweep"))
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--threads")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(STUDIES))
    options = parser.parse_args()
    if not set(options.names) <= set(STUDIES):
        parser.error("the studies are " + ", ".join(STUDIES))
    flags = ["--backend", options.backend] + (["--threads", options.threads] if options.threads else [])

    print(f"{'study':12}{'cold s':>8}{'cached s':>10}{'CPU s':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "reactor.eqs").write_text(REACTOR)
        (folder / "arm.eqs").write_text(ARM)
        for name in options.names or STUDIES:
            words = STUDIES[name].split()
            if "--table" in words:
                write_table(folder / words[words.index("--table") + 1])
            command = [str(options.program.resolve()), *words, *flags]
            cold, *runs = [measure(command, folder, folder / name) for _ in range(1 + options.runs)]
            wall, cpu, megabytes = (statistics.median(column) for column in zip(*runs, strict=False))
            notes = (folder / "stderr").read_text().strip().rpartition("\n")[2]
            print(f"{name:12}{cold.wall:8.2f}{wall:10.2f}{cpu:8.2f}{megabytes:9.0f}  {notes}", flush=True)


if __name__ == "__main__":
    main()
