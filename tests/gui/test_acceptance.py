"""A delivery from its arrival to its return, and back again."""

import csv
from pathlib import Path

import openpyxl
import pypdfium2
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.files.report_export import ReportMetadataDialog
from cpcer_desktop.project.options import OPTIONS
from tests.gui.driving import cells, choose, click_cell, dialog_of, drop, pick, press, trigger
from tests.helpers import write_files
from tests.stored_excerpts import give_excerpts

TRUE = "상담사: 금리는 연 3.5%이고 든든플러스 상품입니다\n고객: 네 잘 알겠습니다 서류는 내일 오전에 보내겠습니다"
DELIVERED = {
    "갑/c1_보험.txt": TRUE,
    "갑/c2_대출.txt": TRUE.replace("3.5", "3.6"),
    "을/c3_보험.txt": TRUE.replace("든든", "튼튼").replace("오전", "오후"),
    "을/c4_대출.txt": TRUE.replace("내일 오전에", "모레"),
}


@pytest.fixture
def tab(window, settled, tmp_path):
    write_files(tmp_path / "ref", {name.partition("/")[2]: TRUE for name in DELIVERED})
    window.opener.open_arguments([tmp_path / "ref", write_files(tmp_path / "hyp", DELIVERED)])
    window.workspace.rules.set(OPTIONS["min_accuracy"], 95)
    pick(settled(window.delivery).group, "By folder: 갑, 을")
    return settled(window.delivery)


def test_groups_have_their_own_verdict_and_collapse(window, tab):
    table = tab.files.table
    trigger(window, "Fold the totals away")
    assert (tab.summary.cards.isVisible(), tab.summary.headline.isVisible()) == (False, True)
    assert cells(table, "name", "status") == [
        ["갑 (2)", "Pass"],
        ["c1_보험", "Pass"],
        ["c2_대출", "Pass"],
        ["을 (2)", "Fail"],
        ["c3_보험", "Fail"],
        ["c4_대출", "Fail"],
    ]
    click_cell(table, 0)
    assert cells(table, "name") == [["갑 (2)"], ["을 (2)"], ["c3_보험"], ["c4_대출"]]
    assert len(tab.files.pairs_in_order()) == 4
    choose(tab.files.filter, "numbers")
    assert cells(table, "name", "status") == [["갑 (1)", ""]]


def test_groups_come_from_names_or_an_assignment_sheet(tab, settled, user, tmp_path):
    def headings():
        return [section.heading.name for section in settled(tab).files.table.rows.sections.values()]

    pick(tab.group, "By part 2 of the name: 보험, 대출")
    assert headings() == ["대출 (2)", "보험 (2)"]
    sheet = "배정표\n\n파일;분야;전사자\nc1_보험.txt;가;김\nc2_대출;가;김\nc3_보험.txt;나;이\n"
    user.paths, user.answers = [write_files(tmp_path, {"sheet.csv": sheet.encode("cp949")}) / "sheet.csv"], ["전사자"]
    pick(tab.group, "By an assignment sheet…")
    assert headings() == ["김 (2)", "이 (1)", "(no label) (1)"]


def test_numbers_and_terms_are_marked_even_where_the_rate_passes(window, tab, settled, until):
    window.workspace.rules.set(OPTIONS["terms"], ("든든플러스",))
    rows = cells(settled(tab).files.table, "status", "remark")
    assert (rows[2], rows[4]) == (["Pass", "Changed number"], ["Fail", "Missed term"])
    until(lambda: tab.tabs.width() >= tab.tabs.tabRect(2).right() > 0)
    tab.tabs.setCurrentIndex(2)
    assert cells(tab.terms, "term", "recall") == [["든든플러스", "75.00%"]]
    window.workspace.rules.set(OPTIONS["fail_on"], frozenset({"numbers"}))
    assert cells(settled(tab).files.table, "status")[2] == ["Fail"]


