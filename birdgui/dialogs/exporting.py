"""Export: choose what for, then where to."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QGridLayout,
    QRadioButton,
    QWidget,
)

from birdcore.project.label import Label
from birdcore.wording import counted
from birdcore.workflows.exporting import Exported, ExportFormat, export
from birdcore.workflows.exporting.boxes import MOST_PADDING
from birdcore.workflows.exporting.run import DEFAULT_PADDING, WHOLE_PROJECT
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets import live_page
from birdgui.widgets.messages import named, plain_label, tell
from birdgui.widgets.scope import ScopeButton

MOST_REASONS_SHOWN = 8


class Choice(NamedTuple):
    title: str
    description: str
    file_name: str = ""  # empty for those that fill a folder


CHOICES = {
    ExportFormat.CSV: Choice(
        "&Spreadsheet", "One row per clip: site, time, probability and label.", "clips.csv"
    ),
    ExportFormat.DETECTIONS: Choice(
        "De&tections", "One row per clip and species, saying whose it is.", "detections.csv"
    ),
    ExportFormat.BOXES: Choice(
        "&Boxes", "One row per box, with its species and measurements.", "boxes.csv"
    ),
    ExportFormat.EVENTS: Choice(
        "E&vents", "The model's events, with their times and bands.", "events.csv"
    ),
    ExportFormat.OCCUPANCY: Choice(
        "O&ccupancy", "Every species by site and day, for unmarked and spOccupancy."
    ),
    ExportFormat.DARWIN_CORE: Choice(
        "Darwi&n Core", "Confirmed records, for GBIF and record centres.", "occurrences.csv"
    ),
    ExportFormat.EBIRD: Choice("&eBird", "Confirmed birds, in its record format.", "ebird.csv"),
    ExportFormat.RAVEN: Choice(
        "&Raven", "Boxes, labels and events, as a selection table per recording."
    ),
    ExportFormat.AUDACITY: Choice(
        "&Audacity", "Boxes, labels and events, as a label file per recording."
    ),
    ExportFormat.WAV: Choice("&WAV clips", "Each clip as a sound file of its own."),
    ExportFormat.BOX_WAV: Choice("WAV bo&xes", "Each box as a sound file of its own."),
    ExportFormat.HISTORY: Choice(
        "Label &history",
        "Every label, with who and when. A colleague can import it.",
        "history.csv",
    ),
    ExportFormat.DCASE: Choice("&DCASE", "One verdict per recording, as 1 or 0.", "dcase.csv"),
    ExportFormat.KAGGLE: Choice(
        "&Kaggle", "The model's probability per recording, as a submission.", "submission.csv"
    ),
}


class ExportDialog(WorkingDialog):
    def __init__(
        self,
        session: Session,
        parent: QWidget | None = None,
        selection: Sequence[int] | None = None,
    ) -> None:
        super().__init__(session, parent, "Export", "Export…")
        self.setMinimumWidth(600)
        self._selection = () if selection is None else selection
        self._group = QButtonGroup(self)
        self.formats: dict[ExportFormat, QRadioButton] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(20)
        grid.setVerticalSpacing(6)
        grid.setColumnStretch(1, 1)
        for row, (format, choice) in enumerate(CHOICES.items()):
            self.formats[format] = button = QRadioButton(choice.title)
            button.setAccessibleDescription(choice.description)
            self._group.addButton(button, row)
            grid.addWidget(button, row, 0)
            grid.addWidget(plain_label(choice.description, "muted"), row, 1)

        self.scope = ScopeButton(session, "Sites and dates")
        self.scope.show_scope(session.scope)
        self.clips = QComboBox()
        self.clips.setAccessibleName("Which clips")
        self.box_name = named(QComboBox(), "Which boxes")
        self.box_name.addItems(["Every box", *session.project.tags.names()])
        self.padding = named(
            QDoubleSpinBox(
                prefix="With ",
                suffix=" s on each side",
                maximum=MOST_PADDING,
                singleStep=0.5,
                value=DEFAULT_PADDING,
            ),
            "Padding",
        )
        self.with_model = QCheckBox("Add the &model's verdicts where nobody has labelled")
        self.as_one_table = QCheckBox("&One table for all recordings")
        self.follow_sample = QCheckBox("Take the ids from the contest's sa&mple submission")
        threshold = session.project.targets.get(session.target).threshold
        note = (
            f"The model says “{Label.PRESENT.title(session.target)}” from a probability of "
            f"{threshold:.2f}, which you can change on the Results page. A person's label always "
            "overrides it, and the export says which is which."
        )
        self._note = plain_label(note, "muted", wrap=True)

        heading = plain_label(f"Export for “{session.target_title}”", "heading")
        self.body.addLayout(live_page.row(heading, None, self.scope))
        self.body.addLayout(grid)
        self.body.addSpacing(8)
        for option in (
            self.clips,
            self.box_name,
            self.padding,
            self.as_one_table,
            self.with_model,
            self.follow_sample,
        ):
            self.body.addWidget(option)
        self.body.addWidget(self._note)
        self.body.addStretch()
        self._group.idToggled.connect(self._show_options)
        self.formats[ExportFormat.RAVEN].setChecked(True)  # the tallest, so that nothing jumps
        self.setMinimumHeight(self.sizeHint().height())
        self.formats[ExportFormat.CSV].setChecked(True)

    @property
    def format(self) -> ExportFormat:
        return list(CHOICES)[self._group.checkedId()]

    def accept(self) -> None:
        sample = ""
        if self.format is ExportFormat.KAGGLE and self.follow_sample.isChecked():
            sample, _ = QFileDialog.getOpenFileName(self, "Choose the sample submission")
            if not sample:
                return
        if output := self._ask_where():
            work = partial(
                export,
                *(self.session.project, self.format, output),
                target=self.session.target,
                clip_ids=self._chosen_clips[self.clips.currentIndex()],
                with_model=self.with_model.isChecked(),
                sample=Path(sample) if sample else None,
                names=[self.box_name.currentText()] if self.box_name.currentIndex() else [],
                padding=self.padding.value(),
                scope=None if self.format in WHOLE_PROJECT else self.scope.scope,
            )
            self.finish_with(lambda progress: work(progress=progress), partial(self._tell, output))

    def _show_options(self) -> None:
        format, session = self.format, self.session
        tracks = format in (ExportFormat.RAVEN, ExportFormat.AUDACITY)
        self.scope.setEnabled(format not in WHOLE_PROJECT)
        self.box_name.setVisible(format in (ExportFormat.BOXES, ExportFormat.BOX_WAV))
        self.padding.setVisible(format is ExportFormat.BOX_WAV)
        self.with_model.setChecked(tracks)
        self.with_model.setVisible(tracks or format is ExportFormat.DCASE)
        self.as_one_table.setVisible(format is ExportFormat.RAVEN)
        self.follow_sample.setVisible(format is ExportFormat.KAGGLE)
        self._note.setVisible(tracks or format in (ExportFormat.CSV, ExportFormat.DCASE))
        self.clips.setVisible(format in (ExportFormat.CSV, ExportFormat.WAV))

        queue = {f"This queue: {session.queue_title} ({len(session.queue):,})": session.queue}
        selected = {f"Selected: {counted(len(self._selection), 'clip')}": self._selection}
        offered = {name: ids for name, ids in (selected | queue).items() if len(ids)}
        if format is ExportFormat.WAV:
            present = f"Every clip labelled “{Label.PRESENT.title(session.target)}”"
            options = {present: None} | offered
        else:
            options = {"Every clip": None} | offered
        self._chosen_clips = list(options.values())
        self.clips.clear()
        self.clips.addItems(list(options))
        self.clips.setCurrentIndex(format is ExportFormat.WAV and len(self._selection) > 0)

    def _ask_where(self) -> Path | None:
        name = CHOICES[self.format].file_name
        if self.format is ExportFormat.RAVEN and self.as_one_table.isChecked():
            name = "selections.txt"
        if not name:
            folder = QFileDialog.getExistingDirectory(self, "Export into", str(Path.home()))
            return Path(folder) if folder else None
        dialog = QFileDialog(self, "Export as", str(Path.home() / name))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        return Path(dialog.selectedFiles()[0]) if dialog.exec() else None

    def _tell(self, output: Path, exported: Exported) -> None:
        done = f"Exported {counted(exported.files, 'file')} to {output}"
        self.session.say(done)
        if exported.left_out:
            reasons = "\n".join(exported.left_out[:MOST_REASONS_SHOWN])
            left_out = f"Left out: {len(exported.left_out):,}, such as\n{reasons}"
            tell(self.parentWidget(), "Export", f"{done}\n\n{left_out}")
