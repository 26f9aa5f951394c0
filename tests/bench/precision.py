#!/usr/bin/env python3
"""What mixed precision leaves in doubles on a GPU, by Nsight Compute's counters, and what it changes in the answer.

usage: precision.py ROOTSWEEP    (prints a Markdown table)
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from harness import OPERATIONS, print_row, print_titles

HERE = Path(__file__).resolve().parent
CASES = HERE.parent / "cases"
STARTS = ["--starts", "2000000"]
JOBS = {
    "The pendulum's basins": ["basins", HERE / "systems/pendulum.eqs", "--method", "flow", "--size", "1024"],
    "Bessel functions": ["solve", CASES / "functions/annulus-bessel-slopes.eqs", *STARTS],
    "The plasma dispersion function": ["solve", CASES / "functions/landau-damping.eqs", *STARTS],
    "Gamma functions": ["solve", CASES / "functions/weibull-moments.eqs", *STARTS],
    "A fit": ["solve", CASES / "fits/oral-dose.eqs", *STARTS],
}


def run(command: list[Any], folder: Path) -> tuple[dict[str, Any], np.ndarray | None]:
    """The answer, and a picture's labels."""
    grid = ["--npy", folder / "grid.npy"] if "basins" in command else []
    answer = json.loads(subprocess.check_output([*command, *grid, "--json"]))
    return answer, np.load(folder / "grid.npy")["root"] if grid else None


def share_in_doubles(command: list[Any], folder: Path) -> float:
    """Over all the launches of a run, those that finish in doubles too."""
    log = folder / "counters.csv"
    profiler = ["ncu", "--clock-control", "none", "--metrics", ",".join(OPERATIONS), "--csv", "--log-file", log]
    subprocess.run([*profiler, *command], check=True, stdout=subprocess.DEVNULL)
    counts = dict.fromkeys(OPERATIONS, 0.0)
    for launch in csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')):
        counts[launch["Metric Name"]] += float(launch["Metric Value"].replace(",", ""))
    doubles, floats = counts.values()
    return doubles / (doubles + floats)


def likeness(command: list[Any], folder: Path) -> str:
    (wide, wide_labels), (mixed, labels) = (run([*command, name], folder) for name in ("double", "mixed"))
    if labels is not None:
        return f"{(labels == wide_labels).mean():.3%} of the pixels keep their label"
    kind = "minima" if wide["minima"] else "roots"
    places = [np.array([found["x"] for found in answer[kind]]) for answer in (wide, mixed)]
    kept = sum(any(np.allclose(place, other, rtol=1e-9) for other in places[1]) for place in places[0])
    return f"{kept} of {len(places[0])} {kind} are the same"


def main() -> None:
    print_titles("With `--precision mixed`", "Arithmetic in doubles", "Against `--precision double`")
    for name, words in JOBS.items():
        command = [sys.argv[1], *words, "--backend", "cuda", "--precision"]
        with tempfile.TemporaryDirectory() as folder:
            compared = likeness(command, Path(folder))
            print_row(name, f"{share_in_doubles([*command, 'mixed'], Path(folder)):.3%}", compared)


if __name__ == "__main__":
    main()
