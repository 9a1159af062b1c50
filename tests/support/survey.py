"""A small survey of made-up sound, for the window's tests."""

import numpy as np

from birdcore.training.scenes.birds import bird_call
from tests.support.sounds import write_recording

RATE = 22_050
# In time order; the last has no time in its name.
FILES = {
    "Wood/20240501_050000.wav": 60,
    "Wood/20240502_220000.wav": 40,
    "Marsh/20240503_120000.wav": 40,
    "Marsh/undated.wav": 20,
}
CLIPS = sum(FILES.values()) // 10


def write_small_survey(folder):
    """Two sites and 16 clips. Each recording has calls in its first, third and fifth clip."""
    rng = np.random.default_rng(5)
    for name, seconds in FILES.items():
        samples = rng.normal(0, 0.004, seconds * RATE).astype(np.float32)
        for second in range(2, seconds, 20):
            call = bird_call(rng, RATE)[: 6 * RATE]
            samples[second * RATE :][: len(call)] += 0.1 * call / np.abs(call).max()
        write_recording(folder / name, rate=RATE, samples=samples)
    return folder
