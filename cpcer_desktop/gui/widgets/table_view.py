"""The sortable table that every list in the window uses: its model, cell painting and view."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRect,
    QRectF,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from cpcer_desktop.gui.widgets.box_layouts import is_cramped_window
from cpcer_desktop.gui.widgets.captions import Text, plain_tooltip, set_accessible_name
from cpcer_desktop.gui.widgets.theme import bold, colours, with_opacity
from cpcer_desktop.project.file_names import natural_order
from cpcer_desktop.reports.table import CellStyle, Column, Table, format_value

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_natural_order = lru_cache(maxsize=50_000)(natural_order)


class Section(NamedTuple):
    """A group of items under a heading, which is an item too. The items are sorted within their section."""

    heading: Any
    items: Sequence[Any]
    is_open: bool


def alignment_of(column: Column) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column.is_number else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class TableModel(QAbstractTableModel):
    """A sortable model over any items, with its columns declared as data.

    `items` is in display order. The `total` item stays last however the rest are sorted.
    """

    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[Column] = ()
        self.items: list[Any] = []
        self.total: Any = None
        self.unsorted: Sequence[Any] = ()
        self.sections: dict[int, Section] = {}
        """The sections, keyed by the row of their heading."""
        self.sorting: tuple[str | None, Qt.SortOrder] = None, Qt.SortOrder.AscendingOrder

    def set_items(self, columns: Sequence[Column], items: Sequence[Any], total: Any = None) -> None:
        """Replace the columns and items. `items` may be a list of sections."""
        shown, sections = self._flatten(columns, items)
        if total is not None:
            shown.append(total)
        shape = len(shown), len(columns)
        keeps_shape = shape == (self.rowCount(), self.columnCount()) and all(shape)
        if not keeps_shape:
            self.beginResetModel()
        self.columns, self.unsorted, self.total, self.items, self.sections = columns, items, total, shown, sections
        if keeps_shape:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, shape[1] - 1)
            self.dataChanged.emit(self.index(0, 0), self.index(shape[0] - 1, shape[1] - 1))
        else:
            self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.sorting = self.columns[column].key if 0 <= column < len(self.columns) else None, order
        self.set_items(self.columns, self.unsorted, self.total)

    def column_index(self, key: str | None) -> int:
        """Return the index of the column with this key, or -1."""
        return next((number for number, column in enumerate(self.columns) if column.key == key), -1)

    def sorted_items(self, items: Sequence[Any]) -> list[Any]:
        """Return these items in the table's current sort order."""
        return self._sorted(self.columns, items)

    def _flatten(self, columns: Sequence[Column], items: Sequence[Any]) -> tuple[list[Any], dict[int, Section]]:
        if not (items and isinstance(items[0], Section)):
            return self._sorted(columns, items), {}
        shown: list[Any] = []
        sections = {}
        for section in self._sorted(columns, items, itemgetter(0)):
            sections[len(shown)] = section
            shown += [section.heading, *(self._sorted(columns, section.items) if section.is_open else ())]
        return shown, sections

    def _sorted(
        self, columns: Sequence[Column], items: Sequence[Any], part: Callable[[Any], Any] = lambda item: item
    ) -> list[Any]:
        key, order = self.sorting
        column = next((candidate for candidate in columns if candidate.key == key), None)
        if column is None:
            return list(items)
        valued = [(column.value(part(item)), item) for item in items]
        known = [(_natural_order(v) if column.kind == "text" else v, item) for v, item in valued if v is not None]
        known.sort(key=itemgetter(0), reverse=order == Qt.SortOrder.DescendingOrder)
        return [*(item for _, item in known), *(item for value, item in valued if value is None)]

    def text(self, row: int, column: int) -> str:
        return self.columns[column].text(self.items[row])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole and index.isValid():
            return self.text(index.row(), index.column())
        if role == _Role.ToolTipRole and index.isValid():
            column = self.columns[index.column()]
            tooltip = column.look(self.items[index.row()]).tooltip
            return plain_tooltip(tooltip or (self.text(index.row(), index.column())[:1000] if column.weight else ""))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and 0 <= section < len(self.columns):
            if role == _Role.DisplayRole:
                return format_value(self.columns[section].title, "text")
            if role == _Role.TextAlignmentRole:
                return alignment_of(self.columns[section])
        return None


PADDING, PILL_PADDING, INDENT = 10, 8, 16
_MAX_CELL_CHARS = 400


def _cell_colours(look: CellStyle) -> tuple[str, str]:
    theme = colours()
    if look.speaker is not None:
        return theme.speaker(look.speaker).name(), theme.rule
    return theme.highlights[look.highlight] if look.highlight else theme.tone(look.tone)


