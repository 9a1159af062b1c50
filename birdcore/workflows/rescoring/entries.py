"""From windows' scores to the entries that are stored for their clips."""

from collections.abc import Sequence

import numpy as np

from birdcore.logits import log_odds, sigmoid
from birdcore.project.heard import clips_of_windows
from birdcore.project.species.parts import BIRD_HEAD, ENTRY, FLOOR, Places

# A sound is drawn over the windows that reach this, and this share of its best in the clip.
_HEARD, _SHARE_OF_BEST = 0.1, 0.25


class Batch:
    """The entries of some parts, as they are being put together. Windows count through them all."""

    def __init__(self, places: Places, clip_counts: np.ndarray, window_seconds: int) -> None:
        self.clip, self._bit = clips_of_windows(places, clip_counts, window_seconds)
        self._parts = len(clip_counts)
        self._part = np.repeat(np.arange(self._parts), places.windows)
        self._owners, self._entries = np.zeros(0, int), np.zeros(0, ENTRY)

    def keep(self, owners: np.ndarray, entries: np.ndarray) -> None:
        """`owners` has the part that each belongs to."""
        self._owners = np.concatenate([self._owners, owners])
        self._entries = np.concatenate([self._entries.view("u8"), entries.view("u8")]).view(ENTRY)

    def add(self, window: np.ndarray, sound: np.ndarray, score: np.ndarray) -> None:
        keys = (self._part[window] << 24) + (self.clip[window] << 16) + sound
        keys, entry = np.unique(keys, return_inverse=True)
        best = np.full(len(keys), -np.inf, np.float32)
        np.maximum.at(best, entry, score.astype(np.float32))
        heard = score >= np.maximum(best * _SHARE_OF_BEST, np.minimum(best, _HEARD))[entry]
        new = np.zeros(len(keys), ENTRY)
        new["clip"], new["sound"], new["probability"] = keys >> 16 & 0xFF, keys & 0xFFFF, best
        new["windows"] = np.bincount(entry, heard << self._bit[window], len(keys))
        self.keep(keys >> 24, new)

    def replace(self, sound_ids: Sequence[int], logits: np.ndarray) -> None:
        """With a column of windows' logits for each of these sounds; NaN where it is silent."""
        ids = np.array(sound_ids)
        others = ~np.isin(self._entries["sound"], ids)
        self._owners = self._owners[others]
        self._entries = self._entries.view("u8")[others].view(ENTRY)
        least = np.where(ids == BIRD_HEAD, -np.inf, log_odds(np.array(FLOOR))).astype(np.float32)
        window, column = np.divmod(np.flatnonzero(logits >= least), len(ids))
        found, sound = logits[window, column], ids[column]
        self.add(window, sound, np.where(sound == BIRD_HEAD, found, sigmoid(found)))

    def entries(self) -> list[np.ndarray]:
        """For each part: by clip, and the likeliest first."""
        clips = self._owners * 256 + self._entries["clip"]
        order = np.argsort(clips * 2.0 - self._entries["probability"].clip(0, 1), kind="stable")
        ends = np.bincount(self._owners, minlength=self._parts).cumsum()
        return np.split(self._entries.view("u8")[order].view(ENTRY), ends[:-1])
