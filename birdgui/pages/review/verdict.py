"""The panel on the right: what the model thinks, the verdict keys, and where the clip is from."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from birdcore.project.label import Label
from birdcore.project.models import IMPORTED
from birdcore.project.recording import Clip
from birdcore.project.zones import as_datetime
from birdcore.review.orders import Order
from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label, tooltip
from birdgui.widgets.theme import colours, set_icon, styled
from birdgui.widgets.wording import marked_title, time_origin

WIDTH = 284
DOUBT = 0.15  # a probability this near the threshold is called uncertain
OPINIONS_SHOWN = 4
CENTRE = Qt.AlignmentFlag.AlignHCenter


class Meter(QWidget):
    """A probability, with a tick at the threshold."""

    def __init__(self) -> None:
        super().__init__()
        self.probability, self.threshold, self.stale = math.nan, 0.5, False
        self.setFixedHeight(12)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().hover))
            painter.drawRoundedRect(QRectF(0, 2, self.width(), 8), 4, 4)
            if not math.isnan(self.probability):
                painter.setBrush(QColor(colours().faint if self.stale else colours().accent))
                painter.drawRoundedRect(QRectF(0, 2, self.width() * self.probability, 8), 4, 4)
                tick = QRectF(self.width() * self.threshold - 1, 0, 2, 12)
                painter.fillRect(tick, QColor(colours().muted))


class KeyButton(QPushButton):
    """A large button that shows its key."""

    def __init__(self, action: QAction, icon: str, colour: str) -> None:
        super().__init__(f"  {action.text()}")
        set_icon(styled(self, "verdict"), icon, colour)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(action.trigger)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 10, 0)
        key = plain_label(action.shortcut().toString(), "key")
        row.addWidget(key, 0, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


class VerdictPanel(QScrollArea):
    def __init__(
        self,
        session: Session,
        verdicts: Mapping[Label, QAction],
        similar: QAction,
        species: QWidget,
        annotations: QWidget,
    ) -> None:
        super().__init__()
        self._session, self._verdicts = session, verdicts
        self._fresh: tuple[int, float] | None = None
        self.probability = plain_label(role="figure")
        self.probability.setAccessibleName("Probability")
        self.meaning, self.model = plain_label(), plain_label(role="muted")
        self.labelled = plain_label(role="muted", wrap=True)
        self.site, self.time = plain_label(role="section"), plain_label()
        self.time_source = plain_label(role="muted", wrap=True)
        self._meter = Meter()
        self.buttons = {
            label: KeyButton(action, label.name.lower(), label.name.lower())
            for label, action in verdicts.items()
        }
        self.similar = KeyButton(similar, "similar", "muted")
        self._lay_out(species, annotations)
        for signal in (
            session.clip_changed,
            session.labels_changed,
            session.summary_changed,
            session.blind_changed,
        ):
            signal.connect(self._show)
        self._show()

    def _lay_out(self, species: QWidget, annotations: QWidget) -> None:
        styled(self, "card").setFixedWidth(WIDTH)
        # On a low screen the panel scrolls, instead of pushing the window off the bottom.
        content = QWidget()
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for plain in (content, self.viewport()):
            plain.setAutoFillBackground(False)
        rows = QVBoxLayout(content)
        rows.setContentsMargins(12, 4, 12, 10)
        rows.setSpacing(3)
        for label in (self.probability, self.meaning, self.model, self.labelled):
            label.setAlignment(CENTRE)
        for label in (self.meaning, self.model, self.site, self.time):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for widget in (self.probability, self._meter, self.meaning, self.model):
            rows.addWidget(widget)
        rows.addSpacing(4)
        for button in self.buttons.values():
            button.setCheckable(True)
            button.clicked.connect(self._show)
            rows.addWidget(button)
            rows.addSpacing(2)
        rows.addWidget(self.labelled)
        rows.addWidget(species)
        rows.addStretch()
        for label in (self.site, self.time, self.time_source):
            rows.addWidget(label)
        rows.addSpacing(6)
        rows.addWidget(annotations)
        rows.addSpacing(3)
        rows.addWidget(self.similar)

    def show_fresh_score(self, clip_id: int, probability: float) -> None:
        """What drawing the clip found, for use until background scoring gets to it."""
        self._fresh = clip_id, probability
        self._show()

    def _show(self) -> None:
        session, clip = self._session, self._session.clip
        self.setEnabled(clip is not None)
        row = int(session.index.rows(clip.id)) if clip else None
        given = Label.NONE if row is None else Label(session.visible_labels[row])
        for label, button in self.buttons.items():
            self._verdicts[label].setText(label.title(session.target))
            button.setText(f"  {label.title(session.target)}")
            button.setChecked(label == given)
        self._show_score(row)
        self.labelled.setText(self._who_labelled(clip, given) if clip else "")
        place = ("", "", "") if clip is None or row is None else self._place(clip, row)
        for widget, text in zip((self.site, self.time, self.time_source), place, strict=True):
            widget.setText(text)

    def _show_score(self, row: int | None) -> None:
        session, index = self._session, self._session.index
        probability, stamp = math.nan, index.active_model_id
        hidden = session.blind or (row is not None and bool(index.awaits_blind_review(row)))
        if row is not None and not hidden and index.effort[row]:
            if index.model_id[row]:
                probability, stamp = float(index.probability[row]), int(index.model_id[row])
            elif self._fresh and self._fresh[0] == session.clip_id and session.summary.model:
                probability = self._fresh[1]
        stale, name = stamp != index.active_model_id, session.summary.model_names.get(stamp)
        if hidden:
            sample = not session.blind or session.cursor.listing.name == Order.VALIDATION
            meaning, model = "Score hidden", "Validation is blind" if sample else "Blind mode is on"
        elif not index.active_model_id and math.isnan(probability):
            meaning, model = "No model for this target yet", "Label a few clips, then Retrain"
        elif math.isnan(probability):
            meaning, model = "" if row is None else "Not scored yet", ""
        else:
            chance = "likely" if probability >= index.threshold else "unlikely"
            doubtful = abs(probability - index.threshold) < DOUBT * 4 * index.threshold * (
                1 - index.threshold
            )
            meaning = (
                "Uncertain"
                if doubtful
                else f"{session.target_title[0].upper()}{session.target_title[1:]} {chance}"
            )
            model = f"From an older model: {name}" if stale else f"Model: {name}"
            if stamp == IMPORTED:
                model, stale = "Another program's score", False
        self.probability.setText("–" if math.isnan(probability) else f"{probability:.2f}")
        self.meaning.setText(meaning)
        styled(self.model, "warning" if stale else "muted").setText(model)
        self.model.setToolTip(tooltip(model))
        meter = self._meter
        meter.probability, meter.threshold, meter.stale = probability, index.threshold, stale
        meter.update()

    def _who_labelled(self, clip: Clip, given: Label) -> str:
        session = self._session
        if given == Label.NONE:
            return "Not labelled by you" if session.blind else "Not labelled yet"
        labels, key = session.project.labels, (clip.id, session.target)
        waiting = [one for one in labels.waiting() if (one.clip_id, one.target) == key]
        history = [*labels.history(session.target, clip_id=clip.id), *waiting]
        latest = {verdict.annotator: verdict for verdict in history}
        if not any(one.label != Label.NONE for one in latest.values()):
            return "Ruled out by another label"
        return "\n".join(
            [
                f"{marked_title(one.label, session.target)} · "
                f"{'accepted in bulk by ' * one.accepted}{who or 'unnamed'}"
                for who, one in latest.items()
                if one.label != Label.NONE and (who == session.annotator or not session.blind)
            ][-OPINIONS_SHOWN:]
        )

    def _place(self, clip: Clip, row: int) -> tuple[str, str, str]:
        index, recording = self._session.index, clip.recording
        site = self._session.summary.sites.get(recording.site_id)
        name = site.name if site else ""
        if math.isnan(index.local[row]):
            return (
                name,
                "Time unknown",
                (recording.time_source or "not in the file or its name").capitalize(),
            )
        ahead = index.local[row] - index.utc[row]
        moment = as_datetime(index.local[row], None if math.isnan(ahead) else ahead)
        notes = [moment.tzname() or "Zone unknown", time_origin(recording.time_source or "")]
        if site and site.clock_correction:
            notes.append("clock corrected")
        return name, f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M:%S}", ", ".join(notes)
