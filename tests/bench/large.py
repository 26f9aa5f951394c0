#!/usr/bin/env python3
"""Times sparse systems and cycles beside their peers: SciPy's sparse Newton, and AUTO-07p with its compile.

Usage: tests/bench/large.py [--program PATH] [--backend cpu|cuda] [--rows N] [--side N] [grid] [fold] [cycles]

Seconds are those of the whole process: on the clock, and of the CPU over all its threads.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

EXAMPLES = Path(__file__).resolve().parents[2] / "resources/examples"
BUSES, LINES, GENERATORS = 118, 186, 54

BRATU = """let n = {side}
param lam = 5 in [0.5, 7]
var u[1..n, 1..n] = 0 in [0, 8]
for k in 1..n: let u[0,k] = 0, u[n+1,k] = 0, u[k,0] = 0, u[k,n+1] = 0
for i in 1..n, j in 1..n: u[i-1,j] + u[i+1,j] + u[i,j-1] + u[i,j+1] - 4*u[i,j] + lam*exp(u[i,j])/(n + 1)^2 = 0
"""

NEURON = """subroutine func(ndim, u, icp, par, ijac, f, dfdu, dfdp)
  integer ndim, icp(*), ijac
  double precision u(ndim), par(*), f(ndim), dfdu(*), dfdp(*), v
  v = u(1)
  f(1) = par(1) - 120*u(2)**3*u(3)*(v - 50) - 36*u(4)**4*(v + 77) - 0.3d0*(v + 54.4d0)
  f(2) = 0.1d0*(v + 40)/(1 - exp(-(v + 40)/10))*(1 - u(2)) - 4*exp(-(v + 65)/18)*u(2)
  f(3) = 0.07d0*exp(-(v + 65)/20)*(1 - u(3)) - u(3)/(1 + exp(-(v + 35)/10))
  f(4) = 0.01d0*(v + 55)/(1 - exp(-(v + 55)/10))*(1 - u(4)) - 0.125d0*exp(-(v + 65)/80)*u(4)
end
subroutine stpnt(ndim, u, par, t)
  integer ndim
  double precision u(ndim), par(*), t
  par(1) = 0
  u = (/ -64.99972d0, 0.05293422d0, 0.5961110d0, 0.3176812d0 /)
end
""" + "".join(f"subroutine {name}\nend\n" for name in ("bcnd", "icnd", "fopt", "pvls"))

# AUTO needs a start, and these settings. With coarser ones it misses the period doublings.
NEURON_SCRIPT = """rest = run(e="neuron", NDIM=4, IPS=1, ICP=[1], ILP=1, ISP=2, ISW=1, IRS=0, NMX=2000, NPR=2000,
           DS=0.1, DSMIN=1e-6, DSMAX=1, EPSL=1e-8, EPSU=1e-8, EPSS=1e-6, NTST=80, NCOL=4, UZSTOP={1: [-1, 200]})
cycles = run(rest("HB1"), IPS=2, ICP=[1, 11], DSMAX=0.5, NMX=3000, STOP=["BP1"], UZR={1: list(range(200))})
for label in cycles("PD"):
    run(label, ISW=-1, NTST=160, DSMAX=0.1, NMX=100)
"""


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


def batch_command(arguments: argparse.Namespace, folder: Path, rows: int, *options: Any) -> tuple[Run, int, float]:
    """The run, how many rows are certified, and the last bus's angle at the greatest load."""
    np.savetxt(folder / "loads.csv", np.linspace(0.5, 1.5, rows), "%.6f", header="lam", comments="")
    words = ["batch", "grid.eqs", "--table", "loads.csv", "--from-guess", "--csv", "out.csv", *options]
    run = timed([arguments.program, *words], folder)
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
        print(f"| {name} | {count:,} | {certified:,} | {seconds:.2f} | {speed:,.0f} | {ratio:,.0f} |", flush=True)

    print(f"| A grid of {BUSES} buses | Loads | Certified | Seconds | Solves a second | Times SciPy's |")
    print("|---|---|---|---|---|---|")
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


def fold(arguments: argparse.Namespace, folder: Path) -> None:
    for side, span, steps in ((101, "lam", 14), (arguments.side, "lam=6.7:6.9", 2)):
        (folder / "bratu.eqs").write_text(BRATU.format(side=side))
        options = ["--param", span, "--from-guess", "--steps", steps, "--events", "-"]
        ours = timed([arguments.program, "scan", "bratu.eqs", *options], folder)
        line = sparse.diags([1.0, -2.0, 1.0], [-1, 0, 1], (side, side))
        factors = splu(sparse.kronsum(line, line, "csc"), "MMD_AT_PLUS_A", 0)
        size = 12 * (factors.L.nnz + factors.U.nnz) / 2**20
        found = ours.output.splitlines()[1].split(",")[1]
        print(f"fold: {side**2} unknowns, at {found}, in {ours}. One set of factors takes about {size:.0f} MB")


def cycles(arguments: argparse.Namespace, folder: Path) -> None:
    neuron = EXAMPLES / "hodgkin-huxley.eqs"
    ours = timed([arguments.program, "scan", neuron, "--cycles", "--steps", 201, "--json"], folder)
    events = ", ".join(f"{event['type']} {event['values'][0]:.7g}" for event in json.loads(ours.output)["events"])
    print(f"cycles: {ours}\n  {events}")
    if shutil.which("auto-07p") is None:
        print("  auto-07p is not installed")
        return
    (folder / "neuron.f90").write_text(NEURON)
    (folder / "neuron.auto").write_text(NEURON_SCRIPT)
    theirs = timed(["auto-07p", "neuron.auto"], folder)
    rows = (line.split() for line in theirs.output.splitlines())
    events = ", ".join(f"{row[2]} {float(row[4]):.6g}" for row in rows if row[2:3] in (["HB"], ["LP"], ["PD"]))
    print(f"  AUTO-07p: {theirs}\n  {events}")


def main() -> None:
    jobs = {job.__name__: job for job in (grid, fold, cycles)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=list(jobs))
    parser.add_argument("--program", type=lambda path: Path(path).resolve(), default="build/release/bin/rootsweep")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu", help="of the grid")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--side", type=int, default=319, help="of the second, larger square")
    arguments = parser.parse_args()
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            jobs[name](arguments, Path(folder))


if __name__ == "__main__":
    main()
