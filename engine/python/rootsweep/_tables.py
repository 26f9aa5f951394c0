"""Arrays and data frames, as the columns that the engine reads in place."""

from __future__ import annotations

from collections.abc import Collection
from ctypes import c_char_p, c_void_p
from typing import Any

import numpy as np

from ._library import Array, Rows, encoded
from ._names import is_symbolic, name_of, unknowns_among


def titles_of(table: Any) -> dict[str, Any] | None:
    """Each column's key by its name, for a mapping, a data frame or a structured array. None for a plain array."""
    keys = table.keys() if hasattr(table, "keys") else getattr(getattr(table, "dtype", None), "names", None)
    return None if keys is None else {name_of(key) if is_symbolic(key) else str(key): key for key in keys}


def title_for(name: str, titles: Collection[str], taken: Collection[str]) -> str | None:
    """The exact title, or else the one that differs only in letter case and is not `taken` by another name."""
    if name in titles:
        return name
    alike = [title for title in titles if title.lower() == name.lower() and title not in taken]
    if len(alike) > 1 or alike and len(name) == 1:
        raise ValueError(f"the column '{alike[0]}' may or may not be meant for '{name}'. Rename one of them")
    return alike[0] if alike else None


def missing_in(values: Any) -> Array:
    """Where a column has pandas's NA, NumPy's mask, None or NaN."""
    if hasattr(values, "isna"):
        return np.asarray(values.isna())
    array = np.asarray(values)
    is_blank: Any = np.equal(array, np.array(None)) if array.dtype == object else False
    return np.asarray(getattr(values, "mask", False) | is_blank | (array != array))


def numbers_of(name: str, values: Any) -> Array:
    array = np.asarray(values)
    kind = getattr(getattr(values, "dtype", None), "kind", array.dtype.kind)
    if kind in "mM":
        raise ValueError(f"'{name}' holds dates or durations. Give numbers, such as (t - t.min()).dt.total_seconds()")
    try:
        if kind in "SU":
            raise TypeError
        if array.dtype == object or isinstance(values, np.ma.MaskedArray):
            array = np.where(missing_in(values), np.nan, array)
        return array if array.dtype.kind in "fc" else array.astype(float)
    except (TypeError, ValueError):
        raise ValueError(f"'{name}' must hold numbers, not {array.dtype} values such as {array.flat[0]!r}") from None


def flattened(values: Array) -> Array:
    """A column of the shape (n, 1) is a plain one."""
    return values[:, 0] if values.shape[1:] == (1,) else values


def aligned(name: str, values: Any, like: Any) -> Any:
    """A series or a frame, with its rows in the order of the labels of `like`. All else goes by position."""
    if not (hasattr(values, "iloc") and hasattr(like, "iloc")) or values.index.equals(like.index):
        return values
    if values.index.is_unique and like.index.isin(values.index).all():
        return values.loc[like.index]
    if len(values) == len(like) and list(values.index) == list(range(len(values))):
        return values
    raise ValueError(f"the index of '{name}' lacks some labels of the other columns. To go by position, give an array")


def columns_of(table: Any, keys: dict[str, Any]) -> dict[str, Any]:
    """The column with each key, by its name. Series follow the labels of the first."""
    columns = {name: table[key] for name, key in keys.items()}
    first = next((values for values in columns.values() if hasattr(values, "iloc")), None)
    return {name: aligned(name, values, first) for name, values in columns.items()}


def named_columns(table: Any, coordinates: list[str], what: str, others: Collection[str] = ()) -> dict[str, Array]:
    """A plain array has a column for each of the `coordinates`. A frame's other columns are left out.

    `others` are the text's other names, whose columns are no misspelling of these.
    """
    names = unknowns_among(coordinates)
    titles = titles_of(table)
    if titles is None:
        array = numbers_of(what, table)
        array = array[:, None] if array.ndim == 1 and len(names) == 1 else np.atleast_2d(array)
        if array.ndim != 2 or array.shape[1] != len(names):
            raise ValueError(f"the {what} need a column for each of {names}, but have the shape {array.shape}")
        given = dict(zip(names, array.T))
    else:
        if hasattr(table, "columns"):
            known = list(dict.fromkeys(names + coordinates))
            found = {name: title_for(name, titles, [*known, *others]) for name in known}
            titles = {name: titles[title] for name, title in found.items() if title is not None} or titles
        given = {name: flattened(numbers_of(name, values)) for name, values in columns_of(table, titles).items()}
    columns = {}
    for name, values in given.items():
        if f"re({name})" in coordinates:
            columns.update({f"re({name})": values.real, f"im({name})": values.imag})
        elif values.dtype.kind == "c" and values.imag.any():
            raise ValueError(f"'{name}' is real, but its {what} are complex")
        else:
            columns[name] = values.real
    return columns


def rows_of(columns: dict[str, Array]) -> Rows:
    """One value stands for a whole column."""
    lengths = {name: len(values) for name, values in columns.items() if values.size != 1}
    if not columns or any(values.ndim > 1 for values in columns.values()) or len(set(lengths.values())) > 1:
        shapes = {name: values.shape for name, values in columns.items()}
        raise ValueError(f"a batch needs columns of one length and one dimension, but their shapes are {shapes}")
    count = next(iter(lengths.values()), 1)
    arrays = [np.ascontiguousarray(np.broadcast_to(values, count), float) for values in columns.values()]
    names = (c_char_p * len(arrays))(*map(encoded, columns))
    rows = Rows(names, (c_void_p * len(arrays))(*(array.ctypes.data for array in arrays)), len(arrays), count)
    vars(rows)["arrays"] = arrays
    return rows
