"""The window's other slow work: drawing samples, looking into files, and exporting."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports import export
from cpcer_desktop.reports.extent import IN_FULL, Extent
from cpcer_desktop.reports.report import comparison_report, delivery_report, report_of
from cpcer_desktop.system.processes import send_progress
from cpcer_desktop.system.workers import run_all
from cpcer_desktop.work import sampling, tallies
from cpcer_desktop.work.job import Job
from cpcer_desktop.work.outcome import Detail
from cpcer_desktop.work.ranking import Ranking
from cpcer_desktop.work.scoring import in_detail
from cpcer_desktop.work.totals import Totals

_LISTED_ERRORS = 200


def draw_samples(sample: sampling.Sample, jobs: Sequence[Job]) -> list[str | InputError]:
    drawn = {}
    for index, text in run_all(partial(sampling.draw, sample), jobs):
        drawn[index] = text
        send_progress(len(drawn) / len(jobs))
    return [drawn[index] for index in range(len(jobs))]


def frequent_errors(totals: Totals) -> list[tallies.SpreadError]:
    return tallies.frequent_errors(in_detail(totals, Detail.FINDINGS), _LISTED_ERRORS)


def write_report(subject: Totals | Ranking, path: Path, extent: Extent, *, force: bool = False) -> list[Path]:
    export.export(subject, path, extent, send_progress, force=force)
    return [path]


def write_group_reports(totals: Totals, path: Path, *, force: bool = False) -> list[Path]:
    return export.export_groups(totals, path, progress=send_progress, force=force)


def write_unless_verdicts_are_lost(write: Callable[[], Sequence[Path]]) -> Sequence[Path] | Message:
    """Return the files written, or the warning that the user must see first."""
    try:
        return write()
    except InputError as error:
        if error.code != "holds_verdicts":
            raise
        return error.text


def first_page(subject: Totals | Ranking) -> str:
    from cpcer_desktop.reports.html_file import first_page_html

    if isinstance(subject, Ranking):
        return first_page_html(comparison_report(subject))
    return first_page_html(report_of(in_detail(subject, Detail.INDEX, send_progress)))


def group_pages(totals: Totals) -> dict[str, str]:
    """Each group's first page, by its name."""
    from cpcer_desktop.reports.html_file import first_page_html

    groups = in_detail(totals, Detail.INDEX, send_progress).groups
    return {own.name: first_page_html(delivery_report(own.totals, IN_FULL, own.name)) for own in groups if own.totals}
