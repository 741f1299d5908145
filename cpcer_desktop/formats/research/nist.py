"""Read NIST's STM (a segment on each line) and CTM (a word on each line).

A file in either format may hold many recordings.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from cpcer_desktop.formats.parse_context import MARKER, NOTE, Line, ParseContext, broken_line_error, join_words
from cpcer_desktop.formats.research.id_lists import most_lines_fit, sample_lines
from cpcer_desktop.formats.speaker_names import is_likely_a_person
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Utterance

ALTERNATIVE = Message("Another wording of the same speech")

_SECONDS = r"-?(?:\d{1,9}(?:[.,]\d{0,20})?|\.\d{1,20})(?:e-\d\d?)?"
_SOURCE = r"(?P<recording>[^\s:：\[]++)\s++(?P<channel>[A-Za-z\d_-]{1,16}+)\s++"
_STM_LINE = regex(
    rf"{_SOURCE}(?P<speaker>\S++)\s++(?P<start>{_SECONDS})\s++(?P<end>{_SECONDS})(?:\s++<[^<>]*+>(?!\S))?(?:\s++|$)(?P<text>.*)"
)
CTM_LINE = regex(
    rf"{_SOURCE}(?P<start>{_SECONDS})\s++(?P<duration>{_SECONDS})\s++(?P<text>\S++)"
    rf"(?:\s++(?:{_SECONDS}|<?NA>?)(?:\s++[a-z-]++\s++(?P<speaker>\S++))?)?"
)
_ALTERNATION = regex(r"\S++\s++\S++\s++\*\s++\*\s++<ALT(_BEGIN|_END|)>(?:\s++\S++)?", re.IGNORECASE)
_CHANNEL = regex(r"\d\d?|[A-Z]{1,2}")
_NAMED = regex(r"[A-Za-z].*[\d_]|\d.*[A-Za-z_]")
_INITIAL = regex("[A-Z]")
_UNSCORED = "IGNORE_TIME_SEGMENT_IN_SCORING"


def _seconds(written: str) -> float:
    return float(written.replace(",", "."))


def _matching_entries(context: ParseContext, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    if not most_lines_fit(context, lambda line: pattern.fullmatch(line.text) or _ALTERNATION.fullmatch(line.text)):
        return []
    return [entry for line in sample_lines(context) if (entry := pattern.fullmatch(line.text))]


def _are_entries(entries: list[re.Match[str]], *, segments: bool = False) -> bool:
    """Return whether matching lines are really STM or CTM entries.

    A sentence can have numbers in the same positions, so two indications that a program wrote the lines are needed.
    """
    recordings = {entry["recording"] for entry in entries}
    named = all(_NAMED.search(recording[:100]) for recording in recordings)
    fractions = any(not entry["start"].isdecimal() for entry in entries)
    channels = all(_CHANNEL.fullmatch(entry["channel"]) for entry in entries)
    if not entries or named:
        return bool(entries) and (fractions or channels)
    if fractions:
        return len(recordings) < len(entries) or (channels and (len(entries) > 1 or segments))
    return segments and channels and _are_spoken_segments(entries)


def _are_spoken_segments(entries: list[re.Match[str]]) -> bool:
    """Return whether lines with whole seconds and an ordinary word as the recording have plausible STM fields."""
    if any(_seconds(entry["start"]) > _seconds(entry["end"]) for entry in entries):
        return False
    speakers = {entry["speaker"] for entry in entries}
    if all(_NAMED.search(name[:100]) or _INITIAL.fullmatch(name) or is_likely_a_person(name) for name in speakers):
        return True
    sources = {(entry["recording"], entry["channel"]) for entry in entries}
    return len(sources) < len(entries) and not (entries[0]["speaker"].isdecimal() and len(speakers) == 1)


def resembles_stm(context: ParseContext) -> bool:
    return bool(_matching_entries(context, _STM_LINE))


def resembles_ctm(context: ParseContext) -> bool:
    return bool(_matching_entries(context, CTM_LINE))


def is_stm(context: ParseContext) -> bool:
    return _are_entries(_matching_entries(context, _STM_LINE), segments=True) and not _reads_better_as_ctm(context)


def _reads_better_as_ctm(context: ParseContext) -> bool:
    """Return whether the STM lines are really CTM. A CTM whose words are all numbers matches both formats."""
    entries = [line.text for line in sample_lines(context) if _STM_LINE.fullmatch(line.text)]
    return all((entry := CTM_LINE.fullmatch(text)) and "." in entry["start"] for text in entries)


def is_ctm(context: ParseContext) -> bool:
    return _are_entries(_matching_entries(context, CTM_LINE))


def _entries(context: ParseContext, pattern: re.Pattern[str], fields: Message) -> Iterator[tuple[Line, re.Match[str]]]:
    context.omit((line for line in context.lines if line.text.startswith(";;")), NOTE)
    lines = [line for line in context.lines if not line.text.startswith(";;")]
    if pattern is CTM_LINE and "*" in context.text:
        lines = list(_first_alternatives(context, lines))
    first = next((position for position, line in enumerate(lines) if pattern.fullmatch(line.text)), 0)
    context.omit_title(lines[:first])
    for line in lines[first:]:
        if not (entry := pattern.fullmatch(line.text)):
            raise broken_line_error(line, fields)
        yield line, entry


def read_stm(context: ParseContext) -> None:
    """Read STM, recording the time ranges that it says not to score."""
    for line, entry in _entries(context, _STM_LINE, Message("recording, channel, speaker, start, end, text")):
        speech, label, *times = (line.part(*entry.span(field)) for field in ("text", "speaker", "start", "end"))
        start, end = _seconds(entry["start"]), _seconds(entry["end"])
        if speech.text.upper() == _UNSCORED:
            context.omit([line], MARKER)
            context.ignore_time_range(start, end, entry["recording"])
            message = Message(
                "A stretch is marked as not to be scored. What the other side has in that time still counts. "
                "To leave it out, score as an excerpt."
            )
            context.add_notice("unscored_stretch", message, line.number)
        else:
            context.add(
                context.make_utterance([speech], label.text, start, end, label=label, times=times), entry["recording"]
            )


def _first_alternatives(context: ParseContext, lines: list[Line]) -> Iterator[Line]:
    """Yield the lines, keeping only the first wording between <ALT_BEGIN> and <ALT_END>. `@` means no word."""
    opened: Line | None = None
    is_first = True
    for line in lines:
        if tag := _ALTERNATION.fullmatch(line.text):
            kind = tag[1].upper()
            if (kind == "_BEGIN") == (opened is not None):
                break
            opened, is_first = None if kind == "_END" else line, bool(kind)
        elif not is_first:
            context.omit([line], ALTERNATIVE)
        elif not (opened and line.text.split()[4:5] == ["@"]):
            yield line
    else:
        if opened is None:
            return
        line = opened
    message = Message("These alternatives do not lie between one <ALT_BEGIN> and one <ALT_END>.")
    raise InputError("broken_line", message, line.number)


def read_ctm(context: ParseContext) -> None:
    """Read CTM and join its words into turns. Channels are the speakers, unless the lines have a speaker field."""
    recordings: dict[str, dict[str, list[Utterance]]] = defaultdict(lambda: defaultdict(list))
    for line, entry in _entries(context, CTM_LINE, Message("recording, channel, start, duration, word")):
        recordings[entry["recording"]][entry["channel"]].append(_ctm_word(line, entry, context.offset_of(line)))
    for recording, channels in recordings.items():
        words = [
            Utterance(word.text, f"channel {channel}", *word[2:]) if len(channels) > 1 and not word.speaker else word
            for channel, channel_words in channels.items()
            for word in channel_words
        ]
        for turn in join_words(sorted(words, key=attrgetter("start"))):
            context.add(turn, recording)


def _ctm_word(line: Line, entry: re.Match[str], line_offset: int) -> Utterance:
    """Return the word on a CTM line that begins at `line_offset` in the source.

    Its places are computed directly, because there are too many words to search for each.
    """
    text, speaker, start, (first, last) = entry["text"], entry["speaker"], _seconds(entry["start"]), entry.span("text")
    end = round(start + _seconds(entry["duration"]), 6)
    places = 0, len(text), line_offset + first, line_offset + last, line.number, 0
    label = (line_offset + entry.start("speaker"), line_offset + entry.end("speaker")) if speaker else ()
    times = line_offset + entry.start("start"), line_offset + entry.end("duration")
    return Utterance(text, speaker, start, end, line.number, line.column + first, None, (), places, label, times)
