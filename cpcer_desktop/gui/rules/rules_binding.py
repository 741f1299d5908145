"""Connect the rules controls to the rules of whichever project is displayed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from cpcer_desktop.project.options import OPTIONS, Option
from cpcer_desktop.project.rules import Rules

_INPUT_SPECIFIC_OPTIONS = "excerpt", "by_utterance", "no_speakers", "list_unscored"


class RulesBinding(QObject):
    """Read and change the rules of whichever project is displayed.

    The window emits `changed` when the rules change and when another project is shown.
    """

    changed = Signal()

    def __init__(
        self,
        parent: QObject,
        get: Callable[[], Rules],
        put: Callable[[Rules], object],
        switched_off_lists: Callable[[], dict[str, Any]],
    ) -> None:
        super().__init__(parent)
        self._get, self.put, self._switched_off_lists = get, put, switched_off_lists

    @property
    def rules(self) -> Rules:
        return self._get()

    def set(self, option: Option, value: Any) -> None:
        """Set one option, and turn on the switch without which its new value would have no effect.

        Named rules are marked as changed, so that no report passes them off as the original.
        """
        if (rules := option.with_value(self.rules, value)) != self.rules:
            if option.needs and value:
                rules = OPTIONS[option.needs].with_value(rules, True)
            self.put(rules.renamed_if_changed(self.rules))

    def switch_list(self, option: Option, is_on: bool) -> bool:
        """Switch a list off or back on, and return false if there is none to bring back. It stays with its work."""
        lists = self._switched_off_lists()
        if not is_on:
            lists[option.key] = option.get(self.rules)
        elif not lists.get(option.key):
            return False
        self.set(option, lists[option.key] if is_on else ())
        return True

    def adopt(self, rules: Rules) -> None:
        """Switch to other rules, keeping the layouts and options that describe the current input files."""
        current = self.rules
        for option in (OPTIONS[key] for key in _INPUT_SPECIFIC_OPTIONS):
            rules = option.with_value(rules, option.get(rules) or option.get(current))
        self.put(replace(rules, layouts=tuple(dict.fromkeys([*rules.layouts, *current.layouts]))))
