"""Read the subtitle formats with one line for each cue: SubStation Alpha (.ass, .ssa) and LRC."""

import re
from itertools import accumulate

from cpcer_desktop.formats.parse_context import HEADER, NOTE, Line, ParseContext, broken_line_error
from cpcer_desktop.formats.plain_text import report_label_as_speech
from cpcer_desktop.formats.subtitles.cues import (
    INLINE_TIME,
    REPEAT,
    Cue,
    InlineStamp,
    add_cues,
    inline_stamps,
    merge_frames,
    no_cues_error,
)
from cpcer_desktop.formats.times import CLOCK, parse_time
from cpcer_desktop.scoring.lazy_regex import regex

_ASS_SIGNATURE = regex(rf"\[(?:Script Info|Events|V4\+? Styles)\]$|Dialogue:[^,]{{1,12}},\s?{CLOCK},", re.IGNORECASE)
_SECTION = regex(r"\[([A-Za-z][\w +]{1,30})\]")
_ENTRY = regex(r"(?P<kind>Format|Dialogue|Comment|Picture|Sound|Movie|Command)\s?:|[;!]", re.IGNORECASE)
_DEFAULT_ASS_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_DRAWING = regex(r"\{(?=[^{}]*\\p[1-9])[^{}]*+\}(?:[^{]++|\{(?![^{}]*\\p0)[^{}]*+\})*+")
_OVERRIDE = regex(r"\{[^{}]*+\}")
_BREAK = regex(r"\\[Nnh]")
_KARAOKE = regex(r"\\(?:k[fo]?|K)(\d{1,7})")


def is_ass(context: ParseContext) -> bool:
    return any(_ASS_SIGNATURE.match(line.text) for line in context.opening_lines)


def read_ass(context: ParseContext) -> None:
    """Read the dialogue events of SubStation Alpha subtitles, leaving out copies on other layers."""
    fields, in_events = _DEFAULT_ASS_FIELDS, False
    cues: list[Cue] = []
    shown = set()
    for line in context.lines:
        entry = _ENTRY.match(line.text)
        kind = (entry["kind"] or ";").lower() if entry else None
        if section := _SECTION.fullmatch(line.text):
            in_events = section[1].lower() == "events"
        if entry and kind == "dialogue":
            cue = _ass_cue(context, line.tail(entry.end()), fields)
            key = cue.start, cue.end, cue.voice and cue.voice.text, cue.lines[0].text
            if key in shown:  # An outline or a shadow is often drawn as a second event.
                context.omit(cue.lines, REPEAT)
            elif cue.lines[0].text:
                shown.add(key)
                cues.append(cue)
            continue
        if in_events and entry and kind == "format":
            fields = [name.strip().lower().replace("actor", "name") for name in line.text[entry.end() :].split(",")]
        elif in_events and not (entry or section):
            raise broken_line_error(line, ", ".join(fields))
        context.omit([line], NOTE if in_events and kind not in ("format", None) else HEADER)
    add_cues(context, merge_frames(context, cues), marked_up=False)


def _ass_cue(context: ParseContext, line: Line, fields: list[str]) -> Cue:
    """Parse a dialogue event. Its text is the last field, and so may contain commas."""
    values = dict(zip(fields, line.split(",", len(fields) - 1), strict=False))
    if not values.keys() >= {"start", "end", "text"}:
        raise broken_line_error(line, ", ".join(fields))
    start, end = parse_time(values["start"].text), parse_time(values["end"].text)
    if start is None or end is None:
        raise broken_line_error(line, ", ".join(fields))
    text, voice = values["text"], values.get("name")
    speech = text.sub(_DRAWING, "").sub(_OVERRIDE, "").sub(_BREAK, " ")
    times = values["start"], values["end"]
    return Cue(
        line,
        start,
        end,
        [speech],
        voice if voice and voice.text else None,
        times,
        _karaoke_stamps(context, text, start),
    )


def _karaoke_stamps(context: ParseContext, text: Line, start: float) -> list[InlineStamp]:
    """Return a stamp for each karaoke tag, which gives the next syllable's length in hundredths of a second."""
    if not (tags := list(_KARAOKE.finditer(text.text))):
        return []
    begins, ends = context.spans(text)
    elapsed = accumulate((int(tag[1]) for tag in tags), initial=0)
    offsets = [*(begins + tag.start() for tag in tags), ends]
    return [
        InlineStamp(offset, round(start + passed / 100, 3)) for offset, passed in zip(offsets, elapsed, strict=True)
    ]


