"""Read text in which each turn stands under a heading with a name and a time.

CLOVA Note, Samsung Voice Recorder, A. and Teams export this layout, each with a header and footer of its own.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cpcer_desktop.formats.parse_context import FOOTER, HEADER, NOTE, Line, ParseContext
from cpcer_desktop.formats.plain_text import add_typed_lines, report_unlabelled_text, without_links
from cpcer_desktop.formats.speaker_labels import has_speaker_label, has_turns, parse_lines
from cpcer_desktop.formats.speaker_names import could_be_name, is_likely_a_person, is_numbered_speaker
from cpcer_desktop.formats.times import CLOCK, parse_time
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError

_HEADING = regex(
    rf"(?P<name>[^\s:：\[][^:：\t]{{0,79}}?)(?:(?P<gap>\s++)(?P<time>{CLOCK})|\s*+[(\[](?P<bracketed>{CLOCK})[)\]])"
)
_MAX_HEADING_LENGTH = 120
_CALL_PARTIES = ("나", "상대방")
_MAX_FIRST_TURN_START_SECONDS = 60


class TurnHeading(NamedTuple):
    """A line with only a name and a time, which stands above a turn's speech."""

    position: int
    """The index of the heading among the lines."""
    name: str
    start: float
    gap: str
    """The white space or the bracket before the time, which differs from app to app."""
    time: Line


def parse_heading(line: Line, position: int = 0) -> TurnHeading | None:
    """Return a line as a turn heading, or `None` if it is not a name followed by a time."""
    if len(line.text) > _MAX_HEADING_LENGTH or not (line.text[-1].isdigit() or line.text[-1] in ")]"):
        return None
    match = _HEADING.fullmatch(line.text)
    if not match or not any(map(str.isalnum, match["name"])):
        return None
    time = line.part(*match.span("time" if match["time"] else "bracketed"))
    return TurnHeading(position, match["name"], parse_time(time.text) or 0.0, match["gap"] or "(", time)


def find_headings(lines: Sequence[Line]) -> list[TurnHeading]:
    """Return the turn headings among the lines.

    Speech can end in a time too, so a doubtful heading must agree with the others in its layout and its order in time.
    """
    candidates = [heading for position, line in enumerate(lines) if (heading := parse_heading(line, position))]
    counts = Counter(heading.name for heading in candidates)
    after_blank_line = {
        candidate.position
        for candidate in candidates
        if candidate.position == 0 or lines[candidate.position - 1].number + 1 < lines[candidate.position].number
    }
    positions = {heading.position for heading in candidates}
    openers = {heading.name for heading in candidates if heading.position - 1 not in positions}
    blank_lines_used = len(after_blank_line) > 0.7 * len(candidates)
    bracketed = sum(heading.gap == "(" for heading in candidates) * 2 > len(candidates)

    def is_sure(heading: TurnHeading) -> bool:
        if is_numbered_speaker(heading.name) or heading.name in _CALL_PARTIES or len(heading.gap) > 1:
            return True
        return counts[heading.name] > 1 and is_plausible(heading) and heading.position in after_blank_line

    def is_plausible(heading: TurnHeading) -> bool:
        return could_be_name(heading.name) and (heading.gap == "(") == bracketed

    sure = list(map(is_sure, candidates))
    latest = [math.inf] * (len(candidates) + 1)
    for index in reversed(range(len(candidates))):
        latest[index] = candidates[index].start if sure[index] else latest[index + 1]
    headings: list[TurnHeading] = []
    for index, heading in enumerate(candidates):
        in_order = (headings[-1].start if headings else 0) <= heading.start <= latest[index]
        follows_heading = bool(headings) and headings[-1].position + 1 == heading.position
        is_separated = heading.position in after_blank_line or not (blank_lines_used or follows_heading) or not headings
        has_speech = heading.position + 1 < len(lines)
        known = counts[heading.name] > 1 and heading.name in openers
        if sure[index] or (is_plausible(heading) and in_order and has_speech and (is_separated or known)):
            headings.append(heading)
    return headings


