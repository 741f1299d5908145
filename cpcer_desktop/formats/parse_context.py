"""Provide what all readers share: lines that know their positions, and a collector for the results.

The module also joins single words into turns, for formats that list one word at a time.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, repeat
from operator import add, attrgetter
from typing import NamedTuple

from cpcer_desktop.formats.document import Document, Escaping, Omission, ReadOptions, Source
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError, Notice
from cpcer_desktop.scoring.transcript import (
    Places,
    Spans,
    Transcript,
    Utterance,
    concatenate,
    each_place,
    place_at,
    shift_places,
    slice_places,
    source_range,
    word_times_from_rows,
)

_new_tuple = tuple.__new__  # several times faster than Line(…)


class Line(NamedTuple):
    """Trimmed text, with the line (from 1) and column (from 0) at which it begins in the source."""

    number: int
    column: int
    text: str
    places: Places = ()
    """Maps the text to columns of the line. It is set only once something was removed or decoded."""

    def tail(self, start: int) -> "Line":
        """Return the text from `start` on, trimmed."""
        if self.places:
            return self.part(start, len(self.text))
        rest = self.text[start:].lstrip()
        return Line(self.number, self.column + len(self.text) - len(rest), rest)

    def part(self, start: int, end: int) -> "Line":
        """Return `text[start:end]`, trimmed. The span (-1, -1) of an unmatched group gives an empty line."""
        piece = self.text[start:end]
        text = piece.strip()
        start = max(start, 0) + piece.find(text)
        if not self.places:
            return _new_tuple(Line, (self.number, self.column + start, text, ()))
        places = slice_places(self.places, start, start + len(text))
        return Line(self.number, place_at(places or self.places, 0 if places else start).start, text, places)

    def split(self, separator: str, max_splits: int) -> "list[Line]":
        """Return the trimmed cells between the occurrences of a separator of one character."""
        cells = self.text.split(separator, max_splits)
        starts = accumulate((len(cell) + 1 for cell in cells), initial=0)
        return [self.part(start, start + len(cell)) for start, cell in zip(starts, cells, strict=False)]

    def sub(self, pattern: re.Pattern[str], replacement: str | Callable[[re.Match[str]], str]) -> "Line":
        """Replace matches as `pattern.sub` does and trim the result, keeping each character's source position.

        A string replacement is taken literally.
        """
        if not pattern.search(self.text):
            return self
        old_places = self.places or (0, len(self.text), self.column, self.column + len(self.text), self.number, 0)
        pieces: list[str] = []
        places: list[int] = []
        position = length = 0
        for match in pattern.finditer(self.text):
            new = replacement if isinstance(replacement, str) else replacement(match)
            places += shift_places(slice_places(old_places, position, match.start()), length)
            length += match.start() - position
            if new and (replaced_places := slice_places(old_places, *match.span())):
                places += length, len(new), *source_range(replaced_places), self.number, 0
            length += len(new)
            pieces += self.text[position : match.start()], new
            position = match.end()
        places += shift_places(slice_places(old_places, position, len(self.text)), length)
        text = "".join([*pieces, self.text[position:]])
        return Line(self.number, self.column, text, tuple(places)).part(0, len(text))


def numbered_lines(lines: Iterable[str], first: int = 1) -> list[Line]:
    """Return the non-blank lines, trimmed and numbered from `first`."""
    return [
        _new_tuple(Line, (number, 0 if text is line else line.find(text[0]), text, ()))
        for number, line in enumerate(lines, first)
        if (text := line.strip())
    ]


def broken_line_error(line: Line, fields: Message | str) -> InputError:
    message = Message("This line does not have the fields of its format: {fields}.", fields=fields)
    return InputError("broken_line", message, line.number)


DOUBLED_QUOTE = regex('""')
HEADER = Message("Header")
FOOTER = Message("Footer")
NOTE = Message("Note")
MARKER = Message("Marker")
PAGE_HEADER = Message("Page header")
WRAPPED_WORDS = Message(
    "The printed lines break inside words, so the spacing at their ends is uncertain. Score characters, not words."
)

_WHISPER_MARKER = regex(r"\s?\[(?:SPEAKER_TURN|BLANK_AUDIO)\]")
_INVISIBLE = str.maketrans("\xa0", " ", "\u200b\u200e\u200f\u2060")
_WORD = regex(r"\S+")
_CHARACTER_REFERENCE = regex(r"&#(?:[2-9]\d\d|1[7-9]\d|[1-9]\d{3,6}|[xX][1-9a-fA-F][\da-fA-F]{2,5});")
"""Matches references beyond ASCII, so that decoding them makes no markup."""
_OPENING_LINES = 12
_WORD_SEARCH_CHARACTERS = 400
_MAX_CHARACTERS_PER_OFFSET = 1000


def _referenced_character(reference: re.Match[str]) -> str:
    import html  # Its table of entities is slow to load, and few files need it.

    return unicodedata.normalize("NFC", html.unescape(reference[0]))


@lru_cache(maxsize=1024)
def _without_invisible_characters(name: str) -> str | None:
    return name.translate(_INVISIBLE).strip() or None


def _columns_to_source_offsets(places: Places, offset: int, base: int, line: int) -> Places:
    """Convert places that count the columns of a line, which begins at `base`, to source offsets."""
    return tuple(
        number
        for text_offset, length, start, end, _, skips in each_place(places)
        for number in (text_offset + offset, length, base + start, base + end, line, skips)
    )


class ParseContext:
    """One input while it is parsed: its text and options, and what the reader has found so far.

    A reader adds utterances, omissions and notices, and `build_document` returns the result.
    """

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source = source
        self.text = source.text
        self.options = options
        self.columns: tuple[str, ...] = ()
        self.subtitle_languages: tuple[str, ...] = ()
        self.recording: str | None = None
        """The id of the recording for utterances that name none themselves."""
        self.escaping: Escaping = "plain"
        self.separator = ""
        self._label_spans: list[int] = []
        self._time_spans: list[int] = []
        self._ignored: dict[str | None, list[tuple[float, float]]] = {}
        self._recordings: dict[str | None, list[Utterance]] = {}
        self._empty_turns: dict[str | None, list[Utterance]] = {}
        self._omitted = list(source.omitted)
        self._notices = {notice.code: notice for notice in source.notices}

    @cached_property
    def lines(self) -> list[Line]:
        """The non-blank lines. A gap in their numbers stands for a blank line.

        한글 saves a character that CP949 lacks as a reference such as `&#9711;`, which is decoded here.
        """
        lines = numbered_lines(self.text.split("\n"))
        if "&#" not in self.text:
            return lines
        return [decoded for line in lines if (decoded := line.sub(_CHARACTER_REFERENCE, _referenced_character)).text]

    @property
    def opening_lines(self) -> list[Line]:
        """The first non-blank lines, in which a format's signature is looked for."""
        return self.lines[:_OPENING_LINES]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(add, map(len, self.text.split("\n")), repeat(1)))]

    def line_numbers(self, offsets: list[int]) -> list[int]:
        """Return the line number of each offset into the text."""
        if len(offsets) * _MAX_CHARACTERS_PER_OFFSET > len(self.text) and offsets == sorted(offsets):
            # Counting the line breaks between neighbouring offsets is quicker than splitting the text into lines.
            return list(accumulate(map(self.text.count, repeat("\n"), [0, *offsets], offsets), initial=1))[1:]
        return list(map(bisect_right, repeat(self._line_starts), offsets))

    def line_and_column(self, offset: int) -> tuple[int, int]:
        """Return the line (from 1) and column (from 0) of an offset into the text."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1]

    def offset_of(self, line: Line) -> int:
        """Return the offset in the text at which a line or a part of one begins."""
        return self._line_starts[line.number - 1] + line.column

    def lines_between(self, start: int, end: int) -> list[Line]:
        """Return the non-blank lines of `text[start:end]`."""
        number, column = self.line_and_column(start)
        lines = numbered_lines(self.text[start:end].split("\n"), number)
        if lines and lines[0].number == number:
            lines[0] = lines[0]._replace(column=lines[0].column + column)
        return lines

    def spans(self, *lines: Line | None) -> Spans:
        """Return the start and end offset in the text of each of these parts of lines."""
        spans: Spans = ()
        for line in lines:
            if line and (places := self._places(line, 0)):
                spans += source_range(places)
        return spans

    def make_utterance(
        self,
        lines: Sequence[Line],
        speaker: str | None = None,
        start: float | None = None,
        end: float | None = None,
        *,
        label: Line | None = None,
        times: Sequence[Line | None] = (),
        id: str | None = None,
    ) -> Utterance:
        """Build an utterance from one or more lines of speech, without adding it.

        `label` and `times` are the speaker's name and the times as they are written in the source.
        """
        if len(lines) == 1:
            first = lines[0]
            text, places = first.text, self._places(first, 0) if first.text else ()
        else:
            spoken = [line for line in lines if line.text]
            first, text = (spoken or lines)[0], " ".join([line.text for line in spoken])
            offsets = accumulate([len(line.text) + 1 for line in spoken], initial=0)
            places = tuple(chain.from_iterable(map(self._places, spoken, offsets)))
        labels, timing = self.spans(label) if label else (), self.spans(*times) if times else ()
        return Utterance(text, speaker, start, end, first.number, first.column, id, (), places, labels, timing)

    def _places(self, line: Line, offset: int) -> Places:
        number, column, text, column_places = line
        base = self._line_starts[number - 1]
        if column_places:
            return _columns_to_source_offsets(column_places, offset, base, number)
        start = base + column
        if self.text.startswith(text, start) and "\n" not in text:
            return (offset, len(text), start, start + len(text), number, 0) if text else ()
        return self._search_word_places(text, start, offset)

    def _search_word_places(self, text: str, position: int, offset: int) -> Places:
        """Return the places of a text that is not contiguous in the source, by searching for each word."""
        places: list[int] = []
        for word in _WORD.finditer(text):
            if (start := self.text.find(word[0], position, position + len(word[0]) + _WORD_SEARCH_CHARACTERS)) >= 0:
                position = start + len(word[0])
                places += offset + word.start(), len(word[0]), start, position, self.line_and_column(start)[0], 0
        return tuple(places)

    def add(self, utterance: Utterance, recording: str | None = None) -> None:
        """Tidy and add an utterance, unless it has neither text nor an id. Its recording is created either way."""
        utterances = self._recordings.setdefault(recording or self.recording, [])
        if utterance.text and not utterance.places:
            places = self._places(Line(utterance.line, utterance.column, utterance.text), 0)
            utterance = utterance._replace(places=places)
        if "_" in utterance.text:
            utterance = self._without_markers(utterance)
        if len(text := utterance.text.strip()) < len(utterance.text):
            start = utterance.text.find(text)
            utterance = utterance.sliced(start, start + len(text))
        if "\n" in text:
            utterance = utterance._replace(text=text.replace("\n", " "))
        if (speaker := self.speaker_name(utterance.speaker)) != utterance.speaker:
            utterance = utterance._replace(speaker=speaker, label_spans=utterance.label_spans if speaker else ())
        if text or utterance.id is not None:
            utterances.append(utterance)
        else:
            self._label_spans += utterance.label_spans
            self._time_spans += utterance.time_spans
            if utterance.label_spans or utterance.time_spans:
                self.add_empty_turn(utterance, recording)

    def add_empty_turn(self, turn: Utterance, recording: str | None = None) -> None:
        """Keep a turn that has no speech. It is not scored, but a guideline's checks report it."""
        self._empty_turns.setdefault(recording or self.recording, []).append(turn)

    def extend(self, utterances: list[Utterance], recording: str | None = None) -> None:
        """Add many utterances that already have their places.

        Most need no tidying, and checking that for all at once is faster than calling `add` for each.
        """
        texts = list(map(attrgetter("text"), utterances))
        whole = "".join(texts)
        is_tidy = (
            "\n" not in whole
            and not ("_" in whole and _WHISPER_MARKER.search(whole))
            and list(map(str.strip, texts)) == texts
            and all(self.speaker_name(name) == name for name in set(map(attrgetter("speaker"), utterances)))
            and (all(texts) or all(utterance.text or utterance.id is not None for utterance in utterances))
        )
        if is_tidy:
            self._recordings.setdefault(recording or self.recording, []).extend(utterances)
        else:
            for utterance in utterances:
                self.add(utterance, recording)

    def speaker_name(self, written: str | None) -> str | None:
        """Return a written name without invisible characters, or `None` if speakers are not read."""
        return _without_invisible_characters(written) if written and self.options.speakers else None

    def _without_markers(self, utterance: Utterance) -> Utterance:
        parts, position = [], 0
        for marker in _WHISPER_MARKER.finditer(utterance.text):
            self.omit([Line(utterance.line_at(marker.end() - 1), 0, marker[0].strip())], MARKER)
            parts.append(utterance.sliced(position, marker.start()))
            position = marker.end()
        return concatenate([*parts, utterance.sliced(position)], "")

    def add_lines(
        self,
        lines: Sequence[Line],
        speaker: str | None = None,
        start: float | None = None,
        end: float | None = None,
        *,
        label: Line | None = None,
        times: Sequence[Line | None] = (),
    ) -> None:
        """Add lines as one utterance. If they have no text, record only the spans of the label and times."""
        if any(line.text for line in lines):
            self.add(self.make_utterance(lines, speaker, start, end, label=label, times=times))
        else:
            self.record_spans(label=label, times=times)
            if label and (name := self.speaker_name(speaker)):
                self.add_empty_turn(Utterance("", name, start, end, label.number, label_spans=self.spans(label)))

    def record_spans(self, *, label: Line | None = None, times: Sequence[Line | None] = ()) -> None:
        """Record the spans of a speaker's name or of times that were read but belong to no utterance."""
        self._label_spans += self.spans(label) if self.options.speakers else ()
        self._time_spans += self.spans(*times)

    def ignore_time_range(self, start: float, end: float, recording: str | None = None) -> None:
        """Record a time range that the file says not to score."""
        self._recordings.setdefault(recording or self.recording, [])
        self._ignored.setdefault(recording or self.recording, []).append((start, end))

    def omit(self, lines: Iterable[Line], reason: Message) -> None:
        """Record lines as left out of the speech, with the reason."""
        self._omitted.extend(Omission(line.number, reason, line.text) for line in lines)

    def omit_title(self, lines: list[Line]) -> None:
        """Leave out the lines above a format's first entry, with a notice, since they only seem to be a title."""
        if lines:
            self.omit(lines, HEADER)
            message = Message("The text above the first entry was taken for a title and is not scored.")
            self.add_notice("title_left_out", message, lines[0].number)

    def add_notice(self, code: str, text: Message, line: int | None = None) -> None:
        """Add a notice. Only the first notice with each code is kept."""
        self._notices.setdefault(code, Notice(code, text, line))

    def report_unreadable_time(self, written: str, line: int) -> None:
        message = Message("“{time}” cannot be read as a time and was ignored.", time=written[:40])
        self.add_notice("unreadable_time", message, line)

    def report_missing_speakers(self, utterances: list[Utterance]) -> None:
        """Add a notice if only some of the utterances have a speaker."""
        if len(set(map(bool, map(attrgetter("speaker"), utterances)))) < 2:
            return
        spoken = [utterance for utterance in utterances if utterance.text]
        unnamed = [utterance for utterance in spoken if not utterance.speaker]
        if self.options.speakers and 0 < len(unnamed) < len(spoken):
            message = Message(
                "Some utterances have no speaker ({count:,} of {total:,}) and are scored as one unnamed speaker.",
                count=len(unnamed),
                total=len(spoken),
            )
            self.add_notice("missing_speakers", message, unnamed[0].line)

    def build_document(self, format: str) -> Document:
        """Return everything that was collected as a document of the given format."""
        recordings = self._recordings or {None: []}
        for utterances in recordings.values():
            self._report_duplicate_ids(utterances)
        notices = tuple(self._notices.values())
        line_count = self.text.count("\n") + (not self.text.endswith("\n"))
        return Document(
            format,
            tuple(
                Transcript(
                    tuple(utterances),
                    id,
                    notices,
                    tuple(self._ignored.get(id, ())),
                    line_count,
                    empty_turns=tuple(self._empty_turns.get(id, ())),
                )
                for id, utterances in recordings.items()
            ),
            self.source.encoding,
            self.source.container,
            tuple(sorted(self._omitted, key=lambda omission: omission.line or 0)),
            self.columns,
            self.subtitle_languages,
            self.escaping,
            self.separator,
            tuple(self._label_spans),
            tuple(self._time_spans),
        )

    def _report_duplicate_ids(self, utterances: list[Utterance]) -> None:
        ids = list(filter(None, map(attrgetter("id"), utterances)))
        if len(set(map(str.casefold, ids))) == len(ids):
            return
        seen: Counter[str] = Counter()
        for utterance in utterances:
            if utterance.id is not None:
                seen[key := utterance.id.casefold()] += 1
                if seen[key] > 1:
                    message = Message(
                        "The utterance id “{id}” occurs more than once. Every copy is scored.", id=utterance.id
                    )
                    self.add_notice("duplicate_ids", message, utterance.line)


