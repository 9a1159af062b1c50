import subprocess
import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.workflows.validation import enlarge_sample
from tests.support.keys import choose, click, menu_item, message_boxes, press, type_text
from tests.support.survey import CLIPS

BIRD, NO_BIRD, UNSURE, NONE = Label.PRESENT, Label.ABSENT, Label.UNSURE, Label.NONE


def stored(session, count):
    with Project.open(session.project.folder) as project:
        return [project.labels.get(clip, session.target) for clip in session.queue[:count]]


def test_b_n_and_u_label_and_advance_however_fast_they_come(window, page, settle):
    session = window.session
    press("B", "N", "U")

    assert stored(session, 4) == [BIRD, NO_BIRD, UNSURE, NONE]
    settle(session)
    assert page.plot.view.clip.id == session.clip_id == session.queue[3]
    assert page.queue_panel.table.clips.index(0, 4).data() == "✓ Bird"
    assert f"{CLIPS - 3} left" in page.queue_panel.left.text()


def test_a_label_is_on_disk_before_the_next_clip_shows(window):
    seen = []
    window.session.clip_changed.connect(lambda: seen.extend(stored(window.session, 1)))
    press("B")
    assert seen == [BIRD]


def test_keys_label_from_any_control_but_a_text_field(window, page):
    for control in (page.queue_panel.queues, page.transport.contrast, page.plot):
        control.setFocus()
        press("B")
    page.annotations.note.setFocus()
    press("N")
    click(page.verdict.buttons[UNSURE])

    assert stored(window.session, 5) == [BIRD, BIRD, BIRD, UNSURE, NONE]
    assert window.session.project.notes.get(window.session.queue[3]).lower() == "n"


def test_a_label_key_that_is_held_down_labels_one_clip(window):
    assert not any(
        action.autoRepeat() for action in window.workspace.review.commands.verdicts.values()
    )
    assert menu_item(window, "Next clip").autoRepeat()


def test_undo_and_redo_go_to_the_clip_and_survive_a_restart(window, keys, open_window, settle):
    folder = window.session.project.folder
    keys("B", "N", "Right")
    place = window.session.clip_id
    window.close()

    session = open_window(folder).session
    assert session.clip_id == place
    press("Ctrl+Z")
    settle(session)
    assert session.cursor.position == 1
    assert session.index.label[session.index.rows(session.queue[:2])].tolist() == [BIRD, NONE]
    press("Ctrl+Shift+Z", "Home", "Backspace")
    assert stored(session, 2) == [NONE, NO_BIRD]


def test_a_label_that_cannot_be_saved_says_so_and_does_not_advance(window):
    backups = window.session.project.folder / "backups"
    backups.rename(backups.with_name("aside"))
    backups.touch()  # the journal can no longer be written

    press("B")

    [box] = message_boxes(window)
    assert "Your earlier work is kept" in box.text()
    assert window.session.cursor.position == 0
    assert window.session.project.labels.get(window.session.clip_id) == NONE
    backups.unlink()


def test_the_panel_tells_the_site_the_time_and_where_the_time_came_from(page, keys):
    keys("Right")
    assert page.verdict.site.text() == "Wood"
    assert page.verdict.time.text() == "Wed 1 May 2024, 05:00:10"
    assert page.verdict.time_source.text() == "Zone unknown, from the file name"
    keys("End")
    assert page.verdict.time.text() == "Time unknown"


def test_labels_from_the_command_line_show_by_themselves(window, page, qtbot, tmp_path):
    table = tmp_path / "labels.csv"
    table.write_text(f"path,start,end,label\n{window.session.clip.path},0,10,no_bird\n")
    command = [sys.executable, "-m", "birdcore.cli", "import", window.session.project.folder, table]
    subprocess.run(command, check=True, capture_output=True)

    qtbot.waitUntil(page.verdict.buttons[NO_BIRD].isChecked, timeout=20_000)


def test_each_label_carries_the_annotator_and_the_queue(window, page, keys, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>A</b>", True))
    menu_item(window, "Your name…").trigger()
    choose(page.queue_panel.queues, "Random")
    keys("Esc", "B", "Left")

    [verdict] = window.session.project.labels.history()
    assert (verdict.annotator, verdict.queue) == ("<b>A</b>", "random")
    assert page.verdict.labelled.text() == "✓ Bird · <b>A</b>"
    assert page.verdict.labelled.textFormat() == Qt.TextFormat.PlainText


def test_blind_mode_hides_scores_and_others_and_replaces_nothing(window, page, keys):
    session, clip, table = window.session, window.session.clip_id, page.queue_panel.table.clips
    session.project.labels.add([clip], BIRD, annotator="A")
    session.project.tags.set(clip, ["wren"], annotator="A")
    session.preferences.annotator = "B"

    keys("Ctrl+B")
    assert [table.index(0, column).data() for column in (2, 3)] == ["", ""]
    assert page.verdict.probability.text() == "–"
    assert not page.plot.curve.isVisible() and not page.annotations.tags.text()
    page.annotations.tags.setText("rain")
    keys("N", "Left")
    assert page.verdict.labelled.text() == "✕ No bird · B"
    assert session.project.labels.get(clip) == BIRD
    assert session.project.tags.get(clip) == ["wren", "rain"]

    choose(page.queue_panel.queues, "Annotators disagree")
    keys("Esc")
    assert session.queue.tolist() == [clip]
    assert page.verdict.labelled.text() == "✓ Bird · A\n✕ No bird · B"


def test_the_validation_queue_is_always_blind_and_whole(window, page, keys, settle):
    session, panel = window.session, page.queue_panel
    choose(panel.queues, "Validation sample")
    settle(session)
    assert page.notice.isVisible() and "Results" in page.notice.text.text()

    drawn = enlarge_sample(session.project, session.index, 6, seed=1)
    keys("F5", "Ctrl+B", "Ctrl+B")
    assert len(session.queue) == drawn
    assert session.blind and page.verdict.probability.text() == "–"
    assert not panel.filter.isEnabled()
    keys("B")
    assert next(session.project.labels.history()).queue == "validation"

    choose(panel.queues, "All clips, in time order")
    settle(session)
    assert not session.blind


def test_an_own_target_has_its_own_labels_and_words(window, page, keys, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("Owl duet", True))
    keys("B", "Home", "Ctrl+N")
    session = window.session
    assert window.workspace.targets.text() == session.target == "Owl duet"
    assert page.verdict.meaning.text() == "No model for this target yet"
    assert page.verdict.buttons[NO_BIRD].text().strip() == "Absent"

    keys("N")
    assert stored(session, 1) == [NO_BIRD]
    keys("Ctrl+T")
    type_text("bird")
    keys("Return", "Home")
    assert page.verdict.buttons[BIRD].isChecked()
