"""Results drawn with Matplotlib, which is imported only here and only when a plot is asked for."""

from __future__ import annotations

import itertools
import re
from typing import TYPE_CHECKING, Any

import numpy as np

from ._library import Array
from ._names import name_of
from ._result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LINE_STYLES = {"stable": "-", "unstable": "--", "saddle": ":", "marginal": "-.", "": "-"}
EVENT_MARKERS = {"fold": "o", "branch": "s", "hopf": "D", "cycle_fold": "p", "period_doubling": "v", "torus": "*"}
EXTENT_COLOURS = {"cycle": "tab:green", "other": "tab:purple"}
NO_ROOT_GREY = 0.15
#: The 95% quantile of chi-squared with one degree of freedom.
PROFILE_THRESHOLD = 3.841458820694124


def _axes(ax: Axes | None, x: str, y: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots()[1]
    ax.set(xlabel=x, ylabel=y)
    return ax


def _real_columns(result: Result) -> dict[str, Array]:
    """With re(z) and im(z) for each complex one."""
    columns = {}
    for title, values in result.columns().items():
        values = np.asarray(values)
        parts = {f"re({title})": values.real, f"im({title})": values.imag} if values.dtype.kind == "c" else {}
        columns.update(parts or {title: values})
    return columns


def _title(columns: dict[str, Array], wanted: object, default: str) -> str:
    title = default if wanted is None else name_of(wanted)
    if title not in columns:
        raise ValueError(f"there is no '{title}' to plot. Choose among {', '.join(columns)}")
    return title


def _mark(ax: Axes, columns: dict[str, Array], x: str, y: str, **style: Any) -> None:
    """A series for each stability, kind of attractor or status."""
    label = next((title for title in ("kind", "stability", "status") if title in columns), None)
    groups = np.array([word or "" for word in columns[label]] if label else [""] * len(columns[x]), object)
    for group in dict.fromkeys(groups):
        chosen = groups == group
        fill = "none" if group in ("unstable", "saddle", "unverified") else "full"
        ax.plot(columns[x][chosen], columns[y][chosen], "o", fillstyle=fill, label=group or None, **style)
    if any(groups):
        ax.legend()


def points(result: Result, x: object, y: object, ax: Axes | None) -> Axes:
    columns = _real_columns(result)
    first, *others = result._coordinates
    if not others:
        columns[""] = np.zeros(len(columns[first]))
    across, up = _title(columns, x, first), _title(columns, y, others[0] if others else "")
    ax = _axes(ax, across, up)
    _mark(ax, columns, across, up)
    if not up:
        ax.set_yticks([])
    return ax


def histogram(result: Result, x: object, ax: Axes | None) -> Axes:
    columns = _real_columns(result)
    title = _title(columns, x, result._coordinates[0])
    ax = _axes(ax, title, "fits")
    ax.hist(columns[title][np.isfinite(columns[title])], bins=50)
    return ax


def fit(curves: dict[str, dict[str, Array]], ax: Axes | None) -> Axes:
    """For each `fit` line and experiment, its "rows" and the "curve" of the model. Their first column runs across."""
    first = list(curves["rows 0"])
    ax = _axes(ax, first[0], first[1][len("data ") :])
    for line in range(len(curves) // 2):
        across, data, sigma = curves[f"rows {line}"].values()
        ax.errorbar(across, data, sigma if np.isfinite(sigma).any() else None, fmt=".", color=f"C{line}", alpha=0.6)
        across, model, band = curves[f"curve {line}"].values()
        ax.plot(across, model, color=f"C{line}")
        ax.fill_between(across, model - band, model + band, color=f"C{line}", alpha=0.2, linewidth=0)
    return ax


def profile(result: Result, name: object, ax: Axes | None) -> Axes:
    profiles = {one["name"]: one for one in result.json.get("profiles", [])}
    if not profiles:
        raise ValueError("there are no profiles. Fit with profile=True")
    title = next(iter(profiles)) if name is None else name if isinstance(name, str) else name_of(name)
    if title not in profiles:
        raise ValueError(f"'{title}' has no profile. Choose from {', '.join(list(profiles)[:20])}")
    x, rise = np.array(profiles[title]["x"]), np.array(profiles[title]["rise"])
    shown = x[rise < 2 * PROFILE_THRESHOLD]
    ax = _axes(ax, title, "Δχ²")
    ax.set_xscale("log" if 0 < 200 * shown[0] < shown[-1] else "linear")
    ax.plot(shown, rise[rise < 2 * PROFILE_THRESHOLD], marker=".")
    ax.axhline(PROFILE_THRESHOLD, color="grey", linestyle="--")
    return ax


def study_points(result: Result, x: object, y: object, ax: Axes | None) -> Axes:
    columns = {**_real_columns(result), "row": result.row}
    across, up = _title(columns, x, next(iter(result.values), "row")), _title(columns, y, result._coordinates[0])
    ax = _axes(ax, across, up)
    _mark(ax, columns, across, up, markersize=3)
    return ax


def path(result: Result, x: object, y: object, ax: Axes | None) -> Axes:
    columns = _real_columns(result)
    columns.setdefault("step", np.arange(len(columns[result._coordinates[0]])))
    usual = result._coordinates
    if len(usual) == 1:
        usual = ["time" if "time" in columns else "step", *usual]
    across, up = _title(columns, x, usual[0]), _title(columns, y, usual[1])
    ax = _axes(ax, across, up)
    ax.plot(columns[across], columns[up], marker="o", markevery=1 if len(columns[up]) <= 100 else [0])
    return ax


def _picture(ax: Axes, pixels: Array, edges: list[Array], **style: Any) -> Any:
    """An image where the pixels are evenly spaced, and a mesh on a logarithmic axis."""
    if ax.get_xscale() == ax.get_yscale() == "linear":
        across, up = edges
        return ax.imshow(pixels, extent=(across[0], across[-1], up[0], up[-1]), aspect="auto", **style)
    return ax.pcolormesh(*edges, pixels[::-1], rasterized=True, **style)


def basins(result: Result, ax: Axes | None) -> Axes:
    from matplotlib import colormaps

    if result.root.size == 0:
        raise ValueError("there is no picture: the sweep was stopped, or its grid was too large to keep")
    spans = re.findall(r"(.+?)=([^:]+):([^:,]+)(:log)?(?:,|$)", result.json["axes"])
    spans.append(("", "0", "1", ""))  # One unknown makes a strip.
    ax = _axes(ax, spans[0][0], spans[1][0])
    edges = []
    for axis, (_, low, high, log), count in zip("xy", spans, result.root.shape[::-1]):
        ax.set(**{f"{axis}scale": "log" if log else "linear"})
        spaced: Any = np.geomspace if log else np.linspace
        edges.append(spaced(float(low), float(high), count + 1))
    palette = colormaps["tab10"](np.arange(10))[:, :3]
    reached = result.root != 0
    effort = np.log1p(result.iterations) / np.log1p(result.iterations[reached].max(initial=1))
    colour = np.where(result.root > 0, result.root - 1, result.root)  # A method's cycles count down from -1.
    pixels = palette[colour % len(palette)] * np.clip(1.3 - 0.9 * effort, 0.4, 1)[..., None]
    pixels[~reached] = NO_ROOT_GREY
    _picture(ax, pixels, edges)
    columns = _real_columns(result)
    if spans[0][0] in columns and spans[1][0] in columns:
        marks = columns[spans[0][0]], columns[spans[1][0]]
        ax.plot(*marks, "o", color="white", markeredgecolor="black", scalex=False, scaley=False)
        ax.set(xlim=edges[0][[0, -1]], ylim=edges[1][[0, -1]])
    return ax


def _scale_of(values: Array) -> str:
    steps = np.diff(values)
    return "log" if len(steps) > 1 and abs(steps[-1] - steps[0]) > 1e-3 * abs(steps[0]) else "linear"


def _extents(result: Result, coordinate: int, ax: Axes) -> dict[str, Any]:
    """Marks the least and the greatest value on each of a flow's cycles and other moving attractors."""
    marks: dict[str, list[tuple[float, float]]] = {}
    for point in result.json["points"] if "orbits" in next(iter(result.json["points"]), {}) else ():
        for attractor in point["attractors"]:
            if attractor["kind"] != "point":
                ends = attractor["range"][coordinate]
                marks.setdefault(attractor["kind"], []).extend((point["values"][0], end) for end in ends)
    style: dict[str, Any] = {"linestyle": "", "marker": "o", "markersize": 3}
    return {kind: ax.plot(*zip(*ends), color=EXTENT_COLOURS[kind], **style)[0] for kind, ends in marks.items()}


def _cycles(result: Result, coordinate: int, ax: Axes) -> dict[str, Any]:
    """Draws the least and the greatest value along each branch of cycles, dashed where they are unstable."""
    styles = {}
    for branch in result.json.get("cycle_branches", []):
        # An event is marginal, and the stretch beside it is not.
        words = [b["stability"] if b["stability"] != "marginal" else a["stability"] for a, b in zip(branch, branch[1:])]
        first = 0
        for word, run in itertools.groupby(words):
            piece = branch[first : first + len(list(run)) + 1]
            first += len(piece) - 1
            values, ends = [cycle["values"][0] for cycle in piece], [cycle["range"][coordinate] for cycle in piece]
            lines = ax.plot(values, ends, color=EXTENT_COLOURS["cycle"], linestyle=LINE_STYLES[word])
            styles[f"{word} cycle"] = lines[0]
    return styles


def diagram(result: Result, y: object, ax: Axes | None) -> Axes:
    columns = _real_columns(result)
    across = next(iter(result.values))
    up = _title(columns, y, result._coordinates[0])
    ax = _axes(ax, across, up)
    ax.set_xscale(_scale_of(result.values[across]))
    # Not by their titles, which an unknown may have taken. Minima have neither, and are drawn as dots.
    branches, sheets = (result._table.get(kind, {kind: np.zeros(len(result.x))})[kind] for kind in ("branch", "sheet"))
    stability = columns.get("stability", np.full(len(sheets), ""))
    styles: dict[str, Any] = {}
    for sheet in np.unique(sheets[sheets > 0]):
        rows = np.flatnonzero(sheets == sheet)
        changes = np.flatnonzero(stability[rows][1:] != stability[rows][:-1]) + 1
        for begin, end in zip([0, *changes], [*changes, len(rows)]):
            piece, word = rows[begin : end + 1], stability[rows[begin]]
            style: dict[str, Any] = {"linestyle": LINE_STYLES[word], "color": f"C{(branches[rows[0]] - 1) % 10}"}
            line = ax.plot(columns[across][piece], columns[up][piece], marker="." if len(piece) == 1 else "", **style)
            if word:
                styles.setdefault(word, line[0])
    ax.plot(columns[across][sheets == 0], columns[up][sheets == 0], ".", color="grey")
    if up in result._coordinates:
        unknown = result.unknowns.index(up if up in result.unknowns else up[3:-1])
        for event in result.events:
            height = event.x[unknown].imag if up.startswith("im(") else event.x[unknown].real
            if "range" in event:
                height = event.range.reshape(-1, 2)[result._coordinates.index(up), 1]
            marker = ax.plot(event.values[0], height, EVENT_MARKERS.get(event.type, "^"), color="black")
            styles.setdefault(event.type, marker[0])
        styles.update(_extents(result, result._coordinates.index(up), ax))
        styles.update(_cycles(result, result._coordinates.index(up), ax))
    if styles:
        ax.legend(list(styles.values()), list(styles))
    return ax


def count_map(result: Result, stable: bool, ax: Axes | None) -> Axes:
    from matplotlib import colormaps

    if not result.finished:
        raise ValueError("there is no picture: the scan was stopped")
    counts = result.stable if stable else result.roots
    ax = _axes(ax, *result.values)
    edges = []
    for axis, values in zip("xy", result.values.values()):
        centres = np.unique(values)
        ax.set(**{f"{axis}scale": _scale_of(centres)})
        edges.append(np.concatenate([centres[:1], (centres[1:] + centres[:-1]) / 2, centres[-1:]]))
    most = int(counts.max())
    image = _picture(ax, counts, edges, cmap=colormaps["YlGnBu"].resampled(most + 1), vmin=-0.5, vmax=most + 0.5)
    for curve in result.json.get("curves", []) if "stability" in result._table else []:
        ax.plot(*np.transpose(curve["values"]), "-" if curve["type"] == "fold" else "--", color="black", linewidth=1)
    ticks = range(0, most + 1, 1 + most // 10)
    label = "stable roots" if stable else "minima" if "value" in result._table else "roots"
    ax.figure.colorbar(image, ax=ax, ticks=ticks, label=label)
    return ax
