"""Parse times in the notations that people and programs write, and format them as clock times."""

import datetime
import math
import unicodedata
from collections.abc import Iterable

from cpcer_desktop.scoring.lazy_regex import regex

CLOCK = r"\d{1,3}(?:[:：]\d{1,2}){1,3}(?:[.,]\d{1,9})?"
"""Matches 1:23, 00:01:23.456, or a time code whose fourth part counts frames."""
NEGATIVE_TIME = regex(r"(?=[\d:.,]*+[-−]\d)[-−]?\d{1,3}(?::-?\d\d?){1,2}(?:[.,]-?\d{1,3})?")
"""Matches a time that was shifted to before the recording's start. It counts as zero."""
_NUMBER = r"\d{1,9}(?:\.\d{1,9})?"
_UNITS = rf"(?=\d)(?:(\d{{1,3}}) ?(?:시간|h) ?)?(?:(\d{{1,4}}) ?(?:분|m) ?)?(?:({_NUMBER}) ?(?:초|sec|s))?"
TIME = (
    rf"(?:(?:오[전후] ?)?{CLOCK}(?: ?[AaPp][Mm])?"
    rf"|(?:\d{{1,3}} ?(?:시간|h) ?)?(?:\d{{1,4}} ?(?:분|m) ?)?{_NUMBER} ?(?:초|sec|s)|\d{{1,9}}\.\d{{1,9}})"
)
"""Matches whatever is clearly a time in brackets. A whole number is not, since `[1]` may be a speaker."""
RANGE_SEPARATOR = r"\s{0,3}(?:-{1,2}>|[-–—~～→])\s{0,3}"
CLOCK_RANGE = rf"{CLOCK}(?:{RANGE_SEPARATOR}{CLOCK})?"
"""Matches a clock time, alone or with an end."""

_DATE = regex(r"((?:19|20)\d\d)(?:[-./년] ?)?(\d\d?)(?:[-./월] ?)?(\d\d?)[.일]?[ tT_]++")
_CLOCK = regex(rf"(오[전후])? ?({CLOCK}) ?([ap]m)?z?")
_SIMPLE_CLOCK = regex(r"(?:(\d\d?):)?(\d\d):(\d\d)(?:[.,](\d{1,3}))?")
_SIMPLE_NUMBER = regex(_NUMBER)
_DOTTED = regex(r"0\d?\.[0-5]\d\.[0-5]\d")
_WITH_UNITS = regex(rf"(?:pt)?{_UNITS}")
_PLAIN = regex(r"-?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?")
_GROUPED = regex(r"\d{1,3}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})")
_SPACED = regex(r"\d{1,3}(?: \d{3})+(?:[.,]\d+)?")
_RANGE_SEPARATOR = regex(rf"(?<=[^eE]){RANGE_SEPARATOR}")
_MAX_TIME_LENGTH = 64
_FRAMES_PER_SECOND = 30
# The pace is the time per character. It is about 0.15 in seconds, 150 in milliseconds, and 0.000002 in Excel's days.
MIN_PACE_IN_MILLISECONDS = 15
MAX_PACE_IN_DAYS = 0.0002


def parse_time(written: str, per_second: int = 1) -> float | None:
    """Return a written time in seconds, or `None`. A bare number is divided by `per_second`."""
    if simple := _SIMPLE_CLOCK.fullmatch(written):
        hour, minute, second, fraction = simple.groups("0")
        return ((int(hour) * 60 + int(minute)) * 60_000 + int(second + fraction.ljust(3, "0"))) / 1000
    if _SIMPLE_NUMBER.fullmatch(written):
        return float(written) / per_second
    written = written.strip().lower()
    if len(written) > _MAX_TIME_LENGTH:
        return None
    written = unicodedata.normalize("NFKC", written)
    if _DOTTED.fullmatch(written):
        written = written.replace(".", ":")
    if clock := _CLOCK.fullmatch(written, date.end() if (date := _DATE.match(written)) else 0):
        return _clock_seconds(clock[2], clock[1] or clock[3])
    if NEGATIVE_TIME.fullmatch(written):
        return 0.0
    if _GROUPED.fullmatch(written):
        written = written.replace(",", "")
    if _SPACED.fullmatch(written):
        written = written.replace(" ", "")
    if _PLAIN.fullmatch(written):
        number = float(written.replace(",", "."))
        return number / per_second if math.isfinite(number) else None
    if units := _WITH_UNITS.fullmatch(written):
        hours, minutes, seconds = (float(part or 0) for part in units.groups())
        return hours * 3600 + minutes * 60 + seconds
    return None


def speech_pace(spans: Iterable[tuple[float, int]]) -> float | None:
    """Return the median time per character of pairs of a duration and a text's length, or `None` if all are empty."""
    paces = sorted(abs(duration) / length for duration, length in spans if duration and length)
    return paces[(len(paces) - 1) // 2] if paces else None


def written_date(written: str) -> datetime.date | None:
    """Return the date in front of a clock time, which `parse_time` ignores, or `None`."""
    try:
        return datetime.date(*map(int, date.groups())) if (date := _DATE.match(written)) else None
    except ValueError:
        return None


def parse_time_range(written: str, per_second: int = 1) -> tuple[float | None, float | None]:
    """Return the start and end of a written range in seconds. For a single time, the end is `None`."""
    written = written.strip(" []()")
    if (start := parse_time(written, per_second)) is not None:
        return start, None
    parts = _RANGE_SEPARATOR.split(written, maxsplit=1)
    return parse_time(parts[0], per_second), parse_time(parts[-1], per_second)


def format_clock(seconds: float) -> str:
    """Return a time as `hh:mm:ss.mmm`. A negative time is written as zero."""
    minutes, milliseconds = divmod(max(round(seconds * 1000), 0), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _clock_seconds(clock: str, half_of_day: str | None) -> float:
    parts = [float(part) for part in clock.replace(",", ".").replace("：", ":").split(":")]
    if half_of_day:
        parts = [parts[0] % 12 + (12 if half_of_day in ("오후", "pm") else 0), *parts[1:], 0][:3]
    hours, minutes, seconds, frames = [0, *parts, 0] if len(parts) == 2 else [*parts, 0][:4]
    return round(hours * 3600 + minutes * 60 + seconds + frames / _FRAMES_PER_SECOND, 6)
