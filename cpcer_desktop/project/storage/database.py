"""Open a work file's SQLite database, and convert between its rows and a project.

Writes are gathered as frozen values, so that another thread can carry them out. A file may come from anyone, so loading
checks every value and trusts no path.
"""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec

from cpcer_desktop.audio.analysis import RecordingAnalysis
from cpcer_desktop.audio.pcm import HIGHEST_PCM_RATE, LOWEST_PCM_RATE
from cpcer_desktop.formats import Omission, ReadOptions, Source
from cpcer_desktop.formats.office.blocks import COMMENT
from cpcer_desktop.formats.office.office_xml import HIDDEN
from cpcer_desktop.i18n import Message
from cpcer_desktop.project import options as rules_file
from cpcer_desktop.project.base import ProjectState
from cpcer_desktop.project.delivery import Delivery, keyed_matches
from cpcer_desktop.project.file_names import is_relative_path, without_outer_folders
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.inputs import Input
from cpcer_desktop.project.pair import ListeningState, Pair
from cpcer_desktop.project.pair_side import FileOrigin, PairSide
from cpcer_desktop.project.pairing import FileMatch, Pairing
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.project.sample.draw import Sample, Segment
from cpcer_desktop.project.short_paths import short_paths
from cpcer_desktop.project.storage import records
from cpcer_desktop.project.storage.paths import FolderFinder, conceal
from cpcer_desktop.project.storage.stored_analysis import analysis_from, analysis_record
from cpcer_desktop.project.storage.stored_proofreading import proofreading_from, proofreading_record
from cpcer_desktop.project.totals import ExcerptDraw, Grouping, grouping_by
from cpcer_desktop.review.proofreading import Proofreading
from cpcer_desktop.review.timeline import SyncPoint
from cpcer_desktop.review.verdicts import Decision
from cpcer_desktop.scoring.problems import InputError, Notice

_PcmRate = Annotated[int, msgspec.Meta(ge=LOWEST_PCM_RATE, le=HIGHEST_PCM_RATE)]
FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"CPCR")
_TABLES = (
    "CREATE TABLE work (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE pairs (id INTEGER PRIMARY KEY, details TEXT NOT NULL)",
    "CREATE TABLE sides (pair INTEGER, slot INTEGER, source TEXT, details TEXT NOT NULL, edited TEXT, "
    "PRIMARY KEY (pair, slot))",
    "CREATE TABLE sources (id TEXT PRIMARY KEY, details TEXT NOT NULL, text TEXT NOT NULL, data BLOB)",
    "CREATE TABLE judgements (pair INTEGER, error TEXT, verdict TEXT, note TEXT NOT NULL, anchors TEXT NOT NULL, "
    "PRIMARY KEY (pair, error))",
    # Format 1 has this table. It stays empty, since figures that came in a file cannot be trusted.
    "CREATE TABLE results (pair INTEGER PRIMARY KEY, version TEXT NOT NULL, summary TEXT NOT NULL)",
)
_PATIENCE_SECONDS, _CLAIM_MS = 5, 200


class DamagedError(Exception):
    """The file is a work file, but its content is not as this program writes it."""


def create_database(path: Path) -> sqlite3.Connection:
    """Create an empty work file and return its connection, with a transaction begun."""
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute("BEGIN")
    for statement in (f"PRAGMA application_id = {_APPLICATION_ID}", f"PRAGMA user_version = {FORMAT}", *_TABLES):
        connection.execute(statement)
    return connection


