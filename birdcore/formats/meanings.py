"""What a verdict in a label file says about a target, until the user says otherwise."""

import re
import unicodedata
from enum import StrEnum


class Meaning(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNSURE = "unsure"
    OTHER = "other"  # says nothing about the target: a box is kept, but no clip is labelled


_PRESENT = {"1", "yes", "y", "true", "t", "present", "presence", "positive", "pos"}
_ABSENT = {"0", "no", "n", "false", "f", "absent", "absence", "negative", "neg", "notpresent"}
_PRESENT |= {"correct", "valid", "confirmed", "accepted", "verified", "tp", "ok", "✓"}
_ABSENT |= {"incorrect", "wrong", "invalid", "rejected", "fp", "falsepositive"}
_UNSURE = {"?", "unsure", "uncertain", "maybe", "unknown", "notsure", "dontknow", "unk", "u"}
# What spreadsheets call TRUE and FALSE, and people yes and no, in other languages.
_PRESENT |= {"wahr", "vrai", "verdadero", "vero", "waar", "ja", "oui", "si", "sí", "sim"}
_ABSENT |= {"falsch", "faux", "falso", "onwaar", "nein", "nee", "non", "não"}

NO_CALL = "nocall"

_UNREVIEWED = re.compile(r"(not|un)(validated|reviewed|verified|checked)|pending|todo|n/?a|nan|-+")
_SCORE_AT_THE_END = re.compile(
    r"[\s;,:_|=(\[]"
    r"(?:(?P<share>0?[.,]\d+(?:e-\d+)?|1[.,]0+)|(?P<percent>\d{1,3}(?:[.,]\d+)?) ?%)[)\]]?$"
)


def _squeezed(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\s_'’]|(?<=\D)[.-]", "", re.sub(r"^([01])[.,]0+(e\+0+)?$", r"\1", plain))


def verdict_meaning(text: str, target: str) -> Meaning | None:
    """The meaning of a label such as yes, 0 or no_bird; None if it is no such word."""
    word, name = _squeezed(text), _squeezed(target)
    names = {name, f"{name}s"}
    if word in _PRESENT or word in names or word in {f"has{name}", f"{name}present"}:
        return Meaning.PRESENT
    if word in _ABSENT or word in {no + name for no in ("no", "non", "not") for name in names}:
        return Meaning.ABSENT
    if word in _UNSURE or word == f"{name}?":
        return Meaning.UNSURE
    return None


def is_unreviewed(text: str) -> bool:
    """What programs put in a column of verdicts until someone gives one."""
    return bool(_UNREVIEWED.fullmatch(_squeezed(text).strip("()")))


def score_in(text: str) -> tuple[str, float | None]:
    """A name, and the score that a detector has put after it: `SORA;0.71`, `Wren 45%`."""
    found = _SCORE_AT_THE_END.search(text[-40:])
    if not found or not (name := text[: -len(found[0])].rstrip(" ;,:")):
        return text, None
    number = float((found["share"] or found["percent"]).replace(",", "."))
    return name, number / 100 if found["percent"] else number
