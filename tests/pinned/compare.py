#!/usr/bin/env python3
"""Checks that what the first release printed and saved still comes out.

usage: compare.py ROOTSWEEP C_PROGRAM [--python INTERPRETER] [--record]

A later release may add JSON members and last columns, and reword sentences. Every other member, and each CSV title
and cell, must stay. --record rewrites expected/, and is only for the programs of the release that is being pinned.
"""

import csv
import json
import math
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# These depend on the machine, on the search's path or on wording, so only their type is pinned.
ANY_VALUE = {
    *("seconds", "starts_per_second", "devices", "boxes", "aimed_starts", "samples", "searched"),
    *("conclusion", "obstacle", "notes", "error"),
    "version",  # Of the project format. Older projects are pinned as inputs.
}
# Estimates. A start on the edge of a basin may go either way when a processor rounds differently.
ROUGH = {
    *("hits", "share", "outcomes", "metrics", "measures.csv", "mean_iterations", "success_share"),
    *("order", "branches", "orbits", "attractors.csv"),
}
# These come from integrating in time, to a tolerance.
NUMERICAL = {"attractors", "times", "trajectory", "flow-trace"}
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


def is_number(value):
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def differences(old, new, path):
    """Yields a line for each way in which `new` fails to stand in for `old`."""
    is_free = bool(ANY_VALUE & set(path))
    if is_number(old) and is_number(new):
        relative, absolute = (1e-5, 1e-5) if NUMERICAL & set(path) else (1e-9, 1e-11)
        if ROUGH & set(path):
            relative, absolute = 0.03, 1.5 if isinstance(old, int) else 0.01
        same = is_free or math.isclose(old, new, rel_tol=relative, abs_tol=absolute)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key, member in old.items():
            yield from differences(member, new.get(key, ...), [*path, key])
        return
    elif isinstance(old, list) and isinstance(new, list) and (is_free or len(old) == len(new)):
        for position, pair in enumerate(zip(old, new, strict=False)):
            yield from differences(*pair, [*path, position])
        return
    else:
        same = type(old) is type(new) and (is_free or old == new)
    if not same:
        yield f"{'/'.join(map(str, path))}: {old!r} became {'absent' if new is ... else repr(new)}"


def cell(text):
    """Its words and its numbers apart, so that the last digits may differ."""
    return [NUMBER.sub("#", text), *map(float, NUMBER.findall(text))]


def parsed(name, text):
    if not name.endswith(".csv"):
        return json.loads(text)
    titles, *rows = csv.reader(text.splitlines())
    return {"titles": dict(enumerate(titles)), "rows": [dict(zip(titles, map(cell, row), strict=True)) for row in rows]}


def outputs(name, command):
    """The command's standard output and files, by the names that they have in expected/."""
    with tempfile.TemporaryDirectory() as folder:
        words = [word.replace("out/", folder + "/") if word.startswith("out/") else word for word in command]
        done = subprocess.run(words, cwd=HERE / "inputs", capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{name} ended with status {done.returncode}: {done.stderr}")
        return {f"{name}.json": done.stdout} | {f"{name}.{f.name}": f.read_text() for f in Path(folder).iterdir()}


def main():
    program, c_program = (str(Path(path).resolve()) for path in sys.argv[1:3])
    made = outputs("library", [c_program])
    has_python = "--python" in sys.argv
    if has_python:
        made |= outputs("python", [sys.argv[sys.argv.index("--python") + 1], str(HERE / "first_release.py")])
    for line in (HERE / "commands.txt").read_text().splitlines()[1:]:
        name, command = line.split(": ", 1)
        words = shlex.split(command)
        made |= outputs(name, [program, *words, *([] if words[0] == "devices" else ["--backend", "cpu"])])
    if "--record" in sys.argv:
        for name, text in made.items():
            (HERE / "expected" / name).write_text(text)
    faults = [f"{name} is not pinned" for name in made if not (HERE / "expected" / name).exists()]
    for pinned in sorted((HERE / "expected").iterdir()):
        name = pinned.name
        if name == "python.json" and not has_python:
            continue
        new = parsed(name, made[name]) if name in made else ...
        faults += differences(parsed(name, pinned.read_text()), new, name.split(".", 1))
    print(*faults, f"{len(made)} outputs, {len(faults)} differences", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
