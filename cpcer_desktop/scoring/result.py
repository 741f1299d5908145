"""Define `Score`, the result of scoring one pair of transcripts, and the values that it holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol, Self, TypeVar

from cpcer_desktop.scoring.alignment import Alignment, Point
from cpcer_desktop.scoring.counts import Counts, rate_difference
from cpcer_desktop.scoring.problems import Notice
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.tokens import TokenizedTranscript, TokenStream

DiarizationErrorKind = Literal["missed", "false_alarm", "confusion"]


@dataclass(frozen=True)
class DiarizationErrors:
    """The diarization errors, in seconds.

    `total` is the reference's speech, in which two people talking at once count twice.
    """

    missed: float = 0.0
    false_alarm: float = 0.0
    confusion: float = 0.0
    total: float = 0.0

    @property
    def rate(self) -> float | None:
        """Return DER as a fraction, or `None` for a reference without speech."""
        return (self.missed + self.false_alarm + self.confusion) / self.total if self.total else None

    def __add__(self, other: "DiarizationErrors") -> "DiarizationErrors":
        return DiarizationErrors(
            missed=self.missed + other.missed,
            false_alarm=self.false_alarm + other.false_alarm,
            confusion=self.confusion + other.confusion,
            total=self.total + other.total,
        )


class DiarizationSegment(NamedTuple):
    """An unbroken time range with one kind of diarization error. Different kinds can overlap."""

    kind: DiarizationErrorKind
    start: float
    end: float


class TimingScore(NamedTuple):
    """The results of the timed metrics.

    `tcp` is tcpCER or tcpWER. `errors` is in order of start time, and `speakers` has the (reference, hypothesis) pairs
    that DER mapped.
    """

    tcp: Counts
    der: DiarizationErrors
    errors: tuple[DiarizationSegment, ...]
    speakers: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class UtteranceCounts:
    """The number of utterances that were aligned on their own, and how many of them have an error."""

    count: int = 0
    wrong: int = 0

    @property
    def rate(self) -> float | None:
        return self.wrong / self.count if self.count else None

    def __add__(self, other: "UtteranceCounts") -> "UtteranceCounts":
        return UtteranceCounts(self.count + other.count, self.wrong + other.wrong)


class SentenceScore(NamedTuple):
    """The counts of one sentence of a test set. `span` is its part of the joined alignment."""

    id: str
    counts: Counts
    span: tuple[Point, Point]


@dataclass(frozen=True)
class SentenceScores:
    """The counts of every sentence of a test set, stored as columns of numbers.

    Sentence `k` owns each side's joined tokens from `offsets[k]` to `offsets[k + 1]`. The reference's ids come first,
    in order, followed by those that only the hypothesis has. `cp_errors` add up to the cp errors, and equal `errors`
    where there are no speakers.
    """

    ids: Sequence[str]
    ref_offsets: Sequence[int]
    hyp_offsets: Sequence[int]
    errors: Sequence[int]
    substitutions: Sequence[int]
    cp_errors: Sequence[int]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, number: int) -> SentenceScore:
        number = range(len(self))[number]
        start, end = ((self.ref_offsets[index], self.hyp_offsets[index]) for index in (number, number + 1))
        length, surplus = end[0] - start[0], (end[1] - start[1]) - (end[0] - start[0])
        deletions = (self.errors[number] - self.substitutions[number] - surplus) // 2
        counts = Counts(length, self.substitutions[number], deletions, deletions + surplus)
        return SentenceScore(self.ids[number], counts, (start, end))

    def __iter__(self) -> Iterator[SentenceScore]:
        return map(self.__getitem__, range(len(self)))

    @property
    def lengths(self) -> list[int]:
        return [end - start for start, end in pairwise(self.ref_offsets)]

    @cached_property
    def counts(self) -> UtteranceCounts:
        return UtteranceCounts(len(self), len(self) - self.errors.count(0))


@dataclass(frozen=True, slots=True)
class SpeakerPair:
    """A reference speaker, the hypothesis speaker mapped to them, and their counts.

    `None` means that no speaker is mapped. The speaker of unlabelled text is the empty string.
    """

    reference: str | None
    hypothesis: str | None
    counts: Counts


class AlignedStreams(NamedTuple):
    """Two token streams and their alignment."""

    reference: TokenStream
    hypothesis: TokenStream
    alignment: Alignment


@dataclass(frozen=True)
class Alignments:
    """The tokens and alignments behind a score. `by_speaker` runs parallel to `Score.speakers`.

    Where spacing is ignored, each alignment divides the hypothesis into words in its own way, and `speakers_hypothesis`
    has the words that `by_speaker` uses.
    """

    reference: TokenizedTranscript
    hypothesis: TokenizedTranscript
    joined: AlignedStreams
    by_speaker: tuple[AlignedStreams, ...]
    speakers_hypothesis: TokenizedTranscript | None = None

    @property
    def for_speakers(self) -> "Alignments":
        """Return a copy whose `hypothesis` has the tokens that `by_speaker` refers to."""
        return replace(self, hypothesis=self.speakers_hypothesis or self.hypothesis)


@dataclass(frozen=True)
class Coverage:
    """The number of hypothesis tokens that an excerpt scored, and the number in the whole hypothesis."""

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


class ScoredSegment(NamedTuple):
    """A segment of the hypothesis that an excerpt scored, with its source lines and its times in seconds.

    It begins at `point` in the joined alignment, and after `position` tokens of the uncut hypothesis.
    """

    first_line: int
    last_line: int
    start: float | None
    end: float | None
    point: Point
    position: int = 0


class Excerpt(NamedTuple):
    """The segments of the hypothesis that were scored against a partial reference."""

    stretches: tuple[ScoredSegment, ...]
    coverage: Coverage

    @property
    def covered(self) -> float | None:
        return self.coverage.share


class _Addable(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


_T = TypeVar("_T", bound=_Addable)


def _add_optional(first: _T | None, second: _T | None) -> _T | None:
    return second if first is None else first if second is None else first + second


@dataclass(frozen=True, slots=True)
class Metrics:
    """The counts of one recording, or their sum over many.

    `strict` has the counts without the notation options and without mapping speakers by name. `uncut` has them against
    the whole hypothesis, where an excerpt was scored.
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
            strict=_add_optional(self.strict, other.strict),
            tcp=_add_optional(self.tcp, other.tcp),
            der=_add_optional(self.der, other.der),
            coverage=_add_optional(self.coverage, other.coverage),
            uncut=_add_optional(self.uncut, other.uncut),
            utterances=_add_optional(self.utterances, other.utterances),
        )


@dataclass(frozen=True)
class Score:
    """The result of scoring one pair. By `settings.unit`, `plain` is CER or WER and `cp` is cpCER or cpWER."""

    settings: Settings
    plain: Counts
    cp: Counts
    speakers: tuple[SpeakerPair, ...]
    alignments: Alignments = field(repr=False, compare=False)
    notices: tuple[Notice, ...] = ()
    strict: Metrics | None = None
    timing: TimingScore | None = field(default=None, repr=False)
    excerpt: Excerpt | None = None
    uncut: Metrics | None = None
    sentences: SentenceScores | None = field(default=None, repr=False)

    @property
    def tcp(self) -> Counts | None:
        return self.timing.tcp if self.timing else None

    @property
    def der(self) -> DiarizationErrors | None:
        return self.timing.der if self.timing else None

    @property
    def metrics(self) -> Metrics:
        """Return the counts alone, in a form that can be summed over recordings."""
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
        """Return the cp rate minus the plain rate, as a fraction."""
        return rate_difference(self.cp, self.plain)
