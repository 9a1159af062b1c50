"""An open project as every page sees it. Use it from the GUI thread only."""

import logging
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from birdcore.errors import BirdcoreError
from birdcore.project.annotations.actions import Action
from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.errors import ProjectBusy
from birdcore.project.label import Label, Verdict
from birdcore.project.labels import IMPLIED_QUEUE
from birdcore.project.recording import Clip
from birdcore.project.targets import BIRD
from birdcore.review.filters import ClipFilter
from birdcore.review.listing import Listing
from birdcore.review.orders import QUEUE_TITLES, Order
from birdcore.review.species import with_consequences
from birdgui.preferences import Preferences
from birdgui.session.confirming import Confirming
from birdgui.session.cursor import Cursor
from birdgui.session.jobs import Jobs
from birdgui.session.page import Page
from birdgui.session.player import Player
from birdgui.session.scoring import Scoring
from birdgui.session.watcher import EVERYTHING, News, Opened, Watcher

# About a screenful: their recordings are scored first.
CLIPS_AHEAD = 48
_PATIENCE_SECONDS = 0.08  # enough for background scoring to finish a write


class Session(QObject):
    labels_changed = Signal()
    annotations_changed = Signal()  # boxes, suggestions, tags or notes
    scores_changed = Signal()
    species_changed = Signal()  # what the species model has heard, or its names
    clips_changed = Signal()  # `index` has other rows
    models_changed = Signal()  # or the threshold
    target_changed = Signal()
    summary_changed = Signal()
    queue_changed = Signal()
    clip_changed = Signal()
    blind_changed = Signal()
    scope_changed = Signal()
    page_wanted = Signal(object)  # a Page
    said = Signal(str)
    closing = Signal()

    def __init__(self, opened: Opened, preferences: Preferences) -> None:
        super().__init__()
        self.project = opened.index.project
        self.summary = opened.summary
        self.preferences = preferences
        self.blind = False  # scores and other people's verdicts are hidden
        self.scope = ClipFilter()  # the sites and dates that results are about
        self.compared: tuple[ClipFilter, ClipFilter] | None = None  # for the report too
        self.jobs = Jobs(self)
        self.player = Player(self.jobs, preferences, self)
        self.scoring = Scoring(self.project, opened.index.target, self.jobs, self)
        self.cursor = Cursor(opened, self.jobs, self)
        self.confirming = Confirming(self)
        self._given: list[Verdict] = []  # since the watcher began its latest look
        self._own_labels = np.zeros(0, np.int8)
        self._switched = self._unannounced = False  # an undo or redo: taken, and being looked at
        self._searcher = self.jobs.latest_worker("Find similar")
        self._setter = self.jobs.latest_worker("Setting the threshold")
        self._watcher = Watcher(opened.index, self.jobs, self)
        self._watcher.language = preferences.species_language
        self._watcher.looking.connect(self._forget_given)
        self.scoring.ended.connect(self.reload)
        self.scoring.said.connect(self.said)
        self.cursor.queue_changed.connect(self.follow_blindness)
        self.cursor.queue_changed.connect(self.queue_changed)
        self.cursor.clip_changed.connect(self.clip_changed)
        self._watcher.found.connect(self._take_in)
        self._asking = False
        self.queue_changed.connect(self._follow_confirming)
        self.target_changed.connect(self._follow_confirming)
        self.confirming.asked.connect(self._ask)
        self.confirming.finished.connect(self._show_confirmed)
        self.clip_changed.connect(self._hurry_scoring)
        preferences.changed.connect(self._apply_preference)
        self._forget_given()
        self._show_verdicts(self._given)
        self.follow_blindness()
        self.go_to(opened.clip_id)

    @property
    def index(self) -> ClipIndex:
        """A snapshot, which a worker may keep: every change brings a new one."""
        return self.cursor.index

    @property
    def target(self) -> str:
        return self.index.target

    @property
    def target_title(self) -> str:
        return self.summary.names.get(self.target, self.index.title)

    def title_of(self, target: str) -> str:
        """A species' common name in the user's language; any other target's own name."""
        return self.summary.names.get(target) or self.project.targets.get(target).title

    @property
    def annotator(self) -> str:
        return self.preferences.annotator or Path.home().name

    @property
    def queue(self) -> np.ndarray:
        return self.cursor.queue

    @property
    def queue_title(self) -> str:
        listing = self.cursor.listing
        return listing.title if listing.given is not None else QUEUE_TITLES[Order(listing.name)]

    @property
    def clip(self) -> Clip | None:
        return self.cursor.clip

    @property
    def clip_id(self) -> int | None:
        return self.cursor.clip_id

    @property
    def visible_labels(self) -> np.ndarray:
        """`index.label`, or in blind mode only the annotator's own verdicts."""
        return self._own_labels if self.blind else self.index.label

    def label(self, clip_ids: Iterable[int], value: Label) -> None:
        self.label_each(dict.fromkeys(clip_ids, value))

    def label_each(self, labels: Mapping[int, Label], *, accepted: bool = False) -> None:
        """One undo step, on disk when this returns. Blind, it replaces nobody else's label.

        `accepted` says that these are the model's verdicts, agreed to in bulk.
        """
        self._give({self.target: labels}, accepted)

    def label_targets(self, clip_id: int, labels: Mapping[str, Label]) -> None:
        """The same for one clip, and any targets."""
        self._give({target: {clip_id: label} for target, label in labels.items()}, False)

    def _give(self, by_target: Mapping[str, Mapping[int, Label]], accepted: bool) -> None:
        verdicts, who, stored = [], self.annotator, self.project.labels
        for target, labels in by_target.items():
            self.index.rows(list(labels))  # refuses a clip that has gone
            queue = self.cursor.listing.name if target == self.target else IMPLIED_QUEUE
            taken = stored.given_by_others(labels, who, target) if self.blind else set()
            own = [
                Verdict(
                    int(one), Label(label), target, who, queue, None, one in taken, False, accepted
                )
                for one, label in labels.items()
            ]
            verdicts += own if self.blind else with_consequences(self.project, own)
        titles = {Label(label).title(target) for label in labels.values()}
        what = "Accepted verdicts" if accepted else titles.pop() if len(titles) == 1 else "Labels"
        what = what if target == BIRD else f"{self.title_of(target)}: {what.lower()}"
        with self.project.actions.at_once():
            stored.add_verdicts(verdicts, what + f" on {len(labels):,} clips" * (len(labels) > 1))
        self._given += verdicts
        self._show_verdicts(verdicts)
        self.labels_changed.emit()

    def hides_score(self, clip_id: int) -> bool:
        return self.blind or bool(self.index.awaits_blind_review(int(self.index.rows(clip_id))))

    def move_on(self, label: Label) -> None:
        """After a verdict on the clip on screen. A question is over at the first yes."""
        cursor = self.cursor
        is_last = not cursor.visiting and not cursor.upcoming(1)
        if self.confirming.question and (label == Label.PRESENT or is_last):
            self.confirming.step(1)
            return
        if is_last:
            self.say("That was the last clip of this queue. Press Q to choose another.")
        cursor.step(1)

    def undo(self) -> None:
        self._switch_step("Undone", "undo", self.project.actions.undo)

    def redo(self) -> None:
        self._switch_step("Redone", "redo", self.project.actions.redo)

    def go_to(self, clip_id: int | None) -> None:
        self.cursor.go_to(clip_id)

    def visit(self, clip_id: int) -> None:
        """A clip of a recording that counts."""
        if self.index.contains(clip_id):
            self.go_to(clip_id)
        else:
            self.say("That stretch has been removed. Project > Remove brings it back.")

    def go_to_unlabelled(self) -> None:
        if not self.cursor.go_to_unlabelled(self.visible_labels):
            self.say("Every clip in this queue has a label.")

    def review_queue(self, name: str) -> None:
        self.cursor.show(Listing(Order(name)), then=partial(self.show_page, Page.REVIEW))

    def review(self, clip_ids: Iterable[int], title: str, target: str = "") -> None:
        self.set_target(target or self.target)
        self.cursor.show(
            _given(clip_ids, title, "selection"), then=partial(self.show_page, Page.REVIEW)
        )

    def find_similar(self, clip_id: int, box: Box | None = None) -> None:
        index, clip = self.index, self.project.clip(clip_id)
        title = f"Similar to a {'box' if box else 'clip'} in {clip.path.name}"

        def search() -> Listing:
            from birdcore.workflows.similar import query_of_clip, similar_to_box, similar_to_clip

            if box:
                return Listing(
                    "similar", given=similar_to_box(index, box), title=title, example=box
                )
            query = query_of_clip(index, clip_id)
            shown = (
                query[0] if query else Box(clip.recording.id, clip.start_seconds, clip.end_seconds)
            )
            return Listing(
                "similar", given=similar_to_clip(index, clip_id), title=title, example=shown
            )

        self._searcher.request(
            search, partial(self.cursor.show, then=partial(self.show_page, Page.GRID))
        )

    def set_target(self, name: str) -> None:
        """At once, so that the next key is about the new target."""
        try:
            index = self.index.for_target(name)
        except BirdcoreError as error:
            self.say(str(error))
            return
        if index.target == self.target:
            return
        self._watcher.follow(index)
        self._forget_given()
        self.scoring.target = index.target
        model, targets = self.project.models.active(index.target), self.project.targets.names()
        summary = replace(self.summary, targets=targets, model=model)
        self._take_in(News(EVERYTHING, index, summary, None))
        self.reload()

    def set_scope(self, scope: ClipFilter) -> None:
        if scope != self.scope:
            self.scope = scope
            self.scope_changed.emit()

    def review_blind(self, target: str, clip_ids: np.ndarray, title: str) -> None:
        """Part of a validation sample, in its own order."""
        self.set_target(target)
        self.reload()
        self.cursor.show(
            _given(clip_ids, title, Order.VALIDATION), then=partial(self.show_page, Page.REVIEW)
        )

    def set_threshold(self, threshold: float) -> None:
        store = partial(self.project.targets.set_threshold, self.target, threshold)
        self._setter.request(store, lambda _: self.reload())

    def show_page(self, page: Page) -> None:
        self.page_wanted.emit(page)

    def say(self, text: str) -> None:
        self.said.emit(text)

    def reload(self) -> None:
        """Take in what has been written to the project now, instead of in a moment."""
        self._watcher.blind_to_all_but = self.annotator if self.blind else None
        self._watcher.language = self.preferences.species_language
        self._watcher.look_now(hurried=not self.scoring.job)

    def rescore(self) -> None:
        """Score whatever the active model has not, starting with what is on screen."""
        self.reload()
        self.scoring.resume()

    def scan(self) -> None:
        self.scoring.scan()

    def follow_blindness(self) -> None:
        queue = self.cursor.listing.name
        blind = queue == Order.VALIDATION or (self.preferences.blind and queue != Order.CONFLICTS)
        if blind != self.blind:
            self.blind = blind
            self._own_labels = np.full(len(self.index), Label.NONE, np.int8)
            self.reload()
            self.blind_changed.emit()

    def close(self) -> None:
        self.closing.emit()
        self.player.stop()
        self._watcher.stop()
        self.preferences.changed.disconnect(self._apply_preference)
        self.project.database.stop_waiting()
        self.jobs.close()
        try:
            self.cursor.close()
        except BirdcoreError as error:  # a full disk must not keep the window open
            logging.getLogger(__name__).warning("The place was not saved. %s", error)
        # Closing may take a backup. The program waits for that before it ends; the window does not.
        threading.Thread(target=self.project.close, name="Closing").start()

    def _switch_step(self, done: str, verb: str, switch: Callable[[], Action | None]) -> None:
        try:
            with self.project.database.impatient(_PATIENCE_SECONDS):
                action = switch()
        except ProjectBusy:
            self.say(f"Another program is writing to the project. Try to {verb} when it has done.")
            return
        self._switched = True  # a step in the inbox changes nothing that the watcher sees
        self.say(f"{done}: {action.description}" if action else f"There is nothing to {verb}.")
        self.reload()
        if action and action.description.startswith(("Add ", "Remove ", "Bring back ")):
            self.scoring.scan()  # what has come back may not have been scored
        if action and self.confirming.question:
            self.confirming.go_back_to(action.target, action.clip_id)
        if action and action.clip_id is not None and action.target == self.target:
            self.go_to(action.clip_id)

    def _ask(self, target: str, listing: Listing) -> None:
        self._asking = True
        self.set_target(target)
        self.cursor.show_now(listing)
        self._asking = False
        self.show_page(Page.REVIEW)

    def _follow_confirming(self) -> None:
        if not self._asking:
            self.confirming.follow(self.target, self.cursor.listing)

    def _show_confirmed(self) -> None:
        self.set_target(BIRD)
        self.cursor.show(Listing(), stay=True)
        self.show_page(Page.SPECIES)

    def _forget_given(self) -> None:
        self._given = self.project.labels.waiting()
        self._unannounced, self._switched = self._switched, False

    def _show_verdicts(self, verdicts: list[Verdict]) -> None:
        if not verdicts:
            return
        self.cursor.index = index = self.index.with_verdicts(verdicts)
        if self.blind:
            self._own_labels = self._own_labels.copy()
            for one in verdicts:
                if one.target == self.target and index.contains(one.clip_id):
                    self._own_labels[index.rows(one.clip_id)] = one.label

    def _take_in(self, news: News) -> None:
        changes, replaced = news.changes, not news.index.shares_clips_with(self.index)
        if self._unannounced:
            changes = changes._replace(labels=True, annotations=True)
        renamed = news.summary.names != self.summary.names
        retargeted = news.index.target != self.target
        self.cursor.index, self.summary = news.index, news.summary
        if news.own_labels is not None:
            self._own_labels = news.own_labels
        elif replaced or retargeted:
            self._own_labels = np.full(len(self.index), Label.NONE, np.int8)
        self._show_verdicts(self._given)
        if replaced:
            self.cursor.take_in_clips()
        if retargeted:
            if self.cursor.listing.given is None:
                anywhere = replace(
                    self.cursor.listing.filter,
                    labels=None,
                    min_probability=None,
                    max_probability=None,
                )
                self.cursor.show(Listing(filter=anywhere), stay=True)
            index = self.index
            unscored = (index.model_id != index.active_model_id) & index.has_sound & ~index.missing
            if not index.from_species_model and self.summary.model and unscored.any():
                self.scoring.resume()
        elif changes.scores:
            self.cursor.take_in_scores()
        for happened, signal in (
            (replaced, self.clips_changed),
            (retargeted, self.target_changed),
            (changes.labels or changes.validation or self.blind, self.labels_changed),
            (changes.annotations, self.annotations_changed),
            (changes.scores, self.scores_changed),
            (changes.species or renamed, self.species_changed),
            (changes.models, self.models_changed),
            (True, self.summary_changed),
        ):
            if happened:
                signal.emit()

    def _hurry_scoring(self) -> None:
        ahead = [self.clip.id, *self.cursor.upcoming(CLIPS_AHEAD)] if self.clip else []
        recordings = self.index.recording_id[self.index.rows(ahead)]
        self.scoring.first = list(dict.fromkeys(recordings.tolist()))

    def _apply_preference(self, name: str) -> None:
        if name == "blind":
            self.follow_blindness()
        elif name in ("annotator", "species_language"):
            self.reload()


def _given(clip_ids: Iterable[int], title: str, queue: str) -> Listing:
    return Listing(queue, given=np.fromiter(clip_ids, np.int64), title=title)
