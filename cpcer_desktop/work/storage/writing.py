"""A piece of work to rows. What is to be written is gathered as frozen values, which another thread can write."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from cpcer_desktop.core.problems import Notice
from cpcer_desktop.formats import ReadOptions, Source
from cpcer_desktop.formats.office.layout import COMMENT
from cpcer_desktop.formats.office.word import HIDDEN
from cpcer_desktop.work import rules_file
from cpcer_desktop.work.delivery import Delivery
from cpcer_desktop.work.history import Step
from cpcer_desktop.work.job import Judgement
from cpcer_desktop.work.pair import Listening, Pair
from cpcer_desktop.work.pairing.inputs import Input
from cpcer_desktop.work.pairing.matching import Match, Pairing
from cpcer_desktop.work.short_paths import short_paths
from cpcer_desktop.work.sides import PairSide
from cpcer_desktop.work.storage import records
from cpcer_desktop.work.storage.paths import conceal

Write = Callable[[sqlite3.Connection], object]
Writes = dict[Hashable, Write]
"""In order. A later write takes the place of an earlier one with its key."""

_SIDE_FIELDS = ("ref", "hyp", "earlier")


def source_id(sha256: str | None, encoding: str | None, text: str) -> str:
    return hashlib.sha256(f"{sha256 or ''}\n{encoding or ''}\n{text}".encode(errors="replace")).hexdigest()


def merge(earlier: Writes, later: Writes) -> None:
    for key, write in later.items():
        earlier.pop(key, None)
        earlier[key] = write


class Scribe:
    """Knows which pairs the file has, under which `ids`."""

    def __init__(self, work: Pair | Delivery, folder: Path, ids: dict[Pair, int] | None = None) -> None:
        self._work, self._folder = work, folder
        self.ids = ids or {}
        self._kept = {pair: pair.match for pair in self.ids}

    def everything(self) -> Writes:
        writes: Writes = {"kind": partial(_put, "kind", "pair" if isinstance(self._work, Pair) else "delivery")}
        return writes | self._whole_work() | self._pairs()

    def changes(self, step: Step) -> Writes:
        writes: Writes = {}
        has_other_files = False
        for change in step:
            target, field = change.target, change.field
            if isinstance(target, Pair) and target in self._kept:
                merge(writes, self._pair_change(target, field, change.key))
                has_other_files |= field in _SIDE_FIELDS and change.key in (None, "path")
            elif field == "pairing" or (isinstance(target, Pair) and field != "outcome"):
                merge(writes, self._pairs())
            elif not isinstance(target, Pair):
                merge(writes, self._whole_work(field))
        return writes | self._folders() if has_other_files else writes

    def _whole_work(self, only: str | None = None) -> Writes:
        work, shared = self._work, self._work.shared
        values: dict[str, Callable[[], object]] = {
            "rules": lambda: rules_file.to_rows(shared.rules),
            "about": lambda: records.About(**asdict(shared.about)),
            "grouping": lambda: (own := shared.grouping) and records.Grouping(own.by, own.labels, own.of_sentences),
            "recordings_folder": lambda: self._path(shared.recordings_folder, is_folder=True),
            "remarks": lambda: _remarks(shared.remarks),
        }
        if isinstance(work, Delivery):
            values["sample"] = lambda: work.sample and records.Sample(**asdict(work.sample))
            values["place"] = lambda: work.place
        return {key: partial(_put, key, value()) for key, value in values.items() if only in (None, key)}

    def _pairs(self) -> Writes:
        """Those on show, and those that the pairing has left behind with work in them."""
        work, shown = self._work, set(self._work.pairs)
        known = work.known.values() if isinstance(work, Delivery) else shown
        kept = {pair: pair.match for pair in known if pair in shown or pair.has_own_work or pair.is_edited}
        writes: Writes = {
            ("pair", pair): partial(_drop_pair, self.ids[pair]) for pair in self._kept if pair not in kept
        }
        for pair, match in kept.items():
            self.ids.setdefault(pair, next(reversed(self.ids.values()), 0) + 1)
            if pair not in self._kept:
                writes |= self._pair_change(pair, "ref") | self._pair_change(pair, "place")
                for error_id in pair.judgements:
                    writes |= self._pair_change(pair, "judgements", error_id)
            elif match != self._kept[pair]:
                writes |= self._pair_change(pair, "place")
        self._kept = kept
        if isinstance(work, Delivery):
            writes["pairing"] = partial(self._put_pairing, work.pairing, [self.ids[pair] for pair in work.pairs])
        return writes | self._folders() | {"orphans": _drop_orphans}

    def _folders(self) -> Writes:
        return {"folders": partial(_put_folders, [(pair.name, pair.ref, pair.hyp) for pair in self._work.pairs])}

    def _pair_change(self, pair: Pair, field: str, key: str | None = None) -> Writes:
        number = self.ids[pair]
        if field in ("place", "listening"):
            return {("pair", pair): partial(self._put_pair, number, pair.match, pair.listening, pair.place)}
        writes: Writes = {}
        if field == "judgements" and key is not None:
            writes["judgement", pair, key] = partial(_put_judgement, number, key, pair.judgements.get(key))
        if field in _SIDE_FIELDS:
            writes |= {("sides", pair): partial(self._put_sides, number, pair.all_sides), "orphans": _drop_orphans}
        return writes

    def _put_pair(
        self, number: int, match: Match | None, listening: Listening, place: str | None, database: sqlite3.Connection
    ) -> None:
        marks = tuple(records.Mark(**mark._asdict()) for mark in listening.marks)
        details = records.Pair(
            self._match(match) if match else None, self._path(listening.recording), listening.offset, marks, place
        )
        database.execute("REPLACE INTO pairs VALUES (?, ?)", (number, records.encode(details)))

    def _put_sides(self, number: int, sides: Sequence[PairSide], database: sqlite3.Connection) -> None:
        rows = database.execute("SELECT details, source FROM sides WHERE pair = ? ORDER BY slot", (number,))
        stored = [(records.decode(details, records.Side).path, source) for details, source in rows]
        database.execute("DELETE FROM sides WHERE pair = ?", (number,))
        for slot, side in enumerate(sides):
            details = records.Side(
                *(self._path(side.path), side.name, side.recording, side.column),
                *(_options(side.options), side.is_locked, side.is_unchecked),
                uncorrected=side.uncorrected,
            )
            source = side.source and _put_source(side.source, database)
            if source is None and slot < len(stored) and stored[slot][0] == details.path and side.path:
                source = stored[slot][1]  # The file is being read again, and may be gone.
            edited = _storable(side.text) if side.is_edited else None
            database.execute(
                "INSERT INTO sides VALUES (?, ?, ?, ?, ?)", (number, slot, source, records.encode(details), edited)
            )

    def _put_pairing(self, pairing: Pairing, rows: list[int], database: sqlite3.Connection) -> None:
        references, hypotheses = ([*map(self._file, items)] for items in (pairing.references, pairing.hypotheses))
        separated = [(self._file(reference), self._file(hypothesis)) for reference, hypothesis in pairing.separated]
        chosen = [*map(self._match, pairing.chosen)]
        _put("pairing", records.Pairing(rows, references, hypotheses, chosen, separated, pairing.per_folder), database)

    def _match(self, match: Match) -> records.Match:
        reference, hypothesis = (self._file(item) if item else None for item in match.couple)
        return records.Match(match.name, reference, hypothesis, match.basis, match.is_expected)

    def _file(self, item: Input) -> records.File:
        path = self._path(item.path) or ""
        return records.File(
            path, item.name, item.recording, item.column, item.sole_id, item.is_given, _options(item.options)
        )

    def _path(self, path: Path | None, *, is_folder: bool = False) -> str | None:
        """Relative, so that the file can travel with its folder. What came as an absolute path stays one."""
        if path is None:
            return None
        try:
            is_foreign = path in self._work.shared.withheld
            written = (path if is_foreign else Path(os.path.relpath(path, self._folder))).as_posix()
        except ValueError:  # on another drive
            written = path.as_posix()
        return conceal(written, is_folder=is_folder)


def _storable(text: str) -> str:
    """Half of a surrogate pair cannot be written."""
    return text.encode(errors="replace").decode()


def _options(options: ReadOptions) -> records.Options:
    return records.Options(options.format, options.encoding, options.columns, options.subtitle_language, options.layout)


def _remarks(notices: Sequence[Notice]) -> list[records.Remark]:
    return [records.Remark(notice.code, notice.text, notice.line, notice.side) for notice in notices]


def _put(key: str, value: object, database: sqlite3.Connection) -> None:
    database.execute("REPLACE INTO work VALUES (?, ?)", (key, records.encode(value)))


def _put_folders(pairs: Sequence[tuple[str, PairSide, PairSide]], database: sqlite3.Connection) -> None:
    """Store the names of the folders that reports show, for a computer where their digests match no folder."""
    names = [*short_paths(pair[1:] for pair in pairs).values(), *(pair[0] for pair in pairs)]
    _put("folders", sorted({folder for name in names for folder in name.split("/")[:-1]}), database)


def _put_source(source: Source, database: sqlite3.Connection) -> str:
    key, text = source_id(source.sha256, source.encoding, source.text), _storable(source.text)
    if database.execute("SELECT 1 FROM sources WHERE id = ?", (key,)).fetchone() is None:
        is_verbatim = source.data == text.encode()
        # The document's author did not mean these to be seen, and they are never scored.
        omitted = [
            (item.line, item.reason, "…" if item.reason in (HIDDEN, COMMENT) else item.text) for item in source.omitted
        ]
        details = records.Source(
            source.encoding, source.container, source.sha256, is_verbatim, _remarks(source.notices), omitted
        )
        row = key, records.encode(details), text, None if is_verbatim else source.data
        database.execute("INSERT INTO sources VALUES (?, ?, ?, ?)", row)
    return key


def _put_judgement(number: int, error_id: str, judgement: Judgement | None, database: sqlite3.Connection) -> None:
    if judgement is None:
        database.execute("DELETE FROM judgements WHERE pair = ? AND error = ?", (number, error_id))
    else:
        row = number, error_id, judgement.verdict, _storable(judgement.note), judgement.anchors
        database.execute("REPLACE INTO judgements VALUES (?, ?, ?, ?, ?)", row)


def _drop_pair(number: int, database: sqlite3.Connection) -> None:
    database.execute("DELETE FROM pairs WHERE id = ?", (number,))
    for table in ("sides", "judgements"):
        database.execute(f"DELETE FROM {table} WHERE pair = ?", (number,))


def _drop_orphans(database: sqlite3.Connection) -> None:
    """A text that the user has removed leaves the file too."""
    database.execute("DELETE FROM sources WHERE id NOT IN (SELECT source FROM sides WHERE source IS NOT NULL)")
