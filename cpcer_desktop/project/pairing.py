"""Decide which hypothesis file belongs to which reference, and read and write pairing lists.

A pairing list is a CSV file that survives Excel. Its header is documented in docs/reference.md.
"""

import csv
import io
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from cpcer_desktop.formats import ReadOptions
from cpcer_desktop.formats.document import format_columns, parse_columns
from cpcer_desktop.formats.tables.cells import split_rows
from cpcer_desktop.formats.user_files import error_with_file_name, read_user_text
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.file_names import (
    copy_numbers,
    file_display_name,
    folder_keys,
    folders_agree,
    key_without_folders,
    key_without_revision,
    name_key,
    natural_order,
    prefix_keys,
)
from cpcer_desktop.project.inputs import Input, recordings_of
from cpcer_desktop.project.user_tables import FORMULA_STARTS, escape_formula
from cpcer_desktop.scoring.problems import InputError, Side

MatchBasis = Literal["name", "guess", "manual", "conflict", "alone"]
UnmatchedInputs = tuple[dict[Input, None], dict[Input, None]]
"""The references and the hypotheses that have no row yet, each as an ordered set."""


@dataclass(frozen=True)
class FileMatch:
    """One row of a pairing: a reference, a hypothesis or both, and the `basis` on which they were paired.

    A guess that `is_expected` differs only in the folder that the user groups by.
    """

    name: str
    reference: Input | None
    hypothesis: Input | None
    basis: MatchBasis = "name"
    is_expected: bool = False

    def input(self, side: Side) -> Input | None:
        return self.reference if side == "ref" else self.hypothesis

    @property
    def couple(self) -> tuple[Input | None, Input | None]:
        return self.reference, self.hypothesis

    @property
    def untranscribed_recording(self) -> Path | None:
        """Return the recording, if this row stands for one that has no transcript."""
        return self.hypothesis.path if self.hypothesis and self.hypothesis.is_missing_transcript else None

    @property
    def inputs(self) -> list[Input]:
        return [item for item in (self.reference, self.hypothesis) if item]


