"""The rows of the exports that are CSV: clips, label history, and the two challenge formats."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import repeat
from operator import add
from pathlib import Path

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS, clip_bounds
from birdcore.errors import BirdcoreError
from birdcore.formats import history, kaggle
from birdcore.formats.matching import Matcher
from birdcore.formats.records import AudioName
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.wording import counted
from birdcore.workflows.places import distinct_names
from birdcore.workflows.species.thresholds import is_unvalidated

CLIP_HEADER = (
    *("path", "start", "end", "site", "recorded_at", "probability", "model", "label"),
    *("target", "threshold", "verdict", "verdict_by", "recorded_seconds", "tags", "note"),
    "threshold_status",
)
_ROWS_AT_ONCE = 5000
_BY = {1: "model", 2: "accepted", 3: "person"}

Header = Sequence[str]
Row = Sequence[object]


def clip_rows(
    project: Project, index: ClipIndex, rows: np.ndarray, progress: Progress, *, blind: bool
) -> Iterator[Row]:
    """`verdict` is the label, or else the model's at the threshold; `verdict_by` says whose.

    `blind` hides the model's part in the clips that await blind review.
    """
    sites = {site.id: site.name for site in project.sites.all()}
    models, notes = project.models.names(), project.notes.all()
    tags = {clip: ", ".join(its) for clip, its in project.tags.all().items()}
    words = {int(label): label.word(index.target) for label in Label}
    is_species = bool(project.targets.get(index.target).common)
    validated = threshold_status(not is_unvalidated(index)) * is_species
    for done in range(0, len(rows), _ROWS_AT_ONCE):
        progress.report("Writing clips", done, len(rows))
        at = rows[done : done + _ROWS_AT_ONCE]
        recordings = project.recordings.get_many(np.unique(index.recording_id[at]))
        paths = {one.id: one.path_text for one in recordings.values()}
        hidden = blind & index.awaits_blind_review(at)
        probability = np.where(hidden, np.nan, index.probability[at].astype(float).round(6))
        labels = np.where(hidden, Label.NONE, index.label[at])
        guesses = np.where(hidden, Label.NONE, index.model_verdicts(rows=at))
        sources = np.select([labels < 0, index.accepted[at]], [guesses >= 0, 2], 3)
        stamps = np.where(hidden, 0, index.model_id[at])
        clips = index.clip_id[at].tolist()
        yield from zip(
            _looked_up(paths, index.recording_id[at]),
            *(_seconds(edge[at] / index.rate[at]).tolist() for edge in (index.start, index.end)),
            _looked_up(sites, index.site_id[at]),
            site_times(index.local[at], index.utc[at]),
            probability.tolist(),
            _looked_up(models, stamps),
            _looked_up(words, labels),
            *map(repeat, (index.target, index.threshold)),
            _looked_up(words, np.where(labels >= 0, labels, guesses)),
            _looked_up(_BY, sources),
            _seconds(index.effort[at]).tolist(),
            *(map(texts.get, clips) for texts in (tags, notes)),
            repeat(validated),
            strict=False,
        )


def _looked_up(texts: Mapping[int, str], keys: np.ndarray) -> Iterator[str | None]:
    return map(texts.get, keys.tolist())


def threshold_status(is_validated: bool) -> str:
    """Never yes or no, which on a detection's row would be read as a person's verdict."""
    return "validated" if is_validated else "unvalidated"


def history_rows(project: Project, progress: Progress) -> Iterator[Row]:
    """Every target, and also recordings whose file has changed since they were labelled."""
    recordings = sorted(project.recordings.ever_added(), key=lambda one: one.first_clip)
    first_clips = [recording.first_clip for recording in recordings]
    by_id = {recording.id: recording for recording in recordings}
    bounds = lru_cache(clip_bounds)  # a survey's recordings have few lengths

    def row(recording: Recording, span: Sequence[float | None], verdict: Verdict) -> Row:
        state = history.OPINION if verdict.opinion else history.GIVEN
        return (
            *(recording.path_text, *span, verdict.target),
            *(verdict.label.word(verdict.target) or history.CLEARED, verdict.annotator),
            *(history.format_time(verdict.time or 0), verdict.queue),
            *(
                history.UNDONE if verdict.undone else state,
                recording.sound or recording.fingerprint,
            ),
            history.ACCEPTED if verdict.accepted else history.PERSON,
            *(None, None, None),
        )

    for done, verdict in enumerate(project.labels.history(undone=True)):
        if done % _ROWS_AT_ONCE == 0:
            progress.report("Writing labels")
        recording = recordings[bisect_right(first_clips, verdict.clip_id) - 1]
        clips = bounds(recording.frames, recording.rate)
        start, end = clips[verdict.clip_id - recording.first_clip].tolist()
        yield row(recording, (start / recording.rate, round(end / recording.rate, 6)), verdict)
    for recording_id, verdict in project.labels.recording_history():
        yield row(by_id[recording_id], (None, None), verdict)

    def remark(
        recording: Recording, span: Sequence[float], kind: str, who: str, *rest: object
    ) -> Row:
        whose = (
            None,
            None,
            who,
            None,
            None,
            kind,
            recording.sound or recording.fingerprint,
            history.PERSON,
        )
        return recording.path_text, *span, *whose, *rest

    for box in project.boxes.all():
        recording = by_id[box.recording_id]
        band = (box.low_hz, box.high_hz) if box.low_hz is None or box.high_hz else (box.low_hz, -1)
        yield remark(recording, (box.start, box.end), history.BOX, box.annotator, box.tag, *band)
    texts = [(one, history.TAG, tag) for one, tags in project.tags.all().items() for tag in tags]
    for clip_id, kind, text in (
        *texts,
        *((c, history.NOTE, t) for c, t in project.notes.all().items()),
    ):
        clip = recordings[bisect_right(first_clips, clip_id) - 1].clip(clip_id)
        span = clip.start_seconds, round(clip.end_seconds, 6)
        yield remark(clip.recording, span, kind, "", text, None, None)


def dcase_table(
    project: Project, index: ClipIndex, *, with_model: bool
) -> tuple[Header, list[Row]]:
    """A row for each recording that has a verdict: one clip with a bird, or all without."""
    recordings = project.recordings.all()
    by_person = _recording_verdicts(index, index.judged)
    for recording_id, label in project.labels.of_recordings(index.target).items():
        is_whole = not index.removed[index.rows_of_recording(recording_id)].any()
        if label is Label.PRESENT and is_whole:  # clip labels are the finer evidence
            by_person.setdefault(recording_id, int(label))
    by_model = _recording_verdicts(index, index.verdicts()) if with_model else {}
    sites = {site.id: site.name for site in project.sites.all()}
    names = {one: name.rpartition("/") for one, name in distinct_names(recordings).items()}
    uses = Counter(item.casefold() for _, _, item in names.values())
    rows: list[Row] = []
    for recording in recordings:
        verdict = by_person.get(recording.id, by_model.get(recording.id))
        if verdict is not None:
            folder, _, item = names[recording.id]
            # The folder tells namesakes apart on import, even if their sites have been renamed.
            dataset = folder if uses[item.casefold()] > 1 and folder else sites[recording.site_id]
            source = ("person" if recording.id in by_person else "model",) if with_model else ()
            rows.append((item, dataset, verdict, *source))
    return ("itemid", "datasetid", "hasbird", *(("source",) if with_model else ())), rows


def kaggle_table(
    project: Project, index: ClipIndex, sample: Path | None
) -> tuple[Header, list[Row], list[str]]:
    """Header, rows, and what is left out. A file's probability is that of its likeliest clip."""
    ids, starts = np.unique(index.recording_id, return_index=True)
    current = np.where(index.stale, np.nan, index.probability.astype(float))
    highest = np.maximum.reduceat(np.where(index.effort > 0, current, 0), starts).round(6)
    scores = dict(zip(ids.tolist(), highest.tolist(), strict=True))
    recordings = [*project.recordings.all(), *project.recordings.copies()]
    header: Header = kaggle.HEADER
    if sample:
        header, items = kaggle.read_sample(sample)
        matcher = Matcher(recordings)
        entries = [(item, matcher.match(AudioName(item)).candidates) for item in items]
        if unknown := [item for item, found in entries if len(found) != 1]:
            raise BirdcoreError(
                f"{len(unknown):,} ids in {sample}, such as “{unknown[0]}”, do not name exactly "
                "one recording of this project."
            )
    else:
        names = distinct_names(recordings)
        uses = Counter(one.path.stem for one in recordings)
        entries = [
            (one.path.stem if uses[one.path.stem] == 1 else names[one.id], [one])
            for one in recordings
        ]
        entries.sort(key=lambda entry: entry[0].rjust(20) if entry[0].isdigit() else entry[0])
    rows: list[Row] = []
    left_out = []
    for item, (recording,) in entries:
        if math.isnan(score := scores.get(recording.original_id or recording.id, math.nan)):
            left_out.append(f"{recording.path} has not been scored by the model in use")
        else:
            rows.append((item, score))
    return header, rows, left_out


