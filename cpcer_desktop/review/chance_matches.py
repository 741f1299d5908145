"""Tell a word that two speakers' turns share by chance from one that was given to the wrong speaker.

Against 되어 있습니다, the shortest alignment of 됐습니다 and an added turn 질문 있습니다 pairs the two 있습니다. That
looks like a wrong speaker, although the first speaker's own turn has a counterpart of the word.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.review.differences import Difference, divide_by_turn
from cpcer_desktop.review.turn_cuts import TurnCutter
from cpcer_desktop.review.written_text import WORD_EDGE, TokenTextMap, letters_of, text_maps
from cpcer_desktop.review.wrong_speakers import Misattribution
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.tokens import Span

_MOST_WORDS = 2
"""More words than this hardly agree by chance."""
_MOST_TOKENS_AROUND = 120
_MOST_UNLIKE, _LEAST_GAIN, _FEWEST_STRAY_LETTERS = 0.6, 0.1, 2


def without_chance_matches(
    score: Score, differences: list[Difference], misattributions: Sequence[Misattribution]
) -> tuple[list[Difference], list[Misattribution]]:
    """Return both lists, with each chance match made a part of the text errors of its two turns."""
    differences, kept, cutter = list(differences), [], TurnCutter(score, keeps_speakers=True)
    turns = [list(spans) for _, spans in groupby(misattributions, key=lambda span: span.turn)]
    for number, spans in enumerate(turns):
        match = (spans[0].run.ref_start, spans[0].run.hyp_start), (spans[-1].run.ref_end, spans[-1].run.hyp_end)
        is_short = sum(len(span.text.split()) for span in spans) <= _MOST_WORDS
        first, last, whole = _with_adjoining(score, differences, match) if is_short else (0, 0, None)
        others = [
            span for near in (*turns[max(number - 1, 0) : number], *turns[number + 1 : number + 2]) for span in near
        ]
        if whole and not any(
            whole.span[0] <= (span.run.ref_start, span.run.hyp_start) < whole.span[1] for span in others
        ):
            parts = divide_by_turn(whole, cutter, score)
            if _is_better_reading(score, parts, spans):
                differences[first:last] = parts
                continue
        kept += spans
    return differences, kept


def _with_adjoining(
    score: Score, differences: Sequence[Difference], match: tuple[Point, Point]
) -> tuple[int, int, Difference | None]:
    """Return the range of the differences that adjoin a match without a correct word between, and all of it as one."""
    sides, (start, end) = text_maps(score), match
    space = int(sides[0].normalizer.counts_spaces)
    while True:
        first = bisect_left(differences, start[0] - space, key=lambda difference: difference.span[1][0])
        last = bisect_right(differences, end[0] + space, key=lambda difference: difference.span[0][0])
        if first == last or end[0] - start[0] + end[1] - start[1] > _MOST_TOKENS_AROUND:
            return first, last, None
        wider = min(start, differences[first].span[0]), max(end, differences[last - 1].span[1])
        if wider == (start, end):
            break
        start, end = wider
    ref, hyp = (side.without_spaces(start[axis], end[axis]) for axis, side in enumerate(sides))
    if any(side.gaps[at] != WORD_EDGE for side, span in zip(sides, (ref, hyp), strict=True) for at in span):
        return first, last, None
    return first, last, Difference((start, end), (ref, hyp), sum(item.errors for item in differences[first:last]))


def _is_better_reading(score: Score, parts: Sequence[Difference], spans: Sequence[Misattribution]) -> bool:
    """Return whether a misheard word and a turn that only one side has explain a match better than a wrong speaker."""
    if not all(part.errors for part in parts):
        return False
    sides = text_maps(score)
    words = [(spans[0].tokens[axis][0], spans[-1].tokens[axis][1]) for axis in (0, 1)]
    for axis, other in (0, 1), (1, 0):
        own, lone = (next((part for part in parts if _holds(part.tokens[at], words[at])), None) for at in (axis, other))
        if not own or not lone or _is_empty(own.tokens[other]) or not _is_empty(lone.tokens[axis]):
            continue
        (first, last), (turn_start, turn_end) = own.tokens[axis], lone.tokens[other]
        if not (_is_turn_edge(sides[other], turn_start) and _is_turn_edge(sides[other], turn_end)):
            continue
        is_after = own.tokens[other][1] <= turn_start
        counterpart = _letters(sides[other], own.tokens[other])
        rest = (first, words[axis][0]) if is_after else (words[axis][1], last)
        unlikeness = _unlikeness(_letters(sides[axis], (first, last)), counterpart)
        if unlikeness <= _MOST_UNLIKE and unlikeness + _LEAST_GAIN <= _unlikeness(
            _letters(sides[axis], rest), counterpart
        ):
            return True
        # A wrong speaker's words would begin right where the turn changes, and would be most of their turn.
        matched = _letters(sides[axis], words[axis])
        inner = _letters(sides[other], (turn_start, words[other][1]) if is_after else (words[other][0], turn_end))
        if Levenshtein.distance(matched, inner) >= max(_FEWEST_STRAY_LETTERS, len(inner) / 3):
            return True
        if len(matched) == len(counterpart) < len(_letters(sides[other], (turn_start, turn_end))) / 2:
            return True
    return False


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _is_empty(span: Span) -> bool:
    return span[0] == span[1]


def _is_turn_edge(side: TokenTextMap, at: int) -> bool:
    at = side.without_spaces(at, at)[0]
    return at in (0, len(side.starts)) or side.opens_utterance(at)


def _letters(side: TokenTextMap, span: Span) -> str:
    return letters_of(side.quote(*span)) if span[0] < span[1] else ""


def _unlikeness(first: str, second: str) -> float:
    """Return the share of two texts that differs, going by jamo, since a misheard syllable keeps some of them."""
    return Levenshtein.normalized_distance(*(unicodedata.normalize("NFD", text) for text in (first, second)))
