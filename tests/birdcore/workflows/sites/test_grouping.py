import shutil
from dataclasses import replace
from datetime import datetime

import pytest

from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.zones import as_datetime
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.sites import placing
from birdcore.workflows.sites.clocks import set_start
from tests.support.cards import birdcore, sites_of, write_card

A, B = "20230501_050000.wav", "20230502_050000.wav"
FLAT = [f"{site}_{name}" for site in ("NORTH", "SOUTH") for name in (A, B)]


@pytest.mark.parametrize(
    ("names", "sites"),
    [
        (
            [f"Alder/20230501/{A}", f"Alder/20230502/{B}", f"Birch/20230501/{A}"],
            {"Alder": 2, "Birch": 1},
        ),
        ([f"Alder/Data/SMA00001_{A}", f"Alder/Data2/SMA00001_{B}"], {"Alder": 2}),
        ([f"Alder/Data/SMA00001_{A}", f"Alder/Data/SMA00002_{B}"], {"Alder": 2}),
        ([f"SMA00001_{A}", f"SMA00002_{A}"], {"SMA00001": 1, "SMA00002": 1}),
        (FLAT, {"NORTH": 2, "SOUTH": 2}),
        ([f"NORTH_{A}", f"SOUTH_{A}", "stray.wav"], {"NORTH": 1, "SOUTH": 1, "Survey": 1}),
        ([f"P1_0+1_{A}", f"P1_{B}", f"P2_{A}", f"p2_{B}"], {"P1": 2, "P2": 2}),
        ([f"Wav0041_{A}", f"Wav0042_{B}"], {"Survey": 2}),
        ([f"site1/SD/Data/{A}", f"site2/SD/Data/{A}"], {"site1": 1, "site2": 1}),
        (
            [f"2023/05/01/Fen/{A}", f"2023/05/02/Fen/{B}", f"2023/05/02/Moor/{B}"],
            {"Fen": 2, "Moor": 1},
        ),
        ([f"Fen/visit 1/{A}", f"Fen/Visit 2/card A/{B}"], {"Fen": 2}),
        ([f"Fen_2023-05-01/{A}", f"Fen_2023-05-02/{B}"], {"Fen": 2}),
        ([f"Fen/SWIFT01_2023-05-01/{A}", f"Moor/SWIFT02_2023-05-01/{A}"], {"Fen": 1, "Moor": 1}),
        ([f"Fen/20230501_AAO [-31.9 115.8]/{A}", f"Moor/20230501_AAO/{A}"], {"Fen": 1, "Moor": 1}),
        ([f"card1/{A}", f"card2/{A}"], {"card1": 1, "card2": 1}),
        (
            [f"north/Deep/{A}", f"south/Deep/{A}", f"Edge/{A}"],
            {"north/Deep": 1, "south/Deep": 1, "Edge": 1},
        ),
        ([f"1/{A}", f"12/{A}"], {"1": 1, "12": 1}),
    ],
)
def test_sites_are_worked_out_from_folders_and_names(project, tmp_path, names, sites):
    scan(project, [write_card(tmp_path / "Survey", names)])
    assert sites_of(project) == sites
    assert len(project.sites.all()) == len(sites)


def test_a_folder_added_by_its_data_folder_is_named_for_its_place(project, tmp_path):
    folders = [write_card(tmp_path / site / "SD/Data", [A]) for site in ("Fen", "Moor")]
    scan(project, folders)
    assert sites_of(project) == {"Fen": 1, "Moor": 1}


def test_a_recorder_that_was_moved_is_two_sites_with_their_own_zones(project, tmp_path):
    write_card(tmp_path / "Card", [A], Loc_Position="52.1 -1.2")
    write_card(tmp_path / "Card", ["20230501_060000.wav"], Loc_Position="52.1003 -1.2")
    scan(project, [write_card(tmp_path / "Card", [B], Loc_Position="48.8 2.3")])
    assert sorted(sites_of(project).values()) == [1, 2]
    assert {site.zone for site in project.sites.all()} == {"Europe/London", "Europe/Paris"}


