"""Rank the places where a word is probably mistyped or left out.

The model's surprise at a typed word is the main evidence. It is weighed against what the model heard there by itself,
and how sure it was of that. The weights are those of logistic regressions on errors planted in two Korean talks.
"""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from cpcer_desktop.audio.analysis import TypedWord
from cpcer_desktop.audio.passages import Passages
from cpcer_desktop.audio.syllable_matching import SyllablePair
from cpcer_desktop.audio.word_times import WordAlignment

_LEAST_LOG_ODDS = -4.6
_USUAL_SURPRISE = 4.0
_LONGEST_DROP = 30
_CHUNK_MARGIN = 4.0
_HANGUL_WORD = re.compile("[가-힣]+")
_PUNCTUATION = ".,?!…"


class _WordEvidence(NamedTuple):
    constant: float
    peak_surprise: float
    surprise_over_heard: float
    is_heard_otherwise: float
    heard_surprise: float


class _DropEvidence(NamedTuple):
    constant: float
    syllables: float
    confidence: float
    is_whole_word: float
    surprise_of_next_word: float


_WORD_WEIGHTS = _WordEvidence(-8.4, 0.8, 1.8, 3.2, -1.9)
_DROP_WEIGHTS = _DropEvidence(-9.3, 2.2, 3.0, 1.7, 2.2)


class Suspect(NamedTuple):
    """A doubt about the spoken word with the index `word`, or, if `is_dropped`, about words missing before it.

    `heard` is what the model heard there. It is empty if that was nothing, or the same as the typed word.
    """

    word: int
    is_dropped: bool
    start: float
    end: float
    heard: str
    log_odds: float


def find_suspects(alignment: WordAlignment, passages: Passages) -> list[Suspect]:
    """Return the doubtful places, the most doubtful first. Those within a long passage that differs are left out."""
    if not alignment.analysis.heard:
        return []
    unspoken = {index for passage in passages.unspoken_text for index in passage.words}
    missing = passages.missing_speech
    suspects = []
    for suspect, evidence in _Candidates(alignment).all():
        weights = _DROP_WEIGHTS if suspect.is_dropped else _WORD_WEIGHTS
        log_odds = sum(weight * value for weight, value in zip(weights, evidence, strict=True))
        if log_odds < _LEAST_LOG_ODDS or suspect.word in unspoken:
            continue
        if not any(passage.start < suspect.end and suspect.start < passage.end for passage in missing):
            suspects.append(suspect._replace(log_odds=log_odds))
    return sorted(suspects, key=lambda suspect: -suspect.log_odds)


