import csv
import shutil

import numpy as np

from birdcore.project.label import Label
from tests.support.keys import click, press

EACH_KIND = 6


def test_open_score_play_label_retrain_quit_and_reopen(
    shared, tmp_path, open_window, settle, qtbot
):
    corpus, audio = shared / "corpus/check", tmp_path / "Field"
    audio.mkdir()
    with (corpus / "labels.csv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    truth = {}
    for kind in "01":
        for row in [row for row in rows if row["hasbird"] == kind][: EACH_KIND + 2]:
            shutil.copy(corpus / row["datasetid"] / f"{row['itemid']}.ogg", audio)
            truth[row["itemid"]] = Label(int(kind))

    window = open_window(audio)
    session, page, panel = window.session, window.workspace.review, window.workspace.retraining
    first_scores = session.index.probability.copy()
    assert len(first_scores) == len(truth) and not np.isnan(first_scores).any()
    assert page.plot.isVisible() and page.plot.view.picture.levels.std() > 5

    press("Space")
    settle(session)
    assert session.player.speaker.sounds[0].std() > 100

    def judge(clips):
        for _ in range(clips):
            press("B" if truth[session.clip.path.stem] else "N")

    judge(2 * EACH_KIND + 1)
    click(window.workspace.retrain_button)
    qtbot.waitUntil(lambda: bool(panel.loss.losses) or not panel.job, timeout=600_000)
    judge(1)  # review goes on meanwhile
    settle(session, timeout=600_000)
    assert panel.heading.text().startswith("Training finished"), panel.outcome.text()
    assert len(panel.loss.losses) > 1
    took_over = "now in use" in panel.outcome.text()
    assert (session.index.probability != first_scores).any() == took_over
    if not took_over:  # so few labels may prove nothing, and the user can still choose it
        click(panel.compare)
        settle(session)
        click(window.workspace.models.use)
        settle(session)
        press("Ctrl+1")
        settle(session)
    assert not session.index.stale.any() and (session.index.probability != first_scores).any()
    assert page.verdict.model.text() == f"Model: {session.project.models.all()[-1].name}"

    place, shown = session.clip_id, page.verdict.probability.text()
    press("Ctrl+Q")
    assert not window.isVisible()

    again = open_window(audio)
    assert again.session.clip_id == place
    assert again.workspace.review.verdict.probability.text() == shown
    history = list(again.session.project.labels.history())
    assert len(history) == 2 * EACH_KIND + 2
    assert all(truth[again.session.project.clip(v.clip_id).path.stem] == v.label for v in history)
