#!/usr/bin/env python3
"""Sorts C++ files into groups that compile as one unit each. It prints their groups' numbers, as a CMake list.

usage: unity_groups.py FILE...

Most of a compiler's time goes to headers and templates, which a unit handles once for all of its files. But the files
of a unit see each other's private names. That may be an error, or worse, a call may quietly find another overload. So
a file joins a unit only if its private names mean nothing to the others, nor theirs to it.

Declarations are found by the layout that clang-format enforces: those of a namespace are not indented.
"""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A unit of this many bytes takes about half a minute. Larger ones would leave cores idle.
LARGEST_UNIT = 120_000

COMMENT_OR_LITERAL = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|R"(\w*)\((?s:.*?)\)\1"|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])+'"""
)
INCLUDE = re.compile(r'^#include "(.*pp)"', re.M)
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$.*?^\} *// namespace$", re.M | re.S)
# Outside an unnamed namespace, these too are unknown to other files.
LOCAL_LINE = re.compile(r"^(?:static|constexpr|inline|using|struct|class|enum|extern) .*", re.M)
TEMPLATE_ARGUMENTS = re.compile(r"<[^<>;\n]*>")
# The first name of a line that is followed by parameters, a value, a body or a list of bases.
DECLARATION = re.compile(
    r"^(?=[\w\[])(?!namespace |using namespace )[^=({\n]*?(?<![\w:~])(\w+)(?: final)?(?:\(| =| ?\{|\[\w*\]|;| : )", re.M
)
USING_DECLARATION = re.compile(r"^using ([\w:]+)::(\w+);", re.M)
ALIAS = re.compile(r"^using (\w+) = (.*);", re.M)
DIRECTIVE = re.compile(r"^(?:using namespace .*;|#pragma .*)", re.M)
# Names that stand alone, with no object or scope before them. One in lower case counts only where it is called.
MENTION = re.compile(r"(?<![\w.])(?<!->)(?<!::)([A-Z]\w*|\w+(?=[(<]))")


@dataclass
class Unit:
    files: list[Path]
    size: int
    directives: set[str]
    private: dict[str, str]  # Each with its meaning: an alias may be repeated, and all else belongs to its file.
    known: set[str]  # What the files and their headers declare, and the functions and types that the files use.

    def admits(self, other: "Unit") -> bool:
        shared = (self.private.keys() & other.known) | (other.private.keys() & self.known)
        return self.directives == other.directives and all(self.private.get(n) == other.private.get(n) for n in shared)

    def add(self, other: "Unit") -> None:
        self.files += other.files
        self.size += other.size
        self.private |= other.private
        self.known |= other.known


def code_of(text: str) -> str:
    return COMMENT_OR_LITERAL.sub("", text)


def aliases_in(code: str) -> dict[str, str]:
    return dict(ALIAS.findall(code)) | {name: f"{scope}::{name}" for scope, name in USING_DECLARATION.findall(code)}


def declared_in(code: str) -> set[str]:
    count = 1
    while count:
        code, count = TEMPLATE_ARGUMENTS.subn("", code)
    return {*DECLARATION.findall(code), *aliases_in(code)} - {"static_assert", "main"}


@cache
def visible_in(file: Path) -> frozenset[str]:
    """What a file declares, with the project's headers that it includes."""
    text = file.read_text(encoding="utf-8")
    names = declared_in(code_of(text))
    for name in INCLUDE.findall(text):
        places = (folder / name for folder in (ROOT / "engine", ROOT, ROOT / "tests", file.parent))
        if header := next(filter(Path.exists, places), None):
            names |= visible_in(header)
    return frozenset(names)


def unit_of(file: Path) -> Unit:
    text = file.read_text(encoding="utf-8")
    code = code_of(text)
    names = declared_in("\n".join([*map(code_of, UNNAMED_NAMESPACE.findall(text)), *LOCAL_LINE.findall(code)]))
    names |= set(re.findall(r"^#define (\w+)", code, re.M)) - set(re.findall(r"^#undef (\w+)", code, re.M))
    private = dict.fromkeys(names, str(file)) | aliases_in(code)
    known = {*private, *visible_in(file), *MENTION.findall(code)}
    return Unit([file], len(text), set(DIRECTIVE.findall(code)), private, known)


def groups_of(files: Iterable[Unit], largest: int = LARGEST_UNIT) -> list[list[Path]]:
    units: list[Unit] = []
    for new in files:
        if unit := next((unit for unit in units if unit.size + new.size <= largest and unit.admits(new)), None):
            unit.add(new)
        else:
            units.append(new)
    return [unit.files for unit in units]


if __name__ == "__main__":
    paths = [Path(word) for word in sys.argv[1:]]
    numbers = {file: number for number, group in enumerate(groups_of(map(unit_of, paths))) for file in group}
    print(*(numbers[path] for path in paths), sep=";")
