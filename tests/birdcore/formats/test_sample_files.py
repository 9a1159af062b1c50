"""Real label files from other programs give their known answers."""

import pytest
from pytest import approx

from birdcore.formats.meanings import Meaning, verdict_meaning
from birdcore.formats.reading import read_labels


@pytest.fixture
def sample(shared):
    def read(pattern):
        (path,) = (shared / "formats").glob(pattern)
        found = read_labels(path)
        assert found.unused == []
        return found

    return read


def told(entry):
    return approx(entry.span[0], abs=1e-4), approx(entry.span[1], abs=1e-4), entry.text


@pytest.mark.parametrize(
    ("pattern", "count", "files", "first", "last"),
    [
        ("raven/7817*", 5, 1, (23.3765, 27.1830, "CE"), (48.2289, 51.9029, "CE")),
        ("raven/LBH*", 11, 4, (1.1690, 1.3420, ""), (0.1450, 0.2901, "")),
        ("raven/MSD*", 10, 1, (1.8976, 4.1106, "WOTH"), (15.8747, 16.0700, "")),
        ("raven/*Segment_02*", 6, 1, (154.3878, 154.9116, "EATO"), (295.5297, 296.1102, "EATO")),
        ("raven/Short*", 1, 1, (358.7027, 386.2855, "hello"), (358.7027, 386.2855, "hello")),
        ("raven/raven_with*", 1, 1, (1.8976, 4.1106, "CSWA"), (1.8976, 4.1106, "CSWA")),
    ],
)
def test_a_raven_table_gives_each_selection_once(sample, pattern, count, files, first, last):
    marked = sample(pattern).annotations
    assert (len(marked), len({one.audio for one in marked})) == (count, files)
    assert (told(marked[0]), told(marked[-1])) == (first, last)


def test_selections_in_a_file_sequence_belong_to_their_own_files(sample):
    marked = sample("raven/LBH*").annotations
    assert marked[0].audio.path.endswith("Phae.long1.wav")
    assert marked[-1].audio.path.endswith("Phae.long4.wav")


def test_a_raven_table_with_only_a_header_still_speaks_for_its_recording(sample):
    found = sample("raven/*Segment_01*")
    assert found.annotations == []
    assert [name.path[-22:] for name in found.annotated] == ["Recording_1_Segment_01"]


@pytest.mark.parametrize("saved_as", ["cp1252", "utf-16", "utf-8-sig", "decimal_comma"])
def test_a_table_saved_again_on_windows_reads_the_same(sample, saved_as):
    (marked,) = sample(f"made_labels/raven_{saved_as}.txt").annotations
    assert (marked.span, marked.text, marked.band) == ((0.5, 1.0), "Mésange bleue", (2500, 3500))


@pytest.mark.parametrize(
    ("pattern", "count", "first", "score"),
    [
        ("birdnet/old_utf8*", 33, (0, 3, "Schwarzkopfmeise (bkcchi)"), 0.4102),
        ("birdnet/v1x*", 6, (0, 3, "Black-capped Chickadee"), 0.8141),
        ("birdnet/old_sound*", 5, (0, 3, "Phylloscopus collybita, Common Chiffchaff"), 0.17441706),
        ("birdnet/test_example_1.csv", 73, (12, 15, "Barred Owl"), 0.5702),
        ("made_labels/good*.txt", 1, (0, 2, "Cyanistes caeruleus, Eurasian Blue Tit"), 0.8),
        ("made_labels/good*.csv", 1, (0, 2, "Eurasian Blue Tit"), 0.8),
    ],
)
def test_birdnet_detections_are_guesses_and_nothing_else(sample, pattern, count, first, score):
    found = sample(pattern)
    assert (len(found.guesses), told(found.guesses[0])) == (count, first)
    assert found.guesses[0].confidence == score
    assert not (found.annotations or found.verdicts or found.annotated)


def test_birdnet_tables_are_read_to_their_last_row(sample):
    assert told(sample("birdnet/old_utf8*").guesses[-1]) == (96, 99, "Goldzeisig (amegfi)")
    assert told(sample("birdnet/v1x*").guesses[-1]) == (72, 75, "House Finch")


def test_birdnets_placeholder_row_is_no_detection(sample):
    found = sample("made_labels/nocall*")
    assert not (found.guesses or found.annotations or found.annotated)


def test_audacity_labels_keep_their_frequencies_and_points(sample):
    plain = sample("audacity/103*").annotations
    assert (len(plain), told(plain[0])) == (19, (0, 0.919, "SIL"))
    banded = sample("audacity/spinetail.txt").annotations
    assert (len(banded), told(banded[0])) == (18, (0.101385, 0.367520, "SP"))
    assert banded[0].band == (6441.064453, 12296.577148)
    commas = sample("made_labels/audacity*").annotations
    assert list(map(told, commas)) == [(0.5, 1, "Mésange bleue"), (1.5, 1.5, "")]


def test_kaleidoscope_keeps_manual_ids_apart_from_automatic_ones(sample):
    found = sample("kaleidoscope/id.csv")
    assert len(found.annotations) == 3
    assert told(found.annotations[0]) == (0, 8.287333, "40kHz-LABO")
    assert told(found.guesses[0]) == (0, 8.287333, "LASBOR")
    assert found.guesses[0].audio.path.endswith("/A-RD-10-56-BAT_20210606_234805.wav")
    assert found.guesses[0].band == approx((36_204, 51_734))
    assert len(found.guesses) == 47 - 14  # the rest are NoID or Noise


def test_avianz_segments_are_annotations(sample):
    assert sample("avianz/Crickets*").annotations == []
    cats = sample("avianz/Y0G*").annotations
    assert (len(cats), told(cats[0])) == (3, (0.1452, 1.4679, "Cat"))
    assert list(map(told, sample("avianz/pure*").annotations)) == [(0.0046, 4.87, "Don't Know")]


@pytest.mark.parametrize(
    ("pattern", "count", "birds", "first", "label"),
    [
        ("dcase/ff1010bird_metadata.csv", 7690, 1935, "64486", "0"),
        ("dcase/*2018.csv", 7690, 1935, "ff1010bird/55", "0"),
        ("dcase/headerless*", 50, 39, "warblrb10k/wav/759808e5-f824-401e-9058.wav", "1"),
    ],
)
def test_challenge_tables_give_a_verdict_per_file(sample, pattern, count, birds, first, label):
    verdicts = sample(pattern).verdicts
    meanings = [verdict_meaning(one.text, "bird") for one in verdicts]
    assert (len(verdicts), meanings.count(Meaning.PRESENT)) == (count, birds)
    assert (verdicts[0].audio.path, verdicts[0].span, verdicts[0].text) == (first, None, label)
