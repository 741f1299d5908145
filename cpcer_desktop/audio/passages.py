"""Find the long passages in which a transcript and its recording part: speech without text, and text without speech.

Where the model has listened, these are the gaps between the stretches that it heard as typed. Elsewhere, they follow
from the amount of speech and of text.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from cpcer_desktop.audio.analysis import SpeechClock
from cpcer_desktop.audio.word_times import HeardSyllable, WordAlignment

# A shorter omission is a suspect word, unless pauses draw it out.
_LEAST_UNTYPED_SYLLABLES = 16
_LEAST_UNTYPED_SECONDS = 2.0
_DRAWN_OUT_SECONDS = 8.0
_REPEATED_PHRASE_SECONDS = 3.0
_FEWEST_WORDS_BETWEEN = 20
_LEAST_UNCOVERED_SECONDS = 4.0
_HEARD_PER_TYPED = 1.6
_LEAST_UNSPOKEN_SYLLABLES = 25
_LEAST_REPLACED_SYLLABLES = 40
_CONFIDENT_SURPRISE = 0.5
_SHARE_OF_TIME_NEEDED = 0.45
_LEAST_SHARE_AGREEING = 0.08
_LEAST_SHARE_SIMILAR = 0.3
_SPEECH_MARGIN = 0.3


class MissingSpeech(NamedTuple):
    """Speech that has no text. It belongs before the spoken word with the index `before_word`, which may be the end.

    Unless it `is_located`, only the amount of text shows that something is missing, and not where.
    """

    start: float
    end: float
    speech_seconds: float
    before_word: int
    is_located: bool = True


class UnspokenText(NamedTuple):
    """The spoken words with these indexes are not in the recording. `is_everything` suggests another recording."""

    words: range
    is_everything: bool = False


class _Gap(NamedTuple):
    """What lies between two stretches that were heard as typed. `heard` has only syllables that lie in speech."""

    typed: range
    heard: list[HeardSyllable]
    start: float
    end: float


class Passages:
    """The passages of one alignment. Each list is in the order of speaking."""

    def __init__(self, alignment: WordAlignment) -> None:
        self.alignment, self._match, self._speech = alignment, alignment.match, alignment.speech
        analysis = alignment.analysis
        chunks = analysis.chunks
        self._unheard = SpeechClock([chunks[index] for index in analysis.unheard_chunks()])

    @cached_property
    def missing_speech(self) -> list[MissingSpeech]:
        uncovered = list(self._uncovered_speech())
        untyped: list[MissingSpeech] = []
        for passage in self._untyped_speech():
            if any(other.start < passage.end and passage.start < other.end for other in uncovered):
                continue
            # A phrase that the speaker repeats may match the text in the middle of an omission.
            if untyped and (passage.start - untyped[-1].end < _REPEATED_PHRASE_SECONDS or self._is_another_recording()):
                seconds = untyped[-1].speech_seconds + passage.speech_seconds
                untyped[-1] = untyped[-1]._replace(end=passage.end, speech_seconds=seconds)
            else:
                untyped.append(passage)
        return sorted(uncovered + untyped)

    @cached_property
    def unspoken_text(self) -> list[UnspokenText]:
        if self._is_another_recording():
            return [UnspokenText(range(len(self.alignment.spoken)), is_everything=True)]
        merged: list[range] = []
        for words in sorted([*self._unheard_text(), *self._crowded_text()], key=lambda words: words.start):
            if merged and words.start - merged[-1].stop < _FEWEST_WORDS_BETWEEN:
                merged[-1] = range(merged[-1].start, max(words.stop, merged[-1].stop))
            else:
                merged.append(words)
        return [UnspokenText(words) for words in merged]

    @cached_property
    def _gaps(self) -> list[_Gap]:
        typed, heard = self._match.typed, self._match.heard
        gaps = []
        for before, after in pairwise([(-1, -1), *self._match.agreeing_pairs, (len(typed), len(heard))]):
            if max(after[0] - before[0], after[1] - before[1]) > _LEAST_UNTYPED_SYLLABLES / 2:
                start = heard[before[1]].end if before[1] >= 0 else 0.0
                end = heard[after[1]].start if after[1] < len(heard) else self.alignment.analysis.duration
                spoken = list(filter(self._is_in_speech, heard[before[1] + 1 : after[1]]))
                gaps.append(_Gap(range(before[0] + 1, after[0]), spoken, start, end))
        return gaps

    def _is_in_speech(self, syllable: HeardSyllable) -> bool:
        """The model also writes words for music and noise."""
        return bool(self._speech.runs_within(syllable.start - _SPEECH_MARGIN, syllable.end + _SPEECH_MARGIN))

    def _is_heard(self, start: float, end: float) -> bool:
        return not self._unheard.runs_within(start, max(end, start + 0.01))

    def _is_replaced(self, gap: _Gap) -> bool:
        """Return whether the model is sure of a long passage, and the text there is something else."""
        if min(len(gap.typed), len(gap.heard)) < _LEAST_REPLACED_SYLLABLES or not self._is_heard(gap.start, gap.end):
            return False
        surprise = sum(self._match.heard_words[index].surprise for index in {syllable.word for syllable in gap.heard})
        return surprise < _CONFIDENT_SURPRISE * len(gap.heard)

    def _untyped_speech(self) -> Iterator[MissingSpeech]:
        """Yield what the model heard beyond the text."""
        for gap in self._gaps:
            if not gap.heard:
                continue
            start, end = gap.heard[0].start, gap.heard[-1].end
            seconds = self._speech.between(start, end)
            least_syllables = _LEAST_UNTYPED_SYLLABLES / (2 if end - start >= _DRAWN_OUT_SECONDS else 1)
            is_omitted = (
                len(gap.heard) >= _HEARD_PER_TYPED * len(gap.typed) + least_syllables
                and seconds >= len(gap.typed) / self.alignment.pace + _LEAST_UNTYPED_SECONDS
            )
            if is_omitted or self._is_replaced(gap):
                before_word = self._word_after_longest_break(gap) if is_omitted else self._words_of(gap.typed).start
                yield MissingSpeech(start, end, seconds, before_word)

    def _word_after_longest_break(self, gap: _Gap) -> int:
        times = self.alignment.times

        def speech_before(index: int) -> float:
            start = times[index - 1][1] if index else 0.0
            return self._speech.between(start, times[index][0] if index < len(times) else gap.end)

        first = self._match.word_of(gap.typed.start - 1) if gap.typed.start else 0
        return max(range(first, min(self._match.word_of(gap.typed.stop) + 1, len(times)) + 1), key=speech_before)

    def _uncovered_speech(self) -> Iterator[MissingSpeech]:
        """Yield the speech that no word's time covers, where the model has not listened."""
        times, duration = self.alignment.times, self.alignment.analysis.duration
        covered_to = 0.0
        for (start, end), index in sorted(zip([*times, (duration, duration)], range(len(times) + 1), strict=True)):
            if start - covered_to >= _LEAST_UNCOVERED_SECONDS and not self._is_heard(covered_to, start):
                seconds = self._speech.between(covered_to, start)
                if seconds >= _LEAST_UNCOVERED_SECONDS:
                    runs = self._speech.runs_within(covered_to, start)
                    neighbours = [edge for edge in (2 * index - 1, 2 * index) if 0 <= edge < 2 * len(times)]
                    is_located = all(edge in self.alignment.given for edge in neighbours)
                    yield MissingSpeech(runs[0][0], runs[-1][1], seconds, index, is_located)
            covered_to = max(covered_to, end)

    def _is_another_recording(self) -> bool:
        typed, analysis = len(self._match.typed), self.alignment.analysis
        if typed < _LEAST_UNSPOKEN_SYLLABLES:
            return False
        if analysis.is_fully_heard:
            shorter = max(min(typed, len(self._match.heard)), _LEAST_UNSPOKEN_SYLLABLES)
            # Unclear speech agrees nowhere for long, but it still resembles its text.
            is_unlike = len(self._match.similar_pairs) < _LEAST_SHARE_SIMILAR * shorter
            return is_unlike and len(self._match.agreeing_pairs) < _LEAST_SHARE_AGREEING * shorter
        needed = typed / self.alignment.pace
        return (
            not self._match.agreeing_pairs
            and self._speech.elapsed(analysis.duration) < needed * _SHARE_OF_TIME_NEEDED / 2
        )

    def _unheard_text(self) -> Iterator[range]:
        """Yield the text that the model did not hear, unless it may only have failed to understand the speech."""
        for gap in self._gaps:
            if self._is_heard(gap.start, gap.end):
                spoken = max(len(gap.heard), self.alignment.syllables_between(gap.start, gap.end))
                if len(gap.typed) >= _HEARD_PER_TYPED * spoken + _LEAST_UNSPOKEN_SYLLABLES or self._is_replaced(gap):
                    yield self._words_of(gap.typed)

    def _crowded_text(self) -> Iterator[range]:
        """Yield the text that has far too little sound, where the model has not listened."""
        alignment = self.alignment
        # Speech under music may not count as speech, so any sound will do where the transcript names the time.
        clock = SpeechClock(alignment.analysis.audible) if alignment.given else self._speech
        seconds = [0.0, *accumulate(max(clock.between(*span), 0.0) for span in alignment.times)]
        syllables = self._match.first_syllables
        last_moment = alignment.analysis.duration - 0.01

        def is_crowded(index: int) -> bool:
            first, stop = max(index - 2, 0), min(index + 3, len(alignment.times))
            needed = (syllables[stop] - syllables[first]) / alignment.pace
            start, end = alignment.times[index]
            is_heard = self._is_heard(min(start, last_moment), end)
            return not is_heard and seconds[stop] - seconds[first] < needed * _SHARE_OF_TIME_NEEDED

        for crowded, group in groupby(range(len(alignment.times)), key=is_crowded):
            indexes = list(group)
            if crowded and syllables[indexes[-1] + 1] - syllables[indexes[0]] >= _LEAST_UNSPOKEN_SYLLABLES:
                yield range(indexes[0], indexes[-1] + 1)

    def _words_of(self, syllables: Sequence[int]) -> range:
        """Return the words that lie wholly within these typed syllables, or at least one word."""
        first_syllables = self._match.first_syllables
        first = bisect_right(first_syllables, syllables[0] - 1)
        stop = max(self._match.word_of(syllables[-1] + 1), first + 1)
        return range(min(first, len(first_syllables) - 2), min(stop, len(first_syllables) - 1))
