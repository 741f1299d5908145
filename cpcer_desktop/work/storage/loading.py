"""Rows to a piece of work. The file may come from anyone, so every value is checked and no path is trusted."""

import os
import sqlite3
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from cpcer_desktop.core.problems import InputError, Notice
from cpcer_desktop.core.review.times import Mark
from cpcer_desktop.formats import Omission, ReadOptions, Source
from cpcer_desktop.work import rules_file
from cpcer_desktop.work.about import About
from cpcer_desktop.work.base import Shared
from cpcer_desktop.work.delivery import Delivery, keyed
from cpcer_desktop.work.groups import Grouping, grouping_by
from cpcer_desktop.work.job import Judgement
from cpcer_desktop.work.pair import Listening, Pair
from cpcer_desktop.work.pairing.inputs import Input
from cpcer_desktop.work.pairing.matching import Match, Pairing
from cpcer_desktop.work.recordings import is_local
from cpcer_desktop.work.sampling import Sample
from cpcer_desktop.work.sides import Origin, PairSide
from cpcer_desktop.work.storage import records
from cpcer_desktop.work.storage.database import DamagedError
from cpcer_desktop.work.storage.paths import FolderFinder
from cpcer_desktop.work.storage.writing import source_id


class Loader:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database, self._folder = database, folder
        self._values = dict(database.execute("SELECT key, value FROM work"))
        self._paths: dict[str, Path] = {}
        self._finder = FolderFinder(folder, self._value("folders", list[str] | None) or ())

    def load(self) -> tuple[Pair | Delivery, dict[Pair, int]]:
        """The work, and its pairs' ids."""
        shared = self._shared()
        pairs = self._pairs(shared)
        work: Pair | Delivery
        if self._value("kind", str) == "pair":
            (work,) = pairs.values()
        else:
            work = self._delivery(shared, pairs)
        shared.withheld = frozenset(path for written, path in self._paths.items() if not is_local(written))
        shared.withheld |= self._reaching_out(work, list(pairs.values()))
        shared.protect(self._paths.values())
        return work, {pair: number for number, pair in pairs.items()}

    def _reaching_out(self, work: Pair | Delivery, pairs: list[Pair]) -> set[Path]:
        """Files outside its folder whose text it lacks, and would take in. One that cannot be read gives nothing."""
        sides = [side for pair in pairs for side in pair.all_sides]
        origins = {side.origin for side in sides if side.needs_loading}
        if isinstance(work, Delivery):
            held = {side.path for side in sides if side.source}
            rows = (item for match in work.pairing.chosen for item in match.inputs)
            inputs = (*work.pairing.references, *work.pairing.hypotheses, *rows)
            origins |= {Origin(own.path, own.options.encoding) for own in inputs if own.path not in held}
        folder = os.path.normpath(self._folder)
        outside = (own for own in origins if own and not own.path.is_relative_to(folder))
        return {own.path for own in outside if own.path not in work.shared.withheld and _could_give_text(own)}

    def _value(self, key: str, kind: Any) -> Any:
        return records.decode(self._values.get(key, "null"), kind)

    def _shared(self) -> Shared:
        shared = Shared(rules_file.from_rows(enumerate(self._value("rules", list[list[str]]), 1)))
        shared.about = About(**asdict(self._value("about", records.About)))
        if grouping := self._value("grouping", records.Grouping | None):
            shared.grouping = grouping_by(grouping.by) if grouping.labels is None else Grouping(**asdict(grouping))
        shared.recordings_folder = self._optional_path(self._value("recordings_folder", str | None))
        shared.remarks = _notices(self._value("remarks", list[records.Remark]))
        return shared

    def _pairs(self, shared: Shared) -> dict[int, Pair]:
        sources = {
            row[0]: _source(*row) for row in self._database.execute("SELECT id, details, text, data FROM sources")
        }
        sides: dict[int, list[PairSide]] = {}
        for number, key, details, edited in self._database.execute(
            "SELECT pair, source, details, edited FROM sides ORDER BY pair, slot"
        ):
            values = asdict(records.decode(details, records.Side))
            values |= {"path": self._optional_path(values["path"]), "options": _options(values["options"])}
            side = PairSide(**values, source=key and sources[key], edited=msgspec.convert(edited, str | None))
            sides.setdefault(number, []).append(side)
        pairs = {}
        for number, details in self._database.execute("SELECT id, details FROM pairs ORDER BY id"):
            stored = records.decode(details, records.Pair)
            pair = pairs[number] = Pair(shared=shared, match=stored.match and self._match(stored.match))
            pair.ref, pair.hyp, *earlier = sides[number]
            marks = tuple(Mark(**asdict(mark)) for mark in stored.marks)
            pair.earlier, pair.place = tuple(earlier), stored.place
            pair.listening = Listening(self._optional_path(stored.recording), stored.offset, marks)
        for number, error_id, *judgement in self._database.execute("SELECT * FROM judgements"):
            pairs[number].judgements[str(error_id)] = msgspec.convert(judgement, Judgement)
        return pairs

    def _delivery(self, shared: Shared, pairs: dict[int, Pair]) -> Delivery:
        stored = self._value("pairing", records.Pairing)
        pairing = Pairing(
            references=tuple(map(self._input, stored.references)),
            hypotheses=tuple(map(self._input, stored.hypotheses)),
            chosen=tuple(map(self._match, stored.chosen)),
            separated=frozenset((self._input(ref), self._input(hyp)) for ref, hyp in stored.separated),
            per_folder=stored.per_folder,
        )
        matches = {number: pair.match for number, pair in pairs.items() if pair.match}
        # The rows as they were saved, even if a later release would pair the files otherwise.
        vars(pairing)["matches"] = [matches[number] for number in stored.rows]
        delivery = Delivery(shared=shared)
        numbers = dict.fromkeys([*stored.rows, *matches])
        keys = (key for key, _ in keyed(matches[number] for number in numbers))
        delivery.known = {key: pairs[number] for key, number in zip(keys, numbers, strict=True)}
        delivery.pairing, delivery.place = pairing, self._value("place", str | None)
        delivery.sample = (sample := self._value("sample", records.Sample | None)) and Sample(**asdict(sample))
        delivery.refresh("pairing")
        return delivery

    def _match(self, match: records.Match) -> Match:
        reference, hypothesis = (self._input(item) if item else None for item in (match.reference, match.hypothesis))
        return Match(match.name, reference, hypothesis, match.basis, match.is_expected)

    def _input(self, file: records.File) -> Input:
        path, options = self._path(file.path), _options(file.options)
        return Input(path, file.name, file.recording, file.sole_id, options, file.column, file.is_given)

    def _optional_path(self, written: str | None) -> Path | None:
        return None if written is None else self._path(written)

    def _path(self, stored: str) -> Path:
        written = self._finder.reveal(stored)
        if written not in self._paths:
            self._paths[written] = Path(os.path.normpath(self._folder / written) if is_local(written) else written)
        return self._paths[written]


def _could_give_text(origin: Origin) -> bool:
    try:
        if not origin.path.is_file():
            return origin.path.exists()  # a device, which reading might wait for
        origin.load()
    except (InputError, OSError):
        return False
    return True


def _options(options: records.Options) -> ReadOptions:
    return ReadOptions(**asdict(options))


def _notices(remarks: list[records.Remark]) -> tuple[Notice, ...]:
    return tuple(Notice(remark.code, remark.text, remark.line, remark.side) for remark in remarks)


def _source(key: str, details: str, text: str, data: bytes | None) -> Source:
    stored = records.decode(details, records.Source)
    if key != source_id(stored.sha256, stored.encoding, text) or not isinstance(data, bytes | None):
        raise DamagedError
    return Source(
        text=text,
        encoding=stored.encoding,
        container=stored.container,
        sha256=stored.sha256,
        notices=_notices(stored.notices),
        omitted=tuple(Omission(*omission) for omission in stored.omitted),
        data=text.encode() if stored.is_verbatim else data,
    )
