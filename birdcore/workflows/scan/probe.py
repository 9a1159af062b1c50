"""What a scan learns about one file."""

import os
from pathlib import Path

from birdcore.audio.errors import UnavailableAudio, UnknownRate, UnreadableAudio
from birdcore.audio.fingerprint import READ_WHOLE, fingerprint
from birdcore.audio.metadata import read_metadata
from birdcore.audio.reader import open_audio
from birdcore.files import folder_prefix
from birdcore.project.recording import NewRecording
from birdcore.project.settings import Memos

# Finding that a long file is silent means reading all of it, which is worth remembering.
_UNUSABLE_MEMO = "large_unusable_files"


class Prober:
    def __init__(self, memos: Memos) -> None:
        self._memos = memos
        self._unusable = memos.get(_UNUSABLE_MEMO, {})

    def probe(
        self, root: Path, path: str, status: os.stat_result, rate_hint: int | None
    ) -> tuple[NewRecording, list[str]]:
        """The recording and its repairs. Raises `UnreadableAudio`."""
        stamp = [status.st_size, status.st_mtime_ns]
        if self._unusable.get(path, [])[:2] == stamp:
            raise UnreadableAudio(self._unusable[path][2])
        try:
            return _probe(root, path, status, rate_hint)
        except (UnavailableAudio, UnknownRate):
            raise
        except UnreadableAudio as error:
            if status.st_size > READ_WHOLE and not path.lower().endswith(".npy"):
                self._unusable[path] = [*stamp, str(error)]
            raise

    def remember_unusable(self) -> None:
        if self._unusable != self._memos.get(_UNUSABLE_MEMO, {}):
            self._memos.set(_UNUSABLE_MEMO, self._unusable)


def _probe(
    root: Path, path: str, status: os.stat_result, rate_hint: int | None
) -> tuple[NewRecording, list[str]]:
    with open_audio(path, rate_hint=rate_hint) as audio:
        audio.require_sound()
        told = read_metadata(audio.path, audio.source.tags)
        latitude, longitude = told.position or (None, None)
        recording = NewRecording(
            root=root,
            relative_path=path[len(folder_prefix(root)) :].replace(os.sep, "/"),
            fingerprint=fingerprint(audio),
            size=status.st_size,
            mtime_ns=status.st_mtime_ns,
            rate=audio.rate,
            frames=audio.frames,
            channels=audio.channels,
            start_time=told.start,
            time_source=told.time_source or None,
            recorder=told.recorder or None,
            latitude=latitude,
            longitude=longitude,
            sound_frames=audio.sound_frames(),
            stored_seconds=audio.recorded_seconds(),
        )
        return recording, sorted(audio.repairs)
