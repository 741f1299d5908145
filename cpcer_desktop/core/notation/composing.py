"""Respellings of already respelled text, expressed against the written text."""

from collections.abc import Sequence
from typing import NamedTuple

from cpcer_desktop.core.tokens import Respelling


class _Stretch(NamedTuple):
    """Part of the respelled text, how much longer it was as written, and the later respellings within it."""

    start: int
    end: int
    shrinkage: int
    later: tuple[Respelling, ...]


def compose(earlier: Sequence[Respelling], respelled: str, later: Sequence[Respelling]) -> list[Respelling]:
    """`earlier` made `respelled` of a written text, and `later` applies to that. Those that overlap become one."""
    stretches = [_Stretch(respelling.start, respelling.end, 0, (respelling,)) for respelling in later]
    shift = 0
    for start, end, spelling in earlier:
        shrinkage = end - start - len(spelling)
        stretches.append(_Stretch(start - shift, start - shift + len(spelling), shrinkage, ()))
        shift += shrinkage
    composed, shift = [], 0
    for stretch in _merged(stretches):
        spelling, cursor = "", stretch.start
        for respelling in stretch.later:
            spelling += respelled[cursor : respelling.start] + respelling.spelling
            cursor = respelling.end
        spelling += respelled[cursor : stretch.end]
        composed.append(Respelling(stretch.start + shift, stretch.end + shift + stretch.shrinkage, spelling))
        shift += stretch.shrinkage
    return composed


def _merged(stretches: list[_Stretch]) -> list[_Stretch]:
    merged: list[_Stretch] = []
    for stretch in sorted(stretches, key=lambda stretch: (stretch.start, stretch.end)):
        if merged and stretch.start < merged[-1].end:
            start, end, shrinkage, later = merged.pop()
            stretch = _Stretch(start, max(end, stretch.end), shrinkage + stretch.shrinkage, later + stretch.later)
        merged.append(stretch)
    return merged
