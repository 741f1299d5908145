"""A second run never erases what somebody typed into the first run's files."""

import os

import openpyxl
import pytest

from cpcer_desktop.project.storage.work_file import read_project
from tests.helpers import HYP, HYP_FILE, REF, REF_FILE, write_files

EXAMPLE = "score", REF_FILE, HYP_FILE
ERROR = "tf6ced443636e"


def type_into(path, verdict=None, note=None):
    book = openpyxl.load_workbook(path)
    sheet = book["Error list"] if "Error list" in book.sheetnames else book.active
    header = next(row for row in sheet.iter_rows() if "ID" in [cell.value for cell in row])
    for cell in header:
        if value := {"Verdict": verdict, "Memo": note}.get(cell.value):
            cell.offset(1).value = value
    book.save(path)
    return path.read_bytes()


def verdicts(folder, verdict):
    return "--verdicts", write_files(folder, {"v.csv": f"id,verdict\n{ERROR},{verdict}"}) / "v.csv"


@pytest.mark.parametrize("typed", [{"verdict": "허용"}, {"note": "다시 듣기"}, {"verdict": "글쎄"}])
def test_a_workbook_with_typed_verdicts_is_replaced_only_by_force(cpcer, tmp_path, typed):
    command = *EXAMPLE, "--report", tmp_path / "r.xlsx"
    cpcer(*command)
    before = type_into(tmp_path / "r.xlsx", **typed)
    run = cpcer(*command)
    assert (run.status, "--force" in run.err, (tmp_path / "r.xlsx").read_bytes()) == (2, True, before)
    assert cpcer(*command, "--force").status == 0
    assert (tmp_path / "r.xlsx").read_bytes() != before


def test_a_workbook_is_replaced_if_the_new_one_has_its_verdicts_and_notes(cpcer, tmp_path):
    command = *EXAMPLE, "--report", tmp_path / "r.xlsx"
    cpcer(*command)
    write_files(tmp_path, {"copy.xlsx": type_into(tmp_path / "r.xlsx", "허용", "첫 줄\n둘째 줄")})
    assert cpcer(*command, "--verdicts", tmp_path / "copy.xlsx", "--no-text").status == 2
    assert cpcer(*command, "--verdicts", tmp_path / "copy.xlsx").status == 0


@pytest.mark.parametrize("name", ["r.xlsx", "r.csv"])
def test_an_untouched_report_is_replaced_even_if_it_shows_verdicts(cpcer, tmp_path, name):
    command = *EXAMPLE, "--list-errors", "--report", tmp_path / name
    assert [cpcer(*command, *verdicts(tmp_path, verdict)).status for verdict in ("accept", "wrong", "")] == [0, 0, 0]
    os.utime(tmp_path / name, (0, 0))  # as on a drive with coarse times
    assert cpcer(*command).status == 0


def test_a_csv_error_list_with_a_typed_verdict_is_kept(cpcer, tmp_path):
    text = f"id;판정\n{ERROR};허용".encode("cp949")
    write_files(tmp_path, {"r.csv": text})
    assert cpcer(*EXAMPLE, "--report", tmp_path / "r.csv").status == 2
    assert (tmp_path / "r.csv").read_bytes() == text


def test_no_group_report_is_replaced_if_one_has_typed_verdicts(cpcer, tmp_path):
    write_files(tmp_path, {"ref/a.txt": REF, "hyp/갑/a.txt": HYP, "hyp/을/a.txt": HYP})
    command = "batch", tmp_path / "ref", tmp_path / "hyp", "--group-by=folder", "--group-reports", tmp_path / "g.xlsx"
    cpcer(*command)
    before = type_into(tmp_path / "g-을.xlsx", "허용")
    (tmp_path / "g-갑.xlsx").unlink()
    assert (cpcer(*command).status, (tmp_path / "g-을.xlsx").read_bytes()) == (2, before)
    assert not (tmp_path / "g-갑.xlsx").exists()
    assert cpcer(*command, "--force").status == 0


@pytest.mark.parametrize("flag", ["--final", "--corrected"])
def test_a_transcript_is_replaced_until_somebody_edits_it(cpcer, tmp_path, flag):
    command, contents = (*EXAMPLE, flag, tmp_path / "out"), []
    for verdict in ("wrong", "reference"):
        assert cpcer(*command, *verdicts(tmp_path, verdict)).status == 0
        contents.append([path.read_bytes() for path in sorted((tmp_path / "out").rglob("*.txt"))])
    assert contents[0] != contents[1]
    path = next((tmp_path / "out").rglob("*.txt"))
    times = path.stat().st_atime_ns, path.stat().st_mtime_ns
    path.write_bytes(b"A: edited")
    os.utime(path, ns=times)
    assert (cpcer(*command).status, path.read_bytes()) == (2, b"A: edited")
    assert cpcer(*command, "--force").status == 0
    assert path.read_bytes() != b"A: edited"


def test_force_replaces_a_work_file_with_verdicts_but_never_an_input(cpcer, tmp_path):
    command = *EXAMPLE, "--save", tmp_path / "w.cpcer"
    cpcer(*command, *verdicts(tmp_path, "accept"))
    assert (cpcer(*command).status, list(read_project(tmp_path / "w.cpcer").decisions)) == (2, [ERROR])
    assert (cpcer(*command, "--force").status, read_project(tmp_path / "w.cpcer").decisions) == (0, {})
    run = cpcer(*EXAMPLE, *verdicts(tmp_path, "accept"), "--report", tmp_path / "v.csv", "--force")
    assert (run.status, "one of the inputs" in run.err) == (2, True)


@pytest.mark.parametrize("flag", ["--report", "--sheet"])
@pytest.mark.parametrize("note", [None, "다시 확인"])
def test_notes_in_a_column_that_the_reviewer_added_are_not_overwritten(cpcer, tmp_path, flag, note):
    command = *EXAMPLE, flag, tmp_path / "r.xlsx"
    cpcer(*command)
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    header = next(row for sheet in book for row in sheet.iter_rows() if "ID" in [cell.value for cell in row])
    header[-1].offset(0, 1).value, header[-1].offset(1, 1).value = "내 메모", note
    book.save(tmp_path / "r.xlsx")
    assert cpcer(*command).status == (2 if note else 0)
