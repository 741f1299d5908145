"""Hold many pairs that are accepted or returned together, and compare several engines' deliveries."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, product
from pathlib import Path
from typing import TYPE_CHECKING

from cpcer_desktop.formats import ReadOptions, Source
from cpcer_desktop.formats.document import DEFAULT_OPTIONS
from cpcer_desktop.project.base import Project, ProjectState
from cpcer_desktop.project.inputs import Input, InputsBySide
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import BLANK_SIDE, FileOrigin, PairSide
from cpcer_desktop.project.pairing import FileMatch, Pairing, match_round
from cpcer_desktop.project.ranking import engine_names
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import ExcerptDraw, Grouping, Totals
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.verdicts import Verdict
from cpcer_desktop.scoring.problems import SIDES, Side

if TYPE_CHECKING:
    from cpcer_desktop.project.sample.draw import Sample, Segment
    from cpcer_desktop.project.sample.drawing import Inputs

RowKey = tuple[Input | None, Input | None, int]
_Row = tuple[RowKey, FileMatch, Pair | None]


def keyed_matches(matches: Iterable[FileMatch]) -> Iterator[tuple[RowKey, FileMatch]]:
    """Yield each match with a unique key, since a pairing list may have the same two files in several rows."""
    numbers: defaultdict[object, Iterator[int]] = defaultdict(count)
    return (((*match.couple, next(numbers[match.couple])), match) for match in matches)


class Delivery(Project):
    """Many pairs that are accepted or returned together.

    A history change names a pair's field, or `pairing`, `sample`, `excerpt_draw` or `place` (the pair reached).
    `known_pairs` has every pair that the pairing has ever made, so that a pair that comes back has its verdicts.
    While there are no references at all, each file is checked on its own, unless these are an engine's results.
    """

    def __init__(
        self, rules: Rules | None = None, *, shared: ProjectState | None = None, is_engine: bool = False
    ) -> None:
        super().__init__(rules, shared)
        self.is_engine = is_engine
        self.pairing = Pairing()
        self.sample: Sample | None = None
        self.excerpt_draw: ExcerptDraw | None = None
        self.place: str | None = None
        self.known_pairs: dict[RowKey, Pair] = {}
        self._pairs: list[Pair] = []
        self._prepared = self.pairing
        self._prepared_rows: list[_Row] | None = None

    @property
    def pairs(self) -> list[Pair]:
        return self._pairs

    @property
    def has_review_work(self) -> bool:
        """Return whether it holds decisions, edits or manual pairing that reopening the files would lose."""
        pairing = self.pairing
        has_options = any(item.options != DEFAULT_OPTIONS for item in (*pairing.references, *pairing.hypotheses))
        is_paired_by_hand = bool(self.pairs) and bool(pairing.chosen or pairing.separated or has_options)
        worked_on = [pair for pair in list(self.known_pairs.values()) if pair.has_review_work or pair.is_edited]
        # A conflict or another grouping hides a pair whose files are still here. Only removing them gives it up.
        here = {None, *pairing.references, *pairing.hypotheses} if worked_on else set()
        is_sampled = self.sample is not None and self.sample.has_work
        return (
            is_paired_by_hand
            or is_sampled
            or any(pair.match and here.issuperset(pair.match.couple) for pair in worked_on)
        )

    def pair_of(self, match: FileMatch) -> Pair:
        return next(pair for pair in self.pairs if pair.match == match)

    def prepare_pairing(self, pairing: Pairing) -> Pairing:
        """Do the slow part of `set_pairing` in advance, and return the pairing. Another thread may call this."""
        is_per_folder = self.grouping is not None and self.grouping.is_by_folder
        if pairing.per_folder != is_per_folder:
            pairing = replace(pairing, per_folder=is_per_folder)
        if pairing is not self._prepared:
            self.shared.protect_inputs(item.path for match in pairing.matches for item in match.inputs)
            self._prepared, self._prepared_rows = pairing, self._rows_of(pairing)
        return pairing

    def set_pairing(self, pairing: Pairing) -> None:
        """Replace the pairing. If its `revision` is later, its reading options replace those of the pairs."""
        pairing = self.prepare_pairing(pairing)
        is_revised = pairing.revision > self.pairing.revision
        with self.history.step():
            for key, match in keyed_matches(pairing.matches) if is_revised else ():
                for side in SIDES:
                    pair, item = self.known_pairs.get(key), match.input(side)
                    if pair and item and item.path == pair.side(side).path:
                        pair.set_options(side, item.options)
            holders, was_shown = self._edited_files(), set(self.pairs)
            self._set("pairing", pairing)
            if holders:
                self._transfer_edits(holders, was_shown, is_revised)

    def add(self, inputs: InputsBySide) -> None:
        self.set_pairing(self.pairing.add(inputs.get("ref", ()), inputs.get("hyp", ())))

    def add_late_files(self, inputs: Iterable[Input]) -> None:
        """Add files that come with a later round.

        One transcriber's folder, given on its own, is no part of its files' names, but it decides their group.
        """
        known = {folder for item in self.pairing.hypotheses for folder in item.folders[:1]}

        def named(item: Input) -> Input:
            given = item.path.parents[len(item.folders)].name
            return item.named_within(given) if given in known and known.isdisjoint(item.folders[:1]) else item

        self.add({"hyp": list(map(named, inputs))})

    def choose(self, reference: Input, hypothesis: Input) -> None:
        self.set_pairing(self.pairing.choose(reference, hypothesis))

    def unpair(self, pairs: Iterable[Pair]) -> None:
        self.set_pairing(self.pairing.unpair(_matches(pairs)))

    def remove(self, pairs: Iterable[Pair]) -> None:
        self.set_pairing(self.pairing.remove(_matches(pairs)))

    def clear(self, side: Side | None = None) -> None:
        with self.history.step():
            self.set_pairing(self.pairing.without_side(side) if side else Pairing())
            if side != "ref":
                self._set("sample", None)
                self._set("excerpt_draw", None)

    def set_options(
        self,
        pairs: Iterable[Pair],
        side: Side,
        options: ReadOptions,
        inputs_by_file: Mapping[Path, list[Input]] | None = None,
    ) -> None:
        """Set the reading options for every recording in these pairs' files.

        `inputs_by_file` is what the files then hold, as `recordings_by_file` returns it.
        """
        paths = {pair.side(side).path for pair in pairs} - {None}
        with self.history.step():
            for pair in self.known_pairs.values():
                if pair.side(side).path in paths:
                    pair.set_options(side, options)
            pairing = self.pairing.with_options(
                [item for item in self.pairing.side(side) if item.path in paths], options
            )
            self._set("pairing", self.prepare_pairing(pairing.with_recordings(inputs_by_file or {})))

    def similar_pairs(self, pair: Pair, side: Side) -> list[Pair]:
        """Return the pairs whose file on this side has the same suffix and was read, or not read, the same way."""

        def kind(candidate: Pair) -> object:
            path, result = candidate.side(side).path, candidate.result
            doubts = result and any(n.code == "unread_structure" and n.side == side for n in result.notices)
            layout = (doubts or result.formats[side == "hyp"]) if result and result.is_inspected else None
            return path and path.suffix.lower(), layout

        return [candidate for candidate in self.pairs if kind(candidate) == kind(pair)]

    def set_grouping(self, grouping: Grouping | None) -> None:
        with self.history.step():
            super().set_grouping(grouping)
            if self.pairing.per_folder != bool(grouping and grouping.is_by_folder):
                self.set_pairing(self.pairing)

    def set_place(self, name: str | None) -> None:
        self._set("place", name, undoable=False)

    def set_verdict_on_equal(self, error: Finding, verdict: Verdict | None) -> None:
        """Give one verdict to every known finding that equals this one, in all pairs."""
        with self.history.step():
            for pair in self.pairs:
                pair.set_verdict(pair.equal_finding_ids(error), verdict)

    def count_equal(self, error: Finding) -> int:
        return sum(len(pair.equal_finding_ids(error)) for pair in self.pairs)

    @property
    def can_sample(self) -> bool:
        """Return whether this is a delivery without references, which is what a sample stands in for."""
        return bool(self.pairs) and all(pair.ref.is_blank for pair in self.pairs)

    def sample_inputs(self) -> "Inputs":
        """Return the files that a sample covers. Files whose names conflict must be told apart first."""
        from cpcer_desktop.project.sample.drawing import Inputs

        jobs = {pair.name: job for pair in self.pairs if (job := pair.job()).basis != "conflict"}
        paths = {pair.name: path for pair in self.pairs if (path := pair.listening.recording)}
        recordings = {name: path for name, path in paths.items() if path not in self.shared.withheld}
        drawn = self.sample.files if self.sample else ()
        durations = {file.name: file.duration for file in drawn if file.duration is not None and file.name in paths}
        return Inputs(jobs, recordings, durations, self.shared.pcm_rate)

    def pair_named(self, name: str) -> Pair | None:
        return next((pair for pair in self.pairs if pair.name == name), None)

    def recording_of(self, name: str) -> Path | None:
        """Return the recording of the file with this name, unless the user has yet to agree to its place."""
        path = (pair := self.pair_named(name)) and pair.listening.recording
        return path if path and path not in self.shared.withheld else None

    def group_names(self) -> dict[str, str]:
        """Return the group of each file by its name, if the files are grouped."""
        totals = self.totals()
        return (
            {file_result.job.name: totals.group_of(file_result) for file_result in totals.file_results}
            if self.grouping
            else {}
        )

    def set_sample(self, sample: "Sample | None") -> None:
        self._set("sample", sample)

    def put_segments(self, segments: "Iterable[Segment]", *, undoable: bool = True) -> None:
        """Add segments to the sample, or replace those that have their ids."""
        assert self.sample
        self._set("sample", self.sample.with_segments(segments).segments, "segments", undoable=undoable)

    def clear_excerpts(self) -> None:
        """Remove the excerpts that release 1.1.0 drew, with the verdicts that were given against them."""
        with self.history.step():
            self._set("excerpt_draw", None)
            if not self.pairing.references:
                self.set_rules(replace(self.rules, settings=replace(self.rules.settings, excerpt=False)))
            for (reference, *_), pair in self.known_pairs.items():
                if reference is None and not pair.ref.is_blank:
                    pair.lock("ref", False)
                    pair.open("ref", BLANK_SIDE)
                    pair.remove_decisions(list(pair.decisions))

    def match_round_files(self, inputs: Iterable[Input]) -> dict[Pair, Input]:
        """Return which of these files would be which pair's next or earlier round."""
        pairs = [pair for pair in self.pairs if not pair.hyp.is_blank]
        names = [(pair.match.hypothesis if pair.match and pair.match.hypothesis else pair.hyp).name for pair in pairs]
        return {pairs[index]: item for index, item in match_round(names, list(inputs)).items()}

    def begin_round(self, files: Mapping[Pair, Input]) -> None:
        """Start a new round with these files. Call `cache_sources` first if they have overwritten the old ones."""
        with self.history.step():
            for pair, item in files.items():
                options = pair.hyp.options if item.path.suffix == Path(pair.hyp.path or "").suffix else item.options
                pair.begin_round(
                    replace(PairSide.from_input(item), options=replace(options, encoding=item.options.encoding))
                )

    def totals(self, pairs: Sequence[Pair] | None = None) -> Totals:
        file_results = [pair.effective_result for pair in (self.pairs if pairs is None else pairs)]
        rules = self.pairs[0].rules if self.pairs else self.rules
        fields = rules, file_results, self.about, self.grouping, self.excerpt_draw, self.shared.remarks
        if self.sample is None or not self.can_sample:
            return Totals(*fields)
        from cpcer_desktop.project.sample.assessment import SampledTotals

        return SampledTotals(*fields, sample=self.sample, delivery_size=len(self.pairs))

    def refresh(self, field: str) -> None:
        if field == "pairing":
            held = self._held_texts() if self.shared.is_stored else {}
            rows, self._prepared_rows = self._prepared_rows if self.pairing is self._prepared else None, None
            self._pairs = [self._pair_for(*row, held) for row in rows or self._rows_of(self.pairing)]
        if field in ("pairing", "excerpt_draw"):
            expects = (
                self.is_engine
                or self.excerpt_draw is not None
                or any(match.reference for match in self.pairing.matches)
            )
            for pair in self._pairs:
                if pair.expects_reference != expects:
                    pair.expects_reference = expects
                    pair.refresh("expects_reference")

    def _edited_files(self) -> dict[tuple[Side, Input], Pair]:
        """Return the pair that holds each file's edits or later rounds, preferring a visible one."""
        return {
            (side, item): pair
            for pair in [*self.known_pairs.values(), *self.pairs]
            for side in SIDES
            if _is_reworked(pair, side) and pair.match and (item := pair.match.input(side))
        }

    def _transfer_edits(
        self, holders: Mapping[tuple[Side, Input], Pair], was_shown: Container[Pair], is_revised: bool
    ) -> None:
        """Move each file's edits to its new pair, and take them from a pair that is no longer shown."""
        shown, given_up = set(self.pairs), []
        for pair, side in product((candidate for candidate in self.pairs if candidate not in was_shown), SIDES):
            item = pair.match and pair.match.input(side)
            if item and (holder := holders.get((side, item))) and not _is_reworked(pair, side):
                for field in ("hyp", "earlier") if side == "hyp" else ("ref",):
                    given_up += [(holder, field, getattr(pair, field))] * (holder not in shown)
                    self.history.change(pair, field, getattr(holder, field))
                if is_revised and item.path == pair.side(side).path:
                    pair.set_options(side, item.options)
        for holder, field, untouched in given_up:
            self.history.change(holder, field, untouched)

    def _rows_of(self, pairing: Pairing) -> list[_Row]:
        """Return a pairing's rows, with a new pair for each row that has none yet."""
        return [
            (key, match, None if key in self.known_pairs else Pair(shared=self.shared, match=match))
            for key, match in keyed_matches(pairing.matches)
        ]

    def _held_texts(self) -> dict[FileOrigin, Source]:
        """Return the stored texts, which also serve a file's new pair since the file itself may be gone."""
        sides = (side for pair in self.known_pairs.values() for side in (*pair.earlier[:1], pair.ref, pair.hyp))
        return {origin: side.source for side in sides if (origin := side.origin) and side.source}

    def _pair_for(self, key: RowKey, match: FileMatch, new: Pair | None, held: Mapping[FileOrigin, Source]) -> Pair:
        pair = self.known_pairs.setdefault(key, new) if new else self.known_pairs[key]
        if pair is new:
            if held:
                pair.ref, pair.hyp = (
                    replace(side, source=held.get(side.origin, side.source)) if side.origin else side
                    for side in pair.all_sides
                )
        elif pair.match != match:
            pair.match = match
            pair.refresh("match")
        return pair


