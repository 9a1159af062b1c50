"""A model's card: where it came from and how well it does."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def clip_key(fingerprint: str, start_sample: int) -> str:
    """Names a clip by its audio, so that the name holds in any project."""
    return f"{fingerprint}:{start_sample}"


@dataclass(frozen=True)
class ModelCard:
    name: str
    target: str
    architecture: str
    created: str  # ISO 8601, UTC
    seed: int
    parent: str | None = None
    data: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    # A name for people, such as "AUC on warblrb10k", and a number or a ready-made text.
    metrics: dict[str, Any] = field(default_factory=dict)
    credits: tuple[str, ...] = ()
    licence: str = ""
    known_failures: tuple[str, ...] = ()
    # The `clip_key` of each clip that this model or an ancestor was fitted to.
    trained_on: frozenset[str] = frozenset()
    # For some of those: its probability in cross-validation, from a fit that left the clip out.
    cross_validated: dict[str, Any] = field(default_factory=dict)
