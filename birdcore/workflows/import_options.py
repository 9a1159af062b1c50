"""What the user can decide about an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from birdcore.formats.meanings import Meaning
from birdcore.formats.records import MadeBy
from birdcore.formats.roles import Role
from birdcore.project.targets import BIRD


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    target: str = BIRD  # for rows that name none
    annotator: str = ""  # for rows that name none
    label_column: str | None = None  # it holds verdicts or names
    columns: Mapping[str, Role] = field(default_factory=dict)  # by the column's name
    made_by: MadeBy | None = None  # by default, a program if there are scores
    fully_checked: bool = False  # whatever is not marked in an annotated recording is absent
    replace: bool = False  # imported labels win over the project's own
    # By the text in the file: a meaning, or the name of the species or target that it stands for.
    meanings: Mapping[str, Meaning | str] = field(default_factory=dict)
    unknown_words: Meaning | None = None  # what every other word that is not understood means
    recordings: Mapping[str, str] = field(default_factory=dict)  # paths, by the name in the file
