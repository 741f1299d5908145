"""Find numbers whose value differs between the two transcripts.

This includes numbers that normalization makes equal, such as 3.5% and 35%. It excludes the same number written another
way, such as 2개 and 두 개.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, zip_longest
from typing import NamedTuple

from cpcer_desktop.review.differences import Difference, shortened
from cpcer_desktop.review.number_values import (
    BELOW_ZERO,
    PERCENT,
    Currency,
    currency_of,
    find_digit_numbers,
    find_english_numbers,
    find_hangul_numbers,
    may_have_hangul_numbers,
    opens_with_numeral,
)
from cpcer_desktop.review.written_text import TextMaps, TokenTextMap, strip_punctuation, text_maps
from cpcer_desktop.scoring.alignment import Alignment, Point
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.tokens import Span, TokenizedTranscript


class AlignedNumber(NamedTuple):
    """A number of one side (0 for the reference), with its value and its place on the alignment's path."""

    start: Point
    end: Point
    side: int
    value: str
    currency: Currency
    utterance: int
    written: Span
    respelled: bool
    in_digits: bool


NumberCluster = tuple[Point, Point, list[AlignedNumber]]


def numbers_of(
    tokenized: TokenizedTranscript, text_map: TokenTextMap, side: int, alignment: Alignment, in_hangul: bool
) -> Iterator[AlignedNumber]:
    """Yield one side's numbers in digits and, with `in_hangul`, those in Hangul too."""
    for index in text_map.stream.indexes:
        text, base = text_map.utterances[index].text, text_map.utterance_offsets[index]
        candidates = [(*number, True) for number in find_digit_numbers(text)]
        candidates += [(span, span, value, False) for span, value in find_hangul_numbers(text)] if in_hangul else []
        respellings = tokenized.respellings.get(index, ())
        for (low, high), whole, value, in_digits in candidates:
            first, last = text_map.tokens_within(base + low, base + high)
            if first >= last:
                continue
            start, end = path_span(alignment, side, first, last)
            touched = slice(
                bisect_right(respellings, low, key=lambda r: r.end),
                bisect_left(respellings, high, key=lambda r: r.start),
            )
            # Other spacing forgives no number.
            respelled = any(text[r.start : r.end].strip() for r in respellings[touched])
            yield AlignedNumber(start, end, side, value, currency_of(text, whole), index, whole, respelled, in_digits)


def path_span(alignment: Alignment, side: int, first: int, last: int) -> tuple[Point, Point]:
    """Return the points on the alignment's path between which a token range of one side lies."""
    if side == 0:
        return (first, alignment.hyp_position(first, after_insertions=True)), (last, alignment.hyp_position(last))
    return (alignment.ref_position(first), first), (alignment.ref_position(last), last)


def clusters_of(numbers: list[AlignedNumber]) -> Iterator[NumberCluster]:
    """Yield groups of numbers that overlap on the alignment's path, each with its start and end."""
    cluster: list[AlignedNumber] = []
    end = (0, 0)
    for number in numbers:
        if cluster and number.start >= end:
            yield cluster[0].start, end, cluster
            cluster = []
        cluster.append(number)
        end = max(end, number.end)
    if cluster:
        yield cluster[0].start, end, cluster


_DIGIT_RUN = regex(r"\d+")
_SPOKEN_SIGN, _SIGN_BEFORE = regex(BELOW_ZERO), regex(f"{BELOW_ZERO}$")
_SPOKEN_PERCENT, _PERCENT_AFTER = regex(f"{PERCENT}|퍼"), regex(f" ?(?:{PERCENT})")
_LONGEST_READING, _SHORTEST_SERIAL = 60, 7


def have_same_values(numbers: list[AlignedNumber]) -> bool:
    """Return whether the reference's and the hypothesis's numbers in a cluster have the same values."""
    ref, hyp = ([number for number in numbers if number.side == side] for side in (0, 1))
    ref_values, hyp_values = ([number.value for number in side_numbers] for side_numbers in (ref, hyp))
    if ref_values == hyp_values:
        return all(one.currency.agrees_with(other.currency) for one, other in zip(ref, hyp, strict=True))
    # A phone number is the same with fewer hyphens, but a date is another if one has moved.
    digits, fewer, more = (
        "".join(ref_values),
        *sorted((set(accumulate(map(len, values))) for values in (ref_values, hyp_values)), key=len),
    )
    return digits.isdecimal() and len(digits) >= _SHORTEST_SERIAL and digits == "".join(hyp_values) and fewer <= more


