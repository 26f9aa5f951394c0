"""Calls a function with symbolic numbers, and checks the record against the function."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._rebinding import rebound
from ._tape import Tape, Untraceable
from ._values import Value, as_values, place_of

#: Calls a function, with a number for each name.
Caller = Callable[[Callable[..., Any], Callable[[str], Any]], Any]


def _flat(result: Any, rows: int | None) -> list[Any]:
    """A function may return a number, an array, or a list of both."""
    if isinstance(result, (list, tuple)):
        return [number for part in result for number in _flat(part, rows)]
    if isinstance(result, Value) or np.shape(result) == (rows,) and np.asarray(result).dtype != object:
        return [result]
    if result is None:
        raise ValueError("the function returns nothing. It must return its values")
    return list(np.asarray(result).flat)


def _where(error: BaseException) -> str:
    """The innermost line that is neither ours nor NumPy's."""
    libraries = (str(Path(__file__).parent), str(Path(np.__file__).parent), "<__array_function__")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(libraries)]
    return f"\n    {frames[-1].filename}:{frames[-1].lineno}: {frames[-1].line}".rstrip(": ") if frames else ""


def trace_function(function: Callable[..., Any], call: Caller, tape: Tape) -> list[int]:
    """The places of its results. It is called again only if it needs arrays that can hold symbolic numbers."""

    def outputs_of(version: Callable[..., Any]) -> list[int]:
        tape.refusal = None
        with np.errstate(all="ignore"):
            result = call(version, lambda name: Value(tape, tape.input(name)))
        return [place_of(tape, number) for number in _flat(result, tape.rows)]

    try:
        return outputs_of(function)
    except Exception:
        try:
            return outputs_of(rebound(function))
        except Exception as error:
            cause = tape.refusal or (error if isinstance(error, Untraceable) else None)
            message = cause or f"the function failed on symbolic numbers, with {type(error).__name__}: {error}"
            raise ValueError(f"{message}{_where(error)}") from error


def vector_of(numbers: Iterable[Any]) -> Any:
    return as_values(np.array(list(numbers)))


def check_translation(
    function: Callable[..., Any], call: Caller, tape: Tape, outputs: list[int], points: Iterable[Mapping[str, Any]]
) -> None:
    """A point at which the function fails or is undefined shows nothing."""
    for point in points:
        with np.errstate(all="ignore"):
            try:
                wanted = _flat(call(function, point.__getitem__), tape.rows)
            except (ArithmeticError, ValueError):
                continue
            found, sizes = tape.run(outputs, {**point, **tape.columns})
            for index, (theirs, ours, size) in enumerate(zip(wanted, found, sizes)):
                theirs, ours, size = np.broadcast_arrays(theirs, ours, size)
                differs = np.isfinite(theirs) & ~(abs(theirs - ours) <= 1e-7 * size + 1e-300)
                if differs.any():
                    _refuse(point, f"its result {index} is {theirs[differs][0]}, but was traced as {ours[differs][0]}")
        if len(wanted) != len(outputs):
            _refuse(point, f"it has {len(wanted)} results, but {len(outputs)} were traced")


def _refuse(point: Mapping[str, Any], difference: str) -> None:
    place = ", ".join(f"{name} = {value:.6g}" for name, value in list(point.items())[:8])
    raise ValueError(
        f"the function does not do the same for plain numbers as for symbolic ones: at {place}, {difference}. "
        "It must be a formula of its arguments, with no random numbers, stored state or test of types"
    )
