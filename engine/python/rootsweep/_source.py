"""Makes one text of a caller's equations, ranges and guesses."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Union

import numpy as np

from ._library import encoded, library
from ._names import is_symbolic, name_of
from ._spelling import number_text, pair_of
from ._tables import title_for

#: A text, a file's Path, a SymPy expression, a Python function, or a list of texts or of SymPy expressions.
Equations = Union[str, "os.PathLike[str]", Iterable[Any], Any]
#: Its keys are names or SymPy symbols.
ByName = Mapping[Any, Any]

_SUFFIXES = (".eqs", ".rsproj", ".xml", ".sbml", ".ode", ".yaml", ".yml")


def path_of(equations: Equations) -> str | None:
    """A Path's name, or a string that names a model's file."""
    if isinstance(equations, os.PathLike):
        return str(os.fspath(equations))
    if not isinstance(equations, str) or not equations.lower().endswith(_SUFFIXES):
        return None
    return equations if os.path.exists(equations) or not re.search(r"[=#\n]", equations) else None


def by_name(values: ByName | None) -> dict[str, Any]:
    return {name_of(name): value for name, value in (values or {}).items()}


def edits_of(box: ByName | None, guess: ByName | None) -> dict[str, dict[str, Any]]:
    """For each name, what it is given of `range`, `imaginary_range`, `spacing` and `guess`, in the text's spelling."""
    edits: dict[str, dict[str, Any]] = {}
    for name, span in by_name(box).items():
        low, high, spacing = pair_of(name, span)
        edits[name] = {"range": [number_text(low), number_text(high)], "spacing": spacing}
        if np.iscomplexobj([low, high]):
            for key, part in ("range", np.real), ("imaginary_range", np.imag):
                edits[name][key] = [number_text(part(low)), number_text(part(high))]
    for name, value in by_name(guess).items():
        edits.setdefault(name, {}).update(guess=number_text(value), is_complex=bool(np.iscomplexobj(value)))
    return edits


def _declaration(name: str, edit: dict[str, Any]) -> str:
    if not re.sub(r"\[\d+\]$", "", name.rstrip("'")).isidentifier():
        raise ValueError(f"{name!r} is not a name. Declare an array's range in the text")
    sides = ["[{}, {}]".format(*edit[key]) for key in ("range", "imaginary_range") if key in edit]
    keyword = "complex" if len(sides) == 2 or not sides and edit.get("is_complex") else "var"
    start = f" = {edit['guess']}" if "guess" in edit else ""
    return f"{keyword} {name}{start}" + (f" in {' x '.join(sides)} {edit['spacing']}".rstrip() if sides else "")


def _data_line(text: str, titles: list[str], others: Collection[str]) -> tuple[list[str], str]:
    """The names in the text that are columns, and the line that says so. `others` are known to be none."""
    code = re.sub(r"#.*", "", text)
    used = list(dict.fromkeys(re.findall(r"(?<![\w.])[^\W\d]\w*\b(?!\s*\()", code)))
    if re.search(r"'|/\s*dt\b|->|[→↔⇌]", code):
        # A column may drive a model in time, as in u(t).
        called = dict.fromkeys(re.findall(r"(?<![\w.])([^\W\d]\w*)\([-\w.]+(?:,\s*steps)?\)", code))
        used += [name for name in called if name in titles and name not in used and not _declares(text, name)]
    free = [name for name in used if name not in others and (name in titles or not _declares(text, name))]
    found = {name: title for name in free if name not in ("e", "i") or name in titles
             if (title := title_for(name, titles, used))}
    names = sorted(found, key=lambda name: titles.index(found[name]))
    return names, f"data {', '.join(names)}" if names else ""


def _is_among(name: str, titles: Iterable[str], names: Iterable[str]) -> bool:
    return name in titles or len(name) > 1 and title_for(name, list(titles), list(names)) is not None


def _declares(text: str, name: str) -> bool:
    return bool(library.rootsweep_python_declares(encoded(text), encoded(name)))


@dataclass
class Roles:
    """What a function such as `scan` or `fit` knows of the equations' symbols and of their first line."""

    #: Parameters, unless they have a range or a guess.
    varied: Iterable[str] = ()
    #: Columns of data, where the equations use them.
    columns: Iterable[str] = ()
    #: What to write before and after the first equation.
    around_first: tuple[str, str] = ("", "")
    #: What a Python function gives: "roots", "rates", "minimize" or "maximize".
    goal: str = "roots"
    #: Statements that follow the caller's own.
    last_lines: Iterable[str] = ()
    #: From when to when a Python function's rates are followed.
    span: tuple[float, float] | None = None


def whole_text(
    equations: Equations, edits: dict[str, dict[str, Any]], params: ByName | None, roles: Roles
) -> tuple[str, dict[str, dict[str, Any]]]:
    """The text, and those of the edits that are left for its own declarations.

    New declarations come last, so that a message's line is the caller's own.
    A text declares its own parameters. Of SymPy's symbols, they are those in `params` and the varied ones.
    """
    items: list[Any] = [equations]
    if isinstance(equations, Iterable) and not isinstance(equations, str) and not is_symbolic(equations):
        items = list(equations)
    for item in items:
        if not isinstance(item, str) and not is_symbolic(item):
            hint = " With SymPy, write Eq(a, b) for a == b" if isinstance(item, bool) else ""
            raise TypeError(f"equations are texts, SymPy expressions, a function or a file's Path, not {item!r}.{hint}")
    lines = [item for item in items if isinstance(item, str)]
    own_text = "\n".join(lines)
    declared = {name: edit for name, edit in edits.items() if _declares(own_text, name)}
    unknowns = [name for name in edits if name not in declared]
    symbols: Iterable[str] = ()
    if symbolic := [item for item in items if not isinstance(item, str)]:
        from ._symbolic import Translation

        translation = Translation(symbolic)
        lines = lines + translation.lines if isinstance(items[0], str) else translation.lines + lines
        symbols = translation.symbols
    # An item is a statement of its own, though it may begin with a sign.
    lines[1:] = [f"; {line}" if line.lstrip().startswith(("+", "-")) else line for line in lines[1:]]
    if lines and any(roles.around_first):
        first, *rest = re.split(r"([;#\n])", lines[0].strip(), maxsplit=1)
        lines[0] = "".join([first.join(roles.around_first), *rest])
    columns: list[str] = []
    if roles.columns:
        columns, line = _data_line("\n".join(lines), list(roles.columns), [*edits, *by_name(params)])
        lines += [line] if line else []
    if symbols:
        varied = [name for name in symbols if name not in unknowns and _is_among(name, roles.varied, symbols)]
        values = {**dict.fromkeys(varied, 1), **by_name(params)}
        lines += [f"time {translation.time}"] if translation.time else []
        lines += [f"param {name} = {number_text(values[name])}" for name in symbols if name in values]
        for name in (name for name in symbols if name not in values and name not in columns):
            unknowns += [] if name in unknowns or _declares(own_text, name) else [name]
            lines += translation.condition(name)
    lines += roles.last_lines
    return "\n".join(lines + [_declaration(name, edits.get(name, {})) for name in unknowns]), declared
