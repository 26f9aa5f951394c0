"""Solutions that are functions: of a place, of the time, or of one or two indices."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from ._library import Array
from ._plots import LINE_STYLES, _axes, _title
from ._record import Record
from ._result import Result, joined_columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PICTURES = 6
MOST_SWEPT_UNKNOWNS = 128
ELEMENT = re.compile(r"(.+)\[([-\d,]+)\]")


def has_only_shapes(result: Result) -> bool:
    """Whether a point in the plane of two unknowns would say nothing of a solution."""
    if len(result.unknowns) > MOST_SWEPT_UNKNOWNS:
        return any(ELEMENT.fullmatch(name) for name in result.unknowns)
    return any("profile" in root for root in result.json.get("roots", []))


def by_name(first: str, rows: Array, coordinates: list[str]) -> dict[str, Array]:
    """The columns of a profile or an orbit."""
    return joined_columns(dict(zip(coordinates, rows.T[1:])), {first: rows[:, 0]})


def field(result: Result, name: str) -> tuple[Array, Array]:
    """The elements as an array for each root, and the least value of each index."""
    matches = [ELEMENT.fullmatch(unknown) for unknown in result.unknowns]
    members = {k: match[2] for k, match in enumerate(matches) if match and match[1] == name}
    if not members:
        names = dict.fromkeys(match[1] for match in matches if match)
        raise ValueError(f"there is no indexed unknown '{name}'. There are: {', '.join(names) or 'none'}")
    indices = np.array([text.split(",") for text in members.values()], int)
    low = indices.min(axis=0)
    values = np.full((len(result.x), *(indices.max(axis=0) - low + 1)), np.nan, result.x.dtype)
    values[(slice(None), *(indices - low).T)] = result.x[:, list(members)]
    return values, low


def _pictures(values: Array, low: Array, rows: Array, name: str, ax: Axes | None) -> Axes:
    from matplotlib import pyplot

    if len(rows) > (1 if ax else MOST_PICTURES):
        if ax:
            raise ValueError("one Axes holds one picture. Pick a root, as in roots=[0]")
        rows = rows[:MOST_PICTURES]
    size = (1 + 3.2 * len(rows), 3.2)
    panes = [ax] if ax else list(pyplot.subplots(1, len(rows), squeeze=False, figsize=size, layout="constrained")[1][0])
    extent = (low[0] - 0.5, low[0] + values.shape[1] - 0.5, low[1] - 0.5, low[1] + values.shape[2] - 0.5)
    scale = {"vmin": np.nanmin(values[rows]), "vmax": np.nanmax(values[rows])}
    for pane, row in zip(panes, rows):
        image = pane.imshow(values[row].T, origin="lower", extent=extent, aspect="auto", **scale)
        pane.set(title=f"root {row + 1}", xlabel="first index", ylabel="second index")
    panes[0].figure.colorbar(image, ax=panes, label=name)
    return panes[0]


def profiles(result: Result, name: str | None, roots: Any, ax: Axes | None) -> Axes:
    rows = np.atleast_1d(np.arange(len(result.x))[slice(None) if roots is None else roots])
    if len(rows) == 0:
        raise ValueError("there is no solution to plot")
    if along := result.solutions:
        varying = next((title for title, values in along[rows[0]].items() if np.ptp(values) > 0), "at")
        name = _title(along[0], name, varying if varying in result._coordinates else result._coordinates[0])
        ax = _axes(ax, "place", name)
        lines = [(list(along[row].values())[-1], along[row][name]) for row in rows]
    else:
        name = str(name or next((match[1] for match in map(ELEMENT.fullmatch, result.unknowns) if match), ""))
        values, low = field(result, name)
        if values.ndim > 3:
            raise ValueError(f"'{name}' has more than two indices. Take a slice of field('{name}')")
        if values.ndim == 3:
            return _pictures(values.real, low, rows, name, ax)
        ax = _axes(ax, "index", name)
        lines = [(low[0] + np.arange(values.shape[1]), values[row].real) for row in rows]
    for row, line in zip(rows, lines):
        ax.plot(*line, label=f"root {row + 1}")
    ax.legend()
    return ax


def orbit(result: Result, cycle: Record, x: object, y: object, ax: Axes | None) -> Axes:
    if "orbit" not in cycle:
        raise ValueError("this has no orbit. Give one of `cycles`, or an event on a branch of cycles")
    columns = by_name("time", cycle.orbit, result._coordinates)
    across, up = _title(columns, x, list(columns)[-1]), _title(columns, y, result._coordinates[0])
    ax = _axes(ax, across, up)
    ax.plot(columns[across], columns[up], linestyle=LINE_STYLES[cycle.get("stability", "")])
    return ax