class CellDelegate(QStyledItemDelegate):
    """Paint each cell as its column's `look` function describes it."""

    def __init__(self, view: "TableView", model: TableModel) -> None:
        super().__init__(view)
        self._view, self._model = view, model
        self.is_stale = False

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, theme, rect = self._model, colours(), option.rect
        column, item, section = model.columns[index.column()], model.items[index.row()], model.sections.get(index.row())
        look, is_total = column.look(item), item is model.total
        ink, fill = (theme.faint, theme.rule) if self.is_stale else _cell_colours(look)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(theme.accent_fill))
        elif section:
            painter.fillRect(rect.adjusted(0, 0, 0, -1), QColor(theme.hover))
        if look.heat:
            painter.fillRect(rect.adjusted(1, 1, -1, -1), with_opacity(ink, 0.08 + 0.4 * min(look.heat, 1)))
        if look.bar:
            bar = QRectF(rect.adjusted(PADDING, rect.height() - 3, -PADDING, -1))
            painter.fillRect(bar, QColor(theme.rule))
            bar.setWidth(bar.width() * min(look.bar, 1))
            painter.fillRect(bar, with_opacity(theme.accent if ink == theme.text else ink, 0.75))
        if is_total:
            painter.fillRect(rect.x(), rect.y(), rect.width(), 1, QColor(theme.border))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(rect.x(), rect.y(), 2, rect.height(), QColor(theme.accent))
        room = rect.adjusted(PADDING, 0, -PADDING, -self._view.second_line_height)
        if column.key in self._view.choice_columns and not section:
            room = _paint_choice_box(painter, room)
        if model.sections and index.column() == 0:
            if section:
                _paint_arrow(painter, QPointF(room.left() + 4, room.center().y() + 1), section.is_open)
            room.adjust(INDENT, 0, 0, 0)
        is_bold = look.is_bold or is_total or (section is not None and index.column() == 0)
        font = bold(self._view.font()) if is_bold else self._view.font()
        font.setStrikeOut(look.is_struck)
        painter.setFont(font)
        text, alignment = column.text(item)[:_MAX_CELL_CHARS], alignment_of(column)
        if look.is_pill and text:
            room = _paint_pill(painter, room, text, fill, column.is_number)
        painter.setPen(QColor(theme.text if look.heat and not self.is_stale else ink))
        shown = painter.fontMetrics().elidedText(text, self._view.textElideMode(), room.width() + 1)
        painter.drawText(room, alignment | Qt.TextFlag.TextDontClip, shown)