def _is_reworked(pair: Pair, side: Side) -> bool:
    return pair.side(side).edited is not None or (side == "hyp" and bool(pair.earlier))


def _matches(pairs: Iterable[Pair]) -> list[FileMatch]:
    return [pair.match for pair in pairs if pair.match]


class Comparison(Project):
    """Several engines' results for one set of references, as a delivery for each with one shared history.

    A history change names `references`, `engines` or a field of those. An engine is named after its folder or file, or
    after its column of a test set.
    """

    def __init__(self, rules: Rules | None = None) -> None:
        super().__init__(rules)
        self.references: tuple[Input, ...] = ()
        self.engines: tuple[tuple[Path | str, Delivery], ...] = ()
        self.deliveries: dict[str, Delivery] = {}

    @property
    def pairs(self) -> list[Pair]:
        return [pair for delivery in self.deliveries.values() for pair in delivery.pairs]

    @property
    def has_review_work(self) -> bool:
        return any(pair.has_review_work or pair.is_edited for pair in self.pairs)

    def add_references(self, inputs: Iterable[Input]) -> None:
        inputs = tuple(inputs)
        with self.history.step():
            self._set("references", tuple(dict.fromkeys([*self.references, *inputs])))
            for delivery in self.deliveries.values():
                delivery.add({"ref": list(inputs)})

    def clear_references(self) -> None:
        with self.history.step():
            self._set("references", ())
            for delivery in self.deliveries.values():
                delivery.clear("ref")

    def add_engine(self, origin: Path | str, inputs: Iterable[Input], *, is_new: bool = False) -> Delivery:
        """Add an engine's files and return its delivery. They join an existing engine unless `is_new` is set."""
        with self.history.step():
            if is_new or (delivery := dict(self.engines).get(origin)) is None:
                delivery = Delivery(shared=self.shared, is_engine=True)
                self._set("engines", (*self.engines, (origin, delivery)))
                delivery.set_pairing(Pairing(self.references, tuple(dict.fromkeys(inputs))))
            else:
                delivery.add({"hyp": list(inputs)})
        return delivery

    def remove_engines(self, *names: str) -> None:
        removed = [self.deliveries[name] for name in names]
        self._set("engines", tuple(engine for engine in self.engines if engine[1] not in removed))

    def open_test_set(self, reference: Input, results: Mapping[str, Input]) -> None:
        """Replace all references and engines with the columns of a test set."""
        with self.history.step():
            self._set("engines", ())
            self._set("references", (reference,))
            for name, item in results.items():
                self.add_engine(name, [item])

    def totals(self) -> dict[str, Totals]:
        """Return each engine's totals by name, as `rank_engines` takes them."""
        return {name: delivery.totals() for name, delivery in self.deliveries.items()}

    def refresh(self, field: str) -> None:
        if field == "engines":
            folders = iter(engine_names([origin for origin, _ in self.engines if isinstance(origin, Path)]))
            self.deliveries = {
                next(folders) if isinstance(origin, Path) else origin: delivery for origin, delivery in self.engines
            }
