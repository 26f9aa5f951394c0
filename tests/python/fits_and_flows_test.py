import pickle

import numpy as np
import pandas
import pytest
import sympy
from numpy.testing import assert_allclose

import rootsweep

T = np.linspace(0, 4, 41)
NOISY = 2 * np.exp(-0.7 * T) + 0.01 * np.sin(37 * T)
BOX = {"a": (0, 9), "k": (0, 9)}
DECAY = "data t, y; var k = 1 in [0, 9]; fit y = exp(-k*t)"
WELLS = "var x, v in [-2, 2]; x' = v; v' = x - x^3 - v"


def test_a_text_takes_its_columns_from_arrays():
    found = rootsweep.solve("data t, y; var k in [0, 9]; fit y = exp(-k*t)", data={"t": T, "y": np.exp(-1.5 * T)})
    assert_allclose(found.minima[0].x, [1.5])
    assert np.array_equal(found.x[0], found.minima[0].x) and found.status[0] == found.minima[0].status


def test_errors_are_those_of_linear_least_squares():
    sigma = 0.1 + T / 10
    best = rootsweep.fit("y = a + k*t", {"t": T, "y": NOISY, "unused": ["p"]}, sigma=sigma).minima[0]
    design = np.column_stack([T**0, T]) / sigma[:, None]
    assert_allclose(best.x, np.linalg.lstsq(design, NOISY / sigma, rcond=None)[0])
    assert_allclose(best.covariance, np.linalg.inv(design.T @ design))


def test_a_model_may_be_symbolic_and_its_data_a_frame():
    a, k, t, y = sympy.symbols("a k t y")
    frame = pandas.DataFrame({"site": "p", "t": T, "y": NOISY, "dy": 0.01})
    with pytest.warns(rootsweep.ResultWarning, match="edge of a condition"):
        found = rootsweep.fit([sympy.Eq(y, a * sympy.exp(-k * t)), k <= 0.6], frame, sigma="dy", box=BOX)
    assert found[k][0] == pytest.approx(0.6) and found.minima[0].on_boundary


def test_a_frame_s_titles_and_a_file_s_folder_are_the_text_s(tmp_path):
    frame = pandas.DataFrame({"Time (s)": T, "y": np.exp(-T / 2)})
    text = DECAY.replace("t, y", 't = "Time (s)", y')
    assert_allclose(rootsweep.solve(text, data=frame).x[0], [0.5])
    frame.to_csv(tmp_path / "run.csv", index=False)
    (tmp_path / "decay.eqs").write_text(text.replace(", y;", ', y from "run.csv";'))
    assert_allclose(rootsweep.solve(tmp_path / "decay.eqs").x[0], [0.5])


def test_a_fit_is_drawn_with_its_data_and_its_model():
    found = pickle.loads(pickle.dumps(rootsweep.fit("y = a*exp(-k*t)", {"t": T, "y": NOISY}, box=BOX)))
    ax = found.plot()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("t", "y")
    assert_allclose(ax.lines[0].get_ydata(), NOISY)
    times, model = ax.lines[-1].get_data()
    assert_allclose(model, found["a"][0] * np.exp(-found["k"][0] * times))


@pytest.mark.parametrize("dtype, tolerance", [(np.float64, 1e-7), (np.float32, 1e-3)])
def test_a_row_for_each_fit_makes_many(dtype, tolerance):
    rates = np.linspace(0.2, 3, 500)
    curves = np.exp(-np.outer(rates, T)).astype(dtype)
    curves[7] = np.nan
    fits = rootsweep.solve(DECAY, data={"t": T, "y": curves, "k": 1.1 * rates})
    assert_allclose(np.delete(fits.x[:, 0], 7), np.delete(rates, 7), rtol=tolerance)
    assert list(fits.outcome[6:8]) == ["converged", "no_data"] and np.isnan(fits.x[7, 0])
    assert fits.precision == ("single" if dtype == np.float32 else "double")
    assert list(fits.to_frame())[:3] == ["k", "error(k)", "rss"] and fits.plot().get_xlabel() == "k"


