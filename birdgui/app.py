"""The `birdgui` command."""

import argparse
import ctypes
import logging
import signal
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QLoggingCategory
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from birdgui.failures import log_file
from birdgui.shell import garbage
from birdgui.shell.window import MainWindow
from birdgui.widgets import theme

TASKBAR_ID = "BirdGUI.BirdGUI"


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="birdgui", description="Find, check and count bird sound in field recordings."
    )
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="PROJECT | AUDIO_FOLDER",
        help="a project, or a folder of recordings, which gets a project of its own",
    )
    folder = parser.parse_args(arguments).folder
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C quits; every label is already saved
    app = create_application()
    window = MainWindow()
    report_errors_to(window)
    window.show()
    if folder:
        window.open_folders([folder])
    return app.exec()


def create_application() -> QApplication:
    if sys.platform == "win32":  # or the taskbar would show Python's icon, and pin Python
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(TASKBAR_ID)
    app = QApplication(sys.argv[:1])
    QLoggingCategory.setFilterRules(
        "qt.multimedia.*.info=false\nqt.multimedia.symbolsresolver=false"
    )
    app.setApplicationName("BirdGUI")
    app.setDesktopFileName("birdgui")
    app.setWindowIcon(theme.app_icon())
    # Drawing takes the interpreter's lock hundreds of times a frame, and by default would wait
    # 5 ms for a busy worker each time.
    sys.setswitchinterval(0.0002)
    # The matrices are small: BLAS's own threads would only spin on the cores that ours need.
    threadpool_limits(1, user_api="blas")
    garbage.collect_on_this_thread(app)
    return app


def report_errors_to(window: MainWindow) -> None:
    """Log to a file, and turn an uncaught error into a message instead of a dead window."""
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(name)s: %(message)s",
        handlers=[
            RotatingFileHandler(log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        ],
        force=True,
    )

    def show(kind: type, error: BaseException, trace: TracebackType | None) -> None:
        window.failed.emit("BirdGUI", error)

    sys.excepthook = show
