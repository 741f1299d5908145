"""The transcript editor, with line numbers and a find-and-replace bar.

The editor never rewrites its text while an input method is composing a syllable.
"""

import re
from collections.abc import Callable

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
from cpcer_desktop.gui.widgets.actions import add_action
from cpcer_desktop.gui.widgets.box_layouts import row
from cpcer_desktop.gui.widgets.captions import set_style_flag
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import button, line_edit
from cpcer_desktop.gui.widgets.dialogs import dropped_paths
from cpcer_desktop.gui.widgets.editor_text import EditorText, SyntaxHighlighter, changed_range
from cpcer_desktop.gui.widgets.theme import colours, scaled, with_opacity
from cpcer_desktop.i18n import Message

_LINE_PITCH = 1.53
_TOP_INSET = 7
_WORD = re.compile(r"\w{1,20}")
_Key = QKeySequence.StandardKey
_CONTROL_E = QKeyCombination(Qt.KeyboardModifier.ControlModifier, Qt.Key.Key_E)


def _line_gap(font: QFont) -> int:
    """Return the gap that sets lines equally far apart in every font, whatever its own line height."""
    return max(round(_LINE_PITCH * font.pixelSize()) - QFontMetrics(font).height(), 0)


class SpacedLayout(QPlainTextDocumentLayout):
    """A document layout that leaves a gap after each line, for which Qt's plain-text layout has no setting."""

    def __init__(self, document: QTextDocument, gap: Callable[[], int]) -> None:
        super().__init__(document)
        self._gap = gap

    def blockBoundingRect(self, block: QTextBlock) -> QRectF:
        rect = super().blockBoundingRect(block)
        return rect.adjusted(0, 0, 0, self._gap()) if rect.isValid() else rect


class _LineNumbers(QWidget):
    def __init__(self, editor: "Editor") -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(scaled(self._editor.font(), 0.8))
            painter.setPen(QColor(colours().faint))
            for block, top in self._editor.visible_blocks():
                line, number = block.layout().lineAt(0), self._editor.content.line_number(block)
                rect = QRect(0, top, self.width() - 6, round(line.height()) if line.isValid() else 0)
                painter.drawText(rect, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, str(number or ""))