def test_a_column_tells_fits_apart_in_a_frame_as_in_a_file(tmp_path):
    frame = pandas.DataFrame({"run": list("babab"), "t": [1.0, 1, 2, 2, 3]})
    frame["y"] = np.exp(-np.where(frame.run == "a", 2, 0.5) * frame.t)
    fits = rootsweep.fit("y = exp(-k*t)", frame, by="run", guess={"k": 1})
    assert dict(zip(fits.key, fits["k"].round(6))) == {"a": 2, "b": 0.5}
    frame.sort_values("run").to_csv(tmp_path / "runs.csv", index=False)
    fits = rootsweep.solve(DECAY.replace(", y;", ', y from "runs.csv" by run;'), folder=tmp_path)
    assert dict(zip(fits.key, fits["k"].round(6))) == {"a": 2, "b": 0.5} and fits.status == ["converged"] * 2


@pytest.mark.parametrize(
    "data, message",
    [
        ({"t": T}, "the column 'y' has no values"),
        ({"t": T, "y": T[1:]}, "'y' has 40 rows"),
        ({"t": T, "y": T, "z": T}, "'z' is neither"),
        ({"t": T, "y": T + 1j}, "one side of this fit is real"),
    ],
)
def test_bad_data_are_refused(data, message):
    with pytest.raises(ValueError, match=message):
        rootsweep.solve(DECAY, data=data)


def test_optima_of_a_formula():
    assert_allclose(rootsweep.minimize("-x^2 + x^4 + x/10", box={"x": (-2, 2)}).x[:, 0], [-0.7309, 0.6806], atol=1e-4)
    x, y = sympy.symbols("x y")
    assert rootsweep.maximize([x + y, x**2 + y**2 <= 2]).minima[0].value == pytest.approx(2)


def test_studies_of_a_formula_have_its_minima():
    wells = rootsweep.System("param a = 0 in [-1, 4], b = 0 in [0, 1]; var x in [-3, 3]; minimize (x^2 - a)^2 + b")
    batch = wells.batch({"a": [-1, 4]})
    assert list(batch.counts) == [1, 2] and list(batch.outcome) == ["minimum"] * 2
    assert_allclose(abs(batch.x[:, 0]), [0, 2, 2], atol=1e-9)
    assert_allclose(batch.to_frame()["value"], [1, 0, 0], atol=1e-12)
    diagram = wells.scan("a", steps=2)
    assert_allclose(diagram["a"], [-1, 4, 4])
    assert len(diagram.plot().lines[-1].get_xdata()) == 3
    assert wells.scan("a", "b", steps=2).roots.tolist() == [[1, 2], [1, 2]]


def test_constants_have_their_columns_in_every_array():
    system = rootsweep.System("param p = 1; c = 2*p; x^2 = c; d = 7; x > 0")
    assert system.unknowns == ["c", "x", "d"]
    assert_allclose(system.solve().x, [[2, 2**0.5, 7]])
    for batch in system.batch({"p": [2, 8]}), system.batch({"p": [2, 8]}, guesses=[[0, 1, 0], [0, 5, 0]]):
        assert_allclose(batch.x, [[4, 2, 7], [16, 4, 7]])
        assert_allclose(batch.to_frame()[["c", "x", "d"]], batch.x)
    fits = rootsweep.solve("data t, y; c = 3; fit y = c + k*t", data={"t": T, "y": 3 + np.outer([1, 2, 5], T)})
    assert_allclose(fits.x, [[3, 1], [3, 2], [3, 5]])


def test_a_flow_has_attractors_basins_and_trajectories():
    system = rootsweep.System(WELLS, method="flow")
    assert sorted(system.solve()["x"].round(6)) == [-1, 1]
    picture = system.basins(size=16)
    assert set(picture.root.flat) == {1, 2} and picture.plot().images
    assert np.array_equal(picture.root, 3 - picture.root[::-1, ::-1])
    frame = rootsweep.trace("x' = -x", {"x": 1}, method="flow", until=2).to_frame()
    assert_allclose(frame.x, np.exp(-frame.time), rtol=1e-4)


