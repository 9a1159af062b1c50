"""What each word in the files is taken to say, for the target that is being imported."""

from collections import Counter
from collections.abc import Mapping
from functools import cache, cached_property
from typing import NamedTuple

from birdcore.errors import BirdcoreError
from birdcore.formats.meanings import Meaning, verdict_meaning
from birdcore.formats.words import birds_called, named_in
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.project.targets import BIRD
from birdcore.species.names import Sound, folded
from birdcore.workflows.import_options import ImportOptions

REMEMBERED_WORDS = "species of words in imports"


class Reading(NamedTuple):
    meaning: Meaning | None  # for the target; None if the word is not understood
    species: tuple[str, ...] = ()  # other targets that it names
    short_names: tuple[str, ...] = ()


class Vocabulary:
    def __init__(self, project: Project, options: ImportOptions) -> None:
        self.counts: Counter[str] = Counter()
        self.readings: dict[str, Reading] = {}
        self._project, self._options = project, options
        self.find_target = cache(project.targets.find)
        self._find_sound = cache(project.sounds.find)
        self._local_bird = cache(self._look_up_local_bird)
        self._name, self._verdict = cache(self._read_name), cache(self._read_verdict)
        chosen: Mapping[str, str] = project.settings.get(REMEMBERED_WORDS, {}) | dict(
            options.meanings
        )
        self._chosen = {folded(word) or word: meaning for word, meaning in chosen.items()}
        self._chosen |= chosen

    @property
    def unknown(self) -> list[str]:
        return [word for word, _ in self.counts.most_common() if not self.readings[word].meaning]

    def of_name(self, text: str, target: str, recording: Recording) -> Reading:
        reading = self._name(text, target)
        if reading.short_names:
            birds = [self._local_bird(name, recording.site_id) for name in reading.short_names]
            species = (*reading.species, *filter(None, birds))
            if target == BIRD:
                reading = Reading(reading.meaning, species)
            elif target in species:
                reading = Reading(Meaning.UNSURE if "?" in text else Meaning.PRESENT)
            elif all(birds):
                reading = Reading(Meaning.OTHER)
        return self._noted(text, reading)

    def of_verdict(self, text: str, target: str) -> Meaning | None:
        """None, and not noted, if it is no such word as yes or no."""
        if meaning := self._verdict(text, target):
            self._noted(text, Reading(meaning))
        return meaning

    def is_chosen(self, text: str) -> bool:
        return self._choice(text) is not None

    def _noted(self, text: str, reading: Reading) -> Reading:
        self.counts[text] += 1
        if reading.meaning is None or text not in self.readings:
            self.readings[text] = reading
        return reading

    def _choice(self, text: str) -> str | None:
        return (
            self._chosen.get(text) or ("?" not in text and self._chosen.get(folded(text))) or None
        )

    def _read_verdict(self, text: str, target: str) -> Meaning | None:
        choice = self._choice(text)
        return Meaning(choice) if choice in tuple(Meaning) else verdict_meaning(text, target)

    def _read_name(self, text: str, target: str) -> Reading:
        if choice := self._choice(text):
            return (
                Reading(Meaning(choice))
                if choice in tuple(Meaning)
                else self._chosen_name(choice, target)
            )
        # One letter or digit on a box is a syllable's or a caller's name, not a yes or a no.
        stated = verdict_meaning(text, target) if len(text) > 1 or text == "?" else None
        if stated and (target == BIRD or stated is not Meaning.UNSURE):
            return Reading(stated)
        named = named_in(text, self._find_sound)
        picked = [self._choice(name) for name in named.short_names]
        short = tuple(
            name for name, pick in zip(named.short_names, picked, strict=True) if not pick
        )
        own = [one.name for one in self._own_targets if folded(one.name) in named.pieces]
        sounds = [*(sound.name for sound in named.sounds), *filter(None, picked)]
        species = (*(one.name for one in map(self.find_target, sounds) if one), *own)
        marked = Meaning.UNSURE if named.is_doubtful else Meaning.PRESENT
        unknown = self._options.unknown_words
        if target == BIRD:
            others = Meaning.OTHER if named.is_understood or own else unknown
            return Reading(
                marked if named.is_bird else others,
                species if marked is Meaning.PRESENT or named.is_bird else (),
                short,
            )
        if target in species or folded(target) in named.pieces:
            return Reading(marked)
        may_be_it = not text or any(
            bird.name == target for name in short for bird in birds_called(name)
        )
        if (named.is_understood and not may_be_it) or own:
            return Reading(Meaning.OTHER)
        return Reading(unknown, short_names=short)

    def _chosen_name(self, name: str, target: str) -> Reading:
        if (found := self.find_target(name)) is None:
            if folded(name) == folded(target):
                return Reading(Meaning.PRESENT)
            raise BirdcoreError(f"“{name}” is not a species, or a target of this project.")
        if found.name == target:
            return Reading(Meaning.PRESENT)
        is_marked = target == BIRD and found.is_bird
        return Reading(
            Meaning.PRESENT if is_marked else Meaning.OTHER, (found.name,) * (target == BIRD)
        )

    @cached_property
    def _own_targets(self) -> list[Sound]:
        targets = self._project.targets.all()
        return [
            Sound(one.name, "", False) for one in targets if not one.common and one.name != BIRD
        ]

    def _look_up_local_bird(self, short_name: str, site_id: int) -> str | None:
        """The only bird of that name that is expected at the site, in any week."""
        site = next(one for one in self._project.sites.located() if one.id == site_id)
        if site.position is None or (ranges := self._project.sounds.ranges()) is None:
            return None
        birds = [bird.name for bird in birds_called(short_name)]
        [expected] = ranges.expected([(*site.position, -1)], birds)
        return birds[int(expected.argmax())] if (expected == 1).sum() == 1 else None
