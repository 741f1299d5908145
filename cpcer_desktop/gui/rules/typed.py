"""Rules that were typed for one piece of work, and would go with it."""

from dataclasses import replace
from operator import attrgetter

from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.state.preferences import PreferenceStore
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.i18n import tr
from cpcer_desktop.work.base import Work
from cpcer_desktop.work.rules import Rules

_typed_parts = attrgetter("terms", "layouts", "threshold", "settings.equivalents", "settings.fillers")


def has_more_than(rules: Rules, *kept: Rules) -> bool:
    """Whether anything typed into `rules` is in none of the others."""
    parts = zip(*map(_typed_parts, (rules, *kept)), strict=True)
    return any(own and own not in others for own, *others in parts)


def with_words_of(rules: Rules, saved: Rules) -> Rules:
    """Replace the parts of `rules` that may quote a transcript with those of the `saved` rules."""
    settings = replace(rules.settings, equivalents=saved.settings.equivalents)
    rules = replace(rules, settings=settings, terms=saved.terms, layouts=saved.layouts, name=saved.name)
    return rules.marked_against(saved)


def has_other_words(rules: Rules, other: Rules) -> bool:
    """Return whether the two differ in the words that change a result: terms and equivalents."""
    return (rules.terms, rules.settings.equivalents) != (other.terms, other.settings.equivalents)


def may_drop_rules(parent: QWidget, preferences: PreferenceStore, work: Work) -> bool:
    from cpcer_desktop.gui.rules.named import keep_rules

    question = tr("The terms or other scoring rules that you typed are not saved. Save them under a name?")
    answer, folder = dialogs.ask(parent, question, tr("Save to the list…"), tr("Don’t save")), preferences.rules_folder
    if answer == 0 and folder and (name := keep_rules(parent, folder, work.shared.rules)):
        work.set_rules(replace(work.shared.rules, name=name))
        return True
    return answer == 1
