"""Align two token sequences at the minimum edit distance.

An alignment stores only its edits. Long texts are first aligned piece by piece between anchors. That draft is usually
optimal, and `Aligner` then proves or improves it, so every result is exact.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise, repeat, starmap
from operator import add, attrgetter, itemgetter
from typing import NamedTuple, cast

from rapidfuzz.distance import Editops, Levenshtein

from cpcer_desktop.scoring.counts import Counts

CORRECT, SUBSTITUTION, DELETION, INSERTION = "=", "S", "D", "I"
_KINDS = {"replace": SUBSTITUTION, "delete": DELETION, "insert": INSERTION}

EditOp = tuple[str, int, int]
"""An edit as rapidfuzz lists it: its tag, reference position and hypothesis position."""

Point = tuple[int, int]
"""A place on an alignment's path, given as the number of reference and hypothesis tokens before it."""


def list_editops(path: Editops) -> list[EditOp]:
    return cast(list[EditOp], path.as_list())


def _count_correct(path: Editops) -> int:
    """Count the tokens that the edits leave unchanged, five times faster than listing the edits."""
    return path.apply("r" * path.src_len, "h" * path.dest_len).count("r")


class AlignmentRun(NamedTuple):
    """Consecutive tokens that are all correct, all substituted, all deleted or all inserted."""

    kind: str
    ref_start: int
    ref_end: int
    hyp_start: int
    hyp_end: int


class EditColumns(NamedTuple):
    """An alignment's edits as parallel sequences of their kinds and their positions on each side."""

    kinds: str
    ref_at: Sequence[int]
    hyp_at: Sequence[int]


