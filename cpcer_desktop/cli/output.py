"""Results on standard output; notices and progress on standard error. rich is imported only when used."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from heapq import nlargest
from itertools import islice

from cpcer_desktop.cli.hints import hint_of, with_hint
from cpcer_desktop.core.measuring import Progress, ignore_progress
from cpcer_desktop.formats import Document
from cpcer_desktop.i18n import tr
from cpcer_desktop.reports import comparison_statements, comparison_tables, json_data, statements, statuses, wording
from cpcer_desktop.reports.content import Data, Report
from cpcer_desktop.reports.document_tables import omitted_table, utterances_table
from cpcer_desktop.reports.extent import IN_FULL
from cpcer_desktop.reports.figures import figure_line, totals_figures
from cpcer_desktop.reports.metrics import results_of
from cpcer_desktop.reports.score_tables import SentenceRow, sentence_columns
from cpcer_desktop.reports.table import Table
from cpcer_desktop.work.about import About
from cpcer_desktop.work.outcome import Outcome
from cpcer_desktop.work.ranking import Ranking
from cpcer_desktop.work.totals import Totals

_LISTED_ROWS = 10
_GAP = "   "


def warn(lines: Iterable[str]) -> None:
    label = tr("Notice")
    sys.stderr.writelines(f"{label}: {line}\n" for line in lines)


def warn_about(report: Report) -> None:
    subject = report.subject
    if isinstance(subject, Ranking):
        totals = subject.systems[0].totals
        named = [(f"{own.name}: ", outcome) for own in subject.systems for outcome in own.totals.outcomes]
        named += [(f"{item.system}: ", item.outcome) for item in subject.left_out]
    else:
        totals, named = subject, [("", outcome) for outcome in subject.outcomes]
    for engine, outcome in named:
        name = wording.printable(f"{engine}{outcome.job.present[-1].label}: ") if len(named) > 1 else ""
        warn(name + line for line in _remarks(outcome, totals.about))
    warn(map(with_hint, totals.notices if totals is subject else totals.remarks))


def _remarks(outcome: Outcome, about: About) -> list[str]:
    remarks = statuses.pairing_remarks(outcome, about)
    if outcome.summary:
        return [*remarks, *(with_hint(notice, about) for notice in outcome.summary.notices)]
    if outcome.job.basis == "conflict":
        remarks = [f"{about.side_name('hyp' if outcome.job.reference.is_blank else 'ref')}: {own}" for own in remarks]
    hint = hint_of(outcome.error) if outcome.error else ""
    return [" ".join([f"{statuses.status_of(outcome).text}.", *remarks]) + hint]


def show_json(data: Data) -> None:
    sys.stdout.writelines(json_data.encode(data))


def show_pair(report: Report) -> None:
    totals = report.subject
    assert isinstance(totals, Totals)
    print(*map(figure_line, totals_figures(totals)), *_conclusions(totals), sep="\n")
    _show_tables(report.filled("groups", "speakers", "excerpts"))
    if report.flat == "errors":
        _show_tables(report.filled("terms", "numbers"), _LISTED_ROWS)
        _show_errors(report)
        return
    (summary,) = totals.summaries
    if sentences := summary.sentences:
        worst = nlargest(_LISTED_ROWS + 1, range(len(sentences)), key=sentences.errors.__getitem__)
        rows = [SentenceRow(sentences[number]) for number in worst if sentences.errors[number]]
        columns = sentence_columns(totals.rules.settings, totals.about, with_text=False)
        _show_tables([Table("sentences", tr("Sentences"), columns, lambda: rows)], _LISTED_ROWS)
    findings = ("frequent", "numbers", "wrong_speakers") if IN_FULL.has_findings(summary) else ()
    _show_tables(report.filled("terms", *findings), _LISTED_ROWS)


def show_delivery(report: Report) -> None:
    totals = report.subject
    assert isinstance(totals, Totals)
    if report.flat == "errors":
        _show_errors(report)
    _show_tables(report.filled("files", "rounds", "groups"))
    _show_tables(report.filled("terms"), _LISTED_ROWS)
    # Wrongly given speech is not looked for just to print this.
    figures = [own._replace(details=()) if own.key == "attribution_cost" else own for own in totals_figures(totals)]
    counts = filter(None, (statements.coverage_text(totals), statements.passing_text(totals)))
    print("", *counts, *map(figure_line, figures if totals.summaries else ()), *_conclusions(totals), sep="\n")


def show_comparison(report: Report) -> None:
    ranking = report.subject
    assert isinstance(ranking, Ranking)
    print(wording.rules_text(report.rules))
    _show_tables([report.overview(), *report.filled("differences", "groups", "left_out")])
    _show_tables([*report.filled("terms"), comparison_tables.disagreements_table(ranking)], _LISTED_ROWS)
    recommendation = comparison_statements.recommendation(ranking).text
    print("", *comparison_statements.scope_lines(ranking), recommendation, sep="\n")


def show_document(document: Document) -> None:
    print(wording.format_text(document))
    _show_tables([utterances_table(document), omitted_table(document)])


def _conclusions(totals: Totals) -> list[str]:
    lines = [statements.verdicts_text(totals.verdicts, totals.error_count), statements.rounds_text(totals)]
    lines.append(wording.rules_text(totals.rules))
    if totals.rules.has_contract:
        verdict, reasons = statements.acceptance(totals)
        lines += [verdict.text, *reasons]
    else:
        results = results_of(totals)
        lines += [statements.known_excerpts_text(totals)]
        lines += [statements.one_sided_text(totals)] if results and results.has_one_sided_speakers else []
    return list(filter(None, lines))


def _show_errors(report: Report) -> None:
    for table in report.filled("errors"):
        columns = [column._replace(for_record=False) if column.key == "id" else column for column in table.columns]
        _show_tables([Table(table.key, table.title, columns, table.items).for_reading().without_blank_columns()])


def _show_tables(tables: Iterable[Table], most_rows: int | None = None) -> None:
    for table in (table.for_reading() for table in tables):
        items = list(islice(table.items(), most_rows and most_rows + 1))
        if not items:
            continue
        shown = [*items[:most_rows], *([] if table.total is None else [table.total])]
        rows = [[wording.printable(column.title) for column in table.columns], *map(table.texts, shown)]
        print(f"\n{wording.printable(table.title)}")
        (_draw_folded if sys.stdout.isatty() else _draw_in_full)(rows, [column.is_number for column in table.columns])
        if most_rows and len(items) > most_rows:
            print(tr("… and more; --report and --json have a longer list."))


def _draw_in_full(rows: Sequence[Sequence[str]], are_numbers: Sequence[bool]) -> None:
    """rich takes seconds for a thousand rows."""
    from rich.cells import cell_len

    sizes = [[len(text) if text.isascii() else cell_len(text) for text in row] for row in rows]
    widths = list(map(max, zip(*sizes, strict=True)))
    for number, (row, own) in enumerate(zip(rows, sizes, strict=True)):
        cells = zip(row, own, widths, are_numbers, strict=True)
        padded = [
            " " * (width - size) + text if right else text + " " * (width - size) for text, size, width, right in cells
        ]
        print(_GAP.join(padded).rstrip() + f"\n{'─' * (sum(widths) + len(_GAP) * (len(widths) - 1))}" * (not number))


def _draw_folded(rows: Sequence[Sequence[str]], are_numbers: Sequence[bool]) -> None:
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
def progress_bar(title: str) -> Iterator[Progress]:
    """Only a terminal shows anything."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(wording.printable(title)), total=1)
        yield lambda share: bar.update(task, completed=share)
