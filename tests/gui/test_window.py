import json
import re

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QListWidget,
    QTabBar,
    QWidget,
)

from cpcer_desktop.gui.shell.appearance import AppearanceDialog
from cpcer_desktop.gui.shell.help_dialogs import HelpDialog, ShortcutsDialog, help_sections
from cpcer_desktop.gui.shell.startup import ExceptionReporter
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.banner import Problem, Remedy
from cpcer_desktop.gui.widgets.controls import ElidedLabel
from cpcer_desktop.gui.widgets.dialogs import ask_choice
from cpcer_desktop.gui.widgets.theme import DARK, colours
from tests.gui.driving import EXAMPLE_FIGURES, cells, choose, dialog_of, paste, press, trigger
from tests.helpers import HYP, REF


def test_language_theme_and_size_change_without_losing_anything(window, figures):
    paste(window, REF, HYP)
    figures()
    editor = window.pair.panes["ref"].editor
    size = editor.font().pixelSize()
    trigger(window, "Text size, theme, 언어 / Language…")
    dialog = dialog_of(window, AppearanceDialog)
    for choice, key in ((dialog.theme, "dark"), (dialog.text_size, "110"), (dialog.language, "ko")):
        choose(choice, key)
    assert (figures(), editor.text(), window.pair.project.history.can_undo) == (EXAMPLE_FIGURES, REF, True)
    assert (colours(), editor.font().pixelSize() > size) == (DARK, True)
    assert window.pair.panes["ref"].status.text() == "TXT · 발화 4 · 화자 2 · 45글자 · 시간순"
    texts = {widget.text() for kind in (QLabel, QAbstractButton) for widget in window.findChildren(kind)}
    assert [
        text for text in texts if text.isascii() and text.replace(" ", "").isalpha() and text not in ("CER", "cpCER")
    ] == []


def test_the_speaker_table_follows_the_language(window, figures):
    def wording():
        return [column.title for column in table.rows.columns] + [table.errors_text(row) for row in range(3)]

    paste(window, REF, HYP)
    figures()
    table = window.pair.result.breakdown.pairs
    assert wording()[0] == "Ref ↔ Hyp"
    assert "산→상 Substitution 1" in " ".join(wording())
    window.preferences.change(language="ko")
    assert wording()[0] == "정답 ↔ 인식"
    assert re.findall("[A-Za-z]+", " ".join(wording())) == []


@pytest.mark.parametrize("language", ["ko", "en"])
def test_the_window_fits_1366_by_768_at_125_percent(window, figures, settled, language):
    window.preferences.change(language=language)
    paste(window, REF + "3", HYP + "4")
    figures()
    window.workspace.show_tab(window.delivery)
    window.workspace.load_example()
    settled(window.delivery)
    window.workspace.show_tab(window.pair)
    least = window.minimumSizeHint()
    assert least.width() <= 1366 / 1.25
    assert least.height() <= 768 / 1.25 - 60  # less the title bar and the task bar


def test_everything_that_takes_the_focus_has_a_name(window, figures):
    press(window, "Load example")
    figures()
    press(window, "Review")
    window.pair.panes["ref"].banner.show_problems([Problem("…", remedies=[Remedy("Mend", print)])] * 2)

    def name(widget):
        return widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())

    reachable = [
        widget
        for widget in window.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
    ]
    reachable = [widget for widget in reachable if widget.window() is window and not widget.isHidden()]
    assert len(reachable) > 40
    assert [type(widget).__name__ for widget in reachable if not name(widget)] == []


def test_users_text_stays_text(window, figures):
    marked_up = json.dumps([{"speaker": "<b>A</b>", "text": "<img src=x>"}])
    paste(window, marked_up, marked_up)
    figures()
    pairs = window.pair.result.breakdown.pairs
    assert cells(pairs, 0)[0] == ["<b>A</b> ↔ <b>A</b>"]
    assert "&lt;b&gt;A" in pairs.model().index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_the_menus_and_their_keys_are_the_current_tabs(window):
    for tab in (window.pair, window.delivery, window.compare):
        window.workspace.show_tab(tab)
        actions = [
            action for action in {*window.actions(), *window.menuBar().findChildren(QAction)} if action.isVisible()
        ]
        keys = [key.toString() for action in actions for key in action.shortcuts()]
        assert len(keys) == len(set(keys))
        assert {action.text() for action in actions} >= {str(command.text) for command in tab.commands() if command.run}
        assert ("Check a sample…" in [action.text() for action in actions]) == (tab is window.delivery)


