"""What the words in label files say about a target, until the user says otherwise."""

import re
import unicodedata
from enum import StrEnum


class Meaning(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNSURE = "unsure"
    OTHER = "other"  # says nothing about the target: a box is kept, but no clip is labelled


_PRESENT = {"1", "yes", "y", "true", "t", "present", "presence", "positive", "pos"}
_ABSENT = {"0", "no", "n", "false", "f", "absent", "absence", "negative", "neg"}
_UNSURE = {"?", "unsure", "uncertain", "maybe", "unknown", "notsure", "dontknow"}
# What spreadsheets call TRUE and FALSE, and people yes and no, in other languages.
_PRESENT |= {"wahr", "vrai", "verdadero", "vero", "waar", "ja", "oui", "si", "sí", "sim"}
_ABSENT |= {"falsch", "faux", "falso", "onwaar", "nein", "nee", "non", "não"}

_NOT_BIRDS = frozenset(
    """
    noise silence sil silent quiet nocall noid background none nothing empty environmental
    rain raindrop wind thunder storm water stream river wave surf
    insect cricket cicada grasshopper katydid orthoptera bee fly mosquito
    frog toad amphibian anuran peeper bullfrog treefrog fish
    mammal bat myotis dog bark cat cow cattle sheep goat horse pig deer fox coyote wolf
    squirrel chipmunk monkey rodent
    human people person voice speech talking vocal footstep music
    car traffic vehicle engine motor plane aeroplane airplane aircraft helicopter train boat
    chainsaw siren gun gunshot firework gate machine machinery tool static
    """.split()  # noqa: SIM905
)
_GENERAL_WORDS = {"sp", "spp", "call", "song", "sound", "chorus", "only", "barking"}
_BETWEEN_SOUNDS = re.compile(r"[,;+&/]|\b(?:and|with|in|over|during)\b")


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


def annotation_meaning(text: str, target: str) -> Meaning:
    """A box marks a bird unless it names something else; it marks another target by name only."""
    # One letter or digit on a box is a syllable's or a caller's name, not a yes or a no.
    stated = verdict_meaning(text, target) if len(text) > 1 else None
    if stated and (target == "bird" or stated is not Meaning.UNSURE):
        return stated
    sounds = [part for part in _BETWEEN_SOUNDS.split(text.casefold()) if part.strip()]
    if target == "bird":
        marked = not sounds or not all(map(_names_no_bird, sounds))
    else:
        marked = _squeezed(target) in {_squeezed(sound.strip(" ?")) for sound in sounds}
    if not marked:
        return Meaning.OTHER
    return Meaning.UNSURE if "?" in text else Meaning.PRESENT


def _names_no_bird(sound: str) -> bool:
    """Judged by the last word: a tree frog is no bird, a Rain Quail is."""
    if _squeezed(sound) in {"nocall", "noid"}:
        return True
    words = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", sound).casefold())
    nouns = [word for word in words if word.removesuffix("s") not in _GENERAL_WORDS]
    return bool(nouns) and not _NOT_BIRDS.isdisjoint({nouns[-1], nouns[-1].removesuffix("s")})
