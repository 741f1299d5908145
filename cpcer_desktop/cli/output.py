"""Print a command's results and write the files that it asks for.

Results go to standard output; notices and progress go to standard error. Files are written before anything is printed,
so a closed pipe loses none of them. rich is slow to load and is imported only where it is used.
"""

import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from heapq import nlargest
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, cast

from cpcer_desktop.formats import Document
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project, load_sources
from cpcer_desktop.project.file_result import DetailLevel, FileResult
from cpcer_desktop.project.options import write_rules
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports import engine_comparison, export, json_data, statements, wording
from cpcer_desktop.reports.content import DEFAULT_REPORT_OPTIONS, JsonData, Report, ReportOptions
from cpcer_desktop.reports.export import required_detail
from cpcer_desktop.reports.masked_names import masked
from cpcer_desktop.reports.metrics import figure_line, totals_figures
from cpcer_desktop.reports.score_tables import SentenceRow, omitted_table, sentence_columns, utterances_table
from cpcer_desktop.reports.table import Table
from cpcer_desktop.scoring.error_rates import ProgressCallback, ignore_progress
from cpcer_desktop.scoring.notice_codes import NOTICES
from cpcer_desktop.scoring.problems import SIDES, InputError, Notice

if TYPE_CHECKING:
    from cpcer_desktop.project.corrected_files import CorrectedVersion
    from cpcer_desktop.project.delivery import Delivery

# The flag that remedies each input error. The messages name no flags, because the window shows them too. {side} and
# {side-} stand for the side that the problem is on.
_ERROR_CODES_BY_FLAG = {
    "--no-speakers {side}": ("too_many_speakers",),
    "--{side-}encoding": ("not_text", "wrong_encoding"),
    "--{side-}columns text=NAME": ("ambiguous_columns",),
    "--{side-}layout": ("layout_mismatch", "no_layout"),
    "--force": ("holds_verdicts", "holds_edits"),
    "--labels FILE": ("bad_grouping",),
    "--pairs FILE.csv": ("nothing_paired",),
    "cpcer batch": ("several_recordings", "folder"),
    "cpcer show": ("work_file",),
}
FLAG_BY_CODE = {code: flag for flag, codes in _ERROR_CODES_BY_FLAG.items() for code in codes}
FLAG_BY_CODE |= {code: notice.flag for code, notice in NOTICES.items() if notice.flag}
_NO_METADATA = ReportMetadata()


def flag_hint(problem: Notice | InputError) -> str:
    """Return a sentence that names the flag which remedies a problem, or an empty string."""
    if (flag := FLAG_BY_CODE.get(problem.code)) is None:
        return ""
    flag = flag.replace("{side-}", f"{problem.side}-" if problem.side else "").replace("{side}", problem.side or "both")
    return " " + tr("(See {flag}.)", flag=flag)


def text_with_flag_hint(problem: Notice | InputError, metadata: ReportMetadata = _NO_METADATA) -> str:
    """Return a problem's message, followed by the flag that remedies it."""
    return wording.problem_text(problem, metadata) + flag_hint(problem)


_LISTED_ROWS = 10
_COLUMN_GAP = "   "


def print_notices(lines: Iterable[str]) -> None:
    """Print each line on standard error as a notice."""
    label = tr("Notice")
    sys.stderr.writelines(f"{label}: {line}\n" for line in lines)


def print_report_notices(report: Report, *, is_selection: bool = False) -> None:
    """Print the notices of every file in a report, and of the project, on standard error.

    Files are named if there are several, or if the report holds only a selection of them.
    """
    subject = report.subject
    if isinstance(subject, Ranking):
        totals = subject.systems[0].totals
        named = [
            (f"{system.name}: ", file_result)
            for system in subject.systems
            for file_result in system.totals.file_results
        ]
        named += [(f"{item.system}: ", item.file_result) for item in subject.left_out]
    else:
        totals, named = subject, [("", file_result) for file_result in subject.file_results]
    for engine, file_result in named:
        label = sides[-1].label if (sides := file_result.job.non_blank_sides) else file_result.job.name
        name = wording.printable(f"{engine}{label}: ") if len(named) > 1 or is_selection else ""
        print_notices(report.mask(name + line) for line in _notice_lines(file_result, totals.about))
    notices = totals.notices if totals is subject else totals.remarks
    print_notices(report.mask(text_with_flag_hint(notice)) for notice in notices)


