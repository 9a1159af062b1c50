"""Putting BirdGUI, with its icon, where the desktop lists applications."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QSize, QStandardPaths

from birdcore.errors import BirdcoreError
from birdcore.files import NO_CONSOLE
from birdgui.widgets.theme import app_icon

NAME = "BirdGUI"

_MAKE_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:BIRDGUI_LINK); "
    "$link.TargetPath = $env:BIRDGUI_PYTHON; $link.Arguments = '-m birdgui'; "
    "$link.IconLocation = $env:BIRDGUI_ICON; $link.Save()"
)


def install_launcher() -> Path:
    """Add a launcher for this installation, for this user, and return where it is."""
    install = {"win32": start_menu_shortcut, "darwin": application_bundle}
    try:
        return install.get(sys.platform, desktop_entry)()
    except (OSError, subprocess.CalledProcessError) as error:
        raise BirdcoreError(f"The launcher could not be added: {error}.") from error


def desktop_entry() -> Path:
    icon = _save_icon(user_data_path(NAME, appauthor=False) / "birdgui.png")
    # Escaped once as an argument, and its backslashes again as a value.
    python = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("\\", r"\\").replace("%", "%%")
    entry = user_data_path() / "applications" / "birdgui.desktop"
    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.write_text(
        "[Desktop Entry]\n"
        "Type=Application\n"
        f"Name={NAME}\n"
        "Comment=Find and check bird sound in field recordings\n"
        f'Exec="{python}" -m birdgui %f\n'
        f"Icon={icon}\n"
        "Categories=Science;Biology;\n"
        f"StartupWMClass={NAME}\n",
        encoding="utf-8",
    )
    return entry


def application_bundle() -> Path:
    bundle = Path.home() / "Applications" / f"{NAME}.app"
    icon = _save_icon(bundle / "Contents" / "Resources" / "birdgui.icns")
    program = bundle / "Contents" / "MacOS" / NAME
    program.parent.mkdir(exist_ok=True)
    command = shlex.join([sys.executable, "-m", "birdgui"])
    program.write_text(f"#!/bin/sh\nexec {command}\n", encoding="utf-8")
    program.chmod(0o755)
    facts = {
        "CFBundleName": NAME,
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": NAME,
        "CFBundleIconFile": icon.name,
        # Finder would otherwise start a script, and so Python, as an Intel program.
        "LSRequiresNativeExecution": True,
    }
    (bundle / "Contents" / "Info.plist").write_bytes(plistlib.dumps(facts))
    return bundle


def start_menu_shortcut() -> Path:
    menu = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation)
    shortcut = Path(menu, f"{NAME}.lnk")
    # Paths go through the environment, where they need no quoting.
    paths = {
        "LINK": shortcut,
        "PYTHON": Path(sys.executable).with_name("pythonw.exe"),
        "ICON": _save_icon(user_data_path(NAME, appauthor=False) / "birdgui.ico"),
    }
    subprocess.run(
        ["powershell", "-NoProfile", "-WindowStyle", "Hidden", "-Command", _MAKE_SHORTCUT],
        env=os.environ | {f"BIRDGUI_{name}": str(path) for name, path in paths.items()},
        capture_output=True,
        check=True,
        creationflags=NO_CONSOLE,
    )
    return shortcut


def _save_icon(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not app_icon().pixmap(QSize(256, 256), 1.0).save(str(path)):
        raise OSError(f"{path} cannot be written")
    return path
