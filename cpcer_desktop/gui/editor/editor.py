"""A plain-text editor with line numbers, which takes care not to disturb an input method."""

import re

from PySide6.QtCore import QEvent, QKeyCombination, QMimeData, QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QFont,
    QFontMetrics,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QMenu, QPlainTextDocumentLayout, QPlainTextEdit, QTextEdit, QWidget

from cpcer_desktop.formats import clean_text
from cpcer_desktop.gui.editor.content import EditorText, difference
from cpcer_desktop.gui.editor.shading import Shading
from cpcer_desktop.gui.look.theme import colours, scaled, tinted
from cpcer_desktop.gui.widgets.actions import add_action
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.dialogs import dropped_paths
from cpcer_desktop.i18n import Message

_LINE_PITCH = 1.53
_TOP_INSET = 7
_WORD = re.compile(r"\w{1,20}")
_Key = QKeySequence.StandardKey
_CONTROL_E = QKeyCombination(Qt.KeyboardModifier.ControlModifier, Qt.Key.Key_E)


def _line_gap(font: QFont) -> int:
    """Return the gap that sets lines equally far apart in every font, whatever its own line height."""
    return max(round(_LINE_PITCH * font.pixelSize()) - QFontMetrics(font).height(), 0)


class _AiryLayout(QPlainTextDocumentLayout):
    """Leaves a gap after each line of the text, which the plain-text layout has no setting for."""

    def blockBoundingRect(self, block: QTextBlock) -> QRectF:
        rect = super().blockBoundingRect(block)
        return rect.adjusted(0, 0, 0, _line_gap(self.document().defaultFont())) if rect.isValid() else rect


class _LineNumbers(QWidget):
    def __init__(self, editor: "Editor") -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(scaled(self._editor.font(), 0.8))
            painter.setPen(QColor(colours().faint))
            for block, top in self._editor.visible_blocks():
                line, number = block.layout().lineAt(0), self._editor.content.line_of(block)
                rect = QRect(0, top, self.width() - 6, round(line.height()) if line.isValid() else 0)
                painter.drawText(rect, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, str(number or ""))


