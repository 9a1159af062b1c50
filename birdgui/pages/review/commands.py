"""The Review page's menus, and with them its keys."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from birdcore.errors import BirdcoreError
from birdcore.project.label import Label
from birdgui.pages.review.annotations import Annotations
from birdgui.pages.review.queue_panel import QueuePanel
from birdgui.pages.review.species_panel import MOST_ROWS, SpeciesPanel
from birdgui.session.session import Session
from birdgui.widgets.commands import ONE_OF_MANY, command, submenu
from birdgui.widgets.sound.box_editor import BoxEditor
from birdgui.widgets.sound.commands import SoundCommands
from birdgui.widgets.sound.plot import ClipPlot
from birdgui.widgets.sound.transport import Playback
from birdgui.widgets.wording import LABEL_KEYS

PAGE_OF_CLIPS = 20


class ReviewCommands:
    def __init__(
        self,
        session: Session,
        page: QWidget,
        *,
        plot: ClipPlot,
        playback: Playback,
        boxes: BoxEditor,
        queue_panel: QueuePanel,
        annotations: Annotations,
        species: SpeciesPanel,
    ) -> None:
        self._session, self._page, self._boxes = session, page, boxes
        self._queue_panel, self._annotations = queue_panel, annotations
        self.sound = SoundCommands(session, page, plot, playback, boxes, of_clips=True)
        self.menus = [self._review(), self._species(species), *self.sound.menus]

    def judge(self, label: Label) -> None:
        """Label the clip and move on. If the label cannot be saved, the clip stays."""
        session = self._session
        if session.clip_id is None:
            return
        self._annotations.save()
        try:
            session.label([session.clip_id], label)
        except BirdcoreError as error:
            session.jobs.failed.emit("The label was not saved", error)
            return
        if label != Label.NONE:
            session.move_on(label)

    def wander(self, clips: int) -> None:
        """To a neighbour in the recording, whether or not it is in the queue."""
        if (clip := self._session.clip) and clip.id + clips in clip.recording.clip_ids:
            self._session.visit(clip.id + clips)

    def _review(self) -> QMenu:
        page, session = self._page, self._session
        menu = QMenu("&Review", page)
        self.verdicts = {
            label: command(menu, label.title(), partial(self.judge, label), key)
            for label, key in LABEL_KEYS.items()
        }
        command(menu, "Remove the label", partial(self.judge, Label.NONE), "Backspace")
        menu.addSeparator()
        for text, steps, keys in (
            ("Next clip", 1, ("Right", "Down")),
            ("Previous clip", -1, ("Left", "Up")),
            (f"{PAGE_OF_CLIPS} clips on", PAGE_OF_CLIPS, ("PgDown",)),
            (f"{PAGE_OF_CLIPS} clips back", -PAGE_OF_CLIPS, ("PgUp",)),
        ):
            command(menu, text, partial(session.cursor.step, steps), *keys, repeats=True)
        command(menu, "First clip", partial(session.cursor.go_to_position, 0), "Home")
        command(menu, "Last clip", lambda: session.cursor.step(len(session.queue)), "End")
        command(menu, "Next unlabelled clip", session.go_to_unlabelled, "J")
        command(menu, "Later in the recording", partial(self.wander, 1), ".", repeats=True)
        command(menu, "Earlier in the recording", partial(self.wander, -1), ",", repeats=True)
        menu.addSeparator()
        command(menu, "Choose a queue", self._queue_panel.queues.showPopup, "Q")
        command(menu, "Filter…", self._queue_panel.show_filters, "Ctrl+L")
        command(menu, "Search tags and notes", self._queue_panel.start_search, "/", "Ctrl+F")
        command(menu, "Refresh the queue", session.cursor.refresh, "F5")
        menu.addSeparator()
        self.similar = command(menu, "Find similar", self._boxes.find_similar, "F")
        command(menu, "Tag the clip or box", self._annotations.type_tag, "T")
        command(menu, "Write a note", self._annotations.note.setFocus, "O")
        return menu

    def _species(self, panel: SpeciesPanel) -> QMenu:
        menu, confirming = QMenu("Spec&ies", self._page), self._session.confirming
        for verb, label, shift in (
            ("Confirm", Label.PRESENT, ""),
            ("Reject", Label.ABSENT, "Shift+"),
        ):
            inner = submenu(menu, verb)
            for digit in range(1, MOST_ROWS + 1):
                judge = partial(panel.judge, digit - 1, label)
                item = command(inner, f"{verb} species {digit}", judge, f"{shift}{digit}")
                item.setProperty(ONE_OF_MANY, f"{shift}1 to 9|{verb} that species" * (digit == 1))
        command(menu, "Add or correct a species", panel.field.setFocus, "C")
        command(menu, "And no others", panel.close_list, "E")
        menu.addSeparator()
        command(menu, "Next species to confirm", partial(confirming.step, 1), "Ctrl+Right")
        command(menu, "Previous species to confirm", partial(confirming.step, -1), "Ctrl+Left")
        return menu
