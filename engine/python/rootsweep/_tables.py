"""Arrays and data frames, as the columns that the engine reads in place."""

from __future__ import annotations

from ctypes import c_char_p, c_void_p
from typing import Any

import numpy as np

from ._library import Array, Rows, encoded
from ._names import is_symbolic, name_of, unknowns_among


def titles_of(table: Any) -> dict[str, Any] | None:
    """Each column's key by its name, for a mapping, a data frame or a structured array. None for a plain array."""
    keys = table.keys() if hasattr(table, "keys") else getattr(getattr(table, "dtype", None), "names", None)
    return None if keys is None else {name_of(key) if is_symbolic(key) else str(key): key for key in keys}


def numbers_of(name: str, values: Any) -> Array:
    array = np.asarray(values)
    try:
        if array.dtype.kind in "mMSU":
            raise TypeError
        if hasattr(values, "to_numpy") and array.dtype == object:
            return np.asarray(values.to_numpy(float, na_value=np.nan))
        array = array if array.dtype.kind in "fc" else array.astype(float)
    except (TypeError, ValueError):
        raise ValueError(f"'{name}' must hold numbers, not {array.dtype} values such as {array.flat[0]!r}") from None
    return np.where(values.mask, np.nan, array) if isinstance(values, np.ma.MaskedArray) else array


def named_columns(table: Any, coordinates: list[str], what: str) -> dict[str, Array]:
    """A plain array has a column for each of the `coordinates`. A frame's other columns are left out."""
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
            titles = {name: key for name, key in titles.items() if name in names + coordinates} or titles
        given = {name: numbers_of(name, table[key]) for name, key in titles.items()}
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