def test_files_sorted_into_folders_split_their_site_but_gathering_them_merges_none(
    project, tmp_path
):
    folder = write_card(tmp_path / "Survey", ["a.wav", "b.wav"])
    scan(project, [folder])
    for name, site in (("a.wav", "Fen"), ("b.wav", "Moor")):
        (folder / site).mkdir()
        shutil.move(folder / name, folder / site)
    scan(project)
    assert sites_of(project) == {"Fen": 1, "Moor": 1}
    for path in list(folder.glob("*/*.wav")):
        shutil.move(path, folder)
    scan(project)
    assert sites_of(project) == {"Fen": 1, "Moor": 1}


def test_cards_that_arrive_one_by_one_give_the_same_sites(project, tmp_path):
    for name in FLAT:
        scan(project, [write_card(tmp_path / "Survey", [name])])
    assert sites_of(project) == {"NORTH": 2, "SOUTH": 2}


def test_a_regrouping_is_offered_remembered_and_can_be_reversed(project, tmp_path):
    scan(project, [write_card(tmp_path / "Survey", FLAT)])
    assert placing.other_groupings(project) == {"folder": ["Survey"]}
    assert "Survey,,,,4," in birdcore("sites", project.folder, "--from", "folder").stdout
    scan(project, [write_card(tmp_path / "Survey", [f"EAST_{A}"])])
    assert sites_of(project) == {"Survey": 5}
    placing.regroup(project, "prefix")
    assert sites_of(project) == {"EAST": 1, "NORTH": 2, "SOUTH": 2}


def test_moving_and_merging_keep_every_time_and_outlast_a_scan(project, tmp_path):
    folder = write_card(tmp_path / "Survey", [f"Fen/{A}", f"Fen/{B}", f"Moor/{A}"])
    scan(project, [folder])
    fen = project.sites.find("fen")
    project.sites.update(replace(fen, clock_correction=3600, latitude=52.0, longitude=0.0))
    times = ClipIndex(project).local
    birdcore("sites", project.folder, "--path", folder / "Fen" / B, "--to", "Edge")
    birdcore("sites", project.folder, "--site", "Fen", "--to", "moor")
    scan(project, [write_card(folder, ["Moor/later.wav"])])
    assert sites_of(project) == {"Edge": 1, "Moor": 3}
    assert project.sites.find("Moor").position == (52, 0)
    assert (ClipIndex(project).local[:3] == times).all()


def test_an_unset_clock_is_set_from_a_known_start(project, tmp_path):
    names = ["19700101_000200.wav", "19700102_000200.wav"]
    added = birdcore("add", project.folder, write_card(tmp_path / "Fen", names))
    assert "2 recordings have no time (2 because" in added.stderr
    birdcore("sites", project.folder, "--site", "Fen", "--started", "31 May 2024 21:30")
    scan(project)
    starts = [as_datetime(time) for time in ClipIndex(project).local]
    assert starts == [datetime(2024, 5, 31, 21, 30), datetime(2024, 6, 1, 21, 30)]
    scan(project, [write_card(tmp_path / "Fen/visit 2", names)])
    with pytest.raises(BirdcoreError, match="more than once"):
        set_start(project, project.recordings.all(), datetime(2024, 7, 1))


def test_an_ambiguous_name_is_a_question_and_the_answer_is_remembered(project, tmp_path):
    folder = write_card(tmp_path / "Sea", ["BUOY_220611_041502.wav"])
    asked = birdcore("add", project.folder, folder).stderr
    assert "1 recording has no time" in asked
    assert "11 June 2022, 04:15:02" in asked and "22 June 2011" in asked
    birdcore("add", project.folder, folder, "--time-pattern", "YYMMDD_HHMMSS")
    scan(project, [write_card(folder, ["BUOY_220612_041502.wav"])])
    assert [one.start_time.day for one in project.recordings.all()] == [11, 12]
