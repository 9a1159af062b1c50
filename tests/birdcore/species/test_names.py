import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.audio.clips import clip_counts
from birdcore.species import windows
from birdcore.species.names import checklist


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Strix aluco", "Strix aluco"),
        ("  tawny  OWL ", "Strix aluco"),
        ("strix_aluco", "Strix aluco"),
        ("tawowl1", "Strix aluco"),
        ("AMRO", "Turdus migratorius"),
        ("Cetti’s warbler", "Cettia cetti"),
        ("Sylvia undata", "Curruca undata"),
        ("Parus caeruleus", "Cyanistes caeruleus"),
        ("Carduelis cannabina", "Linaria cannabina"),
        ("Astur gentilis", "Accipiter gentilis"),
    ],
)
def test_every_spelling_leads_to_one_key(text, key):
    assert checklist().find(text).name == key


@pytest.mark.parametrize("text", ["", "wren", "crow", "rain", "Chainsaw", "Cicada orni"])
def test_words_that_name_no_one_bird(text):
    assert checklist().find(text) is None


def test_the_model_knows_birds_from_other_sounds(species_model):
    is_bird = {sound.name: sound.is_bird for sound in species_model.sounds}
    others = ["Engine", "Human vocal", "Canis lupus", "Gryllus assimilis", "Lithobates clamitans"]
    assert not any(is_bird[name] for name in others)
    assert is_bird["Strix aluco"]
    assert 6400 < sum(is_bird.values()) < 6440


@given(st.integers(1, 4000 * 8000))
def test_each_window_belongs_to_one_clip(frames):
    clips, count = int(clip_counts(frames, 8000)), windows.window_count(frames, 8000, 3)
    owned = [windows.windows_between(n, n + 1, clips, count, 3) for n in range(clips)]
    assert [window for own in owned for window in own] == list(range(count))
    owners = np.repeat(np.arange(clips), [len(own) for own in owned])
    assert (windows.clip_of_window(np.arange(count), clips, 3) == owners).all()
    assert all(0 < len(own) <= 8 for own in owned)
