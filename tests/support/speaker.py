"""Stands in for the sound device, which test machines lack."""

import numpy as np


class RecordingSpeaker:
    """Keeps what it is given. A test moves `played` on, and sets it to None to end the sound."""

    RATE = 48_000

    def __init__(self):
        self.sounds = []
        self.played = None

    def rate(self):
        return self.RATE

    def start(self, samples, rate):
        self.sounds.append(samples)
        self.played = 0.0

    def add(self, samples):
        self.sounds[-1] = np.concatenate([self.sounds[-1], samples])

    def seconds_played(self):
        return self.played

    def stop(self):
        self.played = None
