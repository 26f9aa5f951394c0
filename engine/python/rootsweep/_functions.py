"""Each makes a System, and calls its method once."""

from __future__ import annotations

import dataclasses
import json
import re
from typing import Any

import numpy as np

from ._callables import is_function, takes_time
from ._curve_fit import fit_of_function
from ._fits import Fits
from ._help import lists_options
from ._library import library, texts
from ._names import name_of
from ._record import Record
from ._results import Basins, Solution, Trace
from ._source import Equations, Roles, path_of
from ._spelling import axes_texts, number_text
from ._studies import Batch, Diagram, Map
from ._system import System
from ._tables import aligned, flattened, numbers_of, titles_of

# These decide what the text means, so they are needed to read it.
_OF_SYSTEM = ("box", "guess", "params", "fix", "free", "complex", "args", "constraints")
_SCIPY_NAMES = {"x0": "guess", "p0": "guess", "y0": "guess", "bounds": "box"}


def _renamed(options: dict[str, Any], theirs: str) -> None:
    if (value := options.pop(theirs, None)) is not None:
        if options.get(_SCIPY_NAMES[theirs]) is not None:
            raise ValueError(f"give {theirs} or {_SCIPY_NAMES[theirs]}, not both")
        options[_SCIPY_NAMES[theirs]] = value


def _system(equations: Equations, options: dict[str, Any], roles: Roles | None = None) -> System:
    for name in _SCIPY_NAMES:
        _renamed(options, name)
    if is_function(equations) and options.get("method") == "flow":
        roles = dataclasses.replace(roles or Roles(), goal="rates")
    # guess=False is the engine's switch, which leaves the text's guesses out of a search.
    wanted = [name for name in _OF_SYSTEM if name in options and not (name == "guess" and options[name] is False)]
    return System(equations, _roles=roles, **{name: options.pop(name) for name in wanted})


def _follow_rates(equations: Equations, options: dict[str, Any]) -> None:
    named = [name for key in ("box", "guess", "params") if hasattr(options.get(key), "items") for name in options[key]]
    if is_function(equations) and takes_time(equations, named):
        options.setdefault("method", "flow")


@lists_options("solve", reads_text=True)
def solve(equations: Equations, x0: Any = None, **options: Any) -> Solution | Fits:
    """Every root in the box. `x0` is the guess. `System.solve` says more."""
    options["x0"] = x0
    return _system(equations, options).solve(**options)


@lists_options("basins", reads_text=True)
def basins(equations: Equations, axes: Any = None, **options: Any) -> Basins:
    """Starts at each pixel of a plane. `System.basins` says more."""
    _follow_rates(equations, options)
    return _system(equations, options).basins(axes, **options)


