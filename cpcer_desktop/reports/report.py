"""Assemble the report of a pair, a delivery or an engine comparison."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from cpcer_desktop.i18n import tr
from cpcer_desktop.project.batch_scoring import inspect_again
from cpcer_desktop.project.file_result import FileResult
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports import (
    check_report,
    engine_comparison,
    finding_tables,
    json_data,
    score_tables,
    statements,
    wording,
)
from cpcer_desktop.reports.content import (
    DEFAULT_REPORT_OPTIONS,
    GENERATOR,
    Fact,
    FileSection,
    JsonData,
    Report,
    ReportOptions,
    listed_files,
    partial_list_notice,
)
from cpcer_desktop.reports.finding_tables import errors_table, finding_rows, fixed_errors_table
from cpcer_desktop.reports.first_page import ranking_page, totals_page
from cpcer_desktop.reports.masked_names import name_masker, with_masked_names
from cpcer_desktop.reports.metrics import figure_line, headline_figures
from cpcer_desktop.reports.redaction import mask_ranking, mask_totals, redact_ranking, redact_totals, without_hints
from cpcer_desktop.reports.table import Table
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.tasks.workers import run_in_workers

# With fewer files, rendering finishes before a worker process has started.
_MIN_FILES_FOR_WORKERS = 50


def pair_report(totals: Totals, options: ReportOptions = DEFAULT_REPORT_OPTIONS, score: Score | None = None) -> Report:
    """Return the report of one pair. Passing its `score` saves scoring the pair again."""
    (file_result,) = totals.file_results
    if file_result.error:
        raise file_result.error
    if totals.is_check:
        return with_masked_names(_check_report(totals, options, file_result.job.name), name_masker(totals))
    score_of = cache(lambda: score or inspect_again(file_result).reported_score)
    report = _totals_report(totals, options, file_result.job.name, lambda _: score_of(), json_data.score_data)
    is_test_set = totals.rules.settings.by_utterance and not options.with_errors
    report = replace(report, csv_table_key="sentences") if is_test_set else report
    return with_masked_names(report, name_masker(totals))


def delivery_report(
    totals: Totals, options: ReportOptions = DEFAULT_REPORT_OPTIONS, group: str | None = None
) -> Report:
    """Return the report of a delivery. One for a `group` goes to its transcriber, and so has no hints."""
    is_check = totals.is_check and not totals.is_sampled
    title = tr("Transcript check report") if is_check else tr("Transcript quality report")
    if group is not None:
        title, totals = f"{title}: {wording.group_name(group)}", without_hints(totals)
    if totals.is_sampled:
        from cpcer_desktop.reports.sample_report import sample_report

        report = sample_report(totals, options, title, _provenance_facts(totals.rules, with_text=False))
    elif totals.is_check:
        report = _check_report(totals, options, title)
    else:
        report = _totals_report(totals, options, title, _score_again, json_data.batch_data)
    return report if options.with_true_names else with_masked_names(report, name_masker(totals, group))


def pair_or_delivery_report(totals: Totals, options: ReportOptions = DEFAULT_REPORT_OPTIONS) -> Report:
    """Return the report of a pair or of a delivery, whichever the totals belong to."""
    return pair_report(totals, options) if totals.is_of_pair else delivery_report(totals, options)


def comparison_report(ranking: Ranking, options: ReportOptions = DEFAULT_REPORT_OPTIONS) -> Report:
    """Return the report of an engine comparison."""
    masker = name_masker(ranking)
    ranking = mask_ranking(ranking) if options.with_text else redact_ranking(ranking)
    first = ranking.systems[0].totals
    file_results = [file_result for system in ranking.systems for file_result in system.totals.file_results]
    file_results += [item.file_result for item in ranking.left_out]
    makers: dict[str, Callable[[Ranking], Table]] = {
        "differences": engine_comparison.differences_table,
        "groups": engine_comparison.group_rates_table,
        "terms": engine_comparison.term_recall_table,
        "disagreements": partial(
            engine_comparison.disagreements_table, score_of=_score_again if options.with_text else None
        ),
        "recordings": engine_comparison.recordings_table,
        "left_out": engine_comparison.left_out_table,
        "notices": engine_comparison.comparison_notices_table,
        "inputs": lambda _: score_tables.inputs_table(file_results, first.about),
    }
    report = Report(
        subject=ranking,
        rules=first.rules,
        make_page=partial(ranking_page, ranking),
        provenance=_provenance_facts(first.rules, options.with_text),
        overview=partial(engine_comparison.ranking_table, ranking),
        tables={key: partial(make, ranking) for key, make in makers.items()},
        csv_table_key="recordings",
        data=partial(json_data.comparison_data, ranking, options),
    )
    return with_masked_names(report, masker)


def _totals_report(
    totals: Totals,
    options: ReportOptions,
    title: str,
    score_of: score_tables.ScoreGetter,
    data: Callable[[Totals, ReportOptions], JsonData],
) -> Report:
    with_text = options.with_text
    totals = mask_totals(totals) if with_text else redact_totals(totals)
    listed = cache(
        lambda: replace(totals, file_results=[totals.file_results[index] for index in listed_files(totals, options)])
    )
    caution = partial_list_notice(totals, options)
    quoting: dict[str, Callable[[Totals], Table]] = {
        "fixed": fixed_errors_table,
        "numbers": finding_tables.changed_numbers_table,
        "frequent": finding_tables.frequent_errors_table,
        "wrong_speakers": finding_tables.wrong_speakers_table,
    }
    makers: dict[str, Callable[[Totals], Table]] = {
        "groups": score_tables.groups_table,
        "files": score_tables.files_table,
        "rounds": score_tables.rounds_table,
        "kinds": check_report.kinds_table,
        "errors": partial(errors_table, with_text=with_text),
        "notices": finding_tables.notices_table,
        "terms": score_tables.terms_table,
        **(quoting if with_text else {}),
        "excerpts": finding_tables.excerpts_table,
        "sentences": partial(score_tables.sentences_table, score_of=score_of if with_text else None),
        "speakers": score_tables.speakers_table,
        "confusion": finding_tables.confusion_table,
        "inputs": lambda subject: score_tables.inputs_table(subject.file_results, subject.about),
    }

    def table(key: str) -> Table:
        return makers[key](listed() if key in quoting or key in ("errors", "confusion") else totals)

    return Report(
        subject=totals,
        rules=totals.rules,
        make_page=partial(totals_page, totals, wording.printable(title)),
        provenance=_provenance_facts(totals.rules, with_text),
        overview=partial(score_tables.totals_table, totals),
        tables={key: partial(table, key) for key in makers},
        csv_table_key="errors" if options.with_errors else "files",
        data=partial(data, totals, options),
        sections=lambda: _file_sections(listed(), with_text, score_of),
        partial_list_warning=caution.message if caution else "",
    )


def _check_report(totals: Totals, options: ReportOptions, title: str) -> Report:
    totals = mask_totals(totals) if options.with_text else redact_totals(totals)
    makers: dict[str, Callable[[Totals], Table]] = {
        "kinds": check_report.kinds_table,
        "groups": check_report.groups_table,
        "files": check_report.files_table,
        "errors": partial(check_report.findings_table, with_text=options.with_text),
        "notices": finding_tables.notices_table,
        "inputs": lambda subject: score_tables.inputs_table(subject.file_results, subject.about),
    }
    version, settings, *_, made = _provenance_facts(totals.rules, with_text=False)
    return Report(
        subject=totals,
        rules=totals.rules,
        make_page=partial(check_report.check_page, totals, wording.printable(title)),
        provenance=[version, settings._replace(text=wording.check_rules_text(totals.rules) or wording.DASH), made],
        overview=None,
        tables={key: partial(make, totals) for key, make in makers.items()},
        csv_table_key="errors" if options.with_errors else "files",
        data=partial(check_report.check_data, totals, options),
    )


def _provenance_facts(rules: Rules, with_text: bool) -> list[Fact]:
    """Return the version, the settings and the time of the report.

    Equivalents are often words from the transcripts, so without text the settings only give their number.
    """
    facts = [Fact("version", tr("Version"), GENERATOR), Fact("settings", tr("Settings"), wording.rules_text(rules))]
    if with_text and (groups := rules.settings.equivalents):
        spellings = wording.printable("; ".join(map(" = ".join, groups)))
        facts.append(Fact("equivalents", tr("Equivalent spellings"), spellings))
    return [*facts, Fact("made", tr("Made"), datetime.now().strftime("%Y-%m-%d %H:%M"))]


def _file_sections(totals: Totals, with_text: bool, score_of: score_tables.ScoreGetter) -> Iterator[FileSection]:
    file_results = [file_result for file_result in totals.file_results if file_result.summary]
    errors = errors_table(totals, with_text).for_display().without_columns("name")
    alignments = _render_alignments(file_results, score_of) if with_text else [""] * len(file_results)
    for number, (file_result, alignment) in enumerate(zip(file_results, alignments, strict=True)):
        rows = finding_rows(file_result)
        lines = [figure_line(figure) for figure in headline_figures(file_result.summary, totals.rules)[:2]]
        lines += filter(None, [statements.verdicts_text(file_result.verdicts, file_result.finding_count)])
        table = replace(errors, items=rows.copy).without_blank_columns()
        yield FileSection(file_result.job.name, lines, table, alignment, number / len(file_results))


def _score_again(file_result: FileResult) -> Score:
    return inspect_again(file_result).reported_score


def _render_alignment(file_result: FileResult, score_of: score_tables.ScoreGetter = _score_again) -> str:
    assert file_result.summary
    from cpcer_desktop.reports.html_parts import alignment_html

    return alignment_html(score_of(file_result), file_result.summary.breakdown)


def _render_alignments(file_results: list[FileResult], score_of: score_tables.ScoreGetter) -> Iterable[str]:
    """Yield the alignment HTML of each file in order, using worker processes if there are many files."""
    if len(file_results) < _MIN_FILES_FOR_WORKERS:
        yield from (_render_alignment(file_result, score_of) for file_result in file_results)
        return
    finished: dict[int, str] = {}
    next_index = 0
    for index, html in run_in_workers(_render_alignment, file_results):
        if isinstance(html, InputError):
            raise html
        finished[index] = html
        while next_index in finished:
            yield finished.pop(next_index)
            next_index += 1
