"""The script that measures and writes docs/performance.md."""

import json
import sys

import pytest
from conftest import BUILD, PROJECT, run

SCRIPT = [sys.executable, "-B", PROJECT / "tests/bench/performance.py"]


def results(path, kind, parts, commit="1234567", gpu="A card"):
    machine = {"kind": kind, "gpu": gpu if kind == "gpu" else None, "processor": "A chip", "cores": 2, "quick": False}
    parts = {name: {"command": name, "ending": ending, "output": output} for name, (ending, output) in parts.items()}
    path.write_text(json.dumps({"commit": commit, "machine": machine, "parts": parts}))
    return path


def test_a_part_that_fails_or_runs_out_of_time_costs_no_other(tmp_path):
    (tmp_path / "rootsweep").symlink_to(BUILD / "bin/rootsweep")
    app = tmp_path / "app_bench"
    app.write_text("#!/bin/sh\necho '| a |'; echo '|---|'; echo '| 1 |'; exec sleep 600\n")
    app.chmod(0o755)
    saved = tmp_path / "gpu.json"
    measure = [*SCRIPT, "measure", "gpu", saved, "--quick", "--bin", tmp_path, "--commit", "1234567"]
    run(*measure, "--parts", "fits", "roots", status=1)
    run(*measure, "--parts", "app", "--seconds", 5, status=1)
    parts = json.loads(saved.read_text())["parts"]
    endings = {name: part["ending"] for name, part in parts.items()}
    assert endings == {"fits": "failed", "roots": "finished", "app": "ran out of time"}
    assert "| noon5 | 233 |" in parts["roots"]["output"] and parts["app"]["output"].endswith("| 1 |")


def test_runs_are_merged_and_gaps_are_named(tmp_path):
    ours = "| System | Roots | Rootsweep |\n|---|---|---|\n| a | 3 | 1 s |\n| b | 4 | 2 s |"
    theirs = "| System | Roots | PHCpack |\n|---|---|---|\n| a | 3 | 9 s |"
    first = results(tmp_path / "first", "gpu", {"roots": ("finished", ours)})
    second = results(tmp_path / "second", "gpu", {"roots": ("failed", ""), "phcpack": ("ran out of time", theirs)})
    run(*SCRIPT, "write", first, second, results(tmp_path / "cpu", "cpu", {}), "--docs", tmp_path)
    page = (tmp_path / "performance.md").read_text()
    assert "| a | 3 | 1 s | 9 s |\n| b | 4 | 2 s |  |" in page
    assert "`gpu.phcpack` ran out of time" in page and "`cpu.roots` has not been run" in page
    assert "commit 1234567" in page and "{{" not in page and (tmp_path / "images/speed.png").exists()


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("cpu", {"commit": "7654321"}, "different commits"),
        ("gpu", {"gpu": "Another card"}, "different machines"),
        ("gpu", {}, "needs results of both"),
    ],
)
def test_results_that_do_not_belong_together_are_refused(tmp_path, kind, change, message):
    files = results(tmp_path / "first", "gpu", {}), results(tmp_path / "second", kind, {}, **change)
    assert message in run(*SCRIPT, "write", *files, "--docs", tmp_path, status=1).stderr
    assert not (tmp_path / "performance.md").exists()
