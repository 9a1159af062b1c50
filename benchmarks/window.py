"""How quickly the real window answers. It takes about three minutes.

It draws off screen; set QT_QPA_PLATFORM (xcb, windows or cocoa) to watch it on a display.
`benchmarks.scoring` compares scoring from the window with `birdcore score`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.home import private_folders
from benchmarks.projects import RATE, made_up_project
from benchmarks.recordings import write_audio
from benchmarks.table import print_table
from birdcore.project.project import Project

LINKS_TO_A_FILE = 1000  # NTFS allows no more


def run_scene(scene: str, project: Path, presses: int = 0) -> list[str]:
    return subprocess.run(
        [sys.executable, "-m", "benchmarks.window_scenes", scene, str(project), str(presses)],
        env={"QT_QPA_PLATFORM": "offscreen", **os.environ, **private_folders(project.parent)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()


def launch(project: Path, what: str) -> list[str]:
    def once() -> float:
        began = time.time()
        return float(run_scene("launch", project)[0]) - began

    median = sorted(once() for _ in range(3))[1]
    return [f"Launch to first clip drawn, {what}", f"{median:.2f} s", "2 s"]


def large_project(folder: Path, recordings: int) -> Path:
    """Its audio is hard links to a few files, so that it can be drawn and rescanned."""
    with made_up_project(
        folder / "large", recordings=recordings, clips_each=10, sites=20, labels=recordings // 10
    ) as project:
        listed = project.recordings.all()
        for number, recording in enumerate(listed):
            if number % LINKS_TO_A_FILE == 0:
                original = write_audio(folder / f"original-{number}.wav", 100, RATE)
                os.utime(original, ns=(0, recording.mtime_ns))
            recording.path.parent.mkdir(parents=True, exist_ok=True)
            recording.path.hardlink_to(original)
        project.database.change("UPDATE recordings SET size = ?", original.stat().st_size)
    rows = (f"{recording.path},10,20,bird\n" for recording in listed)
    (folder / "labels.csv").write_text("path,start,end,label\n" + "".join(rows), encoding="utf-8")
    return project.folder


def rows(folder: Path, *, quick: bool) -> Iterator[list[str]]:
    files, seconds, presses, recordings = (4, 200, 20, 2000) if quick else (12, 600, 100, 100_000)
    for number in range(files):
        write_audio(folder / "audio" / f"{number}.wav", seconds, RATE, seed=number)
    Project.create(folder / "survey").close()
    yield from map(json.loads, run_scene("survey", folder / "survey", presses))
    yield launch(folder / "survey", f"{files * seconds // 10:,} clips")
    large = large_project(folder, recordings)
    yield launch(large, f"{recordings * 10:,} clips")
    yield from map(json.loads, run_scene("large", large, presses))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small inputs, to see that it runs")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder:
        print_table(rows(Path(folder), quick=quick))


if __name__ == "__main__":
    main()
