"""The list of errors: its rows, its filters and the place reached."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cpcer_desktop.gui.review.error_list import FixedErrorsDialog
from cpcer_desktop.gui.widgets.table_view import PADDING
from cpcer_desktop.gui.widgets.theme import bold
from tests.gui.driving import (
    LEFT,
    cells,
    click_cell,
    dialog_of,
    piece_point,
    press,
    trigger,
)
from tests.gui.reviewing import (
    CALL,
    CONTROL,
    hit,
    listed,
    open_files,
    progress,
    selections,
    set_option,
    texts,
    type_keys,
)
from tests.helpers import HYP, REF_FILE, write_files


def filter_by(review, name):
    menu = review.errors.filters.menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith(f"{name}\t")).trigger()


def test_every_error_is_listed_beside_its_context(begin, review, qtmodeltester):
    begin()
    assert listed(review, "time", "speaker", "reference", "hypothesis") == [
        ["00:05", "화자2", "네", "→ 화자1"],
        ["00:10", "화자1", "예산입니다", "예상입니다"],
        ["00:15", "화자2", "확정되었습니다", "확정됐습니다"],
    ]
    assert (review.view.span, progress(review)) == (review.errors.all_errors[0].span, "Judged 0 / 3")
    qtmodeltester.check(review.errors.table.model())


def test_filters(window, begin, review, figures):
    set_option(window, "terms", ("갱신형",))
    begin(*CALL)
    type_keys("5")
    for name, words in {
        "Number": ["3,500만"],
        "Term": ["갱신형"],
        "On hold": ["3,500만"],
        "고객": ["갱신형", "확인되었습니다"],
        "Unjudged": ["확인되었습니다", "갱신형", "확인되었습니다"],
    }.items():
        filter_by(review, name)
        assert listed(review, "reference") == words
    type_keys("1")
    assert listed(review, "reference") == ["확인되었습니다"] * 2
    hit(Qt.Key.Key_F, CONTROL)
    type_keys("없는말")
    assert (listed(review, "reference"), review.current) == ([], None)
    hit(Qt.Key.Key_Escape)
    type_keys("11")
    assert (listed(review, "reference"), progress(review)) == ([], "Judged 4 / 4")


def test_a_cell_of_the_speaker_map_filters(window, begin, review):
    begin()
    press(window, "Input")
    findings = window.pair.result.breakdown
    findings.show_page(findings.speakers)
    click_cell(findings.heat_map, 1, 1)
    assert (review.isVisible(), listed(review, "reference")) == (True, ["네"])


def test_a_click_in_the_alignment_goes_to_that_error_and_the_editors_open_there(window, begin, review):
    begin()
    QTest.mouseClick(review.view.viewport(), LEFT, pos=piece_point(review.view, "산", lower=True))
    hit(Qt.Key.Key_E, CONTROL)
    assert selections(window.pair.view) == ["예산입니다", "예상입니다"]


def test_a_number_that_the_list_cannot_have_is_pointed_out(begin, review):
    begin("금리는 3.5% 입니다", "금리는 35% 입니다")
    assert "3.5% → 35%" in review.banner.message.text()
    press(review.banner, "Close")
    assert not review.banner.isVisible()


def test_a_corrected_delivery_shows_what_remains_and_what_is_new(window, review, figures, user, tmp_path):
    again = HYP.replace("예상", "예산").replace("회의를", "회식을")
    write_files(tmp_path, {"h.txt": HYP, "h_v2.txt": again})
    open_files(window, REF_FILE, tmp_path / "h.txt")
    figures()
    press(window, "Review")
    type_keys("113")
    user.answers = [0]
    window.pair.open("hyp", tmp_path / "h_v2.txt")
    figures()
    assert listed(review, "reference", "round", "verdict") == [
        ["회의를", "New error", ""],
        ["네", "Still there", "Real error"],
        ["확정되었습니다", "Still there", "Acceptable"],
    ]
    table = review.errors.table
    for width, gives_way in ((1900, False), (1090, True)):
        window.resize(width, 700)
        QApplication.processEvents()
        assert table.isColumnHidden(table.rows.column_index("speaker")) == gives_way
        assert 0 <= table.viewport().width() - table.horizontalHeader().length() < 8
    assert "1 fixed · 2 remain · 1 new" in review.score_line.last_round.text()
    filter_by(review, "Fixed since the last round…")
    dialog = dialog_of(window, FixedErrorsDialog)
    assert cells(dialog.table) == [["3", "화자1", "예산입니다", "예상입니다"]]
    press(dialog, "Close")


@pytest.mark.parametrize("clears_first", [False, True])
def test_the_next_recordings_transcript_starts_new_work(window, review, figures, user, tmp_path, clears_first):
    open_files(window, REF_FILE, write_files(tmp_path, {"h.txt": HYP, "next.txt": "다음 회의"}) / "h.txt")
    figures()
    press(window, "Review")
    type_keys("1")
    if clears_first:
        window.pair.panes["ref"].file.clear()
    user.answers = [1, 1]
    window.pair.open("ref", tmp_path / "next.txt")
    figures()
    assert (texts(window.pair.view), window.pair.project.decisions, review.isVisible()) == (
        ["다음 회의", ""],
        {},
        False,
    )


def test_saved_work_opens_at_the_place_reached(window, begin, review, figures, user, tmp_path):
    begin()
    type_keys("1메모")
    user.paths = [tmp_path / "work.cpcer"]
    hit(Qt.Key.Key_S, CONTROL)
    trigger(window.menuBar(), "New work")
    assert not review.isVisible()
    window.opener.open_work_file(tmp_path / "work.cpcer")
    figures()
    assert (review.isVisible(), review.current.reference, review.verdicts.note.text()) == (True, "예산입니다", "메모")


def test_the_hidden_editors_take_no_height_from_the_review(window, begin, review):
    begin()
    assert review.parentWidget().minimumSizeHint().height() == review.minimumSizeHint().height()
    assert review.minimumSizeHint().height() < window.pair.view.input.minimumSizeHint().height()


@pytest.mark.parametrize("language", ["ko", "en"])
def test_on_a_small_laptop_the_list_has_its_words_whole(small_laptop, begin, review, until, language):
    begin()
    small_laptop.preferences.change(language=language)
    table = review.errors.table
    needed = QFontMetrics(bold(table.font())).horizontalAdvance("확정되었습니다") + 2 * PADDING
    until(lambda: table.columnWidth(table.rows.column_index("reference")) >= needed)
    assert table.horizontalHeader().length() <= table.viewport().width()


def test_a_second_round_is_readable_on_a_small_screen(each_font, window, review, figures, user, tmp_path):
    said = "[00:00:05] 사회자: 질문 드리겠습니다\n[00:00:09] 발표자: 미국보다 깁니다"
    first = said.replace("습니다", "어요")
    write_files(tmp_path, {"r.txt": said, "h.txt": first, "h_v2.txt": first.replace("미국", "중국")})
    open_files(window, tmp_path / "r.txt", tmp_path / "h.txt")
    figures()
    press(window, "Review")
    type_keys("1")
    user.answers = [0]
    window.pair.open("hyp", tmp_path / "h_v2.txt")
    figures()
    window.preferences.change(language="ko")
    window.resize(911, 490)
    figures()
    QApplication.processEvents()
    table, line = review.errors.table, review.score_line.last_round
    assert line.text().startswith("이전 납품 대비")
    assert line.sizeHint().width() <= line.width()
    for key, words in (("reference", "드리겠습니다"), ("hypothesis", "드리겠어요")):
        needed = QFontMetrics(bold(table.font())).horizontalAdvance(words) + 2 * PADDING
        assert table.columnWidth(table.rows.column_index(key)) >= needed
