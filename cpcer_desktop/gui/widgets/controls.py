"""Build labels, buttons, combo boxes and other small controls."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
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

from cpcer_desktop.gui.widgets.box_layouts import row
from cpcer_desktop.gui.widgets.captions import (
    Text,
    on_restyle,
    plain_tooltip,
    set_accessible_name,
    set_style_flag,
    set_translated,
)
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports.wording import printable

_MESSAGE_MS = 6000


def label(text: Text = "", role: str = "", wrap: bool = False) -> QLabel:
    """Return a plain-text label. `role` selects its look in the style sheet."""
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if text:
        set_translated(widget, widget.setText, text)
    return widget


class ElidedLabel(QLabel):
    """A one-line label that is cut short when it lacks room, and then shows its full text as a tooltip."""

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


class StatusLabel(ElidedLabel):
    """A label with keyboard hints, which a passing message replaces for a few seconds.

    `changed` fires when the text is replaced.
    """

    changed = Signal()

    def __init__(self) -> None:
        super().__init__("small")
        self._hints = ""
        self._timer = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._timer.timeout.connect(lambda: self.show_hints(self._hints))

    def show_message(self, text: str) -> None:
        self.setText(printable(text))
        set_style_flag(self, "speaking", True)
        self._timer.start()
        self.changed.emit()

    def show_hints(self, hints: str) -> None:
        self._hints = hints
        if not self._timer.isActive():
            self.setText(hints)
            set_style_flag(self, "speaking", False)
            self.changed.emit()


def button(text: Text, on_click: Callable[[], object] | None = None, role: str = "") -> QPushButton:
    widget = QPushButton(autoDefault=False)
    widget.setProperty("role", role)
    # A click does not take the focus, so the cursor stays in the text being corrected.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.pressed.connect(commit_composition)
    if text:
        set_translated(widget, widget.setText, text)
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
    set_translated(widget, widget.setText, text)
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
    """Return a combo box that calls `on_choice` with the key that the user picks."""
    widget = _ComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setItemDelegate(QStyledItemDelegate(widget))  # The default one ignores the style sheet.
    set_accessible_name(widget, name)
    set_choices(widget, choices, next(iter(choices), ""))
    if any(isinstance(text, Message) for text in choices.values()):
        on_restyle(widget, lambda: set_choices(widget, choices, widget.currentData()))
    widget.activated.connect(lambda: on_choice(widget.currentData()))
    return widget


def set_choices(widget: QComboBox, choices: Mapping[str, Text], current: str) -> None:
    """Replace a combo box's items and select the one whose key is `current`."""
    widget.clear()
    for key, text in choices.items():
        widget.addItem(str(text), key)
    widget.setCurrentIndex(max(widget.findData(current), 0))


class SegmentedButtons(QWidget):
    """A row of buttons of which exactly one is checked. `chosen` carries the key of the clicked one."""

    chosen = Signal(str)

    def __init__(self, choices: Mapping[str, Text]) -> None:
        super().__init__()
        self.buttons = {key: button(text) for key, text in choices.items()}
        group = QButtonGroup(self)
        for segment in self.buttons.values():
            segment.setCheckable(True)
            group.addButton(segment)
        group.buttonClicked.connect(lambda: self.chosen.emit(self.current))
        self.setLayout(row(*self.buttons.values(), spacing=4))
        self.set_current(next(iter(choices)))

    @property
    def current(self) -> str:
        return next(key for key, segment in self.buttons.items() if segment.isChecked())

    def set_current(self, key: str) -> None:
        self.buttons[key].setChecked(True)


def line_edit(hint: Text, on_edit: Callable[[str], object]) -> QLineEdit:
    widget = QLineEdit(clearButtonEnabled=True)
    set_accessible_name(widget, hint)
    set_translated(widget, widget.setPlaceholderText, hint)
    widget.textEdited.connect(on_edit)
    return widget


def tab_bar_with_titles(name: Text, titles: Iterable[Text]) -> QTabBar:
    bar = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False)
    set_accessible_name(bar, name)
    for title in titles:
        set_translated(bar, partial(bar.setTabText, bar.addTab("")), title)
    return bar


def tab_bar_for_pages(name: Text, pages: QStackedWidget, titles: Mapping[QWidget, Text]) -> QTabBar:
    """Add the titled widgets to `pages`, and return a tab bar that switches between them."""
    for page in titles:
        pages.addWidget(page)
    bar = tab_bar_with_titles(name, titles.values())
    bar.currentChanged.connect(pages.setCurrentIndex)
    return bar


def set_tab_visible(bar: QTabBar, index: int, is_visible: bool) -> None:
    """Show or hide a tab.

    A call that changes nothing is skipped, because it would make Qt forget to lay the bar out.
    """
    if bar.isTabVisible(index) != is_visible:
        bar.setTabVisible(index, is_visible)
        bar.updateGeometry()
