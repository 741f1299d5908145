"""The result of scoring one pair of transcripts."""

from dataclasses import dataclass, field

from cpcer_desktop.core.alignment import Alignment
from cpcer_desktop.core.counts import Counts, rate_difference
from cpcer_desktop.core.problems import Notice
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
    """The tokens and alignments behind a score. `by_speaker` runs parallel to `Score.speakers`."""

    reference: Tokenized
    hypothesis: Tokenized
    joined: AlignedStreams
    by_speaker: tuple[AlignedStreams, ...]


@dataclass(frozen=True)
class Metrics:
    """The counts of one recording, or their sum over many. `strict` is without the notation options."""

    plain: Counts = field(default_factory=Counts)
    cp: Counts = field(default_factory=Counts)
    strict: "Metrics | None" = None
    tcp: Counts | None = None
    der: DiarizationErrors | None = None

    @property
    def attribution_cost(self) -> float | None:
        return rate_difference(self.cp, self.plain)

    def __add__(self, other: "Metrics") -> "Metrics":
        return Metrics(
            plain=self.plain + other.plain,
            cp=self.cp + other.cp,
            strict=self.strict + other.strict if self.strict and other.strict else self.strict or other.strict,
            tcp=self.tcp + other.tcp if self.tcp and other.tcp else self.tcp or other.tcp,
            der=self.der + other.der if self.der and other.der else self.der or other.der,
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

    @property
    def tcp(self) -> Counts | None:
        return self.timing.tcp if self.timing else None

    @property
    def der(self) -> DiarizationErrors | None:
        return self.timing.der if self.timing else None

    @property
    def metrics(self) -> Metrics:
        return Metrics(self.plain, self.cp, self.strict, self.tcp, self.der)

    @property
    def attribution_cost(self) -> float | None:
        """The cp rate less the plain rate, as a fraction."""
        return rate_difference(self.cp, self.plain)
