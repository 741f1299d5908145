"""Score a transcript that has no reference against the inspector's corrections of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.corrected_transcript import CorrectedTranscript
from cpcer_desktop.review.draft import Change, Draft, Line
from cpcer_desktop.review.masked_words import hides_words, is_only_masking, unmasked_draft, unmasked_text
from cpcer_desktop.review.masking import mask_except_tags
from cpcer_desktop.review.proofreading import TimedWord, Timeline, TimeSpan, heard_parts
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.problems import Notice, first_few
from cpcer_desktop.scoring.result import Metrics, Score
from cpcer_desktop.scoring.scorer import Scorer
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.tokens import Normalizer, TokenizedTranscript
from cpcer_desktop.scoring.transcript import Transcript

if TYPE_CHECKING:
    from cpcer_desktop.audio.word_times import WordAlignment


class ListedChange(NamedTuple):
    """A correction for a report: its time in the recording, its line in the delivered file, and its corrected line."""

    change: Change
    seconds: float | None
    line: int
    context: str
    is_masking: bool = False


class ProofreadText:
    """A delivered transcript with its corrections. Each part is computed on first use."""

    def __init__(
        self,
        delivered: Transcript,
        edits: Sequence[Line],
        settings: Settings,
        scorer: Scorer,
        masking_tags: Sequence[str] = (),
    ) -> None:
        self._masking_tags = masking_tags
        self.delivered, self._edits, self._scorer = delivered, edits, scorer
        # Both texts are one file with one set of times, so the options for matching two files do not apply.
        self._settings = replace(settings, excerpt=False, by_utterance=False, timed=False)
        self._timeline: tuple[WordAlignment | None, Timeline] | None = None

    @cached_property
    def draft(self) -> Draft:
        return Draft.of(self.delivered, self._edits)

    @cached_property
    def corrected(self) -> CorrectedTranscript:
        return CorrectedTranscript(self.draft)

    @property
    def masked_places(self) -> int:
        """The number of corrections that put a mask over delivered words."""
        return sum(hides_words(change, self._masking_tags) for change in self.draft.changes) if self._edits else 0

    @property
    def transcript(self) -> Transcript:
        """The corrected transcript, which the checks run on."""
        return self.corrected.transcript if self._edits else self.delivered

    @cached_property
    def score(self) -> Score:
        """The ordinary score of the delivered text against the corrected one, in the order of the editor."""
        draft = unmasked_draft(self.draft, self._masking_tags)
        corrected = self.transcript if draft is self.draft else CorrectedTranscript(draft).transcript
        return self._scorer.score(self._as_reference(corrected), _without_ids(self.delivered), self._settings)

    def _as_reference(self, corrected: Transcript) -> Transcript:
        """Return corrected text as it is scored. A delivery that names no speaker cannot have named a wrong one."""
        if corrected.speakers and not self.delivered.speakers:
            unnamed = tuple(utterance._replace(speaker=None) for utterance in corrected.utterances)
            corrected = replace(corrected, utterances=unnamed)
        return _without_ids(corrected)

    @cached_property
    def whole(self) -> Metrics:
        if self._edits:
            return Metrics(self.score.plain, self.score.cp)
        counts = Counts(len(TokenizedTranscript(self.delivered.utterances, Normalizer(self._settings)).joined))
        return Metrics(counts, counts)

    def timeline(self, alignment: "WordAlignment | None") -> Timeline:
        """Return the draft's word times, from an alignment of `transcript`. Without one, there are none."""
        if self._timeline is None or self._timeline[0] is not alignment:
            words = []
            for word in alignment.words if alignment else ():
                line, offset = self.corrected.position(word.utterance, word.offset)
                words.append(TimedWord(line, offset, offset + len(word.text), word.start, word.end))
            self._timeline = alignment, Timeline(self.draft, words, alignment.offset if alignment else 0.0)
        return self._timeline[1]

    def heard(self, timeline: Timeline, spans: Sequence[TimeSpan]) -> Metrics:
        """Return the counts of the words that were played."""
        corrected, delivered = heard_parts(timeline, spans) if spans else ([], [])
        if not corrected:
            return Metrics()
        corrected = [
            right._replace(text=unmasked_text(typed.text, right.text, self._masking_tags))
            for right, typed in zip(corrected, delivered, strict=True)
        ]
        reference = self._as_reference(Transcript(tuple(corrected)))
        score = Scorer().score(reference, Transcript(tuple(delivered)), self._settings)
        return Metrics(score.plain, score.cp)

    def listed_changes(self, timeline: Timeline) -> tuple[ListedChange, ...]:
        draft, listed = self.draft, []
        for change in draft.changes:
            line = draft.lines[change.line]
            source = draft.source(line)
            seconds = timeline.time_at(draft, change.position)
            if seconds is None and (given := source.start if line.time is None else line.time) is not None:
                seconds = given + timeline.clock_offset
            typed = mask_except_tags(change.typed) if hides_words(change, self._masking_tags) else change.typed
            number, is_masking = source.line_at(change.delivered_span[0]), is_only_masking(change, self._masking_tags)
            listed.append(ListedChange(change._replace(typed=typed), seconds, number, line.text, is_masking))
        return tuple(listed)

    def notices(self) -> Iterator[Notice]:
        if self._edits and (misplaced := self.draft.misplaced):
            text = Message(
                "Corrected lines that the transcript no longer has are kept aside and not counted ({count:,}): {lines}",
                count=len(misplaced),
                lines=first_few([line.text[:30] for line in misplaced]),
            )
            yield Notice("corrections_unmatched", text)


def _without_ids(transcript: Transcript) -> Transcript:
    """Drop the ids of a list's entries, which would pair and reorder them, though a split turn has its id twice."""
    if not any(utterance.id for utterance in transcript.utterances):
        return transcript
    return replace(transcript, utterances=tuple(utterance._replace(id=None) for utterance in transcript.utterances))
