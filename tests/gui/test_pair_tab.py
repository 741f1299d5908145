"""Typing on the pair tab, its live score and its room."""

import unicodedata

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSlider, QLabel

from benchmarks.inputs import as_text
from cpcer_desktop.gui.background import live_scoring
from cpcer_desktop.project.options import OPTIONS
from tests.gui.driving import (
    EXAMPLE_FIGURES,
    LEFT,
    cells,
    compose,
    paste,
    piece_point,
    press,
    trigger,
)
from tests.gui.endless import endless
from tests.gui.reviewing import open_files
from tests.helpers import HYP, HYP_FILE, REF, REF_FILE


def test_the_example(window, figures):
    press(window, "Load example")
    assert figures() == EXAMPLE_FIGURES
    assert window.pair.panes["hyp"].status.text() == "TXT · Utterances 4 · Speakers 2 · 44 chars · time order"
    assert cells(window.pair.result.breakdown.pairs) == [
        ["화자1 ↔ speaker_1", "2 / 23", "8.70%"],
        ["화자2 ↔ speaker_0", "3 / 22", "13.64%"],
        ["Total", "5 / 45", "11.11%"],
    ]
    trigger(window, "Copy the result as text")
    assert "cpCER 11.11% (Wrong chars 5 / 45" in QGuiApplication.clipboard().text()


def test_matched_speakers_share_a_colour(window, figures):
    press(window, "Load example")
    figures()
    blocks = [pane.editor.document().firstBlock() for pane in window.pair.panes.values()]
    labels = [block.layout().formats()[-2] for block in blocks]
    assert [
        block.text()[block_label.start : block_label.start + block_label.length]
        for block, block_label in zip(blocks, labels, strict=True)
    ] == [
        "화자1",
        "speaker_1",
    ]
    assert labels[0].format.foreground() == labels[1].format.foreground()
    assert not window.pair.project.history.can_undo


def test_a_result_looks_stale_until_it_has_caught_up(window, figures):
    paste(window, "abcd", "abc")
    assert figures()[0] == "25.00%"
    QTest.keyClicks(window.pair.panes["hyp"].editor, "d")
    assert window.pair.result.cards.cards[0].value.property("stale")
    assert window.pair.result.as_lines() == []
    assert figures()[0] == "0.00%"


def test_composition_is_scored_and_saved_but_never_disturbed(window, figures, user, tmp_path):
    paste(window, "A: 😀 한글", "A: 😀 ")
    pane = window.pair.panes["hyp"]
    for preedit, commit in (("ㅎ", ""), ("하", ""), ("한", ""), ("ㄱ", "한"), ("그", "")):
        compose(pane.editor, preedit, commit)
    assert figures()[0] == "50.00%"
    compose(pane.editor, "글")
    assert figures()[0] == "0.00%"
    assert (pane.editor.toPlainText(), pane.editor.textCursor().block().layout().preeditAreaText()) == (
        "A: 😀 한",
        "글",
    )
    user.paths = [tmp_path / "saved"]
    press(pane, "Save")
    assert (tmp_path / "saved.txt").read_text(encoding="utf-8") == "A: 😀 한글"


