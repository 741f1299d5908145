import csv
import json

import openpyxl
import pytest

from cpcer_desktop.i18n import Message
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.inputs import find_inputs
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import grouping_by
from cpcer_desktop.reports.export import export_groups, export_report
from cpcer_desktop.review import detectors
from cpcer_desktop.review.detection import Detection, Detector
from cpcer_desktop.review.findings import TextRange
from tests.helpers import write_files

FAULTY = "상담사: 비밀낱말을 확인했습니다 (웃음\n고객: 네 알겠습니다"
STRICT = "--fail-on", "unclosed_mark"


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path, {"in/갑/a.txt": FAULTY, "in/갑/b.txt": "가: 네", "in/을/c.txt": "가: 그렇군요"})
    return tmp_path / "in"


def text_of(path):
    if path.suffix == ".xlsx":
        return str([list(sheet.values) for sheet in openpyxl.load_workbook(path)])
    return path.read_text(encoding="utf-8")


def test_one_file_gives_its_findings_as_json(cpcer, tmp_path):
    write_files(tmp_path, {"a.srt": "1\n00:00:01,000 --> 00:00:03,500\n확인했습니다 (웃음\n"})
    run = cpcer("check", tmp_path / "a.srt", "--json")
    (file,) = run.data["files"]
    (finding,) = file["findings"]
    assert (run.status, file["name"], file["recording"], file["notices"]) == (0, "a", None, [])
    assert finding == {
        "id": finding["id"],
        "kind": "unclosed_mark",
        "severity": "warning",
        "line": 3,
        "start": 1.0,
        "end": 3.5,
        "text": "(",
        "suggestion": None,
        "message": "The bracket “(” has no partner.",
        "verdict": None,
        "note": None,
    }


def test_a_warning_fails_only_when_its_kind_is_named(cpcer, folder):
    assert cpcer("check", folder).status == 0
    run = cpcer("check", folder, *STRICT, "--json", "--group-by", "folder")
    assert (run.status, [file["result"] for file in run.data["files"]]) == (1, ["fail", "pass", "pass"])
    assert [(group["name"], group["result"]) for group in run.data["groups"]] == [("갑", "fail"), ("을", "pass")]
    assert run.data["kinds"] == [{"kind": "unclosed_mark", "severity": "warning", "count": 1, "files": 1}]


def test_a_rules_file_names_the_kinds_and_its_limit_fails_nothing(cpcer, folder, tmp_path):
    write_files(
        tmp_path,
        {"r.cpcer-rules": "cpcer-rules,1\nmin_accuracy,95", "s.cpcer-rules": "cpcer-rules,1\nfail_on,unclosed_mark"},
    )
    run = cpcer("check", folder, "--rules", tmp_path / "r.cpcer-rules", "--json")
    assert (run.status, run.data["result"]) == (0, "undecided")
    assert cpcer("check", folder, "--rules", tmp_path / "s.cpcer-rules").status == 1


def test_an_exported_list_comes_back_with_a_dismissal(cpcer, folder, tmp_path):
    table, work = tmp_path / "list.csv", tmp_path / "w.cpcer"
    assert cpcer("check", folder, *STRICT, "--report", table).status == 1
    header, row = csv.reader(table.read_text(encoding="utf-8-sig").splitlines())
    row[header.index("Verdict")], row[header.index("Memo")] = "accept", "원문 그대로"
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, row])
    run = cpcer("check", folder, *STRICT, "--verdicts", table, "--save", work, "--json")
    (finding,) = run.data["files"][0]["findings"]
    assert (run.status, finding["verdict"], finding["note"]) == (0, "accept", "원문 그대로")
    shown = cpcer("show", work, "--json")
    assert (shown.status, shown.data["files"]) == (0, run.data["files"])


