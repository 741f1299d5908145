import json
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from cpcer_desktop.gui.delivery import batch_tab
from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.delivery.pairing_editor import CounterpartDialog
from cpcer_desktop.gui.files.read_options_dialog import ReadOptionsDialog
from cpcer_desktop.project.base import load_sources
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.storage.work_file import read_project
from tests.gui.driving import cells, choose, click_cell, dialog_of, drop, press, trigger
from tests.helpers import HYP, REF, delivery, write_files

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def tab(window, settled, user, tmp_path):
    window.workspace.show_tab(window.delivery)
    references, hypotheses = delivery(tmp_path)
    user.paths = [references]
    press(window.delivery.sources["ref"], "Add folder…")
    drop(window.delivery.sources["hyp"], hypotheses)
    return settled(window.delivery)


def test_load_mend_a_pair_inspect_and_export(window, tab, settled, until, user, tmp_path):
    table = tab.files.table
    write_files(tmp_path, {"late/다른 이름.txt": "A: 빠진 결과"})
    drop(tab.sources["hyp"], tmp_path / "late")
    settled(tab)
    click_cell(table, 2)
    chooser = dialog_of(window, CounterpartDialog)
    QTest.keyClicks(chooser.search, "late")
    QTest.keyClick(chooser.search, Qt.Key.Key_Return)
    settled(tab)
    assert cells(table, "name", "hyp", "cp", "judged", "status") == [
        ["a", "a.txt", "11.11%", "0 / 3", "Scored"],
        ["b", "b.txt", "0.00%", "", "Scored"],
        ["c", "다른 이름.txt", "0.00%", "", "Scored"],
        ["d", "d.json", "–", "", "Unreadable"],
    ]
    leading = tab.summary.cards.figures[0]
    assert (tab.summary.coverage.text(), leading.value, leading.side_note) == (
        "3 of 4 scored",
        "9.26%",
        "Plain mean 3.70%",
    )

    user.paths = [tmp_path / "report.json"]
    trigger(window, "Data (JSON)…")
    assert json.loads((tmp_path / "report.json").read_bytes())["total"]["cp"]["length"] == 54

    click_cell(table, 1)
    detail = dialog_of(window, DetailDialog)
    press(detail, "Previous file")
    errors = until(lambda: detail.session.details and detail.session.details.errors)
    detail.session.pair.set_verdict([errors[-1].id], "accept")
    detail.close()
    settled(tab)
    assert cells(table, "cp", "reviewed.cp", "judged")[:2] == [["11.11%", "6.67%", "1 / 3"], ["0.00%", "0.00%", ""]]
    assert (tab.summary.next.text(), table.selected_rows()) == ("Go on reviewing", [0])


def test_a_report_never_replaces_an_input(window, tab, user, tmp_path):
    user.paths = [tmp_path / "hyp" / "d.json"]
    trigger(window, "Data (JSON)…")
    assert "one of the inputs" in user.warnings[0]
    assert (tmp_path / "hyp" / "d.json").read_text() == '{"segments": [{"te'


def test_a_changed_file_or_rule_is_scored_again_and_never_shown_as_current(window, tab, settled, until, tmp_path):
    write_files(tmp_path, {"hyp/a.txt": REF})
    until(lambda: tab.summary.cards.figures[0].value == "0.00%" and not tab.summary.cards.is_stale)
    press(window.rules_bar, "Words")
    tab.scorer.stop()
    settled(tab)
    assert cells(tab.files.table, "status")[:2] == [["Outdated"]] * 2
    assert (tab.summary.coverage.text(), tab.summary.cards.figures[0].value) == ("0 of 4 scored", "–")
    assert (tab.summary.headline.sentence.text(), tab.result_lines()) == (
        "There is no verdict until every file is scored.",
        [],
    )
    press(tab.bar, "Score")
    assert settled(tab).summary.cards.figures[0][:2] == ("cpWER", "0.00%")


def test_cancelling_waits_for_no_thread(window, tab, until, monkeypatch):
    def score_until_cancelled(jobs, detail, is_cancelled, others):
        while not is_cancelled():
            threading.Event().wait(0.01)
        yield from ()

    monkeypatch.setattr(batch_tab, "score_jobs", score_until_cancelled)
    press(window.rules_bar, "Words")
    until(lambda: tab.scorer.is_running)
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "join", lambda *_: pytest.fail("joined"))
        press(tab.bar, "Cancel")
    assert (tab.scorer.is_running, tab.bar.score.isVisible(), len(tab.project.pending)) == (False, True, 3)


