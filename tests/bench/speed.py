#!/usr/bin/env python3
"""Measures Rootsweep and its installed peers on the systems in tests/bench/systems, and prints a Markdown table."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import OPERATIONS, print_row, print_titles, spell

HERE = Path(__file__).parent
SYSTEMS = ["cubic", "katsura3", "kuramoto6", "katsura7", "katsura11", "dense32", "tridiagonal64"]
DENSE_SIZES = [16, 20, 32, 64, 128]
PARTS = ["newton", "hybrid", "mixed", "dense", "times", "profile", "core", "cores", "scipy", "optimistix"]
FP64_PIPE = "sm__inst_executed_pipe_fp64.avg.pct_of_peak_sustained_active"


class Bench:
    def __init__(self, arguments):
        self.bin = Path(arguments.bin)
        self.seconds = arguments.seconds
        self.backend = arguments.backend
        self.cells = {}

    def note(self, column, value, share=None):
        """`share` is the part of the starts that converged."""
        self.cells[column] = spell(value) + ("" if share is None else f" ({share:.0%})")

    def command(self, system, *options):
        """`system` is a name in systems/, or a path."""
        file = system if isinstance(system, Path) else HERE / "systems" / f"{system}.eqs"
        return [self.bin / "rootsweep", "solve", file, "--json", *options]

    def solve(self, system, *options, cache=None):
        """The program's answer, with its wall time and its peak memory in MB."""
        environment = {**os.environ, "ROOTSWEEP_CACHE_DIR": cache} if cache else None
        began = time.perf_counter()
        child = subprocess.Popen(
            self.command(system, *options), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        )
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"this failed: {' '.join(map(str, child.args))}")
        return {**json.loads(output), "wall": time.perf_counter() - began, "memory": usage.ru_maxrss / 1024}

    @staticmethod
    def sweep_options(system, backend, starts, method="newton", precision="double"):
        sampler = "grid" if system == "cubic" else "random"
        return [
            *("--backend", backend, "--method", method, "--precision", precision, "--sampler", sampler),
            *("--max-iterations", "64", "--starts", str(int(starts))),
        ]

    def long_sweep(self, system, backend, *more, **how):
        """Grows the number of starts until the sweep takes about as long as was asked."""
        starts = 1e7 if backend == "cuda" else 1e5
        if system in SYSTEMS[-2:] or isinstance(system, Path):
            starts /= 100
        while True:
            answer = self.solve(system, *self.sweep_options(system, backend, starts, **how), *more)
            seconds = answer["seconds"]["sweep"]
            if seconds >= self.seconds / 2:
                outcomes = answer["outcomes"]
                share = (outcomes["root"] + outcomes["outside"]) / answer["starts"]
                return {**answer, "speed": answer["starts"] / seconds, "share": share}
            starts *= min(1000, 1.5 * self.seconds / seconds)

    def newton(self, system):
        answer = self.long_sweep(system, self.backend)
        self.note("Unknowns", len(answer["unknowns"]))
        self.note("Roots found", len(answer["roots"]))
        self.note("Rootsweep's Newton", answer["speed"], answer["share"])
        self.note("Peak memory, MB", answer["memory"])

    def hybrid(self, system):
        answer = self.long_sweep(system, self.backend, method="hybrid")
        self.note("Rootsweep's hybrid", answer["speed"], answer["share"])

    def mixed(self, system):
        answer = self.long_sweep(system, self.backend, precision="mixed")
        self.note("Newton in mixed precision", answer["speed"], answer["share"])
        self.note("Roots found in mixed precision", len(answer["roots"]))

    def dense(self, system):
        if system != "dense32":
            return
        text = (HERE / "systems/dense32.eqs").read_text()
        with tempfile.TemporaryDirectory() as folder:
            resized = Path(folder) / "dense.eqs"
            for size in DENSE_SIZES:
                resized.write_text(text.replace("let n = 32", f"let n = {size}"))
                speed = self.long_sweep(resized, self.backend)["speed"]
                self.note(f"Newton with {size} unknowns, starts/s", speed)

    def times(self, system):
        with tempfile.TemporaryDirectory() as cache:
            options = self.sweep_options(system, self.backend, 4096)
            cold = self.solve(system, *options, cache=cache)
            self.note("cold compile, s", cold["seconds"]["compile"])
            self.note("first result, cold, s", cold["wall"])
            self.note("first result, cached, s", self.solve(system, *options, cache=cache)["wall"])
            search = self.solve(system, "--backend", self.backend, cache=cache)
            self.note("default solve, s", search["wall"])
            self.note("roots found by default solve", len(search["roots"]))

    def counters(self, system, precision, metrics):
        """Nsight Compute's figures for one launch, late enough in a sweep to be of full size."""
        command = self.command(system, *self.sweep_options(system, "cuda", 1e12, precision=precision))
        profiler = ["ncu", "--clock-control", "none", "--launch-skip", "30", "--launch-count", "1", "--kill", "yes"]
        report = subprocess.run([*profiler, "--metrics", ",".join(metrics), *command], capture_output=True, text=True)
        values = [re.search(rf"{re.escape(metric)}\s+\S+\s+(\S+)", report.stdout)[1] for metric in metrics]
        return [float(value.replace(",", "")) for value in values]

    def profile(self, system):
        if shutil.which("ncu"):
            self.note("FP64 pipe in use, %", self.counters(system, "double", [FP64_PIPE])[0])
            doubles, floats = self.counters(system, "mixed", OPERATIONS)
            self.note("mixed: arithmetic in doubles, %", 100 * doubles / (doubles + floats))

    def core(self, system):
        command = [self.bin / "cminpack_bench", HERE / "systems" / f"{system}.eqs", str(self.seconds)]
        scores = json.loads(subprocess.check_output(command))
        titles = {"newton": "Newton, one core", "hybrid": "Hybrid, one core", "cminpack": "cminpack's `hybrj1`"}
        for name, title in titles.items():
            self.note(title, scores[name]["speed"], scores[name]["share"])

    def cores(self, system):
        cores = len(os.sched_getaffinity(0))
        one = self.long_sweep(system, "cpu", "--threads", "1")
        every = self.long_sweep(system, "cpu")
        self.note("all cores, Newton, starts/s", every["speed"])
        self.note(f"{cores} cores, times one", every["speed"] / one["speed"])
        # Cores that share hardware or a power limit slow separate programs too.
        options = [*self.sweep_options(system, "cpu", one["starts"]), "--threads", "1"]
        with ThreadPoolExecutor(cores) as pool:
            apart = list(pool.map(lambda _: self.solve(system, *options), range(cores)))
        total = sum(answer["starts"] / answer["seconds"]["sweep"] for answer in apart)
        self.note(f"{cores} separate programs, times one", total / one["speed"])

    def peer(self, name, title, system):
        done = subprocess.run([sys.executable, HERE / "peers.py", name, system], stdout=subprocess.PIPE)
        if done.returncode == 0:
            score = json.loads(done.stdout)
            self.note(title, score["speed"], score["share"])
        else:
            self.cells[title] = "Not installed" if done.returncode == 3 else "Failed"

    def scipy(self, system):
        self.peer("scipy", "SciPy's `fsolve`", system)

    def optimistix(self, system):
        self.peer("optimistix", "Optimistix's Newton", system)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="build/release/bin", help="the folder of rootsweep and cminpack_bench")
    parser.add_argument("--backend", choices=["cuda", "cpu"], help="the default is cuda where it works")
    parser.add_argument("--seconds", type=float, default=2, help="the length of each sweep")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    bench = Bench(arguments := parser.parse_args())
    bench.backend = bench.backend or bench.solve("cubic", "--starts", "1")["backend"]

    titles = None
    for system in arguments.systems:
        bench.cells = {"System": system}
        for part in arguments.parts:
            if bench.backend == "cuda" or part not in ("profile", "optimistix"):
                getattr(bench, part)(system)
        # A system with other columns, as dense32 has, begins another table.
        if titles != (titles := list(bench.cells)):
            print_titles(*titles)
        print_row(*bench.cells.values())


if __name__ == "__main__":
    main()
