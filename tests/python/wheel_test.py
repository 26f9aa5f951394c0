"""pip's way from a git URL to a working package. The engine comes from the build under test, uncompiled again."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import PROJECT, run

import rootsweep

DEBIAN_WHEELS = Path("/usr/share/python-wheels")
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for part in ("packaging", "engine/python"):
        shutil.copytree(PROJECT / part, source / part)
    for part in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / part, source)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "--message", "all"]):
        run(*git, *words)
    is_debian = sys.prefix == "/usr" and any(DEBIAN_WHEELS.glob("wheel-*"))
    tools = ["--find-links", DEBIAN_WHEELS] if is_debian else ["--no-build-isolation"]
    pip = [sys.executable, "-m", "pip", "wheel", "--no-cache-dir", "--no-index", "--no-deps"]
    run(*pip, *tools, "--wheel-dir", source / "out", f"git+file://{source}", env=CLEAN)
    return next(source.glob("out/*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", prefix)
    run(prefix / "bin/python", "-m", "pip", "install", "--no-index", wheel, env=CLEAN)
    return prefix


def test_one_wheel_serves_every_python_and_has_its_notices(wheel):
    assert wheel.name.startswith(f"rootsweep-{rootsweep.__version__}-py3-none-manylinux_2_")
    assert f"\n## {rootsweep.__version__}\n" in (PROJECT / "CHANGELOG.md").read_text()
    archive = zipfile.ZipFile(wheel)
    assert "rootsweep/py.typed" in archive.namelist() and b"CLI11" in archive.read("rootsweep/licences/NOTICES")
    for licence in ("LGPL-2.1", "LGPL-3", "GPL-2", "GPL-3"):
        assert b"GENERAL PUBLIC LICENSE" in archive.read(f"rootsweep/licences/{licence}")
    assert b"MIT License" in archive.read(f"rootsweep-{rootsweep.__version__}.dist-info/METADATA")


def test_it_solves_from_any_folder(installed):
    code = "import rootsweep; print(rootsweep.__file__, rootsweep.solve('var x in [2, 3]; besselj(0, x) = 0').x)"
    printed = run(installed / "bin/python", "-c", code, env=CLEAN, cwd="/").stdout
    assert printed.startswith(str(installed)) and "[[2.40482" in printed
    assert "1.41421" in run(installed / "bin/rootsweep", "solve", "-e", "x^2 = 2", env=CLEAN, cwd="/").stdout
    run(installed / "bin/rootsweep", "solve", "-e", "exq(x)", env=CLEAN, status=2)


def test_it_needs_only_the_system_s_c_and_cpp_libraries(installed):
    [folder] = installed.glob("lib/python3*/site-packages/rootsweep/lib")
    needed = re.findall(r"(\S+) => (\S+)", run("ldd", folder / "rootsweep", folder / "librootsweep-python.so").stdout)
    outside = {name.split(".")[0] for name, path in needed if not path.startswith(str(folder))}
    allowed = {"libc", "libm", "libmvec", "libdl", "libpthread", "librt", "libstdc++", "libgcc_s"}
    assert "libc" in outside and outside <= allowed


def test_it_finds_nvidia_s_wheel_beside_itself(installed, machine):
    [packages] = installed.glob("lib/python3*/site-packages")
    machine.add_nvrtc(packages / "nvidia/cuda_nvrtc/lib", "11.8")
    machine.set(driver=11080)
    del machine.variables["PYTHONPATH"]
    code = "import rootsweep; print(rootsweep.devices()[0].detail)"
    for words in ([installed / "bin/python", "-c", code], [installed / "bin/rootsweep", "devices"]):
        assert "NVRTC 11.8" in run(*words, env=machine.variables).stdout
