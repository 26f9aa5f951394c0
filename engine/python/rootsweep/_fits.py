from __future__ import annotations

import html
from ctypes import c_void_p
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _plots
from ._library import Array, Handle, library, texts, words
from ._result import Result, by_unknown, joined_columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class FitArrays:
    """Room for the results of many fits, as rootsweep_fits has it."""

    def __init__(self, fits: int, unknowns: int) -> None:
        self.arrays: dict[str, Array] = {name: np.full((fits, unknowns), np.nan) for name in ("x", "errors")}
        self.arrays.update({name: np.full(fits, np.nan) for name in ("rss", "value")})
        self.arrays.update(outcome=np.full(fits, -1, np.intc), iterations=np.zeros(fits, np.intc))
        self._as_parameter_ = (c_void_p * len(self.arrays))(*(array.ctypes.data for array in self.arrays.values()))


class Fits(Result):
    """Many fits of one model. Each array has a row for each fit, with NaN where there is no result.

    A global fit's rows are its groups, with the shared unknowns first. The figures of the whole are in `minima`.
    """

    def __init__(self, handle: Handle, finished: bool, room: FitArrays | None, keys: Array | None) -> None:
        """With no `room`, the fits were those of a file, and are in the JSON."""
        super().__init__(handle, finished)
        if room is None:
            fits = self.json.get("fits", [])
            arrays = {name: np.array([fit[name] for fit in fits], float) for name in ("x", "errors", "rss", "value")}
            arrays.update({name: np.array([fit[name] for fit in fits]) for name in ("outcome", "iterations", "key")})
            keys = arrays["key"]
        else:
            arrays = room.arrays
        self._points = arrays["x"].reshape(len(arrays["x"]), len(self._coordinates))
        self._outcome = arrays["outcome"]
        #: Standard errors, shaped like `x`.
        self.errors = by_unknown(arrays["errors"].reshape(self._points.shape), self._coordinates)
        self.rss = arrays["rss"]
        #: The loss.
        self.value = arrays["value"]
        self.iterations = arrays["iterations"]
        #: With `by`, its value for each fit.
        self.key = keys

    @cached_property
    def outcome(self) -> Array:
        """converged, boundary, singular, limit, domain, no_data, unreadable or stopped."""
        return words("fit", self._outcome) if self._outcome.dtype == np.intc else self._outcome

    @property
    def is_on_boundary(self) -> Array:
        """Where `outcome` is boundary."""
        code = texts(library.rootsweep_python_words, b"fit").index("boundary")
        return np.asarray(self._outcome == (code if self._outcome.dtype == np.intc else "boundary"))

    @cached_property
    def status(self) -> list[str]:
        """The same as `outcome`: none of many fits is certified."""
        return list(self.outcome)

    @property
    def residuals(self) -> Array:
        """The root of `rss`."""
        return np.asarray(np.sqrt(self.rss))

    def columns(self) -> dict[str, Any]:
        return joined_columns(
            {} if self.key is None else {"key": self.key},
            self._by_name(self.x),
            {f"error({name})": values for name, values in self._by_name(self.errors).items()},
            {"rss": self.rss, "value": self.value, "iterations": self.iterations, "outcome": self.outcome},
        )

    def plot(self, x: object = None, y: object = None, *, ax: Axes | None = None) -> Axes:
        """Draws a histogram of a column, by default the first unknown; or with `y`, one against the other."""
        return _plots.histogram(self, x, ax) if y is None else _plots.points(self, x, y, ax)

    def plot_profile(self, unknown: object = None, *, ax: Axes | None = None) -> Axes:
        """After profile=True: an unknown's profile likelihood. Its 95% interval lies under the dashed line."""
        return _plots.profile(self, unknown, ax)

    def _by_name(self, points: Array) -> dict[str, Any]:
        real = {name for name in self.unknowns if name in self._coordinates}
        columns = points.reshape(len(points), len(self.unknowns)).T
        return {name: values.real if name in real else values for name, values in zip(self.unknowns, columns)}

    def _html(self) -> str:
        return f"{self._html_table()}<p>{html.escape(self.text)}</p>"
