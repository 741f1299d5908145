"""Read typed transcripts (`[00:01:23] 화자1: text`), prose, and Whisper's console output."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise, repeat, takewhile

from cpcer_desktop.formats.parse_context import NOTE, Line, ParseContext
from cpcer_desktop.formats.speaker_labels import (
    SIMPLE_NAME,
    ParsedLine,
    parse_lines,
    speakers_of,
    split_at_inline_labels,
)
from cpcer_desktop.formats.speaker_names import (
    is_caption,
    is_likely_a_person,
    is_metadata_label,
    is_numbered_speaker,
    is_surely_a_person,
    is_topic,
    resembles_a_person,
)
from cpcer_desktop.formats.tables.headers import header_role
from cpcer_desktop.formats.times import CLOCK, TIME
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import utterances_from_columns

_SIMPLE_LINE = regex(
    rf"^(?:\[(?P<time>(?:(?P<hours>\d\d?):)?(?P<minutes>\d\d?):(?P<seconds>\d\d(?:\.\d{{1,3}})?))\] )?{SIMPLE_NAME}: "
    r"(?![\[(［（【<]\s?\d|\d+[:：]\d)(?P<text>\S(?:.*\S)?) *$",
    re.MULTILINE,
)
_LABEL_SIGN = regex(r"[:：\[(]")


def add_simple_lines(context: ParseContext) -> bool:
    """Add the utterances and return `True` if every line is `화자1: text`, with or without a leading time.

    This is a fast path for the commonest transcript, three times as fast as the general one.
    If a line differs or a name is doubtful, nothing is added.
    """
    if not context.options.speakers or not all(_SIMPLE_LINE.match(line.text) for line in context.opening_lines):
        return False
    matches = list(_SIMPLE_LINE.finditer(context.text))
    names = [line["name"] for line in matches]
    if len(matches) < len(context.lines) or not all(_is_sure_speaker(*named) for named in Counter(names).items()):
        return False
    texts = [line["text"] for line in matches]
    doubtful = [line for line, text in zip(context.lines, texts, strict=True) if _LABEL_SIGN.search(text)]
    if len(split_at_inline_labels(doubtful)) > len(doubtful):
        return False
    numbers = [line.number for line in context.lines]
    spans = [line.span("text") for line in matches]
    utterances = utterances_from_columns(
        texts,
        names,
        [_start_seconds(line) if line["time"] else None for line in matches],
        repeat(None),
        numbers,
        [start - line.start() for line, (start, _) in zip(matches, spans, strict=True)],
        repeat(None),
        repeat(()),
        [(0, end - start, start, end, number, 0) for (start, end), number in zip(spans, numbers, strict=True)],
        [line.span("name") for line in matches],
        [line.span("time") if line["time"] else () for line in matches],
    )
    context.extend(utterances)
    return True


def _is_sure_speaker(name: str, count: int) -> bool:
    return is_numbered_speaker(name) or (count > 1 and not is_caption(name))


def _start_seconds(line: re.Match[str]) -> float:
    return round(int(line["hours"] or 0) * 3600 + int(line["minutes"]) * 60 + float(line["seconds"]), 6)


_CONSOLE_LINE = regex(rf"^\[{TIME} --?> {TIME}\]", re.MULTILINE)
_CONSOLE_LOG = regex(r"(?:(?:whisper|ggml|output)_\w+|system_info|main):|Detect(?:ed|ing) language\b")
_CONSOLE_SEARCH_CHARACTERS = 8000
_COVER_LINES = 16
_MAX_TITLE_LINES = 5
_LINES_PER_DOUBTFUL_LABEL, _LONGEST_SHORT_TURN = 4, 200
_ADDRESS = (
    r"(?:(?:https?|ftp)://(?:[가-힣]++\.)?|www\.|(?=(?:[a-z\d-]++\.)++(?:com|net|org|kr|be|io|ly|tv)/\w))"
    r"[!-.0-~]++(?:/\S*+)?"
)
_LINK_ALONE = regex(
    rf"(?:[-•*※▶] ?|\[{CLOCK}\] ?)?(?:(?:링크|출처|영상|link) ?: ?|!\[[^\[\]]*+\])?(?:[<(\[]?{_ADDRESS}\s*+)++",
    re.IGNORECASE,
)

LINK = Message("Link")


def read_typed(context: ParseContext) -> str | None:
    """Read a typed transcript. Return the format key `prose` if no line has a label or a time."""
    first = context.lines[0]
    if len(context.lines) > 1 and first.text.isalpha() and header_role(first.text) == "text":
        message = Message(
            "The first line looks like a column header but is scored. If it is one, choose the format “table”."
        )
        context.add_notice("header_as_text", message, first.number)
    return None if add_simple_lines(context) or add_typed_lines(context, context.lines) else "prose"


def read_prose(context: ParseContext) -> None:
    """Read the whole text as one utterance without a speaker."""
    context.add_lines(without_links(context, context.lines))


def without_links(context: ParseContext, lines: Sequence[Line]) -> list[Line]:
    """Leave out the lines that are only a link, which nobody says, and return the other lines."""
    links = {
        line for line in lines if ("/" in line.text or "ww." in line.text.lower()) and _LINK_ALONE.fullmatch(line.text)
    }
    context.omit(links, LINK)
    return [line for line in lines if line not in links] if links else list(lines)


def is_whisper_console(context: ParseContext) -> bool:
    return _CONSOLE_LINE.search(context.text, 0, _CONSOLE_SEARCH_CHARACTERS) is not None


def read_whisper_console(context: ParseContext) -> None:
    """Read the lines that Whisper prints, leaving out its log messages."""
    context.omit((line for line in context.lines if _CONSOLE_LOG.match(line.text)), NOTE)
    add_typed_lines(context, [line for line in context.lines if not _CONSOLE_LOG.match(line.text)])


def add_typed_lines(context: ParseContext, lines: Sequence[Line], known_names: Collection[str] = ()) -> bool:
    """Add the utterances of typed lines, and return whether any line had a label or a time."""
    speakers = context.options.speakers
    lines = without_links(context, lines)
    lines = split_at_inline_labels(lines) if speakers else lines
    if cover_length := _cover_length(lines if speakers else ()):
        context.omit_title(lines[:cover_length])
        lines = lines[cover_length:]
    parsed_lines = parse_lines(lines, speakers=speakers, known_names=known_names)
    restore_lone_tags(lines, parsed_lines)
    turn = ParsedLine(Line(1, 0, ""))
    turns: list[tuple[ParsedLine, list[Line]]] = [(turn, [])]
    for (above, parsed), speaker in zip(pairwise([turn, *parsed_lines]), speakers_of(parsed_lines), strict=True):
        if parsed.speaker or parsed.start is not None or parsed.is_unnamed_turn or speaker != turn.speaker:
            is_below_a_time = above.time and not (above.speaker or above.speech.text)
            if parsed.start is None and (
                is_below_a_time or not parsed.label or above.speech.number == parsed.speech.number
            ):
                parsed = parsed._replace(start=turn.start, end=turn.end)
            turn = parsed if parsed.speaker else parsed._replace(speaker=speaker)
            turns.append((turn, []))
        if parsed.speech.text:
            turns[-1][1].append(parsed.speech)
    for turn, speech in turns:
        context.add_lines(
            speech, turn.speaker, turn.start, turn.end, label=turn.label, times=[turn.time] if turn.time else ()
        )
    report_label_problems(context, parsed_lines)
    if not known_names and not any(line.text.startswith(("-", "//")) for line in lines):
        report_lone_label(context, parsed_lines)
    return len(turns) > 1


def _cover_length(lines: Sequence[Line]) -> int:
    """Return the number of lines up to the last field, such as “일시: …”, above the first turn."""
    keys = [
        parsed.speaker or parsed.rejected_label or "" for parsed in parse_lines(lines[:_COVER_LINES], speakers=True)
    ]
    fields = [index for index, key in enumerate(keys) if is_metadata_label(key)]
    if not fields:
        return 0
    counts = Counter(parsed.speaker for parsed in parse_lines(lines, speakers=True) if parsed.speaker)
    turns = (
        index for index, key in enumerate(keys) if counts[key] > 1 or (is_likely_a_person(key) and index not in fields)
    )
    first_turn = next(turns, len(keys))
    length = max((index + 1 for index in fields if index < first_turn), default=0)
    return length if length < len(lines) else 0


def restore_lone_tags(lines: Sequence[Line], parsed_lines: list[ParsedLine]) -> None:
    """Turn a bracketed label that has no speech, such as [문 닫힘], back into text. The list is changed."""
    if all(parsed.speech.text for parsed in parsed_lines):
        return
    speaking = {parsed.speaker for parsed in parsed_lines if parsed.speech.text}
    colon_style = any(
        parsed.speaker and parsed.speech.text and "]" not in line.text
        for line, parsed in zip(lines, parsed_lines, strict=True)
    )
    for index, (line, parsed) in enumerate(zip(lines, parsed_lines, strict=True)):
        if not parsed.speaker or parsed.speaker in speaking or is_numbered_speaker(parsed.speaker):
            continue
        if line.text.endswith(tag := f"[{parsed.speaker}]"):
            unfollowed = index + 1 == len(parsed_lines) or parsed_lines[index + 1].speaker is not None
            if colon_style or unfollowed:
                parsed_lines[index] = ParsedLine(
                    line.tail(len(line.text) - len(tag)), None, parsed.start, parsed.end, None, parsed.time
                )


def report_label_problems(context: ParseContext, parsed_lines: Sequence[ParsedLine]) -> None:
    """Add notices for speech above the first label, and for a label that was kept as speech."""
    if any(parsed.speaker for parsed in parsed_lines):
        above = takewhile(lambda parsed: not (parsed.speaker or parsed.is_unnamed_turn), parsed_lines)
        report_unlabelled_text(context, [parsed.speech for parsed in above if parsed.speech.text])
    if parsed := next((parsed for parsed in parsed_lines if parsed.rejected_label), None):
        report_label_as_speech(context, parsed.rejected_label or "", parsed.speech.number)


def report_lone_label(context: ParseContext, parsed_lines: Sequence[ParsedLine]) -> None:
    """Add a notice if no label recurs or names a person, so that the text may be a monologue with colons in it."""
    labelled = [parsed for parsed in parsed_lines if parsed.speaker]
    names = {parsed.speaker or "" for parsed in labelled}
    if not names or len(names) < len(labelled) or any(map(is_surely_a_person, names)):
        return
    first = labelled[0]
    if len(names) == 1:
        is_monologue = (
            sum(bool(parsed.speech.text) for parsed in parsed_lines) > 1 or len(first.speech.text) > _LONGEST_SHORT_TURN
        )
    else:
        has_long_turns = len(parsed_lines) >= _LINES_PER_DOUBTFUL_LABEL * len(names)
        is_monologue = has_long_turns and not any(map(resembles_a_person, names))
    if is_monologue or is_topic(first.speaker or ""):
        message = Message(
            "“{label}” labels only one line, but was read as the speaker of what follows. "
            "If it was said, read this text without speakers.",
            label=first.speaker,
        )
        context.add_notice("sentence_label", message, first.speech.number)


def report_label_as_speech(context: ParseContext, label: str, line: int) -> None:
    """Add the notice that a label does not look like a name and is scored as speech."""
    if context.options.speakers:
        message = Message("“{label}” does not look like a speaker’s name, so it is scored as speech.", label=label)
        context.add_notice("label_as_speech", message, line)


def report_unlabelled_text(context: ParseContext, lines: Sequence[Line]) -> None:
    """Add a notice if there are lines above the first label. Only a few lines can be a title that should be deleted."""
    if context.options.speakers and lines:
        message = Message(
            "The text above the first speaker label is scored as an unnamed speaker. Delete it if it is a title."
        )
        if len(lines) > _MAX_TITLE_LINES:
            message = Message(
                "The {count:,} lines above the first speaker label are scored as an unnamed speaker. "
                "Add a label if you know who speaks.",
                count=len(lines),
            )
        context.add_notice("unlabelled_text", message, lines[0].number)
