"""A row of a user's table, or a file of another round, goes only to the file that it certainly means."""

import openpyxl
import pytest

from tests.helpers import HYP, HYP_FILE, REF, REF_FILE, write_files

ERROR = "tf6ced443636e"


def table(folder, *names):
    rows = "".join(f"{name},{ERROR},accept\n" for name in names)
    return "--verdicts", write_files(folder, {"v.csv": f"name,id,verdict\n{rows}"}) / "v.csv"


def batch(folder, *names):
    write_files(folder, {f"{side}/{name}.txt": text for name in names for side, text in (("r", REF), ("h", HYP))})
    return "batch", folder / "r", folder / "h", "--json"


@pytest.mark.parametrize(
    ("file", "named", "applies"),
    [
        ("S02", "S01", False),
        ("갑/S02", "을/S02", False),
        ("갑/day1/S02", "을/day1/S02", False),
        ("call (1)", "call (2)", False),
        ("call (2)", "call", False),
        ("meeting.part1", "meeting.part2", False),
        ("갑/S02", "갑\\s02.txt", True),
        ("갑/S02", "S02", True),
        ("call (1)", "call (1).hyp.txt", True),
        ("S02_수정", "S02", True),
        ("007", "7", True),
    ],
)
def test_verdicts_go_only_to_the_file_that_the_table_names(cpcer, tmp_path, file, named, applies):
    delivery = batch(tmp_path, file)
    pair = "score", tmp_path / f"r/{file}.txt", tmp_path / f"h/{file}.txt", "--json"
    for command in (delivery, pair):
        data = cpcer(*command, *table(tmp_path, named)).data
        codes = [notice["code"] for notice in data["notices"]]
        assert ("reviewed" in data.get("total", data), "verdict_unmatched" in codes) == (applies, not applies)


def test_one_reference_for_two_transcribers_passes_no_verdict_between_them(cpcer, tmp_path):
    write_files(tmp_path, {"r/S02.txt": REF, "h/갑/S02.txt": HYP})
    for grouping in ((), ("--group-by", "folder")):
        for named, applies in (("을/S02", False), ("갑/S02", True)):
            data = cpcer("batch", tmp_path / "r", tmp_path / "h", "--json", *grouping, *table(tmp_path, named)).data
            assert ("reviewed" in data["total"]) == applies


def test_a_name_that_fits_two_files_goes_to_neither(cpcer, tmp_path):
    assert "reviewed" not in cpcer(*batch(tmp_path, "갑/a", "을/a"), *table(tmp_path, "a")).data["total"]


def test_a_label_goes_only_to_the_file_that_the_table_names(cpcer, tmp_path):
    write_files(tmp_path, {"labels.csv": "파일,분야\n을/a,금융\ncall (2),의료\nb.wav,법률"})
    command = *batch(tmp_path, "갑/a", "갑/b", "call (1)"), "--group-by", "분야", "--labels", tmp_path / "labels.csv"
    groups = {pair["name"]: pair["group"] for pair in cpcer(*command).data["pairs"]}
    assert groups == {"갑/a": "", "갑/b": "법률", "call (1)": ""}


@pytest.mark.parametrize(
    ("now", "earlier", "matched"),
    [
        (["갑/a"], ["을/a"], []),
        (["call (1)"], ["call (2)"], []),
        (["call", "call (2)"], ["call", "call (3)"], ["call"]),
        (["call (1)_v2", "call (2)_v2"], ["call (1)", "call (2)"], ["call (1)_v2", "call (2)_v2"]),
        (["call (1)"], ["call"], ["call (1)"]),
        (["갑_수정/a"], ["갑/a"], ["갑_수정/a"]),
    ],
)
def test_an_earlier_round_is_that_of_the_same_file(cpcer, tmp_path, now, earlier, matched):
    write_files(tmp_path, {f"earlier/{name}.txt": HYP for name in earlier})
    pairs = cpcer(*batch(tmp_path, *now), "--previous", tmp_path / "earlier").data["pairs"]
    assert [pair["name"] for pair in pairs if "previous" in pair] == matched


def test_a_note_of_two_lines_stays_one_note(cpcer, tmp_path):
    note, book = "소리가 겹쳐서 여러 번 다시 들었습니다\n검수자: 확인 바랍니다", openpyxl.Workbook()
    for row in (["note", "verdict", "id"], [note, "accept", ERROR]):
        book.active.append(row)
    book.save(tmp_path / "v.xlsx")
    data = cpcer("score", REF_FILE, HYP_FILE, "--json", "--list-errors", "--verdicts", tmp_path / "v.xlsx").data
    assert [(error["verdict"], error["note"]) for error in data["error_list"] if error["note"]] == [("accept", note)]
    assert data["notices"] == []