def _notice_lines(result: FileResult, metadata: ReportMetadata) -> list[str]:
    remarks = statements.pairing_remarks(result, metadata)
    if result.is_inspected:
        return [*remarks, *(text_with_flag_hint(notice, metadata) for notice in result.notices)]
    if result.job.basis == "conflict":
        remarks = [
            f"{metadata.side_name('hyp' if result.job.reference.is_blank else 'ref')}: {remark}" for remark in remarks
        ]
    hint = flag_hint(result.error) if result.error else ""
    return [" ".join([f"{statements.file_status(result).text}.", *remarks]) + hint]


def print_json(data: JsonData) -> None:
    sys.stdout.writelines(json_data.encode_json(data))


def print_pair(report: Report) -> None:
    totals = report.subject
    assert isinstance(totals, Totals)
    print(*map(figure_line, totals_figures(totals)), *_conclusion_lines(totals), sep="\n")
    print_tables(report.non_empty_tables("groups", "speakers", "excerpts"))
    if report.csv_table_key == "errors":
        print_tables(report.non_empty_tables("terms", "numbers"), _LISTED_ROWS)
        print_error_list(report)
        return
    (summary,) = totals.summaries
    if sentences := summary.sentences:
        worst = nlargest(_LISTED_ROWS + 1, range(len(sentences)), key=sentences.errors.__getitem__)
        rows = [SentenceRow(sentences[number]) for number in worst if sentences.errors[number]]
        columns = sentence_columns(totals.rules.settings, totals.about, with_text=False)
        print_tables([Table("sentences", tr("Sentences"), masked(columns, report.mask), lambda: rows)], _LISTED_ROWS)
    findings = ("frequent", "numbers", "wrong_speakers") if DEFAULT_REPORT_OPTIONS.includes_breakdown(summary) else ()
    print_tables(report.non_empty_tables("terms", *findings), _LISTED_ROWS)
    print_tables(report.non_empty_tables("kinds"))


def print_delivery(report: Report) -> None:
    totals = report.subject
    assert isinstance(totals, Totals)
    if report.csv_table_key == "errors":
        print_error_list(report)
    print_tables(report.non_empty_tables("files", "rounds", "kinds", "groups"))
    print_tables(report.non_empty_tables("terms"), _LISTED_ROWS)
    # The details of wrong speakers are left out, because finding them only for this line would be slow.
    figures = [
        figure._replace(details=()) if figure.key == "attribution_cost" else figure for figure in totals_figures(totals)
    ]
    counts = filter(None, (statements.coverage_text(totals), statements.passing_text(totals)))
    print(
        "",
        *counts,
        *map(figure_line, figures if totals.summaries else ()),
        *map(report.mask, _conclusion_lines(totals)),
        sep="\n",
    )


def print_comparison(report: Report) -> None:
    ranking = report.subject
    assert isinstance(ranking, Ranking)
    print(wording.rules_text(report.rules))
    print_tables([*report.overviews(), *report.non_empty_tables("differences", "groups", "left_out")])
    disagreements = masked(engine_comparison.disagreements_table(ranking), report.mask)
    print_tables([*report.non_empty_tables("terms"), disagreements], _LISTED_ROWS)
    recommendation = engine_comparison.recommendation(ranking).text
    print("", *engine_comparison.scope_lines(ranking), recommendation, sep="\n")


def print_document(document: Document) -> None:
    print(wording.document_format_text(document))
    print_tables([utterances_table(document), omitted_table(document)])


def _conclusion_lines(totals: Totals) -> list[str]:
    lines = [statements.verdicts_text(totals.verdicts, totals.finding_count), statements.rounds_text(totals)]
    lines.append(wording.rules_text(totals.rules))
    if totals.result is not None:
        verdict, reasons = statements.acceptance_statement(totals)
        lines += [verdict.text, *reasons]
    else:
        results = totals.summary
        lines += [statements.known_excerpts_text(totals)]
        lines += [statements.one_sided_text(totals)] if results and results.has_one_sided_speakers else []
    return list(filter(None, lines))


def print_error_list(report: Report) -> None:
    for table in report.non_empty_tables("errors"):
        columns = [
            column._replace(spreadsheet_only=False) if column.key == "id" else column for column in table.columns
        ]
        print_tables([Table(table.key, table.title, columns, table.items).for_display().without_blank_columns()])


def print_tables(tables: Iterable[Table], max_rows: int | None = None) -> None:
    for table in (table.for_display() for table in tables):
        items = list(islice(table.items(), max_rows and max_rows + 1))
        if not items:
            continue
        shown = [*items[:max_rows], *([] if table.total is None else [table.total])]
        rows = [[wording.printable(column.title) for column in table.columns], *map(table.texts, shown)]
        print(f"\n{wording.printable(table.title)}")
        (_print_wrapped_table if sys.stdout.isatty() else _print_plain_table)(
            rows, [column.is_number for column in table.columns]
        )
        if max_rows and len(items) > max_rows:
            print(tr("… and more; --report and --json have a longer list."))


