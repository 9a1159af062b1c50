"""Confirm the list: one question after another, each about one species at one site."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from birdcore.review.listing import Listing

if TYPE_CHECKING:
    from birdcore.workflows.species.listing import Question

QUEUE = "confirm the list"


class Confirming(QObject):
    changed = Signal()
    asked = Signal(str, object)  # the target to switch to, and the Listing of its clips
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.questions: Sequence[Question] = ()
        self.place = 0
        self._listing: Listing | None = None

    @property
    def question(self) -> "Question | None":
        return self.questions[self.place] if self._listing else None

    def start(self, questions: Sequence["Question"]) -> None:
        self.questions = questions
        self.go_to(0)

    def step(self, steps: int) -> None:
        if self._listing:
            self.go_to(max(self.place + steps, 0))

    def go_to(self, place: int) -> None:
        if place >= len(self.questions):
            self.stop()
            self.finished.emit()
            return
        self.place, question = place, self.questions[place]
        self._listing = Listing(QUEUE, given=question.clip_ids, title="Confirm the list")
        self.asked.emit(question.sound.name, self._listing)
        self.changed.emit()

    def go_back_to(self, target: str | None, clip_id: int | None) -> None:
        """To the question that a step which has been undone had answered."""
        for place, one in enumerate(self.questions):
            if one.sound.name == target and clip_id in one.clip_ids:
                self.go_to(place)

    def follow(self, target: str, listing: Listing) -> None:
        """Choosing another queue or target ends it."""
        question = self.question
        if question and (listing is not self._listing or target != question.sound.name):
            self.stop()

    def stop(self) -> None:
        self._listing = None
        self.changed.emit()
