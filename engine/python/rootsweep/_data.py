"""A fit's data, as the arrays that the engine reads in place."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._library import Array, DataArray, encoded
from ._tables import columns_of, flattened, missing_in, numbers_of, title_for, titles_of

_LABELS = "<by>"  # No column can have this name.


class Data:
    """If any column has more than one dimension, its first counts the fits, and the others' rows are shared.

    `titles` has the name in the text for each title. An array that is named after an unknown has its guesses.
    With `by`, that column's values tell the fits apart.
    """

    def __init__(self, table: Any, titles: dict[str, str], unknowns: list[str], by: object = None) -> None:
        given = columns_of(table, _keys(table, titles, unknowns, by))
        labels = given.pop(_LABELS, None)
        arrays = _real_parts({name: numbers_of(name, values) for name, values in given.items()}, unknowns)
        guesses = {name: flattened(arrays.pop(name)) for name in unknowns if name in arrays}
        arrays = _broadcast(arrays)
        #: With `by`, its value for each fit; and each fit's first row, and then the end.
        self.keys: Array | None = None
        self.starts: Array | None = None
        if labels is None:
            most = max((values.ndim for values in arrays.values()), default=0)
            shapes = {name: _fits_and_rows(values, values.ndim == most > 1) for name, values in arrays.items()}
        else:
            self.keys, order, sizes = _groups(labels, {**arrays, **guesses})
            self.starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint64)
            arrays = {name: values[order] for name, values in arrays.items()}
            guesses = {name: values[order[np.cumsum(sizes) - sizes]] for name, values in guesses.items()}
            shapes = dict.fromkeys(arrays, (len(sizes), int(sizes.max())))
        shapes.update({name: _fits_and_rows(values, values.ndim > 0) for name, values in guesses.items()})
        self._arrays = {
            name: np.ascontiguousarray(values, np.float32 if values.dtype == np.float32 else float)
            for name, values in {**arrays, **guesses}.items()
        }
        described = [
            DataArray(encoded(name), values.ctypes.data, values.dtype == np.float32, *shapes[name])
            for name, values in self._arrays.items()
        ]
        self.arrays = (DataArray * len(described))(*described)
        #: 0 for a single fit.
        self.fits: int = max((array.fits for array in described), default=0)


def _keys(table: Any, titles: dict[str, str], unknowns: list[str], by: object) -> dict[str, Any]:
    """The table's key for each name in the text. A frame's other columns are left out."""
    keys = titles_of(table)
    if keys is None:
        raise TypeError("data are a data frame, or a dictionary of arrays by their names")
    chosen = {name: keys[title] for title, name in reversed(titles.items()) if title in keys}
    for wanted, name in titles.items():
        if name not in chosen and (title := title_for(wanted, keys, [*titles, *unknowns])):
            chosen[name] = keys[title]
    if by is not None:
        if (title := title_for(str(by), keys, titles)) is None:
            raise ValueError(f"the data have no column '{by}' to tell the fits apart")
        chosen[_LABELS] = keys[title]
    rest = {title: key for title, key in keys.items() if key not in chosen.values()}
    if hasattr(table, "columns"):
        rest = {title: key for title, key in rest.items() if by is not None and title in unknowns}
    places = list(keys.values())
    return dict(sorted({**chosen, **rest}.items(), key=lambda item: places.index(item[1])))


def _real_parts(arrays: dict[str, Array], unknowns: list[str]) -> dict[str, Array]:
    parts = {}
    for name, values in arrays.items():
        if values.dtype.kind != "c":
            parts[name] = values
        elif name in unknowns:
            raise ValueError(f"'{name}' is real, but its guesses are complex")
        else:
            parts.update({f"re({name})": values.real, f"im({name})": values.imag})
    return parts


def _broadcast(arrays: dict[str, Array]) -> dict[str, Array]:
    """A column of the shape (n, 1) is a plain one, unless n fits have several rows: each then has one value."""
    shape = next((values.shape for values in arrays.values() if values.ndim == 2 and values.shape[1] > 1), None)
    return {
        name: np.broadcast_to(values, shape) if shape and values.shape == (shape[0], 1) else flattened(values)
        for name, values in arrays.items()
    }


def _fits_and_rows(values: Array, has_many: bool) -> tuple[int, int]:
    fits = len(values) if has_many else 0
    return fits, values.size // max(fits, 1)


def _groups(column: Any, arrays: dict[str, Array]) -> tuple[Array, Array, Array]:
    """The sorted labels, the rows in their order, and each one's number of rows. A row with no label is left out."""
    labels = flattened(np.asarray(column))
    for name, values in arrays.items():
        if values.shape != labels.shape or values.ndim != 1:
            raise ValueError(f"with 'by', '{name}' needs the shape {labels.shape[:1]}, not {values.shape}")
    rows = np.flatnonzero(~missing_in(column))
    if len(rows) == 0:
        raise ValueError("no row has a value for 'by'")
    keys, group, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    return keys, rows[np.argsort(group, kind="stable")], sizes
