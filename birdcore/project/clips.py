"""Every clip of a project as NumPy columns: what queues, results, exports and the table use."""

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from birdcore.logits import sigmoid
from birdcore.project.clip_table import ClipTable
from birdcore.project.errors import DamagedProject
from birdcore.project.expected import Expected
from birdcore.project.heard import Heard, highest_by_clip
from birdcore.project.label import Label, Verdict
from birdcore.project.models import SPECIES_MODEL, StoredModel
from birdcore.project.project import Project
from birdcore.project.species.embeddings import head_measure
from birdcore.project.species.parts import FLOOR
from birdcore.project.storage.columns import expand_ranges
from birdcore.project.targets import BIRD
from birdcore.species.evidence import bird_probability


class IndexChanges(NamedTuple):
    """What `ClipIndex.refresh` found."""

    labels: bool
    scores: bool
    species: bool  # what the species model has heard
    models: bool  # or the targets, or a threshold
    validation: bool
    annotations: bool  # any action: boxes, notes and tags as well as labels
    problems: bool
    clips: bool  # recordings or sites: this index is out of date, so make a new one


class ClipIndex(ClipTable):
    """The table of clips, with one target's columns.

    A column is replaced and never changed in place, so a `copy` is a snapshot that another thread
    can go on reading.
    """

    probability: np.ndarray  # NaN if not scored
    model_id: np.ndarray  # the score's stamp; 0 if not scored
    label: np.ndarray  # `Label` codes; a bird species is absent where all others were ruled out
    accepted: np.ndarray  # the label is the model's verdict, agreed to in bulk
    in_validation: np.ndarray
    scope = ""  # the sites and dates that it is limited to, in words
    _sound_id: int  # if its scores come from the species model, else 0
    _model: StoredModel | None
    _stored: tuple[np.ndarray, np.ndarray]
    _seen: dict[str, int]  # the revisions that the columns are from

    def __init__(self, project: Project, target: str = BIRD, *, exact: bool = True) -> None:
        """Unless `exact`, a species' scores below 0.01 read as 0, which is far quicker."""
        self._exact = exact
        self._heard: Heard | None = None
        self._expected: Expected | None = None
        with project.database.read():
            name = project.targets.in_use(target).name
            super().__init__(project)
            self._seen = self._loaded
            self._table: ClipTable = copy(self)  # without any target's columns
            self._load_columns(name)

    @property
    def heard(self) -> Heard:
        """What the species model heard, loaded when first wanted. Targets share it."""
        if self._heard is None:
            self._heard = Heard(self._table).updated()
        return self._heard

    @property
    def expected(self) -> Expected:
        """Also worked out when first wanted, and shared."""
        if self._expected is None:
            self._expected = Expected(self._table)
        return self._expected

    def for_target(self, target: str) -> Self:
        """Another target's index. It shares the table of clips, and costs only its own columns."""
        other = copy(self)
        with self.project.database.read():
            other._load_columns(self.project.targets.in_use(target).name)
        return other

    def only(self, kept: np.ndarray, description: str) -> Self:
        """A copy for results, in which the other clips are as if removed. It is not refreshed."""
        other = copy(self)
        other._leave_out(~kept)
        other.scope = description
        other.probability = np.where(kept, self.probability, np.float32("nan"))
        other.label = np.where(kept, self.label, np.int8(Label.NONE))
        other.model_id, other.accepted = self.model_id * kept, self.accepted & kept
        return other

    def with_verdicts(self, verdicts: Iterable[Verdict]) -> Self:
        """A copy that shows these labels already, without asking the database."""
        other = copy(self)
        other.label, other.accepted = self.label.copy(), self.accepted.copy()
        for one in verdicts:
            if one.target == self.target and not one.opinion and self.contains(one.clip_id):
                row = self.rows(one.clip_id)
                other.label[row], other.accepted[row] = one.label, one.accepted
        return other

    @property
    def stale(self) -> np.ndarray:
        """Scored, but not by the active model."""
        return (self.model_id != 0) & (self.model_id != self.active_model_id)

    @property
    def judged(self) -> np.ndarray:
        """`label`, less what was accepted in bulk: all that may judge a model or confirm a bird."""
        return np.where(self.accepted, np.int8(Label.NONE), self.label)

    def awaits_blind_review(self, rows: np.ndarray | slice | int = slice(None)) -> np.ndarray:
        """Sampled clips that nobody has judged. Showing their scores would sway the verdict."""
        return self.in_validation[rows] & ((self.label[rows] == Label.NONE) | self.accepted[rows])

    def shown_probability(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """What a reviewer may see, sort and filter by."""
        return np.where(self.awaits_blind_review(rows), np.float32("nan"), self.probability[rows])

    def verdicts(self, threshold: float | None = None) -> np.ndarray:
        """`Label` codes: the person's label where there is one, else the model's verdict."""
        return np.where(self.label == Label.NONE, self.model_verdicts(threshold), self.label)

    def model_verdicts(
        self, threshold: float | None = None, rows: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """`Label` codes from the active model's scores, by default at the target's threshold.

        An older model's score gives none: the threshold is not its own.
        """
        probability = self.probability[rows]
        present = probability >= np.float32(self.threshold if threshold is None else threshold)
        current = (self.model_id[rows] == self.active_model_id) & ~np.isnan(probability)
        return np.where(current, present.astype(np.int8), np.int8(Label.NONE))

    def refresh(self) -> IndexChanges:
        """Take in what any thread or process has written, in time proportional to that.

        With nothing new it costs one small query, so a window can call it on a timer.
        """
        with self.project.database.read():
            now = self.project.revisions()

            def changed(*tables: str, since: dict[str, int] = self._seen) -> bool:
                return any(now.get(table) != since.get(table) for table in tables)

            retargeted = changed("targets", "sounds") and self._load_target()
            named = changed("named_parts", "sounds")
            named |= bool(changed("actions") and self._heard and not self._heard.has_the_imports())
            if changed("sounds"):
                self._expected = None
            if named and self._heard:
                self._heard = self._heard.updated()
            rescored = (
                named if self._sound_id else changed("scores") or (named and self.target == BIRD)
            )
            if changed("sampled_clips"):
                self._load_validation()
            changes = IndexChanges(
                labels=changed("actions") and self._load_labels(),
                scores=(rescored or retargeted) and self._load_scores(afresh=named or retargeted),
                species=named,
                models=changed("targets", "models", "sounds"),
                validation=changed("sampled_clips"),
                annotations=changed("actions"),
                problems=changed("problems"),
                clips=changed("recordings", "sites edited", "removals", since=self._loaded),
            )
        self._seen = now
        return changes

    def _load_columns(self, target: str) -> None:
        self.target = target
        seen, self._seen = self._seen, self.project.revisions()
        if seen.get("sounds") != self._seen.get("sounds"):
            self._expected = None
        self._sound_id, self._model = -1, None
        if self._heard:
            self._heard = self._heard.updated()
        self.label = np.full(len(self), Label.NONE, np.int8)
        self.accepted = np.zeros(len(self), bool)
        self._last_action = 0
        self._load_target()
        self._load_scores(afresh=True)
        self._load_labels()
        self._load_validation()

    def _load_target(self) -> bool:
        """Returns whether its scores now come from elsewhere."""
        target, known = self.project.targets.get(self.target), self.project.sounds.known()
        self.known_sounds = known
        self.threshold, self.title, self._is_bird = target.threshold, target.title, target.is_bird
        model = self.project.models.get(target.model_id) if target.model_id else None
        sound_id = known.ids.get(self.target.casefold(), 0)
        sound_id *= model is None or model.network_id is None
        self.active_model_id = model.id if model else SPECIES_MODEL * (sound_id in known.places)
        moved = sound_id != self._sound_id or model != self._model
        if sound_id != self._sound_id:
            self._sound_id, self._last_score = sound_id, 0
            self._stored = np.full(len(self), np.nan, np.float32), np.zeros(len(self), np.int32)
        self._model = model
        return moved

    @property
    def from_species_model(self) -> bool:
        return self._sound_id > 0

    def _load_species_scores(self) -> None:
        project, model = self.project, self._model
        probability, self.model_id = (
            self.heard.scores(self._sound_id),
            self.heard.stamps(self.target),
        )
        if self._sound_id not in self.known_sounds.places:  # only a head has listened for it
            probability[(self.model_id < 0) & ~self.heard.is_imported] = np.nan
        self.model_id[np.isnan(probability)] = 0
        if self._exact and (
            head := model.head() if model else project.sounds.own_head(self.target)
        ):
            logits = highest_by_clip(self, head_measure(head))
            faint = (probability == 0) & (self.model_id == self.active_model_id) & ~np.isnan(logits)
            probability[faint] = np.minimum(sigmoid(logits[faint]), FLOOR)
        probability[self.removed], self.model_id[self.removed] = np.nan, 0
        self.probability = probability

    def _add_species_evidence(self) -> None:
        model, heard = self._model, self.heard
        lift = None
        if model and model.embedder:
            stamps = heard.stamps(BIRD)
            ready = (stamps == model.id) | (stamps == 0)
            lift = np.where(stamps == model.id, heard.bird_head, np.float32("nan"))
            self.model_id = np.where(
                ready & (self.model_id == model.network_id), model.id, self.model_id
            )
        gain = model.network_gain if model else 1
        self.probability = bird_probability(self.probability, heard.likeliest_bird, lift, gain)

    def _load_scores(self, *, afresh: bool) -> bool:
        if self._sound_id:
            self._load_species_scores()
            return True
        if not (self._load_network_scores() or afresh):
            return False
        self.probability, self.model_id = self._stored
        if self.target == BIRD and self.project.sounds.about():
            self._add_species_evidence()
        return True

    @property
    def network_id(self) -> int | None:
        """The stamp of the network behind the model in use."""
        return self._model.network_id if self._model else None

    @property
    def network_scores(self) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities and stamps from a network alone, before what the species model adds."""
        return self._stored

    def _load_network_scores(self) -> bool:
        stored = self.project.scores.since(self._last_score, self.target)
        if not len(stored.counts):
            return False
        first_rows, counts = self.spans_of(stored.recording_ids)
        listed = counts > 0
        if (counts != stored.counts)[listed].any():
            raise DamagedProject(self.project.folder, "its scores do not fit its clips")
        rows, scores = expand_ranges(first_rows, counts), stored.probabilities
        if not listed.all():
            scores = scores[np.repeat(listed, stored.counts)]
        stamps = np.repeat(stored.model_ids.astype(np.int32), counts)
        stamps[np.isnan(scores)] = 0
        probability, model_id = (column.copy() for column in self._stored)
        probability[rows], model_id[rows] = scores, stamps
        probability[self._dead], model_id[self._dead] = np.nan, 0  # format 1 scored these
        self._stored, self._last_score = (probability, model_id), stored.last_id
        return True

    def _load_labels(self) -> bool:
        labels, since = self.project.labels, self._last_action
        touched = labels.touched_since(since, self.target) if since and not self._is_bird else None
        clip_ids, codes, in_bulk = labels.current(self.target, touched)
        cleared = slice(None) if touched is None else self.rows(touched[self.contains(touched)])
        rows, listed = self._find(clip_ids)
        label, accepted = self.label.copy(), self.accepted.copy()
        label[cleared], accepted[cleared] = Label.NONE, False
        label[rows[listed]], accepted[rows[listed]] = codes[listed], in_bulk[listed]
        if self._is_bird:
            rows, listed = self._find(labels.no_other_birds())
            rows = rows[listed][(label[rows[listed]] == Label.NONE) | accepted[rows[listed]]]
            label[rows], accepted[rows] = Label.ABSENT, False
        self.label, self.accepted = label, accepted
        self._last_action = self.project.actions.revision()
        return touched is None or len(touched) > 0

    def _load_validation(self) -> None:
        rows, found = self._find(self.project.samples.clip_ids(self.target))
        in_validation = np.zeros(len(self), bool)
        in_validation[rows[found]] = True
        self.in_validation = in_validation
