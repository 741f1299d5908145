"""How much a report holds."""

from heapq import nsmallest
from math import inf
from typing import NamedTuple

from cpcer_desktop.core.counts import Counts
from cpcer_desktop.core.problems import Notice
from cpcer_desktop.core.result import Score
from cpcer_desktop.i18n import Message
from cpcer_desktop.work.acceptance import Result
from cpcer_desktop.work.outcome import Summary
from cpcer_desktop.work.totals import Totals

MOST_LISTED_UNASKED, WORST_LISTED = 1_000, 200


class Extent(NamedTuple):
    """`with_errors` asks for every error of every file, in any format."""

    with_text: bool = True
    with_errors: bool = False

    def lists_all(self, files: int) -> bool:
        """Beyond so many files, a page is too large to open, and nobody reads the list unless they asked for it."""
        return self.with_errors or files <= MOST_LISTED_UNASKED

    def has_findings(self, score: Score | Summary) -> bool:
        """A large test set without speakers has none to misattribute, and its frequent errors would double the time."""
        return len(score.speakers) > 1 or self.lists_all(len(score.sentences or ()))


IN_FULL = Extent()


def badness(result: Result | None, counts: Counts) -> tuple[bool, float]:
    """The worst sort first."""
    return result != "fail", -(counts.rate if counts.rate is not None else inf if counts.errors else 0)


def worst_files(totals: Totals, most: int, metric: str) -> list[int]:
    """Their outcomes' indexes, the worst first. A file that neither fails nor has an error is not among them."""
    ranked = [
        (badness(outcome.result, getattr(outcome.summary.final, metric)), index)
        for index, outcome in enumerate(totals.outcomes)
        if outcome.summary
    ]
    return [index for own, index in nsmallest(most, ranked) if own < (True, 0)]


def listed_files(totals: Totals, extent: Extent) -> list[int]:
    """The indexes of the outcomes whose errors, findings and alignments a workbook or a page has."""
    if extent.lists_all(len(totals.outcomes)):
        return list(range(len(totals.outcomes)))
    judged = [index for index, outcome in enumerate(totals.outcomes) if outcome.job.judgements]
    return sorted({*judged, *worst_files(totals, WORST_LISTED, totals.rules.judge)})


def partial_list_notice(totals: Totals, extent: Extent) -> Notice | None:
    if extent.lists_all(len(totals.outcomes)):
        return None
    text = Message(
        "With so many files, the report lists errors and findings only for the {worst} worst and those with "
        "verdicts. Ask for the error list to get them all.",
        worst=WORST_LISTED,
    )
    return Notice("partial_error_list", text)
