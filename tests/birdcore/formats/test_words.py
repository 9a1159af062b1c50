import pytest

from birdcore.formats.meanings import score_in
from birdcore.formats.words import named_in
from birdcore.species.names import checklist


def told(text):
    named = named_in(text, checklist().find)
    species = [sound.common for sound in named.sounds]
    return species or ("bird" if named.is_bird else "other" if named.is_understood else "unknown")


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (
            ["Tawny Owl"],
            ["Strix aluco", " tawny  OWL", "tawowl1", "Tawny Owl bark", "Tawny owl (juv)"],
        ),
        (
            ["Tawny Owl"],
            ["Strix aluco_Tawny Owl", "Strix aluco, Tawny Owl", "distant tawny owl_call"],
        ),
        (["Wood Thrush"], ["WOTH", "woth", "WOTH song", "Wood Thrush near road"]),
        (["Black-and-white Warbler"], ["Black-and-white Warbler", "black and white warbler song"]),
        (["Rain Quail"], ["Rain Quail"]),
        (["Tui"], ["Tūī"]),
        (["European Robin", "Common Chaffinch"], ["eurrob1 comcha", "European Robin + comcha"]),
        (
            "bird",
            ["", "Wren", "Robin (rain)", "Dipper near stream", "blue tit alarm", "gulls", "bird 2"],
        ),
        ("bird", ["grasshopper warbler", "owl bark", "wren in rain", "unknown bird"]),
        (
            "other",
            ["noise", "SIL", "Insects", "nocall", "no call", "tree frog", "fish?", "wind + rain"],
        ),
        ("other", ["no birds here", "rain starts", "Human whistle", "owl monkey", "not Tawny Owl"]),
        ("other", ["dog barking", "Cat", "cricket_2", "40kHz-Myotis", "car passing", "WIND gust"]),
        ("unknown", ["mongoose", "LASBOR", "N", "0", "311", "rain, xyz", "check this later"]),
    ],
)
def test_what_a_text_names(expected, texts):
    assert {text: told(text) for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize("text", ["a b;0.45", "a b (0.450)", "a b 45%", "a b, 0,45", "a b_.45"])
def test_a_score_inside_a_text(text):
    assert score_in(text) == ("a b", 0.45)


@pytest.mark.parametrize("text", ["wren 2", "type 1.5", "wren 0.5 s", "0.5", "song (3)"])
def test_other_numbers_are_not_scores(text):
    assert score_in(text) == (text, None)
