"""What the tests share. ctest sets the variables that they need."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BUILD = Path(os.environ["ROOTSWEEP_BUILD_DIR"])
PROJECT = Path(__file__).resolve().parents[2]


def run(*words, status=0, **settings):
    finished = subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=600, **settings)
    assert finished.returncode == status, finished.stdout + finished.stderr
    return finished


def without_times(members):
    kept = {name: value for name, value in members.items() if name != "seconds"}
    return {name: without_times(value) if isinstance(value, dict) else value for name, value in kept.items()}


class Machine:
    """A home of its own, and the stand-in driver. stand_ins/driver.cpp lists the settings."""

    def __init__(self, folder):
        kernels = BUILD / "tests/stand-in-kernels"
        kernels.mkdir(mode=0o700, exist_ok=True)
        self.home = folder / "home"
        self._log = folder / "log"
        self._log.touch()
        (folder / "driver").mkdir()
        shutil.copy(BUILD / "tests/stand_ins/libstand_in_driver.so", folder / "driver/libcuda.so.1")
        hidden = ("XDG_", "CUDA_", "CONDA_", "VIRTUAL_ENV", "ROOTSWEEP_NVRTC", "MAMBA_")
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
        self.variables.update(HOME=self.home, LD_LIBRARY_PATH=folder / "driver", ROOTSWEEP_CACHE_DIR=kernels)
        self.set(log=self._log, folder=kernels)

    def set(self, **settings):
        self.variables.update({f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()})

    def add_nvrtc(self, folder, version, builtins=True):
        folder.mkdir(parents=True)
        for name in ["libnvrtc"] + ["libnvrtc-builtins"] * builtins:
            shutil.copy(BUILD / "tests/stand_ins/libstand_in_nvrtc.so", folder / f"{name}.so.{version}")
        link = folder / f"libnvrtc.so.{'11.2' if version.startswith('11') else version.split('.')[0]}"
        link.symlink_to(f"libnvrtc.so.{version}")
        return link

    def use_nvrtc(self, version, builtins=True):
        self.variables["ROOTSWEEP_NVRTC"] = self.add_nvrtc(self.home / version, version, builtins)

    def rootsweep(self, *words, status=0):
        """The JSON, and what went to standard error, less the progress that a slow machine shows."""
        finished = run(BUILD / "bin/rootsweep", *words, "--json", env=self.variables, status=status)
        return json.loads(finished.stdout or "null"), re.sub(r"(?m)^\d+ s: .*\n", "", finished.stderr)

    def card(self):
        return self.rootsweep("devices")[0]["devices"][0]

    def python(self, code, status=0):
        return run(sys.executable, "-c", code, env=self.variables, status=status)

    @property
    def log(self):
        return self._log.read_text()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def gpu(machine):
    machine.use_nvrtc("12.4")
    return machine
