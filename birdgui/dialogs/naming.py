"""Name the species: get the species model, under its licence, and start."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QPushButton, QWidget

from birdcore.progress import Progress
from birdcore.species import download, store
from birdcore.species.model import SpeciesModel
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.page import Page
from birdgui.session.session import Session
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import plain_label

HOW = (
    "BirdGUI names species with BirdNET 2.4, from the Cornell Lab of Ornithology and Chemnitz "
    "University of Technology. It runs on this computer, and your recordings go nowhere."
)
OWN_COPY = "Or use a copy that you have, or your own BirdNET classifier with its label file:"


class NamingDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        self._model = store.default_model()
        verb = "Start" if self._model else f"Download ({download.MEGABYTES} MB) and start"
        super().__init__(session, parent, "Name the species", verb)
        self.setMinimumWidth(560)
        self.folder = QPushButton("Choose a &folder…", autoDefault=False)
        self.file = QPushButton("Choose a &zip or model file…", autoDefault=False)
        self.folder.clicked.connect(
            lambda: self._use(QFileDialog.getExistingDirectory(self, "Where is the model?"))
        )
        self.file.clicked.connect(self._choose_file)
        self.body.addWidget(plain_label("Name the species", "heading"))
        self.body.addWidget(plain_label(HOW, wrap=True))
        terms = plain_label(download.TERMS, "banner", wrap=True)
        terms.setMargin(8)
        self.body.addWidget(terms)
        if self._model:
            self.body.addWidget(
                plain_label(f"This computer has {self._model.about.name}.", wrap=True)
            )
        self.body.addWidget(plain_label(OWN_COPY, "muted", wrap=True))
        self.body.addLayout(row(self.folder, self.file, None))
        self.body.addStretch()

    def accept(self) -> None:
        self._start(
            lambda progress: self._model or download.download(progress, address=download.ADDRESS)
        )

    def _choose_file(self) -> None:
        kinds = "BirdNET (*.zip *.tflite);;All files (*)"
        self._use(QFileDialog.getOpenFileName(self, "Where is the model?", "", kinds)[0])

    def _use(self, name: str) -> None:
        if name:
            self._start(lambda _: store.install(Path(name)), Path(name))

    def _start(self, get: Callable[[Progress], SpeciesModel], source: Path | None = None) -> None:
        session = self.session

        def work(progress: Progress) -> None:
            model = get(progress)
            progress.check()
            session.project.sounds.adopt(model, source)

        def begin(_: None) -> None:
            session.rescore()
            session.show_page(Page.SPECIES)

        self.finish_with(work, begin)
