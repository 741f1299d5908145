"""A comparison's result: the recommended engine, a chart with 95% intervals, and the tables behind them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from cpcer_desktop.gui.alignment.row_layout import draw_elided
from cpcer_desktop.gui.background.runners import MANY_PAIRS, make_runner
from cpcer_desktop.gui.compare.disagreements import DisagreementsPanel
from cpcer_desktop.gui.widgets.banner import Headline
from cpcer_desktop.gui.widgets.box_layouts import Card, column, divider, is_cramped_window, row, set_visible
from cpcer_desktop.gui.widgets.captions import Text, set_accessible_name
from cpcer_desktop.gui.widgets.controls import label, set_tab_visible, tab_bar_for_pages
from cpcer_desktop.gui.widgets.table_view import TableView
from cpcer_desktop.gui.widgets.theme import bold, colours, scaled, with_opacity
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.ranking import RankedEngine, Ranking
from cpcer_desktop.reports import engine_comparison, wording
from cpcer_desktop.reports.charts import axis_ticks
from cpcer_desktop.reports.content import Statement
from cpcer_desktop.reports.metrics import ranking_metric
from cpcer_desktop.reports.table import Table
from cpcer_desktop.tasks.runner import BackgroundTask, TaskRunner

_NAME_WIDTH, _VALUE_WIDTH, _RANGE_WIDTH, _AXIS_HEIGHT = 150, 84, 118, 18
_ROW_HEIGHT, _MIN_ROW_HEIGHT, _MAX_CHART_HEIGHT = 26, 15, 110


class IntervalChart(QWidget):
    """A chart of each engine's total error rate with its 95% confidence interval."""

    def __init__(self) -> None:
        super().__init__()
        self._ranking: Ranking | None = None
        set_accessible_name(self, Message("Totals with 95% intervals"))

    def show_ranking(self, ranking: Ranking | None) -> None:
        self._ranking = ranking
        systems = ranking.systems if ranking else ()
        rows = min(len(systems) * _ROW_HEIGHT, _MAX_CHART_HEIGHT)
        self.setFixedHeight(max(rows, len(systems) * _MIN_ROW_HEIGHT) + _AXIS_HEIGHT)
        self.setAccessibleDescription(
            "\n".join(
                f"{system.name} {wording.percent(system.totals.total.cp.rate)} "
                f"({wording.percent_range(system.interval)})"
                for system in systems
            )
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._ranking is None:
            return
        systems, ticks, theme = self._ranking.systems, axis_ticks(self._ranking), colours()
        height = (self.height() - _AXIS_HEIGHT) / len(systems)
        is_winner = all(
            difference.is_clear for difference in self._ranking.differences if difference.a == systems[0].name
        )
        left = _NAME_WIDTH + _VALUE_WIDTH
        plot = QRectF(left, 0, max(self.width() - left - _RANGE_WIDTH - 24, 10), height * len(systems))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.muted))
            for tick in ticks:
                x = round(plot.left() + plot.width() * tick / ticks[-1])
                painter.fillRect(QRectF(x, 0, 1, plot.height()), QColor(theme.rule))
                painter.drawText(
                    QRectF(x - 30, plot.bottom(), 60, _AXIS_HEIGHT), Qt.AlignmentFlag.AlignCenter, f"{tick:g}%"
                )
            for rank, system in enumerate(systems):
                band = QRectF(plot.left(), rank * height, plot.width(), height)
                self._paint_system(
                    painter, system, band, ticks[-1] / 100, theme.accent if is_winner and rank == 0 else theme.muted
                )

    def _paint_system(self, painter: QPainter, system: RankedEngine, band: QRectF, highest: float, ink: str) -> None:
        def point(rate: float) -> QPointF:
            return QPointF(band.left() + band.width() * rate / highest, band.center().y())

        def cell(left: float, width: float) -> QRectF:
            return QRectF(left, band.top(), width, band.height())

        theme, rate = colours(), system.totals.total.cp.rate or 0
        name_font, value_font = (
            bold(scaled(self.font(), 1.1)),
            bold(scaled(self.font(), 1.5 if band.height() > 22 else 1)),
        )
        draw_elided(painter, cell(0, _NAME_WIDTH - 8), wording.printable(system.name), theme.text, name_font)
        draw_elided(
            painter,
            cell(_NAME_WIDTH, _VALUE_WIDTH),
            wording.percent(rate),
            ink if ink == theme.accent else theme.text,
            value_font,
        )
        draw_elided(
            painter,
            cell(band.right() + 18, _RANGE_WIDTH),
            wording.percent_range(system.interval),
            theme.muted,
            self.font(),
        )
        if system.interval:
            painter.setPen(QPen(with_opacity(ink, 0.35), 7, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawLine(point(system.interval[0]), point(system.interval[1]))
        painter.setPen(QPen(QColor(theme.card), 1.5))
        painter.setBrush(QColor(ink))
        painter.drawEllipse(point(rate), 5.5, 5.5)


_TABLES: dict[str, tuple[Message, Callable[[Ranking], Table]]] = {
    "recordings": (Message("Recordings"), engine_comparison.recordings_table),
    "ranking": (Message("Ranking"), engine_comparison.ranking_table),
    "differences": (Message("Differences"), engine_comparison.differences_table),
    "terms": (Message("Terms"), engine_comparison.term_recall_table),
    "groups": (Message("Totals by group"), engine_comparison.group_rates_table),
    "left_out": (Message("Left out"), engine_comparison.left_out_table),
    "notices": (Message("Notices"), engine_comparison.comparison_notices_table),
}
_TABS_WITH_COUNTS = "left_out", "notices"
Tables = dict[str, tuple[Table, list[Any]]]


def _build_tables(ranking: Ranking) -> Tables:
    tables = {key: make(ranking) for key, (_, make) in _TABLES.items()}
    return {key: (table, list(table.items())) for key, table in tables.items()}


class RankingView(QWidget):
    """The recommended engine, the interval chart and the tables of a comparison.

    `opened` carries the listed sentences or recordings, the index of one, and an engine's name. `picked` carries one of
    them. The `pairing` page is available even without a ranking.
    """

    opened = Signal(object, int, str)
    picked = Signal(object)

    def __init__(self, task_runner: TaskRunner, pairing: QWidget, pairing_tools: QWidget, group: QWidget) -> None:
        super().__init__()
        self.ranking: Ranking | None = None
        self.thread_runner, self._pairing = make_runner(self, "thread"), pairing
        self.headline, self.chart, self._chart_title = Headline(), IntervalChart(), label(role="caption")
        self.tables = {key: TableView(title) for key, (title, _) in _TABLES.items()}
        self.disagreements = DisagreementsPanel(task_runner)
        titles: dict[QWidget, Text] = {self.disagreements: Message("Where they differ")}
        titles |= {self.tables[key]: title for key, (title, _) in _TABLES.items()} | {pairing: Message("Files")}
        self.pages = QStackedWidget()
        self.tabs = tab_bar_for_pages(Message("Lists"), self.pages, titles)
        self.tabs.setUsesScrollButtons(True)  # Beside the pairing tools, they may not fit a small screen.
        self._tools = {self.disagreements: self.disagreements.tools, pairing: pairing_tools}
        self._tools |= dict.fromkeys((self.tables["recordings"], self.tables["groups"]), group)
        for table in self.tables.values():
            table.allow_sorting()
        self.tables["recordings"].setSelectionBehavior(TableView.SelectionBehavior.SelectItems)
        for table in (self.tables["recordings"], self.disagreements.table):
            table.opened.connect(partial(self._open, table))
            table.picked.connect(lambda item, _: self.picked.emit(item.unit) if item.unit else None)
        self._chart = Card(column(self._chart_title, self.chart, margins=(14, 8, 14, 3), spacing=2))
        tools = row(*dict.fromkeys(self._tools.values()), margins=(0, 2, 0, 3))
        lists = Card(
            column(row(self.tabs, None, tools, margins=(4, 0, 10, 0)), divider(), self.pages, 4, grows=self.pages)
        )
        self._column = column(self.headline, self._chart, lists, spacing=6, grows=lists)
        self.setLayout(self._column)
        self.tabs.currentChanged.connect(self._show_tools)
        self._show_tools()
        self._wanted_page: QWidget = self.disagreements
        self.tabs.tabBarClicked.connect(lambda number: setattr(self, "_wanted_page", self.pages.widget(number)))

    def show_ranking(self, ranking: Ranking) -> None:
        self.thread_runner.submit(
            self,
            BackgroundTask(
                partial(_build_tables, ranking), partial(self._show, ranking), is_quick=len(ranking.units) < MANY_PAIRS
            ),
        )

    def show_hint(self, hint: Text) -> None:
        """Show a hint and only the list of files, while there is no ranking."""
        self.thread_runner.forget(self)
        self.ranking = None
        self.headline.setVisible(bool(str(hint)))
        self.headline.show_statement(Statement(str(hint), "muted"))
        self._chart.hide()
        self.chart.show_ranking(None)
        self.disagreements.show_ranking(None)
        for number in range(self.pages.count()):
            set_tab_visible(self.tabs, number, self.pages.widget(number) is self._pairing)
        self.tabs.setCurrentIndex(self.pages.indexOf(self._pairing))
        self._show_tools()

    def _show(self, ranking: Ranking, tables: Tables) -> None:
        is_new, self.ranking = self.ranking is None, ranking
        self.headline.show()
        metric = ranking_metric(system.totals for system in ranking.systems).label(
            ranking.systems[0].totals.rules.settings
        )
        self._chart_title.setText(tr("Total {metric} with its 95% interval: lower is better", metric=metric))
        self.chart.show_ranking(ranking)
        self.disagreements.show_ranking(ranking)
        set_tab_visible(self.tabs, self.pages.indexOf(self.disagreements), True)
        for key, (table, items) in tables.items():
            number = self.pages.indexOf(self.tables[key])
            self.tables[key].show_items(table.columns, items, table.total)
            self.tabs.setTabText(number, f"{table.title} {len(items):,}" if key in _TABS_WITH_COUNTS else table.title)
            set_tab_visible(self.tabs, number, bool(items))
        wanted = self.pages.indexOf(self._wanted_page)
        if is_new:
            self.tabs.setCurrentIndex(wanted if self.tabs.isTabVisible(wanted) else 0)
        self._show_tools()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_summary()

    def _show_summary(self) -> None:
        """Show the recommendation. In a cramped window, the chart goes with the ranking table only.

        It then lies below the table, so that choosing that table does not move the tabs.
        """
        if self.ranking:
            is_cramped = is_cramped_window(self)
            scope = engine_comparison.scope_lines(self.ranking)
            self.headline.show_statement(engine_comparison.recommendation(self.ranking), scope)
            if self._column.indexOf(self._chart) != (place := 2 if is_cramped else 1):
                self._column.removeWidget(self._chart)
                self._column.insertWidget(place, self._chart)
            self._chart.setVisible(not is_cramped or self.pages.currentWidget() is self.tables["ranking"])

    def _show_tools(self) -> None:
        self._show_summary()
        shown = self._tools.get(self.pages.currentWidget() or self)
        set_visible({tools: tools is shown for tools in self._tools.values()})

    def _open(self, table: TableView, item: Any, column_number: int) -> None:
        if item.unit:
            units = [listed.unit for listed in table.rows.items if listed.unit]
            key = table.rows.columns[column_number].key
            engines = dict(zip(("a_errors", "b_errors"), self.disagreements.names, strict=True))
            self.opened.emit(units, units.index(item.unit), engines.get(key) or key.partition("engine:")[2])
