"""A fit of a Python function, with the arguments of SciPy's curve_fit."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ._callables import Model, traced_fit
from ._library import Array
from ._source import by_name
from ._tables import aligned, flattened, missing_in, numbers_of


def _box_of(bounds: Any, count: int) -> Any:
    """From (lows, highs), where either may be one number for all."""
    if hasattr(bounds, "lb"):
        bounds = bounds.lb, bounds.ub
    return list(zip(*(np.broadcast_to(end, max(count, *map(np.size, bounds))).astype(float) for end in bounds)))


def fit_of_function(
    function: Callable[..., Any], xdata: Any, ydata: Any, sigma: Any, ending: str, options: dict[str, Any]
) -> tuple[str, dict[str, Array]]:
    """The text and its data. `ending` follows the `fit` line. `options` gain the box and the guess by names."""
    if ydata is None:
        raise TypeError("a function is fitted as in fit(model, xdata, ydata)")
    columns = {"y": flattened(numbers_of("ydata", aligned("ydata", ydata, xdata)))}
    x = flattened(numbers_of("xdata", xdata))
    x = x.T if x.ndim == 2 and x.shape[1] != columns["y"].shape[-1] else x
    if x.ndim not in (1, 2) or columns["y"].ndim == 0 or x.shape[-1] != columns["y"].shape[-1]:
        raise ValueError(f"xdata of the shape {x.shape} do not go with ydata of the shape {columns['y'].shape}")
    if sigma is not None:
        columns["sigma"] = flattened(numbers_of("sigma", aligned("sigma", sigma, xdata)))
        if columns["sigma"].shape not in ((), x.shape[-1:], columns["y"].shape):
            raise ValueError("sigma has one value for each row. A matrix of covariances is not taken")
        if columns["sigma"].ndim == 0:
            columns["sigma"] = np.full(x.shape[-1], columns["sigma"])
    is_whole = ~missing_in(np.atleast_2d(x)).any(axis=0)
    x, columns = x[..., is_whole], {name: values[..., is_whole] for name, values in columns.items()}

    guess, params = options.get("guess"), by_name(options.get("params"))
    model = Model.of(function, options.get("box"), guess, params, data=x)
    if (bounds := options.pop("bounds", None)) is not None:
        model = Model.of(function, _box_of(bounds, len(model.unknowns)), guess, params, data=x)
    traced = traced_fit(function, model, x)
    names = {name: traced.free_name(name) for name in columns}
    left, right = names["y"], traced.right
    if sigma is not None and options.pop("absolute_sigma", False):
        ending = f" sigma {names['sigma']}{ending}"
    elif sigma is not None:
        left, right = f"{left}/{names['sigma']}", f"({right})/{names['sigma']}"
    options.pop("absolute_sigma", None)
    data = {**traced.columns, **{names[name]: values for name, values in columns.items()}}
    declared = [f"var {name}" for name in model.unknowns]
    options.update(box=model.box, guess=model.guess, params=model.params)
    return "\n".join([*declared, f"data {', '.join(data)}", *traced.lines, f"fit {left} = {right}{ending}"]), data
