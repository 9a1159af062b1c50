"""Run by an installed Python: `main_job.py AUDIO BIRDNET` goes from a folder to its report."""

import importlib
import pkgutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pyarrow
from pyarrow import parquet
from PySide6.QtCore import Qt

import birdcore
import birdgui
from birdcore.project.label import Label
from birdcore.species import store
from birdgui.session.page import Page

CHECKOUT = Path(__file__).resolve().parents[1]


def command(*arguments: object) -> str:
    words = [sys.executable, "-m", "birdcore.cli", *map(str, arguments)]
    return subprocess.check_output(words, encoding="utf-8", stdin=subprocess.DEVNULL)


def import_everything() -> None:
    """So that a library which was trimmed too far shows at once."""
    assert not Path(birdcore.__file__).is_relative_to(CHECKOUT), "this is not an installed copy"
    for package in (birdcore, birdgui):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.startswith("birdcore.training"):
                importlib.import_module(module.name)


def in_the_window(audio: Path) -> Path:
    from benchmarks.window_driver import Driver

    driver = Driver(audio)
    session, workspace = driver.session, driver.window.workspace
    assert workspace
    driver.settle()
    folder = session.project.folder
    command("add", folder, audio, "--species")
    driver.wait(lambda: driver.clip_is_drawn() and session.index.heard.row.size)
    for _ in range(12):
        assert session.clip
        driver.press(Qt.Key.Key_N if session.clip.start_seconds == 30 else Qt.Key.Key_B)
        driver.settle()
    assert (session.index.label != Label.NONE).sum() == 12
    driver.timed(workspace.retraining.start, lambda: not workspace.retraining.job)
    assert workspace.retraining.heading.text().startswith("Training finished")
    for page in Page:
        driver.timed(partial(session.show_page, page), lambda: session.jobs.idle)
    driver.window.close()
    return folder


def on_the_command_line(project: Path, audio: Path) -> None:
    command("train", project, "--epochs", 1, "--folds", 2)
    assert len(command("models", project).splitlines()) >= 4
    (table := audio.with_name("sites.csv")).write_text("site,latitude,longitude\nMarsh,43.6,3.7")
    assert "Europe/Paris" in command("sites", project, "--import", table)
    assert "Cettia cetti" in command("species", project)
    row = {"input": "20240511_050000.wav", "start_time": 0, "end_time": 3, "confidence": 0.9}
    rows = pyarrow.Table.from_pylist([row | {"species_name": "Cettia cetti_Cetti's Warbler"}])
    parquet.write_table(rows, table := audio.with_name("detections.parquet"))
    command("import", project, table)
    command("compare", project, "--site", "Marsh", "--against-site", "Wood")
    command("report", project, "--output", audio.with_name("report"))
    assert "Cetti" in audio.with_name("report").joinpath("report.html").read_text("utf-8")


if __name__ == "__main__":
    recordings, birdnet = map(Path, sys.argv[1:])
    import_everything()
    sys.path.append(str(CHECKOUT))  # for the window's driver
    store.install(birdnet)
    on_the_command_line(in_the_window(recordings), recordings)
    print("The main job ran.")
