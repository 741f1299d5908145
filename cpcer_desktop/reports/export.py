"""Saving a report in the format that its file name asks for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from cpcer_desktop.core.measuring import Progress, ignore_progress
from cpcer_desktop.core.problems import InputError
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports import csv_file, json_data, wording
from cpcer_desktop.reports.content import Report
from cpcer_desktop.reports.extent import IN_FULL, Extent, listed_files
from cpcer_desktop.reports.report import comparison_report, delivery_report, report_of
from cpcer_desktop.system import saving
from cpcer_desktop.work.job import NO_JUDGEMENT, Judgement
from cpcer_desktop.work.outcome import Detail
from cpcer_desktop.work.pairing.keys import key_of
from cpcer_desktop.work.ranking import Ranking
from cpcer_desktop.work.scoring import in_detail
from cpcer_desktop.work.totals import Totals
from cpcer_desktop.work.verdict_table import verdicts_in

_LONGEST_GROUP_NAME = 40
_TAKE_VERDICTS = (".xlsx", ".csv")
_MAY_HIDE_VERDICTS = (
    "unknown_verdict",
    "no_id",
    "two_verdicts",
    "file_too_large",
    "unpacked_too_large",
    "permission",
    "unreadable_file",
    "password_protected",
)


class Writer(NamedTuple):
    """One that `lists_errors` has the error list unasked."""

    write: Callable[[Report, Path, Progress], None]
    lists_errors: bool = False


def _write_xlsx(report: Report, path: Path, progress: Progress) -> None:
    from cpcer_desktop.reports import xlsx_file

    xlsx_file.write(report, path, progress)


def _write_html(report: Report, path: Path, progress: Progress) -> None:
    from cpcer_desktop.reports import html_file

    html_file.write(report, path, progress)


def _write_json(report: Report, path: Path, progress: Progress) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(json_data.encode(report.data()))


WRITERS = {
    ".xlsx": Writer(_write_xlsx, lists_errors=True),
    ".html": Writer(_write_html, lists_errors=True),
    ".csv": Writer(csv_file.write),
    ".json": Writer(_write_json),
}


def check_destination(path: Path) -> None:
    """Cheap enough to call before a long run."""
    saving.check_destination(path)
    if path.suffix.lower() not in WRITERS:
        text = Message(
            "A report’s name must end in one of {suffixes}: “{name}”.", suffixes=" ".join(WRITERS), name=path.name
        )
        raise InputError("unknown_report_format", text)
    if not path.absolute().parent.is_dir():
        raise InputError("write_failed", saving.write_failure(path, FileNotFoundError()))


def lists_errors(paths: Sequence[Path]) -> bool:
    return any(WRITERS[path.suffix.lower()].lists_errors for path in paths)


def detail_for(paths: Sequence[Path], extent: Extent, files: int) -> Detail:
    """How much of every pair these reports need worked out."""
    if extent.with_errors or (lists_errors(paths) and extent.lists_all(files)):
        return Detail.ERRORS
    return Detail.FIGURES if all(lists_errors([path]) for path in paths) else Detail.FINDINGS


def prepared(totals: Totals, paths: Sequence[Path], extent: Extent, progress: Progress = ignore_progress) -> Totals:
    """With whatever these reports need and the outcomes lack."""
    totals = in_detail(totals, detail_for(paths, extent, len(totals.outcomes)), progress)
    if not lists_errors(paths) or extent.lists_all(len(totals.outcomes)):
        return totals
    outcomes, listed = list(totals.outcomes), listed_files(totals, extent)
    detailed = in_detail(replace(totals, outcomes=[outcomes[at] for at in listed]), Detail.ERRORS)
    for at, outcome in zip(listed, detailed.outcomes, strict=True):
        outcomes[at] = outcome
    return replace(totals, outcomes=outcomes)


def check_verdicts_kept(report: Report, path: Path) -> None:
    """Refuse to replace an error list into which somebody has typed verdicts or notes that this report lacks."""
    suffix = path.suffix.lower()
    if suffix not in _TAKE_VERDICTS or not path.is_file() or saving.is_untouched(path):
        return
    try:
        rows = verdicts_in(path)
    except InputError as error:
        if error.code not in _MAY_HIDE_VERDICTS:
            return
    else:
        has_list = "errors" in report.tables and (suffix == ".xlsx" or report.flat == "errors")
        listed = report.tables["errors"]().items() if rows and has_list else ()
        kept = {(key_of(wording.printable(row.name)), row.error.id): row.judgement for row in listed}
        if all(_is_kept(row.judgement, kept.get((key_of(row.name), row.error_id), NO_JUDGEMENT)) for row in rows):
            return
    text = Message(
        "“{name}” holds verdicts or notes that would be lost. Read them in first, or choose another name.",
        name=path.name,
    )
    raise InputError("holds_verdicts", text)


def _is_kept(typed: Judgement, new: Judgement) -> bool:
    return typed.verdict in (None, new.verdict) and typed.note.split() in ([], new.note.split())


def write_report(report: Report, path: Path, progress: Progress = ignore_progress, *, force: bool = False) -> None:
    """The report's totals must have the detail that `prepared` gives."""

    def write(draft: Path) -> None:
        WRITERS[path.suffix.lower()].write(report, draft, progress)
        saving.mark_untouched(draft)

    check_destination(path)
    if not force:
        check_verdicts_kept(report, path)
    saving.save(path, write)


