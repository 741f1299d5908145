"""Import verdicts that were typed into the error list's workbook, or into any table with its columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cpcer_desktop.formats.safe_write import protect_inputs
from cpcer_desktop.formats.user_files import error_with_file_name, read_table_rows
from cpcer_desktop.i18n import Message, in_every_language
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.file_names import file_display_name, name_key
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.user_tables import FileName, NameIndex, tables_in, unescape_formula
from cpcer_desktop.review import identity
from cpcer_desktop.review.masking import is_masked_copy
from cpcer_desktop.review.verdicts import NO_DECISION, VERDICTS, Decision, Verdict
from cpcer_desktop.scoring.problems import SIDE_NAMES, SIDES, InputError, Notice, first_few

COLUMN_NAMES = {"id": Message("ID"), "verdict": Message("Verdict"), "note": Message("Memo"), "name": Message("Name")}
_OTHER_NAMES = {"파일": "name", "파일명": "name", "파일이름": "name", "file": "name", "메모": "note", "판정": "verdict"}
# Users keep tables that were filled in under these labels.
_EARLIER_LABELS: dict[str, Verdict] = {"오류 맞음": "wrong", "Real error": "wrong"}
_LINE_KEYS = "reference_line", "hypothesis_line"


class VerdictRow(NamedTuple):
    """One row of a verdict table: its line, the file that it names, a finding's id and the decision.

    `anchor` says on which lines of the transcripts the finding stood, as far as the table tells.
    """

    line: int
    name: str
    finding_id: str
    decision: Decision
    anchor: str = ""


def read_verdicts(path: Path) -> list[VerdictRow]:
    """Return the rows that have a verdict or a note. The file is an input from now on."""
    protect_inputs([path])
    return [row for row in verdicts_in(path) if row.finding_id]


def verdicts_in(path: Path) -> list[VerdictRow]:
    """Return the rows that have a verdict or a note. A sheet's row for a correction may have a note, but no id."""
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
                _parse_row(line, {key: cells[index] for key, index in places.items()}, verdicts) for line, cells in rows
            ]
        return _without_repeats([row for row in typed if row.decision != NO_DECISION])
    except InputError as error:
        raise error_with_file_name(path, error) from None


def _parse_row(line: int, cells: dict[str, str], verdicts: dict[str, Verdict]) -> VerdictRow:
    written = cells["verdict"]
    if written and name_key(written) not in verdicts:
        known = ", ".join(f"{verdict.label} ({verdict.shortcut})" for verdict in VERDICTS.values())
        text = Message("“{text}” is not a verdict. Use one of: {known}", text=written, known=known)
        raise InputError("unknown_verdict", text, line)
    if written and not cells["id"]:
        raise InputError("no_id", Message("This row has a verdict but no id."), line)
    decision = Decision(verdicts.get(name_key(written)), unescape_formula(cells.get("note", "")))
    anchor = identity.line_anchor(*(_line_number(cells.get(key, "")) for key in _LINE_KEYS))
    return VerdictRow(line, unescape_formula(cells.get("name", "")), name_key(cells["id"]), decision, anchor)


def _line_number(cell: str) -> int | None:
    digits = cell.replace(",", "").removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def _without_repeats(rows: list[VerdictRow]) -> list[VerdictRow]:
    first: dict[tuple[str, str | int], VerdictRow] = {}
    for number, row in enumerate(rows):
        if (other := first.setdefault((name_key(row.name), row.finding_id or number), row)).decision != row.decision:
            text = Message("This row and row {other} judge one error differently. Keep one.", other=other.line)
            raise InputError("two_verdicts", text, row.line)
    return list(first.values())


class UnusedRows(NamedTuple):
    """The rows that name none of the project's files, and those that may be about another copy of a line."""

    strays: list[VerdictRow]
    uncertain: list[VerdictRow]


def apply_verdicts(project: Project, rows: Sequence[VerdictRow]) -> UnusedRows:
    """Apply the rows as one undo step, and return those that were not applied.

    A verdict whose id matches no finding, or perhaps another copy of its line, is reported and not used.
    """
    pairs = [pair for pair in project.pairs if pair.job().can_inspect]
    by_name: defaultdict[str, list[VerdictRow]] = defaultdict(list)
    for row in rows:
        by_name[row.name].append(row)
    if len(pairs) > 1 and "" in by_name:
        text = Message("This row does not say which file it is about. With several files, a “name” column is needed.")
        raise InputError("no_name", text, by_name[""][0].line)
    pair_by_name = _pairs_by_name(project.pairs, [name for name in by_name if name])
    if len(pairs) == 1:
        pair_by_name[""] = pairs[0]
    strays: list[VerdictRow] = []
    uncertain: list[VerdictRow] = []
    with project.history.step():
        for name, name_rows in by_name.items():
            pair = pair_by_name.get(name)
            if pair is None or not pair.job().can_inspect:
                strays += name_rows
                continue
            uncertain += _apply_to_pair(pair, name_rows)
        others = [remark for remark in project.shared.remarks if remark.code != "verdict_unmatched"]
        others += [_stray_notice(strays)] if strays else []
        project.set_remarks(*others, *([uncertain_notice(uncertain)] if uncertain else []))
    return UnusedRows(strays, uncertain)


def _apply_to_pair(pair: Pair, rows: Sequence[VerdictRow]) -> list[VerdictRow]:
    """Apply the rows, and return the uncertain ones. Without a result, scoring the pair will find those."""
    index = (pair.result and pair.result.index) or ""
    uncertain = identity.uncertain_ids(index, {row.finding_id: Decision(anchors=row.anchor) for row in rows})
    for row in rows:
        if row.finding_id not in uncertain:
            new, old = row.decision, pair.decision(row.finding_id)  # An empty cell takes nothing away.
            note = old.note if not new.note or is_masked_copy(new.note, old.note) else new.note
            pair.set_decision(row.finding_id, Decision(new.verdict or old.verdict, note, row.anchor, old.category))
    return [row for row in rows if row.finding_id in uncertain]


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
        name=rows[0].name,
        count=len(rows),
    )
    return Notice("verdict_unmatched", text, rows[0].line)


def uncertain_notice(rows: Sequence[VerdictRow]) -> Notice:
    text = Message(
        "Verdicts on repeated lines that have moved since the list was made were not used ({count:,}): {ids}",
        count=len(rows),
        ids=first_few([row.finding_id for row in rows]),
    )
    return Notice("verdict_unmatched", text, rows[0].line)
