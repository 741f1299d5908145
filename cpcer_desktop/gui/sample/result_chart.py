"""The result of a sample so far: a headline, and the estimate and interval of the delivery and each group."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMoveEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QSizePolicy, QWidget

from cpcer_desktop.gui.widgets.box_layouts import Card, column, container, row
from cpcer_desktop.gui.widgets.captions import set_tone
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, label
from cpcer_desktop.gui.widgets.theme import bold, colours, scaled, with_opacity
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.acceptance import Result
from cpcer_desktop.project.sample.assessment import SampledTotals
from cpcer_desktop.reports import sample_statements, statements, wording
from cpcer_desktop.scoring.problems import first_few

_TONES: dict[Result | None, str] = {"pass": "good", "fail": "error", "undecided": "warning", None: "muted"}
_HEADLINES: dict[Result | None, Message] = {
    "pass": Message("The delivery passes"),
    "fail": Message("The delivery fails"),
    "undecided": Message("Not decided yet"),
    None: Message("No limit was set"),
}
_RESULT_NAMES = {"pass": Message("Pass"), "fail": Message("Fail"), "undecided": Message("Not decided")}
_ROW_HEIGHT, _CAPTION_HEIGHT, _BAR_HEIGHT, _EDGE = 30, 17, 10, 8
_MAX_ROWS_IN_SIGHT = 5
_WIDEST_AXIS_IN_LIMITS = 4


class _Axis(NamedTuple):
    """Error rates from zero to `highest`. An accuracy rises to the right, so its axis is reversed."""

    highest: float = 1.0
    limit: float | None = None
    is_reversed: bool = False

    def x(self, rate: float, width: int) -> float:
        share = min(rate / self.highest, 1)
        return _EDGE + (1 - share if self.is_reversed else share) * (width - 2 * _EDGE)


class _Plot(QWidget):
    """One row of the chart. `moved` fires when its place or width changes."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.axis, self.tone = _Axis(), "muted"
        self.estimate: float | None = None
        self.interval: tuple[float, float] | None = None
        self.setFixedHeight(_ROW_HEIGHT)
        self.setMinimumWidth(120)

    def moveEvent(self, event: QMoveEvent) -> None:
        self.moved.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.moved.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, middle, axis = colours(), self.height() / 2, self.axis
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            colour = theme.tone(self.tone)[0]
            painter.setPen(Qt.PenStyle.NoPen)
            if self.interval:
                left, right = sorted(axis.x(end, self.width()) for end in self.interval)
                painter.setBrush(with_opacity(colour, 0.24))
                painter.drawRoundedRect(QRectF(left, middle - _BAR_HEIGHT / 2, right - left, _BAR_HEIGHT), 4, 4)
            if axis.limit is not None:
                x = round(axis.x(axis.limit, self.width())) + 0.5
                painter.setPen(QPen(QColor(theme.text), 1))
                painter.drawLine(QPointF(x, 0), QPointF(x, self.height()))
            if self.estimate is not None:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colour))
                painter.drawEllipse(QPointF(axis.x(self.estimate, self.width()), middle), 5, 5)


