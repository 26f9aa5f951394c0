"""The two commands by which pyproject.toml has setuptools build the engine and pack it with the libraries it needs.

The package reaches the engine through ctypes, so one wheel serves every Python 3. ROOTSWEEP_BUILD_DIR names a finished
build to pack as it is.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution
from setuptools.command.build_py import build_py

PROJECT = Path(__file__).resolve().parents[1]
C_LIBRARY = re.compile(r"ld-linux|lib(c|m|mvec|dl|rt|pthread)\.so")
# A process must have only one of each, so they keep their names, and the system's own are not packed.
CPP_RUNTIME = re.compile(r"lib(stdc\+\+|gcc_s)\.so")


def run(*words: object) -> str:
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE, text=True).stdout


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


def libraries_to_pack(programs: list[Path]) -> dict[str, Path]:
    """Their paths, by the names that the loader asks for."""
    found = dict(re.findall(r"(\S+) => (/.*) \(0x", run("ldd", *programs)))
    return {
        name: Path(path).resolve()
        for name, path in found.items()
        if not C_LIBRARY.match(name) and not (CPP_RUNTIME.match(name) and path.startswith(("/lib", "/usr/lib")))
    }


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
        # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH.
        run("patchelf", "--remove-rpath", file)
        run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", file)


def add_notices(libraries: dict[str, Path], folder: Path) -> None:
    """Ours, and the copyright file of each Debian package that gave a library."""
    shutil.copyfile(PROJECT / "packaging/NOTICES", folder / "NOTICES")
    for path in libraries.values() if shutil.which("dpkg-query") else ():
        owners = subprocess.run(["dpkg-query", "--search", f"*/{path.name}"], capture_output=True, text=True).stdout
        package = owners.split(":")[0]
        if path.is_relative_to("/usr") and (notice := Path("/usr/share/doc", package, "copyright")).exists():
            shutil.copyfile(notice, folder / f"{package}.copyright")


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
        add_notices(libraries, package / "licences")


class PlatformWheel(Distribution().get_command_class("bdist_wheel")):
    def finalize_options(self) -> None:
        self.distribution.has_ext_modules = lambda: True
        super().finalize_options()

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]
