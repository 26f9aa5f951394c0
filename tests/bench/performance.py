#!/usr/bin/env python3
"""Measures the figures of docs/performance.md, and writes that page.

    performance.py measure gpu gpu.json    on a machine with a GPU
    performance.py measure cpu cpu.json    on a machine without one
    performance.py write gpu.json cpu.json

A part is one run of a benchmark in this folder, which prints Markdown tables. It has a time limit, and what it has
printed is saved even if it fails or is stopped. Measuring again into the same file replaces only the parts that ran.

The page's prose is in performance.md.in. There {{gpu.roots}} stands for the tables of that part, and
{{gpu.roots gpu.phcpack}} for those of both, joined by their first column.
"""

import argparse
import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from harness import heading, read_rows, row

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]

BIN_HELP = "the folder of the programs, and perhaps of phc; the Python package is in ../python"

# The commit, the machine and the parts of one file of results.
Results = dict[str, Any]


class Part(NamedTuple):
    """BIN, CASES and BACKEND in the command are filled in. A quick trial adds `quick` to its end."""

    limit: float
    command: str
    quick: str = ""
    is_default: bool = True


ALL_ROOTS = "all_roots.py --program BIN/rootsweep"
SPEED = "speed.py --bin BIN --backend BACKEND --systems cubic kuramoto6 katsura11 dense32"
QUICK_SPEED = "--systems cubic kuramoto6 --seconds 0.1"
TIME_FITS = "time_fits.py BIN/rootsweep"
PETAB = f"{TIME_FITS} --petab CASES/petab"
SMALL = "noon5|cyclic7|eco12"

# In the order in which they run: if time is short, the last are lost.
PARTS = {
    "gpu": {
        "roots": Part(55, f"{ALL_ROOTS} --solvers rootsweep", "--only noon5"),
        "phcpack": Part(35, f"{ALL_ROOTS} --solvers phcpack --limit 10 --only '{SMALL}|reimer6|noon8'", "--only noon5"),
        "jobs": Part(45, "whole_runs.py BIN/rootsweep", "--only '= 2|quartic'"),
        "sweeps": Part(35, f"{SPEED} --parts newton --seconds 1", QUICK_SPEED),
        "flows": Part(35, "flows.py BIN/rootsweep", "64"),
        "fits": Part(30, "fits.py BIN/fits_bench BACKEND", "2000"),
        "boehm": Part(25, f"{PETAB} --only Boehm --starts 200000", "--starts 100 --time-limit 2"),
        "grid": Part(55, "large.py --program BIN/rootsweep --backend BACKEND", "--rows 200"),
        "app": Part(30, "BIN/app_bench BACKEND"),
        "optimistix": Part(120, f"{SPEED} --parts optimistix", QUICK_SPEED),
        "precision": Part(90, "precision.py BIN/rootsweep"),
        "polynomial": Part(90, "whole_runs.py BIN/rootsweep --polynomials CASES/polynomial", "--only noon"),
        "nist": Part(70, "whole_runs.py BIN/rootsweep --fits CASES/nist", "--only 'BoxBOD|DanWood'"),
        "petab": Part(240, f"{PETAB} --only '^(?!Boehm)'", "--only Bruno --time-limit 2", is_default=False),
    },
    "cpu": {
        "roots": Part(70, f"{ALL_ROOTS} --solvers rootsweep phcpack --limit 30 --only '{SMALL}'", "--only noon5"),
        "sweeps": Part(70, f"{SPEED} --parts core scipy --seconds 0.5", QUICK_SPEED),
        "flows": Part(50, "BIN/odeint_bench 256"),
        "fits": Part(30, "fits.py BIN/fits_bench cpu", "2000"),
        "cascade": Part(110, f"{TIME_FITS} --scipy 20 --groups", "--time-limit 2 --scipy 1"),
        "grid": Part(40, "large.py --program BIN/rootsweep --backend cpu --rows 10000", "--rows 200"),
        "cycles": Part(90, "cycles.py --program BIN/rootsweep cycles fold memory", "--side 31"),
        "app": Part(60, "BIN/app_bench cpu"),
    },
}


