"""Symbolic numbers and arrays, which NumPy's functions take in place of real ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from ._formulas import FORMULAS
from ._library import Array
from ._tape import Tape

_ON_TRUTHS: dict[str, Any] = {"bitwise_and": np.logical_and, "bitwise_or": np.logical_or, "invert": np.logical_not}


def _operator(ufunc: np.ufunc, *, is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: Value, *others: Any) -> Any:
        inputs = (*others, self) if is_reflected else (self, *others)
        is_plain = all(isinstance(other, (Value, int, float, complex)) for other in others)
        return _of_numbers(ufunc, *inputs) if is_plain else _of_arrays(ufunc, "__call__", *inputs)

    return method


class Value:
    """One number; or in a fit, one for each row. It is no sequence, so that NumPy keeps it whole in an array."""

    shape, ndim, size = (), 0, 1

    def __init__(self, tape: Tape, place: int) -> None:
        self.tape = tape
        self.place = place

    __add__, __radd__ = _operator(np.add), _operator(np.add, is_reflected=True)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, is_reflected=True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, is_reflected=True)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, is_reflected=True)
    __floordiv__, __rfloordiv__ = _operator(np.floor_divide), _operator(np.floor_divide, is_reflected=True)
    __mod__, __rmod__ = _operator(np.remainder), _operator(np.remainder, is_reflected=True)
    __pow__, __rpow__ = _operator(np.power), _operator(np.power, is_reflected=True)
    __and__ = __rand__ = _operator(np.logical_and)
    __or__ = __ror__ = _operator(np.logical_or)
    __neg__, __pos__, __abs__ = _operator(np.negative), _operator(np.positive), _operator(np.absolute)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)
    __invert__, __floor__, __ceil__ = _operator(np.logical_not), _operator(np.floor), _operator(np.ceil)
    conj = _operator(np.conjugate)

    @property
    def real(self) -> Any:
        return record("re({0})", np.real, self)

    @property
    def imag(self) -> Any:
        return record("im({0})", np.imag, self)

    def __bool__(self) -> NoReturn:
        self.tape.refuse(
            "the function branches on a value, as 'if', 'while', 'and', 'or', max(), min() and masks do. "
            "Write np.where(x > 0, a, b), & and |, np.maximum or np.minimum"
        )

    def __float__(self) -> NoReturn:
        self.tape.refuse(
            "the function needs a plain number, as math.sin, int() and compiled code do. Write np.sin and its kin "
            "from NumPy or scipy.special, and gather results in a list or in np.zeros_like(x)"
        )

    __int__ = __index__ = __complex__ = __round__ = __float__

    def __getattr__(self, name: str) -> Any:
        """In a plain array of objects, np.sin calls each one's method of that name."""
        if name not in FORMULAS or not hasattr(np, name):
            raise AttributeError(f"a symbolic number has no '{name}'")
        return lambda *others: _of_numbers(getattr(np, name), self, *others)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _of_arrays(ufunc, method, *inputs, **options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return _of_function(function, arguments, options)


class Values(np.ndarray):  # type: ignore[type-arg]
    """An array of objects that are symbolic or plain numbers."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _of_arrays(ufunc, method, *inputs, **options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return _of_function(function, arguments, options)

    def astype(self, dtype: Any, *others: Any, **options: Any) -> Any:
        return self.copy() if np.dtype(dtype).kind in "fcO" else super().astype(dtype, *others, **options)

    def __getattribute__(self, name: str) -> Any:
        """An array of objects would be its own real part."""
        return _each(lambda x: getattr(x, name), self) if name in ("real", "imag") else super().__getattribute__(name)


def values_in(item: Any) -> Iterator[Value]:
    if isinstance(item, Value):
        yield item
    elif isinstance(item, (list, tuple)) or isinstance(item, np.ndarray) and item.dtype == object:
        for part in np.asarray(item).ravel().tolist() if isinstance(item, np.ndarray) else item:
            yield from values_in(part)


def as_values(item: Any) -> Any:
    """An array of objects gains our methods, and one with no dimension becomes its number."""
    if type(item) in (list, tuple):
        return type(item)(map(as_values, item))
    if not isinstance(item, np.ndarray) or item.dtype != object:
        return item
    return np.asarray(item)[()] if item.ndim == 0 else item.view(Values)


def place_of(tape: Tape, number: Any) -> int:
    if isinstance(number, Value):
        return number.place
    if isinstance(number, np.ndarray) and number.shape == (tape.rows,):
        return tape.column(number)
    return tape.constant(complex(number) if np.iscomplexobj(number) else float(number))


def record(formula: str, compute: Callable[..., Any], *inputs: Any) -> Any:
    """Of plain numbers it is computed at once."""
    tape = next((value.tape for value in values_in(inputs)), None)
    if tape is None:
        return compute(*inputs)
    return Value(tape, tape.add(formula, tuple(place_of(tape, number) for number in inputs), compute))


def _of_numbers(ufunc: np.ufunc, *inputs: Any) -> Any:
    ufunc = _ON_TRUTHS.get(ufunc.__name__, ufunc)
    name = ufunc.__name__
    tape = next((value.tape for value in values_in(inputs)), None)
    if tape is None:
        return ufunc(*inputs)
    if name not in FORMULAS:
        tape.refuse(f"the function calls '{name}', which the equation language lacks. Write it with other functions")
    # Matrices are mostly zeros and ones, and np.clip has infinite ends.
    neutral = {"add": 0, "multiply": 1, "maximum": -np.inf, "minimum": np.inf}.get(name)
    for plain, other in (inputs, inputs[::-1]) if neutral is not None else ():
        if not isinstance(plain, Value) and (plain == neutral or plain == 0 and name == "multiply"):
            return other if plain == neutral else 0.0
    return record(FORMULAS[name], ufunc, *inputs)


def _objects(item: Any, tape: Tape | None) -> Array:
    """A plain array of objects. An axis along the rows of a fit's data goes into its columns."""
    array = np.asarray(item.toarray() if hasattr(item, "toarray") else item)
    if tape is None or array.dtype == object or tape.rows not in array.shape[:1] + array.shape[-1:]:
        return array.astype(object)
    array = array if array.shape[-1] == tape.rows else np.moveaxis(array, 0, -1)
    columns = [Value(tape, tape.column(column)) for column in array.reshape(-1, array.shape[-1])]
    return np.array(columns, object).reshape(array.shape[:-1])


def _each(function: Callable[..., Any], *inputs: Any, method: str = "__call__", **options: Any) -> Any:
    tape = next((value.tape for value in values_in(inputs)), None)
    # An identity of None lets it reduce over several axes.
    ufunc = np.frompyfunc(function, len(inputs) if method in ("__call__", "outer") else 2, 1, identity=None)
    return as_values(getattr(ufunc, method)(*(_objects(item, tape) for item in inputs), **options))


def _plain(item: Any) -> Any:
    """For what holds no symbolic number."""
    if type(item) in (list, tuple):
        return type(item)(map(_plain, item))
    return np.array(item.tolist()) if isinstance(item, Values) else item


def _of_arrays(ufunc: np.ufunc, method: str, *inputs: Any, out: Any = None, **options: Any) -> Any:
    tape = next((value.tape for value in values_in(inputs)), None)
    options.pop("dtype", None)
    if tape is None:
        result = getattr(ufunc, method)(*_plain(inputs), **options)
    elif ufunc is np.matmul:
        result = as_values(np.matmul(*(_objects(item, tape) for item in inputs)))
    else:
        options = {name: option for name, option in options.items() if name != "where" or option is not True}
        result = _each(lambda *numbers: _of_numbers(ufunc, *numbers), *inputs, method=method, **options)
    # After `y += a`, an array of floats cannot hold the result, but the name y is bound to what is returned.
    if out is None or not isinstance(out[0], np.ndarray) or out[0].dtype != object:
        return result
    out[0][...] = result
    return out[0]


def _choice(condition: Any, chosen: Any, otherwise: Any) -> Any:
    if not isinstance(condition, Value):
        return chosen if condition else otherwise
    # An infinite value is how a caller bars a region.
    for barred, kept, signs in (otherwise, chosen, "1 : -1"), (chosen, otherwise, "-1 : 1"):
        if not isinstance(barred, Value) and not np.isfinite(barred):
            keeps = kept is chosen
            formula = f"where_defined({{1}}, sqrt({{0}} ? {signs}))"
            return record(formula, lambda c, x, keeps=keeps: np.where((c != 0) == keeps, x, np.nan), condition, kept)
    return record("({0} ? {1} : {2})", np.where, condition, chosen, otherwise)


def _select(conditions: Any, choices: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(conditions, choices))):
        default = _each(_choice, condition, choice, default)
    return default