def _print_plain_table(rows: Sequence[Sequence[str]], are_numbers: Sequence[bool]) -> None:
    """Print a table without wrapping its cells. rich is avoided because it takes seconds for a thousand rows."""
    from rich.cells import cell_len

    sizes = [[len(text) if text.isascii() else cell_len(text) for text in row] for row in rows]
    widths = list(map(max, zip(*sizes, strict=True)))
    for number, (row, row_sizes) in enumerate(zip(rows, sizes, strict=True)):
        cells = zip(row, row_sizes, widths, are_numbers, strict=True)
        padded = [
            " " * (width - size) + text if right else text + " " * (width - size) for text, size, width, right in cells
        ]
        print(
            _COLUMN_GAP.join(padded).rstrip()
            + f"\n{'─' * (sum(widths) + len(_COLUMN_GAP) * (len(widths) - 1))}" * (not number)
        )


def _print_wrapped_table(rows: Sequence[Sequence[str]], are_numbers: Sequence[bool]) -> None:
    """Print a table wrapped to the width of the terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable

    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title, is_number in zip(rows[0], are_numbers, strict=True):
        table.add_column(title, justify="right" if is_number else "left", overflow="fold")
    for row in rows[1:]:
        table.add_row(*row)
    # Markup and emoji codes are off so that users' text stays text.
    Console(markup=False, emoji=False, highlight=False).print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[ProgressCallback]:
    """Yield a progress callback, which draws a bar only if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    # It is redrawn from here, because a process with a second thread could not fork its workers.
    with Bar(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(escape(wording.printable(title)), total=100)
        show_percent = lru_cache(maxsize=1)(lambda percent: bar.update(task, completed=percent, refresh=True))
        yield lambda share: show_percent(int(100 * share))


_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]
_WORK_FILE_SUFFIX = ".cpcer"


def _report_paths(arguments: Namespace) -> list[Path]:
    return [*(arguments.report or ()), *filter(None, [arguments.sheet]), *(arguments.group_reports or ())]


def check_destinations(project: Project, arguments: Namespace) -> None:
    """Check the output paths and flags before scoring, so that a long run does not fail at its end."""
    for path in _report_paths(arguments):
        export.check_destination(path)
    if arguments.group_reports and (isinstance(project, Pair) or not project.grouping):
        raise export.no_groups_error()
    if arguments.no_text and (arguments.save or arguments.corrected or arguments.final):
        print_notices([tr("Work files and corrected transcripts always hold the text.")])
    if arguments.save and arguments.save.suffix.lower() != _WORK_FILE_SUFFIX:
        text = Message("A work file’s name must end in .cpcer: “{name}”.", name=arguments.save.name)
        raise InputError("not_a_work_file", text)


def write_files(project: Project, report: Report, arguments: Namespace, options: ReportOptions) -> list[InputError]:
    """Write every file that the flags ask for, and return the errors of those that failed."""
    writes: list[tuple[Path, Callable[[ProgressCallback], object]]] = []
    force = bool(arguments.force)
    if arguments.save:
        writes.append((arguments.save, partial(_save_work_file, project, arguments.save, force)))
    if arguments.save_rules:
        writes.append((arguments.save_rules, lambda _: write_rules(project.rules, arguments.save_rules)))
    writes += [(path, partial(export.write_report, report, path, force=force)) for path in arguments.report or ()]
    # A work file's comment was written for a manager, so transcribers get only one that this command gives.
    hand_over = partial(_hand_over, project, arguments.comment or "", options, force)
    if arguments.sheet:
        writes.append((arguments.sheet, partial(hand_over, export.export_sheet, arguments.sheet)))
    writes += [(path, partial(hand_over, export.export_groups, path)) for path in arguments.group_reports or ()]
    if arguments.corrected:
        writes.append((arguments.corrected, partial(_save_corrected, project, arguments.corrected, SIDES, force)))
    if arguments.final:
        writes.append((arguments.final, partial(_save_corrected, project, arguments.final, ["final"], force)))
    failures = []
    for path, write in writes:
        try:
            with _clean_exit_on_signal(), progress_bar(tr("Writing {name}…", name=path.name)) as progress:
                write(progress)
        except InputError as error:
            failures.append(error)
    return failures


