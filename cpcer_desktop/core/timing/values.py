"""The results of the time-aware metrics."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from cpcer_desktop.core.counts import Counts

TimeErrorKind = Literal["missed", "false_alarm", "confusion"]


@dataclass(frozen=True)
class DiarizationErrors:
    """Seconds. `total` is the reference's speech, in which two people talking at once count twice."""

    missed: float = 0.0
    false_alarm: float = 0.0
    confusion: float = 0.0
    total: float = 0.0

    @property
    def rate(self) -> float | None:
        """DER, as a fraction. A reference without speech has none."""
        return (self.missed + self.false_alarm + self.confusion) / self.total if self.total else None

    def __add__(self, other: "DiarizationErrors") -> "DiarizationErrors":
        return DiarizationErrors(
            missed=self.missed + other.missed,
            false_alarm=self.false_alarm + other.false_alarm,
            confusion=self.confusion + other.confusion,
            total=self.total + other.total,
        )


class TimeError(NamedTuple):
    """An unbroken stretch of one kind of diarization error. Stretches of different kinds can overlap."""

    kind: TimeErrorKind
    start: float
    end: float


@dataclass(frozen=True)
class Timing:
    """`tcp` is tcpCER or tcpWER. `errors` is in order of start; `speakers` is DER's (reference, hypothesis) pairs."""

    tcp: Counts
    der: DiarizationErrors
    errors: tuple[TimeError, ...]
    speakers: tuple[tuple[str, str], ...]
