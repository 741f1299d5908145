"""Write a report as one self-contained HTML page, or render its first page alone."""

from collections.abc import Iterator
from pathlib import Path

import jinja2

from cpcer_desktop.i18n import current_language, tr
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.totals import histogram
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.charts import axis_ticks, histogram_labels
from cpcer_desktop.reports.content import GENERATOR, Report
from cpcer_desktop.reports.first_page import fit_to_sheet
from cpcer_desktop.reports.html_parts import table_html, text_html
from cpcer_desktop.reports.metrics import METRICS, REVIEWED, ranking_metric
from cpcer_desktop.reports.table import Table
from cpcer_desktop.scoring.error_rates import ProgressCallback
from cpcer_desktop.scoring.problems import SIDES

_TEMPLATES = Path(__file__).parent / "templates"
# These tables appear in each file's section instead.
_IN_SECTIONS = ("errors", "wrong_speakers", "confusion")
_AFTER_SECTIONS = ("fixed", "frequent", "speakers", "sentences", "excerpts")


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shared = {"wording": wording, "table_html": table_html, "reviewed": REVIEWED.title, "maker": GENERATOR}
    return environment.get_template(name, globals=shared | {"language": current_language()})


def first_page_html(report: Report) -> str:
    """Return the first page as HTML that is simple enough for Qt's rich text to print on one A4 page."""
    return _template("alone.html").render(page=fit_to_sheet(report.page), meanings_title=tr("How to read the figures"))


def write_html(report: Report, path: Path, progress: ProgressCallback) -> None:
    """Write a report as one self-contained HTML file."""
    if report.sheet:
        with path.open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(_template("sheet.html").generate(sheet=report.sheet()))
        return
    subject, page = report.subject, fit_to_sheet(report.page)
    is_ranking = isinstance(subject, Ranking)
    files = 1 if isinstance(subject, Ranking) else len(subject.summaries)
    kept = (*page.facts, *page.signature)
    shortened = [fact for fact in (*report.page.facts, *report.page.signature) if fact not in kept]
    named = ranking_metric([system.totals for system in subject.systems] if isinstance(subject, Ranking) else [subject])
    metric = (named if is_ranking or report.rules.judge == "cp" else METRICS["plain"]).label(report.rules.settings)
    is_pair = not isinstance(subject, Ranking) and subject.is_of_pair
    is_check = not isinstance(subject, Ranking) and subject.is_check
    in_sections = () if is_check else _IN_SECTIONS
    tables = report.tables_except("inputs", *in_sections, *_AFTER_SECTIONS, *["files"] * is_pair)
    overviews = [table.for_display().without_blank_columns() for table in report.overviews()]
    tables = [table.without_blank_columns() for table in tables] if is_check else tables
    metadata = (subject.systems[0].totals if isinstance(subject, Ranking) else subject).about
    sides = {side: metadata.side_name(side) for side in SIDES}
    parts = _template("report.html").generate(
        page=page,
        meanings_title=tr("How to read the figures"),
        record=[*report.provenance, *shortened],
        rules=report.rules,
        listing=report.partial_list_warning,
        titles={
            "spread": tr("Spread of the files’ {metric} (%)", metric=metric),
            "intervals": tr("Total {metric} with its 95% interval: lower is better", metric=metric),
            "files": tr("Errors and alignment"),
            "reading": tr("In an error, “{ref}” is above and “{hyp}” below.", **sides),
            "record": tr("For the record"),
        },
        ranking=subject if is_ranking else None,
        ticks=axis_ticks(subject) if isinstance(subject, Ranking) else None,
        histogram=None if isinstance(subject, Ranking) or files < 2 else histogram(subject),
        histogram_labels=histogram_labels,
        tables=[*overviews, *map(Table.for_display, tables)],
        last_tables=map(Table.for_display, report.non_empty_tables(*_AFTER_SECTIONS)),
        inputs=report.tables["inputs"](),
        sections=_sections(report, progress),
    )
    with path.open("w", encoding="utf-8") as file:
        file.writelines(parts)


def _sections(report: Report, progress: ProgressCallback) -> Iterator[str]:
    for section in report.sections():
        progress(section.progress)
        lines = "".join(f'<p class="quiet">{text_html(line)}</p>' for line in section.lines)
        errors = "" if section.errors.is_empty else "".join(table_html(section.errors))
        heading = f"<h3>{text_html(section.name)}</h3>"
        yield f'<section class="file">{heading}{lines}{errors}{section.alignment_html}</section>'
