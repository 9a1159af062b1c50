"""What the user can decide about an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from birdcore.formats.meanings import Meaning
from birdcore.project.targets import BIRD


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    target: str = BIRD  # for rows that name none
    annotator: str = ""  # for rows that name none
    label_column: str | None = None
    fully_checked: bool = False  # whatever is not marked in an annotated recording is absent
    replace: bool = False  # imported labels win over the project's own
    meanings: Mapping[str, Meaning] = field(default_factory=dict)  # by the text in the file
    recordings: Mapping[str, str] = field(default_factory=dict)  # paths, by the name in the file
