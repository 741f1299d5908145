"""Define `Finding`, which is anything in a transcript that is listed for a reviewer to judge."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.categories import Category, categorize
from cpcer_desktop.review.differences import WordChange, shortened
from cpcer_desktop.review.timeline import TimeBasis
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.result import SpeakerPair
from cpcer_desktop.scoring.tokens import Span

Severity = Literal["error", "warning", "hint"]
"""An error fails its file, a warning does so only if the rules name its kind, and a hint never does."""

SEVERITY_NAMES: dict[Severity, Message] = {
    "error": Message("Error"),
    "warning": Message("Warning"),
    "hint": Message("Hint"),
}
FindingFlag = Literal["number", "term"]


class TextRange(NamedTuple):
    """The characters `start:end` of the text of `transcript.utterances[utterance]`."""

    utterance: int
    start: int
    end: int


class Finding(NamedTuple):
    """One place in the inspected transcript, the hypothesis, that needs a look.

    `span` is its place on the joined alignment, and orders the review list. Without a score it counts the transcript's
    characters instead. `change` is what equal findings share. `neighbours` are digests of each side's letters round it,
    and `context` tells it from the same finding in another copy of its line.

    A finding that comes from comparing two transcripts has a counterpart: the reference's words, line and speaker, the
    `tokens` that each side quotes and the `edit_count`. A side without words has the line and speaker of the place
    where they would stand.

    A finding that comes from a check has a `place` and a `message`. Its `suggestion` would replace the text there,
    and its `excerpt` quotes the words round it, with personal data masked.
    """

    id: str
    kind: str
    severity: Severity
    hypothesis: str
    hypothesis_line: int | None
    hypothesis_speaker: str | None
    start: float | None
    end: float | None
    time_basis: TimeBasis | None
    span: tuple[Point, Point]
    change: WordChange
    neighbours: tuple[str, ...]
    context: str
    tokens: tuple[Span, Span] = (0, 0), (0, 0)
    reference: str = ""
    reference_line: int | None = None
    reference_speaker: str | None = None
    edit_count: int = 0
    flags: tuple[FindingFlag, ...] = ()
    place: TextRange | None = None
    message: Message | None = None
    excerpt: str = ""
    suggestion: str | None = None
    suggested_speaker: str | None = None
    rank: int | None = None
    text_spans: tuple[Span, Span] | None = None
    """Where an unscored difference stands in each side's text, since its signs have no tokens."""
    hidden_category: Category | None = None
    """The category that the words had before they were masked or removed."""

    @property
    def category(self) -> Category | None:
        """Return the category that the shape of a difference suggests. The finding of a check has none."""
        if self.hidden_category or not self.has_counterpart:
            return self.hidden_category
        return "speaker" if self.kind == "speaker" else categorize(self.hypothesis, self.reference)

    @property
    def has_counterpart(self) -> bool:
        """Return whether this is a difference from the reference, as opposed to the finding of a check."""
        return self.message is None

    @property
    def shown(self) -> WordChange:
        """Return both sides' words for display, with a long passage shortened."""
        return shortened(self.reference), shortened(self.hypothesis)

    def spoken_by(self, speakers: Sequence[SpeakerPair]) -> str | None:
        """Return the speaker, by their name in the reference.

        Words that only the hypothesis has belong to their own speaker, not to a neighbour's.
        """
        hyp_speaker = self.hypothesis_speaker
        if self.reference or not hyp_speaker:
            return self.reference_speaker
        mapped = next((pair.reference for pair in speakers if pair.hypothesis == hyp_speaker), None)
        return hyp_speaker if mapped is None else mapped

    def has_wrong_speaker(self, speakers: Sequence[SpeakerPair]) -> bool:
        """Return whether the words are given to the wrong speaker.

        Misheard words make no speaker finding of their own, but a verdict on them settles their speaker too.
        """
        names = self.reference_speaker, self.hypothesis_speaker
        is_word_for_word = (
            all(names) and self.kind == "text" and len(self.reference.split()) == len(self.hypothesis.split())
        )
        is_foreign = is_word_for_word and all((pair.reference, pair.hypothesis) != names for pair in speakers)
        return self.kind == "speaker" or is_foreign

    @property
    def equality_key(self) -> tuple[str | None, ...]:
        """Return a key that is equal for findings that can take one verdict together."""
        speakers = (self.reference_speaker, self.hypothesis_speaker) if self.kind == "speaker" else ()
        return self.kind, *self.change, *speakers
