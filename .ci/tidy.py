#!/usr/bin/env python3
"""Runs clang-tidy on every C++ file of a build, or on those under the given paths.

usage: tidy.py BUILD_FOLDER [PATH...]

Nearly all of clang-tidy's time goes to the library headers, so many files are checked as one unit.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "packaging"))
import unity_groups  # noqa: E402

LARGEST_UNIT = 400_000  # In bytes.


@dataclass
class Unit:
    flags: list[str]
    files: list[Path]


def preprocessor_flags(command: str) -> list[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-I", "-isystem", "-D")) and "TESTCASE" not in word]


def flags_by_file(build: Path) -> dict[Path, list[str]]:
    """For each of the project's own sources, also those that the build compiles in groups."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        sources = re.findall(r'#include "(.*)"', file.read_text()) if file.parent.name == "Unity" else [file]
        flags |= dict.fromkeys(map(Path, sources), preprocessor_flags(entry["command"]))
    return {file: flags[file] for file in sorted(flags) if build not in file.parents}


def lenient_unit_of(file: Path) -> unity_groups.Unit:
    """Nothing is run, so only clashing declarations keep files apart. If that is too few, `findings` splits them."""
    unit = unity_groups.unit_of(file)
    # Tests of one name would find each other's moc file.
    private = unit.private | ({file.name: str(file)} if file.name.endswith("_test.cpp") else {})
    # These include headers within a namespace, which would then be missing for the others, or need the lanes first.
    directives = {file.name} if file.name.startswith(("wide_", "builtin_sparse")) else set()
    return replace(unit, directives=directives, private=private, known={*private, *unity_groups.visible_in(file)})


def make_units(build: Path, paths: list[Path]) -> list[Unit]:
    flags = flags_by_file(build)
    folders: dict[str, list[Path]] = {}
    for file in flags:
        if any(file.is_relative_to(path) for path in paths):
            # The app's tests have a namespace of the same name as the others'.
            folder = "app tests" if "app_driver.hpp" in file.read_text() else file.relative_to(ROOT).parts[0]
            folders.setdefault(folder, []).append(file)
    units = []
    for files in folders.values():
        for group in unity_groups.groups_of(map(lenient_unit_of, files), LARGEST_UNIT):
            units.append(Unit(list(dict.fromkeys(flag for file in group for flag in flags[file])), group))
    return sorted(units, key=lambda unit: -len(unit.files))


def kernel_headers() -> Unit:
    """Some are compiled only at run time, so no source file includes them."""
    headers = sorted((ROOT / "engine/kernel").rglob("*.hpp"), key=lambda header: header.name != "lanes.hpp")
    return Unit([f"-I{ROOT}/engine", "-DRS_VECTOR_MATH"], headers)


def findings(unit: Unit) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        # A specialization must come before the files that use it.
        files = sorted(unit.files, key=lambda file: file.suffix == ".cpp" and "template <>" not in file.read_text())
        for number, file in enumerate(files):
            joined.write(f'#define main(...) main_{number}(__VA_ARGS__)\n#include "{file}"  // NOLINT\n#undef main\n')
        joined.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", joined.name]
        flags = ["-std=c++20", "-fPIC", "-w", "-ferror-limit=0", *unit.flags]
        done = subprocess.run([*command, "--", *flags], capture_output=True, text=True)
    if "clang-diagnostic-error" in done.stdout and len(unit.files) > 1:
        cause = next(line for line in done.stdout.splitlines() if "clang-diagnostic-error" in line)
        print(f"Checking {len(unit.files)} files again in two halves, which is slow, because of {cause}", flush=True)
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
