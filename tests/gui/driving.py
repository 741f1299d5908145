"""What a person does with the keyboard and the mouse."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QGuiApplication, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

EXAMPLE_FIGURES = ["11.11%", "6.67%", "+4.44%p"]
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def press(parent, text):
    (button,) = (child for child in parent.findChildren(QAbstractButton) if child.text() == text and child.isVisible())
    assert button.isEnabled()
    QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))


def trigger(parent, text):
    """Of the actions of that name, the one that the current tab has."""
    actions = [action for action in parent.findChildren(QAction) if action.text() == text]
    max(actions, key=QAction.isVisible).trigger()


def choose(combo, key):
    combo.setCurrentIndex(combo.findData(key))
    combo.activated.emit(combo.currentIndex())


def paste(window, reference, hypothesis):
    for pane, text in zip(window.pair.panes.values(), (reference, hypothesis), strict=True):
        QGuiApplication.clipboard().setText(text)
        pane.editor.selectAll()
        pane.editor.paste()


def compose(editor, preedit, commit=""):
    event = QInputMethodEvent(preedit, [])
    event.setCommitString(commit)
    QApplication.sendEvent(editor, event)


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    rest = Qt.DropAction.CopyAction, data, LEFT, PLAIN
    try:
        entering = QDragEnterEvent(QPointF(9, 9), *rest)
    except TypeError:  # PySide6 6.9
        entering = QDragEnterEvent(QPoint(9, 9), *rest)
    QApplication.sendEvent(widget, entering)
    QApplication.sendEvent(widget, QDropEvent(QPointF(9, 9), *rest))
    QApplication.processEvents()


def pick(button, start):
    """From a button's menu, which may be filled only as it opens."""
    button.menu().aboutToShow.emit()
    next(action for action in button.menu().actions() if action.text().startswith(start)).trigger()


def cells(table, *columns):
    model = table.model()
    columns = [
        model.column_index(column_index) if isinstance(column_index, str) else column_index
        for column_index in columns or range(model.columnCount())
    ]
    assert -1 not in columns
    return [[model.index(row, column).data() for column in columns] for row in range(model.rowCount())]


def click_cell(table, row, column=0, double=False):
    point = table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), LEFT, pos=point)
    if double:
        QTest.mouseDClick(table.viewport(), LEFT, pos=point)


def piece_point(view, text, lower):
    """The middle of the upper or lower line of the first visible cell whose reference is `text`."""
    for index, top in view.visible_rows():
        layout = view.layout_of(index)
        for piece in layout.pieces:
            if piece.cell.ref == text:
                return (piece.rect.center() + QPointF(0, top + layout.top + (8 if lower else -8))).toPoint()
    raise LookupError(text)


def after_cursor(editor):
    cursor = editor.textCursor()
    cursor.movePosition(cursor.MoveOperation.EndOfBlock, cursor.MoveMode.KeepAnchor)
    return cursor.selectedText()


def dialog_of(window, kind):
    return next((dialog for dialog in window.findChildren(kind) if dialog.isVisible()), None)