def test_each_group_gets_a_report_of_its_own_files(window, tab, user, tmp_path):
    user.paths, user.answers = [tmp_path / "반려.xlsx"] * 2, [None]
    trigger(window, "Sheet for the transcriber (XLSX)…")
    for name, other in (("갑", "c3_보험"), ("을", "c1_보험")):
        book = openpyxl.load_workbook(tmp_path / f"반려-{name}.xlsx")
        text = " ".join(str(cell) for sheet in book for row in sheet.values for cell in row)
        assert (f"{name}/" in text, other in text) == (True, False)
    trigger(window, "Sheet for the transcriber (XLSX)…")
    assert user.questions[0].startswith("Files that exist already: 2")


def test_the_managers_page_is_one_a4_page_with_the_reviewer(window, tab, user, tmp_path):
    def fill_in():
        dialog = dialog_of(window, ReportMetadataDialog)
        QTest.keyClicks(dialog.reviewer, "Reviewer <b>7</b>")
        dialog.comment.setPlainText("재납품을 요청합니다")
        press(dialog, "Save as PDF…")

    window.preferences.change(theme="dark")
    user.paths = [tmp_path / "page.pdf"]
    QTimer.singleShot(0, fill_in)
    trigger(window, "One page for a manager (PDF)…")
    document = pypdfium2.PdfDocument(tmp_path / "page.pdf")
    (page,) = document
    text = "".join(page.get_textpage().get_text_range().split())
    assert [round(side) for side in page.get_size()] == [595, 842]
    assert [phrase for phrase in ("Fail.", "Reviewer<b>7</b>", "재납품을요청합니다") if phrase not in text] == []
    document.close()


def test_verdicts_typed_into_the_error_list_come_back_and_correct_the_files(window, tab, settled, user, tmp_path):
    listed = tmp_path / "errors.csv"
    user.paths = [listed, listed, tmp_path / "corrected"]
    trigger(window, "Error list alone (CSV)…")
    rows = list(csv.DictReader(listed.read_text("utf-8-sig").splitlines()))
    with listed.open("w", encoding="cp949", newline="") as file:
        csv.writer(file).writerows(
            [["Name", "ID", "판정"], *([row["Name"], row["ID"], "오류 맞음"] for row in rows[::-1])]
        )
    trigger(window, "Read verdicts from a table…")
    assert (settled(tab).summary.progress.text(), user.warnings) == (f"Judged {len(rows)} / {len(rows)}", [])
    trigger(window, "Corrected transcripts…")
    assert [(tmp_path / "corrected" / name).read_text("utf-8") for name in DELIVERED] == [TRUE] * 4


def test_dropped_files_of_the_same_names_are_the_next_round(window, tab, settled, user, tmp_path):
    redone = write_files(tmp_path / "again", {"c3_보험_v2.txt": TRUE.replace("오전", "오후"), "c4_대출.txt": TRUE})
    user.answers = [0]
    tab.project.set_metadata(comment="재납품을 요청합니다")
    drop(tab.sources["hyp"], redone)
    table = settled(tab).files.table
    assert cells(table, "name", "fixed", "remaining", "introduced", "status")[3:] == [
        ["을 (2)", "2", "1", "0", "Pass"],
        ["c3_보험", "1", "1", "0", "Pass"],
        ["c4_대출", "1", "0", "0", "Pass"],
    ]
    assert tab.summary.headline.sentence.text().startswith("✓ Pass.")
    assert window.footer.message.text().endswith("Your comment is still the one on the last round.")
    trigger(window, "Undo")
    assert settled(tab).summary.headline.sentence.text().startswith("✕ Fail.")