def _hand_over(
    project: Project,
    comment: str,
    options: ReportOptions,
    force: bool,
    write: Callable[..., object],
    path: Path,
    progress: ProgressCallback,
) -> None:
    totals = replace(cast("Pair | Delivery", project).totals(), about=replace(project.about, comment=comment))
    write(totals, path, options, progress, force=force)


def _save_work_file(project: Project, path: Path, force: bool, progress: ProgressCallback) -> None:
    from cpcer_desktop.project.storage.work_file import write_project

    write_project(cast("Pair | Delivery", project), path, may_drop_verdicts=force)


def _save_corrected(
    project: Project, folder: Path, versions: "Sequence[CorrectedVersion]", force: bool, progress: ProgressCallback
) -> None:
    from cpcer_desktop.project.corrected_files import corrected_files, format_caveat, save_files

    jobs = [pair.job() for pair in project.pairs if pair.effective_result.is_inspected]
    files = corrected_files(jobs, versions, None if isinstance(project, Pair) else cast("Delivery", project).sample)
    if caveat := format_caveat(jobs, versions, files):
        print_notices([str(caveat)])
    save_files(folder, files, force=force)


@contextmanager
def _clean_exit_on_signal() -> Iterator[None]:
    """Turn terminating signals into `SystemExit`, so that a half-written file of transcript text is removed."""

    def end(number: int, frame: object) -> None:
        for signal_number in previous_handlers:
            signal.signal(signal_number, signal.SIG_IGN)  # A second signal must not interrupt the clean-up.
        raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    handled = [
        signal_number
        for signal_number in _ENDING_SIGNALS
        if is_main and signal.getsignal(signal_number) != signal.SIG_IGN
    ]
    previous_handlers = {signal_number: signal.getsignal(signal_number) for signal_number in handled}
    try:
        for signal_number in handled:
            signal.signal(signal_number, end)
        yield
    finally:
        for signal_number, handler in previous_handlers.items():
            signal.signal(signal_number, handler)


EXIT_DONE, EXIT_NEEDS_ATTENTION, EXIT_NOTHING_SCORED = 0, 1, 2


def report_options_from_arguments(arguments: Namespace) -> ReportOptions:
    return ReportOptions(with_text=not arguments.no_text, with_errors=bool(arguments.list_errors))


def detail_from_arguments(project: Project, arguments: Namespace, shown: DetailLevel) -> DetailLevel:
    """Return the lowest level of detail that covers both the printed output (`shown`) and the saved files."""
    paths = _report_paths(arguments)
    reports = required_detail(paths, report_options_from_arguments(arguments), len(project.pairs))
    counts_errors = arguments.save or project.has_decisions
    return max(reports, DetailLevel.INDEX if counts_errors else shown)


def cache_sources_for_saving(project: Project, arguments: Namespace) -> None:
    """With `--save`, load the input texts now, so that the saved texts are the ones that were scored."""
    if arguments.save:
        project.cache_sources(load_sources(project.unloaded_files()))


def nothing_scored_error(totals: Totals) -> InputError:
    """Return the error that explains why no pair has a score."""
    for file_result in totals.file_results:
        if error := file_result.error:
            cause = text_with_flag_hint(error, totals.about)
            text = Message("Nothing could be scored. {name}: {cause}", name=file_result.job.name, cause=cause)
            return InputError("nothing_scored", text)
    references, hypotheses = (
        sum(not result.job.side(side).is_blank for result in totals.file_results) for side in SIDES
    )
    text = Message(
        "Nothing could be paired (references: {references:,}, hypotheses: {hypotheses:,}). "
        "Files pair by name, as S01.ref.txt does with S01.hyp.json; in one folder, the names need such markers. "
        "For other names use a pairing list.",
        references=references,
        hypotheses=hypotheses,
    )
    return InputError("nothing_paired", text)


def write_and_print(
    project: Project,
    report: Report,
    arguments: Namespace,
    print_report: Callable[[Report], None] | None,
    data: Callable[[], JsonData] | None = None,
) -> None:
    """Write the requested files, then print the report, or as JSON the `data` if that is given.

    A file that cannot be written stops neither the other files nor the printing; its error is raised at the end.
    """
    failures = write_files(project, report, arguments, report_options_from_arguments(arguments))
    if print_report:
        print_report_notices(report)
    if arguments.json:
        print_json((data or report.data)())
    elif print_report:
        print_report(report)
    if failures:
        print_notices(map(text_with_flag_hint, failures[1:]))
        raise failures[0]
