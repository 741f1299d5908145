"""The row of cards that shows the headline figures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.widgets.box_layouts import Card, column, container, is_short_window, row
from cpcer_desktop.gui.widgets.captions import plain_tooltip, set_style_flag
from cpcer_desktop.gui.widgets.controls import ElidedLabel, label
from cpcer_desktop.i18n import tr
from cpcer_desktop.reports.metrics import METRICS, Figure, figure_line

_MARGINS, _SLIM_MARGINS, _GAP = (14, 9, 12, 9), (12, 2, 10, 3), "    "
_ROOMY_WIDTH = 170


class FigureCard(Card):
    """A card with one figure. If it `is_slim`, the title, value and counts share a line above the explanation."""

    def __init__(self) -> None:
        super().__init__()
        self._figure = Figure("")
        self.title, self.value = label(role="caption"), label(role="figure")
        self.reviewed = ElidedLabel("reviewed")
        self.is_slim = False
        self.aside, self.details, self._overflow, self._beside, self.hint = (ElidedLabel("small") for _ in range(5))
        self._slim_title = label(role="caption")
        self.value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._heading = container(row(self.title, None, self.aside))
        values = row(self._slim_title, self.value, self.reviewed, None, self._beside, spacing=8)
        self._lines = column(self._heading, values, self.details, self._overflow, self.hint, None, margins=_MARGINS)
        self.setLayout(self._lines)

    def show_figure(self, figure: Figure, is_stale: bool) -> None:
        self._figure = figure
        self.title.setText(figure.title)
        self._slim_title.setText(figure.title)
        self.value.setText(figure.value)
        metric = METRICS[figure.key]
        self.hint.setText(self._hint_text())
        set_style_flag(self.value, "misleading", figure.is_misleading)
        self.setAccessibleDescription(str(metric.meaning))
        self.aside.setText(" · ".join(filter(None, (figure.scope, figure.side_note))))
        self.setAccessibleName(figure_line(figure))
        self.setToolTip(plain_tooltip(f"{figure_line(figure)}\n{metric.meaning}"))
        for value_label in (self.value, self.reviewed):
            set_style_flag(value_label, "stale", is_stale)
        self._fit_text()

    def _hint_text(self) -> str:
        if self._figure.is_misleading:
            return tr("Says little: one side has no speakers")
        return str(METRICS[self._figure.key].hint)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_text()

    def _fit_text(self) -> None:
        """Move down or leave out the counts that do not fit, because a clipped count reads as another number."""
        is_compact = is_short_window(self)
        first = list(self._figure.details)
        rest: list[str] = []
        room = self.width() - _MARGINS[0] - _MARGINS[2] - 2
        while len(first) > 1 and self.details.fontMetrics().horizontalAdvance(_GAP.join(first)) > room:
            rest.insert(0, first.pop())
        self.details.setText(_GAP.join(first))
        self._overflow.setText("".join(rest[:1]))
        self._overflow.setVisible(bool(rest) and not is_compact)
        self.details.setVisible(not self.is_slim)
        self._heading.setVisible(not self.is_slim)
        self._slim_title.setVisible(self.is_slim)
        self._lines.setSpacing(0 if self.is_slim else 3)
        if self.is_slim:
            room -= self._slim_title.sizeHint().width()
            if self._figure.key:
                self.hint.setText(" · ".join(filter(None, (self.aside.text(), self._hint_text()))))
        self._lines.setContentsMargins(*(_SLIM_MARGINS if self.is_slim else _MARGINS))
        set_style_flag(self.value, "compact", is_compact or room < _ROOMY_WIDTH)
        reviewed = self._figure.reviewed and f"→ {tr('Reviewed {metric}', metric=self._figure.reviewed)}"
        fits = self.value.sizeHint().width() + self.reviewed.fontMetrics().horizontalAdvance(reviewed + _GAP) < room
        self.reviewed.setText(reviewed if fits or not reviewed else f"→ {self._figure.reviewed}")
        room -= sum(value_label.sizeHint().width() + 8 for value_label in (self.value, self.reviewed))
        counts = "".join(first[:1]) if self.is_slim else ""
        self._beside.setText(counts if self._beside.fontMetrics().horizontalAdvance(counts) < room else "")


class ScoreCards(QWidget):
    """A row with one card for each headline figure. The cards keep their order, and the leading one is coloured."""

    def __init__(self) -> None:
        super().__init__()
        self.figures: Sequence[Figure] = ()
        self.is_stale = self._is_slim = False
        self.cards: list[FigureCard] = []
        self._row = row(spacing=11)
        self.setLayout(self._row)

    def add_beside(self, card: Card) -> None:
        """Add another card at the end of the row."""
        self._row.addWidget(card, 1)

    def set_slim(self, is_slim: bool) -> None:
        self._is_slim = is_slim
        self.show_figures(self.figures, self.is_stale)

    def show_figures(self, figures: Sequence[Figure], is_stale: bool) -> None:
        self.figures, self.is_stale = figures, is_stale
        for number in range(len(self.cards), len(figures)):
            self.cards.append(card := FigureCard())
            self._row.insertWidget(number, card, 1)
        in_order = sorted(figures, key=lambda figure: list(METRICS).index(figure.key))
        for card, figure in zip(self.cards, in_order, strict=False):
            set_style_flag(card.value, "leading", figure is figures[0])
            card.is_slim = self._is_slim
            card.show_figure(figure, is_stale)
        for number, card in enumerate(self.cards):
            card.setVisible(number < len(figures))
