"""Wording that messages, reports and the window share."""

from datetime import date


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(hours: float) -> str:
    if hours >= 1:
        return f"{hours:,.1f} h"
    return f"{hours * 60:.0f} min" if hours >= 2 / 60 else f"{hours * 3600:.0f} s"


def date_range(first: date, last: date) -> str:
    end = f"{last.day} {last:%b %Y}"
    start = f"{first.day} {first:%b}" + f" {first.year}" * (first.year != last.year)
    return end if first == last else f"{start} to {end}"
