import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from recipes.corpus import HELD_OUT_SHARE, read_corpus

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
    return [c for c in read_corpus(shared / "corpus" / "train") if c.in_share(HELD_OUT_SHARE)]


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in ("DATA", "CONFIG", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
