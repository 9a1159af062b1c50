"""The page of tiles that holds the session's place in its queue."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from birdcore.project.label import Label
from birdcore.project.recording import Clip
from birdgui.pages.grid.thumbnails import Thumbnails
from birdgui.pages.grid.tile import Tile, TileFace
from birdgui.session.page import Page
from birdgui.session.session import Session
from birdgui.widgets.wording import clip_time, likeliest_species, site_name

COLUMNS_FOR_TILES = {12: 4, 24: 6, 36: 6, 48: 8}


class Board(QWidget):
    """A place is a position in the queue. The selection never outlives its page or queue."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Clips")
        self.thumbnails = Thumbnails(session, self)
        self.tiles: list[Tile] = []
        self.clips: list[Clip] = []
        self.first_place = 0
        self.selected: set[int] = set()  # clip ids
        self._clicked: int | None = None  # by a plain click, which Ctrl+click then adds to
        self._session = session
        self._listing = session.cursor.listing
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self.thumbnails.arrived.connect(self._show_picture)
        session.player.moved.connect(self._show_playhead)
        session.player.state_changed.connect(self._show_playhead)

    @property
    def page_size(self) -> int:
        wanted = self._session.preferences.grid_tiles
        return min(COLUMNS_FOR_TILES, key=lambda tiles: abs(tiles - wanted))

    @property
    def columns(self) -> int:
        return COLUMNS_FOR_TILES[self.page_size]

    @property
    def faces(self) -> list[TileFace]:
        return [tile.face for tile in self.tiles if tile.face]

    @property
    def current(self) -> Clip | None:
        return next((face.clip for face in self.faces if face.current), None)

    def turn_to_cursor(self) -> None:
        size, queue = self.page_size, self._session.queue
        if len(self.tiles) != size:
            self._make_tiles()
        self.first_place = first = self._session.cursor.position // size * size
        self.clips = self._clips(queue[first : first + size])
        if self._listing is not self._session.cursor.listing:
            self._listing, self.selected, self._clicked = self._session.cursor.listing, set(), None
        self.selected &= {clip.id for clip in self.clips}
        self.thumbnails.want(self.clips + self._clips(queue[first + size : first + 2 * size]))
        self.redraw()

    def follow_cursor(self) -> None:
        self._clicked = None
        if 0 <= self._session.cursor.position - self.first_place < len(self.clips):
            self.redraw()
        else:
            self.turn_to_cursor()

    def redraw(self) -> None:
        for offset, tile in enumerate(self.tiles):
            face = self._face(offset) if offset < len(self.clips) else None
            tile.show_face(face)
        self.changed.emit()

    def select(self, clip_ids: set[int]) -> None:
        self.selected = clip_ids
        self.redraw()

    def extend_to(self, place: int) -> None:
        """Select from the cursor to a place on this page, and move there."""
        offset = max(0, min(place - self.first_place, len(self.clips) - 1))
        low, high = sorted((self._session.cursor.position - self.first_place, offset))
        self.select(self.selected | {clip.id for clip in self.clips[low : high + 1]})
        self._session.cursor.go_to_position(self.first_place + offset)

    def _make_tiles(self) -> None:
        for tile in self.tiles:
            self._grid.removeWidget(tile)
            tile.hide()
            tile.deleteLater()
        self.tiles = [Tile() for _ in range(self.page_size)]
        for offset, tile in enumerate(self.tiles):
            tile.clicked.connect(partial(self._click, offset))
            tile.opened.connect(partial(self._session.show_page, Page.REVIEW))
            self._grid.addWidget(tile, *divmod(offset, self.columns))

    def _clips(self, clip_ids: np.ndarray) -> list[Clip]:
        index = self._session.index
        owners = index.recording_id[index.rows(clip_ids)].tolist()
        recordings = self._session.project.recordings.get_many(owners)
        return [recordings[one].clip(clip) for one, clip in zip(owners, clip_ids, strict=True)]

    def _face(self, offset: int) -> TileFace:
        session, clip = self._session, self.clips[offset]
        [row] = rows = session.index.rows([clip.id])
        hidden = session.hides_score(clip.id)
        guess = Label.NONE if hidden else Label(session.index.model_verdicts(rows=rows)[0])
        return TileFace(
            clip,
            self.thumbnails.get(clip),
            session.target,
            Label(session.visible_labels[row]),
            None if hidden else float(session.index.probability[row]),
            guess,
            current=self.first_place + offset == session.cursor.position,
            selected=clip.id in self.selected,
            accepted=bool(session.index.accepted[row]) and not session.blind,
            species=likeliest_species(session, int(row)),
            place=(site_name(session, int(row)), clip_time(session, int(row))),
            width=_seconds(clip) / max(map(_seconds, self.clips)),
            ticks=self.thumbnails.ticks(clip),
        )

    def _click(self, offset: int, modifiers: Qt.KeyboardModifier) -> None:
        clip, place = self.clips[offset], self.first_place + offset
        if modifiers & Qt.KeyboardModifier.ShiftModifier:
            self.extend_to(place)
        elif modifiers & Qt.KeyboardModifier.ControlModifier:
            begun = set() if self._clicked in (None, clip.id) else {self._clicked}
            self.select((self.selected | begun) ^ {clip.id})
            self._session.cursor.go_to_position(place)
            self._clicked = None
        else:
            self.select(set())
            self._session.cursor.go_to_position(place)
            self._clicked = clip.id
            self._session.player.toggle(clip)

    def _show_picture(self, clip: Clip) -> None:
        if clip in self.clips and self._session.index.contains(clip.id):
            offset = self.clips.index(clip)
            self.tiles[offset].show_face(self._face(offset))

    def _show_playhead(self, seconds: float | None = None) -> None:
        playing = self._session.player.clip
        for tile in self.tiles:
            here = playing and tile.face and tile.face.clip.id == playing.id
            tile.show_playhead(seconds if here else None)


def _seconds(clip: Clip) -> float:
    return clip.end_seconds - clip.start_seconds
