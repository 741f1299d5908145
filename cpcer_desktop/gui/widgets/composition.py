"""Finish the syllable that an input method is composing, on every platform."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtWidgets import QApplication, QWidget

_PREEDIT = "preedit"


def commit_composition() -> None:
    """Put the unfinished syllable into the focused widget, exactly once.

    In Qt's input contexts for IBus and macOS, `commit()` delivers the syllable. The Windows context does not
    implement `commit()` and delivers it in `reset()`, where IBus would discard it. So each step runs only if the
    one before it left the syllable unfinished.
    """
    widget, input_method = QApplication.focusWidget(), QGuiApplication.inputMethod()
    if widget is None:
        return
    input_method.commit()
    if widget.property(_PREEDIT):
        input_method.reset()
    if discarded := widget.property(_PREEDIT):
        event = QInputMethodEvent()
        event.setCommitString(discarded)
        QApplication.sendEvent(widget, event)


class CompositionTracker(QObject):
    """Record the focused widget's unfinished text, which Qt has no getter for, and commit it before focus leaves."""

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        application.focusObjectChanged.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputMethodEvent):
            watched.setProperty(_PREEDIT, event.preeditString())
        elif event.type() == QEvent.Type.FocusAboutToChange and watched.property(_PREEDIT):
            commit_composition()
        elif event.type() == QEvent.Type.FocusIn:
            watched.setProperty(_PREEDIT, "")
        return False

    def _watch(self, focused: QObject | None) -> None:
        if isinstance(focused, QWidget):
            focused.installEventFilter(self)
