"""A comparison: which engine to pick, the chart, and the tables behind them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from cpcer_desktop.gui.background.calls import Background
from cpcer_desktop.gui.background.threads import MANY, Aside
from cpcer_desktop.gui.compare.chart import IntervalChart
from cpcer_desktop.gui.compare.disagreements import Disagreements
from cpcer_desktop.gui.look.captions import Text
from cpcer_desktop.gui.widgets.controls import label, offer_tab, tab_bar
from cpcer_desktop.gui.widgets.headline import Headline
from cpcer_desktop.gui.widgets.layouts import Card, column, row, rule, set_visible
from cpcer_desktop.gui.widgets.table_view import TableView
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import comparison_statements, comparison_tables
from cpcer_desktop.reports.content import Statement
from cpcer_desktop.reports.metrics import ranked_metric
from cpcer_desktop.reports.table import Table
from cpcer_desktop.work.ranking import Ranking

_TABLES: dict[str, tuple[Message, Callable[[Ranking], Table]]] = {
    "recordings": (Message("Recordings"), comparison_tables.recordings_table),
    "ranking": (Message("Ranking"), comparison_tables.ranking_table),
    "differences": (Message("Differences"), comparison_tables.differences_table),
    "terms": (Message("Terms"), comparison_tables.terms_table),
    "groups": (Message("Totals by group"), comparison_tables.groups_table),
    "left_out": (Message("Left out"), comparison_tables.left_out_table),
    "notices": (Message("Notices"), comparison_tables.remarks_table),
}
_COUNTED = "left_out", "notices"
Tables = dict[str, tuple[Table, list[Any]]]


def _tables_of(ranking: Ranking) -> Tables:
    tables = {key: make(ranking) for key, (_, make) in _TABLES.items()}
    return {key: (table, list(table.items())) for key, table in tables.items()}


class ComparisonResult(QWidget):
    """`opened` carries the units on show, the number of one, and an engine's name; `picked` carries a unit.

    `pairing` is one more page, which is there without a ranking too.
    """

    opened = Signal(object, int, str)
    picked = Signal(object)

    def __init__(self, errands: Background, pairing: QWidget, pairing_tools: QWidget, group: QWidget) -> None:
        super().__init__()
        self.ranking: Ranking | None = None
        self.aside, self._pairing = Aside(self), pairing
        self.headline, self.chart, self._chart_title = Headline(), IntervalChart(), label(role="caption")
        self.tables = {key: TableView(title) for key, (title, _) in _TABLES.items()}
        self.disagreements = Disagreements(errands)
        titles: dict[QWidget, Text] = {self.disagreements: Message("Where they differ")}
        titles |= {self.tables[key]: title for key, (title, _) in _TABLES.items()} | {pairing: Message("Files")}
        self.pages = QStackedWidget()
        self.tabs = tab_bar(Message("Lists"), self.pages, titles)
        self._tools = {self.disagreements: self.disagreements.tools, pairing: pairing_tools}
        self._tools |= dict.fromkeys((self.tables["recordings"], self.tables["groups"]), group)
        for table in self.tables.values():
            table.allow_sorting()
        self.tables["recordings"].setSelectionBehavior(TableView.SelectionBehavior.SelectItems)
        for table in (self.tables["recordings"], self.disagreements.table):
            table.opened.connect(partial(self._open, table))
            table.picked.connect(lambda item, _: self.picked.emit(item.unit) if item.unit else None)
        self._chart = Card(column(self._chart_title, self.chart, margins=(14, 8, 14, 3), spacing=2))
        tools = row(*dict.fromkeys(self._tools.values()), margins=(0, 2, 0, 5))
        lists = Card(
            column(row(self.tabs, None, tools, margins=(4, 3, 10, 0)), rule(), self.pages, 4, grows=self.pages)
        )
        self.setLayout(column(self.headline, self._chart, lists, spacing=9, grows=lists))
        self.tabs.currentChanged.connect(self._show_tools)
        self._show_tools()
        self._wanted_page: QWidget = self.disagreements
        self.tabs.tabBarClicked.connect(lambda number: setattr(self, "_wanted_page", self.pages.widget(number)))

    def show_ranking(self, ranking: Ranking) -> None:
        self.aside.submit(partial(_tables_of, ranking), partial(self._show, ranking), len(ranking.units) < MANY)

    def show_hint(self, hint: Text) -> None:
        """While there is no ranking, only the files are listed."""
        self.aside.forget()
        self.ranking = None
        self.headline.setVisible(bool(str(hint)))
        self.headline.show_statement(Statement(str(hint), "muted"))
        self._chart.hide()
        self.chart.show_ranking(None)
        self.disagreements.show_ranking(None)
        for number in range(self.pages.count()):
            offer_tab(self.tabs, number, self.pages.widget(number) is self._pairing)
        self.tabs.setCurrentIndex(self.pages.indexOf(self._pairing))
        self._show_tools()

    def _show(self, ranking: Ranking, tables: Tables) -> None:
        is_new, self.ranking = self.ranking is None, ranking
        self.headline.show()
        self.headline.show_statement(
            comparison_statements.recommendation(ranking), comparison_statements.scope_lines(ranking)
        )
        metric = ranked_metric(own.totals for own in ranking.systems).label(ranking.systems[0].totals.rules.settings)
        self._chart_title.setText(tr("Total {metric} with its 95% interval: lower is better", metric=metric))
        self.chart.show_ranking(ranking)
        self._chart.show()
        self.disagreements.show_ranking(ranking)
        offer_tab(self.tabs, self.pages.indexOf(self.disagreements), True)
        for key, (table, items) in tables.items():
            number = self.pages.indexOf(self.tables[key])
            self.tables[key].show_items(table.columns, items, table.total)
            self.tabs.setTabText(number, f"{table.title} {len(items):,}" if key in _COUNTED else table.title)
            offer_tab(self.tabs, number, bool(items))
        wanted = self.pages.indexOf(self._wanted_page)
        if is_new:
            self.tabs.setCurrentIndex(wanted if self.tabs.isTabVisible(wanted) else 0)
        self._show_tools()

    def _show_tools(self) -> None:
        shown = self._tools.get(self.pages.currentWidget() or self)
        set_visible({tools: tools is shown for tools in self._tools.values()})

    def _open(self, table: TableView, item: Any, column_number: int) -> None:
        if item.unit:
            units = [own.unit for own in table.rows.items if own.unit]
            key = table.rows.columns[column_number].key
            engines = dict(zip(("a_errors", "b_errors"), self.disagreements.names, strict=True))
            self.opened.emit(units, units.index(item.unit), engines.get(key) or key.partition("engine:")[2])
