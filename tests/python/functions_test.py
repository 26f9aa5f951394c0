"""Python functions in place of texts."""

import functools
import math
import pickle

import numpy as np
import pandas
import pytest
from numpy import zeros
from numpy.testing import assert_allclose
from scipy import optimize, special

import rootsweep
from rootsweep._formulas import FORMULAS

T = np.linspace(0, 4, 41)
NOISY = 2 * np.exp(-0.7 * T) + 0.01 * np.sin(37 * T)
MATRIX = np.array([[2.0, 0, 1], [0, 3, -1], [1, 0, 4]])


def decay(t, a, k):
    return a * np.exp(-k * t)


def engine_values(function, x):
    """What the engine makes of the function at a point: the root of an extra unknown for each result."""
    n, count = len(x), np.size(function(np.array(x)))

    def whole(u):
        return [u[:n] - x, u[n:] - np.ravel(function(u[:n]))]

    return rootsweep.trace(whole, [*x, *np.zeros(count)], backend="cpu").x[n:]


@pytest.mark.parametrize("name", FORMULAS)
def test_each_function_means_what_it_does_in_numpy(name):
    ufunc = getattr(special, name, None) or getattr(np, name)
    x = [1.3 if name == "arccosh" else 0.3, 0.7, 0.4][: ufunc.nin]

    def function(u):
        value = ufunc(*([1, u[1]] if name in ("yn", "kn", "hankel1", "hankel2") else u))
        return [value.real, value.imag] if name in ("wofz", "hankel1", "hankel2") else 1.0 * value

    assert_allclose(engine_values(function, x), function(np.array(x)), rtol=1e-9, atol=1e-12)


def filled(x):
    result = np.zeros(3)
    result[0] = x[0] * x[1]
    result[1:] = x[1:] ** 2
    result[1:] += np.asarray(x[:-1], dtype=float)
    return result


def filled_by_a_helper(x):
    rest = zeros(2, dtype=float)
    rest[0] = float(x[2])
    return np.concatenate([filled(x), rest])


ARRAY_CODE = [
    filled,
    filled_by_a_helper,
    functools.partial(filled),
    lambda x: MATRIX @ x + x @ MATRIX + MATRIX.dot(x) + np.dot(x, x),
    lambda x: np.sin(np.array([x[0], x[1] * x[2]])),
    lambda x: np.where(x > 0.5, x**2, -x) + np.clip(x, 0.4, None) + np.maximum(x, 0.6),
    lambda x: np.where((x[0] > 0) & ~(x[1] > 1), np.log(x[0]), np.inf),
    lambda x: np.select([x < 0.4, x < 1], [x, 2 * x], 7),
    lambda x: [x.sum(), np.prod(x), np.mean(x), x.max(), np.min(x), np.trace(np.outer(x, x))],
    lambda x: np.diff(x) + np.cumsum(x)[1:] + np.roll(x, 1)[:2] + x[::-1][:2],
    lambda x: [np.linalg.norm(x), np.linalg.norm(x, 1), np.linalg.det(MATRIX + np.outer(x, x))],
    lambda x: np.linalg.solve(MATRIX + np.diag(x), x) + np.linalg.solve(MATRIX, x) + np.cross(x, x**2),
    lambda x: [np.polyval([1, 2, 3], x[0]), np.polyval(x, 2.0), np.sinc(x[1]), x[2] % 0.5, 2 ** x[0], sum(x)],
    lambda x: np.hstack([(x * 1j + 2).imag, abs(x[0] + 2j), np.angle(x[1] - 1j), np.exp(1j * x).real]),
    lambda x: np.ones_like(x) + np.zeros_like(x, dtype=float) + x.astype(float).reshape(3, 1).T[0],
]


@pytest.mark.parametrize("function", ARRAY_CODE)
def test_array_code_is_traced(function):
    x = [0.3, 0.7, 1.2]
    assert_allclose(engine_values(function, x), np.ravel(function(np.array(x))), rtol=1e-10)


@pytest.mark.parametrize("seed", range(6))
def test_planted_roots_are_found_in_any_units(seed):
    random = np.random.default_rng(seed)
    size, offset = 10.0 ** random.integers(-6, 7), random.choice([0, 300])
    roots, mix = np.sort(random.uniform(-1, 1, (2, 2))), np.eye(2) + random.uniform(-0.4, 0.4, (2, 2))

    def function(x):
        u = x / size - offset
        return mix @ ((u - roots[:, 0]) * (u - roots[:, 1]))

    found = rootsweep.solve(function, box=[((offset - 2) * size, (offset + 2) * size)] * 2)
    assert_allclose(found.x / size - offset, [[a, b] for a in roots[0] for b in roots[1]], atol=1e-9)
    assert found.complete


def test_arguments_are_told_apart():
    assert_allclose(rootsweep.solve(lambda x: x**2 - 400).x, [[-20], [20]])
    assert_allclose(rootsweep.solve(lambda x: x[0] ** 2 - 4, 1.0).x, [[-2], [2]])
    assert_allclose(rootsweep.solve(np.sin, box=(1, 4)).x, [[np.pi]])
    assert rootsweep.solve(lambda x, y: [x - y, x + y - 2]).unknowns == ["x", "y"]
    assert_allclose(rootsweep.solve(lambda p, a, b=1: [p[0] - a, p[1] - b], [0, 0], args=(5,)).x, [[5, 1]])
    assert_allclose(rootsweep.solve(lambda gamma: special.gamma(gamma) - 6, box=(2, 9)).x, [[4]])
    system = pickle.loads(pickle.dumps(rootsweep.System(lambda x, r: x**2 - r, box=(0, 9), params={"r": 4})))
    assert_allclose(system.batch({"r": [9, 16]})["x"], [3, 4])
    assert list(rootsweep.scan(lambda x, r: x**2 - r, {"r": (-1, 1)}, steps=2).counts) == [0, 2]
    assert len(rootsweep.solve(np.sin, box=(-np.pi, np.pi, "periodic"))) == 2


