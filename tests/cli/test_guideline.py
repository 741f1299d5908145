"""Guidelines on the command line: presets, rules files, and the masking of personal data in all output."""

import csv
import json
import re

import pytest

from cpcer_desktop.project.options import PRESETS_FOLDER, preset_rules, read_rules
from cpcer_desktop.project.verdict_table import apply_verdicts, read_verdicts
from cpcer_desktop.reports.export import export_report
from tests.cli.test_check import text_of
from tests.helpers import DATA, write_files
from tests.project.helpers import pair_of, rescore
from tests.project.test_proofread_results import proofread, result_of

CASES = json.loads((DATA / "checks.json").read_text("utf-8"))
REFERENCE = """[00:01] 상담사: 번호를 말씀해 주세요 금액은 15000원입니다
[00:05] 고객: 제 번호는 010-7391-8264이고요 감사합니다
[00:10] 상담사: 주민번호도 부탁합니다
[00:15] 고객: 850317-2946158 맞고요 메일은 garamkim@example.com입니다
[00:20] 고객: 집은 공일공 칠삼구일
[00:22] 상담사: 네
[00:24] 고객: 팔이육사예요
[00:30] 고객: 카드는 5500 6721 9483 0004 입니다
"""
# A wrong digit, a lost digit, a turn given to the wrong speaker and a bracket beside a number.
HYPOTHESIS = """[00:01] 상담사: 번호를 말씀해 주세요 금액은 16000원입니다
[00:05] 고객: 제 번호는 (010-7391-8265이고요 감사함니다
[00:10] 상담사: 주민번호도 부탁합니다
[00:15] 고객: 850317-294615 맞구요 메일은 garamkin@example.com입니다
[00:20] 고객: 집은 공일공 칠삼구이
[00:22] 상담사: 네
[00:24] 고객: 팔이육사예요
[00:30] 상담사: 카드는 5500 6721 9483 0004 입니다
[00:35] 010-7391-8264: 여보세요
"""
SECRET = re.compile(r"(?<![\da-f.])(?:010)?(?:7391|826[45]?|850317|29461|6721|9483)|garamki|칠삼구|팔이육")
REPORTS = ["r.html", "r.xlsx", "r.csv", "r.json"]


def kinds(run):
    return [[finding["kind"], finding["line"]] for file in run.data["files"] for finding in file["findings"]]


def leaks(text):
    """Tags are dropped first, because an alignment divides a number into cells. Hashes and ids are no quotations."""
    return SECRET.findall(re.sub(r"\b[cts]?[\da-f]{12,}\b(?<!\d{12})|</?i\b[^>]*>|<br>", "", text))


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_the_specified_examples(cpcer, tmp_path, case):
    write_files(tmp_path, {"a.txt": case["content"]})
    run = cpcer("check", tmp_path / "a.txt", "--guideline", case["guideline"], "--json")
    assert kinds(run) == case["findings"]
    assert run.status == any(kind == "personal_data" for kind, _ in case["findings"])


@pytest.mark.parametrize("name", ["general", "etri", "nikl"])
def test_a_copy_of_a_preset_is_a_rules_file(name):
    copy, preset = read_rules(PRESETS_FOLDER / f"{name}.cpcer-rules"), preset_rules(name)
    assert (copy.guideline, copy.settings) == (preset.guideline, preset.settings)


def test_empty_columns_in_a_rules_file_change_nothing(tmp_path):
    write_files(tmp_path, {"a.csv": ",cpcer-rules,,1\n,guideline,,nikl\n"})
    assert read_rules(tmp_path / "a.csv").guideline == preset_rules("nikl").guideline


def test_a_clients_rules_change_a_preset_wherever_its_row_stands(cpcer, tmp_path):
    rules = (
        "cpcer-rules,1\ntags,b/,x/,#잡음\ndual_order,spoken_first\nguideline,etri\nspeakers,상담사,고객\n"
        "spellings,컨텐츠,콘텐츠\nspellings,됬* → 됐\nlongest_seconds,10\nfail_on,spelling\n"
    )
    text = "[00:00] 상담사: x/ #잡음 (세 시)/(3시) l/\n[00:20] 손님: 컨텐츠가 됬어요 2개"
    write_files(tmp_path, {"rules.csv": rules, "a.txt": text})
    run = cpcer("check", tmp_path / "a.txt", "--rules", tmp_path / "rules.csv", "--json")
    assert kinds(run) == [
        ["segment_length", 1],
        ["unknown_mark", 1],
        ["speaker_name", 2],
        ["spelling", 2],
        ["spelling", 2],
        ["bare_number", 2],
    ]
    assert (run.status, run.data["files"][0]["reasons"]) == (1, ["spelling"])


@pytest.mark.parametrize(
    "row",
    [
        "guideline,etry",
        "spellings,하나",
        "spellings,가,나,다",
        "spellings,컨텐츠,컨텐트",
        "spellings,*,가",
        "masks,address,&address&",
        "longest_seconds,-1",
        "longest_characters,많이",
        "dual_order,left",
        "fail_on,speling",
        "tag,b/",
    ],
)
def test_a_bad_rules_file_is_refused_with_its_line(cpcer, tmp_path, row):
    rules = f"cpcer-rules,1\nspellings,컨텐츠,콘텐츠\nfail_on,spelling\n{row}\nspellings,몇일,며칠\n"
    write_files(tmp_path, {"rules.csv": rules, "a.txt": "가: 네"})
    run = cpcer("check", tmp_path / "a.txt", "--rules", tmp_path / "rules.csv")
    assert run.status == 2
    assert "rules.csv: Line 4" in run.err


