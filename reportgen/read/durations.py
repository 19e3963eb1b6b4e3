"""Lengths of time, as tools write them."""

import re
from contextlib import suppress
from datetime import datetime
from math import nan

DURATION = "duration"  # the result that holds a trial's, in seconds
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(\d+):(\d\d):(\d\d(?:\.\d+)?)")
_PART = re.compile(r"(\d+(?:\.\d+)?) ?(ms|s|min|m|h|d) ?")
_SECONDS = {"ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}


def seconds_in(text: str) -> float:
    """Of "0 days 00:01:30.5", "1.5min" or "1m 30s"; NaN for anything else."""
    if clock := _CLOCK.fullmatch(text):
        return sum(
            float(part or 0) * _SECONDS[unit] for part, unit in zip(clock.groups(), "dhms", strict=True)
        )
    if not text or _PART.sub("", text):
        return nan
    return sum(float(number) * _SECONDS[unit] for number, unit in _PART.findall(text))


def seconds_between(start: datetime | str | None, end: datetime | str | None) -> float:
    """Of dates, or their ISO text; NaN if either is unknown, or the clock was put back."""
    with suppress(ValueError, TypeError):
        seconds = (datetime.fromisoformat(str(end)) - datetime.fromisoformat(str(start))).total_seconds()
        return seconds if seconds >= 0 else nan
    return nan
