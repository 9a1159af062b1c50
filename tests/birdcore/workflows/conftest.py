import pytest

from birdcore.project.project import Project


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project") as created:
        yield created
