"""A control for each kind of scoring option, bound to the rules of the displayed project."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from cpcer_desktop.formats import clean_text
from cpcer_desktop.gui.rules.rules_binding import RulesBinding
from cpcer_desktop.gui.widgets.box_layouts import column, row
from cpcer_desktop.gui.widgets.captions import on_restyle, set_accessible_name, set_style_flag, set_translated
from cpcer_desktop.gui.widgets.controls import SegmentedButtons, button, checkbox, combo, label, line_edit, menu_button
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.options import OPTIONS, Option
from cpcer_desktop.project.rules import format_percent
from cpcer_desktop.review.detectors import CHECKS
from cpcer_desktop.scoring.problems import InputError, first_few
from cpcer_desktop.scoring.settings import parse_fillers

_LONGEST_SECONDS, _NARROWEST_CHOICE = 3600, 60
_HIGHEST_LIKELY_LIMIT, _LARGEST_COUNT, _NAMED_CHOICES = 50, 100_000, 2


class OptionField(QWidget):
    """The base of the controls for one scoring option, which keep themselves in step with the rules.

    `has_own_label` is true if the control names itself and needs no label beside it.
    """

    has_own_label = is_always_enabled = False

    def __init__(self, binding: RulesBinding, option: Option) -> None:
        super().__init__()
        self.binding, self.option = binding, option
        self.build()
        set_translated(self, self.setAccessibleDescription, option.help)
        self._refresh()
        binding.changed.connect(self._refresh)
        on_restyle(self, self._refresh)

    def build(self) -> None:
        raise NotImplementedError

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def put(self, value: Any) -> None:
        self.binding.set(self.option, value)

    def _refresh(self) -> None:
        rules, needs = self.binding.rules, self.option.needs
        self.setEnabled(self.is_always_enabled or not needs or OPTIONS[needs].get(rules))
        self.show_value(self.option.get(rules))


def _set_checked_silently(box: QCheckBox, is_on: bool) -> None:
    with QSignalBlocker(box):
        box.setChecked(is_on)


class SwitchField(OptionField):
    """A check box for an option that is on or off."""

    has_own_label = True

    def build(self) -> None:
        self.box = checkbox(self.option.label, self.put)
        self.setLayout(row(self.box))

    def show_value(self, value: bool) -> None:
        _set_checked_silently(self.box, value)


class ChoiceField(OptionField):
    """Two buttons, or a combo box, for an option with one value out of several."""

    def build(self) -> None:
        self.control: Any
        if len(self.option.choices) > 2:
            self.control = combo(self.option.label, self.option.choices, self.put)
            self.control.setMinimumWidth(_NARROWEST_CHOICE)
        else:
            self.control = SegmentedButtons(self.option.choices)
            self.control.chosen.connect(self.put)
        self.setLayout(row(self.control))

    def show_value(self, value: str) -> None:
        if isinstance(self.control, SegmentedButtons):
            self.control.set_current(value)
        else:
            self.control.setCurrentIndex(self.control.findData(value))


class MultipleChoiceField(OptionField):
    """A check box for each value of an option that takes several."""

    def build(self) -> None:
        self.boxes = {key: checkbox(text, self._choose) for key, text in self.option.choices.items()}
        self.setLayout(row(*self.boxes.values(), spacing=12))

    def show_value(self, value: frozenset[str]) -> None:
        for key, box in self.boxes.items():
            _set_checked_silently(box, key in value)

    def _choose(self, _: bool) -> None:
        self.put(frozenset(key for key, box in self.boxes.items() if box.isChecked()))


class FailOnField(OptionField):
    """A menu of the faults and kinds of finding that can fail a file. Its button says which are chosen."""

    def build(self) -> None:
        self.button, menu = menu_button("")
        set_accessible_name(self.button, self.option.label)
        self.boxes: dict[str, QAction] = {}
        for key, text in self.option.choices.items():
            # An error always fails a file, and a hint never does.
            if key not in CHECKS or CHECKS[key].severity == "warning":
                action = self.boxes[key] = QAction(menu, checkable=True)
                set_translated(action, action.setText, text)
                action.triggered.connect(lambda is_on, key=key: self._choose(key, is_on))
                menu.addAction(action)
        self.setLayout(row(self.button))
        self.setFocusProxy(self.button)

    def show_value(self, value: frozenset[str]) -> None:
        for key, action in self.boxes.items():
            action.setChecked(key in value)
        names = [str(text) for key, text in self.option.choices.items() if key in value]
        self.button.setText(first_few(names, _NAMED_CHOICES) or tr("Choose…"))

    def _choose(self, key: str, is_on: bool) -> None:
        chosen = self.option.get(self.binding.rules)
        self.put(chosen | {key} if is_on else chosen - {key})


class NumberField(OptionField):
    """A spin box for an option in seconds or for a count."""

    has_own_label = True

    def build(self) -> None:
        is_count = self.option.kind == "count"
        self.box = QDoubleSpinBox(
            decimals=0 if is_count else 2, maximum=_LARGEST_COUNT if is_count else _LONGEST_SECONDS
        )
        self.box.setKeyboardTracking(False)
        self.box.setFixedWidth(96)
        set_accessible_name(self.box, self.option.label)
        self.box.valueChanged.connect(lambda value: self.put(int(value) if is_count else value))
        self.setLayout(row(label(self.option.label, "small"), self.box))

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self.box):
            self.box.setValue(value)


def open_list_editor(parent: QWidget, binding: RulesBinding, option: Option) -> None:
    from cpcer_desktop.gui.rules.list_option_dialog import ListOptionDialog

    ListOptionDialog(parent, binding, option).open()


class ListField(OptionField):
    """A check box for a list option, and a link that opens its editor."""

    has_own_label = True

    def build(self) -> None:
        self.box = checkbox(self.option.label, self._switch)
        self.edit = button("", self._open_editor, "link")
        set_accessible_name(self.edit, Message("{list}: edit…", list=self.option.label))
        self.setLayout(row(self.box, self.edit))

    def show_value(self, value: Sequence[Any]) -> None:
        _set_checked_silently(self.box, bool(value))
        self.edit.setText(tr("{count:,} listed · Edit…", count=len(value)) if value else tr("Enter a list…"))

    def _switch(self, is_on: bool) -> None:
        if not self.binding.switch_list(self.option, is_on):
            _set_checked_silently(self.box, False)
            self._open_editor()

    def _open_editor(self) -> None:
        open_list_editor(self, self.binding, self.option)


class FillerField(OptionField):
    """The filler list as a line of text, and a link to the editor that can reset it."""

    has_own_label = is_always_enabled = True

    def build(self) -> None:
        self._is_typing = False
        self.words = line_edit(self.option.label, self._apply_typed_words)
        self.words.setClearButtonEnabled(False)
        self.edit = button(Message("Edit…"), lambda: open_list_editor(self, self.binding, self.option), "link")
        set_accessible_name(self.edit, Message("{list}: edit…", list=self.option.label))
        self.remark = label(role="problem", wrap=True)
        self.setLayout(column(row(self.words, self.edit, grows=self.words), self.remark, spacing=4))
        self.setFocusProxy(self.words)

    def show_value(self, value: Sequence[str]) -> None:
        if not self._is_typing:
            self.words.setText(", ".join(value))
            self.words.setCursorPosition(0)
            self.remark.hide()

    def _apply_typed_words(self, text: str) -> None:
        self._is_typing = True
        try:
            self.put(parse_fillers(clean_text(text)))
            self.remark.hide()
        except InputError as error:
            self.remark.setText(str(error))
            self.remark.show()
        finally:
            self._is_typing = False


class LimitField(OptionField):
    """The pass limit, entered either as a maximum error rate or as a minimum accuracy."""

    has_own_label = True

    def build(self) -> None:
        self._is_typing = False
        forms = {option.key: option.label for option in OPTIONS.values() if option.kind == "percent"}
        self.form = combo(Message("Limit"), forms, self._change_form)
        self.number = line_edit(Message("none"), lambda _: self._apply_typed_limit())
        set_accessible_name(self.number, Message("Limit in percent"))
        self.number.setClearButtonEnabled(False)
        self.number.setFixedWidth(72)
        self.remark = label(role="problem", wrap=True)
        self.setLayout(column(row(self.form, self.number, label("%", "muted"), None), self.remark, spacing=4))
        self.setFocusProxy(self.number)

    def show_value(self, _: Any) -> None:
        rules = self.binding.rules
        self.option = OPTIONS["min_accuracy" if rules.as_accuracy else "threshold"]
        self.form.setCurrentIndex(self.form.findData(self.option.key))
        value = self.option.get(rules)
        if not self._is_typing:
            self.number.setText("" if value is None else format_percent(value))
            self._warn_if_implausible()

    def _apply_typed_limit(self) -> None:
        typed = self.number.text().strip()
        self._is_typing = True
        try:
            self.put(self.option.parse(typed))
        except InputError as error:
            self.put(None)  # The digits typed on the way here must not stay in force.
            self._show_warning(str(error))
        else:
            self._warn_if_implausible()
        self._is_typing = False

    def _change_form(self, key: str) -> None:
        """Switch between error rate and accuracy.

        A plausible limit is converted. An implausible one was probably meant for the other form, so its number is kept.
        """
        rules, typed = self.binding.rules, self.option.get(self.binding.rules)
        if typed is not None and self._is_implausible() and typed <= 100:
            self.binding.set(OPTIONS[key], typed)
        else:
            self.binding.put(replace(rules, as_accuracy=key == "min_accuracy"))

    def _is_implausible(self) -> bool:
        return (self.binding.rules.threshold or 0) > _HIGHEST_LIKELY_LIMIT

    def _warn_if_implausible(self) -> None:
        warning = tr("Almost anything passes this limit. Did you mean the other kind: accuracy or error rate?")
        self._show_warning(warning if self._is_implausible() else "")

    def _show_warning(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setHidden(not text)
        set_style_flag(self.number, "invalid", bool(text))


_FIELD_CLASSES: dict[str, Callable[[RulesBinding, Option], OptionField]] = {
    "switch": SwitchField,
    "choice": ChoiceField,
    "choices": MultipleChoiceField,
    "seconds": NumberField,
    "count": NumberField,
    "signs": ListField,
    "pairs": ListField,
    "percent": LimitField,
    "words": FillerField,
    "lines": ListField,
    "groups": ListField,
}


def make_option_field(binding: RulesBinding, option: Option) -> OptionField:
    return (FailOnField if option.key == "fail_on" else _FIELD_CLASSES[option.kind])(binding, option)
