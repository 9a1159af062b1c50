"""What a box holds: its peak frequency, and its level above the background."""

from birdcore.audio.reader import Audio
from birdcore.features.bands import Measured, measure
from birdcore.project.annotations.boxes import Box

AROUND_SECONDS = 3  # on each side, for the background
LONGEST_SECONDS = 120  # of a longer box, the first part is measured


def measure_box(audio: Audio, box: Box) -> Measured | None:
    start, around = round(box.start * audio.rate), AROUND_SECONDS * audio.rate
    stop = round(min(box.end, box.start + LONGEST_SECONDS) * audio.rate)
    first = max(start - around, 0)
    if start >= audio.frames:
        return None
    samples = audio.read_channel(first, stop + around, audio.clearest_channel(first, stop + around))
    band = box.low_hz or 0, box.high_hz or audio.rate / 2
    return measure(samples, audio.rate, slice(start - first, stop - first), *band)
