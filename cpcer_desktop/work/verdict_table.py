"""Verdicts that were typed into the error list's workbook, or into any table with its columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cpcer_desktop.core.problems import InputError, Notice
from cpcer_desktop.core.review.verdicts import VERDICT_NAMES, Verdict
from cpcer_desktop.formats.user_files import in_file, read_table_rows
from cpcer_desktop.i18n import Message, in_every_language
from cpcer_desktop.system.saving import protect
from cpcer_desktop.work.base import Work
from cpcer_desktop.work.job import NO_JUDGEMENT, Judgement
from cpcer_desktop.work.pair import Pair
from cpcer_desktop.work.pairing.keys import key_of, name_of
from cpcer_desktop.work.user_tables import FileName, NameIndex, tables_in, unguarded

COLUMN_NAMES = {"id": Message("ID"), "verdict": Message("Verdict"), "note": Message("Memo"), "name": Message("Name")}
_OTHER_NAMES = {"파일": "name", "파일명": "name", "파일이름": "name", "file": "name", "메모": "note", "판정": "verdict"}


class TypedVerdict(NamedTuple):
    line: int
    name: str
    error_id: str
    judgement: Judgement


def read_verdicts(path: Path) -> list[TypedVerdict]:
    """Return the rows that have a verdict or a note. The file is an input from now on."""
    protect([path])
    return verdicts_in(path)


def verdicts_in(path: Path) -> list[TypedVerdict]:
    columns = _OTHER_NAMES | {
        key_of(text): key for key, name in COLUMN_NAMES.items() for text in (key, *in_every_language(name))
    }
    verdicts = {
        key_of(text): key
        for number, (key, name) in enumerate(VERDICT_NAMES.items(), 1)  # the keys that give them in the window
        for text in (key, str(number), *in_every_language(name))
    }

    def keys(header: list[str]) -> list[str | None]:
        return [columns.get(key_of(cell)) for cell in header]

    tables = list(tables_in(read_table_rows(path), lambda cells: {"id", "verdict"} <= set(keys(cells))))
    try:
        if not tables:
            raise InputError("no_header", Message("A table of verdicts needs a header row with “id” and “verdict”."))
        typed = []
        for header, rows in tables:
            places = {key: at for at, key in reversed(list(enumerate(keys(header)))) if key}
            typed += [_typed(line, {key: cells[at] for key, at in places.items()}, verdicts) for line, cells in rows]
        return _without_repeats([row for row in typed if row.judgement != NO_JUDGEMENT])
    except InputError as error:
        raise in_file(path, error) from None


def _typed(line: int, cells: dict[str, str], verdicts: dict[str, Verdict]) -> TypedVerdict:
    written = cells["verdict"]
    if written and key_of(written) not in verdicts:
        known = ", ".join(f"{name} ({number})" for number, name in enumerate(VERDICT_NAMES.values(), 1))
        text = Message("“{text}” is not a verdict. Use one of: {known}", text=written, known=known)
        raise InputError("unknown_verdict", text, line)
    if written and not cells["id"]:
        raise InputError("no_id", Message("This row has a verdict but no id."), line)
    judgement = Judgement(verdicts.get(key_of(written)), unguarded(cells.get("note", "")))
    return TypedVerdict(line, unguarded(cells.get("name", "")), key_of(cells["id"]), judgement)


def _without_repeats(rows: list[TypedVerdict]) -> list[TypedVerdict]:
    first: dict[tuple[str, str], TypedVerdict] = {}
    for row in rows:
        if (other := first.setdefault((key_of(row.name), row.error_id), row)).judgement != row.judgement:
            text = Message("This row and row {other} judge one error differently. Keep one.", other=other.line)
            raise InputError("two_verdicts", text, row.line)
    return list(first.values())


def take_verdicts(work: Work, rows: Sequence[TypedVerdict]) -> list[TypedVerdict]:
    """As one step. Returns the rows that name none of the work's files. An id that matches no error is kept aside."""
    pairs = [pair for pair in work.pairs if pair.job().can_score]
    by_name: defaultdict[str, list[TypedVerdict]] = defaultdict(list)
    for row in rows:
        by_name[row.name].append(row)
    if len(pairs) > 1 and "" in by_name:
        text = Message("This row does not say which file it is about. With several files, a “name” column is needed.")
        raise InputError("no_name", text, by_name[""][0].line)
    found = _pairs_by_name(work.pairs, [name for name in by_name if name])
    if len(pairs) == 1:
        found[""] = pairs[0]
    strays = []
    with work.history.step():
        for name, own in by_name.items():
            pair = found.get(name)
            if pair is None or not pair.job().can_score:
                strays += own
                continue
            for row in own:
                # An empty cell takes nothing away.
                new, old = row.judgement, pair.judgement(row.error_id)
                pair.put_judgement(row.error_id, Judgement(new.verdict or old.verdict, new.note or old.note))
        others = [own for own in work.shared.remarks if own.code != "verdict_unmatched"]
        work.set_remarks(*others, *([_stray_notice(strays)] if strays else []))
    return strays


def _pairs_by_name(pairs: Sequence[Pair], names: Sequence[str]) -> dict[str, Pair]:
    """Return the pair that each name certainly means. Ids cannot tell, since equal errors share one in all files."""
    listed: defaultdict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        listed[key_of(pair.name)].append(pair)
    index = NameIndex((name, pair) for pair in pairs for name in _full_names(pair))
    claims: defaultdict[Pair, list[str]] = defaultdict(list)
    for name in names:
        same = listed[key_of(name)]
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
        *(name_of(side.path) for side in (pair.hyp, *pair.earlier) if side.path and not pair.match),
    ]
    paths = [side.path for side in (pair.hyp, *pair.earlier) if side.path] or [*filter(None, [pair.ref.path])]
    if not paths:
        yield from in_every_language(Message("Typed text"))
    for name in names:
        if "/" in name and name == pair.name:
            yield name
        yield from (f"{path.absolute().parent.as_posix()}/{name.rpartition('/')[2]}" for path in paths)


def _stray_notice(rows: Sequence[TypedVerdict]) -> Notice:
    text = Message(
        "Verdicts for files that are not here, such as “{name}”, were not used: {count:,}",
        name=rows[0].name,
        count=len(rows),
    )
    return Notice("verdict_unmatched", text, rows[0].line)