@pytest.mark.parametrize(("order", "errors"), [("written_first", 1), ("spoken_first", 0)])
def test_markup_follows_the_order_where_a_pair_does_not_show_it(cpcer, tmp_path, order, errors):
    write_files(tmp_path, {"ref.txt": "(그카고)/(그러고) 갔다", "hyp.txt": "그러고 갔다"})
    run = cpcer(
        "score", tmp_path / "ref.txt", tmp_path / "hyp.txt", "--markup", "written", "--dual-order", order, "--json"
    )
    assert run.data["plain"]["errors"] == errors


@pytest.fixture
def delivery(tmp_path):
    earlier = HYPOTHESIS.replace("6721", "6727")
    write_files(tmp_path, {"ref/갑/a.txt": REFERENCE, "hyp/갑/a.txt": HYPOTHESIS, "old/갑/a.txt": earlier})
    write_files(tmp_path, {"alone/갑/a.txt": HYPOTHESIS.replace("294615", "2946158")})
    return tmp_path


def test_a_guideline_changes_no_count_but_fails_a_file_with_personal_data(cpcer, delivery):
    files = delivery / "ref/갑/a.txt", delivery / "hyp/갑/a.txt", "--json", "--list-errors"
    quiet, checked = cpcer("score", *files), cpcer("score", *files, "--guideline", "general")
    assert (quiet.status, checked.status) == (0, 1)
    assert [quiet.data[key] for key in ("plain", "cp")] == [checked.data[key] for key in ("plain", "cp")]
    assert checked.data["acceptance"]["reasons"] == ["personal_data"]
    printed = cpcer("score", *files[:2], "--guideline", "general").out
    assert "Fail. Files that fail for “Personal data”: 1." in printed
    assert "Unclosed bracket" in printed
    assert leaks(quiet.out)
    assert "16000" in checked.out
    assert "감사함니다" in checked.out


@pytest.mark.parametrize(
    "command",
    [
        "check hyp --group-by folder --group-reports g.html",
        "check alone --guideline etri",
        "score ref/갑/a.txt hyp/갑/a.txt --guideline general --list-errors",
        "score hyp/갑/a.txt ref/갑/a.txt --guideline nikl --list-errors",
        "score ref/갑/a.txt hyp/갑/a.txt --fail-on personal_data,numbers --numbers --markup either",
        "score ref/갑/a.txt hyp/갑/a.txt --guideline general --unit word --ignore-spacing --list-errors",
        "score ref/갑/a.txt hyp/갑/a.txt --guideline general --normalization none --excerpt",
        "batch ref hyp --guideline general --previous old --list-errors --group-by folder --group-reports g.xlsx",
        "compare ref hyp old --guideline general",
    ],
)
def test_no_output_has_personal_data(cpcer, delivery, monkeypatch, command):
    monkeypatch.chdir(delivery)
    printed = cpcer(*command.split(), *(word for name in REPORTS for word in ("--report", name)))
    assert printed.status in (0, 1), printed.err
    outputs = {path.name: text_of(path) for path in delivery.glob("[rg][.-]*")}
    assert len(outputs) >= len(REPORTS)
    outputs |= {"text": printed.out + printed.err, "json": cpcer(*command.split(), "--json").out}
    assert {name: found for name, text in outputs.items() if (found := leaks(text))} == {}


def test_a_note_is_masked_in_reports(cpcer, delivery):
    arguments = "check", delivery / "hyp", "--json"
    first = cpcer(*arguments).data["files"][0]["findings"][0]["id"]
    with (delivery / "v.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["name", "id", "verdict", "note"], ["갑/a", first, "hold", "뒷자리 8265, 1500원"]])
    run = cpcer(*arguments, "--verdicts", delivery / "v.csv")
    assert run.data["files"][0]["findings"][0]["note"] == "뒷자리 ****, 1500원"


def test_a_report_that_comes_back_does_not_mask_the_reviewers_note(tmp_path):
    pair = pair_of("", "가: 010-7391-8265입니다")
    rescore(pair)
    (finding,) = pair.result.findings
    pair.set_note(finding.id, "뒷자리 8265")
    export_report(pair.totals(), tmp_path / "r.xlsx")
    assert not leaks(text_of(tmp_path / "r.xlsx"))
    apply_verdicts(pair, read_verdicts(tmp_path / "r.xlsx"))
    assert pair.decision(finding.id).note == "뒷자리 8265"


@pytest.mark.parametrize(("old", "new"), [("010-7391-8264", "&tel-num&"), ("7391-8264", "****-****"), ("4이", "5이")])
def test_a_proofreaders_correction_gives_no_personal_data_away(tmp_path, old, new):
    pair = proofread((old, new), ("감사", "고맙"), text="고객: 제 번호는 010-7391-8264이고요 정말 감사합니다")
    result = result_of(pair)
    assert not leaks(repr(result.corrections))
    assert result.corrections[-1].change.right == "고맙합니다"
    assert ("&tel-num&" in result.corrections[0].change.right) == (new == "&tel-num&")
    for name in REPORTS:
        export_report(pair.totals(), tmp_path / name)
        assert not leaks(text_of(tmp_path / name))


def test_the_id_of_a_finding_does_not_depend_on_personal_data_beside_it(cpcer, tmp_path):
    texts = {"a.txt": "가: 공일공 일이삼사 오육칠팔 (웃음", "b.txt": "가: 공일공 구팔칠육 오사삼일 (웃음"}
    write_files(tmp_path / "in", texts)
    first, second = (file["findings"][1]["id"] for file in cpcer("check", tmp_path / "in", "--json").data["files"])
    assert first == second
