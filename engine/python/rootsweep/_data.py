"""A fit's data, as the arrays that the engine reads in place."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._library import Array, DataArray, encoded
from ._tables import numbers_of, titles_of


class Data:
    """If any column has more than one dimension, its first counts the fits, and the others' rows are shared.

    `titles` has the name in the text for each title. An array that is named after an unknown has its guesses.
    With `by`, that column's values tell the fits apart.
    """

    def __init__(self, table: Any, titles: dict[str, str], unknowns: list[str], by: object = None) -> None:
        keys = titles_of(table)
        if keys is None:
            raise TypeError("data are a data frame, or a dictionary of arrays by their names")
        if hasattr(table, "columns"):
            wanted = [*titles, *([] if by is None else unknowns)]
            keys = {title: key for title, key in keys.items() if title in wanted}
        keys = {title: key for title, key in keys.items() if title in titles or key != by}
        arrays = {titles.get(title, title): numbers_of(title, table[key]) for title, key in keys.items()}
        for name, values in arrays.items():
            if values.dtype.kind == "c":
                raise ValueError(f"'{name}' is complex. Give its real and imaginary parts as two columns")
        #: With `by`, its value for each fit.
        self.keys: Array | None = None
        if by is not None:
            self.keys, arrays = _grouped(np.asarray(table[by]), arrays)
            arrays.update({name: arrays[name][:, 0] for name in unknowns if name in arrays})
        most = max((values.ndim for name, values in arrays.items() if name not in unknowns), default=0)
        self._arrays = [
            np.ascontiguousarray(values, np.float32 if values.dtype == np.float32 else float)
            for values in arrays.values()
        ]
        described = []
        for name, values in zip(arrays, self._arrays):
            fits = len(values) if name in unknowns or values.ndim == most > 1 else 0
            rows = values.size // max(fits, 1)
            described.append(DataArray(encoded(name), values.ctypes.data, values.dtype == np.float32, fits, rows))
        self.arrays = (DataArray * len(described))(*described)
        #: 0 for a single fit.
        self.fits: int = max((array.fits for array in described), default=0)


def _grouped(labels: Array, arrays: dict[str, Array]) -> tuple[Array, dict[str, Array]]:
    """A row for each label, in sorted order. NaN, which drops a row, pads the shorter ones."""
    keys, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    order = np.argsort(group, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    padded = {}
    for name, values in arrays.items():
        if values.shape != labels.shape:
            raise ValueError(f"with 'by', '{name}' needs the shape {labels.shape}, not {values.shape}")
        padded[name] = np.full((len(keys), sizes.max(initial=0)), np.nan, values.dtype)
        padded[name][group, place] = values
    return keys, padded
