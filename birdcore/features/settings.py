"""What a network sees, stated in seconds and hertz so that it holds at any sample rate."""

import hashlib
from dataclasses import dataclass, fields
from typing import Any, Literal

from birdcore.errors import BirdcoreError

_FORMAT_1_FIELDS = 8


@dataclass(frozen=True)
class FeatureSettings:
    window_seconds: float
    hop_seconds: float
    bands: int
    low_hz: float
    high_hz: float
    taper: Literal["hann", "hamming", "tukey"] = "hann"
    exponent: Literal[1, 2] = 2  # 1 sums magnitudes into the bands, 2 sums power
    relative: bool = False  # remove the clip's DC offset and overall level

    def __post_init__(self) -> None:
        # Settings also arrive in colleagues' model files, and they decide how much memory is used.
        usable = (
            0.001 <= self.hop_seconds <= 0.5
            and 0.001 <= self.window_seconds <= min(0.5, 32 * self.hop_seconds)
            and isinstance(self.bands, int)
            and 1 <= self.bands <= 512
            and 0 <= self.low_hz < self.high_hz <= 192_000
            and self.taper in ("hann", "hamming", "tukey")
            and self.exponent in (1, 2)
        )
        if not usable:
            raise BirdcoreError(f"These spectrogram settings cannot be used: {self}")

    @property
    def key(self) -> str:
        """A short name that differs whenever the features would."""
        stated = list(self.stated().items())
        facts = (*(value for _, value in stated[:_FORMAT_1_FIELDS]), *stated[_FORMAT_1_FIELDS:])
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]

    def stated(self) -> dict[str, Any]:
        """The fields that a model file holds and is known by.

        One added after format 1 needs a default that gives the old features. At that default it is
        left out, so released models keep their identity.
        """
        return {
            one.name: getattr(self, one.name)
            for place, one in enumerate(fields(self))
            if place < _FORMAT_1_FIELDS or getattr(self, one.name) != one.default
        }


REFERENCE = FeatureSettings(1024 / 44_100, 512 / 44_100, 40, 0.0, 22_050.0, "hamming", 1)
# The frames hardly overlap, so a flat-topped taper keeps a brief call from falling between two.
DEFAULT = FeatureSettings(1024 / 48_000, 0.02, 64, 120.0, 11_025.0, "tukey", relative=True)
