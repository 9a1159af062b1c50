import pytest

from tests.support.projects import made_up_project


@pytest.fixture
def project(tmp_path):
    """12 scored recordings of 6 clips, whose ids are 1 to 72."""
    with made_up_project(tmp_path / "project") as made:
        yield made
