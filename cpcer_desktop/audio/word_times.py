"""Give every written word a time in the recording.

Times come from four sources, and each yields to those before it: the user's sync points, the transcript's own times,
what the model heard, and an estimate from the pauses. This is a pure function that needs no sound, so times follow
edits.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from math import inf
from typing import Literal, NamedTuple

from cpcer_desktop.audio.analysis import HeardWord, RecordingAnalysis, SpeechClock, TimeSpan
from cpcer_desktop.audio.pause_alignment import pause_affinity, spread_over_runs
from cpcer_desktop.audio.syllable_matching import SyllablePair, TypedSyllables, rising_chain, similarity
from cpcer_desktop.audio.syllables import language_of, ordinary_pace, syllables_of, written_words
from cpcer_desktop.scoring.transcript import Transcript

Method = Literal["given", "pauses", "model"]

# Text accounts for its speech unless it has less than this share of the syllables, and seconds are left over.
_LEAST_SHARE_TYPED = 0.62
_SPARE_SECONDS = 2.0
_SPARE_SECONDS_IN_CUE = 10.0
_WEIGHT_OF_PEAKS = 0.85
_DRAWN_OUT_SECONDS = 0.5
_TAG_LENGTH = 0.05
_SURE_SIMILARITY = 0.6
_AGREEING_PAIRS = 6
_AGREEING_SPAN = 12
_SHORTEST_SYLLABLE_SECONDS = 0.07


class FixedTime(NamedTuple):
    """A sync point: the word at `offset` in the text of the utterance with this index starts at `seconds`."""

    utterance: int
    offset: int
    seconds: float


class TimedWord(NamedTuple):
    """A run of non-space characters, at `offset` in the text of the utterance with the index `utterance`."""

    text: str
    utterance: int
    offset: int
    line: int
    start: float
    end: float


class HeardSyllable(NamedTuple):
    """A syllable that the model heard. `word` is its word's index among all heard words."""

    text: str
    start: float
    end: float
    word: int


@dataclass(frozen=True)
class SyllableMatch:
    """The pairs of typed and heard syllables. `first_syllables` has each written word's first, and then the total."""

    typed: list[str]
    first_syllables: list[int]
    heard: list[HeardSyllable]
    heard_words: list[HeardWord]
    pairs: list[SyllablePair]

    def word_of(self, syllable: int) -> int:
        """Return the index of the written word that has this typed syllable."""
        return bisect_right(self.first_syllables, syllable) - 1

    def similarity_of(self, pair: SyllablePair) -> float:
        return similarity(self.typed[pair[0]], self.heard[pair[1]].text)

    @cached_property
    def similar_pairs(self) -> list[SyllablePair]:
        return [pair for pair in self.pairs if self.similarity_of(pair) >= _SURE_SIMILARITY]

    @cached_property
    def agreeing_pairs(self) -> list[SyllablePair]:
        """The similar pairs that lie so close together that they are no accident."""
        similar = self.similar_pairs
        agreeing: set[int] = set()
        for index, (first, last) in enumerate(zip(similar, similar[_AGREEING_PAIRS - 1 :], strict=False)):
            if max(last[0] - first[0], last[1] - first[1]) < _AGREEING_SPAN:
                agreeing.update(range(index, index + _AGREEING_PAIRS))
        return [similar[index] for index in sorted(agreeing)]

    def trusted_pairs(self) -> Iterator[SyllablePair]:
        """Yield the pairs without the stray ones in long passages where the text and the model disagree."""
        agreeing = [(-1, -1), *self.agreeing_pairs, (len(self.typed), len(self.heard))]
        following = 1
        for pair in self.pairs:
            following += pair > agreeing[following]
            before, after = agreeing[following - 1], agreeing[following]
            distances = [max(abs(pair[0] - other[0]), abs(pair[1] - other[1])) for other in (before, after)]
            neighbours = distances[following == 1 : 1 + (following < len(agreeing) - 1)]
            if sum(distances) <= 2 * _AGREEING_SPAN or min(neighbours, default=inf) <= _AGREEING_PAIRS:
                yield pair


