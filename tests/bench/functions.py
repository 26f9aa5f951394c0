#!/usr/bin/env python3
"""Times systems with special functions: a fibre's modes, cold compiles, and a sweep beside SciPy's.

Usage: tests/bench/functions.py [--program PATH] [--backend cpu|cuda] [--threads N]
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

CASES = Path(__file__).parent.parent / "cases" / "functions"
GUIDED_MODES = 181
ROBIN = "var x in [0.1, 60]; x*besselj(1, x) = 2*besselj(0, x)"


def run(program, cache, *arguments):
    """The program's JSON, its wall time, and its CPU time with that of the compiler."""
    began = time.perf_counter()
    environment = {**os.environ, "ROOTSWEEP_CACHE_DIR": cache}
    with subprocess.Popen([*program, *arguments, "--json"], stdout=subprocess.PIPE, env=environment) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"this failed: {arguments}")
    return json.loads(output), time.perf_counter() - began, usage.ru_utime + usage.ru_stime


def fibre(program, options):
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "orders.csv"
        table.write_text("l\n" + "".join(f"{order}\n" for order in range(36)))
        answer, wall, cpu = run(program, folder, "batch", CASES / "fibre-modes.eqs", "--table", table, *options)
    modes = sum(root["status"] == "certified" for row in answer["points"] for root in row["roots"])
    print(f"fibre, cold: {modes} of {GUIDED_MODES} modes certified in {wall:.2f} s, with {cpu:.2f} s of CPU time")


def compiles(program, options):
    for path in sorted(CASES.glob("*.eqs")):
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (run(program, cache, "solve", path, "--starts", "1", *options)[2] for _ in range(2))
        print(f"compile of {path.stem}: {cold - warm:.2f} s of CPU time")


def scipy_speeds(count):
    import numpy as np
    from scipy import optimize, special

    forms = {
        "jv": (lambda x: special.jv(0, x), lambda x: special.jv(1, x)),
        "j0 and j1": (special.j0, special.j1),
    }
    for name, (j0, j1) in forms.items():
        starts = np.random.default_rng(1).uniform(0.1, 60, count)
        began = time.process_time()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            optimize.newton(
                lambda x, j0=j0, j1=j1: x * j1(x) - 2 * j0(x),
                starts,
                lambda x, j0=j0, j1=j1: x * j0(x) + 2 * j1(x),
                tol=1e-10,
                maxiter=64,
            )
        yield name, count / (time.process_time() - began)


def sweep(program):
    options = ["--backend", "cpu", "--threads", "1", "--method", "newton", "--precision", "double"]
    options += ["--max-iterations", "64", "--sampler", "random"]
    with tempfile.TemporaryDirectory() as cache:
        counts = (1000, 100_000, 2_100_000)
        times = [run(program, cache, "solve", "-e", ROBIN, "--starts", str(n), *options)[2] for n in counts]
    speed = (counts[2] - counts[1]) / (times[2] - times[1])
    print(f"Bessel sweep on one core: {speed:.3g} starts/s")
    try:
        for name, peer in scipy_speeds(50_000):
            print(f"SciPy's Newton with {name}: {peer:.3g} starts/s, which we run {speed / peer:.1f} times")
    except ImportError:
        print("SciPy is not installed")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--program", default="build/release/bin/rootsweep")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--threads", default="2")
    arguments = parser.parse_args()
    options = ["--backend", arguments.backend, "--threads", arguments.threads]
    fibre([arguments.program], options)
    compiles([arguments.program], options)
    sweep([arguments.program])


if __name__ == "__main__":
    main()
