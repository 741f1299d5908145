"""Small builders, so that every label is plain text and follows the language."""

import html
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSplitter,
    QStackedWidget,
    QStyledItemDelegate,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from cpcer_desktop.i18n import Message

Text = Message | str
Item = QWidget | QLayout | int | None
"""In a row or column, a number is a gap and `None` takes up the spare room."""
Margins = tuple[int, int, int, int]
BAR_MARGINS = (13, 6, 10, 6)
DIALOG_MARGINS = (16, 14, 16, 14)


class _Translation(QObject):
    def __init__(self, owner: QObject, apply: Callable[[], object]) -> None:
        super().__init__(owner)
        self.apply = apply


def on_restyle(owner: QObject, apply: Callable[[], object]) -> None:
    """Call `apply` whenever the language, the theme or the text size changes."""
    _Translation(owner, apply)


def translated(owner: QObject, setter: Callable[[str], object], text: Text) -> None:
    setter(str(text))
    on_restyle(owner, lambda: setter(str(text)))


def restyle(root: QObject) -> None:
    for translation in root.findChildren(_Translation):
        translation.apply()


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is rich text, so it is always given rich text."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def describe(widget: QWidget, name: Text, tooltip: Text | None = None) -> None:
    translated(widget, widget.setAccessibleName, name)
    if tooltip:
        translated(widget, lambda text: widget.setToolTip(plain_tooltip(text)), tooltip)


def set_flag(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet looks at."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        for styled in (widget, *widget.findChildren(QLabel)):
            styled.style().unpolish(styled)
            styled.style().polish(styled)


def label(text: Text = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if text:
        translated(widget, widget.setText, text)
    return widget


class ElidedLabel(QLabel):
    """One line that gives way when room is short; the tooltip then has all of it."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(plain_tooltip(self.text()) if self.sizeHint().width() > self.width() else "")
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


class SpareLabel(QLabel):
    """A caption that is left out when the window is too narrow for it."""

    def __init__(self, text: Text) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", "muted")
        translated(self, self.setText, text)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.width() >= self.sizeHint().width():
            super().paintEvent(event)


def button(text: Text, on_click: Callable[[], object] | None = None, role: str = "") -> QPushButton:
    widget = QPushButton(autoDefault=False)
    widget.setProperty("role", role)
    # A click leaves the cursor in the text being corrected.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text:
        translated(widget, widget.setText, text)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def menu_button(text: Text) -> tuple[QPushButton, QMenu]:
    widget = button(text, role="menu")
    menu = QMenu(widget)
    widget.setMenu(menu)
    return widget, menu


def checkbox(text: Text, on_toggle: Callable[[bool], object]) -> QCheckBox:
    widget = QCheckBox()
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    translated(widget, widget.setText, text)
    widget.toggled.connect(on_toggle)
    return widget


def combo(name: Text, choices: Mapping[str, Text], on_choice: Callable[[str], object]) -> QComboBox:
    widget = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setItemDelegate(QStyledItemDelegate(widget))  # The default one ignores the style sheet.
    describe(widget, name)
    set_choices(widget, choices, next(iter(choices), ""))
    if any(isinstance(text, Message) for text in choices.values()):
        on_restyle(widget, lambda: set_choices(widget, choices, widget.currentData()))
    widget.activated.connect(lambda: on_choice(widget.currentData()))
    return widget


def set_choices(widget: QComboBox, choices: Mapping[str, Text], current: str) -> None:
    widget.clear()
    for key, text in choices.items():
        widget.addItem(str(text), key)
    widget.setCurrentIndex(max(widget.findData(current), 0))


def add_action(
    owner: QWidget, text: Text, on_trigger: Callable[[], object], *keys: str | QKeySequence.StandardKey
) -> QAction:
    action = QAction(owner)
    translated(action, action.setText, text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: on_trigger())
    owner.addAction(action)
    return action


def add_menu(owner: QWidget, title: Text) -> QMenu:
    menu = QMenu(owner)
    translated(menu, menu.setTitle, title)
    owner.addAction(menu.menuAction())
    return menu


def add_choices(
    menu: QMenu, choices: Mapping[str, Text], current: Callable[[], str], on_choice: Callable[[str], object]
) -> None:
    group = QActionGroup(menu)
    for key, text in choices.items():
        action = group.addAction(add_action(menu, text, partial(on_choice, key)))
        action.setCheckable(True)
        menu.aboutToShow.connect(lambda action=action, key=key: action.setChecked(key == current()))


class Segmented(QWidget):
    """Buttons of which one is chosen."""

    chosen = Signal(str)

    def __init__(self, choices: Mapping[str, Text]) -> None:
        super().__init__()
        self.buttons = {key: button(text) for key, text in choices.items()}
        group = QButtonGroup(self)
        for own in self.buttons.values():
            own.setCheckable(True)
            group.addButton(own)
        group.buttonClicked.connect(lambda: self.chosen.emit(self.current))
        self.setLayout(row(*self.buttons.values(), spacing=4))
        self.set_current(next(iter(choices)))

    @property
    def current(self) -> str:
        return next(key for key, own in self.buttons.items() if own.isChecked())

    def set_current(self, key: str) -> None:
        self.buttons[key].setChecked(True)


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


def line_edit(hint: Text, on_edit: Callable[[str], object]) -> QLineEdit:
    widget = QLineEdit(clearButtonEnabled=True)
    describe(widget, hint)
    translated(widget, widget.setPlaceholderText, hint)
    widget.textEdited.connect(on_edit)
    return widget


def tab_bar(name: Text, pages: QStackedWidget, titles: Mapping[QWidget, Text]) -> QTabBar:
    """Adds the titled widgets to `pages`."""
    bar = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False)
    describe(bar, name)
    for page, title in titles.items():
        pages.addWidget(page)
        translated(bar, partial(bar.setTabText, bar.addTab("")), title)
    bar.currentChanged.connect(pages.setCurrentIndex)
    return bar
