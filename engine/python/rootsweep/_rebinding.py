"""A copy of a function in which np.zeros and its kin make arrays that can hold symbolic numbers.

Only the copy's own names change, so NumPy itself and other threads notice nothing.
"""

from __future__ import annotations

import functools
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from ._values import Value, Values, values_in

_MAKERS = "zeros ones empty full eye identity zeros_like ones_like empty_like full_like"
_CONVERTERS = "array asarray asfarray ascontiguousarray"


def _roomy(make: Callable[..., Any]) -> Callable[..., Any]:
    def made(*arguments: Any, **options: Any) -> Any:
        if options.get("dtype") is _Float:
            options["dtype"] = float
        array = make(*arguments, **options)
        return np.asarray(array).astype(object).view(Values) if array.dtype.kind in "fc" else array

    return made


def _keeping(convert: Callable[..., Any]) -> Callable[..., Any]:
    def converted(item: Any, dtype: Any = None, **options: Any) -> Any:
        if isinstance(item, Value):
            return item
        if any(True for _ in values_in(item)) or isinstance(item, Values):
            return np.array(item, object, ndmin=options.get("ndmin", 0)).view(Values)
        return convert(item, **({} if dtype is None else {"dtype": float if dtype is _Float else dtype}), **options)

    return converted


class _Float(float):
    def __new__(cls, number: Any = 0.0) -> Any:
        return number if isinstance(number, Value) else float(number)


_STAND_INS: dict[str, Any] = {
    **{name: _roomy(getattr(np, name)) for name in _MAKERS.split()},
    **{name: _keeping(getattr(np, name)) for name in _CONVERTERS.split() if hasattr(np, name)},
    "float64": _Float,
}


class _NumPy:
    def __getattr__(self, name: str) -> Any:
        return _STAND_INS.get(name) or getattr(np, name)


class _Rebinder:
    """It also copies the functions that the first one names, if they are of its module."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._own = names
        self._names: dict[str, Any] = {"float": _Float}
        self._copies: dict[Any, Any] = {}
        self._names.update({name: self.copy(value) for name, value in list(names.items())})

    def copy(self, item: Any) -> Any:
        if item is np:
            return _NumPy()
        if isinstance(item, functools.partial):
            return functools.partial(self.copy(item.func), *item.args, **item.keywords)
        if isinstance(item, types.MethodType):
            return types.MethodType(self.copy(item.__func__), item.__self__)
        if not isinstance(item, types.FunctionType) or item.__globals__ is not self._own:
            return next((ours for name, ours in _STAND_INS.items() if item is getattr(np, name)), item)
        if item not in self._copies:
            cells = tuple(types.CellType() for _ in item.__closure__ or ())
            copy = types.FunctionType(item.__code__, self._names, item.__name__, item.__defaults__, cells)
            copy.__kwdefaults__ = item.__kwdefaults__
            self._copies[item] = copy
            for cell, original in zip(cells, item.__closure__ or ()):
                if original != types.CellType():
                    cell.cell_contents = self.copy(original.cell_contents)
        return self._copies[item]


def rebound(function: Any) -> Any:
    inner = function
    while not hasattr(inner, "__globals__") and hasattr(inner, "func"):
        inner = inner.func
    return _Rebinder(inner.__globals__).copy(function) if hasattr(inner, "__globals__") else function
