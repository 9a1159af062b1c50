import configparser
import plistlib
import shlex
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from birdcore.errors import BirdcoreError
from birdgui.shell import launcher

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems have no XDG folders")


@linux_only
def test_the_menu_entry_starts_this_installation_and_has_an_icon(qapp, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/opt/my birds/100%/python")
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(launcher.install_launcher(), encoding="utf-8")
    fields = entry["Desktop Entry"]
    assert shlex.split(fields["Exec"]) == ["/opt/my birds/100%%/python", "-m", "birdgui", "%f"]
    assert QImage(fields["Icon"]).width() == 256


@linux_only
def test_a_launcher_that_cannot_be_written_says_so(qapp, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "file"))
    with pytest.raises(BirdcoreError, match="could not be added"):
        launcher.install_launcher()


def test_the_mac_bundle_names_a_program_and_an_icon_that_it_holds(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    contents = launcher.application_bundle() / "Contents"
    facts = plistlib.loads((contents / "Info.plist").read_bytes())
    assert "-m birdgui" in (contents / "MacOS" / facts["CFBundleExecutable"]).read_text()
    assert not QImage(str(contents / "Resources" / facts["CFBundleIconFile"])).isNull()
