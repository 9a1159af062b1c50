"""Installing a package, driving the main job in it, and taking it away again."""

import os
import shutil
import subprocess
from pathlib import Path

from bundle import PYTHON, ROOT

from benchmarks import birdnet
from benchmarks.home import private_folders
from benchmarks.recordings import write_audio
from tests.support.species import write_birds

SHARED = ROOT.parent / "shared"
MAIN_JOB = ROOT / "packaging" / "main_job.py"


def try_linux(archive: Path, scratch: Path) -> None:
    (place := scratch / "any folder é").mkdir()
    _run("tar", "-xf", archive, "-C", place)
    os.environ.update(private_folders(scratch))
    _run(place / "BirdGUI" / "birdcore", "--version")
    python = place / "BirdGUI" / "python" / "bin" / f"python{PYTHON}"
    _run("xvfb-run", "-a", python, MAIN_JOB, _survey(scratch), birdnet.folder())


def try_windows(installer: Path, scratch: Path) -> None:
    """Under Wine, which `../shared/wine.sh setup` prepares."""
    wine = "xvfb-run", "-a", "bash", SHARED / "wine.sh", "run"
    work = Path(os.environ.get("WINE_WORK", Path.home() / ".cache" / "birdgui-wine"))
    [user] = (one for one in (work / "prefix/drive_c/users").iterdir() if one.name != "Public")
    installed, data = user / "AppData/Local/Programs/BirdGUI", user / "AppData/Local/BirdGUI"
    shortcut = user / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/BirdGUI.lnk"
    shutil.rmtree(data, ignore_errors=True)

    _run(*wine, installer, "/S")
    assert shortcut.is_file(), "there is no Start menu entry"
    _run(*wine, "cmd", "/c", _in_wine(installed / "bin" / "birdcore.cmd"), "--version")
    job = MAIN_JOB, _survey(scratch), birdnet.folder()
    _run(*wine, installed / "python" / "python.exe", *map(_in_wine, job))
    stored = _contents(data / "projects")

    (stale := installed / "python" / "of-an-older-version").touch()
    _run(*wine, installer, "/S")
    assert not stale.exists() and _contents(data / "projects") == stored, "the upgrade went wrong"

    _run(*wine, installed / "Uninstall.exe", "/S", f"_?={_in_wine(installed)}")
    assert [one.name for one in installed.iterdir()] == ["Uninstall.exe"], "files were left"
    assert stored and _contents(data / "projects") == stored and not shortcut.exists()


def _survey(scratch: Path) -> Path:
    audio = write_birds(SHARED, scratch / "Survey é")
    write_audio(audio / "Wood" / "20240512_050000.mp3", 10, 44_100)
    return audio


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def _in_wine(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
