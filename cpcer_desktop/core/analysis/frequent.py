"""Errors as whole words, counted."""

from collections.abc import Iterator
from typing import NamedTuple

from cpcer_desktop.core.alignment import DELETION, INSERTION, SUBSTITUTION, Alignment, Point
from cpcer_desktop.core.analysis.words import Words

_CONTEXT_WORDS = 2
# The two sides may space their words differently for a long way; a phrase stops growing here.
_LONG_PHRASE = 12
_LONGEST_PHRASE = 40

Change = tuple[str, str]
"""The reference's words and the hypothesis's. One is empty for a deletion or an insertion."""


class Occurrence(NamedTuple):
    start: Point
    end: Point


def kind_of(change: Change) -> str:
    return SUBSTITUTION if all(change) else DELETION if change[0] else INSERTION


def word_errors(alignment: Alignment, words: tuple[Words, Words]) -> dict[Change, list[Occurrence]]:
    """The commonest first; ties in order of appearance."""
    found: dict[Change, list[Occurrence]] = {}
    for start, end in _phrases(alignment, words[0].boundaries(), words[1].boundaries()):
        ref, hyp = words[0].touching(start[0], end[0]), words[1].touching(start[1], end[1])
        # A tie can put the edit in a neighbour, as when 그 is dropped from 그 그러면.
        while ref and hyp and ref[-1] == hyp[-1]:
            del ref[-1], hyp[-1]
        while ref and hyp and ref[0] == hyp[0]:
            del ref[0], hyp[0]
        if ref or hyp:
            found.setdefault((" ".join(ref), " ".join(hyp)), []).append(Occurrence(start, end))
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def context_of(occurrence: Occurrence, reference: Words) -> str:
    """The reference around an error, with the words in question in brackets."""
    start, end = occurrence.start[0], occurrence.end[0]
    before, after = reference.around(start, end, _CONTEXT_WORDS)
    return f"{before} [{' '.join(reference.touching(start, end))}] {after}".strip()


def _phrases(alignment: Alignment, ref_starts: bytes, hyp_starts: bytes) -> Iterator[tuple[Point, Point]]:
    """Each edit widened along the path to the nearest points where a word begins on both sides."""
    kinds, ref_at, hyp_at = alignment.kinds, alignment.ref_at, alignment.hyp_at

    def is_edge(ref: int, hyp: int, steps: int) -> bool:
        return bool(ref_starts[ref] and (hyp_starts[hyp] or steps > _LONG_PHRASE)) or steps > _LONGEST_PHRASE

    edit = floor = 0
    while edit < len(kinds):
        ref, hyp = ref_at[edit], hyp_at[edit]
        back = 0
        while ref - back > floor and not is_edge(ref - back, hyp - back, back):
            back += 1
        start = ref - back, hyp - back
        steps = 0
        while not (steps and is_edge(ref, hyp, steps)):
            at_edit = edit < len(kinds) and ref_at[edit] == ref
            kind = kinds[edit] if at_edit else SUBSTITUTION
            ref, hyp, edit = ref + (kind != INSERTION), hyp + (kind != DELETION), edit + at_edit
            steps += 1
        floor = ref
        yield start, (ref, hyp)
