"""What the wheel and the bundle share: finding the libraries that programs need, and their licences."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
C_LIBRARY = re.compile(r"ld-linux|lib(c|m|mvec|dl|rt|pthread|resolv)\.so")
# A process must have only one of each, so the system's own are not packed.
CPP_RUNTIME = re.compile(r"lib(stdc\+\+|gcc_s)\.so")


def run(*words: object) -> str:
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_to_pack(programs: list[Path]) -> dict[str, Path]:
    """Their paths, by the names that the loader asks for."""
    found = dict(re.findall(r"(\S+) => (/.*) \(0x", run("ldd", *programs)))
    return {
        name: Path(path).resolve()
        for name, path in found.items()
        if not C_LIBRARY.match(name) and not (CPP_RUNTIME.match(name) and path.startswith(("/lib", "/usr/lib")))
    }


def set_search_path(file: Path, path: str) -> None:
    # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH.
    run("patchelf", "--remove-rpath", file)
    run("patchelf", "--force-rpath", "--set-rpath", path, file)


def add_notices(libraries: Iterable[Path], folder: Path) -> None:
    """Ours, the copyright file of each Debian package that gave a library, and the licences that they name."""
    shutil.copytree(PACKAGING / "licences", folder, dirs_exist_ok=True)
    shutil.copyfile(PACKAGING / "NOTICES", folder / "NOTICES")
    patterns = [f"*/{path.name}" for path in libraries if path.is_relative_to("/usr")]
    if not patterns or not shutil.which("dpkg-query"):
        return
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    for package in {line.split(":")[0] for line in owners.splitlines()}:
        if (notice := Path("/usr/share/doc", package, "copyright")).exists():
            shutil.copyfile(notice, folder / f"{package}.copyright")
            for licence in Path("/usr/share/common-licenses").iterdir():
                if bytes(licence) in notice.read_bytes():
                    shutil.copyfile(licence, folder / licence.name)