def export(
    subject: Totals | Ranking,
    path: Path,
    extent: Extent = IN_FULL,
    progress: Progress = ignore_progress,
    *,
    force: bool = False,
) -> None:
    """Works out whatever the report still needs."""
    check_destination(path)
    if isinstance(subject, Ranking):
        write_report(comparison_report(subject, extent), path, progress, force=force)
        return
    totals = prepared(subject, [path], extent, _part(progress, 0, 2))
    write_report(report_of(totals, extent), path, progress if totals is subject else _part(progress, 1, 2), force=force)


def group_paths(totals: Totals, path: Path) -> dict[str, Path]:
    """`report.xlsx` becomes `report-갑.xlsx`, and so on. No two differ in letter case alone."""
    paths: dict[str, Path] = {}
    taken: set[str] = set()
    for group in (group for group in totals.groups if group.totals):
        name = wording.group_name(group.name)[:_LONGEST_GROUP_NAME]
        endings = (saving.as_file_name(f"-{name}{f' ({n})' * (n > 1)}{path.suffix}") for n in count(1))
        ending = next(own for own in endings if own.casefold() not in taken)
        taken.add(ending.casefold())
        paths[group.name] = path.with_name(path.stem + ending)
    return paths


def no_groups() -> InputError:
    return InputError("no_groups", Message("Group the files first, by folder, by name or by a table of labels."))


def export_groups(
    totals: Totals, path: Path, extent: Extent = IN_FULL, progress: Progress = ignore_progress, *, force: bool = False
) -> list[Path]:
    """A report for each group, at `group_paths`, that holds only its own files and errors."""
    paths = group_paths(totals, path)
    if not paths:
        raise no_groups()
    for own in paths.values():
        check_destination(own)
    totals = in_detail(totals, detail_for([path], extent, len(totals.outcomes)), _part(progress, 0, 2))
    reports = {
        paths[group.name]: delivery_report(prepared(group.totals, [path], extent), extent, group.name)
        for group in totals.groups
        if group.totals
    }
    if not force:  # All are checked first, so that a refusal leaves no mixture of old and new reports.
        for destination, report in reports.items():
            check_verdicts_kept(report, destination)
    for number, (destination, report) in enumerate(reports.items(), len(paths)):
        write_report(report, destination, _part(progress, number, 2 * len(paths)), force=True)
    return list(paths.values())


def _part(progress: Progress, number: int, parts: int) -> Progress:
    return lambda share: progress((number + share) / parts)
