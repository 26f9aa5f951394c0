"""What happens when a GPU fails in the middle of the work."""

import json
import signal
import time
from subprocess import PIPE, Popen

import pytest
from conftest import BUILD

CUBIC = ["-e", "var x, y in [-2, 2]; x^3 - 3*x*y^2 = 1; 3*x^2*y = y^3"]
SWEEP = ["solve", *CUBIC, "--starts", "2000000", "--method", "newton"]
# Its proof never ends, and soon has the thousands of waiting boxes that a GPU needs.
WAVES = """var x, y, z in [-900, 900]; let a = sin(x + y), b = sin(x - y + z)
a + b = 1.2; a - b = 0.3; a*b + sin(z)/1000 = 0.3"""


def assert_whole_sweep(found, backend):
    assert found["backend"] == backend
    assert [root["status"] for root in found["roots"]] == ["certified"] * 3
    assert sum(found["outcomes"].values()) == found["starts"] == 2000000
    assert sum(root["hits"] for root in found["roots"]) == found["outcomes"]["root"] > 1990000


def test_a_sound_card_does_all_the_work(gpu):
    found, notes = gpu.rootsweep(*SWEEP)
    assert_whole_sweep(found, "cuda")
    assert notes == "" and "launch sweep" in gpu.log


@pytest.mark.parametrize(
    "job",
    [
        ["solve", "-e", "x^2 = 2"],
        ["solve", "-e", "x^2 = 2", "--starts", "1000"],
        ["solve", "-e", "complex z, w; z^3 + w = 1; z*w^2 = 2"],
        ["solve", "-e", "minimize x^4 - 3*x^2 + x", "--starts", "100"],
        ["basins", *CUBIC, "--size", "32"],
    ],
)
def test_a_short_job_leaves_the_gpu_alone(gpu, job):
    found, notes = gpu.rootsweep(*job)
    assert found["backend"] == "cpu" and "GPU" not in notes
    assert gpu.log == ""


def test_launches_shrink_to_fit_the_memory(gpu):
    roomy = gpu.rootsweep(*SWEEP)[0]
    gpu.set(memory=2e6)
    found, notes = gpu.rootsweep(*SWEEP)
    assert "short of memory" in notes and found["backend"] == "cuda"
    assert found["roots"] == roomy["roots"]


@pytest.mark.parametrize(
    "fault, cause",
    [
        ({"memory": 1000}, "out of memory"),
        ({"fail": "load_sweep 1 209"}, "failed to load the kernel"),
        ({"fail": "sweep 4 702"}, "watchdog ended a launch"),
        ({"fail": "sweep 4 700"}, "until this program is restarted"),
    ],
)
def test_auto_goes_on_with_the_cpu_and_cuda_insists(gpu, fault, cause):
    gpu.set(**fault)
    found, notes = gpu.rootsweep(*SWEEP)
    assert_whole_sweep(found, "cpu")
    assert "going on with the CPU" in notes and cause in notes
    assert cause in gpu.rootsweep(*SWEEP, "--backend", "cuda", status=3)[1]


def test_a_study_keeps_its_rows(gpu, tmp_path):
    (tmp_path / "rows.csv").write_text("a\n" + "".join(f"{row + 1}\n" for row in range(2000)))
    gpu.set(fail="sweep 2 719")
    text = "param a = 1; var x in [0, 50]; x^2 = a"
    found, notes = gpu.rootsweep("batch", "-e", text, "--table", tmp_path / "rows.csv", "--starts", "32")
    assert [round(point["roots"][0]["x"][0] ** 2) for point in found["points"]] == list(range(1, 2001))
    assert "going on with the CPU" in notes and found["backend"] == "cpu" and gpu.log.count("launch") == 1


def test_a_kept_system_solves_again_after_a_timeout(gpu):
    gpu.set(fail="sweep 2 702")
    code = f"""
import rootsweep
system = rootsweep.System({CUBIC[1]!r}, starts=2000000, method="newton")
for result in system.solve(), system.solve(), rootsweep.solve("x^2 = 2", threads=1, starts=4000000):
    print(len(result), result.backend, any("CUDA error 702" in note for note in result.notes))"""
    assert gpu.python(code).stdout.splitlines() == ["3 cpu True", "3 cpu True", "2 cpu True"]


