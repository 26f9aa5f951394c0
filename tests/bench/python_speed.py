"""Times the Python package beside SciPy: a small solve, and a million rows from guesses.

PYTHONPATH=build/release/python tests/bench/python_speed.py [cpu|cuda] [ROWS]
"""

import statistics
import sys
import time

import numpy as np
from scipy import optimize

import rootsweep

backend = sys.argv[1] if len(sys.argv) > 1 else "auto"
rows = int(float(sys.argv[2])) if len(sys.argv) > 2 else 1_000_000
ROWS_FOR_A_LOOP = 3000


def timed(work, repeats):
    """The median wall time, the median CPU time of all threads, and the result."""
    result = work()
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return statistics.median(walls), statistics.median(cpus), result


def report(what, wall, cpu, remark):
    print(f"{what:58}{1000 * wall:10.2f} ms{1000 * cpu:10.2f} ms of CPU   {remark}", flush=True)


def small_system():
    system = rootsweep.System("param r = 5; x^2 + y^2 = r^2; x*y = 12", backend="cpu")
    system.solve(starts=64, method="newton")  # It waits for the compiled kernel.
    radii = iter(np.linspace(5, 6, 999))
    for what, options in ("solve", dict), ("solve, with a new r each time", lambda: {"params": {"r": next(radii)}}):
        wall, cpu, found = timed(lambda options=options: system.solve(**options()), 100)
        report(f"{what}, on the CPU", wall, cpu, f"{len(found)} roots, complete: {found.complete}")

    def circle(p):
        return [p[0] ** 2 + p[1] ** 2 - 25, p[0] * p[1] - 12]

    def from_starts(starts):
        ends = [optimize.root(circle, start) for start in starts]
        return {tuple(end.x.round(6)) for end in ends if end.success}

    for starts in [[5, 1]], np.random.default_rng(0).uniform(-10, 10, (32, 2)):
        wall, cpu, roots = timed(lambda starts=starts: from_starts(starts), 50)
        report(f"scipy.optimize.root from {len(starts)} starts", wall, cpu, f"{len(roots)} roots")


def many_rows():
    random = np.random.default_rng(0)
    mean, eccentricity = random.uniform(0.1, 3, rows), random.uniform(0, 0.9, rows)
    system = rootsweep.System("param M = 1, ecc = 0.5; var E in [0, 2*pi]; E - ecc*sin(E) = M", backend=backend)
    table = {"M": mean, "ecc": eccentricity}
    wall, cpu, found = timed(lambda: system.batch(table, guesses=mean, progress=False), 3)
    certified = f"{found.status.count('certified'):,} certified"
    report(f"Kepler's equation, {rows:,} rows, {backend}", wall, cpu, certified)

    def kepler(anomaly, mean, eccentricity):
        return anomaly - eccentricity * np.sin(anomaly) - mean

    def slope(anomaly, _, eccentricity):
        return 1 - eccentricity * np.cos(anomaly)

    wall, cpu, roots = timed(lambda: optimize.newton(kepler, mean, slope, (mean, eccentricity)), 1)
    report("scipy.optimize.newton on arrays", wall, cpu, f"median gap {np.median(abs(roots - found.x[:, 0])):.0e}")

    reach, bearing = random.uniform(0.6, 1.7, rows), random.uniform(0, 1.5, rows)
    targets = np.column_stack([reach * np.cos(bearing), reach * np.sin(bearing)])
    guesses = np.column_stack([bearing - 0.5, np.full(rows, 1.5)])
    text = "param px = 1, py = 1; var a, b in [-4, 4]; cos(a) + 0.8*cos(a + b) = px; sin(a) + 0.8*sin(a + b) = py"
    system = rootsweep.System(text, backend=backend)
    wall, cpu, found = timed(lambda: system.batch(targets, guesses=guesses, progress=False), 3)
    report(f"A two-link arm, {rows:,} rows, {backend}", wall, cpu, f"{found.status.count('certified'):,} certified")

    def arm(q, target):
        return [np.cos(q[0]) + 0.8 * np.cos(q[0] + q[1]), np.sin(q[0]) + 0.8 * np.sin(q[0] + q[1])] - target

    some = list(zip(guesses[:ROWS_FOR_A_LOOP], targets))
    wall, cpu, _ = timed(lambda: [optimize.root(arm, guess, (target,)) for guess, target in some], 1)
    scale = rows / len(some)
    report("scipy.optimize.root in a loop", scale * wall, scale * cpu, f"scaled up from {len(some):,} rows")


print(*(device.name for device in rootsweep.devices() if device.usable), sep="; ")
many_rows()
small_system()
