"""Let the model hear a recording chunk by chunk, in any order."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, chain, islice, pairwise, repeat

import numpy as np

from cpcer_desktop.audio.analysis import HeardChunk, HeardWord, RecordingAnalysis, SpeechClock, TimeSpan, TypedWord
from cpcer_desktop.audio.model_folder import listener_name
from cpcer_desktop.audio.recognizer import EncodedSound, Recognizer
from cpcer_desktop.audio.syllable_matching import SyllablePair, TypedSyllables
from cpcer_desktop.audio.syllables import language_of, ordinary_pace, syllables_of, written_words
from cpcer_desktop.audio.voice_activity import SampleSource
from cpcer_desktop.scoring.transcript import Transcript

_CHUNKS_AT_ONCE = 6  # Over all workers. Each takes some 50 MB.
_LEAST_SHARE_HEARD = 0.6
_SHORTEST_RETRY_SECONDS = 8
_SHORTEST_SYLLABLE_SECONDS = 0.05
_LONGEST_UNMATCHED_EDGE = 8


def hear(
    recognizer: Recognizer,
    sound: SampleSource,
    analysis: RecordingAnalysis,
    transcript: Transcript,
    start: float = 0.0,
    end: float | None = None,
) -> Iterator[RecordingAnalysis]:
    """Hear the chunks that `analysis.unheard_chunks(start, end)` names, and yield the analysis after each."""
    analysis = analysis.for_listener(listener_name(recognizer.folder, language_of(transcript)))
    listener = Listener(recognizer, sound, analysis, transcript)
    for chunk in listener.hear_all(analysis.unheard_chunks(start, end)):
        analysis = analysis.with_chunks([chunk])
        yield analysis


class Listener:
    """Hears the chunks of one recording, and judges the words of one transcript against them."""

    def __init__(
        self, recognizer: Recognizer, sound: SampleSource, analysis: RecordingAnalysis, transcript: Transcript
    ) -> None:
        self._recognizer, self._sound, self._chunks = recognizer, sound, analysis.chunks
        self._speech, self._audible = SpeechClock(analysis.speech), SpeechClock(analysis.audible)
        self._language = language_of(transcript)
        self._words = [word for word in written_words(transcript, self._language) if word.syllables]
        self._word_ends = list(accumulate(len(word.syllables) for word in self._words))
        self._typed = TypedSyllables([syllable for word in self._words for syllable in word.syllables])
        self._pace = len(self._typed.syllables) / max(self._speech.elapsed(analysis.duration), 1e-9)

    def hear_all(self, indexes: Iterable[int]) -> Iterator[HeardChunk]:
        """Yield the chunks in the order given, using every worker. To stop, close the iterator.

        `indexes` is read only a few chunks ahead, so it may be an iterator that follows the user. The first chunks are
        heard one by one, so that they arrive soon, and the rest in batches, which takes less time in all.
        """
        remaining, workers = iter(indexes), self._recognizer.workers
        with ThreadPoolExecutor(workers) as pool:
            running: deque[Future[list[HeardChunk]]] = deque()
            for size in chain(repeat(1, workers), repeat(_CHUNKS_AT_ONCE // workers)):
                if batch := list(islice(remaining, size)):
                    running.append(pool.submit(self._hear_batch, batch))
                if not running:
                    return
                if len(running) == workers or not batch:
                    yield from running.popleft().result()

    def hear(self, index: int) -> HeardChunk:
        """Hear one chunk."""
        return self._hear_batch([index])[0]

    def _hear_batch(self, indexes: Sequence[int]) -> list[HeardChunk]:
        chunks = {index: HeardChunk(index) for index in indexes}
        spans = {index: self._chunks[index] for index in indexes if self._audible.runs_within(*self._chunks[index])}
        for (index, span), (heard, typed) in zip(spans.items(), self._hear_spans(list(spans.values())), strict=True):
            # Whisper sometimes stops early, skips a sentence or gets caught in a loop. It seldom does so twice.
            if self._is_too_little(heard, span):
                first, second = self._hear_spans(self._halves(*span))
                heard, typed = first[0] + second[0], first[1] + second[1]
            chunks[index] = HeardChunk(index, tuple(heard), tuple(typed))
        return list(chunks.values())

    def _hear_spans(self, spans: Sequence[TimeSpan]) -> list[tuple[list[HeardWord], list[TypedWord]]]:
        """Hear the audible sound of each span without its silences, and judge the words that were typed for it."""
        pieces = [self._audible.runs_within(*span) for span in spans]
        sounds = [
            self._recognizer.encode(
                np.concatenate([self._sound.read(*run) for run in runs]), self._speech.between(*span)
            )
            for span, runs in zip(spans, pieces, strict=True)
        ]
        return [
            (self._placed(words, runs), self._judge(sound, self._syllables_of(words), runs[0][0]))
            for runs, sound, words in zip(
                pieces, sounds, self._recognizer.transcribe(sounds, self._language), strict=True
            )
        ]

    def _syllables_of(self, words: Iterable[HeardWord]) -> list[str]:
        return [syllable for word in words for syllable in syllables_of(word.text, self._language)]

    def _is_too_little(self, heard: Sequence[HeardWord], span: TimeSpan) -> bool:
        seconds = self._speech.between(*span)
        expected = ordinary_pace(self._language) * seconds
        return seconds > _SHORTEST_RETRY_SECONDS and len(self._syllables_of(heard)) < _LEAST_SHARE_HEARD * expected

    def _halves(self, start: float, end: float) -> tuple[TimeSpan, TimeSpan]:
        """Split a span at the pause that is nearest to the middle of its speech."""
        middle = self._speech.time_at((self._speech.elapsed(start) + self._speech.elapsed(end)) / 2)
        pauses = [(before[1] + after[0]) / 2 for before, after in pairwise(self._speech.runs_within(start, end))]
        cut = min(pauses, key=lambda pause: abs(pause - middle), default=middle)
        return (start, cut), (cut, end)

    def _placed(self, words: Sequence[HeardWord], pieces: Sequence[TimeSpan]) -> list[HeardWord]:
        """Move words from the time of the joined pieces to that of the recording, and out of the pauses.

        Whisper hands a pause, and often the syllable before it, to the word that follows.
        """
        clock = SpeechClock(pieces)
        origin = clock.elapsed(pieces[0][0])
        placed: list[HeardWord] = []
        for word in words:
            start, end = (min(clock.time_at(origin + time), pieces[-1][1]) for time in (word.start, word.end))
            if runs := self._speech.runs_within(start, end):
                shortest = _SHORTEST_SYLLABLE_SECONDS * len(syllables_of(word.text, self._language))
                long_runs = [run for run in runs if run[1] - run[0] >= shortest]
                chosen = long_runs[-1] if long_runs else max(runs, key=lambda run: run[1] - run[0])
                if placed and chosen != runs[0] and runs[0][0] - placed[-1].end < _SHORTEST_SYLLABLE_SECONDS:
                    placed[-1] = placed[-1]._replace(end=round(runs[0][1], 2))
                start, end = chosen
            placed.append(word._replace(start=round(start, 2), end=round(end, 2)))
        return placed

    def _judge(self, encoded: EncodedSound, heard: Sequence[str], start: float) -> list[TypedWord]:
        """Find the typed words that belong to the heard syllables, and have the model judge them."""
        anchors = self._typed.anchors(heard, self._speech.elapsed(start) * self._pace)
        if not anchors and len(self._chunks) > 1:
            return []
        pairs = self._typed.complete(heard, anchors)
        # A stray pair at the chunk's edge may lie anywhere in the text.
        pairs = [pair for pair in pairs if not anchors or _is_near(pair, anchors[0], anchors[-1])]
        if not pairs:
            return []
        before, after = pairs[0][1], len(heard) - 1 - pairs[-1][1]
        first = pairs[0][0] - (before if before <= _LONGEST_UNMATCHED_EDGE else 0)
        last = pairs[-1][0] + (after if after <= _LONGEST_UNMATCHED_EDGE else 0)
        words = self._words[bisect_right(self._word_ends, first) : bisect_left(self._word_ends, last + 1) + 1]
        return self._recognizer.judge(encoded, [word.plain for word in words], self._language)


def _is_near(pair: SyllablePair, first: SyllablePair, last: SyllablePair) -> bool:
    """Return whether a pair lies between two anchors, or outside them about as far in the text as in the sound."""
    nearest = first if pair < first else last if pair > last else pair
    return abs(pair[0] - nearest[0]) <= abs(pair[1] - nearest[1]) + _LONGEST_UNMATCHED_EDGE
