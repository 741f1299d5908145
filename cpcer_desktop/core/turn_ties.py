"""Of equally short alignments, the one that keeps words with their speakers.

When a lone 네 is lost before the other speaker's 네, either could be the deletion. Only one blames the right turn.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.core.alignment import CORRECT, DELETION, INSERTION, SUBSTITUTION, Alignment, Columns, Point, Run
from cpcer_desktop.core.tokens import Tokenized

_FURTHEST = 40
_MARGINS = 0, 2, 6, 16


def keep_turns(
    alignment: Alignment, reference: Tokenized, hypothesis: Tokenized, partners: Mapping[str, str]
) -> Columns:
    """`partners` leads from the reference's speakers to the hypothesis's."""
    named = [partners.get(speaker) for speaker in reference.speakers]
    said, heard = _Side(reference, named, alignment.ref_at), _Side(hypothesis, hypothesis.speakers, alignment.hyp_at)
    kinds = list(alignment.kinds)
    _Gaps(kinds, DELETION, said, heard).settle()
    _Gaps(kinds, INSERTION, heard, said).settle()
    return Columns("".join(kinds), said.edits, heard.edits)


def separate_turns(
    alignment: Alignment, reference: Tokenized, hypothesis: Tokenized, partners: Mapping[str, str]
) -> Columns:
    """Realign where different people's words are matched, if a path of the same length keeps their turns apart.

    This settles the ties that sliding a gap cannot, because a misheard letter lies in the way.
    """
    mapped = [partners.get(speaker) for speaker in reference.speakers]
    sides = _Side(reference, mapped, alignment.ref_at), _Side(hypothesis, hypothesis.speakers, alignment.hyp_at)
    kinds, reached = list(alignment.kinds), (0, 0)
    for corner in _corners_of_mixed_turns(alignment, *sides):
        if (detour := _detour(alignment, corner, reached, *sides)) is None:
            continue
        start, path = detour
        first = alignment.edits_before(start)
        edits = slice(first, first + len(path.kinds))
        kinds[edits] = path.kinds
        for side, positions, offset in zip(sides, (path.ref_at, path.hyp_at), start, strict=True):
            side.edits[edits] = array("I", [offset + at for at in positions])
        reached = start[0] + path.ref_length, start[1] + path.hyp_length
    return Columns("".join(kinds), sides[0].edits, sides[1].edits)


def _corners_of_mixed_turns(alignment: Alignment, ref: "_Side", hyp: "_Side") -> Iterator[Point]:
    """For two people's turns with matched tokens, yield the two points where one ends before the other begins."""
    ref_starts, hyp_starts = ([0, *side.changes, len(side.tokens)] for side in (ref, hyp))
    cuts = {(at, alignment.hyp_position(at)) for at in ref_starts}
    cuts |= {(alignment.ref_position(at), at) for at in hyp_starts}
    for start, end in pairwise(sorted(cuts)):
        if start[0] == end[0] or start[1] == end[1] or ref.speaker_at(start[0]) == hyp.speaker_at(start[1]):
            continue
        if any(run.kind == CORRECT for run in alignment.runs(start, end)):
            ref_next, hyp_next = bisect_right(ref_starts, start[0]), bisect_right(hyp_starts, start[1])
            yield ref_starts[ref_next], hyp_starts[hyp_next - 1]
            yield ref_starts[ref_next - 1], hyp_starts[hyp_next]


def _detour(
    alignment: Alignment, corner: Point, floor: Point, ref: "_Side", hyp: "_Side"
) -> tuple[Point, Alignment] | None:
    """Return the start and the path of the smallest detour through `corner` that is as short and mixes fewer tokens."""
    low, high = sorted((corner[0], alignment.ref_position(corner[1])))
    for margin in _MARGINS if high - low <= 2 * _FURTHEST else ():
        first, last = max(low - margin, 0), min(high + margin, alignment.ref_length)
        start = max((first, alignment.hyp_position(first)), floor)
        end = last, alignment.hyp_position(last, after_insertions=True)
        if not all(start[axis] <= corner[axis] <= end[axis] for axis in (0, 1)):
            continue
        halves = [(ref.tokens[a[0] : b[0]], hyp.tokens[a[1] : b[1]]) for a, b in ((start, corner), (corner, end))]
        kinds = alignment.kinds[alignment.edits_before(start) : alignment.edits_before(end)]
        if sum(Levenshtein.distance(*half) for half in halves) == len(kinds):
            path = Alignment.of_pieces([Levenshtein.editops(*half) for half in halves])
            # The counts of each kind of edit have been reported already.
            if sorted(path.kinds) != sorted(kinds):
                continue
            if _mixed(path.runs(), start, ref, hyp) < _mixed(alignment.runs(start, end), (0, 0), ref, hyp):
                return start, path
    return None


