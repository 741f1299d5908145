"""The review view's keys without Ctrl: digits, arrows and the like run commands, and other typing writes a note."""

import unicodedata
from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtGui import QInputMethodEvent, QInputMethodQueryEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from cpcer_desktop.gui.review.verdict_bar import VerdictBar
from cpcer_desktop.gui.widgets.controls import typed_text

_Key, _Modifier, _Query = Qt.Key, Qt.KeyboardModifier, Qt.InputMethodQuery
_NAMES = {
    _Key.Key_Space.value: " ",
    _Key.Key_Left.value: "Left",
    _Key.Key_Right.value: "Right",
    _Key.Key_Up.value: "Up",
    _Key.Key_Down.value: "Down",
    _Key.Key_Delete.value: "Delete",
    _Key.Key_Return.value: "Enter",
    _Key.Key_Enter.value: "Enter",
}
_COMMANDING = _Modifier.ControlModifier | _Modifier.AltModifier | _Modifier.MetaModifier
_MODIFIER_KEYS = _Key.Key_Shift, _Key.Key_Control, _Key.Key_Alt, _Key.Key_Meta, _Key.Key_CapsLock
_REPEATING = ("Left", "Right", "Up", "Down")


class SingleKeys(QObject):
    """Filter the keys of the watched widgets while their page is shown.

    These widgets accept an input method on the note's behalf, or the first letter of a Korean note would arrive as
    a Latin one. Moving the focus ends a composition, so composed text is forwarded to the note, and the focus
    follows with the next ordinary key.
    """

    def __init__(self, page: QWidget, keys: Mapping[str, Callable[[], object]], verdicts: VerdictBar) -> None:
        super().__init__(page)
        self._page, self._keys, self._verdicts = page, keys, verdicts

    def watch(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputMethodQueryEvent) and isinstance(watched, QWidget) and self._page.isVisible():
            self._answer_query(watched, event)
            return True
        if isinstance(event, QInputMethodEvent) and self._page.isVisible():
            self._take_composition(event)
            return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._page.isVisible():
            return self._take_key(event)
        if event.type() == QEvent.Type.FocusOut:
            self._verdicts.is_composing_note = False
        return False

    def _answer_query(self, widget: QWidget, event: QInputMethodQueryEvent) -> None:
        """Enable the input method, and place its candidate window at the note."""
        note = self._verdicts.note
        cursor: QRect = note.inputMethodQuery(_Query.ImCursorRectangle)
        event.setValue(_Query.ImEnabled, True)
        event.setValue(_Query.ImCursorRectangle, cursor.translated(widget.mapFromGlobal(note.mapToGlobal(QPoint()))))
        event.accept()

    def _take_composition(self, event: QInputMethodEvent) -> None:
        verdicts, text = self._verdicts, event.commitString() + event.preeditString()
        if not verdicts.is_composing_note:
            # Some input methods deliver digits and spaces as committed text.
            if not event.preeditString() and (command := self._keys.get(unicodedata.normalize("NFKC", text))):
                command()
                return
            if not (text and verdicts.continue_note()):
                return
        verdicts.is_composing_note = True
        QApplication.sendEvent(verdicts.note, event)
        verdicts.is_composing_note = bool(event.preeditString() or verdicts.note.text())

    def _take_key(self, event: QKeyEvent) -> bool:
        verdicts = self._verdicts
        if event.key() in _MODIFIER_KEYS:
            return False
        if not verdicts.is_composing_note:
            if event.modifiers() & _COMMANDING:
                return False
            name = _NAMES.get(event.key(), unicodedata.normalize("NFKC", event.text()))
            if name in self._keys:
                # A key that is held a moment too long must not judge errors that nobody has seen.
                if name in _REPEATING or not event.isAutoRepeat():
                    self._keys[name]()
                return True
            if not (typed_text(event) and verdicts.continue_note()):
                return bool(typed_text(event))
        verdicts.note.setFocus()
        QApplication.sendEvent(verdicts.note, event)
        return True
