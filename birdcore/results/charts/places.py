"""A plot of where the sites are. It needs no map, and so no network."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from birdcore.project.sites import Site
from birdcore.results.charts import drawing
from birdcore.results.charts.canvas import Chart, Ink
from birdcore.results.empty import NothingToShow

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMED = 40
_KM_A_DEGREE = 111.2


def site_plot(sites: Sequence[Site]) -> Chart:
    placed = {site.name: site.position for site in sites if site.position}
    if not placed:
        raise NothingToShow("No site has coordinates, so there is no plot of them.")
    norths, easts = map(list, zip(*placed.values(), strict=True))
    if max(easts) - min(easts) > 180:  # across the date line
        easts = [east % 360 for east in easts]
    squeeze = max(math.cos(math.radians(sum(norths) / len(norths))), 0.05)

    def draw(axes: "Axes", ink: Ink) -> None:
        axes.plot(easts, norths, "o", color=ink.first, markersize=7)
        for name, east, north in zip(placed, easts, norths, strict=True):
            if len(placed) <= MOST_NAMED:
                axes.annotate(
                    drawing.short(name), (east, north), (6, 4), textcoords="offset points"
                )
        width = 1.45 * max(max(easts) - min(easts), (max(norths) - min(norths)) * 2 / squeeze, 0.01)
        x, y = (min(easts) + max(easts)) / 2, (min(norths) + max(norths)) / 2
        reach = width * squeeze / 4
        axes.set(
            xlim=(x - width / 2, x + width / 2), ylim=(y - reach, y + reach), aspect=1 / squeeze
        )
        axes.set(xlabel="Longitude", ylabel="Latitude")
        axes.ticklabel_format(useOffset=False)
        km = 10 ** math.floor(math.log10(width * squeeze * _KM_A_DEGREE / 3))
        start, level = x - 0.47 * width, y - 0.9 * reach
        axes.plot([start, start + km / _KM_A_DEGREE / squeeze], [level, level], color=ink.text)
        axes.annotate(f"{km:g} km", (start, level), (0, 4), textcoords="offset points", size=8)
        axes.grid()

    missing = len(sites) - len(placed)
    caption = "North is up." + f" Sites without coordinates, not shown: {missing}." * bool(missing)
    header, rows = ("site", "latitude", "longitude"), [(n, *at) for n, at in placed.items()]
    return Chart("site-plot", "The sites", caption, draw, header, lambda: iter(rows))
