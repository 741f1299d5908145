"""Opening files on the pair tab, and overriding how they are read."""

import json

import pytest
from PySide6.QtCore import Qt

from cpcer_desktop.gui.files.read_options_dialog import ReadOptionsDialog
from cpcer_desktop.project.options import OPTIONS
from tests.gui.driving import (
    EXAMPLE_FIGURES,
    after_cursor,
    cells,
    choose,
    compose,
    dialog_of,
    drop,
    paste,
    press,
)
from tests.gui.reviewing import UNKNOWN_LAYOUT, open_files
from tests.helpers import DATA, HYP, HYP_FILE, REF, REF_FILE, write_files


def test_a_blank_pane_is_not_scored_but_an_empty_file_is(window, figures, tmp_path):
    paste(window, REF, " ")
    assert figures() == ["–"] * 3
    drop(window.pair.panes["hyp"], write_files(tmp_path, {"empty.txt": ""}) / "empty.txt")
    window.pair.panes["hyp"].editor.clear()
    assert figures()[0] == "100.00%"


def test_settings_change_every_label(window, figures):
    press(window, "Load example")
    press(window.rules_bar, "Words")
    assert figures()[:2] == ["38.46%", "30.77%"]
    assert [figure.title for figure in window.pair.result.cards.figures[:2]] == ["cpWER", "WER"]
    assert "13 words" in window.pair.panes["ref"].status.text()


def test_opening_and_dropping_files(window, figures, user, tmp_path):
    user.paths = [write_files(tmp_path, {"정답.txt": REF.encode("cp949")}) / "정답.txt"]
    press(window.pair.panes["ref"], "Open…")
    drop(window.pair.panes["hyp"].editor.viewport(), HYP_FILE)
    assert figures() == EXAMPLE_FIGURES
    assert "CP949" in window.pair.panes["ref"].status.text()


def test_a_bad_file_loses_nothing(window, figures, tmp_path):
    paste(window, REF, HYP)
    pane = window.pair.panes["ref"]
    drop(pane, write_files(tmp_path, {"old.rtf": b"{\\rtf1"}) / "old.rtf")
    assert (figures(), pane.editor.text()) == (EXAMPLE_FIGURES, REF)
    assert "“old.rtf” was not opened. This kind" in pane.banner.message.text()


def test_broken_text_has_no_score_and_leads_to_its_line(window, figures):
    press(window, "Load example")
    figures()
    paste(window, REF, '{"segments": [\n{"text": "네"}\n{"text": "예"}]}')
    assert figures() == ["–"] * 3
    press(window.pair.panes["hyp"], "Go to line")
    assert after_cursor(window.pair.panes["hyp"].editor) == '{"text": "예"}]}'


def test_ambiguous_columns_are_asked_for(window, figures, until, tmp_path):
    write_files(
        tmp_path,
        {"t.csv": "화자,원문,수정\nA,가 나 다,라 마 바\nB,사 아 자,차 카 타\n", "r.txt": "A: 라마바\nB: 차카타"},
    )
    open_files(window, tmp_path / "r.txt", tmp_path / "t.csv")
    dialog = until(lambda: dialog_of(window, ReadOptionsDialog))
    until(dialog.columns["text"].isVisible)
    choose(dialog.columns["text"], "3")
    assert until(lambda: cells(dialog.utterances)) == [["2", "A", "라 마 바"], ["3", "B", "차 카 타"]]
    press(dialog, "Apply")
    assert figures()[0] == "0.00%"


def test_view_as_read_lists_what_was_left_out_and_overrides_the_format(window, figures, until):
    open_files(window, REF_FILE, DATA / "samples" / "clovanote.txt")
    plain = figures()[1]
    press(window.pair.panes["hyp"], "View as read")
    dialog = dialog_of(window, ReadOptionsDialog)
    assert ["주간 회의"] in until(lambda: cells(dialog.omitted, 2))
    choose(dialog.format, "prose")
    press(dialog, "Apply")
    assert plain == "6.67%" != figures()[1]


def test_several_recordings_lead_to_the_batch_tab(window, figures, until, tmp_path):
    write_files(tmp_path, dict.fromkeys(("r.stm", "h.stm"), "a 1 A 0.0 1.0 가\nb 1 A 0.0 1.0 나\n"))
    open_files(window, tmp_path / "r.stm", tmp_path / "h.stm")
    assert figures() == ["–"] * 3
    press(window.pair.panes["ref"], "Open in “Many pairs”")
    assert until(lambda: len(window.delivery.project.pairs) == 2)


