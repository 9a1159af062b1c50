"""No key is lost, kept waiting, or taken for another."""

import shutil
import threading

from PySide6.QtWidgets import QApplication

from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.storage import backups
from birdcore.workflows.evaluate import evaluate
from birdcore.workflows.validation import enlarge_sample
from tests.support.keys import drag, press, type_text
from tests.support.projects import written_to_elsewhere


def test_labelling_goes_on_during_another_programs_write_and_survives_a_kill(
    window, page, qtbot, tmp_path
):
    session = window.session
    first, second, third = session.queue[:3].tolist()
    with written_to_elsewhere(session.project):
        press("B", "N", "U", "Ctrl+Z")
        qtbot.waitUntil(lambda: session.index.label[session.index.rows(third)] == Label.NONE)
        assert session.index.label[session.index.rows([first, second])].tolist() == [1, 0]
        assert session.clip_id == third and not session.project.labels.current().clip_ids.size
        killed = shutil.copytree(session.project.folder, tmp_path / "killed")
    with Project.open(killed) as project:
        assert [project.labels.get(one) for one in (first, second, third)] == [1, 0, -1]
    qtbot.waitUntil(lambda: session.project.labels.get(second) == Label.ABSENT)


def test_closing_waits_for_no_writer_and_backs_up_on_another_thread(window, keys, monkeypatch):
    threads, folder = [], window.session.project.folder
    monkeypatch.setattr(backups, "backup_is_due", lambda _: True)
    monkeypatch.setattr(backups, "back_up", lambda _: threads.append(threading.current_thread()))
    keys("B")
    with written_to_elsewhere(window.session.project):
        press("N")
        window.close()
    for thread in threading.enumerate():
        if thread.name == "Closing":
            thread.join()
    assert threads and threading.main_thread() not in threads
    with Project.open(folder) as project:
        assert len(project.labels.current().clip_ids) == 2


def test_a_key_straight_after_switching_target_labels_the_new_one(window):
    session, clip = window.session, window.session.clip_id
    session.set_target(session.project.targets.add("owl").name)
    press("B")
    assert [session.project.labels.get(clip, one) for one in ("bird", "owl")] == [-1, 1]


def test_typing_after_drawing_a_box_names_it(window, page, keys):
    session, clip = window.session, window.session.clip_id
    drag(page.plot, (2, 2000), (4, 5000))
    type_text("Buzzard")
    keys("Return")
    assert [box.tag for box in session.project.boxes.all()] == ["Buzzard"]
    assert session.clip_id == clip and session.project.labels.get(clip) != Label.UNSURE
    assert QApplication.focusWidget() is page.queue_panel.table


def test_verdicts_accepted_with_v_are_marked_and_judge_no_model(window, page, keys):
    session = window.session
    keys("Ctrl+2", "V", "Ctrl+1", "Home")
    assert session.index.accepted.all() and "accepted in bulk" in page.verdict.labelled.text()
    assert not len(evaluate(session.project, session.index).clip_ids)
    keys("B")
    assert len(evaluate(session.project, session.index).clip_ids) == 1


def test_a_sampled_clips_score_is_hidden_in_every_queue_until_it_is_judged(window, page, keys):
    session = window.session
    enlarge_sample(session.project, session.index, 16)
    session.reload()
    keys("Right")
    assert page.verdict.probability.text() == "–" and not page.plot.curve.isVisible()
    assert page.queue_panel.table.clips.cells(1)[2].text == ""
    keys("B", "Left")
    assert page.verdict.probability.text()[1] == "." and page.plot.curve.isVisible()
