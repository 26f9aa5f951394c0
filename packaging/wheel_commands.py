"""The two commands by which pyproject.toml has setuptools build the engine and pack it with the libraries it needs.

The package reaches the engine through ctypes, so one wheel serves every Python 3. ROOTSWEEP_BUILD_DIR names a finished
build to pack as it is.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution
from setuptools.command.build_py import build_py

# setuptools loads this file by its path, and PyPI has another package named packaging.
sys.path.append(str(Path(__file__).resolve().parent))
from shared_libraries import CPP_RUNTIME, PACKAGING, add_notices, libraries_to_pack, run, set_search_path

PROJECT = PACKAGING.parent


def built_engine() -> Path:
    """The build folder. One that start.sh has made is brought up to date, which saves compiling everything again."""
    if finished := os.environ.get("ROOTSWEEP_BUILD_DIR"):
        return Path(finished)
    folders = [PROJECT / "build" / name for name in ("release", "conda", "wheel")]
    folder = next((folder for folder in folders if (folder / "build.ninja").exists()), folders[-1])
    if folder == folders[-1]:
        options = ["-DROOTSWEEP_GUI=OFF", "-DROOTSWEEP_UNITY=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON"]
        subprocess.run(["cmake", "-S", PROJECT, "-B", folder, "-G", "Ninja", *options], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "rootsweep_python"], check=True)
    return folder


def pack(programs: list[Path], libraries: dict[str, Path], folder: Path) -> None:
    """Libraries get names of their own, so that they and another package's GMP or oneTBB never replace each other."""
    renamed = {name: name if CPP_RUNTIME.match(name) else name.replace(".so", "-rootsweep.so", 1) for name in libraries}
    for program in programs:
        run("strip", "--strip-unneeded", "-o", folder / program.name, program)
    for name, path in libraries.items():
        if icu := re.match(r"libicudata\.so\.(\d+)", name):
            # ICU's detector of encodings reads none of these 30 MB, so a stub stands in, as in ICU's own build.
            compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-xc", "-", "-o", folder / renamed[name]]
            subprocess.run(compiler, input=f"const char icudt{icu[1]}_dat[64] = {{0}};", text=True, check=True)
        else:
            shutil.copyfile(path, folder / renamed[name])
        run("patchelf", "--set-soname", renamed[name], folder / renamed[name])
    for file in folder.iterdir():
        for name in set(run("patchelf", "--print-needed", file).split()) & set(renamed):
            run("patchelf", "--replace-needed", name, renamed[name], file)
        set_search_path(file, "$ORIGIN")


class BuildEngine(build_py):
    def run(self) -> None:
        for tool in ("cmake", "ninja", "patchelf"):
            if not shutil.which(tool):
                raise SystemExit(f"{tool} is missing. docs/install.md lists what building Rootsweep needs")
        if getattr(self, "editable_mode", False):
            raise SystemExit("To work on the package in place, put build/release/python on PYTHONPATH instead")
        package = Path(self.build_lib, "rootsweep")
        shutil.rmtree(package, ignore_errors=True)
        super().run()
        programs = sorted((built_engine() / "python/rootsweep/lib").iterdir())
        libraries = libraries_to_pack(programs)
        for folder in ("lib", "licences"):
            (package / folder).mkdir()
        pack(programs, libraries, package / "lib")
        add_notices(libraries.values(), package / "licences")


class PlatformWheel(Distribution().get_command_class("bdist_wheel")):
    def finalize_options(self) -> None:
        self.distribution.has_ext_modules = lambda: True
        super().finalize_options()

    def get_tag(self) -> tuple[str, str, str]:
        # The packed libraries are this machine's, and may need all of its glibc.
        glibc = platform.libc_ver()[1].replace(".", "_")
        return "py3", "none", f"manylinux_{glibc}_{platform.machine()}"
