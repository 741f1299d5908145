"""The time-aware metrics: tcpCER or tcpWER, and DER. Importing this package loads neither numpy nor scipy."""

from cpcer_desktop.core.timing.checks import check_times
from cpcer_desktop.core.timing.scoring import score_timing
from cpcer_desktop.core.timing.values import DiarizationErrors, TimeError, TimeErrorKind, Timing

__all__ = ["DiarizationErrors", "TimeError", "TimeErrorKind", "Timing", "check_times", "score_timing"]
