"""The editor in which a delivered transcript is corrected.

Every key is turned into an edit of the draft, and the document then shows the new draft. The one exception is an input
method's composition: Qt writes those syllables into the document itself, and their marks are drawn once it ends.
"""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QMenu

from cpcer_desktop.formats import clean_text
from cpcer_desktop.gui.proofread.tracked_text import Band, Highlight, TrackedText
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import escape_mnemonics
from cpcer_desktop.gui.widgets.captions import set_accessible_name
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.theme import colours
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.review.categories import CATEGORY_LABELS
from cpcer_desktop.review.draft import Change, Draft, Position
from cpcer_desktop.scoring.lazy_regex import regex

SPEAKER_KEY, REVERT_KEY = "Ctrl+D", "Ctrl+R"

_Key, _Standard = Qt.Key, QKeySequence.StandardKey
_LAST_WORD, _FIRST_WORD = regex(r"\S*\s*\Z"), regex(r"\S*\s*")
_MOVING_KEYS = (
    *(_Key.Key_Left, _Key.Key_Right, _Key.Key_Up, _Key.Key_Down),
    *(_Key.Key_Home, _Key.Key_End, _Key.Key_PageUp, _Key.Key_PageDown),
)


class ProofreadEditor(TrackedText):
    """Edit a draft. The owner keeps the undo history, and hands a draft back through `show_draft`.

    `edited` carries the new draft, and whether the edit was typing, which the owner may merge into one undo step.
    `typing` comes before each edit, cursor key and composed letter, so that playback can pause. `play_wanted`
    carries the seconds of a word that was clicked, and the id of the finding there, if any. `undo_wanted` carries -1,
    or 1 to redo.
    """

    edited = Signal(object, bool)
    typing = Signal()
    play_wanted = Signal(float, object)
    undo_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._composing_at = Position(0, 0)
        set_accessible_name(self, Message("Transcript to proofread"))
        self.setAcceptDrops(False)  # Qt would move dragged text without the draft, and files belong to the window.
        self.gutter.installEventFilter(self)

    def show_draft(self, draft: Draft, editable: range | None = None) -> None:
        """Show a draft. In another transcript the cursor starts at the first line that can be edited."""
        if draft is self.draft and editable == self.editable:
            return
        self.commit_input()
        if draft.transcript == self.draft.transcript and editable == self.editable:
            position = draft.position_from(self.draft, self.position())
            self.draft = draft
            self._render()
            self._place_cursor(position, scroll=False)
            return
        self.draft, self.editable, self.current_finding = draft, editable, None
        self.set_timeline(None)
        super().set_findings(draft, ())
        self.verticalScrollBar().setValue(0)
        self._place_cursor(Position(next(filter(self.is_editable, range(len(draft.lines))), 0), 0))
        if editable:
            self.scroll_to_segment()

    def set_findings(self, draft: Draft, highlights: Sequence[Highlight], bands: Sequence[Band] = ()) -> None:
        """Show findings, and keep the cursor and the selection on their words while bands come and go."""
        if self.is_composing:
            super().set_findings(draft, highlights, bands)
            return
        (start, end), band, rows = self.selection(), self.band_at(self.textCursor()), self._rows
        scrolled = self.verticalScrollBar().value()
        super().set_findings(draft, highlights, bands)
        if rows is not self._rows:
            self.select(start, end)
            if band:
                self.select_band(band.id)
            self.verticalScrollBar().setValue(scrolled)

    def commit_input(self) -> None:
        """Finish the syllable that is being composed."""
        if self.is_composing:
            commit_composition()
        if self.is_composing:  # The input method has gone to another widget, and left its syllable here.
            event = QInputMethodEvent()
            event.setCommitString(self.textCursor().block().layout().preeditAreaText())
            self.inputMethodEvent(event)

    def position(self) -> Position:
        return self._composing_at if self.is_composing else self.position_at(self.textCursor().position())

    def selection(self) -> tuple[Position, Position]:
        cursor = self.textCursor()
        start, end = sorted(map(self.position_at, (cursor.selectionStart(), cursor.selectionEnd())))
        return start, end

    def select(self, start: Position, end: Position | None = None) -> None:
        """Move the cursor, and select up to `end` so that typing replaces those words."""
        self.commit_input()
        self.scroll_to(start)
        cursor = self.cursor_at(start)
        if end and end > start:
            cursor.setPosition(self.cursor_at(end, is_end=True).position(), QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)

    def move_cursor_to_played_word(self) -> None:
        if not self.is_composing and (span := self.played_word()) and self.position() != span[1]:
            self._place_cursor(span[1], scroll=False)

    def select_band(self, band_id: str) -> None:
        self.commit_input()
        for number, content in enumerate(self._contents):
            if isinstance(content, Band) and content.id == band_id:
                self.scroll_to(content.position)
                self.setTextCursor(QTextCursor(self.document().findBlockByNumber(number)))

    def finding_at(self, position: Position) -> str | None:
        for highlight in self._highlights_by_utterance.get(self.draft.lines[position.line].utterance, ()):
            start, end = self._moved(self._highlights[0], highlight.start, highlight.end)
            if start <= position <= end:
                return highlight.id
        return None

    def apply(self, draft: Draft, position: Position, *, is_typing: bool = False) -> None:
        """Show the user's edit, and report it."""
        is_changed, self.draft = draft.lines != self.draft.lines, draft
        self._render()
        self._place_cursor(position)
        if is_changed:
            self.edited.emit(draft, is_typing)

    def _place_cursor(self, position: Position, *, scroll: bool = True) -> None:
        scrolled = self.verticalScrollBar().value()
        self.setTextCursor(self.cursor_at(position))
        if not scroll:
            self.verticalScrollBar().setValue(scrolled)

    def _can_edit(self, start: Position, end: Position) -> bool:
        return not self.isReadOnly() and all(map(self.is_editable, range(start.line, end.line + 1)))

    def _turn_time(self, seconds: float | None) -> float | None:
        return None if seconds is None else seconds - (self.timeline.clock_offset if self.timeline else 0.0)

    def insert(self, text: str, *, is_typing: bool = True) -> None:
        """Replace the selection with text. In a band, the text becomes the missing speech."""
        start, end = self.selection()
        if not self._can_edit(start, end):
            return
        self.typing.emit()
        draft, cursor = self.draft, self.textCursor()
        if (band := self.band_at(cursor)) and not cursor.hasSelection():
            draft, start = self._opened(band)
            end = start
        text = clean_text(text)
        self.apply(draft.replace(start, end, text), Position(start.line, start.offset + len(text)), is_typing=is_typing)

    def _opened(self, band: Band) -> tuple[Draft, Position]:
        """Make room for a band's words: a new turn between two lines, or a space within one."""
        self._bands = self._bands[0], [other for other in self._bands[1] if other.id != band.id]
        draft, (index, offset) = self.draft, band.position
        line = draft.lines[index]
        if line.text[:offset].strip() and line.text[offset:].strip():
            offset = line.text.rfind(" ", 0, offset + 1) + 1
            return draft.replace(Position(index, offset), Position(index, offset), " "), Position(index, offset)
        if not line.text.strip():
            return draft, Position(index, 0)
        index += bool(offset)
        speaker = draft.lines[max(index - 1, 0)].speaker
        return draft.add_turn(index, speaker, self._turn_time(band.start)), Position(index, 0)

    def _erase(self, *, is_backward: bool, is_word: bool) -> None:
        """Erase the selection, or the text beside the cursor. At the edge of a line, that joins two turns."""
        start, end = self.selection()
        if start != end:
            self.insert("")
            return
        if self.band_at(self.textCursor()) or not self._can_edit(start, end):
            return
        (index, offset), text = start, self.draft.lines[start.line].text
        if is_backward and offset:
            word = _LAST_WORD.search(text, 0, offset)
            start = Position(index, word.start() if is_word and word else offset - 1)
        elif not is_backward and offset < len(text):
            word = _FIRST_WORD.match(text, offset)
            end = Position(index, word.end() if is_word and word else offset + 1)
        else:
            self.join(index if is_backward else index + 1)
            return
        self.typing.emit()
        self.apply(self.draft.replace(start, end, ""), start, is_typing=True)

    def split(self) -> None:
        """Begin a new turn at the cursor."""
        position = self.position()
        if self.band_at(self.textCursor()):
            self.insert("")
        elif self._can_edit(position, position):
            self.typing.emit()
            is_last = not self.draft.lines[position.line].text[position.offset :].strip()
            seconds = self.timeline.time_at(self.draft, position, is_end=is_last) if self.timeline else None
            is_first = not self.is_editable(max(position.line - 1, 0))
            self.apply(*self.draft.split(position, self._turn_time(seconds), is_first=is_first))

    def join(self, index: int) -> None:
        """Join a line to the turn above it."""
        if 0 < index < len(self.draft.lines) and self._can_edit(Position(index - 1, 0), Position(index, 0)):
            self.typing.emit()
            self.apply(*self.draft.join(index))

    def assign(self, speaker: str | None) -> None:
        """Give the cursor's turn to a speaker or, if words are selected within a line, those words alone."""
        self.commit_input()
        start, end = self.selection()
        if self.band_at(self.textCursor()) or not self._can_edit(start, end):
            return
        draft = self.draft
        if start != end:
            for position in (end, start):
                text = draft.lines[position.line].text
                if text[: position.offset].strip() and text[position.offset :].strip():
                    draft = draft.split(position, self._turn_time(self.time_at(position)))[0]
                    if position == start:
                        start, end = Position(start.line + 1, 0), Position(end.line + 1, 0)
        for index in range(start.line, end.line + 1):
            draft = draft.assign(index, speaker)
        self.apply(draft, start)

    def revert(self, change: Change | None = None) -> None:
        """Undo one change: the given one, or the one at the cursor."""
        self.commit_input()
        change = change or self.draft.change_at(self.position())
        if change and self._can_edit(change.position, change.position):
            draft = self.draft.revert(change)
            self.apply(draft, draft.position_from(self.draft, change.position))

    def speaker_menu(self) -> QMenu:
        """Return the speakers to choose from, each under its digit."""
        menu = QMenu(tr("Speaker"), self)
        for number, speaker in enumerate(self.draft.speakers, 1):
            prefix = f"&{number}  " if number < 10 else ""
            menu.addAction(prefix + escape_mnemonics(speaker), partial(self.assign, speaker))
        menu.addAction(f"&0  {tr('Another speaker…')}", self._ask_speaker)
        return menu

    def choose_speaker(self) -> None:
        self.commit_input()
        self.typing.emit()
        menu = self.speaker_menu()
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self.viewport().mapToGlobal(self.cursorRect().bottomLeft()))

    def _ask_speaker(self) -> None:
        name = dialogs.ask_text(self, Message("Speaker"), Message("Who says this?"), "")
        if name and name.strip():
            self.assign(" ".join(clean_text(name).split()))

    def _ask_note(self, change: Change) -> None:
        note = dialogs.ask_text(self, Message("Note"), Message("Note on this correction"), change.note)
        if note is not None:
            self.apply(self.draft.annotate(change, note=note.strip()), self.position())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.commit_input()
        self.typing.emit()
        if event.reason() == QContextMenuEvent.Reason.Mouse and not self.textCursor().hasSelection():
            self.setTextCursor(self.cursorForPosition(event.pos()))
        menu, position = QMenu(self), self.position()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        can_edit = self._can_edit(position, position)
        if can_edit and (change := self.draft.change_at(position)):
            menu.addAction(f"{tr('Undo this correction')}\t{REVERT_KEY}", partial(self.revert, change))
            categories = menu.addMenu(tr("Category"))
            for category, name in CATEGORY_LABELS.items():
                annotated = self.draft.annotate(change, category=category)
                action = categories.addAction(str(name), partial(self.apply, annotated, position))
                action.setCheckable(True)
                action.setChecked(category == change.category)
            menu.addAction(tr("Note…"), partial(self._ask_note, change))
            menu.addSeparator()
        menu.addAction(f"{tr('A new turn begins here')}\tEnter", self.split).setEnabled(can_edit)
        speakers = menu.addMenu(self.speaker_menu())
        speakers.setText(f"{speakers.text()}\t{SPEAKER_KEY}")
        speakers.setEnabled(can_edit)
        menu.addAction(tr("Copy"), self.copy).setEnabled(self.textCursor().hasSelection())
        menu.addAction(tr("Paste"), self.paste).setEnabled(can_edit and self.canPaste())
        menu.popup(event.globalPos())

    def event(self, event: QEvent) -> bool:
        """Leave the window its shortcuts, apart from the keys that edit or move here."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_alt = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
            if self._command(event) or (event.key() in _MOVING_KEYS and not is_alt):
                event.accept()
            return event.isAccepted()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if command := self._command(event):
            self.commit_input()
            command()
        elif event.key() in _MOVING_KEYS:
            self.commit_input()
            self.typing.emit()
            super().keyPressEvent(event)
        else:
            event.ignore()

    def _command(self, event: QKeyEvent) -> "partial[None] | None":
        modifiers = event.modifiers() & ~(Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.ShiftModifier)
        is_control = modifiers == Qt.KeyboardModifier.ControlModifier
        for standard, command in (
            (_Standard.Undo, partial(self.undo_wanted.emit, -1)),
            (_Standard.Redo, partial(self.undo_wanted.emit, 1)),
            (_Standard.Copy, partial(self.copy)),
            (_Standard.Cut, partial(self.cut)),
            (_Standard.Paste, partial(self.paste)),
            (_Standard.SelectAll, partial(self.selectAll)),
        ):
            if event.matches(standard):
                return command
        if event.key() in (_Key.Key_Backspace, _Key.Key_Delete) and (is_control or not modifiers):
            return partial(self._erase, is_backward=event.key() == _Key.Key_Backspace, is_word=is_control)
        if event.key() in (_Key.Key_Return, _Key.Key_Enter) and not modifiers:
            return partial(self.split)
        keys = QKeySequence(event.keyCombination()).toString()
        if keys in (SPEAKER_KEY, REVERT_KEY):
            return partial(self.choose_speaker) if keys == SPEAKER_KEY else partial(self.revert)
        # AltGr arrives as Ctrl and Alt together, and types a character.
        is_command = is_control or modifiers in (Qt.KeyboardModifier.AltModifier, Qt.KeyboardModifier.MetaModifier)
        is_typed = event.text() and event.text().isprintable() and not is_command
        return partial(self.insert, event.text()) if is_typed else None

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        committed = clean_text(event.commitString())
        if not self.is_composing:
            if not (committed or event.preeditString()) or not self._can_edit(*self.selection()):
                return
            self.insert("")
            self._composing_at, self.is_composing = self.position(), True
            inserted = QTextCharFormat()
            inserted.setForeground(QColor(colours().good))
            inserted.setFontUnderline(True)
            inserted.setFontWeight(QFont.Weight.Bold)
            self.setCurrentCharFormat(inserted)
        self.typing.emit()
        super().inputMethodEvent(event)
        index, offset = self._composing_at
        start = max(offset + event.replacementStart(), 0)
        draft = self.draft.replace(
            Position(index, start), Position(index, start + event.replacementLength()), committed
        )
        is_changed, self.draft = draft.lines != self.draft.lines, draft
        self._composing_at = Position(index, start + len(committed))
        if not event.preeditString():
            self.is_composing = False
            self.forget_block(self.textCursor().blockNumber())
            self._render()
            self._place_cursor(self._composing_at)
        if is_changed:
            self.edited.emit(draft, True)

    def cut(self) -> None:
        if self.textCursor().hasSelection():
            self.copy()
            self.insert("", is_typing=False)

    def createMimeDataFromSelection(self) -> QMimeData:
        self._copied = QMimeData()
        self._copied.setText(self.draft.text_between(*self.selection()))
        return self._copied

    def insertFromMimeData(self, source: QMimeData) -> None:
        if source.hasText() and not dialogs.local_paths(source):
            self.insert(source.text(), is_typing=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.commit_input()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self.play_from_cursor()

    def play_from_cursor(self) -> None:
        if band := self.band_at(self.textCursor()):
            self.play_wanted.emit(band.start, band.id)
        elif (seconds := self.time_at(self.position())) is not None:
            self.play_wanted.emit(seconds, self.finding_at(self.position()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on a time plays its line, and a click on a name offers the speakers."""
        if watched is self.gutter and isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            self.commit_input()
            point = event.position().toPoint()
            self.setTextCursor(QTextCursor(self.cursorForPosition(point).block()))
            self.setFocus()
            if self.is_over_time(point.x()):
                self.play_from_cursor()
            else:
                self.choose_speaker()
            return True
        return super().eventFilter(watched, event)
