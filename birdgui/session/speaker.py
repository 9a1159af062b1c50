"""The computer's sound output. Imported on first play: QtMultimedia is slow to load."""

import time

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject
from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices, QtAudio

from birdcore.errors import BirdcoreError

NO_DEVICE = "No sound device was found. Connect speakers or headphones, then press Play again."
BUFFER_SECONDS = 0.5  # longer than any stall of the window
_DRAIN_SECONDS = 0.1
REFUSED = "The sound device would not play. Check the system's sound settings, then try again."


class Speaker(QObject):
    """Plays mono int16 samples on whichever device is the default at that moment."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._sink: QAudioSink | None = None
        self._busy_at = 0.0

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
        self._sink.setBufferSize(round(2 * rate * BUFFER_SECONDS))
        self._input, self._unsent, self._given, self._rate = (
            self._sink.start(),
            bytearray(),
            0,
            rate,
        )
        if self._input is None or self._sink.error() == QtAudio.Error.OpenError:
            self.stop()
            raise BirdcoreError(REFUSED)
        self.add(samples)

    def add(self, samples: NDArray[np.int16]) -> None:
        """To follow what has been given, without a gap."""
        self._unsent += samples.tobytes()
        self._given += len(samples)
        self._busy_at = time.monotonic()
        self._feed()

    def _feed(self) -> None:
        if self._sink and self._unsent and (room := self._sink.bytesFree() // 2 * 2):
            del self._unsent[: max(self._input.write(bytes(self._unsent[:room])), 0)]

    def seconds_played(self) -> float | None:
        """None once the sound has ended, or the device has gone. Ask often: it feeds the device."""
        if self._sink is None or self._sink.state() == QtAudio.State.StoppedState:
            return None
        played, now = self._sink.processedUSecs() / 1e6, time.monotonic()
        if self._unsent or self._sink.state() == QtAudio.State.ActiveState:
            self._busy_at = now
        self._feed()
        # An idle sink has handed its last samples on, but they have yet to be heard.
        return (
            None if now - self._busy_at > _DRAIN_SECONDS else min(played, self._given / self._rate)
        )

    def stop(self) -> None:
        if self._sink:
            self._sink.reset()
            self._sink.deleteLater()
        self._sink = None