def branching(x):
    if x > 0:
        return x - 1
    return x + 1


@pytest.mark.parametrize(
    "function, message",
    [
        (branching, r"branches on a value.*np\.where.*\n.*if x > 0"),
        (lambda x: max(x, 0), r"np\.maximum"),
        (lambda x: math.sin(x), r"math\.sin.*np\.sin"),
        (lambda x: special.zeta(x, 2), "lacks"),
        (lambda x: x - np.random.default_rng().random(), "does not do the same"),
        (lambda x: x - isinstance(x, float), "does not do the same"),
        (lambda p: [p[0], p[1]], "give box or guess an item for each"),
        (lambda x: None, "returns nothing"),
    ],
)
def test_what_cannot_be_traced_is_refused_with_the_way_out(function, message):
    with pytest.raises(ValueError, match=message):
        rootsweep.solve(function)


@pytest.mark.parametrize("more", [{}, {"sigma": 0.1 + T}, {"sigma": 0.1 + T, "absolute_sigma": True}])
def test_a_fit_is_that_of_curve_fit(more):
    x, covariance = optimize.curve_fit(decay, T, NOISY, [1, 1], xtol=1e-14, ftol=1e-14, **more)
    best = rootsweep.fit(decay, T, NOISY, **more).minima[0]
    assert_allclose(best.x, x, rtol=1e-7)
    assert_allclose(best.covariance, covariance, rtol=1e-5)


def test_a_model_may_do_anything_with_its_data():
    def peaks(x, *p):
        y = np.zeros_like(x)
        for height, centre in zip(p[::2], p[1::2]):
            y += height * np.exp(-((x - x.mean() - centre) ** 2))
        return y + np.where(x > 0, p[0] * np.log(x), 0)

    with np.errstate(divide="ignore"):
        y = peaks(T, 3, -1, 1, 1)
    assert_allclose(rootsweep.fit(peaks, T, y, [1, -0.5, 1, 0.5]).x[0], [3, -1, 1, 1], atol=1e-7)
    plane = rootsweep.fit(lambda X, a, b: a * X[0] + b * X[1], np.array([T, T**2]), 2 * T - T**2, bounds=(-5, np.inf))
    assert_allclose(plane.x[0], [2, -1])
    frame = pandas.DataFrame({"t": np.where(T == 1, np.nan, T), "y": NOISY})
    assert rootsweep.fit(decay, frame.t, frame.y[::-1], bounds=([0, 0], [9, 9])).minima[0].dof == 38
    assert_allclose(rootsweep.fit(decay, T, np.array([decay(T, 1, 2), decay(T, 3, 1)])).x, [[1, 2], [3, 1]])


def test_minima_take_scipy_s_bounds_and_constraints():
    assert_allclose(rootsweep.minimize(optimize.rosen, box=[(-2, 2)] * 3).x[0], [1, 1, 1], atol=1e-8)
    ring = {"type": "eq", "fun": lambda x, r: x @ x - r, "args": (2,)}
    assert_allclose(rootsweep.maximize(lambda x: x.sum(), [1, 0], constraints=ring).x[0], [1, 1])
    half = optimize.LinearConstraint([[1, 1]], 3, np.inf)
    found = rootsweep.minimize(lambda x: x @ x, bounds=[(2, None), (None, None)], constraints=[half])
    assert_allclose(found.x[0], [2, 1])


def test_rates_are_followed_as_by_solve_ivp():
    def oscillator(t, y, mu=1.0):
        return [y[1], (mu - y[0] ** 2) * y[1] - y[0]]

    assert_allclose(rootsweep.trace(lambda t, y: -y + np.cos(t), (0, 2), [0.5]).x, (np.cos(2) + np.sin(2)) / 2, 1e-4)
    assert_allclose(rootsweep.trace(lambda t, y: 2 * y / t, (-3, -1), [9]).x, 1, 1e-6)
    assert_allclose(rootsweep.trace(lambda t, y: -y, (0, 2), [1], times=[0, 1, 2]).path.ravel(), np.exp([0, -1, -2]))
    assert_allclose(rootsweep.trace(lambda y, t: -y, [1, 2], until=1).x, np.array([1, 2]) / np.e, rtol=1e-4)
    assert rootsweep.solve(oscillator, box=[(-3, 3)] * 2).roots[0].stability == "unstable"
    assert rootsweep.basins(oscillator, box=[(-3, 3)] * 2, size=8).attractors[0].kind == "cycle"
    diagram = rootsweep.scan(oscillator, {"mu": (-1, 1)}, box=[(-3, 3)] * 2, steps=2, method="flow")
    ax = diagram.plot()
    assert "cycle" in [text.get_text() for text in ax.get_legend().get_texts()]
    assert_allclose(ax.lines[-1].get_ydata(), [-2.00862, 2.00862], rtol=1e-5)


def test_a_string_may_name_a_file(tmp_path):
    (tmp_path / "two.eqs").write_text("x = 2")
    assert_allclose(rootsweep.solve(str(tmp_path / "two.eqs")).x, [[2]])
    with pytest.raises(ValueError, match="three.eqs"):
        rootsweep.solve("three.eqs")