def test_a_stored_excerpt_counts_once_it_is_checked(window, settled, until, user, tmp_path):
    tab, words = window.delivery, ["하나", "둘", "셋", "넷", "다섯", "여섯", "일곱", "여덟", "아홉", "열"]
    text = "\n".join(f"[00:{n:02}:00] A: {word} 번째 안건을 말씀드립니다" for n, word in enumerate(words))
    window.workspace.show_tab(tab)
    drop(tab.sources["hyp"], write_files(tmp_path / "hyp", {"a.txt": text, "b.txt": text}))
    give_excerpts(settled(tab).project, dict.fromkeys(tab.project.pairs, text.partition("\n[00:03")[0]))
    assert cells(settled(tab).files.table, "status") == [["Sample not checked"]] * 2
    assert tab.summary.progress.text() == "Samples checked 0 / 2"
    press(tab, "Check the samples")
    detail = dialog_of(window, DetailDialog)
    pair = detail.session.pair
    until(lambda: not pair.hyp.needs_loading)
    pair.edit("ref", pair.ref.text.replace("말씀", "말쌈", 1))
    pair.mark_checked()
    detail.close()
    assert settled(tab).overview.listing.totals.total.plain.errors == 1
    assert (tab.summary.coverage.text(), tab.summary.progress.text()) == ("1 of 2 scored", "Samples checked 1 / 2")
    user.answers = [None, 0]
    for samples in (2, 0):
        tab.sources["ref"].clear.trigger()
        assert sum(not pair.ref.is_blank for pair in tab.project.pairs) == samples
    assert (tab.project.excerpt_draw, tab.project.rules.settings.excerpt, len(tab.project.pairs)) == (None, False, 2)
    trigger(window, "Undo")
    assert settled(tab).summary.progress.text() == "Samples checked 1 / 2"


def test_the_example_is_a_delivery_in_memory(window, settled, tmp_path):
    window.workspace.show_tab(window.delivery)
    press(window, "Load example")
    tab = settled(window.delivery)
    assert (window.workspace.tab, tab.summary.coverage.text()) == (tab, "12 of 12 scored · Pass 8 · Fail 4")
    assert (window.workspace.keeper.problems(), window.preferences.rules.threshold) == ([], None)
    drop(tab.sources["ref"], write_files(tmp_path / "own", {"a.txt": TRUE}))
    assert (cells(settled(tab).files.table, "name"), tab.project.rules.terms) == ([["a"]], ())


def test_each_group_gets_a_pdf_page_of_its_own(window, tab, user, tmp_path):
    user.paths = [tmp_path / "반려.pdf"]
    trigger(window, "Sheet for the transcriber (XLSX)…")
    for name, verdict, other in (("갑", "Pass.", "c3_"), ("을", "Fail.", "c2_")):
        document = pypdfium2.PdfDocument(tmp_path / f"반려-{name}.pdf")
        (page,) = document
        text = page.get_textpage().get_text_range()
        assert (verdict in text, name in text, other in text) == (True, True, False)
        document.close()


def test_a_folder_is_taken_for_recordings_only_if_it_has_some(window, tab, settled, user, tmp_path):
    user.paths = [tmp_path / "ref"]
    trigger(window, "Folder of recordings…")
    assert settled(tab).project.shared.recordings_folder is None
    drop(tab.sources["hyp"], write_files(tmp_path / "sound", {"c1_보험.wav": b"RIFF"}))
    assert settled(tab).project.shared.recordings_folder == tmp_path / "sound"
    assert window.footer.message.text().startswith("Recordings found in “sound”: 1.")


def test_parts_of_names_that_make_no_groups_are_not_offered(window, settled, tmp_path):
    names = "call_001_kim", "call_002_kim", "call_003_lee"
    window.opener.open_many({"hyp": [write_files(tmp_path / "hyp", {f"{name}.txt": TRUE for name in names})]})
    menu = settled(window.delivery).group.menu()
    menu.aboutToShow.emit()
    assert [action.text() for action in menu.actions() if "part" in action.text()] == [
        "By part 3 of the name: kim, lee"
    ]


def test_the_selected_row_stays_in_view_when_the_table_gets_shorter(window, tab, until):
    table = tab.files.table
    tab.files.select(tab.files.pairs_in_order()[-1])
    table.setFixedHeight(110)
    assert table.viewport().rect().contains(table.visualRect(table.currentIndex()))


