"""How far a transcript has been proofread, and what may be said of its accuracy so far."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from cpcer_desktop.review.draft import Draft, Line, Position
from cpcer_desktop.review.word_diff import replacements
from cpcer_desktop.scoring.result import Metrics
from cpcer_desktop.scoring.tokens import WRITTEN_WORD
from cpcer_desktop.scoring.transcript import Utterance

TimeSpan = tuple[float, float]

_SEAM_SECONDS = 0.25
"""The player reports its position in steps, so spans that are this close were played without a break."""
_MAX_UNHEARD_SECONDS = 1.0


def merged_spans(spans: Iterable[TimeSpan]) -> tuple[TimeSpan, ...]:
    merged: list[TimeSpan] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + _SEAM_SECONDS:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        elif end > start:
            merged.append((start, end))
    return tuple(merged)


def uncovered_spans(spans: Iterable[TimeSpan], covering: Sequence[TimeSpan]) -> Iterator[TimeSpan]:
    """Yield the parts of `spans` that lie outside `covering`, which must be merged."""
    for start, end in spans:
        position = start
        for cover_start, cover_end in covering[bisect_right(covering, start, key=itemgetter(1)) :]:
            if cover_start >= end:
                break
            if cover_start > position:
                yield position, cover_start
            position = cover_end
        if position < end:
            yield position, end


def total_seconds(spans: Iterable[TimeSpan]) -> float:
    return sum(end - start for start, end in spans)


@dataclass(frozen=True)
class Proofreading:
    """The inspector's work on one transcript, as a work file stores it.

    `played` has the spans of the recording that were listened through, and `spot_checks` those that were played because
    a finding lies there. They belong to a recording of `duration` seconds. `is_declared_heard` is the inspector's word
    that all of it was checked.
    """

    edits: tuple[Line, ...] = ()
    played: tuple[TimeSpan, ...] = ()
    spot_checks: tuple[TimeSpan, ...] = ()
    duration: float | None = None
    is_declared_heard: bool = False

    @property
    def is_started(self) -> bool:
        return bool(self.edits or self.played or self.spot_checks or self.is_declared_heard)

    @property
    def heard(self) -> tuple[TimeSpan, ...]:
        return merged_spans(self.played + self.spot_checks)

    @property
    def is_selective(self) -> bool:
        """Tell whether places were heard only because they were doubtful, which makes them worse than the rest."""
        return total_seconds(uncovered_spans(self.spot_checks, self.played)) > _MAX_UNHEARD_SECONDS

    def with_heard(self, span: TimeSpan, duration: float, *, is_spot_check: bool = False) -> "Proofreading":
        """Add a span that was played. What was heard of a recording of another length does not count for this one."""
        work = self if self.fits(duration) else replace(self, played=(), spot_checks=())
        span = round(max(span[0], 0.0), 2), round(min(span[1], duration), 2)
        if is_spot_check:
            return replace(work, duration=duration, spot_checks=merged_spans((*work.spot_checks, span)))
        return replace(work, duration=duration, played=merged_spans((*work.played, span)))

    def fits(self, duration: float) -> bool:
        return self.duration is None or abs(self.duration - duration) <= _MAX_UNHEARD_SECONDS

    def unheard(self, speech: Sequence[TimeSpan] | None = None) -> list[TimeSpan]:
        """Return what is left to hear: of the recording's runs of speech if they are known, or else of all of it."""
        return list(uncovered_spans(speech or [(0.0, self.duration or 0.0)], self.heard))

    def is_complete(self, speech: Sequence[TimeSpan] | None = None) -> bool:
        return self.is_declared_heard or (
            bool(self.heard) and total_seconds(self.unheard(speech)) <= _MAX_UNHEARD_SECONDS
        )


NOT_PROOFREAD = Proofreading()


@dataclass(frozen=True)
class ProofreadProgress:
    """The counts of a transcript that is being proofread. Values for several files add up.

    `whole` is the score of the whole text, in which the parts not yet heard count as right. Until `is_complete`, it
    therefore gives the errors found and the highest accuracy that is still possible. `heard` has the counts of the
    heard words alone, and estimates the accuracy unless `is_selective`.
    """

    whole: Metrics
    heard: Metrics
    heard_seconds: float
    duration: float
    is_complete: bool
    is_selective: bool
    corrections: int
    faults: frozenset[str] = frozenset()
    masked_places: int = 0

    @property
    def is_started(self) -> bool:
        return bool(self.is_complete or self.heard_seconds or self.corrections)

    @property
    def has_estimate(self) -> bool:
        return self.is_complete or (self.heard.plain.length > 0 and not self.is_selective)

    def __add__(self, other: "ProofreadProgress") -> "ProofreadProgress":
        return ProofreadProgress(
            whole=self.whole + other.whole,
            heard=self.heard + other.heard,
            heard_seconds=self.heard_seconds + other.heard_seconds,
            duration=self.duration + other.duration,
            is_complete=self.is_complete and other.is_complete,
            is_selective=self.is_selective or other.is_selective,
            corrections=self.corrections + other.corrections,
            faults=self.faults | other.faults,
            masked_places=self.masked_places + other.masked_places,
        )


