"""Arrays and frames as people have them."""

import pickle
import tracemalloc

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose

import rootsweep

pytestmark = pytest.mark.filterwarnings("error::rootsweep.ResultWarning")

T = np.linspace(0, 4, 41)
LINE = "y = a + b*t"
KEPLER = "param M = 1, ecc = 0.5; var E in [0, 7]; E - ecc*sin(E) = M"


def weighted_line(t, y, sigma):
    return np.polyfit(t, y, 1, w=1 / sigma)[::-1]


@pytest.mark.parametrize("unit", ["i", "1j"])
def test_a_complex_column_is_fitted_whole(unit):
    f = np.geomspace(1, 1e5, 40)
    data = {"f": f, "Z": 50 + 2000 / (1 + 2j * np.pi * f * 2000 * 1e-7)}
    model = f"Z = R0 + R/(1 + 2*{unit}*pi*f*R*C)"
    assert_allclose(rootsweep.fit(model, data).x[0], [50, 2000, 1e-7], rtol=1e-7)
    system = rootsweep.System(f"data f, Z; fit {model}")
    assert_allclose(system.solve(data=pandas.DataFrame(data)).x[0], [50, 2000, 1e-7], rtol=1e-7)
    with pytest.raises(ValueError, match="one side of this fit is real"):
        system.solve(data={"f": f, "Z": abs(data["Z"])})


def test_by_in_the_text_groups_a_frame():
    frame = pandas.DataFrame({"run": ["b"] * 41 + ["a"] * 40 + [None], "t": np.tile(T, 2)})
    frame["y"] = np.where(frame.run == "a", 2, 5) * frame.t
    text = "data t, y by run; fit y = b*t"
    fits = rootsweep.solve(text, data=frame)
    assert dict(zip(fits.key, fits["b"].round(9))) == {"a": 2, "b": 5}
    with pytest.raises(ValueError, match="no column 'run'"):
        rootsweep.solve(text, data=frame[["t", "y"]])


def test_uneven_groups_are_not_padded():
    group = np.concatenate([np.zeros(8000, int), np.repeat(np.arange(1, 2001), 3)])
    t = 1.0 + np.arange(len(group)) % 3
    tracemalloc.start()
    fits = rootsweep.fit("y = b*t", {"g": group, "t": t, "y": (group + 1) * t}, by="g")
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_allclose(fits["b"], np.arange(1, 2002))
    assert most < 40 * t.nbytes


def test_floats_do_not_round_a_clock_axis():
    t = 1.7e9 + np.arange(200.0)
    y = np.exp(-np.outer([1 / 50, 1 / 20], t - 1.7e9)).astype(np.float32)
    fits = rootsweep.fit("y = exp(-(t - 1.7e9)/tau)", {"t": t, "y": y}, box={"tau": (1, 500)})
    assert_allclose(fits["tau"], [50, 20], rtol=1e-5)


def test_letter_case_is_ignored_unless_it_may_matter():
    assert_allclose(rootsweep.batch(KEPLER, pandas.DataFrame({"M": [2.0], "Ecc": 0.0}))["E"], [2])
    frame = pandas.DataFrame({"Dose": T, "y": 3 * T})
    assert_allclose(rootsweep.fit("y = b*dose", frame).x, [[3]])
    with pytest.raises(ValueError, match="'T' may or may not be meant for 't'"):
        rootsweep.fit("y = b*t", frame.rename(columns={"Dose": "T"}))


def test_a_series_goes_by_its_labels():
    frame = pandas.DataFrame({"t": T, "y": np.cos(T), "s": 0.1 + T})
    wanted = weighted_line(T, frame.y, frame.s)
    shuffled = frame.sample(frac=1, random_state=1)
    assert_allclose(rootsweep.fit(LINE, shuffled, sigma=frame.s).x[0], wanted)
    assert_allclose(rootsweep.fit(LINE, {"t": shuffled.t, "y": frame.y}, sigma=frame.s[::-1]).x[0], wanted)
    with pytest.raises(ValueError, match="lacks some labels"):
        rootsweep.fit(LINE, frame, sigma=frame.s[1:])


