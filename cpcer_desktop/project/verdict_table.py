"""Import verdicts that were typed into the error list's workbook, or into any table with its columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cpcer_desktop.formats.safe_write import protect_inputs
from cpcer_desktop.formats.user_files import error_with_file_name, read_table_rows
from cpcer_desktop.i18n import Message, in_every_language
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.file_codes import FileCode, MovedFileFinder, parse_code, places_of
from cpcer_desktop.project.file_names import file_display_name, name_key, without_outer_folders
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import file_stamps
from cpcer_desktop.project.private_names import NameMasker, names_of
from cpcer_desktop.project.user_tables import FileName, NameIndex, tables_in, unescape_formula
from cpcer_desktop.review import identity
from cpcer_desktop.review.categories import CATEGORY_LABELS, Category
from cpcer_desktop.review.masking import is_masked_copy
from cpcer_desktop.review.verdicts import NO_DECISION, VERDICTS, Decision, Verdict
from cpcer_desktop.scoring.problems import SIDE_NAMES, SIDES, InputError, Notice, first_few

COLUMN_NAMES = {
    "id": Message("ID"),
    "verdict": Message("Verdict"),
    "note": Message("Memo"),
    "name": Message("Name"),
    "category": Message("Category"),
    "code": Message("File code"),
}
_OTHER_NAMES = {"파일": "name", "파일명": "name", "파일이름": "name", "file": "name", "메모": "note", "판정": "verdict"}
# Users keep tables that were filled in under these labels.
_EARLIER_LABELS: dict[str, Verdict] = {"오류 맞음": "wrong", "Real error": "wrong"}
_LINE_KEYS = "reference_line", "hypothesis_line"
_DIFFERENCE_PREFIXES = "t", "s", "u"
"""The id of a difference from the reference begins so. The finding of a check has no category."""
_NO_LINES = identity.line_anchor(None, None)

_NamedFile = tuple[str, FileCode | None]
_UNNAMED: _NamedFile = "", None


class VerdictRow(NamedTuple):
    """One row of a verdict table: its line, the file that it names, a finding's id and the decision.

    `anchor` says on which lines of the transcripts the finding stood, as far as the table tells. `code` is
    that of the file which the row was exported for, and `saved_at` is the table's modification time in nanoseconds.
    """

    line: int
    name: str
    finding_id: str
    decision: Decision
    anchor: str = ""
    code: FileCode | None = None
    saved_at: int | None = None


def read_verdicts(path: Path) -> list[VerdictRow]:
    """Return the rows that have a verdict, a note or a changed category. The file is an input from now on."""
    protect_inputs([path])
    ((_, stamp),) = file_stamps([path])
    return [row._replace(saved_at=stamp[0] if stamp else None) for row in verdicts_in(path) if row.finding_id]


def verdicts_in(path: Path) -> list[VerdictRow]:
    """Return the rows that have a verdict, a note or a changed category. A sheet's row for a correction has no id."""
    columns = _OTHER_NAMES | {
        name_key(text): key for key, name in COLUMN_NAMES.items() for text in (key, *in_every_language(name))
    }
    for key, side in zip(_LINE_KEYS, SIDES, strict=True):
        titles = in_every_language(Message("Line ({side})", side=SIDE_NAMES[side]))
        columns |= dict.fromkeys(map(name_key, [key, f"{side}_line", *titles]), key)
    columns |= dict.fromkeys(map(name_key, in_every_language(Message("Line"))), _LINE_KEYS[1])
    line_titles = tuple(name_key(title)[:-1] for title in in_every_language(Message("Line ({side})", side="")))
    verdicts = {
        name_key(text): key
        for key, verdict in VERDICTS.items()
        for text in (key, verdict.shortcut, *in_every_language(verdict.label))
    } | {name_key(label): key for label, key in _EARLIER_LABELS.items()}
    categories = {
        name_key(text): key for key, label in CATEGORY_LABELS.items() for text in (key, *in_every_language(label))
    }

    def keys(header: list[str]) -> list[str | None]:
        found = [columns.get(name_key(cell)) for cell in header]
        # The user may have named the sides, but the reference's line always comes first.
        lines = [index for index, cell in enumerate(header) if name_key(cell).startswith(line_titles)]
        if len(lines) == len(_LINE_KEYS):
            for index, key in zip(lines, _LINE_KEYS, strict=True):
                found[index] = found[index] or key
        return found

    tables = list(tables_in(read_table_rows(path), lambda cells: {"id", "verdict"} <= set(keys(cells))))
    try:
        if not tables:
            raise InputError("no_header", Message("A table of verdicts needs a header row with “id” and “verdict”."))
        typed = []
        for header, rows in tables:
            places = {key: index for index, key in reversed(list(enumerate(keys(header)))) if key}
            typed += [
                _parse_row(line, {key: cells[index] for key, index in places.items()}, verdicts, categories)
                for line, cells in rows
            ]
        return _without_repeats([row for row in typed if row.decision != NO_DECISION])
    except InputError as error:
        raise error_with_file_name(path, error) from None


