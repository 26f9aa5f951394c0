#!/usr/bin/env python3
"""Times continuation: Hodgkin and Huxley's cycles beside AUTO-07p, and the fold of Bratu's problem on a square.

Usage: tests/bench/cycles.py [--program PATH] [--side N] [cycles] [fold] [memory]

Each run is a whole process with its compile, timed on the clock and in CPU time over all its threads and children.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from harness import Run, print_row, print_titles, timed
from scipy import sparse
from scipy.sparse.linalg import splu

EXAMPLES = Path(__file__).resolve().parents[2] / "resources/examples"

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

# AUTO needs a start, and settings that were found by trial. It misses the period doubling unless its steps are
# short there. Elsewhere they are long, and it is told where to stop, so that it does no needless work.
NEURON_SCRIPT = """rest = run(e="neuron", NDIM=4, IPS=1, ICP=[1], ILP=1, ISP=2, ISW=1, IRS=0, NMX=2000, NPR=2000,
           DS=0.1, DSMIN=1e-6, DSMAX=1, EPSL=1e-8, EPSU=1e-8, EPSS=1e-6, NTST=50, NCOL=4, UZSTOP={1: [-1, 200]})
first = run(rest("HB1"), IPS=2, ICP=[1, 11], DS=0.01, DSMAX=0.02, STOP=["LP2"], UZR={1: list(range(200))})
run(first("LP2"), DSMAX=1, STOP=[], UZSTOP={1: 154.5})
run(first("PD1"), ISW=-1, NTST=100, DSMAX=0.1, STOP=["BP1"])
"""


def cycles(arguments: argparse.Namespace, folder: Path) -> None:
    print_titles("Hodgkin and Huxley's cycles", "Clock", "CPU", "Folds", "Period doublings", "Lowest fold")

    def print_run(name: str, run: Run, events: list[tuple[str, float]], fold: str, doubling: str) -> None:
        folds, doublings = ({round(value, 6) for kind, value in events if kind == one} for one in (fold, doubling))
        print_row(name, *run.times(), len(folds), len(doublings), f"{min(folds):.5f}")

    neuron = EXAMPLES / "hodgkin-huxley.eqs"
    # AUTO is given a steady state to start from, and searches for no others.
    for name, options in (("Rootsweep, with its searches", []), ("Rootsweep, from a guess", ["--from-guess"])):
        ours = timed(folder, arguments.program, "scan", neuron, "--cycles", "--steps", 201, "--json", *options)
        events = [(event["type"], event["values"][0]) for event in json.loads(ours.output)["events"]]
        print_run(name, ours, events, "cycle_fold", "period_doubling")
    if shutil.which("auto-07p") is None:
        return
    (folder / "neuron.f90").write_text(NEURON)
    (folder / "neuron.auto").write_text(NEURON_SCRIPT)
    # Its threads wait by spinning, which on a busy machine costs it ten times as much.
    theirs = timed(folder, "auto-07p", "neuron.auto", OMP_NUM_THREADS="1")
    rows = (line.split() for line in theirs.output.splitlines())
    events = [(row[2], float(row[4])) for row in rows if row[2:3] in (["LP"], ["PD"])]
    print_run("AUTO-07p, from a guess", theirs, events, "LP", "PD")


def fold(arguments: argparse.Namespace, folder: Path) -> None:
    print_titles("Bratu's problem", "Unknowns", "Clock", "CPU", "Fold")
    (folder / "bratu.eqs").write_text(BRATU.format(side=101))
    run = timed(folder, arguments.program, "scan", "bratu.eqs", "--from-guess", "--steps", 14, "--events", "-")
    found = float(run.output.splitlines()[1].split(",")[1])
    print_row("Both sides of the fold", f"{101**2:,}", *run.times(), f"{found:.8f}")


def memory(arguments: argparse.Namespace, folder: Path) -> None:
    """The factors' size is that of SuperLU's, by minimum degree, at twelve bytes an entry."""
    print_titles("One certified solution", "Unknowns", "Clock", "CPU", "Peak memory", "Factors", "Ratio")
    for side in (101, arguments.side):
        (folder / "bratu.eqs").write_text(BRATU.format(side=side))
        run = timed(folder, arguments.program, "solve", "bratu.eqs", "--from-guess")
        line = sparse.diags([1.0, -2.0, 1.0], [-1, 0, 1], (side, side))
        factors = splu(sparse.kronsum(line, line, "csc"), "MMD_AT_PLUS_A", 0)
        size = 12 * (factors.L.nnz + factors.U.nnz) / 2**20
        sizes = f"{run.megabytes:.0f} MB", f"{size:.1f} MB", f"{run.megabytes / size:.1f}"
        print_row(f"A square of side {side}", f"{side**2:,}", *run.times(), *sizes)


def main() -> None:
    jobs = {job.__name__: job for job in (cycles, fold, memory)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=list(jobs))
    parser.add_argument("--program", type=lambda path: Path(path).resolve(), default="build/release/bin/rootsweep")
    parser.add_argument("--side", type=int, default=319, help="of the second, larger square")
    arguments = parser.parse_args()
    for name in arguments.names:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            jobs[name](arguments, Path(folder))


if __name__ == "__main__":
    main()
