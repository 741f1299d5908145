"""Save a report in the format that its file name asks for."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from cpcer_desktop.formats import safe_write
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.batch_scoring import totals_in_detail
from cpcer_desktop.project.file_names import name_key
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.project.user_tables import FORMULA_STARTS
from cpcer_desktop.project.verdict_table import filled_columns, verdicts_in
from cpcer_desktop.reports import json_data, wording
from cpcer_desktop.reports.content import DEFAULT_REPORT_OPTIONS, Report, ReportOptions, listed_files
from cpcer_desktop.reports.masked_names import name_masker
from cpcer_desktop.reports.metrics import figure_line
from cpcer_desktop.reports.report import comparison_report, pair_or_delivery_report
from cpcer_desktop.reports.table import TableProgress, ValueKind
from cpcer_desktop.review.masking import is_masked_copy
from cpcer_desktop.review.verdicts import Decision
from cpcer_desktop.scoring.error_rates import ProgressCallback, ignore_progress
from cpcer_desktop.scoring.problems import InputError

_CSV_UNITS = {"rate": " (%)", "points": " (%p)", "seconds": " (s)"}
_FACTS_ON_EVERY_ROW = ("version", "settings")


def escape_formula(text: str) -> str:
    """Return text that a spreadsheet will not run as a formula."""
    text = wording.printable(text)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def write_csv(report: Report, path: Path, progress: ProgressCallback) -> None:
    """Write one table of a report as CSV for Excel.

    The file is one rectangle that can be filtered and sorted, so every row carries the version and the settings. The
    summary is in the total's row, or in the first row of a table without a total.
    """
    sheet, page = report.sheet and report.sheet(), report.page
    table = sheet.table if sheet else report.tables[report.csv_table_key]()
    repeated = [fact for fact in report.provenance if fact.key in _FACTS_ON_EVERY_ROW]
    record = [escape_formula(fact.text) for fact in repeated]
    facts = [fact for fact in (*page.facts, *report.provenance, *page.signature) if fact not in repeated]
    lines = [page.conclusion.text, *page.reasons, *map(figure_line, page.figures)]
    lines += [f"{fact.label}: {fact.text}" for fact in facts]
    summary = escape_formula(" | ".join([*sheet.lines, sheet.totals_text] if sheet else lines))

    def cells(item: Any) -> list[str]:
        return [_csv_cell(column.value(item), column.kind) for column in table.columns] + record

    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        header = [escape_formula(column.title) + _CSV_UNITS.get(column.kind, "") for column in table.columns]
        writer.writerow([*header, *(fact.label for fact in repeated), tr("Summary")])
        for item in TableProgress([table], progress).items(table):
            if table.total is None:
                writer.writerow([*cells(item), summary])
                summary = ""
            else:
                writer.writerow([*cells(item), ""])
        if summary:
            last = [*[""] * len(header), *record] if table.total is None else cells(table.total)
            writer.writerow([*last, summary])


def _csv_cell(value: Any, kind: ValueKind) -> str:
    if value is None:
        return ""
    if kind == "text":
        return escape_formula(value)
    if kind == "time":
        return wording.clock_text(value, with_hours=True)  # Excel takes 03:12 for hours and minutes
    if kind in ("rate", "points"):
        return str(wording.rounded_percent(value))
    return f"{value:.2f}" if kind == "seconds" else str(value)


_MAX_GROUP_NAME_LENGTH = 40
_TAKE_VERDICTS = (".xlsx", ".csv")
_MAY_HIDE_VERDICTS = (
    "unknown_verdict",
    "unknown_category",
    "no_id",
    "two_verdicts",
    "file_too_large",
    "unpacked_too_large",
    "permission",
    "unreadable_file",
    "password_protected",
)


class ReportWriter(NamedTuple):
    """The function that writes one report format, and whether that format has the error list by default."""

    write: Callable[[Report, Path, ProgressCallback], None]
    lists_errors: bool = False


def _write_xlsx(report: Report, path: Path, progress: ProgressCallback) -> None:
    from cpcer_desktop.reports import xlsx_file

    xlsx_file.write_xlsx(report, path, progress)


def _write_html(report: Report, path: Path, progress: ProgressCallback) -> None:
    from cpcer_desktop.reports import html_file

    html_file.write_html(report, path, progress)


def _write_json(report: Report, path: Path, progress: ProgressCallback) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(json_data.encode_json(report.data()))


WRITERS = {
    ".xlsx": ReportWriter(_write_xlsx, lists_errors=True),
    ".html": ReportWriter(_write_html, lists_errors=True),
    ".csv": ReportWriter(write_csv),
    ".json": ReportWriter(_write_json),
}


def check_destination(path: Path) -> None:
    """Raise `InputError` if a report cannot be saved at a path. This is cheap enough to call before a long run."""
    safe_write.check_destination(path)
    if path.suffix.lower() not in WRITERS:
        message = Message(
            "A report’s name must end in one of {suffixes}: “{name}”.", suffixes=" ".join(WRITERS), name=path.name
        )
        raise InputError("unknown_report_format", message)
    if not path.absolute().parent.is_dir():
        raise InputError("write_failed", safe_write.write_failure_message(path, FileNotFoundError()))


def any_lists_errors(paths: Sequence[Path]) -> bool:
    """Return whether any of these reports has the error list by default."""
    return any(WRITERS[path.suffix.lower()].lists_errors for path in paths)


def required_detail(paths: Sequence[Path], options: ReportOptions, files: int) -> DetailLevel:
    """Return the level of detail that these reports need for every pair."""
    if options.with_errors or (any_lists_errors(paths) and options.lists_all(files)):
        return DetailLevel.ERRORS
    return DetailLevel.FIGURES if all(any_lists_errors([path]) for path in paths) else DetailLevel.FINDINGS


def with_required_detail(
    totals: Totals, paths: Sequence[Path], options: ReportOptions, progress: ProgressCallback = ignore_progress
) -> Totals:
    """Return the totals after computing whatever these reports need and the results still lack."""
    totals = totals_in_detail(totals, required_detail(paths, options, len(totals.file_results)), progress)
    if not any_lists_errors(paths) or options.lists_all(len(totals.file_results)):
        return totals
    file_results, listed = list(totals.file_results), listed_files(totals, options)
    detailed = totals_in_detail(
        replace(totals, file_results=[file_results[index] for index in listed]), DetailLevel.ERRORS
    )
    for index, file_result in zip(listed, detailed.file_results, strict=True):
        file_results[index] = file_result
    return replace(totals, file_results=file_results)


def check_verdicts_kept(report: Report, path: Path) -> None:
    """Refuse to replace an error list into which somebody has typed verdicts, notes or categories that would go."""
    suffix = path.suffix.lower()
    if suffix not in _TAKE_VERDICTS or not path.is_file() or safe_write.is_untouched(path):
        return
    try:
        rows = verdicts_in(path)
    except InputError as error:
        if error.code not in _MAY_HIDE_VERDICTS:
            return
    else:
        kept = _decisions_in(report, suffix) if rows else {}
        if not _has_added_column(report, path) and all(
            any(_is_kept(row.decision, new) for new in kept.get((name_key(report.mask(row.name)), row.finding_id), ()))
            for row in rows
        ):
            return
    text = Message(
        "“{name}” holds verdicts or notes that would be lost. Read them in first, or choose another name.",
        name=path.name,
    )
    raise InputError("holds_verdicts", text)


def _has_added_column(report: Report, path: Path) -> bool:
    """Return whether the list at a path has a filled column that the report lacks, such as a reviewer's own notes."""
    if not (filled := filled_columns(path)):
        return False
    tables = [report.tables["errors"]()] if "errors" in report.tables else []
    tables += [report.sheet().table] if report.sheet else []
    titles = [column.title for table in tables for column in table.columns]
    titles += [tr("Summary"), *(fact.label for fact in report.provenance)]
    return not set(map(name_key, filled)) <= set(map(name_key, titles))


