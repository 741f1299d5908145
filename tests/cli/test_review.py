"""Listing errors, judging them, and carrying the work on."""

import csv
import json
import shutil

import openpyxl
import pytest

from tests.helpers import HYP, HYP_FILE, REF, REF_FILE, delivery, write_files

EXAMPLE = "score", REF_FILE, HYP_FILE


def fractions(metrics):
    return [(metrics[key]["errors"], metrics[key]["length"]) for key in ("plain", "cp")]


@pytest.fixture
def ids(cpcer):
    return {error["reference"]: error["id"] for error in cpcer(*EXAMPLE, "--json", "--list-errors").data["error_list"]}


def verdicts_file(folder, *rows, header="id,verdict,note"):
    return write_files(folder, {"verdicts.csv": "\n".join([header, *rows])}) / "verdicts.csv"


def test_the_error_list_has_the_promised_keys(cpcer):
    assert "error_list" not in cpcer(*EXAMPLE, "--json").data
    speaker, text, last = cpcer(*EXAMPLE, "--json", "--list-errors").data["error_list"]
    assert (speaker["kind"], speaker["errors"], last["errors"]) == ("speaker", 0, 2)
    assert 10 <= text.pop("start") < text.pop("end") <= 15
    assert text.pop("id") != last["id"]
    assert text == {
        "kind": "text",
        "category": "misheard",
        "reference": "예산입니다",
        "hypothesis": "예상입니다",
        "errors": 1,
        "reference_line": 3,
        "hypothesis_line": 3,
        "reference_speaker": "화자1",
        "hypothesis_speaker": "speaker_1",
        "time_basis": "utterance",
        "flags": [],
        "verdict": None,
        "note": None,
    }


@pytest.mark.parametrize(
    ("words", "verdict", "expected"),
    [
        ("확정되었습니다", "accept", [(1, 45), (3, 45)]),
        ("확정되었습니다", "정답이 틀림", [(1, 44), (3, 44)]),
        ("확정되었습니다", "Inaudible", [(1, 38), (3, 38)]),
        ("네", "허용", [(3, 45), (3, 45)]),
        ("네", "hold", [(3, 45), (5, 45)]),
    ],
)
def test_a_verdict_gives_the_reviewed_score_beside_the_strict_one(cpcer, tmp_path, ids, words, verdict, expected):
    data = cpcer(*EXAMPLE, "--json", "--verdicts", verdicts_file(tmp_path, f"{ids[words]},{verdict},")).data
    assert (fractions(data), fractions(data["reviewed"])) == ([(3, 45), (5, 45)], expected)
    assert data["verdicts"]["unjudged"] == 2


def test_a_limit_is_decided_after_review_and_every_report_says_so(cpcer, tmp_path, ids):
    verdicts = verdicts_file(tmp_path, f"{ids['확정되었습니다']},accept,")
    assert cpcer(*EXAMPLE, "--threshold", "7").status == 1
    reports = [tmp_path / f"report.{suffix}" for suffix in ("html", "csv", "xlsx")]
    run = cpcer(*EXAMPLE, "--threshold", "7", "--verdicts", verdicts, *(f"--report={path}" for path in reports))
    summary = str(list(openpyxl.load_workbook(reports[2])["Summary"].values))
    assert run.status == 0
    for text in (run.out, summary, *(path.read_text(encoding="utf-8") for path in reports[:2])):
        assert "applied to the score after review" in text
        assert "1 of 3 errors judged: Acceptable 1" in text


def test_a_stray_id_is_noticed_and_an_unknown_verdict_refused_with_its_row(cpcer, tmp_path, ids):
    data = cpcer(*EXAMPLE, "--json", "--verdicts", verdicts_file(tmp_path, "t0123,accept,")).data
    assert ("reviewed" in data, [notice["code"] for notice in data["notices"]]) == (False, ["verdict_unmatched"])
    run = cpcer(*EXAMPLE, "--verdicts", verdicts_file(tmp_path, f"{ids['네']},accept,", f"{ids['예산입니다']},글쎄,"))
    assert (run.status, run.out, "Line 3" in run.err, "글쎄" in run.err) == (2, "", True, True)


