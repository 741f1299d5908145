"""Asking for a new name: of a side, or of a speaker throughout a text."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from cpcer_desktop.core.problems import SIDE_NAMES, SIDES
from cpcer_desktop.gui.look.captions import describe
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import combo, label, line_edit
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.gui.widgets.layouts import DIALOG_MARGINS, column, row
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports import wording
from cpcer_desktop.work.base import Work

_LONGEST_SIDE_NAME = 20


class SideNamesDialog(Dialog):
    def __init__(self, parent: QWidget, work: Work) -> None:
        super().__init__(parent, Message("Name the two sides"), (440, 130))
        self._work = work
        self.names = {side: line_edit(SIDE_NAMES[side], lambda _: None) for side in SIDES}
        for own, name in zip(self.names.values(), (work.about.reference_name, work.about.hypothesis_name), strict=True):
            own.setMaxLength(_LONGEST_SIDE_NAME)
            own.setText(name)
        how = label(Message("For example “Typist A” and “Typist B”. Reports use these names too."), "muted", True)
        closing = self.closing_row(confirm=Message("Apply"))
        self.setLayout(column(how, row(*self.names.values()), None, closing, margins=DIALOG_MARGINS, spacing=10))

    def accept(self) -> None:
        commit_composition()
        reference, hypothesis = (own.text().strip() for own in self.names.values())
        self._work.set_about(reference_name=reference, hypothesis_name=hypothesis)
        super().accept()


class SpeakerDialog(Dialog):
    """`renamed` carries the old name and the new."""

    renamed = Signal(str, str)

    def __init__(self, parent: QWidget, speakers: Sequence[str], others: Sequence[str]) -> None:
        """`others` are further names to offer, such as the other side's."""
        super().__init__(parent, Message("Rename or merge a speaker"), (440, 130))
        self.old = combo(Message("Speaker"), {name: wording.speaker_name(name) for name in speakers}, lambda _: None)
        self.new = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.new.setCompleter(None)  # type: ignore[arg-type]
        self.new.addItems(list(dict.fromkeys([*speakers, *others])))
        self.new.setCurrentIndex(-1)
        describe(self.new, Message("New name"))
        how = label(
            Message("Every turn of this speaker changes. Another speaker’s name merges the two."), "muted", True
        )
        names, closing = row(self.old, label("→"), self.new, grows=self.new), self.closing_row(confirm=Message("Apply"))
        self.setLayout(column(how, names, None, closing, margins=DIALOG_MARGINS, spacing=10))
        self.new.setFocus()

    def accept(self) -> None:
        commit_composition()
        if (name := self.new.currentText().strip()) and name != self.old.currentData():
            self.renamed.emit(self.old.currentData(), name)
            super().accept()
