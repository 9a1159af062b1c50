import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from platformdirs import user_config_path

from benchmarks import birdnet
from benchmarks.home import private_folders
from birdcore.project.project import Project
from birdcore.species import store
from birdcore.workflows.add import add_folders
from recipes.corpus import HELD_OUT_SHARE, LABELLED_BY_BIRDNET, read_corpus
from tests.support.species import write_birds

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings and sample files beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"CI needs {folder}")
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture(scope="session")
def held_out(shared):
    """The corpus clips that shipped models are calibrated on, and not trained on."""
    clips = read_corpus(shared / "corpus" / "train")
    return [c for c in clips if c.in_share(HELD_OUT_SHARE) and c.source != LABELLED_BY_BIRDNET]


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name, folder in private_folders(home).items():
        monkeypatch.setenv(name, folder)
    assert user_config_path().is_relative_to(home), "the real user's settings are in reach"


@pytest.fixture(scope="session")
def birdnet_store(tmp_path_factory):
    """A user's data folder, with the test copy of BirdNET installed in it."""
    home = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "models_folder", lambda: home)
        store.install(birdnet.folder())
    return home


@pytest.fixture
def species_model(birdnet_store):
    """This test's user has BirdNET."""
    shutil.copytree(birdnet_store, store.models_folder(), copy_function=os.link, dirs_exist_ok=True)
    return store.species_model()


@pytest.fixture(scope="session")
def birds(shared, tmp_path_factory):
    return write_birds(shared, tmp_path_factory.mktemp("audio") / "Birds")


@pytest.fixture(scope="session")
def named_template(birds, birdnet_store, tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as patch,
        Project.create(tmp_path_factory.mktemp("template") / "Birds") as project,
    ):
        patch.setattr(store, "models_folder", lambda: birdnet_store)
        add_folders(project, [birds], species=True)
    return project.folder


@pytest.fixture
def named_folder(named_template, species_model, tmp_path):
    """A project of `birds`, with its species named and nothing labelled."""
    return shutil.copytree(named_template, tmp_path / "Birds")


@pytest.fixture
def named(named_folder):
    with Project.open(named_folder) as project:
        yield project
