"""Save one side's edited text in its file's own encoding, without overwriting a delivered file unasked."""

import codecs
import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cpcer_desktop.formats import Source, encode_like_source, encoding_name
from cpcer_desktop.formats.safe_write import as_file_name, write_safely
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.i18n import tr
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.scoring.problems import SIDES, InputError, Side

_TABLE_SUFFIXES = (".csv", ".tsv")


def sides_sharing_text(pair: Pair, side: Side) -> tuple[Side, ...]:
    """Return the sides that share this side's text: both if they are columns of one table, or else this one."""
    return SIDES if pair.ref.column and pair.hyp.column and pair.ref.path == pair.hyp.path else (side,)


def propagate_reference_edit(pair: Pair, others: Iterable[Pair]) -> None:
    """Copy an edited reference to the other pairs that use the same one, so that all are still measured alike."""
    reference = pair.ref
    if reference.origin and reference.source:
        for other in (other for other in others if other is not pair and other.ref.identity == reference.identity):
            other.cache_sources({reference.origin: reference.source})
            for side in () if other.ref.needs_loading else sides_sharing_text(other, "ref"):
                other.edit(side, reference.text)


def suggested_path(pair_side: PairSide, name: str, ending: str) -> Path:
    """Suggest a path beside the side's file, with a name that still pairs. A document's text gets `.txt`."""
    if pair_side.path is None:
        return Path(f"{as_file_name(name)}{ending}.txt")
    suffix = ".txt" if pair_side.source and pair_side.source.container else pair_side.path.suffix
    return pair_side.path.with_name(f"{pair_side.path.stem}{ending}{suffix}")


class TextSaver:
    """Save a side's edited text, asking before a file is overwritten for the first time."""

    def __init__(self, parent: QWidget, services: Services) -> None:
        self._parent, self._services = parent, services
        self._overwritable_paths: set[Path] = set()

    def may_discard(self, pair: Pair, side: Side) -> bool:
        """Offer to save the side if it has been edited, and return whether to go on."""
        pair_side, name = pair.side(side), pair.about.side_name(side)
        if not (pair_side.is_edited and pair_side.text.strip()):
            return True
        question = tr(
            "{name} has been edited. Save it?", name=f"{name} ({pair_side.path.name})" if pair_side.path else name
        )
        answer = dialogs.ask(self._parent, question, tr("Save"), tr("Don’t save"))
        return answer == 1 or (answer == 0 and self.save(pair, side))

    def save(self, pair: Pair, side: Side, *, elsewhere: bool = False) -> bool:
        """Save a side into the text file that it came from, and return whether it was saved.

        Ask for a name if `elsewhere` is set, or if the text came from a document or from no file.
        """
        pair_side = pair.side(side)
        opened_file = (
            None
            if pair_side.source is None or pair_side.source.container or pair_side.path in pair.shared.withheld
            else pair_side.path
        )
        if opened_file and not elsewhere:
            if (replaces := self._ask_to_replace(opened_file, pair_side)) is None:
                return False
            elsewhere = not replaces
        path = opened_file
        if elsewhere or path is None:
            suggestion = suggested_path(pair_side, pair.about.side_name(side), "_v2" if opened_file else "")
            path = dialogs.choose_destination(self._parent, tr("Save the text"), suggestion, keep_suffix=False)
        if path is None or (saved := self._write(path, pair_side.source, pair_side.text, opened_file)) is None:
            return False
        self._overwritable_paths.add(path)
        with pair.history.step():
            for same in sides_sharing_text(pair, side):
                pair.note_saved(same, path, saved)
        return True

    def _write(self, path: Path, original: Source | None, text: str, opened_file: Path | None) -> Source | None:
        """Write text in the original's encoding, and return the saved source, or `None` after saying why not."""
        original = original if original and not original.container else Source("")
        try:
            data, encoding = encode_like_source(original, text), original.encoding or "utf_8"
        except InputError as error:
            if dialogs.ask(self._parent, str(error), tr("Save as UTF-8")) is None:
                return None
            data, encoding = encode_like_source(_as_utf_8(original), text), "utf_8"
        # Excel needs the byte order mark to see that a table is UTF-8.
        if encoding != original.encoding and path.suffix.lower() in _TABLE_SUFFIXES:
            data = codecs.BOM_UTF8 + data
        try:
            write_safely(path, lambda draft: draft.write_bytes(data), opened_file)
        except InputError as error:
            dialogs.warn(self._parent, error)
            return None
        self._services.show_status(tr("Saved “{name}”.", name=f"{path.name} ({encoding_name(encoding)})"))
        return Source(text, encoding, folder=path.absolute().parent, sha256=hashlib.sha256(data).hexdigest(), data=data)

    def _ask_to_replace(self, path: Path, pair_side: PairSide) -> bool | None:
        if _has_changed_on_disk(path, pair_side):
            question = tr("“{name}” has changed on disk since it was opened. Replace it?", name=path.name)
        elif path not in self._overwritable_paths:
            question = tr(
                "“{name}” is the file as you received it. Keep it, and save your edits as a copy?", name=path.name
            )
        else:
            return True
        answer = dialogs.ask(self._parent, question, tr("Save a copy…"), tr("Overwrite the file"))
        return None if answer is None else answer == 1


def _as_utf_8(source: Source) -> Source:
    written = (source.data or b"").decode(source.encoding or "utf_8", "replace")
    return replace(source, encoding="utf_8", data=written.encode())


def _has_changed_on_disk(path: Path, pair_side: PairSide) -> bool:
    assert pair_side.source
    try:
        data = path.read_bytes()
    except OSError:
        return False
    return data != pair_side.source.data and hashlib.sha256(data).hexdigest() != pair_side.source.sha256
