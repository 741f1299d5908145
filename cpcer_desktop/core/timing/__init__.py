"""The time-aware metrics: tcpCER or tcpWER, and DER."""

from cpcer_desktop.core.timing.values import DiarizationErrors, TimeError, TimeErrorKind, Timing

__all__ = ["DiarizationErrors", "TimeError", "TimeErrorKind", "Timing"]