def is_in_words(sides: TextMaps, differences: Sequence[Difference], cluster: NumberCluster) -> bool:
    """Return whether the other side has this very number in words, whatever else is wrong beside it."""
    start, end, (number, *others) = cluster
    touched, axis = _touched_differences(differences, start, end), 1 - number.side
    if others or not touched:
        return False
    in_words = list(_numbers_in_words(sides[axis], touched[0].span[0][axis], touched[-1].span[1][axis]))
    return [value for _, value in in_words] == [number.value] and number.currency.agrees_with(
        currency_of(sides[axis].text, in_words[0][0])
    )


def is_respelled(sides: TextMaps, differences: Sequence[Difference], start: Point, end: Point) -> bool:
    """Return whether one side is a reading of the other: `2개` for `두 개` is notation, not another number."""
    from cpcer_desktop.scoring.notation.korean_readings import reads_as

    if not (touched := _touched_differences(differences, start, end)):
        return False
    reference, hypothesis = (
        strip_punctuation(side.quote(touched[0].tokens[axis][0], touched[-1].tokens[axis][1]))
        for axis, side in enumerate(sides)
    )
    is_short = max(len(reference), len(hypothesis)) <= _LONGEST_READING
    return is_short and (reads_as(reference, hypothesis) or reads_as(hypothesis, reference))


def hides_a_change(sides: TextMaps, alignment: Alignment, cluster: list[AlignedNumber]) -> bool:
    """Return whether numbers that score as equal under a notation option still differ.

    That happens where a sign is lost, or where a reading covers only part of the number opposite.
    """
    ref, hyp = (" ".join(number.value for number in cluster if number.side == side) for side in (0, 1))
    if ref and hyp:
        runs = _DIGIT_RUN.findall(ref), _DIGIT_RUN.findall(hyp)
        is_regrouped = runs[0] != runs[1] and "".join(runs[0]) == "".join(runs[1])
        are_plain = len(runs[0]) == len(runs[1]) and f"{ref}{hyp}".replace(" ", "").isdecimal()
        differ_in_currency = ref == hyp  # Or they would have been alike.
        return is_regrouped or are_plain or differ_in_currency or any((sign in ref) != (sign in hyp) for sign in "-%")
    axis, value = int(bool(ref)), ref or hyp
    other, first, last = sides[axis], cluster[0].start[axis], cluster[-1].end[axis]
    if first >= last or not opens_with_numeral(other.text, other.starts[first]):
        return False
    start, end = other.starts[first], other.ends[last - 1]
    origin = max(start - _LONGEST_READING, 0)
    for span, spoken_value in _numbers_in_words(other, first, last):
        opening, closing = path_span(alignment, axis, *other.tokens_within(*span))
        # 20일 reads as 이십일, and so does the 21 of 이십일 일.
        takes_the_counter = (
            spoken_value.isdecimal() and spoken_value == f"{value[:-1]}1" != value and value.endswith("0")
        )
        if takes_the_counter or alignment.edits_before(opening) != alignment.edits_before(closing):
            return True
    is_negative = bool(_SPOKEN_SIGN.match(other.text, start) or _SIGN_BEFORE.search(other.text, origin, start))
    lost_percent = value.endswith("%") and not _SPOKEN_PERCENT.search(other.text, start, end + len(" 퍼센트"))
    return is_negative != value.startswith("-") or lost_percent


def _numbers_in_words(side: TokenTextMap, first: int, last: int) -> Iterator[tuple[Span, str]]:
    """Yield the text span and the value of each number in words that touches these tokens."""
    if first >= last:
        return
    start, end = side.starts[first], min(side.ends[last - 1], side.starts[first] + _LONGEST_READING)
    origin = max(start - _LONGEST_READING, 0)
    text = side.text[origin : end + _LONGEST_READING]
    for (low, high), value in chain(find_hangul_numbers(text), find_english_numbers(text)):
        if origin + low < end and start < origin + high:
            yield (origin + low, origin + high), value + "%" * bool(_PERCENT_AFTER.match(text, high))