def _paint_pill(painter: QPainter, room: QRect, text: str, fill: str, is_at_right: bool) -> QRect:
    """Paint the rounded background of a label, and return the rectangle for its text."""
    metrics = painter.fontMetrics()
    width = min(metrics.horizontalAdvance(text) + 2 * PILL_PADDING, room.width() + PADDING // 2)
    height = min(metrics.height() + 4, room.height() - 4)
    left = room.right() - width if is_at_right else room.left()
    pill = QRect(left, room.top() + (room.height() - height) // 2, width, height)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(pill, 5, 5)
    painter.restore()
    return pill.adjusted(PILL_PADDING, 0, -PILL_PADDING, 0)


def _paint_choice_box(painter: QPainter, room: QRect) -> QRect:
    """Paint a cell like a combo box, and return the rectangle for its text."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(colours().border))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(room).adjusted(-5.5, 1.5, 7.5, -1.5), 4, 4)
    painter.restore()
    _paint_arrow(painter, QPointF(room.right() - 1, room.center().y() + 1), points_down=True)
    return room.adjusted(0, 0, -8, 0)


def _paint_arrow(painter: QPainter, middle: QPointF, points_down: bool) -> None:
    corners = ((-4, -2), (0, 2), (4, -2)) if points_down else ((-2, -4), (2, 0), (-2, 4))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colours().muted), 1.6, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    painter.drawPolyline([middle + QPointF(*corner) for corner in corners])
    painter.restore()


_DESCENDING = Qt.SortOrder.DescendingOrder
SORT_KEY = "Ctrl+T"
_MEASURED_ROWS = 40
_WIDEST_EMS, _NARROWEST_EMS, _CRAMPED_ROW_EMS = 16, 7, 1.65


class TableView(QTableView):
    """The table used for every list in the window.

    `picked` fires on a click or Enter, and `opened` on a double click or Enter. Both carry the item and the column's
    index.
    """

    picked = Signal(object, int)
    opened = Signal(object, int)

    def __init__(self, name: Text, empty_text: Text = "", key: Callable[[Any], Hashable] | None = None) -> None:
        """Create the table. With a `key` that identifies items, the selection follows them when rows move."""
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.rows = TableModel()
        self.empty_text = empty_text
        self._cells = CellDelegate(self, self.rows)
        self.row_ems, self.second_line_ems = 2.35, 0.0
        self.choice_columns: Sequence[str] = ()
        """The keys of the columns in which a click offers other values."""
        self._key = key
        self.setModel(self.rows)
        self.setItemDelegate(self._cells)
        set_accessible_name(self, name)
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
            lambda column_index, order: self._change_keeping_selection(lambda: self.rows.sort(column_index, order))
        )

    def show_items(self, columns: Sequence[Column], items: Sequence[Any], total: Any = None) -> None:
        """Show items, or sections of items.

        Columns meant only for saved reports are left out, and so is a time column without any time.
        """
        self.ensurePolished()
        columns = [
            column
            for column in columns
            if not column.spreadsheet_only
            and (column.kind != "time" or any(column.value(item) is not None for item in items))
        ]
        self._change_keeping_selection(lambda: self.rows.set_items(columns, items, total))
        header = self.horizontalHeader()
        header.setVisible(bool(self.rows.items))
        policy = Qt.ScrollBarPolicy
        self.setHorizontalScrollBarPolicy(policy.ScrollBarAsNeeded if self.rows.items else policy.ScrollBarAlwaysOff)
        with QSignalBlocker(header):  # The sorted column may have moved.
            header.setSortIndicator(self.rows.column_index(self.rows.sorting[0]), self.rows.sorting[1])
        self._fit_rows()
        self._fit_columns()

    @property
    def second_line_height(self) -> int:
        """The height that the cells leave free at the bottom of each row."""
        return round(self.font().pixelSize() * self.second_line_ems)

    def show_table(self, table: Table) -> None:
        self.show_items(table.columns, list(table.items()), table.total)

    @property
    def is_stale(self) -> bool:
        return self._cells.is_stale

    def set_stale(self, is_stale: bool) -> None:
        """Grey the cells out while their values are being recomputed."""
        self._cells.is_stale = is_stale
        self.viewport().update()

    def selected_rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def selected_items(self) -> list[Any]:
        return [self.rows.items[row] for row in self.selected_rows()]

    def copy(self) -> None:
        """Copy the selected rows, or all rows, with the header as tab-separated text for a spreadsheet."""
        from cpcer_desktop.reports.export import escape_formula

        columns, rows = self.rows.columns, self.selected_rows() or range(len(self.rows.items))
        lines = ["\t".join(escape_formula(column.title) for column in columns)]
        for row in rows:
            cells = ((column.text(self.rows.items[row]), column.kind) for column in columns)
            lines.append("\t".join(escape_formula(text) if kind == "text" else text for text, kind in cells))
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
            is_descending = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (
                index.column(),
                _DESCENDING,
            )
            header.setSortIndicator(index.column(), Qt.SortOrder.AscendingOrder if is_descending else _DESCENDING)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and index.isValid():
            item = self.rows.items[index.row()]
            self.picked.emit(item, index.column())
            self.opened.emit(item, index.column())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows()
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

    def _change_keeping_selection(self, change: Callable[[], None]) -> None:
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

    def _fit_rows(self) -> None:
        ems = min(self.row_ems, _CRAMPED_ROW_EMS) if is_cramped_window(self) else self.row_ems
        height, lines = round(self.font().pixelSize() * ems) + self.second_line_height, self.verticalHeader()
        if height != lines.defaultSectionSize():
            lines.setMinimumSectionSize(0)
            lines.setDefaultSectionSize(height)

    def _fit_columns(self) -> None:
        """Size the columns from a sample of the rows, so that the cost does not grow with the table."""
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


_MIN_TEXT_COLUMN_WIDTH = 56


class NarrowTable(TableView):
    """A table for a narrow card, whose text columns shrink so that the last column always stays visible."""

    def show_items(self, columns: Sequence[Column], items: Sequence[Any], total: Any = None) -> None:
        super().show_items(columns, items, total)
        self._shrink_text_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._shrink_text_columns()

    def has_room_for(self, column: Column) -> bool:
        """Return whether to show a column at the current width. Subclasses override this."""
        return True

    def _shrink_text_columns(self) -> None:
        text_columns = [number for number, column in enumerate(self.rows.columns) if column.weight]
        for number, column in enumerate(self.rows.columns):
            self.setColumnHidden(number, not self.has_room_for(column))
        excess = self.horizontalHeader().length() - self.viewport().width()
        if excess > 0 or self.horizontalHeader().hiddenSectionCount():
            for number in text_columns:
                self.setColumnWidth(
                    number, max(self.columnWidth(number) - excess // len(text_columns) - 1, _MIN_TEXT_COLUMN_WIDTH)
                )
