"""The first step of an import: from the names in label files to the project's recordings."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from birdcore.formats.matching import Match, Matcher
from birdcore.formats.records import AudioName, LabelFile
from birdcore.progress import Progress
from birdcore.project.recording import Recording


class Miss(NamedTuple):
    """A name that fits no recording, or more than one."""

    name: AudioName
    file: Path
    rows: int
    candidates: Sequence[Recording]

    @property
    def reason(self) -> str:
        if len(self.candidates) > 1:
            first, second, *others = (one.path for one in self.candidates[:3])
            return f"could be {first} or {second}{' or others' if others else ''}"
        if self.candidates:
            return f"is probably not {self.candidates[0].path}, which is in another folder"
        return "is not a recording of this project"

    def __str__(self) -> str:
        return f"{self.file}: {self.name.path} {self.reason}"


def match_names(
    recordings: Sequence[Recording],
    files: Sequence[LabelFile],
    chosen: Mapping[str, str],
    progress: Progress,
    *,
    with_unmarked: bool,
) -> tuple[dict[AudioName, Recording], list[Miss]]:
    """`with_unmarked` also looks for the recordings of tables in which nothing is marked."""
    rows: Counter[AudioName] = Counter()
    named_in: dict[AudioName, LabelFile] = {}
    for file in files:
        names = file.rows_by_audio()
        names.update({one.ends_in: 0 for one in file.annotations if one.ends_in})
        names.update(dict.fromkeys(file.annotated | file.doubtful if with_unmarked else (), 0))
        rows.update(names)
        named_in.update(dict.fromkeys(names, file))

    matcher, matches = Matcher(recordings), {}
    for done, name in enumerate(rows):
        if done % 2048 == 0:
            progress.report("Finding the recordings", done, len(rows))
        matches[name] = matcher.match(AudioName(chosen[name.path]) if name.path in chosen else name)
    matcher.close()
    doubtful = _outmatched(matches, named_in)

    found, misses = {}, []
    for name, match in matches.items():
        if len(match.candidates) == 1 and not match.elsewhere and name not in doubtful:
            found[name] = match.candidates[0]
        else:
            misses.append(Miss(name, named_in[name].path, rows[name], match.candidates))
    return found, misses


def _outmatched(matches: Mapping[AudioName, Match], files: Mapping[AudioName, LabelFile]) -> set:
    """With only north/a.wav in the project, south/a.wav in a file of the same kind is not it."""
    rivals = defaultdict(list)
    for name, match in matches.items():
        if len(match.candidates) == 1:
            rivals[match.candidates[0].id, files[name].format].append(name)
    doubtful = set()
    for names in rivals.values():
        if len(names) == 1:
            continue
        best = max(matches[name].shared_folders for name in names)
        folders = defaultdict(set)
        for name in names:
            if matches[name].shared_folders == best:
                folders[files[name].path].add(matches[name].other_folder)
        for name in names:
            _, shared, other_folder, _ = matches[name]
            if other_folder and (
                shared < best or (not best and len(folders[files[name].path]) > 1)
            ):
                doubtful.add(name)
    return doubtful
