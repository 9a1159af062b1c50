import csv
from datetime import UTC, datetime

import numpy as np
import pytest
from astral import Observer
from astral.sun import sunrise
from hypothesis import given
from hypothesis import strategies as st

from birdcore.project.sites import Site
from birdcore.project.zones import DAY, clock_seconds
from birdcore.results.activity import sun
from birdcore.results.activity.history import save_detection_history
from birdcore.results.activity.tallies import Activity, thin_cells
from birdcore.results.charts import activity as charts
from birdcore.results.charts.canvas import figure_files, picture
from birdcore.results.empty import NothingToShow

LONDON = Site(1, "London", 51.51, -0.13, "Europe/London")
TROMSO = Site(2, "Tromsø", 69.65, 18.96, "Europe/Oslo")
NOWHERE = Site(3, "Nowhere")


def recorded(*recordings):
    """Each recording is (site, start or None, minutes, how many of its first clips are birds)."""
    columns = []
    for site, start, minutes, birds in recordings:
        count = minutes * 6
        start = start and datetime.fromisoformat(start)
        clock = np.full(count, clock_seconds(start) if start else np.nan)
        offset = start.utcoffset().total_seconds() if start and start.tzinfo else np.nan
        utc, local = site.times(clock, np.full(count, offset), np.arange(count) * 10.0)
        detected = np.arange(count) < birds
        columns.append((np.full(count, site.id), utc, local, np.full(count, 10.0), detected))
    joined = [np.concatenate(column) for column in zip(*columns, strict=True)]
    return Activity(np.arange(len(joined[0])), *joined, {one[0].id: one[0] for one in recordings})


def test_rates_are_per_recorded_hour_and_no_effort_is_not_zero():
    tally = recorded(
        (LONDON, "2024-05-01 05:00", 60, 30),
        (LONDON, "2024-05-01 06:00", 6, 3),
        (LONDON, "2024-05-03 05:00", 6, 0),
    ).by_day_and_hour()
    np.testing.assert_allclose(tally.rate[:, 5:7], [[30, 30], [np.nan, np.nan], [0, np.nan]])


def test_a_recorder_on_utc_is_shown_on_the_sites_own_clock():
    sydney = Site(4, "Sydney", -33.87, 151.21, "Australia/Sydney")
    activity = recorded((sydney, "2024-01-10 19:00Z", 10, 5))
    assert str(sun.as_date(activity.days[0])) == "2024-01-11"
    assert np.flatnonzero(activity.by_hour().hours).tolist() == [6]
    assert activity.sun_hours()[0][0] == pytest.approx(5 + 55 / 60, abs=0.05)
    assert activity.by_hour_since_sunrise().detections[sun.HOURS_BEFORE_SUNRISE] == 5


def test_the_hour_that_daylight_saving_skips_has_no_effort_and_the_repeated_one_has_double():
    spring = recorded((LONDON, "2024-03-31 00:00", 120, 0)).by_hour()
    autumn = recorded((LONDON, "2024-10-27 00:00", 180, 1080)).by_hour()
    np.testing.assert_allclose(spring.hours[:3], [1, 0, 1])
    np.testing.assert_allclose(autumn.hours[:3], [1, 2, 0])
    np.testing.assert_allclose(autumn.rate[:2], [360, 360])


def test_sunrise_jumps_with_the_clocks_but_time_since_sunrise_does_not():
    activity = recorded((LONDON, "2024-03-30 06:00Z", 5, 1), (LONDON, "2024-03-31 06:00Z", 5, 1))
    assert np.diff(activity.sun_hours()[0]) == pytest.approx(0.96, abs=0.02)
    assert activity.by_hour_since_sunrise().detections.max() == 2


@given(st.floats(-55, 55), st.floats(-180, 180), st.integers(19_000, 19_365))
def test_sunrise_is_astrals_and_comes_before_the_noon_and_sunset_of_its_day(north, east, day):
    [rise], [fall] = (f(np.array([day]), north, east) for f in (sun.sunrises, sun.sunsets))
    assert sun.solar_day(np.array([rise, fall]), east).tolist() == [day, day]
    assert (rise + fall) / 2 == pytest.approx((day + 0.5 - east / 360) * DAY, abs=20 * 60)
    moment = datetime.fromtimestamp(rise, UTC)
    if 0 < moment.hour < 23:
        assert rise == pytest.approx(
            sunrise(Observer(north, east), moment.date()).timestamp(), abs=1
        )
    after = np.array([-5.5, 0.25, 17.5])
    np.testing.assert_allclose(
        sun.hours_since_sunrise(rise + after * 3600, north, east), after, atol=0.1
    )


