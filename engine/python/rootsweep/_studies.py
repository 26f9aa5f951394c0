"""The results of the commands that solve at many sets of parameter values."""

from __future__ import annotations

import html
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _plots, _shapes
from ._library import Array, Handle, library, view
from ._record import Record
from ._result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Study(Result):
    """As in the CSV of a batch, `x` has a row for each root or minimum, and a row of NaN for each set that has none."""

    _COLUMNS = "values, x, show, errors=error(), value, rss, dof, status, residual, stability, outcome"

    def __init__(self, handle: Handle, finished: bool) -> None:
        super().__init__(handle, finished)
        sets = library.rootsweep_set_count(handle)
        #: The number of roots or minima of each set.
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
        """For each set: root, minimum, non_isolated, or how most of its starts ended."""
        return self._of_sets("outcome")["outcome"]

    @cached_property
    def values(self) -> dict[str, Array]:
        """Each varied parameter's value in each set."""
        return self._of_sets("values")

    def _of_sets(self, kind: str) -> dict[str, Array]:
        first_rows = np.flatnonzero(np.diff(self.row, prepend=-1))
        return {title: values[first_rows] for title, values in self._fetched(kind).get(kind, {}).items()}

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

    @cached_property
    def complete(self) -> Array:
        """For each row of the table, whether it is proved to have no other root."""
        return np.asarray(self._of_sets("complete")["complete"] == 1)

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
        """Folds, branch points, Hopf points and those of cycles, each with `type`, `values` and `x`. A map has none."""
        return [Record(event) for event in self.json.get("events", [])]

    @property
    def complete(self) -> bool:
        """Whether every count of roots is proved."""
        return bool(self.json.get("complete"))


class Diagram(Scan):
    """The roots or minima along one parameter."""

    _COLUMNS = f"{Study._COLUMNS}, branch, sheet"

    def plot(self, y: object = None, *, ax: Axes | None = None) -> Axes:
        """Draws the bifurcation diagram of an unknown or a `show` value: by default the first unknown."""
        return _plots.diagram(self, y, ax)

    @property
    def cycles(self) -> list[Record]:
        """With cycles=True, those at all values, each with `value`, `period`, `stability`, `range` and `orbit`."""
        points = self.json["points"]
        return [Record({"value": at["values"][0], **cycle}) for at in points for cycle in at.get("cycles", [])]

    def plot_cycle(self, cycle: Record, x: object = None, y: object = None, *, ax: Axes | None = None) -> Axes:
        """Draws one of `cycles`, or the cycle of an event: by default the first unknown against the time."""
        return _shapes.orbit(self, cycle, x, y, ax)


class Map(Scan):
    """The roots over two parameters. Each grid has the first across, and its rows from the top."""

    @cached_property
    def roots(self) -> Array:
        """The number of roots, or of minima."""
        return self._grid("roots")

    @cached_property
    def stable(self) -> Array:
        """The number of stable ones."""
        return self._grid("stable")

    def plot(self, *, stable: bool = False, ax: Axes | None = None) -> Axes:
        """Draws the number of roots, or of stable ones."""
        return _plots.count_map(self, stable, ax)
