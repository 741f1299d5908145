"""Labels, buttons and other small controls."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QStackedWidget,
    QStyledItemDelegate,
    QTabBar,
    QWidget,
)

from cpcer_desktop.gui.look.captions import Text, describe, on_restyle, plain_tooltip, translated
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.layouts import row
from cpcer_desktop.i18n import Message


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


def button(text: Text, on_click: Callable[[], object] | None = None, role: str = "") -> QPushButton:
    widget = QPushButton(autoDefault=False)
    widget.setProperty("role", role)
    # A click leaves the cursor in the text being corrected, so no change of focus finishes its last syllable.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.pressed.connect(commit_composition)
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
    widget.pressed.connect(commit_composition)
    widget.toggled.connect(on_toggle)
    return widget


def typed_text(event: QKeyEvent) -> str:
    """Return the visible characters that a key types, which is none for Space, Tab or Escape."""
    return event.text().strip() if event.text().isprintable() else ""


class _ComboBox(QComboBox):
    """Ignore letters while the list is closed. Qt would choose the item that begins with one."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if typed_text(event):
            event.ignore()
        else:
            super().keyPressEvent(event)


def combo(name: Text, choices: Mapping[str, Text], on_choice: Callable[[str], object]) -> QComboBox:
    widget = _ComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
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


def line_edit(hint: Text, on_edit: Callable[[str], object]) -> QLineEdit:
    widget = QLineEdit(clearButtonEnabled=True)
    describe(widget, hint)
    translated(widget, widget.setPlaceholderText, hint)
    widget.textEdited.connect(on_edit)
    return widget


def titled_bar(name: Text, titles: Iterable[Text]) -> QTabBar:
    bar = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False)
    describe(bar, name)
    for title in titles:
        translated(bar, partial(bar.setTabText, bar.addTab("")), title)
    return bar


def tab_bar(name: Text, pages: QStackedWidget, titles: Mapping[QWidget, Text]) -> QTabBar:
    """Adds the titled widgets to `pages`."""
    for page in titles:
        pages.addWidget(page)
    bar = titled_bar(name, titles.values())
    bar.currentChanged.connect(pages.setCurrentIndex)
    return bar


def offer_tab(bar: QTabBar, number: int, is_offered: bool) -> None:
    """Qt forgets to lay the bar out if it is also told what it knows already."""
    if bar.isTabVisible(number) != is_offered:
        bar.setTabVisible(number, is_offered)
        bar.updateGeometry()
