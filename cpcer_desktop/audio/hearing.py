"""Let the model hear a recording chunk by chunk, in any order."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, pairwise

import numpy as np

from cpcer_desktop.audio.analysis import HeardChunk, HeardWord, RecordingAnalysis, SpeechClock, TimeSpan, TypedWord
from cpcer_desktop.audio.model_folder import listener_name
from cpcer_desktop.audio.recognizer import EncodedSound, Recognizer
from cpcer_desktop.audio.syllable_matching import TypedSyllables
from cpcer_desktop.audio.syllables import language_of, ordinary_pace, syllables_of, written_words
from cpcer_desktop.audio.voice_activity import SampleSource
from cpcer_desktop.scoring.transcript import Transcript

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

        `indexes` is read only a chunk or two ahead, so it may be an iterator that follows the user.
        """
        with ThreadPoolExecutor(self._recognizer.workers) as pool:
            running: deque[Future[HeardChunk]] = deque()
            try:
                for index in indexes:
                    running.append(pool.submit(self.hear, index))
                    if len(running) > self._recognizer.workers:
                        yield running.popleft().result()
                while running:
                    yield running.popleft().result()
            finally:
                pool.shutdown(cancel_futures=True)

    def hear(self, index: int) -> HeardChunk:
        """Hear one chunk, without its silences."""
        heard, typed = self._hear_pieces(self._audible.runs_within(*self._chunks[index]), may_retry=True)
        return HeardChunk(index, tuple(heard), tuple(typed))

    def _hear_pieces(self, pieces: Sequence[TimeSpan], may_retry: bool) -> tuple[list[HeardWord], list[TypedWord]]:
        if not pieces:
            return [], []
        encoded = self._recognizer.encode(np.concatenate([self._sound.read(*piece) for piece in pieces]))
        start, end = pieces[0][0], pieces[-1][1]
        speech_seconds = self._speech.between(start, end)
        words = self._recognizer.transcribe(encoded, self._language, speech_seconds)
        syllables = [syllable for word in words for syllable in syllables_of(word.text, self._language)]
        # Whisper sometimes stops early, skips a sentence or gets caught in a loop. It seldom does so twice.
        is_too_little = len(syllables) < _LEAST_SHARE_HEARD * ordinary_pace(self._language) * speech_seconds
        if may_retry and is_too_little and speech_seconds > _SHORTEST_RETRY_SECONDS:
            first, second = (self._hear_pieces(half, may_retry=False) for half in self._halves(start, end))
            return first[0] + second[0], first[1] + second[1]
        return self._placed(words, pieces), self._judge(encoded, syllables, start)

    def _halves(self, start: float, end: float) -> tuple[list[TimeSpan], list[TimeSpan]]:
        """Split the audible sound between two times at the pause that is nearest to the middle of its speech."""
        middle = self._speech.time_at((self._speech.elapsed(start) + self._speech.elapsed(end)) / 2)
        runs = self._speech.runs_within(start, end)
        pauses = [(before[1] + after[0]) / 2 for before, after in pairwise(runs)]
        cut = min(pauses, key=lambda pause: abs(pause - middle), default=middle)
        return self._audible.runs_within(start, cut), self._audible.runs_within(cut, end)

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
        if not pairs:
            return []
        before, after = pairs[0][1], len(heard) - 1 - pairs[-1][1]
        first = pairs[0][0] - (before if before <= _LONGEST_UNMATCHED_EDGE else 0)
        last = pairs[-1][0] + (after if after <= _LONGEST_UNMATCHED_EDGE else 0)
        words = self._words[bisect_right(self._word_ends, first) : bisect_left(self._word_ends, last + 1) + 1]
        return self._recognizer.judge(encoded, [word.plain for word in words], self._language)
