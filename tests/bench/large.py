#!/usr/bin/env python3
"""Times a batch of sparse systems beside SciPy's sparse Newton.

Usage: tests/bench/large.py [--program PATH] [--rows N]

Seconds are those of the whole process: on the clock, and of the CPU over all its threads.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

BUSES, LINES, GENERATORS = 118, 186, 54


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s of the CPU, {self.megabytes:.0f} MB"


def timed(command: list[Any], folder: Path) -> Run:
    began = time.monotonic()
    cold = {**os.environ, "ROOTSWEEP_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
    with open(folder / "output", "w") as output:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output, env=cold)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Run(time.monotonic() - began, cpu, usage.ru_maxrss / 1024, (folder / "output").read_text())


class Grid:
    """A made-up network with as many buses, lines and generators as the IEEE's of 118. Bus 0 is the slack."""

    def __init__(self) -> None:
        random = np.random.default_rng(118)
        ends = {(int(random.integers(max(0, bus - 6), bus)), bus) for bus in range(1, BUSES)}
        while len(ends) < LINES:
            first = int(random.integers(BUSES - 2))
            ends.add((first, min(BUSES - 1, first + int(random.integers(1, 14)))))
        self.admittance = np.zeros((BUSES, BUSES), complex)
        for pair in sorted(ends):
            line = np.round(1 / (random.uniform(0.03, 0.15) * (0.25 + 1j)), 4)
            self.admittance[np.ix_(pair, pair)] += line * np.array([[1, -1], [-1, 1]])
        self.loads = np.sort(random.permutation(np.arange(1, BUSES))[GENERATORS - 1 :])
        self.power = np.full(BUSES, 0.45 + 0j)
        self.power[self.loads] = -np.round(random.uniform(0.2, 0.56, len(self.loads)), 3) * (1 + 0.25j)

    def text(self) -> str:
        lines = ["param lam = 1 in [0.5, 1.5]", "let a0 = 0"]
        for bus in range(BUSES):
            lines += [f"var a{bus} = 0 in [-pi, pi]"] * (bus > 0)
            lines.append(f"var V{bus} = 1 in [0, 1.3]" if bus in self.loads else f"let V{bus} = 1")
        for bus in range(1, BUSES):
            row = [(k, y.real, y.imag) for k, y in enumerate(self.admittance[bus].round(4)) if y != 0]
            real = (f"V{k}*({g}*cos(a{bus} - a{k}) + {b}*sin(a{bus} - a{k}))" for k, g, b in row)
            reactive = (f"V{k}*({g}*sin(a{bus} - a{k}) - {b}*cos(a{bus} - a{k}))" for k, g, b in row)
            lines.append(f"V{bus}*({' + '.join(real)}) = lam*{self.power[bus].real}")
            lines += [f"V{bus}*({' + '.join(reactive)}) = lam*{self.power[bus].imag}"] * (bus in self.loads)
        return "\n".join(lines)

    def newton(self, load: float) -> float:
        """The usual polar form, with sparse matrices throughout. Returns the last bus's angle."""
        admittance, free = sparse.csr_matrix(self.admittance), np.arange(1, BUSES)
        size, angle = np.ones(BUSES), np.zeros(BUSES)
        for _ in range(20):
            voltage = size * np.exp(1j * angle)
            current = admittance @ voltage
            miss = voltage * current.conj() - load * self.power
            residual = np.concatenate([miss.real[free], miss.imag[self.loads]])
            if np.abs(residual).max() < 1e-10:
                break
            volts, amps, units = (sparse.diags(values) for values in (voltage, current, voltage / size))
            by_angle = (1j * volts @ (amps - admittance @ volts).conj()).tocsr()[:, free]
            by_size = (volts @ (admittance @ units).conj() + amps.conj() @ units).tocsr()[:, self.loads]
            both = sparse.hstack([by_angle, by_size], "csr")
            step = splu(sparse.vstack([both[free].real, both[self.loads].imag], "csc")).solve(residual)
            angle[free] -= step[: len(free)]
            size[self.loads] -= step[len(free) :]
        return float(angle[-1])


def grid(arguments: argparse.Namespace, folder: Path) -> None:
    network, loads = Grid(), np.linspace(0.5, 1.5, arguments.rows)
    (folder / "grid.eqs").write_text(network.text())
    np.savetxt(folder / "loads.csv", loads, "%.6f", header="lam", comments="")
    options = ["--table", "loads.csv", "--from-guess", "--threads", 1, "--csv", "out.csv"]
    ours = timed([arguments.program, "batch", "grid.eqs", *options], folder)
    sample = np.linspace(0.5, 1.5, 50)
    began = time.process_time()
    angle = [network.newton(load) for load in sample][-1]
    theirs = len(sample) / (time.process_time() - began)
    titles, *rows = (line.split(",") for line in (folder / "out.csv").read_text().splitlines())
    certified = sum(row[titles.index("status")] == "certified" for row in rows)
    speed = len(rows) / ours.cpu_seconds
    print(f"grid: {len(rows)} loads, {certified} certified, in {ours}: {speed:.0f} a second on one core")
    difference = abs(float(rows[-1][titles.index(f"a{BUSES - 1}")]) - angle)
    print(f"  SciPy: {theirs:.0f} a second, so {speed / theirs:.1f} times. They differ by {difference:.0e}")


def main() -> None:
    jobs = {job.__name__: job for job in (grid,)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=list(jobs))
    parser.add_argument("--program", type=lambda path: Path(path).resolve(), default="build/release/bin/rootsweep")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            jobs[name](arguments, Path(folder))


if __name__ == "__main__":
    main()
