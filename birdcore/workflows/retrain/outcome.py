"""Judging a new model, keeping it, and saying how it went."""

import secrets
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from birdcore.detection.model import Model
from birdcore.logits import sigmoid
from birdcore.project.models import RETRAINED, StoredModel
from birdcore.project.project import Project
from birdcore.results.metrics import auc
from birdcore.results.takeover import Change, Finding, Trial
from birdcore.wording import counted
from birdcore.workflows.retrain.labels import TrainingLabels

_TRUSTED_AUC, _TRUSTED_LABELS, _FEW_RECORDINGS = 0.8, 10, 3
_FEWEST_TO_COMPARE = 6
_KEPT = "It is kept, but the old one stays in use."
_VERDICTS = {
    Finding.BETTER: "The new model is better, and is now in use.",
    Finding.NO_WORSE: "The new model is now in use: it knows your labels, and did no worse.",
    Finding.WORSE: f"The new model did worse. {_KEPT}",
    Finding.UNPROVEN: f"The new model changes more than your labels can vouch for. {_KEPT}",
    Finding.ONLY_MISTAKES: (
        "Nearly all your labels are the old model's mistakes, so they cannot show what the new "
        f"one breaks. {_KEPT}"
    ),
}


class FoldResult(NamedTuple):
    accuracy: float
    auc: float


@dataclass(frozen=True)
class RetrainOutcome:
    model_name: str
    activated: bool
    explanation: str
    fold_results: list[FoldResult] = field(default_factory=list)
    target: str = ""


class Scores(NamedTuple):
    """A model's logits, NaN where there is none: for the labelled clips, and for some others."""

    labelled: np.ndarray
    others: np.ndarray
    trained_on: frozenset[str] = frozenset()

    def rescaled(self, slope: float, offset: float) -> "Scores":
        return Scores(self.labelled * slope + offset, self.others * slope + offset)


@dataclass(frozen=True)
class Contest:
    labels: TrainingLabels
    threshold: float  # as a logit
    change: Change
    old: Scores | None  # the model in use
    start: Scores | None = None  # what both models were trained from, if it is not the old one

    def trial(self, new: Scores, rival: Scores) -> Trial:
        fair = self.labels.judged & ~self.labels.seen_by(rival.trained_on)
        fair &= ~np.isnan(new.labelled + rival.labelled)
        old_others, new_others = rival.others, new.others
        if np.count_nonzero(~np.isnan(old_others + new_others)) < 20:  # nearly all is labelled
            old_others, new_others = (
                np.r_[old_others, rival.labelled],
                np.r_[new_others, new.labelled],
            )
        known = ~np.isnan(old_others + new_others)
        labelled = (one[fair] for one in (self.labels.placed.present, rival.labelled, new.labelled))
        truth, before, after = labelled
        return Trial(truth, before, after, old_others[known], new_others[known], self.threshold)

    def old_scale(self, new: Scores) -> tuple[float, float]:
        assert self.old
        trial = self.trial(new, self.old)
        return trial.old_scale() if len(trial.others_old) else (1.0, 0.0)

    def judge(self, new: Scores) -> tuple[bool, str]:
        """Whether it takes over, and why. Its labelled scores are from cross-validation."""
        if self.old is None:
            wrong = (new.labelled >= self.threshold) != self.labels.placed.present
            tried = self.labels.judged & ~np.isnan(new.labelled)
            count = f"Of your {tried.sum():,} labels, it got {wrong[tried].sum():,} wrong"
            tried_out = f" {count} when it had not learnt from them." * bool(tried.any())
            return True, f"This target's first model is now in use.{tried_out} {self._advice(new)}"
        trial = self.trial(new, self.old)
        finding = self._finding(trial)
        relearnt = self.labels.seen_by(self.old.trained_on).any()
        if (self.start or relearnt) and self.change is not Change.OTHER:
            # Only the newer labels can test the old model. All of them test the way it was made.
            overall = self._finding(self.trial(new, self.start)) if self.start else Finding.NO_WORSE
            if finding is not Finding.WORSE and not (finding.takes_over and overall.takes_over):
                finding = Finding.NO_WORSE if overall.takes_over else overall
        before, after = (int(one.sum()) for one in trial.mistakes)
        newer = "newer label" if relearnt else "label"
        count = (
            f" Of your {counted(len(trial.truth), newer)}, the old model got {before:,} wrong and "
            f"the new one {after:,}, each tried on labels that it had not learnt from."
        )
        advice = self._advice(new) if finding.takes_over else _MORE_EVIDENCE
        return finding.takes_over, f"{_VERDICTS[finding]}{count * bool(len(trial.truth))} {advice}"

    def auc(self, new: Scores) -> float | None:
        tried = self.labels.judged & ~np.isnan(new.labelled)
        truth = self.labels.placed.present[tried]
        return auc(truth, new.labelled[tried]) if 0 < truth.sum() < len(truth) else None

    def _finding(self, trial: Trial) -> Finding:
        if len(trial.truth) < _FEWEST_TO_COMPARE or not len(trial.others_old):
            return Finding.UNPROVEN
        return trial.finding(self.change)

    def _advice(self, new: Scores) -> str:
        placed = self.labels.placed
        weak = "It is still too weak to trust. " * ((self.auc(new) or 0) < _TRUSTED_AUC)
        if placed.present.sum() < _TRUSTED_LABELS:
            few = weak or "It rests on very few labels. "
            return f"{few}Next, find more clips with the sound: try Most likely, or Find similar."
        if (~placed.present).sum() < _TRUSTED_LABELS:
            return f"{weak}Next, label more clips without the sound, from Most uncertain."
        if len(set(placed.fingerprint[placed.present])) < _FEW_RECORDINGS:
            return f"{weak}Next, label clips from other recordings and sites."
        return f"{weak}Next, label the Most uncertain queue."


