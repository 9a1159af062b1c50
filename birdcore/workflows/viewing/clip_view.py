"""Everything that is drawn for one clip."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from birdcore.audio.channels import are_apart
from birdcore.audio.clips import CLIP_SECONDS
from birdcore.audio.reader import Audio
from birdcore.features.display import DisplaySettings, Spectrogram, fine_picture, model_picture
from birdcore.features.model_input import model_input
from birdcore.features.settings import DEFAULT
from birdcore.logits import sigmoid
from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.project.project import Project
from birdcore.project.recording import Clip, Recording
from birdcore.workflows.recording_audio import open_recording

if TYPE_CHECKING:
    from birdcore.detection.head import Head
    from birdcore.detection.scorer import Detection, Scorer

CONTEXT_SECONDS = 2
FINE_ROWS, FINE_COLUMNS = 256, 1200
THUMBNAIL_ROWS, THUMBNAIL_COLUMNS = 96, 270
VIEWS_KEPT = 16
_CURVE_STEPS = 100


@dataclass(frozen=True, eq=False)
class ClipView:
    clip: Clip
    start: float  # of the picture, in seconds within the recording: the clip and its context
    end: float
    picture: Spectrogram
    detection: "Detection | None"  # None where there is no model yet
    channel: int | None = None  # from 0, unless the picture is of them all


@dataclass(frozen=True)
class Regions:
    boxes: list[Box]
    suggestions: list[Suggestion]
    birds: frozenset[str] = frozenset()  # those of the boxes' names that mean one


def with_context(clip: Clip) -> tuple[int, int]:
    """The first and last sample of the clip and of what is shown on each side of it."""
    context = CONTEXT_SECONDS * clip.rate
    return max(0, clip.start - context), min(clip.recording.frames, clip.end + context)


def read_stretch(clip: Clip, start: int, stop: int, channel: int = 0) -> np.ndarray:
    """Samples of the clip's recording. `channel` counts from 1; 0 is whatever suits the clip."""
    with open_recording(clip.recording) as audio:
        return audio.read_channel(start, stop, _channel_for(clip, audio, channel))


def _channel_for(clip: Clip, audio: Audio, wanted: int) -> int | None:
    if are_apart(audio.channels) and 0 < wanted <= audio.channels:
        return wanted - 1
    return audio.clearest_channel(
        clip.start, min(clip.end, clip.start + 2 * CLIP_SECONDS * clip.rate)
    )


def thumbnail(clip: Clip, settings: DisplaySettings) -> np.ndarray:
    """The clip alone as uint8 (rows, columns), the lowest frequency first."""
    samples = read_stretch(clip, clip.start, clip.end)
    return fine_picture(
        samples, clip.rate, settings, rows=THUMBNAIL_ROWS, columns=THUMBNAIL_COLUMNS
    ).levels


def picture_of(recording: Recording, box: Box, settings: DisplaySettings) -> np.ndarray:
    """A box's time and band, like `thumbnail`."""
    with open_recording(recording) as audio:
        end = max(box.end, box.start + 0.2)
        samples = audio.read(round(box.start * audio.rate), round(end * audio.rate))
    if box.low_hz is not None and box.high_hz is not None and box.high_hz > box.low_hz + 100:
        settings = replace(settings, low_hz=round(box.low_hz), high_hz=round(box.high_hz))
    return fine_picture(
        samples, recording.rate, settings, rows=THUMBNAIL_ROWS, columns=THUMBNAIL_COLUMNS
    ).levels


def regions_near(project: Project, clip: Clip, *, only_by: str | None = None) -> Regions:
    start, end = (sample / clip.rate for sample in with_context(clip))
    return regions_in(project, clip.recording, (start, end), only_by=only_by)


def regions_in(
    project: Project, recording: Recording, during: tuple[float, float], *, only_by: str | None
) -> Regions:
    """The boxes and suggestions in a stretch; for blind review, one annotator's boxes."""
    boxes = [b for b in project.boxes.all(recording.id, during) if only_by in (None, b.annotator)]
    suggestions = project.suggestions.all(recording.id, during) if only_by is None else []
    birds: frozenset[str] = frozenset()
    if tags := {box.tag for box in boxes if box.tag}:
        from birdcore.workflows.boxes.naming import BoxNames  # which loads the list of birds

        names = BoxNames(project)
        birds = frozenset(tag for tag in tags if names.meaning(tag, recording).is_bird)
    return Regions(boxes, suggestions, birds)


class ClipViewer:
    """For one thread. Its latest views are kept, so one can be made before it is wanted."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._scorer = lru_cache(maxsize=2)(self._load_scorer)
        self.view = lru_cache(maxsize=VIEWS_KEPT)(self._view)

    def _view(
        self,
        clip: Clip,
        settings: DisplaySettings,
        model_id: int | None,
        as_model: bool,
        species: str = "",
        channel: int = 0,
    ) -> ClipView:
        """`model_id` is a stamp. With `as_model`, the picture is what that model is given.

        `species` names the target if its scores come from the species model's windows.
        """
        start, stop = with_context(clip)
        with open_recording(clip.recording) as audio:
            shown = _channel_for(clip, audio, channel)
            samples = audio.read_channel(start, stop, shown)
            own = samples[clip.start - start : clip.end - start]
            own = audio.read_apart(clip.start, clip.end) if audio.channels > 1 else own
        features, detection = DEFAULT, None
        if species:
            detection = self._species_detection(clip, species, model_id)
        elif model_id is not None:
            scorer = self._scorer(model_id)
            features = scorer.model.features
            detection = scorer.score(model_input(own, clip.rate, features))
        if as_model:
            picture = model_picture(samples, clip.rate, features, contrast=settings.contrast)
        else:
            picture = fine_picture(
                samples, clip.rate, settings, rows=FINE_ROWS, columns=FINE_COLUMNS
            )
        return ClipView(clip, start / clip.rate, stop / clip.rate, picture, detection, shown)

    def _species_detection(self, clip: Clip, species: str, stamp: int | None) -> "Detection | None":
        from birdcore.detection.scorer import Detection

        found, head = self._project.named.of_clip(clip), self._head(species, stamp)
        if found is None or head is None:
            return None
        starts, rows = found
        scores = sigmoid(head.logits(rows.values)) * (rows.scale > 0)
        moments = np.linspace(clip.start_seconds, clip.end_seconds, _CURVE_STEPS, endpoint=False)
        curve = scores[np.maximum(starts.searchsorted(moments, "right") - 1, 0)]
        return Detection(float(scores.max()), curve, np.zeros(0, np.int8))

    def _head(self, species: str, stamp: int | None) -> "Head | None":
        if stamp and stamp > 0:
            return self._project.models.get(stamp).head()
        return self._project.sounds.own_head(species)

    def _load_scorer(self, model_id: int) -> "Scorer":
        from birdcore.detection.scorer import Scorer

        return Scorer(self._project.models.get(model_id).load())
