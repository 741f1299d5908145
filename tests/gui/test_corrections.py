"""Correcting a pair's texts from the review, and handing them over."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu

from cpcer_desktop.gui.pair.side_edits import RenameSpeakerDialog, SideNamesDialog
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.reports.statements import acceptance_statement
from tests.gui.driving import (
    choose,
    compose,
    dialog_of,
    drop,
    paste,
    press,
    trigger,
)
from tests.gui.reviewing import CONTROL, SHIFT, TURN, WRONG_TURN, hit, listed, open_files, progress, texts, type_keys
from tests.helpers import HYP, REF, REF_FILE, write_files


def test_a_wrongly_given_turn_is_given_back_whole(window, begin, review, figures):
    begin(TURN, WRONG_TURN)
    hit(Qt.Key.Key_T, CONTROL)
    figures()
    assert texts(window.pair.view)[1] == WRONG_TURN.replace("나: 이번", "가: 이번")


@pytest.mark.parametrize("modifiers", [CONTROL, CONTROL | SHIFT])
def test_a_turns_verdict_outlasts_the_correction_of_a_word_in_it(window, begin, review, figures, modifiers):
    given = (
        TURN.replace("지난주에", "지난주말쯤에"),
        TURN.replace("가: 이번 분기 예산은 지난주에", "나: 이번 분기 예산은") + " 네",
    )
    begin(*given)
    type_keys("둘째 화자")
    hit(Qt.Key.Key_Return)
    type_keys("3")
    before = listed(review, "verdict")
    assert before == ["Acceptable ✎", "", "Acceptable", ""]
    hit(Qt.Key.Key_T, modifiers)
    figures()
    assert (listed(review, "verdict"), progress(review)) == (["Acceptable ✎", ""], "Judged 1 / 2")
    assert review.current.hypothesis == "네"
    hit(Qt.Key.Key_Z, CONTROL)
    figures()
    assert (texts(window.pair.view), listed(review, "verdict")) == (list(given), before)


@pytest.mark.parametrize("judges_more", [False, True])
def test_a_verdict_on_one_part_does_not_spread_when_the_parts_join(begin, review, figures, judges_more):
    begin(TURN, TURN.replace("가: 이번 분기 예산은 지난주에", "나: 이번 분기 예산은"))
    hit(Qt.Key.Key_A, CONTROL | SHIFT)
    type_keys("3")
    if judges_more:
        type_keys("1")
        hit(Qt.Key.Key_J, CONTROL)
        type_keys("1")
    review.errors.go_to(review.errors.all_errors[1])
    hit(Qt.Key.Key_T, CONTROL)
    figures()
    assert listed(review, "verdict") == [""]


def test_a_score_says_that_its_file_was_corrected(window, review, figures, tmp_path):
    open_files(window, REF_FILE, write_files(tmp_path, {"h.txt": HYP}) / "h.txt")
    figures()
    press(window, "Review")
    for undoes, remarks in ((False, ["Scored after edits to “Hypothesis”."]), (True, [])):
        hit(Qt.Key.Key_Z, CONTROL) if undoes else hit(Qt.Key.Key_T, CONTROL)
        figures()
        assert review.score_line.scope.text() == "".join(remarks)
        assert acceptance_statement(window.pair.project.totals())[1] == remarks


def test_correcting_begins_from_the_input_page_and_follows_the_language(window, review, figures):
    paste(window, REF, HYP)
    figures()
    hit(Qt.Key.Key_F8)
    hit(Qt.Key.Key_F8)
    hit(Qt.Key.Key_F2)
    assert (review.correction_form.isVisible(), review.correction_form.words["hyp"].text()) == (True, "예상입니다")
    window.preferences.change(language="ko")
    assert [field.text() for field in review.correction_form.names.values()] == ["정답", "인식 결과"]


def as_json(text):
    turns = (line.split("] ")[1].split(": ") for line in text.splitlines())
    return json.dumps([{"speaker": speaker, "text": words, "confidence": 0.9} for speaker, words in turns])


@pytest.mark.parametrize("hypothesis", [HYP, as_json(HYP)])
def test_one_key_takes_the_other_sides_words_in_any_format(window, begin, figures, hypothesis):
    begin(REF, hypothesis)
    for _ in range(3):
        hit(Qt.Key.Key_T, CONTROL)
    assert figures()[:2] == ["0.00%", "0.00%"]
    for _ in range(3):
        hit(Qt.Key.Key_Z, CONTROL)
    assert texts(window.pair.view) == [REF, hypothesis]
    figures()
    hit(Qt.Key.Key_End, CONTROL)
    hit(Qt.Key.Key_T, CONTROL | SHIFT)
    figures()
    assert texts(window.pair.view) == [REF.replace("되었", "됐"), hypothesis]


def test_an_error_is_corrected_in_place(window, begin, review, figures):
    begin()
    hit(Qt.Key.Key_F2)
    choose(review.correction_form.speakers["hyp"], "speaker_0")
    hit(Qt.Key.Key_Return)
    assert figures() == ["6.67%", "6.67%", "0.00%p"]
    hit(Qt.Key.Key_F2)
    type_keys("결산입니다")
    hit(Qt.Key.Key_Up)
    type_keys("결산입니다")
    hit(Qt.Key.Key_Return)
    figures()
    assert all("안건은 결산입니다\n" in text for text in texts(window.pair.view))
    assert (review.current.reference, review.errors.table.hasFocus()) == ("확정되었습니다", True)


def test_a_locked_side_cannot_be_changed(window, begin, figures, tmp_path):
    begin()
    pane = window.pair.panes["hyp"]
    trigger(pane, "Lock against edits")
    hit(Qt.Key.Key_T, CONTROL)
    QTest.keyClicks(pane.editor, "x")
    compose(pane.editor, "가")
    drop(pane, REF_FILE)
    pane.editing.replace_all("예상", "예산")
    figures()
    assert (window.pair.project.hyp.text, pane.editor.text(), pane.name.text()) == (HYP, HYP, "Locked")


def test_replacing_all_spares_the_labels_and_is_one_step(window, figures):
    paste(window, "", text := "민수: 민수 씨 민수 씨\n영희: 네\n민수: 끝")
    pane = window.pair.panes["hyp"]
    pane.editor.setFocus()
    hit(Qt.Key.Key_H, CONTROL)
    type_keys("민수")
    pane.find_bar.new_words.setText("철수")
    press(pane, "Replace all")
    figures()
    assert pane.editor.text() == "민수: 철수 씨 철수 씨\n영희: 네\n민수: 끝"
    press(pane.find_bar, "Close")
    hit(Qt.Key.Key_Z, CONTROL)
    assert pane.editor.text() == text


def test_replacing_all_offers_plain_text_where_the_format_cannot_hold_it(window, figures, user):
    paste(window, "", text := "가: 하나 둘\n셋 넷\n나: 셋")
    pane = window.pair.panes["hyp"]
    for answer, expected in ((None, text), (0, "가: 하나 둘 가: 넷\n나: 가:\n")):
        user.answers = [answer]
        pane.editing.replace_all("셋", "가:")
        figures()
        assert ("as plain text?" in user.questions[-1], pane.editor.text()) == (True, expected)


def test_new_work_forgets_the_names_of_the_sides(window, begin, user):
    begin()
    window.pair.project.set_metadata(reference_name="갑", hypothesis_name="을")
    window.pair.set_project(Pair())
    begin()
    window.pair.result.alignment.view.select_all()
    window.pair.result.alignment.view.copy()
    assert QApplication.clipboard().text().splitlines()[1].startswith("Reference: ")


def test_a_speaker_is_merged_into_another(window, figures):
    paste(window, "A: 하나\nB: 둘\nA: 셋", "A: 하나\nB: 둘\nC: 셋")
    assert figures()[0] == "50.00%"
    trigger(window.pair.panes["hyp"], "Rename or merge a speaker…")
    dialog = dialog_of(window, RenameSpeakerDialog)
    choose(dialog.old, "C")
    dialog.new.setCurrentText("A")
    press(dialog, "Apply")
    assert (figures()[0], texts(window.pair.view)[1]) == ("0.00%", "A: 하나\nB: 둘\nA: 셋")


def test_two_transcribers_are_settled_into_one_transcript(window, begin, review, figures, user, tmp_path):
    begin()
    trigger(window.pair.panes["ref"], "Name the two sides…")
    dialog = dialog_of(window, SideNamesDialog)
    for each_name, name in zip(dialog.names.values(), ("전사자 A", "전사자 B"), strict=True):
        each_name.setText(name)
    press(dialog, "Apply")
    assert [column.title for column in review.errors.table.rows.columns[2:4]] == ["전사자 A", "전사자 B"]
    assert window.pair.result.breakdown.pairs.rows.columns[0].title == "전사자 A ↔ 전사자 B"
    assert review.verdicts.buttons["reference"].text() == "2  전사자 B is right"
    assert "F2 Type the words" in str(window.pair.hints())
    QTest.keyClicks(review.errors.table, "12")
    assert listed(review, "verdict") == ["✓ 전사자 A", "✓ 전사자 B", ""]
    for menu in window.menuBar().findChildren(QMenu):
        menu.aboutToShow.emit()
    items = {action.text() for action in window.menuBar().findChildren(QAction)}
    assert {"“전사자 A” as corrected…", "“전사자 B” as corrected…"} <= items
    user.paths, user.answers = [tmp_path / "final.txt"], [0]
    trigger(window.menuBar(), "Final transcript of both…")
    figures()
    assert "They follow “전사자 A”" in user.questions[0]
    assert (tmp_path / "final.txt").read_text(encoding="utf-8") == REF.replace("예산입니다", "예상입니다")


def test_a_corrected_transcript_changes_only_what_was_wrong(window, review, figures, user, tmp_path):
    delivered = HYP.replace("\n", "\r\n").replace("오늘 ", "오늘\u3000").encode("cp949")
    open_files(window, REF_FILE, file := write_files(tmp_path, {"h.txt": delivered}) / "h.txt")
    figures()
    press(window, "Review")
    type_keys("313")
    user.paths = [file, tmp_path / "h_수정.txt"]
    for _ in range(2):
        trigger(window.menuBar(), "Corrected hypothesis…")
        figures()
    assert (file.read_bytes(), "one of the inputs" in user.warnings[0]) == (delivered, True)
    assert (tmp_path / "h_수정.txt").read_bytes() == delivered.replace(*(w.encode("cp949") for w in ("예상", "예산")))


def test_a_format_that_cannot_hold_a_correction_goes_on_as_text_apart_from_its_file(
    window, review, figures, user, tmp_path
):
    write_files(tmp_path, {"r.txt": "가: 하나 둘 여섯 넷\n나: 다섯", "h.txt": "가: 하나 둘\n셋 넷\n나: 다섯"})
    open_files(window, tmp_path / "r.txt", file := tmp_path / "h.txt")
    figures()
    hit(Qt.Key.Key_E, CONTROL)
    user.answers = [None, 0]
    for path in (file, None):
        hit(Qt.Key.Key_F2)
        type_keys("가:")
        hit(Qt.Key.Key_Return)
        figures()
        assert window.pair.project.hyp.path == path
    assert window.pair.project.hyp.text == "가: 하나 둘 가: 넷\n나: 다섯\n"


def test_settling_the_last_difference_points_to_the_final_transcript(window, begin):
    begin()
    window.pair.project.set_metadata(reference_name="갑", hypothesis_name="을")
    type_keys("121")
    assert any("“Final transcript of both”" in child.text() for child in window.findChildren(QLabel))
