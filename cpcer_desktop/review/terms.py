"""Count how often each key term, such as a product name, occurs and is transcribed correctly."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.review.differences import find_differences
from cpcer_desktop.review.written_text import TextMaps, TokenTextMap, letters_of, text_maps
from cpcer_desktop.scoring.alignment import Alignment, EditOp, list_editops
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.result import Score, SentenceScores
from cpcer_desktop.scoring.tokens import Span

_ENDING = regex("[이가은는을를의에도만과와로으랑한하께부까보처라입예였인요님씨들]|[^가-힣]")
# In letters.
_REACH, _MOST_TRIED = 12, 100


class TermCount(NamedTuple):
    """How often a term occurs in the reference and in the hypothesis, and how often it is correct."""

    term: str
    reference: int
    correct: int
    hypothesis: int


@dataclass(frozen=True)
class TermCounts:
    """The counts of every term of a list, in the list's order."""

    items: tuple[TermCount, ...] = ()

    @property
    def reference(self) -> int:
        return sum(item.reference for item in self.items)

    @property
    def correct(self) -> int:
        return sum(item.correct for item in self.items)

    @property
    def hypothesis(self) -> int:
        return sum(item.hypothesis for item in self.items)

    @property
    def missed(self) -> int:
        return self.reference - self.correct

    @property
    def recall(self) -> float | None:
        return self.correct / self.reference if self.reference else None

    @property
    def precision(self) -> float | None:
        return self.correct / self.hypothesis if self.hypothesis else None

    def __add__(self, other: "TermCounts") -> "TermCounts":
        sums = {item.term: item for item in self.items}
        for term, reference, correct, hypothesis in other.items:
            earlier = sums.get(term, TermCount(term, 0, 0, 0))
            sums[term] = TermCount(
                term, earlier.reference + reference, earlier.correct + correct, earlier.hypothesis + hypothesis
            )
        return TermCounts(tuple(sums.values()))


class TermOccurrence(NamedTuple):
    """One occurrence of a term. `axis` is 0 in the reference and 1 in the hypothesis."""

    term: str
    axis: int
    tokens: Span
    is_correct: bool


def count_terms(occurrences: Sequence[TermOccurrence], terms: Sequence[str]) -> TermCounts:
    """Count each distinct term on both sides, given what `find_terms` found."""
    tally = Counter((place.term, place.axis, place.is_correct) for place in occurrences)
    items = []
    for term in _distinct(terms):
        correct = tally[term, 0, True]
        # What is correct is in the hypothesis, even if it is spelled or spaced otherwise there.
        items.append(TermCount(term, correct + tally[term, 0, False], correct, correct + tally[term, 1, False]))
    return TermCounts(tuple(items))


def find_terms(score: Score, terms: Sequence[str]) -> list[TermOccurrence]:
    """Return every occurrence in the reference, and those in the hypothesis that match no correct one."""
    if not terms:
        return []
    sides = text_maps(score)
    letters = _ScoredLetters(sides[0]), _ScoredLetters(sides[1])
    alignment = _letter_alignment(score, sides, letters)
    places = []
    for term in _distinct(terms):
        ref_spans = {written: letters[0].within(*written) for written in _occurrences(sides[0], term)}
        aligned = {written: _correct_match(span, alignment) for written, span in ref_spans.items()}
        matched_letters = {letter for hyp_letters in aligned.values() for letter in hyp_letters or ()}
        for written, hyp_letters in aligned.items():
            if hyp_letters is None:
                rivals = _equally_good_matches(ref_spans[written], alignment, letters, score.sentences)
                matched_letters.update((hyp_letters := next(filter(matched_letters.isdisjoint, rivals), None)) or ())
            if hyp_letters and _is_lengthened(ref_spans[written], hyp_letters, letters):
                hyp_letters = None
            places.append(TermOccurrence(term, 0, sides[0].tokens_within(*written), is_correct=hyp_letters is not None))
        places += [
            TermOccurrence(term, 1, sides[1].tokens_within(*written), is_correct=False)
            for written in _occurrences(sides[1], term)
            if matched_letters.isdisjoint(range(*letters[1].within(*written)))
        ]
    return places


def _distinct(terms: Sequence[str]) -> list[str]:
    """Return the terms without those that differ from an earlier one only in case, spacing or punctuation."""
    distinct: dict[tuple[str, str], str] = {}
    for term in terms:
        if term := " ".join(unicodedata.normalize("NFC", term).split()):
            distinct.setdefault((letters_of(term), _signs_after(term)), term)
    return list(distinct.values())


def _signs_after(term: str) -> str:
    """Return the + and # signs that end a term, since C++ is not C."""
    return term[len(term.rstrip("+#")) :]


def _continues(left: str, right: str) -> bool:
    """Return whether two characters are of one word. A change of script starts a word, as in 삼성SDS."""
    return left.isalnum() and right.isalnum() and ("가" <= left <= "힣") == ("가" <= right <= "힣")


def _runs_on(text: str, position: int) -> bool:
    """Return whether Latin letters or digits continue across a position, since KTX is not KT."""
    return text[position - 1 : position + 1].isascii() and text[position - 1 : position + 1].isalnum()