class WordAlignment:
    """The times of a transcript's words in one recording.

    `words` are in the transcript's order. `spoken` has the same words in the order of speaking, `times` their times,
    and `match` pairs their syllables with those that the model heard.
    """

    def __init__(
        self,
        transcript: Transcript,
        analysis: RecordingAnalysis,
        sync_points: Sequence[FixedTime] = (),
        offset: float = 0.0,
    ) -> None:
        """Align the words. `offset` is added to the transcript's times; untimed text starts no earlier than it.

        Of two sync points that contradict each other, the later in the sequence holds.
        """
        self.transcript, self.analysis, self.offset = transcript, analysis, offset
        self.language = language_of(transcript)
        self.pace = ordinary_pace(self.language)
        self.speech = SpeechClock(analysis.speech)
        self.spoken = written_words(transcript, self.language)
        self.match = self._match_syllables()

        # Each word has two boundaries: 2i is the start of word i, and 2i + 1 is its end.
        self._known: list[float | None] = [None] * (2 * len(self.spoken))
        self._fix(self._synced_boundaries(sync_points))
        self.given = dict(self._given_boundaries())
        """The transcript's own times by boundary, where 2i is the start of the spoken word i and 2i + 1 its end."""
        self._fix(self.given.items())
        self._fix(self._with_room(self._heard_boundaries()))
        self.times = self._estimate_the_rest()

        utterances = transcript.utterances
        timed = (
            TimedWord(word.text, word.utterance, word.offset, utterances[word.utterance].line_at(word.offset), *times)
            for word, times in zip(self.spoken, self.times, strict=True)
        )
        self.words = sorted(timed, key=lambda word: (word.utterance, word.offset))

    @property
    def method(self) -> Method:
        """Where the times mainly come from."""
        utterances = [utterance for utterance in self.transcript.utterances if utterance.text.strip()]
        if utterances and all(utterance.start is not None or utterance.word_times for utterance in utterances):
            return "given"
        return "model" if self.analysis.heard else "pauses"

    def span_of(self, utterance: int, start: int, end: int) -> TimeSpan | None:
        """Return when the characters `start:end` of an utterance were said, or `None` if there are no words at all.

        A place without words takes the time of the word before it.
        """
        if not self.words:
            return None
        first, last = (
            max(bisect_right(self.words, (utterance, offset), key=lambda word: (word.utterance, word.offset)) - 1, 0)
            for offset in (start, max(end - 1, start))
        )
        word = self.words[first]
        if first < last and (word.utterance, word.offset + len(word.text)) <= (utterance, start):
            word = self.words[first + 1]
        return word.start, max(self.words[last].end, word.start)

    def heard_time_of(self, index: int) -> float:
        """Return when the model heard a spoken word, whatever the transcript says, or else the word's start."""
        match = self.match
        position = bisect_left(match.pairs, (match.first_syllables[index], 0))
        if position < len(match.pairs) and match.pairs[position][0] < match.first_syllables[index + 1]:
            return match.heard[match.pairs[position][1]].start
        return self.times[index][0]

    def syllables_between(self, start: float, end: float) -> float:
        """Estimate from the sound how many syllables were spoken between two times."""
        return sum(map(self._size_of, self.speech.runs_within(start, end)))

    def _match_syllables(self) -> SyllableMatch:
        typed = [syllable for word in self.spoken for syllable in word.syllables]
        first_syllables = [0, *accumulate(len(word.syllables) for word in self.spoken)]
        heard: list[HeardSyllable] = []
        heard_words: list[HeardWord] = []
        if not self.analysis.heard:
            return SyllableMatch(typed, first_syllables, heard, heard_words, [])
        index = TypedSyllables(typed)
        anchors: list[SyllablePair] = []
        position, time = 0, 0.0
        for chunk in self.analysis.heard:
            first = len(heard)
            for word in chunk.words:
                heard += _timed_syllables(word, len(heard_words), self.language)
                heard_words.append(word)
            if len(heard) == first:
                continue
            share = self.speech.between(time, heard[first].start) / (
                self.speech.between(time, self.analysis.duration) + 1e-9
            )
            found = index.anchors(
                [syllable.text for syllable in heard[first:]], position + share * (len(typed) - position)
            )
            anchors += [(typed_position, first + heard_position) for typed_position, heard_position in found]
            if found:
                position, time = anchors[-1][0], heard[anchors[-1][1]].start
        pairs = index.complete([syllable.text for syllable in heard], rising_chain(anchors))
        return SyllableMatch(typed, first_syllables, heard, heard_words, pairs)

    def _synced_boundaries(self, sync_points: Sequence[FixedTime]) -> list[tuple[int, float]]:
        if not sync_points or not self.spoken:
            return []
        places = sorted((word.utterance, word.offset, index) for index, word in enumerate(self.spoken))
        kept: list[tuple[int, float]] = []
        for utterance, offset, seconds in reversed(sync_points):
            boundary = 2 * places[max(bisect_right(places, (utterance, offset, inf)) - 1, 0)][2]
            if all(boundary != other and (boundary - other) * (seconds - time) >= 0 for other, time in kept):
                kept.append((boundary, seconds))
        return kept

    def _given_boundaries(self) -> Iterator[tuple[int, float]]:
        for number, group in groupby(range(len(self.spoken)), key=lambda index: self.spoken[index].utterance):
            indexes, utterance = list(group), self.transcript.utterances[number]
            times = {2 * indexes[0]: utterance.start}
            if utterance.end is not None and utterance.end > (utterance.start or 0):
                times[2 * indexes[-1] + 1] = utterance.end
            offsets = [self.spoken[index].offset for index in indexes]
            previous = None
            for offset, start, end in utterance.word_times:
                index = indexes[max(bisect_right(offsets, offset) - 1, 0)]
                if index != previous:
                    times[2 * index] = start
                if end is not None and end >= start:
                    times[2 * index + 1] = end
                previous = index
            yield from (
                (boundary, max(time + self.offset, 0.0)) for boundary, time in times.items() if time is not None
            )

    def _heard_boundaries(self) -> Iterator[tuple[int, float]]:
        """Yield the times of the words that resemble what was heard, counting out from their paired syllables."""
        match = self.match
        latest = 0.0
        for index, group in groupby(match.trusted_pairs(), key=lambda pair: match.word_of(pair[0])):
            pairs = list(group)
            first, stop = match.first_syllables[index : index + 2]
            # A word that spans a gap in the pairs belongs to the side that has more of it.
            sides = [list(side) for _, side in groupby(pairs, key=lambda pair: pair[1] - pair[0])]
            if pairs[-1][1] - pairs[0][1] > stop - first + 2:
                pairs = max(sides, key=lambda side: sum(map(match.similarity_of, side)))
            if sum(map(match.similarity_of, pairs)) < _SURE_SIMILARITY * (stop - first) / 2:
                continue
            if pairs[0][0] == first:
                latest = max(latest, match.heard[pairs[0][1]].start)
            else:
                latest = max(latest, match.heard[pairs[0][1]].start - (pairs[0][0] - first) / self.pace)
            yield 2 * index, latest
            if pairs[-1][0] == stop - 1:
                latest = max(latest, match.heard[pairs[-1][1]].end)
                yield 2 * index + 1, latest

    def _with_room(self, boundaries: Iterable[tuple[int, float]]) -> Iterator[tuple[int, float]]:
        """Leave out the times that would squeeze the few words before them, as when the model has skipped those."""
        position, latest = 0, -inf
        for boundary, time in boundaries:
            syllables = self.match.first_syllables[(boundary + 1) // 2] - position
            if syllables > _AGREEING_SPAN or time - latest >= syllables * _SHORTEST_SYLLABLE_SECONDS:
                position, latest = position + syllables, time
                yield boundary, time

    def _fix(self, boundaries: Iterable[tuple[int, float]]) -> None:
        """Take the times that do not contradict those known so far."""
        known = self._known
        before = list(accumulate(known, lambda kept, time: kept if time is None else time, initial=0.0))
        after = list(accumulate(reversed(known), lambda kept, time: kept if time is None else time, initial=inf))
        for boundary, time in boundaries:
            earliest, latest = before[boundary] or 0.0, after[len(known) - boundary]
            if known[boundary] is None and latest is not None and earliest <= time <= latest:
                known[boundary] = time

    def _estimate_the_rest(self) -> list[TimeSpan]:
        count = len(self._known)
        points = [(boundary, time) for boundary, time in enumerate(self._known) if time is not None]
        opening = 0.0 if self.given else max(self.offset, 0.0)
        opening = min(opening, points[0][1] if points else self.analysis.duration)
        times = [time or 0.0 for time in self._known]
        for (before, start), (after, end) in pairwise([(-1, opening), *points, (count, self.analysis.duration)]):
            if after - before == 1:
                continue
            first, stop = (before + 1) // 2, (after + 1) // 2
            estimates = self._estimate(range(first, stop), start, end, before >= 0, after < count)
            times[before + 1 : after] = [time for span in estimates for time in span][
                before + 1 - 2 * first : after - 2 * first
            ]
        return [
            (round(start, 3), round(max(start, end), 3)) for start, end in zip(times[::2], times[1::2], strict=True)
        ]

    def _estimate(self, indexes: range, start: float, end: float, has_start: bool, has_end: bool) -> list[TimeSpan]:
        """Estimate the times of consecutive words that lie between two times.

        `has_start` and `has_end` say whether those times belong to a word, and not to an end of the recording.
        """
        words = self.spoken[indexes.start : indexes.stop]
        lengths = [len(word.syllables) or _TAG_LENGTH for word in words]
        affinities = [pause_affinity(self.spoken[index].plain, self._ends_turn(index)) for index in indexes]

        def spread(part: slice, start: float, end: float, follows_speech: bool = True) -> list[TimeSpan]:
            runs = (self.speech.runs_within(start, end) if follows_speech else []) or [(start, end)]
            return spread_over_runs(lengths[part], affinities[part], runs, [self._size_of(run) for run in runs])

        needed = sum(lengths) / self.pace
        if end < start:  # The next utterance overlaps, or the recording is over.
            end = start + needed
        is_start_known, is_end_known = (self._known[edge] is not None for edge in (2 * indexes[0], 2 * indexes[-1] + 1))
        if has_start and not is_start_known and len(runs := self.speech.runs_within(start, end)) > 1:
            # The model ends a word early when its last syllable is drawn out before a pause.
            start = runs[1][0] if runs[0][1] - start < _DRAWN_OUT_SECONDS else start
        available = self.speech.between(start, end)
        if available < needed / 4:  # These words were hardly spoken here, so the pauses say nothing about them.
            if has_start and not is_end_known:
                end = min(end, start + needed)
            elif has_end and not is_start_known:
                start = max(start, end - needed)
            return spread(slice(None), start, end, follows_speech=False)
        spare_seconds = _SPARE_SECONDS_IN_CUE if is_start_known and is_end_known else _SPARE_SECONDS
        if available < needed + spare_seconds or sum(lengths) > _LEAST_SHARE_TYPED * self.syllables_between(start, end):
            return spread(slice(None), start, end)

        # Some of the speech has no text. The words stay with their neighbours, and most often the end is missing.
        split = self._place_of_omission(indexes, affinities, has_start, has_end)
        leading_end = self.speech.time_at(self.speech.elapsed(start) + sum(lengths[:split]) / self.pace)
        trailing_start = self.speech.time_at(self.speech.elapsed(end) - sum(lengths[split:]) / self.pace)
        return spread(slice(split), start, leading_end) + spread(slice(split, None), trailing_start, end)

    def _size_of(self, span: TimeSpan) -> float:
        """Estimate the syllables in a run of speech, or in a part of one, from its length and its peaks."""
        speech, seconds = self.analysis.speech, span[1] - span[0]
        if (index := bisect_right(speech, (span[0], inf)) - 1) < 0:
            return 1.0
        peak_rate = self.analysis.syllable_counts[index] / (speech[index][1] - speech[index][0])
        return seconds * (_WEIGHT_OF_PEAKS * peak_rate + (1 - _WEIGHT_OF_PEAKS) * self.pace)

    def _place_of_omission(self, indexes: range, affinities: Sequence[float], has_start: bool, has_end: bool) -> int:
        """Return how many of the words come before the speech that has no text."""
        lowest = int(self._known[2 * indexes[0]] is not None)
        highest = len(indexes) - (self._known[2 * indexes[-1] + 1] is not None)
        if not has_end or 2 * indexes[0] in self.given:
            return highest
        if not has_start:
            return 0
        return max(range(highest, lowest - 1, -1), key=lambda split: affinities[split - 1] if split else 1.5)

    def _ends_turn(self, index: int) -> bool:
        word, utterances = self.spoken[index], self.transcript.utterances
        following = self.spoken[min(index + 1, len(self.spoken) - 1)]
        return utterances[word.utterance].speaker != utterances[following.utterance].speaker


def _timed_syllables(word: HeardWord, index: int, language: str) -> list[HeardSyllable]:
    syllables = syllables_of(word.text, language)
    step = (word.end - word.start) / max(len(syllables), 1)
    return [
        HeardSyllable(text, word.start + step * number, word.start + step * (number + 1), index)
        for number, text in enumerate(syllables)
    ]