def _decisions_in(report: Report, suffix: str) -> dict[tuple[str, str], list[Decision]]:
    """Return what a report shows for each file and id. The rows of corrections have no id, and so share one key."""
    has_list = "errors" in report.tables and (suffix == ".xlsx" or report.sheet or report.csv_table_key == "errors")
    listed = report.tables["errors"]().items() if has_list else ()
    on_sheet = report.sheet().table.items() if report.sheet else ()
    entries = [(row.name, row.finding.id, row.decision._replace(category=row.category)) for row in listed]
    entries += [(row.name, "", Decision(None, row.note, category=row.category_key)) for row in on_sheet]
    decisions: dict[tuple[str, str], list[Decision]] = {}
    for name, finding_id, decision in entries:
        decisions.setdefault((name_key(wording.printable(report.mask(name))), finding_id), []).append(decision)
    return decisions


def _is_kept(typed: Decision, new: Decision) -> bool:
    keeps_note = not typed.note.strip() or is_masked_copy(new.note, typed.note)
    return keeps_note and typed.verdict in (None, new.verdict) and typed.category in (None, new.category)


def write_report(
    report: Report, path: Path, progress: ProgressCallback = ignore_progress, *, force: bool = False
) -> None:
    """Save a report. Its totals must have the detail that `with_required_detail` provides."""

    def write(draft: Path) -> None:
        WRITERS[path.suffix.lower()].write(report, draft, progress)
        safe_write.mark_untouched(draft)

    check_destination(path)
    if not force:
        check_verdicts_kept(report, path)
    safe_write.write_safely(path, write)