def most_doubtful(spans: Sequence[TimeSpan], seconds: float) -> list[int]:
    """Return the indexes of the spans that can be played within `seconds`, in the order of time.

    `spans` has the most doubtful first. One that is too long for the time left is passed over.
    """
    chosen = []
    for index, (start, end) in enumerate(spans):
        if end - start <= seconds:
            chosen.append(index)
            seconds -= end - start
    return sorted(chosen, key=spans.__getitem__)


class TimedWord(NamedTuple):
    """A word of a draft's line, from `offset` to `end_offset`, and when the recording has it."""

    line: int
    offset: int
    end_offset: int
    start: float
    end: float


class Timeline:
    """When each word of a draft is said. Positions of a later draft are translated, so it stays usable while typing.

    `clock_offset` is what was added to the transcript's own times to give the recording's.
    """

    def __init__(self, draft: Draft, words: Iterable[TimedWord], clock_offset: float = 0.0) -> None:
        self.draft, self.words, self.clock_offset = draft, sorted(words), clock_offset

    @cached_property
    def _by_time(self) -> list[TimedWord]:
        return sorted(self.words, key=attrgetter("start"))

    def word_at(self, seconds: float) -> TimedWord | None:
        """Return the word that began last."""
        index = bisect_right(self._by_time, seconds, key=attrgetter("start"))
        return self._by_time[index - 1] if index else None

    def time_at(self, draft: Draft, position: Position, *, is_end: bool = False) -> float | None:
        """Return when the word at a position begins or, with `is_end`, when the word before the position ends."""
        if not self.words:
            return None
        line, offset = self.draft.position_from(draft, position, is_end=is_end)
        index = bisect_right(self.words, (line, offset - is_end), key=itemgetter(0, 1))
        word = self.words[max(index - 1, 0)]
        if is_end or (word.line == line and offset <= word.end_offset):
            return word.end if is_end else word.start
        following = self.words[index] if index < len(self.words) else None
        return following.start if following and following.line == line else word.end


def heard_parts(timeline: Timeline, heard: Sequence[TimeSpan]) -> tuple[list[Utterance], list[Utterance]]:
    """Return the corrected and the delivered text of the words that were played, for scoring.

    A correction counts whole if any of its words was played. Words that were struck out count with their neighbour.
    """
    draft = timeline.draft
    corrected: list[Utterance] = []
    delivered: list[Utterance] = []

    def is_heard(seconds: float) -> bool:
        index = bisect_right(heard, seconds, key=itemgetter(0))
        return bool(index) and seconds <= heard[index - 1][1]

    words_by_line = {line: list(words) for line, words in groupby(timeline.words, key=attrgetter("line"))}
    was_heard = bool(timeline.words) and is_heard(timeline.words[0].start)
    for index, line in enumerate(draft.lines):
        words = words_by_line.get(index, [])
        flags = [is_heard((word.start + word.end) / 2) for word in words] or [was_heard]
        was_heard = flags[-1]
        if any(flags):
            typed, right = (line.delivered, line.text) if all(flags) else _heard_words(line, words, flags)
            corrected.append(Utterance(right, line.speaker))
            delivered.append(Utterance(typed, draft.source(line).speaker))
    return corrected, delivered


def _heard_words(line: Line, words: Sequence[TimedWord], flags: Sequence[bool]) -> tuple[str, str]:
    """Return the delivered and the corrected words of a line that was played in part."""
    offsets, typed, right = [word.offset for word in words], [], []

    def is_heard(start: int, end: int) -> bool:
        first = max(bisect_right(offsets, start) - 1, 0)
        return any(flags[first : max(bisect_right(offsets, end - 1), first + 1)])

    def add_unchanged(start: int, end: int) -> None:
        for word in WRITTEN_WORD.finditer(line.text, start, end):
            if is_heard(*word.span()):
                typed.append(word[0])
                right.append(word[0])

    position = 0
    for run in replacements(line.delivered, line.text):
        add_unchanged(position, run.new_start)
        if is_heard(run.new_start, run.new_end):
            typed.append(line.delivered[run.old_start : run.old_end].strip())
            right.append(line.text[run.new_start : run.new_end].strip())
        position = run.new_end
    add_unchanged(position, len(line.text))
    return " ".join(typed), " ".join(right)