@dataclass(frozen=True)
class Pairing:
    """A delivery's inputs and the user's choices about pairing them. Every edit returns a new value.

    `per_folder` lets one reference serve a hypothesis in each first-level folder. `revision` counts the changes of
    reading options, which take no part in an input's equality.
    """

    references: tuple[Input, ...] = ()
    hypotheses: tuple[Input, ...] = ()
    chosen: tuple[FileMatch, ...] = ()
    separated: frozenset[tuple[Input, Input]] = frozenset()
    per_folder: bool = False
    revision: int = 0

    def side(self, side: Side) -> tuple[Input, ...]:
        return self.references if side == "ref" else self.hypotheses

    def add(self, references: Iterable[Input] = (), hypotheses: Iterable[Input] = ()) -> "Pairing":
        """Add inputs. The recordings without a transcript go, since any of them may have one now."""
        return replace(
            self,
            references=tuple(dict.fromkeys([*self.references, *references])),
            hypotheses=tuple(dict.fromkeys([*self._transcripts, *hypotheses])),
        )

    def with_missing_transcripts(self, recordings: Iterable[Input]) -> "Pairing":
        """Let these recordings, and no others, stand among the hypotheses for transcripts that were not delivered."""
        return replace(self, hypotheses=(*self._transcripts, *recordings))

    @property
    def _transcripts(self) -> list[Input]:
        return [item for item in self.hypotheses if not item.is_missing_transcript]

    def choose(self, reference: Input, hypothesis: Input) -> "Pairing":
        """Pair two inputs by hand, replacing any earlier choice for either."""
        kept = [pair for pair in self.chosen if pair.reference != reference and pair.hypothesis != hypothesis]
        chosen = FileMatch(reference.name, reference, hypothesis, "manual")
        return replace(self.add([reference], [hypothesis]), chosen=(*kept, chosen))

    def unpair(self, pairs: Iterable[FileMatch]) -> "Pairing":
        """Separate these pairs, and keep them from being paired automatically again."""
        couples = {(pair.reference, pair.hypothesis) for pair in pairs if pair.reference and pair.hypothesis}
        chosen = tuple(pair for pair in self.chosen if pair.couple not in couples)
        return replace(self, chosen=chosen, separated=self.separated | couples)

    def remove(self, pairs: Iterable[FileMatch]) -> "Pairing":
        couples = {pair.couple for pair in pairs}
        chosen = tuple(pair for pair in self.chosen if pair.couple not in couples)
        # A list may use one file in several rows; it stays while a row needs it.
        references = {couple[0] for couple in couples} - {pair.reference for pair in chosen}
        hypotheses = {couple[1] for couple in couples} - {pair.hypothesis for pair in chosen}
        return replace(
            self,
            references=tuple(item for item in self.references if item not in references),
            hypotheses=tuple(item for item in self.hypotheses if item not in hypotheses),
            chosen=chosen,
        )

    def swap_sides(self, pairs: Iterable[FileMatch]) -> "Pairing":
        """Move the files of these rows to the other side, keeping the user's choices among them."""
        moved = {item for pair in pairs for item in pair.inputs}

        def side_after(staying: Iterable[Input], coming: Iterable[Input]) -> tuple[Input, ...]:
            items = [item for item in staying if item not in moved] + [item for item in coming if item in moved]
            return tuple(dict.fromkeys(items))

        chosen = (
            replace(pair, reference=pair.hypothesis, hypothesis=pair.reference)
            if moved.issuperset(pair.inputs)
            else pair
            for pair in self.chosen
            if moved.issuperset(pair.inputs) or moved.isdisjoint(pair.inputs)
        )
        return replace(
            self,
            references=side_after(self.references, self._transcripts),
            hypotheses=side_after(self._transcripts, self.references),
            chosen=tuple(chosen),
            separated=frozenset((hyp, ref) if {ref, hyp} <= moved else (ref, hyp) for ref, hyp in self.separated),
        )

    def with_options(self, targets: Iterable[Input], options: ReadOptions) -> "Pairing":
        """Set the reading options of every recording in the targets' files, except those that are rules."""
        paths, options = {target.path for target in targets}, replace(options, speakers=True, known_layouts=())

        def updated(item: Input) -> Input:
            return replace(item, options=options) if item.path in paths else item

        chosen = (
            replace(
                p, reference=p.reference and updated(p.reference), hypothesis=p.hypothesis and updated(p.hypothesis)
            )
            for p in self.chosen
        )
        return replace(
            self,
            references=tuple(map(updated, self.references)),
            hypotheses=tuple(map(updated, self.hypotheses)),
            chosen=tuple(chosen),
            revision=self.revision + 1,
        )

    def without_side(self, side: Side) -> "Pairing":
        references, hypotheses = ((), self.hypotheses) if side == "ref" else (self.references, ())
        return Pairing(references, hypotheses, per_folder=self.per_folder)

    def with_recordings(self, inputs_by_file: Mapping[Path, list[Input]]) -> "Pairing":
        """Replace each input that its file no longer holds under the same options with those that it does."""

        def is_outdated(item: Input) -> bool:
            held = inputs_by_file.get(item.path)
            return held is not None and held[0].options == item.options and item not in held

        def renewed(items: tuple[Input, ...]) -> tuple[Input, ...]:
            return tuple(
                dict.fromkeys(new for old in items for new in (inputs_by_file[old.path] if is_outdated(old) else [old]))
            )

        chosen = tuple(pair for pair in self.chosen if not any(map(is_outdated, pair.inputs)))
        return replace(self, references=renewed(self.references), hypotheses=renewed(self.hypotheses), chosen=chosen)

    @cached_property
    def matches(self) -> list[FileMatch]:
        """Return a row for every pair and every unpaired input, in natural order of name."""
        rows = list(self.chosen)
        free = dict.fromkeys(self.references), dict.fromkeys(self.hypotheses)
        for match in self.chosen:
            _remove_matched(free, match)
        if self._is_one_pair():
            return [FileMatch(self.references[0].name, self.references[0], self.hypotheses[0], "manual")]
        rows += self._by_folder(free) if self.per_folder else self._automatic(free)
        rows += [FileMatch(item.name, item, None, "alone") for item in free[0]]
        rows += [FileMatch(item.name, None, item, "alone") for item in free[1]]
        return sorted(rows, key=lambda match: natural_order(match.name))

    def _is_one_pair(self) -> bool:
        """Return whether there are just two files given by hand, which pair whatever their names."""
        inputs = (*self.references[:2], *self.hypotheses[:2])
        is_one_each = len(self.references) == len(self.hypotheses) == 1
        return is_one_each and all(item.is_given for item in inputs) and not (self.chosen or self.separated)

    def _automatic(self, free: UnmatchedInputs) -> list[FileMatch]:
        """Pair inputs by name. Each rule takes what the more certain ones left."""
        rules: tuple[Callable[[], Iterable[FileMatch]], ...] = (
            lambda: self._by_key(*free, lambda item: item.key, mark_conflicts=True),
            lambda: self._by_key(*free, lambda item: name_key(item.sole_id or item.name)),
            lambda: self._guesses(*free),
            lambda: self._by_key(*free, lambda item: key_without_folders(item.name), "guess"),
            lambda: self._by_key(*free, lambda item: key_without_revision(item.name), "guess"),
        )
        return [_remove_matched(free, match) for rule in rules for match in list(rule())]

    def _by_folder(self, free: UnmatchedInputs) -> list[FileMatch]:
        """Pair each folder on its own, with the references that no folder of their own name has taken."""
        folders = first_folders(self.hypotheses)
        rows = [
            _remove_matched(free, match)
            for match in list(self._by_key(*free, lambda item: item.key))
            if "/" in match.name
        ]
        inside: defaultdict[str, dict[Input, Input]] = defaultdict(dict)
        for item in free[1]:
            inside[folders[item]][replace(item, name=item.name.removeprefix(f"{folders[item]}/"))] = item
        references = dict(free[0])
        for folder, originals in inside.items():
            for match in self._automatic((dict(references), dict.fromkeys(originals))):
                if match.hypothesis:
                    hypothesis = originals[match.hypothesis]
                    is_moved = match.basis == "name" and hypothesis.name != match.hypothesis.name
                    name = "/".join(filter(None, (folder, match.name)))
                    match = FileMatch(name, match.reference, hypothesis, "guess" if is_moved else match.basis, is_moved)
                if match.hypothesis or match.reference in free[0]:
                    rows.append(_remove_matched(free, match))
        return rows

    def _by_key(
        self,
        references: Iterable[Input],
        hypotheses: Iterable[Input],
        key: Callable[[Input], str],
        basis: MatchBasis = "name",
        mark_conflicts: bool = False,
    ) -> Iterator[FileMatch]:
        groups: defaultdict[str, tuple[list[Input], list[Input]]] = defaultdict(lambda: ([], []))
        for side, inputs in enumerate((references, hypotheses)):
            for item in inputs:
                groups[key(item)][side].append(item)
        for refs, hyps in groups.values():
            if len(refs) == len(hyps) == 1 and (refs[0], hyps[0]) not in self.separated:
                yield FileMatch(refs[0].name, refs[0], hyps[0], basis)
            elif mark_conflicts and max(len(refs), len(hyps)) > 1:
                yield from (FileMatch(item.name, item, None, "conflict") for item in refs)
                yield from (FileMatch(item.name, None, item, "conflict") for item in hyps)

    def _guesses(self, references: Iterable[Input], hypotheses: Iterable[Input]) -> Iterator[FileMatch]:
        refs, hyps = ({item.key: item for item in inputs} for inputs in (references, hypotheses))
        links = {(ref, hyp) for hyp, item in hyps.items() for ref in prefix_keys(item.name) if ref in refs}
        links |= {(ref, hyp) for ref, item in refs.items() for hyp in prefix_keys(item.name) if hyp in hyps}
        ref_links, hyp_links = Counter(ref for ref, _ in links), Counter(hyp for _, hyp in links)
        for ref, hyp in sorted(links):
            if ref_links[ref] == hyp_links[hyp] == 1 and (refs[ref], hyps[hyp]) not in self.separated:
                yield FileMatch(refs[ref].name, refs[ref], hyps[hyp], "guess")


