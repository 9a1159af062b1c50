"""Recordings sorted into folders named bird and no-bird."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from birdcore.formats.meanings import Meaning, verdict_meaning
from birdcore.formats.records import AudioName, LabelFile, StatedLabel


def read(folder: Path, audio_files: Iterable[Path], target: str) -> LabelFile | None:
    """Label each file under `folder` after the nearest folder that is named as a verdict."""

    @cache
    def verdict(place: Path) -> str | None:
        if _is_sorted_into(place, target):
            return place.name
        return None if place == folder else verdict(place.parent)

    verdicts = [
        StatedLabel(0, AudioName(str(path)), None, text)
        for path in audio_files
        if (text := verdict(path.parent))
    ]
    return LabelFile(folder, "Sorted folders", verdicts) if verdicts else None


def _is_sorted_into(folder: Path, target: str) -> bool:
    """A lone `Birds` is just where someone keeps recordings, and `1` beside `2` is a site."""
    meaning = verdict_meaning(folder.name, target)
    if meaning is None:
        return False
    if meaning is Meaning.ABSENT and target.casefold() in folder.name.casefold():
        return True
    siblings = (path.name for path in folder.parent.iterdir() if path.is_dir())
    meanings = {verdict_meaning(name, target) for name in siblings if not name.startswith(".")}
    has_both = {Meaning.PRESENT, Meaning.ABSENT} <= meanings
    return has_both and (len(folder.name) > 1 or None not in meanings)