def test_a_second_order_equation_from_sympy_has_its_cycle():
    x = sympy.Function("x")(sympy.Symbol("t"))
    oscillator = sympy.Eq(x.diff().diff(), (1 - x**2) * x.diff() - x)
    [cycle] = rootsweep.solve(oscillator, box={x: (-3, 3), x.diff(): (-3, 3)}, method="flow").attractors
    assert cycle.period == pytest.approx(6.6632868593) and cycle.multipliers.dtype == complex


def test_weights_fitted_noise_and_likelihoods_agree_where_they_say_the_same():
    data, weight = {"t": T, "y": NOISY}, 1 + T
    weighted = rootsweep.fit("y = a + k*t", data, weight=weight).minima[0]
    assert_allclose(weighted.x[::-1], np.polyfit(T, NOISY, 1, w=weight**0.5))
    fitted = rootsweep.fit("y = a + k*t", data, sigma="s/sqrt(1 + t)").minima[0]
    assert_allclose(fitted.intervals[:2], weighted.intervals)
    assert_allclose(fitted.x[2] ** 2, weighted.rss / len(T))
    written = rootsweep.fit("var a, k; loglik -(1 + t)*(y - a - k*t)^2", data, guess=False).minima[0]
    summed = rootsweep.minimize("sum((1 + t)*(y - a - k*t)^2)", data=data).minima[0]
    assert_allclose([written.value, summed.value], weighted.rss)


def test_groups_share_unknowns_and_have_profiles():
    rows = np.outer([1, 2, 3], np.exp(-0.7 * T)) + 0.01 * np.sin(37 * T)
    fits = rootsweep.fit("y = a*exp(-k*t)", {"t": T, "y": rows}, shared="k", box=BOX, profile=True)
    best = fits.minima[0]
    assert fits.unknowns == ["k", "a"] and best.dof == rows.size - 4
    assert_allclose(best.x, [0.7, 1, 2, 3], rtol=0.01)
    assert_allclose(fits.x, [[best.x[0], a] for a in best.x[1:]])
    assert_allclose(best.profile_intervals, best.intervals, rtol=1e-4)
    assert fits.plot_profile("a[2]").get_xlabel() == "a[2]"


def test_groups_share_the_rate_of_a_model_in_time():
    data = {"t": T, "y": np.outer([1, 2, 3], np.exp(-0.7 * T)) + 0.01 * np.sin(37 * T)}
    ranges = "var a, k in [0.01, 100] log; shared k; "
    found = rootsweep.fit(ranges + "time t; x' = -k*x; x(0) = a; fit y = x", data, starts=4)
    closed = rootsweep.fit(ranges + "fit y = a*exp(-k*t)", data, starts=4)
    assert found.minima[0].status == "numerical"
    assert_allclose([found.x, found.errors], [closed.x, closed.errors], rtol=1e-5)


def test_a_model_in_time_is_fitted_to_arrays_and_drawn_for_each_experiment(tmp_path):
    dose, t = np.repeat([1.0, 3.0], len(T)), np.tile(T, 2)
    data = {"dose": dose, "t": t, "y": dose * np.tile(NOISY, 2)}
    model = "time t; var a, k in [0.01, 100] log; x' = -k*x; x(0) = dose; fit y = a*x"
    found = rootsweep.fit(model, data, petab=tmp_path / "best.tsv")
    closed = rootsweep.fit("var a, k in [0.01, 100] log; fit y = a*dose*exp(-k*t)", data).minima[0]
    assert found.minima[0].status == "numerical"
    assert_allclose([found.minima[0].x, found.minima[0].errors], [closed.x, closed.errors], rtol=1e-5)
    assert_allclose(pandas.read_csv(tmp_path / "best.tsv", sep="\t").nominalValue, closed.x, rtol=1e-5)
    starts = [line.get_ydata()[0] for line in found.plot().lines if len(line.get_ydata()) > len(T)]
    assert_allclose(starts, [closed.x[0], 3 * closed.x[0]], rtol=1e-5)


def test_a_column_drives_a_model():
    t = np.linspace(0, 4, 9)
    found = rootsweep.fit("dx/dt = k*u(t); x(0) = 0; fit y = x", {"t": t, "u": t, "y": 1.5 * t**2}, starts=8)
    assert_allclose(found.minima[0].x, [3], 1e-6)
