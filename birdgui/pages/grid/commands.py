"""What can be done on the Grid page, and its keys."""

from functools import partial

from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QMenu

from birdcore.project.label import Label
from birdcore.wording import counted
from birdgui.pages.grid.board import COLUMNS_FOR_TILES, Board
from birdgui.session.page import Page
from birdgui.session.session import Session
from birdgui.widgets.commands import command
from birdgui.widgets.wording import LABEL_KEYS

# Key: the word in the menu, and the step in columns and rows.
ARROWS = {
    "Left": ("left", -1, 0),
    "Right": ("right", 1, 0),
    "Up": ("up", 0, -1),
    "Down": ("down", 0, 1),
}


class GridCommands:
    def __init__(self, session: Session, board: Board) -> None:
        self._session, self._board = session, board
        # The window takes these actions into a menu of its own.
        self.menu = menu = QMenu(board)
        self.verdicts: dict[Label, QAction] = {
            label: command(menu, label.title(), partial(self._label, label), key)
            for label, key in LABEL_KEYS.items()
        }
        command(menu, "Remove the label", partial(self._label, Label.NONE), "Backspace")
        self.accept = command(menu, "Accept the model's verdicts on this page", self._accept, "V")
        menu.addSeparator()
        command(menu, "Play or stop", self._play, "Space")
        self.similar = command(menu, "Find similar", self._find_similar, "F")
        command(menu, "Open in Review", self._open, "Return", "Enter")
        menu.addSeparator()
        command(menu, "Select or deselect the clip", self._toggle, "X")
        command(menu, "Select the unlabelled clips", self._select_unlabelled, "Ctrl+Shift+A")
        command(menu, "Select the page", self._select_page, "Ctrl+A")
        command(menu, "Select none", lambda: board.select(set()), "Esc")
        for key, (word, *step) in ARROWS.items():
            extend = partial(self._move, *step, select=True)
            command(menu, f"Select {word}", extend, f"Shift+{key}", repeats=True)
        menu.addSeparator()
        for key, (word, *step) in ARROWS.items():
            command(menu, f"Move {word}", partial(self._move, *step), key, repeats=True)
        self.next = command(menu, "Next page", partial(self._turn, 1), "PgDown", ".", repeats=True)
        self.previous = command(
            menu, "Previous page", partial(self._turn, -1), "PgUp", ",", repeats=True
        )
        command(menu, "First page", partial(session.cursor.go_to_position, 0), "Home")
        command(menu, "Next unlabelled clip", session.go_to_unlabelled, "J")
        self.choose_queue = menu.addAction("Choose a queue")
        self.choose_queue.setShortcut("Q")
        command(menu, "Refresh the queue", session.cursor.refresh, "F5")
        command(menu, "Larger tiles", partial(self._resize, -1), "+", "=")
        command(menu, "Smaller tiles", partial(self._resize, 1), "-")

    def _label(self, label: Label) -> None:
        """The selection, or else the clip under the cursor, which then moves on."""
        board, session = self._board, self._session
        if board.selected:
            chosen = [clip.id for clip in board.clips if clip.id in board.selected]
            session.label(chosen, label)
            board.select(set())
            session.say(f"{label.title(session.target)}: {counted(len(chosen), 'clip')}.")
        elif board.current:
            session.label([board.current.id], label)
            if label != Label.NONE:
                self._move(1, 0)

    def _accept(self) -> None:
        """Only where a person could see what they agreed to, and never over a label."""
        session, index = self._session, self._session.index
        waiting = [face for face in self._board.faces if face.label == Label.NONE]
        if any(face.picture is None for face in waiting):
            session.say("This page is still being drawn.")
            return
        # The validation sample measures the model, so the model must not label it.
        verdicts = {
            face.clip.id: face.guess
            for face in waiting
            if face.guess != Label.NONE
            and isinstance(face.picture, QImage)
            and not index.in_validation[index.rows(face.clip.id)]
        }
        if verdicts:
            session.label_each(verdicts, accepted=True)
        left = len(waiting) - len(verdicts)
        reason = f" {left} left unlabelled: not scored, unreadable or in the validation sample."
        session.say(f"Accepted {counted(len(verdicts), 'verdict')}.{reason if left else ''}")
        self._turn(1)

    def _play(self) -> None:
        if clip := self._board.current:
            self._session.player.toggle(clip)

    def _open(self) -> None:
        self._session.cursor.go_to_position(self._session.cursor.position)  # ends any visit
        self._session.show_page(Page.REVIEW)

    def _find_similar(self) -> None:
        if clip := self._board.current:
            self._session.find_similar(clip.id)

    def _toggle(self) -> None:
        if clip := self._board.current:
            self._board.select(self._board.selected ^ {clip.id})

    def _select_page(self) -> None:
        self._board.select({clip.id for clip in self._board.clips})

    def _select_unlabelled(self) -> None:
        self._board.select({face.clip.id for face in self._board.faces if face.label == Label.NONE})

    def _move(self, columns: int, rows: int, *, select: bool = False) -> None:
        board, session = self._board, self._session
        place = session.cursor.position + columns + rows * board.columns
        if select:
            board.extend_to(place)
        elif 0 <= place < len(session.queue):
            session.cursor.go_to_position(place)
            if session.preferences.autoplay and board.current:
                session.player.play(board.current)

    def _turn(self, pages: int) -> None:
        place = self._board.first_place + pages * self._board.page_size
        if 0 <= place < len(self._session.queue):
            self._session.player.stop()
            self._session.cursor.go_to_position(place)

    def _resize(self, steps: int) -> None:
        sizes = list(COLUMNS_FOR_TILES)
        place = sizes.index(self._board.page_size) + steps
        self._session.preferences.grid_tiles = sizes[max(0, min(place, len(sizes) - 1))]