def test_pasted_text_is_composed_and_has_one_kind_of_line_break(window, figures):
    paste(window, "가 나\r\n다", unicodedata.normalize("NFD", "가 나 다"))
    QTest.keyClick(window.pair.panes["ref"].editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    assert [pane.editor.text() for pane in window.pair.panes.values()] == ["가 나\n다\n", "가 나 다"]
    assert figures()[0] == "0.00%"


def test_the_window_recovers_when_the_scoring_process_dies(window, figures, until):
    paste(window, REF, REF)
    figures()
    window.pair.scorer.child.kill()
    paste(window, REF, HYP)
    until(lambda: "was restarted" in window.footer.message.text())
    assert figures() == EXAMPLE_FIGURES


def test_a_long_score_can_be_cancelled(window, figures, until, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(live_scoring, "compute_preview", endless)
        paste(window, REF, REF)
        until(window.pair.view.cancel_button.isVisible)
    press(window.pair, "Cancel")
    assert figures() == ["–"] * 3
    assert window.pair.result.banner.message.text() == "Scoring was cancelled."
    paste(window, REF, HYP)
    assert figures() == EXAMPLE_FIGURES


def test_finding_wraps_round(window):
    paste(window, "", "ab x\ncd x")
    pane = window.pair.panes["hyp"]
    pane.editor.setFocus()
    QTest.keyClick(pane.editor, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(pane.find_bar.words, "x")
    lines = [pane.editor.textCursor().blockNumber()]
    for _ in range(2):
        QTest.keyClick(pane.find_bar.words, Qt.Key.Key_Return)
        lines.append(pane.editor.textCursor().blockNumber())
    assert lines == [0, 1, 0]


def test_a_file_opens_after_the_idle_process_was_killed(window, figures, until):
    child = window.services.task_runner.warm_up()
    child.kill()
    until(lambda: not child.is_alive)
    open_files(window, REF_FILE, HYP_FILE)
    assert figures() == EXAMPLE_FIGURES


def test_the_editors_scroll_together(window, figures, until, meeting):
    reference, hypothesis = (pane.editor for pane in window.pair.panes.values())
    paste(window, as_text(meeting[0]), as_text(meeting[1]).replace("\n", "\n\n"))
    figures()
    for _ in range(5):
        reference.verticalScrollBar().triggerAction(QAbstractSlider.SliderAction.SliderPageStepAdd)
    line = reference.firstVisibleBlock().blockNumber()
    assert line > 10
    until(lambda: hypothesis.firstVisibleBlock().blockNumber() == 2 * line)


def test_the_editors_fold_away_and_come_back_for_a_correction(window, figures, until):
    assert not window.pair.panes["ref"].fold_button.isVisible()
    press(window, "Load example")
    figures()
    view, editor = window.pair.result.alignment.view, window.pair.panes["hyp"].editor
    height = view.height()
    window.pair.panes["ref"].fold_button.click()
    until(lambda: view.height() > height + 120)
    assert not editor.isVisible()
    QTest.mouseClick(view.viewport(), LEFT, pos=piece_point(view, "산", lower=True))
    assert (editor.isVisible(), editor.hasFocus(), editor.selected_text()) == (True, True, "상")


def test_every_figure_has_a_card_and_terms_have_a_list(window, figures):
    rules = window.pair.project.rules
    for key, value in (("timed", True), ("terms", ("예산", "안건"))):
        rules = OPTIONS[key].with_value(rules, value)
    window.pair.project.set_rules(rules)
    paste(window, *(f"r 1 A 0.0 2.0 {words} 안건" for words in ("예산", "예상")))
    assert figures() == ["25.00%", "25.00%", "0.00%p", "25.00%", "0.00%", "50.00%"]
    assert cells(window.pair.result.breakdown.terms) == [["예산", "1", "0", "0"], ["안건", "1", "1", "1"]]


def test_in_a_low_window_opened_files_fold_away_but_typed_text_does_not(small_laptop, figures):
    window = small_laptop
    editor = window.pair.panes["hyp"].editor
    paste(window, "가", "나")
    figures()
    assert editor.isVisible()
    window.pair.project.start_over()
    open_files(window, REF_FILE, HYP_FILE)
    assert (figures(), editor.isVisible()) == (EXAMPLE_FIGURES, False)
    assert window.pair.panes["hyp"].name.text() == f"{HYP_FILE.name} · Utterances 4 · Speakers 2"


def test_in_a_low_window_five_lines_are_typed_above_two_utterances(small_laptop, figures, until):
    paste(small_laptop, REF, HYP)
    figures()
    editor, result = small_laptop.pair.panes["hyp"].editor, small_laptop.pair.result
    line = editor.blockBoundingRect(editor.firstVisibleBlock()).height()
    until(lambda: editor.viewport().height() >= 5 * line and len(list(result.alignment.view.visible_rows())) >= 2)
    assert "Wrong chars 5 / 45" in [child.text() for child in result.cards.findChildren(QLabel) if child.isVisible()]
