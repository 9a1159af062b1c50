"""An estimate with its 95% confidence interval."""

from math import sqrt
from typing import NamedTuple

Z = 1.959963984540054  # the 97.5th percentile of the standard normal distribution


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float

    def as_percent(self) -> str:
        return f"{self.estimate:.1%} ({self.low:.1%} to {self.high:.1%})"

    def as_decimal(self) -> str:
        return f"{self.estimate:.3f} ({self.low:.3f} to {self.high:.3f})"


def wilson(share: float, trials: float) -> Interval:
    """Wilson's score interval for a proportion; `trials` may be an effective sample size."""
    pull = Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Interval(share, min(share, max(0, centre - reach)), max(share, min(1, centre + reach)))
