"""Progress, Ctrl-C, forks, notebooks and plots."""

import os
import signal
import sys
import threading

import numpy as np
import pytest
from conftest import run
from matplotlib import pyplot

import rootsweep

CUBIC = "var x, y in [-2, 2]; x^3 - 3*x*y^2 = 1; 3*x^2*y = y^3"
FOLD = "param r = 0 in [-2, 2], s = 1 in [0.1, 2] log; var x in [-3, 3]; x' = r + s*x - x^3"
ENDLESS = {"starts": 10**14, "method": "newton"}


def test_ctrl_c_stops_the_work_and_keeps_what_was_found():
    system = rootsweep.System(CUBIC)

    def press_once_there_are_roots(text, share):
        if "3 roots" in text and 0 < share < 1:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as stop:
        system.solve(**ENDLESS, progress=press_once_there_are_roots)
    found = stop.value.result
    assert len(found) == 3 and not found.finished and found.ending == "interrupted"
    assert system.solve().complete


def test_other_threads_run_meanwhile():
    heard = threading.Event()
    stop = threading.Event()

    def progress(text, share):
        heard.set()
        if stop.is_set():
            raise InterruptedError

    def work():
        with pytest.raises(InterruptedError):
            rootsweep.solve(CUBIC, **ENDLESS, progress=progress)

    thread = threading.Thread(target=work)
    thread.start()
    assert heard.wait(60) and thread.is_alive()
    stop.set()
    thread.join()


def test_long_work_shows_progress_and_short_work_none(capsys):
    rootsweep.solve(CUBIC, **ENDLESS, time_limit=2.3, progress=False)
    rootsweep.trace("x = 1")
    assert capsys.readouterr() == ("", "")
    assert not rootsweep.solve(CUBIC, **ENDLESS, time_limit=3.5).finished
    assert " s: " in capsys.readouterr().err


def test_python_exits_while_a_daemon_thread_solves():
    code = f"""
import threading, rootsweep
heard = threading.Event()
options = dict({ENDLESS}, progress=lambda *_: heard.set())
threading.Thread(target=lambda: rootsweep.solve({CUBIC!r}, **options), daemon=True).start()
heard.wait()"""
    assert run(sys.executable, "-c", code).stderr == ""


def test_python_exits_while_the_engine_hands_a_result_to_a_daemon_thread():
    code = """
import sys, threading, time, rootsweep
class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
def linger(frame, event, _):
    while frame.f_code.co_name == "receive":
        inside.set()
        time.sleep(0.01)
def work():
    sys.setprofile(linger)
    rootsweep.solve("x = 1").columns()
inside = threading.Event()
threading.Thread(target=work, daemon=True).start()
assert inside.wait(60)
sys.slow_exit = SlowExit()"""
    assert run(sys.executable, "-c", code).stderr == ""


def test_a_forked_child_does_not_wait_for_its_parent_s_compile(tmp_path):
    code = """
import multiprocessing, rootsweep
system = rootsweep.System("param a = 1; x^2 = a")
system.solve(method="newton")
def root(a):
    return float(system.solve(params={"a": a}, starts=999, method="newton").x[1, 0])
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(root, [4, 9]))"""
    variables = {**os.environ, "ROOTSWEEP_CACHE_DIR": tmp_path / "empty"}
    assert run(sys.executable, "-c", code, env=variables).stdout == "[2.0, 3.0]\n"


def test_nothing_optional_is_imported():
    code = "import sys, rootsweep; rootsweep.solve('x = 1')._repr_html_(); print(*sys.modules)"
    assert not {"sympy", "pandas", "matplotlib"} & set(run(sys.executable, "-c", code).stdout.split())


def test_a_notebook_gets_a_short_table_and_no_markup_from_the_text():
    shown = rootsweep.solve("var x in [0, 99]; sin(x) = 0.5")._repr_html_()
    assert shown.count("<tr>") == 22 and "and 12 more" in shown and "Proved complete" in shown
    shown = rootsweep.scan("param r = 0 in [0, 2]; var x, b in [-3, 3]; x = r; b = 1; x<b", "r", steps=4)._repr_html_()
    assert "x &lt; b" in shown


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def drawn(ax):
    ax.figure.canvas.draw()
    return ax


def test_roots_and_paths_are_drawn_where_they_are():
    found = rootsweep.solve(CUBIC)
    assert np.array_equal(drawn(found.plot()).lines[0].get_xydata(), found.x)
    assert drawn(rootsweep.solve("complex z; z^2 = -1").plot()).get_ylabel() == "im(z)"
    found = rootsweep.trace(CUBIC, {"x": 1, "y": 1}, method="newton")
    assert np.array_equal(drawn(found.plot()).lines[0].get_xydata(), found.path)
    with pytest.raises(ValueError, match="no 'q' to plot"):
        found.plot("q")


def test_basins_are_drawn_over_their_region():
    ax = drawn(rootsweep.basins(CUBIC, {"x": (-2, 2), "y": (-1, 3)}, size=(40, 30)).plot())
    assert list(ax.images[0].get_extent()) == [-2, 2, -1, 3] and ax.images[0].get_array().shape == (30, 40, 3)


def test_a_diagram_dashes_what_is_unstable_and_marks_its_folds():
    ax = drawn(rootsweep.scan(FOLD, "r").plot())
    [dashed] = [line for line in ax.lines if line.get_linestyle() == "--"]
    assert np.abs(dashed.get_ydata()).max() < 3**-0.5
    assert [text.get_text() for text in ax.get_legend().texts] == ["stable", "unstable", "fold"]


def test_maps_and_batches_are_drawn():
    ax = drawn(rootsweep.scan(FOLD, "r", "s", steps=8).plot(stable=True))
    assert (ax.get_xlabel(), ax.get_yscale(), ax.collections[0].get_array().max()) == ("r", "log", 2)
    assert drawn(rootsweep.batch(FOLD, {"r": [0, 2]}).plot()).get_xlabel() == "r"
