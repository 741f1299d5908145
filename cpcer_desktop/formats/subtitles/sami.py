"""Read SAMI (.smi), a loose kind of HTML that may hold a track for each language."""

import re
from itertools import pairwise

from cpcer_desktop.formats.parse_context import FOOTER, Line, ParseContext
from cpcer_desktop.formats.speaker_labels import has_turns
from cpcer_desktop.formats.subtitles.cues import (
    OTHER_LANGUAGE,
    REPEAT,
    Cue,
    add_cues,
    choose_language,
    merge_frames,
    no_cues_error,
    spoken_lines,
    without_markup,
)
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError

_SIGNATURE = regex(r"<(?:SAMI>|SYNC\s+Start\s*=)", re.IGNORECASE)
_STRUCTURE = regex(
    r"<!--.*?(?:-->|(?=<SYNC)|\Z)|<(?P<tag>/?(?:SYNC|P|BODY|SAMI))\b(?P<attributes>[^<>]*+)>", re.IGNORECASE | re.DOTALL
)
_START = regex(r"""\bStart\s*+=\s*+["']?(-?\d{1,12})""", re.IGNORECASE)
_CLASS = regex(r"""\bClass\s*+=\s*+["']?([\w-]++)""", re.IGNORECASE)
_SOURCE = regex(r"""\bID\s*+=\s*+["']?(?:Source|Speaker)\b""", re.IGNORECASE)
_DECLARATION = regex(r"""\.([\w-]{1,40}+)\s*+\{[^{}]{0,400}?\blang\s*+:\s*+["']?([a-z]{2}[\w-]*+)""", re.IGNORECASE)
_OTHER_TAG = regex(r"</?(?:a|div|center|rp|big|small|sub|sup|img|marquee|table|tr|td)\b[^<>]*+>", re.IGNORECASE)
_NAME_DECORATION = regex(r"^[\[(]|[\])]?\s?[:：]$|(?<=\w)\]$")
_HANGUL = regex("[가-힣]")
_KOREAN = ("KR", "KO")

Tracks = dict[str, list[Cue]]


def is_sami(context: ParseContext) -> bool:
    return any(_SIGNATURE.match(line.text) for line in context.opening_lines) and bool(_START.search(context.text))


def read_sami(context: ParseContext) -> None:
    """Read one language track of SAMI subtitles, and omit the others."""
    context.escaping = "markup"
    tracks = {name: cues for name, cues in _parse_tracks(context).items() if any(cue.lines for cue in cues)}
    context.subtitle_languages = tuple(filter(None, tracks))
    if not tracks:
        return
    captions = tracks.pop(_choose_track(context, tracks))
    context.omit((line for cues in tracks.values() for cue in cues for line in cue.lines), OTHER_LANGUAGE)
    cues = [
        cue._replace(end=following.start if following.start > cue.start else None)
        for cue, following in pairwise([*captions, captions[-1]])
        if cue.lines
    ]
    cues = merge_frames(context, cues)
    # Labels are no part of SAMI, and a credit such as “자막: 홍길동” must not become one.
    if not any(cue.voice for cue in cues) and has_turns([line for cue in cues for line in cue.lines], share=0.2):
        add_cues(context, cues, marked_up=False)
        return
    for cue in cues:
        lines = spoken_lines(context, cue, cue.voice, cue.lines)
        context.add_lines(lines, cue.voice and cue.voice.text, cue.start, cue.end, label=cue.voice, times=cue.times)
    context.report_missing_speakers([context.make_utterance(cue.lines, cue.voice and cue.voice.text) for cue in cues])


def _parse_tracks(context: ParseContext) -> Tracks:
    """Return the cues of each class.

    A cue without lines clears the screen, and a cue without a class belongs to the last class named.
    """
    tracks: Tracks = {}
    voices: dict[str, Line | None] = {}
    time: Line | None = None
    name = ""
    tag_matches = list(_STRUCTURE.finditer(context.text))
    for tag_match, end in zip(
        tag_matches, [*(tag_match.start() for tag_match in tag_matches[1:]), len(context.text)], strict=False
    ):
        tag = (tag_match["tag"] or "").upper()
        if tag == "SYNC":
            time = _sync_time(context, tag_match)
        elif tag == "P" and (language := _CLASS.search(tag_match["attributes"])):
            name = language[1].upper()
        elif tag in ("/BODY", "/SAMI"):
            time = None
        written = context.lines_between(tag_match.end(), end) if time or tracks else []
        if not time:
            context.omit(written, FOOTER)
        lines = [plain for line in written if (plain := without_markup(line.sub(_OTHER_TAG, ""))).text]
        if time and tag == "P" and _SOURCE.search(tag_match["attributes"]) and len(lines) < 2:
            voices[name] = lines[0].sub(_NAME_DECORATION, "") if lines else None  # It stays on screen until the next.
        elif time and (written or tag == "P"):
            cues, start, voice = (
                tracks.setdefault(name, []),
                max(int(time.text), 0) / 1000,
                voices.get(name, voices.get("")),
            )
            if not cues or (cues[-1].start, cues[-1].voice) != (start, voice):
                cues.append(Cue(time, start, None, [], voice, (time,)))
            if tag == "P" and [line.text for line in lines] == [line.text for line in cues[-1].lines]:
                context.omit(lines, REPEAT)  # It is a frame that lasts no time at all.
            else:
                cues[-1].lines.extend(lines)
    if not tracks:
        raise no_cues_error()
    if "" in tracks and len(tracks) > 1:
        unclassed = tracks.pop("")
        next(iter(tracks.values()))[:0] = unclassed
    return tracks


def _sync_time(context: ParseContext, sync: re.Match[str]) -> Line:
    if not (time := _START.search(context.text, *sync.span("attributes"))):
        message = Message("This SYNC tag has no start time. Write it as <SYNC Start=1000>.")
        raise InputError("broken_timing", message, context.line_and_column(sync.start())[0])
    return Line(*context.line_and_column(time.start(1)), time[1])


def _choose_track(context: ParseContext, tracks: Tracks) -> str:
    """Return the class to score: the one that the user chose, or else the Korean one.

    A class can have any name. The style sheet declares its language, but that is often left over from a template.
    """
    names = list(tracks)
    if len(names) == 1:
        return names[0]
    declared = {name.upper(): language.upper() for name, language in _DECLARATION.findall(context.text)}

    def in_language(wanted: str) -> list[str]:
        prefixes = _KOREAN if wanted.startswith(_KOREAN) else (wanted[:2],)
        return [name for name in names if declared.get(name, name).startswith(prefixes)]

    if wanted := (context.options.subtitle_language or "").upper():
        matching = [name for name in names if wanted in (name, declared.get(name))] or in_language(wanted)
        return choose_language(context, names, matching if len(matching) == 1 else ())
    korean = [name for name in names if _is_in_hangul(tracks[name])]
    declared_korean = [name for name in in_language("KO") if name in korean or not korean]
    return choose_language(context, names, declared_korean or korean or names)


def _is_in_hangul(cues: list[Cue]) -> bool:
    lines = [line.text for cue in cues for line in cue.lines]
    return sum(_HANGUL.search(text) is not None for text in lines) * 2 > len(lines)
