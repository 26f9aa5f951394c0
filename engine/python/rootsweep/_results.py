"""The results of the commands that hold the parameters fixed."""

from __future__ import annotations

import html
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _plots, _shapes
from ._library import Array, column_groups, library, words
from ._names import name_of
from ._record import Record, converted
from ._result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Solution(Result):
    """The roots in the box; for a fit or an optimum its minima, and for a flow its attractors.

    `columns()` has a row for each attractor if there are any; or else for each root; or else for each minimum.
    """

    _COLUMNS = "x, show, kind, period, lyapunov, status, stability, value, rss, dof, residual, share"

    def _records(self, name: str) -> list[Record]:
        return [Record(item) for item in self.json.get(name, [])]

    @cached_property
    def _curves(self) -> dict[str, dict[str, Array]]:
        return column_groups(library.rootsweep_python_curves, self._handle)

    @property
    def roots(self) -> list[Record]:
        """All that is known of each row of `x`: its enclosure, condition, share, stability and so on."""
        return self._records("roots")

    @property
    def minima(self) -> list[Record]:
        """The best first."""
        return self._records("minima")

    @property
    def attractors(self) -> list[Record]:
        return self._records("attractors")

    @property
    def complete(self) -> bool:
        """Whether it is proved that the box holds no other root."""
        return bool(self.json.get("complete"))

    @property
    def conclusion(self) -> str:
        """What may have been missed, or what happened in place of a root."""
        return str(self.json.get("conclusion", ""))

    def plot(self, x: object = None, y: object = None, *, ax: Axes | None = None) -> Axes:
        """Marks the rows of `columns()` in the plane of two of them: by default the first two unknowns.

        For a fit, the default is its data with the best model and that model's 95% confidence band. For a
        boundary-value problem or a large system it is `plot_solutions()`.
        """
        if x is None and y is None and _shapes.has_only_shapes(self):
            return self.plot_solutions(ax=ax)
        return _plots.fit(self._curves, ax) if x is None and self._curves else _plots.points(self, x, y, ax)

    @property
    def solutions(self) -> list[dict[str, Array]]:
        """For each solution of a boundary-value problem, each unknown along the interval, with its places as "at"."""
        return [_shapes.by_name("at", root.profile, self._coordinates) for root in self.roots if "profile" in root]

    def field(self, name: object) -> Array:
        """An indexed unknown such as u[i, j] as one array, whose first axis is the root. An absent element is NaN."""
        return _shapes.field(self, name_of(name))[0]

    def plot_solutions(self, name: object = None, *, roots: Any = None, ax: Axes | None = None) -> Axes:
        """Draws a state along the interval, or an indexed unknown: as lines, or for two indices as pictures.

        `roots` picks rows of `x`. Pictures get an Axes each, of which the first is returned.
        """
        return _shapes.profiles(self, None if name is None else name_of(name), roots, ax)

    def plot_profile(self, unknown: object = None, *, ax: Axes | None = None) -> Axes:
        """After profile=True: an unknown's profile likelihood. Its 95% interval lies under the dashed line."""
        return _plots.profile(self, unknown, ax)

    def __len__(self) -> int:
        return len(self.x)

    def _html(self) -> str:
        if not self.roots or self.minima or self.attractors or self.json["non_isolated"]:
            return super()._html()
        headline = html.escape(self.text.partition("\n")[0])
        return f"<p><b>{headline}</b></p>{self._html_table()}<p>{html.escape(self.conclusion)}</p>"


class Basins(Solution):
    """Where the start at each pixel of a plane ends. Each grid has its rows from the top."""

    @cached_property
    def root(self) -> Array:
        """1 for the first row of `x`, or for a flow the first attractor, and so on. 0 where none was reached."""
        return self._grid("root")

    @cached_property
    def iterations(self) -> Array:
        return self._grid("iterations")

    @cached_property
    def outcome(self) -> Array:
        """How each start ended, as a word."""
        return words("orbit" if "captured" in self.json["outcomes"] else "outcome", self._grid("outcome"))

    def plot(self, x: object = None, y: object = None, *, ax: Axes | None = None) -> Axes:
        """Draws the basins, darker where more iterations were needed. With `x`, it marks only the roots."""
        return _plots.basins(self, ax) if x is None else super().plot(x, y, ax=ax)

    def _html(self) -> str:
        return Result._html(self)


class Trace(Result):
    """One solve, iterate by iterate; or one trajectory of a flow or a map."""

    _COLUMNS = "x, time, residual, step_length, order, evaluations, jacobians"

    @cached_property
    def x(self) -> Array:
        """Where it ended."""
        return np.asarray(converted("x", self.json.get("x", [])))

    @property
    def path(self) -> Array:
        """A row for the start, and one for each iterate."""
        return np.asarray(converted("path", self.json.get("path", [])))

    def plot(self, x: object = None, y: object = None, *, ax: Axes | None = None) -> Axes:
        """Draws the path in the plane of two columns: by default the first two unknowns."""
        return _plots.path(self, x, y, ax)