def _touched_differences(differences: Sequence[Difference], start: Point, end: Point) -> Sequence[Difference]:
    first = bisect_right(differences, start, key=lambda difference: difference.span[1])
    return differences[first : bisect_left(differences, end, key=lambda difference: difference.span[0])]


_HANGUL = regex("[가-힣]")
_WORD_REACH = 12


class ChangedNumber(NamedTuple):
    """A number that differs between the two sides, lying from `point` to `end` on the alignment's path.

    `scored_as_equal` is true when the change costs no edit, so that the score does not show it.
    """

    reference: str
    hypothesis: str
    start: float | None
    scored_as_equal: bool
    point: Point
    end: Point


def find_changed_numbers(score: Score, differences: Callable[[], Sequence[Difference]]) -> list[ChangedNumber]:
    """Return the changed numbers in order of appearance.

    `differences` is called only where a number may have been written another way.
    """
    evidence, alignment = score.alignments, score.alignments.joined.alignment
    tokenized = evidence.reference, evidence.hypothesis
    in_hangul = all(may_have_hangul_numbers(side.written_text) for side in tokenized)
    if not (in_hangul or any(map(_has_digits, tokenized))):
        return []
    sides = text_maps(score)
    numbers = sorted(
        number for side in (0, 1) for number in numbers_of(tokenized[side], sides[side], side, alignment, in_hangul)
    )
    # Words that only look like a number are common, so one in Hangul counts only against another in Hangul.
    spoken = clusters_of([number for number in numbers if not number.in_digits])
    clusters = [*clusters_of([number for number in numbers if number.in_digits])]
    clusters += [candidate for candidate in spoken if len({number.side for number in candidate[2]}) > 1]
    changed = []
    for start, end, cluster in _without_regrouped(sorted(clusters)):
        ref, hyp = ([number for number in cluster if number.side == side] for side in (0, 1))
        is_equal = alignment.edits_before(start) == alignment.edits_before(end)
        is_forgiven = is_equal and any(number.respelled for number in cluster)
        if is_forgiven and not hides_a_change(sides, alignment, cluster):
            continue
        if not is_equal and is_in_words(sides, differences(), (start, end, cluster)):
            continue
        ref_text, hyp_text = (
            shortened(_as_written(sides[side], side_numbers) or _words_opposite(sides[side], start[side], end[side]))
            for side, side_numbers in enumerate((ref, hyp))
        )
        if not is_equal and _HANGUL.search(ref_text + hyp_text) and is_respelled(sides, differences(), start, end):
            continue
        first = (ref or hyp)[0]
        time = sides[first.side].utterances[first.utterance].start
        if time is None and (other := sides[1 - first.side]).stream:
            time = other.utterance_at(start[1 - first.side]).start
        changed.append(ChangedNumber(ref_text, hyp_text, time, is_equal, start, end))
    return changed


def _has_digits(side: TokenizedTranscript) -> bool:
    return any(digit in side.written_text for digit in "0123456789") or any(map(str.isdecimal, side.unusual_characters))


def _without_regrouped(clusters: list[NumberCluster]) -> Iterator[NumberCluster]:
    """Yield the clusters whose values differ, also when compared together with adjoining clusters.

    Where the sides divide their words differently, an equal number can be aligned beside itself, not opposite.
    """
    row: list[NumberCluster] = []
    for cluster, following in zip_longest(clusters, clusters[1:]):
        row.append(cluster)
        if following is None or following[0] > cluster[1]:
            if not have_same_values([number for member in row for number in member[2]]):
                yield from (member for member in row if not have_same_values(member[2]))
            row = []


def _as_written(side: TokenTextMap, numbers: list[AlignedNumber]) -> str:
    """Quote the numbers with the rest of their written words, so that units show."""
    parts = []
    for index in dict.fromkeys(number.utterance for number in numbers):
        spans = [number.written for number in numbers if number.utterance == index]
        text, start, end = side.utterances[index].text, spans[0][0], spans[-1][1]
        before = re.split(r"\s", text[max(start - _WORD_REACH, 0) : start])[-1]
        after = re.split(r"\s", text[end : end + _WORD_REACH])[0]
        parts.append(before + text[start:end] + after)
    return " ".join(parts)


def _words_opposite(side: TokenTextMap, first: int, last: int) -> str:
    return strip_punctuation(side.quote(*side.without_spaces(*side.widened(first, last)))) if first < last else ""
