#!/usr/bin/env python3
"""Runs clang-tidy on every C++ file of a build, or on those under the given paths.

usage: tidy.py BUILD_FOLDER [PATH...]

Nearly all of clang-tidy's time goes to the library headers, so the files of a folder are checked as one unit.
Files whose private names clash go into different units.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What a line that is not indented declares: a type, a constant, or a function with its first parameter's type.
DECLARED_NAME = re.compile(
    r"^(?:(?:struct|class|enum class|enum) (\w+)\b(?!::| \w)"
    r"|(?![/#}\s]|using )[^=(;{\n]*[ &*](\w+(?:\((?:const )?[\w:]*|(?= =|\{|\[))))",
    re.M,
)
ALIAS = re.compile(r"^using (\w+) = (.*);", re.M)


@dataclass
class Unit:
    flags: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)

    def has_room_for(self, names: dict[str, str]) -> bool:
        return len(self.files) < 24 and all(self.names.get(name, meaning) == meaning for name, meaning in names.items())


def declared_names(file: Path) -> dict[str, str]:
    """Each with its meaning: an alias may be repeated, and anything else belongs to its file."""
    text = file.read_text()
    names = [kind or other for kind, other in DECLARED_NAME.findall(text)]
    return {name: str(file) for name in names if not name.startswith("main(")} | dict(ALIAS.findall(text))


def preprocessor_flags(command: str) -> list[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-I", "-isystem", "-D")) and "TESTCASE" not in word]


def make_units(build: Path, paths: list[Path]) -> list[Unit]:
    folders: dict[tuple[str, ...], list[Unit]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if build in file.parents or not any(file.is_relative_to(path) for path in paths):
            continue
        names = declared_names(file)
        parts = file.relative_to(ROOT).parts
        units = folders.setdefault(parts[:2] if parts[0] != "gui" else parts[:1], [])
        unit = next((unit for unit in units if unit.has_room_for(names)), None)
        if unit is None:
            units.append(unit := Unit())
        unit.files.append(file)
        unit.names |= names
        unit.flags += [flag for flag in preprocessor_flags(entry["command"]) if flag not in unit.flags]
    return [unit for units in folders.values() for unit in units]


def kernel_headers() -> Unit:
    """Some are compiled only at run time, so no source file includes them."""
    headers = sorted((ROOT / "engine/kernel").rglob("*.hpp"), key=lambda header: header.name != "lanes.hpp")
    return Unit([f"-I{ROOT}/engine", "-DRS_VECTOR_MATH"], headers)


def findings(unit: Unit) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        for number, file in enumerate(unit.files):
            joined.write(f'#define main main_{number}\n#include "{file}"  // NOLINT\n#undef main\n')
        joined.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", joined.name]
        done = subprocess.run(
            [*command, "--", "-std=c++20", "-fPIC", "-w", *unit.flags], capture_output=True, text=True
        )
    if "clang-diagnostic-error" in done.stdout and len(unit.files) > 1:
        half = len(unit.files) // 2
        return findings(Unit(unit.flags, unit.files[:half])) + findings(Unit(unit.flags, unit.files[half:]))
    return done.stdout + done.stderr if done.returncode != 0 else ""


def main() -> int:
    paths = [Path(path).resolve() for path in sys.argv[2:]] or [ROOT]
    units = make_units(Path(sys.argv[1]).resolve(), paths)
    if any((ROOT / "engine/kernel").is_relative_to(path) for path in paths):
        units.append(kernel_headers())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        reports = []
        for report in filter(None, pool.map(findings, units)):
            print(report, flush=True)
            reports.append(report)
    files = sum(len(unit.files) for unit in units)
    print(f"clang-tidy: {files} files in {len(units)} units, {len(reports)} with findings")
    return 1 if reports else 0


if __name__ == "__main__":
    sys.exit(main())
