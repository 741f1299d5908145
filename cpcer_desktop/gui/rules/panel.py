"""All the rules in one place, made from the declared options."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QScrollArea, QWidget

from cpcer_desktop.gui.look.captions import describe
from cpcer_desktop.gui.rules.fields import Field, ListField, field_for
from cpcer_desktop.gui.rules.link import RulesLink
from cpcer_desktop.gui.rules.named import NamedRules
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.gui.widgets.layouts import DIALOG_MARGINS, Card, column, holder, row
from cpcer_desktop.i18n import Message
from cpcer_desktop.work.options import OPTIONS, SECTIONS, Option

_LEFT_SECTIONS = "tokens", "notation", "timing"
_FIRST_AT_RIGHT = "contract"
_LINE_HEIGHT, _SCROLL_BAR = 22, 12


class RulesPanel(Dialog):
    """Every change applies at once, and can be undone in the window. `kept` has the lists that are switched off."""

    def __init__(self, parent: QWidget, services: Services, link: RulesLink, kept: dict[str, Any]) -> None:
        super().__init__(parent, Message("Scoring rules"), (900, 540))
        self._link, self._kept = link, kept
        self.fields: dict[str, Field] = {}
        self.named = NamedRules(services, link)
        self.help = label(
            Message(
                "Changes apply at once, and to new work. To reuse terms and equivalents, save the rules to the list."
            ),
            "small",
            wrap=True,
        )
        right = sorted((key for key in SECTIONS if key not in _LEFT_SECTIONS), key=lambda key: key != _FIRST_AT_RIGHT)
        halves = row(spacing=11)
        for share, sections in ((9, _LEFT_SECTIONS), (10, right)):
            halves.addLayout(column(*map(self._section, sections), spacing=9), share)
        body = QScrollArea(widgetResizable=True)
        body.setWidget(holder(halves))
        body.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        describe(body, Message("Scoring rules"))
        foot = row(self.help, button(Message("Close"), self.reject), spacing=16, grows=self.help)
        self.setLayout(column(self.named, body, foot, margins=DIALOG_MARGINS, spacing=10, grows=body))
        wanted = halves.sizeHint().width() + _SCROLL_BAR + 2 * DIALOG_MARGINS[0]
        self.resize(max(self.width(), min(wanted, self.screen().availableGeometry().width())), self.height())
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._explain_focus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Enter and isinstance(watched, Field):
            self.help.setText(str(watched.option.help))
        return False

    def _explain_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        for field in self.fields.values():
            if focused and field.isAncestorOf(focused):
                self.help.setText(str(field.option.help))

    def _section(self, key: Any) -> Card:
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(1, 1)
        options = [option for option in OPTIONS.values() if option.section == key]
        for line, option in enumerate(_with_own_line(options)):
            field = self._field(option)
            beside = [self._field(other) for other in options if other.needs == option.key]
            controls = row(field, *beside, spacing=10) if option.kind == "percent" else row(field, *beside, None)
            grid.setRowMinimumHeight(line, _LINE_HEIGHT)
            if field.has_own_label:
                grid.addLayout(controls, line, 0, 1, 2)
            else:
                grid.addWidget(label(option.label, "muted"), line, 0)
                grid.addLayout(controls, line, 1)
        return Card(column(label(SECTIONS[key], "heading"), grid, None, margins=(14, 9, 12, 9), spacing=5))

    def _field(self, option: Option) -> Field:
        field = self.fields[option.key] = field_for(self._link, option)
        if isinstance(field, ListField):
            field.kept = self._kept
        field.installEventFilter(self)
        return field


def _with_own_line(options: Sequence[Option]) -> list[Option]:
    """An option that needs a switch stands beside it, and the forms of the limit share one line."""
    limits = [option for option in options if option.kind == "percent"]
    return [option for option in options if not option.needs and option not in limits[1:]]
