"""Each makes a System, and calls its method once."""

from __future__ import annotations

import json
import os
import re
from typing import Any

import numpy as np

from ._fits import Fits
from ._help import lists_options
from ._library import library, texts
from ._record import Record
from ._results import Basins, Solution, Trace
from ._source import ByName, Equations, Roles
from ._spelling import axes_texts, number_text
from ._studies import Batch, Diagram, Map
from ._system import System
from ._tables import aligned, flattened, numbers_of, titles_of

# These decide what the text means, so they are needed to read it.
_OF_SYSTEM = ("box", "guess", "params", "fix", "free", "complex")


def _system(equations: Equations, options: dict[str, Any], roles: Roles | None = None) -> System:
    return System(equations, _roles=roles, **{name: options.pop(name) for name in _OF_SYSTEM if name in options})


@lists_options("solve", reads_text=True)
def solve(equations: Equations, **options: Any) -> Solution | Fits:
    """Every root in the box. `System.solve` says more."""
    return _system(equations, options).solve(**options)


@lists_options("basins", reads_text=True)
def basins(equations: Equations, axes: Any = None, **options: Any) -> Basins:
    """Starts at each pixel of a plane. `System.basins` says more."""
    return _system(equations, options).basins(axes, **options)


@lists_options("trace", reads_text=True)
def trace(equations: Equations, at: ByName | None = None, **options: Any) -> Trace:
    """Solves once, and keeps every iterate. `System.trace` says more."""
    return _system(equations, options).trace(at, **options)


@lists_options("scan", reads_text=True)
def scan(equations: Equations, *param: Any, **options: Any) -> Diagram | Map:
    """The roots along one parameter, or over two. `System.scan` says more."""
    varied = [text.partition("=")[0] for axis in param for text in axes_texts(axis)]
    return _system(equations, options, Roles(varied)).scan(*param, **options)


@lists_options("", reads_text=True)
def batch(equations: Equations, table: Any = None, **options: Any) -> Batch:
    """The roots for each row of a table. `System.batch` says more."""
    return _system(equations, options, Roles(titles_of(table) or ())).batch(table, **options)


@lists_options("solve", reads_text=True)
def fit(
    model: Equations, data: Any, *, sigma: Any = None, poisson: bool = False, robust: Any = None, **options: Any
) -> Solution | Fits:
    """Every local minimum of a fit, best first; or many fits. It takes the arguments of `solve`.

    `model` is an equation such as "y = a*exp(-k*t)" in the names of `data`, and further lines or items are
    conditions. `sigma` is a column's name, a number or an array. A text with `fit` lines of its own is taken as it is.
    """
    if isinstance(model, os.PathLike) or isinstance(model, str) and re.search(r"(^|;)\s*fit\s+[^=\s]", model, re.M):
        if sigma is not None or poisson or robust is not None:
            raise ValueError("this text has its own 'fit' lines, so write sigma, poisson or robust there")
        return solve(model, data=data, **options)
    titles = titles_of(data) or {}
    if np.ndim(sigma) > 0:
        name = "sigma_" + "_" * max(map(len, titles), default=0)  # Longer than any other.
        if hasattr(data, "assign"):
            data = data.assign(**{name: flattened(numbers_of("sigma", aligned("sigma", sigma, data)))})
        else:
            data = {**{key: data[key] for key in titles.values()}, name: sigma}
        titles, sigma = {**titles, name: name}, name
    sizes = {"sigma": sigma, "robust": robust}
    words = [f" {word} {number_text(size)}" for word, size in sizes.items() if size is not None]
    roles = Roles(columns=titles, around_first=("fit ", "".join(words) + " poisson" * poisson))
    system = _system(model, options, roles)
    if not hasattr(data, "columns"):
        known = [name.lower() for name in (*system._titles, str(options.get("by")))]
        data = {key: data[key] for name, key in titles.items() if name.lower() in known or name in system.unknowns}
    return system.solve(data=data, **options)


@lists_options("solve", reads_text=True)
def minimize(formula: Equations, **options: Any) -> Solution | Fits:
    """Every local minimum of a formula, the least first. Further lines or items are conditions."""
    return _system(formula, options, Roles(around_first=("minimize (", ")"))).solve(**options)


@lists_options("solve", reads_text=True)
def maximize(formula: Equations, **options: Any) -> Solution | Fits:
    """Every local maximum, in `minima`, the greatest first."""
    return _system(formula, options, Roles(around_first=("maximize (", ")"))).solve(**options)


def devices() -> list[Record]:
    """Each GPU and the CPU, with whether it is `usable`, and `advice` if it is not."""
    return [Record(device) for device in json.loads(texts(library.rootsweep_python_devices)[0])["devices"]]