class Editor(QPlainTextEdit):
    """Places are offsets into `text()`. It has no undo of its own: `undo_wanted` carries -1 or, for redo, 1.

    `edited` is for the user's changes alone, and `scrolled` for the user's scrolling.
    """

    edited = Signal()
    scrolled = Signal()
    undo_wanted = Signal(int)
    files_dropped = Signal(list)
    focus_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        document = QTextDocument(self)
        self._layout = _AiryLayout(document)
        document.setDocumentLayout(self._layout)
        self.setDocument(document)
        self.setUndoRedoEnabled(False)
        self.content = EditorText(document)
        self.shading = Shading(self.content)
        self._numbers = _LineNumbers(self)
        self._is_shading = self._is_driven = False
        self._preedit = ""
        self._shade_soon = QTimer(self, singleShot=True, interval=0)
        self._shade_soon.timeout.connect(self.shade)
        self.document().setDocumentMargin(10)
        self.setMinimumHeight(48)
        self.textChanged.connect(self._on_text_changed)
        self.blockCountChanged.connect(self._fit_numbers)
        self.updateRequest.connect(self._on_update_request)
        self.cursorPositionChanged.connect(self._unmark)
        self.verticalScrollBar().actionTriggered.connect(lambda: QTimer.singleShot(0, self, self.scrolled.emit))

    def text(self) -> str:
        """What was typed, with the syllable that is still being composed."""
        text = self.content.text
        if self._preedit:
            at = self.content.offset_of(self.textCursor().position())
            return text[:at] + self._preedit + text[at:]
        return text

    def commit_input(self) -> None:
        if self._preedit:
            commit_composition()

    def show_text(self, text: str, is_another: bool = False) -> None:
        """Only what differs is replaced, so that an undo or a correction keeps the reader's place."""
        if text == self.text():
            return
        self._is_driven = True
        try:
            self.commit_input()
            self._preedit = ""
            if is_another:
                self.clear()
            start, old_end, new_end = difference(self.content.text, text)
            self.content.insert(self.content.cursor(start, old_end), text[start:new_end])
            is_local = not is_another and text.count("\n", start, new_end) < 2
            self.setTextCursor(self.content.cursor(*[new_end if is_local else start * (not is_another)] * 2))
        finally:
            self._is_driven = False

    def selection(self) -> tuple[int, int]:
        cursor = self.textCursor()
        return self.content.offset_of(cursor.selectionStart()), self.content.offset_of(cursor.selectionEnd())

    def line_start(self) -> int:
        """Return the offset at which the cursor's line begins, as it is wrapped on the screen."""
        cursor = self.textCursor()
        cursor.setPosition(cursor.selectionStart())
        cursor.movePosition(cursor.MoveOperation.StartOfLine)
        return self.content.offset_of(cursor.position())

    def selected_text(self) -> str:
        return self.content.text[slice(*self.selection())]

    def select(self, start: int, end: int) -> None:
        """Typing replaces the selection. Its line stays tinted, since a missing word has nothing to select."""
        self.commit_input()
        self.setTextCursor(self.content.cursor(start, end))
        self.centerCursor()
        whole_line = QTextEdit.ExtraSelection()
        whole_line.cursor = self.content.cursor(start, start)
        whole_line.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        whole_line.format.setBackground(tinted(colours().accent, 0.08))
        self.setExtraSelections([whole_line])

    def underline_word(self, offset: int | None) -> None:
        """The word that is being played."""
        if offset is None:
            self._unmark()
        elif word := _WORD.match(self.content.text, offset):
            mark = QTextEdit.ExtraSelection()
            mark.cursor = self.content.cursor(*word.span())
            mark.format.setFontUnderline(True)
            mark.format.setBackground(tinted(colours().accent, 0.16))
            self.setExtraSelections([mark])

    def go_to(self, line: int, column: int = 0) -> None:
        """`line` is from 1 and `column` from 0."""
        text = self.content.text
        offset = len(text) - len(text.split("\n", line - 1)[-1]) + column
        self.select(offset, offset)

    def top_offset(self) -> int:
        return self.content.offset_of(self.cursorForPosition(QPoint(0, _TOP_INSET)).position())

    def scroll_to(self, offset: int) -> None:
        """Puts a place's line at the top, and leaves the cursor where it is."""
        position = self.content.position_of(offset)
        block = self.document().findBlock(position)
        self.blockBoundingRect(block)  # A block has no lines until it is laid out.
        line = block.layout().lineForTextPosition(position - block.position())
        self.verticalScrollBar().setValue(block.firstLineNumber() + (line.lineNumber() if line.isValid() else 0))

    def visible_blocks(self) -> list[tuple[QTextBlock, int]]:
        """Each with its top edge."""
        blocks, block = [], self.firstVisibleBlock()
        top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
        while block.isValid() and top < self.viewport().height():
            blocks.append((block, round(top)))
            block, top = block.next(), top + self.blockBoundingRect(block).height()
        return blocks

    def shade(self) -> None:
        """Only the visible lines: a highlighter would go through all of a long transcript at once."""
        if self._preedit:
            return
        self._is_shading = True
        try:
            for block, _ in self.visible_blocks():
                self.shading.apply(block)
        finally:
            self._is_shading = False

    def undo(self) -> None:
        self.undo_wanted.emit(-1)

    def redo(self) -> None:
        self.undo_wanted.emit(1)

    def event(self, event: QEvent) -> bool:
        """On X11, Qt would keep Ctrl+E for “end of line”, and the window needs it."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            return event.keyCombination() != _CONTROL_E and super().event(event)
        return super().event(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if not self.isReadOnly():
            self._preedit = event.preeditString()
            super().inputMethodEvent(event)
            self._on_text_changed()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_Key.Undo) or event.matches(_Key.Redo):
            self.commit_input()
            self.undo_wanted.emit(-1 if event.matches(_Key.Undo) else 1)
        elif event.matches(_Key.InsertLineSeparator) and not self.isReadOnly():
            self.insertPlainText("\n")  # Qt's own separator would be a line without a number.
        else:
            self._step_over_seam(event.key())
            super().keyPressEvent(event)
            if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown, Qt.Key.Key_Home, Qt.Key.Key_End):
                self.scrolled.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        is_selected, is_open = self.textCursor().hasSelection(), not self.isReadOnly()
        add_action(menu, Message("Cut"), self.cut).setEnabled(is_selected and is_open)
        add_action(menu, Message("Copy"), self.copy).setEnabled(is_selected)
        add_action(menu, Message("Paste"), self.paste).setEnabled(self.canPaste())
        add_action(menu, Message("Select all"), self.selectAll)
        menu.addSeparator()
        menu.addActions(self.actions())
        menu.popup(event.globalPos())

    def createMimeDataFromSelection(self) -> QMimeData:
        self._copied = QMimeData()
        self._copied.setText(self.selected_text())
        return self._copied

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return bool(dropped_paths(source)) or (source.hasText() and not _names_files(source))

    def insertFromMimeData(self, source: QMimeData) -> None:
        if paths := dropped_paths(source):
            self.files_dropped.emit(paths)
        elif not _names_files(source):
            cursor = self.textCursor()
            self.content.insert(cursor, clean_text(source.text()))
            self.setTextCursor(cursor)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_numbers()
        self._shade_soon.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_numbers()

    def _step_over_seam(self, key: int) -> None:
        """A seam is no character, so erasing at one takes the character beyond it."""
        cursor = self.textCursor()
        direction = {Qt.Key.Key_Backspace.value: -1, Qt.Key.Key_Delete.value: 1}.get(key)
        if direction and not cursor.hasSelection() and self.content.is_seam(cursor.position() + min(direction, 0)):
            cursor.setPosition(cursor.position() + direction)
            self.setTextCursor(cursor)

    def _unmark(self) -> None:
        if self.extraSelections():
            self.setExtraSelections([])

    def _on_text_changed(self) -> None:
        if not self._is_shading:
            self.content.forget()
            if not self._is_driven:
                self.edited.emit()

    def _on_update_request(self) -> None:
        self._numbers.update()
        self._shade_soon.start()

    def _fit_numbers(self) -> None:
        width = 16 + self.fontMetrics().horizontalAdvance("0") * max(len(str(self.blockCount())), 2)
        if self.viewportMargins().left() != width:
            self.setViewportMargins(width, 0, 0, 0)
        self._numbers.setGeometry(0, 0, width, self.height())


def _names_files(data: QMimeData) -> bool:
    return any(url.isLocalFile() for url in data.urls())