def older_scores(index: ClipIndex) -> list[str]:
    """What an export of the model's verdicts leaves out while rescoring is unfinished."""
    older = int((index.stale & (index.label == Label.NONE)).sum())
    return [f"{counted(older, 'clip')} that the model in use has not scored yet"] if older else []


def _recording_verdicts(index: ClipIndex, labels: np.ndarray) -> dict[int, int]:
    undecided = np.unique(
        index.recording_id[(labels != Label.ABSENT) & (index.has_sound | index.removed)]
    )
    absent = np.setdiff1d(index.recording_id[labels == Label.ABSENT], undecided)
    present = np.unique(index.recording_id[labels == Label.PRESENT])
    return dict.fromkeys(absent.tolist(), 0) | dict.fromkeys(present.tolist(), 1)


def _seconds(values: np.ndarray) -> np.ndarray:
    return values.astype(float).round(6)


def site_times(local: np.ndarray, utc: np.ndarray) -> Iterator[str]:
    """ISO 8601 site time, with its offset only where that is known."""
    clock = np.datetime_as_string(np.floor(local).astype("datetime64[s]"))
    clock[np.isnan(local)] = ""
    minutes = np.nan_to_num(np.round((local - utc) / 60), nan=np.inf)
    return map(add, clock.tolist(), map(_offset, minutes.tolist()))


@cache
def _offset(minutes: float) -> str:
    if math.isinf(minutes):
        return ""
    hours, rest = divmod(int(abs(minutes)), 60)
    return f"{'-' if minutes < 0 else '+'}{hours:02d}:{rest:02d}"


def times_within(index: ClipIndex, recording: Recording, seconds: Sequence[float]) -> Iterator[str]:
    """`site_times` of places in a recording."""
    rows, at = index.rows_of_recording(recording.id), np.array(seconds, float)
    clips = np.clip(at // CLIP_SECONDS, 0, recording.clip_count - 1).astype(int)
    later = at - clips * CLIP_SECONDS
    return site_times(index.local[rows][clips] + later, index.utc[rows][clips] + later)
