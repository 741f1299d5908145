"""The summary above a delivery's table: pass or fail, notices, totals, and a histogram or the findings."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from cpcer_desktop.gui.delivery.file_listing import DeliveryOverview, NextStep
from cpcer_desktop.gui.result.score_cards import ScoreCards
from cpcer_desktop.gui.widgets.banner import Banner, Headline, Problem, Remedy
from cpcer_desktop.gui.widgets.box_layouts import Card, column, container, is_cramped_window, is_short_window, row
from cpcer_desktop.gui.widgets.captions import plain_tooltip, set_accessible_name
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.gui.widgets.table_view import TableView
from cpcer_desktop.gui.widgets.theme import colours, scaled, with_opacity
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.totals import Histogram
from cpcer_desktop.reports.charts import histogram_labels
from cpcer_desktop.reports.table import Table

_AXIS_HEIGHT, _LABEL_WIDTH = 15, 36


class HistogramChart(QWidget):
    """A histogram of the files' error rates, with a dashed line at the pass limit."""

    def __init__(self) -> None:
        super().__init__()
        self._histogram: Histogram | None = None
        self._threshold: Fraction | None = None
        set_accessible_name(self, Message("Spread of the files’ rates"))
        self.setMinimumSize(110, 40)

    def show_histogram(self, histogram: Histogram, threshold: Fraction | None) -> None:
        self._histogram, self._threshold = histogram, threshold
        bins = zip(histogram_labels(histogram), histogram.bins, strict=True)
        self.setAccessibleDescription("\n".join(f"{edge}% ~ : {count:,}" for edge, count in bins if count))
        self.setToolTip(plain_tooltip(self.accessibleDescription()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._histogram is None or not any(bins := self._histogram.bins):
            return
        theme, width, floor = colours(), self.width() / len(bins), self.height() - _AXIS_HEIGHT
        every = -int(-_LABEL_WIDTH // width)
        with QPainter(self) as painter:
            painter.setFont(scaled(self.font(), 0.85))
            painter.setPen(QColor(theme.muted))
            painter.fillRect(QRectF(0, floor, self.width(), 1), QColor(theme.border))
            for number, (count, edge) in enumerate(zip(bins, histogram_labels(self._histogram), strict=True)):
                height = max(floor * count / max(bins), 2) if count else 0
                painter.fillRect(
                    QRectF(number * width + 1, floor - height, width - 2, height),
                    with_opacity(theme.accent if self.isEnabled() else theme.faint, 0.8),
                )
                if number % every == 0 and number * width + _LABEL_WIDTH - 8 < self.width():
                    rect = QRectF(number * width, floor + 2, _LABEL_WIDTH, _AXIS_HEIGHT)
                    painter.drawText(rect, Qt.AlignmentFlag.AlignLeft, f"{edge}%")
            if self._threshold is not None:
                x = round(float(self._threshold) / self._histogram.step * width)
                painter.setPen(QPen(QColor(theme.error), 1, Qt.PenStyle.DashLine))
                painter.drawLine(x, 0, x, floor)


_SUMMARY_ROWS, _SUMMARY_ROWS_IF_SHORT, _SUMMARY_ROW_EMS = 4, 2, 1.8


class FindingsSummary(QWidget):
    """The findings of a delivery without references, counted by kind and by transcriber."""

    def __init__(self) -> None:
        super().__init__()
        self.by_kind, self.by_group = TableView(Message("Findings by kind")), TableView(Message("Totals by group"))
        self._cards = {table: Card(column(table, margins=(1, 3, 1, 3))) for table in (self.by_kind, self.by_group)}
        layout = row(spacing=11)
        for table, card in self._cards.items():
            table.row_ems = _SUMMARY_ROW_EMS
            layout.addWidget(card, 1)
        self.setLayout(layout)

    def show_tables(self, tables: tuple[Table, Table] | None, is_stale: bool) -> None:
        self.setVisible(tables is not None and not tables[0].is_empty)
        for (view, card), table in zip(self._cards.items(), tables or (), strict=False):
            view.show_table(table)
            view.set_stale(is_stale)
            card.setVisible(not table.is_empty)
        self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        """Show a few rows and let the rest scroll, since the table of files needs the room."""
        most = _SUMMARY_ROWS_IF_SHORT if is_short_window(self) else _SUMMARY_ROWS
        rows = min(max(len(view.rows.items) for view in self._cards), most)
        header, lines = self.by_kind.horizontalHeader(), self.by_kind.verticalHeader()
        for view in self._cards:
            view.setFixedHeight(header.sizeHint().height() + rows * lines.defaultSectionSize() + 2)


_STEP_NAMES: dict[NextStep, Message] = {
    "sample": Message("Check a sample…"),
    "listen": Message("Go to the sample"),
    "check": Message("Check the samples"),
    "review": Message("Start reviewing"),
    "resume": Message("Go on reviewing"),
}
_MOST_CARDS_BESIDE_THE_CHART = 4


class DeliverySummary(QWidget):
    """A delivery's pass or fail, notices and totals.

    `remedies` returns the buttons for each notice code. When `is_folded`, the totals are hidden to leave room for the
    table. They start folded in a cramped window.
    """

    def __init__(
        self,
        run_next_step: Callable[[], object],
        set_limit: Callable[[], object],
        remedies: Callable[[], Mapping[str, list[Remedy]]],
    ) -> None:
        super().__init__()
        self._remedies = remedies
        self._overview: DeliveryOverview | None = None
        self._is_folded_by_user: bool | None = None
        self._was_folded = False
        self.fold = button("", self.toggle_fold, "link")
        set_accessible_name(self.fold, Message("Fold the totals away"), "Ctrl+L")
        self.limit, self.next = (
            button(Message("Set a pass mark…"), set_limit, "link"),
            button("", run_next_step, "primary"),
        )
        set_accessible_name(self.next, _STEP_NAMES["review"])
        self.coverage, self.progress, self._bar = label(role="small"), label(role="small"), QProgressBar()
        set_accessible_name(self._bar, Message("Progress"))
        state = container(column(None, self.coverage, self.progress, self._bar, None, spacing=2))
        self.headline, self.banner = Headline(self.limit, state, self.fold, self.next), Banner()
        self.cards, self.histogram = ScoreCards(), HistogramChart()
        title = label(Message("Spread of the files’ rates"), "caption")
        self._spread = Card(column(title, self.histogram, margins=(14, 9, 14, 5), spacing=4, grows=self.histogram))
        self.cards.add_beside(self._spread)
        self.findings = FindingsSummary()
        self.setLayout(column(self.headline, self.banner, self.cards, self.findings, spacing=6))

    @property
    def is_folded(self) -> bool:
        return is_cramped_window(self) if self._is_folded_by_user is None else self._is_folded_by_user

    def toggle_fold(self) -> None:
        self._is_folded_by_user = not self.is_folded
        self.fit_window()

    def fit_window(self) -> None:
        if self._overview and self.is_folded != self._was_folded:
            self.show_overview(self._overview)

    def show_overview(self, overview: DeliveryOverview) -> None:
        self._overview, self._was_folded = overview, self.is_folded
        totals, is_stale = overview.listing.totals, bool(overview.listing.counts["pending"])
        self.setVisible(bool(totals.file_results))
        self.headline.show_statement(overview.statement, () if self.is_folded else overview.reasons)
        self.limit.setVisible(bool(totals.summaries) and not totals.rules.has_pass_criteria)
        self.headline.setToolTip(plain_tooltip("\n".join(overview.reasons) if self.is_folded else ""))
        self.fold.setText(tr("Show totals") if self.is_folded else tr("Hide totals"))
        self.fold.setVisible(bool(totals.inspected))
        self.coverage.setText(overview.coverage)
        self._show_progress(overview)
        self.next.setVisible(overview.next_step is not None)
        self.next.setText(str(_STEP_NAMES[overview.next_step or "review"]))
        self.next.setAccessibleName(self.next.text())
        remedies = self._remedies()
        self.banner.show_problems(
            [Problem(notice, remedies=remedies.get(notice.code, ())) for notice in overview.notices]
        )
        self.findings.show_tables(None if self.is_folded else overview.check_tables, is_stale)
        self.cards.setVisible((bool(totals.summaries) or (is_stale and not totals.is_check)) and not self.is_folded)
        self.cards.show_figures(overview.figures, is_stale)
        self._spread.setVisible(len(overview.figures) <= _MOST_CARDS_BESIDE_THE_CHART and not overview.figures[0].scope)
        self.histogram.setEnabled(not is_stale)
        self.histogram.show_histogram(overview.histogram, totals.rules.threshold)

    def _show_progress(self, overview: DeliveryOverview) -> None:
        counts = {"judged": overview.done, "total": overview.to_do}
        is_checking = overview.next_step == "check"
        text = (
            tr("Samples checked {judged:,} / {total:,}", **counts)
            if is_checking
            else tr("Judged {judged:,} / {total:,}", **counts)
        )
        self.progress.setText(text)
        self._bar.setRange(0, max(overview.to_do, 1))
        self._bar.setValue(overview.done)
        for widget in (self.progress, self._bar):
            widget.setVisible(is_checking or overview.done > 0)
