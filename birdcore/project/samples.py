"""Validation samples as they were drawn. `birdcore.results` draws them and estimates from them."""

import json
import time
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from birdcore.project.errors import DamagedProject
from birdcore.project.storage.columns import insert_sql
from birdcore.project.storage.database import Database
from birdcore.project.targets import BIRD, Targets


@dataclass(frozen=True)
class Draw:
    """One drawing, or one enlargement, of a target's sample."""

    id: int
    time: float  # seconds since 1970
    clip_ids: np.ndarray  # in the order given
    strata: np.ndarray
    probabilities: np.ndarray  # of inclusion
    design: dict[str, Any]  # whatever JSON the sampler needs to enlarge and weight it
    frame: bytes  # the same for bulky things, such as every clip's stratum when it was drawn


class Samples:
    def __init__(self, database: Database, targets: Targets) -> None:
        self._database = database
        self._targets = targets

    def add(
        self,
        clip_ids: np.ndarray,
        strata: np.ndarray,
        probabilities: np.ndarray,
        *,
        target: str = BIRD,
        design: dict[str, Any] | None = None,
        frame: bytes = b"",
    ) -> None:
        with self._database.write() as connection:
            draw_id = connection.execute(
                "INSERT INTO draws (target_id, time, design, frame) VALUES (?, ?, ?, ?)",
                (
                    self._targets.stored(target).id,
                    time.time(),
                    json.dumps(design or {}),
                    zlib.compress(frame, 1),
                ),
            ).lastrowid
            connection.executemany(
                insert_sql("sampled_clips", ("draw_id", "clip_id", "stratum", "probability")),
                (
                    (draw_id, int(clip_id), int(stratum), float(probability))
                    for clip_id, stratum, probability in zip(
                        clip_ids, strata, probabilities, strict=True
                    )
                ),
            )

    def draws(self, target: str = BIRD) -> list[Draw]:
        """Oldest first."""
        sql = "SELECT id, time, design, frame FROM draws WHERE target_id = ? ORDER BY id"
        with self._database.read():
            rows = self._database.rows(sql, self._targets.get(target).id)
            return [self._draw(*row) for row in rows]

    def targets(self) -> list[str]:
        """Those that have a sample."""
        sql = "SELECT name FROM targets WHERE id IN (SELECT target_id FROM draws)"
        return [name for (name,) in self._database.rows(sql)]

    def clip_ids(self, target: str = BIRD) -> np.ndarray:
        """Every sampled clip, in the order drawn."""
        rows = self._database.rows(
            "SELECT clip_id FROM sampled_clips JOIN draws ON draws.id = draw_id "
            "WHERE target_id = ? GROUP BY clip_id ORDER BY min(sampled_clips.id)",
            self._targets.get(target).id,
        )
        return np.array(rows, np.int64).reshape(-1)

    def _draw(self, draw_id: int, drawn: float, design: str, frame: bytes) -> Draw:
        sql = (
            "SELECT clip_id, stratum, probability FROM sampled_clips WHERE draw_id = ? ORDER BY id"
        )
        clips, strata, chances = np.array(self._database.rows(sql, draw_id)).reshape(-1, 3).T
        clips, strata = clips.astype(np.int64), strata.astype(np.int64)
        try:
            frame = zlib.decompress(frame)
        except zlib.error as error:
            raise DamagedProject(self._database.folder, "its sample cannot be read") from error
        return Draw(draw_id, drawn, clips, strata, chances, json.loads(design), frame)
