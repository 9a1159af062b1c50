"""A project's recording as audio, provided that the file is still what was scanned."""

from pathlib import Path
from typing import Protocol

from birdcore.audio.errors import UnreadableAudio, disk_errors
from birdcore.audio.fingerprint import fingerprint, sound_fingerprint
from birdcore.audio.reader import Audio, open_audio


class ChangedAudio(UnreadableAudio):
    def __init__(
        self,
        message: str = "The file has changed since it was added. Look for new recordings to take "
        "it in afresh; its labels are kept with the old version.",
    ) -> None:
        super().__init__(message)


class Scanned(Protocol):
    """What `Recording` says about its file."""

    @property
    def path(self) -> Path | str: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def sound(self) -> str | None: ...
    @property
    def size(self) -> int: ...
    @property
    def mtime_ns(self) -> int: ...
    @property
    def rate(self) -> int: ...


def open_recording(recording: Scanned) -> Audio:
    """Raises `UnreadableAudio` rather than pair a label with other sound than it was given for."""
    audio = open_audio(recording.path, rate_hint=recording.rate)
    try:
        with disk_errors():
            status = audio.path.stat()
        untouched = (status.st_size, status.st_mtime_ns) == (recording.size, recording.mtime_ns)
        names = recording.fingerprint, recording.sound
        if not (untouched or fingerprint(audio) in names or sound_fingerprint(audio) in names):
            raise ChangedAudio
        # A FLAC does not say that it is time-expanded, and earlier versions did not look.
        audio.rate = recording.rate
    except UnreadableAudio:
        audio.close()
        raise
    return audio
