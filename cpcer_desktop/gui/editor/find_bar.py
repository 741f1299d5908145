"""Finding and replacing words in an editor."""

import re

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.editor.editor import Editor
from cpcer_desktop.gui.look.captions import set_flag
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import button, line_edit
from cpcer_desktop.gui.widgets.layouts import row
from cpcer_desktop.i18n import Message

_LONGEST_TAKEN = 100


class FindBar(QWidget):
    """`replace_one` carries two offsets and the new words; `replace_all` the old words and the new."""

    replace_one = Signal(int, int, str)
    replace_all = Signal(str, str)

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.words = line_edit(Message("Find"), lambda _: self.step(0))
        self.new_words = line_edit(Message("Replace with"), lambda _: None)
        self._previous = button(Message("Previous"), lambda: self.step(-1))
        self._replacing = button(Message("Replace"), self._replace), button(Message("Replace all"), self._replace_all)
        steps = self._previous, button(Message("Next"), lambda: self.step(1))
        closing = button(Message("Close"), self.dismiss, "link")
        self.setLayout(
            row(self.words, self.new_words, *steps, *self._replacing, closing, margins=(8, 4, 8, 4), spacing=4)
        )
        self.hide()

    def begin(self, replaces: bool = False) -> None:
        self.show()
        self._previous.setVisible(not replaces)
        for own in (self.new_words, *self._replacing):
            own.setVisible(replaces)
        self.words.setText(self._editor.selected_text()[:_LONGEST_TAKEN].partition("\n")[0] or self.words.text())
        self.words.selectAll()
        self.words.setFocus()

    def dismiss(self) -> None:
        self._editor.setFocus()
        self.hide()

    def step(self, direction: int) -> None:
        """With 0, the current match is kept if it still matches. The search wraps round."""
        words, (start, end) = self.words.text(), self._editor.selection()
        found = [match.span() for match in re.finditer(f"(?i){re.escape(words)}", self._editor.text())] if words else []
        set_flag(self.words, "invalid", bool(words) and not found)
        if direction < 0:
            found = [span for span in found if span[0] < start][-1:] or found[-1:]
        else:
            found = [span for span in found if span[0] >= (end if direction else start)] or found
        if found:
            self._editor.select(*found[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.new_words.hasFocus():
            self._replace()
        else:
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)

    def _replace(self) -> None:
        commit_composition()
        if self.words.text() and self._editor.selected_text().casefold() == self.words.text().casefold():
            self.replace_one.emit(*self._editor.selection(), self.new_words.text())
        self.step(1)

    def _replace_all(self) -> None:
        commit_composition()
        if self.words.text():
            self.replace_all.emit(self.words.text(), self.new_words.text())
