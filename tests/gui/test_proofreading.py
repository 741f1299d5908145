"""Proofreading in the window, without a recording."""

from fractions import Fraction
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.project.rules import Rules
from tests.gui.driving import cells, click_cell, compose, dialog_of, drop, paste, press, trigger
from tests.gui.test_proofread_editor import select

CALL = (
    "상담사: 확인 먼저 도와 드리겠읍니다.\n고객: 번호는 010-2345-6789 입니다\n"
    + "상담사: 이율은 35% 입니다\n고객: 네 알겠습니다\n"
    + "상담사: 더 궁금하신 점 있으세요\n고객: 아니요\n" * 12
    + "상담싸: 감사합니다\n"
)


def keys(*sequences):
    for sequence in sequences:
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(sequence))


def retype(page, old, new):
    select(page.editor, old)
    compose(page.editor, new[-1], new[:-1])
    compose(page.editor, "", new[-1])


def caught_up(view, until):
    until(lambda: view.is_proofreading and not view.is_busy and not view.proofread.editor.isReadOnly())
    return view.proofread


@pytest.fixture
def page(window, until, tmp_path):
    (tmp_path / "상담.txt").write_text(CALL, encoding="cp949")
    drop(window, tmp_path / "상담.txt")
    until(lambda: not window.pair.is_busy and not window.pair.is_empty())
    window.pair.view.begin_proofreading()
    return caught_up(window.pair.view, until)


def test_the_empty_reference_pane_offers_proofreading(window, until):
    paste(window, "", CALL)
    press(window, "No reference? Proofread by ear")
    page = caught_up(window.pair.view, until)
    assert QApplication.focusWidget() is page.editor
    assert [row[0] for row in cells(page.lists.findings, 1)] == ["010-2345-6789 → ***-****-****", "상담싸 → 상담사"]


def test_corrections_are_listed_undone_and_exported_without_confirming(window, page, until, user, tmp_path):
    retype(page, "읍", "습")
    window.pair.project.declare_heard()
    retype(page, "35", "3.5")
    keys("Ctrl+Z")
    assert "3.5" not in page.editor.toPlainText()
    keys("Ctrl+Shift+Z")
    caught_up(window.pair.view, until)
    assert cells(page.lists.changes) == [["Misheard", "드리겠읍니다 → 드리겠습니다"], ["Number", "35% → 3.5%"]]
    user.paths, user.answers = [tmp_path / "out.txt"], [1]
    trigger(window, "Corrected transcript…")
    until((tmp_path / "out.txt").exists)
    assert (tmp_path / "out.txt").read_text("cp949") == CALL.replace("읍", "습").replace("35", "3.5")
    assert (tmp_path / "상담.txt").read_text("cp949") == CALL
    assert user.questions == ["“상담” has personal data that is not masked yet."]


def test_personal_data_is_masked_on_the_way_out_unless_the_user_cancels(window, page, until, user, tmp_path):
    user.paths, user.answers = [tmp_path / "out.txt"], [None, 0]
    trigger(window, "Corrected transcript…")
    assert (caught_up(window.pair.view, until).editor.draft.changes, len(user.paths)) == ((), 1)
    trigger(window, "Corrected transcript…")
    until((tmp_path / "out.txt").exists)
    assert (tmp_path / "out.txt").read_text("cp949") == CALL.replace("010-2345-6789", "***-****-****")
    assert (len(page.editor.draft.changes), len(user.questions)) == (1, 2)


def test_a_mistyped_speaker_is_corrected_in_all_turns(window, until):
    paste(window, "", CALL + "고객: 네\n상담싸: 끊겠습니다\n좋은 하루 되세요\n")
    window.pair.view.begin_proofreading()
    page = caught_up(window.pair.view, until)
    keys("F8", "F8", "Ctrl+Shift+T")
    assert {line.speaker for line in page.editor.draft.lines} == {"상담사", "고객"}


def test_a_correction_gets_a_category_and_a_note_or_is_undone_alone(window, page, until):
    retype(page, "읍", "습")
    retype(page, "35", "3.5")
    caught_up(window.pair.view, until)
    press(page, "Corrected 2")
    click_cell(page.lists.changes, 1)
    page.lists.note.setFocus()
    QTest.keyClicks(page.lists.note, "rate")
    page.lists.category.activated.emit(page.lists.category.setCurrentIndex(0) or 0)
    click_cell(page.lists.changes, 0)
    press(page, "Undo")
    assert cells(page.lists.changes) == [["Misheard", "35% → 3.5% · rate"]]


def test_findings_are_dismissed_and_taken_from_the_keyboard(window, page, until):
    keys("F8", "Ctrl+K", "F8", "Ctrl+T")
    caught_up(window.pair.view, until)
    assert cells(page.lists.findings) == []
    assert not page.lists.findings.horizontalScrollBar().isVisible()
    assert cells(page.lists.changes) == [["Speaker", "상담싸 → 상담사"]]
    keys("Ctrl+Z", "Ctrl+Z")
    caught_up(window.pair.view, until)
    assert len(cells(page.lists.findings)) == 2


def test_a_dismissed_finding_stays_dismissed_when_its_neighbours_are_corrected(window, page, until):
    keys("F8", "Ctrl+K")
    caught_up(window.pair.view, until)
    retype(page, "번호는", "연락처는")
    caught_up(window.pair.view, until)
    assert [row[0] for row in cells(page.lists.findings, 1)] == ["상담싸 → 상담사"]


