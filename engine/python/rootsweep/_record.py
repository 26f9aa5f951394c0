from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._library import Array

# In JSON a complex number is [re, im], so only a member's name tells a list of them from a matrix.
_POINTS = {"x", "errors", "eigenvalues", "multipliers"}
_LISTS_OF_POINTS = {"path", "samples"}
_ARRAYS = {"values", "covariance", "correlations", "intervals", "enclosure", "range", "undecided", "times"}
_ARRAYS |= {"profile_intervals", "rise", "profile", "orbit"}


def _number(value: Any) -> Any:
    if isinstance(value, list):
        return complex(*map(_number, value))
    return np.nan if value is None else float(value)


def _point(values: list[Any]) -> Array:
    return np.array([_number(value) for value in values])


def converted(name: str, value: Any) -> Any:
    """A member of the engine's JSON, with arrays for its lists of numbers and Records for its objects."""
    if isinstance(value, dict):
        holds_numbers = name in ("show", "show_errors")
        return Record({key: _number(item) for key, item in value.items()} if holds_numbers else value)
    if not isinstance(value, list):
        return value
    if name in _POINTS:
        return _point(value)
    if name in _LISTS_OF_POINTS:
        return np.array([_point(point) for point in value])
    return np.array(value, dtype=float) if name in _ARRAYS else [converted("", item) for item in value]


class Record:
    """An object of the command line's JSON, such as a root or an event. Its members are attributes, and items."""

    def __init__(self, members: Mapping[str, Any]) -> None:
        self._members = members

    def __getitem__(self, name: str) -> Any:
        return converted(name, self._members[name])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._members:
            raise AttributeError(f"there is no '{name}' here, only {', '.join(self._members)}")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __dir__(self) -> list[str]:
        return list(self._members)

    def __repr__(self) -> str:
        return f"Record({', '.join(f'{name}={self[name]!r}' for name in self)})"

    def keys(self) -> list[str]:
        return list(self._members)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._members else default
