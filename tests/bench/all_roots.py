#!/usr/bin/env python3
"""Time to all roots: Rootsweep with default options and a cold compile, beside PHCpack and multistart SciPy.

Rootsweep and PHCpack run until they stop by themselves. SciPy is told how many roots there are, and stops at the last.
To compare with that, "limited" is the shortest of a few time limits within which Rootsweep has them all.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import cold_run, print_row, print_titles, spell_seconds

HARD = Path(__file__).resolve().parent.parent / "cases" / "hard"
TIME_LIMITS = [0.5, 1, 2, 3, 5, 10, 20]
TITLES = {"rootsweep": "Rootsweep", "limited": "Rootsweep, limited", "phcpack": "PHCpack", "scipy": "SciPy"}


class Outcome(NamedTuple):
    roots: int
    seconds: float
    is_proved: bool = False
    was_stopped: bool = False


@dataclass
class Case:
    name: str
    roots: int
    text: str
    polynomials: list[str] | None = None  # In x0, x1, ..., each equal to zero.
    equations: Callable[[np.ndarray], np.ndarray] | None = None
    is_wanted: Callable[[np.ndarray], bool] = lambda _: True
    box: tuple[float, float, int] = (0, 0, 0)  # The ends of every range, and the real unknowns.
    may_have_more: bool = False


def complex_case(name: str, roots: int, size: float, polynomials: list[str]) -> Case:
    """Only SciPy is told the size of the roots."""
    names = [f"x{i}" for i in range(len(polynomials))]
    text = f"complex {', '.join(names)}\n"
    function = eval(f"lambda {', '.join(names)}: [{', '.join(polynomials)}]".replace("^", "**"))

    def equations(x: np.ndarray) -> np.ndarray:
        return np.array(function(*x.view(complex).tolist())).view(float)

    text += "".join(f"{polynomial} = 0\n" for polynomial in polynomials)
    return Case(name, roots, text, polynomials, equations, box=(-size, size, 2 * len(names)))


def katsura(n: int) -> list[str]:
    rows = [" + ".join(f"x{abs(j)}*x{abs(m - j)}" for j in range(m - n, n + 1)) + f" - x{m}" for m in range(n)]
    return [*rows, " + ".join(["x0", *(f"2*x{i}" for i in range(1, n + 1))]) + " - 1"]


def cyclic(n: int) -> list[str]:
    def run(first: int, length: int) -> str:
        return "*".join(f"x{(first + k) % n}" for k in range(length))

    return [*(" + ".join(run(i, length) for i in range(n)) for length in range(1, n)), run(0, n) + " - 1"]


def noon(n: int) -> list[str]:
    return [" + ".join(f"x{i}*x{j}^2" for j in range(n) if j != i) + f" - 1.1*x{i} + 1" for i in range(n)]


def eco(n: int) -> list[str]:
    def row(k: int) -> str:
        factors = [f"x{k}", *(f"x{i}*x{i + k + 1}" for i in range(n - k - 2))]
        return " + ".join(f"{factor}*x{n - 1}" for factor in factors) + f" - {k + 1}"

    return [*map(row, range(n - 1)), " + ".join(f"x{i}" for i in range(n - 1)) + " + 1"]


def reimer(n: int) -> list[str]:
    return ["".join(f" {'+-'[i % 2]} 2*x{i}^{k + 2}" for i in range(n)).lstrip(" +") + " - 1" for k in range(n)]


def hard_case(name: str) -> Case:
    expected = json.loads((HARD / "expected.json").read_text())[name]
    case = Case(name, expected["count"], (HARD / f"{name}.eqs").read_text(), may_have_more="at_least" in expected)
    if name.startswith("inverter"):
        n = int(re.findall(r"t\[1\.\.(\d+)\]", case.text)[0])
        harmonics, signs = 2 * np.arange(1, n + 1) + 1, (-1) ** np.arange(n)
        case.equations = lambda t: np.cos(np.outer(harmonics, np.radians(t))) @ signs
        case.is_wanted = lambda t: bool(t[0] >= 0 and t[-1] <= 90 and np.diff(t).min() > 0.01)
        case.box = (0, 90, n)
    return case


def cases() -> list[Case]:
    return [
        complex_case("noon5", 233, 4, noon(5)),
        complex_case("cyclic7", 924, 10, cyclic(7)),
        complex_case("eco12", 1024, 10, eco(12)),
        complex_case("reimer6", 576, 2, reimer(6)),
        complex_case("noon8", 6545, 4, noon(8)),
        complex_case("katsura10", 1024, 4, katsura(10)),
        complex_case("katsura15", 32768, 4, katsura(15)),
        complex_case("cyclic10", 34940, 10, cyclic(10)),
        *map(hard_case, json.loads((HARD / "expected.json").read_text())),
    ]


def by_rootsweep(case: Case, folder: Path, arguments: argparse.Namespace, *options: str) -> Outcome:
    (folder / "case.eqs").write_text(case.text)
    answer, seconds = cold_run(
        arguments.program, "solve", folder / "case.eqs", "--backend", arguments.backend, *options
    )
    return Outcome(sum(root["status"] == "certified" for root in answer["roots"]), seconds, answer["complete"])


def by_limited_rootsweep(case: Case, folder: Path, arguments: argparse.Namespace) -> Outcome:
    for limit in TIME_LIMITS:
        outcome = by_rootsweep(case, folder, arguments, "--time-limit", str(limit))
        if outcome.roots >= case.roots:
            break
    return outcome


def by_phcpack(case: Case, folder: Path, arguments: argparse.Namespace) -> Outcome | None:
    if not case.polynomials or not shutil.which("phc"):
        return None
    (folder / "in").write_text(f"{len(case.polynomials)}\n" + "".join(f"{row};\n" for row in case.polynomials))
    command = ["phc", "-b", f"-t{len(os.sched_getaffinity(0))}", folder / "in", folder / "out"]
    began = time.perf_counter()
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=arguments.limit, check=True)
    except subprocess.TimeoutExpired:
        return Outcome(0, arguments.limit, was_stopped=True)
    seconds = time.perf_counter() - began
    counts = re.findall(r"Number of regular solutions\s*:\s*(\d+)", (folder / "out").read_text())
    return Outcome(int(counts[-1]), seconds)


def by_scipy(case: Case, _: Path, arguments: argparse.Namespace) -> Outcome | None:
    from scipy.optimize import fsolve

    if not case.equations:
        return None
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    roots = np.empty((0, case.box[2]))
    began = time.perf_counter()
    while len(roots) < case.roots and time.perf_counter() - began < arguments.limit:
        x = fsolve(case.equations, random.uniform(*case.box), xtol=1e-12)
        is_root = np.abs(case.equations(x)).max() < 1e-9 and case.is_wanted(x)
        if is_root and not (np.abs(roots - x).max(axis=1) < 1e-5).any():
            roots = np.vstack([roots, x])
    return Outcome(len(roots), time.perf_counter() - began)


def cell(case: Case, outcome: Outcome | None) -> str:
    if outcome is None:
        return ""
    if outcome.was_stopped:
        return f"Over {outcome.seconds:g} s"
    count = f", with {outcome.roots:,} roots" if outcome.roots != case.roots else ""
    return f"{spell_seconds(outcome.seconds)}{count}{', proved complete' if outcome.is_proved else ''}"


def main() -> None:
    solvers = {"rootsweep": by_rootsweep, "limited": by_limited_rootsweep, "phcpack": by_phcpack, "scipy": by_scipy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/release/bin/rootsweep")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--limit", type=float, default=30, help="seconds for each peer")
    parser.add_argument("--only", default="", help="a pattern for the cases' names")
    parser.add_argument("--solvers", nargs="+", choices=solvers, default=list(solvers))
    arguments = parser.parse_args()
    print_titles("System", "Roots", *(TITLES[name] for name in arguments.solvers))
    for case in cases():
        if re.search(arguments.only, case.name):
            with tempfile.TemporaryDirectory() as folder:
                cells = [cell(case, solvers[name](case, Path(folder), arguments)) for name in arguments.solvers]
            print_row(case.name, f"{case.roots:,}{' or more' if case.may_have_more else ''}", *cells)


if __name__ == "__main__":
    main()
