"""Mask personal data in file names throughout a finished report.

The results keep their true names, since files are grouped, sampled and read again by them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from cpcer_desktop.project.private_names import NameMasker, names_of
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports.content import FileSection, Report
from cpcer_desktop.reports.table import Column, Table

Mask = Callable[[str], str]


def name_masker(subject: Totals | Ranking, group: str | None = None) -> NameMasker:
    """Return the masker for the names of files, groups and sentences. It masks nothing unless the checks run."""
    parts = [system.totals for system in subject.systems] if isinstance(subject, Ranking) else [subject]
    if not (parts[0].rules.chosen_guideline or parts[0].is_check):
        return NameMasker(())
    results = [result for totals in parts for result in totals.file_results]
    results += [item.file_result for item in subject.left_out] if isinstance(subject, Ranking) else []
    names = [group or "", *names_of(result.job for result in results)]
    names += [subgroup.name for totals in parts for subgroup in totals.groups]
    names += [id_ for totals in parts for item in totals.summaries if item.sentences for id_ in item.sentences.ids]
    for notice in parts[0].remarks:  # These may name files that are not among the results.
        names += [value for value in notice.text.values.values() if isinstance(value, str)]
    return NameMasker(names)


def with_masked_names(report: Report, masker: NameMasker) -> Report:
    """Return the report with the masker applied to all the text that it gives."""
    if not masker:
        return report
    mask = masker.mask

    def masking(make: Callable[[], Any]) -> Callable[[], Any]:
        return lambda: masked(make(), mask)

    return replace(
        report,
        make_page=masking(report.make_page),
        overview=report.overview and masking(report.overview),
        tables={key: masking(make) for key, make in report.tables.items()},
        data=masking(report.data),
        sections=masking(report.sections),
        mask=mask,
    )


def masked(value: Any, mask: Mask) -> Any:
    """Return a part of a report with `mask` applied to every text in it."""
    inner = partial(masked, mask=mask)
    match value:
        case str():
            return mask(value)
        case Column():
            return value._replace(value=lambda item: inner(value.value(item))) if value.kind == "text" else value
        case Table():
            return replace(value, title=mask(value.title), columns=inner(value.columns))
        case FileSection():
            return value._replace(name=mask(value.name), errors=inner(value.errors))
        case dict():
            return {key: inner(item) for key, item in value.items()}
        case list():
            return list(map(inner, value))
        case tuple():
            return tuple.__new__(type(value), map(inner, value))
        case Iterator():
            return map(inner, value)
    return value