def export_report(
    subject: Totals | Ranking,
    path: Path,
    options: ReportOptions = DEFAULT_REPORT_OPTIONS,
    progress: ProgressCallback = ignore_progress,
    *,
    force: bool = False,
) -> None:
    """Compute whatever a report of totals or of a ranking still needs, and save the report."""
    check_destination(path)
    if isinstance(subject, Ranking):
        write_report(comparison_report(subject, options), path, progress, force=force)
        return
    totals = with_required_detail(subject, [path], options, _partial_progress(progress, 0, 2))
    write_report(
        pair_or_delivery_report(totals, options),
        path,
        progress if totals is subject else _partial_progress(progress, 1, 2),
        force=force,
    )


def sheet_report(
    totals: Totals,
    path: Path,
    options: ReportOptions = DEFAULT_REPORT_OPTIONS,
    group: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Return the transcriber's sheet that is to be saved at a path, after computing whatever it needs."""
    options = _sheet_options(path, options)
    from cpcer_desktop.reports.transcriber_sheet import transcriber_report

    return transcriber_report(with_required_detail(totals, [path], options, progress), options, group)


def _sheet_options(path: Path, options: ReportOptions) -> ReportOptions:
    """Return the options with the error list turned on, except for JSON, whose readers ask for it if they want it."""
    return options if path.suffix.lower() == ".json" else options._replace(with_errors=True)


def export_sheet(
    totals: Totals,
    path: Path,
    options: ReportOptions = DEFAULT_REPORT_OPTIONS,
    progress: ProgressCallback = ignore_progress,
    *,
    force: bool = False,
) -> None:
    """Save one transcriber's sheet for all the files."""
    check_destination(path)
    report = sheet_report(totals, path, options, None, _partial_progress(progress, 0, 2))
    write_report(report, path, _partial_progress(progress, 1, 2), force=force)


def group_paths(totals: Totals, path: Path) -> dict[str, Path]:
    """Return a path for each group's report, such as `report-갑.xlsx`. No two differ only in letter case."""
    paths: dict[str, Path] = {}
    taken: set[str] = set()
    masker = name_masker(totals)
    for group in (group for group in totals.groups if group.totals):
        name = masker.mask(wording.group_name(group.name))[:_MAX_GROUP_NAME_LENGTH]
        endings = (
            safe_write.as_file_name(f"-{name}{f' ({number})' * (number > 1)}{path.suffix}") for number in count(1)
        )
        ending = next(candidate for candidate in endings if candidate.casefold() not in taken)
        taken.add(ending.casefold())
        paths[group.name] = path.with_name(path.stem + ending)
    return paths


def no_groups_error() -> InputError:
    return InputError("no_groups", Message("Group the files first, by folder, by name or by a table of labels."))


def export_groups(
    totals: Totals,
    path: Path,
    options: ReportOptions = DEFAULT_REPORT_OPTIONS,
    progress: ProgressCallback = ignore_progress,
    *,
    force: bool = False,
) -> list[Path]:
    """Save a transcriber's sheet for each group, with only that group's files and errors, and return the paths."""
    paths = group_paths(totals, path)
    if not paths:
        raise no_groups_error()
    for group_path in paths.values():
        check_destination(group_path)
    totals = totals_in_detail(
        totals,
        required_detail([path], _sheet_options(path, options), len(totals.file_results)),
        _partial_progress(progress, 0, 2),
    )
    reports = {
        paths[group.name]: sheet_report(group.totals, path, options, group.name)
        for group in totals.groups
        if group.totals
    }
    if not force:  # All are checked first, so that a refusal leaves no mixture of old and new reports.
        for destination, report in reports.items():
            check_verdicts_kept(report, destination)
    for number, (destination, report) in enumerate(reports.items(), len(paths)):
        write_report(report, destination, _partial_progress(progress, number, 2 * len(paths)), force=True)
    return list(paths.values())


def _partial_progress(progress: ProgressCallback, number: int, parts: int) -> ProgressCallback:
    return lambda share: progress((number + share) / parts)
