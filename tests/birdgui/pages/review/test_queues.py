from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QDate, QPoint, QTime

from birdcore.project.label import Label
from birdcore.project.scores import RecordingScores
from birdgui.pages.review.filters import FilterPopup
from tests.support.keys import choose, click, type_text
from tests.support.survey import CLIPS


def probabilities(session):
    return session.index.probability[session.index.rows(session.queue)]


def column(page, number):
    table = page.queue_panel.table.clips
    return [table.index(row, number).data() for row in range(table.rowCount())]


@pytest.fixture
def filters(page, keys):
    keys("Ctrl+L")
    return page.findChild(FilterPopup)


def test_labels_and_new_scores_never_reshuffle_until_asked(window, page, keys):
    session = window.session
    choose(page.queue_panel.queues, "Most likely")
    keys("Esc")
    before = session.queue.tolist()
    assert (np.diff(probabilities(session)) <= 0).all()

    keys("B", "N")
    last = session.project.clip(before[-1]).recording
    scores = RecordingScores(last.id, np.ones(last.clip_count))
    session.project.scores.put(session.index.active_model_id, [scores])
    session.reload()
    keys("Esc")
    assert session.queue.tolist() == before and session.clip_id == before[2]
    assert page.queue_panel.refresh.isVisible()

    keys("F5")
    assert len(session.queue) == CLIPS - 2 and session.clip.recording == last
    assert not page.queue_panel.refresh.isVisible()


def test_each_queue_offers_its_own_clips_or_says_why_it_has_none(window, page, settle):
    session, queues = window.session, page.queue_panel.queues
    choose(queues, "Marked unsure")
    settle(session)
    assert page.notice.text.text() == "No clip is marked unsure."
    click(page.notice.button)
    settle(session)

    unsure, disputed = session.queue[:2].tolist()
    model_says = session.index.model_verdicts()[session.index.rows(disputed)]
    session.label_each({unsure: Label.UNSURE, disputed: Label(1 - model_says)})
    unlabelled = set(session.queue[2:].tolist())
    for title, clips in (
        ("Marked unsure", {unsure}),
        ("Model disagrees with my label", {disputed}),
        ("Most uncertain", unlabelled),
    ):
        choose(queues, title)
        settle(session)
        assert set(session.queue.tolist()) == clips
        assert f" {len(clips)} left" in page.queue_panel.left.text()


def test_clicking_a_heading_sorts_one_way_then_the_other_then_not(window, page, settle):
    session, header = window.session, page.queue_panel.table.horizontalHeader()
    in_time = session.queue.tolist()

    def sort_by(number):
        click(header.viewport(), QPoint(header.sectionViewportPosition(number) + 12, 8))
        settle(session)

    sort_by(2)
    assert (np.diff(probabilities(session)) <= 0).all()
    sort_by(2)
    assert (np.diff(probabilities(session)) >= 0).all()
    sort_by(2)
    assert session.queue.tolist() == in_time
    sort_by(1)
    assert column(page, 1) == ["Marsh"] * 6 + ["Wood"] * 10
    session.label(in_time[3:4], Label.PRESENT)
    sort_by(3)
    assert session.queue[0] == in_time[3]


def test_filters_combine_and_are_still_there_after_a_restart(
    window, page, filters, settle, open_window
):
    session = window.session
    choose(filters.site, "Wood")
    settle(session)
    assert set(column(page, 1)) == {"Wood"}

    filters.times[0].setTime(QTime(21, 0))
    settle(session)
    assert len(session.queue) == 10  # the night runs on until 09:00
    filters.dates[0].setDate(QDate(2024, 5, 2))
    settle(session)
    assert column(page, 0) == [f"2 May 22:00:{tens}0" for tens in range(4)]
    assert page.queue_panel.filter.text() == " 3 filters"
    kept = session.queue.tolist()
    filters.close()
    window.close()

    assert open_window(session.project.folder).session.queue.tolist() == kept


def test_label_and_probability_filters_narrow_and_clear(window, page, filters, settle):
    session = window.session
    middle = round(float(np.ptp(probabilities(session)) / 2 + probabilities(session).min()), 2)
    filters.probabilities[0].setValue(middle)
    settle(session)
    assert 0 < len(session.queue) < CLIPS and probabilities(session).min() >= middle

    choose(filters.label, "Bird")
    settle(session)
    assert page.notice.heading.text() == "No clips match"
    click(filters.clear)
    settle(session)
    assert len(session.queue) == CLIPS


def test_a_search_finds_tags_and_notes_whatever_the_queue(window, page, keys):
    session = window.session
    tagged, noted = session.queue[[4, 9]].tolist()
    session.project.tags.set(tagged, ["Rain"])
    session.project.notes.set(noted, "a train?")
    session.label([tagged], Label.ABSENT)
    choose(page.queue_panel.queues, "Random")

    keys("/")
    type_text("rain")
    keys("Return")
    assert session.queue.tolist() == [tagged, noted]
    keys("B")
    assert session.project.labels.get(tagged) == Label.PRESENT


def test_a_neighbour_outside_the_queue_can_be_visited_and_labelled(window, page, keys):
    session = window.session
    first = session.clip_id
    session.review([first, first + 4], "Two clips")
    keys("Esc", ".")
    assert session.clip_id == first + 1
    assert page.queue_panel.queues.currentText() == "Two clips"

    keys("N")
    assert session.project.labels.get(first + 1) == Label.ABSENT
    assert session.clip_id == first


def test_rows_and_the_overview_go_to_their_clip_and_j_skips_the_labelled(window, page, keys):
    session, table = window.session, page.queue_panel.table
    click(table.viewport(), table.visualRect(table.clips.index(2, 1)).center())
    assert session.cursor.position == 2
    click(page.overview, QPoint(round(page.overview.strip().right()) - 5, 10))
    assert session.clip.start_seconds == 50

    session.label(session.queue[6:9], Label.ABSENT)
    keys("J")
    assert session.cursor.position == 9


def test_a_score_from_an_older_model_is_shown_as_such_until_rescored(window, page, settle):
    session = window.session
    old = session.summary.model.load()
    new = replace(
        old, card=replace(old.card, name="new"), features=replace(old.features, low_hz=200)
    )
    session.project.models.add(new, activate=True)
    session.reload()
    settle(session)
    assert page.verdict.model.text() == "From an older model: default"
    assert all(text.startswith("(") for text in column(page, 2))

    session.cursor.go_to_position(CLIPS - 1)
    assert session.scoring.first == [session.clip.recording.id]
    session.rescore()
    settle(session)
    assert page.verdict.model.text() == "Model: new"
    assert column(page, 2)[-1] == page.verdict.probability.text()
    assert page.plot.view.detection.probability == pytest.approx(
        probabilities(session)[-1], abs=1e-4
    )
