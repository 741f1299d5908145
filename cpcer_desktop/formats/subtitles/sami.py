"""SAMI (.smi): loose HTML that may hold a track for each language."""

import re
from itertools import pairwise
from typing import NamedTuple

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.formats.labels import has_turns
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.formats.reading import Line, Reading
from cpcer_desktop.formats.subtitles.cues import Cue, strip_markup
from cpcer_desktop.formats.subtitles.srt_vtt import add_cues
from cpcer_desktop.i18n import Message

_SIGNATURE = regex(r"<(?:SAMI>|SYNC\s+Start\s*=)", re.IGNORECASE)
_STRUCTURE = regex(
    r"<!--.*?(?:-->|(?=<SYNC)|\Z)|<(?P<tag>/?(?:SYNC|P|BODY|SAMI))\b(?P<attributes>[^<>]*+)>", re.IGNORECASE | re.DOTALL
)
_START = regex(r"""\bStart\s*+=\s*+["']?(-?\d{1,12})""", re.IGNORECASE)
_CLASS = regex(r"""\bClass\s*+=\s*+["']?([\w-]++)""", re.IGNORECASE)
_OTHER_TAG = regex(r"</?(?:a|div|center|rp|big|small|sub|sup|img|marquee)\b[^<>]*+>", re.IGNORECASE)
_KOREAN = regex(r"KR|KO", re.IGNORECASE)


class _Caption(NamedTuple):
    start: float
    lines: list[Line]


def is_sami(reading: Reading) -> bool:
    return any(_SIGNATURE.match(line.text) for line in reading.opening) and bool(_START.search(reading.text))


def read_sami(reading: Reading) -> None:
    tracks = _tracks(reading)
    spoken = [name for name, captions in tracks.items() if any(caption.lines for caption in captions)]
    reading.subtitle_languages = tuple(filter(None, spoken))
    if not spoken:
        return
    chosen = _choose(reading, spoken)
    for name in spoken:
        if name != chosen:
            lines = (line._replace(text=strip_markup(line.text)) for caption in tracks[name] for line in caption.lines)
            reading.omit(lines, Message("Another language"))
    captions = tracks[chosen]
    cues = [
        Cue(
            caption.lines[0], caption.start, following.start if following.start > caption.start else None, caption.lines
        )
        for caption, following in pairwise([*captions, captions[-1]])
        if caption.lines
    ]
    # SAMI has no speaker labels, and a credit such as “자막: 홍길동” must not become one.
    plain = [line._replace(text=strip_markup(line.text)) for cue in cues for line in cue.lines]
    if has_turns(plain, share=0.2):
        add_cues(reading, cues)
        return
    for cue in cues:
        reading.add_lines([line._replace(text=strip_markup(line.text)) for line in cue.lines], None, cue.start, cue.end)


def _tracks(reading: Reading) -> dict[str, list[_Caption]]:
    """Each class's captions. One without lines clears the screen, and one without a class stays in the last class."""
    tracks: dict[str, list[_Caption]] = {}
    start, name = None, ""
    marks = list(_STRUCTURE.finditer(reading.text))
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(reading.text)], strict=False):
        tag = (mark["tag"] or "").upper()
        if tag == "SYNC":
            if not (time := _START.search(mark["attributes"])):
                text = Message("This SYNC tag has no start time. Write it as <SYNC Start=1000>.")
                raise InputError("broken_timing", text, reading.place(mark.start())[0])
            start = int(time[1]) / 1000
        elif tag == "P" and (language := _CLASS.search(mark["attributes"])):
            name = language[1].upper()
        elif tag in ("/BODY", "/SAMI"):
            start = None
        written = reading.text[mark.end() : end]
        if start is not None and (written.strip() or tag == "P"):
            captions = tracks.setdefault(name, [])
            if not captions or captions[-1].start != start:
                captions.append(_Caption(start, []))
            captions[-1].lines.extend(_lines(written, *reading.place(mark.end())))
    if not tracks:
        raise InputError("no_cues", Message("No subtitle times were found. Choose another format."))
    if "" in tracks and len(tracks) > 1:
        unclassed = tracks.pop("")
        next(iter(tracks.values()))[:0] = unclassed
    return tracks


def _lines(written: str, number: int, column: int) -> list[Line]:
    lines = (
        Line(number + index, 0 if index else column, _OTHER_TAG.sub("", text).strip())
        for index, text in enumerate(written.split("\n"))
    )
    return [line for line in lines if strip_markup(line.text)]


def _choose(reading: Reading, names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    if wanted := (reading.options.subtitle_language or "").upper():
        prefixes = ("KR", "KO") if wanted.startswith(("KR", "KO")) else (wanted[:2],)
        matching = [name for name in names if name == wanted] or [name for name in names if name.startswith(prefixes)]
        if len(matching) != 1:
            text = Message(
                "There is no subtitle language “{name}”. Choose from: {known}", name=wanted, known=", ".join(names)
            )
            raise InputError("unknown_language", text)
        return matching[0]
    chosen = next(filter(_KOREAN.match, names), names[0])
    text = Message(
        "These subtitles have several languages ({known}). Only {name} is scored; "
        "choose another in “View as read” or with --subtitle-language.",
        known=", ".join(names),
        name=chosen,
    )
    reading.notice("subtitle_languages", text)
    return chosen
