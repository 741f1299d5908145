"""The one sheet that goes back to a transcriber, whichever way the work was inspected."""

import csv
from datetime import timedelta

import openpyxl
import pytest

from cpcer_desktop.i18n import set_language
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.storage.work_file import WorkFile, read_project
from cpcer_desktop.project.verdict_table import apply_verdicts, read_verdicts
from cpcer_desktop.reports.content import ReportOptions
from cpcer_desktop.reports.export import export_sheet, sheet_report, write_report
from cpcer_desktop.scoring.problems import InputError
from tests.project.helpers import pair_of, scored
from tests.project.test_proofread_results import proofread, result_of

REF = "[00:00:05] 가: 금액은 3500원 입니다 감사합니다\n[00:01:10] 나: 갱신형 상품이 맞나요 오늘 확인 부탁해요"
HYP = "[00:00:05] A: 금액은 3600원 입니다 감사합니다\n[00:01:10] B: =개인형 상품이 맞나요 확인 부탁해요"


def rescored(pair):
    scored(pair)
    return pair


def ids(pair):
    return [error.id for error in inspect_job(pair.job()).errors]


def read(path):
    (sheet,) = openpyxl.load_workbook(path).worksheets
    assert not any(cell.data_type == "f" for row in sheet.iter_rows() for cell in row)
    cells = list(sheet.values)
    header = next(number for number, row in enumerate(cells) if "ID" in row)
    lines = [text for row in cells[:header] for text in row if text]
    return lines, [dict(zip(cells[header], row, strict=True)) for row in cells[header + 1 :]]


def sheet_of(pair, path, *options, **keywords):
    export_sheet(pair.totals(), path, *options, **keywords)
    return read(path)


def shown(rows, *titles):
    return [tuple(row[title] for title in titles) for row in rows]


def type_into(path, title, text):
    book = openpyxl.load_workbook(path)
    header = next(cell for row in book.active.iter_rows() for cell in row if cell.value == title)
    header.offset(1).value = text
    book.save(path)


def test_a_reviewed_pair_has_only_the_transcribers_errors_with_their_categories(tmp_path):
    pair = rescored(pair_of(REF, HYP))
    lines, rows = sheet_of(pair, tmp_path / "s.xlsx")
    assert shown(rows, "Line", "Speaker", "As typed", "Should be", "Category") == [
        (1, "A", "3600원", "3500원", "Number"),
        (2, "B", "=개인형", "갱신형", "Misheard"),
        (2, "B", None, "오늘", "Omitted"),
    ]
    assert timedelta(seconds=70) <= rows[1]["Time"] < timedelta(seconds=75)
    assert lines[-1] == "Total 3 · Misheard 1 · Omitted 1 · Number 1"
    pair.set_verdict(ids(pair)[:1], "reference")
    pair.set_verdict(ids(pair)[2:], "accept")
    assert sheet_of(pair, tmp_path / "s.xlsx")[0][-1] == "Total 1 · Misheard 1"


def test_a_chosen_category_is_stored_and_survives_an_imported_verdict(tmp_path):
    pair = rescored(pair_of(REF, HYP))
    file = WorkFile.create(tmp_path / "w.cpcer", pair)
    pair.set_category(inspect_job(pair.job()).errors[:1], "misheard")
    file.close()
    opened = rescored(read_project(tmp_path / "w.cpcer"))
    assert sheet_of(opened, tmp_path / "s.xlsx")[0][-1] == "Total 3 · Misheard 2 · Omitted 1"
    type_into(tmp_path / "s.xlsx", "Verdict", "1")
    apply_verdicts(opened, read_verdicts(tmp_path / "s.xlsx"))
    decision = opened.decision(ids(opened)[0])
    assert (decision.verdict, decision.category) == ("wrong", "misheard")


@pytest.mark.parametrize("has_reference", [True, False])
def test_errors_that_the_reviewer_put_right_in_the_text_are_still_listed(tmp_path, has_reference):
    right = "가: 금리는 3.5% 예산입니다 번호는 010-2345-6789"
    typed = "가: 금리는 35% 예상입니다 번호는 010-2345-6780"
    pair = pair_of(right, typed) if has_reference else proofread(text=typed)
    pair.begin_correcting("hyp")
    pair.edit("hyp", right)
    result_of(pair)
    rows = shown(sheet_of(pair, tmp_path / "s.xlsx")[1], "As typed", "Should be", "Category")
    assert rows[:2] == [("35%", "3.5%", "Number"), ("예상입니다", "예산입니다", "Misheard")]
    assert (rows[2][2], "678" in str(rows)) == ("Number", has_reference)


def test_speech_given_to_the_wrong_speaker_names_both_as_the_transcriber_does(tmp_path):
    turns = "{0}: 오늘 회의를 지금부터 시작하겠습니다\n{1}: 준비한 자료부터 나누어 드리겠습니다\n{2}: 고맙습니다"
    pair = rescored(pair_of(turns.format(*"가나가"), turns.format(*"ABB")))
    rows = sheet_of(pair, tmp_path / "s.xlsx")[1]
    assert shown(rows, "As typed", "Should be", "Category") == [("B: 고맙습니다", "A: 고맙습니다", "Speaker")]