def describe_machine(kind: str, program: Path, quick: bool) -> dict[str, Any]:
    devices = json.loads(subprocess.check_output([program, "devices", "--json"], timeout=60))["devices"]
    gpus = [device["name"] for device in devices if device["backend"] == "cuda" and device["usable"]]
    if kind == "gpu" and not gpus and not quick:
        raise SystemExit("no GPU works here, and `rootsweep devices` says why. --quick tries these parts on the CPU")
    if kind == "cpu" and gpus:
        raise SystemExit("the parts for a CPU would use this machine's GPU. Hide it with CUDA_VISIBLE_DEVICES=")
    model = re.search(r"^model name\s*:\s*(.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "kind": kind,
        "gpu": gpus[0] if gpus else None,
        "processor": model[1] if model else "an unnamed processor",
        "cores": len(os.sched_getaffinity(0)),
        "quick": quick,
    }


def run_part(command: list[str], limit: float, programs: Path) -> dict[str, Any]:
    """Runs a benchmark with a kernel cache and a temporary folder of its own, and leaves nothing of it running."""
    if command[0].endswith(".py"):
        command = [sys.executable, str(HERE / command[0]), *command[1:]]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment = os.environ | {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "TMPDIR": folder,
            "ROOTSWEEP_CACHE_DIR": f"{folder}/kernels",
            "QT_QPA_PLATFORM": "offscreen",
            "PYTHONUNBUFFERED": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        printed = Path(folder) / "printed"
        began = time.monotonic()
        with printed.open("w") as output:
            try:
                child = subprocess.Popen(
                    command,
                    cwd=PROJECT,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    start_new_session=True,
                )
            except OSError as error:
                print(error, file=sys.stderr)
                return {"ending": "failed", "seconds": 0, "output": ""}
        try:
            ending = "finished" if child.wait(limit) == 0 else "failed"
        except subprocess.TimeoutExpired:
            ending = "ran out of time"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
        return {"ending": ending, "seconds": round(time.monotonic() - began, 1), "output": printed.read_text().strip()}


def check_alike(first: Results, second: Results) -> None:
    """Results share a page only if they are of one commit, and of one kind of machine for each of its halves."""
    if first["commit"] != second["commit"]:
        raise SystemExit(f"these results are of different commits: {first['commit']} and {second['commit']}")
    one, other = first["machine"], second["machine"]
    # Hosts that hold the same GPU may name their processors differently.
    keys = ["gpu" if one["gpu"] else "processor", "cores", "quick"]
    if one["kind"] == other["kind"] and any(one[key] != other[key] for key in keys):
        raise SystemExit(f"these results are of different machines: {spell_machine(one)}; and {spell_machine(other)}")


def keep_better(parts: dict[str, Any], name: str, later: dict[str, Any]) -> None:
    """A later run replaces an earlier one, unless it broke off with less."""
    if (
        name not in parts
        or later["ending"] == "finished"
        or (later["output"].count("\n") >= parts[name]["output"].count("\n"))
    ):
        parts[name] = later


def measure(arguments: argparse.Namespace) -> None:
    deadline = time.monotonic() + arguments.seconds
    # Ending by an exception lets run_part stop the benchmark that is running.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))
    parts, programs = PARTS[arguments.kind], arguments.bin.resolve()
    names = arguments.parts or [name for name, part in parts.items() if part.is_default]
    if not set(names) <= set(parts):
        raise SystemExit(f"the parts for {arguments.kind} are: {', '.join(parts)}")
    commit = arguments.commit or subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=PROJECT, text=True)
    machine = describe_machine(arguments.kind, programs / "rootsweep", arguments.quick)
    results: Results = {"commit": commit[:7], "machine": machine, "parts": {}}
    if arguments.results.exists():
        earlier = json.loads(arguments.results.read_text())
        check_alike(earlier, results)
        if earlier["machine"]["kind"] != arguments.kind:
            raise SystemExit(f"{arguments.results} holds the results of the other kind of machine")
        results["parts"] = earlier["parts"]

    places = {"BIN": programs, "CASES": (arguments.cases or PROJECT).resolve()}
    unfinished = []
    for name in names:
        part = parts[name]
        if "CASES" in part.command and not arguments.cases:
            print(f"{name}: left out, since it needs --cases", flush=True)
            continue
        limit = min(part.limit * arguments.limit_factor, deadline - time.monotonic())
        if limit <= 0:
            unfinished.append(name)
            continue
        shown = f"{part.command} {part.quick * arguments.quick}".strip()
        shown = shown.replace("BACKEND", "cuda" if machine["gpu"] else "cpu")
        command = [re.sub("^(BIN|CASES)", lambda word: str(places[word[0]]), word) for word in shlex.split(shown)]
        result = {"command": shown, **run_part(command, limit, programs)}
        print(f"{name}: {result['ending']} after {result['seconds']} s\n{result['output']}\n", flush=True)
        keep_better(results["parts"], name, result)
        arguments.results.write_text(json.dumps(results, indent=1) + "\n")
        if result["ending"] != "finished":
            unfinished.append(name)
    if unfinished:
        raise SystemExit(f"not finished: --parts {' '.join(unfinished)}")


