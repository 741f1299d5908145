"""What a newcomer tries first, also in a maximized window on 1366×768 at 150%."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.delivery.pairing_editor import CounterpartDialog
from tests.gui.driving import EXAMPLE_FIGURES, LEFT, cells, click_cell, dialog_of, drop, paste, press
from tests.helpers import HYP, REF


def write_pair(folder, name="S01"):
    paths = folder / f"{name}.ref.txt", folder / f"{name}.hyp.txt"
    for path, text in zip(paths, (REF, HYP), strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


def whole_rows(table):
    return table.viewport().height() // table.verticalHeader().defaultSectionSize()


@pytest.fixture
def example_delivery(window, settled):
    window.workspace.show_tab(window.delivery)
    window.workspace.load_example()
    return settled(window.delivery)


def test_results_are_hidden_until_there_are_some(window, figures):
    result = window.pair.result
    assert not result.cards.isVisible() and not result.alignment.isVisible()
    paste(window, REF, HYP)
    assert figures() == EXAMPLE_FIGURES
    assert result.cards.isVisible() and result.alignment.isVisible()
    assert all(card.hint.isVisible() and card.hint.text() for card in result.cards.cards)
    paste(window, REF, " ")
    figures()
    assert not result.cards.isVisible() and not result.alignment.isVisible()


def test_the_cards_keep_their_order_and_one_is_left_without_speakers(window, figures):
    cards = window.pair.result.cards.cards
    paste(window, "갑: 가나다라\n을: 마바사아", "가나다라 마바사자")
    figures()
    assert [(card.title.text(), card.value.property("leading")) for card in cards[:2]] == [
        ("cpCER", False),
        ("CER", True),
    ]
    paste(window, "가나다라", "가나다마")
    assert (figures(), cards[0].title.text()) == (["25.00%"], "CER")


def test_the_speaker_table_says_what_the_errors_were(window, figures):
    paste(window, REF, HYP)
    figures()
    assert list(map(window.pair.result.breakdown.pairs.errors_text, range(3))) == [
        "네 Insertion 1 · 산→상 Substitution 1",
        "네 Deletion 1 · 되→됐 Substitution 1 · 었 Deletion 1",
        "Sub 2 · Del 2 · Ins 1",
    ]


def test_the_alignment_counts_and_steps_through_the_places_of_the_error_list(window, figures):
    paste(window, REF, HYP)
    figures()
    panel, visited = window.pair.result.alignment, []
    assert (panel.counter.text(), len(window.pair.review.errors.all_errors)) == ("Places: 3", 3)
    for direction in (1, 1, 1, 1, -1, -1):
        panel.step(direction)
        visited.append(panel.counter.text())
    assert visited == ["1 / 3", "2 / 3", "3 / 3", "1 / 3", "3 / 3", "2 / 3"]


@pytest.mark.parametrize("side", ["ref", "hyp", None])
def test_both_files_dropped_together_give_one_scored_pair(window, figures, until, tmp_path, side):
    reference, hypothesis = write_pair(tmp_path)
    drop(window.pair.panes[side] if side else window, hypothesis, reference)
    until(lambda: window.pair.project.ref.path and window.pair.project.hyp.path)
    assert (window.workspace.tab, window.pair.project.ref.path) == (window.pair, reference)
    assert figures() == EXAMPLE_FIGURES


def test_swapped_files_raise_a_notice_and_one_click_swaps_them(window, figures, tmp_path):
    reference, hypothesis = write_pair(tmp_path)
    window.opener.open_arguments([hypothesis, reference])
    assert figures() != EXAMPLE_FIGURES
    assert "seem to be swapped" in window.pair.result.banner.message.text()
    press(window.pair.result.banner, "Swap the sides")
    assert figures() == EXAMPLE_FIGURES and not window.pair.result.banner.problems
    assert window.pair.panes["ref"].editor.text() == REF
    press(window, "⇄")
    assert window.pair.project.ref.path == hypothesis
    window.pair.project.history.undo_or_redo(-1)
    assert figures() == EXAMPLE_FIGURES


def test_a_batch_swaps_only_the_pairs_whose_names_are_swapped(window, settled, tmp_path):
    right, swapped = write_pair(tmp_path, "S01"), write_pair(tmp_path, "S02")
    window.opener.open_many({"ref": [right[0], swapped[1]], "hyp": [right[1], swapped[0]]})
    tab = settled(window.delivery)
    assert tab.summary.banner.message.text() == "Pairs whose file names say that the sides are swapped: 1"
    press(tab.summary.banner, "Swap the sides")
    assert cells(settled(tab).files.table, "ref", "cp") == [["S01.ref.txt", "11.11%"], ["S02.ref.txt", "11.11%"]]
    press(tab, "⇄")
    assert cells(settled(tab).files.table, "ref") == [["S01.hyp.txt"], ["S02.hyp.txt"]]


def test_both_sides_dropped_on_one_card_of_a_batch_are_told_apart(window, settled, until, tmp_path):
    window.workspace.show_tab(window.delivery)
    drop(window.delivery.sources["ref"], *write_pair(tmp_path))
    until(lambda: window.delivery.project.pairs)
    assert cells(settled(window.delivery).files.table, "hyp", "cp") == [["S01.hyp.txt", "11.11%"]]


@pytest.mark.parametrize("side", ["ref", "hyp"])
def test_one_click_on_a_file_cell_offers_that_sides_files(window, example_delivery, settled, side):
    table = example_delivery.files.table
    click_cell(table, 1, table.rows.column_index(side))
    dialog = dialog_of(window, CounterpartDialog)
    assert {item.path.parts[0] for item in dialog.table.rows.items} == {"정답" if side == "ref" else "납품"}
    click_cell(dialog.table, cells(dialog.table, "file").index(["상담02.txt"]), double=True)
    settled(example_delivery)
    chosen = ["상담02.txt", "상담01.txt"] if side == "ref" else ["상담01.txt", "상담02.txt"]
    assert chosen in cells(table, "ref", "hyp")


def test_one_click_or_enter_opens_the_details_with_the_speaker_pairs(window, example_delivery, until):
    table = example_delivery.files.table
    point = table.visualRect(table.model().index(2, 0)).center()
    QTest.mouseClick(table.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, point)
    assert dialog_of(window, DetailDialog) is None
    click_cell(table, 1)
    dialog = dialog_of(window, DetailDialog)
    speakers = dialog.view.review.score_line.speakers
    until(speakers.isVisible)
    assert speakers.text() == "상담사 ↔ 상담사 1.69% · 고객 ↔ 고객 9.09%"
    dialog.reject()
    QTest.keyClick(table, Qt.Key.Key_Return)
    dialog_of(window, DetailDialog).reject()


@pytest.mark.parametrize("language", ["ko", "en"])
def test_the_transcript_gets_the_space_on_a_small_screen(each_font, window, figures, settled, until, language):
    window.preferences.change(language=language)
    QApplication.processEvents()
    window.resize(910, 470)
    QApplication.processEvents()
    assert window.height() == 470
    view = window.pair.view
    window.workspace.load_example()
    figures()
    editor = window.pair.panes["ref"].editor
    until(lambda: editor.viewport().height() >= 6 * editor.fontMetrics().lineSpacing())
    normalization = window.rules_bar.fields["normalization"]
    assert normalization.isVisible() and normalization.width() >= normalization.sizeHint().width()
    window.pair.result.show_errors.click()
    until(lambda: len(list(window.pair.result.alignment.view.visible_rows())) >= 3)
    paste(window, REF, HYP + " ")
    view.show_review()
    figures()
    until(lambda: window.pair.project.listening.analysis and view.playback.player.duration)  # The player grows then.
    QApplication.processEvents()
    until(lambda: whole_rows(view.review.errors.table) >= 8)
    for tab in (window.delivery, window.compare):
        window.workspace.show_tab(tab)
        window.workspace.load_example()
        settled(tab)
    QApplication.processEvents()
    until(lambda: whole_rows(window.compare.result.disagreements.table) >= 8)
    window.workspace.show_tab(window.delivery)
    QApplication.processEvents()
    until(lambda: whole_rows(window.delivery.files.table) >= 8)
    assert window.size().toTuple() == (910, 470)


@pytest.mark.parametrize("language", ["ko", "en"])
def test_the_key_hints_are_whole_on_a_small_screen(each_font, window, until, language):
    def hints_are_whole():
        QApplication.processEvents()
        return "Ctrl+T" in hints.text() and hints.width() >= hints.sizeHint().width()

    window.preferences.change(language=language)
    window.workspace.load_example()
    view, hints = window.pair.view, window.footer.message
    view.show_review()
    window.resize(910, 470)
    until(lambda: view.playback.player.path and not view.is_busy)
    until(hints_are_whole)
    window.pair.session.edit("ref", "")
    until(lambda: view.is_proofreading and not view.is_busy)
    until(hints_are_whole)
    assert window.width() == 910
    window.resize(1600, 800)
    until(window.footer.rules.isVisible)
