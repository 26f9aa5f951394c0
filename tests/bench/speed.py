#!/usr/bin/env python3
"""Measures Rootsweep and its installed peers on the systems in tests/bench/systems, and prints a table."""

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

HERE = Path(__file__).parent
SYSTEMS = ["cubic", "katsura3", "kuramoto6", "katsura7", "katsura11", "dense32", "tridiagonal64"]
DENSE_SIZES = [16, 20, 32, 64, 128]
PARTS = ["gpu", "dense", "times", "profile", "core", "cores", "scipy", "optimistix"]
FP64_PIPE = "sm__inst_executed_pipe_fp64.avg.pct_of_peak_sustained_active"
OPERATIONS = [f"smsp__sass_thread_inst_executed_op_fp{bits}_pred_on.sum" for bits in (64, 32)]


class Bench:
    def __init__(self, arguments):
        self.bin = Path(arguments.bin)
        self.seconds = arguments.seconds
        self.backend = arguments.backend
        self.rows = {}

    def note(self, row, system, value):
        self.rows.setdefault(row, {})[system] = value
        print(f"{system}: {row}: {value:.3g}", file=sys.stderr, flush=True)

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

    def gpu(self, system):
        newton = self.long_sweep(system, "cuda")
        self.note("GPU Newton, starts/s", system, newton["speed"])
        self.note("share that converges", system, newton["share"])
        self.note("roots found", system, len(newton["roots"]))
        self.note("GPU Newton, converged starts/s", system, newton["speed"] * newton["share"])
        self.note("peak memory of that run, MB", system, newton["memory"])
        hybrid = self.long_sweep(system, "cuda", method="hybrid")
        self.note("GPU hybrid, converged starts/s", system, hybrid["speed"] * hybrid["share"])
        mixed = self.solve(system, *self.sweep_options(system, "cuda", newton["starts"], precision="mixed"))
        self.note("GPU mixed, times double", system, newton["seconds"]["sweep"] / mixed["seconds"]["sweep"])
        self.note("roots found by mixed", system, len(mixed["roots"]))

    def dense(self, system):
        if system != "dense32":
            return
        text = (HERE / "systems/dense32.eqs").read_text()
        with tempfile.TemporaryDirectory() as folder:
            resized = Path(folder) / "dense.eqs"
            for size in DENSE_SIZES:
                resized.write_text(text.replace("let n = 32", f"let n = {size}"))
                speed = self.long_sweep(resized, self.backend)["speed"]
                self.note(f"Newton with {size} unknowns, starts/s", system, speed)

    def times(self, system):
        with tempfile.TemporaryDirectory() as cache:
            options = self.sweep_options(system, self.backend, 4096)
            cold = self.solve(system, *options, cache=cache)
            self.note("cold compile, s", system, cold["seconds"]["compile"])
            self.note("first result, cold, s", system, cold["wall"])
            self.note("first result, cached, s", system, self.solve(system, *options, cache=cache)["wall"])
            search = self.solve(system, "--backend", self.backend, cache=cache)
            self.note("default solve, s", system, search["wall"])
            self.note("roots found by default solve", system, len(search["roots"]))

    def counters(self, system, precision, metrics):
        """Nsight Compute's figures for one launch, late enough in a sweep to be of full size."""
        command = self.command(system, *self.sweep_options(system, "cuda", 1e12, precision=precision))
        profiler = ["ncu", "--clock-control", "none", "--launch-skip", "30", "--launch-count", "1", "--kill", "yes"]
        report = subprocess.run([*profiler, "--metrics", ",".join(metrics), *command], capture_output=True, text=True)
        values = [re.search(rf"{re.escape(metric)}\s+\S+\s+(\S+)", report.stdout)[1] for metric in metrics]
        return [float(value.replace(",", "")) for value in values]

    def profile(self, system):
        if shutil.which("ncu"):
            self.note("FP64 pipe in use, %", system, self.counters(system, "double", [FP64_PIPE])[0])
            doubles, floats = self.counters(system, "mixed", OPERATIONS)
            self.note("mixed: arithmetic in doubles, %", system, 100 * doubles / (doubles + floats))

    def core(self, system):
        command = [self.bin / "cminpack_bench", HERE / "systems" / f"{system}.eqs", str(self.seconds)]
        scores = json.loads(subprocess.check_output(command))
        self.note("cminpack hybrj1, one core, starts/s", system, scores["cminpack"]["speed"])
        for method in ("newton", "hybrid"):
            ratio = scores[method]["speed"] / scores["cminpack"]["speed"]
            self.note(f"one core, {method}, times cminpack", system, ratio)
        converged = {name: score["speed"] * score["share"] for name, score in scores.items()}
        self.note("the same, in converged starts", system, converged["hybrid"] / converged["cminpack"])

    def cores(self, system):
        cores = len(os.sched_getaffinity(0))
        one = self.long_sweep(system, "cpu", "--threads", "1")
        every = self.long_sweep(system, "cpu")
        self.note("all cores, Newton, starts/s", system, every["speed"])
        self.note(f"{cores} cores, times one", system, every["speed"] / one["speed"])
        # Cores that share hardware or a power limit slow separate programs too.
        options = [*self.sweep_options(system, "cpu", one["starts"]), "--threads", "1"]
        with ThreadPoolExecutor(cores) as pool:
            apart = list(pool.map(lambda _: self.solve(system, *options), range(cores)))
        total = sum(answer["starts"] / answer["seconds"]["sweep"] for answer in apart)
        self.note(f"{cores} separate programs, times one", system, total / one["speed"])

    def peer(self, name, row, system):
        done = subprocess.run([sys.executable, HERE / "peers.py", name, system], stdout=subprocess.PIPE)
        if done.returncode == 0:
            score = json.loads(done.stdout)
            self.note(f"{row}, starts/s", system, score["speed"])
            self.note(f"{row}, share that converges", system, score["share"])

    def scipy(self, system):
        self.peer("scipy", "SciPy fsolve", system)

    def optimistix(self, system):
        self.peer("optimistix", "Optimistix Newton", system)


def spell(value):
    if value is None:
        return ""
    return re.sub(r"e\+0?", "e", f"{value:.1e}") if value >= 1e4 else f"{value:.{4 if value >= 1e3 else 3}g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="build/release/bin", help="the folder of rootsweep and cminpack_bench")
    parser.add_argument("--backend", choices=["cuda", "cpu"], help="the default is cuda where it works")
    parser.add_argument("--seconds", type=float, default=2, help="the length of each sweep")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    bench = Bench(arguments := parser.parse_args())
    bench.backend = bench.backend or bench.solve("cubic", "--starts", "1")["backend"]

    for part in arguments.parts:
        if bench.backend == "cuda" or part not in ("gpu", "profile", "optimistix"):
            for system in arguments.systems:
                getattr(bench, part)(system)
    print("| | " + " | ".join(arguments.systems) + " |\n|---|" + "---|" * len(arguments.systems))
    for row, values in bench.rows.items():
        print(f"| {row} | " + " | ".join(spell(values.get(system)) for system in arguments.systems) + " |")


if __name__ == "__main__":
    main()
