"""Define what a report contains, whatever its format, and the options that limit its contents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from math import inf
from typing import Any, NamedTuple

from cpcer_desktop.i18n import Message
from cpcer_desktop.project.acceptance import Result
from cpcer_desktop.project.file_result import ScoreSummary
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports.metrics import Figure
from cpcer_desktop.reports.table import Table, Tone
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.problems import Notice
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.version import __version__

MAX_FILES_LISTED_BY_DEFAULT, WORST_FILES_LISTED = 1_000, 200


class ReportOptions(NamedTuple):
    """What a report includes.

    `with_text` allows quotations from the transcripts. `with_errors` asks for every error of every file, in any format.
    `with_true_names` leaves personal data in file names, for output by which the inspector must open the files.
    """

    with_text: bool = True
    with_errors: bool = False
    with_true_names: bool = False

    def lists_all(self, files: int) -> bool:
        """Return whether the errors of all files are listed.

        With very many files a page would be too large to open, so the full list must be asked for.
        """
        return self.with_errors or files <= MAX_FILES_LISTED_BY_DEFAULT

    def includes_breakdown(self, score: Score | ScoreSummary) -> bool:
        """Return whether a pair's error breakdown is reported.

        A large test set without speakers has no wrong speakers, and finding its frequent errors would double the time.
        """
        return len(score.speakers) > 1 or self.lists_all(len(score.sentences or ()))


DEFAULT_REPORT_OPTIONS = ReportOptions()


def worst_first_key(result: Result | None, counts: Counts) -> tuple[bool, float]:
    """Return a sort key that puts failures first, and then higher error rates."""
    return result != "fail", -(counts.rate if counts.rate is not None else inf if counts.errors else 0)


def worst_files(totals: Totals, limit: int, metric: str) -> list[int]:
    """Return the indexes of at most `limit` of the worst results, the worst first.

    A file that neither fails nor has an error is not included.
    """
    ranked = [
        (worst_first_key(file_result.result, getattr(file_result.summary.final, metric)), index)
        for index, file_result in enumerate(totals.file_results)
        if file_result.summary
    ]
    return [index for sort_key, index in nsmallest(limit, ranked) if sort_key < (True, 0)]


def listed_files(totals: Totals, options: ReportOptions) -> list[int]:
    """Return the indexes of the results whose findings and alignments appear in an XLSX or HTML report."""
    if options.lists_all(len(totals.file_results)):
        return list(range(len(totals.file_results)))
    judged = [index for index, file_result in enumerate(totals.file_results) if file_result.job.decisions]
    return sorted({*judged, *worst_files(totals, WORST_FILES_LISTED, totals.rules.judge)})


def partial_list_notice(totals: Totals, options: ReportOptions) -> Notice | None:
    """Return the notice that only some files' errors are listed, or `None` if all are."""
    if options.lists_all(len(totals.file_results)):
        return None
    message = Message(
        "With so many files, the report lists errors and findings only for the {worst} worst and those with "
        "verdicts. Ask for the error list to get them all.",
        worst=WORST_FILES_LISTED,
    )
    return Notice("partial_error_list", message)


GENERATOR = f"cpcer-desktop {__version__}"
"""The program's name and version. Every report carries it, which lets pairing recognize and skip reports."""

JsonData = dict[str, Any]


class Statement(NamedTuple):
    """A sentence for the reader, with the tone in which it is shown."""

    text: str
    tone: Tone = "text"


class Fact(NamedTuple):
    """A labelled line of text in a report, such as the settings or the date."""

    key: str
    label: str
    text: str


class FirstPage(NamedTuple):
    """The summary page of a report, for a reader who has never heard of cpCER.

    `tables` hold the few rows that matter most, and `meanings` explain the metrics.
    """

    title: str
    conclusion: Statement
    reasons: Sequence[str]
    figures: Sequence[Figure]
    facts: Sequence[Fact]
    tables: Sequence[Table]
    meanings: Sequence[Fact]
    signature: Sequence[Fact]


class FileSection(NamedTuple):
    """One file's section of an HTML report.

    `alignment_html` is its speaker map and alignment, and `progress` is the share of sections before it.
    """

    name: str
    lines: Sequence[str]
    errors: Table
    alignment_html: str
    progress: float


class Sheet(NamedTuple):
    """What a transcriber gets: a few lines on the result, the totals by category and one table."""

    title: str
    lines: Sequence[str]
    totals: Sequence[tuple[str, int]]
    table: Table

    @property
    def totals_text(self) -> str:
        return " · ".join(f"{label} {count:,}" for label, count in self.totals)


@dataclass(frozen=True)
class Report:
    """The contents of a report in any format. Parts that are slow to build are functions.

    `tables` maps each table's key to the function that builds it, and `csv_table_key` names the one table that a CSV
    holds. `provenance` lists the version and all settings that affected the counts. `partial_list_warning` is set if
    the error list and the sections cover only some files.

    A report with a `sheet` is saved as that alone, except as JSON. `mask` hides personal data in file names. It has
    been applied to every part, but not to `subject`.
    """

    subject: Totals | Ranking
    rules: Rules
    make_page: Callable[[], FirstPage]
    provenance: Sequence[Fact]
    overview: Callable[[], Table] | None
    tables: dict[str, Callable[[], Table]]
    csv_table_key: str
    data: Callable[[], JsonData]
    sections: Callable[[], Iterator[FileSection]] = lambda: iter(())
    partial_list_warning: str = ""
    sheet: Callable[[], Sheet] | None = None
    mask: Callable[[str], str] = str

    @cached_property
    def page(self) -> FirstPage:
        """The first page, which is built on first use."""
        return self.make_page()

    def overviews(self) -> list[Table]:
        """Return the table of the total's metrics, if there is a score."""
        return [self.overview()] if self.overview else []

    def non_empty_tables(self, *keys: str) -> list[Table]:
        """Return the tables with these keys that exist and have rows."""
        tables = (self.tables[key]() for key in keys if key in self.tables)
        return [table for table in tables if not table.is_empty]

    def tables_except(self, *keys: str) -> list[Table]:
        """Return all tables that have rows, except those with these keys."""
        return self.non_empty_tables(*(key for key in self.tables if key not in keys))
