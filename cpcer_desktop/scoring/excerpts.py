"""Score a reference that covers only some segments of the hypothesis.

The reference is split into segments and the hypothesis is cut to their best matches. A best match always exists, so
notices say when it may not be the passage that the reference means.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import Notice
from cpcer_desktop.scoring.result import Coverage, Excerpt, Score, ScoredSegment
from cpcer_desktop.scoring.substring_search import (
    Codes,
    SegmentMatch,
    SegmentQuery,
    anchor_runs,
    encode_tokens,
    find_segments,
    nearest_match_end,
)
from cpcer_desktop.scoring.timing import (
    TimeRange,
    position_at_time,
    slice_with_times,
    utterance_times,
    without_ignored_times,
)
from cpcer_desktop.scoring.tokens import TokenizedTranscript, token_line
from cpcer_desktop.scoring.transcript import Transcript, Utterance, source_lines
from cpcer_desktop.scoring.utterance_pairing import id_keys

LONGEST_PAUSE = 120

_DOTS = r"(?:\.{3,}|[…⋯]+)"
_FRAME = r"[\s.…⋯()\[\]（）［］<>〈〉《》【】{}*=~–—―-]"
_OMISSION = re.compile(rf"{_FRAME}+중\s?략{_FRAME}+")
_ELLIPSIS = re.compile(_DOTS)
_ANY_SIGN = re.compile(rf"략|{_DOTS}")


class ReferenceSegment(NamedTuple):
    """A part of the reference without a gap: a range of utterances, and its times where they are known."""

    indexes: range
    start: float | None
    end: float | None


def split_into_segments(
    reference: Sequence[Utterance], breaks: Sequence[TimeRange] = ()
) -> tuple[list[Utterance], list[ReferenceSegment]]:
    """Return the reference without its omission lines, such as (중략), and its segments.

    A segment also ends at a long pause and at each of the `breaks`.
    """
    kept: list[Utterance] = []
    firsts, timeless = {0}, set()
    for utterance in reference:
        for number, piece in enumerate(_split_at_omissions(utterance)):
            if piece is None:
                firsts.add(len(kept))
                continue
            if number:
                timeless.add(len(kept))
            kept.append(piece)
    reached = None
    for index, utterance in enumerate(kept):
        if (start := utterance.start) is not None:
            if reached is not None and _is_gap(reached, start, breaks):
                firsts.add(index)
            reached = max(reached or start, start, utterance.end or start)
    return kept, [
        ReferenceSegment(range(first, last), None if first in timeless else kept[first].start, kept[last - 1].end)
        for first, last in pairwise(sorted({*firsts, len(kept)}))
    ]


def omits_at_ends(reference: Sequence[Utterance]) -> tuple[bool, bool]:
    """Return whether the reference begins with an omission line, and whether it ends with one."""
    return next(_split_at_omissions(reference[0])) is None, [*_split_at_omissions(reference[-1])][-1] is None


def _is_gap(reached: float, start: float, breaks: Sequence[TimeRange]) -> bool:
    return start - reached > LONGEST_PAUSE or any(reached <= (first + last) / 2 <= start for first, last in breaks)


def _split_at_omissions(utterance: Utterance) -> Iterator[Utterance | None]:
    """Yield the parts of an utterance between its omission lines, and `None` for each omission."""
    if not _ANY_SIGN.search(utterance.text):
        yield utterance
        return

    def omits(line: tuple[int, int, str]) -> bool:
        _, offset, text = line
        # “화자1: …” is a silence.
        follows_label = offset == 0 and bool(utterance.column or utterance.label_spans)
        return bool(_OMISSION.fullmatch(text.strip()) or (_ELLIPSIS.fullmatch(text.strip()) and not follows_label))

    for is_omission, group in groupby(source_lines(utterance), omits):
        lines = list(group)
        yield None if is_omission else utterance.sliced(lines[0][1], lines[-1][1] + len(lines[-1][2]))


_CHANCE_RATE, _CHANCE_WORD_RATE, _FEWEST_TOKENS = 0.66, 0.85, 8


def check_cut(
    reference: TokenizedTranscript,
    segments: Sequence[ReferenceSegment],
    hypothesis: TokenizedTranscript,
    matches: Sequence[SegmentMatch],
    is_timed: bool,
) -> Iterator[Notice]:
    """Yield notices about segments that match nothing, lie far from their times or split a number.

    Only the first of each kind is yielded.
    """
    notices: dict[str, Notice] = {}
    chance = _CHANCE_WORD_RATE if reference.normalizer.by_word else _CHANCE_RATE
    for segment, match in zip(segments, matches, strict=True):
        first, last = map(reference.joined.start_of, (segment.indexes.start, segment.indexes.stop))
        if len(segments) > 1 and last - first >= _FEWEST_TOKENS and match.cost >= chance * (last - first):
            text = Message("Nothing in the hypothesis matches the stretch that starts here. It counts as errors.")
            notices.setdefault("unmatched", Notice("excerpt_unmatched", text, token_line(reference, first), "ref"))
        elif match.start < match.end:
            if is_timed and segment.start is not None and _is_elsewhere(segment.start, match, hypothesis):
                text = Message(
                    "The reference was matched here, minutes away from where its times point. "
                    "Check that this is the same passage."
                )
                notices.setdefault("moved", Notice("excerpt_moved", text, token_line(hypothesis, match.start), "hyp"))
            for edge in filter(lambda edge: _splits_a_number(hypothesis, edge), (match.start, match.end)):
                text = Message("The excerpt is cut inside a number here, so only a part of that is scored. Check it.")
                notices.setdefault("number", Notice("excerpt_splits_number", text, token_line(hypothesis, edge), "hyp"))
    yield from notices.values()


def _is_elsewhere(start: float, match: SegmentMatch, hypothesis: TokenizedTranscript) -> bool:
    """Return whether a match lies minutes away from the segment's start time.

    Times that start near zero, or after the recording's end, come from another clock and are ignored.
    """
    ending = utterance_times(hypothesis, len(hypothesis.utterances) - 1)
    if ending is None or not LONGEST_PAUSE < start < ending[1]:
        return False
    earliest, latest = (position_at_time(hypothesis, start + by) for by in (-LONGEST_PAUSE, LONGEST_PAUSE))
    return not earliest <= match.start <= latest


def _splits_a_number(side: TokenizedTranscript, position: int) -> bool:
    if not 0 < position < len(side.joined):
        return False
    index, number = side.joined.locate(position)
    spans, text = side.token_spans(index), side.utterances[index].text
    if not 0 < number < len(spans):
        return False
    before, after = spans[number - 1][1] - 1, spans[number][0]
    is_joined = text[before + 1 : after] in ("", ",", ".")
    return is_joined and text[before].isdecimal() and (text[after].isdecimal() or text[after] in "십백천만억")


Cut = list[list[Utterance]]
"""The hypothesis's utterances for each segment of the reference."""