class _LimitCaption(QWidget):
    """The name of the limit's line in `plot`. It stands above the rows, so that it stays when they are scrolled."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.plot: _Plot | None = None
        self.setFixedHeight(_CAPTION_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (plot := self.plot) is None or plot.axis.limit is None:
            return
        with QPainter(self) as painter:
            painter.setPen(QColor(colours().text))
            painter.setFont(bold(scaled(self.font(), 0.9)))
            width = painter.fontMetrics().horizontalAdvance(self.text)
            x = plot.x() + plot.axis.x(plot.axis.limit, plot.width())
            painter.drawText(QRectF(x - width / 2, 0, width + 1, self.height()), self.text)


class _RowArea(QScrollArea):
    """Shows a few whole rows, or in a short window as many as leave room for the segment, and scrolls by rows."""

    row_count = 1
    _heard_row: QWidget | None = None

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        bar = self.verticalScrollBar()
        bar.setSingleStep(_ROW_HEIGHT)
        bar.valueChanged.connect(lambda value: bar.setValue(round(value / _ROW_HEIGHT) * _ROW_HEIGHT))

    def keep_in_sight(self, heard_row: QWidget) -> None:
        if heard_row is not self._heard_row:
            self._heard_row = heard_row
            QTimer.singleShot(0, self, self._scroll_to_heard_row)  # A new row has no place until it is laid out.

    def _scroll_to_heard_row(self) -> None:
        if self._heard_row:
            self.ensureWidgetVisible(self._heard_row, 0, _ROW_HEIGHT // 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setViewportMargins(0, 0, 0, self.height() % _ROW_HEIGHT)
        super().resizeEvent(event)
        self._scroll_to_heard_row()

    def sizeHint(self) -> QSize:
        return QSize(0, _ROW_HEIGHT * min(self.row_count, _MAX_ROWS_IN_SIGHT))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, _ROW_HEIGHT)


class ChartRow:
    """The widgets that show the delivery, whose `group` is `None`, or one group."""

    def __init__(self, grid: QGridLayout, number: int, on_click: Callable[["ChartRow"], object]) -> None:
        self.group: str | None = None
        self.is_failed = self.is_heard = self._has_action = False
        self.name, self.count, self.figure = ElidedLabel(), label(role="small"), label(role="heading")
        self.plot, self.pill = _Plot(), label(role="pill")
        self.action = button("", lambda: on_click(self), "link")
        self.name.setFixedWidth(130)
        self.widgets = self.name, self.count, self.figure, self.plot, self.pill, self.action
        for index, widget in enumerate(self.widgets):
            widget.setMaximumHeight(_ROW_HEIGHT)
            if widget in (self.name, self.plot):
                grid.addWidget(widget, number, index)
            else:
                grid.addWidget(widget, number, index, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    def show_totals(self, group: str | None, totals: SampledTotals, axis: _Axis, is_heard: bool) -> None:
        result, rules = totals.result, totals.rules
        name = tr("Whole delivery") if group is None else wording.group_name(group)
        self.group, self.is_failed, self.is_heard = group, result == "fail", is_heard
        self.name.setText(name)
        font = self.name.font()
        font.setBold(is_heard)
        self.name.setFont(font)
        self.count.setText(tr("Segments: {count:,}", count=len(totals.counted)))
        self.figure.setText(wording.percent(sample_statements.shown_rate(totals.estimate, rules)))
        plot = self.plot
        plot.axis, plot.tone, plot.estimate = axis, _TONES[totals.rate_result if result else None], totals.estimate
        plot.interval = None if totals.estimate is None else totals.interval
        plot.setAccessibleName(f"{name}: {sample_statements.estimate_text(totals)}")
        plot.setToolTip(sample_statements.estimate_text(totals))
        plot.update()
        self.pill.setText(str(_RESULT_NAMES[result]) if result else "")
        set_tone(self.pill, _TONES[result])
        self.action.setText(tr("Return…") if self.is_failed else tr("Listen to more"))
        self.action.setAccessibleName(f"{name}: {self.action.text()}")
        self._has_action = self.is_failed or (result != "pass" and totals.has_unchecked)

    def set_visible(self, is_visible: bool) -> None:
        for widget in self.widgets[:4]:
            widget.setVisible(is_visible)
        self.pill.setVisible(is_visible and bool(self.pill.text()))
        self.action.setVisible(is_visible and self._has_action)


class ResultChart(Card):
    """`listen_wanted` carries a group's name, or `None` for the delivery. So does `return_wanted`."""

    listen_wanted = Signal(object)
    return_wanted = Signal(object)

    def __init__(self, *beside: QWidget) -> None:
        super().__init__()
        self.headline, self.advice, self.heard = label(role="headline"), ElidedLabel("muted"), label(role="small")
        self.cautions = ElidedLabel("small")
        self.rows: list[ChartRow] = []
        self.caption, self._grid = _LimitCaption(), QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(0)
        self._grid.setHorizontalSpacing(18)
        self._grid.setColumnStretch(3, 1)
        self._scroll = _RowArea()
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setWidget(content := container(self._grid))
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        content.setAutoFillBackground(False)
        self._scroll.viewport().setAutoFillBackground(False)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._is_cramped = self._is_unfolded = False
        self._row_count = 1
        self.fold = button("", lambda: self.unfold(not self._is_unfolded), "link")
        top = row(self.headline, 8, self.advice, self.heard, self.fold, *beside, spacing=10, grows=self.advice)
        # The line of cautions keeps its place when it is empty, so that the text below never jumps.
        self._lines = column(top, column(self.caption, self._scroll, spacing=0), self.cautions)
        self.setLayout(self._lines)

    def set_cramped(self, is_cramped: bool) -> None:
        """In a cramped window, show only the row that is being heard, until the chart is unfolded."""
        self._is_cramped = is_cramped
        self._lines.setContentsMargins(*((15, 2, 15, 2) if is_cramped else (15, 9, 15, 8)))
        self._lines.setSpacing(0 if is_cramped else 2)
        self._fit_rows()

    def unfold(self, is_unfolded: bool) -> None:
        self._is_unfolded = is_unfolded
        self._fit_rows()

    def _fit_rows(self) -> None:
        self.fold.setVisible(self._is_cramped and self._row_count > 1)
        self.fold.setText(tr("Hide groups") if self._is_unfolded else tr("Show groups"))
        is_folded = self._is_cramped and not self._is_unfolded
        for index, chart_row in enumerate(self.rows):
            chart_row.set_visible(index < self._row_count and (chart_row.is_heard or not is_folded))
        self._scroll.row_count = 1 if is_folded else self._row_count
        self._scroll.updateGeometry()

    def show_totals(self, totals: SampledTotals, heard_group: str | None) -> None:
        """Show the result. The row of the group that is being heard is bold."""
        result = totals.result
        parts: dict[str | None, SampledTotals] = dict([(None, totals), *totals.group_totals.items()])
        # Beside the advice on one group, a bare "Not decided yet" would be read as that group's result.
        names_delivery = result == "undecided" and heard_group is not None
        self.headline.setText(tr("The delivery is not decided") if names_delivery else str(_HEADLINES[result]))
        set_tone(self.headline, _TONES[result])
        self.advice.setText(_advice(totals, heard_group))
        self.heard.setText(sample_statements.heard_text(totals, with_groups=True))
        causes = [statements.reason_text(reason, totals) for reason in totals.reasons if reason.cause != "rate"]
        notes = [*causes, *sample_statements.cautions(totals), sample_statements.revisions_text(totals)]
        self.cautions.setText(" ".join(filter(None, notes)))
        axis = _axis_for(list(parts.values()))
        while len(self.rows) < len(parts):
            self.rows.append(ChartRow(self._grid, len(self.rows), self._on_click))
            self.rows[-1].plot.moved.connect(self.caption.update)
        for chart_row, (group, part) in zip(self.rows, parts.items(), strict=False):
            chart_row.show_totals(group, part, axis, group == heard_group)
            if group == heard_group:
                self._scroll.keep_in_sight(chart_row.plot)
                self.caption.plot = chart_row.plot
        self.caption.text = wording.limit_text(totals.rules)
        self.caption.update()
        self._row_count = len(parts)
        self._fit_rows()

    def _on_click(self, chart_row: ChartRow) -> None:
        self.unfold(chart_row.is_failed and self._is_unfolded)
        (self.return_wanted if chart_row.is_failed else self.listen_wanted).emit(chart_row.group)


