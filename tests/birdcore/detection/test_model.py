import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.detection.model import BadModel, load_model, shipped_model, shipped_names
from birdcore.detection.scorer import Scorer


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "mine.birdmodel"
    shipped_model().save(path)
    return path


def rewrite_header(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(parts["model.json"])
    change(header)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (parts | {"model.json": json.dumps(header)}).items():
            archive.writestr(name, content)


def test_a_saved_model_loads_whole(tmp_path):
    card = replace(shipped_model().card, name="Mésange", trained_on=frozenset({"a:0", "b:480000"}))
    model = replace(shipped_model(), card=card)

    model.save(tmp_path / "m.birdmodel")
    loaded = load_model(tmp_path / "m.birdmodel")

    assert (loaded.card, loaded.id, loaded.weights) == (card, model.id, model.weights)


@given(place=st.floats(0, 0.999), cut=st.booleans())
def test_a_damaged_file_is_refused_or_still_the_same_model(saved, place, cut):
    content = bytearray(saved.read_bytes())
    position = int(place * len(content))
    content[position] ^= 0x55
    damaged = saved.with_name("damaged.birdmodel")
    damaged.write_bytes(content[:position] if cut else content)

    try:
        assert load_model(damaged).id == shipped_model().id
    except BadModel as error:
        assert "damaged.birdmodel" in str(error)


def test_another_programs_zip_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "other.keras", "w") as archive:
        archive.writestr("config.json", "{}")

    with pytest.raises(BadModel, match="not a BirdGUI model"):
        load_model(tmp_path / "other.keras")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header: header.update(format=99), "newer BirdGUI"),
        (lambda header: header["card"].update(name=["a"]), "damaged"),
        (lambda header: header["features"].update(bands=32), "damaged"),
    ],
)
def test_a_changed_header_is_refused(saved, change, message):
    rewrite_header(saved, change)

    with pytest.raises(BadModel, match=message):
        load_model(saved)


def test_a_network_that_cannot_run_is_refused():
    with pytest.raises(BadModel, match="cannot be run"):
        Scorer(replace(shipped_model(), network=b"not a network"))


@pytest.mark.parametrize("name", ["default", "tanh-cnn"])
def test_each_shipped_model_has_a_full_card(name):
    card = shipped_model(name).card

    assert name in shipped_names()
    assert card.licence == "CC BY-SA 4.0"
    assert card.credits and card.known_failures and card.metrics


@pytest.mark.parametrize("name", ["default", "tanh-cnn"])
@pytest.mark.parametrize("frames", [1, 7, 501, 862, 1290])
def test_a_clip_of_any_length_gets_a_probability_a_curve_and_an_embedding(name, frames):
    model = shipped_model(name)
    features = np.random.default_rng(0).normal(size=(frames, model.features.bands))

    detection = Scorer(model).score(features.astype(np.float16))

    assert 0 < detection.probability < 1
    assert len(detection.curve) >= 1 and np.isfinite(detection.curve).all()
    assert np.linalg.norm(detection.embedding) == pytest.approx(127, abs=2)
