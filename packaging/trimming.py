"""Taking out of the installed libraries what BirdGUI never loads."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

NEVER_IMPORTED = {"grpcio", "libclang", "pandas", "wheel"}
_UNUSED = """
    bin **/__pycache__ **/*.pyi **/*.lib **/*.a **/*.pxd **/*.pyx **/*.h **/*.cpp **/*.exe
    birdgui-*/direct_url.json *.dist-info/RECORD *.dist-info/sboms
    tensorflow/include tensorflow/xla_aot_runtime_src
    ai_edge_litert/tools ai_edge_litert/vendors ai_edge_litert/*Gpu*
    pyarrow/include pyarrow/src pyarrow/*flight* pyarrow/tests
    scipy/**/tests sklearn/**/tests numpy/**/tests h5py/tests pyqtgraph/examples
    matplotlib/tests matplotlib/mpl-data/sample_data
"""
_QT_MODULES = "Core Gui Widgets Svg Network Multimedia OpenGL OpenGLWidgets Test"
_QT_PLUGINS = """
    iconengines/* imageformats/*qsvg* imageformats/*qico* imageformats/*qjpeg* styles/*
    multimedia/* platforms/*windows* platforms/*xcb* platforms/*wayland* platforms/*offscreen*
    wayland-shell-integration/*xdg* wayland-decoration-client/* platformthemes/*
    platforminputcontexts/*compose* platforminputcontexts/*ibus*
"""


def remove(folder: Path, patterns: str) -> None:
    for path in _matching(folder, patterns):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def trim(packages: Path) -> None:
    remove(packages, _UNUSED)
    pyside = packages / "PySide6"
    modules = _matching(pyside, " ".join(f"Qt{name}.*" for name in _QT_MODULES.split()))
    plugins = _matching(next(pyside.rglob("imageformats")).parent, _QT_PLUGINS)
    files = [path for path in pyside.rglob("*") if path.is_file()]
    kept = _with_what_they_link([*modules, *plugins], files)
    kept |= set(_matching(pyside, "*.py support/*.py"))
    for path in set(files) - kept:
        path.unlink()
    for folder in sorted(pyside.rglob("*"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def _matching(folder: Path, patterns: str) -> list[Path]:
    return [path for pattern in patterns.split() for path in folder.glob(pattern)]


def _with_what_they_link(binaries: list[Path], among: Iterable[Path]) -> set[Path]:
    by_name, found = {path.name.lower(): path for path in among}, set(binaries)
    while binaries:
        headers = subprocess.check_output(["objdump", "-p", binaries.pop()], text=True)
        names = re.findall(r"(?:DLL Name:|NEEDED)\s+(\S+)", headers)
        linked = {by_name[name] for name in map(str.lower, names) if name in by_name} - found
        found |= linked
        binaries += linked
    return found
