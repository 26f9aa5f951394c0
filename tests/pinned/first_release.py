"""Calls the Python package as the first release's manual does, and prints what its results hold."""

import json

import numpy as np

import rootsweep

CPU = {"backend": "cpu", "progress": False}
SWEPT = {**CPU, "starts": 1024}


def plain(value):
    if isinstance(value, dict):
        return {str(key): plain(member) for key, member in value.items()}
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist())
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, complex):
        return [value.real, value.imag]
    return None if value != value else value


def pinned(result, *attributes):
    common = ("x", "unknowns", "status", "finished")
    return {"columns": result.columns()} | {name: getattr(result, name) for name in (*common, *attributes)}


t = np.linspace(0, 4, 9)
y = 2 * np.exp(-0.7 * t) + 0.01 * np.sin(37 * t)
kepler = rootsweep.System("param M = 1, ecc = 0.5; var E in [0, 2*pi]; E - ecc*sin(E) = M")
cusp = "param r = 0 in [-2, 2], s = 1 in [0.5, 2]; var x in [-3, 3]; x' = r + s*x - x^3"
duffing = rootsweep.System("var x, v in [-2, 2]; x' = v; v' = x - x^3 - v", method="flow")
fit = rootsweep.fit("y = a*exp(-k*t)", {"t": t, "y": y}, box={"a": (0, 9), "k": (0, 9)}, **SWEPT)
decay = rootsweep.System("data t, y; var k = 1 in [0, 9]; fit y = exp(-k*t)")
flow = duffing.solve(**SWEPT)
circle = "param r = 1; x^2 + y^2 = r^2; x*y = 12"
cube = "complex z in [-2, 2] x [-2, 2]; z^3 = 1"

results = {
    "solve": pinned(rootsweep.solve(circle, params={"r": 5}, prove=True, **SWEPT), "residuals", "complete"),
    "basins": pinned(rootsweep.basins(cube, size=(4, 2), **CPU), "root", "outcome"),
    "trace": pinned(rootsweep.trace("x^2 = 2", {"x": 1}, method="newton", **CPU), "path"),
    "diagram": pinned(rootsweep.scan(cusp, "r", steps=5, **CPU), "values", "counts", "complete"),
    "map": pinned(rootsweep.scan(cusp, "r", "s", steps=2, **CPU), "roots", "stable"),
    "batch": pinned(kepler.batch({"M": [1, 2], "ecc": 0.3}, **CPU), "values", "counts", "row", "outcome"),
    "fit": pinned(fit) | {"errors": fit.minima[0].errors, "rss": fit.minima[0].rss},
    "fits": pinned(decay.solve(data={"t": t, "y": np.outer([0.45, 0.55], y)}, **CPU), "errors", "rss", "outcome"),
    "minimize": pinned(rootsweep.minimize("(x^2 - 1)^2 + x/4", box={"x": (-2, 2)}, **SWEPT)),
    "flow": pinned(flow) | {"attractors": [(one.kind, one.x) for one in flow.attractors]},
    "trajectory": {"end": duffing.trace({"x": 1.5, "v": 0}, until=0.5, **CPU).path[-1]},
}
print(json.dumps(plain(results)))
