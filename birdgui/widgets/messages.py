"""Labels, tooltips and message boxes that never take a user's text for markup."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLabel, QMessageBox, QPushButton, QWidget

from birdgui.failures import explain, is_expected, log_file
from birdgui.widgets.theme import AnyWidget, styled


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


def show_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(log_file().parent))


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


def button(text: str, action: Callable[[], object], role: str | None = None) -> QPushButton:
    """One that Return does not press."""
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: action())
    return styled(made, role) if role else made