def _clip(x: Any, a_min: Any = None, a_max: Any = None) -> Any:
    return np.minimum(np.maximum(x, -np.inf if a_min is None else a_min), np.inf if a_max is None else a_max)


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    sizes = np.absolute(as_values(np.array(x, object, ndmin=1)))
    if ord == np.inf:
        return sizes.max(axis, keepdims=keepdims)
    power = 2 if ord in (None, "fro") else ord
    return (sizes**power).sum(axis, keepdims=keepdims) ** (1 / power)


def _determinant(matrix: Any) -> Any:
    """By minors, each found once. It never divides, so no pivot can vanish."""
    minors = {frozenset[int](): 1.0}
    for row in matrix:
        larger: dict[frozenset[int], Any] = {}
        for columns, minor in minors.items():
            for column in sorted(set(range(len(row))) - columns):
                if not isinstance(row[column], Value) and row[column] == 0:
                    continue
                sign = (-1) ** sum(other > column for other in columns)
                larger[columns | {column}] = larger.get(columns | {column}, 0) + sign * row[column] * minor
        minors = larger
    return next(iter(minors.values()), 0.0)


def _solve(a: Any, b: Any) -> Any:
    if not any(True for _ in values_in(a)):
        return np.linalg.inv(_plain(a)) @ b
    a, b = np.array(a, object), np.array(b, object)
    if b.ndim == 2:
        return as_values(np.array([np.asarray(_solve(a, column)) for column in b.T]).T)
    by_cramer = [_determinant(np.column_stack([a[:, :k], b, a[:, k + 1 :]])) for k in range(len(a))]
    return as_values(np.array(by_cramer, object)) / _determinant(a)