def test_a_mask_on_sigma_leaves_rows_out():
    y, sigma = np.where(T < 3, np.cos(T), 99), np.ma.masked_where(T >= 3, 0.1 + T)
    wanted = weighted_line(T[T < 3], y[T < 3], sigma.compressed())
    for data in {"t": T, "y": y}, pandas.DataFrame({"t": T, "y": y}):
        assert_allclose(rootsweep.fit(LINE, data, sigma=sigma).x[0], wanted)


def test_a_column_may_stand_upright():
    assert_allclose(rootsweep.fit(LINE, {"t": T[:, None], "y": 1 + 2 * T[:, None]}).x, [[1, 2]])
    dose = np.array([[1.0], [2.0]])
    assert_allclose(rootsweep.fit("y = b*dose*t", {"t": T, "dose": dose, "y": 3 * dose * T}).x, [[3], [3]])


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_dates_are_refused_with_a_way_out(zone):
    frame = pandas.DataFrame({"t": pandas.date_range("2024-01-01", periods=41, tz=zone), "y": T})
    with pytest.raises(ValueError, match="total_seconds"):
        rootsweep.fit(LINE, frame)
    frame["t"] = (frame.t - frame.t.min()).dt.total_seconds()
    assert rootsweep.fit(LINE, frame)["b"][0] == pytest.approx(0.1 / 86400)


def test_a_range_that_decides_a_fit_is_a_warning_at_the_caller_s_line():
    with pytest.warns(rootsweep.ResultWarning, match="the best fit lies") as caught:
        rootsweep.fit("y = b*t", {"t": T, "y": 3 * T}, box={"b": (0, 1)})
    assert caught[0].filename == __file__
    with pytest.warns(rootsweep.ResultWarning, match="1 of 2 fits"):
        rootsweep.fit("y = b*t", {"t": T, "y": np.outer([0.5, 3], T)}, box={"b": (0, 1)})
    assert rootsweep.minimize("x", box={"x": (0, 1)}).minima[0].on_boundary


def test_work_that_is_cut_short_is_a_warning():
    with pytest.warns(rootsweep.ResultWarning, match="cut short"):
        rootsweep.solve("x^2 = 2", starts=10**12, time_limit=0.2)


def test_box_and_guess_override_the_text(tmp_path):
    text = "var x, y in [1, 9] log; x^2 = 400; y^2 = 4"
    (tmp_path / "a.eqs").write_text(text)
    for equations in text, tmp_path / "a.eqs":
        system = pickle.loads(pickle.dumps(rootsweep.System(equations, box={"x": (-30, 0)}, guess={"y": -1})))
        assert_allclose(system.solve().x, [[-20, 2]])
        assert_allclose(system.trace().x, [-20, -2])


def test_help_names_every_option():
    for function in rootsweep.solve, rootsweep.fit, rootsweep.System.solve:
        assert all(f"    {name}: " in function.__doc__ for name in ("time_limit", "prove", "curve", "params"))
    assert "    size: " in rootsweep.basins.__doc__ and "    box: " in rootsweep.scan.__doc__


def test_a_file_of_data_is_never_an_output(tmp_path):
    pandas.DataFrame({"t": T, "y": T}).to_csv(tmp_path / "run.csv", index=False)
    before = (tmp_path / "run.csv").read_text()
    with pytest.raises(ValueError, match="overwrite"):
        rootsweep.solve('data t, y from "run.csv"; fit y = b*t', folder=tmp_path, curve=tmp_path / "run.csv")
    assert (tmp_path / "run.csv").read_text() == before


def test_values_and_ranges_follow_their_parameters():
    system = rootsweep.System("param L = 1 in [1, 9], b = 2*L; var x in [0, L]; sin(x) = 0; y = b; show c = b")
    batch = system.batch({"L": [4, 7]})
    assert list(batch.counts) == [2, 3] and list(batch.complete) == [True, True]
    assert_allclose(batch["c"], [8, 8, 14, 14, 14])
    assert list(system.scan("L", steps=3).counts) == [1, 2, 3]
    assert_allclose(system.batch({"L": [1], "b": [5]})["y"], [5])
    guessed = rootsweep.batch("param a = 1; var x = a; sin(x) = 0", {"a": [3, 6]}, from_guess=True)
    assert_allclose(guessed["x"], [np.pi, 2 * np.pi])
    with pytest.raises(ValueError, match="let b"):
        rootsweep.batch("param a = 1, b = 2*a; minimize (x - b)^2", {"a": [3]})
