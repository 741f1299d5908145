"""The decision to accept or return a file, a group or a delivery."""

from collections.abc import Iterable
from typing import Literal, get_args

from cpcer_desktop.project.rules import Fault, Rules
from cpcer_desktop.review.detectors import CHECKS
from cpcer_desktop.review.proofreading import ProofreadProgress
from cpcer_desktop.scoring.result import Coverage

Result = Literal["pass", "fail", "undecided"]
Cause = str
"""What stands against a pass: `rate`, `unpaired`, `unreadable`, `unchecked`, `waiting`, a fault or a finding's kind."""


def decide(rules: Rules, causes: Iterable[Cause], coverage: Coverage | None) -> Result | None:
    """Return the result, or `None` if the rules set nothing to meet. `causes` are what stands against a pass.

    Excerpts are not a random sample, so they say nothing reliable about the rest. They can fail a delivery, but
    they pass it only where the rules go by their own figure.
    """
    found = set(causes)
    if not rules.has_pass_criteria and found.isdisjoint(CHECKS):
        return None
    # A fault fails the delivery whatever the unchecked samples hold, but the rate may still change.
    if "waiting" in found or ("unchecked" in found and found.isdisjoint([*get_args(Fault), *CHECKS])):
        return "undecided"
    if found:
        return "fail"
    if coverage and coverage.is_partial and rules.decide_by != "estimate":
        return "undecided"
    return "pass"


def decide_by_checks(rules: Rules, causes: Iterable[Cause], proofread: ProofreadProgress | None = None) -> Result:
    """Return the result of files without references.

    The checks and the errors found so far can fail them, but only hearing all of them can show that a limit is met.
    """
    found = set(causes)
    if found and "waiting" not in found:
        return "fail"
    needs_hearing = rules.threshold is not None
    return "undecided" if found or (needs_hearing and not (proofread and proofread.is_complete)) else "pass"


def has_passed(result: Result | None) -> bool | None:
    """Only a pass counts as passed. Without a result, the answer is `None`."""
    return None if result is None else result == "pass"