_CLOCKS_DIFFER_BY = 60


@dataclass(frozen=True)
class CutRanges:
    """The range of a side's joined tokens that is scored against each segment of the reference."""

    side: TokenizedTranscript
    spans: list[tuple[int, int]]
    notices: tuple[Notice, ...] = ()

    def cut(self) -> Cut:
        """Return the utterances in each range, sliced at its ends."""
        return [list(_slice_utterances(self.side, start, end)) for start, end in self.spans]

    def widened(self, words: int) -> "CutRanges":
        """Widen each range by some whole words at both ends, as far as its neighbours leave room."""
        edges = [*self.side.word_starts(self.side.joined), len(self.side.joined)]
        spans = [(0, 0)]
        for (start, end), (following, _) in zip(self.spans, [*self.spans[1:], (edges[-1], 0)], strict=True):
            first = edges[max(bisect_right(edges, start) - 1 - words, 0)]
            last = edges[min(bisect_left(edges, end) + words, len(edges) - 1)]
            halfway = edges[bisect_left(edges, (end + following) // 2)] if following < edges[-1] else following
            spans.append((max(first, spans[-1][1]), min(last, halfway, following)))
        return CutRanges(self.side, spans[1:])


def find_cut(
    reference: TokenizedTranscript, segments: Sequence[ReferenceSegment], hypothesis: TokenizedTranscript
) -> CutRanges:
    """The least distance decides, unless the same words also stand where the reference's times point.

    The cut also takes in the reference's first and last words wherever they clearly match.
    """
    needles, haystack = _encode_segments(reference, segments, hypothesis)
    is_timed = _is_in_time_order(hypothesis.utterances)
    queries = [
        SegmentQuery(tokens, 0, len(haystack), _expected_end(segment, len(tokens), hypothesis) if is_timed else None)
        for tokens, segment in zip(needles, segments, strict=True)
    ]
    edges = _EdgeRanker(hypothesis)
    matches = find_segments(queries, haystack, edges)
    timed_queries = [
        _query_near_times(*arguments, hypothesis, haystack)
        for arguments in zip(queries, matches, segments, strict=True)
    ]
    notices: tuple[Notice, ...] = ()
    if passed_over := [match for match, timed_query in zip(matches, timed_queries, strict=True) if timed_query]:
        queries = [held or query for held, query in zip(timed_queries, queries, strict=True)]
        matches = find_segments(queries, haystack, edges)
        text = Message("The reference also matches here. Its times point to another place, which was scored.")
        notices = (Notice("excerpt_repeated", text, token_line(hypothesis, passed_over[0].start), "hyp"),)
    matches = anchor_runs(queries, matches, haystack, _token_bytes(reference, segments))
    return CutRanges(
        hypothesis,
        [match[:2] for match in matches],
        (*notices, *check_cut(reference, segments, hypothesis, matches, is_timed)),
    )


def with_drawn_ends(ranges: CutRanges, drawn: TokenizedTranscript, is_shortened: tuple[bool, bool]) -> CutRanges:
    """Extend the cut to the ends of the sample as it was drawn.

    Words that the reviewer struck from either end are insertions, which the best cut would leave out.
    """
    whole = ReferenceSegment(range(len(drawn.utterances)), drawn.utterances[0].start, drawn.utterances[-1].end)
    (first, last), spans = find_cut(drawn, [whole], ranges.side).spans[0], list(ranges.spans)
    hyp_tokens, copied, start, end = ranges.side.joined.tokens, drawn.joined.tokens, spans[0][0], spans[-1][1]
    if not is_shortened[0] and first < start and hyp_tokens[first:start] == copied[: start - first]:
        spans[0] = first, spans[0][1]
    if not is_shortened[1] and end < last and hyp_tokens[end:last] == copied[end - last :]:
        spans[-1] = spans[-1][0], last
    notices = (
        ranges.notices
        if spans == ranges.spans
        else [notice for notice in ranges.notices if notice.code != "excerpt_splits_number"]
    )
    return CutRanges(ranges.side, spans, tuple(notices))


def narrow_cut(
    reference: TokenizedTranscript, segments: Sequence[ReferenceSegment], hypothesis: TokenizedTranscript, wide: Cut
) -> CutRanges:
    """Return the best cut within an earlier, wider one, whose utterances `hypothesis` holds."""
    needles, haystack = _encode_segments(reference, segments, hypothesis)
    queries, index = [], 0
    for tokens, utterances in zip(needles, wide, strict=True):
        first, index = hypothesis.joined.start_of(index), index + len(utterances)
        queries.append(SegmentQuery(tokens, first, hypothesis.joined.start_of(index)))
    found = find_segments(queries, haystack, _EdgeRanker(hypothesis))
    return CutRanges(
        hypothesis, [match[:2] for match in anchor_runs(queries, found, haystack, _token_bytes(reference, segments))]
    )


def _token_bytes(reference: TokenizedTranscript, segments: Sequence[ReferenceSegment]) -> list[float]:
    """Return the mean UTF-8 size of each stretch's tokens."""
    stream = reference.joined
    texts = (
        stream.tokens[stream.start_of(segment.indexes.start) : stream.start_of(segment.indexes.stop)]
        for segment in segments
    )
    return [len("".join(tokens).encode(errors="replace")) / len(tokens) if tokens else 1 for tokens in texts]


def _encode_segments(
    reference: TokenizedTranscript, segments: Sequence[ReferenceSegment], hypothesis: TokenizedTranscript
) -> tuple[list[Codes], Codes]:
    stream = reference.joined
    texts = [
        stream.tokens[stream.start_of(segment.indexes.start) : stream.start_of(segment.indexes.stop)]
        for segment in segments
    ]
    *needles, haystack = encode_tokens(
        *(t.rstrip(" ") if isinstance(t, str) else t for t in texts), hypothesis.joined.tokens
    )
    return needles, haystack


def _is_in_time_order(utterances: Sequence[Utterance]) -> bool:
    starts = [utterance.start for utterance in utterances if utterance.start is not None]
    return len(starts) == len(utterances) and starts == sorted(starts)


def _expected_end(segment: ReferenceSegment, size: int, hypothesis: TokenizedTranscript) -> int | None:
    return (
        None
        if segment.start is None
        else min(position_at_time(hypothesis, segment.start) + size, len(hypothesis.joined))
    )


def _query_near_times(
    query: SegmentQuery,
    match: SegmentMatch,
    segment: ReferenceSegment,
    hypothesis: TokenizedTranscript,
    haystack: Codes,
) -> SegmentQuery | None:
    """Return the query limited to the occurrence that its times point to, if that is not the one found."""
    size, expected = len(query.tokens), query.expected_end
    if segment.start is None or expected is None or abs(match.end - expected) <= size // 2:
        return None
    earliest, latest = (
        position_at_time(hypothesis, segment.start + by) for by in (-_CLOCKS_DIFFER_BY, _CLOCKS_DIFFER_BY)
    )
    end = nearest_match_end(query.tokens, haystack, expected, max(latest - earliest, size) // 2, size // 2)
    if end is None or abs(match.end - end) <= size // 2 or abs(match.end - expected) <= abs(end - expected):
        return None
    return query._replace(first=max(end - size - size // 2, 0), last=min(end + size // 4, len(haystack)))


class _EdgeRanker:
    """Rates positions for a cut: best between utterances, then between words, in a word, beside a space."""

    def __init__(self, side: TokenizedTranscript) -> None:
        self._tokens, self._counts_spaces = side.joined.tokens, side.normalizer.counts_spaces
        self._utterances, self._words = set(side.joined.offsets), set(side.word_starts(side.joined))

    def __call__(self, position: int, is_end: bool) -> int:
        if self._counts_spaces:
            if self._tokens[position - is_end : position - is_end + 1] == " ":
                return -1
            position += is_end and position < len(self._tokens)
        return 2 if position in self._utterances else position in self._words


def _slice_utterances(side: TokenizedTranscript, start: int, end: int) -> Iterator[Utterance]:
    if start == end:
        return
    (first, first_number), (last, last_number) = side.joined.locate(start), side.joined.locate(end - 1)
    for index in range(first, last + 1):
        text = side.utterances[index].text
        begins = _gap_before(side, index, first_number)[1] if index == first else 0
        ends = _gap_before(side, index, last_number + 1)[0] if index == last else len(text)
        if begins < ends:
            yield slice_with_times(side, index, begins, ends)


def _gap_before(side: TokenizedTranscript, index: int, number: int) -> tuple[int, int]:
    """Return the text range between a token and the previous one, without signs attached to either word."""
    if number == 0:
        return 0, 0
    text, spans = side.utterances[index].text, side.token_spans(index)
    if number >= len(spans):
        return len(text), len(text)
    start, end = spans[number - 1][1], spans[number][0]
    spaces = [offset for offset in range(start, end) if text[offset].isspace()]
    return (spaces[0], spaces[-1] + 1) if spaces else (start, end)


Measure = Callable[[TokenizedTranscript, TokenizedTranscript], Score]

_MARGIN_WORDS = 12


def score_excerpt(
    reference: TokenizedTranscript,
    hypothesis: TokenizedTranscript,
    transcripts: tuple[Transcript, Transcript],
    measure: Measure,
) -> Score:
    """Cut the hypothesis to what the reference covers, and score the two with `measure`."""
    normalizer, total, written = reference.normalizer, len(hypothesis.joined), reference.utterances
    ignored, drawn = (
        [transcript.ignored for transcript in transcripts],
        TokenizedTranscript(transcripts[0].drawn, normalizer),
    )
    if ignored[0]:
        hypothesis = TokenizedTranscript(list(without_ignored_times(hypothesis.utterances, ignored[0])), normalizer)
    ref_utterances = list(without_ignored_times(reference.utterances, ignored[1]))
    ref_utterances, segments = split_into_segments(
        ref_utterances, [span for span in ignored[0] if _may_have_untimed_words(hypothesis, span)]
    )
    reference = TokenizedTranscript(ref_utterances, normalizer)
    position = reference.joined.start_of
    segments = [segment for segment in segments if position(segment.indexes.start) < position(segment.indexes.stop)]

    ranges = find_cut(reference, segments, hypothesis)
    if segments and drawn.joined:
        ranges = with_drawn_ends(ranges, drawn, omits_at_ends(written))

    def scored(cut: Cut) -> Score:
        cut_hypothesis = TokenizedTranscript(list(chain(*cut)), normalizer)
        score = measure(reference, cut_hypothesis)
        excerpt = Excerpt(
            tuple(_scored_segments(score, cut_hypothesis, segments, cut, ranges)),
            Coverage(len(cut_hypothesis.joined), total),
        )
        return replace(score, excerpt=excerpt)

    score = scored(ranges.cut())
    if segments and score.settings.has_strict and not drawn.joined:
        # A number at the edge may be longer or shorter in its other spelling, so the cut is made again on those.
        wide = ranges.widened(_MARGIN_WORDS).cut()
        respelled = measure(reference, TokenizedTranscript(list(chain(*wide)), normalizer)).alignments
        other = scored(narrow_cut(respelled.reference, segments, respelled.hypothesis, wide).cut())
        if other.plain.errors < score.plain.errors and other.cp.errors <= score.cp.errors:
            score = replace(other, strict=score.strict)
    return replace(score, notices=(*ranges.notices, *score.notices))


def score_listed_ids(reference: TokenizedTranscript, hypothesis: TokenizedTranscript, measure: Measure) -> Score:
    """Score only the hypothesis's utterances whose ids the reference has."""
    listed, keys = set(id_keys(reference.utterances)), id_keys(hypothesis.utterances)
    cut_hypothesis = TokenizedTranscript(
        [utterance for utterance, key in zip(hypothesis.utterances, keys, strict=True) if key in listed],
        reference.normalizer,
    )
    lines = [utterance.line for utterance in cut_hypothesis.utterances]
    segments = (ScoredSegment(min(lines), max(lines), None, None, (0, 0)),) if lines else ()
    coverage = Coverage(len(cut_hypothesis.joined), len(hypothesis.joined))
    return replace(measure(reference, cut_hypothesis), excerpt=Excerpt(segments, coverage))


def _may_have_untimed_words(hypothesis: TokenizedTranscript, span: TimeRange) -> bool:
    """Return whether untimed words may still lie in an ignored range, so that the cut must skip them."""

    def straddles(index: int, utterance: Utterance) -> bool:
        times = utterance_times(hypothesis, index)
        return not utterance.word_times and (times is None or (times[0] < span[1] and times[1] > span[0]))

    return any(straddles(*numbered) for numbered in enumerate(hypothesis.utterances))


def _scored_segments(
    score: Score, cut_hypothesis: TokenizedTranscript, segments: Sequence[ReferenceSegment], cut: Cut, ranges: CutRanges
) -> Iterator[ScoredSegment]:
    joined, indexes = score.alignments.joined, range(0)
    for segment, utterances, (position, _) in zip(segments, cut, ranges.spans, strict=True):
        indexes = range(indexes.stop, indexes.stop + len(utterances))
        start, end = cut_hypothesis.joined.start_of(indexes.start), cut_hypothesis.joined.start_of(indexes.stop)
        if start == end:
            continue
        point = joined.reference.start_of(segment.indexes.start), joined.hypothesis.start_of(indexes.start)
        if not joined.alignment.passes_through(point):
            point = joined.alignment.ref_position(point[1]), point[1]
        times = [time_range for index in indexes if (time_range := utterance_times(cut_hypothesis, index))]
        begins, ends = (times[0][0], round(max(time_range[1] for time_range in times), 3)) if times else (None, None)
        yield ScoredSegment(
            token_line(cut_hypothesis, start), token_line(cut_hypothesis, end - 1), begins, ends, point, position
        )
