"""Each command, its result and its errors."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas
import pytest
from conftest import BUILD, PROJECT, run, without_times
from numpy.testing import assert_allclose, assert_array_equal

import rootsweep

CIRCLE = "param r = 1; x^2 + y^2 = r^2; x*y = 12"
ROOT = "param a = 1, b = 0; var x = 1 in [-9, 9]; x^2 = a + b; show twice = 2*x + a"
FOLD = "param r = 0 in [-2, 2]; var x in [-3, 3]; x' = r + x - x^3"


def test_solve_gives_arrays_words_and_a_proof():
    found = rootsweep.solve(CIRCLE, params={"r": 5}, prove=True)
    assert_array_equal(found.x, [[-4, -3], [-3, -4], [3, 4], [4, 3]])
    assert found.status == ["certified"] * 4 and found.complete is True and found.finished
    assert found.unknowns == ["x", "y"] and list(found["y"]) == [-3, -4, 4, 3]
    assert found.roots[0].enclosure.shape == (2, 2) and found.proof.cleared_share == 1


def test_it_says_what_the_command_line_says():
    found = rootsweep.solve(CIRCLE, params={"r": 5}, starts=4096, max_iterations=30, backend="cpu")
    words = [BUILD / "bin/rootsweep", "solve", "-e", CIRCLE, "--set", "r=5", "--starts", 4096]
    words += ["--max-iterations", 30, "--backend", "cpu"]
    assert without_times(found.json) == without_times(json.loads(run(*words, "--json").stdout))
    assert found.text.splitlines()[:7] == run(*words).stdout.splitlines()[:7]


def test_no_root_is_an_empty_array():
    found = rootsweep.solve(CIRCLE)
    assert found.x.shape == (0, 2) and found.status == [] and found.to_frame().empty and not found


def test_complex_unknowns_are_complex_columns():
    found = rootsweep.solve("complex z; var t in [0, 2]; z^2 = -4; t = 1; show w = z + t")
    assert_allclose(found.x, [[-2j, 1], [2j, 1]], atol=1e-15)
    assert found["t"].dtype == float and found.roots[1].show.w == pytest.approx(1 + 2j)
    assert_allclose(rootsweep.solve("x^2 + 1", complex=True).x[:, 0], [-1j, 1j], atol=1e-15)
    assert_allclose(rootsweep.solve("z^2 = -4", box={"z": (-1 + 0j, 1 + 3j)}).x, [[2j]], atol=1e-15)


def test_a_call_s_values_and_options_do_not_outlast_it():
    system = rootsweep.System(ROOT, params={"b": 3})
    assert system.parameters == ["a", "b"] and "x^2 = a + b" in repr(system)
    assert_array_equal(system.solve(params={"a": np.float32(6)}, seed=np.int64(3)).x, [[-3], [3]])
    assert_array_equal(system.solve().x, [[-2], [2]])


def test_parameters_take_fractions_formulas_arrays_and_complex_numbers():
    assert rootsweep.solve("param a = 1; x = 3*a", params={"a": Fraction(1, 3)}).x[0, 0] == 1
    assert rootsweep.solve("param a = 1; x = a", params={"a": "pi/4"}).x[0, 0] == np.pi / 4
    assert rootsweep.solve("param w[0..2] = 0; x = w[0] + 2*w[2]", params={"w": np.array([1, 5, 3])}).x[0, 0] == 7
    assert rootsweep.solve("param c = 1 + 1i; complex z; z = c", params={"c": 2 - 3j}).x[0, 0] == 2 - 3j


def test_files_and_projects_are_read_by_their_paths(tmp_path):
    (tmp_path / "wide.eqs").write_text("θ^2 = 4\r\n", encoding="utf-16")
    assert rootsweep.solve(tmp_path / "wide.eqs").unknowns == ["θ"]
    assert len(rootsweep.solve(PROJECT / "tests/io/projects/version-1.rsproj")) > 0


@pytest.mark.parametrize(
    "attempt, message",
    [
        (lambda: rootsweep.solve("x = 1\nexq(y) = 1", box={"x": (0, 2)}), "<text>:2:1: unknown function 'exq'"),
        (lambda: rootsweep.solve("x = 1", metod="lm"), "solve has no option 'metod'"),
        (lambda: rootsweep.System("x = 1", steps=3), "'steps' is not among the common options"),
        (lambda: rootsweep.solve("x = 1", starts=-1), "--starts"),
        (lambda: rootsweep.solve(CIRCLE, params={"q": 1}), "'q'"),
        (lambda: rootsweep.solve(CIRCLE, params={"r": np.nan}), "not a finite number"),
        (lambda: rootsweep.solve("x = 1", box={"x": 3}), r"the range of 'x' is \(low, high\)"),
        (lambda: rootsweep.solve("x = 1", box={"x": (0, "2]; y = [1")}), "is not a number"),
        (lambda: rootsweep.solve("x = 1\0 + 1"), "NUL"),
        (lambda: rootsweep.batch(ROOT, {"c": [1]}), "'c' is no parameter"),
        (lambda: rootsweep.batch(ROOT, {"a": [1, 2], "b": [1, 2, 3]}), "columns of one length"),
        (lambda: rootsweep.batch(ROOT, {"a": [1, np.inf]}), "set 1, counted from 0"),
        (lambda: rootsweep.batch(ROOT, {"a": ["one"]}), "'a' must hold numbers"),
        (lambda: rootsweep.batch(ROOT, np.ones((4, 3))), "a column for each of"),
    ],
)
def test_bad_input_names_its_cause(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


def test_a_missing_device_is_no_fault_of_the_input():
    with pytest.raises(rootsweep.MachineError):
        rootsweep.solve("x = 1", backend="cuda", device=99)
    assert rootsweep.devices()[-1].usable


def test_basins_are_grids_that_outlive_their_result():
    found = rootsweep.basins("complex z; z^2 = 1", {"z": (-1, 1)}, size=(6, 4))
    assert set(found.outcome.flat) == {"root"} and found.iterations.min() > 0
    grid = found.root
    del found
    assert_array_equal(grid, [[1, 1, 1, 2, 2, 2]] * 4)


def test_trace_keeps_the_path():
    found = rootsweep.trace("x^2 = 2", {"x": 1}, method="newton")
    assert_allclose(found.path[:3, 0], [1, 1.5, 17 / 12])
    assert found.outcome == "root" and found.x[0] == np.sqrt(2) and len(found.to_frame()) == len(found.path)


def test_a_diagram_has_events_and_stability():
    found = rootsweep.scan(FOLD, "r", steps=5)
    assert [event.type for event in found.events] == ["fold"] * 2
    assert found.events[1].values[0] == pytest.approx(2 / 27**0.5)
    assert list(found.counts) == [1, 1, 3, 1, 1]
    assert list(found.to_frame().query("r == 0").stability) == ["stable", "unstable", "stable"]


def test_a_map_has_its_first_parameter_across():
    found = rootsweep.scan(ROOT, {"a": (-3, 3)}, "b=0.5:4.5", steps=3)
    assert_array_equal(found.roots, [[2, 2, 2], [0, 2, 2], [0, 2, 2]])


def test_a_batch_lists_every_root_and_every_row_without_one():
    found = rootsweep.batch(ROOT, {"a": [4, -1, 9]})
    assert_array_equal(found.x[:, 0], [-2, 2, np.nan, -3, 3])
    assert list(found.row) == [0, 0, 1, 2, 2] and found.status[1:3] == ["certified", ""]
    assert [word == "root" for word in found.outcome] == [True, False, True]
    assert_array_equal(found["twice"], [0, 8, np.nan, 3, 15])
    assert rootsweep.batch(ROOT, {"a": []}).x.shape == (0, 1)


def test_a_batch_from_guesses_has_the_table_s_rows():
    values = np.random.default_rng(0).uniform(1, 9, (70_000, 2))
    signs = np.resize([1, -1], len(values))
    found = rootsweep.batch(ROOT, np.asfortranarray(values), guesses=2 * signs)
    assert_allclose(found.x[:, 0], signs * np.sqrt(values.sum(axis=1)), rtol=1e-11)
    assert_array_equal(found.values["b"], values[:, 1])
    assert_allclose(rootsweep.batch(ROOT, {"a": [3, 8], "b": 1}, from_guess=True).x[:, 0], [2, 3])
    assert_allclose(rootsweep.batch("complex z; z^2 = -1", guesses=[2j, -3j]).x[:, 0], [1j, -1j], atol=1e-11)


def test_a_frame_keeps_its_index_and_its_other_columns():
    table = pandas.DataFrame({"site": ["p", "q"], "a": pandas.array([4, 9], "Int64"), "x": [-1.0, 1]}, index=[7, 5])
    frame = rootsweep.batch(ROOT, table, from_guess=True).to_frame()
    assert list(frame.index) == [7, 5] and list(frame.site) == ["p", "q"] and list(frame.x_guess) == [-1, 1]
    assert_allclose(frame.x, [-2, 3])


def test_threads_share_a_system():
    system = rootsweep.System(ROOT)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda k: system.solve(params={"a": k * k}).x[1, 0], range(1, 9)))
    assert found == list(range(1, 9))


def test_systems_and_results_can_be_pickled():
    system = pickle.loads(pickle.dumps(rootsweep.System(ROOT, params={"a": 4})))
    for found in system.solve(), system.batch({"b": [0, -9]}), system.basins(size=4), system.scan("b=0:1", steps=2):
        again = pickle.loads(pickle.dumps(found))
        assert again.to_frame().equals(found.to_frame()) and repr(again) == repr(found)


def test_export_writes_a_solver(tmp_path):
    rootsweep.System(ROOT).export(tmp_path / "square.cu")
    assert "square_solve" in (tmp_path / "square.cu").read_text()
