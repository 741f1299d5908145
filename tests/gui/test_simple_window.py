"""The window stays simple: few controls, short menus, a short rules dialog, and one meaning for each colour."""

import re
from itertools import combinations

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QPlainTextEdit, QScrollArea

from cpcer_desktop import Settings
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.rules.list_option_dialog import ListOptionDialog
from cpcer_desktop.gui.rules.rules_dialog import RulesDialog
from cpcer_desktop.gui.widgets.theme import DARK, GUI_FOLDER, LIGHT
from cpcer_desktop.review.aligned_text import FORGIVEN, WRONG_SPEAKER
from cpcer_desktop.scoring.alignment import DELETION, INSERTION, SUBSTITUTION
from tests.gui.driving import dialog_of, paste, press, trigger
from tests.helpers import HYP, REF


def menu_items(menu):
    """Returns every line of a menu and of its submenus, their titles included."""
    menu.aboutToShow.emit()
    items = []
    for action in menu.actions():
        if action.isVisible() and not action.isSeparator():
            items += [action.text(), *(menu_items(action.menu()) if action.menu() else ())]
    menu.aboutToHide.emit()
    return items


def menu_bar_items(window):
    return [item for title in window.menuBar().actions() if title.isVisible() for item in menu_items(title.menu())]


def test_the_empty_screen_has_at_most_20_controls(window, tmp_path):
    for number in range(9):
        window.preferences.remember_work_file(tmp_path / f"{number}.cpcer")
    trigger(window, "New work")
    kinds = QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit
    controls = [widget for kind in kinds for widget in window.findChildren(kind) if widget.isVisible()]
    assert [link.text() for link in window.recent_files.links if link in controls] == list("87654")
    assert len(controls) + window.workspace.tabs.count() <= 20


def test_each_tab_and_mode_has_at_most_35_menu_items(window, figures, settled):
    items = {"empty": menu_bar_items(window)}
    paste(window, REF, HYP)
    figures()
    items["input"] = menu_bar_items(window)
    press(window, "Review")
    items["review"] = menu_bar_items(window)
    window.pair.project.set_metadata(reference_name="A", hypothesis_name="B")
    items["settling"] = menu_bar_items(window)
    for name, tab in (("batch", window.delivery), ("compare", window.compare)):
        window.workspace.show_tab(tab)
        press(window, "Load example")
        settled(tab)
        items[name] = menu_bar_items(window)
    assert {name: len(listed) for name, listed in items.items() if len(listed) > 35} == {}
    assert [name for name, listed in items.items() if len(set(listed)) != len(listed)] == []
    assert [name for name, listed in items.items() if "Correct this error…" in listed] == ["review", "settling"]
    assert [name for name, listed in items.items() if "Export" not in listed] == ["empty"]
    assert "Back two seconds" in set(menu_items(window.pair.view.playback.bar.menu)) - set(items["review"])


def test_proofreading_lists_only_its_own_commands(window, until):
    paste(window, "", HYP)
    window.pair.view.begin_proofreading()
    until(lambda: window.pair.view.is_proofreading and not window.pair.is_busy)
    items = menu_bar_items(window)
    assert len(items) <= 35
    assert {"Corrected transcript…", "Corrected reference…", "Correct this error…"} & {*items} == {
        "Corrected transcript…"
    }


def test_keys_work_without_a_menu_item(window, figures):
    paste(window, REF, HYP)
    figures()
    assert "Switch between input and review" not in menu_bar_items(window)
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    assert window.pair.view.is_reviewing


def test_the_rules_open_with_five_things_and_name_the_folded_ones_in_force(window):
    press(window, "Rules…")
    dialog = dialog_of(window, RulesDialog)
    shown = [key for key, field in dialog.fields.items() if field.isVisible()]
    assert shown == ["unit", "normalization", "drop_fillers", "fillers", "threshold", "guideline"]
    assert (dialog.width() <= 910, dialog.height() <= 440, dialog.folded_summary.text()) == (True, True, "")
    QApplication.processEvents()
    assert dialog.findChild(QScrollArea).verticalScrollBar().maximum() == 0
    press(dialog, "Show all rules")
    press(dialog, "Ignore spacing")
    press(dialog, "Show the main rules only")
    assert dialog.folded_summary.text() == "Also in force: Ignore spacing"
    dialog.reject()
    window.services.edit_rules("terms")
    assert dialog_of(window, RulesDialog).fields["terms"].isVisible()