_MORE_EVIDENCE = "Next, label 30 clips from the Random queue, and retrain."


def keep(project: Project, model: Model, contest: Contest, new: Scores) -> RetrainOutcome:
    """Store it, with a name and its result on its card, and use it if it has won."""
    activate, explanation = contest.judge(new)
    target, score = model.card.target, contest.auc(new)
    metrics = {} if score is None else {"AUC in cross-validation": round(score, 4)}
    fair = ~np.isnan(new.labelled) & ~contest.labels.seen_by(model.card.trained_on)
    checked = sigmoid(new.labelled[fair].astype(float)).round(6).tolist()
    card = replace(
        model.card,
        cross_validated=dict(zip(contest.labels.keys[fair].tolist(), checked, strict=True)),
        name=f"{RETRAINED}{sum(one.retrained for one in project.models.all(target)) + 1}",
        data=contest.labels.description,
        metrics=metrics | model.card.metrics,
        settings=model.card.settings | {"project": project_mark(project)},
        trained_on=model.card.trained_on | frozenset(contest.labels.keys.tolist()),
    )
    kept = project.models.add(
        replace(model, card=card), target, activate=activate, note=explanation
    )
    if kept.active and not activate:
        explanation = "Your labels give the model that is in use already."
    return RetrainOutcome(kept.name, kept.active, explanation, target=target)


def project_mark(project: Project) -> str:
    """A random name by which a project knows the models that it trained."""
    if not project.settings.get("mark"):
        with project.database.write():
            project.settings.set("mark", project.settings.get("mark") or secrets.token_hex(8))
    return project.settings.get("mark")


def origin_of(project: Project, active: StoredModel, kin: list[StoredModel]) -> StoredModel:
    """The model that a retrain starts from: this one, or the one that it was trained from here.

    Starting afresh each time, with all the labels, means that corrected labels leave no trace and
    that nothing drifts. A colleague's model is built on as it is: it knows labels that we lack.
    """
    settings = active.load().card.settings
    if settings.get("project") != project_mark(project):
        return active
    return next((one for one in kin if one.content_id == settings.get("parent_id")), active)
