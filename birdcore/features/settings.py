"""What a network sees, stated in seconds and hertz so that it holds at any sample rate."""

import hashlib
from dataclasses import astuple, dataclass
from typing import Literal

from birdcore.errors import BirdcoreError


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
        return hashlib.sha256(repr(astuple(self)).encode()).hexdigest()[:12]


REFERENCE = FeatureSettings(1024 / 44_100, 512 / 44_100, 40, 0.0, 22_050.0, "hamming", 1)
# The frames hardly overlap, so a flat-topped taper keeps a brief call from falling between two.
DEFAULT = FeatureSettings(1024 / 48_000, 0.02, 64, 120.0, 11_025.0, "tukey", relative=True)