def filled_columns(path: Path) -> set[str]:
    """Return the headers of the columns that hold anything, in the tables that this release has exported."""
    title = str(COLUMN_NAMES["code"])
    tables = tables_in(read_table_rows(path), lambda cells: title in cells)
    return {
        header[index] if index < len(header) else ""
        for header, rows in tables
        for _, cells in rows
        for index, cell in enumerate(cells)
        if cell
    }


def _parse_row(
    line: int, cells: dict[str, str], verdicts: dict[str, Verdict], categories: dict[str, Category]
) -> VerdictRow:
    written = cells["verdict"]
    if written and name_key(written) not in verdicts:
        known = ", ".join(f"{verdict.label} ({verdict.shortcut})" for verdict in VERDICTS.values())
        text = Message("“{text}” is not a verdict. Use one of: {known}", text=written, known=known)
        raise InputError("unknown_verdict", text, line)
    if written and not cells["id"]:
        raise InputError("no_id", Message("This row has a verdict but no id."), line)
    code, automatic = parse_code(cells.get("code", ""))
    typed = cells.get("category", "")
    category = categories.get(name_key(typed))
    has_category = automatic is not None or name_key(cells["id"]).startswith(_DIFFERENCE_PREFIXES)
    # In a table that the user made, a column of this name may mean something else.
    if typed and has_category and code and not category:
        known = ", ".join(map(str, CATEGORY_LABELS.values()))
        text = Message("“{text}” is not a category. Use one of: {known}", text=typed, known=known)
        raise InputError("unknown_category", text, line)
    is_chosen = has_category and category != automatic
    note = unescape_formula(cells.get("note", ""))
    decision = Decision(verdicts.get(name_key(written)), note, category=category if is_chosen else None)
    anchor = identity.line_anchor(*(_line_number(cells.get(key, "")) for key in _LINE_KEYS))
    return VerdictRow(line, unescape_formula(cells.get("name", "")), name_key(cells["id"]), decision, anchor, code)


def _line_number(cell: str) -> int | None:
    digits = cell.replace(",", "").removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def _without_repeats(rows: list[VerdictRow]) -> list[VerdictRow]:
    first: dict[object, VerdictRow] = {}
    for number, row in enumerate(rows):
        key = name_key(row.name), row.code and row.code[:2], row.finding_id or number
        if (other := first.setdefault(key, row)).decision != row.decision:
            text = Message("This row and row {other} judge one error differently. Keep one.", other=other.line)
            raise InputError("two_verdicts", text, row.line)
    return list(first.values())