def connect(path: Path) -> sqlite3.Connection:
    """Open an existing work file. Nothing in it can run: a file with a trigger or a view counts as damaged."""
    if not path.is_file():
        raise InputError("missing_file", Message("The file “{path}” does not exist.", path=str(path)))
    connection = sqlite3.connect(path, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        connection.execute("PRAGMA trusted_schema = OFF")
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise _not_a_work_file_error(path)
        if format_of(connection) > FORMAT:
            text = Message(
                "“{name}” comes from a newer version of the program, which is needed to open it.", name=path.name
            )
            raise InputError("newer_work_file", text)
        if {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master") if sql} != set(_TABLES):
            raise DamagedError
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA temp_store = MEMORY")
    except BaseException:
        connection.close()
        raise
    return connection


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def lock_for_writing(connection: sqlite3.Connection) -> None:
    """Begin a transaction that keeps other writers out and lets readers in. It ends when the process does."""
    connection.execute(f"PRAGMA busy_timeout = {_CLAIM_MS}")
    try:
        connection.execute("BEGIN IMMEDIATE")
    finally:
        connection.execute(f"PRAGMA busy_timeout = {1000 * _PATIENCE_SECONDS}")


def opening_failure(path: Path, error: Exception) -> InputError:
    """Return the error to show for a failure to open a work file."""
    code = _sqlite_code(error)
    if code == sqlite3.SQLITE_NOTADB:
        return _not_a_work_file_error(path)
    if isinstance(error, OSError) or code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY):
        text = Message("“{name}” could not be opened: {reason}", name=path.name, reason=str(error))
        return InputError("unreadable_file", text)
    text = Message(
        "“{name}” is damaged or was cut short, and has been left as it is. Open another copy.", name=path.name
    )
    return InputError("damaged_work_file", text)


def writing_failure(path: Path, error: Exception) -> InputError:
    """Return the error to show for a failure to write to a work file."""
    code = _sqlite_code(error)
    if code == sqlite3.SQLITE_BUSY:
        return in_use_error(path)
    if code == sqlite3.SQLITE_FULL:
        text = Message(
            "Changes are not being kept in “{name}”: the disk is full. Save the work elsewhere.", name=path.name
        )
        return InputError("disk_full", text)
    if (
        isinstance(error, PermissionError) or code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
    ) and path.exists():
        text = Message(
            "Changes are not being kept in “{name}”: it or its folder is read-only. Save the work elsewhere.",
            name=path.name,
        )
        return InputError("read_only", text)
    text = Message(
        "Changes are not being kept in “{name}”: it cannot be reached. Put the drive back, or save the work elsewhere.",
        name=path.name,
    )
    return InputError("write_failed", text)


def in_use_error(path: Path) -> InputError:
    text = Message(
        "“{name}” is in use in another window, so nothing is written to it here. Save the work under another name.",
        name=path.name,
    )
    return InputError("work_file_in_use", text)


def _not_a_work_file_error(path: Path) -> InputError:
    return InputError(
        "not_a_work_file", Message("“{name}” is not a work file, and has been left as it is.", name=path.name)
    )


def _sqlite_code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


Write = Callable[[sqlite3.Connection], object]
Writes = dict[Hashable, Write]
"""Pending writes, in order. A later write replaces an earlier one with the same key."""

_SIDE_FIELDS = ("ref", "hyp", "earlier")


def source_id(sha256: str | None, encoding: str | None, text: str) -> str:
    """Return the key under which a text is stored, which also serves as its checksum."""
    return hashlib.sha256(f"{sha256 or ''}\n{encoding or ''}\n{text}".encode(errors="replace")).hexdigest()


def merge_writes(earlier: Writes, later: Writes) -> None:
    """Add the later writes to `earlier`, each replacing any with the same key and going last."""
    for key, write in later.items():
        earlier.pop(key, None)
        earlier[key] = write


_STORED_KEYS = {"excerpt_draw": "sample", "sample": "draw"}
"""The keys under which fields of a project are stored, where the two differ."""


class ProjectWriter:
    """Turns a project, or a step of its history, into database writes. `ids` has the stored pairs' row ids.

    A file of an earlier format `is_outdated`. It holds absolute paths and hidden text, so its first change rewrites it.
    """

    def __init__(
        self, project: Pair | Delivery, folder: Path, ids: dict[Pair, int] | None = None, *, is_outdated: bool = False
    ) -> None:
        self._project, self._folder, self._is_outdated = project, folder, is_outdated
        self.ids = ids or {}
        self._kept = {pair: pair.match for pair in self.ids}

    def everything(self) -> Writes:
        writes: Writes = {"kind": partial(_put, "kind", "pair" if isinstance(self._project, Pair) else "delivery")}
        return writes | self._project_values() | self._pairs()

    def changes(self, step: Step) -> Writes:
        writes: Writes = {}
        has_other_files = False
        for change in step:
            target, field = change.target, change.field
            if isinstance(target, Pair) and target in self._kept:
                merge_writes(writes, self._pair_change(target, field, change.key))
                if field == "decisions" and any(side and side.category for side in (change.before, change.after)):
                    merge_writes(writes, self._pair_change(target, "place"))  # The pair's row has the categories.
                has_other_files |= field in _SIDE_FIELDS and change.key in (None, "path")
            elif field == "pairing" or (isinstance(target, Pair) and field != "result"):
                merge_writes(writes, self._pairs())
            elif not isinstance(target, Pair):
                merge_writes(writes, self._project_values(change.key if change.key == "segments" else field))
        if self._is_outdated and writes:
            # Merely looking through the file leaves it as it is, so that the earlier release still opens it.
            if all(change.field in ("place", "result", "files") for change in step):
                return {}
            merge_writes(writes, self._rewritten())
        return writes | self._folders() if has_other_files else writes

    def _rewritten(self) -> Writes:
        self._is_outdated, kept, self._kept = False, self._kept, {}
        writes = self.everything()
        dropped: Writes = {
            ("pair", pair): partial(_drop_pair, self.ids[pair]) for pair in kept if pair not in self._kept
        }
        return {**dropped, "format": _upgrade, **writes}

    def _project_values(self, only: str | None = None) -> Writes:
        project, shared = self._project, self._project.shared
        values: dict[str, Callable[[], object]] = {
            "rules": lambda: rules_file.rules_to_rows(shared.rules),
            "about": lambda: records.About(**asdict(shared.about)),
            "grouping": lambda: (
                (grouping := shared.grouping)
                and records.Grouping(grouping.by, self._labels(grouping), grouping.of_sentences)
            ),
            "recordings_folder": lambda: self._path(shared.recordings_folder, is_folder=True),
            "pcm_rate": lambda: shared.pcm_rate,
            "remarks": lambda: _remarks(shared.remarks),
        }
        if isinstance(project, Delivery):
            values["excerpt_draw"] = lambda: project.excerpt_draw and records.Sample(**asdict(project.excerpt_draw))
            # Segments change with every keystroke, and so are kept apart from the list of files.
            values["sample"] = lambda: project.sample and replace(project.sample, segments=())
            values["segments"] = lambda: project.sample.segments if project.sample else ()
            values["place"] = lambda: project.place
        fields = [field for field in values if only in (None, field) or (only, field) == ("sample", "segments")]
        return {field: partial(_put, _STORED_KEYS.get(field, field), values[field]()) for field in fields}

    def _labels(self, grouping: Grouping) -> tuple[tuple[str, str], ...] | None:
        """Return the labels. Where their table names files by whole paths, only the part within the job is kept."""
        if grouping.labels is None or grouping.of_sentences:
            return grouping.labels
        names = (name for pair in self._project.pairs for name in pair.job().names)
        depth = max((name.count("/") for name in names), default=0)
        return tuple((without_outer_folders(name, depth), label) for name, label in grouping.labels)

    def _pairs(self) -> Writes:
        """Return the writes for the visible pairs, and for hidden ones that still hold review work."""
        project, shown = self._project, set(self._project.pairs)
        known = project.known_pairs.values() if isinstance(project, Delivery) else shown
        kept = {pair: pair.match for pair in known if pair in shown or pair.has_review_work or pair.is_edited}
        writes: Writes = {
            ("pair", pair): partial(_drop_pair, self.ids[pair]) for pair in self._kept if pair not in kept
        }
        for pair, match in kept.items():
            self.ids.setdefault(pair, next(reversed(self.ids.values()), 0) + 1)
            if pair not in self._kept:
                writes |= self._pair_change(pair, "ref") | self._pair_change(pair, "place")
                if pair.listening.analysis:
                    writes |= self._pair_change(pair, "listening")
                if pair.proofreading.is_started:
                    writes |= self._pair_change(pair, "proofreading")
                for error_id in pair.decisions:
                    writes |= self._pair_change(pair, "decisions", error_id)
            elif match != self._kept[pair]:
                writes |= self._pair_change(pair, "place")
        self._kept = kept
        if isinstance(project, Delivery):
            writes["pairing"] = partial(self._put_pairing, project.pairing, [self.ids[pair] for pair in project.pairs])
        return writes | self._folders() | {"orphans": _drop_orphans}

    def _folders(self) -> Writes:
        return {"folders": partial(_put_folders, [(pair.name, pair.ref, pair.hyp) for pair in self._project.pairs])}

    def _pair_change(self, pair: Pair, field: str, key: str | None = None) -> Writes:
        number = self.ids[pair]
        writes: Writes = {}
        if field in ("place", "listening"):
            categories = {id_: decision.category for id_, decision in pair.decisions.items() if decision.category}
            writes["pair", pair] = partial(self._put_pair, number, pair.match, pair.listening, pair.place, categories)
        if field == "listening" and key in (None, "recording", "analysis"):
            writes["analysis", pair] = partial(_put_analysis, number, pair.listening.current_analysis)
        if field == "proofreading":
            writes["proofreading", pair] = partial(_put_proofreading, number, pair.proofreading)
        if field == "decisions" and key is not None:
            writes["judgement", pair, key] = partial(_put_decision, number, key, pair.decisions.get(key))
        if field in _SIDE_FIELDS:
            writes |= {("sides", pair): partial(self._put_sides, number, pair.all_sides), "orphans": _drop_orphans}
        return writes

    def _put_pair(
        self,
        number: int,
        match: FileMatch | None,
        listening: ListeningState,
        place: str | None,
        categories: dict[str, records.Category],
        database: sqlite3.Connection,
    ) -> None:
        sync_points = tuple(records.Mark(**sync_point._asdict()) for sync_point in listening.sync_points)
        details = records.Pair(
            self._match(match) if match else None,
            self._path(listening.recording),
            listening.offset,
            sync_points,
            place,
            categories,
        )
        database.execute("REPLACE INTO pairs VALUES (?, ?)", (number, records.encode(details)))

    def _put_sides(self, number: int, sides: Sequence[PairSide], database: sqlite3.Connection) -> None:
        rows = database.execute("SELECT details, source FROM sides WHERE pair = ? ORDER BY slot", (number,))
        stored = [(records.decode(details, records.Side).path, source) for details, source in rows]
        database.execute("DELETE FROM sides WHERE pair = ?", (number,))
        for slot, side in enumerate(sides):
            details = records.Side(
                *(self._path(side.path), side.name, side.recording, side.column),
                *(_options_record(side.options), side.is_locked, side.is_unchecked),
                uncorrected=side.uncorrected,
            )
            source = side.source and _put_source(side.source, database)
            if source is None and slot < len(stored) and conceal(stored[slot][0] or "") == details.path and side.path:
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

    def _match(self, match: FileMatch) -> records.Match:
        reference, hypothesis = (self._file(item) if item else None for item in match.couple)
        return records.Match(match.name, reference, hypothesis, match.basis, match.is_expected)

    def _file(self, item: Input) -> records.File:
        path, options = self._path(item.path) or "", _options_record(item.options)
        return records.File(
            path, item.name, item.recording, item.column, item.sole_id, item.is_given, options, item.file_name
        )

    def _path(self, path: Path | None, *, is_folder: bool = False) -> str | None:
        """Return a path relative to the work file, so that both can move together. A withheld path stays as it is."""
        if path is None:
            return None
        try:
            is_foreign = path in self._project.shared.withheld
            written = (path if is_foreign else Path(os.path.relpath(path, self._folder))).as_posix()
        except ValueError:  # on another drive
            written = path.as_posix()
        return conceal(written, is_folder=is_folder)


def _storable(text: str) -> str:
    """Replace lone surrogates, which SQLite cannot store."""
    return text.encode(errors="replace").decode()


def _options_record(options: ReadOptions) -> records.Options:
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
        omitted = _without_hidden_text([(item.line, item.reason, item.text) for item in source.omitted])
        details = records.Source(
            source.encoding, source.container, source.sha256, is_verbatim, _remarks(source.notices), omitted
        )
        row = key, records.encode(details), text, None if is_verbatim else source.data
        database.execute("INSERT INTO sources VALUES (?, ?, ?, ?)", row)
    return key


def _without_hidden_text(omitted: list[tuple[int | None, Message, str]]) -> list[tuple[int | None, Message, str]]:
    """Blank what a document's author did not mean to be seen. It is never scored."""
    return [(line, reason, "…" if reason in (HIDDEN, COMMENT) else text) for line, reason, text in omitted]


def _upgrade(database: sqlite3.Connection) -> None:
    """Give a file the present format, and remove from it the hidden text and the figures that format 1 stored."""
    database.execute(f"PRAGMA user_version = {FORMAT}")
    database.execute("DELETE FROM results")
    for key, details in database.execute("SELECT id, details FROM sources").fetchall():
        stored = records.decode(details, records.Source)
        stored.omitted = _without_hidden_text(stored.omitted)
        database.execute("UPDATE sources SET details = ? WHERE id = ?", (records.encode(stored), key))


def _put_decision(number: int, error_id: str, decision: Decision | None, database: sqlite3.Connection) -> None:
    if decision is None:
        database.execute("DELETE FROM judgements WHERE pair = ? AND error = ?", (number, error_id))
    else:
        row = number, error_id, decision.verdict, _storable(decision.note), decision.anchors
        database.execute("REPLACE INTO judgements VALUES (?, ?, ?, ?, ?)", row)


def _put_proofreading(number: int, work: Proofreading, database: sqlite3.Connection) -> None:
    _put(f"proofreading {number}", proofreading_record(work) if work.is_started else None, database)


def _put_analysis(number: int, analysis: RecordingAnalysis | None, database: sqlite3.Connection) -> None:
    if analysis is None:
        database.execute("DELETE FROM work WHERE key = ?", (f"analysis {number}",))
    else:
        _put(f"analysis {number}", analysis_record(analysis), database)


def _drop_pair(number: int, database: sqlite3.Connection) -> None:
    database.execute("DELETE FROM work WHERE key IN (?, ?)", (f"proofreading {number}", f"analysis {number}"))
    database.execute("DELETE FROM pairs WHERE id = ?", (number,))
    for table in ("sides", "judgements"):
        database.execute(f"DELETE FROM {table} WHERE pair = ?", (number,))


def _drop_orphans(database: sqlite3.Connection) -> None:
    """Delete the texts that no side uses, so that what the user has removed leaves the file too."""
    database.execute("DELETE FROM sources WHERE id NOT IN (SELECT source FROM sides WHERE source IS NOT NULL)")


class ProjectLoader:
    """Builds a project from the rows of a work file."""

    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database, self._folder = database, folder
        self._values = dict(database.execute("SELECT key, value FROM work"))
        self._paths: dict[str, Path] = {}
        self._finder = FolderFinder(folder, self._value("folders", list[str] | None) or ())

    def load(self) -> tuple[Pair | Delivery, dict[Pair, int]]:
        """Return the project and the row id of each of its pairs."""
        shared = self._shared()
        pairs = self._pairs(shared)
        project: Pair | Delivery
        if self._value("kind", str) == "pair":
            (project,) = pairs.values()
        else:
            project = self._delivery(shared, pairs)
        shared.withheld = frozenset(path for written, path in self._paths.items() if not is_relative_path(written))
        shared.withheld |= self._outside_files(project, list(pairs.values()))
        shared.protect_inputs(self._paths.values())
        return project, {pair: number for number, pair in pairs.items()}

    def _outside_files(self, project: Pair | Delivery, pairs: list[Pair]) -> set[Path]:
        """Return the readable files outside the work file's folder whose text it lacks and would take in."""
        sides = [side for pair in pairs for side in pair.all_sides]
        origins = {side.origin for side in sides if side.needs_loading}
        if isinstance(project, Delivery):
            held = {side.path for side in sides if side.source}
            rows = (item for match in project.pairing.chosen for item in match.inputs)
            inputs = (*project.pairing.references, *project.pairing.hypotheses, *rows)
            origins |= {FileOrigin(item.path, item.options.encoding) for item in inputs if item.path not in held}
        folder = os.path.normpath(self._folder)
        outside = (origin for origin in origins if origin and not origin.path.is_relative_to(folder))
        return {
            origin.path for origin in outside if origin.path not in project.shared.withheld and _could_give_text(origin)
        }

    def _value(self, key: str, kind: Any) -> Any:
        return records.decode(self._values.get(key, "null"), kind)

    def _shared(self) -> ProjectState:
        shared = ProjectState(rules_file.rules_from_rows(enumerate(self._value("rules", list[list[str]]), 1)))
        shared.about = ReportMetadata(**msgspec.structs.asdict(self._value("about", records.About)))
        if grouping := self._value("grouping", records.Grouping | None):
            shared.grouping = (
                grouping_by(grouping.by) if grouping.labels is None else Grouping(**msgspec.structs.asdict(grouping))
            )
        shared.recordings_folder = self._optional_path(self._value("recordings_folder", str | None))
        shared.pcm_rate = self._value("pcm_rate", _PcmRate | None) or shared.pcm_rate
        shared.remarks = _notices(self._value("remarks", list[records.Remark]))
        return shared

    def _pairs(self, shared: ProjectState) -> dict[int, Pair]:
        sources = {
            row[0]: _source(*row) for row in self._database.execute("SELECT id, details, text, data FROM sources")
        }
        sides: dict[int, list[PairSide]] = {}
        for number, key, details, edited in self._database.execute(
            "SELECT pair, source, details, edited FROM sides ORDER BY pair, slot"
        ):
            values = msgspec.structs.asdict(records.decode(details, records.Side))
            values |= {"path": self._optional_path(values["path"]), "options": _read_options(values["options"])}
            side = PairSide(**values, source=key and sources[key], edited=msgspec.convert(edited, str | None))
            sides.setdefault(number, []).append(side)
        pairs, categories = {}, {}
        for number, details in self._database.execute("SELECT id, details FROM pairs ORDER BY id"):
            stored = records.decode(details, records.Pair)
            pair = pairs[number] = Pair(shared=shared, match=stored.match and self._match(stored.match))
            pair.ref, pair.hyp, *earlier = sides[number]
            sync_points = tuple(SyncPoint(**msgspec.structs.asdict(sync_point)) for sync_point in stored.marks)
            pair.earlier, pair.place, categories[number] = tuple(earlier), stored.place, stored.categories
            record = self._value(f"analysis {number}", records.RecordingAnalysis | None)
            recording = self._optional_path(stored.recording)
            pair.listening = ListeningState(recording, stored.offset, sync_points, record and analysis_from(record))
            if work := self._value(f"proofreading {number}", records.Proofreading | None):
                pair.proofreading = proofreading_from(work)
        for number, error_id, *decision in self._database.execute("SELECT * FROM judgements"):
            category = categories[number].get(str(error_id))
            pairs[number].decisions[str(error_id)] = msgspec.convert([*decision, category], Decision)
        return pairs

    def _delivery(self, shared: ProjectState, pairs: dict[int, Pair]) -> Delivery:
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
        keys = (key for key, _ in keyed_matches(matches[number] for number in numbers))
        delivery.known_pairs = {key: pairs[number] for key, number in zip(keys, numbers, strict=True)}
        delivery.pairing, delivery.place = pairing, self._value("place", str | None)
        if excerpts := self._value("sample", records.Sample | None):
            delivery.excerpt_draw = ExcerptDraw(excerpts.amount, excerpts.unit, excerpts.seed)
        if sample := self._value("draw", Sample | None):
            delivery.sample = replace(sample, segments=self._value("segments", tuple[Segment, ...]))
            if not delivery.sample.is_consistent:
                raise DamagedError
        delivery.refresh("pairing")
        return delivery

    def _match(self, match: records.Match) -> FileMatch:
        reference, hypothesis = (self._input(item) if item else None for item in (match.reference, match.hypothesis))
        return FileMatch(match.name, reference, hypothesis, match.basis, match.is_expected)

    def _input(self, file: records.File) -> Input:
        path, options = self._path(file.path), _read_options(file.options)
        return Input(
            path, file.name, file.recording, file.sole_id, options, file.column, file.is_given, file_name=file.file_name
        )

    def _optional_path(self, written: str | None) -> Path | None:
        return None if written is None else self._path(written)

    def _path(self, stored: str) -> Path:
        written = self._finder.reveal(stored)
        if written not in self._paths:
            self._paths[written] = Path(
                os.path.normpath(self._folder / written) if is_relative_path(written) else written
            )
        return self._paths[written]


def _could_give_text(origin: FileOrigin) -> bool:
    try:
        if not origin.path.is_file():
            return origin.path.exists()  # a device, which reading might wait for
        origin.load()
    except (InputError, OSError):
        return False
    return True


def _read_options(options: records.Options) -> ReadOptions:
    return ReadOptions(**msgspec.structs.asdict(options))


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