class Alignment:
    """An alignment of two token sequences, stored as its edits.

    Edit `k` has the kind `kinds[k]` and starts at the path point `(ref_at[k], hyp_at[k])`. Listing the edits takes
    about as long as finding them and counting does not need it, so it is done on first use.
    """

    def __init__(self, ref_length: int, hyp_length: int, edits: EditColumns | list[Editops]) -> None:
        self.ref_length, self.hyp_length, self._edits = ref_length, hyp_length, edits

    @classmethod
    def from_edits(cls, edits: Sequence[EditOp], ref_length: int, hyp_length: int) -> "Alignment":
        ref_at, hyp_at = array("I", [edit[1] for edit in edits]), array("I", [edit[2] for edit in edits])
        return cls(ref_length, hyp_length, EditColumns("".join([_KINDS[edit[0]] for edit in edits]), ref_at, hyp_at))

    @classmethod
    def from_pieces(cls, paths: list[Editops]) -> "Alignment":
        """Join the alignments of consecutive pieces of two texts into one."""
        return cls(sum([path.src_len for path in paths]), sum([path.dest_len for path in paths]), paths)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alignment) and (self.end, self._columns()) == (other.end, other._columns())

    def __reduce__(self) -> tuple[type["Alignment"], tuple[int, int, EditColumns]]:
        return Alignment, (self.ref_length, self.hyp_length, self._columns())

    def _columns(self) -> EditColumns:
        if isinstance(self._edits, EditColumns):
            return self._edits
        paths, sizes = self._edits, list(map(len, self._edits))
        edits = list(chain.from_iterable(map(Editops.as_list, paths)))

        def positions(column: int, length: str) -> Sequence[int]:
            in_piece = map(itemgetter(column), edits)
            starts = chain.from_iterable(map(repeat, accumulate(map(attrgetter(length), paths), initial=0), sizes))
            return array("I", list(map(add, in_piece, starts) if len(paths) > 1 else in_piece))

        kinds = "".join(map(_KINDS.__getitem__, map(itemgetter(0), edits)))
        self._edits = EditColumns(kinds, positions(1, "src_len"), positions(2, "dest_len"))
        return self._edits

    @cached_property
    def kinds(self) -> str:
        return self._columns().kinds

    @cached_property
    def ref_at(self) -> Sequence[int]:
        return self._columns().ref_at

    @cached_property
    def hyp_at(self) -> Sequence[int]:
        return self._columns().hyp_at

    @cached_property
    def counts(self) -> Counts:
        if isinstance(self._edits, EditColumns):
            return Counts(self.ref_length, *map(self.kinds.count, (SUBSTITUTION, DELETION, INSERTION)))
        errors = sum(map(len, self._edits))
        correct = sum(map(_count_correct, self._edits))
        deletions, insertions = errors - (self.hyp_length - correct), errors - (self.ref_length - correct)
        return Counts(self.ref_length, errors - deletions - insertions, deletions, insertions)

    @property
    def end(self) -> Point:
        return self.ref_length, self.hyp_length

    def hyp_position(self, ref_position: int, *, after_insertions: bool = False) -> int:
        """Return the hypothesis position opposite a reference position, before or after any insertions there."""
        edit = bisect_left(self.ref_at, ref_position)
        if after_insertions and self.kinds[edit : edit + 1] == INSERTION and self.ref_at[edit] == ref_position:
            # Of the edits that leave one reference position, only the last can be of another kind.
            edit = bisect_right(self.ref_at, ref_position)
            edit -= self.kinds[edit - 1] != INSERTION
        if edit == len(self.kinds):
            return ref_position + self.hyp_length - self.ref_length
        return ref_position + self.hyp_at[edit] - self.ref_at[edit]

    def ref_position(self, hyp_position: int) -> int:
        """Return the reference position at which the path first reaches a hypothesis position."""
        if (edit := bisect_left(self.hyp_at, hyp_position)) == len(self.kinds):
            return hyp_position + self.ref_length - self.hyp_length
        return hyp_position + self.ref_at[edit] - self.hyp_at[edit]

    def crossings(self, ref_positions: Sequence[int], hyp_positions: Sequence[int]) -> list[Point]:
        """Return, in order, the points at which the path first reaches any of these positions of either side."""
        ref_at, hyp_at = [*self.ref_at, self.ref_length], [*self.hyp_at, self.hyp_length]
        next_edits = zip(ref_positions, map(bisect_left, repeat(ref_at), ref_positions), strict=True)
        points = {(ref, ref + hyp_at[edit] - ref_at[edit]) for ref, edit in next_edits}
        next_edits = zip(hyp_positions, map(bisect_left, repeat(hyp_at), hyp_positions), strict=True)
        return sorted(points.union([(hyp + ref_at[edit] - hyp_at[edit], hyp) for hyp, edit in next_edits]))

    def passes_through(self, point: Point) -> bool:
        """Return whether the point lies on the alignment's path."""
        return self.hyp_position(point[0]) <= point[1] <= self.hyp_position(point[0], after_insertions=True)

    def edits_before(self, point: Point) -> int:
        """Return the number of edits before a point on the path."""
        low, high = bisect_left(self.ref_at, point[0]), bisect_right(self.ref_at, point[0])
        return bisect_left(self.hyp_at, point[1], low, high)

    def runs(self, start: Point = (0, 0), end: Point | None = None) -> Iterator[AlignmentRun]:
        """Yield the runs between two points on the path, correct runs included."""
        end = end or self.end
        ref, hyp = start
        edit, last = self.edits_before(start), self.edits_before(end)
        kinds, ref_at, hyp_at = self.kinds, self.ref_at, self.hyp_at
        while edit < last:
            if ref_at[edit] > ref:
                yield AlignmentRun(CORRECT, ref, ref_at[edit], hyp, hyp_at[edit])
            kind, ref_start, hyp_start = kinds[edit], ref_at[edit], hyp_at[edit]
            ref, hyp = ref_start, hyp_start
            while edit < last and kinds[edit] == kind and ref_at[edit] == ref:
                ref += kind != INSERTION
                hyp += kind != DELETION
                edit += 1
            yield AlignmentRun(kind, ref_start, ref, hyp_start, hyp)
        if end[0] > ref:
            yield AlignmentRun(CORRECT, ref, end[0], hyp, end[1])


class RearrangedAlignment(Alignment):
    """Another path with the same counts as an alignment, computed only when its edits are needed."""

    def __init__(self, original: Alignment, arrange: Callable[[], EditColumns]) -> None:
        super().__init__(*original.end, [])
        self.original, self.counts, self._arrange = original, original.counts, arrange

    def _columns(self) -> EditColumns:
        if not isinstance(self._edits, EditColumns):
            self._edits = self._arrange()
        return self._edits


STEP = 400
_WINDOW, _LONG_SEED, _SHORT_SEED, _SURE_RUN = 120, 12, 5, 14
_HOPELESS_SHARE = 0.55
_LONGEST_PIECE = 5 * STEP
_MATCHES_BY_CHANCE = 30


class _Anchor(NamedTuple):
    """The middle of a correct run, which is the place that an optimal path is least likely to miss."""

    ref: int
    hyp: int
    run: int


