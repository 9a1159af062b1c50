"""A folder of labelled clips: `labels.csv`, and `<datasetid>/<itemid>.ogg` for each of its rows."""

import csv
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

# Of the groups: shipped models are calibrated and judged on these, and not trained on them.
HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class CorpusClip:
    path: Path
    source: str
    has_bird: bool
    group: str  # the original recording, day, species or speaker
    sound: str

    def read(self) -> tuple[np.ndarray, int]:
        samples, rate = soundfile.read(self.path, dtype="float32", always_2d=True)
        return samples[:, 0], rate

    def in_share(self, share: float) -> bool:
        """Whether the clip's group is among a fixed, arbitrary `share` of all groups."""
        return zlib.crc32(f"{self.source}/{self.group}".encode()) % 1000 < share * 1000


def read_corpus(folder: Path) -> list[CorpusClip]:
    with (folder / "labels.csv").open(encoding="utf-8-sig", newline="") as table:
        return [
            CorpusClip(
                folder / row["datasetid"] / f"{row['itemid']}.ogg",
                row["datasetid"],
                row["hasbird"] == "1",
                row["group"],
                row["sound"],
            )
            for row in csv.DictReader(table)
        ]
