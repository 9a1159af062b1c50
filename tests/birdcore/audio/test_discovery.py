from pathlib import Path

from birdcore.audio.discovery import find_recordings
from tests.support.links import link_to


def found_under(folder, errors=None):
    paths = find_recordings(folder, lambda *error: errors.append(error))
    return [Path(path).relative_to(folder).as_posix() for path in paths]


def test_hidden_and_system_files_are_skipped_and_letter_case_is_not_minded(tmp_path):
    listed = ["B.WAV", "a.Flac", "ліс/鳥.mp3"]
    for name in [*listed, "._B.WAV", ".trash/c.wav", "$RECYCLE.BIN/d.wav", "CONFIG.TXT"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(bytes(4096))
    assert found_under(tmp_path) == listed


def test_links_are_followed_but_give_no_folder_twice(tmp_path):
    for name in ("survey/wood/a.wav", "elsewhere/b.wav"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    survey = tmp_path / "survey"
    link_to(survey / "alias", survey / "wood")
    link_to(survey / "wood/loop", survey)
    link_to(survey / "marsh", tmp_path / "elsewhere")
    assert found_under(survey) == ["wood/a.wav", "marsh/b.wav"]


def test_a_folder_that_cannot_be_listed_is_reported(tmp_path):
    errors = []
    assert found_under(tmp_path / "gone", errors) == []
    assert "could not be read" in errors[0][1]