@pytest.mark.parametrize("language", ["ko", "en"])
def test_the_key_sheet_has_every_declared_key_on_one_page(each_font, window, language):
    trigger(window, "Keyboard shortcuts")
    sheet = dialog_of(window, ShortcutsDialog)
    window.preferences.change(language=language)
    commands = [command for tab in window.workspace.keepers for command in tab.commands() if command.keys]
    assert [command for command in commands if str(command.text).rstrip("…") not in sheet.page.toPlainText()] == []
    assert {"Ctrl+Enter", "Ctrl+Shift+Enter"} <= {*sheet.page.toPlainText().split()}
    sheet.resize(1040, 554)
    QApplication.processEvents()
    assert sheet.page.verticalScrollBar().maximum() == 0


def test_qts_own_texts_follow_the_language(window):
    window.preferences.change(language="ko")
    chooser = QFileDialog(window, options=QFileDialog.Option.DontUseNativeDialog)

    def open_and_cancel(folder):
        QTimer.singleShot(0, chooser.reject)
        return [""] * chooser.exec()

    dialogs._run_chooser(open_and_cancel)
    assert [label.text() for label in chooser.findChildren(QLabel) if label.text().isascii()] == []


def test_f1_opens_the_help(window):
    QTest.keyClick(window.pair.panes["ref"].editor, Qt.Key.Key_F1)
    dialog = dialog_of(window, HelpDialog)
    dialog.titles.setCurrentRow(2)
    assert "11.11%" in dialog.page.toPlainText()
    window.preferences.change(language="ko")
    assert dialog.titles.count() == len(help_sections("en"))
    for number in range(dialog.titles.count()):
        dialog.titles.setCurrentRow(number)
        assert not {"**", "{f"} & {
            dialog.page.toPlainText()[at : at + 2] for at in range(len(dialog.page.toPlainText()))
        }


def test_a_fault_is_shown_without_transcript_text(window, until):
    paste(window, "비밀", "")
    reporter = ExceptionReporter(window)
    try:
        raise KeyError(window.pair.panes["ref"].editor.text())
    except KeyError as error:
        reporter.catch(error)
    box = until(lambda: reporter.box)
    assert "KeyError\ngui/test_window.py" in box.detailedText()
    assert "비밀" not in box.detailedText() + box.text()
    box.close()
    assert window.pair.panes["ref"].editor.text() == "비밀"


def test_no_control_is_cut_on_a_small_laptop_as_the_language_changes(small_laptop, figures, settled, until):
    def cut_controls():
        kinds = QAbstractButton, QComboBox, QTabBar, QLabel
        shown = (widget for kind in kinds for widget in window.findChildren(kind) if widget.isVisible())
        whole = (widget for widget in shown if not isinstance(widget, ElidedLabel) and not widget.hasHeightForWidth())
        return [widget for widget in whole if widget.width() < min(widget.sizeHint().width(), widget.maximumWidth())]

    def switch_languages():
        for language in ("ko", "en"):
            window.preferences.change(language=language)
            until(lambda: not cut_controls())
            assert window.width() == 1093

    window = small_laptop
    switch_languages()
    window.workspace.load_example()
    figures()
    switch_languages()
    window.pair.view.show_review()
    switch_languages()
    for tab in (window.delivery, window.compare):
        window.workspace.show_tab(tab)
        window.workspace.load_example()
        settled(tab)
        switch_languages()


def test_the_rows_of_a_choice_do_not_overlap(window):
    def look():
        listed = QApplication.activeModalWidget().findChild(QListWidget)
        rects.extend(listed.visualItemRect(listed.item(number)) for number in range(2))
        listed.window().accept()

    rects = []
    QTimer.singleShot(0, look)
    assert ask_choice(window, "?", ["작업자", "분야"]) == "작업자"
    assert rects[0].bottom() < rects[1].top()


@pytest.mark.parametrize("language", ["ko", "en"])
def test_no_button_of_a_pane_is_cut_at_150_percent(each_font, window, figures, until, language):
    window.preferences.change(language=language)
    QApplication.processEvents()
    window.resize(910, 470)
    paste(window, REF, HYP)
    figures()
    for pane in window.pair.panes.values():
        shown = [button for button in pane.findChildren(QAbstractButton) if button.isVisible()]
        assert pane.no_speakers in shown
        until(
            lambda shown=shown: all(
                button.width() >= min(button.sizeHint().width(), button.maximumWidth()) for button in shown
            )
        )
    assert window.width() == 910
