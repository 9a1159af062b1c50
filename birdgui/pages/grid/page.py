"""The Grid page: a queue as pages of small spectrograms."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QStackedLayout,
    QVBoxLayout,
    QWidget,
)

from birdcore.review.filters import ClipFilter
from birdcore.review.queues import count_left
from birdcore.wording import counted
from birdgui.pages.grid.board import COLUMNS_FOR_TILES, Board
from birdgui.pages.grid.commands import GridCommands
from birdgui.pages.grid.example import Example
from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label
from birdgui.widgets.pickers import QueuePicker
from birdgui.widgets.spectrograms import DISPLAY_PREFERENCES
from birdgui.widgets.theme import set_icon, styled
from birdgui.widgets.wording import LABEL_KEYS

HINT = "Click to play, Ctrl+click or X to select"
NO_CLIPS = "There are no clips yet.\nChoose Add recordings in the Project menu."
EMPTY_QUEUE = "This queue is empty.\nChoose another above, or change the filters in Review."


class GridPage(QWidget):
    """It shows the same queue and clip as the Review page, and does no work while hidden."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._session = session
        self.board = Board(session)
        self.commands = commands = GridCommands(session, self.board)
        self.menu_actions = commands.menu.actions()
        self.queues = QueuePicker(session)
        self.queues.setFixedWidth(330)
        self.example = Example(session)
        self.sizes = QComboBox()
        self.sizes.setAccessibleName("Clips on a page")
        self.sizes.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.sizes.activated.connect(self._choose_size)
        for size in COLUMNS_FOR_TILES:
            self.sizes.addItem(f"{size} a page", size)
        self.count = plain_label(role="muted")
        self.place = plain_label()
        self.hint = plain_label(role="muted")
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.empty = plain_label(role="muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        others = (commands.accept, commands.similar, commands.previous, commands.next)
        self.buttons = {one: _button(one) for one in (*commands.verdicts.values(), *others)}
        self._stack = QStackedLayout()
        self._lay_out()
        commands.choose_queue.triggered.connect(self.queues.showPopup)
        self.board.changed.connect(self._show_state)
        for signal, update in (
            (session.queue_changed, self._show_queue),
            (session.clips_changed, self._show_queue),
            (session.clip_changed, self.board.follow_cursor),
            (session.labels_changed, self._show_labels),
            (session.scores_changed, self.board.redraw),
            (session.species_changed, self.board.redraw),
            (session.models_changed, self.board.redraw),
            (session.blind_changed, self.board.redraw),
        ):
            signal.connect(partial(self._if_visible, update))
        session.preferences.changed.connect(self._apply_preference)

    @property
    def selection(self) -> list[int]:
        """The ids of the selected clips, or of the one under the cursor."""
        faces = self.board.faces
        chosen = [face for face in faces if face.selected] or [f for f in faces if f.current]
        return [face.clip.id for face in chosen]

    def showEvent(self, event: QShowEvent) -> None:
        self._show_queue()

    def hideEvent(self, event: QHideEvent) -> None:
        self.board.thumbnails.stop()

    def _lay_out(self) -> None:
        commands, buttons = self.commands, self.buttons
        for label, action in commands.verdicts.items():
            set_icon(buttons[action], label.name.lower(), label.name.lower())
        set_icon(buttons[commands.similar], "similar").setText(" Find similar  [F]")
        styled(buttons[commands.accept], "primary").setText("Accept the model's verdicts  [V]")
        buttons[commands.previous].setText("‹ Previous")
        buttons[commands.next].setText("Next ›")
        top, bottom = QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.queues)
        top.addWidget(self.example)
        top.addWidget(self.count, 1)
        for widget in (self.sizes, buttons[commands.previous], self.place, buttons[commands.next]):
            top.addWidget(widget)
        for action in (*commands.verdicts.values(), commands.similar):
            bottom.addWidget(buttons[action])
        bottom.addWidget(self.hint, 1)
        bottom.addWidget(buttons[commands.accept])
        self._stack.addWidget(self.board)
        self._stack.addWidget(self.empty)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 2)
        for row, stretch in ((top, 0), (self._stack, 1), (bottom, 0)):
            row.setSpacing(8)
            layout.addLayout(row, stretch)

    def _if_visible(self, update: Callable[[], None]) -> None:
        if self.isVisible():
            update()

    def _show_queue(self) -> None:
        session = self._session
        self.sizes.setCurrentIndex(self.sizes.findData(self.board.page_size))
        self.empty.setText(EMPTY_QUEUE if len(session.index) else NO_CLIPS)
        self._stack.setCurrentWidget(self.board if len(session.queue) else self.empty)
        self.example.show_listing()
        self.board.thumbnails.forget_failures()
        self.board.turn_to_cursor()
        self._show_count()

    def _show_labels(self) -> None:
        self.board.redraw()
        self._show_count()

    def _show_count(self) -> None:
        session, listing = self._session, self._session.cursor.listing
        left = count_left(session.index, listing.name, session.queue, session.visible_labels)
        filtered = ", filtered on the Review page" if listing.filter != ClipFilter() else ""
        self.count.setText(f"{left:,} left of {counted(len(session.queue), 'clip')}{filtered}")

    def _show_state(self) -> None:
        session, board, commands = self._session, self.board, self.commands
        pages = max(1, -(-len(session.queue) // board.page_size))
        page = board.first_place // board.page_size + 1
        self.place.setText(f"Page {page:,} of {pages:,}")
        self.hint.setText(f"{len(board.selected)} selected" if board.selected else HINT)
        for label, action in commands.verdicts.items():
            action.setText(label.title(session.target))
            self.buttons[action].setText(f" {action.text()}  [{LABEL_KEYS[label]}]")
        possible = {
            commands.accept: not session.blind,
            commands.previous: page > 1,
            commands.next: page < pages,
        }
        for action, button in self.buttons.items():
            action.setEnabled(bool(board.clips) and possible.get(action, True))
            button.setEnabled(action.isEnabled())
            button.setAccessibleName(action.text())

    def _choose_size(self) -> None:
        self._session.preferences.grid_tiles = self.sizes.currentData()

    def _apply_preference(self, name: str) -> None:
        if name in DISPLAY_PREFERENCES:
            self.board.thumbnails.forget()
        if name in DISPLAY_PREFERENCES or name == "grid_tiles":
            self._if_visible(self._show_queue)


def _button(action: QAction) -> QPushButton:
    button = QPushButton()
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setToolTip(f"Key: {action.shortcut().toString()}")
    button.clicked.connect(action.trigger)
    return button