@pytest.mark.parametrize("suffix", [".html", ".xlsx", ".csv", ".json"])
def test_reports_quote_the_text_unless_told_not_to(cpcer, folder, tmp_path, suffix):
    full, bare = tmp_path / f"full{suffix}", tmp_path / f"bare{suffix}"
    cpcer("check", folder, "--report", full, "--group-by", "folder", "--group-reports", tmp_path / f"g{suffix}")
    run = cpcer("check", folder, "--report", bare, "--no-text")
    assert "has no partner" in text_of(full) and ("비밀낱말" in text_of(full)) == (suffix != ".json")
    assert "has no partner" in text_of(bare) and "비밀낱말" not in text_of(bare) + run.out + run.err
    assert ["has no partner" in text_of(tmp_path / f"g-{name}{suffix}") for name in "갑을"] == [True, False]


def test_the_words_round_a_finding_hide_personal_data(cpcer, tmp_path):
    write_files(tmp_path, {"a.txt": "고객: 제 번호는 010-2345-6789 (웃음\n010-2345-6789: 네 (웃음\n고객: 네"})
    run = cpcer("check", tmp_path / "a.txt")
    assert (run.status, "(웃음" in run.out) == (1, True)
    assert "6789" not in run.out + cpcer("check", tmp_path / "a.txt", "--json").out


def test_the_list_shows_which_words_a_finding_is_about(cpcer, tmp_path):
    write_files(tmp_path, {"a.txt": "고객: 내일 (3시)/(네 시)에 010-2345-6789로 전화 주세요"})
    run = cpcer("check", tmp_path / "a.txt", "--guideline", "etri", "--report", tmp_path / "a.html")
    cells = {cell.strip() for line in run.out.splitlines() for cell in line.split("   ")}
    assert {"Flagged text", "(3시)/(네 시)"} <= cells
    assert "6789" not in run.out + text_of(tmp_path / "a.html")


def test_an_unreadable_file_fails_and_alone_checks_nothing(cpcer, folder):
    (folder / "broken.docx").write_bytes(b"PK\x03\x04 cut short")
    run = cpcer("check", folder, "--json")
    broken = next(file for file in run.data["files"] if file["name"] == "broken")
    assert (run.status, broken["status"], broken["findings"]) == (1, "failed", [])
    alone = cpcer("check", folder / "broken.docx")
    assert (alone.status, "Nothing could be checked. broken" in alone.err) == (2, True)


def test_an_empty_folder_or_file_is_named(cpcer, tmp_path):
    run = cpcer("check", tmp_path)
    assert (run.status, "There is no transcript" in run.err) == (2, True)
    write_files(tmp_path, {"a.txt": ""})
    assert "no speech" in cpcer("check", tmp_path).err


def test_files_with_one_name_are_both_checked_and_judged_apart(cpcer, tmp_path):
    write_files(tmp_path, {"in/a.txt": FAULTY, "in/a.md": FAULTY})
    first, _ = cpcer("check", tmp_path / "in", "--json").data["files"]
    write_files(tmp_path, {"v.csv": f"name,id,verdict\n{first['name']},{first['findings'][0]['id']},accept"})
    run = cpcer("check", tmp_path / "in", "--json", "--verdicts", tmp_path / "v.csv")
    assert [file["findings"][0]["verdict"] for file in run.data["files"]] == ["accept", None]


def test_hints_fail_nothing_and_stay_out_of_a_transcribers_report(folder, tmp_path, monkeypatch):
    def doubt(context):
        return [Detection(TextRange(0, 0, 1), Message("Doubtful."), rank=1)]

    for table in (detectors.CHECKS, detectors.DETECTORS):
        monkeypatch.setitem(table, "doubt", Detector("doubt", Message("Doubt"), doubt, "hint"))
    delivery = Delivery(Rules(fail_on=frozenset({"doubt"})))
    delivery.add(find_inputs({"hyp": [folder]}))
    delivery.set_grouping(grouping_by("folder"))
    for pair in delivery.pairs:
        pair.set_result(inspect_job(pair.job()).to_result())
    export_report(delivery.totals(), tmp_path / "all.json")
    export_groups(delivery.totals(), tmp_path / "g.html")
    data = json.loads(text_of(tmp_path / "all.json"))
    assert (data["result"], data["files"][1]["findings"][0]["rank"]) == ("pass", 1)
    assert "Doubt" not in text_of(tmp_path / "g-갑.html") and "has no partner" in text_of(tmp_path / "g-갑.html")
