"""Which recording a label file means, when its paths come from another machine or are bare ids."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from birdcore.audio.discovery import SUFFIXES
from birdcore.formats.records import AudioName
from birdcore.project.recording import Recording, State

AUDIO_SUFFIX = re.compile(f"({'|'.join(map(re.escape, SUFFIXES))})$", re.IGNORECASE)

_AWKWARD = re.compile(r'[\s<>:"|?*\x00-\x1f]')
_STARTS_WITH_ID = re.compile(r"\d+_[a-z]")
_NUMBER = re.compile(r"0*(\d+)(\.0)?")

Item = TypeVar("Item")


class Match(NamedTuple):
    candidates: Sequence[Recording]  # several if the name is ambiguous
    shared_folders: int = 0
    other_folder: str = ""  # the first of the name's folders that the candidates are not in
    elsewhere: bool = False  # that folder is another one of the project's


class _Place(NamedTuple):
    recording: Recording
    parts: list[str]  # the file's name first, then its folders outwards


class _Tail:
    """Recordings whose paths end alike. Split lazily: a survey repeats a name at every site."""

    def __init__(self, places: list[_Place], depth: int = 0) -> None:
        self.places = places
        self.depth = depth

    @cached_property
    def recordings(self) -> list[Recording]:
        return list({place.recording.id: place.recording for place in self.places}.values())

    @cached_property
    def ending_here(self) -> list[Recording]:
        return [place.recording for place in self.places if len(place.parts) == self.depth + 1]

    @cached_property
    def longer(self) -> dict[Hashable, "_Tail"]:
        depth = self.depth + 1
        deeper = (place for place in self.places if len(place.parts) > depth)
        groups = _grouped(deeper, lambda place: place.parts[depth])
        return {folder: _Tail(places, depth) for folder, places in groups.items()}


class Matcher:
    def __init__(self, recordings: Iterable[Recording]) -> None:
        self._recordings = {one.id: one for one in recordings}
        current = (one for one in self._recordings.values() if one.state != State.CHANGED)
        self._by_path = {one.path_text: one for one in current}

    def match(self, name: AudioName) -> Match:
        """The recordings that share the longest end of the path, whatever its case or slashes."""
        exact = self._by_path.get(name.path)
        if exact and name.fingerprint in ("", exact.fingerprint, exact.sound):
            return Match([self._standing_for(exact)], name.path.count(os.sep))
        file, *folders = _parts(name.path) or [""]
        if name.fingerprint:
            same_audio = self._by_fingerprint.get(name.fingerprint)
            tail = same_audio and same_audio.longer.get(file, same_audio)
        else:
            tail = self._by_stem.get(_stem(file)) or self._by_number.get(_number(_stem(file)))
            tail = tail or (self._by_id.get(file) if file.isdecimal() and len(file) > 3 else None)
        if not tail:
            return Match([])
        shared = 0
        while shared < len(folders) and (longer := tail.longer.get(folders[shared])):
            tail, shared = longer, shared + 1
        other_folder = "" if name.fingerprint or shared == len(folders) else folders[shared]
        is_whole_path = shared == len(folders) and name.path.startswith("/")
        recordings = (is_whole_path and tail.ending_here) or tail.recordings
        # Recorders on one schedule make the same file names at every site.
        elsewhere = not shared and other_folder in self._folders
        elsewhere = elsewhere and other_folder not in tail.places[0].parts
        return Match(_spelt_most_alike(name, recordings), shared, other_folder, elsewhere)

    def close(self) -> None:
        """Free the tables an entry at a time: all at once would hold up the window's thread."""
        for table in vars(self).values():
            while table:
                table.popitem() if isinstance(table, dict) else table.pop()

    def _standing_for(self, one: Recording) -> Recording:
        """A copy's name stands for its original."""
        return self._recordings.get(one.original_id or 0, one) if one.state == State.COPY else one

    @cached_property
    def _places(self) -> list[_Place]:
        return [
            _Place(self._standing_for(one), _parts(one.path_text))
            for one in self._recordings.values()
        ]

    @cached_property
    def _current(self) -> list[_Place]:
        return [place for place in self._places if place.recording.state != State.CHANGED]

    @cached_property
    def _folders(self) -> set[str]:
        return {place.parts[1] for place in self._current if len(place.parts) > 1}

    @cached_property
    def _by_stem(self) -> dict[Hashable, _Tail]:
        return _tails(self._current, lambda place: _stem(place.parts[0]))

    @cached_property
    def _by_number(self) -> dict[Hashable, _Tail]:
        numbered = (place for place in self._current if _stem(place.parts[0]).isdecimal())
        return _tails(numbered, lambda place: _number(_stem(place.parts[0])))

    @cached_property
    def _by_id(self) -> dict[Hashable, _Tail]:
        """Some collections begin each file's name with its id, and go on with a site's code."""
        begun = (place for place in self._current if _STARTS_WITH_ID.match(place.parts[0]))
        return _tails(begun, lambda place: place.parts[0].partition("_")[0])

    @cached_property
    def _by_fingerprint(self) -> dict[Hashable, _Tail]:
        groups = _grouped(self._places, lambda place: place.recording.fingerprint)
        for place in self._places:
            if place.recording.sound not in (None, place.recording.fingerprint):
                groups[place.recording.sound].append(place)
        return {key: _Tail(places, depth=-1) for key, places in groups.items()}


def _spelt_most_alike(name: AudioName, recordings: list[Recording]) -> list[Recording]:
    """Tell a.wav from a.flac and A.wav beside it. Files in different folders stay ambiguous."""
    if not 1 < len(recordings) < 10:
        return recordings
    if len({str(one.path.parent).casefold() for one in recordings}) > 1:
        return recordings
    written = name.path.replace("\\", "/").split("/")

    def likeness(recording: Recording) -> tuple[bool, int]:
        pairs = zip(reversed(written), reversed(recording.path.parts), strict=False)
        same_name = recording.path.name.casefold() == written[-1].casefold()
        return same_name, sum(one == other for one, other in pairs)

    best = max(map(likeness, recordings))
    return [one for one in recordings if likeness(one) == best]


def _parts(path: str) -> list[str]:
    """Less whatever an export or another system may have had to write in another way."""
    plain = unicodedata.normalize("NFC", path).encode(errors="backslashreplace").decode()
    plain = _AWKWARD.sub("", plain.casefold()).replace("\\", "/")
    return [part for part in reversed(plain.split("/")) if part not in ("", ".")]


def _stem(file: str) -> str:
    return AUDIO_SUFFIX.sub("", file)


def _number(stem: str) -> str | None:
    """A spreadsheet turns the id 007 into 7, or 7.0."""
    number = _NUMBER.fullmatch(stem[:300])
    return number[1] if number else None


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Hashable, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _tails(places: Iterable[_Place], key: Callable[[_Place], Hashable]) -> dict[Hashable, _Tail]:
    return {name: _Tail(group) for name, group in _grouped(places, key).items()}
