"""The time and the speaker's label at the start of a line."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cpcer_desktop.formats.names import NUMBERED, could_be_name, is_numbered, is_sound, names_a_person
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.formats.reading import Line
from cpcer_desktop.formats.times import CLOCK, RANGE_SIGN, TIME, parse_span

_SPAN = rf"{TIME}(?:{RANGE_SIGN}{TIME})?"
_CLOCKS = rf"{CLOCK}(?:{RANGE_SIGN}{CLOCK})?"
_STAMP = rf"[\[(［（【<]\s?(?P<time>{_SPAN})\s?[\])］）】>]"
_CLOCK_STAMP = rf"[\[(［（【<]\s?(?P<time>{_CLOCKS})\s?[\])］）】>]"
_BULLET = r"(?:(?:[-–•·*○◯●▶]|>>|\d{1,4}[.)](?=\s))\s{0,3})?"
_NAME = r"(?P<name>[^\s:：\[［【][^:：]{0,49}?)"
_COLON = r"\s{0,16}[:：]"

# Round brackets hold a time only if it is a clock's: (3.5) and (3초) are speech.
_LEADING_STAMP = regex(rf"(?![(（][^:：]{{0,20}}[)）](?<!\ds\))){_STAMP}(?:\s?[-–|:](?=\s))?")
_LEADING_CLOCK = regex(rf"(?P<time>{_CLOCKS})(?:\s[-–|])?(?=\s|$|\[)")
_LOOSE_STAMP = regex(r"\[(?P<time>\d[\d\s:.,;/~–시간분초a-zA-Z-]{0,40})\]\s*+")
_TRAILING_STAMP = regex(rf"\s*+(?=[\[［]|.0){_CLOCK_STAMP}")
_BRACKETED = regex(
    rf"(?:-\s?|>>\s?)?(?:\[\[?|[［【])(?:(?P<before>{_CLOCKS})\s)?(?P<name>[^\[\]［］【】:：]{{1,50}}?)"
    rf"(?:,?\s(?P<time>{_CLOCKS}))?(?:\]\]?|[］】])(?P<colon>{_COLON})?"
)
_BOLD_NAME = regex(rf"{_BULLET}\*\*{_NAME}(?:\*\*{_COLON}|{_COLON}\*\*)")
_NAME_COLON = regex(rf"{_BULLET}{_NAME}{_COLON}")
_NAME_STAMP = regex(rf"{_BULLET}{_NAME}\s{{0,4}}{_CLOCK_STAMP}(?P<colon>{_COLON})?")
_NAME_CLOCK = regex(rf"{_BULLET}{_NAME}\s{{1,4}}(?P<time>{_CLOCKS})(?:(?P<colon>\s?[:：](?!\d))|(?=\s|$))")
_NUMBERED_NAME = regex(rf"[(（<]?(?P<name>{NUMBERED})(?:[)）>](?=\s|$|(?<=[\d?]\))(?<=speaker .\)))|\s[-–|]\s|\t|$)")
_HAS_CLOCK = regex(r"\d[:：]\d")
_LINK = regex(r"[:：](?://|\\)|(?:(?<=mailto)|(?<=localhost)):|(?:(?<=\.com)|(?<=\.net)|(?<=\.org)|(?<=\.kr)):\d")
_BETWEEN_DIGITS = regex(r"(?<=\d)[:：]\d|(?<=\d\s)[:：]\s?\d")
_RECORDING_CLOCK = regex(r"00?[:：]")
_LABEL_REACH = 96


class Head(NamedTuple):
    """A line, split into its times, its speaker and its speech."""

    speech: Line
    speaker: str | None = None
    start: float | None = None
    end: float | None = None


class _Label(NamedTuple):
    name: str
    length: int
    time: str | None = None
    doubtful: bool = False
    """Speech can look like this too, so the name must also label another line."""


def is_labelled(line: Line) -> bool:
    return split_heads([line], speakers=True)[0].speaker is not None


def has_turns(lines: Sequence[Line], *, share: float = 0.0) -> bool:
    """Whether people take turns in these lines. On a cover page (일시: …, 장소: …) no label comes twice."""
    names = [head.speaker for head in split_heads(lines, speakers=True) if head.speaker]
    return len(names) >= share * len(lines) and (len(set(names)) < len(names) or any(map(is_numbered, names)))


def split_heads(lines: Sequence[Line], *, speakers: bool) -> list[Head]:
    """Split each line. What is doubtful on one line is settled by the others."""
    stamps = _find_stamps(lines)
    rests = [line.tail(stamp.end()) if stamp else line for line, stamp in zip(lines, stamps, strict=True)]
    labels = _names_after_times(stamps, rests) or [_find_label(rest.text) for rest in rests]
    trusted = _trusted_names([label for label in labels if label])
    clocks = [stamp["time"] for stamp in stamps if stamp and _is_bare(stamp)]
    # A recording's clock starts at zero; “10:30 회의” is more likely something said.
    clocked = any(_RECORDING_CLOCK.match(clock) and (len(clocks) > 1 or len(clock) > len("00:00")) for clock in clocks)

    heads = []
    for line, stamp, rest, label in zip(lines, stamps, rests, labels, strict=True):
        if label and label.name not in trusted:
            label = None
        if stamp and _is_bare(stamp) and not (label or clocked):
            heads.append(Head(line))
        else:
            heads.append(_head(rest, stamp["time"] if stamp else None, label, speakers))
    return heads


def _find_stamps(lines: Sequence[Line]) -> list[re.Match[str] | None]:
    """[83] or [00.01.23] could be a speaker, but is a time in some spelling if labels follow such brackets."""
    stamps = [_LEADING_STAMP.match(line.text) or _LEADING_CLOCK.match(line.text) for line in lines]
    loose = [None if stamp else _LOOSE_STAMP.match(line.text) for stamp, line in zip(stamps, lines, strict=True)]
    found = list(filter(None, loose))
    labelled = sum(bool((label := _find_label(stamp.string[stamp.end() :])) and not label.doubtful) for stamp in found)
    if labelled * 2 <= len(found) or (len(found) == 1 and found[0]["time"].isalnum() and not any(stamps)):
        return stamps
    return [stamp or other for stamp, other in zip(stamps, loose, strict=True)]


def _names_after_times(stamps: list[re.Match[str] | None], rests: list[Line]) -> list[_Label | None]:
    """The labels of “[00:03] 홍길동” above each turn's speech, if every time is followed by a person's name alone."""
    names = [rest.text for stamp, rest in zip(stamps, rests, strict=True) if stamp]
    if len(set(names)) == len(names) or len(names) * 2 > len(rests) or not all(map(names_a_person, names)):
        return []
    return [_Label(rest.text, len(rest.text)) if stamp else None for stamp, rest in zip(stamps, rests, strict=True)]


def _is_bare(stamp: re.Match[str]) -> bool:
    return stamp.start("time") == 0


def _trusted_names(labels: list[_Label]) -> set[str]:
    doubtful = Counter(label.name for label in labels if label.doubtful)
    return (
        {label.name for label in labels if not label.doubtful}
        | {name for name in doubtful if is_numbered(name)}
        | _names_that_take_turns(labels, doubtful)
    )


def _names_that_take_turns(labels: list[_Label], doubtful: Counter[str]) -> set[str]:
    """Names before a time, as in “홍길동 (00:03) 네”, once they recur and the times are a recording's."""
    timed = [label for label in labels if label.doubtful and label.time and could_be_name(label.name)]
    if len(timed) * 2 > len(labels) > 1 and _RECORDING_CLOCK.match(timed[0].time or ""):
        return {label.name for label in timed} if max(doubtful.values()) > 1 else set()
    return set()


