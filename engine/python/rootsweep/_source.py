"""Makes one text of a caller's equations, ranges and guesses."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Union

import numpy as np

from ._names import is_symbolic, name_of
from ._spelling import number_text, pair_of

#: A text, a file's Path, a SymPy expression, or a list of texts or of SymPy expressions.
Equations = Union[str, "os.PathLike[str]", Iterable[Any], Any]
#: Its keys are names or SymPy symbols.
ByName = Mapping[Any, Any]


def by_name(values: ByName | None) -> dict[str, Any]:
    return {name_of(name): value for name, value in (values or {}).items()}


def _declaration(name: str, span: Any, guess: Any) -> str:
    if not name.rstrip("'").isidentifier():
        raise ValueError(f"{name!r} is not a name. Declare an array's range in the text")
    start = "" if guess is None else f" = {number_text(guess)}"
    if span is None:
        return f"{'complex' if np.iscomplexobj(guess) else 'var'} {name}{start}"
    low, high, spacing = pair_of(name, span)
    if not np.iscomplexobj([low, high]):
        return f"var {name}{start} in [{number_text(low)}, {number_text(high)}] {spacing}".rstrip()
    sides = (f"[{number_text(part(low))}, {number_text(part(high))}]" for part in (np.real, np.imag))
    return f"complex {name}{start} in {' x '.join(sides)}"


@dataclass
class Roles:
    """What a function such as `scan` or `fit` knows of the equations' symbols and of their first line."""

    #: Parameters, unless they have a range or a guess.
    varied: Iterable[str] = ()
    #: Columns of data, where the equations use them.
    columns: Iterable[str] = ()
    #: What to write before and after the first equation.
    around_first: tuple[str, str] = ("", "")


def whole_text(
    equations: Equations, box: ByName | None, guess: ByName | None, params: ByName | None, roles: Roles
) -> str:
    """The declarations come last, so that a message's line is the caller's own.

    A text declares its own parameters. Of SymPy's symbols, they are those in `params` and the varied ones.
    """
    items: list[Any] = [equations]
    if isinstance(equations, Iterable) and not isinstance(equations, str) and not is_symbolic(equations):
        items = list(equations)
    for item in items:
        if not isinstance(item, str) and not is_symbolic(item):
            hint = " With SymPy, write Eq(a, b) for a == b" if isinstance(item, bool) else ""
            raise TypeError(f"equations are texts, SymPy expressions or a file's Path, not {item!r}.{hint}")
    lines = [item for item in items if isinstance(item, str)]
    ranges, guesses = by_name(box), by_name(guess)
    unknowns = list({**ranges, **guesses})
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
    used = set(re.findall(r"[^\W\d]\w*", "\n".join(lines))) if roles.columns else set()
    columns = [name for name in roles.columns if name in used and name not in unknowns]
    lines += [f"data {', '.join(columns)}"] if columns else []
    if symbols:
        values = {**{name: 1 for name in roles.varied if name not in unknowns}, **by_name(params)}
        lines += [f"time {translation.time}"] if translation.time else []
        lines += [f"param {name} = {number_text(values[name])}" for name in symbols if name in values]
        for name in (name for name in symbols if name not in values and name not in columns):
            unknowns += [] if name in unknowns else [name]
            lines += translation.condition(name)
    return "\n".join(lines + [_declaration(name, ranges.get(name), guesses.get(name)) for name in unknowns])
