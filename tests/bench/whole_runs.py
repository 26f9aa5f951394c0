#!/usr/bin/env python3
"""Seconds for whole runs with default options and a cold compile, as a Markdown table.

It times short jobs, a long fit and three scans. With --fits it times instead each fit in a folder, whose expected.json
gives the least sum of squares of each as "rss". With --polynomials it sums up a folder of systems, whose expected.json
gives the "count" of each one's roots and its "options".
"""

import argparse
import json
import re
import statistics
import tempfile
from pathlib import Path

import numpy as np
from harness import cold_run, print_row, print_titles, spell_seconds

SCANS = Path(__file__).resolve().parent.parent / "cases" / "scans"


def long_fit(folder: Path) -> list[str]:
    t = np.linspace(0, 10, 1_000_000)
    y = 3 * np.exp(-0.4 * t) + 0.5 + np.random.default_rng(0).normal(0, 0.1, t.size)
    np.savetxt(folder / "long.csv", np.column_stack([t, y]), "%.7g", ",", header="t,y", comments="")
    (folder / "long.eqs").write_text('data t, y from "long.csv"\nvar a, k, c in [0, 10]\nfit y = a*exp(-k*t) + c\n')
    return ["solve", str(folder / "long.eqs")]


def jobs(folder: Path) -> dict[str, list[str]]:
    listed = {
        "`x^2 = 2`": ["solve", "-e", "x^2 = 2"],
        "A quartic's minima": ["solve", "-e", "minimize x^4 - 3*x^2 + x"],
        "One fit of a million rows": long_fit(folder),
    }
    scans = json.loads((SCANS / "expected.json").read_text())
    for name in "bratu30", "inverter-five-levels", "power-flow-nose":
        options = ["--param", scans[name]["param"], *scans[name].get("options", [])]
        listed[f"The scan {name}"] = ["scan", str(SCANS / f"{name}.eqs"), *options]
    return listed


def time_jobs(arguments: argparse.Namespace) -> None:
    print_titles("Job", "Time", "Ended on")
    with tempfile.TemporaryDirectory() as folder:
        for name, words in jobs(Path(folder)).items():
            if re.search(arguments.only, name):
                answer, seconds = cold_run(arguments.program, *words, "--backend", arguments.backend)
                print_row(name, spell_seconds(seconds), "GPU" if answer["backend"] == "cuda" else "CPU")


def time_fits(arguments: argparse.Namespace) -> None:
    print_titles("Fit", "Unknowns", "Time", "Best fit")
    for name, expected in json.loads((arguments.fits / "expected.json").read_text()).items():
        if re.search(arguments.only, name):
            path = arguments.fits / f"{name}.eqs"
            answer, seconds = cold_run(arguments.program, "solve", path, "--backend", arguments.backend)
            # The second term is for exact data, whose least sum is only rounding.
            is_found = any(minimum["rss"] <= expected["rss"] * (1 + 1e-7) + 1e-26 for minimum in answer["minima"])
            verdict = "Missed" if not is_found else "Found and proved" if answer["complete"] else "Found"
            print_row(name, len(answer["unknowns"]), spell_seconds(seconds), verdict)


def time_polynomials(arguments: argparse.Namespace) -> None:
    found, proved, times = 0, 0, []
    for name, expected in json.loads((arguments.polynomials / "expected.json").read_text()).items():
        if re.search(arguments.only, name):
            words = ["solve", arguments.polynomials / f"{name}.eqs", *expected.get("options", [])]
            answer, seconds = cold_run(arguments.program, *words, "--backend", arguments.backend)
            found += sum(root["status"] == "certified" for root in answer["roots"]) == expected["count"]
            proved += answer["complete"]
            times.append(seconds)
    print_titles("Systems", "With every root certified", "Proved complete", "Median time", "Longest time")
    print_row(len(times), found, proved, spell_seconds(statistics.median(times)), spell_seconds(max(times)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--only", default="", help="a pattern for the jobs' names")
    parser.add_argument("--fits", type=Path, metavar="FOLDER")
    parser.add_argument("--polynomials", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    (time_fits if arguments.fits else time_polynomials if arguments.polynomials else time_jobs)(arguments)


if __name__ == "__main__":
    main()
