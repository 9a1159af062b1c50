"""Tables as people and spreadsheets really save them."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from birdcore.formats import source
from birdcore.formats.csv_writer import defuse, restore, save_csv, write_csv
from birdcore.formats.reading import read_labels
from birdcore.formats.source import UnreadableLabels

CLEAN = "path,start,end,label\nforêt/a.wav,0,10.5,bird\nforêt/b.wav,1210.5,1220,no\n"
MEANT = [("forêt/a.wav", (0, 10.5), "bird"), ("forêt/b.wav", (1210.5, 1220), "no")]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "labels.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(path, **options)

    return read


def rows(found):
    return [(one.audio.path, one.span, one.text) for one in found.verdicts]


def workbook(*sheets):
    book, saved = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("ê", "e\u0302"),
        CLEAN.replace(",", ";").replace(".5", ",5"),
        CLEAN.replace(",", ";")
        .replace(".5", ",5")
        .replace("1210", "1.210")
        .replace("1220", "1.220"),
        CLEAN.replace("1210.5", '"1,210.5"').replace("1220", '"1,220"'),
        CLEAN.replace("1210.5", "1\u00a0210.5"),
        CLEAN.replace("path,start,end,label", "File Name ,Start (s),END_TIME,Label"),
        CLEAN.replace("\n", ",\n") + ",,,,\n  \n",
        CLEAN.replace("10.5,b", "１０.５ s,b").replace("start", "Start （s）"),
        "sep=,\nSpring survey,2024\n\n" + CLEAN,
        CLEAN.replace("bird\n", "bird\npath,start,end,label\n"),
    ],
)
def test_the_way_a_table_was_saved_makes_no_difference(read, saved):
    found = read(saved)
    assert (rows(found), found.unused) == (MEANT, [])


def test_every_sheet_of_labels_in_a_workbook_is_read(read):
    north = [["Survey"], [], ["Recording", "Bird heard?"], [7, True], [8.0, False]]
    south = [["label", "file"], ["yes", "b.wav"]]
    found = read(workbook([["Notes", "none"]], north, south))
    assert rows(found) == [("7", None, "True"), ("8", None, "False"), ("b.wav", None, "yes")]


def test_a_number_with_two_readings_is_reported_and_not_guessed(read):
    found = read("file;start;end;label\na.wav;1,210;1,220;bird\n")
    assert found.verdicts == []
    assert "row 2" in str(found.unused[0]) and "1210 or 1.210" in str(found.unused[0])


@pytest.mark.parametrize("start", ["nan", "inf", "#REF!", "", "-5", "11", "0,5"])
def test_a_bad_row_is_reported_and_the_others_are_read(read, start):
    found = read(CLEAN.replace(",0,", f",{start},"))
    assert (rows(found), [one.row for one in found.unused]) == (MEANT[1:], [2])


def test_a_stray_quotation_mark_never_swallows_rows(read):
    with pytest.raises(UnreadableLabels, match=r"row 2.*quotation"):
        read(CLEAN.replace("bird", '"bird'))
    assert len(read(CLEAN.replace("bird", '"bird').replace(",", "\t")).verdicts) == 2


@pytest.mark.parametrize("scores", ["ID,Predicted\n0,1\n", "path,probability\na.wav,1\n"])
def test_a_score_is_never_a_label(read, scores):
    found = read(scores)
    assert found.verdicts == []
    assert "never a label" in found.unused[0].reason


def test_the_user_can_name_the_label_column(read):
    assert read("Datei;Vogel\na.wav;ja\n").columns[1] == ("Vogel", "", "ja")
    found = read("file,Anna,Ben\na.wav,1,0\n", label_column="ben")
    assert rows(found) == [("a.wav", None, "0")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("file,start,label\na.wav,20,bird\n", "both"),
        ("file,start (ms),end (ms),label\na.wav,0,20,bird\n", "in seconds"),
        ("one,two\nthree,four\n", "column named"),
        (b"PK\x03\x04 torn", "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(read, content, cause):
    try:
        found = read(content)
    except UnreadableLabels as error:
        assert cause in str(error)
    else:  # the user can put it right by giving its columns their roles
        assert (found.verdicts, cause in str(found.unused[0])) == ([], True)


def test_files_past_the_limits_are_refused(read, monkeypatch):
    monkeypatch.setattr(source, "MAX_ROWS", 2)
    with pytest.raises(UnreadableLabels, match="rows"):
        read(CLEAN)
    monkeypatch.setattr(source, "MAX_BYTES", 10_000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 100_000)
    for content in (CLEAN * 1000, packed.getvalue()):
        with pytest.raises(UnreadableLabels, match="MB"):
            read(content)


@given(st.text("=+-@'\"; \t1a"))
def test_no_text_is_written_as_a_formula_and_all_of_it_comes_back(text):
    written = defuse(text)
    assert restore(written) == text
    is_number = written[:1] == "-" and written[1:].isdigit()
    assert is_number or not any(cell.strip()[:1] in tuple("=+-@") for cell in written.split(";"))


def test_numbers_stay_numbers_and_unknowns_are_empty():
    stream = io.StringIO()
    write_csv(stream, "abcde", [(-1.5, "-1.5", None, float("nan"), "=A1")])
    assert stream.getvalue() == "a,b,c,d,e\n-1.5,-1.5,,,'=A1\n"


def test_a_failed_write_leaves_the_old_file_and_no_scrap(tmp_path):
    path = tmp_path / "table.csv"
    save_csv(path, ["é"], [])
    with pytest.raises(ZeroDivisionError):
        save_csv(path, ["n"], ([1 / n] for n in (1, 0)))
    assert [one.read_bytes() for one in tmp_path.iterdir()] == ["é\n".encode("utf-8-sig")]
