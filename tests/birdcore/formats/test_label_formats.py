"""The particular ways of each program's files, and what any bytes at all do to the readers."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from birdcore.formats.reading import read_labels
from birdcore.formats.source import UnreadableLabels

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
SEEDS = [
    f"{RAVEN}\tBegin File\tFile Offset (s)\tSpecies\n1\tWaveform 1\t1\t5\t6\t0\t9\ta\t1\tWren\n",
    "0.5\t1.5\tWren\n\\\t100\t-1\n2\t2\tlabel: bird\n3\t4\tA b, C, 0.5\n",
    '[{"Duration": 5}, [0, 1, 0, 0, [{"species": "Kiwi", "certainty": 50, "filter": "Kiwi"}]]]',
    "INDIR,FOLDER,IN FILE,OFFSET,DURATION,Fmin,Fmax,TOP1MATCH*,MANUAL ID\nC:,,a.wav,1,2,3,4,x,y\n",
    "Start (s),End (s),Scientific name,Common name,Confidence,File\n0,3,a,b,0.5,a.wav\n",
    "path,start,end,target,label,annotator,labelled_at\na.wav,0,10,bird,bird,A,2024-05-01T05:00Z\n",
    "itemid,datasetid,hasbird\n007,north,1\n",
    "a.wav,1\nb.wav,0\n",
]
JUNK = ["", "\t", ",", ";", '"', "\n", "\r", "\0", "nan", "-", "1e999", "9" * 400, "[", "null", "é"]


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("name", "recording"),
    [
        ("78.2308.Table.1.selections.txt", "78.2308"),
        ("dawn.BirdNET.results.txt", "dawn"),
        ("dawn_label.txt", "dawn"),
        ("dawn.audacity.txt", "dawn"),
        ("dawn_2.txt", "dawn_2"),
        ("dawn.WAV.data", "dawn.WAV"),
    ],
)
def test_a_file_that_names_no_recording_is_about_its_namesake(read, tmp_path, name, recording):
    found = read("1\t2\tWren\n", name)
    assert [*found.annotations, *found.guesses][0].audio.path == str(tmp_path / recording)


def test_an_audacity_label_without_text_is_not_a_file_and_its_verdict(read):
    assert read("0.000000\t1.000000\t\n").annotations[0].span == (0, 1)
    assert read("55\t1\n").verdicts[0].audio.path == "55"


def test_the_label_column_is_the_first_usual_one_in_use_or_the_one_asked_for(read):
    table = f"{RAVEN}\tAnnotation\tSpecies\tWho\n1\tSpectrogram 1\t1\t5\t6\t0\t9\t\tWren\tAnn\n"
    assert read(table).annotations[0].text == "Wren"
    assert read(table, label_column="Who").annotations[0].text == "Ann"


def test_times_summed_over_several_files_are_not_taken_for_times_within_them(read):
    row = "\n1\tSpectrogram 1\t1\t{0}\t{0}\t0\t9\t{1}.wav".format
    with pytest.raises(UnreadableLabels, match="File Offset"):
        read(f"{RAVEN}\tBegin File{row(5, 'a')}{row(65, 'b')}")
    within = read(f"{RAVEN}\tBegin File{row(5, 'a')}{row(9, 'a')}{row(7, 'b')}")
    assert len(within.annotations) == 3


def test_a_comma_in_a_path_does_not_shift_birdnets_columns(read):
    header = "Start (s),End (s),Scientific name,Common name,Confidence,File,lat\n"
    (guess,) = read(header + "0,3,Strix aluco,Tawny Owl,0.9,Ash, north/a.wav,52\n").guesses
    assert guess.audio.path == "Ash, north/a.wav"


def test_avianz_filters_guess_until_a_person_confirms(read):
    def segment(**label):
        return [1, 2, 0.1, 0.9, [{"species": "Kiwi", **label}]]

    segments = [segment(filter="Kiwi", certainty=50), segment(filter="Kiwi", certainty=100)]
    found = read(json.dumps([*segments, segment(filter="M", certainty=50), [3, 4, 5, 9, "Tui"], 7]))
    assert [(one.text, one.confidence) for one in found.guesses] == [("Kiwi", 0.5)]
    marked = [(one.text, one.band) for one in found.annotations]
    assert marked == [("Kiwi", None), ("Kiwi?", None), ("Tui", (5, 9))]
    assert [one.row for one in found.unused] == [5]


def assert_sound_or_refused(read, content):
    try:
        found = read(content)
    except UnreadableLabels as error:
        assert "a.txt" in str(error)
        return
    for entry in (*found.verdicts, *found.annotations, *found.guesses):
        start, end = entry.span or (0, 0)
        assert 0 <= start <= end < math.inf
        entry.text.encode()


@given(st.binary(max_size=200) | st.binary(max_size=50).map(b"PK\x03\x04".__add__))
def test_any_bytes_give_a_result_or_a_clear_error(read, content):
    assert_sound_or_refused(read, content)


@settings(max_examples=400)
@given(st.sampled_from(SEEDS), st.randoms(use_true_random=True))
def test_a_damaged_file_gives_a_result_or_a_clear_error(read, text, random):
    for _ in range(random.randint(1, 4)):
        at = random.randrange(len(text) + 1)
        text = text[:at] + random.choice(JUNK) + text[at + random.randrange(4) :]
    assert_sound_or_refused(read, text)


@pytest.mark.parametrize("filler", ["[", ",", "\t", '"', " ", "1", "a, ", "\n", ";'"])
def test_endless_repetition_gives_a_result_or_a_clear_error(read, filler):
    for before in ("", "1\t2\t", "file,start,end,label\na.wav,"):
        assert_sound_or_refused(read, before + filler * 100_000)
