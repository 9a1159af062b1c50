from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog

from birdcore.project.problems import Problem, ProblemKind
from birdgui.dialogs.problems import ProblemsDialog
from tests.support.sounds import sound

LEFT = Qt.MouseButton.LeftButton


def opened(session, settle):
    dialog = ProblemsDialog(session)
    dialog.open()
    settle(session)
    return dialog


def test_five_thousand_problems_can_be_filtered_searched_and_saved(
    session, settle, qtbot, tmp_path, monkeypatch
):
    kinds = (ProblemKind.UNREADABLE, ProblemKind.MISSING)
    session.project.problems.add(
        Problem(Path(f"/card/<b>{n:04}.wav"), kinds[n % 2], f"Reason {n}") for n in range(5000)
    )
    dialog = opened(session, settle)
    assert (dialog.heading.text(), dialog.model.rowCount()) == ("Problems with 5,000 files", 5000)
    assert dialog.relink.isVisible() and not dialog.set_rate.isVisible()
    qtbot.keyClick(dialog.kind, Qt.Key.Key_Down)
    assert (dialog.kind.currentText(), dialog.model.rowCount()) == ("Not usable (2,500)", 2500)
    qtbot.keyClicks(dialog.search, "REASON 499")
    qtbot.keyClick(dialog.table, Qt.Key.Key_Down)
    assert dialog.model.rowCount() == 5
    assert dialog.detail.text().endswith("<b>4992.wav\nReason 4992")
    assert "&lt;b&gt;" in dialog.model.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "p.csv"), ""))
    qtbot.mouseClick(dialog.save, LEFT)
    settle(session)
    assert len((tmp_path / "p.csv").read_text().splitlines()) == 5001
    dialog.reject()


def test_giving_a_sample_rate_gets_the_files_scored(session, settle, qtbot, tmp_path, monkeypatch):
    (tmp_path / "kaggle").mkdir()
    np.save(tmp_path / "kaggle/0.npy", sound())
    session.scoring.scan([tmp_path / "kaggle"])
    dialog = opened(session, settle)
    assert dialog.heading.text() == "Problems with 1 file"
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (16_000, True))
    qtbot.mouseClick(dialog.set_rate, LEFT)
    settle(session)
    assert dialog.heading.text() == "No problems"
    assert "Every file could be read" in dialog.detail.text()
    assert len(session.index) == 17
    assert np.isfinite(session.index.probability).all()
    dialog.reject()
