#!/usr/bin/env python3
"""Fits of differential equations from random starts, with a cold compile, and SciPy's on one core.

It fits a model of its own, or with --petab the problems in a folder, whose expected.json gives the "file" and the
"best_known" loss of each. It prints Markdown tables.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from harness import print_row, print_titles, spell, spell_seconds  # noqa: E402
from scipy.integrate import solve_ivp  # noqa: E402
from scipy.optimize import least_squares  # noqa: E402

MODEL = Path(__file__).parent / "systems" / "cascade.eqs"
TRUTH = np.log10([0.03, 0.4, 0.05, 0.2, 0.02, 0.1])
TIMES = np.array([1, 2.5, 5, 10, 15, 20, 30, 40, 50, 60, 80, 100, 120, 160, 200, 240])
# LSODA can crawl without end at extreme rates.
MOST_EVALUATIONS = 20_000
SUBJECTS = """time t
data t, c from "subjects.csv" by id
var ka, ke, V in [0.01, 1000] log
shared ke
A' = -ka*A
C' = ka*A/V - ke*C
A(0) = 300
C(0) = 0
fit c = C
"""


def observables(exponents):
    fade, bind, join, enter, leave, drop = 10.0**exponents
    budget = iter(range(MOST_EVALUATIONS))

    def rates(t, y):
        next(budget)
        r, a, p, d, m, dn, mn, rn = y
        on, pair, mix = bind * np.exp(-fade * t) * r, join * a * a, join * a * p
        return [
            leave * rn - on,
            on - 2 * pair - mix,
            drop * mn - mix,
            pair - enter * d,
            mix - enter * m / 4,
            enter * d - drop * dn,
            enter * m / 4 - drop * mn,
            2 * drop * dn + drop * mn - leave * rn,
        ]

    start = [100, 0, 40, 0, 0, 0, 0, 0]
    _, a, _, d, m, dn, mn, rn = solve_ivp(rates, (0, TIMES[-1]), start, "LSODA", TIMES, rtol=1e-6, atol=1e-8).y
    return np.array([2 * d + m, a + 2 * d + m + 2 * dn + mn, 2 * dn + mn + rn])


def scipy_speed(data, duration):
    """Starts a second, and those that reach the best fit. The noise is known to it, which leaves six unknowns."""

    def residuals(exponents):
        try:
            return (observables(exponents) - data).ravel()
        except (StopIteration, ValueError):
            return np.full(data.size, 1e3)

    warnings.simplefilter("ignore")
    best = least_squares(residuals, TRUTH, diff_step=1e-4).cost
    random = np.random.default_rng(1)
    costs = []
    began = time.process_time()
    while time.process_time() - began < duration:
        costs.append(least_squares(residuals, random.uniform(-5, 5, 6), bounds=(-5, 5), diff_step=1e-4).cost)
    seconds = time.process_time() - began
    return len(costs) / seconds, sum(cost < 1.01 * best for cost in costs) / seconds


def solve(program, path, cache, *options):
    """The result, with the whole run's seconds on the clock and of the CPU."""
    command = [program, "solve", str(path), "--json", "--guess=false", *options]
    used = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    began = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, env={**os.environ, "ROOTSWEEP_CACHE_DIR": cache}).stdout
    cpu = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - used
    return json.loads(output), time.perf_counter() - began, cpu


def report(name, best_known, result, seconds, _):
    found, speed = result["minima"][0]["value"], result["starts"] / result["seconds"]["sweep"]
    known = "" if best_known is None else f"{best_known:.3f}"
    print_row(name, len(result["unknowns"]), known, f"{found:.3f}", spell_seconds(seconds), spell(speed))


def compare_one_core(program, model, data, cache, duration):
    for _ in ("compile", "measure"):
        result, _, cpu = solve(program, model, cache, "--backend", "cpu", "--threads", "1", "--starts", "4000")
    print_titles("On one core", "Starts a second", "Those that reach the best fit")
    print_row("Rootsweep", spell(result["starts"] / cpu), spell(result["minima"][0]["hits"] / cpu))
    print_row("SciPy", *map(spell, scipy_speed(data, duration)))


def report_groups(program: str, backend: str, folder: str) -> None:
    """One global fit of ever more subjects, which share the rate of elimination. The first run compiles."""
    random = np.random.default_rng(2)
    model = Path(folder) / "subjects.eqs"
    model.write_text(SUBJECTS)
    print_titles("Subjects", "The shared rate, which is 0.085", "Time", "CPU time")
    for count in (12, 100, 400, 1600, 6400):
        uptake, volume = np.exp(random.normal([0.4, 3.4], 0.3, (count, 2))).T[:, :, None]
        t = TIMES / 10 * np.exp(random.normal(0, 0.03, (count, len(TIMES))))
        c = 300 / volume * uptake / (uptake - 0.085) * (np.exp(-0.085 * t) - np.exp(-uptake * t))
        ids = np.repeat(np.arange(count), len(TIMES))
        table = np.column_stack([ids, t.ravel(), random.normal(c, 0.3).ravel()])
        np.savetxt(model.with_suffix(".csv"), table, "%.6g", ",", header="id,t,c", comments="")
        result, seconds, cpu = solve(program, model, folder, "--backend", backend)
        rate, error = (result["minima"][0][member][0] for member in ("x", "errors"))
        print_row(f"{count:,}", f"{rate:.5f} ± {error:.5f}", spell_seconds(seconds), spell_seconds(cpu))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--petab", type=Path, metavar="FOLDER")
    parser.add_argument("--only", default="", help="a pattern for the problems' names")
    parser.add_argument("--time-limit", default="30", help="seconds for each search")
    parser.add_argument("--starts", type=int, help="also run exactly so many starts of each")
    parser.add_argument("--scipy", type=float, metavar="SECONDS", help="also compare one core with SciPy for so long")
    parser.add_argument("--groups", action="store_true", help="also time global fits of more and more subjects")
    arguments = parser.parse_args()
    data = observables(TRUTH) + np.random.default_rng(0).normal(0, 2, (3, len(TIMES)))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        model = Path(folder) / MODEL.name
        model.write_text(MODEL.read_text())
        table = np.vstack([TIMES, data]).T
        np.savetxt(model.with_suffix(".csv"), table, delimiter=",", header="t,paired,active,nuclear", comments="")
        problems = {model.stem: (model, None)}
        if arguments.petab:
            listed = json.loads((arguments.petab / "expected.json").read_text())
            problems = {name: (arguments.petab / one["file"], one["best_known"]) for name, one in listed.items()}
        print_titles("Problem", "Unknowns", "Best known -log L", "Found", "Time", "Starts a second")
        for name, (path, best_known) in problems.items():
            if re.search(arguments.only, name):
                run = [arguments.program, path, folder, "--backend", arguments.backend]
                report(name, best_known, *solve(*run, "--time-limit", arguments.time_limit))
                if starts := arguments.starts:
                    report(f"{name}, {starts:,} starts", best_known, *solve(*run, "--starts", str(starts)))
        if arguments.scipy:
            compare_one_core(arguments.program, model, data, folder, arguments.scipy)
        if arguments.groups:
            report_groups(arguments.program, arguments.backend, folder)


if __name__ == "__main__":
    main()
