"""Letters never run a command, and the syllable that is being composed is neither lost nor doubled."""

import string
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodQueryEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.driving import click_cell, compose, paste, press
from tests.gui.reviewing import CALL, CONTROL, SHIFT, focused, hit, listed, texts, type_keys
from tests.helpers import HYP, REF


class InputMethod:
    """A stand-in for a platform's input method, which delivers its syllable only in the named call."""

    def __init__(self, delivers_in):
        self.delivers_in, self.syllable = delivers_in, ""

    def type(self, *syllables):
        for syllable in syllables:
            self._deliver()
            self.syllable = syllable
            compose(focused(), syllable)

    def commit(self):
        if self.delivers_in == "commit":
            self._deliver()

    def reset(self):
        if self.delivers_in == "reset":
            self._deliver()
        self.syllable = ""

    def _deliver(self):
        syllable, self.syllable = self.syllable, ""
        if syllable:
            compose(focused(), "", syllable)


@pytest.fixture(params=["reset", "commit", None], ids=["Windows", "IBus and macOS", "discarding"])
def input_method(request, monkeypatch):
    method = InputMethod(request.param)
    application = SimpleNamespace(inputMethod=lambda: method)
    monkeypatch.setattr("cpcer_desktop.gui.widgets.composition.QGuiApplication", application)
    return method


def notes(window):
    return [window.pair.project.decision(error.id).note for error in window.pair.review.errors.all_errors]


@pytest.mark.parametrize("typed", [*"etTamnu", "ㄷㅏㅅㅣ", "다시 1번", string.ascii_letters])
def test_letters_in_the_list_only_write_a_note(window, begin, review, figures, typed):
    begin(*CALL)
    before, rules = figures(), window.pair.project.rules
    type_keys(typed)
    assert (figures(), window.pair.project.rules, texts(window.pair.view)) == (before, rules, list(CALL))
    assert (notes(window), listed(review, "verdict")) == ([typed, "", "", ""], ["✎", "", "", ""])


@pytest.mark.parametrize("part", ["list", "alignment"])
def test_an_input_method_starts_a_note_with_a_whole_syllable(window, begin, review, figures, part):
    begin(*CALL)
    before, widget = figures(), review.errors.table if part == "list" else review.view
    hit(Qt.Key.Key_Down)
    widget.setFocus()
    QApplication.sendEvent(widget, query := QInputMethodQueryEvent(Qt.InputMethodQuery.ImEnabled))
    assert query.value(Qt.InputMethodQuery.ImEnabled)
    for preedit, commit in ("ㄷ", ""), ("다", ""), ("닷", ""), ("", "다"), ("시", ""):
        compose(focused(), preedit, commit)
        hit(Qt.Key.Key_Shift)
        assert widget.hasFocus()  # Moving the focus would end the syllable after its first letter.
    compose(focused(), "", "시")
    type_keys(" 1번")
    hit(Qt.Key.Key_Return)
    assert (figures(), notes(window), listed(review, "verdict")[1]) == (before, ["", "다시 1번", "", ""], "✎")
    type_keys("3")
    assert listed(review, "verdict")[1] == "Acceptable ✎"


def test_typing_adds_to_a_note_and_its_key_edits_it(window, begin):
    begin()
    for word in ("다시", "듣기"):
        type_keys(word)
        hit(Qt.Key.Key_Return)
    hit(Qt.Key.Key_N, CONTROL | SHIFT)
    type_keys("2")
    assert notes(window)[0] == "다시 듣기2"


def test_the_review_commands_do_nothing_in_the_input_view(window, begin, figures):
    begin()
    press(window, "Input")
    for key in (Qt.Key.Key_T, Qt.Key.Key_G):
        hit(key, CONTROL)
    figures()
    assert (texts(window.pair.view), window.pair.project.rules.settings.equivalents) == ([REF, HYP], ())


def test_a_letter_does_not_choose_from_a_closed_list(window):
    before, choice = window.pair.project.rules, window.rules_bar.fields["normalization"].control
    for index in range(choice.count()):
        if index != choice.currentIndex():
            QTest.keyClicks(choice, choice.itemText(index)[0])
            assert window.pair.project.rules == before
    QTest.keyClick(choice, Qt.Key.Key_Down)
    assert window.pair.project.rules != before


def test_a_correction_has_its_last_syllable_once(window, begin, figures, input_method):
    begin("안녕하세요 고객님", "안녕하세요 고갱")
    hit(Qt.Key.Key_F2)
    input_method.type(*"고객님")
    press(window, "Correct it")
    figures()
    assert (texts(window.pair.view)[1], input_method.syllable) == ("안녕하세요 고객님", "")


@pytest.mark.parametrize("leave", ["verdict", "row", "view"])
def test_a_note_keeps_its_last_syllable(window, begin, review, input_method, leave):
    begin()
    input_method.type(*"다시")
    if leave == "row":
        click_cell(review.errors.table, 2)
    else:
        press(window, "3  Acceptable" if leave == "verdict" else "Input")
    assert (notes(window), input_method.syllable) == (["다시", "", ""], "")


def test_any_button_sees_the_last_syllable(window, figures, input_method):
    paste(window, REF, HYP)
    pane = window.pair.panes["hyp"]
    pane.begin_finding(replaces=False)
    input_method.type(*"예상")
    press(pane, "Next")
    assert (pane.find_bar.words.text(), pane.editor.selected_text()) == ("예상", "예상")


def test_a_syllable_in_an_editor_is_not_doubled(window, input_method):
    input_method.type(*"고객님")
    press(window, "Review")
    assert (window.pair.project.ref.text, window.pair.panes["ref"].editor.toPlainText()) == ("고객님", "고객님")
