"""The verdict buttons with their labels, the choice of how many errors a verdict covers, and the note."""

from collections.abc import Container
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.widgets.actions import escape_mnemonics
from cpcer_desktop.gui.widgets.box_layouts import column, row
from cpcer_desktop.gui.widgets.captions import set_accessible_name, set_style_flag, set_tone
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import button, checkbox, combo, label, line_edit
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.table import Tone
from cpcer_desktop.review.categories import CATEGORY_LABELS, Category
from cpcer_desktop.review.verdicts import VERDICT_NAMES, VERDICTS, Verdict

_LONGEST_NAME = 8


def has_named_sides(metadata: ReportMetadata) -> bool:
    return bool(metadata.reference_name and metadata.hypothesis_name)


def verdict_labels_for(metadata: ReportMetadata) -> dict[Verdict, Message]:
    """Return the verdicts' labels. If both sides are named, the first two say which side is right."""
    names = dict(VERDICT_NAMES)
    if has_named_sides(metadata):
        names["wrong"] = Message("{side} is right", side=shorten_name(metadata.reference_name, _LONGEST_NAME))
        names["reference"] = Message("{side} is right", side=shorten_name(metadata.hypothesis_name, _LONGEST_NAME))
    return names if str(names["wrong"]) != str(names["reference"]) else dict(VERDICT_NAMES)


def verdict_tone(verdict: Verdict, metadata: ReportMetadata) -> Tone:
    """Return a verdict's tone. Choosing between two named sides is neither good nor bad, so both look alike."""
    return "accent" if verdict in ("wrong", "reference") and has_named_sides(metadata) else VERDICTS[verdict].tone


def short_verdict_labels(metadata: ReportMetadata) -> dict[Verdict, Message]:
    """Return shorter verdict labels for the error list, where the words need the room."""
    names = verdict_labels_for(metadata)
    if names == VERDICT_NAMES:
        return names | {"reference": Message("Ref. wrong")}
    sides: dict[Verdict, str] = {"wrong": metadata.reference_name, "reference": metadata.hypothesis_name}
    return names | {key: Message("✓ {side}", side=shorten_name(name, _LONGEST_NAME)) for key, name in sides.items()}


def shorten_name(name: str, longest: int) -> str:
    """Shorten a name in the middle, because names such as “Speaker 1” differ at the end."""
    return wording.printable(name if len(name) <= longest else f"{name[: longest - 3]}…{name[-2:]}")


class VerdictScope(NamedTuple):
    """How many errors one verdict can be given to at once.

    If the error is one of several parts of a turn, those parts are offered instead of the equal errors.
    """

    in_file: int = 0
    in_delivery: int = 0
    in_turn: int = 0
    is_turn_undivided: bool = False