def spell_machine(machine: dict[str, Any]) -> str:
    host = f"{machine['cores']} cores of {machine['processor']}"
    text = f"{machine['gpu']}, with {host}" if machine["gpu"] else host
    return text + " (a quick trial, whose figures mean nothing)" * machine["quick"]


def joined(outputs: list[str]) -> list[dict[str, str]]:
    """One row for each first cell in these tables, with the columns of them all."""
    rows: dict[str, dict[str, str]] = {}
    for output in outputs:
        for cells in read_rows(output):
            rows.setdefault(next(iter(cells.values())), {}).update(cells)
    return list(rows.values())


def tables_of(names: list[str], parts: dict[str, Any]) -> str:
    """What stands on the page for these parts. A gap in the measurements is said there, and not hidden."""
    outputs = [parts[name]["output"] for name in names if name in parts]
    if len(names) > 1 and (rows := joined(outputs)):
        titles = list(dict.fromkeys(title for cells in rows for title in cells))
        lines = [row(*(cells.get(title, "") for title in titles)) for cells in rows]
        outputs = ["\n".join([heading(*titles), *lines])]
    blocks = [output for output in outputs if read_rows(output)]
    for name in names:
        ending = parts[name]["ending"] if name in parts else "has not been run"
        if ending != "finished":
            blocks.append(f"The measurement `{name}` {ending}, so figures are missing here.")
            print(f"{name} {ending}", file=sys.stderr)
    return "\n\n".join(blocks)


def write(arguments: argparse.Namespace) -> None:
    from plot import draw_speeds

    runs = [json.loads(path.read_text()) for path in arguments.results]
    machines, parts = {}, {}
    for run in runs:
        for other in runs:
            check_alike(run, other)
        kind = run["machine"]["kind"]
        machines.setdefault(kind, run["machine"])
        for name, result in run["parts"].items():
            keep_better(parts, f"{kind}.{name}", result)
    if set(machines) != set(PARTS):
        raise SystemExit("the page needs results of both `measure gpu` and `measure cpu`")

    commands = [row(f"`{name}`", f"`{part['command']}`".replace("|", r"\|")) for name, part in parts.items()]
    words = {
        "commit": runs[0]["commit"],
        "commands": "\n".join([heading("Part", "Command"), *commands]),
        **{kind: spell_machine(machine) for kind, machine in machines.items()},
    }
    template = (HERE / "performance.md.in").read_text()
    page = re.sub(r"\{\{(.*?)\}\}", lambda slot: words.get(slot[1]) or tables_of(slot[1].split(), parts), template)
    sweeps = [parts[name]["output"] for name in ("gpu.sweeps", "gpu.optimistix", "cpu.sweeps") if name in parts]
    (arguments.docs / "images").mkdir(parents=True, exist_ok=True)
    draw_speeds(joined(sweeps), arguments.docs / "images/speed.png")
    (arguments.docs / "performance.md").write_text(page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True, dest="command")
    measuring = commands.add_parser("measure", help="run the parts for one kind of machine")
    measuring.add_argument("kind", choices=PARTS)
    measuring.add_argument("results", type=Path)
    measuring.add_argument("--bin", type=Path, default=PROJECT / "build/release/bin", help=BIN_HELP)
    measuring.add_argument("--commit", help="what the programs were built from; by default, git's HEAD")
    measuring.add_argument("--cases", type=Path, help="holds nist, petab and polynomial, each with an expected.json")
    measuring.add_argument("--parts", nargs="+", help="; ".join(f"{kind}: {' '.join(PARTS[kind])}" for kind in PARTS))
    measuring.add_argument("--seconds", type=float, default=480, help="the limit for all the parts together")
    measuring.add_argument("--limit-factor", type=float, default=1, help="multiplies each part's own limit")
    measuring.add_argument("--quick", action="store_true", help="try small jobs, where only precision needs a GPU")
    writing = commands.add_parser("write", help="write the page and its plot")
    writing.add_argument("results", type=Path, nargs="+", help="a later file's part replaces an earlier one's")
    writing.add_argument("--docs", type=Path, default=PROJECT / "docs")
    arguments = parser.parse_args()
    {"measure": measure, "write": write}[arguments.command](arguments)


if __name__ == "__main__":
    main()
