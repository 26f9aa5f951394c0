"""The results of the commands that solve at many sets of parameter values."""

from __future__ import annotations

import html
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _plots
from ._library import Array, Handle, column_groups, decoded, library, view, words
from ._record import Record
from ._result import Result, joined_columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Study(Result):
    """As in the CSV of a batch, `x` has a row for each root, and a row of NaN for each set that has none."""

    def __init__(self, handle: Handle, finished: bool) -> None:
        super().__init__(handle, finished)
        sets = library.rootsweep_set_count(handle)
        #: The number of roots of each set.
        self.counts: Array = np.diff(view(library.rootsweep_offsets(handle), (sets + 1,), np.intp))
        self._has_root = np.repeat(self.counts > 0, np.maximum(self.counts, 1))
        self._points = self._spread(self._points, np.nan)
        self._residuals = self._spread(self._residuals, np.nan)
        self._verdicts = self._spread(self._verdicts, -1)

    @property
    def row(self) -> Array:
        """For each row of `x`, the number of its set, from 0."""
        return np.repeat(np.arange(len(self.counts)), np.maximum(self.counts, 1))

    @cached_property
    def outcome(self) -> Array:
        """For each set: root, non_isolated, or how most of its starts ended."""
        first_alike = np.empty(len(self.counts), np.intp)
        library.rootsweep_python_outcomes(self._handle, first_alike.ctypes.data)
        names = np.empty(len(self.counts), object)
        for first in np.flatnonzero(first_alike == np.arange(len(names))):
            names[first] = decoded(library.rootsweep_outcome(self._handle, int(first)))
        outcomes: Array = names[first_alike]
        return outcomes

    @cached_property
    def _details(self) -> dict[str, dict[str, Array]]:
        """Columns by their kind and name: a parameter's for each set, and others for each root."""
        return column_groups(library.rootsweep_python_columns, self._handle)

    @property
    def values(self) -> dict[str, Array]:
        """Each varied parameter's value in each set."""
        return self._details["parameter"]

    def columns(self) -> dict[str, Any]:
        row = self.row
        shown = {name: self._spread(values, np.nan) for name, values in self._details["show"].items()}
        stability = {
            name: words("stability", self._spread(codes, -1).astype(int))
            for name, codes in self._details["stability"].items()
        }
        return joined_columns(
            {name: values[row] for name, values in self.values.items()},
            self._by_name(self.x),
            shown,
            {"status": self.status, "residual": self.residuals, **stability, "outcome": self.outcome[row]},
        )

    def _spread(self, of_roots: Array, filler: float) -> Array:
        if len(of_roots) == len(self._has_root):
            return of_roots
        spread = np.full((len(self._has_root), *of_roots.shape[1:]), filler, of_roots.dtype)
        spread[self._has_root] = of_roots
        return spread


class Batch(Study):
    """The roots for each row of a table. From guesses, `x` has exactly the table's rows."""

    #: A data frame that was the table. Its index and its other columns pass on to `to_frame()`.
    _frame: Any = None

    def to_frame(self) -> Any:
        frame = super().to_frame()
        if self._frame is None:
            return frame
        given = self._frame.iloc[self.row]
        frame.index = given.index
        for place, title in enumerate(title for title in given if title not in self.values):
            frame.insert(place, f"{title}_guess" if title in frame else title, given[title].array)
        return frame

    def plot(self, x: object = None, y: object = None, *, ax: Axes | None = None) -> Axes:
        """Marks the roots against two columns: by default the first parameter and the first unknown."""
        return _plots.study_points(self, x, y, ax)

    def _html(self) -> str:
        return f"<p><b>{html.escape(self.text)}</b></p>{self._html_table()}"


class Scan(Study):
    @property
    def events(self) -> list[Record]:
        """Folds, branch points and Hopf points, each with `type`, `values` and `x`. A map has none."""
        return [Record(event) for event in self.json.get("events", [])]

    @property
    def complete(self) -> bool:
        """Whether every count of roots is proved."""
        return bool(self.json.get("complete"))


class Diagram(Scan):
    """The roots along one parameter."""

    def columns(self) -> dict[str, Any]:
        roots = [root for point in self.json.get("points", []) for root in point["roots"]]
        numbers = {name: np.array([root.get(name, 0) for root in roots], int) for name in ("branch", "sheet")}
        return joined_columns(super().columns(), {name: self._spread(values, 0) for name, values in numbers.items()})

    def plot(self, y: object = None, *, ax: Axes | None = None) -> Axes:
        """Draws the bifurcation diagram of an unknown or a `show` value: by default the first unknown."""
        return _plots.diagram(self, y, ax)


class Map(Scan):
    """The roots over two parameters. Each grid has the first across, and its rows from the top."""

    @cached_property
    def roots(self) -> Array:
        """The number of roots."""
        return self._grid("roots")

    @cached_property
    def stable(self) -> Array:
        """The number of stable ones."""
        return self._grid("stable")

    def plot(self, *, stable: bool = False, ax: Axes | None = None) -> Axes:
        """Draws the number of roots, or of stable ones."""
        return _plots.count_map(self, stable, ax)