def test_limit_sorting_search_and_a_filters_total(window, tab, settled):
    table, rules = tab.files.table, window.workspace.rules
    rules.set(OPTIONS["missing"], "empty")
    rules.set(OPTIONS["threshold"], OPTIONS["threshold"].parse("11.11"))
    settled(tab)
    assert tab.summary.coverage.text() == "3 of 4 scored · 1 missing, counted as empty · Pass 1 · Fail 2"
    assert tab.summary.headline.sentence.text().startswith("✕ Fail.")
    assert "could not be read: 1" in tab.summary.headline.reasons.text()
    table.select_rows([0])
    table.horizontalHeader().setSortIndicator(table.rows.column_index("cp"), Qt.SortOrder.DescendingOrder)
    assert (cells(table, "name"), table.selected_rows()) == ([["c"], ["a"], ["b"], ["d"]], [1])
    QTest.keyClick(table, Qt.Key.Key_C, CONTROL)
    assert QGuiApplication.clipboard().text().splitlines()[1].startswith("a\ta.txt\ta.txt\t45\t11.11%")
    choose(tab.files.filter, "fail")
    assert cells(table, "name") == [["c"], ["a"]]
    QTest.keyClicks(tab.files.search, "A.T")
    assert cells(table, "name") == [["a"]]
    assert tab.files.shown_total.text() == "Shown: 1 · cpCER 11.11%      All 4 files: 16.67%"


def test_a_limit_typed_as_95_is_pointed_out_and_mended(window, tab, settled):
    window.workspace.rules.set(OPTIONS["threshold"], 95)
    press(settled(tab).summary.banner, "Take it as an accuracy")
    assert (tab.project.rules.threshold, tab.project.rules.as_accuracy, settled(tab).summary.banner.problems) == (
        5,
        True,
        [],
    )


def test_edits_can_be_undone_and_the_list_saved_and_opened(window, tab, settled, user, tmp_path, qtmodeltester):
    table = tab.files.table
    first = cells(table, "name", "hyp")
    table.select_rows([0])
    trigger(table.parent(), "Unpair")
    settled(tab).files.table.select_rows([4])
    QTest.keyClick(table, Qt.Key.Key_Delete)
    edited = cells(settled(tab).files.table, "name", "hyp")
    assert [row[0] for row in edited] == ["a", "a", "b", "c"]
    user.paths = [tmp_path / "pairs.csv"] * 2
    trigger(tab, "Save pairing list…")
    for _ in range(2):
        QTest.keyClick(table, Qt.Key.Key_Z, CONTROL)
    assert cells(settled(tab).files.table, "name", "hyp") == first
    trigger(tab, "Open pairing list…")
    assert cells(settled(tab).files.table, "name", "hyp") == edited
    qtmodeltester.check(table.model())
    user.answers = [None]
    assert not window.close()


def test_a_folder_with_both_sides_pairs_as_on_the_command_line(window, settled, tmp_path):
    drop(window, write_files(tmp_path / "both", {"S01.txt": REF, "S01.hyp.txt": HYP}))
    assert cells(settled(window.delivery).files.table, "name", "cp") == [["S01", "11.11%"]]
    assert window.workspace.tab is window.delivery


def test_a_folder_that_could_be_either_side_is_asked_about(window, settled, user, tmp_path):
    user.answers = [1]
    drop(window, write_files(tmp_path / "week 3", {"a.txt": HYP}))
    assert [hypothesis.name for hypothesis in settled(window.delivery).project.pairing.hypotheses] == ["a"]
    assert window.delivery.summary.next.text() == "Check a sample…"


def test_a_folder_of_recordings_is_named_once(window, tab, settled, tmp_path):
    drop(window, write_files(tmp_path / "sound", {"week/a.wav": b""}))
    assert settled(tab).project.shared.recordings_folder == tmp_path / "sound"


def test_a_table_is_split_into_recordings_once_its_columns_are_chosen(window, settled, until, tmp_path):
    table = "파일,화자,원문,수정\nx,A,아니요,하나\nx,A,글쎄요,둘\ny,A,그건요,셋\ny,A,아마도,넷\n"
    write_files(tmp_path / "more", {"ref/x.txt": "A: 하나 둘", "ref/y.txt": "A: 셋 넷", "hyp/all.csv": table})
    window.opener.open_arguments([tmp_path / "more"])
    tab = settled(window.delivery)
    assert cells(tab.files.table, "name") == [["all"], ["x"], ["y"]]
    tab.files.table.select_rows([0])
    trigger(tab.files, "Hypothesis: view as read")
    dialog = dialog_of(window, ReadOptionsDialog)
    until(dialog.columns["text"].isVisible)
    choose(dialog.columns["text"], "4")
    press(dialog, "Apply")
    assert cells(settled(tab).files.table, "name", "cp") == [["x", "0.00%"], ["y", "0.00%"]]
    trigger(window, "Undo")
    assert cells(settled(tab).files.table, "name") == [["all"], ["x"], ["y"]]


