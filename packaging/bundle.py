"""A folder that holds Python, BirdGUI and its libraries, for one system."""

import json
import os
import re
import shutil
import subprocess
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from trimming import NEVER_IMPORTED, remove, trim

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "3.12"
_CONDA = f"python={PYTHON}", "libsqlite>=3.51.3"
# Qt needs these, and many Linux desktops lack them.
_XCB = "xcb-util-cursor", "xcb-util-wm", "xcb-util-keysyms"
_XCB_LIBRARIES = "cursor", "icccm", "keysyms", "image", "render-util", "util"
_NOTICE = """\
BirdGUI includes the software below, each under its own licence.

Qt and PySide6 are used under the LGPL, version 3. They are unmodified, and can be replaced.
The FFmpeg libraries that come with PyAV are built with x264 and x265, which are under the GPL.
Their sources are at https://download.qt.io and https://github.com/PyAV-Org/pyav-ffmpeg.
"""


class System(NamedTuple):
    conda: str
    wheels: str
    library: str  # of Python, within its folder
    extensions: str
    search_path: str  # the file that shuts out any other Python's packages


WINDOWS = System("win-64", "x86_64-pc-windows-msvc", "Lib", "DLLs", "python312._pth")
LINUX = System(
    "linux-64",
    "x86_64-manylinux_2_35",
    f"lib/python{PYTHON}",
    f"lib/python{PYTHON}/lib-dynload",
    f"bin/python{PYTHON}._pth",
)


def run(*command: object) -> str:
    words = list(map(str, command))
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT).stdout


def make_bundle(system: System, folder: Path) -> None:
    python = folder / "python"
    packages = python / system.library / "site-packages"
    licences = _install_python(system, python)
    _install_packages(system, packages)
    licences |= _package_licences(packages)
    trim(packages)
    if system is LINUX:
        for name in _XCB_LIBRARIES:
            for library in (python / "lib").glob(f"libxcb-{name}.so.?"):
                shutil.copy(library, packages / "PySide6" / "Qt" / "lib")
    listing = python / system.search_path
    places = python / system.library, python / system.extensions, packages
    listing.write_text("".join(f"{os.path.relpath(one, listing.parent)}\n" for one in places))
    sections = (f"\n\n{'=' * 79}\n{name}\n\n{text}" for name, text in sorted(licences.items()))
    (folder / "THIRD-PARTY.txt").write_text(_NOTICE + "".join(sections), "utf-8-sig")
    shutil.copy(ROOT / "LICENSE", folder / "LICENSE.txt")


def _install_python(system: System, python: Path) -> dict[str, str]:
    """Returns the licences of its parts."""
    run(
        *("micromamba", "create", "--quiet", "--yes", "--always-copy", "--prefix", python),
        *("--platform", system.conda, "--channel", "conda-forge", "--no-pyc", *_CONDA),
        *(_XCB if system is LINUX else ()),
    )
    licences = {}
    for record in (python / "conda-meta").glob("*.json"):
        about = json.loads(record.read_text("utf-8"))
        files = Path(about["extracted_package_dir"], "info", "licenses").rglob("*")
        licences[f"{about['name']} {about['version']}"] = _texts(about["license"], list(files))
    if system is WINDOWS:
        remove(python, "lib bin Library/bin/t[ck]* Library/bin/api-*")
        for library in (python / "Library" / "bin").glob("*.dll"):
            if not (python / library.name).exists():
                library.rename(python / "DLLs" / library.name)
        # `_wmi` only refines the version of Windows, and can hang while it asks.
        remove(python, "Library Scripts Tools libs DLLs/_tkinter* DLLs/_test* DLLs/_wmi* **/*.pdb")
    else:
        remove(
            python, "bin/[!p]* bin/pip* bin/pydoc* bin/*-config lib/*t[ck]* lib/*.a lib/lib*san*"
        )
        remove(python, "man sbin *-linux-gnu compiler_compat lib/pkgconfig lib/cmake lib/icu")
    remove(python, "conda-meta include share etc")
    remove(python / system.library, "site-packages test idlelib tkinter turtle* ensurepip lib2to3")
    return licences


def _install_packages(system: System, packages: Path) -> None:
    uv, scratch = os.environ["UV"], packages.with_name("wheel")
    target = "--python-platform", system.wheels, "--python-version", PYTHON
    pinned = run(
        *(uv, "pip", "compile", "--quiet", "--no-header", "--no-annotate", *target),
        *("--constraint", "constraints.txt", "pyproject.toml"),
    ).split()
    wanted = [one for one in pinned if one.partition("==")[0] not in NEVER_IMPORTED]
    if system is LINUX:  # the Windows wheel has no GPU code
        wanted = [re.sub("^tensorflow==", "tensorflow-cpu==", one) for one in wanted]
    # By way of an sdist, so that no file is left over from an earlier build.
    run(uv, "build", "--quiet", "--out-dir", scratch)
    run(
        *(uv, "pip", "install", "--quiet", "--no-deps", "--only-binary", ":all:", *target),
        *("--link-mode", "copy", "--target", packages, *wanted, *scratch.glob("*.whl")),
    )
    shutil.rmtree(scratch)


def _package_licences(packages: Path) -> dict[str, str]:
    licences = {}
    for one in distributions(path=[str(packages)]):
        named = (
            packages / file
            for file in one.files or ()
            if re.match(r"licen[cs]e|copying|notice|third.party|l?gpl", file.name, re.IGNORECASE)
            and file.suffix != ".py"
            and "include" not in file.parts
        )
        kind = one.metadata.json.get("license_expression") or one.metadata.json.get("license", "")
        licences[f"{one.name} {one.version}"] = _texts(str(kind), list(named))
    # PySide6's wheels name their licence, but do not hold it.
    common = [Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3")]
    return licences | {"GNU licences": _texts("For Qt, PySide6 and FFmpeg", common)}


def _texts(kind: str, files: list[Path]) -> str:
    texts = (file.read_text("utf-8", "replace") for file in files if file.is_file())
    return "\n\n".join(dict.fromkeys([kind, *texts]))
