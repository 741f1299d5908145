"""From a place in the alignment to a moment of the recording, and back."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal

from cpcer_desktop.core.alignment import DELETION, INSERTION, Point
from cpcer_desktop.core.analysis.written import IN_LONG_WORD, written_sides
from cpcer_desktop.core.result import Coverage, Score
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.marks import Mark, mark_at, point_of
from cpcer_desktop.core.review.spoken import SpokenTimes, TimeBasis, duration_of

__all__ = ["Basis", "Mark", "TokenClock", "mark_at"]

Basis = Literal["word", "utterance", "estimate"]


class TokenClock:
    """All seconds are the recording's: a transcript's time plus `offset`.

    Where neither side has a time, it is estimated between the `marks` (of two that contradict each other, the later
    made holds), the timed parts and the two ends of the recording.
    """

    def __init__(
        self, score: Score, marks: Sequence[Mark] = (), offset: float = 0.0, duration: float | None = None
    ) -> None:
        self._score, self._marks, self._offset, self._duration = score, marks, offset, duration
        self._alignment = score.evidence.joined.alignment
        self._sides = written_sides(score)
        self._spoken = SpokenTimes(score)
        self._stretches = score.excerpt.stretches if score.excerpt else ()

    @property
    def has_times(self) -> bool:
        """False when every time is an estimate."""
        return any(side.is_timed for side in self._spoken.of_side)

    @property
    def last_time(self) -> float | None:
        """The latest moment that the transcripts name."""
        utterances = [utterance for side in self._sides for utterance in side.utterances]
        times = [time for u in utterances for time in (u.start, u.end, *(word.start for word in u.word_times[-1:]))]
        return max((time + self._offset for time in times if time is not None), default=None)

    def span_of(self, error: ListedError) -> tuple[float, float, Basis]:
        if error.start is None or error.end is None or error.time_basis is None:
            return self._estimate(error.span[0]), self._estimate(error.span[1], is_end=True), "estimate"
        return self._shifted(error.start), self._shifted(error.end), error.time_basis

    def time_at(self, point: Point) -> float:
        """When the token that follows a point begins."""
        known = self._known(point)
        return self._estimate(point) if known is None else known

    def transcript_time(self, point: Point) -> float | None:
        """Return the time that the transcripts give a point, with the offset, or `None` if it must be estimated."""
        return self._known(point)

    def point_at(self, seconds: float) -> Point:
        """The start of the word that is being said."""
        times, points = self.timeline
        return points[max(bisect_right(times, seconds) - 1, 0)]

    def _shifted(self, seconds: float) -> float:
        return max(seconds + self._offset, 0.0)

    def _known(self, point: Point) -> float | None:
        alignment = self._alignment
        edit = alignment.edits_before(point)
        is_at_edit = edit < len(alignment.kinds) and (alignment.ref_at[edit], alignment.hyp_at[edit]) == point
        axes = (1, 0) if is_at_edit and alignment.kinds[edit] == INSERTION else (0, 1)
        bases: tuple[TimeBasis, ...] = "word", "utterance"
        for basis in bases:
            for axis in axes:
                size = len(self._sides[axis].stream)
                if size and (span := self._spoken.of_side[axis].of_token(min(point[axis], size - 1), basis)):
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
                (run.ref_start + (at - first) * ref_step, run.hyp_start + (at - first) * hyp_step)
                for at in range(first, last)
                if side.gaps[at] >= IN_LONG_WORD and side.stream.tokens[at] != " "
            )
        return sorted(points)

    @cached_property
    def timeline(self) -> tuple[list[float], list[Point]]:
        """When each word starts, and its point, by time: where people talk at once, that is not the text's order."""
        timed = sorted((self.time_at(point), point) for point in self._word_starts)
        return [time for time, _ in timed], [point for _, point in timed]

    @cached_property
    def _anchors(self) -> tuple[list[int], list[float]]:
        """How far along the path, and when; both rise."""
        steps: list[int] = []
        times: list[float] = []

        def add(step: int, time: float) -> None:
            at = bisect_left(steps, step)
            if (at == 0 or times[at - 1] <= time) and (at == len(steps) or (step < steps[at] and time <= times[at])):
                steps.insert(at, step)
                times.insert(at, time)

        for mark in reversed(self._marks):
            add(self._step(point_of(self._score, mark)), mark.seconds)
        if self.has_times:
            for point in self._word_starts:
                if (known := self._known(point)) is not None:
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
        """Seconds for each step of the path, as heard so far or else as is ordinary."""
        if any(early < late for early, late in pairwise(times)):
            return (times[-1] - times[0]) / (steps[-1] - steps[0])
        return max(duration_of(side.text) for side in self._sides) / max(sum(self._alignment.end), 1)

    def _step(self, point: Point, is_end: bool = False) -> int:
        """How far along the path a point lies, counting what an excerpt left out as if both sides had it."""
        at = (bisect_left if is_end else bisect_right)(self._stretches, point, key=lambda stretch: stretch.point)
        stretch = self._stretches[max(at - 1, 0)] if self._stretches else None
        return sum(point) + (2 * max(stretch.position - stretch.point[1], 0) if stretch else 0)

    def _estimate(self, point: Point, is_end: bool = False) -> float:
        (steps, times), step = self._anchors, self._step(point, is_end)
        at = bisect_right(steps, step)
        if at == len(steps):
            return times[-1]
        return times[at - 1] + (times[at] - times[at - 1]) * (step - steps[at - 1]) / (steps[at] - steps[at - 1])
