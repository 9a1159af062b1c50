"""Menu items, which are also where every shortcut is declared."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from birdgui.preferences import Preferences
from birdgui.widgets.messages import button_text

# A property of numbered commands, so that the sheet of keys has one line for them: "keys|meaning".
ONE_OF_MANY = "one_of_many"


def command(
    menu: QMenu,
    text: str,
    run: Callable[[], object],
    *keys: str | QKeySequence.StandardKey,
    repeats: bool = False,
) -> QAction:
    """Only a command that `repeats` runs again while its key is held down."""
    action = QAction(text, menu)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setShortcutVisibleInContextMenu(True)
    action.setAutoRepeat(repeats)
    action.triggered.connect(lambda: run())
    menu.addAction(action)
    return action


class Switch(QAction):
    """A tick in a menu that stands for a preference having some value."""

    def __init__(
        self, menu: QMenu, text: str, preferences: Preferences, name: str, value: Any = True
    ) -> None:
        super().__init__(text, menu)
        self._preferences, self._name, self._value = preferences, name, value
        self.setCheckable(True)
        self.setAutoRepeat(False)
        self.triggered.connect(self._store)
        preferences.changed.connect(self._follow)
        self._follow(name)
        menu.addAction(self)

    def _store(self, checked: bool) -> None:
        setattr(
            self._preferences,
            self._name,
            self._value if checked or self._value is not True else False,
        )

    def _follow(self, name: str) -> None:
        if name == self._name:
            self.setChecked(getattr(self._preferences, name) == self._value)


def switch(menu: QMenu, text: str, preferences: Preferences, name: str, key: str = "") -> QAction:
    action = Switch(menu, text, preferences, name)
    action.setShortcut(key)
    return action


def submenu(menu: QMenu, title: str) -> QMenu:
    inner = QMenu(title, menu)
    menu.addMenu(inner)
    return inner


def choice(
    menu: QMenu, title: str, preferences: Preferences, name: str, options: Mapping[Any, str]
) -> QMenu:
    inner = submenu(menu, title)
    group = QActionGroup(inner)
    for value, text in options.items():
        group.addAction(Switch(inner, text, preferences, name, value))
    return inner


def list_menu(menu: QMenu, entries: Mapping[Any, str], run: Callable[[Any], object]) -> None:
    """Refill a menu with users' own text."""
    menu.clear()
    for value, text in entries.items():
        command(menu, button_text(text), partial(run, value))
    if not entries:
        menu.addAction("None yet").setEnabled(False)
