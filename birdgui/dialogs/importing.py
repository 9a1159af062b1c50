"""Import labels: choose files, see what they would do, correct that, and agree."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QStackedWidget,
    QWidget,
)

from birdcore.formats.meanings import Meaning
from birdcore.formats.reading import SUFFIXES
from birdcore.formats.records import MadeBy
from birdcore.formats.roles import Role
from birdcore.project.label import Label
from birdcore.review.orders import Order
from birdcore.wording import counted
from birdcore.workflows.import_options import ImportOptions
from birdcore.workflows.importing import ImportPlan, apply_import, import_labels, plan_import
from birdgui.dialogs.import_preview import ImportPreview
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label

AUTOMATIC = "Automatic"
INTRODUCTION = (
    "Choose files from Raven, Audacity or AviaNZ, detections from BirdNET or another program, "
    "any table of boxes or labels, or a colleague's label history.\n\n"
    "Or choose a folder of such files, or of recordings sorted into “bird” and “no bird”.\n\n"
    "You will see what would change before anything does."
)


class ImportDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent, "Import labels", "Import")
        self.resize(860, 640)
        self.plan: ImportPlan | None = None
        self._paths: list[Path] = []
        self._meanings: dict[str, Meaning | str] = {}
        self._roles: dict[str, Role] = {}
        self._recordings: dict[str, str] = {}

        self.heading = plain_label("Import labels", "heading")
        self.summary = plain_label(wrap=True)
        top = QHBoxLayout()
        top.addWidget(self.heading, 1)
        self.choose_files = self._button("Choose &files…", self._ask_for_files)
        top.addWidget(self.choose_files)
        top.addWidget(self._button("Choose a f&older…", self._ask_for_folder))

        introduction = plain_label(INTRODUCTION, "muted", wrap=True)
        introduction.setAlignment(Qt.AlignmentFlag.AlignCenter)
        introduction.setMargin(60)
        self.preview = ImportPreview(session)
        self.preview.role_chosen.connect(self._set_role)
        self.preview.meaning_chosen.connect(self._set_meaning)
        self.preview.recording_chosen.connect(self._set_recording)
        self._pages = QStackedWidget()
        self._pages.addWidget(introduction)
        self._pages.addWidget(self.preview)

        self.body.addLayout(top)
        self.body.addWidget(self.summary)
        self.body.addWidget(self._pages, 1)
        self.body.addLayout(self._build_options())
        self._show(None)
        self.choose_files.setFocus()

    def choose(self, paths: Sequence[Path]) -> None:
        self._paths = list(paths)
        self._meanings, self._recordings, self._roles = {}, {}, {}
        self.made_by.setCurrentIndex(0)
        self._replan()

    def accept(self) -> None:
        project, options = self.session.project, self._options()
        if self.plan and self.plan.options == options:
            work = partial(apply_import, project, self.plan)
        else:  # a name has been typed since the preview
            work = partial(import_labels, project, self._paths, options)
        self.finish_with(lambda progress: work(progress=progress), self._imported)

    def _build_options(self) -> QFormLayout:
        absent = Label.ABSENT.title(self.session.target)
        self.made_by = QComboBox()
        self.made_by.setAccessibleName("Taken to be")
        self.made_by.addItems(
            [AUTOMATIC, "A person's labels, whatever numbers they have", "A program's detections"]
        )
        self.made_by.activated.connect(self._replan)
        self.annotator = QLineEdit(placeholderText="Optional: for files that do not say")
        self.annotator.setAccessibleName("Labelled by")
        self.fully_checked = QCheckBox(
            f"These recordings were fully &checked: label their unmarked clips “{absent}”"
        )
        self.fully_checked.clicked.connect(self._replan)
        self.replace = QCheckBox("Where they conflict, &replace this project's labels")
        self.replace.clicked.connect(self._replan)
        self._form = QFormLayout()
        self._form.addRow("&Taken to be", self.made_by)
        self._form.addRow("Labelled &by", self.annotator)
        self._form.addRow(self.fully_checked)
        self._form.addRow(self.replace)
        return self._form

    def _button(self, text: str, act: Callable[[], None]) -> QPushButton:
        button = QPushButton(text)
        button.setAutoDefault(False)
        button.clicked.connect(act)
        return button

    def _ask_for_files(self) -> None:
        kinds = f"Label files ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
        if names := QFileDialog.getOpenFileNames(self, "Choose label files", "", kinds)[0]:
            self.choose([Path(name) for name in names])

    def _ask_for_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a folder"):
            self.choose([Path(name)])

    def _set_meaning(self, words: list[str], meaning: Meaning | str) -> None:
        self._meanings.update(dict.fromkeys(words, meaning))
        self._replan()

    def _set_role(self, columns: list[str], role: Role) -> None:
        self._roles.update(dict.fromkeys(columns, Role(role)))
        self._replan()

    def _set_recording(self, name: str, path: str) -> None:
        self._recordings[name] = path
        self._replan()

    def _options(self) -> ImportOptions:
        return ImportOptions(
            target=self.session.target,
            annotator=self.annotator.text().strip(),
            columns=dict(self._roles),
            made_by=(None, *MadeBy)[self.made_by.currentIndex()],
            fully_checked=self.fully_checked.isChecked(),
            replace=self.replace.isChecked(),
            meanings=dict(self._meanings),
            recordings=dict(self._recordings),
        )

    def _replan(self) -> None:
        self.plan = None
        self.confirm.setEnabled(False)
        plan = partial(plan_import, self.session.project, self._paths, self._options())
        self.work(lambda progress: plan(progress=progress), self._show)

    def _show(self, plan: ImportPlan | None) -> None:
        self.plan = plan
        self.confirm.setEnabled(bool(plan and plan.is_usable and plan.recordings))
        self.summary.setVisible(plan is not None)
        self._pages.setCurrentIndex(plan is not None)
        files = plan.files if plan else []
        disagrees = plan and plan.changes.conflicts
        for control, wanted in (
            (self.made_by, files),
            (self.annotator, files),
            (self.fully_checked, any(file.annotated for file in files)),
            (self.replace, disagrees or self.replace.isChecked()),
        ):
            self._form.setRowVisible(control, bool(wanted))
        if plan is None:
            return
        matched = f"{counted(len(plan.recordings), 'recording')} matched"
        self.heading.setText(f"{', '.join(plan.formats) or 'No label files'} · {matched}")
        self.summary.setText(plan.summary)
        self.preview.show_plan(plan)
        if not plan.options.made_by:
            self.made_by.setItemText(0, plan.made_by or AUTOMATIC)

    def _imported(self, plan: ImportPlan) -> None:
        self.session.reload()
        self.session.say(f"Imported. {plan.summary} Undo takes it all back.")
        on_clips = (one.target for one in plan.changes.conflicts if not one.whole_recording)
        if self.session.target in on_clips:
            self.session.review_queue(Order.CONFLICTS)
