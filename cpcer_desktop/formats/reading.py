"""One input being read: what every reader looks at, and where it puts what it finds."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from cpcer_desktop.core.problems import Notice
from cpcer_desktop.core.transcript import Transcript, Utterance
from cpcer_desktop.formats.document import Document, Omission, ReadOptions, Source
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.i18n import Message

HEADER = Message("Header")
FOOTER = Message("Footer")
NOTE = Message("Note")
MARKER = Message("Marker")

_WHISPER_MARKER = regex(r"\s?\[(?:SPEAKER_TURN|BLANK_AUDIO)\]")
_INVISIBLE = str.maketrans("\xa0", " ", "\u200b\u200e\u200f\u2060")
_OPENING_LINES = 12


class Line(NamedTuple):
    """Trimmed text, and the line (from 1) and column (from 0) at which it begins."""

    number: int
    column: int
    text: str

    def tail(self, start: int) -> "Line":
        rest = self.text[start:].lstrip()
        return Line(self.number, self.column + len(self.text) - len(rest), rest)


def split_lines(lines: Iterable[str], first: int = 1) -> list[Line]:
    return [
        Line(number, line.find(text[0]), text) for number, line in enumerate(lines, first) if (text := line.strip())
    ]


class Reading:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source = source
        self.text = source.text
        self.options = options
        self.columns: tuple[str, ...] = ()
        self.subtitle_languages: tuple[str, ...] = ()
        self.recording: str | None = None
        """Where utterances go that name no recording of their own."""
        self._recordings: dict[str | None, list[Utterance]] = {}
        self._omitted = list(source.omitted)
        self._notices = {notice.code: notice for notice in source.notices}

    @cached_property
    def lines(self) -> list[Line]:
        """The lines that are not blank. A gap in their numbers is a blank line."""
        return split_lines(self.text.split("\n"))

    @property
    def opening(self) -> list[Line]:
        """The first lines, where a format's signature is looked for."""
        return self.lines[:_OPENING_LINES]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def place(self, offset: int) -> tuple[int, int]:
        """The line and column of a character of the text."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1]

    def add(self, utterance: Utterance, recording: str | None = None) -> None:
        """Keep an utterance, unless it has neither text nor an id. Its recording exists either way."""
        utterances = self._recordings.setdefault(recording or self.recording, [])
        text = (
            self.without(_WHISPER_MARKER, utterance.text, utterance.line) if "_" in utterance.text else utterance.text
        )
        text = text.replace("\n", " ").strip()
        if text or utterance.id is not None:
            name = utterance.speaker if self.options.speakers else None
            speaker = name and name.translate(_INVISIBLE).strip()
            utterances.append(Utterance(text, speaker or None, *utterance[2:]))

    def add_lines(
        self, lines: list[Line], speaker: str | None = None, start: float | None = None, end: float | None = None
    ) -> None:
        if lines := [line for line in lines if line.text]:
            text = " ".join([line.text for line in lines])
            self.add(Utterance(text, speaker, start, end, lines[0].number, lines[0].column))

    def omit(self, lines: Iterable[Line], reason: Message) -> None:
        self._omitted.extend(Omission(line.number, reason, line.text) for line in lines)

    def omit_title(self, lines: list[Line]) -> None:
        """Leave out what stands above a format's first entry. No format says that it is a title, so tell the user."""
        if lines:
            self.omit(lines, HEADER)
            text = Message("The text above the first entry was taken for a title and is not scored.")
            self.notice("title_left_out", text, lines[0].number)

    def without(self, marker: re.Pattern[str], text: str, line: int) -> str:
        """The text without the markers that a program put into it, which are listed as left out."""
        self.omit((Line(line, 0, found.strip()) for found in marker.findall(text)), MARKER)
        return marker.sub("", text)

    def notice(self, code: str, text: Message, line: int | None = None) -> None:
        """Raise a notice; of several with one code, the first stands for all."""
        self._notices.setdefault(code, Notice(code, text, line))

    def notice_unreadable_time(self, written: str, line: int) -> None:
        text = Message("“{time}” cannot be read as a time and was ignored.", time=written[:40])
        self.notice("unreadable_time", text, line)

    def notice_unnamed(self, utterances: list[Utterance]) -> None:
        spoken = [utterance for utterance in utterances if utterance.text]
        unnamed = [utterance for utterance in spoken if not utterance.speaker]
        if self.options.speakers and 0 < len(unnamed) < len(spoken):
            text = Message(
                "Some utterances have no speaker ({count:,} of {total:,}) and are scored as one unnamed speaker.",
                count=len(unnamed),
                total=len(spoken),
            )
            self.notice("missing_speakers", text, unnamed[0].line)

    def document(self, format: str) -> Document:
        recordings = self._recordings or {None: []}
        for utterances in recordings.values():
            self._check_ids(utterances)
        notices = tuple(self._notices.values())
        return Document(
            format,
            tuple(Transcript(tuple(utterances), id, notices) for id, utterances in recordings.items()),
            self.source.encoding,
            self.source.container,
            tuple(sorted(self._omitted, key=lambda omission: omission.line or 0)),
            self.columns,
            self.subtitle_languages,
        )

    def _check_ids(self, utterances: list[Utterance]) -> None:
        seen: Counter[str] = Counter()
        for utterance in utterances:
            if utterance.id is not None:
                seen[key := utterance.id.casefold()] += 1
                if seen[key] > 1:
                    text = Message(
                        "The utterance id “{id}” occurs more than once. Every copy is scored.", id=utterance.id
                    )
                    self.notice("duplicate_ids", text, utterance.line)