class Editor(QPlainTextEdit):
    """A plain-text editor with line numbers. Its methods take and return offsets into `text()`.

    It has no undo of its own: `undo_wanted` carries -1 for undo or 1 for redo. `edited` and `scrolled` fire only for
    the user's own actions.
    """

    edited = Signal()
    scrolled = Signal()
    undo_wanted = Signal(int)
    files_dropped = Signal(list)
    focus_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        document = QTextDocument(self)
        self._layout = SpacedLayout(document, lambda: _line_gap(document.defaultFont()))
        document.setDocumentLayout(self._layout)
        self.setDocument(document)
        self.setUndoRedoEnabled(False)
        self.content = EditorText(document)
        self.highlighter = SyntaxHighlighter(self.content)
        self._numbers = _LineNumbers(self)
        self._is_highlighting = self._is_setting_text = False
        self._preedit = ""
        self._highlight_timer = QTimer(self, singleShot=True, interval=0)
        self._highlight_timer.timeout.connect(self.highlight_visible)
        self.document().setDocumentMargin(10)
        self.setMinimumHeight(48)
        self.textChanged.connect(self._on_text_changed)
        self.blockCountChanged.connect(self._fit_numbers)
        self.updateRequest.connect(self._on_update_request)
        self.cursorPositionChanged.connect(self._clear_extra_selections)
        self.verticalScrollBar().actionTriggered.connect(lambda: QTimer.singleShot(0, self, self.scrolled.emit))

    def text(self) -> str:
        """Return the text, including a syllable that the input method is still composing."""
        text = self.content.text
        if self._preedit:
            offset = self.content.offset_of(self.textCursor().position())
            return text[:offset] + self._preedit + text[offset:]
        return text

    def commit_input(self) -> None:
        """Make the input method finish the syllable that it is composing."""
        if self._preedit:
            commit_composition()

    def show_text(self, text: str, is_new_text: bool = False) -> None:
        """Set the text, replacing only what differs, so that an undo or correction keeps the scroll position."""
        if text == self.text():
            return
        self._is_setting_text = True
        try:
            self.commit_input()
            self._preedit = ""
            if is_new_text:
                self.clear()
            start, old_end, new_end = changed_range(self.content.text, text)
            self.content.insert(self.content.cursor(start, old_end), text[start:new_end])
            is_local = not is_new_text and text.count("\n", start, new_end) < 2
            self.setTextCursor(self.content.cursor(*[new_end if is_local else start * (not is_new_text)] * 2))
        finally:
            self._is_setting_text = False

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
        """Select a range and scroll to it. Its line is tinted too, because a missing word has nothing to select."""
        self.commit_input()
        self.setTextCursor(self.content.cursor(start, end))
        self.centerCursor()
        whole_line = QTextEdit.ExtraSelection()
        whole_line.cursor = self.content.cursor(start, start)
        whole_line.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        whole_line.format.setBackground(with_opacity(colours().accent, 0.08))
        self.setExtraSelections([whole_line])

    def underline_word(self, offset: int | None) -> None:
        """Underline the word at an offset while it is played, or with `None` remove the underline."""
        if offset is None:
            self._clear_extra_selections()
        elif word := _WORD.match(self.content.text, offset):
            selection = QTextEdit.ExtraSelection()
            selection.cursor = self.content.cursor(*word.span())
            selection.format.setFontUnderline(True)
            selection.format.setBackground(with_opacity(colours().accent, 0.16))
            self.setExtraSelections([selection])

    def go_to(self, line: int, column: int = 0) -> None:
        """Move the cursor to a line, counted from 1, and a column, counted from 0."""
        text = self.content.text
        offset = len(text) - len(text.split("\n", line - 1)[-1]) + column
        self.select(offset, offset)

    def top_offset(self) -> int:
        """Return the offset of the first visible line."""
        return self.content.offset_of(self.cursorForPosition(QPoint(0, _TOP_INSET)).position())

    def scroll_to(self, offset: int) -> None:
        """Scroll the line at an offset to the top, without moving the cursor."""
        position = self.content.position_of(offset)
        block = self.document().findBlock(position)
        self.blockBoundingRect(block)  # A block has no lines until it is laid out.
        line = block.layout().lineForTextPosition(position - block.position())
        self.verticalScrollBar().setValue(block.firstLineNumber() + (line.lineNumber() if line.isValid() else 0))

    def visible_blocks(self) -> list[tuple[QTextBlock, int]]:
        """Return each visible block with the y coordinate of its top edge."""
        blocks, block = [], self.firstVisibleBlock()
        top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
        while block.isValid() and top < self.viewport().height():
            blocks.append((block, round(top)))
            block, top = block.next(), top + self.blockBoundingRect(block).height()
        return blocks

    def highlight_visible(self) -> None:
        """Colour the visible lines only. Qt's own highlighter would go through all of a long transcript at once."""
        if self._preedit:
            return
        self._is_highlighting = True
        try:
            for block, _ in self.visible_blocks():
                self.highlighter.apply(block)
        finally:
            self._is_highlighting = False

    def undo(self) -> None:
        self.undo_wanted.emit(-1)

    def redo(self) -> None:
        self.undo_wanted.emit(1)

    def event(self, event: QEvent) -> bool:
        """Leave Ctrl+E to the window's shortcut. On X11, Qt would take it for “end of line”."""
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
            self._step_over_soft_break(event.key())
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
        return bool(dropped_paths(source)) or (source.hasText() and not _has_file_urls(source))

    def insertFromMimeData(self, source: QMimeData) -> None:
        if paths := dropped_paths(source):
            self.files_dropped.emit(paths)
        elif not _has_file_urls(source):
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
        self._highlight_timer.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_numbers()

    def _step_over_soft_break(self, key: int) -> None:
        """Move past a soft break before Backspace or Delete, so that the key erases a real character."""
        cursor = self.textCursor()
        direction = {Qt.Key.Key_Backspace.value: -1, Qt.Key.Key_Delete.value: 1}.get(key)
        if (
            direction
            and not cursor.hasSelection()
            and self.content.is_soft_break(cursor.position() + min(direction, 0))
        ):
            cursor.setPosition(cursor.position() + direction)
            self.setTextCursor(cursor)

    def _clear_extra_selections(self) -> None:
        if self.extraSelections():
            self.setExtraSelections([])

    def _on_text_changed(self) -> None:
        if not self._is_highlighting:
            self.content.invalidate()
            if not self._is_setting_text:
                self.edited.emit()

    def _on_update_request(self) -> None:
        self._numbers.update()
        self._highlight_timer.start()

    def _fit_numbers(self) -> None:
        width = 16 + self.fontMetrics().horizontalAdvance("0") * max(len(str(self.blockCount())), 2)
        if self.viewportMargins().left() != width:
            self.setViewportMargins(width, 0, 0, 0)
        self._numbers.setGeometry(0, 0, width, self.height())


def _has_file_urls(data: QMimeData) -> bool:
    return any(url.isLocalFile() for url in data.urls())


_MAX_PREFILL_CHARS = 100


class FindBar(QWidget):
    """The bar for finding and replacing words in an editor.

    `replace_one` carries two offsets and the new words. `replace_all` carries the old words and the new.
    """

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
        """Show the bar, with the editor's selection as the words to find."""
        self.show()
        self._previous.setVisible(not replaces)
        for widget in (self.new_words, *self._replacing):
            widget.setVisible(replaces)
        self.words.setText(self._editor.selected_text()[:_MAX_PREFILL_CHARS].partition("\n")[0] or self.words.text())
        self.words.selectAll()
        self.words.setFocus()

    def dismiss(self) -> None:
        self._editor.setFocus()
        self.hide()

    def step(self, direction: int) -> None:
        """Select the next (1) or previous (-1) match, wrapping round.

        With 0, keep the current match if it still fits.
        """
        words, (start, end) = self.words.text(), self._editor.selection()
        spans = [match.span() for match in re.finditer(f"(?i){re.escape(words)}", self._editor.text())] if words else []
        set_style_flag(self.words, "invalid", bool(words) and not spans)
        if direction < 0:
            spans = [span for span in spans if span[0] < start][-1:] or spans[-1:]
        else:
            spans = [span for span in spans if span[0] >= (end if direction else start)] or spans
        if spans:
            self._editor.select(*spans[0])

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
