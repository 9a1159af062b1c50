"""Bring labels in: plan, look at the plan, then apply it as one action that can be undone."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from birdcore.audio.discovery import find_recordings
from birdcore.errors import BirdcoreError
from birdcore.formats import folders
from birdcore.formats.meanings import Meaning
from birdcore.formats.reading import SUFFIXES, read_labels
from birdcore.formats.records import Guesses, LabelFile, Unused
from birdcore.formats.source import Choices, UnreadableLabels
from birdcore.formats.table import column_key
from birdcore.progress import Progress
from birdcore.project.project import Project
from birdcore.project.recording import Clip, Recording
from birdcore.workflows.bulk import without_collecting
from birdcore.workflows.import_options import ImportOptions
from birdcore.workflows.importing.detections import Detections, name_suggestions
from birdcore.workflows.importing.merging import ImportChanges, merge
from birdcore.workflows.importing.names import Miss, match_names
from birdcore.workflows.importing.placing import Placing
from birdcore.workflows.importing.vocabulary import REMEMBERED_WORDS

# Hidden files, Excel's lock files, and what recorders and detectors leave beside their output.
_NEVER_LABELS = re.compile(
    r"(\.|~\$|readme).*|config\.txt|.*(summary|species_list)\.txt|.*param(eter)?s\.csv",
    re.IGNORECASE,
)
_REMEMBERED_COLUMNS = "roles of columns in imports"


@dataclass(frozen=True)
class ImportPlan:
    """What an import would do. Making one changes nothing."""

    options: ImportOptions
    files: list[LabelFile]
    recordings: Mapping[int, Recording]  # those that the files were matched to
    misses: list[Miss]
    unused: list[Unused]
    placing: Placing
    changes: ImportChanges
    revision: int

    @property
    def formats(self) -> list[str]:
        return sorted({file.format for file in self.files})

    @property
    def problems(self) -> list[Miss | Unused]:
        """What is left out. Each prints as a sentence."""
        return [*self.misses, *self.unused]

    @property
    def unknown_words(self) -> list[str]:
        """They keep their boxes and label nothing, until `options` say what they mean."""
        return self.placing.words.unknown

    @property
    def made_by(self) -> str:
        """Whose work the files are taken to be."""
        people = self.placing.words.counts or self.placing.boxes
        if not self.placing.suggestions:
            return "A person's labels" * bool(people)
        return "A program's detections" + ", and a person's labels" * bool(people)

    @property
    def is_usable(self) -> bool:
        """False if there are problems and nothing else."""
        changes, placing = self.changes, self.placing
        placed = (changes, changes.agreeing, changes.conflicts, placing.whole_recordings)
        return any((*placed, placing.boxes, placing.suggestions)) or not self.problems

    @property
    def summary(self) -> str:
        changes = self.changes
        counts = {
            "New labels": changes.labelled,
            "Species labels": changes.species,
            "Changed labels": changes.replaced,
            "Labels on whole recordings": sum(map(len, changes.whole_recordings.values())),
            "Boxes": len(changes.boxes),
            "Suggestions": len(changes.suggestions),
            "Tags and notes": sum(map(len, (*changes.tags.values(), *changes.notes.values()))),
            "Already the same": changes.agreeing,
            "Conflicts": len(changes.conflicts),
        }
        counted = [f"{name}: {count:,}." for name, count in counts.items() if count]
        return " ".join(counted if changes else ["Nothing new to import.", *counted])

    def clip(self, clip_id: int) -> Clip:
        """One of the clips that the import is about, without asking the database."""
        place = bisect_right(self._in_clip_order, clip_id, key=lambda one: one.first_clip)
        return self._in_clip_order[place - 1].clip(clip_id)

    @cached_property
    def _in_clip_order(self) -> list[Recording]:
        return sorted(self.recordings.values(), key=lambda one: one.first_clip)


@without_collecting()
def plan_import(
    project: Project,
    paths: Iterable[Path | str],
    options: ImportOptions | None = None,
    *,
    progress: Progress | None = None,
) -> ImportPlan:
    """Read label files, and folders of them or of sorted audio, and match them to the project."""
    options, progress = options or ImportOptions(), progress or Progress()
    files, unreadable = _read(
        [Path(path).absolute() for path in paths], options, _choices(project, options), progress
    )
    known = project.recordings.ever_added()
    found, misses = match_names(
        known, files, options.recordings, progress, with_unmarked=options.fully_checked
    )
    placing = Placing(project, found, options)
    for file in files:
        progress.check()
        placing.add(file, progress)
    recordings = {recording.id: recording for recording in found.values()}
    revision = _revision(project)
    changes = merge(project, placing, recordings, progress, replace=options.replace)
    # Only what a file is matters from here on; its rows would keep hundreds of megabytes alive.
    files = [
        replace(file, verdicts=[], annotations=[], guesses=Guesses(), remarks=[]) for file in files
    ]
    unused = unreadable + placing.unused
    return ImportPlan(options, files, recordings, misses, unused, placing, changes, revision)


@without_collecting()
def apply_import(
    project: Project, plan: ImportPlan, *, progress: Progress | None = None
) -> ImportPlan:
    """All or nothing, and one undo step. Returns the plan as it was carried out."""
    progress = progress or Progress()
    what = plan.files[0].path.name if len(plan.files) == 1 else f"{len(plan.files):,} files"
    with project.actions.group(f"Import of {what}"):
        if _revision(project) != plan.revision:  # someone has labelled since the preview
            again = merge(
                project, plan.placing, plan.recordings, progress, replace=plan.options.replace
            )
            plan = replace(plan, changes=again)
        changes = plan.changes
        named = {verdict.target for verdict in changes.verdicts}
        for target in sorted(named.union(target for target, _ in changes.whole_recordings)):
            project.targets.add(target)
        project.labels.add_verdicts(_reported(changes.verdicts, "Saving labels", progress))
        for (target, annotator), labels in changes.whole_recordings.items():
            project.labels.add_to_recordings(labels, target=target, annotator=annotator)
        project.boxes.add(_reported(changes.boxes, "Saving boxes", progress))
        project.suggestions.add(_reported(changes.suggestions, "Saving suggestions", progress))
        name_suggestions(project)
        for clip_id, tags in changes.tags.items():
            for tag, who in tags.items():
                project.tags.set(clip_id, [*project.tags.get(clip_id), tag], annotator=who)
        for clip_id, notes in changes.notes.items():
            joined = "\n".join(filter(None, (project.notes.get(clip_id), *notes)))
            project.notes.set(clip_id, joined, annotator=next(iter(notes.values())))
        _remember(project, plan)
    return plan


def import_labels(
    project: Project,
    paths: Iterable[Path | str],
    options: ImportOptions | None = None,
    *,
    progress: Progress | None = None,
) -> ImportPlan:
    """Plan and apply in one go. See `ImportPlan.problems` for what could not be used."""
    plan = plan_import(project, paths, options, progress=progress)
    return apply_import(project, plan, progress=progress)


def _choices(project: Project, options: ImportOptions) -> Choices:
    remembered = project.settings.get(_REMEMBERED_COLUMNS, {})
    return Choices(options.label_column, options.made_by, options.columns, remembered)


def _remember(project: Project, plan: ImportPlan) -> None:
    """The roles given to each header, and the species that words stand for, hold next time too."""
    options, settings = plan.options, project.settings
    if options.columns:
        roles = settings.get(_REMEMBERED_COLUMNS, {})
        for header in {header for file in plan.files for header in file.headers}:
            roles[header] = roles.get(header, {}) | dict(options.columns)
        settings.set(_REMEMBERED_COLUMNS, roles)
    chosen = {word: name for word, name in options.meanings.items() if name not in tuple(Meaning)}
    if named := {word: name for word, name in chosen.items() if project.targets.find(name)}:
        settings.set(REMEMBERED_WORDS, settings.get(REMEMBERED_WORDS, {}) | named)


def _revision(project: Project) -> int:
    return project.revisions().get("actions", 0)


def _reported(items: list | Detections, stage: str, progress: Progress) -> Iterator:
    for done, item in enumerate(items):
        if done % 4096 == 0:
            progress.report(stage, done, len(items))
        yield item


def _read(
    paths: list[Path], options: ImportOptions, choices: Choices, progress: Progress
) -> tuple[list[LabelFile], list[Unused]]:
    files: list[LabelFile] = []
    unreadable: list[Unused] = []
    listed: list[Path] = []
    for path in paths:
        if not path.is_dir():
            listed.append(path)
            continue
        audio = find_recordings(path, lambda at, why: unreadable.append(Unused(Path(at), 0, why)))
        sorted_audio = folders.read(path, map(Path, audio), options.target)
        tables = list(_label_files(path, progress))
        files += [sorted_audio] if sorted_audio else []
        listed += tables
        if not sorted_audio and not tables:
            reason = (
                "it holds no label files, and no recordings sorted into two folders "
                f"named “{options.target}” and “no {options.target}”."
            )
            unreadable.append(Unused(path, 0, reason))
    for done, path in enumerate(dict.fromkeys(listed)):
        progress.report("Reading label files", done, len(listed))
        try:
            files.append(read_labels(path, choices=choices, progress=progress))
        except UnreadableLabels as error:
            unreadable.append(error.unused)
    names = dict.fromkeys(column.name for file in files for column in file.columns)
    for wanted in filter(None, (options.label_column, *options.columns)):
        if files and column_key(wanted) not in map(column_key, names):
            raise BirdcoreError(
                f"No file has a column “{wanted}”. They have: {', '.join(names) or 'none'}."
            )
    return files, unreadable


def _label_files(folder: Path, progress: Progress) -> Iterator[Path]:
    for place, subfolders, names in os.walk(folder):
        progress.check()
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(SUFFIXES) and not _NEVER_LABELS.fullmatch(name):
                yield Path(place, name)