@pytest.mark.parametrize("call", ["earnings21/4386541", "earnings21/4341191"])
def test_real_calls(window, figures, real_data, call):
    open_files(window, real_data / f"{call}.ref.txt", real_data / f"{call}.hyp.json")
    for unit, expected in json.loads((real_data / "expected.json").read_text())[call].items():
        window.pair.project.set_rules(OPTIONS["unit"].with_value(window.pair.project.rules, unit))
        figures()
        shown = [figure.details[0] for figure in window.pair.result.cards.figures[:2]]
        assert shown == ["Wrong {}s {:,} / {:,}".format(unit, *expected[key]) for key in ("cp", "plain")]


def test_a_test_set_has_a_row_for_each_sentence_and_totals_by_a_column(window, figures, tmp_path):
    table = "id,domain,reference,hypothesis\nu1,뉴스,가나다,가나다라\nu2,뉴스,라마바,라마바\nu3,상담,사아자,차카\n"
    drop(window.pair.panes["hyp"], write_files(tmp_path, {"set.csv": table}) / "set.csv")
    figures()
    shown = {figure.key: figure.value for figure in window.pair.result.cards.figures}
    assert (shown["plain"], shown["utterances"]) == ("44.44%", "66.67%")
    sentences = window.pair.result.breakdown.sentences
    sentences.table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.DescendingOrder)
    assert cells(sentences.table, 0, 2) == [["u3", "3"], ["u1", "1"], ["u2", "0"]]
    choose(sentences.group_by, "domain")
    assert cells(sentences.table, 0, 2, 3) == [["상담", "3", "100.00%"], ["뉴스", "1", "16.67%"]]
    pane = window.pair.panes["hyp"]
    pane.editor.select(at := table.index("차카"), at + 2)
    compose(pane.editor, "", "사아자")
    figures()
    assert window.pair.panes["ref"].editor.text() == pane.editor.text()
    assert cells(sentences.table, 0, 2) == [["뉴스", "1"], ["상담", "0"]]


def test_a_table_of_several_results_goes_to_the_compare_tab(window, until, tmp_path):
    table = "id,reference,whisper,clova\nu1,가나다,가나다라,가나다\nu2,라마바,라마바,라마\n"
    drop(window.pair.panes["ref"], write_files(tmp_path, {"set.csv": table}) / "set.csv")
    assert until(window.compare.isVisible)


def test_a_layout_is_taught_by_marking_one_turn_and_outlives_edits(window, figures, until, tmp_path):
    open_files(window, REF_FILE, write_files(tmp_path, {"h.txt": UNKNOWN_LAYOUT}) / "h.txt")
    assert figures()[0] != "0.00%"
    pane = window.pair.panes["hyp"]
    press(pane, "View as read")
    dialog = dialog_of(window, ReadOptionsDialog)
    press(dialog, "Teach the layout…")
    until(dialog.template_builder.editor.text)
    press(dialog, "Start again")
    for name, words in (("Speaker", "화자1"), ("Time", "00:00:01")):
        dialog.template_builder.editor.select(at := UNKNOWN_LAYOUT.index(words), at + len(words))
        press(dialog.template_builder, name)
    until(lambda: not dialog.utterances.is_stale)
    assert cells(dialog.utterances)[1] == ["2", "00:05", "화자2", "네 안건부터 보겠습니다"]
    press(dialog, "Apply")
    assert figures()[0] == "0.00%"
    assert window.pair.project.rules.layouts == ("<<{speaker} @ {time}>> {text}",)
    drop(pane, tmp_path / "h.txt")
    assert (figures()[0], window.pair.project.hyp.options.layout) == ("0.00%", window.pair.project.rules.layouts[0])


def test_unread_structure_leads_to_a_proposed_layout(window, figures, until):
    paste(window, REF, UNKNOWN_LAYOUT)
    figures()
    press(window.pair.panes["hyp"], "Teach the layout…")
    dialog = dialog_of(window, ReadOptionsDialog)
    until(dialog.confirm.isEnabled)
    press(dialog, "Apply")
    assert figures()[0] == "0.00%"


@pytest.mark.parametrize("dragged", [(2, 5), (0, 3), (3, 5)])
def test_marking_the_speaker_even_roughly_keeps_the_proposed_time(window, figures, until, dragged):
    paste(window, REF, UNKNOWN_LAYOUT)
    figures()
    press(window.pair.panes["hyp"], "Teach the layout…")
    dialog = dialog_of(window, ReadOptionsDialog)
    until(dialog.confirm.isEnabled)
    dialog.template_builder.editor.select(*dragged)
    press(dialog.template_builder, "Speaker")
    assert dialog.options.layout == "<<{speaker} @ {time}>> {text}"
    press(dialog, "Cancel")