NO_SPACE_BEFORE = "\b"
"""The prefix of a word that follows the previous one without a space. Places do not count it."""

_PAUSE_SECONDS = 0.7


def join_words(words: Iterable[Utterance]) -> Iterator[Utterance]:
    """Join single words into turns. A turn ends where the speaker changes or pauses."""
    turn: list[Utterance] = []
    previous_end = None
    for word in words:
        paused = word.start is not None and previous_end is not None and word.start - previous_end >= _PAUSE_SECONDS
        if turn and not word.text.startswith(NO_SPACE_BEFORE) and (paused or word.speaker != turn[0].speaker):
            yield _join_turn(turn)
            turn = []
        turn.append(word)
        if word.start is not None:
            previous_end = word.start if word.end is None else word.end
    if turn:
        yield _join_turn(turn)


def _join_turn(words: list[Utterance]) -> Utterance:
    texts, _, starts, ends, *_, places_by_word, label_spans, time_spans = zip(*words, strict=True)
    pieces: list[str] = []
    places: list[int] = []
    times, offset = [], 0
    for text, start, end, word_places in zip(texts, starts, ends, places_by_word, strict=True):
        if text.startswith(NO_SPACE_BEFORE):
            text = text[len(NO_SPACE_BEFORE) :]
        elif pieces:
            pieces.append(" ")
            offset += 1
        places += shift_places(word_places, offset)
        if start is not None and text:
            times.append((offset, start, end))
        pieces.append(text)
        offset += len(text)
    return words[0]._replace(
        text="".join(pieces),
        start=next((start for start in starts if start is not None), None),
        end=max([end for end in ends if end is not None], default=None),
        word_times=word_times_from_rows(times),
        places=tuple(places),
        label_spans=tuple(chain.from_iterable(label_spans)),
        time_spans=tuple(chain.from_iterable(time_spans)),
    )
