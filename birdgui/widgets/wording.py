"""Numbers, times and labels as the window writes them."""

import math

from birdcore.audio.metadata import FILE_NAME, UNSET_CLOCK
from birdcore.project.heard import LEAST_NAMED
from birdcore.project.label import Label
from birdcore.project.zones import as_datetime
from birdcore.review.species import suggested
from birdcore.workflows.sites.clocks import BY_PATTERN, BY_PERSON
from birdgui.session.session import Session
from birdgui.widgets.theme import colours

_ORIGINS = {
    FILE_NAME: "from the file name",
    BY_PATTERN: "from your pattern for names",
    BY_PERSON: "from the start that you gave",
    UNSET_CLOCK: "unknown: the clock was not set",
    "": "unknown",
}
LABEL_MARKS = {Label.PRESENT: "✓", Label.ABSENT: "✕", Label.UNSURE: "?", Label.NONE: ""}
LABEL_KEYS = {Label.PRESENT: "B", Label.ABSENT: "N", Label.UNSURE: "U"}


def marked_title(label: Label, target: str, accepted: bool = False) -> str:
    """Such as "✓ Bird", so that colour is never the only cue; in brackets if accepted in bulk."""
    title = "" if label == Label.NONE else f"{LABEL_MARKS[label]} {label.title(target)}"
    return f"({title})" if accepted else title


def label_colour(label: Label) -> str:
    return getattr(colours(), "muted" if label == Label.NONE else label.name.lower())


def position(seconds: float, decimals: int = 0) -> str:
    """A place in a recording: 0:05, 12:30.5 or 1:02:00."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02d}:{tail}" if hours else f"{minutes}:{tail}"


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 57:
        return f"{max(1, round(seconds))} s left"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min left" if hours else f"{minutes} min left"


def likeliest_species(session: Session, row: int) -> str:
    """For a list of clips. Unexpected species are left to the clip's own panel."""
    if session.blind or session.index.awaits_blind_review(row):
        return ""
    usual = [one for one in suggested(session.index, row) if not one.unexpected]
    best = max(usual, key=lambda one: one.probability, default=None)
    return session.title_of(best.name) if best and best.probability >= LEAST_NAMED else ""


def time_origin(source: str) -> str:
    """To follow "time"."""
    return _ORIGINS.get(source, f"from {source} metadata")


def site_name(session: Session, row: int) -> str:
    site = session.summary.sites.get(session.index.site_id[row])
    return site.name if site else ""


def clip_time(session: Session, row: int, *, with_year: bool = False) -> str:
    """Its file's name, if its time is not known."""
    index = session.index
    if math.isnan(index.local[row]):
        recording = session.project.recordings.get(index.recording_id[row])
        return recording.path.stem + f" {position(index.start[row] / index.rate[row])}" * (
            recording.clip_count > 1
        )
    moment = as_datetime(index.local[row])
    return f"{moment.day} {moment:%b}{f' {moment.year}' * with_year} {moment:%H:%M:%S}"
