"""Labels, tooltips and message boxes that never take a user's text for markup."""

import html
import logging
from pathlib import Path

from platformdirs import user_log_path
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from birdcore.errors import BirdcoreError
from birdgui.theme import AnyWidget, styled

log = logging.getLogger(__name__)


def plain_label(text: str = "", role: str | None = None, *, wrap: bool = False) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    return styled(label, role) if role else label


def named(widget: AnyWidget, name: str) -> AnyWidget:
    """Give a control the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def tooltip(text: str) -> str:
    """`text` for `setToolTip`, which would otherwise guess whether it is HTML."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def button_text(text: str) -> str:
    """`text` for a button, tab or menu, where a lone & would become an accelerator."""
    return text.replace("&", "&&")


def tell(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    """Show a message without waiting for it to be closed."""
    box = _box(parent, QMessageBox.Icon.Information, title, text)
    box.open()
    return box


def confirm(parent: QWidget | None, title: str, text: str, action: str) -> bool:
    """Ask before doing something; `action` is the verb on the button that agrees."""
    box = _box(parent, QMessageBox.Icon.Question, title, text)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    return box.exec() != QMessageBox.StandardButton.Cancel


def log_file() -> Path:
    return user_log_path("BirdGUI", appauthor=False, ensure_exists=True) / "birdgui.log"


def show_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(log_file().parent))


def is_expected(error: BaseException) -> bool:
    return isinstance(error, BirdcoreError | OSError)


def explain(error: BaseException) -> str:
    """What to tell the user about an error. One that is our fault is also logged."""
    if is_expected(error):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    return (
        "Something went wrong inside BirdGUI. Your labels are saved, and you can go on working.\n\n"
        f"If it happens again, please report it with the log:\n{log_file()}"
    )


def show_failure(parent: QWidget | None, title: str, error: BaseException) -> None:
    """Say why something failed, unless the same words are already on screen."""
    text = explain(error)
    shown = parent.findChildren(QMessageBox) if parent else []
    if any(box.isVisible() and box.text() == text for box in shown):
        return
    box = _box(parent, QMessageBox.Icon.Warning, title, text)
    if not is_expected(error):
        box.addButton("Show the log", QMessageBox.ButtonRole.HelpRole).clicked.connect(show_log)
    box.open()


def _box(parent: QWidget | None, icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    box = QMessageBox(icon, title, "", QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.finished.connect(box.deleteLater)
    return box
