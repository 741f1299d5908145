"""The five verdicts, how far one reaches, and the note."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.core.review.verdicts import VERDICT_NAMES, Verdict
from cpcer_desktop.gui.look.captions import describe, set_flag
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import button, checkbox, line_edit
from cpcer_desktop.gui.widgets.layouts import column, row
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.statuses import VERDICT_TONES

_MEANINGS: dict[Verdict, Message] = {
    "wrong": Message("The hypothesis is wrong. The error counts."),
    "reference": Message("The reference is wrong. The reviewed score takes the hypothesis’s words."),
    "accept": Message("Either will do. The error no longer counts."),
    "inaudible": Message("Nobody can tell. Both sides lose these words."),
    "hold": Message("Decide later. Until then the error counts."),
}


class Reach(NamedTuple):
    """How many errors one verdict can go to. The parts of a turn take the place of the equal errors in the file."""

    in_file: int = 0
    in_delivery: int = 0
    in_turn: int = 0
    is_turn_undivided: bool = False


class VerdictBar(QWidget):
    """`noted` carries an error's id and its note; `left` says that the note is finished."""

    judged = Signal(str)
    noted = Signal(str, str)
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._id: str | None = None
        self._reach = Reach()
        self.is_composing_note = False
        """Whether an input method is writing the note while another widget still has the focus."""
        self.buttons = {verdict: button("", partial(self.judged.emit, verdict), "verdict") for verdict in VERDICT_NAMES}
        for verdict, own in self.buttons.items():
            own.setProperty("tone", VERDICT_TONES[verdict])
            describe(own, VERDICT_NAMES[verdict], _MEANINGS[verdict])
        self.in_file = checkbox("", lambda on: self.in_delivery.setChecked(False) if on else None)
        self.in_delivery = checkbox("", lambda on: self.in_file.setChecked(False) if on else None)
        self.note = line_edit(Message("Type to add a note"), lambda text: self.noted.emit(self._id or "", text.strip()))
        self.note.setClearButtonEnabled(False)
        verdicts = row(*self.buttons.values(), None)
        noting = row(self.note, self.in_file, self.in_delivery, spacing=12, grows=self.note)
        self.setLayout(column(verdicts, noting, margins=(13, 10, 13, 11), spacing=8))
        self.name_verdicts(VERDICT_NAMES)
        self.show_error(None, None, "", Reach())

    def name_verdicts(self, names: Mapping[Verdict, Message]) -> None:
        for number, (key, own) in enumerate(self.buttons.items(), 1):
            own.setText(f"{number}  {names[key]}".replace("&", "&&"))

    def show_error(self, id: str | None, verdict: Verdict | None, note: str, reach: Reach) -> None:
        """Equal errors are asked for anew at each error. A turn is judged whole unless its verdicts differ."""
        in_file, in_delivery, in_turn, _ = reach
        equal = tr("All {count:,} equal errors (Ctrl+Shift+A)", count=in_file)
        if in_turn > 1:
            in_file, in_delivery, equal = (
                in_turn,
                0,
                tr("All {count:,} parts of this turn (Ctrl+Shift+A)", count=in_turn),
            )
        if id != self._id:
            self.commit_input()
        if id != self._id or not self._is_writing_note():
            self.note.setText(note)
        for box, count, least, text in (
            (self.in_file, in_file, 1, equal),
            (self.in_delivery, in_delivery, in_file, tr("All {count:,} in the delivery", count=in_delivery)),
        ):
            box.setText(text)
            box.setVisible(count > least)
            box.setChecked(box.isChecked() and id == self._id and count > least)
        is_another, self._id, self._reach = id != self._id, id, reach
        if is_another:
            self.narrow()
        self.setEnabled(id is not None)
        for key, own in self.buttons.items():
            set_flag(own, "given", key == verdict)

    def narrow(self) -> None:
        self.in_delivery.setChecked(False)
        self.in_file.setChecked(self._reach.in_turn > 1 and self._reach.is_turn_undivided)

    def widen(self) -> None:
        """From this error alone to its equals in the file, then in the delivery, and back."""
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
            self.left.emit()
        else:
            event.ignore()
