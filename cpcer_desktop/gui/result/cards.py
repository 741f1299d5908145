"""The headline numbers."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.common.widgets import Card, ElidedLabel, column, label, row, set_flag
from cpcer_desktop.reports.figures import Figure, figure_line

_MOST_FIGURES = 5
# On a screen lower than this, such as 1366×768 at 125%, the numbers leave more room for the text.
_ROOMY_HEIGHT = 680


class FigureCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.value = label(role="caption"), label(role="figure")
        self.aside, self.details = ElidedLabel("small"), ElidedLabel("small")
        self.value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        heading = row(self.title, None, self.aside)
        self.setLayout(column(heading, self.value, self.details, margins=(14, 9, 12, 9), spacing=3))

    def show_figure(self, figure: Figure) -> None:
        self.title.setText(figure.title)
        self.value.setText(figure.value)
        self.aside.setText(figure.aside)
        self.details.setText("    ".join(figure.details))
        self.setAccessibleName(figure_line(figure))


class Cards(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.figures: Sequence[Figure] = ()
        self.is_stale = False
        self.cards = [FigureCard() for _ in range(_MOST_FIGURES)]
        self._row = row(spacing=11)
        self.setLayout(self._row)
        for card in self.cards:
            self.add_beside(card)
        set_flag(self.cards[0].value, "leading", True)

    def add_beside(self, card: Card) -> None:
        self._row.addWidget(card, 1)

    def show_figures(self, figures: Sequence[Figure], is_stale: bool) -> None:
        self.figures, self.is_stale = figures, is_stale
        for card, figure in zip(self.cards, figures, strict=False):
            card.show_figure(figure)
        for number, card in enumerate(self.cards):
            card.setVisible(number < len(figures))
            set_flag(card.value, "stale", is_stale)
            set_flag(card.value, "compact", self.screen().availableGeometry().height() < _ROOMY_HEIGHT)