def test_a_folder_for_each_transcriber_is_offered_as_the_grouping(tab, settled):
    pick(tab.group, "No groups")
    press(settled(tab).summary.banner, "Group by folder")
    assert (cells(settled(tab).files.table, "name")[0], tab.summary.banner.isVisible()) == (["갑 (2)"], False)


@pytest.mark.parametrize("is_wanted", [False, True])
def test_the_comment_reaches_the_transcribers_only_if_the_user_says_so(window, tab, user, tmp_path, is_wanted):
    comment = "을과는 재계약하지 않겠습니다"
    tab.project.set_metadata(comment=comment)
    user.paths, user.answers = [tmp_path / "반려.html"], [int(is_wanted)]
    trigger(window, "Sheet for the transcriber (XLSX)…")
    assert (comment in (tmp_path / "반려-갑.html").read_text("utf-8")) == is_wanted
    assert (comment in user.questions[0], tab.project.about.comment) == (True, comment)


def test_reports_for_each_group_offer_to_group_by_folder(window, tab, settled, user, tmp_path):
    pick(tab.group, "No groups")
    settled(tab)
    user.paths, user.answers = [tmp_path / "반려.xlsx"], [0]
    trigger(window, "Sheet for the transcriber (XLSX)…")
    assert (sorted(path.name for path in tmp_path.glob("*.xlsx")), user.warnings) == (
        ["반려-갑.xlsx", "반려-을.xlsx"],
        [],
    )


def test_a_sampled_delivery_is_offered_its_folders_as_groups_and_keeps_the_samples(window, settled, tmp_path):
    window.opener.open_many({"hyp": [write_files(tmp_path / "hyp", DELIVERED)]})
    tab = settled(window.delivery)
    give_excerpts(tab.project, dict.fromkeys(tab.project.pairs, TRUE))
    press(settled(tab).summary.banner, "Group by folder")
    assert cells(settled(tab).files.table, "name")[0] == ["갑 (2)"]
    assert [pair.ref.text for pair in tab.project.pairs] == [TRUE] * 4


def test_a_report_is_not_named_like_an_input_or_an_earlier_round(window, tab, settled, user, tmp_path, monkeypatch):
    names = []

    def decline(parent, title, path, filters):
        names.append(Path(path).name)
        return "", ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", decline)
    trigger(window, "Sheet for the transcriber (XLSX)…")
    user.answers = [0]
    drop(tab.sources["hyp"], write_files(tmp_path / "again", {"을/c4_대출.txt": TRUE}))
    settled(tab)
    trigger(window, "Sheet for the transcriber (XLSX)…")
    tables = dict.fromkeys(["call.csv", "other.csv"], "speaker,text\nA,안녕하세요")
    window.workspace.show_tab(window.pair)
    window.opener.open_arguments([write_files(tmp_path, tables) / name for name in tables])
    settled(window.workspace.tab)
    trigger(window, "Table of scores (CSV)…")
    assert names == ["hyp Review.xlsx", "again Review.xlsx", "call report.csv"]


@pytest.mark.parametrize(("answer", "rounds", "samples"), [(None, 0, 2), (0, 1, 2), (1, 0, 0)])
def test_a_corrected_delivery_dropped_on_the_references_asks_before_it_displaces_samples(
    window, settled, until, user, tmp_path, answer, rounds, samples
):
    tab, files = window.delivery, dict.fromkeys(["a.txt", "b.txt"], TRUE)
    window.workspace.show_tab(tab)
    drop(tab.sources["hyp"], write_files(tmp_path / "first", files))
    give_excerpts(settled(tab).project, dict.fromkeys(tab.project.pairs, TRUE))
    user.answers = [answer]
    drop(settled(tab).sources["ref"], write_files(tmp_path / "second", files))
    until(lambda: not user.answers)
    pairs = settled(tab).project.pairs
    assert ([len(pair.earlier) for pair in pairs], sum(not pair.ref.path for pair in pairs)) == ([rounds] * 2, samples)
