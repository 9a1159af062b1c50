"""The chart of a comparison between two periods, or two groups of sites."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from birdcore.results.charts.activity import RATE
from birdcore.results.charts.canvas import PAPER_INCHES, Chart, Ink
from birdcore.results.community.comparison import Comparison
from birdcore.results.community.sightings import DAGGER
from birdcore.results.empty import NothingToShow

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SHOWN = 20


def change_chart(comparison: Comparison) -> Chart:
    if not comparison.changes:
        raise NothingToShow("Nothing was detected in the audio that the two sides have in common.")
    first, second = comparison.names
    telling = sorted(comparison.changes, key=lambda one: (not one.is_clear, one.change is None))
    shown = telling[:MOST_SHOWN]

    def draw(axes: "Axes", ink: Ink) -> None:
        for place, one in enumerate(shown):
            colour = ink.first if one.is_clear else ink.muted
            if one.change:
                axes.plot(one.change[1:], [place, place], color=colour, linewidth=1.4)
            face = colour if one.is_clear else ink.paper
            axes.plot(one.second - one.first, place, "o", color=colour, markerfacecolor=face, ms=5)
        axes.axvline(0, color=ink.text, linewidth=0.8)
        axes.set_yticks(range(len(shown)), [one.species.marked_title for one in shown])
        axes.set(ylim=(len(shown) - 0.5, -0.5), xlabel=f"Change in {RATE.lower()}")
        axes.grid(axis="x")

    def rows() -> Iterator[Sequence[object]]:
        for one in comparison.changes:
            rates = (one.first, one.second, one.second - one.first, *(one.change or ())[1:])
            yield (
                *(one.species.name, one.species.title, *(round(rate, 3) for rate in rates)),
                *[None] * (5 - len(rates)),
                *(one.verdict, "yes" if one.species.validated else "no"),
            )

    caption = (
        f"“{second}” against “{first}”. {comparison.method} A filled point is a clear change; one "
        "without a line was detected too seldom to tell. Among twenty species, expect one clear "
        "change by chance. Detections measure calling, not numbers of birds."
    )
    caption += f" The table has all {len(telling)}." * (len(telling) > len(shown))
    caption += f" {DAGGER}" * (not all(one.species.validated for one in shown))
    header = (
        *("scientific_name", "common_name", "first_per_hour", "second_per_hour"),
        *("change", "change_low", "change_high", "verdict", "validated"),
    )
    inches = PAPER_INCHES[0], 1.2 + 0.2 * len(shown)
    return Chart("change", "What changed", caption, draw, header, rows, None, inches)
