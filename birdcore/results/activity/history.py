"""A site-by-day detection history, in the wide layout that R's `unmarked::csvToUMF` reads."""

from pathlib import Path

import numpy as np

from birdcore.formats.csv_writer import text_output, write_csv
from birdcore.results.activity.sun import as_date
from birdcore.results.activity.tallies import Activity
from birdcore.results.empty import NO_CLIPS, NO_TIMES, NothingToShow


def save_detection_history(activity: Activity, doubtful: np.ndarray, path: Path) -> None:
    """`y.N` is 1, 0 or NA; `hours.N` and `date.N` are observation covariates.

    A day without a detection is NA if it has no effort, or holds a `doubtful` clip: one that may
    have the sound, and that nobody has settled.
    """
    if not len(activity.days):
        raise NothingToShow(NO_TIMES if len(activity.clip_ids) else NO_CLIPS)
    tally = activity.by_site_and_day()
    unsettled = np.isin(np.arange(tally.hours.size), tally.cell[doubtful])
    absent = (tally.hours > 0) & ~unsettled.reshape(tally.hours.shape)
    history = np.where(tally.detections > 0, "1", np.where(absent, "0", "NA"))
    dates = [as_date(day).isoformat() for day in activity.days]

    def series(name: str) -> list[str]:
        return [f"{name}.{number}" for number in range(1, len(dates) + 1)]

    rows = (
        [
            site.name,
            *found,
            *(site.position or ("NA", "NA")),
            *(round(effort, 5) for effort in hours),
            *dates,
        ]
        for site, found, hours in zip(
            activity.sites.values(), history.tolist(), tally.hours.tolist(), strict=True
        )
    )
    header = ["site", *series("y"), "latitude", "longitude", *series("hours"), *series("date")]
    # R would take a byte-order mark for part of the first column's name.
    with text_output(path, for_spreadsheets=False) as stream:
        write_csv(stream, header, rows)
