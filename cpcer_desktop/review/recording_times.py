"""Give the places of a transcript or a score their times from the analysis of the recording."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from cpcer_desktop.review.timeline import (
    SyncPoint,
    TimeBasis,
    find_letter_position,
    locate_sync_point,
    sync_point_among,
)
from cpcer_desktop.review.written_text import LetterIndex, text_maps
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.timing import TimeRange
from cpcer_desktop.scoring.transcript import Transcript

if TYPE_CHECKING:
    from cpcer_desktop.audio.analysis import RecordingAnalysis
    from cpcer_desktop.audio.word_times import WordAlignment


@dataclass(frozen=True)
class AnalyzedRecording:
    """A recording's analysis, with what the user has said about its times."""

    analysis: "RecordingAnalysis"
    sync_points: tuple[SyncPoint, ...] = ()
    offset: float = 0.0

    def align(self, transcript: Transcript) -> "WordAlignment":
        """Return the times of a transcript's words."""
        places = []
        if self.sync_points and transcript.utterances:
            letters, starts = _letters_of(transcript)
            for sync_point in self.sync_points if letters.text else ():
                position = letters.offsets[min(find_letter_position(letters.text, sync_point), len(letters.text) - 1)]
                utterance = bisect_right(starts, position) - 1
                places.append((utterance, position - starts[utterance]))
        return self.align_at(transcript, places)

    def align_at(self, transcript: Transcript, places: Sequence[tuple[int, int]]) -> "WordAlignment":
        """Return the times of a transcript's words, given the utterance and the offset of each sync point."""
        # This loads numpy, which scoring does without.
        from cpcer_desktop.audio.word_times import FixedTime, WordAlignment

        fixed = [FixedTime(*place, point.seconds) for place, point in zip(places, self.sync_points, strict=False)]
        return WordAlignment(transcript, self.analysis, fixed, self.offset)


def sync_point_in(transcript: Transcript, utterance: int, offset: int, seconds: float) -> SyncPoint:
    """Return a sync point that ties a place in a transcript without a reference to a time in the recording."""
    letters, starts = _letters_of(transcript)
    return sync_point_among(letters.text, letters.before(starts[utterance] + offset), seconds, axis=1)


def time_basis(alignment: "WordAlignment") -> TimeBasis:
    """Return the basis of the times that come from this alignment."""
    return "estimate" if alignment.method == "pauses" else "recording"


def _letters_of(transcript: Transcript) -> tuple[LetterIndex, list[int]]:
    """Return the letters of the utterances, one on each line, and where each utterance starts in that text."""
    texts = [utterance.text for utterance in transcript.utterances]
    return LetterIndex("\n".join(texts)), [0, *accumulate(len(text) + 1 for text in texts[:-1])]


class ScoreTimes:
    """The times of the points of a score's alignment. One side is aligned with the sound: a timed one, if any."""

    def __init__(self, score: Score, recording: AnalyzedRecording) -> None:
        sides = text_maps(score)
        transcripts = [Transcript(tuple(side.utterances)) for side in sides]
        self._axis = max((0, 1), key=lambda axis: (bool(sides[axis].stream), transcripts[axis].is_timed))
        self._side = sides[self._axis]
        points = [locate_sync_point(score, point) for point in recording.sync_points] if self._side.stream else []
        places = [self._place_of(point[self._axis]) for point in points]
        self._alignment = recording.align_at(transcripts[self._axis], places)
        self.basis = time_basis(self._alignment)

    def time_at(self, point: Point) -> float:
        """Return when the token that follows a point begins."""
        token = point[self._axis]
        return self._span_of_token(token)[token >= len(self._side.stream)]

    def span_between(self, start: Point, end: Point) -> TimeRange:
        """Return when the tokens between two points were said. If this side has none, that is the gap there."""
        first, stop = start[self._axis], end[self._axis]
        if first < stop:
            opening = self._span_of_token(first)[0]
            return opening, max(opening, self._span_of_token(stop - 1)[1])
        closing = self.time_at(end)
        return min(self._span_of_token(first - 1)[1], closing) if first else closing, closing

    def _span_of_token(self, token: int) -> TimeRange:
        if not self._side.stream:
            return 0.0, 0.0
        utterance, offset = self._place_of(token)
        return self._alignment.span_of(utterance, offset, offset + 1) or (0.0, 0.0)

    def _place_of(self, token: int) -> tuple[int, int]:
        token = min(token, len(self._side.stream) - 1)
        utterance = self._side.utterance_index_at(token)
        return utterance, self._side.starts[token] - self._side.utterance_offsets[utterance]
