"""How a piece of work is scored and judged."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from cpcer_desktop.core.counts import Counts
from cpcer_desktop.core.problems import Side
from cpcer_desktop.core.result import Metrics
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.i18n import Message, in_every_language, tr

Missing = Literal["skip", "empty"]
Judge = Literal["cp", "plain"]
DecideBy = Literal["confidence", "estimate"]
Fault = Literal["numbers", "terms", "names"]


@dataclass(frozen=True)
class Rules:
    """`threshold` is the highest error rate that passes, in percent, even where it was written `as_accuracy`."""

    settings: Settings = field(default_factory=Settings)
    no_speakers: frozenset[Side] = frozenset()
    missing: Missing = "skip"
    threshold: Fraction | None = None
    as_accuracy: bool = False
    judge: Judge = "cp"
    fail_on: frozenset[Fault] = frozenset()
    terms: tuple[str, ...] = ()
    layouts: tuple[str, ...] = ()
    name: str = ""
    decide_by: DecideBy = "confidence"

    @property
    def for_counting(self) -> object:
        """Equal for rules that give the same counts and errors. A new limit needs no new score."""
        return self.settings, self.no_speakers, self.terms, self.layouts, self.lists_every_number

    @property
    def lists_every_number(self) -> bool:
        """What can fail a file must be open to a verdict, even 35% for 3.5%, which costs no edit."""
        return "numbers" in self.fail_on

    @property
    def has_contract(self) -> bool:
        return self.threshold is not None or bool(self.fail_on)

    @property
    def plain_name(self) -> str:
        """Without the mark of a change."""
        name = self.name
        for mark in in_every_language(Message("{name} (changed)", name="")):
            name = name.removesuffix(mark)
        return name

    def marked_against(self, saved: "Rules") -> "Rules":
        """A report must not claim a client's rules for a score that was made by others."""
        is_changed = self.name and self.name == saved.name and self._contract != saved._contract
        return replace(self, name=tr("{name} (changed)", name=self.plain_name)) if is_changed else self

    @property
    def _contract(self) -> "Rules":
        """Without what describes the inputs, and the way in which the limit is written."""
        settings = replace(self.settings, excerpt=False, by_utterance=False)
        return replace(self, settings=settings, no_speakers=frozenset(), layouts=(), as_accuracy=False)

    def judged(self, metrics: Metrics) -> Counts:
        return metrics.cp if self.judge == "cp" else metrics.plain

    def is_within_limit(self, metrics: Metrics) -> bool:
        """Decided on whole numbers, so that a rate shown as 10.00% can still be over 10."""
        if self.threshold is None:
            return True
        counts = self.judged(metrics)
        if not counts.length and metrics.coverage and metrics.coverage.share == 0:
            return False  # An empty sample has no errors only because nothing was checked.
        return counts.errors * 100 * self.threshold.denominator <= self.threshold.numerator * counts.length


def parse_percent(text: str) -> Fraction | None:
    """A percentage as typed, exactly; `None` if it is none."""
    typed = unicodedata.normalize("NFKC", text).strip()
    number = re.fullmatch(r"(\d{1,9}(?:\.\d{0,20}|,\d{1,2})?|\.\d{1,20})\s*%?", typed, re.ASCII)
    return Fraction(number[1].replace(",", ".")) if number else None


def format_percent(percent: Fraction) -> str:
    """The inverse of `parse_percent`."""
    digits = f"{round(percent * 10**20):021d}"
    return f"{digits[:-20]}.{digits[-20:]}".rstrip("0").rstrip(".")
