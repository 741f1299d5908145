"""Compose a report's first page for readers who do not know the metrics, and fit it on one A4 sheet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from math import ceil
from operator import attrgetter
from typing import Any

from cpcer_desktop.i18n import tr
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.rules import ReportMetadata, Rules
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports import engine_comparison, score_tables, statements, wording
from cpcer_desktop.reports.content import Fact, FirstPage, worst_files, worst_first_key
from cpcer_desktop.reports.metrics import (
    METRICS,
    REVIEWED,
    STRICT,
    Figure,
    leading_metric,
    metrics_in_use,
    totals_figures,
)
from cpcer_desktop.reports.statements import origin_text
from cpcer_desktop.reports.table import Column, Table
from cpcer_desktop.scoring.result import Metrics

_MAX_FIGURES, _WORST_FILES, _FAILED_FILES = 4, 5, 30
_METRICS_DROPPED_FIRST = ("der", "tcp", "attribution_cost")


def totals_page(totals: Totals, title: str) -> FirstPage:
    """Return the first page of the report of a pair or a delivery."""
    rules = totals.rules
    conclusion, reasons = statements.acceptance_statement(totals)
    figures = _limit_figures(totals_figures(totals))
    facts = non_empty_facts(
        ("origin", tr("Made from"), origin_text(totals)),
        ("rule", tr("Rule"), " · ".join(wording.acceptance_rule_texts(rules)) or tr("No limit was set")),
        ("counting", tr("Scoring rules"), counting_text(rules)),
        ("checked", tr("Checked"), statements.checked_text(totals)),
        ("unchecked", tr("Not checked"), statements.unchecked_text(totals)),
        ("verdicts", tr("Verdicts"), statements.verdicts_text(totals.verdicts, totals.finding_count)),
        ("rounds", tr("Since last round"), statements.rounds_text(totals)),
        ("marks", tr("Look at"), statements.alerts_summary(totals)),
    )
    meanings = _metric_explanations(rules, [figure.key for figure in figures])
    if totals.reviewed:
        text = tr("The score once a person has judged the errors, without those that were not held against the text.")
        meanings.append(Fact("reviewed", REVIEWED.title("").strip(), text))
    high_threshold_notices = [
        wording.problem_text(notice) for notice in totals.notices if notice.code == "threshold_high"
    ]
    tables = [table for table in (_groups_worst_first(totals), _worst_files_table(totals)) if not table.is_empty]
    return FirstPage(
        title,
        conclusion,
        [*reasons, *high_threshold_notices],
        figures,
        facts,
        tables,
        meanings,
        signature(totals.about),
    )


def ranking_page(ranking: Ranking) -> FirstPage:
    """Return the first page of an engine comparison."""
    totals = ranking.systems[0].totals
    rules, (checked, *cautions) = totals.rules, engine_comparison.scope_lines(ranking)
    left_out = len({item.file_result.job.name for item in ranking.left_out})
    facts = non_empty_facts(
        ("origin", tr("Made from"), origin_text(totals, ["ref"])),
        ("counting", tr("Scoring rules"), counting_text(rules)),
        ("checked", tr("Checked"), f"{checked} {wording.length_text(totals.total.cp.length, rules.settings)}"),
        ("unchecked", tr("Not checked"), tr("Files left out: {count:,}", count=left_out) * bool(left_out)),
    )
    ranked = engine_comparison.ranking_table(ranking).for_display()
    listed = {column.key for column in ranked.columns}.difference(_METRICS_DROPPED_FIRST)
    keys = [metric.key for metric in metrics_in_use(rules) if metric.key in listed]
    engines = ranked.with_only_columns("rank", "name", "low", "high", *keys)
    differences = engine_comparison.differences_table(ranking).without_columns("low", "high")
    terms = engine_comparison.term_recall_table(ranking)
    contested = sorted(terms.items(), key=lambda row: -(row.gap or 0))
    tables = [engines, *[differences] * (len(ranking.differences) > 1), engine_comparison.group_rates_table(ranking)]
    tables.append(replace(terms.without_columns("gap"), items=lambda: contested))
    meanings = [
        *_metric_explanations(rules, keys),
        Fact("interval", tr("95% interval"), tr("Where the rate would likely lie on other recordings of this kind.")),
        Fact(
            "p_value",
            tr("p value"),
            tr("How often equal engines would differ this much by chance. Below 0.05 is clear."),
        ),
    ]
    conclusion, tables = engine_comparison.recommendation(ranking), [table for table in tables if not table.is_empty]
    return FirstPage(
        tr("Engine comparison"), conclusion, cautions, [], facts, tables, meanings, signature(totals.about)
    )


def non_empty_facts(*facts: tuple[str, str, str]) -> list[Fact]:
    return [Fact(*fact) for fact in facts if fact[2]]


def counting_text(rules: Rules) -> str:
    return wording.rules_text(replace(rules, threshold=None, fail_on=frozenset()))


def _limit_figures(figures: list[Figure]) -> list[Figure]:
    dropped = [key for key in _METRICS_DROPPED_FIRST if any(figure.key == key for figure in figures)]
    return [figure for figure in figures if figure.key not in dropped[: max(len(figures) - _MAX_FIGURES, 0)]]


def _metric_explanations(rules: Rules, keys: Iterable[str]) -> list[Fact]:
    meanings = [Fact(key, METRICS[key].label(rules.settings), str(METRICS[key].meaning)) for key in keys]
    if STRICT.is_on(rules):
        text = tr("The score without the options that forgive notation or match speakers by name.")
        meanings.append(Fact("strict", STRICT.title("").strip(), text))
    return meanings


def signature(metadata: ReportMetadata) -> list[Fact]:
    return non_empty_facts(
        ("comment", tr("Reviewer’s comment"), wording.printable(" ".join(metadata.comment.split()))),
        ("reviewer", tr("Reviewer"), wording.printable(metadata.reviewer)),
        ("date", tr("Date"), date.today().isoformat()),
    )


def _shown_column_keys(totals: Totals) -> list[str]:
    rates = {leading_metric(totals.rules, totals.summary).key, totals.rules.judge}
    return ["name", "length", *rates, *(f"reviewed.{key}" for key in rates), "terms", "covered", "status"]


def _with_accuracy(table: Table, rules: Rules, final: Callable[[Any], Metrics]) -> Table:
    """Add an accuracy column before the status, if the limit is stated as an accuracy."""

    def accuracy(item: Any) -> float | None:
        return None if (rate := rules.judged_counts(final(item)).rate) is None else 1 - rate

    columns = list(table.columns)
    if rules.as_accuracy and rules.threshold is not None:
        columns.insert(
            [column.key for column in columns].index("status"), Column("accuracy", tr("Accuracy"), accuracy, "rate")
        )
    return replace(table, columns=columns)


def _groups_worst_first(totals: Totals) -> Table:
    table = score_tables.groups_table(totals).with_only_columns(
        "size", "failed", "utterances", *_shown_column_keys(totals)
    )
    groups = sorted(
        totals.groups,
        key=lambda group: worst_first_key(group.result, totals.rules.judged_counts(group.reviewed or group.total)),
    )
    table = _with_accuracy(table, totals.rules, lambda group: group.reviewed or group.total)
    return replace(table.for_display(), items=lambda: groups)


def _worst_files_table(totals: Totals) -> Table:
    """Return a table of the failed files or, if none fails, of the files with the highest error rates."""
    key = totals.rules.judge if totals.rules.has_pass_criteria else leading_metric(totals.rules, totals.summary).key
    failed = totals.failed
    limit = min(failed, _FAILED_FILES) or _WORST_FILES
    worst = [totals.file_results[index] for index in worst_files(totals, limit * (len(totals.file_results) > 1), key)]
    rows = [score_tables.file_row(file_result, totals.about) for file_result in worst]
    table = (
        score_tables.files_table(totals).with_only_columns("group", "marks", *_shown_column_keys(totals)).for_display()
    )
    table = _with_accuracy(table, totals.rules, attrgetter("counts.final"))
    table = table if totals.result is not None else table.without_columns("status")
    title = tr("Failed files") if failed else tr("Files with the highest error rates")
    return replace(table, title=title, items=lambda: rows, total=None, size=failed).without_blank_columns()


# Sizes are in points, as in the style sheet. `_FRAME_HEIGHT` covers the margins and headings that are always there.
_SHEET_HEIGHT, _FRAME_HEIGHT, _CARDS_HEIGHT, _TABLE_HEADING_HEIGHT, _ROW_HEIGHT = 750, 95, 90, 46, 16.5
_WIDTH, _FACT_WIDTH, _LINE_SPACING, _FACT_PADDING = 480, 410, 1.35, 2
_LONGEST_TITLE, _LONGEST_FACT, _LONGEST_COMMENT, _LONGEST_NAME = 50, 130, 240, 18
_MIN_ROWS, _MAX_COLUMNS = 3, 8
_COLUMNS_DROPPED_FIRST = ("length", "covered", "utterances", "terms", "group")


def fit_to_sheet(page: FirstPage) -> FirstPage:
    """Shorten a first page's texts and tables to fit one A4 sheet. The later pages have them in full."""
    page = page._replace(
        title=wording.truncate(page.title, _LONGEST_TITLE),
        facts=[fact._replace(text=wording.truncate(fact.text, _LONGEST_FACT)) for fact in page.facts],
        signature=[fact._replace(text=wording.truncate(fact.text, _LONGEST_COMMENT)) for fact in page.signature],
    )
    facts = [*page.facts, *(fact for fact in page.signature if fact.key == "comment")]
    room: float = (
        _SHEET_HEIGHT
        - _FRAME_HEIGHT
        - _CARDS_HEIGHT * bool(page.figures)
        - _FACT_PADDING * (len(facts) + len(page.meanings))
    )
    room -= _text_height([page.title], 16) + _text_height([page.conclusion.text], 12) + _text_height(page.reasons, 9)
    room -= _text_height([fact.text for fact in facts], 9, _FACT_WIDTH)
    room -= _text_height([fact.text for fact in page.meanings], 8, _FACT_WIDTH)
    tables, min_table_height = [], _TABLE_HEADING_HEIGHT + _MIN_ROWS * _ROW_HEIGHT
    for table in page.tables:
        items, reserved = list(table.items()), min_table_height * (table is not page.tables[-1])
        if room >= _TABLE_HEADING_HEIGHT + _ROW_HEIGHT * min(len(items), _MIN_ROWS):
            max_rows = max(int((room - _TABLE_HEADING_HEIGHT - reserved) // _ROW_HEIGHT), _MIN_ROWS)
            tables.append(_first_rows(table, items, max_rows))
            room -= _TABLE_HEADING_HEIGHT + _ROW_HEIGHT * min(len(items), max_rows)
    return page._replace(tables=tables)


def title_with_row_count(table: Table, shown: int) -> str:
    """Return a table's title, adding how many of its rows are shown if some are left out.

    The table of files is already a selection, so its `size` is used as the full count.
    """
    count = table.size if table.key == "files" else len(list(table.items()))
    counted = tr("{title} ({shown:,} of {count:,})", title=table.title, shown=shown, count=count)
    return counted if count > shown else table.title


def _text_height(texts: Iterable[str], size: float, width: float = _WIDTH) -> float:
    """Estimate the height of wrapped texts, taking Hangul to be square and other letters half as wide."""
    halves = (len(text) + sum(letter > "\u2e7f" for letter in text) for text in texts)
    return size * _LINE_SPACING * sum(ceil(half_widths * size / 2 / width) for half_widths in halves)


def _first_rows(table: Table, items: Sequence[Any], max_rows: int) -> Table:
    def short(column: Column) -> Column:
        value = column.value
        return column._replace(value=lambda item: wording.truncate(value(item) or "", _LONGEST_NAME))

    spare = [key for key in _COLUMNS_DROPPED_FIRST if any(column.key == key for column in table.columns)]
    table = table.without_columns(*spare[: max(len(table.columns) - _MAX_COLUMNS, 0)])
    columns = [short(column) if column.kind == "text" else column for column in table.columns]
    title = title_with_row_count(table, min(max_rows, len(items)))
    return replace(table, title=title, columns=columns, items=lambda: items[:max_rows])