def add_headed_turns(context: ParseContext, lines: Sequence[Line], headings: list[TurnHeading]) -> None:
    """Add the speech under each heading as a turn. Text above the first heading has no speaker."""
    context.add_lines(above := without_links(context, lines[: headings[0].position]))
    report_unlabelled_text(context, above)
    for heading, end in zip(headings, [*(heading.position for heading in headings[1:]), len(lines)], strict=True):
        label = lines[heading.position].part(0, len(heading.name))
        speech = without_links(context, lines[heading.position + 1 : end])
        context.add_lines(speech, heading.name, heading.start, label=label, times=[heading.time])


def has_turn_headings(context: ParseContext) -> bool:
    """Return whether the text consists of turns under headings, unlike a timetable or a typed transcript."""
    if not any(map(parse_heading, context.opening_lines)):
        return False
    lines = context.lines
    headings = find_headings(lines)
    if not headings or headings[0].position >= len(context.opening_lines):
        return False
    positions = {heading.position for heading in headings}
    speech = [line for position, line in enumerate(lines) if position not in positions]
    if has_turns(speech) and sum(map(has_speaker_label, speech)) >= len(headings):
        return False
    if sum(position + 1 not in positions and position + 1 < len(lines) for position in positions) * 2 <= len(positions):
        return False
    names = [heading.name for heading in headings]
    if any(is_numbered_speaker(name) or name == "상대방" for name in names):
        return True
    rising = all(earlier.start <= later.start for earlier, later in pairwise(headings))
    early = headings[0].start < _MAX_FIRST_TURN_START_SECONDS
    if len(names) == 1:
        return early and headings[0].position == 0 and is_likely_a_person(names[0])
    return rising and (early or len(set(names)) * 3 <= len(names) * 2)


def resembles_headed_turns(context: ParseContext) -> bool:
    return any(map(parse_heading, context.opening_lines)) and len(find_headings(context.lines)) > 1


SUMMARY = Message("Summary")

_CLOVA_FOOTER = regex(r"(?:https?://)?clovanote\.naver\.com/?")
_CLOVA_DATE = regex(
    r"\d{4}\.\s?\d\d?\.\s?\d\d?\.?\s+\(?(?:[월화수목금토일](?:요일)?|[A-Z][a-z]{2})\)?\s+(?:(?:오[전후]|[AP]M)\s*)?\d\d?:\d\d"
    r"(?:\s?[AP]M)?(?P<length>\s*[・·•∙･?]\s*(?:\d+\s?(?:시간|분|초|[a-z]+)\s*)*)?"
)
_SAMSUNG_HEADER = regex(r"AI로\s+생성된\s+콘텐츠입니다\.?")
_ADOT_HEADER = regex(r"에이닷(?:\s+전화)?|.*님과의\s+통화")
_ADOT_SUMMARY = regex(r"\[통화\s?요약\]")
_ADOT_SPEECH = regex(r"\[녹음\s?내용\]")
_TEAMS_EVENT = regex(r".{1,80}\s(?:started|stopped) transcription")
_TEAMS_KOREAN_EVENT = regex(r".{1,80}(?:기록|전사|받아쓰기)[을를]?\s?(?:시작|중지)(?:됨|함|했습니다\.?)?")
_TITLE_LINES = 4
_MAX_OWNER_LENGTH = 30
_MAX_LONE_TURN_START_SECONDS = 600
"""A lone heading with a later time, such as “점심 12:30”, is more likely to be speech."""


def _index_of_match(lines: list[Line], pattern: re.Pattern[str]) -> int | None:
    return next((position for position, line in enumerate(lines) if pattern.fullmatch(line.text)), None)