def _advice(totals: SampledTotals, heard_group: str | None) -> str:
    """Say how the group that is being heard stands, and what is left to hear."""
    if heard_group is None or (part := totals.group_totals.get(heard_group)) is None:
        return _what_is_left(totals)
    name = wording.group_name(heard_group)
    if part.result not in ("pass", "fail"):
        return f"{name}: {more}" if (more := sample_statements.more_text(part)) else ""
    result = tr("{name} passes.", name=name) if part.result == "pass" else tr("{name} fails.", name=name)
    if left := _what_is_left(totals):
        result += f" {tr('Whole delivery')}: {left}" if totals.result == "undecided" else f" {left}"
    return result


def _what_is_left(totals: SampledTotals) -> str:
    if totals.result not in ("pass", "fail"):
        return sample_statements.more_text(totals)
    if totals.rules.decide_by == "estimate":
        return tr("This goes by the sample’s own figure so far.")
    if names := [wording.group_name(name) for name, part in totals.group_totals.items() if part.result == "undecided"]:
        return tr("The delivery is decided. Not decided yet: {names}.", names=first_few(names))
    if totals.group_totals:
        return tr("Every result is decided, so you can stop.")
    return tr("The result is decided, so you can stop.")


def _axis_for(parts: list[SampledTotals]) -> _Axis:
    """Return an axis that holds the limit and every estimate. Intervals that are still very wide are cut off."""
    rules = parts[0].rules
    limit = None if rules.threshold is None else float(rules.threshold / 100)
    needed = max(limit or 0.01, *(part.estimate or 0 for part in parts))
    widest = max((part.interval[1] for part in parts if part.interval and part.estimate is not None), default=0)
    highest = max(1.5 * needed, min(widest, _WIDEST_AXIS_IN_LIMITS * (limit or needed)))
    return _Axis(highest, limit, sample_statements.shows_accuracy(rules))
