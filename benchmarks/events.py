"""Events against the calls that people marked, on clips that the shipped model did not train on.

Nobody has marked bands there. So a second figure mixes calls, whose band is known from the clean
sound, with each other and with noise: a stand-in for boxes drawn on a survey.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.table import print_table
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.workflows.add import add_folders
from birdcore.workflows.viewing.events import Event, Events
from recipes.corpus import HELD_OUT_SHARE, CorpusClip, read_corpus

SHARED = Path(__file__).resolve().parents[2] / "shared"
RATE, STEP = 32_000, 0.5


def marked_clips(shared: Path) -> list[CorpusClip]:
    clips = read_corpus(shared / "corpus" / "train")
    held = [one for one in clips if one.source == "nips4b" and one.in_share(HELD_OUT_SHARE)]
    return [one for one in held if one.calls or not one.has_bird]


def events_in(sounds: list[tuple[np.ndarray, int]]) -> list[list[Event]]:
    with tempfile.TemporaryDirectory() as name, Project.create(Path(name, "project")) as project:
        (audio := Path(name, "audio")).mkdir()
        for number, (samples, rate) in enumerate(sounds):
            soundfile.write(audio / f"{number:04}.wav", samples, rate, "FLOAT")
        add_folders(project, [audio], workers=1)
        index = ClipIndex(project)
        found = (Events(index, recording) for recording in project.recordings.all())
        return [list(one.with_bands(range(len(one.spans)))) for one in found]


def f1(clips: list[CorpusClip]) -> float:
    sounds, counts = [clip.read() for clip in clips], np.zeros(3)
    for clip, (samples, rate), events in zip(clips, sounds, events_in(sounds), strict=True):
        starts = np.arange(0, len(samples) / rate - STEP / 2, STEP)
        truth, found = (
            np.any(
                [
                    starts < 0,
                    *((starts < end) & (starts + STEP > start) for start, end, *_ in spans),
                ],
                axis=0,
            )
            for spans in (clip.calls, events)
        )
        counts += (truth & found).sum(), truth.sum(), found.sum()
    return 2 * counts[0] / (counts[1] + counts[2])


def boxes_of(samples: np.ndarray, calls: tuple) -> Iterator[tuple[float, float, float, float]]:
    """Of the calls that stand out: the frequencies within 20 dB of the peak, as a person draws."""
    frames = samples[: len(samples) // 512 * 512].reshape(-1, 512) * np.hanning(512)
    power, hz = np.abs(np.fft.rfft(frames)) ** 2, np.fft.rfftfreq(512, 1 / RATE)
    floor = np.median(power, axis=0)
    for start, end in calls:
        own = power[int(start * RATE / 512) : int(end * RATE / 512) + 1].max(axis=0, initial=0)
        own = own * (own > 30 * floor) * (hz > 500) * (hz < 11_000)
        if (own > 300 * floor).any():
            band = hz[own > own.max() / 100]
            yield start, end, band[0] - 150, band[-1] + 150


def share_met(clips: list[CorpusClip], birds: int) -> float:
    rng, sounds, truths = np.random.default_rng(0), [], []
    read = [(np.resize(soxr.resample(*one.read(), RATE), 5 * RATE), one.calls) for one in clips]
    singing, quiet = [one for one in read if one[1]], [one for one in read if not one[1]]
    for _ in range(150):
        chosen = [singing[at] for at in rng.choice(len(singing), birds, replace=False)]
        parts = [samples for samples, _ in (*chosen, quiet[rng.integers(len(quiet))])]
        sounds.append((sum(one / one.std() * rng.uniform(0.005, 0.02) for one in parts), RATE))
        truths.append([box for one in chosen for box in boxes_of(*one)])
    return np.mean(
        [
            any(
                one.low_hz is not None
                and one.start < end
                and one.end > start
                and min(high, one.high_hz) - max(low, one.low_hz) >= (one.high_hz - one.low_hz) / 2
                for one in events
            )
            for boxes, events in zip(truths, events_in(sounds), strict=True)
            for start, end, low, high in boxes
        ]
    )


if __name__ == "__main__":
    marked = marked_clips(SHARED)
    print_table(
        [
            (f"F1 over half-second steps, {len(marked)} clips", f"{f1(marked):.3f}", "0.91"),
            *(
                (f"Boxes met, {n} clips of birds mixed", f"{share_met(marked, n):.0%}", "85%")
                for n in (1, 2, 3)
            ),
        ]
    )
