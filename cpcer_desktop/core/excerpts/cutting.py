"""Cutting a hypothesis to a reference's stretches."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cpcer_desktop.core.excerpts.anchors import anchor_runs
from cpcer_desktop.core.excerpts.doubts import check_cut
from cpcer_desktop.core.excerpts.rows import Codes, encode
from cpcer_desktop.core.excerpts.search import Found, Wanted, find_runs, match_near
from cpcer_desktop.core.excerpts.stretches import Part
from cpcer_desktop.core.excerpts.times import position_at, timed_part
from cpcer_desktop.core.lines import line_of
from cpcer_desktop.core.problems import Notice
from cpcer_desktop.core.tokens import Tokenized
from cpcer_desktop.core.transcript import Utterance
from cpcer_desktop.i18n import Message

Cut = list[list[Utterance]]
"""The hypothesis's utterances for each stretch."""

_CLOCKS_DIFFER_BY = 60


@dataclass(frozen=True)
class Runs:
    """For each stretch, a run of a side's joined tokens."""

    side: Tokenized
    spans: list[tuple[int, int]]
    notices: tuple[Notice, ...] = ()

    def cut(self) -> Cut:
        return [list(_utterances(self.side, start, end)) for start, end in self.spans]

    def widened(self, words: int) -> "Runs":
        """Each by some whole words on either side, as far as its neighbours leave room."""
        edges = [*self.side.word_starts(self.side.joined), len(self.side.joined)]
        spans = [(0, 0)]
        for (start, end), (following, _) in zip(self.spans, [*self.spans[1:], (edges[-1], 0)], strict=True):
            first = edges[max(bisect_right(edges, start) - 1 - words, 0)]
            last = edges[min(bisect_left(edges, end) + words, len(edges) - 1)]
            halfway = edges[bisect_left(edges, (end + following) // 2)] if following < edges[-1] else following
            spans.append((max(first, spans[-1][1]), min(last, halfway, following)))
        return Runs(self.side, spans[1:])


def find_cut(reference: Tokenized, parts: Sequence[Part], hypothesis: Tokenized) -> Runs:
    """The least distance decides, unless the same words also stand where the reference's times point.

    The cut also takes in the reference's first and last words wherever they clearly match.
    """
    needles, haystack = _encode(reference, parts, hypothesis)
    is_timed = _is_in_time_order(hypothesis.utterances)
    wanted = [
        Wanted(tokens, 0, len(haystack), _expected_end(part, len(tokens), hypothesis) if is_timed else None)
        for tokens, part in zip(needles, parts, strict=True)
    ]
    edges = _Edges(hypothesis)
    found = find_runs(wanted, haystack, edges)
    timely = [_timely(*own, hypothesis, haystack) for own in zip(wanted, found, parts, strict=True)]
    notices: tuple[Notice, ...] = ()
    if passed_over := [run for run, own in zip(found, timely, strict=True) if own]:
        wanted = [held or free for held, free in zip(timely, wanted, strict=True)]
        found = find_runs(wanted, haystack, edges)
        text = Message("The reference also matches here. Its times point to another place, which was scored.")
        notices = (Notice("excerpt_repeated", text, line_of(hypothesis, passed_over[0].start), "hyp"),)
    found = anchor_runs(wanted, found, haystack, _token_bytes(reference, parts))
    return Runs(
        hypothesis, [run[:2] for run in found], (*notices, *check_cut(reference, parts, hypothesis, found, is_timed))
    )


def with_drawn_ends(runs: Runs, drawn: Tokenized, is_shortened: tuple[bool, bool]) -> Runs:
    """Words that were struck from either end of a drawn sample are insertions, which the best cut would leave out."""
    whole = Part(range(len(drawn.utterances)), drawn.utterances[0].start, drawn.utterances[-1].end)
    (first, last), spans = find_cut(drawn, [whole], runs.side).spans[0], list(runs.spans)
    heard, copied, start, end = runs.side.joined.tokens, drawn.joined.tokens, spans[0][0], spans[-1][1]
    if not is_shortened[0] and first < start and heard[first:start] == copied[: start - first]:
        spans[0] = first, spans[0][1]
    if not is_shortened[1] and end < last and heard[end:last] == copied[end - last :]:
        spans[-1] = spans[-1][0], last
    notices = runs.notices if spans == runs.spans else [n for n in runs.notices if n.code != "excerpt_splits_number"]
    return Runs(runs.side, spans, tuple(notices))


def narrow_cut(reference: Tokenized, parts: Sequence[Part], hypothesis: Tokenized, wide: Cut) -> Runs:
    """The cut within an earlier, wider one, whose utterances `hypothesis` holds."""
    needles, haystack = _encode(reference, parts, hypothesis)
    wanted, index = [], 0
    for tokens, utterances in zip(needles, wide, strict=True):
        first, index = hypothesis.joined.start_of(index), index + len(utterances)
        wanted.append(Wanted(tokens, first, hypothesis.joined.start_of(index)))
    found = find_runs(wanted, haystack, _Edges(hypothesis))
    return Runs(hypothesis, [run[:2] for run in anchor_runs(wanted, found, haystack, _token_bytes(reference, parts))])


def _token_bytes(reference: Tokenized, parts: Sequence[Part]) -> list[float]:
    """Return the mean UTF-8 size of each stretch's tokens."""
    stream = reference.joined
    texts = (stream.tokens[stream.start_of(part.indexes.start) : stream.start_of(part.indexes.stop)] for part in parts)
    return [len("".join(tokens).encode(errors="replace")) / len(tokens) if tokens else 1 for tokens in texts]


def _encode(reference: Tokenized, parts: Sequence[Part], hypothesis: Tokenized) -> tuple[list[Codes], Codes]:
    stream = reference.joined
    texts = [stream.tokens[stream.start_of(part.indexes.start) : stream.start_of(part.indexes.stop)] for part in parts]
    *needles, haystack = encode(*(t.rstrip(" ") if isinstance(t, str) else t for t in texts), hypothesis.joined.tokens)
    return needles, haystack


def _is_in_time_order(utterances: Sequence[Utterance]) -> bool:
    starts = [utterance.start for utterance in utterances if utterance.start is not None]
    return len(starts) == len(utterances) and starts == sorted(starts)


def _expected_end(part: Part, size: int, hypothesis: Tokenized) -> int | None:
    return None if part.start is None else min(position_at(hypothesis, part.start) + size, len(hypothesis.joined))


def _timely(wanted: Wanted, found: Found, part: Part, hypothesis: Tokenized, haystack: Codes) -> Wanted | None:
    """The stretch, held to the occurrence that its times point to, if that is another than the one found."""
    size, expected = len(wanted.tokens), wanted.expected_end
    if part.start is None or expected is None or abs(found.end - expected) <= size // 2:
        return None
    earliest, latest = (position_at(hypothesis, part.start + by) for by in (-_CLOCKS_DIFFER_BY, _CLOCKS_DIFFER_BY))
    end = match_near(wanted.tokens, haystack, expected, max(latest - earliest, size) // 2, size // 2)
    if end is None or abs(found.end - end) <= size // 2 or abs(found.end - expected) <= abs(end - expected):
        return None
    return wanted._replace(first=max(end - size - size // 2, 0), last=min(end + size // 4, len(haystack)))


class _Edges:
    """Ranks the places for a cut: between utterances, between words, within a word, and last beside a space."""

    def __init__(self, side: Tokenized) -> None:
        self._tokens, self._counts_spaces = side.joined.tokens, side.normalizer.counts_spaces
        self._utterances, self._words = set(side.joined.offsets), set(side.word_starts(side.joined))

    def __call__(self, position: int, is_end: bool) -> int:
        if self._counts_spaces:
            if self._tokens[position - is_end : position - is_end + 1] == " ":
                return -1
            position += is_end and position < len(self._tokens)
        return 2 if position in self._utterances else position in self._words


def _utterances(side: Tokenized, start: int, end: int) -> Iterator[Utterance]:
    if start == end:
        return
    (first, first_number), (last, last_number) = side.joined.trace(start), side.joined.trace(end - 1)
    for index in range(first, last + 1):
        text = side.utterances[index].text
        begins = _gap_before(side, index, first_number)[1] if index == first else 0
        ends = _gap_before(side, index, last_number + 1)[0] if index == last else len(text)
        if begins < ends:
            yield timed_part(side, index, begins, ends)


def _gap_before(side: Tokenized, index: int, number: int) -> tuple[int, int]:
    """What lies between a token and the one before it, but for the signs that are attached to either word."""
    if number == 0:
        return 0, 0
    text, spans = side.utterances[index].text, side.token_spans(index)
    if number >= len(spans):
        return len(text), len(text)
    start, end = spans[number - 1][1], spans[number][0]
    spaces = [at for at in range(start, end) if text[at].isspace()]
    return (spaces[0], spaces[-1] + 1) if spaces else (start, end)