def _remove_matched(free: UnmatchedInputs, match: FileMatch) -> FileMatch:
    for inputs, item in zip(free, match.couple, strict=True):
        if item:
            inputs.pop(item, None)
    return match


def first_folders(hypotheses: Sequence[Input]) -> dict[Input, str]:
    """Return each input's first-level subfolder, or its parent if flat folders were added one by one."""
    if any("/" in item.name for item in hypotheses) or len({item.path.parent for item in hypotheses}) < 2:
        return {item: item.name.partition("/")[0] if "/" in item.name else "" for item in hypotheses}
    return {item: item.path.parent.name for item in hypotheses}


def match_round(names: Sequence[str], inputs: Sequence[Input]) -> dict[int, Input]:
    """Match a corrected delivery's files to the last round's `names`, and return them by the name's index.

    Where several files compete for one name, none is matched.
    """
    old_folders = {folder for name in names for folder in folder_keys(name)[-1:]}
    namesakes = Counter(map(_in_its_folder, names)), Counter(_in_its_folder(item.name) for item in inputs)

    def is_certain(name: str, item: Input) -> bool:
        folders = folder_keys(item.name)
        if not folders and old_folders.intersection(parent := folder_keys(f"{item.path.parent.name}/")):
            folders = parent
        if not folders_agree(folder_keys(name), folders):
            return False
        shorter, longer = sorted([copy_numbers(name), copy_numbers(item.name)], key=len)
        # A second download adds a number, but among numbered files the number tells the recordings apart.
        is_alone = namesakes[0][_in_its_folder(name)] == namesakes[1][_in_its_folder(item.name)] == 1
        return shorter == longer or (is_alone and longer[: len(shorter)] == shorter)

    matched: dict[int, Input] = {}
    keys_with_folder = _numbered_in_its_folder, _in_its_folder
    keys: tuple[Callable[[str], str], ...] = (
        name_key,
        *keys_with_folder,
        key_without_folders,
        _numbered,
        key_without_revision,
    )
    for key in keys:
        groups: defaultdict[str, tuple[list[int], list[Input]]] = defaultdict(lambda: ([], []))
        taken = set(matched.values())
        for index, name in enumerate(names):
            if index not in matched:
                groups[key(name)][0].append(index)
        for item in inputs:
            if item not in taken:
                # One transcriber's folder, given on its own, is no part of its files' names.
                name = f"{item.path.parent.name}/{item.name}" if key in keys_with_folder else item.name
                groups[key(name)][1].append(item)
        matched |= {
            old[0]: new[0]
            for old, new in groups.values()
            if len(old) == len(new) == 1 and is_certain(names[old[0]], new[0])
        }
    return matched


