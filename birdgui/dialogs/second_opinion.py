"""Second opinion: exchange labels with a colleague, see how far you agree, decide the rest."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFormLayout,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from birdcore.review.agreement import Agreement, agreements, awaiting_opinion
from birdcore.review.orders import Order
from birdcore.review.queues import queue
from birdcore.wording import counted
from birdcore.workflows.exporting import ExportFormat
from birdgui.dialogs.exporting import ExportDialog
from birdgui.dialogs.importing import ImportDialog
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label

COLUMNS = ("Annotators", "Clips in common", "Same label", "Cohen's kappa")
HOW = (
    "A colleague labels the same recordings in a project of their own and sends you their label "
    "history. Merging it keeps your labels, and queues the clips on which you differ. Or they "
    "type their name here and check your labels blind."
)
NO_PAIRS = "No clip has been labelled by two people yet."


class SecondOpinionDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent, "Second opinion", "Decide conflicts")
        self.resize(680, 440)
        for button in self.findChildren(QPushButton):
            if button is not self.confirm:
                button.setText("Close")  # there is nothing to cancel
        self.name = QLineEdit(session.annotator)
        self.name.setAccessibleName("Your name")
        self.name.editingFinished.connect(self._store_name)
        self.send = QPushButton("&Send my labels…", autoDefault=False)
        self.merge = QPushButton("&Merge a colleague's labels…", autoDefault=False)
        self.check = QPushButton("Check others' labels &blind", autoDefault=False)
        self.send.clicked.connect(self._send)
        self.merge.clicked.connect(self._merge)
        self.check.clicked.connect(self._check_blind)
        self.table = _table()
        self.summary = plain_label(role="muted", wrap=True)
        self._lay_out()
        self.confirm.setEnabled(False)
        session.labels_changed.connect(self._measure)
        session.annotations_changed.connect(self._measure)  # a second opinion changes no label
        self._measure()

    def accept(self) -> None:
        self._store_name()
        self.session.review_queue(Order.CONFLICTS)
        self.reject()

    def _lay_out(self) -> None:
        form, row = QFormLayout(), QHBoxLayout()
        form.addRow("Your &name, kept with each label", self.name)
        for button in (self.send, self.merge, self.check):
            row.addWidget(button)
        self.body.addWidget(plain_label(HOW, wrap=True))
        self.body.addLayout(form)
        self.body.addLayout(row)
        self.body.addSpacing(6)
        self.body.addWidget(plain_label(f"Agreement on {self.session.target_title}", "heading"))
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.summary)

    def _store_name(self) -> None:
        self.session.preferences.annotator = self.name.text().strip()

    def _send(self) -> None:
        dialog = ExportDialog(self.session, self)
        dialog.formats[ExportFormat.HISTORY].setChecked(True)
        dialog.open()

    def _merge(self) -> None:
        ImportDialog(self.session, self).open()

    def _check_blind(self) -> None:
        self._store_name()
        session, index, who = self.session, self.session.index, self.session.annotator

        def begin(clip_ids: list[int]) -> None:
            if not clip_ids:
                self.summary.setText(f"No label by anyone else awaits the opinion of {who}.")
                return
            session.preferences.blind = True
            session.review(clip_ids, "Second opinion")
            self.reject()

        self.work(lambda _: awaiting_opinion(index, who), begin)

    def _measure(self) -> None:
        index = self.session.index
        if self.isVisible() or not self.summary.text():
            self.work(
                lambda _: (agreements(index.project, index.target), queue(index, Order.CONFLICTS)),
                lambda found: self._show(found[0], len(found[1])),
            )

    def _show(self, pairs: list[Agreement], conflicts: int) -> None:
        self.table.setRowCount(len(pairs))
        for row, pair in enumerate(pairs):
            cells = (
                " and ".join(name or "(no name)" for name in (pair.first, pair.second)),
                f"{pair.clips:,}",
                f"{pair.agreed / pair.clips:.0%}",
                pair.strength if pair.kappa is None else f"{pair.kappa:.2f}, {pair.strength}",
            )
            for column, text in enumerate(cells):
                self.table.setItem(row, column, QTableWidgetItem(text))
        meaning = "Kappa is 1 when two people always agree, and 0 when they agree only by chance."
        self.summary.setText(meaning if pairs else NO_PAIRS)
        decide = f"Decide {counted(conflicts, 'conflict')}"
        self.confirm.setText(decide if conflicts else "No conflicts to decide")
        self.confirm.setEnabled(conflicts > 0)


def _table() -> QTableWidget:
    table = QTableWidget(0, len(COLUMNS))
    table.setAccessibleName("Agreement between annotators")
    table.setHorizontalHeaderLabels(COLUMNS)
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    table.setTabKeyNavigation(False)
    table.setShowGrid(False)
    table.verticalHeader().hide()
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return table
