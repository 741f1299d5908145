"""Correcting one error in place, whatever format its texts are in."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from cpcer_desktop.core.problems import SIDE_NAMES, SIDES, Side
from cpcer_desktop.gui.background.rewriting import Wording
from cpcer_desktop.gui.look.captions import describe
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import button, combo, label, line_edit, set_choices
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports import wording
from cpcer_desktop.work.about import About


class Corrector(QWidget):
    """`applied` carries the wording of each side that was changed, with `None` for a speaker who stays."""

    applied = Signal(object)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._before: Mapping[Side, Wording] = {}
        self.names = {side: label(role="muted") for side in SIDES}
        self.words = {side: line_edit(Message("No words"), lambda _: None) for side in SIDES}
        self.speakers = {side: combo(Message("Speaker"), {}, lambda _: None) for side in SIDES}
        buttons = button(Message("Cancel"), self.closed.emit), button(Message("Correct it"), self.apply, "primary")
        grid = QGridLayout(self)
        grid.setContentsMargins(13, 10, 13, 11)
        grid.setSpacing(8)
        grid.setColumnStretch(2, 1)
        for number, side in enumerate(SIDES):
            describe(self.words[side], SIDE_NAMES[side])
            self.words[side].setClearButtonEnabled(False)
            self.words[side].setMaxLength(2**31 - 1)
            for place, own in enumerate((self.names[side], self.speakers[side], self.words[side], buttons[number])):
                grid.addWidget(own, number, place)
        self.hide()

    def name_sides(self, about: About) -> None:
        for side in SIDES:
            self.names[side].setText(wording.printable(about.side_name(side)))

    def begin(
        self,
        before: Mapping[Side, Wording],
        speakers: Mapping[Side, Sequence[str]],
        free: Sequence[Side],
    ) -> None:
        """Only the `free` sides can be changed, and the last of them has the cursor."""
        self._before = before
        for side in SIDES:
            text, speaker = before[side]
            self.words[side].setText(text)
            choices = {name: wording.speaker_name(name) for name in (speaker or "", *speakers[side])}
            set_choices(self.speakers[side], choices, speaker or "")
            self.speakers[side].setVisible(any(len(own) > 1 for own in speakers.values()))
            self.speakers[side].setEnabled(side in free and len(speakers[side]) > 1)
            self.words[side].setEnabled(side in free)
        self.show()
        self.words[free[-1]].setFocus()
        self.words[free[-1]].selectAll()

    def apply(self) -> None:
        commit_composition()
        changed = {}
        for side, (text, speaker) in self._before.items():
            chosen = self.speakers[side].currentData()
            after = Wording(self.words[side].text().strip(), None if chosen == (speaker or "") else chosen)
            if after != (text, None):
                changed[side] = after
        if changed:
            self.applied.emit(changed)
        self.closed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.apply()
        elif event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            words = self.words["ref" if event.key() == Qt.Key.Key_Up else "hyp"]
            words.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            event.ignore()
