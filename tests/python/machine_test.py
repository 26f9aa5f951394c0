"""What is found on a machine, and what is left as it was."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import BUILD, PROJECT, run

# Too many starts for the built-in kernel, so the device is opened.
SQUARE = ["solve", "-e", "x^2 = 2", "--starts", "2400000", "--method", "newton"]


@pytest.fixture
def bare(machine):
    """With a driver for CUDA 11, which no NVRTC of a newer toolkit on this machine can serve."""
    machine.set(driver=11080)
    if machine.card()["usable"]:
        pytest.skip("this machine has an NVRTC 11 of its own")
    return machine


@pytest.mark.parametrize(
    "place",
    [
        ".local/share/rootsweep/nvrtc/conda-11/lib",
        ".local/share/rootsweep/nvrtc/wheel-11/nvidia/cuda_nvrtc/lib",
        ".local/lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib",
    ],
)
def test_nvrtc_is_found_with_no_variable_set(bare, place):
    assert bare.card()["wanted_nvrtc"] == 11 and "pip install nvidia-cuda-nvrtc-cu11" in bare.card()["advice"]
    bare.add_nvrtc(bare.home / place, "11.8")
    assert bare.card()["usable"] and "NVRTC 11.8" in bare.card()["detail"]
    assert bare.rootsweep(*SQUARE)[0]["backend"] == "cuda"


def test_each_nvrtc_that_is_not_used_has_its_reason(bare):
    places = bare.home / ".local/share/rootsweep/nvrtc"
    bare.set(card=61)
    bare.add_nvrtc(places / "old/lib", "11.4")
    bare.add_nvrtc(places / "partial/lib", "11.8", builtins=False)
    bare.add_nvrtc(places / "new/lib", "12.4")
    bare.add_nvrtc(places / "newest/lib", "13.0")
    bare.add_nvrtc(places / "broken/lib", "12.1").write_text("not a library")
    found, notes = bare.rootsweep(*SQUARE)
    assert found["backend"] == "cpu" and len(found["roots"]) == 2
    for folder, reason in {
        "old": "NVRTC 11.4 is older than 11.8",
        "partial": "lacks its libnvrtc-builtins.so.11.8",
        "new": "NVRTC 12.4 is too new for this driver",
        "newest": "NVRTC 13.0 no longer supports sm_61",
        "broken": "too short",
    }.items():
        [line] = [line for line in bare.card()["passed_over"] if f"/{folder}/lib/" in line]
        assert reason in line and line in notes


@pytest.mark.parametrize(
    "card, nvrtc, option", [(103, "12.8", "sm_100"), (89, "11.8", "sm_89"), (120, "11.8", "compute_90")]
)
def test_the_architecture_suits_the_card(machine, card, nvrtc, option):
    machine.set(card=card, driver=13000)
    machine.use_nvrtc(nvrtc)
    assert machine.rootsweep(*SQUARE)[0]["backend"] == "cuda"
    assert f"-arch={option} " in machine.log


def test_the_script_gets_nvrtc_once_and_only_when_it_is_wanted(bare, tmp_path):
    source = bare.add_nvrtc(tmp_path / "package/lib", "11.8").parent
    installer = tmp_path / "micromamba"
    installer.write_text(f'#!/bin/sh\necho "$*" >>"$STAND_IN_LOG"; mkdir -p "$5" && cp -a "{source}" "$5"\n')
    installer.chmod(0o755)
    for _ in range(2):
        run(PROJECT / "packaging/nvrtc.sh", BUILD / "bin/rootsweep", env={**bare.variables, "MAMBA_EXE": installer})
    assert bare.log.count("--channel conda-forge cudatoolkit=11.8") == 1 and bare.card()["usable"]


def test_the_script_takes_nvidia_s_wheel_where_conda_fails(bare, tmp_path):
    folder = bare.add_nvrtc(tmp_path / "package", "11.8").parent
    about = "nvidia_cuda_nvrtc_cu11-11.8.dist-info"
    with zipfile.ZipFile(tmp_path / "nvidia_cuda_nvrtc_cu11-11.8-py3-none-any.whl", "w") as wheel:
        for library in folder.iterdir():
            wheel.write(library, f"nvidia/cuda_nvrtc/lib/{library.name}")
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: nvidia-cuda-nvrtc-cu11\nVersion: 11.8\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    settings = {"MAMBA_EXE": "false", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path, "PATH": path}
    run(PROJECT / "packaging/nvrtc.sh", BUILD / "bin/rootsweep", env=bare.variables | settings)
    assert bare.card()["usable"] and (bare.home / ".local/share/rootsweep/nvrtc/wheel-11").exists()


def test_an_old_nvrtc_leaves_the_locale_alone(machine):
    machine.use_nvrtc("12.4")
    code = """
import locale, rootsweep
locale.setlocale(locale.LC_ALL, "C.UTF-8")
print(rootsweep.solve("x^2 = 2", starts=2400000, method="newton").backend, locale.setlocale(locale.LC_ALL))"""
    assert machine.python(code).stdout == "cuda C.UTF-8\n" and "compiled" in machine.log


@pytest.mark.parametrize("binding", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "cores"}])
def test_openmp_s_binding_does_not_confine_the_work(binding):
    cores = os.sched_getaffinity(0)
    if len(cores) == 1:
        pytest.skip("there is only one core")
    variables = {**os.environ, **binding}
    devices = json.loads(run(BUILD / "bin/rootsweep", "devices", "--json", env=variables).stdout)["devices"]
    assert devices[-1]["name"].startswith(f"{len(cores)} threads")
    code = """
import os, rootsweep
rootsweep.basins("complex z; z^3 = 1", backend="cpu")
cores_of_threads = {len(os.sched_getaffinity(int(thread))) for thread in os.listdir("/proc/self/task")}
print(rootsweep.devices()[-1].name.split()[0], cores_of_threads)"""
    assert run(sys.executable, "-c", code, env=variables).stdout == f"{len(cores)} {{{len(cores)}}}\n"


def test_a_relative_cache_home_is_ignored(machine, tmp_path):
    del machine.variables["ROOTSWEEP_CACHE_DIR"]
    machine.variables["XDG_CACHE_HOME"] = "relative"
    run(BUILD / "bin/rootsweep", *SQUARE, "--backend", "cpu", env=machine.variables, cwd=tmp_path)
    assert not (tmp_path / "relative").exists() and list(machine.home.glob(".cache/rootsweep/*.kernel"))


def test_a_compiler_with_an_older_c_library_still_builds_vector_functions(machine, tmp_path):
    """As conda's does, this one links against a libm of its own that has no vector tanh."""
    compiler = shutil.which(os.environ["STAND_IN_CXX"])
    run(compiler, "-shared", "-Wl,-soname,libm.so.6", "-x", "c++", "/dev/null", "-o", tmp_path / "libm.so")
    (tmp_path / "c++").write_text(f'#!/bin/sh\nexec "{compiler}" -L"{tmp_path}" "$@"\n')
    (tmp_path / "c++").chmod(0o755)
    machine.variables["ROOTSWEEP_CXX"] = tmp_path / "c++"
    found, notes = machine.rootsweep(
        "solve", "-e", "var x in [-3, 3]; tanh(x) = 0.5*x", *SQUARE[3:], "--backend", "cpu"
    )
    assert len(found["roots"]) == 3 and notes == ""