@pytest.mark.parametrize("language", ["ko", "en"])
@pytest.mark.parametrize("saved_as", ["xlsx", "csv"])
def test_verdicts_chosen_in_the_workbook_come_back_after_sorting(cpcer, tmp_path, language, saved_as):
    names = "001", "=2+2", "2024.01.05"
    write_files(tmp_path, {f"{side}/{n}.txt": text for n in names for side, text in (("r", REF), ("h", HYP))})
    batch = "batch", tmp_path / "r", tmp_path / "h"
    cpcer(*batch, "--report", tmp_path / "list.xlsx", "--lang", language)
    book = openpyxl.load_workbook(tmp_path / "list.xlsx")
    (sheet,) = (sheet for sheet in book if sheet.data_validations.count)
    (choice,) = sheet.data_validations.dataValidation
    (cells,) = choice.sqref.ranges
    header, *rows = map(list, sheet.values)
    assert (cells.min_row, cells.max_row, len(rows)) == (2, 10, 9)
    for row in rows:
        if row[0] != "=2+2" and "확정되었습니다" in row:
            row[cells.min_col - 1 : cells.min_col + 1] = choice.formula1.strip('"').split(",")[2], "3-4"
    rows.sort(key=lambda row: row[-1])
    if saved_as == "csv":
        with (tmp_path / "back.csv").open("w", encoding="cp949", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    else:
        for line, row in zip(sheet.iter_rows(min_row=2), rows, strict=True):
            for cell, value in zip(line, row, strict=True):
                cell.value = value
                cell.data_type = "s" if isinstance(value, str) else cell.data_type
        book.save(tmp_path / "back.xlsx")
    data = cpcer(*batch, "--json", "--list-errors", "--verdicts", tmp_path / f"back.{saved_as}").data
    last = {pair["name"]: [pair["error_list"][2][key] for key in ("verdict", "note")] for pair in data["pairs"]}
    assert last == {"001": ["accept", "3-4"], "2024.01.05": ["accept", "3-4"], "=2+2": [None, None]}
    assert (fractions(data["total"]["reviewed"]), data["notices"]) == ([(5, 135), (11, 135)], [])


def test_the_csv_error_list_reads_back_and_keeps_a_note_as_text(cpcer, tmp_path, ids):
    verdicts = verdicts_file(tmp_path, f"{ids['예산입니다']},wrong,=다시 듣기")
    first = cpcer(*EXAMPLE, "--json", "--list-errors", "--verdicts", verdicts, "--report", tmp_path / "list.csv")
    assert ",0:00:05," in (text := (tmp_path / "list.csv").read_text(encoding="utf-8"))
    assert ",'=다시 듣기," in text
    assert cpcer(*EXAMPLE, "--json", "--list-errors", "--verdicts", tmp_path / "list.csv").data == first.data


def test_no_text_leaves_out_words_notes_and_terms_everywhere(cpcer, tmp_path, ids):
    write_files(tmp_path, {"terms.txt": "예산"})
    flags = "--verdicts", verdicts_file(tmp_path, f"{ids['예산입니다']},wrong,비밀"), "--terms", tmp_path / "terms.txt"
    reports = [tmp_path / f"report.{suffix}" for suffix in ("html", "csv", "json", "xlsx")]
    run = cpcer(*EXAMPLE, *flags, "--no-text", "--list-errors", *(f"--report={path}" for path in reports))
    cells = str([list(sheet.values) for sheet in openpyxl.load_workbook(reports[3])])
    for text in (run.out, cells, *(path.read_text(encoding="utf-8") for path in reports[:3])):
        assert [word for word in ("예산", "예상", "확정", "비밀") if word in text] == []
        assert "Real error" in text or '"verdict": "wrong"' in text
    error = json.loads(reports[2].read_bytes())["error_list"][1]
    assert [error[key] for key in ("reference", "hypothesis", "note", "flags")] == [None, None, None, ["term"]]


@pytest.mark.parametrize("output", [(), ("--json", "--list-errors")])
@pytest.mark.parametrize("command", ["score", "batch"])
def test_show_gives_the_output_again_after_the_sources_have_gone(cpcer, tmp_path, monkeypatch, ids, command, output):
    delivery(tmp_path / "in")
    monkeypatch.chdir(tmp_path)
    operands = ("in/ref/a.txt", "in/hyp/a.txt") if command == "score" else ("in/ref", "in/hyp")
    verdicts = verdicts_file(tmp_path, f"a,{ids['네']},accept,메모", header="name,id,verdict,note")
    flags = "--verdicts", verdicts, "--min-accuracy", "99", "--numbers", "--reviewer", "R", "--hyp-name", "을"
    first = cpcer(command, *operands, *flags, *output, "--save", "work.cpcer")
    shutil.rmtree(tmp_path / "in")
    again = cpcer("show", "work.cpcer", *output)
    assert (again.status, again.out) == (1, first.out)


def test_show_says_when_a_source_has_changed_and_scores_what_was_saved(cpcer, tmp_path):
    write_files(tmp_path, {"r.txt": REF, "h.txt": HYP})
    cpcer("score", tmp_path / "r.txt", tmp_path / "h.txt", "--save", tmp_path / "work.cpcer")
    write_files(tmp_path, {"h.txt": REF})
    run = cpcer("show", tmp_path / "work.cpcer", "--json")
    assert (run.data["cp"]["errors"], [notice["code"] for notice in run.data["notices"]]) == (5, ["source_changed"])


def test_corrected_transcripts_change_only_what_was_judged(cpcer, tmp_path, ids):
    verdicts = verdicts_file(tmp_path, f"{ids['예산입니다']},wrong,", f"{ids['확정되었습니다']},reference,")
    cpcer(*EXAMPLE, "--verdicts", verdicts, "--corrected", tmp_path / "both", "--final", tmp_path / "one")
    written = {path.parent.name: path.read_text(encoding="utf-8") for path in tmp_path.rglob("example*.txt")}
    reference = REF.replace("확정되었습니다", "확정됐습니다")
    assert written == {"Reference": reference, "Hypothesis": HYP.replace("예상", "예산"), "one": reference}


def test_the_sides_can_be_renamed(cpcer, tmp_path):
    names = "--ref-name", "전사자 A", "--hyp-name", "<전사자 B>"
    run = cpcer(*EXAMPLE, *names, "--report", tmp_path / "r.xlsx", "--report", tmp_path / "r.html")
    assert {"전사자 A", "<전사자 B>"} <= {
        cell.value for cell in openpyxl.load_workbook(tmp_path / "r.xlsx")["Error list"][1]
    }
    assert ("<전사자 B>" in run.out, "&lt;전사자 B&gt;" in (tmp_path / "r.html").read_text(encoding="utf-8")) == (
        True,
        True,
    )
