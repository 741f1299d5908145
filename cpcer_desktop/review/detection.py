"""Define what a detector is given, what it yields and how it is described in the registry."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.corrected_transcript import CorrectedTranscript
from cpcer_desktop.review.findings import Severity, TextRange
from cpcer_desktop.review.guideline import Guideline, Violation
from cpcer_desktop.review.personal_data import PersonalDataPart, find_in_utterances, mask_long_numbers, mask_spans
from cpcer_desktop.review.recording_times import AnalyzedRecording, ScoreTimes
from cpcer_desktop.review.verdicts import Verdict
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.transcript import Transcript, Utterance

if TYPE_CHECKING:
    from cpcer_desktop.audio.passages import Passages
    from cpcer_desktop.audio.word_times import WordAlignment


class Detection(NamedTuple):
    """What a check has found. The finding's id, words, line, speaker and times are worked out from `place`.

    `place` is empty for a gap or for a fault of the whole turn, and `None` only if the transcript has no utterance.
    `seconds`, `severity` and `text` override the utterance's times, the detector's severity and the words at `place`.
    `turn` is a turn that the transcript's utterances leave out. It gives the line, the speaker and the times.
    """

    place: TextRange | None
    message: Message
    suggestion: str | None = None
    suggested_speaker: str | None = None
    seconds: tuple[float, float] | None = None
    severity: Severity | None = None
    rank: int | None = None
    text: str | None = None
    turn: Utterance | None = None

    def words(self, utterances: Sequence[Utterance]) -> str:
        """Return the words that the finding quotes."""
        if self.text is not None or self.place is None:
            return self.text or ""
        return utterances[self.place.utterance].text[self.place.start : self.place.end]


@dataclass(frozen=True)
class DetectorContext:
    """All that a detector may look at. `transcript` is the hypothesis, and `analysis` is `None` without a reference."""

    transcript: Transcript
    settings: Settings
    analysis: Analysis | None = None
    lists_every_number: bool = False
    guideline: Guideline | None = None
    recording: AnalyzedRecording | None = None
    corrected: CorrectedTranscript | None = None
    """Where `transcript` comes from, if an inspector has corrected it."""
    lists_unscored: bool = False

    @property
    def runs_checks(self) -> bool:
        """Return whether the transcript is checked on its own. Scoring against a reference stays quiet and quick."""
        return self.analysis is None or self.guideline is not None

    @cached_property
    def word_times(self) -> "WordAlignment | None":
        """Return the times of the transcript's words, if it has a recording and no reference."""
        return self.recording.align(self.transcript) if self.recording and self.analysis is None else None

    @cached_property
    def passages(self) -> "Passages | None":
        """Return where the transcript and its recording part, under the same conditions as `word_times`."""
        if self.word_times is None:
            return None
        from cpcer_desktop.audio.passages import Passages

        return Passages(self.word_times)

    @cached_property
    def score_times(self) -> ScoreTimes | None:
        """Return the times of the score's points, if there is a score and a recording."""
        if self.recording is None or self.analysis is None:
            return None
        # The pauses cannot tell which part of the recording an excerpt is.
        if self.analysis.score.excerpt and not self.recording.analysis.is_fully_heard:
            return None
        return ScoreTimes(self.analysis.score, self.recording)

    @cached_property
    def personal_data(self) -> list[list[PersonalDataPart]]:
        return find_in_utterances(self.transcript.utterances)

    @cached_property
    def violations(self) -> list[Violation]:
        """Return where the transcript breaks the chosen guideline, or else the general one."""
        # This is imported late, since loading the checks takes longer than scoring a pair, which needs none of them.
        from cpcer_desktop.review.guideline_checks import find_violations

        guideline = self.guideline or Guideline()
        return find_violations(self.transcript, guideline, self.settings.dual_order, self.personal_data)

    @cached_property
    def masked_texts(self) -> list[str]:
        """Return each utterance's text with its personal data and long numbers masked. The offsets stay the same."""
        texts = [utterance.text for utterance in self.transcript.utterances]
        for _, index, start, end in chain.from_iterable(self.personal_data):
            texts[index] = mask_spans(texts[index], [(start, end)])
        return list(map(mask_long_numbers, texts))


Found = TypeVar("Found", covariant=True)


class Detector(NamedTuple, Generic[Found]):
    """One source of findings, with all that the review list and the reports need to know about them.

    `verdicts` are those that a reviewer may give them. If the detector `is_private`, their words are secret, and no id
    or report may give them away. If its findings `can_be_equated`, their two wordings may be added to the equivalents.
    """

    kind: str
    label: Message
    find: Callable[[DetectorContext], Iterable[Found]]
    severity: Severity = "warning"
    verdicts: tuple[Verdict, ...] = ("wrong", "accept", "hold")
    is_private: bool = False
    can_be_equated: bool = False