_LRC_TAG = regex(r"\[(?P<key>[A-Za-z_]{2,12}|#)\s?:(?P<value>[^\n]*)\]")
_KNOWN_KEYS = ("ti", "ar", "al", "au", "by", "lr", "length", "offset", "re", "tool", "ve", "la", "id", "#")
_LRC_TIME = regex(r"\[((\d{1,3}):([0-5]?\d)(?:[.:,](\d{1,3}))?)\]\s*+")
_ONLY_LRC = regex(r"\[\d\d:\d\d\.\d\d\d?\](?:\[\d\d:\d\d\.|.*?<\d\d:\d\d\.\d\d\d?>)")
_OFFSET = regex(r"[-+]?\d{1,9}")
_WORD_TIME = regex(rf" ?{INLINE_TIME.pattern} ?")


def is_lrc(context: ParseContext) -> bool:
    """Return whether the text is LRC with tags, repeats or word times. Simpler LRC reads the same as TXT."""
    opening = [line.text for line in context.opening_lines]
    tagged = any((tag := _LRC_TAG.fullmatch(text)) and tag["key"].lower() in _KNOWN_KEYS for text in opening)
    return any(map(_ONLY_LRC.match, opening)) or (tagged and any(_LRC_TIME.match(line.text) for line in context.lines))


def read_lrc(context: ParseContext) -> None:
    """Read LRC, which has lines such as `[01:23.45]text` under tags such as `[ti:title]`."""
    entries: list[tuple[list[re.Match[str]], list[Line]]] = []
    title: list[Line] = []
    offset_seconds = 0.0
    for line in context.lines:
        if stamps := _leading_times(line):
            entries.append((stamps, [line]))
        elif (tag := _LRC_TAG.fullmatch(line.text)) and entries and tag["key"].lower() not in _KNOWN_KEYS:
            entries[-1][1].append(line)  # Such as a second voice in [bg:…].
            report_label_as_speech(context, tag["key"], line.number)
        elif tag:
            context.omit([line], HEADER)
            if tag["key"].lower() == "offset" and _OFFSET.fullmatch(value := tag["value"].strip()):
                offset_seconds = int(value) / 1000
        else:
            (entries[-1][1] if entries else title).append(line)
    if not entries:
        raise no_cues_error()
    context.omit_title(title)
    cues: list[Cue] = []
    for stamps, lines in entries:
        cues += _lrc_cues(context, stamps, lines, offset_seconds)
    if len(cues) > len(entries):  # A line with several times is said at each of them.
        cues.sort(key=lambda cue: cue.start)
    # A time without text clears the screen, and so ends the line before it.
    ends = [None if later.lines else later.start for later in cues[1:]]
    add_cues(context, [cue._replace(end=end) for cue, end in zip(cues, [*ends, None], strict=True)], marked_up=False)


def _leading_times(line: Line) -> list[re.Match[str]]:
    stamps: list[re.Match[str]] = []
    while stamp := _LRC_TIME.match(line.text, stamps[-1].end() if stamps else 0):
        stamps.append(stamp)
    return stamps


def _lrc_cues(context: ParseContext, times: list[re.Match[str]], lines: list[Line], offset_seconds: float) -> list[Cue]:
    def shifted(seconds: float) -> float:
        return max(round(seconds - offset_seconds, 3), 0.0)

    written = [lines[0].tail(times[-1].end()), *lines[1:]]
    speech = [spoken for line in written if (spoken := line.sub(_WORD_TIME, _space_for_stamp)).text]
    starts = [int(time[2]) * 60 + float(f"{time[3]}.{time[4] or 0}") for time in times]
    stamps = [
        InlineStamp(source_offset, shifted(seconds))
        for source_offset, seconds in inline_stamps(context, written, starts[0])
    ]
    return [
        Cue(lines[0], shifted(start), None, speech, None, (lines[0].part(*time.span(1)),), () if repeat else stamps)
        for repeat, (time, start) in enumerate(zip(times, starts, strict=True))
    ]


def _space_for_stamp(stamp: re.Match[str]) -> str:
    return " " if stamp[0][0].isspace() or stamp[0][-1].isspace() else ""