class UnusedRows(NamedTuple):
    """The rows that were not applied.

    `strays` name none of the project's files, `namesakes` were exported for another file of the same name, and
    `uncertain` ones may be about another copy of a line.
    """

    strays: list[VerdictRow]
    namesakes: list[VerdictRow]
    uncertain: list[VerdictRow]

    @property
    def notices(self) -> list[Notice]:
        makers = _stray_notice, _namesake_notice, _uncertain_notice
        return [make(rows) for make, rows in zip(makers, self, strict=True) if rows]


def apply_verdicts(project: Project, rows: Sequence[VerdictRow]) -> UnusedRows:
    """Apply the rows as one undo step, and return those that were not applied.

    A verdict whose id matches no finding, or perhaps another copy of its line, is reported and not used.
    """
    pairs = [pair for pair in project.pairs if pair.job().can_inspect]
    by_file: defaultdict[_NamedFile, list[VerdictRow]] = defaultdict(list)
    for row in rows:
        by_file[row.name, row.code if row.name else None].append(row)
    if len(pairs) > 1 and _UNNAMED in by_file:
        text = Message("This row does not say which file it is about. With several files, a “name” column is needed.")
        raise InputError("no_name", text, by_file[_UNNAMED][0].line)
    found, namesakes = _find_files(project.pairs, [file for file in by_file if file != _UNNAMED])
    if len(pairs) == 1:
        found[_UNNAMED] = pairs[0]
    unused = UnusedRows([], [], [])
    with project.history.step():
        for file, file_rows in by_file.items():
            if (pair := found.get(file)) and pair.job().can_inspect:
                unused.uncertain.extend(_apply_to_pair(pair, file_rows))
            else:
                (unused.namesakes if file in namesakes else unused.strays).extend(file_rows)
        others = [remark for remark in project.shared.remarks if remark.code != "verdict_unmatched"]
        project.set_remarks(*others, *unused.notices)
    return unused


def _apply_to_pair(pair: Pair, rows: Sequence[VerdictRow]) -> list[VerdictRow]:
    """Apply the rows, and return the uncertain ones. Without a result, scoring the pair will find those."""
    index = (pair.result and pair.result.index) or ""
    if _has_changed_since(pair, rows[0].saved_at):
        rows = [row._replace(anchor=identity.LOST_PLACE) if row.anchor == _NO_LINES else row for row in rows]
    uncertain = identity.uncertain_ids(index, {row.finding_id: Decision(anchors=row.anchor) for row in rows})
    for row in rows:
        if row.finding_id not in uncertain:
            new, old = row.decision, pair.decision(row.finding_id)  # An empty cell takes nothing away.
            note = old.note if not new.note or is_masked_copy(new.note, old.note) else new.note
            decision = Decision(new.verdict or old.verdict, note, row.anchor, new.category or old.category)
            pair.set_decision(row.finding_id, decision)
    return [row for row in rows if row.finding_id in uncertain]


def _has_changed_since(pair: Pair, saved_at: int | None) -> bool:
    """Return whether the text in which the copies of a repeated finding are counted is newer than a table."""
    side = pair.job().hypothesis if pair.ref.is_blank else pair.job().reference
    if side.path is None or saved_at is None or side.is_withheld:
        return False
    ((_, stamp),) = file_stamps([side.path])
    return side.is_edited or (stamp is not None and stamp[0] > saved_at)


