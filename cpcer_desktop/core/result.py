"""The result of scoring one pair of transcripts."""

from dataclasses import dataclass, field, replace
from typing import Protocol, Self, TypeVar

from cpcer_desktop.core.alignment import Alignment, Point
from cpcer_desktop.core.counts import Counts, rate_difference
from cpcer_desktop.core.problems import Notice
from cpcer_desktop.core.sentences import Sentences, UtteranceCounts
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.core.timing import DiarizationErrors, Timing
from cpcer_desktop.core.tokens import Stream, Tokenized


@dataclass(frozen=True)
class SpeakerPair:
    """`None` is "no partner". The speaker of unlabelled text is the empty string."""

    reference: str | None
    hypothesis: str | None
    counts: Counts


@dataclass(frozen=True)
class AlignedStreams:
    reference: Stream
    hypothesis: Stream
    alignment: Alignment


@dataclass(frozen=True)
class Evidence:
    """The tokens and alignments behind a score. `by_speaker` runs parallel to `Score.speakers`.

    Where spacing is ignored, each alignment divides the hypothesis into words in its own way, and
    `speakers_hypothesis` has the words of `by_speaker`.
    """

    reference: Tokenized
    hypothesis: Tokenized
    joined: AlignedStreams
    by_speaker: tuple[AlignedStreams, ...]
    speakers_hypothesis: Tokenized | None = None

    @property
    def of_speakers(self) -> "Evidence":
        """The evidence to read `by_speaker` with."""
        return replace(self, hypothesis=self.speakers_hypothesis or self.hypothesis)


@dataclass(frozen=True)
class Coverage:
    """How many of the hypothesis's tokens an excerpt scored."""

    scored: int = 0
    total: int = 0

    @property
    def share(self) -> float | None:
        return self.scored / self.total if self.total else None

    @property
    def is_partial(self) -> bool:
        return self.scored < self.total

    def __add__(self, other: "Coverage") -> "Coverage":
        return Coverage(self.scored + other.scored, self.total + other.total)


@dataclass(frozen=True)
class Stretch:
    """A scored part of the hypothesis: its lines and seconds.

    It begins at `point` of the joined alignment, and after `position` tokens of the uncut hypothesis.
    """

    first_line: int
    last_line: int
    start: float | None
    end: float | None
    point: Point
    position: int = 0


@dataclass(frozen=True)
class Excerpt:
    stretches: tuple[Stretch, ...]
    coverage: Coverage

    @property
    def covered(self) -> float | None:
        return self.coverage.share


class _Addable(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


_T = TypeVar("_T", bound=_Addable)


def _add(first: _T | None, second: _T | None) -> _T | None:
    return second if first is None else first if second is None else first + second


@dataclass(frozen=True)
class Metrics:
    """The counts of one recording, or their sum over many.

    `strict` is without the options that forgive notation or fix the speakers; `uncut` is without an excerpt's cut.
    """

    plain: Counts = field(default_factory=Counts)
    cp: Counts = field(default_factory=Counts)
    strict: "Metrics | None" = None
    tcp: Counts | None = None
    der: DiarizationErrors | None = None
    coverage: Coverage | None = None
    uncut: "Metrics | None" = None
    utterances: UtteranceCounts | None = None

    @property
    def attribution_cost(self) -> float | None:
        return rate_difference(self.cp, self.plain)

    def __add__(self, other: "Metrics") -> "Metrics":
        return Metrics(
            plain=self.plain + other.plain,
            cp=self.cp + other.cp,
            strict=_add(self.strict, other.strict),
            tcp=_add(self.tcp, other.tcp),
            der=_add(self.der, other.der),
            coverage=_add(self.coverage, other.coverage),
            uncut=_add(self.uncut, other.uncut),
            utterances=_add(self.utterances, other.utterances),
        )


@dataclass(frozen=True)
class Score:
    """`plain` is CER or WER and `cp` is cpCER or cpWER, by `settings.unit`."""

    settings: Settings
    plain: Counts
    cp: Counts
    speakers: tuple[SpeakerPair, ...]
    evidence: Evidence = field(repr=False, compare=False)
    notices: tuple[Notice, ...] = ()
    strict: Metrics | None = None
    timing: Timing | None = field(default=None, repr=False)
    excerpt: Excerpt | None = None
    uncut: Metrics | None = None
    sentences: Sentences | None = field(default=None, repr=False)

    @property
    def tcp(self) -> Counts | None:
        return self.timing.tcp if self.timing else None

    @property
    def der(self) -> DiarizationErrors | None:
        return self.timing.der if self.timing else None

    @property
    def metrics(self) -> Metrics:
        return Metrics(
            plain=self.plain,
            cp=self.cp,
            strict=self.strict,
            tcp=self.tcp,
            der=self.der,
            coverage=self.excerpt.coverage if self.excerpt else None,
            uncut=self.uncut,
            utterances=None if self.sentences is None else self.sentences.counts,
        )

    @property
    def attribution_cost(self) -> float | None:
        """The cp rate less the plain rate, as a fraction."""
        return rate_difference(self.cp, self.plain)
