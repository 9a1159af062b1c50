"""The computer's sound output. Imported on first play: QtMultimedia is slow to load."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QBuffer, QByteArray, QIODevice, QObject
from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices, QtAudio

from birdcore.errors import BirdcoreError

NO_DEVICE = "No sound device was found. Connect speakers or headphones, then press Play again."
REFUSED = "The sound device would not play. Check the system's sound settings, then try again."


class Speaker(QObject):
    """Plays mono int16 samples on whichever device is the default at that moment."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._sink: QAudioSink | None = None

    def rate(self) -> int:
        device = QMediaDevices.defaultAudioOutput()
        if device.isNull():
            raise BirdcoreError(NO_DEVICE)
        return device.preferredFormat().sampleRate()

    def start(self, samples: NDArray[np.int16], rate: int) -> None:
        self.stop()
        layout = QAudioFormat()
        layout.setSampleRate(rate)
        layout.setChannelConfig(QAudioFormat.ChannelConfig.ChannelConfigMono)
        layout.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._sink = QAudioSink(QMediaDevices.defaultAudioOutput(), layout, self)
        source = QBuffer(self._sink)
        source.setData(QByteArray(samples.tobytes()))
        source.open(QIODevice.OpenModeFlag.ReadOnly)
        self._sink.start(source)
        if self._sink.error() == QtAudio.Error.OpenError:
            self.stop()
            raise BirdcoreError(REFUSED)

    def seconds_played(self) -> float | None:
        """None once the sound has ended, or the device has gone."""
        if self._sink is None or self._sink.state() != QtAudio.State.ActiveState:
            return None
        return self._sink.processedUSecs() / 1e6

    def stop(self) -> None:
        if self._sink:
            self._sink.reset()
            self._sink.deleteLater()
        self._sink = None
