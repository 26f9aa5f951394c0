#!/usr/bin/env python3
"""Seconds for whole runs of short jobs, scans and a long fit, with default options and a cold compile.

usage: whole_runs.py PROGRAM [OPTION...]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SCANS = Path(__file__).resolve().parent.parent / "cases" / "scans"


def long_fit(folder: Path) -> list[str]:
    t = np.linspace(0, 10, 1_000_000)
    y = 3 * np.exp(-0.4 * t) + 0.5 + np.random.default_rng(0).normal(0, 0.1, t.size)
    np.savetxt(folder / "long.csv", np.column_stack([t, y]), "%.7g", ",", header="t,y", comments="")
    (folder / "long.eqs").write_text('data t, y from "long.csv"\nvar a, k, c in [0, 10]\nfit y = a*exp(-k*t) + c\n')
    return ["solve", str(folder / "long.eqs")]


def jobs(folder: Path) -> dict[str, list[str]]:
    listed = {"x^2 = 2": ["solve", "-e", "x^2 = 2"], "A quartic's minima": ["solve", "-e", "minimize x^4 - 3*x^2 + x"]}
    scans = json.loads((SCANS / "expected.json").read_text())
    for name in "bratu30", "inverter-five-levels", "power-flow-nose":
        listed[name] = ["scan", str(SCANS / f"{name}.eqs"), "--param", scans[name]["param"]]
        listed[name] += scans[name].get("options", [])
    return listed | {"One fit of a million rows": long_fit(folder)}


def main() -> None:
    print("| Job | Seconds | Ran on |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, words in jobs(Path(folder)).items():
            environment = os.environ | {"ROOTSWEEP_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
            began = time.perf_counter()
            done = subprocess.run(
                [sys.argv[1], *words, "--json", *sys.argv[2:]], env=environment, capture_output=True, check=True
            )
            seconds = time.perf_counter() - began
            print(f"| {name} | {seconds:.2f} | {json.loads(done.stdout)['backend']} |", flush=True)


if __name__ == "__main__":
    main()
