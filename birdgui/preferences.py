"""What the window remembers about its user, across projects."""

from typing import Generic, TypeVar, cast

from platformdirs import user_config_path
from PySide6.QtCore import QByteArray, QObject, QSettings, Signal

Value = TypeVar("Value")


class Remembered(Generic[Value]):
    """An attribute of `Preferences` that is kept in the settings file."""

    def __init__(self, default: Value) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, preferences: "Preferences", owner: type) -> Value:
        return cast(Value, preferences.file.value(self._name, self._default, type(self._default)))

    def __set__(self, preferences: "Preferences", value: Value) -> None:
        if value != getattr(preferences, self._name):
            preferences.file.setValue(self._name, value)
            preferences.changed.emit(self._name)


class Preferences(QObject):
    changed = Signal(str)  # the attribute's name

    theme = Remembered("system")
    geometry = Remembered(QByteArray())
    recent_projects = Remembered("[]")  # JSON
    forgotten_projects = Remembered("[]")
    annotator = Remembered("")
    blind = Remembered(False)

    colour_map = Remembered("magma")
    contrast = Remembered(0)
    model_view = Remembered(False)
    mel_axis = Remembered(True)
    fft_size = Remembered(0)  # 0 suits it to the recording's rate
    low_hz = Remembered(0)
    high_hz = Remembered(12_000)

    autoplay = Remembered(False)
    loop = Remembered(False)
    automatic_gain = Remembered(True)
    speed = Remembered(1.0)
    channel = Remembered(0)  # from 1; 0 is whichever suits the clip

    species_language = Remembered("")  # the model's own
    clip_columns = Remembered("")  # "chosen", and then their titles; until then, what fits
    grid_tiles = Remembered(24)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        path = user_config_path("BirdGUI", appauthor=False) / "window.ini"
        self.file = QSettings(str(path), QSettings.Format.IniFormat, self)
