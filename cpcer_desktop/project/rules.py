"""Define the rules by which a project is scored and passes or fails, and its report metadata."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from cpcer_desktop.i18n import Message, in_every_language, tr
from cpcer_desktop.review.findings import Severity
from cpcer_desktop.review.guideline import GUIDELINE_KINDS, Guideline
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.problems import Side, side_name
from cpcer_desktop.scoring.result import Metrics
from cpcer_desktop.scoring.settings import Settings


@dataclass(frozen=True)
class ReportMetadata:
    """The reviewer's name and comment, and their names for the two sides. None of it changes a count."""

    reviewer: str = ""
    comment: str = ""
    reference_name: str = ""
    hypothesis_name: str = ""

    def side_name(self, side: Side) -> str:
        return (self.reference_name if side == "ref" else self.hypothesis_name) or side_name(side)


MissingPolicy = Literal["skip", "empty"]
JudgedMetric = Literal["cp", "plain"]
DecideBy = Literal["confidence", "estimate"]
Fault = Literal["numbers", "terms", "names"]


@dataclass(frozen=True)
class Rules:
    """The scoring settings together with the criteria for passing.

    `threshold` is the highest error rate that passes, in percent, even where it was written as an accuracy.
    `fail_on` has faults and kinds of finding.
    """

    settings: Settings = field(default_factory=Settings)
    no_speakers: frozenset[Side] = frozenset()
    missing: MissingPolicy = "skip"
    threshold: Fraction | None = None
    as_accuracy: bool = False
    judge: JudgedMetric = "cp"
    fail_on: frozenset[str] = frozenset()
    terms: tuple[str, ...] = ()
    layouts: tuple[str, ...] = ()
    name: str = ""
    decide_by: DecideBy = "confidence"
    guideline: Guideline = field(default_factory=Guideline)
    list_unscored: bool = False

    @property
    def scoring_key(self) -> object:
        """Return a key that is equal for rules that give the same counts and findings, whatever their limit."""
        listed = self.lists_every_number, self.list_unscored, self.chosen_guideline
        return self.settings, self.no_speakers, self.terms, self.layouts, *listed

    @property
    def masking_tags(self) -> list[str]:
        guideline = self.chosen_guideline
        return [tag for _, tag in guideline.masks] if guideline else []

    @property
    def chosen_guideline(self) -> Guideline | None:
        """Return the guideline if one is chosen. To fail files for one of its checks is to choose the general one."""
        if self.guideline.preset != "none":
            return self.guideline
        return None if self.fail_on.isdisjoint(GUIDELINE_KINDS) else Guideline()

    @property
    def lists_every_number(self) -> bool:
        """Return whether numbers that cost no edit are listed too, since what can fail a file needs a verdict."""
        return "numbers" in self.fail_on

    @property
    def has_pass_criteria(self) -> bool:
        """Return whether there is a limit or a fault to fail on, so that a file can pass or fail."""
        return self.threshold is not None or bool(self.fail_on)

    @property
    def base_name(self) -> str:
        """Return the name without the "(changed)" suffix."""
        name = self.name
        for suffix in in_every_language(Message("{name} (changed)", name="")):
            name = name.removesuffix(suffix)
        return name

    def renamed_if_changed(self, saved: "Rules") -> "Rules":
        """Add "(changed)" to the name if these rules differ from `saved`, so no report misnames its rules."""
        is_changed = self.name and self.name == saved.name and self._agreed_part != saved._agreed_part
        return replace(self, name=tr("{name} (changed)", name=self.base_name)) if is_changed else self

    @property
    def _agreed_part(self) -> "Rules":
        """Return the rules without what only describes the inputs or how the limit is written."""
        settings = replace(self.settings, excerpt=False, by_utterance=False)
        return replace(
            self, settings=settings, no_speakers=frozenset(), layouts=(), as_accuracy=False, list_unscored=False
        )

    def fails_for(self, kind: str, severity: Severity) -> bool:
        """Return whether an open finding of this kind and severity fails its file."""
        return severity == "error" or (severity == "warning" and kind in self.fail_on)

    def judged_counts(self, metrics: Metrics) -> Counts:
        """Return the counts that the limit applies to."""
        return metrics.cp if self.judge == "cp" else metrics.plain

    def is_within_limit(self, metrics: Metrics) -> bool:
        """Return whether the rate passes. It is decided on integers, so a rate shown as 10.00% can be over 10."""
        if self.threshold is None:
            return True
        counts = self.judged_counts(metrics)
        if not counts.length and metrics.coverage and metrics.coverage.share == 0:
            return False  # An empty sample has no errors only because nothing was checked.
        return counts.errors * 100 * self.threshold.denominator <= self.threshold.numerator * counts.length


def parse_percent(text: str) -> Fraction | None:
    """Parse a typed percentage exactly, or return `None` if the text is not one."""
    typed = unicodedata.normalize("NFKC", text).strip()
    number = re.fullmatch(r"(\d{1,9}(?:\.\d{0,20}|,\d{1,2})?|\.\d{1,20})\s*%?", typed, re.ASCII)
    return Fraction(number[1].replace(",", ".")) if number else None


def format_percent(percent: Fraction) -> str:
    """Format a percentage so that `parse_percent` reads it back."""
    digits = f"{round(percent * 10**20):021d}"
    return f"{digits[:-20]}.{digits[-20:]}".rstrip("0").rstrip(".")