def test_the_filler_list_is_beside_its_checkbox(window):
    press(window.rules_bar, "List…")
    editor = dialog_of(window, ListOptionDialog)
    editor.editor.setPlainText("um")
    press(editor, "Apply")
    press(window, "Rules…")
    words = dialog_of(window, RulesDialog).fields["fillers"].words
    QTest.keyClick(words, Qt.Key.Key_End)
    QTest.keyClicks(words, ", uh ")
    assert (words.text(), window.pair.project.rules.settings.fillers) == ("um, uh ", ("um", "uh"))


def test_an_edited_filler_list_takes_effect_at_once(window):
    def apply(text):
        press(window.rules_bar, "List…")
        editor = dialog_of(window, ListOptionDialog)
        editor.editor.insertPlainText(text)
        press(editor, "Apply")
        return window.pair.project.rules.settings.drop_fillers

    assert (apply(""), apply("뭐랄까 ")) == (False, True)
    window.pair.project.history.undo()
    assert window.pair.project.rules.settings == Settings()


def test_the_rules_in_the_footer_give_way_to_a_long_message(small_laptop, until):
    footer = small_laptop.footer
    message = "Saved."
    footer.message.show_message(message)
    assert footer.rules.isVisible()
    while footer.rules.isVisible() and len(message) < 1000:
        footer.message.show_message(message := message + " More.")
    until(lambda: footer.message.width() >= footer.message.sizeHint().width())
    footer.message.findChild(QTimer).start(0)
    until(footer.rules.isVisible)


def test_a_saved_work_file_is_offered_on_the_empty_screen(window, figures, user, tmp_path):
    assert not window.recent_files.isVisible()
    paste(window, REF, HYP)
    expected = figures()
    user.paths = [path := tmp_path / "상담.cpcer"]
    trigger(window, "Save the work as…")
    assert not window.recent_files.isVisible()
    assert PreferenceStore(tmp_path / "config" / "settings.json").value.recent_files == (str(path),)
    trigger(window, "New work")
    press(window, "상담")
    assert (figures(), window.workspace.keeper.path) == (expected, path)
    trigger(window, "New work")
    path.unlink()
    press(window, "상담")
    assert ("상담.cpcer" in user.warnings[0], path.exists()) == (True, False)
    trigger(window.recent_files.links[0], "Remove from the list")
    assert not window.recent_files.isVisible()
    assert PreferenceStore(tmp_path / "config" / "settings.json").value.recent_files == ()


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_each_meaning_has_its_own_hue_and_speakers_have_none(theme):
    edits = [theme.highlights[kind][0] for kind in (SUBSTITUTION, INSERTION, WRONG_SPEAKER)]
    meanings = [QColor(ink) for ink in (theme.error, theme.warning, theme.good, theme.accent, *edits)]
    assert min(abs(one.hue() - other.hue()) for one, other in combinations(meanings, 2)) >= 18
    assert (theme.highlights[DELETION][0], theme.highlights[FORGIVEN][0]) == (theme.error, theme.good)

    def chroma(colour):
        return colour.saturationF() * colour.valueF()

    assert max(chroma(QColor(ink)) for ink in theme.speakers) < min(map(chroma, meanings))


def test_reports_colour_edits_as_the_window_does():
    sheet = (GUI_FOLDER.parent / "reports" / "templates" / "report.css").read_text("utf-8")
    found = re.findall(r"^\.(\w) \{ background: (#\w+); color: (#\w+)", sheet, re.MULTILINE)
    assert {kind: (ink, fill) for kind, fill, ink in found} == LIGHT.highlights
