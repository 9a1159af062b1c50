"""Plays a project's first recording, and on from it, through the default sound device."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from birdcore.project.project import Project
from birdgui.preferences import Preferences
from birdgui.session.session import Session
from birdgui.session.watcher import load

if __name__ == "__main__":
    app = QApplication()
    session = Session(load(Project.open(Path(sys.argv[1]))), Preferences())
    first, second = session.project.recordings.all()
    session.player.finished.connect(app.quit)
    session.player.failed.connect(lambda why: (print(why, file=sys.stderr), app.exit(1)))
    session.player.play_on(first, 7, {first: second}.get)
    status = app.exec()
    session.close()
    sys.exit(status)
