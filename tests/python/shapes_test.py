"""Large systems, boundary-value problems and cycles."""

import numpy as np
import pytest

import rootsweep

STRING = "time x in [0, pi]; var a in [0, 5]; y'' = -a*y; y(0) = 0; y'(0) = 1; y(pi) = 0"
PLATE = "var u[1..12, 0..11] in [0, 200]; for i in 1..12, j in 0..11: u[i,j] = 10*i + j + 1"
CIRCLE = "var x, y in [-2, 2]; param a = 0; let g = a - x^2 - y^2; x' = g*x - y; y' = g*y + x"


def test_profiles_follow_the_closed_form() -> None:
    found = rootsweep.solve(STRING)
    assert found.status == ["numerical"] * 2
    for order, profile in enumerate(found.solutions, 1):
        assert profile["y"] == pytest.approx(np.sin(order * profile["at"]) / order, abs=1e-7)


def test_a_field_has_the_shape_of_its_indices() -> None:
    field = rootsweep.solve(PLATE, from_guess=True).field("u")
    assert field.shape == (1, 12, 12)
    assert field[0, 2, 5] == 36


def test_cycles_have_their_orbits() -> None:
    (cycle,) = rootsweep.scan(CIRCLE, "a=-0.5:1", steps=2, cycles=True).cycles
    assert (cycle.value, cycle.stability) == (1, "stable")
    assert cycle.period == pytest.approx(2 * np.pi)
    assert np.hypot(cycle.orbit[:, 1], cycle.orbit[:, 2]) == pytest.approx(1, abs=1e-5)


def test_shapes_are_drawn() -> None:
    pytest.importorskip("matplotlib").use("agg")
    assert len(rootsweep.solve(STRING).plot().lines) == 2
    assert rootsweep.solve(PLATE, from_guess=True).plot().images[0].get_array().shape == (12, 12)
    diagram = rootsweep.scan(CIRCLE, "a=-0.5:1", steps=2, cycles=True)
    assert "stable cycle" in [text.get_text() for text in diagram.plot().get_legend().get_texts()]
    assert diagram.plot_cycle(diagram.cycles[0], "x", "y").get_ylabel() == "y"
