"""The read-only half of the proofreading editor: a draft shown with its tracked changes, findings and times.

Each block of the document shows one row, which is a line of the draft or a band for missing speech. Struck words are
real characters of the block. Everything that moves during playback is painted beneath the text instead of being set as
a format, so the document, and with it an input method's composition, is left alone.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from cpcer_desktop.gui.widgets.box_layouts import is_cramped_window
from cpcer_desktop.gui.widgets.captions import on_restyle
from cpcer_desktop.gui.widgets.editor import SpacedLayout
from cpcer_desktop.gui.widgets.theme import bold, colours, scaled, with_opacity
from cpcer_desktop.i18n import tr
from cpcer_desktop.reports.wording import clock_text
from cpcer_desktop.review.draft import Draft, Line, Position
from cpcer_desktop.review.proofreading import TimedWord, Timeline
from cpcer_desktop.review.word_diff import replacements
from cpcer_desktop.scoring.transcript import Transcript

_ROOMY_ROW_GAP, _CRAMPED_ROW_PITCH = 18, 1.75
_MARGIN, _GUTTER_GAP, _MAX_NAME_WIDTH = 10, 16, 120
_RADIUS = 4
_GUTTER_SCALE = 0.8
_MAX_WORD_LINGER_SECONDS = 1.5


class Highlight(NamedTuple):
    """A finding in the text. A hint is underlined with dots, and the others are filled."""

    id: str
    start: Position
    end: Position
    severity: Literal["error", "warning", "hint"]


class Band(NamedTuple):
    """Speech from `start` to `end` seconds that has no text. Its words belong at `position`."""

    id: str
    position: Position
    start: float
    end: float


class _Row(NamedTuple):
    """What a block shows. It is written again only when this value changes."""

    delivered: str
    text: str
    is_editable: bool
    band: str | None = None


class _Gutter(QWidget):
    def __init__(self, view: "TrackedText") -> None:
        super().__init__(view)
        self._view = view

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._view.paint_gutter(painter)


class TrackedText(QPlainTextEdit):
    """Show a draft. `editable` has the delivered utterances that may be changed, and the others are dimmed."""

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self._row_gap = _ROOMY_ROW_GAP
        document = QTextDocument(self)
        self._layout = SpacedLayout(document, lambda: self._row_gap)
        document.setDocumentLayout(self._layout)
        document.setDocumentMargin(_MARGIN)
        self.setDocument(document)
        self.setUndoRedoEnabled(False)
        self.draft = Draft.of(Transcript(()))
        self.editable: range | None = None
        self.timeline: Timeline | None = None
        self.current_finding: str | None = None
        self.gutter = _Gutter(self)
        self._highlights: tuple[Draft, Sequence[Highlight]] = self.draft, ()
        self._highlights_by_utterance: dict[int, list[Highlight]] = {}
        self._bands: tuple[Draft, Sequence[Band]] = self.draft, ()
        self._rows = [_Row("", "", True)]
        self._contents: list[int | Band] = [0]
        """The index of each block's line, or its band."""
        self._block_numbers = [0]
        self._current_word: TimedWord | None = None
        self._time_width = 0
        self.is_composing = False
        self.updateRequest.connect(lambda: self.gutter.update())
        on_restyle(self, self._restyle)

    def set_findings(self, draft: Draft, highlights: Sequence[Highlight], bands: Sequence[Band] = ()) -> None:
        """Show findings whose positions are those of `draft`, which may be older than the one shown."""
        self._highlights, self._bands = (draft, highlights), (draft, bands)
        self._highlights_by_utterance = {}
        for highlight in highlights:
            for line in draft.lines[highlight.start.line : highlight.end.line + 1]:
                listed = self._highlights_by_utterance.setdefault(line.utterance, [])
                listed += [highlight] * (highlight not in listed)
        self._render()

    def set_timeline(self, timeline: Timeline | None) -> None:
        self.timeline, self._current_word = timeline, None
        self._fit_gutter()
        self.viewport().update()

    def show_time(self, seconds: float | None, *, follow: bool = True) -> None:
        """Highlight the word that is being played, and keep it in sight unless a syllable is being composed."""
        word = self.timeline.word_at(seconds) if self.timeline and seconds is not None else None
        if word and seconds is not None and seconds > word.end + _MAX_WORD_LINGER_SECONDS:
            word = None
        if word != self._current_word:
            self._current_word = word
            if follow and (span := self.played_word()) and self.is_editable(span[0].line):
                self.scroll_to(span[0])
            self.viewport().update()

    def played_word(self) -> tuple[Position, Position] | None:
        if not (self.timeline and (word := self._current_word)):
            return None
        return self._moved(self.timeline.draft, Position(word.line, word.offset), Position(word.line, word.end_offset))

    def scroll_to(self, position: Position) -> None:
        """Bring a position into the upper part of the view if it is near an edge or outside. The cursor stays."""
        if self.is_composing:
            return
        if self.editable is not None:
            self._scroll_just_to(position)
            return
        cursor = self.cursor_at(position)
        height, rect = self.viewport().height(), self.cursorRect(cursor)
        if rect.top() < 0 or rect.bottom() > height - min(2 * rect.height(), height // 4):
            block = cursor.block()
            self.blockBoundingRect(block)  # A block has no lines until it is laid out.
            line = block.layout().lineForTextPosition(cursor.positionInBlock())
            lines_above = height // 4 // (rect.height() + self._row_gap)
            number = block.firstLineNumber() + (line.lineNumber() if line.isValid() else 0)
            self.verticalScrollBar().setValue(number - lines_above)

    def scroll_to_segment(self) -> None:
        """Show as much of the editable lines as fits, from the first on. The lines around them get what is left."""
        if indexes := list(filter(self.is_editable, range(len(self.draft.lines)))):
            self._scroll_just_to(Position(indexes[-1], len(self.draft.lines[indexes[-1]].text)))
            self._scroll_just_to(Position(indexes[0], 0))

    def _scroll_just_to(self, position: Position) -> None:
        """Scroll no further than it takes to show a position, so that the rest of a segment stays in sight."""
        bar, cursor = self.verticalScrollBar(), self.cursor_at(position)
        while bar.value() < bar.maximum() and self.cursorRect(cursor).bottom() > self.viewport().height():
            bar.setValue(bar.value() + 1)
        while bar.value() > 0 and self.cursorRect(cursor).top() < 0:
            bar.setValue(bar.value() - 1)

    def is_editable(self, index: int) -> bool:
        return self.editable is None or self.draft.lines[index].utterance in self.editable

    def band_at(self, cursor: QTextCursor) -> Band | None:
        content = self._contents[cursor.blockNumber()]
        return content if isinstance(content, Band) else None

    def position_at(self, document_position: int) -> Position:
        """Return the place in the corrected text. Within struck words, that is the place where they stood."""
        block = self.document().findBlock(document_position)
        content, row = self._contents[block.blockNumber()], self._rows[block.blockNumber()]
        if isinstance(content, Band):
            return content.position
        shown = _code_points(block.text(), document_position - block.position())
        for run in replacements(row.delivered, row.text):
            if shown > run.new_start:
                shown = max(shown - (run.old_end - run.old_start), run.new_start)
        return Position(content, min(shown, len(self.draft.lines[content].text)))

    def cursor_at(self, position: Position, *, is_end: bool = False) -> QTextCursor:
        """Return a cursor at a position: after any words that are struck there, or before them for an end."""
        block = self.document().findBlockByNumber(self._block_numbers[position.line])
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + self._shown_offset(block, position.offset, is_end=is_end))
        return cursor

    def _shown_offset(self, block: QTextBlock, offset: int, *, is_end: bool = False) -> int:
        row = self._rows[block.blockNumber()]
        runs = replacements(row.delivered, row.text)
        struck = sum(run.old_end - run.old_start for run in runs if run.new_start + is_end <= offset)
        return _utf16_length(block.text()[: offset + struck])

    def _moved(self, draft: Draft, start: Position, end: Position) -> tuple[Position, Position]:
        return self.draft.position_from(draft, start), self.draft.position_from(draft, end, is_end=True)

    def _render(self) -> None:
        """Bring the document up to date with the draft, writing only the blocks that differ."""
        if self.is_composing:
            return
        rows = self._arrange_rows()
        old, shared = self._rows, min(len(rows), len(self._rows))
        first = next((index for index in range(shared) if rows[index] != old[index]), shared)
        if not first == len(rows) == len(old):
            # At least one block is written on each side, so that there is a block to write into.
            first = min(first, shared - 1)
            kept = next((n for n in range(shared - first - 1) if rows[-1 - n] != old[-1 - n]), shared - first - 1)
            self._rows = rows
            if len(rows) == len(old):
                for index in range(first, len(rows) - kept):
                    if rows[index] != old[index]:
                        self._write_blocks(index, index, [rows[index]])
            else:
                self._write_blocks(first, len(old) - kept - 1, rows[first : len(rows) - kept])
        self._fit_gutter()
        self.viewport().update()

    def forget_block(self, number: int) -> None:
        """Have a block written again, after an input method has typed into it."""
        self._rows[number] = self._rows[number]._replace(band="")

    def is_over_time(self, gutter_x: int) -> bool:
        return gutter_x < _GUTTER_GAP // 2 + self._time_width

    def _arrange_rows(self) -> list[_Row]:
        bands: dict[int, list[Band]] = {}
        for band in self._bands[1]:
            position = self.draft.position_from(self._bands[0], band.position)
            bands.setdefault(position.line + bool(position.offset), []).append(band._replace(position=position))
        rows: list[_Row] = []
        self._contents, self._block_numbers = [], []
        for index, line in enumerate([*self.draft.lines, None]):
            for band in bands.get(index, ()):
                rows.append(_Row("", "", True, band.id))
                self._contents.append(band)
            if line:
                self._block_numbers.append(len(rows))
                rows.append(_Row(line.delivered, line.text, self.editable is None or line.utterance in self.editable))
                self._contents.append(index)
        return rows

    def _write_blocks(self, first: int, last: int, rows: Sequence[_Row]) -> None:
        plain, dimmed, struck, inserted = (QTextCharFormat() for _ in range(4))
        dimmed.setForeground(QColor(colours().muted))
        struck.setForeground(QColor(colours().error))
        struck.setFontStrikeOut(True)
        inserted.setForeground(QColor(colours().good))
        inserted.setFontUnderline(True)
        inserted.setFontWeight(QFont.Weight.Bold)
        cursor, end = QTextCursor(self.document().findBlockByNumber(first)), self.document().findBlockByNumber(last)
        cursor.beginEditBlock()
        cursor.setPosition(end.position() + end.length() - 1, QTextCursor.MoveMode.KeepAnchor)
        cursor.removeSelectedText()
        for number, row in enumerate(rows):
            if number:
                cursor.insertBlock()
            position, unchanged = 0, plain if row.is_editable else dimmed
            for run in replacements(row.delivered, row.text):
                cursor.insertText(row.text[position : run.new_start], unchanged)
                cursor.insertText(row.delivered[run.old_start : run.old_end], struck)
                cursor.insertText(row.text[run.new_start : run.new_end], inserted)
                position = run.new_end
            cursor.insertText(row.text[position:], unchanged)
        cursor.endEditBlock()

    def _restyle(self) -> None:
        if not self.is_composing:
            cursor, scrolled = self.textCursor(), self.verticalScrollBar().value()
            position = cursor.position()
            self._write_blocks(0, len(self._rows) - 1, self._rows)
            cursor.setPosition(position)
            self.setTextCursor(cursor)
            self.verticalScrollBar().setValue(scrolled)

    def _fit_gutter(self) -> None:
        metrics = QFontMetrics(bold(scaled(self.font(), _GUTTER_SCALE)))
        words = self.timeline.words if self.timeline else []
        last_time = words[-1].start if words else self.draft.source(self.draft.lines[-1]).start
        self._time_width = 0 if last_time is None else metrics.horizontalAdvance(clock_text(last_time)) + _GUTTER_GAP
        names = min(max(map(metrics.horizontalAdvance, self.draft.speakers), default=0), _MAX_NAME_WIDTH)
        width = _GUTTER_GAP + self._time_width + names + _GUTTER_GAP // 2
        if self.viewportMargins().left() != width:
            self.setViewportMargins(width, 0, 0, 0)
        self.gutter.setGeometry(self.contentsRect().x(), self.contentsRect().y(), width, self.viewport().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_row_gap()
        super().resizeEvent(event)
        self._fit_gutter()
        if self.editable and event.size().height() != event.oldSize().height():
            QTimer.singleShot(0, self, self._keep_segment_in_sight)  # A resize may come while the text is rebuilt.

    def _fit_row_gap(self) -> None:
        """Set the rows closer together in a cramped window, equally so in every font."""
        close = max(round(_CRAMPED_ROW_PITCH * self.font().pixelSize()) - self.fontMetrics().height(), 0)
        self._row_gap = min(close, _ROOMY_ROW_GAP) if is_cramped_window(self) else _ROOMY_ROW_GAP

    def _keep_segment_in_sight(self) -> None:
        if self.editable and not self.is_composing:
            self.scroll_to_segment()
            self._scroll_just_to(self.position_at(self.textCursor().position()))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_row_gap()
            self._fit_gutter()

    def _visible_blocks(self) -> Iterator[tuple[QTextBlock, QPointF, float]]:
        """Yield each block in sight with the origin of its layout and its height."""
        block, origin = self.firstVisibleBlock(), self.contentOffset()
        while block.isValid() and origin.y() < self.viewport().height():
            height = self.blockBoundingRect(block).height()
            yield block, origin, height
            block, origin = block.next(), origin + QPointF(0, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for block, origin, height in self._visible_blocks():
                content = self._contents[block.blockNumber()]
                if isinstance(content, Band):
                    self._paint_band(painter, block, origin, content)
                else:
                    self._paint_segment_tint(painter, content, origin.y(), height)
                    self._paint_fills(painter, block, origin, content)
            self._paint_band_places(painter)
        super().paintEvent(event)

    def _paint_segment_tint(self, painter: QPainter, index: int, top: float, height: float) -> None:
        if self.editable is not None and self.is_editable(index):
            painter.fillRect(
                QRectF(0, top - self._row_gap / 2, self.width(), height), with_opacity(colours().accent, 0.07)
            )

    def _paint_band(self, painter: QPainter, block: QTextBlock, origin: QPointF, band: Band) -> None:
        rect = QRectF(_MARGIN - 4, origin.y() - 4, self.viewport().width() - 2 * _MARGIN, 8)
        rect.setHeight(block.layout().lineAt(0).height() + 8)
        painter.setPen(QPen(QColor(colours().error)) if band.id == self.current_finding else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().error_fill))
        painter.drawRoundedRect(rect, _RADIUS + 1, _RADIUS + 1)
        painter.setPen(QColor(colours().error))
        painter.setFont(scaled(self.font(), _GUTTER_SCALE))
        text = tr(
            "▶ {start}–{end}  There is speech here, but no text", start=clock_text(band.start), end=clock_text(band.end)
        )
        painter.drawText(rect.adjusted(12, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_band_places(self, painter: QPainter) -> None:
        """Mark where missing words belong within a line, since their band can only stand below the whole line."""
        sight = {block.blockNumber() for block, _, _ in self._visible_blocks()}
        for band in self._contents:
            if isinstance(band, Band) and self._block_numbers[band.position.line] in sight:
                index, offset = band.position
                if 0 < offset < len(self.draft.lines[index].text):
                    offset = self.draft.lines[index].text.rfind(" ", 0, offset + 1) + 1
                    place = self.cursorRect(self.cursor_at(Position(index, offset)))
                    painter.fillRect(place.x() - 4, place.y(), 3, place.height(), QColor(colours().error))

    def _paint_fills(self, painter: QPainter, block: QTextBlock, origin: QPointF, index: int) -> None:
        palette, row = colours(), self._rows[block.blockNumber()]

        def rects(start: Position, end: Position) -> Iterator[QRectF]:
            if start.line <= index <= end.line:
                first = self._shown_offset(block, start.offset if start.line == index else 0)
                last = self._shown_offset(block, end.offset if end.line == index else len(row.text), is_end=True)
                yield from (rect.translated(origin) for rect in self._text_rects(block, first, last))

        def fill(start: Position, end: Position, colour: QColor, outline: str | None = None) -> None:
            painter.setPen(QPen(QColor(outline)) if outline else Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            for rect in rects(start, end):
                painter.drawRoundedRect(rect.adjusted(-1, 0, 1, 0), _RADIUS, _RADIUS)

        for run in replacements(row.delivered, row.text):
            fill(Position(index, run.new_start), Position(index, run.new_end), QColor(palette.good_fill))
        for highlight in self._highlights_by_utterance.get(self.draft.lines[index].utterance, ()):
            span = self._moved(self._highlights[0], highlight.start, highlight.end)
            outline = palette.accent if highlight.id == self.current_finding else None
            is_hint = highlight.severity == "hint"
            ink, background = map(QColor, palette.tone("muted" if is_hint else highlight.severity))
            fill(*span, QColor(Qt.GlobalColor.transparent) if is_hint else background, outline)
            painter.setPen(QPen(ink, 1.6, Qt.PenStyle.DotLine) if is_hint else QPen(with_opacity(ink, 0.5), 1))
            for rect in rects(*span):
                painter.drawLine(rect.bottomLeft() + QPointF(1, -1), rect.bottomRight() + QPointF(-1, -1))
        if word := self.played_word():
            fill(*word, with_opacity(palette.accent, 0.24))

    @staticmethod
    def _text_rects(block: QTextBlock, start: int, end: int) -> Iterator[QRectF]:
        """Yield one rectangle for each wrapped line of a range."""
        layout = block.layout()
        # The layout counts a syllable that is being composed, though the block's text lacks it.
        composed, composed_at = _utf16_length(layout.preeditAreaText()), layout.preeditAreaPosition()
        start, end = start + composed * (start >= composed_at), end + composed * (end > composed_at)
        for line in map(layout.lineAt, range(layout.lineCount())):
            first, last = max(start, line.textStart()), min(end, line.textStart() + line.textLength())
            if first < last:
                left, right = (line.cursorToX(offset)[0] for offset in (first, last))  # type: ignore[index]
                yield QRectF(left, line.y(), right - left, line.height())

    def paint_gutter(self, painter: QPainter) -> None:
        font = scaled(self.font(), _GUTTER_SCALE)
        for block, origin, height in self._visible_blocks():
            index = self._contents[block.blockNumber()]
            if isinstance(index, Band) or not block.layout().lineCount():
                continue
            self._paint_segment_tint(painter, index, origin.y(), height)
            if self.editable is not None and self.is_editable(index):
                painter.fillRect(QRectF(0, origin.y() - self._row_gap / 2, 3, height), QColor(colours().accent))
            rect = QRectF(_GUTTER_GAP, origin.y(), self.gutter.width(), block.layout().lineAt(0).height())
            painter.setFont(font)
            painter.setPen(QColor(colours().muted))
            if self._time_width:
                painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, clock_text(self.time_at(Position(index, 0))))
            self._paint_speaker(painter, rect.translated(self._time_width, 0), index)

    def time_at(self, position: Position) -> float | None:
        """Return the recording's time for a position. Without a timeline, only the transcript's own times are known."""
        if self.timeline:
            return self.timeline.time_at(self.draft, position)
        line = self.draft.lines[position.line]
        return self.draft.source(line).start if self.draft.opened_turn(line) and line.delivered else line.time

    def _paint_speaker(self, painter: QPainter, rect: QRectF, index: int) -> None:
        """Draw the name at the head of a turn. A replaced name is struck, below the new one if there is one."""
        line: Line = self.draft.lines[index]
        delivered = self.draft.source(line).speaker if line.delivered and self.draft.opened_turn(line) else None
        is_new = line.speaker != self.draft.source(line).speaker or self.draft.is_added(line)
        is_new = is_new or not self.draft.opened_turn(line)
        font = bold(scaled(self.font(), _GUTTER_SCALE))

        def draw(name: str, colour: str) -> None:
            painter.setFont(font)
            painter.setPen(QColor(colour))
            elided = QFontMetrics(font).elidedText(name, Qt.TextElideMode.ElideRight, _MAX_NAME_WIDTH + 1)
            painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, elided)

        is_struck = bool(delivered) and (delivered != line.speaker or not line.opens_turn)
        if line.opens_turn:
            rect.translate(0, is_struck * (self._row_gap - _ROOMY_ROW_GAP) / 2)  # Two names must fit into the row.
            ink = colours().text if self.is_editable(index) else colours().muted
            font.setUnderline(is_new)
            draw(line.speaker or "¶" * is_new, colours().good if is_new else ink)
            rect.translate(0, QFontMetrics(font).ascent() + 3)
        if delivered and is_struck:
            font = scaled(self.font(), _GUTTER_SCALE * 0.9)
            font.setStrikeOut(True)
            draw(delivered, colours().error)


def _utf16_length(text: str) -> int:
    """Return a text's length as Qt counts it, in which a character such as an emoji takes two positions."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _code_points(text: str, utf16_length: int) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * utf16_length].decode("utf-16-le", "ignore"))