@lists_options("trace", reads_text=True)
def trace(equations: Equations, at: Any = None, y0: Any = None, **options: Any) -> Trace:
    """Solves once, and keeps every iterate. `System.trace` says more.

    As for solve_ivp, trace(f, (start, end), y0) follows the rates f(t, y).
    """
    roles, start = Roles(), None
    if y0 is not None:
        start, end = options.pop("t_span", at)
        roles = Roles(span=None if start == 0 else (start, end))
        options.update(until=end, method="flow")
        at = y0
    if is_function(equations) and at is not None:
        options["y0"], at = at, None
    _follow_rates(equations, options)
    found = _system(equations, options, roles).trace(at, **options)
    if start is not None and "times" not in options and found.json["times"][0] != start:
        raise ValueError(f"a text says itself when its time starts. Write 'time t in [{start}, {end}]' in it")
    return found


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
    model: Equations,
    data: Any,
    ydata: Any = None,
    p0: Any = None,
    *,
    sigma: Any = None,
    weight: Any = None,
    shared: Any = (),
    poisson: bool = False,
    robust: Any = None,
    **options: Any,
) -> Solution | Fits:
    """Every local minimum of a fit, best first; or many fits. It takes the arguments of `solve`.

    `model` is an equation such as "y = a*exp(-k*t)" in the names of `data`, and further lines or items are
    conditions. `sigma` and `weight` are a column's name, a formula, a number or an array; a new name in `sigma` is
    fitted. Many fits have the unknowns in `shared` in common. A text with `fit` or `loglik` lines is taken as it is.

    A function is fitted as by curve_fit: fit(f, xdata, ydata, p0), with `bounds`, `sigma` and `absolute_sigma`.
    """
    options["p0"] = p0
    _renamed(options, "p0")
    names = [shared] if isinstance(shared, str) else [name_of(name) for name in shared]
    sharing = [f"shared {', '.join(names)}"] if names else []
    if is_function(model):
        if weight is not None:
            raise ValueError("as for curve_fit, a function's relative weights are given as sigma = weight ** -0.5")
        ending = ("" if robust is None else f" robust {number_text(robust)}") + " poisson" * poisson
        text, columns = fit_of_function(model, data, ydata, sigma, ending, options)
        return solve([text, *sharing], data=columns, **options)
    if ydata is not None:
        raise TypeError("a text's data go by names, as in fit('y = a*t', {'t': t, 'y': y})")
    sizes = {"sigma": sigma, "weight": weight, "robust": robust}
    if path_of(model) or isinstance(model, str) and re.search(r"(^|;)\s*(fit|loglik)\s+[^=\s]", model, re.M):
        if any(size is not None for size in sizes.values()) or poisson or sharing:
            raise ValueError("this text has its own 'fit' lines, so write sigma, weight, shared and the like there")
        has_data_line = path_of(model) or re.search(r"(^|;)\s*data\s+[^=\s]", str(model), re.M)
        return solve(model, data=data, **options) if has_data_line else _with_data(model, data, Roles(), options)
    for word in ("sigma", "weight"):
        if np.ndim(sizes[word]) > 0:
            titles = titles_of(data) or {}
            name = f"{word}_" + "_" * max(map(len, titles), default=0)  # Longer than any other.
            if hasattr(data, "assign"):
                data = data.assign(**{name: flattened(numbers_of(word, aligned(word, sizes[word], data)))})
            else:
                data = {**{key: data[key] for key in titles.values()}, name: sizes[word]}
            sizes[word] = name
    words = [f" {word} {number_text(size)}" for word, size in sizes.items() if size is not None]
    roles = Roles(around_first=("fit ", "".join(words) + " poisson" * poisson), last_lines=sharing)
    return _with_data(model, data, roles, options)


def _with_data(model: Equations, data: Any, roles: Roles, options: dict[str, Any]) -> Solution | Fits:
    """Solves a text that has no `data` line, and uses the titles of `data` as names."""
    titles = titles_of(data) or {}
    roles = dataclasses.replace(roles, columns=titles)
    system = _system(model, options, roles)
    if not hasattr(data, "columns"):
        known = [name.lower() for name in (*system._titles, str(options.get("by")))]
        data = {key: data[key] for name, key in titles.items() if name.lower() in known or name in system.unknowns}
    return system.solve(data=data, **options)


@lists_options("solve", reads_text=True)
def minimize(formula: Equations, x0: Any = None, **options: Any) -> Solution | Fits:
    """Every local minimum of a formula, the least first. Further lines or items are conditions.

    With `data`, sum(E) adds up E over its rows.
    """
    options["x0"] = x0
    return _optimize("minimize", formula, options)


@lists_options("solve", reads_text=True)
def maximize(formula: Equations, x0: Any = None, **options: Any) -> Solution | Fits:
    """Every local maximum, in `minima`, the greatest first."""
    options["x0"] = x0
    return _optimize("maximize", formula, options)


def _optimize(goal: str, formula: Equations, options: dict[str, Any]) -> Solution | Fits:
    roles = Roles(around_first=(f"{goal} (", ")"), goal=goal)
    if (data := options.pop("data", None)) is not None:
        return _with_data(formula, data, roles, options)
    return _system(formula, options, roles).solve(**options)


def devices() -> list[Record]:
    """Each GPU and the CPU, with whether it is `usable`, and `advice` if it is not."""
    return [Record(device) for device in json.loads(texts(library.rootsweep_python_devices)[0])["devices"]]
