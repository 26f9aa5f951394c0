"""SymPy's expressions mean here what they mean there."""

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from sympy import Eq, Rational, Symbol
from sympy.abc import k, r, t, x, y

import rootsweep


def test_expressions_equations_and_a_box():
    found = rootsweep.solve([x**2 - y, Eq(x + y, 2)], box={y: (-5, 5), x: (-5, 5)})
    assert found.unknowns == ["y", "x"] and sorted(found[x]) == [-2, 1] and found.complete
    assert rootsweep.solve(sympy.Matrix([x**2 - y, x + y - 2])).unknowns == ["x", "y"]


@pytest.mark.parametrize(
    "value",
    [
        Rational(1, 3) ** x + 2 ** (-x) - x ** Rational(-3, 2) + sympy.E * sympy.pi + sympy.GoldenRatio,
        sympy.Abs(x - 1) + sympy.Max(x, 1 / x, 2) + sympy.Min(x, 3) + sympy.sign(x) + sympy.ceiling(x),
        sympy.Piecewise((1, x > 1), (x**2, (x > 0) & (x < 0.8) | (x < -1)), (3, True)) * 2,
        sympy.LambertW(x) + sympy.Ei(x) + sympy.loggamma(x) + sympy.elliptic_k(x) + sympy.besselj(1, x),
        sympy.coth(x) / sympy.sech(x) + sympy.sinc(x) + sympy.acot(x) + sympy.Heaviside(x) + sympy.factorial(x),
        sympy.Integral(sympy.exp(-t * x), (t, 0, sympy.oo)) + sympy.Sum(x**k, (k, 1, 3)),
        sympy.Derivative(sympy.sin(x**2), x, 2) + 1e-20 * x + sympy.lowergamma(Rational(1, 3), x),
    ],
)
def test_values_agree_with_sympy(value):
    found = rootsweep.solve(y - value, params={x: Rational(7, 10)}, box={y: (-99, 99)})
    assert_allclose(found.x, [[float(value.doit().subs(x, Rational(7, 10)))]], rtol=1e-12)


@pytest.mark.parametrize("name", ["e", "E", "pi", "I", "i", "gamma", "lambda", "xy", "x_{1}", r"\alpha", "θ", "var"])
def test_a_symbol_is_an_unknown_whatever_its_name(name):
    symbol = Symbol(name)
    found = rootsweep.solve([symbol - sympy.gamma(x) - sympy.pi * sympy.E + y, x - 2, y - 7])
    assert_allclose(found[symbol], [np.pi * np.e - 6])


def test_signs_and_inequalities_are_conditions():
    positive = Symbol("p", positive=True)
    assert_allclose(rootsweep.solve([positive**2 - 4, x**2 - 1, x < 0]).x, [[2, -1]])


def test_other_assumptions_are_honoured_or_refused():
    nonzero = Symbol("n", nonzero=True)
    assert_allclose(rootsweep.solve(nonzero**2 - nonzero).x, [[1]])
    for fact in ("integer", "rational", "imaginary"):
        with pytest.raises(ValueError, match=fact):
            rootsweep.solve(Symbol("n", **{fact: True}) ** 2 - 2)
    whole = Symbol("n", integer=True)
    assert_allclose(rootsweep.solve(x - whole, params={whole: 3}).x, [[3]])


def test_loggamma_has_no_real_value_below_zero():
    assert_allclose(sorted(rootsweep.solve(sympy.loggamma(x), box={x: (-5, 5)})[x]), [1, 2])


def test_a_symbol_that_is_set_has_its_value_wherever_it_lies():
    found = rootsweep.solve([Eq(t, 298), Eq(r, 100 * t), Eq(x * t, r / 50)])
    assert found.unknowns == ["r", "t", "x"]
    assert_allclose(found.x, [[29800, 298, 2]])


def test_an_item_that_begins_with_a_sign_is_an_equation_of_its_own():
    assert_allclose(rootsweep.solve([Eq(x + y, 2), y - x]).x, [[1, 1]])


def test_the_imaginary_unit_in_a_fit():
    omega, real, imaginary = sympy.symbols("omega real imaginary")
    frequencies = np.linspace(0.1, 3, 12)
    impedance = 5 / (1 + 2j * frequencies)
    data = {"omega": frequencies, "real": impedance.real, "imaginary": impedance.imag}
    found = rootsweep.fit(Eq(real + sympy.I * imaginary, r / (1 + sympy.I * omega * k)), data)
    assert found.unknowns == ["k", "r"]
    assert_allclose(found.x[0], [2, 5])


def test_indexed_symbols_and_the_imaginary_unit():
    u = sympy.IndexedBase("u")
    assert rootsweep.solve([u[1] - 1, u[2] - u[1] - 1]).unknowns == ["u_1", "u_2"]
    assert_allclose(rootsweep.solve(x - 2 * sympy.I, box={x: (-3 - 3j, 3 + 3j)}).x, [[2j]])


def test_what_is_varied_becomes_a_parameter():
    state = sympy.Function("x")(t)
    found = rootsweep.scan(Eq(state.diff(t), r - state**2), {r: (-1, 1)}, steps=4)
    assert [event.type for event in found.events] == ["fold"] and set(found["stability"]) == {"", "stable", "unstable"}
    assert_allclose(rootsweep.batch(x**2 - r, {r: [4, 9]}, guesses={x: 1})[x], [2, 3])


@pytest.mark.parametrize(
    "equations, error, message",
    [
        ([x**2 == 2], TypeError, r"write Eq\(a, b\)"),
        (Eq(x, x), ValueError, "already reduced"),
        (x - sympy.nan * y, ValueError, "no form"),
        (x - sympy.zeta(y), ValueError, "zeta"),
        (Symbol("x_1") + Symbol("x_{1}"), ValueError, "both be called 'x_1'"),
        (Symbol("2") + x, ValueError, "cannot be a name"),
    ],
)
def test_what_cannot_be_translated_is_refused(equations, error, message):
    with pytest.raises(error, match=message):
        rootsweep.solve(equations)


def test_a_symbol_s_name_is_never_a_statement():
    assert_allclose(rootsweep.solve(Symbol("a = 1; b") - 2).x, [[2]])
