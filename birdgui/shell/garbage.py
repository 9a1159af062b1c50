"""Garbage collection on the GUI thread alone: Qt crashes if a worker happens to free a widget."""

import gc

from PySide6.QtCore import QObject, QTimer

COLLECT_EVERY_MS = 500
BULK_OBJECTS = 30_000


def collect_on_this_thread(owner: QObject) -> None:
    gc.disable()
    timer = QTimer(owner, interval=COLLECT_EVERY_MS)
    timer.timeout.connect(_collect_young)
    timer.start()


def collect_everything() -> None:
    """Slow, so only for when much has been let go of, such as a project."""
    gc.unfreeze()
    gc.collect()


def _collect_young() -> None:
    # An import holds millions of rows, which have no cycles and would take seconds to walk.
    young = gc.get_count()[0]
    if young > BULK_OBJECTS:
        gc.freeze()
    elif young > gc.get_threshold()[0]:
        gc.collect(1)
