#!/usr/bin/env python3
"""Fits of differential equations from random starts, with a cold compile, and SciPy's on one core.

usage: time_fits.py ROOTSWEEP [cpu|cuda] [PETAB.yaml ...]
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from scipy.integrate import solve_ivp  # noqa: E402
from scipy.optimize import least_squares  # noqa: E402

MODEL = Path(__file__).parent / "systems" / "cascade.eqs"
TRUTH = np.log10([0.03, 0.4, 0.05, 0.2, 0.02, 0.1])
TIMES = np.array([1, 2.5, 5, 10, 15, 20, 30, 40, 50, 60, 80, 100, 120, 160, 200, 240])
SCIPY_SECONDS = 30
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


def scipy_speed(data):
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
    while time.process_time() - began < SCIPY_SECONDS:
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


def report(name, result, seconds, _):
    best, speed = result["minima"][0], result["starts"] / result["seconds"]["sweep"]
    print(f"{name}: {best['value']:.4f} in {seconds:.1f} s, {result['starts']} starts at {speed:.0f} a second")


def report_groups(program: str, backend: str, folder: str) -> None:
    """One global fit of ever more subjects, which share the rate of elimination. The first run compiles."""
    random = np.random.default_rng(2)
    model = Path(folder) / "subjects.eqs"
    model.write_text(SUBJECTS)
    for count in (12, 100, 400, 1600, 6400):
        uptake, volume = np.exp(random.normal([0.4, 3.4], 0.3, (count, 2))).T[:, :, None]
        t = TIMES / 10 * np.exp(random.normal(0, 0.03, (count, len(TIMES))))
        c = 300 / volume * uptake / (uptake - 0.085) * (np.exp(-0.085 * t) - np.exp(-uptake * t))
        ids = np.repeat(np.arange(count), len(TIMES))
        table = np.column_stack([ids, t.ravel(), random.normal(c, 0.3).ravel()])
        np.savetxt(model.with_suffix(".csv"), table, "%.6g", ",", header="id,t,c", comments="")
        result, seconds, cpu = solve(program, model, folder, "--backend", backend)
        rate, error = (result["minima"][0][member][0] for member in ("x", "errors"))
        print(f"{count} subjects: ke = {rate:.5f} ± {error:.5f} in {seconds:.1f} s, {cpu:.1f} s of CPU time")


def main():
    program, backend = sys.argv[1], (sys.argv[2:] or ["cpu"])[0]
    data = observables(TRUTH) + np.random.default_rng(0).normal(0, 2, (3, len(TIMES)))
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / MODEL.name
        model.write_text(MODEL.read_text())
        table = np.vstack([TIMES, data]).T
        np.savetxt(model.with_suffix(".csv"), table, delimiter=",", header="t,paired,active,nuclear", comments="")
        for path in [model, *map(Path, sys.argv[3:])]:
            report(path.stem, *solve(program, path, folder, "--backend", backend, "--time-limit", "30"))
        report_groups(program, backend, folder)
        if backend == "cuda":
            report("many starts", *solve(program, model, folder, "--backend", backend, "--starts", "400000"))
        for _ in ("compile", "measure"):
            result, _, cpu = solve(program, model, folder, "--backend", "cpu", "--threads", "1", "--starts", "4000")
    ours = result["starts"] / cpu, result["minima"][0]["hits"] / cpu
    for what, our, their in zip(("starts", "starts that reach the best fit"), ours, scipy_speed(data)):
        print(f"One core, {what} a second: Rootsweep {our:.0f}, SciPy {their:.2f}")


if __name__ == "__main__":
    main()
