"""Results that a script would otherwise take for the whole answer."""

from __future__ import annotations

import inspect
import threading
import warnings
from typing import TypeVar

import numpy as np

from ._fits import Fits
from ._result import Result

Kind = TypeVar("Kind", bound=Result)


class ResultWarning(RuntimeWarning):
    """The work was cut short, or a range decided the best fit."""


def warn_of(result: Kind, *, is_fit: bool) -> Kind:
    edge = "on the end of a range or the edge of a condition, so a better fit may lie beyond"
    # Python cancels the work of daemon threads as it exits, which is no news.
    if not result.finished and threading.main_thread().is_alive():
        _warn("the work was cut short, so this result is incomplete. It may need a longer time_limit")
    if isinstance(result, Fits):
        if count := np.count_nonzero(result.is_on_boundary):
            _warn(f"{count} of {len(result.rss)} fits lie {edge}")
    elif is_fit and any(best.get("on_boundary") for best in result.json.get("minima", [])[:1]):
        _warn(f"the best fit lies {edge}")
    return result


def _warn(message: str) -> None:
    """Python shows a warning once for each line, so it must name the caller's."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ResultWarning, stacklevel=level)
