"""Build rows, columns, cards and splitters."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QSplitter, QVBoxLayout, QWidget

LayoutItem = QWidget | QLayout | int | None
"""An item of a row or column. A number is a gap in pixels, and `None` stretches to take the spare room."""
Margins = tuple[int, int, int, int]
BAR_MARGINS = (13, 4, 10, 4)
DIALOG_MARGINS = (16, 14, 16, 14)
_ROOMY_HEIGHT, _CRAMPED_HEIGHT = 650, 540


def is_short_window(widget: QWidget) -> bool:
    """Return whether the widget's window is short of height, as on a 1366×768 screen at 125%."""
    return widget.window().height() < _ROOMY_HEIGHT


def is_cramped_window(widget: QWidget) -> bool:
    """Return whether the widget's window has the height for only one list or text, as on 1366×768 at 150%."""
    return widget.window().height() < _CRAMPED_HEIGHT


def _add_items(
    layout: QBoxLayout, items: tuple[LayoutItem, ...], margins: Margins, spacing: int, grows: LayoutItem
) -> None:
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


def row(*items: LayoutItem, margins: Margins = (0, 0, 0, 0), spacing: int = 6, grows: LayoutItem = None) -> QHBoxLayout:
    """Return a horizontal layout of the items. The item `grows` takes the spare width."""
    layout = QHBoxLayout()
    _add_items(layout, items, margins, spacing, grows)
    return layout


def column(
    *items: LayoutItem, margins: Margins = (0, 0, 0, 0), spacing: int = 0, grows: LayoutItem = None
) -> QVBoxLayout:
    """Return a vertical layout of the items. The item `grows` takes the spare height."""
    layout = QVBoxLayout()
    _add_items(layout, items, margins, spacing, grows)
    return layout


def container(layout: QLayout) -> QWidget:
    """Return a plain widget that holds a layout, so that it can be shown and hidden as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class Card(QFrame):
    """A frame that the style sheet draws as a rounded panel."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        if layout:
            self.setLayout(layout)


def divider() -> QFrame:
    """Return a thin horizontal line."""
    line = QFrame()
    line.setProperty("role", "rule")
    return line


def splitter(name: str, orientation: Qt.Orientation, shares: Mapping[QWidget, int], gap: int = 11) -> QSplitter:
    """Return a splitter that divides its room by `shares`. If it has a `name`, its position is saved between runs."""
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
