"""Word scores in which the hypothesis takes the reference's spaces."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.core.alignment import CORRECT, DELETION, INSERTION, Point
from cpcer_desktop.core.measuring import Meter, Partners
from cpcer_desktop.core.normalization import Normalizer, Span
from cpcer_desktop.core.result import AlignedStreams, Score
from cpcer_desktop.core.tokens import Quotes, Stream, Tokenized


class _Respaced(Tokenized):
    """Words made anew from the same letters. One that runs on into the next utterance belongs to the first."""

    def __init__(self, words: Tokenized, letters: Tokenized, divided: Iterable[tuple[Stream, list[int]]]) -> None:
        """`divided` has streams of `letters`, each with the positions at which its words begin."""
        self._letters = letters
        self._given_away: dict[int, int] = {}
        lines = [""] * len(words.lines)
        for stream, starts in divided:
            text = "".join(stream.tokens)
            own = [text[start:end] for start, end in pairwise([*starts, len(text)])]
            for index, (start, end) in zip(stream.indexes, pairwise(stream.offsets), strict=True):
                first, last = bisect_left(starts, start), bisect_left(starts, end)
                lines[index] = " ".join(own[first:last])
                if first < last and starts[first] > start:
                    self._given_away[index] = starts[first] - start
        super().__init__(words.utterances, words.normalizer, words.respellings, lines)

    def token_spans(self, index: int) -> list[Span]:
        spans = self._letters.token_spans(index)
        edges = accumulate(map(len, self.lines[index].split()), initial=self._given_away.get(index, 0))
        return [(spans[start][0], spans[min(end, len(spans)) - 1][1]) for start, end in pairwise(edges)]

    def _quote(self, index: int) -> Quotes:
        """A word that runs on into the next utterance is quoted with the letters that it takes from there."""
        quotes, line = super()._quote(index), self.lines[index].replace(" ", "")
        kept = len(self._letters.token_spans(index)) - self._given_away.get(index, 0)
        if line and kept < len(line):
            quotes.texts[-1] += " " + line[kept:]
        return quotes


def ignore_spacing(words: Score, meter: Meter, adjust: Callable[[Score], Score]) -> Score:
    """`adjust` applies the notation options. Spellings chosen by letters are tried too, as spaces cannot hide those."""
    best = _respace(adjust(words), meter)
    if words.settings.adjusts_notation:
        settings = replace(words.settings, unit="char")
        letters = adjust(meter.measure(*_sides(words, Normalizer(settings)), settings))
        respelled = meter.measure(*_sides(letters, Normalizer(words.settings)), words.settings)
        other = _respace(replace(respelled, notices=letters.notices), meter)
        gains = best.plain.errors - other.plain.errors, best.cp.errors - other.cp.errors
        if min(gains) >= 0 and any(gains):
            return other
    return best


def _sides(score: Score, normalizer: Normalizer) -> tuple[Tokenized, Tokenized]:
    reference, hypothesis = (
        Tokenized(side.utterances, normalizer, side.respellings, side.lines)
        for side in (score.evidence.reference, score.evidence.hypothesis)
    )
    return reference, hypothesis


def _respace(words: Score, meter: Meter) -> Score:
    """Each metric respaces the hypothesis along its own alignment of letters, and has no more errors for it."""
    settings, evidence = words.settings, words.evidence
    said, heard = _sides(words, Normalizer(replace(settings, unit="char"), spaces=False))

    def measured(own: Sequence[AlignedStreams], letters: Sequence[AlignedStreams]) -> Score:
        pairs = zip(own, letters, strict=True)
        divided = [(pair[1].hypothesis, _Divider(*pair, settings.by_utterance).starts()) for pair in pairs]
        return meter.measure(evidence.reference, _Respaced(evidence.hypothesis, heard, divided), settings)

    letters = meter.measure(said, heard, settings)
    plain = measured([evidence.joined], [letters.evidence.joined])
    if len(words.speakers) <= 1:
        return replace(plain, notices=words.notices)
    paired = meter.measure(evidence.reference, evidence.hypothesis, settings, partners=_partners(letters))
    cp = measured(paired.evidence.by_speaker, letters.evidence.by_speaker)
    if cp.cp.errors > words.cp.errors:
        # Letters and words may favour different partners.
        letters = meter.measure(said, heard, settings, partners=_partners(words))
        cp = measured(evidence.by_speaker, letters.evidence.by_speaker)
    return replace(
        plain,
        cp=cp.cp,
        speakers=cp.speakers,
        evidence=replace(plain.evidence, by_speaker=cp.evidence.by_speaker, speakers_hypothesis=cp.evidence.hypothesis),
        sentences=cp.sentences and plain.sentences and replace(plain.sentences, cp_errors=cp.sentences.cp_errors),
        notices=words.notices,
    )


def _partners(score: Score) -> Partners:
    return {p.reference: p.hypothesis for p in score.speakers if p.reference is not None and p.hypothesis is not None}


class _Divider:
    """Divides one hypothesis stream into words.

    Between two points that the word path and the letter path share, the new division is kept only if it is better.
    """

    def __init__(self, words: AlignedStreams, letters: AlignedStreams, by_utterance: bool) -> None:
        self._words, self._letter_path = words, letters.alignment
        self._by_utterance = by_utterance
        self._text = "".join(letters.hypothesis.tokens)
        self._ref_edges = [0, *accumulate(map(len, words.reference.tokens))]
        self._hyp_edges = [0, *accumulate(map(len, words.hypothesis.tokens))]
        self._utterance_edges = set(letters.hypothesis.offsets)

    def starts(self) -> list[int]:
        starts: list[int] = []
        path = self._words.alignment
        shared = [point for point in self._word_points() if self._letter_path.passes(self._in_letters(point))]
        for start, end in pairwise(shared):
            own = self._hyp_edges[start[1] : end[1]]
            if own and (errors := path.edits_before(end) - path.edits_before(start)):
                said = list(self._words.reference.tokens[start[0] : end[0]])
                edges = self._edges(self._in_letters(start), self._in_letters(end), set(said))
                if Levenshtein.distance(said, [self._text[a:b] for a, b in pairwise(edges)]) < errors:
                    own = edges[:-1]
            starts += own
        return starts

    def _word_points(self) -> list[Point]:
        path, hyp_offsets = self._words.alignment, self._words.hypothesis.offsets
        points = {(0, 0), path.end}
        for run in path.runs():
            if run.kind == CORRECT:
                points.update([(run.ref_start, run.hyp_start), (run.ref_end, run.hyp_end)])
        for ref in self._words.reference.offsets if self._by_utterance else ():
            first, last = path.hyp_position(ref), path.hyp_position(ref, after_insertions=True)
            points.update((ref, hyp) for hyp in _within(hyp_offsets, first, last))
        return sorted(points)

    def _in_letters(self, point: Point) -> Point:
        return self._ref_edges[point[0]], self._hyp_edges[point[1]]

    def _edges(self, start: Point, end: Point, said: set[str]) -> list[int]:
        """Where words begin and end. Only a correct word may join two utterances, so errors keep their places."""
        edges = sorted({start[1], end[1], *self._taken_edges(start, end)})
        wrong = [(first, last) for first, last in pairwise(edges) if self._text[first:last] not in said]
        kept = [
            at for first, last in wrong for at in _within(self._hyp_edges, first, last) if at in self._utterance_edges
        ]
        return sorted({*edges, *kept})

    def _taken_edges(self, start: Point, end: Point) -> Iterator[int]:
        """The reference's edges. Inserted words have no counterpart, so they keep their own."""
        placed = start[0]
        for kind, ref_start, ref_end, hyp_start, hyp_end in self._letter_path.runs(start, end):
            edges = _within(self._ref_edges, ref_start, ref_end - 1)
            if kind == INSERTION:
                own = _within(self._hyp_edges, hyp_start, hyp_end)
                if len(own) > 1 or (own and _within(self._ref_edges, ref_start, ref_start)):
                    placed = ref_start
                    yield from own
            elif kind == DELETION:
                yield from (hyp_start for edge in edges if edge != placed)
            else:
                yield from (hyp_start + edge - ref_start for edge in edges if edge != placed)


def _within(positions: Sequence[int], first: int, last: int) -> Sequence[int]:
    return positions[bisect_left(positions, first) : bisect_right(positions, last)]
