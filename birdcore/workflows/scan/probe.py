"""What a scan learns about one file."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from birdcore.audio.errors import UnavailableAudio, UnknownRate, UnreadableAudio
from birdcore.audio.fingerprint import (
    EXCERPT_OF,
    READ_WHOLE,
    fingerprint,
    needs_decoding,
    sound_fingerprint,
)
from birdcore.audio.metadata import read_metadata
from birdcore.audio.reader import PARTLY_SILENT, open_audio
from birdcore.files import folder_prefix
from birdcore.project.problems import ProblemKind
from birdcore.project.recording import NewRecording
from birdcore.project.settings import Memos
from birdcore.project.zones import clock_seconds

# Finding that a long file is silent means reading all of it, which is worth remembering.
_UNUSABLE_MEMO = "large_unusable_files"


class Found(NamedTuple):
    recording: NewRecording
    problems: dict[ProblemKind, str]
    cut_from: str  # the fingerprint of the recording from which BirdGUI exported it


class Prober:
    def __init__(self, memos: Memos) -> None:
        self._memos = memos
        self._unusable = memos.get(_UNUSABLE_MEMO, {})

    def probe(self, root: Path, path: str, status: os.stat_result, rate_hint: int | None) -> Found:
        """Raises `UnreadableAudio`."""
        stamp = [status.st_size, status.st_mtime_ns]
        if self._unusable.get(path, [])[:2] == stamp:
            raise UnreadableAudio(self._unusable[path][2])
        try:
            return read_file(root, path, status, rate_hint)
        except (UnavailableAudio, UnknownRate):
            raise
        except UnreadableAudio as error:
            if status.st_size > READ_WHOLE and not path.lower().endswith(".npy"):
                self._unusable[path] = [*stamp, str(error)]
            raise

    def remember_unusable(self) -> None:
        if self._unusable != self._memos.get(_UNUSABLE_MEMO, {}):
            self._memos.set(_UNUSABLE_MEMO, self._unusable)


def read_file(root: Path, path: str, status: os.stat_result, rate_hint: int | None) -> Found:
    with open_audio(path, rate_hint=rate_hint) as audio:
        audio.require_sound()
        told, name = read_metadata(audio.path, audio.source.tags), fingerprint(audio)
        latitude, longitude = told.position or (None, None)
        recording = NewRecording(
            root=root,
            relative_path=path[len(folder_prefix(root)) :].replace(os.sep, "/"),
            fingerprint=name,
            sound=None if needs_decoding(audio) else name,
            size=status.st_size,
            mtime_ns=status.st_mtime_ns,
            rate=audio.rate,
            frames=audio.frames,
            channels=audio.channels,
            start_time=told.start,
            time_source=told.time_source or None,
            unset_clock=clock_seconds(told.unset_start) if told.unset_start else None,
            recorder=told.recorder or None,
            latitude=latitude,
            longitude=longitude,
            sound_frames=audio.sound_frames(),
            stored_seconds=audio.recorded_seconds(),
            is_placed=False,
        )
        problems = {
            ProblemKind.REPAIRED: " ".join(sorted(audio.repairs)),
            ProblemKind.SILENT: PARTLY_SILENT * (recording.sound_frames != recording.frames),
            ProblemKind.TIME: told.doubt,
        }
        comment = audio.source.tags.get(b"ICMT", b"").decode(errors="replace").strip("\0")
        cut_from = comment.partition(EXCERPT_OF)[2]
        return Found(recording, {kind: why for kind, why in problems.items() if why}, cut_from)


def decoded(file: NewRecording) -> NewRecording:
    """With its `sound`, unless it is too damaged to have one."""
    if file.sound is None:
        with suppress(UnreadableAudio), open_audio(file.path, rate_hint=file.rate) as audio:
            return replace(file, sound=sound_fingerprint(audio))
    return replace(file, sound=file.sound or file.fingerprint)