def _mixed(runs: Iterable[Run], origin: Point, ref: "_Side", hyp: "_Side") -> int:
    """Count the tokens that stand opposite another person's."""
    return sum(
        ref.speaker_at(origin[0] + run.ref_start + step) != hyp.speaker_at(origin[1] + run.hyp_start + step)
        for run in runs
        if run.kind in (CORRECT, SUBSTITUTION)
        for step in range(run.ref_end - run.ref_start)
    )


class _Side:
    def __init__(self, side: Tokenized, speakers: Iterable[str | None], edits: Iterable[int]) -> None:
        self.stream, self.tokens, self.edits = side.joined, side.joined.tokens, array("I", edits)
        self._speakers = list(map(list(speakers).__getitem__, side.joined.indexes))
        turns = zip(side.joined.offsets[1:], pairwise(self._speakers), strict=False)
        self.changes = {offset: speakers for offset, speakers in turns if speakers[0] != speakers[1]}

    def speaker_at(self, token: int) -> str | None:
        return self._speakers[self.stream.slot_at(token)]


class _Gaps:
    """Runs of tokens that only `own` has. One may slide over any column that costs the same afterwards."""

    def __init__(self, kinds: list[str], kind: str, own: _Side, other: _Side) -> None:
        self._kinds, self._kind, self._own, self._other = kinds, kind, own, other

    def settle(self) -> None:
        own_at, other_at, others = self._own.edits, self._other.edits, self._other.changes
        lag_at_the_end = len(self._other.tokens) - len(self._own.tokens)
        for offset, speakers in self._own.changes.items():
            edit = bisect_left(own_at, offset)
            lag = other_at[edit] - own_at[edit] if edit < len(own_at) else lag_at_the_end
            if others.get(offset + lag) != speakers:
                self._settle_near(offset, edit - 1, -1)
                self._settle_near(offset, edit, 1)

    def _settle_near(self, offset: int, edit: int, step: int) -> None:
        kinds, own_at = self._kinds, self._own.edits
        while 0 <= edit < len(kinds) and abs(own_at[edit] - offset) <= _FURTHEST:
            if kinds[edit] == self._kind:
                run = self._run_of(edit)
                gain, steps = max(self._best_slide(run, -1), self._best_slide(run, 1))
                if gain:
                    self._slide(run, steps)
            if kinds[edit] != SUBSTITUTION:
                return
            edit += step

    def _run_of(self, edit: int) -> range:
        """Nothing else leaves the same place of the other side, except the edit that ends the run."""
        other_at, place = self._other.edits, self._other.edits[edit]
        last = bisect_left(other_at, place + 1, edit)
        return range(bisect_left(other_at, place, 0, edit), last - (self._kinds[last - 1] != self._kind))

    def _best_slide(self, run: range, step: int) -> tuple[int, int]:
        """How many more tokens then stand opposite their own speaker's, and how far it goes."""
        own, other = self._own, self._other
        edit = run.stop if step > 0 else run.start - 1
        at = own.edits[run.start] + (len(run) if step > 0 else -1)
        opposite = other.edits[run.start] - (step < 0)
        best, gain = (0, 0), 0
        for taken in range(1, _FURTHEST + 1):
            if not (0 <= at < len(own.tokens) and 0 <= opposite < len(other.tokens)):
                break
            moved, token = at - step * len(run), other.tokens[opposite]
            if 0 <= edit < len(self._kinds) and self._is_next(edit, at, opposite, step):
                if self._kinds[edit] != SUBSTITUTION:
                    break
                edit += step
            if (own.tokens[at] == token) != (own.tokens[moved] == token):
                break
            speaker = other.speaker_at(opposite)
            gain += (own.speaker_at(moved) == speaker) - (own.speaker_at(at) == speaker)
            best = (gain, taken * step) if gain > best[0] else best
            at, opposite = at + step, opposite + step
        return best

    def _is_next(self, edit: int, at: int, opposite: int, step: int) -> bool:
        """Whether an edit, and not a correct column, is what the slide meets at these two tokens."""
        own_at, other_at = self._own.edits[edit], self._other.edits[edit]
        return own_at >= at and other_at >= opposite if step < 0 else (own_at, other_at) == (at, opposite)

    def _slide(self, run: range, steps: int) -> None:
        own_at, other_at = self._own.edits, self._other.edits
        start, place, size = own_at[run.start], other_at[run.start], len(run)
        gap = [(self._kind, start + steps + number, place + steps) for number in range(size)]
        if steps > 0:
            window = range(run.start, bisect_left(other_at, place + steps, run.stop))
            edits = [(SUBSTITUTION, own_at[edit] - size, other_at[edit]) for edit in window[size:]] + gap
        else:
            first = max(bisect_left(own_at, start + steps), bisect_left(other_at, place + steps))
            window = range(first, run.stop)
            edits = gap + [(SUBSTITUTION, own_at[edit] + size, other_at[edit]) for edit in window[:-size]]
        for edit, (kind, own, other) in zip(window, edits, strict=True):
            self._kinds[edit], own_at[edit], other_at[edit] = kind, own, other
