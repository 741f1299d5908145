"""Tables of corrections as people save them, and what the reports quote from them."""

import json
from dataclasses import replace

import openpyxl
import pytest

from cpcer_desktop.project.batch_scoring import score_project
from cpcer_desktop.project.sample.corrections import with_corrected_text
from cpcer_desktop.project.storage.work_file import read_project
from cpcer_desktop.reports.returned_work import failed_parts, write_returns
from tests.helpers import write_files

CALL = "상담사: 요금은 삼만 원입니다\n고객: 네 알겠습니다\n"


@pytest.fixture
def show(cpcer, tmp_path):
    def show(table, *flags):
        write_files(tmp_path, {"t.csv": table})
        return cpcer("show", tmp_path / "w.cpcer", "--corrections", tmp_path / "t.csv", "--json", *flags)

    return show


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,text\n{id},#NAME?", "#NAME?"),
        ("id,text,\n{id},네, 알겠습니다", "more cells"),
        ("id,text,Text\n{id},네,예", "two columns"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(draw, show, table, cause):
    (segment,) = draw({"a.txt": CALL})
    run = show(table.format(id=segment["id"]))
    assert (run.status, cause in run.err) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        "상담사: 요금은 사만 원입니다 고객: 네 알겠습니다",
        '"상담사 : 요금은 사만 원입니다\n고객 : 네 알겠습니다"',
        "[상담사] 요금은 사만 원입니다 [고객] 네 알겠습니다",
    ],
)
def test_the_speakers_names_are_not_speech(draw, show, text):
    (segment,) = draw({"a.txt": CALL})
    (pair,) = show(f"id,text\n{segment['id']},{text}").data["pairs"]
    assert [(item["hypothesis"], item["reference"]) for item in pair["corrections"]] == [("삼만", "사만")]


def test_the_work_file_keeps_a_korean_tables_corrections_and_not_its_notices(cpcer, draw, show, tmp_path):
    (segment,) = draw({"a.txt": "하나 둘"})
    run = show(f"아이디,텍스트\n{segment['id']},하나 셋\ns0,넷", "--save", tmp_path / "w.cpcer")
    assert [notice["code"] for notice in run.data["notices"]] == ["correction_unmatched"]
    stored = cpcer("show", tmp_path / "w.cpcer", "--json").data
    assert (stored["notices"], stored["total"]["cp"]["errors"]) == ([], 1)


def test_a_table_keeps_the_speakers_that_were_corrected_in_the_window(draw, tmp_path):
    draw({"a.txt": CALL})
    (segment,) = read_project(tmp_path / "w.cpcer").sample.segments
    segment = replace(segment, edits=segment.draft.assign(1, "팀장").edits)
    changes = with_corrected_text(segment, segment.text.replace("삼만", "사만")).draft.changes
    assert [change.right for change in changes] == ["사만", "팀장"]


def test_a_row_that_takes_back_earlier_corrections_is_named(draw, show, tmp_path):
    (segment,) = draw({"a.txt": CALL})
    table = f"id,text\n{segment['id']},{segment['text']}"
    assert show(table.replace("삼만", "사만"), "--save", tmp_path / "w.cpcer").data["notices"] == []
    assert show(table.replace("삼만", "사만")).data["notices"] == []
    assert [notice["code"] for notice in show(table).data["notices"]] == ["correction_replaced"]


@pytest.mark.parametrize(
    ("delivered", "corrected", "secret", "category"),
    [
        ("저는 홍길동입니다", "저는 ***입니다", "길동", "Personal data"),
        ("제 것은 01O-2345-678 입니다", "제 것은 010-2345-6789 입니다", "2345", "Number"),
    ],
)
def test_personal_data_is_masked_in_both_wordings(draw, show, tmp_path, delivered, corrected, secret, category):
    (segment,) = draw({"a.txt": f"고객: {delivered}"})
    show(f"id,text\n{segment['id']},{corrected}", "--sheet", tmp_path / "s.csv", "--report", tmp_path / "r.json")
    sheet, report = ((tmp_path / name).read_text(encoding="utf-8-sig") for name in ("s.csv", "r.json"))
    assert json.loads(report)["pairs"][0]["corrections"]
    assert (secret in sheet, secret in report, category in sheet) == (False, False, True)


def test_a_returned_folder_names_the_failed_file_and_nothing_of_another_group(cpcer, draw, show, tmp_path):
    files = {"갑돌/one.txt": "요금은 3만 원", "갑돌/two.txt": "네", "을순/other.txt": "사과 5개"}
    segments = draw(files, "--fail-on", "numbers", "--group-by", "folder", "--comment", "팀장님께")
    rows = (f"{item['id']},{item['text'].replace('3', '4').replace('사과', '모과')}\n" for item in segments)
    show("id,text\n" + "".join(rows), "--save", tmp_path / "w.cpcer")
    delivery = read_project(tmp_path / "w.cpcer")
    score_project(delivery)
    totals = delivery.totals()
    (folder,) = write_returns(totals, dict.fromkeys(failed_parts(totals), "숫자를 보세요"), tmp_path / "out")
    sheets = openpyxl.load_workbook(next(folder.glob("*.xlsx")))
    text = str([list(sheet.values) for sheet in sheets]) + "".join(p.read_text("utf-8") for p in folder.glob("*.txt"))
    assert "Failed files: 갑돌/one'" in text
    assert not any(word in text for word in ("을순", "other", "모과", "팀장님께"))
