"""Several engines on the same references: their order, how sure it is, and where they differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from cpcer_desktop.core.counts import rate_difference
from cpcer_desktop.core.problems import InputError
from cpcer_desktop.core.statistics import Columns, Interval, bootstrap, holm, permutation_p, resamples_for
from cpcer_desktop.i18n import Message
from cpcer_desktop.system.saving import real_path
from cpcer_desktop.work.outcome import Outcome, Summary
from cpcer_desktop.work.totals import Totals

ENOUGH_RECORDINGS = 10
SIGNIFICANCE = 0.05


class Unit(NamedTuple):
    """What is resampled. `recording` indexes every system's outcomes; `sentence` is an id within it, or `None`."""

    recording: int
    sentence: str | None


@dataclass(frozen=True)
class System:
    """`totals` holds the shared recordings alone, in the same order for every system. `columns` has the units."""

    name: str
    totals: Totals
    interval: Interval | None
    columns: Columns = field(repr=False)


@dataclass(frozen=True)
class Difference:
    """The cp rate of `a` less that of `b`. `a` ranks higher, so this is never positive."""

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

    unit: Unit
    length: int
    a_errors: int
    b_errors: int


@dataclass(frozen=True)
class LeftOut:
    system: str
    outcome: Outcome


@dataclass(frozen=True)
class Ranking:
    """`systems` are ranked by total cp rate, the best first."""

    systems: tuple[System, ...]
    differences: tuple[Difference, ...]
    left_out: tuple[LeftOut, ...]
    references: int
    units: Sequence[Unit] = field(repr=False)

    @property
    def recordings(self) -> int:
        return len(self.systems[0].totals.outcomes)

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
        """The intervals are then too narrow. The test holds with any number."""
        return len(self.units) < ENOUGH_RECORDINGS

    def disagreements(self, a: str, b: str, listed: int = 100) -> list[Disagreement]:
        """The units on which two engines' errors differ most, the largest difference first."""
        columns = {system.name: system.columns for system in self.systems}
        rows = map(Disagreement, self.units, columns[a].lengths, columns[a].errors, columns[b].errors)
        differing = (row for row in rows if row.a_errors != row.b_errors)
        return nlargest(listed, differing, key=lambda row: abs(row.a_errors - row.b_errors))


def system_names(paths: Sequence[Path]) -> list[str]:
    """Each folder's name, with as many parents as it takes to tell them apart."""
    parts = [real_path(path).parts for path in paths]
    depths = [1] * len(parts)
    for _ in range(max(map(len, parts), default=0)):
        tails = [own[-depth:] for own, depth in zip(parts, depths, strict=True)]
        clashes = {tail for tail in tails if len({own for own in parts if own[-len(tail) :] == tail}) > 1}
        depths = [depth + (tail in clashes) for tail, depth in zip(tails, depths, strict=True)]
    seen: Counter[str] = Counter()
    names = []
    for own, depth in zip(parts, depths, strict=True):
        name = "/".join(own[-depth:])
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def rank(totals: Mapping[str, Totals]) -> Ranking:
    scored: dict[str, dict[object, Outcome]] = {
        name: {outcome.job.reference.identity: outcome for outcome in own.outcomes if outcome.summary}
        for name, own in totals.items()
    }
    first, *others = scored.values()
    shared = [reference for reference in first if all(reference in other for other in others)]
    for reference in shared:
        _check_one_reference([own[reference] for own in scored.values()])
    common = {name: replace(own, outcomes=[scored[name][item] for item in shared]) for name, own in totals.items()}
    if not all(own.total.cp.length for own in common.values()):
        raise InputError("nothing_shared", Message("No recording with reference text was scored for every engine."))
    names = sorted(common, key=lambda name: common[name].total.cp.rate or 0.0)
    units, columns = _tabulate([common[name].summaries for name in names])
    intervals = bootstrap(columns) if len(units) > 1 else {}

    pairs = list(combinations(range(len(names)), 2))
    differences = []
    for (a, b), p_value in zip(pairs, holm([permutation_p(columns[a], columns[b]) for a, b in pairs]), strict=True):
        difference = rate_difference(common[names[a]].total.cp, common[names[b]].total.cp) or 0.0
        differences.append(Difference(names[a], names[b], difference, intervals.get((a, b)), p_value))
    outcomes = [(name, outcome) for name, own in totals.items() for outcome in own.outcomes]
    return Ranking(
        systems=tuple(System(name, common[name], intervals.get((n, None)), columns[n]) for n, name in enumerate(names)),
        differences=tuple(differences),
        left_out=tuple(LeftOut(name, outcome) for name, outcome in outcomes if not outcome.summary),
        references=len({own.job.reference.identity for _, own in outcomes if not own.job.reference.is_blank}),
        units=units,
    )


def _check_one_reference(outcomes: Sequence[Outcome]) -> None:
    first, *others = sides = [outcome.job.reference for outcome in outcomes]
    is_edited = any(own.is_edited for own in sides)
    if any(own.options != first.options or (is_edited and own.text != first.text) for own in others):
        text = Message(
            "The reference “{name}” is not read alike for every engine. Read it the same way for each, or undo that.",
            name=first.label,
        )
        raise InputError("references_differ", text)


def _tabulate(engines: Sequence[Sequence[Summary]]) -> tuple[list[Unit], list[Columns]]:
    """A sentence that only some engines added is a row in which the others have no errors."""
    tables = [_counts_by_unit(summaries) for summaries in engines]
    units = list(dict.fromkeys(unit for table in tables for unit in table))
    columns = [Columns(*zip(*[table.get(unit, (0, 0)) for unit in units], strict=True)) for table in tables]
    return units, columns


def _counts_by_unit(summaries: Sequence[Summary]) -> dict[Unit, tuple[int, int]]:
    table = {}
    for recording, summary in enumerate(summaries):
        if (sentences := summary.sentences) is None:
            table[Unit(recording, None)] = summary.metrics.cp.errors, summary.metrics.cp.length
        else:
            units = [Unit(recording, sentence) for sentence in sentences.ids]
            table.update(zip(units, zip(sentences.cp_errors, sentences.lengths, strict=True), strict=True))
    return table
