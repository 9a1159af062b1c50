"""Times in file names: the user's own pattern, with what it makes of their files."""

from PySide6.QtWidgets import QComboBox, QWidget

from birdcore.audio.patterns import HELP, NamePattern
from birdcore.errors import BirdcoreError
from birdcore.project.recording import Recording
from birdcore.wording import counted
from birdcore.workflows.sites.clocks import open_to_patterns, suggested_patterns, use_pattern
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets.messages import named, plain_label
from birdgui.widgets.tables import RowsModel, row_table

COLUMNS = {"File": 400, "Began": 0}
MOST_PREVIEWED = 500


class TimesDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent, "Times in file names", "Use these times")
        self.resize(760, 520)
        self._recordings: list[Recording] = []
        self.pattern = named(QComboBox(editable=True), "Pattern")
        self.verdict = plain_label(wrap=True)
        self.model: RowsModel[tuple[str, str]] = RowsModel(self, COLUMNS, lambda cells: cells)
        self.body.addWidget(plain_label("Where do these names hold their times?", "heading"))
        self.body.addWidget(plain_label(HELP, "muted", wrap=True))
        self.body.addWidget(self.pattern)
        self.body.addWidget(row_table("Preview", self.model, COLUMNS.values()), 1)
        self.body.addWidget(self.verdict)
        self.pattern.currentTextChanged.connect(self._preview)
        self.confirm.setEnabled(False)

        def load(_: object) -> tuple[list[Recording], list[NamePattern]]:
            return (found := open_to_patterns(session.project)), suggested_patterns(found)

        self.work(load, self._loaded)

    def _loaded(self, loaded: tuple[list[Recording], list[NamePattern]]) -> None:
        recordings, patterns = loaded
        self._recordings = recordings[:: max(len(recordings) // MOST_PREVIEWED, 1)]
        self.pattern.addItems([one.text for one in patterns])
        self._preview()

    def _preview(self) -> None:
        try:
            pattern = NamePattern(self.pattern.currentText())
        except BirdcoreError:
            times: list = [None] * len(self._recordings)
            verdict = "Type a pattern with the year, month, day, hour and minute: DDMMYY_hhmm, say."
        else:
            times = [pattern.time_in(one.path.as_posix()) for one in self._recordings]
            verdict = f"It fits {sum(map(bool, times)):,} of these {counted(len(times), 'name')}."
            verdict += " Check that the day, month and year are the right way round."
        shown = (f"{time:%d %B %Y, %H:%M:%S} {time:%Z}" if time else "no time" for time in times)
        self.model.show(
            [(r.relative_path, t) for r, t in zip(self._recordings, shown, strict=True)]
        )
        self.verdict.setText(verdict if times else "Every recording has a time already.")
        self.confirm.setEnabled(any(times))

    def accept(self) -> None:
        session, text = self.session, self.pattern.currentText()

        def done(count: int) -> None:
            session.say(f"Gave {counted(count, 'recording')} a time.")
            session.reload()

        self.finish_with(lambda _: use_pattern(session.project, NamePattern(text)), done)
