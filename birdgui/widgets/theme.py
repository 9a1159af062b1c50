"""Light and dark colours, the style sheet, and icons that follow them.

Widgets ask for a look by role: `styled(button, "primary")`. The roles are those of
`resources/theme/window.qss`. Widgets that paint themselves read `colours()` when painting; those
that keep pens listen to `theme.events.changed`.
"""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QColor, QGuiApplication, QIcon, QPainter, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from birdcore.files import resource

THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}
ICON_PIXELS = 96

AnyWidget = TypeVar("AnyWidget", bound=QWidget)
Decorated = TypeVar("Decorated", bound=QAction | QAbstractButton)


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    raised: str
    hover: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    on_accent: str
    selection: str
    present: str
    absent: str
    unsure: str
    danger: str


LIGHT = Colours(
    window="#f1f3f5",
    panel="#ffffff",
    raised="#f8f9fb",
    hover="#e8ecef",
    border="#d3d9df",
    text="#1b242c",
    muted="#586572",
    faint="#9aa5b0",
    accent="#0b7a75",
    accent_hover="#096661",
    on_accent="#ffffff",
    selection="#d2ebe9",
    present="#15803d",
    absent="#4f5fb5",
    unsure="#a85b00",
    danger="#c02b2b",
)
DARK = Colours(
    window="#14181d",
    panel="#1c2229",
    raised="#262e37",
    hover="#303a45",
    border="#343e49",
    text="#e6ebf0",
    muted="#9ba8b5",
    faint="#64717e",
    accent="#3cc4b7",
    accent_hover="#5ed6ca",
    on_accent="#06211f",
    selection="#1f4548",
    present="#56d185",
    absent="#9aa8f5",
    unsure="#f2b24c",
    danger="#ff8080",
)


class ThemeEvents(QObject):
    changed = Signal()


events = ThemeEvents()


def colours() -> Colours:
    dark = QGuiApplication.palette().color(QPalette.ColorRole.Window).lightnessF() < 0.5
    return DARK if dark else LIGHT


def translucent(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def apply(name: str) -> None:
    """Dress the whole application in one of `THEMES`."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    sheet = Template(resource("theme", "window.qss").read_text(encoding="utf-8")).substitute(
        asdict(chosen), icons=resource("icons").as_posix()
    )
    if sheet == app.styleSheet():
        return
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(_palette(chosen))
    app.setStyleSheet(sheet)
    for window in app.topLevelWidgets():
        for item in window.findChildren(QAction):
            _paint_icon(item)
        for button in window.findChildren(QAbstractButton):
            _paint_icon(button)
    events.changed.emit()


def styled(widget: AnyWidget, role: str) -> AnyWidget:
    """Give a widget a look.

    Labels: title, heading, section, muted, figure, warning, badge. Buttons: primary, flat, link.
    Frames: card, banner.
    """
    if widget.property("role") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
    return widget


def set_icon(item: Decorated, name: str, colour: str = "text") -> Decorated:
    """Show `resources/icons/NAME.svg` in one of the theme's colours, now and after a change."""
    item.setProperty("themed_icon", f"{name} {colour}")
    _paint_icon(item)
    return item


def app_icon() -> QIcon:
    return QIcon(str(resource("icons", "birdgui.svg")))


def _paint_icon(item: QAction | QAbstractButton) -> None:
    if wanted := item.property("themed_icon"):
        name, colour = wanted.split()
        item.setIcon(_tinted(name, getattr(colours(), colour)))


@cache
def _tinted(name: str, colour: str) -> QIcon:
    pixmap = QIcon(str(resource("icons", f"{name}.svg"))).pixmap(ICON_PIXELS)
    with QPainter(pixmap) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(pixmap.rect(), QColor(colour))
    return QIcon(pixmap)


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.raised), QColor(chosen.window))
    for colour, roles in (
        (chosen.panel, (role.Base, role.ToolTipBase)),
        (chosen.raised, (role.AlternateBase,)),
        (chosen.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Link, role.Accent)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette
