"""Group the edits of an alignment into differences of whole written words, and describe each one."""

import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, pairwise, repeat, starmap
from typing import NamedTuple

from cpcer_desktop.review.turn_cuts import TurnCutter
from cpcer_desktop.review.written_text import (
    IN_LONG_WORD,
    IN_WORD,
    WORD_EDGE,
    TextMaps,
    TokenTextMap,
    long_words,
    text_maps,
)
from cpcer_desktop.scoring.alignment import DELETION, INSERTION, SUBSTITUTION, Alignment, Point
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.tokens import Span

_FEW_LETTERS = 2
_MAYBE_UNSPACED = 9
_NEVER = sys.maxsize
# In letters, and in words: the least that makes a passage, and the most that may agree inside one by chance.
_PASSAGE, _CHANCE = (30, 8), (8, 3)


class Difference(NamedTuple):
    """`span` lies on the alignment's path. `tokens` are each side's words that differ.

    The words lie within the span, except where the path pairs letters of different turns.
    """

    span: tuple[Point, Point]
    tokens: tuple[Span, Span]
    errors: int


_EditGroup = tuple[Point, Point, int]
"""The start point, the end point and the number of edits of a difference."""


def find_differences(score: Score, *, within_turns: bool = True) -> list[Difference]:
    """Return the differences in order and without overlaps. Their errors add up to the alignment's edits."""
    sides, alignment = text_maps(score), score.alignments.joined.alignment
    parts: Iterable[tuple[Point, int]] = [(alignment.end, len(alignment.kinds))]
    if (sentences := score.sentences) is not None:
        ends = zip(sentences.ref_offsets[1:], sentences.hyp_offsets[1:], strict=True)
        parts = zip(ends, accumulate(sentences.errors), strict=True)
    ref_gaps, hyp_gaps = (side.gaps for side in sides)
    ref_tokens, hyp_tokens = (side.stream.tokens for side in sides)
    differences: list[tuple[tuple[Point, Point], tuple[Span, Span], int]] = []
    counts_spaces, cutter = sides[0].normalizer.counts_spaces, TurnCutter(score)
    for start, end, errors in _group_edits(alignment, sides, parts):
        ref_start, hyp_start = start
        ref_end, hyp_end = end
        tokens = (ref_start, ref_end), (hyp_start, hyp_end)
        # Most errors are one word for another, and those have nothing to leave out.
        if (
            counts_spaces
            or WORD_EDGE in ref_gaps[ref_start + 1 : ref_end]
            or WORD_EDGE in hyp_gaps[hyp_start + 1 : hyp_end]
            or ref_tokens[ref_start:ref_end] == hyp_tokens[hyp_start:hyp_end]
        ):
            tokens = _differing_words(start, end, sides, cutter.are_mapped)
            if within_turns and cutter.crosses_lines(tokens):
                differences += divide_by_turn(Difference((start, end), tokens, errors), cutter, score)
                continue
        differences.append(((start, end), tokens, errors))
    return list(map(tuple.__new__, repeat(Difference), differences))  # several times faster than Difference(…)


def divide_by_turn(whole: Difference, cutter: TurnCutter, score: Score) -> list[Difference]:
    """Divide a difference into one for each turn, and share its edits among them."""
    sides, alignment = text_maps(score), score.alignments.joined.alignment
    (ref_start, ref_end), (hyp_start, hyp_end) = whole.tokens
    ends = (side.gaps[at] for side, span in zip(sides, whole.tokens, strict=True) for at in span)
    if sides[0].normalizer.counts_spaces and min(ends) < WORD_EDGE:
        # The break between the turns is itself a scored space here, and no part of a word could put it right.
        return [whole]
    # A neater cut may cost an extra letter, but never a whole word, and every part must be left with an edit.
    for ties_only in (True,) if sides[0].normalizer.by_word else (False, True):
        cuts = cutter.cuts((ref_start, hyp_start), (ref_end, hyp_end), ties_only=ties_only)
        distances = [cutter.distance(*part) for part in pairwise(cuts)]
        if len(distances) - distances.count(0) <= whole.errors:
            break
    if len(cuts) == 2 or not any(distances):
        return [whole]
    start, end = whole.span
    limits = [*accumulate([start, *(min(cutter.on_path(cut), end) for cut in cuts[1:-1]), end], max)]
    parts: list[Difference] = []
    shares = _shares(distances, whole.errors)
    for (first, last), limit, distance, errors in zip(pairwise(cuts), limits[1:], distances, shares, strict=True):
        if distance:
            tokens = _differing_words(first, last, sides, cutter.are_mapped)
            parts.append(Difference((start, limit), tokens, errors))
        elif alignment.edits_before(start) < alignment.edits_before(limit):
            if not parts:
                continue
            parts[-1] = parts[-1]._replace(span=(parts[-1].span[0], limit))
        start = limit
    return parts


def _shares(distances: list[int], total: int) -> list[int]:
    """Adjust the largest of some distances until they add up to `total`."""
    shares = list(distances)
    excess = sum(shares) - total
    for least in (1, 0) if excess else ():
        for part in sorted(range(len(shares)), key=lambda part: -shares[part]):
            change = min(excess, max(shares[part] - least, 0))
            shares[part] -= change
            excess -= change
    return shares


def pairs_two_errors(differences: Sequence[Difference], point: Point) -> bool:
    """Return whether the two tokens after a point of the path are quoted by different errors."""

    def quoted_by(axis: int) -> int | None:
        at = bisect_right(differences, point[axis], key=lambda difference: difference.tokens[axis][1])
        return at if at < len(differences) and differences[at].tokens[axis][0] <= point[axis] else None

    ref, hyp = quoted_by(0), quoted_by(1)
    return ref != hyp and None not in (ref, hyp)


def _correct_tokens_needed(ref_gap: int, hyp_gap: int, counts_spaces: bool) -> int:
    """Return how many correct tokens must lie between an edit and these gaps for a difference to end there."""
    low, high = sorted((ref_gap, hyp_gap))
    if counts_spaces:
        # A gap that only one side has is an edit itself, so the cut must fall between two correct letters.
        return 0 if low == WORD_EDGE else 1 if low >= IN_WORD and high == IN_LONG_WORD else _NEVER
    return _NEVER if low < IN_LONG_WORD else 0 if high == WORD_EDGE else _FEW_LETTERS


@cache
def _tokens_needed_by_gaps(counts_spaces: bool) -> list[list[int]]:
    gaps = range(WORD_EDGE + 1)
    return [[_correct_tokens_needed(ref, hyp, counts_spaces) for hyp in gaps] for ref in gaps]


def _breakable_gaps(alignment: Alignment, sides: TextMaps) -> list[bytearray]:
    """Return each side's gaps, allowing breaks in a word that stands opposite several of the other side's."""
    gaps = [bytearray(side.gaps) for side in sides]
    crossings: tuple[Callable[[int], int], ...] = alignment.hyp_position, alignment.ref_position
    for axis, across in enumerate(crossings):
        for first, last in () if sides[0].normalizer.counts_spaces else long_words(sides[axis].gaps, _MAYBE_UNSPACED):
            if sides[1 - axis].gaps.count(WORD_EDGE, across(first), across(last)) > 1:
                sides[axis].allow_breaks(gaps[axis], first, last)
    return gaps


def _group_edits(alignment: Alignment, sides: TextMaps, parts: Iterable[tuple[Point, int]]) -> Iterator[_EditGroup]:
    """Yield groups of edits, widened to word boundaries.

    No group crosses the end of a part, each of which is given with the number of edits before it.
    """
    kinds, ref_at, hyp_at = alignment.kinds, alignment.ref_at, alignment.hyp_at
    (ref_gaps, hyp_gaps), normalizer = _breakable_gaps(alignment, sides), sides[0].normalizer
    least_passage = _PASSAGE[normalizer.by_word]
    needed = _tokens_needed_by_gaps(normalizer.counts_spaces)
    edit = floor = 0
    for (ref_ceiling, hyp_ceiling), last in parts:
        runs: list[_EditGroup] = []
        while edit < last:
            first, ref, hyp = edit, ref_at[edit], hyp_at[edit]
            back = correct_since_edit = 0
            while ref - back > floor and back < needed[ref_gaps[ref - back]][hyp_gaps[hyp - back]]:
                back += 1
            start = ref - back, hyp - back
            while ref != ref_ceiling or hyp != hyp_ceiling:
                if edit < last and ref_at[edit] == ref:
                    if correct_since_edit and not needed[ref_gaps[ref]][hyp_gaps[hyp]]:
                        break
                    ref, hyp = ref + (kinds[edit] != INSERTION), hyp + (kinds[edit] != DELETION)
                    edit, correct_since_edit = edit + 1, 0
                elif correct_since_edit >= needed[ref_gaps[ref]][hyp_gaps[hyp]]:
                    break
                else:
                    ref, hyp, correct_since_edit = ref + 1, hyp + 1, correct_since_edit + 1
            floor = ref
            runs.append((start, (ref, hyp), edit - first))
            # Two groups make a passage only if they lack that many tokens together, and each of those is an edit.
            if len(runs) > 1 and runs[-2][2] + edit - first >= least_passage:
                _join_passage(runs, normalizer.by_word)
        floor = ref_ceiling
        yield from runs


def _join_passage(runs: list[_EditGroup], by_word: bool) -> None:
    """Rejoin the last groups if they are one missing or repeated passage that chance matches broke up."""
    while len(runs) > 1:
        (start, reached, earlier_errors), (resumed, end, errors) = runs[-2:]
        earlier = (reached[0] - start[0]) - (reached[1] - start[1])
        later = (end[0] - resumed[0]) - (end[1] - resumed[1])
        if earlier * later <= 0 or abs(earlier + later) < _PASSAGE[by_word]:
            return
        if resumed[0] - reached[0] > min(abs(earlier), abs(later), _CHANCE[by_word]):
            return
        runs[-2:] = [(start, end, earlier_errors + errors)]


def _differing_words(
    start: Point, end: Point, sides: TextMaps, are_mapped: Callable[[str, str], bool]
) -> tuple[Span, Span]:
    """Return each side's tokens without the words that both share at the ends.

    A tie can put the edit in a neighbouring word, as when 그 is dropped from 그 그러면.
    """
    ref, hyp = sides
    ref_tokens, hyp_tokens = ref.stream.tokens, hyp.stream.tokens

    def shared(ref_edge: int, hyp_edge: int, step: int, most: int) -> int:
        size = 0
        for taken in range(1, most + 1):
            ref_at, hyp_at = ref_edge + taken * step, hyp_edge + taken * step
            ref_token, hyp_token = ref_at - (step > 0), hyp_at - (step > 0)
            if ref_tokens[ref_token] != hyp_tokens[hyp_token]:
                break
            if ref.gaps[ref_at] == hyp.gaps[hyp_at] == WORD_EDGE:
                if not are_mapped(ref.speaker_at(ref_token), hyp.speaker_at(hyp_token)):
                    break
                size = taken
        return size

    ref_start, ref_end = ref.without_spaces(start[0], end[0])
    hyp_start, hyp_end = hyp.without_spaces(start[1], end[1])
    if size := shared(ref_start, hyp_start, 1, min(ref_end - ref_start, hyp_end - hyp_start)):
        ref_start, ref_end = ref.without_spaces(ref_start + size, ref_end)
        hyp_start, hyp_end = hyp.without_spaces(hyp_start + size, hyp_end)
    if size := shared(ref_end, hyp_end, -1, min(ref_end - ref_start, hyp_end - hyp_start)):
        return ref.without_spaces(ref_start, ref_end - size), hyp.without_spaces(hyp_start, hyp_end - size)
    return (ref_start, ref_end), (hyp_start, hyp_end)


_CONTEXT_WORDS = 2
_LONGEST_SHOWN = 120
_MOST_COUNTED_APART = 6

WordChange = tuple[str, str]
"""The reference's words and the hypothesis's. One of them is empty for a deletion or an insertion."""


def edit_kind_of(change: WordChange) -> str:
    """Return whether a change is a substitution, a deletion or an insertion."""
    return SUBSTITUTION if all(change) else DELETION if change[0] else INSERTION


def shortened(words: str, limit: int = _LONGEST_SHOWN) -> str:
    """Return the words, with the middle replaced by an ellipsis if they are longer than `limit`."""
    if len(words) <= limit:
        return words
    size = max((limit - 3) // 2, 1)
    head, tail = words[:size], words[-size:]
    return f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"


def changes_of(differences: Sequence[Difference], sides: TextMaps) -> tuple[list[WordChange], list[Difference]]:
    """Return the word changes to be counted and, in parallel, the difference that each comes from.

    Letter case and punctuation tell two changes apart only where they are scored.
    """
    ref_words, hyp_words = (
        side.single_word_quotes([item.tokens[axis] for item in differences]) for axis, side in enumerate(sides)
    )
    changes: list[WordChange] = []
    errors: list[Difference] = []
    for difference, ref, hyp in zip(differences, ref_words, hyp_words, strict=True):
        if ref is not None and hyp is not None:
            changes.append((ref, hyp))
            errors.append(difference)
            continue
        for part in _word_by_word(difference, sides):
            ref, hyp = (
                sides[0].quote_without_punctuation(*part.tokens[0]),
                sides[1].quote_without_punctuation(*part.tokens[1]),
            )
            changes.append((shortened(ref), shortened(hyp)))
            errors.append(part)
    if not sides[0].scores_punctuation and (quoted := "".join(chain.from_iterable(changes))) != quoted.lower():
        as_first_written: dict[WordChange, WordChange] = {}
        changes = list(map(as_first_written.setdefault, [(ref.lower(), hyp.lower()) for ref, hyp in changes], changes))
    return changes, errors


def _word_by_word(difference: Difference, sides: TextMaps) -> list[Difference]:
    """Split a difference into word pairs, so that a recurring confusion also counts beside another.

    Each part keeps the span of the whole difference.
    """
    ref, hyp = difference.tokens
    if sides[0].gaps.find(WORD_EDGE, ref[0] + 1, ref[1]) < 0 and sides[1].gaps.find(WORD_EDGE, hyp[0] + 1, hyp[1]) < 0:
        return [difference]
    ref_words, hyp_words = sides[0].words_in(*ref), sides[1].words_in(*hyp)
    ref_words, hyp_words = ref_words or [ref] * len(hyp_words), hyp_words or [hyp] * len(ref_words)
    if not len(ref_words) == len(hyp_words) <= _MOST_COUNTED_APART:
        return [difference]
    return [
        Difference(difference.span, (ref_word, hyp_word), difference.errors)
        for ref_word, hyp_word in zip(ref_words, hyp_words, strict=True)
        if sides[0].stream.tokens[slice(*ref_word)] != sides[1].stream.tokens[slice(*hyp_word)]
    ]


def context_of(difference: Difference, reference: TokenTextMap) -> str:
    """Quote the reference around a difference, with the differing words in brackets."""
    first, last = difference.tokens[0]
    start, end = reference.widened(first, last, _CONTEXT_WORDS)
    parts: Iterable[Span] = (start, first), (first, last), (last, end)
    if reference.normalizer.counts_spaces:
        parts = starmap(reference.without_spaces, parts)
    before, words, after = starmap(reference.quote, parts)
    return f"{before} [{shortened(words)}] {after}".strip()
