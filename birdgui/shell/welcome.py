"""The first screen: pick or drop a folder, go back to a project, or try the demo."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from birdgui.shell.recent import RecentProject
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import plain_label, tooltip
from birdgui.widgets.theme import app_icon, set_icon, styled

CENTRE = Qt.AlignmentFlag.AlignHCenter
RECENT_SHOWN = 4


class Welcome(QWidget):
    folder_wanted = Signal()
    demo_wanted = Signal()
    project_chosen = Signal(Path)

    def __init__(self) -> None:
        super().__init__()
        self.choose = styled(QPushButton(" Choose a folder…"), "primary")
        set_icon(self.choose, "folder", "on_accent").clicked.connect(self.folder_wanted)
        self.choose.setMinimumSize(190, 38)
        self.demo = styled(QPushButton("No recordings yet? Try a demo of synthetic sounds"), "link")
        self.demo.clicked.connect(self.demo_wanted)
        self.new = styled(QPushButton("New project…"), "link")
        self.everything = styled(QPushButton("All projects…"), "link")
        self._recent_heading = plain_label("Recent projects", "section")
        self.recent = styled(QListWidget(), "flat")
        self.recent.setAccessibleName("Recent projects")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.itemClicked.connect(self._open)
        self.recent.itemActivated.connect(self._open)

        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(72))
        column = QWidget()
        column.setFixedWidth(560)
        rows = QVBoxLayout(column)
        rows.setSpacing(8)
        rows.addStretch(2)
        rows.addWidget(logo, alignment=CENTRE)
        rows.addWidget(plain_label("BirdGUI", "title"), alignment=CENTRE)
        purpose = plain_label("Find, check and count bird sound in your recordings", "muted")
        rows.addWidget(purpose, alignment=CENTRE)
        rows.addSpacing(12)
        rows.addWidget(self._drop_zone())
        rows.addWidget(self.demo, alignment=CENTRE)
        rows.addLayout(row(self._recent_heading, None, self.new, self.everything))
        rows.addWidget(self.recent)
        rows.addStretch(3)
        QHBoxLayout(self).addWidget(column)

    def show_recent(self, projects: list[RecentProject]) -> None:
        self.recent.clear()
        for project in projects[:RECENT_SHOWN]:
            item = QListWidgetItem(f"{project.name}   ·   {project.place}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, project.folder)
            item.setToolTip(tooltip(f"The project is in {project.folder}"))
        self.recent.ensurePolished()
        self.recent.setFixedHeight(max(0, self.recent.sizeHintForRow(0)) * self.recent.count() + 4)
        self.recent.setVisible(bool(projects))
        self._recent_heading.setVisible(bool(projects))

    def _drop_zone(self) -> QFrame:
        zone = styled(QFrame(), "drop")
        rows = QVBoxLayout(zone)
        rows.setContentsMargins(24, 28, 24, 24)
        rows.setSpacing(14)
        rows.addWidget(plain_label("Drop a folder of recordings here", "heading"), alignment=CENTRE)
        rows.addWidget(self.choose, alignment=CENTRE)
        promise = "WAV, FLAC, MP3, M4A or Ogg. Your files stay where they are, unchanged."
        rows.addWidget(plain_label(promise, "muted"), alignment=CENTRE)
        return zone

    def _open(self, item: QListWidgetItem) -> None:
        self.project_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