def _head(rest: Line, time: str | None, label: _Label | None, speakers: bool) -> Head:
    if label is None:
        return Head(rest, None, *parse_span(time)) if time else Head(rest)
    speech, own_time = rest.tail(label.length), label.time
    if not (time or own_time) and (stamp := _TRAILING_STAMP.match(speech.text)):
        speech, own_time = speech.tail(stamp.end()), stamp["time"]
    start, end = parse_span(written) if (written := time or own_time) else (None, None)
    if speakers:
        return Head(speech, label.name, start, end)
    return Head(rest._replace(text=f"{label.name} {speech.text}") if own_time else rest, None, start, end)


def _find_label(text: str) -> _Label | None:
    if found := _BRACKETED.match(text):
        name = found["name"].strip()
        return None if is_sound(name) else _Label(name, found.end(), found["time"] or found["before"])
    if _HAS_CLOCK.search(text, 0, _LABEL_REACH) and (found := _NAME_STAMP.match(text) or _NAME_CLOCK.match(text)):
        name = found["name"].strip()
        return _Label(name, found.end(), found["time"], doubtful=not (found["colon"] and could_be_name(name)))
    reach = text[:_LABEL_REACH]
    if (":" in reach or "：" in reach) and (found := _BOLD_NAME.match(text) or _NAME_COLON.match(text)):
        colon = found.end() - 1
        if not _LINK.match(text, colon) and any(map(str.isalnum, found["name"])):
            return _Label(found["name"].strip(), found.end(), doubtful=bool(_BETWEEN_DIGITS.match(text, colon)))
    found = _NUMBERED_NAME.match(text)
    return _Label(found["name"], found.end()) if found else None
