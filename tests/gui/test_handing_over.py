"""Judging several rows at once, settling two versions, and the three main exports."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cpcer_desktop.gui.pair.side_edits import SideNamesDialog
from tests.gui.driving import choose, dialog_of, press, trigger
from tests.gui.reviewing import CALL, CONTROL, SHIFT, hit, listed, type_keys
from tests.reports.test_transcriber_sheet import read


def click_row(table, row, modifier=Qt.KeyboardModifier.NoModifier):
    point = table.visualRect(table.rows.index(row, 1)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, point)


def test_selected_rows_take_one_verdict_in_one_undo_step(window, begin, review):
    begin(*CALL)
    hit(Qt.Key.Key_Down)
    hit(Qt.Key.Key_Down, SHIFT)
    assert review.verdicts.selection.text() == "Selected: 2"
    type_keys("3")
    assert listed(review, "verdict") == ["", "Acceptable", "Acceptable", ""]
    assert review.errors.table.selected_rows() == [3]
    click_row(review.errors.table, 0, CONTROL)
    type_keys("1")
    assert listed(review, "verdict") == ["Real error", "Acceptable", "Acceptable", "Real error"]
    window.pair.project.history.undo()
    assert listed(review, "verdict") == ["", "Acceptable", "Acceptable", ""]
    click_row(review.errors.table, 2, SHIFT)
    type_keys("0")
    assert listed(review, "verdict") == [""] * 4


def test_a_changed_category_reaches_the_sheet(window, begin, review, user, until, tmp_path):
    begin(*CALL)
    assert review.verdicts.category.currentText() == "Number"
    choose(review.verdicts.category, "added")
    user.paths.append(tmp_path / "s.xlsx")
    trigger(window, "Sheet for the transcriber (XLSX)…")
    until((tmp_path / "s.xlsx").exists)
    assert read(tmp_path / "s.xlsx")[1][0]["Category"] == "Added"


def test_a_number_that_costs_no_edit_reaches_the_sheet_from_its_notice(window, begin, review, user, until, tmp_path):
    begin("금리는 3.5% 입니다", "금리는 35% 입니다")
    press(review.banner, "Add to the error list")
    until(lambda: listed(review, "hypothesis") == ["35%"])
    review.errors.go_to(review.errors.all_errors[0])
    review.judge("wrong")
    user.paths.append(tmp_path / "s.xlsx")
    trigger(window, "Sheet for the transcriber (XLSX)…")
    until((tmp_path / "s.xlsx").exists)
    (row,) = read(tmp_path / "s.xlsx")[1]
    assert {"35%", "3.5%"} <= set(row.values())
    press(review.banner, "Show them")
    assert not window.pair.view.is_reviewing


def test_two_named_versions_are_settled_down_to_their_signs(window, begin, review, figures, user, until, tmp_path):
    begin("금리는 3.5% 예산 할 수 있다 끝.", "금리는 35% 예상 할수 있다 끝?")
    before = figures()
    trigger(window.menuBar(), "Settle two versions (name the sides)…")
    dialog = dialog_of(window, SideNamesDialog)
    for field, name in zip(dialog.names.values(), "갑을", strict=True):
        field.setText(name)
    dialog.accept()
    until(lambda: len(review.errors.all_errors) == 4)
    assert (listed(review, "hypothesis"), figures()) == (["35%", "예상", "할수", "끝?"], before)
    assert [review.verdicts.buttons[key].property("tone") for key in ("wrong", "reference")] == ["accent"] * 2
    review.errors.go_to(review.errors.all_errors[0])
    for verdict in ("reference", "wrong", "reference"):
        review.judge(verdict)
    review.begin_correcting()
    review.correction_form.words["hyp"].setText("끝!")
    review.correction_form.apply()
    until(lambda: listed(review, "hypothesis")[-1] == "끝!")
    assert listed(review, "verdict") == ["✓ 을", "✓ 갑", "✓ 을", "✓ 을"]
    review.errors.go_to(review.errors.all_errors[1])
    review.begin_correcting()
    review.correction_form.words["ref"].setText("결산")
    review.correction_form.apply()
    until(lambda: listed(review, "reference")[1] == "결산")
    assert listed(review, "verdict")[1] == "✓ 갑"
    user.paths.append(tmp_path / "f.txt")
    trigger(window, "Corrected transcript…")
    until((tmp_path / "f.txt").exists)
    assert (tmp_path / "f.txt").read_text("utf-8") == "금리는 35% 결산 할수 있다 끝!"


def test_export_offers_three_things_and_the_rest_one_level_down(window):
    def offered():
        window.export.menu().aboutToShow.emit()
        actions = window.export.menu().actions()
        return [action.text() for action in actions if action.isVisible() and not action.isSeparator()]

    page, sheet = "One page for a manager (PDF)…", "Sheet for the transcriber (XLSX)…"
    assert offered() == [page, sheet, "Corrected transcript…", "Other exports"]
    trigger(window, "Many pairs")
    press(window, "Load example")
    assert offered() == [page, sheet, "Corrected transcripts…", "Other exports"]
    trigger(window, "Compare")
    assert offered() == [page, "Other exports"]
