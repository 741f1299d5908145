"""Hold a transcript as it was read, with the position of each character in its source.

A transcript has very many source positions, so they are kept as one flat tuple of integers, six for each `Place`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from cpcer_desktop.scoring.problems import Notice

Places = tuple[int, ...]
Spans = tuple[int, ...]
"""Ranges of the source, flattened to start, end, start, end and so on."""


class Place(NamedTuple):
    """A piece of text and where it is written in the source, all on one line.

    The `length` characters from `offset` are written as `source[start:end]`. Where the two lengths differ, the source
    has one entity such as `&amp;` or a string with JSON escapes. Such a place cannot be divided without the source, so
    a slice keeps all of it and counts the characters cut off in front in `skips`.
    """

    offset: int
    length: int
    start: int
    end: int
    line: int
    skips: int = 0

    @property
    def is_verbatim(self) -> bool:
        return self.length == self.end - self.start


_PLACE_WIDTH, _LINE_FIELD = len(Place._fields), Place._fields.index("line")


def each_place(places: Places) -> Iterator[Place]:
    """Iterate over a flat tuple of places as `Place` values."""
    return map(Place, *[iter(places)] * _PLACE_WIDTH)


def each_span(spans: Spans) -> Iterator[tuple[int, int]]:
    """Iterate over a flat tuple of spans as (start, end) pairs."""
    return zip(spans[::2], spans[1::2], strict=True)


def _index_at(places: Places, offset: int) -> int:
    """Return where the place of a character begins in a flat tuple of places."""
    later_places = range(_PLACE_WIDTH, len(places), _PLACE_WIDTH)
    return bisect_right(later_places, offset, key=places.__getitem__) * _PLACE_WIDTH if later_places else 0


def place_at(places: Places, offset: int) -> Place:
    """Return the place of a character. Text that a reader put between two places counts to the first."""
    index = _index_at(places, offset)
    return Place(*places[index : index + _PLACE_WIDTH])


def source_range(places: Places) -> tuple[int, int]:
    """Return the source offsets at which the first place starts and the last one ends."""
    return places[2], places[3 - _PLACE_WIDTH]


def shift_places(places: Places, by: int) -> list[int]:
    """Return the places as they are after `by` characters are put in front of the text."""
    shifted = list(places)
    for index in range(0, len(shifted), _PLACE_WIDTH):
        shifted[index] += by
    return shifted


def slice_places(places: Places, start: int, end: int) -> Places:
    """Return the places of `text[start:end]`."""
    kept: list[int] = []
    for place in each_place(places[_index_at(places, start) : _index_at(places, end) + _PLACE_WIDTH]):
        first, last = max(place.offset, start), min(place.offset + place.length, end)
        cut, length = first - place.offset, last - first
        if length > 0 and place.is_verbatim:
            kept += first - start, length, place.start + cut, place.start + cut + length, place.line, 0
        elif length > 0:
            kept += first - start, length, place.start, place.end, place.line, place.skips + cut
    return tuple(kept)


UNNAMED = ""
"""The speaker of unlabelled text, used wherever `None` means that no speaker is mapped."""


class WordTime(NamedTuple):
    """The time of the word that begins at `offset` in an utterance's text."""

    offset: int
    start: float
    end: float | None


class Utterance(NamedTuple):
    """One piece of speech, with times in seconds.

    `line` (from 1) and `column` (from 0) give the place in the source at which, or soon after which, the text begins.
    `id` is set by formats that list utterances by id. Readers also record where the text, the speaker's name and the
    times are written. An utterance that takes its speaker from the one above has no `label_spans`.
    """

    text: str
    speaker: str | None = None
    start: float | None = None
    end: float | None = None
    line: int = 1
    column: int = 0
    id: str | None = None
    word_times: tuple[WordTime, ...] = ()
    places: Places = ()
    label_spans: Spans = ()
    time_spans: Spans = ()

    def line_at(self, offset: int) -> int:
        """Return the source line of the character at `offset` in the text."""
        return self.places[_index_at(self.places, offset) + _LINE_FIELD] if self.places else self.line

    def sliced(self, start: int, end: int | None = None) -> "Utterance":
        """Return a copy with only `text[start:end]`. It keeps its start and end times, and so its order."""
        start, end, _ = slice(start, end).indices(len(self.text))
        if (start, end) == (0, len(self.text)):
            return self
        places = slice_places(self.places, start, end)
        line = place_at(places, 0).line if places else self.line_at(start)
        column = self.column if line == self.line else 0
        if places and line == self.line:
            column += place_at(places, 0).start - place_at(self.places, 0).start
        words = self._word_times(start, end)
        return self._replace(text=self.text[start:end], line=line, column=column, word_times=words, places=places)

    def _word_times(self, start: int, end: int) -> tuple[WordTime, ...]:
        """Return the word times of a slice. A word that the slice cuts into keeps its time."""
        if not self.word_times or start >= end:
            return ()
        first = bisect_right(self.word_times, start, key=itemgetter(0)) - (not self.text[start].isspace())
        words = self.word_times[max(first, 0) : bisect_left(self.word_times, end, key=itemgetter(0))]
        return tuple([WordTime(max(offset - start, 0), begins, ends) for offset, begins, ends in words])


