"""Packs a finished build, with Qt and all other libraries, into an archive that runs wherever it is unpacked.

Arguments: the build folder, and the folder for the archive.
"""

import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

from shared_libraries import PACKAGING, add_notices, libraries_to_pack, run, set_search_path

QT_PLUGINS = (
    "platforms/libqxcb.so",
    "platforms/libqwayland-generic.so",
    "platforms/libqoffscreen.so",
    "wayland-shell-integration/libxdg-shell.so",
    "wayland-decoration-client/libbradient.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
)
# They must be of the same age as the system's fonts and their settings.
FONT_LIBRARIES = re.compile(r"lib(fontconfig|freetype)\.so")


def qt_plugin_folder(app: Path) -> Path:
    return libraries_to_pack([app])["libQt6Core.so.6"].parent / "qt6/plugins"


def fill(build: Path, top: Path) -> None:
    for component in ("core", "gui"):
        run("cmake", "--install", build, "--prefix", top, "--component", component, "--strip")
    programs = [top / "bin/rootsweep", top / "bin/rootsweep-gui"]
    own = programs + [path for path in top.rglob("librootsweep.so*") if not path.is_symlink()]

    qt_plugins = qt_plugin_folder(programs[-1])
    copies = {top / "lib/plugins" / name: qt_plugins / name for name in QT_PLUGINS}
    for name, path in libraries_to_pack(own + list(copies.values())).items():
        if not FONT_LIBRARIES.match(name):
            copies[top / "lib" / name] = path
    for copy, path in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    for file in own + list(copies):
        set_search_path(file, "$ORIGIN/" + "../" * len(file.parent.relative_to(top).parts) + "lib")

    (top / "bin/qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = lib/plugins\n")
    add_notices(copies.values(), top / "share/doc/rootsweep/licences")


def main(build: Path, folder: Path) -> None:
    name = f"rootsweep-{(PACKAGING / 'version.txt').read_text().strip()}-linux-{platform.machine()}"
    archive = folder / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        fill(build, Path(scratch, name))
        run("tar", "--create", "--gzip", "--owner=0", "--group=0", "--file", archive, "--directory", scratch, name)
    print(archive)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
