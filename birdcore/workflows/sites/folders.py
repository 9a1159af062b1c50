"""Which folders in a path name a place, and which only a day, a card or a recorder's layout."""

import os
import re
from pathlib import Path

from birdcore.audio.names import SERIAL

_YEAR = r"(?:19[789]\d|20[0-3]\d)"
_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_MONTH_NAME = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DATE = (
    rf"(?:{_YEAR}[-_. ]?{_MONTH}[-_. ]?{_DAY}(?:[-_T ]?\d{{4}}(?:\d\d)?)?"
    rf"|{_DAY}[-_. ]?{_DAY}[-_. ]?{_YEAR}|(?:\d\d?[-_ ]?)?{_MONTH_NAME}[-_ ]?{_YEAR})"
)
_ONLY_A_TIME = re.compile(
    rf"{_DATE}|{_YEAR}(?:[-_. ]?(?:{_MONTH}|{_MONTH_NAME}))?|{_MONTH_NAME}"
    rf"|(?:[12]\d[-_.]?{_MONTH}[-_.]?{_DAY})|(?:{_DAY}[-_.]?{_MONTH}[-_.]?[12]\d)"
    r"|(?:visit|round|week|day|night|session|batch|download)[-_ ]?\d+",
    re.IGNORECASE,
)
_DATE_WITHIN = re.compile(
    rf"[-_ ]*(?<![^\W_]){_DATE}(?![^\W_])[-_ ]*| ?\[[-+\d., ]+\]", re.IGNORECASE
)
_RECORDERS_OWN = re.compile(
    r"data\d?|sd|sd[-_ ]?card|dcim|folder(0\d|_[a-e])|stereo", re.IGNORECASE
)
_ANY_CONTENTS = re.compile(r"audio|recordings?|sounds?|wavs?|flacs?|raw|files|card", re.IGNORECASE)
_EQUIPMENT = re.compile(
    rf"(?:sd|sd[-_ ]?card|card|deployment)[-_ ]?(?:\d+|[a-d])|{SERIAL.pattern}|swift\d*",
    re.IGNORECASE,
)


def site_folder(root: Path, relative: str) -> Path:
    """The folder as it would be without those that are no place. It need not exist."""
    below = _without_times(relative.split("/") if relative else [])
    below = [name for name in below if not _RECORDERS_OWN.fullmatch(name)]
    below = [name for name in below if not _ANY_CONTENTS.fullmatch(name)]
    # A card or a recorder stands for its site only if nothing else does.
    below = [name for name in below if not _EQUIPMENT.fullmatch(name)] or below
    while is_no_place(root.name) and _may_be_a_place(root.parent):
        root = root.parent
    return Path(root.anchor, *_without_times(root.parts[1:-1]), root.name, *below)


def is_equipment(name: str) -> bool:
    return bool(_EQUIPMENT.fullmatch(name))


def is_no_place(name: str) -> bool:
    return bool(_RECORDERS_OWN.fullmatch(name) or _ONLY_A_TIME.fullmatch(name))


def _may_be_a_place(folder: Path) -> bool:
    return len(folder.parts) > 1 and str(folder) != os.path.expanduser("~")


def _without_times(names: "list[str] | tuple[str, ...]") -> list[str]:
    kept, after_year = [], False
    for name in names:
        # As in 2023/05/01.
        after_year = bool(re.fullmatch(_YEAR, name) or (after_year and re.fullmatch(_DAY, name)))
        if not (after_year or _ONLY_A_TIME.fullmatch(name)):
            kept.append(_DATE_WITHIN.sub(" ", name).strip())
    return [name for name in kept if name]
