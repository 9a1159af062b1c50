"""Times in file names that only the user can explain, by a pattern such as `DDMMYY_hhmm`."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from birdcore.errors import BirdcoreError

HELP = (
    "YYYY or YY is the year, MM or MMM the month, DD the day, and hh, mm and ss the time. "
    "UNIX is seconds since 1970. * stands for anything, and / follows the folder's name."
)
_LONGEST = 100
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FIELDS = {
    "UNIX": r"(?P<unix>\d{10})",
    "YYYY": r"(?P<year>\d{4})",
    "YY": r"(?P<year>\d\d)",
    "MMM": f"(?P<month>{'|'.join(_MONTHS)})[a-z]*",
    "MM": r"(?P<month>\d\d)",
    "DD": r"(?P<day>\d\d)",
    "hh": r"(?P<hour>\d\d)",
    "mm": r"(?P<minute>\d\d)",
    "ss": r"(?P<second>\d\d)",
    "*": ".*?",
}
_OTHER_SPELLINGS = {
    **{"%Y": "YYYY", "%y": "YY", "%m": "MM", "%b": "MMM", "%d": "DD", "%s": "UNIX"},
    **{"%H": "hh", "%M": "mm", "%S": "ss", "yyyy": "YYYY", "yy": "YY", "dd": "DD"},
    **{"HH": "hh", "SS": "ss"},
}
_TOKEN = re.compile(f"({'|'.join(map(re.escape, (*_FIELDS, *_OTHER_SPELLINGS)))})")
_USUAL = (
    *(f"{date}*hhmmss" for date in ("YYMMDD", "DDMMYY", "MMDDYY", "DDMMYYYY", "MMDDYYYY")),
    *(f"{date}*hh*mm" for date in ("DD-MM-YYYY", "MM-DD-YYYY", "DD.MM.YYYY", "DDMMMYYYY")),
    *("YYMMDD_hhmm", "DDMMYY_hhmm", "YYYYMMDDhhmm", "UNIX"),
)


class NamePattern:
    def __init__(self, text: str) -> None:
        self.text = text = text.strip()
        pieces, seen = _TOKEN.split(text.strip("*")), list[str]()
        for place in range(1, len(pieces), 2):
            field = _OTHER_SPELLINGS.get(pieces[place], pieces[place])
            if field in ("MM", "mm") and "%" not in pieces[place]:  # people write HHMMSS too
                field = "mm" if "hh" in seen[-2:] and "mm" not in seen else "MM"
            pieces[place] = field
            seen.append(field)
        named = [field[:2] for field in seen if field != "*"]
        is_whole = named == ["UN"] or {"YY", "MM", "DD", "hh", "mm"}.issubset(named)
        if (
            not is_whole
            or len(set(named)) < len(named)
            or len(text) > _LONGEST
            or seen.count("*") > 3
        ):
            raise BirdcoreError(
                f"The pattern needs the year, month, day, hour and minute, once each. {HELP}"
            )
        body = "".join(_FIELDS[p] if n % 2 else re.escape(p) for n, p in enumerate(pieces))
        self._expression = re.compile(rf"(?<!\d){body}(?!\d)", re.IGNORECASE)

    def time_in(self, path: str) -> datetime | None:
        """`path` has forward slashes. Only as many of its parts count as the pattern has."""
        ending = "/".join(path.split("/")[-1 - self.text.count("/") :])
        if (found := self._expression.search(ending)) is None:
            return None
        parts = found.groupdict()
        if "unix" in parts:
            return datetime.fromtimestamp(int(parts["unix"]), UTC)
        if not parts["month"].isdecimal():
            parts["month"] = _MONTHS.index(parts["month"].casefold()) + 1
        year, *rest = (
            int(parts.get(name, 0)) for name in ("year", "month", "day", "hour", "minute", "second")
        )
        try:
            time = datetime(year + 2000 * (year < 100), *rest)  # type: ignore[arg-type]
        except ValueError:
            return None
        return time if 1900 <= time.year < 2100 else None


def likely_patterns(paths: Sequence[str]) -> list[NamePattern]:
    """The usual patterns that give most of these names a past time; the briefest survey first."""
    spans = {}
    for pattern in map(NamePattern, _USUAL):
        times = [time.replace(tzinfo=None) for time in map(pattern.time_in, paths) if time]
        if 2 * len(times) > len(paths) and min(times).year > 2000 and max(times) < datetime.now():
            spans[pattern] = max(times) - min(times)
    return sorted(spans, key=spans.__getitem__)
