"""Model inputs kept on disk, so that retraining and rescoring need not read the audio again.

Nothing depends on it: a file that is missing, damaged or cannot be written is only a miss.
A file holds a run of clips: their count, each one's length and checksum, then float16 values.
"""

import os
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from birdcore.audio.channels import are_apart
from birdcore.features.settings import FeatureSettings

if TYPE_CHECKING:
    from birdcore.project.project import Project
    from birdcore.project.recording import Recording

CLIPS_A_FILE = 32
DEFAULT_MEGABYTES = 4000
LIMIT_SETTING = "cache_megabytes"

# Scoring fills this much and then stops: were it to evict, a project larger than the cache would
# overwrite every file just before needing it. The rest is for labelled clips.
_SCORING_SHARE = 0.8
_MOST_OF_FREE_SPACE = 0.25
_LARGEST_FILE = 256 * 2**20
_LOCK = threading.Lock()  # not a member, so that a cache can be sent to another process


class FeatureCache:
    """Threads may share one. Clips are named by their place in their recording."""

    def __init__(self, project: "Project", settings: FeatureSettings) -> None:
        self._bands = settings.bands
        self._folder = project.cache_folder / settings.key
        self._prefix = f"{self._folder}{os.sep}"
        self._files = _listing(project.cache_folder, self._folder)
        self._used: float = sum(self._files.values())
        self._limit = project.settings.get(LIMIT_SETTING, DEFAULT_MEGABYTES) * 10**6
        with suppress(OSError):
            room = self._used + shutil.disk_usage(project.folder).free
            self._limit = min(self._limit, room * _MOST_OF_FREE_SPACE)
            self._folder.mkdir(parents=True, exist_ok=True)
        self._evict(self._limit)
        self._evict(self._limit * _SCORING_SHARE / 2, spare=self._prefix)

    def share(self, workers: int) -> "FeatureCache":
        """For one of several scoring workers that cannot see each other's use of the room left."""
        share = copy(self)
        share._files = dict(self._files)
        room = max(self._limit * _SCORING_SHARE - self._used, 0)
        share._used += room * (workers - 1) / workers
        return share

    def run(self, recording: "Recording", clips: range) -> list[np.ndarray] | None:
        """The clips that `keep_run` was given."""
        return self._load(recording, clips.start, "run", range(len(clips)))

    def keep_run(self, recording: "Recording", first: int, inputs: Sequence[np.ndarray]) -> None:
        """`first` is a multiple of `CLIPS_A_FILE`."""
        self._save(self._path(recording, first, "run"), inputs, self._limit * _SCORING_SHARE)

    def clip(self, recording: "Recording", clip: int) -> np.ndarray | None:
        place = clip % CLIPS_A_FILE
        found = self._load(recording, clip - place, "run", range(place, place + 1))
        found = found or self._load(recording, clip, "clip", range(1))
        return found[0] if found else None

    def keep_clip(self, recording: "Recording", clip: int, features: np.ndarray) -> None:
        self._evict(self._limit - 2 * features.nbytes)
        self._save(self._path(recording, clip, "clip"), [features], self._limit)

    def _path(self, recording: "Recording", clip: int, kind: str) -> str:
        return f"{self._prefix}{_stem(recording)}{clip}.{kind}"

    def _load(
        self, recording: "Recording", first: int, kind: str, places: range
    ) -> list[np.ndarray] | None:
        path = self._path(recording, first, kind)
        if path not in self._files:
            return None
        with suppress(OSError, ValueError), open(path, "rb") as file:
            count = min(int.from_bytes(file.read(8), "little"), CLIPS_A_FILE)
            index = np.frombuffer(file.read(16 * count), "<u8").reshape(count, 2).tolist()
            if places.stop > count or sum(size for size, _ in index) > _LARGEST_FILE:
                return None
            file.seek(sum(size for size, _ in index[: places.start]), os.SEEK_CUR)
            inputs = []
            for size, checksum in index[places.start : places.stop]:
                features = np.empty(size // 2, "<f2")
                if not 0 < size == file.readinto(features.data) or _checksum(features) != checksum:
                    return None
                inputs.append(features.reshape(*_layers(recording), -1, self._bands))
            return inputs
        return None

    def _save(self, path: str, inputs: Sequence[np.ndarray], limit: float) -> None:
        size = 8 + sum(16 + features.nbytes for features in inputs)
        with _LOCK:
            replaced = self._files.pop(path, 0)
            fits = self._used - replaced + size <= limit
            self._used += size * fits - replaced
            if fits:
                self._files[path] = size
        with suppress(OSError):
            if replaced:
                Path(path).unlink(missing_ok=True)
            if fits:
                index = [n for one in inputs for n in (one.nbytes, _checksum(one))]
                parts = [np.array([len(inputs), *index], "<u8"), *inputs]
                # Exclusive creation never follows a link. The checksums expose a torn write.
                with open(path, "xb") as file:
                    file.writelines(part.data for part in parts)
                with _LOCK:
                    if path not in self._files:  # evicted while it was being written
                        os.unlink(path)

    def _evict(self, down_to: float, spare: str | None = None) -> None:
        """Other settings' files go first, then the oldest."""
        with _LOCK:
            while self._files and self._used > down_to:
                path = next(iter(self._files))
                if spare and path.startswith(spare):
                    return
                self._used -= self._files.pop(path)
                with suppress(OSError):
                    Path(path).unlink()


def forget_recording(project: "Project", recording: "Recording") -> None:
    for folder in project.cache_folder.glob("*"):
        for first in range(recording.clip_count):
            for kind in ("run", "clip"):
                with suppress(OSError):
                    (folder / f"{_stem(recording)}{first}.{kind}").unlink()


def _layers(recording: "Recording") -> tuple[int, ...]:
    return (recording.channels,) if are_apart(recording.channels) else ()


def _stem(recording: "Recording") -> str:
    # The fingerprint comes from the database, so it is kept from naming another folder.
    content = recording.fingerprint[:8].encode().hex()
    return f"{recording.first_clip}-{content}-{'apart-' * len(_layers(recording))}"


def _checksum(features: np.ndarray) -> int:
    values = features.reshape(-1).view("<u2")
    return int(values[: len(values) // 4 * 4].view("<u8").sum()) ^ len(values)


def _listing(cache: Path, wanted: Path) -> dict[str, int]:
    """The size of each file, in the order in which they may be evicted."""
    files = []
    with suppress(OSError):
        for folder in cache.iterdir():
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name.endswith((".run", ".clip")):
                        status = entry.stat(follow_symlinks=False)
                        files.append(
                            (folder == wanted, status.st_mtime, entry.path, status.st_size)
                        )
    return {path: size for _, _, path, size in sorted(files)}