def _occurrences(side: TokenTextMap, term: str) -> Iterator[Span]:
    """Yield the spans of a term in the written text.

    Anything Korean may follow it, since no list of particles and endings is complete. Only where the text has more
    spaces than the term must what follows look like a particle: 이수 is not in 이 수치는.
    """
    text, letters, sought, signs = side.text, side.letters, letters_of(term), _signs_after(term)
    position = letters.text.find(sought) if sought else -1
    while position >= 0:
        start, end = letters.offsets[position], letters.offsets[position + len(sought) - 1] + 1
        first, last = side.tokens_within(start, end)
        is_found = (
            first < last
            and not _continues(text[start - 1], text[start])
            and not _runs_on(text, end)
            and (text.count(" ", start, end) <= term.count(" ") or _ENDING.match(text, end))
            and text.startswith(signs, end)
            and side.utterance_index_at(first) == side.utterance_index_at(last - 1)
        )
        if is_found:
            yield start, end
        position = letters.text.find(sought, position + (len(sought) if is_found else 1))


class _ScoredLetters:
    """A side's tokens without spaces, so that a particle or other spacing costs a term nothing in any unit."""

    def __init__(self, side: TokenTextMap) -> None:
        self._side = side
        self.text = "".join(side.stream.tokens).replace(" ", "")
        is_same = not (side.normalizer.by_word or side.normalizer.counts_spaces)
        sizes = (len(token.strip()) for token in side.stream.tokens)
        self.before: Sequence[int] = range(len(self.text) + 1) if is_same else [0, *accumulate(sizes)]

    def runs_on(self, position: int) -> bool:
        """Return whether the letters on both sides of a position are written as one name."""
        if not (0 < position < len(self.text) and _runs_on(self.text, position)):
            return False
        before, after = (bisect_right(self.before, letter) - 1 for letter in (position - 1, position))
        return before == after or self._side.ends[before] == self._side.starts[after]

    def within(self, start: int, end: int) -> Span:
        side = self._side
        first, last = side.tokens_within(start, end)
        low, high = self.before[first], self.before[last]
        if side.normalizer.by_word:
            head, tail = side.text[side.starts[first] : start], side.text[end : side.ends[last - 1]]
            head, tail = ("".join(side.normalizer.words(part)) for part in (head, tail))
            low += len(head) if self.text.startswith(head, low) else 0
            high -= len(tail) if self.text.endswith(tail, low, high) else 0
        return low, max(low, high)


def _correct_match(span: Span, alignment: Alignment) -> range | None:
    """Return the hypothesis's letters opposite a reference span if all are correct, and otherwise `None`."""
    start, end = alignment.hyp_position(span[0], after_insertions=True), alignment.hyp_position(span[1])
    is_correct = alignment.edits_before((span[0], start)) == alignment.edits_before((span[1], end))
    return range(start, end) if is_correct else None


def _is_lengthened(ref_span: Span, hyp_letters: range, letters: tuple[_ScoredLetters, _ScoredLetters]) -> bool:
    """Return whether the hypothesis adds Latin letters or digits to a term, which makes another name."""
    ref, hyp = letters
    edges = (
        (ref_span[0] - 1, hyp_letters.start - 1, hyp_letters.start),
        (ref_span[1], hyp_letters.stop, hyp_letters.stop),
    )
    return any(
        hyp.runs_on(edge) and ref.text[ref_beside : ref_beside + 1] != hyp.text[beside]
        for ref_beside, beside, edge in edges
    )


def _equally_good_matches(
    span: Span, alignment: Alignment, letters: tuple[_ScoredLetters, _ScoredLetters], sentences: SentenceScores | None
) -> Iterator[range]:
    """Yield where a span would be correct in an equally good alignment, as when 김 김철수 becomes 김철수."""
    (first, last), (ref, hyp) = span, (side.text for side in letters)
    floor, ceiling = (0, 0), alignment.end
    if sentences is not None:
        number = bisect_right(sentences.ref_offsets, first, key=letters[0].before.__getitem__) - 1
        floor, ceiling = (
            (letters[0].before[position], letters[1].before[hyp_position])
            for position, hyp_position in sentences[number].span
        )
    low, high = max(first - _REACH, floor[0]), min(last + _REACH, ceiling[0])
    start = max((low, alignment.hyp_position(low)), floor)
    end = min((high, alignment.hyp_position(high, after_insertions=True)), ceiling)
    edits, size = alignment.edits_before(end) - alignment.edits_before(start), last - first
    for position in range(start[1], min(end[1] - size, start[1] + _MOST_TRIED) + 1):
        if hyp.startswith(ref[first:last], position):
            before = Levenshtein.distance(ref[low:first], hyp[start[1] : position])
            if before + Levenshtein.distance(ref[last:high], hyp[position + size : end[1]]) <= edits:
                yield range(position, position + size)


def _letter_alignment(score: Score, sides: TextMaps, letters: tuple[_ScoredLetters, _ScoredLetters]) -> Alignment:
    if not (sides[0].normalizer.by_word or sides[0].normalizer.counts_spaces):
        return score.alignments.joined.alignment
    edits: list[EditOp] = []
    for (ref_start, hyp_start), (ref_end, hyp_end) in (difference.span for difference in find_differences(score)):
        ref, hyp = letters[0].before[ref_start], letters[1].before[hyp_start]
        texts = letters[0].text[ref : letters[0].before[ref_end]], letters[1].text[hyp : letters[1].before[hyp_end]]
        edits += [
            (tag, ref + ref_offset, hyp + hyp_offset)
            for tag, ref_offset, hyp_offset in list_editops(Levenshtein.editops(*texts))
        ]
    return Alignment.from_edits(edits, len(letters[0].text), len(letters[1].text))
