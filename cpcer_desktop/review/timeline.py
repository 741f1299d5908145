"""Convert between places in an alignment and times in the recording.

Times come from the transcripts where they have any. Otherwise they are estimated between sync points.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache, cached_property, partial
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpcer_desktop.review.written_text import IN_LONG_WORD, TokenTextMap, letters_of, text_maps, token_beside
from cpcer_desktop.scoring.alignment import DELETION, INSERTION, Point
from cpcer_desktop.scoring.result import Coverage, Score
from cpcer_desktop.scoring.timing import TimeRange, estimate_duration, utterance_times
from cpcer_desktop.scoring.tokens import Span, TokenizedTranscript

if TYPE_CHECKING:
    from cpcer_desktop.review.findings import Finding
    from cpcer_desktop.review.recording_times import ScoreTimes

TimeBasis = Literal["word", "utterance", "recording", "estimate"]
"""Where a time comes from. The first two are a transcript's times. The others are times in the recording."""
_SHORT_SECONDS = 30


def duration_of(text: str) -> float:
    """Return the seconds that some written words take to say at an ordinary pace."""
    return estimate_duration(letters_of(text))


class SideTimes:
    """Gives the time of each token of one side, from its word times or its utterance times."""

    def __init__(self, tokenized: TokenizedTranscript, side: TokenTextMap) -> None:
        self._side = side
        self._utterance_times = cache(partial(utterance_times, tokenized))
        self.has_words = any(utterance.word_times for utterance in side.utterances)
        self.is_timed = self.has_words or any(utterance.start is not None for utterance in side.utterances)

    def of_token(self, token: int, basis: TimeBasis) -> TimeRange | None:
        if basis == "word":
            return self._of_word(token) if self.has_words else None
        return self._share_of_utterance(token) if self.is_timed else None

    def vagueness(self, tokens: Span) -> tuple[int, bool]:
        """Return a sort key for how roughly this side times these tokens. Longer utterances are rougher."""
        token = min(tokens[0], len(self._side.stream) - 1)
        start, end = self._utterance_times(self._side.utterance_index_at(token)) or (0, 0)
        return 0 if self.has_words else int(max(end - start, 0) // _SHORT_SECONDS), tokens[0] == tokens[1]

    def _of_word(self, token: int) -> TimeRange | None:
        side = self._side
        index = side.utterance_index_at(token)
        utterance = side.utterances[index]
        words = utterance.word_times
        number = bisect_right(words, side.starts[token] - side.utterance_offsets[index], key=itemgetter(0)) - 1
        if number < 0:
            return None
        offset, start, end = words[number]
        if end is None:
            limit, latest = words[number + 1][:2] if number + 1 < len(words) else (None, utterance.end)
            end = start + duration_of(utterance.text[offset:limit])
            end = end if latest is None else min(end, latest)
        return start, max(start, end)

    @cached_property
    def _lengths(self) -> list[int] | range:
        """Return the number of characters before each token."""
        tokens = self._side.stream.tokens
        return range(len(tokens) + 1) if isinstance(tokens, str) else [0, *accumulate(map(len, tokens))]

    def _share_of_utterance(self, token: int) -> TimeRange | None:
        stream = self._side.stream
        slot = stream.slot_at(token)
        if not (times := self._utterance_times(stream.indexes[slot])):
            return None
        (start, end), lengths = times, self._lengths
        first, last = lengths[stream.offsets[slot]], lengths[stream.offsets[slot + 1]]
        pace = max(end - start, 0) / (last - first)
        return start + pace * (lengths[token] - first), start + pace * (lengths[token + 1] - first)


class TranscriptTimes:
    """Gives the time of a difference from the times in the transcripts.

    Word times of either side come first, and then the utterance times of the side that places the words best.
    """

    def __init__(self, score: Score) -> None:
        self._sides = sides = text_maps(score)
        self.of_side = SideTimes(score.alignments.reference, sides[0]), SideTimes(score.alignments.hypothesis, sides[1])
        self._timed = [axis for axis in (0, 1) if self.of_side[axis].is_timed and sides[axis].stream]

    def span_of(self, tokens: tuple[Span, Span]) -> tuple[float, float, TimeBasis] | None:
        """Return the start, the end and the basis of the time of each side's tokens, or `None` if unknown."""
        if not self._timed:
            return None
        axes = sorted(self._timed, key=lambda axis: self.of_side[axis].vagueness(tokens[axis]))
        bases: tuple[TimeBasis, ...] = "word", "utterance"
        for basis in bases:
            for axis in axes:
                first, last = tokens[axis]
                span = self._over(axis, first, last, basis) if first < last else self._between(axis, tokens, basis)
                if span:
                    return round(span[0], 3), round(span[1], 3), basis
        return None

    def _over(self, axis: int, first: int, last: int, basis: TimeBasis) -> TimeRange | None:
        opening = self.of_side[axis].of_token(first, basis)
        closing = opening and self.of_side[axis].of_token(last - 1, basis)
        return opening and (opening[0], max(opening[1], (closing or opening)[1]))

    def _between(self, axis: int, tokens: tuple[Span, Span], basis: TimeBasis) -> TimeRange | None:
        """Return the time of words that this side lacks, which lie between their neighbours."""
        side, times, position = self._sides[axis], self.of_side[axis], tokens[axis][0]
        previous = side.without_spaces(0, position)[1] - 1
        before = times.of_token(previous, basis) if position else None
        after = times.of_token(position, basis) if position < len(side.stream) else None
        if before and after:
            return min(before[1], after[0]), after[0]
        if token_beside(self._sides, tokens, axis) == (position if before else position - 1):
            return None
        duration = duration_of(self._sides[1 - axis].quote(*tokens[1 - axis]))
        if before:
            return before[1], before[1] + duration
        return after and (max(after[0] - duration, 0.0), after[0])


_REACH = 12
_LEAST_SOUGHT = 4


class SyncPoint(NamedTuple):
    """A place in the text that the reviewer has tied to a time in the recording.

    The place is found by the letters around it, so that it survives edits, or else by its `share` of the text. `axis`
    is 0 for a place in the reference and 1 for one in the hypothesis.
    """

    seconds: float
    before: str
    after: str
    share: float
    axis: int = 0


def sync_point_at(score: Score, point: Point, seconds: float) -> SyncPoint:
    """Return a sync point that ties a point of the alignment to a time in the recording."""
    sides = text_maps(score)
    # The reference has no place of its own for a word inside an insertion.
    axis = int(not sides[0].stream or score.alignments.joined.alignment.hyp_position(point[0]) != point[1])
    side, token = sides[axis], point[axis]
    letters = side.letters.text
    position = side.letters.before(side.starts[token]) if token < len(side.starts) else len(letters)
    return sync_point_among(letters, position, seconds, axis)


def sync_point_among(letters: str, position: int, seconds: float, axis: int) -> SyncPoint:
    """Return a sync point for a position in one side's letters."""
    before, after = letters[max(position - _REACH, 0) : position], letters[position : position + _REACH]
    return SyncPoint(seconds, before, after, position / (len(letters) or 1), axis)


def locate_sync_point(score: Score, sync_point: SyncPoint) -> Point:
    """Return the point of the alignment at which a sync point now lies."""
    side, alignment = text_maps(score)[sync_point.axis], score.alignments.joined.alignment
    letters = side.letters
    position = find_letter_position(letters.text, sync_point)
    token = side.tokens_within(letters.offsets[position], 0)[0] if position < len(letters.text) else len(side.starts)
    return (alignment.ref_position(token), token) if sync_point.axis else (token, alignment.hyp_position(token))


def find_letter_position(letters: str, sync_point: SyncPoint) -> int:
    """Return where in a side's letters a sync point now lies."""
    expected = min(max(round(sync_point.share * len(letters)), 0), len(letters))
    for before, after in (sync_point.before, sync_point.after), ("", sync_point.after), (sync_point.before, ""):
        if len(before + after) >= _LEAST_SOUGHT:
            candidates = [
                match.start() + len(before) for match in re.finditer(f"(?={re.escape(before + after)})", letters)
            ]
            if candidates:
                return min(candidates, key=lambda position: abs(position - expected))
    return expected


class TokenClock:
    """Converts between points of the alignment and seconds of the recording.

    A recording time is a transcript's time plus `offset`. Where neither side has a time, it is estimated between the
    sync points, the timed parts and the two ends of the recording. Of two sync points that contradict each other, the
    later made one holds. Times that are `aligned` with the sound replace all of this.
    """

    def __init__(
        self,
        score: Score,
        sync_points: Sequence[SyncPoint] = (),
        offset: float = 0.0,
        duration: float | None = None,
        aligned: "ScoreTimes | None" = None,
    ) -> None:
        self._aligned = aligned
        self._score, self._sync_points, self._offset, self._duration = score, sync_points, offset, duration
        self._alignment = score.alignments.joined.alignment
        self._sides = text_maps(score)
        self._transcript_times = TranscriptTimes(score)
        self._segments = score.excerpt.stretches if score.excerpt else ()

    @property
    def has_times(self) -> bool:
        """Return whether either transcript has times. If not, every time is an estimate."""
        return any(side.is_timed for side in self._transcript_times.of_side)

    @property
    def last_time(self) -> float | None:
        """Return the latest time that the transcripts name."""
        utterances = [utterance for side in self._sides for utterance in side.utterances]
        times = [
            time
            for spoken in utterances
            for time in (spoken.start, spoken.end, *(word.start for word in spoken.word_times[-1:]))
        ]
        return max((time + self._offset for time in times if time is not None), default=None)

    def span_of(self, finding: "Finding") -> tuple[float, float, TimeBasis]:
        """Return when a finding starts and ends in the recording, and what those times are based on."""
        if finding.start is None or finding.end is None or finding.time_basis is None:
            return self._estimate(finding.span[0]), self._estimate(finding.span[1], is_end=True), "estimate"
        if finding.time_basis in ("recording", "estimate"):
            return finding.start, finding.end, finding.time_basis
        return self._shifted(finding.start), self._shifted(finding.end), finding.time_basis

    def time_at(self, point: Point) -> float:
        """Return when the token that follows a point begins."""
        if self._aligned:
            return self._aligned.time_at(point)
        known = self._transcript_time(point)
        return self._estimate(point) if known is None else known

    def transcript_time(self, point: Point) -> float | None:
        """Return the time that the transcripts give a point, with the offset, or `None` if it must be estimated."""
        return self._transcript_time(point)

    def point_at(self, seconds: float) -> Point:
        """Return the start of the word that is being spoken at a time."""
        times, points = self.timeline
        return points[max(bisect_right(times, seconds) - 1, 0)]

    def _shifted(self, seconds: float) -> float:
        return max(seconds + self._offset, 0.0)

    def _transcript_time(self, point: Point) -> float | None:
        alignment = self._alignment
        edit = alignment.edits_before(point)
        is_at_edit = edit < len(alignment.kinds) and (alignment.ref_at[edit], alignment.hyp_at[edit]) == point
        axes = (1, 0) if is_at_edit and alignment.kinds[edit] == INSERTION else (0, 1)
        bases: tuple[TimeBasis, ...] = "word", "utterance"
        for basis in bases:
            for axis in axes:
                size = len(self._sides[axis].stream)
                if size and (span := self._transcript_times.of_side[axis].of_token(min(point[axis], size - 1), basis)):
                    return self._shifted(span[point[axis] >= size])
        return None

    @cached_property
    def _word_starts(self) -> list[Point]:
        alignment, (ref, hyp) = self._alignment, self._sides
        points = {(0, 0)}
        for run in alignment.runs():
            side, first, last = (hyp, *run[3:]) if run.kind == INSERTION else (ref, *run[1:3])
            ref_step, hyp_step = run.kind != INSERTION, run.kind != DELETION
            points.update(
                (run.ref_start + (index - first) * ref_step, run.hyp_start + (index - first) * hyp_step)
                for index in range(first, last)
                if side.gaps[index] >= IN_LONG_WORD and side.stream.tokens[index] != " "
            )
        return sorted(points)

    @cached_property
    def timeline(self) -> tuple[list[float], list[Point]]:
        """Return each word's start time and point, sorted by time. In overlapping speech that is not text order."""
        timed = sorted((self.time_at(point), point) for point in self._word_starts)
        return [time for time, _ in timed], [point for _, point in timed]

    @cached_property
    def _anchors(self) -> tuple[list[int], list[float]]:
        """Return the distances along the path and the times to interpolate between. Both lists rise."""
        steps: list[int] = []
        times: list[float] = []

        def add(step: int, time: float) -> None:
            index = bisect_left(steps, step)
            if (index == 0 or times[index - 1] <= time) and (
                index == len(steps) or (step < steps[index] and time <= times[index])
            ):
                steps.insert(index, step)
                times.insert(index, time)

        for sync_point in reversed(self._sync_points):
            add(self._step(locate_sync_point(self._score, sync_point)), sync_point.seconds)
        if self.has_times:
            for point in self._word_starts:
                if (known := self._transcript_time(point)) is not None:
                    add(self._step(point), known)
        opening = 0.0 if self.has_times else max(self._offset, 0.0)
        add(0, min([opening, *times[:1]]))
        coverage = self._score.excerpt.coverage if self._score.excerpt else Coverage()
        total = sum(self._alignment.end) + 2 * (coverage.total - coverage.scored)
        if self._duration is not None:
            add(total, self._duration)
        if steps[-1] < total:
            add(total, times[-1] + (total - steps[-1]) * self._pace(steps, times))
        return steps, times

    def _pace(self, steps: list[int], times: list[float]) -> float:
        """Return the seconds for each step of the path, from the known times or else at an ordinary pace."""
        if any(early < late for early, late in pairwise(times)):
            return (times[-1] - times[0]) / (steps[-1] - steps[0])
        return max(duration_of(side.text) for side in self._sides) / max(sum(self._alignment.end), 1)

    def _step(self, point: Point, is_end: bool = False) -> int:
        """Return how far along the path a point lies, counting what an excerpt left out as if both sides had it."""
        index = (bisect_left if is_end else bisect_right)(self._segments, point, key=lambda segment: segment.point)
        segment = self._segments[max(index - 1, 0)] if self._segments else None
        return sum(point) + (2 * max(segment.position - segment.point[1], 0) if segment else 0)

    def _estimate(self, point: Point, is_end: bool = False) -> float:
        (steps, times), step = self._anchors, self._step(point, is_end)
        index = bisect_right(steps, step)
        if index == len(steps):
            return times[-1]
        return times[index - 1] + (times[index] - times[index - 1]) * (step - steps[index - 1]) / (
            steps[index] - steps[index - 1]
        )
