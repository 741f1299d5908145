"""Rank several engines on the same references, with how sure the order is and where they differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from cpcer_desktop.formats.safe_write import real_path
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.file_result import FileResult, ScoreSummary
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.scoring.counts import rate_difference
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.statistics import (
    EngineCounts,
    Interval,
    bootstrap_intervals,
    holm_correction,
    permutation_p_value,
    resamples_for,
)

ENOUGH_RECORDINGS = 10
SIGNIFICANCE = 0.05


class ResamplingUnit(NamedTuple):
    """What is resampled: the index of a recording in every engine's results, and a sentence's id or `None`."""

    recording: int
    sentence: str | None


@dataclass(frozen=True)
class RankedEngine:
    """One engine in a ranking.

    `totals` holds only the shared recordings, in the same order for every engine. `columns` has each unit's counts.
    """

    name: str
    totals: Totals
    interval: Interval | None
    columns: EngineCounts = field(repr=False)


class EngineDifference(NamedTuple):
    """The cp rate of engine `a` minus that of `b`. `a` ranks higher, so the difference is never positive."""

    a: str
    b: str
    difference: float
    interval: Interval | None
    p_value: float

    @property
    def is_clear(self) -> bool:
        return self.p_value < SIGNIFICANCE


class Disagreement(NamedTuple):
    """Two engines' cp errors on one unit, whose reference has `length` tokens."""

    unit: ResamplingUnit
    length: int
    a_errors: int
    b_errors: int


class ExcludedResult(NamedTuple):
    """A file that one engine has no score for, and that the ranking therefore leaves out."""

    system: str
    file_result: FileResult


@dataclass(frozen=True)
class Ranking:
    """Several engines compared on their shared recordings. `systems` is sorted by cp rate, best first."""

    systems: tuple[RankedEngine, ...]
    differences: tuple[EngineDifference, ...]
    left_out: tuple[ExcludedResult, ...]
    references: int
    units: Sequence[ResamplingUnit] = field(repr=False)

    @property
    def recordings(self) -> int:
        return len(self.systems[0].totals.file_results)

    @property
    def by_utterance(self) -> bool:
        return any(unit.sentence is not None for unit in self.units)

    @property
    def resamples(self) -> int:
        return resamples_for(len(self.units))

    @property
    def is_complete(self) -> bool:
        return not self.left_out and all(system.totals.is_complete for system in self.systems)

    @property
    def has_too_few(self) -> bool:
        """Return whether there are so few units that the intervals are too narrow. The p values still hold."""
        return len(self.units) < ENOUGH_RECORDINGS

    def disagreements(self, a: str, b: str, listed: int = 100) -> list[Disagreement]:
        """Return the units on which two engines' errors differ most, the largest difference first."""
        columns = {system.name: system.columns for system in self.systems}
        rows = map(Disagreement, self.units, columns[a].lengths, columns[a].errors, columns[b].errors)
        differing = (row for row in rows if row.a_errors != row.b_errors)
        return nlargest(listed, differing, key=lambda row: abs(row.a_errors - row.b_errors))


def engine_names(paths: Sequence[Path]) -> list[str]:
    """Name each engine after its folder, with as many parent folders as it takes to tell them apart."""
    parts = [real_path(path).parts for path in paths]
    depths = [1] * len(parts)
    for _ in range(max(map(len, parts), default=0)):
        tails = [path_parts[-depth:] for path_parts, depth in zip(parts, depths, strict=True)]
        clashes = {
            tail for tail in tails if len({path_parts for path_parts in parts if path_parts[-len(tail) :] == tail}) > 1
        }
        depths = [depth + (tail in clashes) for tail, depth in zip(tails, depths, strict=True)]
    seen: Counter[str] = Counter()
    names = []
    for path_parts, depth in zip(parts, depths, strict=True):
        name = "/".join(path_parts[-depth:])
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def rank_engines(totals: Mapping[str, Totals]) -> Ranking:
    """Rank engines on the recordings that all of them have, with intervals and pairwise tests."""
    scored: dict[str, dict[object, FileResult]] = {
        name: {
            file_result.job.reference.identity: file_result
            for file_result in engine_totals.file_results
            if file_result.summary
        }
        for name, engine_totals in totals.items()
    }
    first, *others = scored.values()
    shared = [reference for reference in first if all(reference in other for other in others)]
    for reference in shared:
        _check_one_reference([results[reference] for results in scored.values()])
    common = {
        name: replace(engine_totals, file_results=[scored[name][item] for item in shared])
        for name, engine_totals in totals.items()
    }
    if not all(engine_totals.total.cp.length for engine_totals in common.values()):
        raise InputError("nothing_shared", Message("No recording with reference text was scored for every engine."))
    names = sorted(common, key=lambda name: common[name].total.cp.rate or 0.0)
    units, columns = _tabulate([common[name].summaries for name in names])
    intervals = bootstrap_intervals(columns) if len(units) > 1 else {}

    pairs = list(combinations(range(len(names)), 2))
    differences = []
    for (a, b), p_value in zip(
        pairs, holm_correction([permutation_p_value(columns[a], columns[b]) for a, b in pairs]), strict=True
    ):
        difference = rate_difference(common[names[a]].total.cp, common[names[b]].total.cp) or 0.0
        differences.append(EngineDifference(names[a], names[b], difference, intervals.get((a, b)), p_value))
    file_results = [
        (name, file_result) for name, engine_totals in totals.items() for file_result in engine_totals.file_results
    ]
    return Ranking(
        systems=tuple(
            RankedEngine(name, common[name], intervals.get((n, None)), columns[n]) for n, name in enumerate(names)
        ),
        differences=tuple(differences),
        left_out=tuple(
            ExcludedResult(name, file_result) for name, file_result in file_results if not file_result.summary
        ),
        references=len(
            {
                file_result.job.reference.identity
                for _, file_result in file_results
                if not file_result.job.reference.is_blank
            }
        ),
        units=units,
    )


def _check_one_reference(file_results: Sequence[FileResult]) -> None:
    first, *others = sides = [file_result.job.reference for file_result in file_results]
    is_edited = any(side.is_edited for side in sides)
    if any(side.options != first.options or (is_edited and side.text != first.text) for side in others):
        text = Message(
            "The reference “{name}” is not read alike for every engine. Read it the same way for each, or undo that.",
            name=first.label,
        )
        raise InputError("references_differ", text)


def _tabulate(engines: Sequence[Sequence[ScoreSummary]]) -> tuple[list[ResamplingUnit], list[EngineCounts]]:
    """Return the units and each engine's counts. A sentence that an engine lacks has no errors for it."""
    tables = [_counts_by_unit(summaries) for summaries in engines]
    units = list(dict.fromkeys(unit for table in tables for unit in table))
    columns = [EngineCounts(*zip(*[table.get(unit, (0, 0)) for unit in units], strict=True)) for table in tables]
    return units, columns


def _counts_by_unit(summaries: Sequence[ScoreSummary]) -> dict[ResamplingUnit, tuple[int, int]]:
    table = {}
    for recording, summary in enumerate(summaries):
        if (sentences := summary.sentences) is None:
            table[ResamplingUnit(recording, None)] = summary.metrics.cp.errors, summary.metrics.cp.length
        else:
            units = [ResamplingUnit(recording, sentence) for sentence in sentences.ids]
            table.update(zip(units, zip(sentences.cp_errors, sentences.lengths, strict=True), strict=True))
    return table