def utterances_from_columns(*columns: Iterable[Any]) -> list[Utterance]:
    """Build utterances from one column for each field, several times faster than one by one."""
    return list(map(tuple.__new__, repeat(Utterance), zip(*columns, strict=False)))


def word_times_from_rows(rows: Iterable[tuple[Any, ...]]) -> tuple[WordTime, ...]:
    """Build word times from plain tuples, several times faster than one by one."""
    return tuple(map(tuple.__new__, repeat(WordTime), rows))


def concatenate(parts: Sequence[Utterance], separator: str = " ") -> Utterance:
    """Return the first utterance with the text, places and word times of all the parts joined."""
    if len(parts) == 1:
        return parts[0]
    places: list[int] = []
    words: list[WordTime] = []
    offset = 0
    for part in parts:
        places += shift_places(part.places, offset)
        words += [WordTime(word_offset + offset, start, end) for word_offset, start, end in part.word_times]
        offset += len(part.text) + len(separator)
    return parts[0]._replace(
        text=separator.join([part.text for part in parts]), word_times=tuple(words), places=tuple(places)
    )


@dataclass(frozen=True)
class Transcript:
    """One recording's utterances, in input order.

    `ignored` has the time ranges that the file says not to score. For a sample, `drawn` is the segment of the
    hypothesis that it was corrected from. `empty_turns` are the turns without speech, which are not scored.
    """

    utterances: tuple[Utterance, ...]
    id: str | None = None
    notices: tuple[Notice, ...] = ()
    ignored: tuple[tuple[float, float], ...] = ()
    line_count: int = field(default=0, compare=False, repr=False)
    drawn: tuple[Utterance, ...] = field(default=(), repr=False)
    empty_turns: tuple[Utterance, ...] = field(default=(), compare=False, repr=False)

    @property
    def speakers(self) -> tuple[str, ...]:
        """Return the named speakers, in order of appearance."""
        return tuple(dict.fromkeys(utterance.speaker for utterance in self.utterances if utterance.speaker))

    @property
    def is_timed(self) -> bool:
        return bool(self.utterances) and all(utterance.start is not None for utterance in self.utterances)

    def in_scoring_order(self) -> tuple[Utterance, ...]:
        """Return the utterances by start time if all have one, and otherwise in input order."""
        if self.is_timed:
            return tuple(sorted(self.utterances, key=lambda utterance: utterance.start or 0.0))
        return self.utterances


def source_lines(utterance: Utterance) -> Iterator[tuple[int, int, str]]:
    """Yield the line number, text offset and speech of each source line of an utterance.

    An utterance with word times counts as one line.
    """
    text, places = utterance.text, utterance.places
    if not places or utterance.word_times or len(places) == _PLACE_WIDTH:
        if text:
            yield utterance.line, 0, text
        return
    starts: dict[int, int] = {}
    for place in each_place(places):
        starts.setdefault(place.line, max(place.offset, 0))
    for (line, start), (_, end) in pairwise([*starts.items(), (0, len(text))]):
        if speech := text[start:end].rstrip():
            yield line, start, speech


class Correction(NamedTuple):
    """A change to a part of one utterance.

    `utterance.text[start:end]` becomes `text` and goes to `speaker`; `None` leaves either as it is. With an `id`, the
    text is a new utterance with that id. Corrections at one place apply in their order. `turn_start` is when the other
    side begins the turn that these words open, and `turn_end` is when that turn ends, if they are all of it.
    `opens_turn` begins a turn with exactly those times, even if the speaker stays the same.
    """

    utterance: Utterance
    start: int
    end: int
    text: str | None = None
    speaker: str | None = None
    id: str | None = None
    turn_start: float | None = None
    turn_end: float | None = None
    opens_turn: bool = False
