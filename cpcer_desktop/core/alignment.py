"""An alignment of two token sequences, kept as its edits alone."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, cast

from rapidfuzz.distance import Editops

from cpcer_desktop.core.counts import Counts

CORRECT, SUBSTITUTION, DELETION, INSERTION = "=", "S", "D", "I"
_KINDS = {"replace": SUBSTITUTION, "delete": DELETION, "insert": INSERTION}

Edit = tuple[str, int, int]
"""rapidfuzz's (tag, reference position, hypothesis position)."""

Point = tuple[int, int]
"""A place on an alignment's path: how many reference and hypothesis tokens lie before it."""


def edits_of(path: Editops) -> list[Edit]:
    return cast(list[Edit], path.as_list())


def _correct_tokens(path: Editops) -> int:
    """Those that the edits leave standing. This is five times as quick as listing them."""
    return path.apply("r" * path.src_len, "h" * path.dest_len).count("r")


class Run(NamedTuple):
    """Neighbouring columns of one kind."""

    kind: str
    ref_start: int
    ref_end: int
    hyp_start: int
    hyp_end: int


class Columns(NamedTuple):
    kinds: str
    ref_at: Sequence[int]
    hyp_at: Sequence[int]


class Alignment:
    """Edit `k` is `kinds[k]`, and leaves the path point `(ref_at[k], hyp_at[k])`.

    Listing the edits takes about as long as finding them, and counts do without, so it waits until it is needed.
    """

    def __init__(self, ref_length: int, hyp_length: int, edits: Columns | list[Editops]) -> None:
        self.ref_length, self.hyp_length, self._edits = ref_length, hyp_length, edits

    @classmethod
    def from_edits(cls, edits: Sequence[Edit], ref_length: int, hyp_length: int) -> "Alignment":
        ref_at, hyp_at = array("I", [edit[1] for edit in edits]), array("I", [edit[2] for edit in edits])
        return cls(ref_length, hyp_length, Columns("".join([_KINDS[edit[0]] for edit in edits]), ref_at, hyp_at))

    @classmethod
    def of_pieces(cls, paths: list[Editops]) -> "Alignment":
        """The paths of consecutive pieces, one after the other."""
        return cls(sum([path.src_len for path in paths]), sum([path.dest_len for path in paths]), paths)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alignment) and (self.end, self._columns()) == (other.end, other._columns())

    def __reduce__(self) -> tuple[type["Alignment"], tuple[int, int, Columns]]:
        return Alignment, (self.ref_length, self.hyp_length, self._columns())

    def _columns(self) -> Columns:
        if isinstance(self._edits, Columns):
            return self._edits
        kinds, ref_at, hyp_at = [], [], []
        ref = hyp = 0
        for path in self._edits:
            for tag, at, to in edits_of(path):
                kinds.append(_KINDS[tag])
                ref_at.append(ref + at)
                hyp_at.append(hyp + to)
            ref += path.src_len
            hyp += path.dest_len
        self._edits = Columns("".join(kinds), array("I", ref_at), array("I", hyp_at))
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
        if isinstance(self._edits, Columns):
            return Counts(self.ref_length, *map(self.kinds.count, (SUBSTITUTION, DELETION, INSERTION)))
        errors = sum(map(len, self._edits))
        correct = sum(map(_correct_tokens, self._edits))
        deletions, insertions = errors - (self.hyp_length - correct), errors - (self.ref_length - correct)
        return Counts(self.ref_length, errors - deletions - insertions, deletions, insertions)

    @property
    def end(self) -> Point:
        return self.ref_length, self.hyp_length

    def _edit_point(self, edit: int) -> Point:
        return (self.ref_at[edit], self.hyp_at[edit]) if edit < len(self.kinds) else self.end

    def hyp_position(self, ref_position: int, *, after_insertions: bool = False) -> int:
        """Where the path crosses a reference position: before the insertions there, or after them."""
        edit = bisect_left(self.ref_at, ref_position)
        if after_insertions and self.kinds[edit : edit + 1] == INSERTION and self.ref_at[edit] == ref_position:
            # Of the edits that leave one reference position, only the last can be of another kind.
            edit = bisect_right(self.ref_at, ref_position)
            edit -= self.kinds[edit - 1] != INSERTION
        ref, hyp = self._edit_point(edit)
        return hyp - (ref - ref_position)

    def ref_position(self, hyp_position: int) -> int:
        """Where the path first reaches a hypothesis position."""
        ref, hyp = self._edit_point(bisect_left(self.hyp_at, hyp_position))
        return ref - (hyp - hyp_position)

    def passes(self, point: Point) -> bool:
        return self.hyp_position(point[0]) <= point[1] <= self.hyp_position(point[0], after_insertions=True)

    def edits_before(self, point: Point) -> int:
        low, high = bisect_left(self.ref_at, point[0]), bisect_right(self.ref_at, point[0])
        return bisect_left(self.hyp_at, point[1], low, high)

    def runs(self, start: Point = (0, 0), end: Point | None = None) -> Iterator[Run]:
        """The path between two of its points, correct runs included."""
        end = end or self.end
        ref, hyp = start
        edit, last = self.edits_before(start), self.edits_before(end)
        kinds, ref_at, hyp_at = self.kinds, self.ref_at, self.hyp_at
        while edit < last:
            if ref_at[edit] > ref:
                yield Run(CORRECT, ref, ref_at[edit], hyp, hyp_at[edit])
            kind, ref_start, hyp_start = kinds[edit], ref_at[edit], hyp_at[edit]
            ref, hyp = ref_start, hyp_start
            while edit < last and kinds[edit] == kind and ref_at[edit] == ref:
                ref += kind != INSERTION
                hyp += kind != DELETION
                edit += 1
            yield Run(kind, ref_start, ref, hyp_start, hyp)
        if end[0] > ref:
            yield Run(CORRECT, ref, end[0], hyp, end[1])


class Rearranged(Alignment):
    """Another path with the same counts, which is worked out only when its edits are needed."""

    def __init__(self, original: Alignment, arrange: Callable[[], Columns]) -> None:
        super().__init__(*original.end, [])
        self.original, self.counts, self._arrange = original, original.counts, arrange

    def _columns(self) -> Columns:
        if not isinstance(self._edits, Columns):
            self._edits = self._arrange()
        return self._edits
