"""Rows, columns, cards and splitters."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

Item = QWidget | QLayout | int | None
"""In a row or column, a number is a gap and `None` takes up the spare room."""
Margins = tuple[int, int, int, int]
BAR_MARGINS = (13, 6, 10, 6)
DIALOG_MARGINS = (16, 14, 16, 14)
_ROOMY_HEIGHT = 650


def is_low(widget: QWidget) -> bool:
    """Whether its window has to save height, as on 1366×768 at 125%."""
    return widget.window().height() < _ROOMY_HEIGHT


def _fill(layout: QBoxLayout, items: tuple[Item, ...], margins: Margins, spacing: int, grows: Item) -> None:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item, item is grows)
        else:
            layout.addWidget(item, item is grows)


def row(*items: Item, margins: Margins = (0, 0, 0, 0), spacing: int = 6, grows: Item = None) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, items, margins, spacing, grows)
    return layout


def column(*items: Item, margins: Margins = (0, 0, 0, 0), spacing: int = 0, grows: Item = None) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, margins, spacing, grows)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class Card(QFrame):
    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        if layout:
            self.setLayout(layout)


def rule() -> QFrame:
    line = QFrame()
    line.setProperty("role", "rule")
    return line


def splitter(name: str, orientation: Qt.Orientation, shares: Mapping[QWidget, int], gap: int = 11) -> QSplitter:
    """One with a `name` has its position saved."""
    widget = QSplitter(orientation, childrenCollapsible=False, handleWidth=gap)
    widget.setObjectName(name)
    widget.setProperty("role", "ruled" if gap == 1 else "")
    for index, part in enumerate(shares):
        widget.addWidget(part)
        widget.setStretchFactor(index, 1)
    widget.setSizes([100 * share for share in shares.values()])
    return widget


def set_visible(is_visible: dict[QWidget, bool]) -> None:
    """Show or hide each widget. Hiding comes first, since even a moment with too many widens the window."""
    for widget in sorted(is_visible, key=is_visible.__getitem__):
        widget.setVisible(is_visible[widget])