def _add_export_body(context: ParseContext, lines: list[Line]) -> None:
    """Add the body of an export, which may have turn headings, typed labels, or neither names nor times."""
    headings = find_headings(lines)
    names = [heading.name for heading in headings]
    parsed_lines = parse_lines(lines, speakers=True) if not headings or headings[0].position else []
    first = headings[0] if headings and headings[0].position < _TITLE_LINES else None
    opens_with_heading = first and (len(names) > 1 or first.gap != " " or first.start < _MAX_LONE_TURN_START_SECONDS)
    if opens_with_heading or any(map(is_numbered_speaker, names)) or len(set(names)) < len(names):
        add_headed_turns(context, lines, headings)
    elif parsed_lines and (
        not parsed_lines[0].speech.text
        or (parsed_lines[0].speaker and len({parsed.speaker for parsed in parsed_lines} - {None}) > 1)
    ):
        add_typed_lines(context, lines)
    else:
        for line in without_links(context, lines):
            context.add_lines([line])


def _omit_header(context: ParseContext, lines: list[Line]) -> list[Line]:
    """Leave out the few lines above the first heading, and return the remaining lines."""
    headings = find_headings(lines)
    first = headings[0].position if headings and headings[0].position <= _TITLE_LINES else 0
    context.omit(lines[:first], HEADER)
    return lines[first:]


def is_clova_note(context: ParseContext) -> bool:
    if _CLOVA_FOOTER.fullmatch(context.lines[-1].text) and _clova_date_index(context.lines) is not None:
        return True
    date = _clova_date_index(context.lines)
    if date is not None and (match := _CLOVA_DATE.fullmatch(context.lines[date].text)) and match["length"]:
        return True
    has_signature = date is not None or _CLOVA_FOOTER.fullmatch(context.lines[-1].text) is not None
    if has_signature and any(
        parse_heading(line) for line in context.opening_lines if not _CLOVA_DATE.fullmatch(line.text)
    ):
        return has_turn_headings(context)
    return _ends_with_clova_footer(context.lines) and not has_speaker_label(context.lines[0])


def _ends_with_clova_footer(lines: list[Line]) -> bool:
    return len(lines) > 1 and bool(_CLOVA_FOOTER.fullmatch(lines[-1].text)) and lines[-2].number + 1 < lines[-1].number


def _clova_date_index(lines: list[Line]) -> int | None:
    return _index_of_match(lines[:_TITLE_LINES], _CLOVA_DATE)


def read_clova_note(context: ParseContext) -> None:
    """Read a CLOVA Note export, leaving out its title, date, owner and footer."""
    lines = context.lines
    context.omit((line for line in lines if _CLOVA_FOOTER.fullmatch(line.text)), FOOTER)
    lines = [line for line in lines if not _CLOVA_FOOTER.fullmatch(line.text)]
    if (date := _clova_date_index(lines)) is not None:
        length = date + 1 + _has_owner_line(lines, date)
        context.omit(lines[:length], HEADER)
        lines = lines[length:]
    _add_export_body(context, lines)


def _has_owner_line(lines: list[Line], date: int) -> bool:
    """Return whether the line below the date names the note's owner: it is as near the date as the title is."""
    if date + 1 == len(lines):
        return False
    owner = lines[date + 1]
    spacing = lines[date].number - lines[date - 1].number if date else 1
    if owner.number - lines[date].number > spacing or parse_heading(owner):
        return False
    return len(owner.text) <= _MAX_OWNER_LENGTH or any(map(parse_heading, lines[date + 2 : date + 3]))


def is_samsung(context: ParseContext) -> bool:
    if _index_of_match(context.lines[:_TITLE_LINES], _SAMSUNG_HEADER) is None:
        headings = filter(None, map(parse_heading, context.lines[:2]))
        return any(
            heading.gap == "(" and heading.name.startswith("발화자") for heading in headings
        ) and has_turn_headings(context)
    return bool(_SAMSUNG_HEADER.fullmatch(context.lines[0].text)) or any(map(parse_heading, context.opening_lines))