def draft_points(reference: str, hypothesis: str, *, is_careful: bool = True) -> list[Point]:
    """Return points that a good path passes through, including its two ends.

    With `is_careful`, the path is probably an optimal one.
    """
    anchors = [_Anchor(0, 0, 0), *_find_anchors(reference, hypothesis), _Anchor(len(reference), len(hypothesis), 0)]
    points, best = [(0, 0)], None
    for anchor in _anchors_clear_of_gaps(anchors) if is_careful else anchors[1:-1]:
        best = anchor if best is None or anchor.run >= best.run else best
        if best.run >= _SURE_RUN or anchor.ref - points[-1][0] > _LONGEST_PIECE:
            points.append(best[:2])
            best = None
    return [*points, anchors[-1][:2]]


def _find_anchors(reference: str, hypothesis: str) -> Iterator[_Anchor]:
    """Yield anchors along both texts. The longer nothing matches, the longer the steps and the search."""
    last, position, misses = _Anchor(0, 0, 0), STEP, 0
    while position + _WINDOW < len(reference):
        expected = last.hyp + position - last.ref
        starts = _candidate_starts(reference, hypothesis, (position, expected), last.hyp + 1, is_lost=misses > 1)
        anchor = next(filter(None, (_anchor_at(reference, hypothesis, *start) for start in starts)), None)
        if anchor:
            yield anchor
        last, misses = (anchor, 0) if anchor else (last, misses + 1)
        position = max(position, last.ref) + max(STEP, (position - last.ref) // 16)


def _candidate_starts(
    reference: str, hypothesis: str, expected: Point, earliest: int, *, is_lost: bool
) -> Iterator[Point]:
    """Yield the expected point, then points where a few tokens agree: nearby or, once lost, anywhere ahead."""
    yield expected
    near = max(earliest, expected[1] - 2 * STEP), expected[1] + 2 * STEP
    for size, (first, last) in (_LONG_SEED, (earliest, len(hypothesis)) if is_lost else near), (_SHORT_SEED, near):
        for start in range(expected[0], expected[0] + _WINDOW, 2 * _LONG_SEED):
            if (hyp_start := hypothesis.find(reference[start : start + size], first, last)) >= 0:
                yield start, hyp_start


def _anchor_at(reference: str, hypothesis: str, ref: int, hyp: int) -> _Anchor | None:
    path = Levenshtein.editops(reference[ref : ref + _WINDOW], hypothesis[hyp : hyp + _WINDOW])
    if len(path) > _HOPELESS_SHARE * _WINDOW or min(path.src_len, path.dest_len) < _WINDOW:
        return None
    run, ref_step, hyp_step = max([(block.size, block.a, block.b) for block in path.as_matching_blocks()])
    return _Anchor(ref + ref_step + run // 2, hyp + hyp_step + run // 2, run)


def _anchors_clear_of_gaps(anchors: list[_Anchor]) -> list[_Anchor]:
    """Drop the anchors near a passage that one side lacks.

    An optimal path may give up correct runs there, to match tokens inside the passage by chance.
    """
    places, is_safe = [anchor.ref for anchor in anchors], [True] * len(anchors)
    for before, after in pairwise(anchors):
        shift = abs((after.ref - before.ref) - (after.hyp - before.hyp))
        if shift > _WINDOW // 2:
            reach = min(shift, STEP + shift // _MATCHES_BY_CHANCE)
            first, last = bisect_left(places, before.ref - reach), bisect_right(places, after.ref + reach)
            is_safe[first:last] = [False] * (last - first)
    return [anchor for anchor, keep in zip(anchors[1:-1], is_safe[1:-1], strict=True) if keep]


_SMALL_EDIT = 64
_SHORTEST_DRAFTED = 2_000


@dataclass
class _CachedDistance:
    """What is known of two texts: a lower bound on their distance, or with `is_exact` the distance itself."""

    distance: int = 0
    is_exact: bool = False
    alignment: Alignment | None = None


class Aligner:
    """Computes exact distances and alignments, with a cache of the current and the previous round of texts.

    The cache saves time and never changes an answer.
    """

    def __init__(self) -> None:
        self._current: dict[tuple[str, str], _CachedDistance] = {}
        self._previous: dict[tuple[str, str], _CachedDistance] = {}

    def next_round(self) -> None:
        """Start a new round of the cache, forgetting the texts of the round before last."""
        self._previous, self._current = self._current or self._previous, {}

    def distance(self, reference: str, hypothesis: str, cutoff: int | None = None, *, backwards: bool = False) -> int:
        """Return the edit distance, or `cutoff + 1` for any distance above `cutoff`, which is quicker to find."""
        cached = self._cached(reference, hypothesis)
        if not cached.is_exact and (cutoff is None or cached.distance <= cutoff):
            texts = (reference[::-1], hypothesis[::-1]) if backwards else (reference, hypothesis)
            cached.distance = Levenshtein.distance(*texts, score_cutoff=cutoff, score_hint=cutoff)
            cached.is_exact = cutoff is None or cached.distance <= cutoff
        return cached.distance if cutoff is None else min(cached.distance, cutoff + 1)

    def align(self, reference: str, hypothesis: str) -> Alignment:
        """Return an optimal alignment."""
        cached = self._cached(reference, hypothesis)
        if cached.alignment is None:
            pieces = self._optimal_pieces(reference, hypothesis)
            cached.distance, cached.is_exact, cached.alignment = (
                sum(map(len, pieces)),
                True,
                Alignment.from_pieces(pieces),
            )
        return cached.alignment

    def approximate(self, reference: str, hypothesis: str) -> Alignment:
        """Return a good alignment in nearly linear time, for uses that count nothing.

        Short texts get an optimal one.
        """
        if min(len(reference), len(hypothesis)) < _SHORTEST_DRAFTED:
            return self.align(reference, hypothesis)
        pieces = _split_at_anchors(reference, hypothesis, is_careful=False)
        return Alignment.from_pieces(list(starmap(Levenshtein.editops, pieces)))

    def _cached(self, reference: str, hypothesis: str) -> _CachedDistance:
        texts = reference, hypothesis
        if texts not in self._current:
            self._current[texts] = self._previous.get(texts) or _CachedDistance()
        return self._current[texts]

    def _optimal_pieces(self, reference: str, hypothesis: str) -> list[Editops]:
        """Return an optimal alignment as the edits of consecutive pieces.

        The draft's cost is an upper bound, so one search of a narrow band either proves or beats it.
        """
        pieces = _draft_alignment(reference, hypothesis)
        if pieces is None:
            return [Levenshtein.editops(reference, hypothesis)]
        cost = sum(map(len, pieces))
        if cost <= self._lower_bound(reference, hypothesis):
            return pieces
        distance = self.distance(reference, hypothesis, cost - 1, backwards=_is_widest_gap_late(pieces))
        return pieces if distance == cost else [Levenshtein.editops(reference, hypothesis, score_hint=distance)]

    def _lower_bound(self, reference: str, hypothesis: str) -> int:
        """Return a lower bound on the distance from the lengths and from the previous round.

        Editing `k` tokens moves the distance by at most `k`, so correcting an error needs no new proof.
        """
        bound = abs(len(reference) - len(hypothesis))
        for (old_reference, old_hypothesis), cached in self._previous.items():
            if old_reference == reference or old_hypothesis == hypothesis:
                old, new = (old_hypothesis, hypothesis) if old_reference == reference else (old_reference, reference)
                edited = Levenshtein.distance(old, new, score_cutoff=_SMALL_EDIT)
                if edited <= _SMALL_EDIT:
                    bound = max(bound, cached.distance - edited)
        return bound


def _is_widest_gap_late(pieces: list[Editops]) -> bool:
    """Return whether the longest gap lies in the second half of the text.

    A long gap widens the edit-distance band, so the check starts at the end nearer the gap.
    """
    gaps = [abs(piece.src_len - piece.dest_len) for piece in pieces]
    widest = gaps.index(max(gaps))
    before, after = (sum(piece.src_len for piece in part) for part in (pieces[:widest], pieces[widest + 1 :]))
    return before > after


def _draft_alignment(reference: str, hypothesis: str) -> list[Editops] | None:
    """Align the texts piece by piece, or return `None` if that is nearly as much work as the whole."""
    if min(len(reference), len(hypothesis)) < _SHORTEST_DRAFTED:
        return None
    pieces = _split_at_anchors(reference, hypothesis, is_careful=True)
    if 2 * sum(len(ref) * len(hyp) for ref, hyp in pieces) > len(reference) * len(hypothesis):
        return None
    return list(starmap(Levenshtein.editops, pieces))


def _split_at_anchors(reference: str, hypothesis: str, *, is_careful: bool) -> list[tuple[str, str]]:
    points = draft_points(reference, hypothesis, is_careful=is_careful)
    return [(reference[start[0] : end[0]], hypothesis[start[1] : end[1]]) for start, end in pairwise(points)]
