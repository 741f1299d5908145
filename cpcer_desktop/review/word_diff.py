"""The differences between a delivered line and its corrected text, in whole words."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from cpcer_desktop.scoring.tokens import WRITTEN_WORD

_SHARED_ENDINGS = ".,?!…"
_MIN_SIMILARITY = 0.4


class Replacement(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


@lru_cache(maxsize=4096)
def replacements(old: str, new: str) -> tuple[Replacement, ...]:
    """Return the runs of words that differ. The amount of white space between words makes no difference.

    A run that only adds or only removes words includes one of its spaces, so that undoing it is a plain splice.
    """
    if old == new:
        return ()
    old_words, new_words = list(WRITTEN_WORD.finditer(old)), list(WRITTEN_WORD.finditer(new))
    blocks = Indel.opcodes([word[0] for word in old_words], [word[0] for word in new_words]).as_matching_blocks()
    runs: list[Replacement] = []
    old_index = new_index = 0
    for block in blocks:
        if (block.a, block.b) != (old_index, new_index):
            gap = Replacement(
                old_words[old_index - 1].end() if old_index else 0,
                old_words[block.a].start() if block.size else len(old),
                new_words[new_index - 1].end() if new_index else 0,
                new_words[block.b].start() if block.size else len(new),
            )
            runs += (_trimmed(old, new, run) for run in _divided(old, new, gap))
        old_index, new_index = block.a + block.size, block.b + block.size
    return tuple(run for run in runs if _words(old, *run[:2]) != _words(new, *run[2:]))


def _words(text: str, start: int, end: int) -> list[str]:
    return text[start:end].split()


def _divided(old: str, new: str, run: Replacement) -> Iterator[Replacement]:
    """Yield neighbouring words that were each touched up as runs of their own. A rewritten phrase stays whole."""
    old_start, new_start = run.old_start, run.new_start
    for block in Levenshtein.opcodes(old[old_start : run.old_end], new[new_start : run.new_end]).as_matching_blocks():
        for step in range(block.size):
            old_cut, new_cut = run.old_start + block.a + step, run.new_start + block.b + step
            if (
                old[old_cut] == " "
                and _are_similar(old[old_start:old_cut], new[new_start:new_cut])
                and _are_similar(old[old_cut : run.old_end], new[new_cut : run.new_end])
            ):
                yield Replacement(old_start, old_cut, new_start, new_cut)
                old_start, new_start = old_cut, new_cut
    yield Replacement(old_start, run.old_end, new_start, run.new_end)


def _are_similar(old: str, new: str) -> bool:
    old, new = old.replace(" ", ""), new.replace(" ", "")
    return bool(old and new) and Indel.normalized_similarity(old, new) >= _MIN_SIMILARITY


def _trimmed(old: str, new: str, run: Replacement) -> Replacement:
    """Return the run without the spaces and the closing punctuation that both sides share."""
    old_start, old_end, new_start, new_end = run
    while old_start < old_end and new_start < new_end and old[old_start] == new[new_start] == " ":
        old_start, new_start = old_start + 1, new_start + 1
    while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
        if old[old_end - 1] not in f" {_SHARED_ENDINGS}":
            break
        old_end, new_end = old_end - 1, new_end - 1
    return Replacement(old_start, old_end, new_start, new_end)


def moved_offset(old: str, new: str, offset: int, *, is_end: bool = False) -> int:
    """Return the offset in `new` of the character at `offset` in `old`, or of the one before it for an end."""
    if old == new:
        return offset
    for _, old_start, old_end, new_start, new_end in _character_runs(old, new):
        if old_start < offset <= old_end if is_end else old_start <= offset < old_end:
            return min(new_start + offset - old_start, new_end)
    return 0 if is_end else len(new)


@lru_cache(maxsize=1024)
def _character_runs(old: str, new: str) -> list[tuple[str, int, int, int, int]]:
    return Levenshtein.opcodes(old, new).as_list()