def _find_files(pairs: Sequence[Pair], files: Sequence[_NamedFile]) -> tuple[dict[_NamedFile, Pair], set[_NamedFile]]:
    """Return the pair that each name and code certainly mean, and the files of which only a namesake is here."""
    masker = NameMasker(names_of(pair.job() for pair in pairs) if any("*" in name for name, _ in files) else ())

    def find(candidates: Sequence[Pair], wanted: Sequence[_NamedFile]) -> dict[_NamedFile, Pair]:
        readings = {file: masker.unmask(file[0]) for file in wanted}
        by_name = _pairs_by_name(candidates, [*dict.fromkeys(name for names in readings.values() for name in names)])
        fitting = {file: {by_name[name] for name in names if name in by_name} for file, names in readings.items()}
        return {file: found.pop() for file, found in fitting.items() if len(found) == 1}

    named = find(pairs, files)
    found = {file: pair for file, pair in named.items() if file[1] is None}
    files_by_place: defaultdict[tuple[str, str], list[_NamedFile]] = defaultdict(list)
    for name, code in files:
        if code:
            files_by_place[code.folder, code.name].append((name, code))
    pairs_by_place: defaultdict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs if files_by_place else ():
        for place in places_of(pair.job()):
            pairs_by_place[place].append(pair)
    for place, wanted in files_by_place.items():
        if place in pairs_by_place:
            found |= find(pairs_by_place[place], wanted)
    moved = MovedFileFinder()
    for file, pair in named.items():
        if file not in found and (code := file[1]) and moved.is_in(pair.job(), code):
            found[file] = pair
    return found, named.keys() - found.keys()


def _pairs_by_name(pairs: Sequence[Pair], names: Sequence[str]) -> dict[str, Pair]:
    """Return the pair that each name certainly means. Ids cannot tell, since equal errors share one in all files."""
    listed: defaultdict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        listed[name_key(pair.name)].append(pair)
    index = NameIndex((name, pair) for pair in pairs for name in _full_names(pair))
    claims: defaultdict[Pair, list[str]] = defaultdict(list)
    for name in names:
        same = listed[name_key(name)]
        if named := same[0] if len(same) == 1 else index.find([name]):
            claims[named].append(name)
    found: dict[str, Pair] = {}
    for pair, rivals in claims.items():
        keys = {name: FileName.parse(name).keys[0] for name in rivals}
        if len(set(keys.values())) > 1:  # A table that has both `a` and `a_v2` speaks of two files.
            exact = {FileName.parse(name).keys[0] for name in _full_names(pair)}
            rivals = [name for name in rivals if keys[name] in exact]
        found |= dict.fromkeys(rivals, pair)
    return found


def _full_names(pair: Pair) -> Iterator[str]:
    """Yield the pair's names with all the folders that are known, so that no folder in a table goes unchecked."""
    names = [
        *pair.job().names,
        *(file_display_name(side.path) for side in (pair.hyp, *pair.earlier) if side.path and not pair.match),
    ]
    paths = [side.path for side in (pair.hyp, *pair.earlier) if side.path] or [*filter(None, [pair.ref.path])]
    if not paths:
        yield from in_every_language(Message("Typed text"))
    for name in names:
        if "/" in name and name == pair.name:
            yield name
        yield from (f"{path.absolute().parent.as_posix()}/{name.rpartition('/')[2]}" for path in paths)


def _stray_notice(rows: Sequence[VerdictRow]) -> Notice:
    text = Message(
        "Verdicts for files that are not here, such as “{name}”, were not used: {count:,}",
        name=without_outer_folders(rows[0].name),
        count=len(rows),
    )
    return Notice("verdict_unmatched", text, rows[0].line)


def _namesake_notice(rows: Sequence[VerdictRow]) -> Notice:
    text = Message(
        "Verdicts that were exported for another file or folder, such as those on “{name}”, were not used: {count:,}. "
        "If this is its next round, give the earlier delivery too. To use them anyway, delete the table’s column "
        "“{column}”, which may be hidden.",
        name=without_outer_folders(rows[0].name),
        count=len(rows),
        column=COLUMN_NAMES["code"],
    )
    return Notice("verdict_unmatched", text, rows[0].line)


def _uncertain_notice(rows: Sequence[VerdictRow]) -> Notice:
    text = Message(
        "Verdicts on repeated lines that have moved since the list was made were not used ({count:,}): {ids}",
        count=len(rows),
        ids=first_few([row.finding_id for row in rows]),
    )
    return Notice("verdict_unmatched", text, rows[0].line)
