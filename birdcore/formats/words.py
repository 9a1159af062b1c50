"""What the text on a box names: species, some bird, another sound, or something unknown."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from birdcore.species.names import Sound, checklist, folded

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
    truck lorry tractor moth chainsaw siren gun gunshot firework gate machine machinery tool static
    """.split()  # noqa: SIM905
)
# These can follow a bird's name without making it something else, as "monkey" does "owl".
_REMARKS = frozenset(("bark", "vocal", "voice", "rain", "wind", "noise", "background", "quiet"))
_DOUBTS = frozenset(("possible", "possibly", "probable", "probably", "maybe", "cf", "poss", "prob"))
_DENIALS = frozenset(("no", "not", "non", "without"))
_ANY_BIRD = frozenset(("bird", "birdsong", "songbird", "passerine", "raptor", "wader", "seabird"))
_BETWEEN_SOUNDS = re.compile(
    r"[,;+&/()\[\]]|(?<!black)\sand\b|\b(?:with|in|over|during|near|then)\b", re.IGNORECASE
)
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_MOST_WORDS, _MOST_IN_A_NAME = 40, 6

Finder = Callable[[str], Sound | None]


class Named(NamedTuple):
    sounds: tuple[Sound, ...] = ()  # known by their full name or code
    short_names: tuple[str, ...] = ()  # of birds, such as "wren" or "blue tit"
    is_bird: bool = False
    is_understood: bool = True
    is_doubtful: bool = False
    pieces: tuple[str, ...] = ()  # folded


def named_in(text: str, find: Finder) -> Named:
    text = unicodedata.normalize("NFKC", text[:500])
    parts = [text] if _full_name(text, find) else _BETWEEN_SOUNDS.split(text)
    found = [_named_in_part(part, find) for part in parts if _WORD.search(part)]
    sounds = tuple(dict.fromkeys(sound for one in found for sound in one.sounds))
    is_bird = not text.strip() or any(one.is_bird for one in found)
    return Named(
        sounds,
        tuple(name for one in found for name in one.short_names),
        is_bird,
        is_bird or bool(sounds) or (bool(found) and all(one.is_understood for one in found)),
        "?" in text or not _DOUBTS.isdisjoint(_WORD.findall(text.casefold())),
        tuple(map(folded, (text, *parts))),
    )


def birds_called(short_name: str) -> list[Sound]:
    """Those whose English name ends in these words."""
    words = short_name.split()
    return [
        bird
        for name, bird in _birds_by_last_word().get(words[-1], ())
        if name[-len(words) :] == words
    ]


def _full_name(text: str, find: Finder) -> Sound | None:
    return None if _is_other(folded(text)) and len(text) < 7 else find(text.strip(" ?"))


def _named_in_part(part: str, find: Finder) -> Named:
    if sound := _full_name(part, find):
        return Named((sound,), is_bird=sound.is_bird)
    written = _WORD.findall(part)[:_MOST_WORDS]
    words = [folded(word) for word in written]
    if words[0] in _DENIALS:
        return Named()
    codes = [find(word) if _looks_like_a_code(word) else None for word in written]
    if sounds := tuple(filter(None, codes)) if all(codes) else _longest_name(written, find):
        return Named(sounds, is_bird=any(sound.is_bird for sound in sounds))
    singular = [word if word in _birds_by_last_word() else word.removesuffix("s") for word in words]
    for at, word in enumerate(singular):
        follows = singular[at + 1] if at + 1 < len(words) else ""
        if follows in _birds_by_last_word() or (_is_other(follows) and follows not in _REMARKS):
            continue
        if word in _ANY_BIRD:
            return Named(is_bird=True)
        if word in _birds_by_last_word():
            longer = (" ".join(singular[first : at + 1]) for first in range(at + 1))
            return Named(short_names=(next(filter(birds_called, longer)),), is_bird=True)
    return Named(is_understood=any(map(_is_other, (*words, "".join(words)))))


def _longest_name(words: list[str], find: Finder) -> tuple[Sound, ...]:
    """A species among other words, such as a call type or a remark."""
    for length in range(min(len(words), _MOST_IN_A_NAME), 0, -1):
        for first in range(len(words) - length + 1):
            text = " ".join(words[first : first + length])
            if sound := _full_name(text, find):
                is_spelt_out = folded(text) in (folded(sound.common), folded(sound.name))
                if length > 1 or (is_spelt_out and sound.is_bird) or _looks_like_a_code(text):
                    return (sound,)
    return ()


def _looks_like_a_code(word: str) -> bool:
    """Many a word of four letters is some bird's code, so among other words only capitals count."""
    return not _is_other(word.casefold()) and (word.isupper() or len(word) >= 6)


def _is_other(word: str) -> bool:
    return word in _NOT_BIRDS or word.removesuffix("s") in _NOT_BIRDS


@cache
def _birds_by_last_word() -> dict[str, list[tuple[list[str], Sound]]]:
    birds: dict[str, list[tuple[list[str], Sound]]] = {}
    for bird in checklist().birds.values():
        if words := [folded(word) for word in _WORD.findall(bird.common)]:
            birds.setdefault(words[-1], []).append((words, bird))
    return {word: named for word, named in birds.items() if len(word) > 2 and not _is_other(word)}
