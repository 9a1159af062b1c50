"""A site-by-day detection history, in the wide layout that R's `unmarked::csvToUMF` reads."""

from pathlib import Path

from birdcore.formats.csv_writer import text_output, write_csv
from birdcore.results.activity.sun import as_date
from birdcore.results.activity.tallies import Activity, position_of
from birdcore.results.empty import NO_CLIPS, NO_TIMES, NothingToShow


def save_detection_history(activity: Activity, path: Path) -> None:
    """`y.N` is 1, 0, or NA for no effort; `hours.N` and `date.N` are observation covariates."""
    if not len(activity.days):
        raise NothingToShow(NO_TIMES if len(activity.clip_ids) else NO_CLIPS)
    tally = activity.by_site_and_day()
    dates = [as_date(day).isoformat() for day in activity.days]

    def series(name: str) -> list[str]:
        return [f"{name}.{number}" for number in range(1, len(dates) + 1)]

    rows = (
        [
            site.name,
            *(int(n > 0) if effort else "NA" for n, effort in zip(found, hours, strict=True)),
            *(position_of(site) or ("NA", "NA")),
            *(round(effort, 5) for effort in hours),
            *dates,
        ]
        for site, found, hours in zip(
            activity.sites.values(), tally.detections.tolist(), tally.hours.tolist(), strict=True
        )
    )
    header = ["site", *series("y"), "latitude", "longitude", *series("hours"), *series("date")]
    # R would take a byte-order mark for part of the first column's name.
    with text_output(path, for_spreadsheets=False) as stream:
        write_csv(stream, header, rows)
