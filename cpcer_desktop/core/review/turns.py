"""Whose words are whose on one side, once speaker errors are settled."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

from cpcer_desktop.core.alignment import CORRECT
from cpcer_desktop.core.analysis.written import IN_LONG_WORD, SOLID, written_sides
from cpcer_desktop.core.analysis.wrong_speakers import Overlap, compares_speakers, crossings
from cpcer_desktop.core.result import Score
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.rewording import Edit

# What becomes of a token. One that is `_REWORDED` is a text error's business.
_AGREED, _MISHEARD, _JUDGED, _REWORDED, _MOVED, _DROPPED = range(6)
_CHANGED = re.compile(b"%c+|%c+" % (_MOVED, _DROPPED))


class Decisions(NamedTuple):
    """By id, the errors in which a side takes the other's part, gives its own, or loses its words.

    The words of any other `judged` text error stay as they are, but follow their turn to its new speaker.
    """

    taken: Collection[str] = ()
    given: Collection[str] = ()
    dropped: Collection[str] = ()
    judged: Collection[str] = ()

    def changes(self, error: ListedError) -> bool:
        return error.id in self.taken or error.id in self.dropped


class Turns:
    def __init__(self, score: Score, errors: Sequence[ListedError], axis: int, decisions: Decisions) -> None:
        self._axis, self._errors, self._decisions = axis, errors, decisions
        self._sides, self._alignment = written_sides(score), score.evidence.joined.alignment
        self._own, self._other = self._sides[axis], self._sides[1 - axis]
        self._partners = _partners(score, axis) if compares_speakers(score) else {}
        self._crossings = crossings(score) if errors else []
        self._listed: dict[Overlap, list[ListedError]] = {}
        for error in errors:
            if error.kind == "speaker":
                at = bisect_right(self._crossings, error.span[0], key=lambda crossing: crossing.start)
                self._listed.setdefault(self._crossings[at - 1], []).append(error)
        self._disputed = list(self._listed)
        self._disputed_starts = [crossing.start[1 - axis] for crossing in self._disputed]

    def is_disputed(self, first: int, last: int) -> bool:
        """Whether any of these tokens of the other side lies in the turn of a speaker error."""
        at = bisect_left(self._disputed_starts, last) - 1
        return at >= 0 and first < self._disputed[at].end[1 - self._axis]

    def speaker_for(self, token: int) -> str | None:
        """Who gets a word of the other side: its speaker's partner, unless whose turn it is remains an open error."""
        if not self._partners:
            return None if self._own.stream else self._other.speaker_at(token)
        if self.is_disputed(token, token + 1):
            crossing = self._disputed[bisect_right(self._disputed_starts, token) - 1]
            if not self._decisions.changes(_nearest(self._listed[crossing], token, 1 - self._axis)):
                return self._own.speaker_at(crossing.start[self._axis])
        return self._partners[self._other.speaker_at(token)]

    def edits(self) -> Iterator[Edit]:
        if not self._crossings:
            return
        axis, decisions = self._axis, self._decisions
        fates = self._fates(axis, {*decisions.taken, *decisions.dropped})
        opposite = self._fates(1 - axis, {*decisions.given, *decisions.dropped})
        # New words may be put in at these places, so no edit reaches over one.
        openings = [error.tokens[axis][0] for error in self._text_errors if decisions.changes(error)]
        for crossing in self._crossings:
            for error in self._listed.get(crossing, ()):
                if error.id in decisions.dropped:
                    self._drop(error, fates, opposite)
                elif error.id in decisions.taken:
                    first, last = error.tokens[axis]
                    fates[first:last] = [_MOVED if fate < _REWORDED else fate for fate in fates[first:last]]
            self._follow(crossing, fates)
            speaker = self._partners[self._other.speaker_at(crossing.start[1 - axis])]
            for changed in _CHANGED.finditer(fates, crossing.start[axis], crossing.end[axis]):
                start, end = changed.span()
                inside = openings[bisect_right(openings, start) : bisect_left(openings, end)]
                for part in pairwise([start, *inside, end]):
                    yield from self._edit(*part, speaker if fates[start] == _MOVED else None)

    def _edit(self, first: int, last: int, speaker: str | None) -> Iterator[Edit]:
        own = self._own
        first, last = own.without_spaces(first, last)
        # A respelling cannot be divided, so it goes with its first token.
        while first < last and own.gaps[first] == SOLID:
            first += 1
        if first < last:
            yield Edit(own.index_at(first), *own.extent(first, last), "" if speaker is None else None, speaker)

    def _drop(self, error: ListedError, fates: bytearray, opposite: bytearray) -> None:
        """Both sides must lose the same tokens: none that is misheard, or that either is about to reword."""
        for run in self._alignment.runs(*error.span):
            if run.kind == CORRECT:
                for column in zip(range(run.ref_start, run.ref_end), range(run.hyp_start, run.hyp_end), strict=True):
                    if _REWORDED not in (fates[column[self._axis]], opposite[column[1 - self._axis]]):
                        fates[column[self._axis]] = _DROPPED

    def _fates(self, axis: int, settled: Collection[str]) -> bytearray:
        fates = bytearray(len(self._sides[axis].stream) + 1)
        for error in self._text_errors:
            start, end = error.span[0][axis], error.span[1][axis]
            # The words of its span that are not quoted have the right speaker, whatever a tie aligned them with.
            fates[start:end] = bytes([_REWORDED]) * (end - start)
        # An error's words may reach into the span of the next turn's error, so they are marked last.
        for error in self._text_errors:
            if error.id not in settled:
                first, last = error.tokens[axis]
                fate = _JUDGED if error.id in self._decisions.judged else _MISHEARD
                fates[first:last] = bytes([fate]) * (last - first)
        return fates

    @cached_property
    def _text_errors(self) -> list[ListedError]:
        return [error for error in self._errors if error.kind == "text"]

    def _follow(self, crossing: Overlap, fates: bytearray) -> None:
        """Moves the tokens that no speaker error lists, along with the error that they belong to."""
        axis, listed, taken = self._axis, self._listed.get(crossing), self._decisions.taken
        tokens = range(crossing.start[axis], crossing.end[axis])
        if listed:
            if any(error.id in taken for error in listed):
                for at in tokens:
                    if fates[at] == _JUDGED:
                        first, last = self._own.widened(at, at + 1)
                        if tokens.start <= first and last <= tokens.stop and _nearest(listed, first, axis).id in taken:
                            fates[at] = _MOVED
        elif self._errors:
            # A tie has paired these with another speaker's equal words, and the error beside them is misplaced.
            cause = _nearest(self._text_errors or self._errors, tokens[0], axis).id
            if cause in taken or (axis and cause in self._decisions.dropped):
                for at in tokens:
                    # Where spaces count, dividing a word that the other side keeps whole would add one.
                    divides = self._own.normalizer.counts_spaces and IN_LONG_WORD in self._own.gaps[at : at + 2]
                    if fates[at] == _AGREED and (cause in taken or not divides):
                        fates[at] = _MOVED


def _nearest(errors: Sequence[ListedError], token: int, axis: int) -> ListedError:
    at = bisect_right(errors, token, key=lambda error: error.span[0][axis])
    return min(errors[max(at - 1, 0) : at + 1], key=lambda e: max(e.span[0][axis] - token, token + 1 - e.span[1][axis]))


def _partners(score: Score, axis: int) -> dict[str, str]:
    """For each speaker of the other side, their name on this one. One without a partner gets a name that is free."""
    pairs = [
        (pair.hypothesis, pair.reference) if axis else (pair.reference, pair.hypothesis) for pair in score.speakers
    ]
    used = {own for own, _ in pairs}
    partners = {}
    for own, other in pairs:
        if other is not None:
            names = (f"{other} {number}".strip() if number > 1 else other for number in count(1))
            partners[other] = own if own is not None else next(name for name in names if name not in used)
            used.add(partners[other])
    return partners
