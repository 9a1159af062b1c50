"""The embeddings that heads learn from, and are tried on."""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np

from birdcore.detection.head import Head, Stack
from birdcore.errors import BirdcoreError
from birdcore.logits import sigmoid
from birdcore.progress import Progress
from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.heard import ClipWindows, rows_of_parts, windows_of_clips
from birdcore.project.species.embeddings import Embeddings
from birdcore.project.storage.columns import expand_ranges
from birdcore.species.learning import Rehearsal, Space
from birdcore.species.windows import CLIPS_A_PART
from birdcore.workflows.retrain.labels import spread
from birdcore.workflows.species.naming import name_project

_MOST_CLIPS, _MOST_PARTS = 15_000, 2000  # in the sample of the project
_CLIPS_FOR_THE_SPACE = 2000
_BLOCK = 1024


class Material:
    """The windows of the labelled clips, and of a sample of the whole project."""

    def __init__(self, index: ClipIndex, clip_ids: np.ndarray, progress: Progress) -> None:
        self.index, self.labelled_rows = index, index.rows(clip_ids)
        self._analyse_labelled(progress)
        self.labelled = windows_of_clips(index, self.labelled_rows)
        first_rows, counts = rows_of_parts(index, index.project.named.places())
        most = min(_MOST_PARTS, int(_MOST_CLIPS * len(counts) / max(counts.sum(), 1)))
        parts = spread(np.arange(len(counts)), most)
        self.sample_rows = np.sort(expand_ranges(first_rows[parts], counts[parts]))
        self.sample = windows_of_clips(index, self.sample_rows)
        if not len(self.labelled.clip):
            raise BirdcoreError(
                "The labelled clips have not been analysed. Name the species first."
            )
        self._few = np.isin(
            self.sample.clip, spread(np.unique(self.sample.clip), _CLIPS_FOR_THE_SPACE)
        )
        self.space = Space(self.sample.embeddings.only(self._few).values)
        self.placed = self.space.place(self.labelled.embeddings.values)

    def logits(
        self, heads: Sequence[Head], threads: Executor
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each head: of the labelled windows, and of the sample's."""
        columns = {head: column for column, head in enumerate(dict.fromkeys(heads))}
        stack = Stack(list(columns))

        def of(rows: Embeddings) -> np.ndarray:
            blocks = (rows.only(slice(at, at + _BLOCK)) for at in range(0, len(rows.scale), _BLOCK))
            return np.hstack(
                list(threads.map(lambda one: stack.finish(one.times(stack.weights)).T, blocks))
            )

        labelled, sample = of(self.labelled.embeddings), of(self.sample.embeddings)
        return [(labelled[columns[head]], sample[columns[head]]) for head in heads]

    def rehearsal(self, logits: np.ndarray) -> Rehearsal:
        """Of these logits for the sample's clips, where they are not NaN."""
        few = self._few & ~np.isnan(logits[self.sample.clip])
        windows = self.sample._replace(clip=self.sample.clip[few])
        placed = self.space.place(windows.means(self.sample.embeddings.only(few).values))
        return Rehearsal(placed, sigmoid(logits[np.unique(windows.clip)]))

    def boxed(
        self, windows: ClipWindows, rows: np.ndarray, boxes: list[Box], seconds: int
    ) -> np.ndarray:
        """Which of the windows of these clips hold half of a box, or are half filled by one."""
        owners, boxed = (
            self.index.recording_id[rows][windows.clip],
            np.zeros(len(windows.clip), bool),
        )
        for box in boxes:
            own = slice(*owners.searchsorted([box.recording_id, box.recording_id + 1]))
            starts = windows.start[own]
            shared = np.minimum(starts + seconds, box.end) - np.maximum(starts, box.start)
            boxed[own] |= shared >= min(box.end - box.start, seconds) / 2
        return boxed

    def _analyse_labelled(self, progress: Progress) -> None:
        index = self.index
        rows = self.labelled_rows[index.heard.classifier_id[self.labelled_rows] <= 0]
        if len(rows) and index.project.sounds.model(look_at_source=True):
            owners = index.recording_id[rows]
            parts = (rows - index.spans_of(owners)[0]) // CLIPS_A_PART
            wanted = set(zip(owners.tolist(), parts.tolist(), strict=True))
            name_project(index.project, only=wanted, thorough=False, progress=progress)
            index.refresh()
