"""The first page: what a manager needs to know, who has never heard of cpCER."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from operator import attrgetter
from typing import Any

from cpcer_desktop.core.result import Metrics
from cpcer_desktop.i18n import tr
from cpcer_desktop.reports import comparison_statements, comparison_tables, score_tables, statements, wording
from cpcer_desktop.reports.content import Fact, FirstPage
from cpcer_desktop.reports.extent import badness, worst_files
from cpcer_desktop.reports.figures import Figure, totals_figures
from cpcer_desktop.reports.metrics import METRICS, REVIEWED, STRICT, leading_metric, metrics_in_use, results_of
from cpcer_desktop.reports.origins import origin_text
from cpcer_desktop.reports.table import Column, Table
from cpcer_desktop.work.about import About
from cpcer_desktop.work.ranking import Ranking
from cpcer_desktop.work.rules import Rules
from cpcer_desktop.work.totals import Totals

_MOST_FIGURES, _WORST_FILES, _FAILED_FILES = 4, 5, 30
_FIRST_TO_GO = ("der", "tcp", "attribution_cost")


def totals_page(totals: Totals, title: str) -> FirstPage:
    rules = totals.rules
    verdict, reasons = statements.acceptance(totals)
    figures = _fewest(totals_figures(totals))
    facts = _facts(
        ("origin", tr("Made from"), origin_text(totals)),
        ("rule", tr("Rule"), " · ".join(wording.contract_parts(rules)) or tr("No limit was set")),
        ("counting", tr("Scoring rules"), _counting_text(rules)),
        ("checked", tr("Checked"), statements.checked_text(totals)),
        ("unchecked", tr("Not checked"), statements.unchecked_text(totals)),
        ("verdicts", tr("Verdicts"), statements.verdicts_text(totals.verdicts, totals.error_count)),
        ("rounds", tr("Since last round"), statements.rounds_text(totals)),
        ("marks", tr("Look at"), statements.marks_summary(totals)),
    )
    meanings = _meanings(rules, [figure.key for figure in figures])
    if totals.reviewed:
        text = tr("The score once a person has judged the errors, without those that were not held against the text.")
        meanings.append(Fact("reviewed", REVIEWED.title("").strip(), text))
    high = [wording.problem_text(notice) for notice in totals.notices if notice.code == "threshold_high"]
    tables = [table for table in (_groups(totals), _worst_files(totals)) if not table.is_empty]
    signature = _signature(totals.about)
    return FirstPage(title, verdict, [*reasons, *high], figures, facts, tables, meanings, signature)


def ranking_page(ranking: Ranking) -> FirstPage:
    totals = ranking.systems[0].totals
    rules, (checked, *cautions) = totals.rules, comparison_statements.scope_lines(ranking)
    left_out = len({item.outcome.job.name for item in ranking.left_out})
    facts = _facts(
        ("origin", tr("Made from"), origin_text(totals, ["ref"])),
        ("counting", tr("Scoring rules"), _counting_text(rules)),
        ("checked", tr("Checked"), f"{checked} {wording.length_text(totals.total.cp.length, rules.settings)}"),
        ("unchecked", tr("Not checked"), tr("Files left out: {count:,}", count=left_out) * bool(left_out)),
    )
    ranked = comparison_tables.ranking_table(ranking).for_reading()
    listed = {column.key for column in ranked.columns}.difference(_FIRST_TO_GO)
    keys = [metric.key for metric in metrics_in_use(rules) if metric.key in listed]
    engines = ranked.only("rank", "name", "low", "high", *keys)
    differences = comparison_tables.differences_table(ranking).without("low", "high")
    terms = comparison_tables.terms_table(ranking)
    contested = sorted(terms.items(), key=lambda row: -(row.gap or 0))
    tables = [engines, *[differences] * (len(ranking.differences) > 1), comparison_tables.groups_table(ranking)]
    tables.append(replace(terms.without("gap"), items=lambda: contested))
    meanings = [
        *_meanings(rules, keys),
        Fact("interval", tr("95% interval"), tr("Where the rate would likely lie on other recordings of this kind.")),
        Fact(
            "p_value",
            tr("p value"),
            tr("How often equal engines would differ this much by chance. Below 0.05 is clear."),
        ),
    ]
    verdict, tables = comparison_statements.recommendation(ranking), [own for own in tables if not own.is_empty]
    return FirstPage(tr("Engine comparison"), verdict, cautions, [], facts, tables, meanings, _signature(totals.about))


def _facts(*facts: tuple[str, str, str]) -> list[Fact]:
    return [Fact(*fact) for fact in facts if fact[2]]


def _counting_text(rules: Rules) -> str:
    return wording.rules_text(replace(rules, threshold=None, fail_on=frozenset()))


def _fewest(figures: list[Figure]) -> list[Figure]:
    dropped = [key for key in _FIRST_TO_GO if any(figure.key == key for figure in figures)]
    return [figure for figure in figures if figure.key not in dropped[: max(len(figures) - _MOST_FIGURES, 0)]]


def _meanings(rules: Rules, keys: Iterable[str]) -> list[Fact]:
    meanings = [Fact(key, METRICS[key].label(rules.settings), str(METRICS[key].meaning)) for key in keys]
    if STRICT.is_on(rules):
        text = tr("The score without the options that forgive notation or match speakers by name.")
        meanings.append(Fact("strict", STRICT.title("").strip(), text))
    return meanings


def _signature(about: About) -> list[Fact]:
    return _facts(
        ("comment", tr("Reviewer’s comment"), wording.printable(" ".join(about.comment.split()))),
        ("reviewer", tr("Reviewer"), wording.printable(about.reviewer)),
        ("date", tr("Date"), date.today().isoformat()),
    )


def _shown_keys(totals: Totals) -> list[str]:
    rates = {leading_metric(totals.rules, results_of(totals)).key, totals.rules.judge}
    return ["name", "length", *rates, *(f"reviewed.{key}" for key in rates), "terms", "covered", "status"]


def _with_accuracy(table: Table, rules: Rules, final: Callable[[Any], Metrics]) -> Table:
    """Beside the status, where the contract is written as one."""

    def accuracy(item: Any) -> float | None:
        return None if (rate := rules.judged(final(item)).rate) is None else 1 - rate

    columns = list(table.columns)
    if rules.as_accuracy and rules.threshold is not None:
        columns.insert(
            [own.key for own in columns].index("status"), Column("accuracy", tr("Accuracy"), accuracy, "rate")
        )
    return replace(table, columns=columns)


def _groups(totals: Totals) -> Table:
    table = score_tables.groups_table(totals).only("size", "failed", "utterances", *_shown_keys(totals))
    groups = sorted(totals.groups, key=lambda own: badness(own.result, totals.rules.judged(own.reviewed or own.total)))
    table = _with_accuracy(table, totals.rules, lambda own: own.reviewed or own.total)
    return replace(table.for_reading(), items=lambda: groups)


def _worst_files(totals: Totals) -> Table:
    """Those that go back, if any do."""
    key = totals.rules.judge if totals.rules.has_contract else leading_metric(totals.rules, results_of(totals)).key
    failed = totals.failed
    most = min(failed, _FAILED_FILES) or _WORST_FILES
    worst = [totals.outcomes[at] for at in worst_files(totals, most * (len(totals.outcomes) > 1), key)]
    rows = [score_tables.file_row(outcome, totals.about) for outcome in worst]
    table = score_tables.files_table(totals).only("group", "marks", *_shown_keys(totals)).for_reading()
    table = _with_accuracy(table, totals.rules, attrgetter("counts.final"))
    table = table if totals.rules.has_contract else table.without("status")
    title = tr("Failed files") if failed else tr("Files with the highest error rates")
    return replace(table, title=title, items=lambda: rows, total=None, size=failed).without_blank_columns()
