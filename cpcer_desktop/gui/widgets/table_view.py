"""The window's one kind of table."""

from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import Any

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QTableView

from cpcer_desktop.gui.look.captions import Text, describe
from cpcer_desktop.gui.look.theme import bold, colours
from cpcer_desktop.gui.widgets.table_cell import INDENT, PADDING, PILL_PADDING, CellDelegate
from cpcer_desktop.gui.widgets.table_model import TableModel
from cpcer_desktop.reports.table import Column, Table

_FALLING = Qt.SortOrder.DescendingOrder
SORT_KEY = "Ctrl+T"
_MEASURED_ROWS = 40
_WIDEST_EMS, _NARROWEST_EMS = 16, 7


class TableView(QTableView):
    """`picked` is a click or Enter; `opened` a double click or Enter. Both carry the item and the column."""

    picked = Signal(object, int)
    opened = Signal(object, int)

    def __init__(self, name: Text, empty_text: Text = "", key: Callable[[Any], Hashable] | None = None) -> None:
        """With a `key`, the selection follows its items when rows move."""
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.rows = TableModel()
        self.empty_text = empty_text
        self._cells = CellDelegate(self, self.rows)
        self.row_ems = 2.35
        self._key = key
        self.setModel(self.rows)
        self.setItemDelegate(self._cells)
        describe(self, name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setMinimumHeight(40)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.clicked.connect(lambda index: self.picked.emit(self.rows.items[index.row()], index.column()))
        self.doubleClicked.connect(lambda index: self.opened.emit(self.rows.items[index.row()], index.column()))

    def allow_sorting(self) -> None:
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(
            lambda at, order: self._keeping_selection(lambda: self.rows.sort(at, order))
        )

    def show_items(self, columns: Sequence[Column], items: Sequence[Any], total: Any = None) -> None:
        """`items` may be sections. Columns for the record are left out, and so is a column of times that has none."""
        self.ensurePolished()
        columns = [
            column
            for column in columns
            if not column.for_record
            and (column.kind != "time" or any(column.value(item) is not None for item in items))
        ]
        self._keeping_selection(lambda: self.rows.set_items(columns, items, total))
        header = self.horizontalHeader()
        header.setVisible(bool(self.rows.items))
        with QSignalBlocker(header):  # The sorted column may have moved.
            header.setSortIndicator(self.rows.number_of(self.rows.sorting[0]), self.rows.sorting[1])
        self.verticalHeader().setDefaultSectionSize(round(self.font().pixelSize() * self.row_ems))
        self._fit_columns()

    def show_table(self, table: Table) -> None:
        self.show_items(table.columns, list(table.items()), table.total)

    @property
    def is_stale(self) -> bool:
        return self._cells.is_stale

    def set_stale(self, is_stale: bool) -> None:
        self._cells.is_stale = is_stale
        self.viewport().update()

    def selected_rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def selected_items(self) -> list[Any]:
        return [self.rows.items[row] for row in self.selected_rows()]

    def copy(self) -> None:
        """Tab-separated with the header, to paste into a spreadsheet."""
        from cpcer_desktop.reports.csv_file import inert

        columns, rows = self.rows.columns, self.selected_rows() or range(len(self.rows.items))
        lines = ["\t".join(inert(column.title) for column in columns)]
        for row in rows:
            cells = ((column.text(self.rows.items[row]), column.kind) for column in columns)
            lines.append("\t".join(inert(text) if kind == "text" else text for text, kind in cells))
        QGuiApplication.clipboard().setText("\n".join(lines) + "\n")

    def event(self, event: QEvent) -> bool:
        """Claim the sort key in a sortable table, since a menu command has the same key."""
        if event.type() == QEvent.Type.ShortcutOverride and self._is_sort_key(event):
            event.accept()
            return True
        return super().event(event)

    def _is_sort_key(self, event: QEvent) -> bool:
        is_key = isinstance(event, QKeyEvent) and QKeySequence(event.keyCombination()) == QKeySequence(SORT_KEY)
        return is_key and self.horizontalHeader().isSortIndicatorShown()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index, header = self.currentIndex(), self.horizontalHeader()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif self._is_sort_key(event):
            is_falling = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (index.column(), _FALLING)
            header.setSortIndicator(index.column(), Qt.SortOrder.AscendingOrder if is_falling else _FALLING)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and index.isValid():
            item = self.rows.items[index.row()]
            self.picked.emit(item, index.column())
            self.opened.emit(item, index.column())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()
        bottom = self.visualRect(self.currentIndex()).bottom()
        if self.selectionModel().hasSelection() and event.size().height() <= bottom < event.oldSize().height():
            self.scrollTo(self.currentIndex())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.items:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(20, 0, -20, 0), flags, str(self.empty_text))

    def _keeping_selection(self, change: Callable[[], None]) -> None:
        key, rows, scrolled = self._key, self.selected_rows(), self.verticalScrollBar().value()
        keys = {key(self.rows.items[row]) for row in rows} if key else set()
        change()
        if key and keys and rows != (moved := [n for n, item in enumerate(self.rows.items) if key(item) in keys]):
            self.select_rows(moved)
        elif rows and not self.selected_rows():
            self.select_rows([row for row in rows if row < len(self.rows.items)])
        self.verticalScrollBar().setValue(scrolled)

    def select_rows(self, rows: Sequence[int]) -> None:
        selection = QItemSelection()
        for row in rows:
            selection.select(self.rows.index(row, 0), self.rows.index(row, len(self.rows.columns) - 1))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if rows:
            column = max(self.currentIndex().column(), 0)
            self.selectionModel().setCurrentIndex(
                self.rows.index(rows[0], column), QItemSelectionModel.SelectionFlag.NoUpdate
            )

    def _fit_columns(self) -> None:
        """Only some rows are measured, so that the cost does not grow with the table."""
        metrics, em, count = QFontMetrics(bold(self.font())), self.font().pixelSize(), len(self.rows.items)
        columns, sample = self.rows.columns, {*range(0, count, count // _MEASURED_ROWS + 1), *range(count)[-1:]}
        items = [self.rows.items[row] for row in sample.union(islice(self.rows.sections, _MEASURED_ROWS))]
        widths = []
        for column in columns:
            texts = {column.title, *column.choices, *map(column.text, items)}
            # The rows that were not measured may have a digit more.
            spare = em if count > _MEASURED_ROWS else 2
            if column.choices or any(column.look(item).is_pill for item in items):
                spare = PILL_PADDING + 4
            natural = min(max(metrics.horizontalAdvance(text[:40]) for text in texts) + spare, _WIDEST_EMS * em)
            widths.append((min(natural, _NARROWEST_EMS * em) if column.weight else natural) + 2 * PADDING)
        if self.rows.sections:
            widths[0] += INDENT
        spare, weights = max(self.viewport().width() - sum(widths), 0), sum(column.weight for column in columns)
        for number, (column, width) in enumerate(zip(columns, widths, strict=True)):
            self.setColumnWidth(number, width + (spare * column.weight // weights if weights else 0))
