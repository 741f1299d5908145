"""A transcript as it was read, before normalization."""

from dataclasses import dataclass
from typing import NamedTuple

from cpcer_desktop.core.problems import Notice

UNNAMED = ""
"""Stands for the speaker of unlabelled text wherever `None` means "no partner"."""


class Utterance(NamedTuple):
    """One stretch of speech. Times are seconds.

    `line` (from 1) and `column` (from 0) are the place in the source at which, or soon after which, the text
    begins. `id` is set by formats that list utterances by id.
    """

    text: str
    speaker: str | None = None
    start: float | None = None
    end: float | None = None
    line: int = 1
    column: int = 0
    id: str | None = None


@dataclass(frozen=True)
class Transcript:
    """One recording's utterances, in input order."""

    utterances: tuple[Utterance, ...]
    id: str | None = None
    notices: tuple[Notice, ...] = ()

    @property
    def speakers(self) -> tuple[str, ...]:
        """The named speakers, in order of appearance."""
        return tuple(dict.fromkeys(u.speaker for u in self.utterances if u.speaker))

    @property
    def is_timed(self) -> bool:
        return bool(self.utterances) and all(u.start is not None for u in self.utterances)

    def in_scoring_order(self) -> tuple[Utterance, ...]:
        if self.is_timed:
            return tuple(sorted(self.utterances, key=lambda utterance: utterance.start or 0.0))
        return self.utterances
