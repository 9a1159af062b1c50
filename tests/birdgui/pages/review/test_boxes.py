import numpy as np
import pytest
from PySide6.QtGui import QColor

from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdgui.pages.review.queue_table import QueueTable
from birdgui.widgets.sound.regions import BOX, SUGGESTION
from tests.support.keys import click, come_back_to, drag, point_at, type_text


def extent(session):
    [box] = session.project.boxes.all()
    return box.start, box.end, box.low_hz, box.high_hz


def near(*values):
    return pytest.approx(values, rel=0.03)


def test_a_box_is_drawn_moved_resized_deleted_and_brought_back(window, page, keys):
    session, plot = window.session, page.plot
    drag(plot, (4, 5000), (2, 2000))
    keys("0")
    assert extent(session) == near(2, 4, 2000, 5000)

    drag(plot, (3, 3000), (6, 3000))
    assert extent(session) == near(5, 7, 2000, 5000)
    drag(plot, (7, 5000), (9, 8000))
    assert extent(session) == near(5, 9, 2000, 8000)

    keys("Del")
    assert not session.project.boxes.all() and not plot.area.layer.regions.boxes
    keys("Ctrl+Z", "Ctrl+Z")
    click(plot.viewport(), point_at(plot, 6, 3000))
    assert page.boxes.selected.end == pytest.approx(7, rel=0.03)


def test_a_box_can_be_made_placed_and_tagged_without_the_mouse(window, page, keys):
    keys("X")
    start, end, low, high = extent(window.session)
    keys("Alt+Right", "Alt+Shift+Up")
    type_text("77")  # nothing completes it: off screen, a pop-up does not give the focus back
    keys("Return", "Esc", "S")

    box = page.boxes.selected
    assert box.start > start and box.end - box.start == pytest.approx(end - start)
    assert box.low_hz == low and box.high_hz > high
    assert box.tag == "77" and window.session.project.boxes.all() == [box]


def test_only_the_time_and_band_of_a_box_are_played(window, keys):
    session = window.session
    session.project.boxes.add([Box(session.clip.recording.id, 8, 9, 3000, 4000)])
    session.reload()
    keys("Esc", "S", "P")

    [sound] = session.player.speaker.sounds
    power = np.abs(np.fft.rfft(sound)) ** 2  # one second, so a bin is a hertz
    assert len(sound) == 48_000
    assert power[2900:4100].sum() > 0.98 * power.sum()


def test_tags_complete_from_those_used_before(window, page, keys):
    session = window.session
    session.project.tags.set(session.queue[5], ["Eurasian wren"])
    keys("T")
    type_text("rain, wre")
    keys("Down", "Return")
    come_back_to(window)

    assert session.project.tags.get(session.clip_id) == ["rain", "Eurasian wren"]
    keys("B")
    assert session.cursor.position == 1 and not page.annotations.tags.text()


def test_text_stays_with_its_clip_when_the_clip_changes_or_the_window_closes(
    window, keys, settle, open_session
):
    session = window.session
    first, second = session.queue[:2].tolist()
    keys("T")
    type_text("ga")
    session.project.notes.set(session.queue[7], "written elsewhere meanwhile")
    session.reload()
    settle(session)
    type_text("te")
    session.cursor.step(1)
    keys("Esc", "O")
    type_text("far off")
    window.close()

    project = open_session(session.project.folder).project
    assert project.tags.all() == {first: ["gate"]} and project.tags.names() == ["gate"]
    assert project.notes.get(second) == "far off"


def test_suggestions_look_unlike_boxes_and_cannot_be_edited(window, page, keys):
    session, plot, recording = window.session, page.plot, window.session.clip.recording.id
    session.project.boxes.add([Box(recording, 1, 3, 2000, 4000, "", "A")])
    session.project.suggestions.add(
        [Suggestion(recording, 6, 9, 2000, 4000, "Robin", 0.8, "BirdNET")]
    )
    session.reload()
    keys("Esc")

    def share_of_edge(seconds, colour):
        image, top, bottom = (
            plot.grab().toImage(),
            *(point_at(plot, seconds, hz) for hz in (4000, 2000)),
        )
        return np.mean(
            [
                any(image.pixelColor(top.x() + dx, y) == QColor(colour) for dx in range(-2, 3))
                for y in range(top.y() + 3, bottom.y() - 3)
            ]
        )

    assert share_of_edge(1, BOX) == 1
    assert 0.3 < share_of_edge(6, SUGGESTION) < 0.95  # dashed
    click(plot.viewport(), point_at(plot, 7, 3000))
    assert page.boxes.selected is None
    keys("Ctrl+B")
    assert share_of_edge(1, BOX) == share_of_edge(6, SUGGESTION) == 0


@pytest.mark.parametrize(("before", "source"), [((), "clip"), (("X", "Return"), "box")])
def test_find_similar_fills_the_grid(window, keys, before, source):
    keys(*before, "F")

    assert window.workspace.grid.isVisible()
    assert window.session.queue_title == f"Similar to a {source} in 20240501_050000.wav"
    assert len(window.session.queue) == len(window.session.index)
    keys("N")
    assert [verdict.queue for verdict in window.session.project.labels.history()] == ["similar"]


def test_the_clip_list_can_show_the_year_and_the_file(page):
    table = page.findChild(QueueTable)
    for action in table.columns_menu.actions():
        if action.text() in ("Year", "File"):
            action.trigger()
    texts = [cell.text for cell in table.clips.cells(0)]
    assert "2024" in texts[0] and texts[-1] == "20240501_050000.wav"
    assert not table.isColumnHidden(len(texts) - 1)
