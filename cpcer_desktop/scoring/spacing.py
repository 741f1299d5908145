"""Score words without counting spacing errors, by giving the hypothesis the reference's spaces."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.scoring.alignment import CORRECT, DELETION, INSERTION, Point
from cpcer_desktop.scoring.error_rates import ErrorRateCalculator, SpeakerMapping
from cpcer_desktop.scoring.result import AlignedStreams, Score
from cpcer_desktop.scoring.tokens import Normalizer, Quotes, Span, TokenizedTranscript, TokenStream


class _RespacedTranscript(TokenizedTranscript):
    """A transcript whose letters are divided into new words.

    A word that runs on into the next utterance belongs to the first.
    """

    def __init__(
        self, words: TokenizedTranscript, letters: TokenizedTranscript, divided: Iterable[tuple[TokenStream, list[int]]]
    ) -> None:
        """`divided` has streams of `letters`, each with the positions at which its new words begin."""
        self._letters = letters
        self._letters_given_to_previous: dict[int, int] = {}
        lines = [""] * len(words.lines)
        for stream, starts in divided:
            text = "".join(stream.tokens)
            new_words = [text[start:end] for start, end in pairwise([*starts, len(text)])]
            for index, (start, end) in zip(stream.indexes, pairwise(stream.offsets), strict=True):
                first, last = bisect_left(starts, start), bisect_left(starts, end)
                lines[index] = " ".join(new_words[first:last])
                if first < last and starts[first] > start:
                    self._letters_given_to_previous[index] = starts[first] - start
        super().__init__(words.utterances, words.normalizer, words.respellings, lines)

    def token_spans(self, index: int) -> list[Span]:
        spans = self._letters.token_spans(index)
        edges = accumulate(map(len, self.lines[index].split()), initial=self._letters_given_to_previous.get(index, 0))
        return [(spans[start][0], spans[min(end, len(spans)) - 1][1]) for start, end in pairwise(edges)]

    def _quote(self, index: int) -> Quotes:
        """A word that runs on into the next utterance is quoted with the letters that it takes from there."""
        quotes, line = super()._quote(index), self.lines[index].replace(" ", "")
        kept = len(self._letters.token_spans(index)) - self._letters_given_to_previous.get(index, 0)
        if line and kept < len(line):
            quotes.texts[-1] += " " + line[kept:]
        return quotes


def score_ignoring_spacing(words: Score, calculator: ErrorRateCalculator, adjust: Callable[[Score], Score]) -> Score:
    """Return the word score with spacing errors forgiven. `adjust` applies the notation options.

    Spellings chosen by comparing letters are tried too, since wrong spaces cannot hide those.
    """
    best = _respace(adjust(words), calculator)
    if words.settings.adjusts_notation:
        settings = replace(words.settings, unit="char")
        letters = adjust(calculator.calculate(*_retokenize(words, Normalizer(settings)), settings))
        respelled = calculator.calculate(*_retokenize(letters, Normalizer(words.settings)), words.settings)
        other = _respace(replace(respelled, notices=letters.notices), calculator)
        gains = best.plain.errors - other.plain.errors, best.cp.errors - other.cp.errors
        if min(gains) >= 0 and any(gains):
            return other
    return best


def _retokenize(score: Score, normalizer: Normalizer) -> tuple[TokenizedTranscript, TokenizedTranscript]:
    reference, hypothesis = (
        TokenizedTranscript(side.utterances, normalizer, side.respellings, side.lines)
        for side in (score.alignments.reference, score.alignments.hypothesis)
    )
    return reference, hypothesis


def _respace(words: Score, calculator: ErrorRateCalculator) -> Score:
    """Respace the hypothesis for each metric along that metric's own letter alignment, adding no errors."""
    settings, evidence = words.settings, words.alignments
    ref_letters, hyp_letters = _retokenize(words, Normalizer(replace(settings, unit="char"), spaces=False))

    def measured(word_streams: Sequence[AlignedStreams], letters: Sequence[AlignedStreams]) -> Score:
        pairs = zip(word_streams, letters, strict=True)
        divided = [(pair[1].hypothesis, _WordDivider(*pair, settings.by_utterance).word_starts()) for pair in pairs]
        return calculator.calculate(
            evidence.reference, _RespacedTranscript(evidence.hypothesis, hyp_letters, divided), settings
        )

    letters = calculator.calculate(ref_letters, hyp_letters, settings)
    plain = measured([evidence.joined], [letters.alignments.joined])
    if len(words.speakers) <= 1:
        return replace(plain, notices=words.notices)
    paired = calculator.calculate(evidence.reference, evidence.hypothesis, settings, mapping=_speaker_mapping(letters))
    cp = measured(paired.alignments.by_speaker, letters.alignments.by_speaker)
    if cp.cp.errors > words.cp.errors:
        # Letters and words may favour different speaker mappings.
        letters = calculator.calculate(ref_letters, hyp_letters, settings, mapping=_speaker_mapping(words))
        cp = measured(evidence.by_speaker, letters.alignments.by_speaker)
    return replace(
        plain,
        cp=cp.cp,
        speakers=cp.speakers,
        alignments=replace(
            plain.alignments, by_speaker=cp.alignments.by_speaker, speakers_hypothesis=cp.alignments.hypothesis
        ),
        sentences=cp.sentences and plain.sentences and replace(plain.sentences, cp_errors=cp.sentences.cp_errors),
        notices=words.notices,
    )


