"""For each confirmed species, a few seconds to see and hear."""

import io
from contextlib import suppress

import numpy as np
import soundfile

from birdcore.audio.errors import UnreadableAudio
from birdcore.features.display import DisplaySettings, fine_picture
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.recording import Clip
from birdcore.project.zones import as_datetime
from birdcore.results.community.sightings import Community, Source, Species
from birdcore.results.report import Example
from birdcore.workflows.parallel import ordered_map
from birdcore.workflows.viewing.clip_view import read_stretch
from birdcore.workflows.viewing.playback import audible

SECONDS = 6
CLIPS_TRIED = 5
_RATE = 24_000
_LOOK = DisplaySettings(mel=False, high_hz=_RATE / 2)


def examples(index: ClipIndex, community: Community, progress: Progress) -> dict[int, Example]:
    """By the species' place. One whose recordings cannot be read has none."""
    confirmed = np.flatnonzero(
        (community.source == Source.PERSON) & ~index.missing[community.detected.rows]
    )
    confirmed = confirmed[
        np.argsort(-np.nan_to_num(community.probability[confirmed]), kind="stable")
    ]
    rows, species = (column[confirmed] for column in community.detected)
    places, found = np.unique(species).tolist(), {}

    def first_readable(place: int) -> Example | None:
        for row in rows[species == place][:CLIPS_TRIED].tolist():
            progress.check()
            with suppress(UnreadableAudio):
                site = community.sites[community.site_of[row]].name
                return _example(index, row, community.species[place], site)
        return None

    for done, example in enumerate(ordered_map(first_readable, places, progress)):
        progress.report("Cutting examples", done, len(places))
        if example:
            found[places[done]] = example
    return found


def _example(index: ClipIndex, row: int, species: Species, site: str) -> Example:
    from PIL import Image

    clip = index.project.clip(index.clip_id[row])
    start, end = _stretch(index, row, clip, species.name)
    samples = read_stretch(clip, round(start * clip.rate), round(end * clip.rate))
    picture = fine_picture(samples, clip.rate, _LOOK, rows=200, columns=600)
    image, sound = io.BytesIO(), io.BytesIO()
    Image.fromarray(255 - picture.levels[::-1]).save(image, "JPEG", quality=70)
    soundfile.write(sound, audible(clip, start, end, output_rate=_RATE), _RATE, format="MP3")
    when = (
        "" if np.isnan(index.local[row]) else f", {as_datetime(index.local[row]):%d %b %Y, %H:%M}"
    )
    place = "Place and time withheld" if species.sensitive else site + when
    return Example(image.getvalue(), sound.getvalue(), end - start, picture.edges_hz[-1], place)


def _stretch(index: ClipIndex, row: int, clip: Clip, name: str) -> tuple[float, float]:
    """Around its box, or else where the model heard it; failing both, the whole clip."""
    project, first, last = index.project, clip.start_seconds, clip.end_seconds
    middles = [
        (box.start + box.end) / 2
        for box in project.boxes.all(clip.recording.id)
        if first <= (box.start + box.end) / 2 < last
        and (target := project.targets.find(box.tag))
        and target.name == name
    ]
    if about := project.sounds.about():
        its = (
            one
            for one in index.heard.of_clip(row)
            if one.sound_id == index.known_sounds.ids.get(name.casefold())
        )
        middles += ((window + 0.5) * about.window_seconds for one in its for window in one.windows)
    if not middles:
        return first, last
    start = max(min(middles[0] - SECONDS / 2, last - SECONDS), first)
    return start, min(start + SECONDS, last)
