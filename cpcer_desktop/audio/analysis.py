"""What is known of a recording, as a value that can be pickled and stored. All times are seconds in the recording."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from cpcer_desktop.i18n import Message

TimeSpan = tuple[float, float]


class HeardWord(NamedTuple):
    """A word that the model heard. `surprise` is the negative log probability of the word."""

    text: str
    start: float
    end: float
    surprise: float


class TypedWord(NamedTuple):
    """A word of the transcript, as the model judged it against the sound.

    `surprise` is the negative log probability of the whole word, and `peak_surprise` that of its least likely token.
    """

    text: str
    surprise: float
    peak_surprise: float


@dataclass(frozen=True)
class HeardChunk:
    """What the model heard in one chunk, and what it made of the words that were typed for that chunk at the time."""

    index: int
    words: tuple[HeardWord, ...] = ()
    typed: tuple[TypedWord, ...] = ()


@dataclass(frozen=True)
class RecordingAnalysis:
    """A recording's speech, and what the model has heard of it so far. Editing the transcript does not change it.

    `speech` has the runs of speech, and `syllable_counts` a rough count of each run's syllables.
    `audible` has everything that is not silence, music included, with a margin.
    `cuts` divide the recording into chunks that the model hears one at a time. `heard` is sorted by chunk, and
    `listener` names the model and the language that it came from. `fingerprint` identifies the recording's file.
    A `problem` says that the recording is damaged or, if there is no duration, why it cannot be read.
    """

    duration: float
    speech: tuple[TimeSpan, ...] = ()
    syllable_counts: tuple[int, ...] = ()
    audible: tuple[TimeSpan, ...] = ()
    cuts: tuple[float, ...] = ()
    heard: tuple[HeardChunk, ...] = ()
    listener: str = ""
    file_name: str = ""
    fingerprint: str = ""
    problem: Message | None = None

    @property
    def is_unreadable(self) -> bool:
        return self.problem is not None and not self.duration

    @property
    def chunks(self) -> list[TimeSpan]:
        """The chunks, which cover the whole recording without overlap."""
        return list(pairwise((0.0, *self.cuts, self.duration)))

    @property
    def is_fully_heard(self) -> bool:
        return len(self.heard) > len(self.cuts)

    @property
    def heard_share(self) -> float:
        """The share of the chunks that the model has heard, from 0 to 1."""
        return len(self.heard) / (len(self.cuts) + 1)

    def unheard_chunks(self, start: float = 0.0, end: float | None = None) -> list[int]:
        """Return the indexes of the chunks that the model has yet to hear, from the time `start` on.

        With an `end`, these are the chunks that overlap the span. Without one, the chunks before `start` follow last.
        """
        first, count = bisect_right(self.cuts, start), len(self.cuts) + 1
        order = [*range(first, count), *range(first)] if end is None else range(first, bisect_left(self.cuts, end) + 1)
        heard = {chunk.index for chunk in self.heard}
        return [index for index in order if index not in heard]

    def with_chunks(self, chunks: Iterable[HeardChunk]) -> "RecordingAnalysis":
        """Return the analysis with more chunks heard."""
        by_index = {chunk.index: chunk for chunk in (*self.heard, *chunks)}
        return replace(self, heard=tuple(by_index[index] for index in sorted(by_index)))

    def for_listener(self, listener: str) -> "RecordingAnalysis":
        """Return the analysis without what another model, or the same one in another language, has heard."""
        return self if listener == self.listener else replace(self, heard=(), listener=listener)


class SpeechClock:
    """Converts between the recording's time and speech time, which all but stands still during a pause."""

    # Text that has no speech to go with it still needs times that rise.
    _PACE_IN_PAUSES = 1e-4

    def __init__(self, runs: Sequence[TimeSpan]) -> None:
        self._edges = [0.0, *(time for run in runs for time in run)]
        paces = [self._PACE_IN_PAUSES, 1.0]
        steps = ((end - start) * paces[index % 2] for index, (start, end) in enumerate(pairwise(self._edges)))
        self._elapsed = [0.0, *accumulate(steps)]

    def elapsed(self, time: float) -> float:
        """Return the seconds of speech before `time`."""
        index = max(bisect_right(self._edges, time) - 1, 0)
        return self._elapsed[index] + (time - self._edges[index]) * self._pace(index)

    def between(self, start: float, end: float) -> float:
        """Return the seconds of speech between two times."""
        return self.elapsed(end) - self.elapsed(start)

    def time_at(self, elapsed: float) -> float:
        """Return the time at which this many seconds of speech have passed."""
        index = max(bisect_right(self._elapsed, elapsed) - 1, 0)
        return self._edges[index] + (elapsed - self._elapsed[index]) / self._pace(index)

    def runs_within(self, start: float, end: float) -> list[TimeSpan]:
        """Return the parts of the runs that lie between two times."""
        first = max(bisect_right(self._edges, start) - 1, 0) | 1
        indexes = range(first, min(bisect_left(self._edges, end), len(self._edges) - 1), 2)
        runs = [(max(self._edges[index], start), min(self._edges[index + 1], end)) for index in indexes]
        return [run for run in runs if run[0] < run[1]]

    def _pace(self, index: int) -> float:
        return 1.0 if index % 2 else self._PACE_IN_PAUSES
