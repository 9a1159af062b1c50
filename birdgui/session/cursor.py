"""The queue that is being worked through, and the place in it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from birdcore.project.label import Label
from birdcore.project.recording import Clip
from birdcore.project.settings import BOOKMARK
from birdcore.review.listing import Listing
from birdcore.review.orders import Order
from birdgui.session.jobs import Jobs
from birdgui.session.watcher import Opened

BOOKMARK_AFTER_MS = 700


class Cursor(QObject):
    """The queue is a snapshot: labels and scores never move it, only `show` and `refresh` do.

    A clip outside the queue can be visited. The next step then comes back to `position`.
    """

    queue_changed = Signal()
    clip_changed = Signal()
    outdated_changed = Signal()

    def __init__(self, opened: Opened, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.index = opened.index  # whoever replaces it with other clips calls `take_in_clips`
        self.listing, self.queue = opened.listing, opened.queue
        self.position = 0
        self.clip: Clip | None = None
        self.outdated = False  # refreshing would give another queue
        self._builder = jobs.latest_worker("Making the queue")
        self._saver = jobs.latest_worker("Remembering your place")
        self._behind = False
        self._bookmark_timer = QTimer(self, singleShot=True, interval=BOOKMARK_AFTER_MS)
        self._bookmark_timer.timeout.connect(self._save_in_background)

    @property
    def visiting(self) -> bool:
        return bool(self.clip) and self.clip_id != self._clip_at(self.position)

    @property
    def building(self) -> bool:
        return self._builder.busy

    @property
    def clip_id(self) -> int | None:
        return self.clip.id if self.clip else None

    def show(
        self, listing: Listing, *, stay: bool = False, then: Callable[[], object] | None = None
    ) -> None:
        """Begin at the top of a new queue, or `stay` on the same clip if it is in it."""
        build = partial(listing.clip_ids, self.index)
        self._behind = False
        self._builder.request(build, partial(self._install, listing, stay, then))

    def show_now(self, listing: Listing) -> None:
        """For a few given clips, when the next key must already be about them."""
        self._builder.cancel()
        self._install(listing, False, None, listing.clip_ids(self.index))

    def refresh(self) -> None:
        self.show(self.listing, stay=not self.listing.depends_on_scores)

    def go_to(self, clip_id: int | None) -> None:
        """To the head of the queue if there is no such clip."""
        if clip_id is None or not self.index.contains(clip_id):
            self.go_to_position(0)
            return
        if len(places := np.flatnonzero(self.queue == clip_id)):
            self.position = int(places[0])
        self._set_clip(int(clip_id))

    def go_to_position(self, position: int) -> None:
        self.position = max(0, min(position, len(self.queue) - 1))
        self._set_clip(self._clip_at(self.position))

    def step(self, steps: int) -> None:
        if len(self.queue):
            self.go_to_position(self.position + (0 if self.visiting else steps))

    def go_to_unlabelled(self, labels: np.ndarray) -> bool:
        """The next one by this column of the index, going round if need be. False if none."""
        waiting = np.flatnonzero(labels[self.index.rows(self.queue)] == Label.NONE)
        if len(waiting):
            place = waiting.searchsorted(self.position, "right") % len(waiting)
            self.go_to_position(int(waiting[place]))
        return len(waiting) > 0

    def upcoming(self, count: int) -> list[int]:
        return self.queue[self.position + 1 : self.position + 1 + count].tolist()

    def take_in_scores(self) -> None:
        if self.listing.depends_on_scores:
            self._catch_up(by_itself=not len(self.queue))

    def take_in_clips(self) -> None:
        """After the index has been replaced. Only the plain list of clips grows by itself."""
        index, listing = self.index, self.listing
        if not (kept := index.contains(self.queue)).all():
            self.position = int(kept[: self.position].sum())
            self.queue = self.queue[kept]
            self.queue_changed.emit()
        if self.clip and index.contains(self.clip.id):
            self._set_clip(self.clip.id)  # its file may have moved
        else:
            self.go_to_position(self.position)
        if listing.given is None:
            plain = listing.name == Order.TIME and listing.filter.labels is None
            steady = plain and listing.sort != "label" and not listing.depends_on_scores
            self._catch_up(by_itself=steady or not len(self.queue))

    def close(self) -> None:
        self._bookmark_timer.stop()
        self.index.project.memos.set(BOOKMARK, self._bookmark())

    def _catch_up(self, *, by_itself: bool) -> None:
        if self.building:
            self._behind = True
        elif by_itself:
            self.show(self.listing, stay=True)
        elif not self.outdated:
            self.outdated = True
            self.outdated_changed.emit()

    def _install(
        self, listing: Listing, stay: bool, then: Callable[[], object] | None, queue: np.ndarray
    ) -> None:
        queue = queue[self.index.contains(queue)]
        unchanged = listing is self.listing and np.array_equal(queue, self.queue)
        self.outdated = False
        self.outdated_changed.emit()
        if not (unchanged and stay):
            places = np.flatnonzero(queue == (self.clip_id or 0) if stay else [])
            keep = stay and listing is self.listing and self.visiting
            self.listing, self.queue = listing, queue
            self.position = int(places[0]) if len(places) else 0
            self.queue_changed.emit()
            self._set_clip(self.clip_id if keep else self._clip_at(self.position))
        if then:
            then()
        if self._behind:
            self._behind = False
            self.take_in_clips()

    def _clip_at(self, position: int) -> int | None:
        return int(self.queue[position]) if position < len(self.queue) else None

    def _set_clip(self, clip_id: int | None) -> None:
        clip = None if clip_id is None else self.index.project.clip(clip_id)
        self._bookmark_timer.start()
        if clip != self.clip:
            self.clip = clip
            self.clip_changed.emit()

    def _bookmark(self) -> dict[str, object]:
        listing = self.listing.to_json()
        return {"target": self.index.target, "listing": listing, "clip": self.clip_id}

    def _save_in_background(self) -> None:
        self._saver.request(partial(self.index.project.memos.set, BOOKMARK, self._bookmark()))
