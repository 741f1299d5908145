"""Judging errors from the keyboard, and the score that follows."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from cpcer_desktop.project.options import OPTIONS
from tests.gui.driving import (
    click_cell,
    compose,
    paste,
    press,
)
from tests.gui.reviewing import (
    CALL,
    CONTROL,
    SHIFT,
    TURN,
    WRONG_TURN,
    hit,
    listed,
    progress,
    reviewed,
    set_option,
    type_keys,
)
from tests.helpers import HYP, REF


@pytest.mark.parametrize(
    ("key", "name", "rates"),
    [
        ("1", "Real error", ["11.11%", "6.67%"]),
        ("2", "Ref. wrong", ["6.82%", "2.27%"]),
        ("3", "Acceptable", ["6.67%", "2.22%"]),
        ("4", "Inaudible", ["7.89%", "2.63%"]),
        ("5", "On hold", ["11.11%", "6.67%"]),
    ],
)
def test_a_key_gives_a_verdict_and_the_score_follows(begin, review, figures, key, name, rates):
    begin()
    hit(Qt.Key.Key_End, CONTROL)
    type_keys(key)
    assert (listed(review, "verdict"), review.current.reference) == (["", "", name], "네")
    assert figures()[:2] == ["11.11%", "6.67%"]
    assert reviewed(review) == rates


def test_each_error_takes_one_key_and_undo_goes_back_to_it(window, begin, review, figures):
    begin()
    type_keys("333")
    figures()
    assert (reviewed(review), progress(review)) == (["0.00%", "0.00%"], "Judged 3 / 3")
    for words in ("확정되었습니다", "예산입니다", "네"):
        hit(Qt.Key.Key_Z, CONTROL)
        assert review.current.reference == words
    figures()
    assert (reviewed(review), progress(review)) == (["", ""], "Judged 0 / 3")
    hit(Qt.Key.Key_Y, CONTROL)
    assert listed(review, "verdict") == ["Acceptable", "", ""]
    type_keys("0")
    assert window.pair.project.decisions == {}


def test_the_keys_work_with_a_korean_input_method(begin, review):
    begin()
    table = review.errors.table
    compose(table, "", "1")
    type_keys("３ㅜ")
    assert (listed(review, "verdict"), review.verdicts.note.hasFocus()) == (["Real error", "Acceptable", "✎"], True)


def test_a_held_key_judges_one_error(begin, review):
    begin()
    for repeats in (False, True, True):
        event = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_1, Qt.KeyboardModifier.NoModifier, "1", repeats)
        QApplication.sendEvent(review.errors.table, event)
    assert progress(review) == "Judged 1 / 3"


def test_a_note_stays_with_its_error(window, begin, review):
    begin()
    type_keys("a12 <b>")
    hit(Qt.Key.Key_Return)
    type_keys("5later")
    click_cell(review.errors.table, 2)
    notes = [window.pair.project.decision(error.id).note for error in review.errors.all_errors]
    assert (notes, listed(review, "verdict")) == (["a12 <b>", "later", ""], ["On hold ✎", "✎", ""])
    assert review.verdicts.note.text() == ""


def test_one_verdict_goes_to_all_equal_errors_and_is_undone_at_once(begin, review):
    begin(*CALL)
    assert not review.verdicts.in_file.isVisible()
    type_keys("1")
    hit(Qt.Key.Key_A, CONTROL | SHIFT)
    assert review.verdicts.in_file.text() == "All 2 equal errors (Ctrl+Shift+A)"
    type_keys("3")
    assert listed(review, "verdict") == ["Real error", "Acceptable", "", "Acceptable"]
    hit(Qt.Key.Key_Z, CONTROL)
    assert listed(review, "verdict") == ["Real error", "", "", ""]


def test_a_wrongly_given_turn_takes_one_key_and_its_missing_words_their_own(begin, review):
    begin(TURN, WRONG_TURN)
    assert [error.kind for error in review.errors.all_errors] == ["speaker", "text", "speaker", "text", "speaker"]
    assert review.verdicts.in_file.text() == "All 3 parts of this turn (Ctrl+Shift+A)"
    type_keys("13")
    assert listed(review, "verdict") == ["Real error", "Acceptable", "Real error", "", "Real error"]
    assert review.current.reference == "재무팀과"
    for _ in range(2):
        hit(Qt.Key.Key_Z, CONTROL)
    hit(Qt.Key.Key_A, CONTROL | SHIFT)
    type_keys("135")
    assert listed(review, "verdict") == ["Real error", "Acceptable", "On hold", "", ""]


def test_no_verdicts_are_counted_before_there_is_a_list(window, begin, review):
    window.pair.view.show_review()
    assert review.isVisible()
    assert not review.score_line.judged.isVisible()
    begin()
    assert review.score_line.judged.isVisible()


def test_a_verdict_is_kept_aside_while_its_error_is_gone(window, begin, review, figures):
    begin()
    type_keys("113")
    paste(window, "화자1: 앞에 붙인 말\n" + REF, "speaker_1: 앞에 붙인 말\n" + HYP.replace("예상", "예산"))
    figures()
    assert (listed(review, "verdict"), progress(review)) == (
        ["Real error", "Acceptable"],
        "Judged 2 / 2 · 1 kept aside",
    )
    paste(window, REF, HYP)
    figures()
    assert (listed(review, "verdict")[1], progress(review)) == ("Real error", "Judged 3 / 3")


def test_a_difference_becomes_an_equivalent(window, begin, review, figures):
    begin(*CALL)
    hit(Qt.Key.Key_Down)
    hit(Qt.Key.Key_G, CONTROL)
    figures()
    assert window.pair.project.rules.settings.equivalents == (("확인되었습니다", "확인됐습니다"),)
    assert (listed(review, "reference"), review.current.reference) == (["3,500만", "갱신형"], "갱신형")


def test_a_frequent_error_becomes_an_equivalent(window, figures):
    paste(window, *CALL)
    before, findings = figures()[0], window.pair.result.breakdown
    findings.show_page(findings.frequent)
    click_cell(findings.frequent.table, 0)
    press(findings, "Add to equivalents")
    assert (before, figures()[0]) == ("15.22%", "6.82%")


def test_the_limit_is_decided_on_the_reviewed_score(window, begin, review, figures):
    set_option(window, "threshold", OPTIONS["threshold"].parse("7"))
    begin()
    assert review.score_line.limit.property("tone") == "error"
    type_keys("113")
    figures()
    assert review.score_line.limit.property("tone") == "good"
