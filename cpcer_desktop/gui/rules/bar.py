"""The rules that stay in view, and the way to all the others."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.look.captions import describe, set_flag
from cpcer_desktop.gui.rules.fields import field_for
from cpcer_desktop.gui.rules.link import RulesLink
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.gui.widgets.layouts import Item, holder, row
from cpcer_desktop.i18n import Message
from cpcer_desktop.work.options import OPTIONS

_IN_VIEW = "unit", "normalization", "drop_fillers"
_GAP = 6


class RulesBar(QWidget):
    def __init__(self, services: Services, link: RulesLink, switched_off_lists: Callable[[], dict[str, Any]]) -> None:
        super().__init__()
        self._services, self._link = services, link
        self._switched_off_lists = switched_off_lists
        self.fields = {key: field_for(link, OPTIONS[key]) for key in _IN_VIEW}
        self._captions = {
            field: label(field.option.label, "muted") for field in self.fields.values() if not field.has_own_label
        }
        items: list[Item] = []
        for field in self.fields.values():
            describe(field, field.option.label, field.option.help)
            items += [field, _GAP] if field.has_own_label else [self._captions[field], field, _GAP]
        for caption in self._captions.values():
            caption.setMinimumWidth(1)
        self.basic = holder(row(*items[:-1]))
        self.more = button(Message("Scoring rules…"), self.open_panel)
        self.setLayout(row(None, self.basic, self.more))
        link.changed.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        """With the captions, shown or not, so that they come back with the room."""
        parts = *self.fields.values(), *self._captions.values()
        basic = sum(own.sizeHint().width() + _GAP for own in parts) + _GAP * (len(self.fields) - 1)
        return QSize(basic * (not self.basic.isHidden()) + self.more.sizeHint().width(), super().sizeHint().height())

    def event(self, event: QEvent) -> bool:
        """The captions go before any control is cut. A new language asks for a layout, but need not resize."""
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            for caption in self._captions.values():
                caption.setVisible(self.width() >= self.sizeHint().width())
        return super().event(event)

    def open_panel(self, key: str = "") -> None:
        """With the cursor at the option of that key."""
        from cpcer_desktop.gui.rules.panel import RulesPanel

        panel = RulesPanel(self, self._services, self._link, self._switched_off_lists())
        panel.open()
        if key:
            panel.fields[key].setFocus()

    def _show(self) -> None:
        rules = self._link.rules
        hidden = (option for option in OPTIONS.values() if option.key not in _IN_VIEW)
        set_flag(self.more, "active", bool(rules.name) or any(option.is_set(rules) for option in hidden))
