"""Which birds the range model allows in each clip, by its site and week."""

import numpy as np

from birdcore.project.clip_table import ClipTable
from birdcore.species.ranges import weeks_of

UNKNOWN = -1


class Expected:
    def __init__(self, clips: ClipTable) -> None:
        project = clips.project
        self._place_of_clip = np.zeros(len(clips), np.int32)
        self._table = np.full((1, 1), UNKNOWN, np.int8)
        positions = {site.id: site.position for site in project.sites.located()}
        if not any(positions.values()) or (ranges := project.sounds.ranges()) is None:
            return
        starts = np.flatnonzero(np.diff(clips.recording_id, prepend=-1))
        codes = clips.site_id[starts].astype(np.int64) * 64 + weeks_of(clips.local[starts]) + 1
        codes, place_of_recording = np.unique(codes, return_inverse=True)
        places = {
            number: (*position, code % 64 - 1)
            for number, code in enumerate(codes.tolist())
            if (position := positions.get(code // 64))
        }
        # The range model knows only birds: it expects no frog anywhere.
        sounds = project.sounds.known().by_id
        birds = {one: sound.name for one, sound in sounds.items() if sound.is_bird}
        self._table = np.full((len(codes), max(birds, default=0) + 2), UNKNOWN, np.int8)
        answers = ranges.expected(list(places.values()), birds.values())
        self._table[np.ix_(list(places), list(birds))] = answers
        lengths = np.diff(starts, append=len(clips))
        self._place_of_clip = np.repeat(place_of_recording.astype(np.int32), lengths)

    def anywhere(self) -> list[int]:
        """The ids of the birds that are expected in some clip."""
        return np.flatnonzero((self._table == 1).any(axis=0)).tolist()

    def of(self, rows: np.ndarray | int, sound_ids: np.ndarray) -> np.ndarray:
        """1 if the sound is expected in the week in which the recording began, 0 if not."""
        last = self._table.shape[1] - 1
        return self._table[self._place_of_clip[rows], np.minimum(sound_ids, last)]