def _numbered(name: str) -> str:
    return f"{key_without_revision(name)}/{copy_numbers(name)}"


def _numbered_in_its_folder(name: str) -> str:
    return f"{_in_its_folder(name)}/{copy_numbers(name)}"


def _in_its_folder(name: str) -> str:
    *folders, _ = name.split("/")
    return f"{key_without_revision(''.join(folders[-1:]))}/{key_without_revision(name)}"


_SIDE_COLUMNS = ("reference", "hypothesis")
_DETAIL_COLUMNS = ("recording", "format", "encoding", "columns", "language", "layout")
_ALIASES = {
    "ref": "reference",
    "정답": "reference",
    "hyp": "hypothesis",
    "인식결과": "hypothesis",
    "인식": "hypothesis",
    "이름": "name",
}


def write_pair_list(pairs: Iterable[FileMatch], folder: Path) -> bytes:
    """Return a pairing list's bytes, with paths relative to the folder that it will be saved in."""
    rows = [{"name": escape_formula(pair.name), **_cells(pair, folder)} for pair in pairs]
    details = [f"{side}_{detail}" for detail in _DETAIL_COLUMNS for side in _SIDE_COLUMNS]
    header = ["name", *_SIDE_COLUMNS, *(column for column in details if any(row.get(column) for row in rows))]
    text = io.StringIO()
    writer = csv.DictWriter(text, header, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def read_pair_list(path: Path) -> Pairing:
    """Read a pairing list. Files that the list leaves unpaired stay so, even if their names match."""
    # Not `clean_text`: composing would change the names of files made on macOS.
    text = read_user_text(path).replace("\r\n", "\n").replace("\r", "\n")
    try:
        pairs = [pair for line, row in _records(text) for pair in _row_matches(row, line, path.absolute().parent)]
        if not pairs:
            raise InputError("empty_list", Message("The list names no files below its header."))
    except InputError as error:
        raise error_with_file_name(path, error) from None
    references = [pair.reference for pair in pairs if pair.reference]
    hypotheses = [pair.hypothesis for pair in pairs if pair.hypothesis]
    chosen = tuple(replace(pair, basis="manual") for pair in pairs if pair.reference and pair.hypothesis)
    pairing = replace(Pairing().add(references, hypotheses), chosen=chosen)
    # What the list leaves apart stays apart, even if the names would pair.
    while automatic := [pair for pair in pairing.matches if pair.basis in ("name", "guess")]:
        pairing = pairing.unpair(automatic)
    return pairing


def _cells(pair: FileMatch, folder: Path) -> dict[str, str]:
    cells = {}
    for side, item in zip(_SIDE_COLUMNS, (pair.reference, pair.hypothesis), strict=True):
        if item:
            options = item.options
            details = item.recording, options.format, options.encoding, format_columns(options.columns)
            values = (*details, options.subtitle_language, options.layout)
            cells[side] = _relative(item.path, folder)
            cells |= {
                f"{side}_{detail}": escape_formula(value or "")
                for detail, value in zip(_DETAIL_COLUMNS, values, strict=True)
            }
    return cells


def _relative(path: Path, folder: Path) -> str:
    try:
        text = Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()
    return f"./{text}" if text.startswith((*FORMULA_STARTS, "'", " ")) else text


def _records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    for separator in ",;\t|":
        rows = split_rows(text, separator)
        for _, cells in rows:
            header = [_ALIASES.get(name_key(cell), cell.strip().lower().replace(" ", "_")) for cell in cells]
            if set(_SIDE_COLUMNS) <= set(header):
                return _below_header(rows, header)
    raise InputError("no_header", Message("A pairing list needs a header row with “reference” and “hypothesis”."))


def _below_header(rows: Iterator[tuple[int, list[str]]], header: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            text = Message("This row has more cells than the header. Put quotes round a path that holds the separator.")
            raise InputError("extra_cells", text, line)
        record = {column: cell.strip().removeprefix("'") for column, cell in zip(header, cells, strict=False)}
        if any(record.get(side) for side in _SIDE_COLUMNS):
            if [name_key(cell) for cell in cells] != header:
                yield line, record
        elif record.get("name"):
            raise InputError("no_files", Message("This row names neither a reference nor a hypothesis."), line)


def _row_matches(row: dict[str, str], line: int, folder: Path) -> list[FileMatch]:
    try:
        references, hypotheses = (_row_inputs(row, side, folder) for side in _SIDE_COLUMNS)
    except InputError as error:
        raise InputError(error.code, error.text, line) from None
    if max(len(references), len(hypotheses)) > 1:
        return Pairing().add(references, hypotheses).matches
    name = row.get("name") or (references or hypotheses)[0].name
    return [FileMatch(name, next(iter(references), None), next(iter(hypotheses), None))]


def _row_inputs(row: dict[str, str], side: str, folder: Path) -> list[Input]:
    if not row.get(side):
        return []
    # Korean Windows shows the backslash as a won sign, and people type what they see.
    path = Path(os.path.normpath(folder / row[side].replace("\\", "/").replace("₩", "/")))
    recording, file_format, encoding, columns, language, layout = (
        row.get(f"{side}_{name}") or None for name in _DETAIL_COLUMNS
    )
    options = ReadOptions(
        format=file_format,
        encoding=encoding,
        columns=parse_columns(columns or ""),
        subtitle_language=language,
        layout=layout,
    )
    if recording:
        return [Input(path, row.get("name") or recording, recording, options=options)]
    name = row.get("name") or file_display_name(path)
    return recordings_of(path, name, options)
