import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.errors import BirdcoreError
from birdcore.formats.deployments import parse_degrees
from birdcore.workflows.scan.folders import scan
from tests.support.cards import birdcore, sites_of, write_card


@pytest.mark.parametrize(
    "text",
    [
        "-33.875",
        "−33,875",
        "33.875 S",
        "33°52'30\"S",
        "S 33° 52′ 30″",
        "33 52.5 s",
        "-33:52:30",
        "33d52m30s S",
    ],
)
def test_degrees_are_read_as_people_write_them(text):
    assert parse_degrees(text, "latitude") == -33.875


@pytest.mark.parametrize("text", ["91", "33 61 0", "33 E", "-33 N", "SK123456", "5234567", "nan"])
def test_what_is_no_latitude_is_refused(text):
    with pytest.raises(BirdcoreError, match="not a latitude"):
        parse_degrees(text, "latitude")


@given(st.integers(0, 179), st.integers(0, 59), st.integers(0, 59), st.sampled_from("EW"))
def test_minutes_and_seconds_add_up(degrees, minutes, seconds, side):
    size = degrees + minutes / 60 + seconds / 3600
    found = parse_degrees(f"{degrees}°{minutes}'{seconds}\"{side}", "longitude")
    assert found == pytest.approx(size if side == "E" else -size, abs=1e-7)


def imported(project, tmp_path, text):
    (tmp_path / "sites.csv").write_text(text, encoding="utf-8")
    return birdcore("sites", project.folder, "--import", tmp_path / "sites.csv")


def test_a_table_places_sites_and_names_the_rows_that_it_cannot_use(project, tmp_path):
    scan(project, [write_card(tmp_path / "S", ["Alder Wood/a.wav", "Fen/a.wav", "Moor/a.wav"])])
    result = imported(
        project,
        tmp_path,
        "Our sites\n\nSite;Lat;Long;Zone\nalder_wood;-33,87;151,21;\nFEN;52;0;utc+01:00\n"
        "Moor;north;0;\nBog;1;1;\n",
    )
    assert result.exit_code == 3 and "north" in result.stderr and "Bog" in result.stderr
    placed = [(site.position, site.zone) for site in project.sites.all()]
    assert placed == [((-33.87, 151.21), "Australia/Sydney"), ((52, 0), "utc+01:00"), (None, None)]


def test_a_recorders_dates_divide_its_recordings_between_sites(project, tmp_path):
    names = [f"SMA00001_202305{day:02}_050000.wav" for day in (1, 2, 20)]
    scan(project, [write_card(tmp_path / "Card", names)])
    table = "site,serial,deployed,retrieved,lat,lon\nFen,SMA00001,1/5/2023,2/5/2023,52,0\n"
    assert "two ways" in imported(project, tmp_path, table).stderr
    result = imported(project, tmp_path, table + "Moor,SMA00001,3/5/2023,25/5/2023,54,-2\n")
    assert (result.exit_code, sites_of(project)) == (0, {"Fen": 2, "Moor": 1})
