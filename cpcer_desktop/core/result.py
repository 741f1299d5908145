"""The result of scoring one pair of transcripts."""

from dataclasses import dataclass, field

from cpcer_desktop.core.alignment import Alignment
from cpcer_desktop.core.counts import Counts, rate_difference
from cpcer_desktop.core.problems import Notice
from cpcer_desktop.core.settings import Settings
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
class Score:
    """`plain` is CER or WER and `cp` is cpCER or cpWER, by `settings.unit`."""

    settings: Settings
    plain: Counts
    cp: Counts
    speakers: tuple[SpeakerPair, ...]
    evidence: Evidence = field(repr=False, compare=False)
    notices: tuple[Notice, ...] = ()

    @property
    def attribution_cost(self) -> float | None:
        """The cp rate less the plain rate, as a fraction."""
        return rate_difference(self.cp, self.plain)
