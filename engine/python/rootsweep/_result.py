from __future__ import annotations

import html
import json
from ctypes import byref, c_size_t
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ._library import Array, Handle, column_groups, decoded, library, texts, view, words
from ._names import name_of, unknowns_among
from ._record import Record

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_ROWS_SHOWN = 20
# Kinds of the engine's columns. Those that only some results have are left out where no row has a value.
_OCCASIONAL = {"period", "stability", "rss", "dof", "errors"}
_COUNTS = {"branch", "sheet", "dof", "evaluations", "jacobians"}


def by_unknown(points: Array, coordinates: list[str]) -> Array:
    """A column for each unknown in place of each coordinate. If any is complex, all the columns are."""
    real = [k for k, name in enumerate(coordinates) if not name.startswith("im(")]
    if len(real) == len(coordinates):
        return points
    joined = points[:, real].astype(complex)
    for column, k in enumerate(real):
        if coordinates[k].startswith("re("):
            joined[:, column].imag = points[:, k + 1]
    return joined


def joined_columns(*groups: dict[str, Any]) -> dict[str, Any]:
    """A title that is taken, as by an unknown called `status`, gains an underscore."""
    columns: dict[str, Any] = {}
    for group in groups:
        for title, values in group.items():
            while title in columns:
                title = f"{title}_"
            columns[title] = values
    return columns


def _joined_parts(columns: dict[str, Array]) -> dict[str, Array]:
    """With one complex column for re(z) and im(z)."""
    return {
        name: columns[name] if name in columns else columns[f"re({name})"] + 1j * columns[f"im({name})"]
        for name in unknowns_among(list(columns))
    }


def _cell(value: object) -> str:
    return html.escape(f"{value:.10g}" if isinstance(value, (float, complex)) else str(value))


class Result:
    """What a command found. Each member of its JSON is an attribute too."""

    #: The kinds of columns that it takes from the engine's table, in their order.
    _COLUMNS = ""

    def __init__(self, handle: Handle, finished: bool) -> None:
        self._handle = handle
        self._coordinates = texts(library.rootsweep_python_coordinates, handle)
        count = library.rootsweep_root_count(handle)
        self._points = view(library.rootsweep_roots(handle), (count, len(self._coordinates)), float, handle)
        self._verdicts = view(library.rootsweep_verdicts(handle), (count,), np.intc, handle)
        self._residuals = view(library.rootsweep_residuals(handle), (count,), float, handle)
        self._lines = decoded(library.rootsweep_report(handle)).splitlines()
        #: False after Ctrl-C, at the time limit, and when the table of roots is full.
        self.finished = finished
        #: Their names, in the order of the columns of `x`.
        self.unknowns = unknowns_among(self._coordinates)

    @cached_property
    def x(self) -> Array:
        """A row for each root; or for a fit or an optimum, for each minimum."""
        return by_unknown(self._points, self._coordinates)

    @cached_property
    def status(self) -> list[str]:
        """For each row of `x`: certified, singular, unverified or numerical."""
        return list(words("status", self._verdicts))

    @property
    def residuals(self) -> Array:
        """For each row of `x`, the largest |f|; or for a fit, the root of its `rss`."""
        return self._residuals

    @cached_property
    def text(self) -> str:
        """What the command line prints."""
        return texts(library.rootsweep_python_text, self._handle)[0].rstrip()

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the text, and what happened to the device."""
        return [line for line in self._lines if line not in self.text]

    @cached_property
    def json(self) -> dict[str, Any]:
        """What the command line prints with --json."""
        text = library.rootsweep_json(self._handle)
        if text is None:
            raise MemoryError("the result's JSON does not fit in memory")
        members: dict[str, Any] = json.loads(text)
        return members

    def _fetched(self, kinds: str) -> dict[str, dict[str, Array]]:
        return column_groups(library.rootsweep_python_columns, self._handle, kinds.encode())

    @cached_property
    def _table(self) -> dict[str, dict[str, Array]]:
        table: dict[str, dict[str, Array]] = {}
        for kind, group in self._fetched(self._COLUMNS).items():
            is_blank = all(values.dtype == float and np.isnan(values).all() for values in group.values())
            if is_blank and kind == "status":
                table[kind] = {kind: np.full(len(group[kind]), "", object)}
            elif not (is_blank and kind in _OCCASIONAL):
                table[kind] = {kind: np.nan_to_num(group[kind]).astype(int)} if kind in _COUNTS else group
        return table

    def columns(self) -> dict[str, Any]:
        """The result's main table, by the titles of its columns."""
        groups = self._table.items()
        return joined_columns(*(_joined_parts(group) if kind in ("x", "show") else group for kind, group in groups))

    def to_frame(self) -> DataFrame:
        """`columns()` as a data frame. It needs pandas."""
        import pandas

        return pandas.DataFrame(self.columns())

    def __getitem__(self, name: object) -> Array:
        """A column, by its title or its SymPy symbol."""
        return np.asarray(self.columns()[name if isinstance(name, str) else name_of(name)])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(Record(self.json), name)

    def __repr__(self) -> str:
        return "\n".join([self.text, *(f"note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        notes = "".join(f"<div><small>Note: {html.escape(note)}</small></div>" for note in self.notes)
        return f"<div>{self._html()}{notes}</div>"

    def __getstate__(self) -> dict[str, Any]:
        """The engine's memory cannot be pickled, so all that is fetched from it on demand is fetched now."""
        for name in dir(type(self)):
            if isinstance(getattr(type(self), name), cached_property):
                getattr(self, name)
        return {name: value for name, value in vars(self).items() if name != "_handle"}

    def _html(self) -> str:
        return f"<pre>{html.escape(self.text)}</pre>"

    def _html_table(self) -> str:
        columns = self.columns()
        count = len(next(iter(columns.values())))
        rows = ["".join(f"<th>{_cell(title)}</th>" for title in columns)]
        for row in zip(*(values[:MOST_ROWS_SHOWN] for values in columns.values())):
            rows.append("".join(f"<td>{_cell(value)}</td>" for value in row))
        if count > MOST_ROWS_SHOWN:
            rows.append(f'<td colspan="{len(columns)}">and {count - MOST_ROWS_SHOWN:,} more</td>')
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"

    def _grid(self, layer: str) -> Array:
        width, height = c_size_t(), c_size_t()
        address = library.rootsweep_grid(self._handle, layer.encode(), byref(width), byref(height))
        return view(address, (height.value, width.value), np.int32, self._handle)