def test_a_format_chosen_for_one_file_is_offered_to_those_like_it(window, tab, settled, user):
    tab.files.table.select_rows([0])
    trigger(tab.files, "Hypothesis: view as read")
    dialog = dialog_of(window, ReadOptionsDialog)
    choose(dialog.format, "prose")
    user.answers = [0]
    press(dialog, "Apply")
    assert user.questions == ["Read the 2 files of this kind in the same way?"]
    assert [pair.hyp.options.format for pair in settled(tab).project.pairs] == ["prose", "prose", None, None]


def test_a_layout_taught_once_reads_every_file_that_has_it(window, settled, until, tmp_path):
    turns = [
        (("민수", "영희")[n % 2], f"00:{n * 5:02}", f"{word} 안건을 이야기합시다")
        for n, word in enumerate("가나다라마바사아자차")
    ]
    reference = "\n".join(f"{who}: {words}" for who, _, words in turns)
    odd = "\n".join(f"<<{who}>> @@{time}@@ {words}" for who, time, words in turns)
    files = {f"{side}/{n}.txt": text for side, text in (("ref", reference), ("hyp", odd)) for n in range(3)}
    window.opener.open_arguments([write_files(tmp_path / "odd", files)])
    tab = settled(window.delivery)
    assert all("Layout in doubt" in remark for (remark,) in cells(tab.files.table, "remark"))
    press(tab.summary.banner, "Teach the layout…")
    dialog = dialog_of(window, ReadOptionsDialog)
    until(lambda: dialog.options.layout)
    press(dialog, "Apply")
    assert cells(settled(tab).files.table, "cp", "remark") == [["0.00%", ""]] * 3
    assert len(tab.project.rules.layouts) == 1


def test_a_frequent_error_leads_to_its_files_and_to_the_equivalents(window, tab, settled, until):
    tab.tabs.setCurrentIndex(1)
    assert until(lambda: cells(tab.frequent.table))[0][0] == "예산입니다 → 예상입니다"
    click_cell(tab.frequent.table, 0)
    detail = dialog_of(window, DetailDialog)
    assert detail.name.text() == "a"
    press(tab.frequent, "Add to equivalents")
    detail.close()
    assert settled(tab).summary.cards.figures[0].value == "8.00%"


def test_the_result_that_is_copied_is_the_visible_tabs(window, tab):
    trigger(window, "Copy the result as text")
    assert "2 of 4 scored\ncpCER 10.00%" in QGuiApplication.clipboard().text()


def test_an_unsaved_edit_follows_its_file_to_a_new_partner(window, tab, settled, user, tmp_path):
    def pair_with(row, search):
        tab.files.table.select_rows([row])
        trigger(tab.files, "Choose partner…")
        chooser = dialog_of(window, CounterpartDialog)
        QTest.keyClicks(chooser.search, search)
        QTest.keyClick(chooser.search, Qt.Key.Key_Return)
        settled(tab)

    def shown(work):
        return {pair.name: (pair.ref.edited, pair.hyp.edited) for pair in work.pairs if pair.is_edited}

    work = tab.project
    work.cache_sources(load_sources(work.unloaded_files()))
    user.paths = [tmp_path / "week.cpcer"]
    window.workspace.keeper.save_as()
    work.pairs[1].edit("ref", "A: 고친 정답")
    work.pairs[1].edit("hyp", "A: 빠진 결과 고침")
    pair_with(2, "b.txt")
    moved = {"b": ("A: 고친 정답", None), "c": (None, "A: 빠진 결과 고침")}
    assert (shown(work), cells(tab.files.table, "cp")[2]) == (moved, ["50.00%"])
    assert window.workspace.keeper.file.flush()
    assert shown(read_project(tmp_path / "week.cpcer")) == moved
    work.pairs[2].edit("hyp", "A: 다시 고침")
    pair_with(1, "b.txt")
    assert shown(work) == {"b": ("A: 고친 정답", "A: 다시 고침")}
    for _ in range(3):
        work.history.undo()
    assert shown(work) == {"b": ("A: 고친 정답", "A: 빠진 결과 고침")}
    assert window.workspace.keeper.file.flush()
    assert shown(read_project(tmp_path / "week.cpcer")) == shown(work)
