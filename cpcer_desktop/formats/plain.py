"""Typed transcripts (`[00:01:23] 화자1: text`), prose, and the lines that Whisper prints."""

import re
from collections.abc import Sequence
from itertools import pairwise

from cpcer_desktop.formats.labels import Head, split_heads
from cpcer_desktop.formats.names import NUMBERED, is_numbered
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.formats.reading import NOTE, Line, Reading
from cpcer_desktop.formats.tables.headers import role_of
from cpcer_desktop.formats.times import TIME
from cpcer_desktop.i18n import Message

_CONSOLE_LINE = regex(rf"^\[{TIME} --?> {TIME}\]", re.MULTILINE)
_CONSOLE_LOG = regex(r"(?:(?:whisper|ggml|output)_\w+|system_info|main):|Detect(?:ed|ing) language\b")
_CONSOLE_REACH = 8000
_BARE_NAME = regex(rf"{NUMBERED}\s")


def read_typed(reading: Reading) -> str | None:
    """Returns the key of prose if no line has a label or a time."""
    first = reading.lines[0]
    if len(reading.lines) > 1 and first.text.isalpha() and role_of(first.text) == "text":
        text = Message(
            "The first line looks like a column header but is scored. If it is one, choose the format “table”."
        )
        reading.notice("header_as_text", text, first.number)
    is_typed = add_typed_lines(reading, reading.lines)
    _notice_bare_names(reading)
    return None if is_typed else "prose"


def _notice_bare_names(reading: Reading) -> None:
    """“화자1 님이” is speech, so a name that only a space sets off is no label."""
    named = [head.speech for head in split_heads(reading.opening, speakers=True) if _has_bare_name(head)]
    if reading.options.speakers and len(named) * 2 > len(reading.opening) > 1:
        text = Message("Lines start with a speaker’s name but no colon, so it is scored as speech. Write “화자1: …”.")
        reading.notice("label_without_colon", text, named[0].number)


def _has_bare_name(head: Head) -> bool:
    return head.speaker is None and _BARE_NAME.match(head.speech.text) is not None


def read_prose(reading: Reading) -> None:
    reading.add_lines(reading.lines)


def is_console(reading: Reading) -> bool:
    return _CONSOLE_LINE.search(reading.text, 0, _CONSOLE_REACH) is not None


def read_console(reading: Reading) -> None:
    reading.omit((line for line in reading.lines if _CONSOLE_LOG.match(line.text)), NOTE)
    add_typed_lines(reading, [line for line in reading.lines if not _CONSOLE_LOG.match(line.text)])


def add_typed_lines(reading: Reading, lines: Sequence[Line]) -> bool:
    """Add the lines' utterances, and say whether any had a label or a time."""
    heads = split_heads(lines, speakers=reading.options.speakers)
    restore_lone_tags(lines, heads)
    turn = Head(Line(1, 0, ""))
    speech: list[Line] = []
    for above, head in pairwise([turn, *heads]):
        if head.speaker or head.start is not None:
            reading.add_lines(speech, turn.speaker, turn.start, turn.end)
            if head.start is None and not (above.speaker or above.speech.text):  # a time on a line of its own
                head = head._replace(start=above.start, end=above.end)
            turn = head if head.speaker else head._replace(speaker=turn.speaker)
            speech = []
        if head.speech.text:
            speech.append(head.speech)
    reading.add_lines(speech, turn.speaker, turn.start, turn.end)
    notice_unlabelled(reading, heads)
    return turn.speaker is not None or turn.start is not None


def restore_lone_tags(lines: Sequence[Line], heads: list[Head]) -> None:
    """A bracket that labels no speech, such as [문 닫힘], describes something and stays as text."""
    speaking = {head.speaker for head in heads if head.speech.text}
    colon_style = any(
        head.speaker and head.speech.text and "]" not in line.text for line, head in zip(lines, heads, strict=True)
    )
    for index, (line, head) in enumerate(zip(lines, heads, strict=True)):
        if not head.speaker or head.speaker in speaking or is_numbered(head.speaker):
            continue
        if line.text.endswith(tag := f"[{head.speaker}]"):
            unfollowed = index + 1 == len(heads) or heads[index + 1].speaker is not None
            if colon_style or unfollowed:
                heads[index] = Head(line.tail(len(line.text) - len(tag)), None, head.start, head.end)


def notice_unlabelled(reading: Reading, heads: Sequence[Head]) -> None:
    first = next((head for head in heads if head.speaker or head.speech.text), None)
    if first and not first.speaker and any(head.speaker for head in heads):
        notice_unlabelled_at(reading, first.speech.number)


def notice_unlabelled_at(reading: Reading, line: int) -> None:
    if reading.options.speakers:
        text = Message(
            "The text above the first speaker label is scored as an unnamed speaker. Delete it if it is a title."
        )
        reading.notice("unlabelled_text", text, line)
