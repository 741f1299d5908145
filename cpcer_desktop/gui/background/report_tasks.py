"""Background tasks over a whole project: writing reports, listing frequent errors and drawing samples."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from cpcer_desktop.i18n import Message
from cpcer_desktop.project import totals as tallies
from cpcer_desktop.project.batch_scoring import totals_in_detail
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.sample import drawing
from cpcer_desktop.project.sample.draw import Sample
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports import export
from cpcer_desktop.reports.content import DEFAULT_REPORT_OPTIONS, ReportOptions
from cpcer_desktop.reports.report import comparison_report, delivery_report, pair_or_delivery_report
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.processes import send_progress

_LISTED_ERRORS = 200


def draw_sample(
    earlier: Sample | None, inputs: drawing.Inputs, seed: int, groups: Mapping[str, str]
) -> tuple[Sample, dict[str, InputError]]:
    """Return a new sample, or the earlier one with its changed groups renewed, and the errors of unread files."""
    files, errors = drawing.measure_files(inputs, seed, send_progress)
    return drawing.renewed(earlier, inputs.jobs, files, groups) if earlier else Sample(seed, tuple(files)), errors


def frequent_errors(totals: Totals) -> list[tallies.DeliveryError]:
    """Return the most frequent errors across all the files."""
    return tallies.frequent_errors(totals_in_detail(totals, DetailLevel.FINDINGS), _LISTED_ERRORS)


def write_report(subject: Totals | Ranking, path: Path, options: ReportOptions, *, force: bool = False) -> list[Path]:
    export.export_report(subject, path, options, send_progress, force=force)
    return [path]


def write_sheet(totals: Totals, path: Path, *, force: bool = False) -> list[Path]:
    export.export_sheet(totals, path, progress=send_progress, force=force)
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


def render_first_page(subject: Totals | Ranking) -> str:
    """Return the HTML of a report's first page, for printing as a PDF."""
    from cpcer_desktop.reports.html_file import first_page_html

    if isinstance(subject, Ranking):
        return first_page_html(comparison_report(subject))
    return first_page_html(pair_or_delivery_report(totals_in_detail(subject, DetailLevel.INDEX, send_progress)))


def render_group_pages(totals: Totals) -> dict[str, str]:
    """Return the HTML of each group's first page, keyed by the group's name."""
    from cpcer_desktop.reports.html_file import first_page_html

    groups = totals_in_detail(totals, DetailLevel.INDEX, send_progress).groups
    return {
        group.name: first_page_html(delivery_report(group.totals, DEFAULT_REPORT_OPTIONS, group.name))
        for group in groups
        if group.totals
    }