class VerdictBar(QWidget):
    """The verdict buttons, the check boxes that extend a verdict to other errors, and the note.

    `noted` carries an error's id and its note. `note_finished` fires when the user leaves the note.
    """

    judged = Signal(str)
    categorized = Signal(str)
    noted = Signal(str, str)
    note_finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._error_id: str | None = None
        self._scope = VerdictScope()
        self.is_composing_note = False
        """Whether an input method is writing the note while another widget still has the focus."""
        self.buttons = {verdict: button("", partial(self.judged.emit, verdict), "verdict") for verdict in VERDICT_NAMES}
        for verdict, verdict_button in self.buttons.items():
            set_accessible_name(verdict_button, VERDICTS[verdict].label, VERDICTS[verdict].help)
        self.in_file = checkbox("", lambda on: self.in_delivery.setChecked(False) if on else None)
        self.in_delivery = checkbox("", lambda on: self.in_file.setChecked(False) if on else None)
        self.note = line_edit(
            Message("Type to add a note"), lambda text: self.noted.emit(self._error_id or "", text.strip())
        )
        self.note.setClearButtonEnabled(False)
        categories: dict[str, Message] = dict(CATEGORY_LABELS.items())
        self.category = combo(Message("Category"), categories, self.categorized.emit)
        self.selection = label(role="muted")
        self.selection.hide()
        verdicts = row(*self.buttons.values(), None)
        noting = row(
            self.category, self.note, self.selection, self.in_file, self.in_delivery, spacing=12, grows=self.note
        )
        self.setLayout(column(verdicts, noting, margins=(13, 10, 13, 11), spacing=8))
        self.set_side_names(ReportMetadata())
        self.show_error(None, None, "", VerdictScope())

    def set_side_names(self, metadata: ReportMetadata) -> None:
        """Label and colour the buttons, which name the two sides if the user has named them."""
        names = verdict_labels_for(metadata)
        for key, verdict_button in self.buttons.items():
            set_tone(verdict_button, verdict_tone(key, metadata))
            verdict_button.setText(escape_mnemonics(f"{VERDICTS[key].shortcut}  {names[key]}"))

    def show_error(self, error_id: str | None, verdict: Verdict | None, note: str, scope: VerdictScope) -> None:
        """Show an error's verdict and note.

        The scope is reset for each new error. A turn is judged whole by default, unless its parts have different
        verdicts.
        """
        in_file, in_delivery, in_turn, _ = scope
        equal = tr("All {count:,} equal errors (Ctrl+Shift+A)", count=in_file)
        if in_turn > 1:
            in_file, in_delivery, equal = (
                in_turn,
                0,
                tr("All {count:,} parts of this turn (Ctrl+Shift+A)", count=in_turn),
            )
        if error_id != self._error_id:
            self.commit_input()
        if error_id != self._error_id or not self._is_writing_note():
            self.note.setText(note)
        for box, count, least, text in (
            (self.in_file, in_file, 1, equal),
            (self.in_delivery, in_delivery, in_file, tr("All {count:,} in the delivery", count=in_delivery)),
        ):
            box.setText(text)
            box.setVisible(count > least)
            box.setChecked(box.isChecked() and error_id == self._error_id and count > least)
        is_another, self._error_id, self._scope = error_id != self._error_id, error_id, scope
        if is_another:
            self.reset_scope()
        self.setEnabled(error_id is not None)
        for key, verdict_button in self.buttons.items():
            set_style_flag(verdict_button, "given", key == verdict)

    def show_category(self, category: Category | None) -> None:
        self.category.setVisible(category is not None)
        self.category.setCurrentIndex(max(self.category.findData(category), 0))

    def show_selection(self, count: int) -> None:
        """Say how many rows a verdict will go to, if they are several."""
        self.selection.setText(tr("Selected: {count:,}", count=count))
        self.selection.setVisible(count > 1)

    def allow_verdicts(self, allowed: Container[Verdict]) -> None:
        for key, verdict_button in self.buttons.items():
            verdict_button.setEnabled(key in allowed)

    def reset_scope(self) -> None:
        """Reset the scope to this error alone, or to its whole turn if the turn's verdicts agree."""
        self.in_delivery.setChecked(False)
        self.in_file.setChecked(self._scope.in_turn > 1 and self._scope.is_turn_undivided)

    def cycle_scope(self) -> None:
        """Cycle the scope from this error alone to the equal errors in the file, then in the delivery, and back."""
        boxes = [box for box in (self.in_file, self.in_delivery) if not box.isHidden()]
        after = next((number + 1 for number, box in enumerate(boxes) if box.isChecked()), 0)
        for number, box in enumerate(boxes):
            box.setChecked(number == after)

    def commit_input(self) -> None:
        if self._is_writing_note():
            commit_composition()
        self.is_composing_note = False

    def continue_note(self) -> bool:
        """Put the cursor after the note's last word. Return False if no note can be written now."""
        if not (self.note.isVisible() and self.note.isEnabled()):
            return False
        self.note.setText(f"{self.note.text().strip()} ".lstrip())
        return True

    def _is_writing_note(self) -> bool:
        return self.note.hasFocus() or self.is_composing_note

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.commit_input()
            self.note_finished.emit()
        else:
            event.ignore()
