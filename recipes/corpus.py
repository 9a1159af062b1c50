"""A folder of labelled clips: `labels.csv`, and `<datasetid>/<itemid>.ogg` for each of its rows.

`events.csv`, if there is one, has the times of calls.
"""

import csv
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from birdcore.training.scenes.sounds import SPEED_SHARES, UNNAMED, Sound, version_of

# Of the groups: shipped models are calibrated and judged on these, and not trained on them.
HELD_OUT_SHARE = 0.1
LABELLED_BY_BIRDNET = "chorusing"  # its licence does not allow shipping what is learnt from that
_CALL_MARGIN = 0.04  # seconds, so that the briefest call covers whole frames


@dataclass(frozen=True)
class CorpusClip:
    path: Path
    source: str
    has_bird: bool
    group: str  # the original recording, day, species or speaker
    sound: str
    calls: tuple[tuple[float, float], ...] = ()  # in seconds, if people have marked them all

    def read(self) -> tuple[np.ndarray, int]:
        samples, rate = soundfile.read(self.path, dtype="float32", always_2d=True)
        return samples[:, 0], rate

    def in_share(self, share: float) -> bool:
        """Whether the clip's group is among a fixed, arbitrary `share` of all groups."""
        return zlib.crc32(f"{self.source}/{self.group}".encode()) % 1000 < share * 1000


def _calls(path: Path) -> dict[str, list[tuple[float, float]]]:
    calls = defaultdict(list)
    if path.exists():
        with path.open(encoding="utf-8-sig", newline="") as table:
            for row in csv.DictReader(table):
                if row["kind"] in ("bird", "unknown"):
                    calls[row["itemid"]].append((float(row["start"]), float(row["end"])))
    return calls


def read_corpus(folder: Path) -> list[CorpusClip]:
    calls = _calls(folder / "events.csv")
    with (folder / "labels.csv").open(encoding="utf-8-sig", newline="") as table:
        return [
            CorpusClip(
                folder / row["datasetid"] / f"{row['itemid']}.ogg",
                row["datasetid"],
                row["hasbird"] == "1",
                row["group"],
                row["sound"],
                tuple(calls[row["itemid"]]) if row["hasbird"] == "1" else (),
            )
            for row in csv.DictReader(table)
        ]


def _without_padding(samples: np.ndarray) -> np.ndarray:
    sounding = np.flatnonzero(np.abs(samples) > 1e-4 * np.abs(samples).max())
    return samples[sounding[0] : sounding[-1] + 1] if len(sounding) else samples


def real_sounds(clips: list[CorpusClip]) -> list[Sound]:
    # A name that covers much of a source, such as "bird", says nothing about kind.
    per_source = Counter(clip.source for clip in clips)
    named = Counter((clip.source, clip.sound) for clip in clips)
    vague = {source for (source, _), count in named.items() if count > per_source[source] / 3}
    kinds = {name: number for number, name in enumerate(n for n in named if n[0] not in vague)}
    sounds = []
    for clip in clips:
        samples, rate = clip.read()
        calling = np.zeros(len(samples), bool) if clip.calls else None
        if calling is None:
            samples = _without_padding(samples)
        else:
            for start, end in clip.calls:
                calling[
                    max(round((start - _CALL_MARGIN) * rate), 0) : round(
                        (end + _CALL_MARGIN) * rate
                    )
                ] = True
        # Misstating the rate changes speed and pitch together, without resampling.
        versions = tuple(
            version_of(samples, rate * speed, calling=calling) for speed in SPEED_SHARES
        )
        kind = kinds.get((clip.source, clip.sound), UNNAMED)
        speech = clip.sound == "speech"
        sounds.append(Sound(versions, clip.has_bird, clip.source, clip.group, kind, speech))
    return sounds
