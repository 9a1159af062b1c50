"""What each column of a table is for: told by its name and its contents, until the user says."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from birdcore.formats.matching import AUDIO_SUFFIX
from birdcore.formats.meanings import Meaning, is_unreviewed, verdict_meaning
from birdcore.formats.table import Table, column_key
from birdcore.formats.words import named_in
from birdcore.species.names import checklist


class Role(StrEnum):
    RECORDING = "recording"
    FOLDER = "folder"
    START = "start"
    END = "end"
    DURATION = "duration"
    LOW = "low"
    HIGH = "high"
    LOW_KHZ = "low-khz"
    HIGH_KHZ = "high-khz"
    NAME = "name"
    VERDICT = "verdict"
    SCORE = "score"
    ANNOTATOR = "annotator"
    NOTE = "note"
    TARGET = "target"
    MANUAL_NAME = "manual-name"  # a person's, beside a program's
    OFFSET = "offset"  # the start within the file, where START runs along a sequence of files
    END_RECORDING = "end-recording"
    SELECTION = "selection"  # rows with one number and one time are views of one box
    SOURCE = "source"  # in BirdGUI's exports: box, person, accepted or model
    IGNORE = "ignore"


def _keys(names: str, *endings: str) -> tuple[str, ...]:
    return tuple(column_key(name) + end for name in names.split(",") for end in ("", *endings))


_SECONDS = ("s", "sec", "secs", "seconds")
_LOW = (
    "low freq,low frequency,f min,freq min,min freq,frequency min,min frequency,bottom freq,low,y1"
)
_HIGH = (
    "high freq,high frequency,f max,freq max,max freq,frequency max,max frequency,top freq,high,y2"
)
# For each role, the names that it goes by, the surest first.
_NAMES = {
    Role.START: _keys(
        "begin time,start,start time,begin,onset,t min,t start,time start,x1,x min,"
        "detection time,offset",
        *_SECONDS,
    ),
    Role.END: _keys("end time,end,stop,stop time,t max,t end,time end,x2,x max,offset", *_SECONDS),
    Role.DURATION: _keys("duration,tag duration,delta time,dur,length", *_SECONDS),
    Role.LOW: _keys(_LOW, "hz"),
    Role.HIGH: _keys(_HIGH, "hz"),
    Role.LOW_KHZ: _keys(_LOW, "khz")[1::2],
    Role.HIGH_KHZ: _keys(_HIGH, "khz")[1::2],
    Role.MANUAL_NAME: _keys("manual id,corrected species,correct species,true species"),
    Role.ANNOTATOR: _keys("annotator,observer,reviewer,labeller,labeler,labelled by"),
    Role.NOTE: _keys("note,notes,comment,comments,remark,remarks"),
    Role.FOLDER: _keys("datasetid,folder,directory,site"),
}
_RECORDINGS = _keys(
    "begin path,begin file,path,file path,itemid,in file,file name,file,audio file,audio file name,"
    "sound file,sound files,source file name,wav file,wav,audio,input,recording name,recording,"
    "recording id,audio id,file id,clip,clip id,fname"
)
_VAGUE_RECORDINGS = _keys("id,name")
_PROGRAMS_NAMES = _keys("predicted category,predicted species,predicted class,auto id,top1match")
_SOUND_NAMES = _keys(
    "annotation,species,common name,species common name,species name,scientific name,latin name,"
    "species scientific name,species code,species ebird code,ebird code,primary label,taxon,"
    "sound type,name,tags,tag,call type,type,species id"
)
_NAMES_OR_VERDICTS = _keys("label,labels,class,annotation,birds")
_VERDICTS = _keys("hasbird,bird,bird present,is bird,present,presence,verdict")
_REVIEW = re.compile(r"valid|verif|correct|confirm|review|check|accept|update|outcome|truepos|^tp$")
_ABOUT_BIRDS = re.compile(r"bird(?!net|s?(id|no|n[ur]|count|name|code|spec))")
_SCORES = _keys("confidence,score,prob,probability,conf,match ratio,occupancy,predicted,prediction")
_LIKE_A_SCORE = re.compile(
    r"score|confidence|^conf(?!irm)|conf$|prob(?![le])|logit|likelihood|similarity"
)
# Numbers that are plainly not times within a recording.
_HARMLESS = re.compile(
    r"(id|year|month|day|hour|week|rate|count|size|fold|channels?|duration|length|itude)$"
    r"|^(lat|lon|temp|date|n$|no$)"
)
_NUMBER = re.compile(r"-?[\d.,]*\d\s*%?|\d+(:\d\d){1,2}([.,]\d+)?|[\d.]+e[-+]?\d+", re.IGNORECASE)
_HAS_WORD = re.compile(r"^[^\W\d_]|[^\W\d_]{3}")
CONFIRMED = "confirmed"  # Chirpity puts this in place of a score


@dataclass(frozen=True)
class Preset:
    """A known program: the columns that give it away, and the roles that only it has."""

    program: str
    columns: tuple[str, ...]
    roles: Mapping[str, Role] = field(default_factory=dict)
    window: float = 0  # seconds that each row lasts, where the table does not say
    is_program: bool = False


_RAVEN = {"Selection": Role.SELECTION, "File Offset": Role.OFFSET}
_RAVEN |= dict.fromkeys(("End Path", "End File"), Role.END_RECORDING)
_KALEIDOSCOPE = dict.fromkeys(("INDIR", "FOLDER"), Role.FOLDER)
_OUR_CLIPS = dict.fromkeys(("probability", "verdict", "tags", "note", "threshold"), Role.IGNORE)
_TIMES = ("Begin Time", "End Time")
_PRESETS = (
    Preset("Raven", (*_TIMES, "Source", "Target", "Score"), _RAVEN | {"Source": Role.SOURCE}),
    Preset("BirdNET", (*_TIMES, "Common Name", "Species Code", "Rank"), _RAVEN, is_program=True),
    Preset("Nighthawk", ("predicted_category", "prob"), _RAVEN),
    Preset("Raven", ("Selection", *_TIMES), _RAVEN),
    Preset("Raven", (*_TIMES, "Low Freq"), _RAVEN),
    Preset("Raven", (*_TIMES, "File Offset"), _RAVEN),
    Preset("Kaleidoscope", ("IN FILE", "OFFSET", "DURATION"), _KALEIDOSCOPE),
    Preset("Chirpity", ("Detection start", "Latin name"), {"Label": Role.IGNORE}, window=3),
    Preset("BirdCLEF", ("row_id", "audio_id", "seconds"), {"seconds": Role.END}, window=5),
    Preset(
        "Spreadsheet", ("label", "verdict", "verdict_by"), _OUR_CLIPS | {"verdict_by": Role.SOURCE}
    ),
    Preset("Challenge CSV", ("itemid", "hasbird"), {"source": Role.SOURCE}),
    Preset("BirdNET", ("Scientific name", "Common name", "Confidence"), {"File": Role.RECORDING}),
    Preset("BirdNET", ("input", "species_name", "confidence")),
    Preset("Spreadsheet", ()),
)


class Layout:
    """The roles of a table's columns. `chosen` has the user's, by the column's name."""

    def __init__(self, table: Table, chosen: Mapping[str, str], label_column: str | None) -> None:
        self._table = table
        self.preset = next(one for one in _PRESETS if table.has(*one.columns))
        self.roles: dict[int, Role] = {}  # a role's columns are in order of preference
        for name, role in chosen.items():
            self._give(table.column(name), Role(role))
        if label_column and (at := table.column(label_column)) is not None:
            self._give(at, Role.VERDICT if self._holds_verdicts(at) else Role.NAME)
        settled = set(self.roles.values()) - {Role.IGNORE}
        self._names_chosen = Role.NAME in settled
        for name, role in self.preset.roles.items():
            if role not in settled:
                self._give(table.column(name), role)
        self._recognise()
        if self.has_times and not self.has(Role.NAME, Role.VERDICT, Role.MANUAL_NAME):
            self._find_names()
        self.columns: dict[Role, list[int]] = defaultdict(list)
        for at, role in self.roles.items():
            self.columns[role].append(at)

    def first(self, role: Role) -> int | None:
        return next((at for at, its in self.roles.items() if its is role), None)

    def has(self, *roles: Role) -> bool:
        """Any of them."""
        return any(role in roles for role in self.roles.values())

    @property
    def has_times(self) -> bool:
        return self.has(Role.START, Role.END)

    @property
    def names_are_a_programs(self) -> bool:
        keys = (self._table.keys[at] for at in self.columns[Role.NAME])
        return self.preset.is_program or any(key in _PROGRAMS_NAMES for key in keys)

    @property
    def unexplained_numbers(self) -> list[str]:
        table = self._table
        return [
            name
            for at, name in enumerate(table.top)
            if at not in self.roles
            and not _HARMLESS.search(table.keys[at])
            and name
            and not self._holds_verdicts(at)
            and self._holds_numbers(at)
        ]

    @property
    def unexplained_verdicts(self) -> list[str]:
        """Columns that could take back what a row seems to say, with a "no" or a low number."""
        table, found = self._table, []
        for at, name in enumerate(table.top):
            if at in self.roles or not name or not table.is_filled(at):
                continue
            words = filter(str.isalpha, table.sample(at))
            says_no = any(verdict_meaning(word, "bird") is Meaning.ABSENT for word in words)
            is_for_a_sound = self._holds_numbers(at) and not self.has(Role.NAME, Role.SELECTION)
            if (says_no and self._holds_verdicts(at)) or (
                is_for_a_sound and not _HARMLESS.search(table.keys[at])
            ):
                found.append(name)
        return found

    def _recognise(self) -> None:
        table = self._table
        for role, keys in _NAMES.items():
            self._take_first(role, keys)
        if not self.has(Role.START) and (at := self.first(Role.DURATION)) is not None:
            self.roles[at] = Role.IGNORE  # of the whole file
        self._find_recordings()
        if (at := table.column("target")) is not None and not self._holds_numbers(at):
            self._give(at, Role.TARGET)  # machine-learning tables use the word for a class number
        like_scores = [key for key in table.keys if _LIKE_A_SCORE.search(key)]
        scores = self._free((*_SCORES, *like_scores))
        self._take_first(Role.SCORE, [table.keys[at] for at in scores if self._holds_scores(at)])
        vague = self._free(_NAMES_OR_VERDICTS)
        verdicts = [at for at in vague if table.is_filled(at) and self._holds_verdicts(at)]
        # In Raven, "bird" is a box's name and "1" a syllable, unless there is something to judge.
        to_judge = self.has(Role.SCORE) or self._free((*_PROGRAMS_NAMES, *_SOUND_NAMES[1:12]))
        if self.has(Role.SOURCE, Role.SELECTION) and table.has(*_TIMES):
            verdicts = verdicts if to_judge and not self.has(Role.SOURCE) else []
        named = [
            at
            for at, key in enumerate(table.keys)
            if _REVIEW.search(key) or _ABOUT_BIRDS.search(key)
        ]
        reviews = [at for at in named if at not in self.roles and self._holds_verdicts(at)]
        usual = [at for at in self._free(_VERDICTS) if self._holds_verdicts(at) or at not in named]
        candidates = sorted((*verdicts, *usual, *reviews), key=lambda at: not table.is_filled(at))
        self._take_first(Role.VERDICT, [table.keys[at] for at in candidates])
        if not self._names_chosen:
            for at in self._free(
                (*_PROGRAMS_NAMES, *_SOUND_NAMES[:12], *_NAMES_OR_VERDICTS, *_SOUND_NAMES, "bird")
            ):
                if at not in verdicts:
                    self._give(at, Role.NAME)

    def _find_recordings(self) -> None:
        if self.has(Role.RECORDING):
            return
        table = self._table
        named = self._free(_RECORDINGS if self.has_times else (*_RECORDINGS, *_VAGUE_RECORDINGS))
        if named and table.keys[named[0]] in ("beginpath", "beginfile"):
            chosen = [at for at in named[:2] if table.keys[at].startswith("begin")]
        elif table.column("path", "itemid") is not None:
            chosen = named[:1]
        else:
            others = (at for at, name in enumerate(table.top) if name and at not in self.roles)
            audio = (
                at for at in (*named, *others) if any(map(AUDIO_SUFFIX.search, table.sample(at)))
            )
            chosen = [*audio, *named][:1]
        for at in chosen:
            self._give(at, Role.RECORDING)

    def _find_names(self) -> None:
        """Boxes without a name count as birds, so any column of words is taken for their names."""
        table, understood = self._table, {}
        for at, key in enumerate(table.keys):
            words = sorted(filter(_HAS_WORD.search, table.sample(at)))[:50]
            if words and key != "view" and self.roles.get(at, Role.NOTE) is Role.NOTE:
                known = [named_in(word, checklist().find).is_understood for word in words]
                if at not in self.roles or 2 * sum(known) > len(known):
                    understood[at] = sum(known) / len(known)
        if understood:
            self.roles[max(understood, key=understood.__getitem__)] = Role.NAME

    def _give(self, at: int | None, role: Role) -> None:
        if at is not None:
            self.roles.setdefault(at, role)

    def _free(self, keys: tuple[str, ...] | list[str]) -> list[int]:
        places = (self._table.keys.index(key) for key in keys if key in self._table.keys)
        return [at for at in dict.fromkeys(places) if at not in self.roles]

    def _take_first(self, role: Role, keys: tuple[str, ...] | list[str]) -> None:
        if not self.has(role):
            self._give(next(iter(self._free(keys)), None), role)

    def _holds_verdicts(self, at: int) -> bool:
        words = [word for word in self._table.sample(at) if not is_unreviewed(word)]
        known = sum(verdict_meaning(word, "bird") is not None for word in words)
        return 2 * known >= len(words) and (known == len(words) or not self._holds_numbers(at))

    def _holds_numbers(self, at: int) -> bool:
        cells = self._table.sample(at)
        return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)

    def _holds_scores(self, at: int) -> bool:
        cells = self._table.sample(at)
        return any(_NUMBER.fullmatch(cell) or cell.casefold() == CONFIRMED for cell in cells)