class _Candidates:
    """Every word that the model has judged, and every run of heard syllables without text, with its evidence."""

    def __init__(self, alignment: WordAlignment) -> None:
        self._alignment, self._match = alignment, alignment.match
        self._judged: dict[int, TypedWord] = {}
        self._recall_judgements()

    def all(self) -> Iterator[tuple[Suspect, Sequence[float]]]:
        previous: SyllablePair | None = None
        for index in range(len(self._alignment.spoken)):
            # A word that the model has not judged was typed afterwards, by someone who was listening.
            if index in self._judged:
                yield self._mistyped(index)
            for pair in self._pairs_of(index):
                if previous and pair[0] - previous[0] < pair[1] - previous[1] <= _LONGEST_DROP:
                    yield self._dropped(previous, pair)
                previous = pair

    def _recall_judgements(self) -> None:
        """Tie the words that were judged to those that are there now. The text may have been edited since."""
        alignment = self._alignment
        chunks, spoken = alignment.analysis.chunks, alignment.spoken
        times = sorted((alignment.heard_time_of(index), index) for index, word in enumerate(spoken) if word.syllables)
        for chunk in alignment.analysis.heard:
            start, end = chunks[chunk.index]
            first, stop = (bisect_left(times, (time,)) for time in (start - _CHUNK_MARGIN, end + _CHUNK_MARGIN))
            nearby = sorted(index for _, index in times[first:stop])
            judged = [word.text for word in chunk.typed]
            for block in Indel.opcodes([spoken[index].plain for index in nearby], judged).as_matching_blocks():
                for step in range(block.size):
                    index, word = nearby[block.a + step], chunk.typed[block.b + step]
                    # A word at the edge of two chunks is judged in both, and only one of them has its sound.
                    if index not in self._judged or word.surprise < self._judged[index].surprise:
                        self._judged[index] = word

    def _pairs_of(self, index: int) -> list[SyllablePair]:
        match = self._match
        first, stop = (bisect_left(match.pairs, (match.first_syllables[word], 0)) for word in (index, index + 1))
        return match.pairs[first:stop]

    def _heard_as(self, index: int) -> range:
        """Return the heard syllables that go with a word, or none if they are scattered."""
        pairs = self._pairs_of(index)
        heard = range(pairs[0][1], pairs[-1][1] + 1) if pairs else range(0)
        return heard if len(heard) <= 2 * len(self._alignment.spoken[index].syllables) else range(0)

    def _mistyped(self, index: int) -> tuple[Suspect, _WordEvidence]:
        match, word, heard = self._match, self._alignment.spoken[index], self._heard_as(index)
        is_different = tuple(match.heard[position].text for position in heard) != word.syllables
        heard_surprise = sum(map(self._surprise_of, heard))
        judged = self._judged[index]
        evidence = _WordEvidence(
            1,
            math.log1p(judged.peak_surprise),
            math.log1p(max(judged.surprise - heard_surprise, 0)),
            is_different,
            math.log1p(heard_surprise) if heard else 1.0,
        )
        return self._word_suspect(index, heard), evidence

    def _word_suspect(self, index: int, heard: range) -> Suspect:
        heard = self._widened(heard) if heard else heard
        is_same = (
            tuple(self._match.heard[position].text for position in heard) == self._alignment.spoken[index].syllables
        )
        return Suspect(index, False, *self._alignment.times[index], "" if is_same else self._text_of(heard), 0)

    def _dropped(self, before: SyllablePair, after: SyllablePair) -> tuple[Suspect, _DropEvidence]:
        match = self._match
        heard = range(before[1] + 1, after[1])
        index = match.word_of(before[0]) + 1
        start, end = match.heard[heard[0]].start, match.heard[heard[-1]].end
        words = {match.heard[position].word for position in heard}
        whole_words = words - {match.heard[before[1]].word, match.heard[after[1]].word}
        following = self._judged.get(index)
        evidence = _DropEvidence(
            1,
            math.log(len(heard) - (after[0] - before[0] - 1)),
            sum(math.exp(-self._surprise_of(position)) for position in heard) / len(heard),
            bool(whole_words),
            math.log1p(following.peak_surprise if following else _USUAL_SURPRISE),
        )
        text = " ".join(match.heard_words[word].text.rstrip(_PUNCTUATION) for word in sorted(whole_words))
        if whole_words and match.word_of(after[0]) >= index:
            return Suspect(index, True, start, end, text, 0), evidence
        # Syllables that are missing from a word make that word the suspect.
        index = match.word_of((before if match.heard[before[1]].word in words else after)[0])
        return self._word_suspect(index, self._heard_as(index)), evidence

    def _surprise_of(self, position: int) -> float:
        """Return a heard syllable's share of its word's surprise."""
        syllables = self._word_span(position)
        return self._match.heard_words[self._match.heard[position].word].surprise / len(syllables)

    def _word_span(self, position: int) -> range:
        """Return the positions of the heard word that has this syllable."""
        heard, word = self._match.heard, self._match.heard[position].word
        first, stop = position, position + 1
        while first and heard[first - 1].word == word:
            first -= 1
        while stop < len(heard) and heard[stop].word == word:
            stop += 1
        return range(first, stop)

    def _widened(self, heard: range) -> range:
        """Add the rest of the first and last heard words, as far as no other typed syllable is paired with it."""
        pairs = self._match.pairs
        before, after = (
            bisect_left(pairs, position, key=lambda pair: pair[1]) for position in (heard.start, heard.stop)
        )
        earliest = pairs[before - 1][1] + 1 if before else 0
        latest = pairs[after][1] if after < len(pairs) else len(self._match.heard)
        return range(max(self._word_span(heard[0]).start, earliest), min(self._word_span(heard[-1]).stop, latest))

    def _text_of(self, heard: range) -> str:
        """Spell heard syllables as the model wrote them, or one by one where they are a part of a Hangul word."""
        parts = []
        position = heard.start
        while position < heard.stop:
            span = self._word_span(position)
            text = self._match.heard_words[self._match.heard[position].word].text.rstrip(_PUNCTUATION)
            if (span.start >= heard.start and span.stop <= heard.stop) or not _HANGUL_WORD.fullmatch(text):
                parts.append(text)
            else:
                syllables = self._match.heard[position : min(span.stop, heard.stop)]
                parts.append(unicodedata.normalize("NFC", "".join(syllable.text for syllable in syllables)))
            position = span.stop
        return " ".join(parts)