def _polynomial(p: Any, x: Any) -> Any:
    total: Any = 0
    for coefficient in p:
        total = total * x + coefficient
    return total


def _dot(a: Any, b: Any) -> Any:
    return np.multiply(a, b) if 0 in (np.ndim(a), np.ndim(b)) else _of_arrays(np.matmul, "__call__", a, b)


#: Those whose own code would branch, or is compiled.
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: lambda condition, x, y: _each(_choice, condition, x, y),
    np.select: _select,
    np.clip: _clip,
    np.dot: _dot,
    np.polyval: _polynomial,
    np.real: lambda x: _each(lambda number: number.real, x),
    np.imag: lambda x: _each(lambda number: number.imag, x),
    np.angle: lambda z: _each(lambda number: record("arg({0})", np.angle, number), z),
    np.sinc: lambda x: _each(lambda number: record("({0} == 0 ? 1 : sin(pi*{0})/(pi*{0}))", np.sinc, number), x),
    np.i0: lambda x: _each(lambda number: record(FORMULAS["i0"], np.i0, number), x),
    np.linalg.norm: _norm,
    np.linalg.det: _determinant,
    np.linalg.solve: _solve,
    np.linalg.inv: lambda a: _solve(a, np.eye(len(a))),
}


def _of_function(function: Any, arguments: Any, options: Any) -> Any:
    keeps_kind = function.__name__.endswith("_like") or function in (np.copy, np.copyto, np.fill_diagonal)
    if not keeps_kind and not any(True for _ in values_in([arguments, list(options.values())])):
        return function(*_plain(arguments), **options)
    if function in _FUNCTIONS:
        return _FUNCTIONS[function](*arguments, **options)
    if np.dtype(options.get("dtype", int)).kind in "fc":
        options = {**options, "dtype": object}
    wrapped = [np.array(item, object).view(Values) if isinstance(item, Value) else item for item in arguments]
    return as_values(np.ndarray.__array_function__(np.empty(0), function, (np.ndarray,), tuple(wrapped), options))
