"""`./run package`: builds an installer or an archive in `dist/`, or tries one out."""

import argparse
import io
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from bundle import LINUX, PYTHON, ROOT, WINDOWS, make_bundle, run
from PIL import Image
from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader
from trial import try_linux, try_windows

from birdcore.files import resource
from birdgui.app import TASKBAR_ID

MOST_INSTALLER_BYTES = 450e6
HERE, VERSION = Path(__file__).parent, version("birdgui")


def build_windows(folder: Path, output: Path, *, quick: bool) -> None:
    make_bundle(WINDOWS, folder)
    shutil.copytree(HERE / "windows" / "bin", folder / "bin")
    _icon().save(folder / "birdgui.ico")
    facts = {"VERSION": VERSION, "BUNDLE": folder, "OUTPUT": output, "TASKBAR_ID": TASKBAR_ID}
    facts["COMPRESSOR"] = "zlib" if quick else "/SOLID lzma"
    defines = (f"-D{name}={value}" for name, value in facts.items())
    run("makensis", "-V2", *defines, HERE / "windows" / "installer.nsi")
    if not quick and output.stat().st_size > MOST_INSTALLER_BYTES:
        raise SystemExit(f"{output} is over {MOST_INSTALLER_BYTES / 1e6:.0f} MB.")


def build_linux(folder: Path, output: Path, *, quick: bool) -> None:
    make_bundle(LINUX, folder)
    for name, module in (("birdgui", "birdgui"), ("birdcore", "birdcore.cli")):
        python = f'"$(dirname "$(readlink -f "$0")")/python/bin/python{PYTHON}"'
        (folder / name).write_text(f'#!/bin/sh\nexec {python} -m {module} "$@"\n')
        (folder / name).chmod(0o755)
    compressor = f"xz -T0 -{0 if quick else 3}"
    run(
        "tar",
        "-cf",
        output,
        "-I",
        compressor,
        "--owner=0",
        "--group=0",
        "-C",
        folder.parent,
        folder.name,
    )


def _icon() -> Image.Image:
    reader, buffer = QImageReader(str(resource("icons", "birdgui.svg"))), QBuffer()
    reader.setScaledSize(QSize(256, 256))
    reader.read().save(buffer, "PNG")  # type: ignore[call-overload]
    return Image.open(io.BytesIO(buffer.data().data()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./run package", description=__doc__)
    parser.add_argument("system", choices=("windows", "linux"))
    parser.add_argument("--quick", action="store_true", help="compress less")
    parser.add_argument("--try", dest="tries", action="store_true", help="drive the one in dist/")
    asked = parser.parse_args()
    ending, build, try_out = {
        "windows": ("windows-setup.exe", build_windows, try_windows),
        "linux": ("linux.tar.xz", build_linux, try_linux),
    }[asked.system]
    package = ROOT / "dist" / f"BirdGUI-{VERSION}-{ending}"
    package.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        if asked.tries:
            try_out(package, Path(scratch))
        else:
            build(Path(scratch, "BirdGUI"), package, quick=asked.quick)
    print(f"{package}: {package.stat().st_size / 1e6:.0f} MB")