def read_samsung(context: ParseContext) -> None:
    """Read a Samsung Voice Recorder export, leaving out its header."""
    lines = _omit_header(context, context.lines)
    if _SAMSUNG_HEADER.fullmatch(lines[0].text):  # No turn shows where the title ends, so it stays.
        context.omit(lines[:1], HEADER)
        lines = lines[1:]
        message = Message(
            "No turn headings were found, so the recording’s title may be scored. Delete it if it is there."
        )
        context.add_notice("unlabelled_text", message, lines[0].number if lines else None)
    _add_export_body(context, lines)


def is_adot(context: ParseContext) -> bool:
    """Return whether the text is a call that was exported by the app A. (에이닷)."""
    if "[녹음" not in context.text and "[통화" not in context.text:
        return False
    lines = context.lines
    has_header = _index_of_match(lines[:_TITLE_LINES], _ADOT_HEADER) is not None
    if (speech := _index_of_match(lines, _ADOT_SPEECH)) is None:
        return has_header and _index_of_match(lines, _ADOT_SUMMARY) is not None
    return has_header or (
        any(map(parse_heading, lines[speech + 1 : speech + 2])) and not has_turns(lines[:speech], share=0.5)
    )


def read_adot(context: ParseContext) -> None:
    """Read a call that was exported by A. (에이닷), leaving out its header and summary."""
    lines = context.lines
    if (speech := _index_of_match(lines, _ADOT_SPEECH)) is None:
        message = Message(
            "This call export has no “[녹음 내용]” part. Export it again with the conversation, not only the summary."
        )
        raise InputError("summary_only", message)
    summary = _index_of_match(lines, _ADOT_SUMMARY)
    summary = len(lines) if summary is None else summary
    context.omit([*lines[: min(summary, speech)], lines[speech]], HEADER)
    context.omit(lines[summary : speech if summary < speech else None], SUMMARY)
    _add_export_body(context, lines[speech + 1 : summary if summary > speech else None])


def is_teams(context: ParseContext) -> bool:
    opening = context.opening_lines
    has_event = any(
        _TEAMS_EVENT.fullmatch(line.text) or _TEAMS_KOREAN_EVENT.fullmatch(line.text) for line in opening[:_TITLE_LINES]
    )
    headings = [heading for heading in map(parse_heading, opening) if heading]
    return bool(headings) and (
        has_event or (any(heading.gap == "   " for heading in headings) and has_turn_headings(context))
    )


def read_teams(context: ParseContext) -> None:
    """Read a Teams transcript, leaving out its header and the lines that start and stop transcription."""
    lines = context.lines
    events = {line for line in lines if _TEAMS_EVENT.fullmatch(line.text)}
    started = [line for line in lines[:_TITLE_LINES] if line in events or _TEAMS_KOREAN_EVENT.fullmatch(line.text)]
    if started and _TEAMS_KOREAN_EVENT.fullmatch(lines[-1].text):
        events.add(lines[-1])
    if started and not any(heading.gap == "   " for heading in find_headings(lines[: lines.index(started[0])])):
        length = lines.index(started[0]) + 1
        context.omit(lines[:length], HEADER)
    else:
        first = next((heading.position for heading in find_headings(lines) if len(heading.gap) > 1), 0)
        length = first if first <= _TITLE_LINES else 0
        context.omit_title(lines[:length])
    context.omit((line for line in lines[length:] if line in events), NOTE)
    _add_export_body(context, [line for line in lines[length:] if line not in events])


def read_headed_turns(context: ParseContext) -> str | None:
    """Read turns under headings. Return CLOVA Note's format key if the speakers are named as it names them."""
    if not (headings := find_headings(context.lines)):
        raise InputError("no_headings", Message("No line with a name and a time was found. Choose another format."))
    add_headed_turns(context, context.lines, headings)
    return "clova_note" if headings[0].name.startswith("참석자") else None