def test_a_word_is_corrected_everywhere_in_one_step(window, page, user):
    user.answers = ["아니요", "아뇨"]
    keys("Ctrl+H")
    assert len(page.editor.draft.changes) == 12
    keys("Ctrl+Z")
    assert window.pair.project.proofreading.edits == ()


def test_nothing_passes_until_all_is_checked(window, page, until):
    window.pair.project.set_rules(Rules(threshold=Fraction(5)))
    keys("F8", "Ctrl+K")
    retype(page, "읍", "습")
    line = caught_up(window.pair.view, until).accuracy
    assert (line.title.text(), line.result.text()) == ("Accuracy at most", "Undecided")
    QTest.keyClick(line.all_heard, Qt.Key.Key_Space)
    caught_up(window.pair.view, until)
    assert (line.title.text(), line.value.text(), line.result.text()) == ("Accuracy", "99.5%", "✓ Pass")


def test_a_file_of_a_delivery_without_references_opens_for_proofreading(window, settled, until, tmp_path):
    (tmp_path / "납품").mkdir()
    for name in "가나":
        (tmp_path / "납품" / f"{name}.txt").write_text(CALL.replace("아니요", name), encoding="utf-8")
    window.opener.open_many({"hyp": [tmp_path / "납품"]})
    tab = window.delivery
    until(lambda: tab.project.pairs and settled(tab).files.pairs_in_order())
    click_cell(tab.files.table, 0)
    dialog = dialog_of(window, DetailDialog)
    retype(caught_up(dialog.view, until), "읍", "습")
    dialog.step(1)
    assert caught_up(dialog.view, until).editor.draft.changes == ()
    dialog.reject()
    until(lambda: settled(tab).project.totals().proofread)
    assert [len(pair.proofreading.edits) for pair in tab.project.pairs] == [1, 0]
    assert tab.project.totals().proofread.whole.cp.errors == 1
    until(lambda: any("at most 99.4%" in row for row in cells(settled(tab).files.table)))


def test_a_long_suggestion_does_not_widen_the_list(page):
    lists, item = page.lists, page.lists.findings.rows.items[0]
    narrowest = lists.minimumSizeHint().width()
    long = item._replace(finding=item.finding._replace(kind="spelling", suggestion="아주 긴 제안 " * 9))
    lists.show_current(long, alike=1, is_dismissed=False)
    QApplication.processEvents()
    assert lists.minimumSizeHint().width() == narrowest
    assert lists.take.text().startswith("→ 아주")
    assert lists.take.width() >= lists.take.sizeHint().width()


def test_the_label_of_a_rare_kind_of_finding_has_room(page):
    table = page.lists.findings
    item = table.rows.items[0]
    common, rare = (item._replace(finding=item.finding._replace(kind=kind)) for kind in ("spelling", "missing_speech"))
    page.lists.show_findings([rare] * 100, lambda _: False)
    width = table.columnWidth(0)
    page.lists.show_findings([common, rare, *[common] * 98], lambda _: False)
    assert table.columnWidth(0) == width


def test_resumed_work_is_exported_beside_its_work_file(window, page, until, user, tmp_path, monkeypatch):
    retype(page, "읍", "습")
    user.paths = [tmp_path / "상담.cpcer"]
    trigger(window, "Save the work as…")
    trigger(window, "New work")
    dialogs.start_choosers_in(tmp_path / "elsewhere")
    press(window, "상담")
    caught_up(window.pair.view, until)
    offered, user.answers = [], [1]
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *arguments: (offered.append(arguments[2]) or "", ""))
    trigger(window, "Corrected transcript…")
    until(lambda: offered)
    assert Path(offered[0]).parent == tmp_path


def test_the_chooser_asks_for_a_transcript_to_proofread(window, monkeypatch):
    titles = []
    monkeypatch.setattr(dialogs, "choose_file", lambda parent, title, *_: titles.append(str(title)))
    window.pair.view.begin_proofreading()
    assert titles == ["Transcript to proofread"]


def test_an_empty_list_does_not_claim_that_all_is_well_during_the_analysis(window, page, monkeypatch):
    analyzer = window.compare.services.analyzer
    for is_working, text in ((True, "Still checking."), (False, "Nothing to check.")):
        monkeypatch.setattr(analyzer, "is_working_for", lambda owner, is_working=is_working: is_working)
        analyzer.changed.emit()
        assert str(page.lists.findings.empty_text).startswith(text)


def test_a_split_turn_gains_no_trailing_space(window, until, user, tmp_path):
    paste(window, "", "A: 하나 둘 \nB: 셋 넷\n")
    window.pair.view.begin_proofreading()
    editor = caught_up(window.pair.view, until).editor
    select(editor, "둘")
    editor.assign("B")
    caught_up(window.pair.view, until)
    user.paths, user.answers = [tmp_path / "out.txt"], [0]
    trigger(window, "Corrected transcript…")
    until((tmp_path / "out.txt").exists)
    assert (tmp_path / "out.txt").read_text("utf-8-sig") == "A: 하나\nB: 둘 \nB: 셋 넷\n"


def test_a_proofread_transcript_is_called_a_delivery(window, page, until):
    retype(page, "읍", "습")
    caught_up(window.pair.view, until)
    assert window.pair.panes["hyp"].title.text() == "Delivery"