def _speaker_mapping(score: Score) -> SpeakerMapping:
    return {
        pair.reference: pair.hypothesis
        for pair in score.speakers
        if pair.reference is not None and pair.hypothesis is not None
    }


class _WordDivider:
    """Divides one hypothesis stream into words that follow the reference's spacing.

    Between two points that the word alignment and the letter alignment share, the new division is kept only if it has
    fewer errors.
    """

    def __init__(self, words: AlignedStreams, letters: AlignedStreams, by_utterance: bool) -> None:
        self._words, self._letter_path = words, letters.alignment
        self._by_utterance = by_utterance
        self._text = "".join(letters.hypothesis.tokens)
        self._ref_edges = [0, *accumulate(map(len, words.reference.tokens))]
        self._hyp_edges = [0, *accumulate(map(len, words.hypothesis.tokens))]
        self._utterance_edges = set(letters.hypothesis.offsets)

    def word_starts(self) -> list[int]:
        starts: list[int] = []
        path = self._words.alignment
        shared = [point for point in self._word_points() if self._letter_path.passes_through(self._in_letters(point))]
        for start, end in pairwise(shared):
            part_starts = self._hyp_edges[start[1] : end[1]]
            if part_starts and (errors := path.edits_before(end) - path.edits_before(start)):
                ref_words = list(self._words.reference.tokens[start[0] : end[0]])
                edges = self._edges(self._in_letters(start), self._in_letters(end), set(ref_words))
                if Levenshtein.distance(ref_words, [self._text[a:b] for a, b in pairwise(edges)]) < errors:
                    part_starts = edges[:-1]
            starts += part_starts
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

    def _edges(self, start: Point, end: Point, ref_words: set[str]) -> list[int]:
        """Return the new word boundaries. Only a correct word may join two utterances, so errors stay put."""
        edges = sorted({start[1], end[1], *self._edges_from_reference(start, end)})
        wrong = [(first, last) for first, last in pairwise(edges) if self._text[first:last] not in ref_words]
        kept = [
            edge
            for first, last in wrong
            for edge in _within(self._hyp_edges, first, last)
            if edge in self._utterance_edges
        ]
        return sorted({*edges, *kept})

    def _edges_from_reference(self, start: Point, end: Point) -> Iterator[int]:
        """Yield the reference's word boundaries as hypothesis positions. Inserted words keep their own."""
        placed = start[0]
        for kind, ref_start, ref_end, hyp_start, hyp_end in self._letter_path.runs(start, end):
            edges = _within(self._ref_edges, ref_start, ref_end - 1)
            if kind == INSERTION:
                inserted_edges = _within(self._hyp_edges, hyp_start, hyp_end)
                if len(inserted_edges) > 1 or (inserted_edges and _within(self._ref_edges, ref_start, ref_start)):
                    placed = ref_start
                    yield from inserted_edges
            elif kind == DELETION:
                yield from (hyp_start for edge in edges if edge != placed)
            else:
                yield from (hyp_start + edge - ref_start for edge in edges if edge != placed)


def _within(positions: Sequence[int], first: int, last: int) -> Sequence[int]:
    return positions[bisect_left(positions, first) : bisect_right(positions, last)]
