#!/usr/bin/env python3
"""Compares two single-thread ranks with one, on this machine. It needs two idle cores.

Usage: mpi_speedup.py ROOTSWEEP_MPI [MPIRUN_OPTION...]
"""

import json
import subprocess
import sys
from pathlib import Path

SYSTEM = Path(__file__).resolve().parent / "systems" / "katsura7.eqs"
STARTS = 2_000_000
REPEATS = 3


def sweep_seconds(ranks: int) -> float:
    command = ["mpirun", *sys.argv[2:], "-n", str(ranks), sys.argv[1], "solve", str(SYSTEM), "--json"]
    command += ["--backend", "cpu", "--threads", "1", "--method", "newton", "--starts", str(STARTS)]
    run = subprocess.run(command, capture_output=True, check=True)
    return float(json.loads(run.stdout)["seconds"]["sweep"])


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    one, two = (min(sweep_seconds(ranks) for _ in range(REPEATS)) for ranks in (1, 2))
    print(f"{STARTS} starts, best of {REPEATS}")
    print(f"1 rank {one:.2f} s, 2 ranks {two:.2f} s, {one / two:.2f} times")


if __name__ == "__main__":
    main()
