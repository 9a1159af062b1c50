"""Problems: the files that could not be used or were repaired, and what to do about them."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QInputDialog,
    QLineEdit,
    QPushButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from birdcore.audio.errors import UnknownRate
from birdcore.audio.source import HIGHEST_RATE, LOWEST_RATE
from birdcore.project.problems import Problem, ProblemKind
from birdcore.wording import counted
from birdcore.workflows.exporting.problems import save_problems
from birdcore.workflows.removal import remove_paths
from birdcore.workflows.scan.copies import EXPORTED
from birdcore.workflows.scan.folders import scan
from birdgui.dialogs.relink import RelinkDialog
from birdgui.session.session import Session
from birdgui.widgets.messages import button, plain_label
from birdgui.widgets.tables import RowsModel, row_table

KINDS = {
    ProblemKind.UNREADABLE: "Not usable",
    ProblemKind.MISSING: "Missing",
    ProblemKind.CHANGED: "Changed",
    ProblemKind.REPAIRED: "Repaired",
    ProblemKind.SILENT: "Partly silent",
    ProblemKind.DUPLICATE: "Copy",
    ProblemKind.TIME: "Doubtful time",
}
COLUMNS = {"File": 250, "Folder": 130, "Kind": 115, "What happened": 0}  # and their widths


def _cells(one: Problem) -> tuple[str, ...]:
    return one.path.name, one.path.parent.name, KINDS[one.kind], one.reason


class ProblemsDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Problems")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1000, 560)
        self._session = session
        self._problems: list[Problem] = []
        self._searchable: list[str] = []
        self._without_rate: list[Path] = []  # folders
        self._open = True

        self.heading = plain_label("Problems", "heading")
        self.kind = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.kind.setAccessibleName("Kind of problem")
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setMaximumWidth(240)
        self.search.setAccessibleName("Search files and reasons")
        self.model = RowsModel(self, COLUMNS, _cells, lambda one: f"{one.path}\n{one.reason}")
        self.table = self._table()
        self.detail = plain_label(role="muted", wrap=True)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.detail.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)

        top, self._buttons = QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.heading, 1)
        top.addWidget(self.kind)
        top.addWidget(self.search)
        self.reveal = self._button("Show the &folder", self._reveal)
        self.again = self._button("Check &again", lambda: session.scan())
        self.relink = self._button("&Relink…", lambda: RelinkDialog(session, self).open())
        self.set_rate = self._button("Set sa&mple rate…", self._ask_rate)
        self.count_too = self._button("&Count it too", partial(self._remove, undo=True))
        self.remove = self._button("Remo&ve the file", partial(self._remove, undo=False))
        self.save = self._button("&Save the list…", self._save)
        self._buttons.addStretch()
        self._button("Close", self.reject)
        self.relink.hide()
        self.set_rate.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 16, 18, 14)
        layout.setSpacing(10)
        layout.addLayout(top)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.detail)
        layout.addLayout(self._buttons)

        self.kind.currentIndexChanged.connect(self._filter)
        self.search.textChanged.connect(self._filter)
        self.table.selectionModel().currentRowChanged.connect(self._show_detail)
        session.scoring.state_changed.connect(self._load)
        self._load()

    def done(self, result: int) -> None:
        self._open = False
        super().done(result)

    def _table(self) -> QTableView:
        return row_table("Files with problems", self.model, COLUMNS.values())

    def _button(self, text: str, action: Any) -> QPushButton:
        self._buttons.addWidget(made := button(text, action))
        return made

    def _load(self) -> None:
        project = self._session.project

        def load(_: object) -> tuple[list[Problem], list[str]]:
            problems = project.problems.all()
            return problems, [f"{one.path} {one.reason}".casefold() for one in problems]

        self._session.jobs.run("Problems", load, self._loaded, quiet=True)

    def _loaded(self, loaded: tuple[list[Problem], list[str]]) -> None:
        if not self._open:
            return
        self._problems, self._searchable = loaded
        kinds = Counter(one.kind for one in self._problems)
        no_rate = str(UnknownRate())
        self._without_rate = [one.path.parent for one in self._problems if one.reason == no_rate]
        files = counted(len({str(one.path) for one in self._problems}), "file")
        self.heading.setText(f"Problems with {files}" if kinds else "No problems")
        self.relink.setVisible(ProblemKind.MISSING in kinds)
        self.set_rate.setVisible(bool(self._without_rate))
        self.save.setEnabled(bool(kinds))
        chosen = self.kind.currentData()
        self.kind.blockSignals(True)
        self.kind.clear()
        self.kind.addItem("All kinds", "")
        for kind in filter(kinds.get, KINDS):
            self.kind.addItem(f"{KINDS[kind]} ({kinds[kind]:,})", kind.value)
        self.kind.setCurrentIndex(max(self.kind.findData(chosen), 0))
        self.kind.blockSignals(False)
        self._filter()

    def _filter(self) -> None:
        kind, words = self.kind.currentData(), self.search.text().casefold()
        pairs = zip(self._problems, self._searchable, strict=True)
        self.model.show([one for one, text in pairs if words in text and kind in ("", one.kind)])
        self.table.selectRow(0)
        self._show_detail()

    def _current(self) -> Problem | None:
        index = self.table.currentIndex()
        return self.model.rows[index.row()] if index.isValid() else None

    def _show_detail(self) -> None:
        one = self._current()
        self.reveal.setEnabled(one is not None and one.kind != ProblemKind.MISSING)
        is_copy = one is not None and one.kind == ProblemKind.DUPLICATE and one.reason != EXPORTED
        self.count_too.setVisible(is_copy)
        self.remove.setEnabled(one is not None)
        if one:
            self.detail.setText(f"{one.path}\n{one.reason}")
        elif self._problems:
            self.detail.setText("Nothing matches. Clear the search, or choose All kinds.")
        else:
            self.detail.setText("Every file could be read. Close this to go on reviewing.")

    def _reveal(self) -> None:
        # A folder only: asked to open anything else, the desktop might run it.
        if (one := self._current()) and one.path.parent.is_dir():
            QDesktopServices.openUrl(QUrl.fromLocalFile(one.path.parent))

    def _remove(self, *, undo: bool) -> None:
        session, one = self._session, self._current()
        assert one

        def done(outcome: str) -> None:
            session.say(outcome)
            session.rescore()  # which loads the list again

        work = partial(remove_paths, session.project, [one.path], undo=undo)
        session.jobs.run("Problems", lambda _: work(), done, quiet=True)

    def _ask_rate(self) -> None:
        question = (
            f"The sample rate is not known for {counted(len(self._without_rate), 'file')}.\n"
            "What was the recorder set to, in Hz?"
        )
        rate, given = QInputDialog.getInt(
            self, "Sample rate", question, 48_000, LOWEST_RATE, HIGHEST_RATE, 1000
        )
        if given:
            session = self._session
            work = partial(scan, session.project, set(self._without_rate), rate=rate)
            session.jobs.run(
                "Finding recordings",
                lambda progress: work(progress=progress),
                lambda _: session.rescore(),
            )

    def _save(self) -> None:
        start = str(Path.home() / "problems.csv")
        if name := QFileDialog.getSaveFileName(self, "Save the list", start, "CSV (*.csv)")[0]:
            session = self._session
            session.jobs.run(
                "Saving the list",
                lambda _: save_problems(session.project, Path(name)),
                lambda _: session.say(f"Saved the list as {name}"),
            )