def test_a_proofread_file_lists_corrections_and_checks_in_line_order_and_masked(tmp_path):
    text = "[00:00:01] 가: 금리는 35% 입니다\n[00:00:09] 나: 번호는 010-2345-6789 예요\n[00:00:20] 가: 알겠읍니다"
    pair = proofread(("35%", "3.5%"), ("읍", "습"), text=text)
    result_of(pair)
    lines, rows = sheet_of(pair, tmp_path / "s.xlsx")
    assert shown(rows, "Line", "Category") == [(1, "Number"), (2, "Personal data"), (3, "Misheard")]
    assert [row["Time"].seconds for row in rows] == [1, 9, 20]
    assert shown(rows, "As typed", "Should be")[0] == ("35%", "3.5%")
    assert "6789" not in str((lines, rows))


def test_masking_or_leaving_out_the_text_keeps_the_category(tmp_path):
    rules = OPTIONS["guideline"].with_value(Rules(), "general")
    pair = rescored(pair_of("번호는 010-2345-6789 예요", "번호는 010-2345-6780 예요", rules))
    for with_text in (True, False):
        rows = sheet_of(pair, tmp_path / "s.xlsx", ReportOptions(with_text))[1]
        assert sorted(row["Category"] for row in rows) == ["Number", "Personal data"]
        assert ("678" in str(shown(rows, *list(rows[0])[:-1])), "번호는" in str(rows)) == (False, with_text)


@pytest.mark.parametrize("title", ["Verdict", "Note"])
def test_typed_work_is_not_overwritten(tmp_path, title):
    pair, path = rescored(pair_of(REF, HYP)), tmp_path / "s.xlsx"
    sheet_of(pair, path)
    type_into(path, title, "Acceptable")
    with pytest.raises(InputError, match="would be lost"):
        sheet_of(pair, path)


def test_a_note_on_a_correction_is_guarded_and_is_no_verdict(tmp_path):
    pair, path = proofread(("읍", "습"), ("35", "3.5")), tmp_path / "s.xlsx"
    result_of(pair)
    sheet_of(pair, path)
    type_into(path, "Note", "다시 들어 봤습니다")
    with pytest.raises(InputError, match="would be lost"):
        sheet_of(pair, path)
    assert read_verdicts(path) == []


def test_text_stays_text_in_a_page_and_in_csv(tmp_path):
    pair = rescored(pair_of("하나 둘 셋", "하나 =<b>넷</b> 셋"))
    pair.set_metadata(comment="<script>")
    for suffix in ("html", "csv"):
        export_sheet(pair.totals(), tmp_path / f"s.{suffix}")
    page = (tmp_path / "s.html").read_text("utf-8")
    assert ("&lt;b&gt;넷" in page, "<script>" in page, page.count("<table")) == (True, False, 1)
    (row,) = csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines())
    assert (row["As typed"], "Total 1" in row["Summary"]) == ("'=<b>넷</b>", True)


def test_a_group_of_one_file_still_names_it(tmp_path):
    path = tmp_path / "s.html"
    write_report(sheet_report(rescored(pair_of(REF, HYP)).totals(), path, group="갑"), path)
    page = path.read_text("utf-8")
    assert ("Things to correct: 갑" in page, "Typed text" in page) == (True, True)


def test_a_file_without_errors_gives_an_empty_sheet(tmp_path):
    lines, rows = sheet_of(rescored(pair_of(REF, REF)), tmp_path / "s.xlsx")
    assert (lines[-1], rows) == ("Total 0", [])


@pytest.mark.parametrize("language", ["ko", "en"])
def test_the_labels_of_earlier_releases_still_read(tmp_path, language):
    korean = ["오류 맞음", "정답이 틀림", "허용", "청취 불가", "보류"]
    english = ["Real error", "Reference is wrong", "Acceptable", "Inaudible", "On hold"]
    rows = "".join(f"a,t{number},{label},\n" for number, label in enumerate([*korean, *english, "오류 확정"]))
    (tmp_path / "v.csv").write_text(f"이름,ID,판정,메모\n{rows}", "utf-8")
    set_language(language)
    try:
        verdicts = [row.decision.verdict for row in read_verdicts(tmp_path / "v.csv")]
    finally:
        set_language("en")
    assert verdicts == ["wrong", "reference", "accept", "inaudible", "hold"] * 2 + ["wrong"]


def test_a_proofread_file_has_its_accuracy_once(tmp_path):
    pair = proofread(("읍", "습"))
    result_of(pair)
    assert sum("Accuracy at most" in line for line in sheet_of(pair, tmp_path / "s.xlsx")[0]) == 1
