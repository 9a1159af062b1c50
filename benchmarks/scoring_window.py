"""Prints the seconds that the open window takes to scan and score a folder, given a new project.

Given a species model too, it names the species. Used by `benchmarks.scoring` and `.species`.
"""

import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import QTimer

from birdcore.project.project import Project
from birdcore.species.store import install
from birdgui.app import create_application
from birdgui.shell.window import MainWindow


def main(audio: Path, scratch: Path, species_model: Path | None = None) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for name in ("DATA", "CONFIG", "STATE"):
        os.environ[f"XDG_{name}_HOME"] = str(scratch / name)
    with Project.create(scratch / "project") as project:
        if species_model:
            project.sounds.adopt(install(species_model))
    app, window = create_application(), MainWindow()
    window.show()
    window.open_folders([scratch / "project"])

    def run_until_idle() -> None:
        def check() -> None:
            if window.workspace and not window.session.scoring.job:
                app.exit()

        timer = QTimer(interval=20)
        timer.timeout.connect(check)
        timer.start()
        app.exec()

    run_until_idle()
    began = time.perf_counter()
    window.session.scoring.scan([audio])
    run_until_idle()
    print(time.perf_counter() - began)
    assert not window.session.scoring.paused, "scoring failed"
    window.close()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
