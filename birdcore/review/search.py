"""Finding clips by what has been written about them."""

import unicodedata
from functools import cache

import numpy as np

from birdcore.project.project import Project


def clips_tagged(project: Project, text: str) -> np.ndarray:
    """Ids of the clips with `text`, in any letter case, in a tag, box, note or suggestion."""
    wanted = _folded(text.strip())
    matches = cache(lambda written: wanted in _folded(written))
    found = {clip for clip, tags in project.tags.all().items() if any(map(matches, tags))}
    found.update(clip for clip, note in project.notes.all().items() if matches(note))
    boxes = [box for box in project.boxes.all() if matches(box.tag)]
    recordings = project.recordings.get_many({box.recording_id for box in boxes})
    for box in boxes:
        found.update(recordings[box.recording_id].clips_between(box.start, box.end))
    return np.union1d(np.array(list(found), np.int64), project.suggestions.clips_with(matches))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
