import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest

from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.scores import RecordingScores
from birdcore.review.listing import Listing
from birdcore.workflows.add import add_folders

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


class Grid:
    """The page as its user meets it: 12 tiles a page, of 16 clips."""

    def __init__(self, window, settle):
        self.window, self.session, self._settle = window, window.session, settle
        self.session.preferences.grid_tiles = 12
        self.press("Ctrl+2")
        self.page = window.workspace.grid
        self.board = self.page.board

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.window, QKeySequence(key))
        self._settle(self.session)

    def click(self, offset, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.mouseClick(self.board.tiles[offset], Qt.MouseButton.LeftButton, modifier)
        self._settle(self.session)

    def stored(self):
        """The labels on disk, by place in the queue."""
        labels = map(self.session.project.labels.get, self.session.queue)
        return {place: label for place, label in enumerate(labels) if label != Label.NONE}

    def set_scores(self, probabilities):
        """By place in the queue."""
        index, project = self.session.index, self.session.project
        by_row = np.empty(len(index))
        by_row[index.rows(self.session.queue)] = probabilities
        rows = {one.id: index.rows_of_recording(one.id) for one in project.recordings.all()}
        scores = (RecordingScores(one, by_row[part]) for one, part in rows.items())
        project.scores.put(index.active_model_id, scores)
        self.session.reload()
        self.press()


@pytest.fixture
def grid(window, settle):
    return Grid(window, settle)


def test_tiles_show_picture_probability_and_label_and_the_next_page_is_ready(grid):
    grid.set_scores([0.25] * 16)
    grid.press("U")
    assert grid.board.tiles[0].accessibleName() == "Wood/20240501_050000.wav at 0:00"
    assert grid.board.tiles[0].accessibleDescription() == "0.25, Unsure"
    assert grid.page.count.text() == "15 left of 16 clips"
    site, time = grid.board.faces[1].place
    assert site == "Wood" and time.endswith("05:00:10")
    QTest.keySequence(grid.window, QKeySequence("PgDown"))
    assert [type(face.picture) for face in grid.board.faces] == [QImage] * 4
    assert grid.page.place.text() == "Page 2 of 2"
    assert grid.stored() == {0: Label.UNSURE}


def test_keys_label_one_tile_and_move_on_and_undo_comes_back(grid):
    grid.press("B", "N", "Down", "U", "Up", "Left", "Left", "Backspace")
    assert grid.stored() == {0: Label.PRESENT, 6: Label.UNSURE}
    grid.press("PgDown", "Ctrl+Z")
    assert (grid.stored()[1], grid.board.tiles[1].face.current) == (Label.ABSENT, True)


def test_a_click_or_space_plays_and_labels_nothing(grid):
    grid.click(2)
    assert grid.session.player.clip.id == grid.session.queue[2]
    grid.press("Right", "Space")
    assert grid.session.player.clip.id == grid.session.queue[3]
    assert (len(grid.session.player.speaker.sounds), grid.stored()) == (2, {})


def test_only_the_clicked_tiles_are_labelled_in_one_undo_step(grid):
    grid.click(3, CONTROL)
    grid.click(5, CONTROL)
    grid.click(7, SHIFT)
    assert grid.page.selection == grid.session.queue[[3, 5, 6, 7]].tolist()
    button = grid.page.buttons[grid.page.commands.verdicts[Label.ABSENT]]
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    assert grid.stored() == dict.fromkeys([3, 5, 6, 7], Label.ABSENT)
    grid.click(8)
    grid.click(10, CONTROL)
    assert grid.page.selection == grid.session.queue[[8, 10]].tolist()
    grid.press("Ctrl+Z")
    assert grid.stored() == {}


def test_the_keyboard_selects_some_tiles_and_then_the_rest(grid):
    grid.press("X", "Right", "Right", "Shift+Right", "B", "Ctrl+Shift+A", "N")
    expected = dict.fromkeys(range(12), Label.ABSENT) | dict.fromkeys([0, 2, 3], Label.PRESENT)
    assert grid.stored() == expected


@pytest.mark.parametrize(("key", "place"), [("PgDown", 12), ("F", 0)])
def test_a_selection_does_not_follow_to_another_page_or_queue(grid, key, place):
    grid.press("Ctrl+A", key)
    grid.press("B")
    assert grid.stored() == {place: Label.PRESENT}


def test_one_key_accepts_the_page_but_not_over_labels_or_the_validation_sample(grid):
    grid.session.project.samples.add(grid.session.queue[[2]], [0], [0.1])
    grid.session.project.targets.set_threshold("bird", 0.7)
    grid.set_scores([0.9, np.nan, 0.9, 0.9, 0.6] + [0.1] * 11)
    grid.press("N", "V")
    assert grid.stored() == dict.fromkeys([0, *range(4, 12)], Label.ABSENT) | {3: Label.PRESENT}
    assert grid.page.place.text() == "Page 2 of 2"
    grid.press("Ctrl+Z")
    assert grid.stored() == {0: Label.ABSENT}


def test_a_page_that_is_still_being_drawn_cannot_be_accepted(grid):
    grid.session.preferences.contrast = 2
    grid.page.commands.accept.trigger()
    assert (grid.stored(), grid.page.place.text()) == ({}, "Page 1 of 2")


def test_blind_mode_hides_scores_and_others_labels_and_refuses_accepting(grid):
    grid.session.project.labels.add(grid.session.queue[:1], Label.PRESENT, annotator="colleague")
    grid.press("Ctrl+B")
    grid.press("V")
    assert {tile.accessibleDescription() for tile in grid.board.tiles} == {"Unlabelled"}
    assert {face.guess for face in grid.board.faces} == {Label.NONE}
    assert grid.stored() == {0: Label.PRESENT}


def test_labelling_never_reshuffles_the_tiles(grid):
    grid.press("Q")
    QTest.keyClicks(grid.page.queues.view(), "Most u")
    QTest.keyClick(grid.page.queues.view(), Qt.Key.Key_Return)
    grid.window.activateWindow()
    grid.press()
    before = list(grid.board.clips)
    grid.press("B", "N")
    grid.set_scores(np.linspace(0, 1, 16))
    assert grid.board.clips == before
    assert [one.queue for one in grid.session.project.labels.history()] == ["uncertain"] * 2


def test_find_similar_ranks_into_the_grid_and_enter_opens_a_tile(grid):
    example = grid.session.queue[2]
    grid.press("Right", "Right", "F")
    assert grid.board.clips[0].id == example
    assert grid.page.queues.currentText().startswith("Similar to a clip")
    grid.press("Right", "Return")
    assert grid.window.workspace.review.isVisible()
    assert grid.session.clip_id == grid.board.clips[1].id


def test_the_page_holds_12_to_48_tiles_and_an_empty_queue_says_what_to_do(grid):
    grid.press(*["-"] * 4)
    assert (len(grid.board.tiles), grid.session.preferences.grid_tiles) == (48, 48)
    grid.session.cursor.show(Listing("none", given=np.zeros(0, int), title="Nothing"))
    grid.press()
    grid.press("B", "V", "F", "Space", "Right", "Shift+Right", "X", "Backspace")
    assert grid.page.empty.isVisible() and "Choose another" in grid.page.empty.text()
    assert not list(grid.session.project.labels.history())


def test_a_tile_whose_audio_has_gone_says_so_and_is_not_accepted(
    survey, tmp_path, open_window, settle
):
    audio = shutil.copytree(survey, tmp_path / "audio")
    with Project.create(tmp_path / "project") as project:
        add_folders(project, [audio])
    (audio / "Wood/20240501_050000.wav").unlink()
    grid = Grid(open_window(project.folder), settle)
    grid.press("V")
    assert sorted(grid.stored()) == list(range(6, 12))
    grid.press("PgUp")
    assert grid.board.tiles[0].face.picture in grid.board.tiles[0].toolTip()
