#!/usr/bin/env python3
"""Times a batch of sparse systems beside SciPy's sparse Newton.

Usage: tests/bench/large.py [--program PATH] [--backend cpu|cuda] [--rows N]

Seconds are those of the whole process: on the clock, and of the CPU over all its threads.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from harness import Run, print_row, print_titles, spell, timed
from scipy import sparse
from scipy.sparse.linalg import splu

BUSES, LINES, GENERATORS = 118, 186, 54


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


def batch_command(arguments: argparse.Namespace, folder: Path, rows: int, *options: Any) -> tuple[Run, int, float]:
    """The run, how many rows are certified, and the last bus's angle at the greatest load."""
    np.savetxt(folder / "loads.csv", np.linspace(0.5, 1.5, rows), "%.6f", header="lam", comments="")
    words = ["batch", "grid.eqs", "--table", "loads.csv", "--from-guess", "--csv", "out.csv", *options]
    run = timed(folder, arguments.program, *words)
    with open(folder / "out.csv") as lines:
        titles, certified = next(lines).split(","), 0
        for line in lines:
            certified += ",certified," in line
    return run, certified, float(line.split(",")[titles.index(f"a{BUSES - 1}")])


def grid(arguments: argparse.Namespace, folder: Path) -> None:
    """Python's batch is timed at its second call, when the device is open and the kernel compiled."""
    sys.path.insert(0, str(arguments.program.parents[1] / "python"))
    import rootsweep

    network, rows, backend = Grid(), arguments.rows, arguments.backend
    (folder / "grid.eqs").write_text(network.text())
    sample = np.linspace(0.5, 1.5, 100)
    began = time.process_time()
    angle = [network.newton(load) for load in sample][-1]
    their_seconds = time.process_time() - began

    def show(name: str, count: int, seconds: float, certified: int, last_angle: float) -> None:
        if not abs(last_angle - angle) < 1e-9:
            raise SystemExit(f"{name}: the last angle is {last_angle}, and SciPy's is {angle}")
        speed = count / seconds
        ratio = speed * their_seconds / len(sample)
        print_row(name, f"{count:,}", f"{certified:,}", f"{seconds:.2f}", spell(speed), f"{ratio:,.0f}")

    print_titles(f"A grid of {BUSES} buses", "Loads", "Certified", "Seconds", "Solves a second", "Times SciPy's")
    show("SciPy's sparse Newton, CPU time", len(sample), their_seconds, 0, angle)
    run, *found = batch_command(arguments, folder, rows // 4, "--backend", "cpu", "--threads", 1)
    show("`batch` to CSV on one core, CPU time of the process", rows // 4, run.cpu_seconds, *found)
    run, *found = batch_command(arguments, folder, rows, "--backend", backend)
    show(f"`batch` to CSV with `--backend {backend}`, the process with a cold cache", rows, run.seconds, *found)
    system = rootsweep.System(network.text(), backend=backend)
    system.batch({"lam": np.linspace(0.5, 1.5, rows // 4)}, from_guess=True, progress=False)
    began = time.monotonic()
    result = system.batch({"lam": np.linspace(0.5, 1.5, rows)}, from_guess=True, progress=False)
    seconds = time.monotonic() - began
    certified = list(result.status).count("certified")
    show(f"Python's `batch` on `{backend}`, called again", rows, seconds, certified, result[f"a{BUSES - 1}"][-1])


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--program", type=lambda path: Path(path).resolve(), default="build/release/bin/rootsweep")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        grid(arguments, Path(folder))


if __name__ == "__main__":
    main()
