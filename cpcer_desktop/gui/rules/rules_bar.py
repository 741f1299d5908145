"""The three options that stay visible above the tabs, and the button that opens all the rules."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.rules.option_fields import make_option_field, open_list_editor
from cpcer_desktop.gui.rules.rules_binding import RulesBinding
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.box_layouts import LayoutItem, container, row
from cpcer_desktop.gui.widgets.captions import set_accessible_name, set_style_flag
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.options import OPTIONS

_BASIC_OPTIONS = "unit", "normalization", "drop_fillers"
_GAP = 4


class RulesBar(QWidget):
    """The basic scoring options, and the button that opens all the rules."""

    def __init__(self, services: Services, binding: RulesBinding) -> None:
        super().__init__()
        self._services, self._binding = services, binding
        self.fields = {key: make_option_field(binding, OPTIONS[key]) for key in _BASIC_OPTIONS}
        self._captions = {
            field: label(field.option.label, "muted") for field in self.fields.values() if not field.has_own_label
        }
        items: list[LayoutItem] = []
        for field in self.fields.values():
            set_accessible_name(field, field.option.label, field.option.help)
            items += [field] if field.has_own_label else [self._captions[field], field]
        for caption in self._captions.values():
            caption.setMinimumWidth(1)
        fillers = OPTIONS["fillers"]
        self.filler_link = button(Message("List…"), lambda: open_list_editor(self.window(), binding, fillers), "link")
        set_accessible_name(self.filler_link, fillers.label, fillers.help)
        *others, switch = items
        self.basic = container(row(*others, row(switch, self.filler_link, spacing=0), spacing=_GAP))
        self.more = button(Message("Rules…"), self.open_rules_dialog)
        self.setLayout(row(None, self.basic, self.more, spacing=_GAP))
        binding.changed.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        """Count the captions that are hidden for lack of room, so that they return when there is some."""
        parts = *self.fields.values(), *self._captions.values(), self.filler_link
        basic = sum(widget.sizeHint().width() + _GAP for widget in parts)
        return QSize(basic * (not self.basic.isHidden()) + self.more.sizeHint().width(), super().sizeHint().height())

    def event(self, event: QEvent) -> bool:
        """Hide the captions before any control is clipped. A change of language relays out without resizing."""
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            missing = self.sizeHint().width() - self.width()
            for caption in self._captions.values():
                caption.setVisible(missing <= 0)
        return super().event(event)

    def open_rules_dialog(self, key: str = "") -> None:
        """Open the rules dialog, with the focus on the option `key` if one is given."""
        from cpcer_desktop.gui.rules.rules_dialog import RulesDialog

        panel = RulesDialog(self.window(), self._services, self._binding)
        panel.open()
        if key:
            panel.go_to(key)

    def _show(self) -> None:
        rules = self._binding.rules
        hidden = (option for option in OPTIONS.values() if option.key not in _BASIC_OPTIONS)
        set_style_flag(self.more, "active", bool(rules.name) or any(option.is_set(rules) for option in hidden))
