"""What the benchmarks share: a timed run from a cold start, and the Markdown tables that they print.

Each row is flushed as soon as it is measured, so a benchmark that is stopped keeps the rows that it has.
"""

import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

# Nsight Compute's counters of the instructions in doubles, and in floats.
OPERATIONS = [f"smsp__sass_thread_inst_executed_op_fp{bits}_pred_on.sum" for bits in (64, 32)]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def times(self) -> tuple[str, str]:
        return f"{self.seconds:.1f} s", f"{self.cpu_seconds:.1f} s"


def timed(folder: Path, *command: object, **variables: str) -> Run:
    """Runs any command in that folder, with an empty kernel cache."""
    began = time.monotonic()
    cold = os.environ | variables | {"ROOTSWEEP_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
    with open(folder / "output", "w") as output:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output, env=cold)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Run(time.monotonic() - began, cpu, usage.ru_maxrss / 1024, (folder / "output").read_text())


def cold_run(*command: str | Path) -> tuple[dict[str, Any], float]:
    """The JSON that a command of Rootsweep prints, and the seconds of its whole run with an empty kernel cache."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        environment = os.environ | {"ROOTSWEEP_CACHE_DIR": cache}
        began = time.perf_counter()
        done = subprocess.run([*command, "--json"], env=environment, capture_output=True, text=True)
        seconds = time.perf_counter() - began
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed: {done.stderr}")
    return json.loads(done.stdout), seconds


def spell(value: float) -> str:
    """Three digits, or two and a power of ten for a large number."""
    if value >= 1e4:
        return re.sub(r"e\+0?", "e", f"{value:.1e}")
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def spell_seconds(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 1 else 1}f} s"


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def heading(*titles: str) -> str:
    return row(*titles) + "\n" + "|---" * len(titles) + "|"


def print_row(*cells: object) -> None:
    print(row(*cells), flush=True)


def print_titles(*titles: str) -> None:
    print("\n" + heading(*titles), flush=True)


def read_rows(markdown: str) -> list[dict[str, str]]:
    """The rows of all the tables in a text, each as its cells by their titles."""
    rows = []
    for table in re.findall(r"(?:^\|.*\|\n)+", markdown + "\n", re.MULTILINE):
        titles, *lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        rows += [dict(zip(titles, cells)) for cells in lines[1:]]
    return rows
