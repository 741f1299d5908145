"""The decision to accept or return a file, a group or a delivery."""

from collections.abc import Iterable
from typing import Literal, get_args

from cpcer_desktop.project.rules import Fault, Rules
from cpcer_desktop.scoring.result import Coverage

Result = Literal["pass", "fail", "undecided"]
Cause = Literal["rate", "unpaired", "unreadable", "unchecked", "waiting"] | Fault


def decide(rules: Rules, causes: Iterable[Cause], coverage: Coverage | None) -> Result | None:
    """Return the result, or `None` if the rules set nothing to meet. `causes` are what stands against a pass.

    Excerpts are not a random sample, so they say nothing reliable about the rest. They can fail a delivery, but
    they pass it only where the rules go by their own figure.
    """
    if not rules.has_pass_criteria:
        return None
    found = set(causes)
    # A fault fails the delivery whatever the unchecked samples hold, but the rate may still change.
    if "waiting" in found or ("unchecked" in found and found.isdisjoint(get_args(Fault))):
        return "undecided"
    if found:
        return "fail"
    if coverage and coverage.is_partial and rules.decide_by != "estimate":
        return "undecided"
    return "pass"


def has_passed(result: Result | None) -> bool | None:
    """Only a pass counts as passed. Without a result, the answer is `None`."""
    return None if result is None else result == "pass"