@pytest.mark.parametrize("start", ["2024-06-21 03:00", "2024-12-21 11:00"])
def test_polar_days_and_nights_count_by_the_clock_but_have_no_sunrise(start):
    activity = recorded((TROMSO, start, 30, 10))
    assert activity.by_hour().detections.sum() == 10
    assert "did not rise or set" in charts.heat_map(activity).caption
    with pytest.raises(NothingToShow, match="midnight sun"):
        charts.sunrise_cycle(activity)
    mixed = recorded((TROMSO, start, 30, 10), (TROMSO, "2024-03-21 06:00", 6, 2))
    assert mixed.by_hour_since_sunrise().detections.sum() == 2
    assert "Left out: 30 min" in charts.sunrise_cycle(mixed).caption


def test_recordings_without_a_time_count_for_their_site_and_are_said_to_be_left_out_elsewhere():
    activity = recorded((LONDON, "2024-05-01 05:00", 6, 1), (NOWHERE, None, 12, 4))
    assert activity.by_site().rate.tolist() == [10, 20]
    assert "Left out: 12 min with no known time" in charts.season(activity).caption
    with pytest.raises(NothingToShow, match="no known start time"):
        charts.heat_map(activity.at_site(NOWHERE.id))


def test_no_sunrise_is_drawn_without_a_zone_or_for_distant_sites():
    zoneless = Site(5, "Zoneless", 51.5, 0)
    assert recorded((zoneless, "2024-05-01 05:00", 1, 0)).sun_hours() is None
    assert recorded((zoneless, "2024-05-01 05:00+01:00", 1, 0)).sun_hours() is not None
    both = recorded((LONDON, "2024-05-01 05:00", 1, 0), (TROMSO, "2024-05-01 05:00", 1, 0))
    assert both.sun_hours() is None
    assert both.at_site(TROMSO.id).sun_hours() is not None


def test_a_recorder_that_reset_to_1970_does_not_stretch_the_calendar():
    activity = recorded((LONDON, "1970-01-01 01:00", 1, 1), (LONDON, "2024-05-01 05:00", 1, 2))
    assert activity.by_day().detections.tolist() == [1, 0, 0, 2]


def test_a_cell_gives_its_own_clips_and_an_unrecorded_one_gives_none():
    activity = recorded((LONDON, "2024-05-01 05:00", 1, 0), (LONDON, "2024-05-01 07:59", 2, 3))
    chart = charts.heat_map(activity)
    assert chart.spot_at(0.5, 7.5).clip_ids().tolist() == [6, 7, 8, 9, 10, 11]
    assert chart.spot_at(0.5, 6.5).clip_ids is None
    assert [row[3] for row in chart.rows()][5:8] == [0, None, 3]


def test_not_recorded_looks_different_from_zero():
    chart = charts.heat_map(recorded((NOWHERE, "2024-05-01 05:00", 1, 0)))
    drawn = picture(chart, 400, 400)

    def brightness(hour):
        y = drawn.bottom + (drawn.top - drawn.bottom) * (hour + 0.5) / 24
        return drawn.rgba[int(y * 400), 180:220, :3].mean()

    assert brightness(5) < 100 < 200 < brightness(12)


def test_a_sites_name_is_drawn_as_it_is_written():
    activity = recorded((Site(1, r"$5 \field^ <b> $"), None, 1, 1))
    assert rb"$5 \field^" in figure_files(charts.sites(activity), ["svg"])["svg"]


def test_the_detection_history_has_na_for_days_without_effort(tmp_path):
    activity = recorded(
        (LONDON, "2024-05-01 05:00", 6, 2),
        (LONDON, "2024-05-03 05:00", 30, 0),
        (NOWHERE, "2024-05-02 05:00", 6, 1),
    )
    save_detection_history(
        activity, np.zeros(len(activity.clip_ids), bool), tmp_path / "history.csv"
    )
    header, london, nowhere = csv.reader((tmp_path / "history.csv").read_text("utf-8").splitlines())
    assert header[:7] == ["site", "y.1", "y.2", "y.3", "latitude", "longitude", "hours.1"]
    assert london[:10] == [
        "London",
        "1",
        "NA",
        "0",
        "51.51",
        "-0.13",
        "0.1",
        "0.0",
        "0.5",
        "2024-05-01",
    ]
    assert nowhere[:6] == ["Nowhere", "NA", "1", "NA", "NA", "NA"]


def test_a_cell_with_a_few_stray_minutes_is_marked_as_thin():
    assert thin_cells(np.array([0, 0.05, 2, 2, 1, 0.05])).tolist() == [0, 1, 0, 0, 0, 1]