def test_long_starts_are_finished_by_the_cpu_before_the_watchdog_acts(gpu, tmp_path):
    picture = ["basins", *CUBIC, "--size", "24", "--max-iterations", "200", "--backend", "cuda", "--csv"]
    unwatched = gpu.rootsweep(*picture, tmp_path / "whole.csv")[0]
    gpu.set(iteration_seconds=0.03)
    found, notes = gpu.rootsweep(*picture, tmp_path / "mended.csv")
    assert "the CPU runs the longest starts" in notes and found["backend"] == "cuda"
    assert found["outcomes"] == unwatched["outcomes"]
    assert [root["hits"] for root in found["roots"]] == [root["hits"] for root in unwatched["roots"]]
    whole, mended = ((tmp_path / name).read_text().splitlines() for name in ("whole.csv", "mended.csv"))
    assert [line.split(",")[:-1] for line in mended] == [line.split(",")[:-1] for line in whole]
    assert gpu.card()["watchdog"]


def prove_until(gpu, folder, has_happened, text=WAVES):
    """Returns the notes of a proof that was still going on, and was stopped by Ctrl-C."""
    words = [BUILD / "bin/rootsweep", "solve", "-e", text, "--starts", "0", "--prove", "--time-limit", "300", "--json"]
    gpu.variables["ROOTSWEEP_CACHE_DIR"] = folder / "empty"
    notes = folder / "notes"
    with notes.open("w") as file, Popen(words, env=gpu.variables, stdout=PIPE, stderr=file) as job:
        while not has_happened(notes.read_text()) and job.poll() is None:
            time.sleep(0.05)
        job.send_signal(signal.SIGINT)
        proof = json.loads(job.communicate()[0])["proof"]
    assert job.returncode == 130 and proof["obstacle"] == "it was interrupted"
    return notes.read_text()


def test_a_proof_s_workspace_shrinks_to_fit(gpu, tmp_path):
    gpu.set(memory=1e6)
    notes = prove_until(gpu, tmp_path, lambda notes: "CPU" in notes or "workspace" in notes and "launch" in gpu.log)
    assert "smaller workspace" in notes and "CPU" not in notes


@pytest.mark.parametrize("fault", ["proof 3 702", "load_proof 1 209"])
def test_a_proof_goes_on_with_the_cpu(gpu, tmp_path, fault):
    gpu.set(fail=fault)
    assert "the proof goes on with the CPU" in prove_until(gpu, tmp_path, lambda notes: "note:" in notes)


def test_warps_take_a_large_proof_until_they_fail(gpu, tmp_path):
    gpu.set(fail="proof 2 700", processors=1)
    large = WAVES + "\nvar w[1..24] in [-900, 900]; for k in 1..24: w[k] = x/k"
    assert "the proof goes on with the CPU" in prove_until(gpu, tmp_path, lambda notes: "note:" in notes, large)
    assert gpu.log.count("launch block") == 1


def test_a_proof_leaves_slow_doubles_alone(gpu, tmp_path):
    gpu.set(doubles_ratio=64)
    prove_until(gpu, tmp_path, lambda notes: "s: proving" in notes)
    assert gpu.log == ""


@pytest.mark.parametrize("importer", ["work()", "other = threading.Thread(target=work); other.start(); other.join()"])
def test_python_exits_only_after_a_compile_that_cannot_be_stopped(gpu, tmp_path, importer):
    gpu.set(compile_seconds=1.5)
    gpu.variables["ROOTSWEEP_CACHE_DIR"] = tmp_path / "empty"
    code = f"""
import os, threading
def work():
    import rootsweep
    system = rootsweep.System({CUBIC[1]!r}, method="newton")
    while "compile" not in open(os.environ["STAND_IN_LOG"]).read():
        found = system.solve()
    print(len(found))
{importer}"""
    assert gpu.python(code).stdout == "3\n"
    assert gpu.log.count("compile ") == gpu.log.count("compiled") > 0
