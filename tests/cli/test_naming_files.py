"""A row of a user's table, or a file of another round, goes only to the file that it certainly means."""

import csv
import os
import shutil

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


def fill_in(path, **cells):
    """Type values under these headers into the row of ERROR, or into the first row if there is none."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    next((row for row in rows if row["ID"] == ERROR), rows[0]).update(cells)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def unused(data):
    return "verdict_unmatched" in [notice["code"] for notice in data["notices"]]


OTHER = HYP.replace("오늘", "오는")


@pytest.mark.parametrize("export", [["--list-errors", "--report"], ["--sheet"]])
@pytest.mark.parametrize(
    ("judged", "scored", "text", "applies"),
    [
        ("을/S02", "을/S02", HYP, True),
        ("을/S02", "을/S02", OTHER, True),
        ("을/S02", "을/S02_수정", OTHER, True),
        ("을/S02", "을_v2/S02", OTHER, True),
        ("을/1차/S02", "을/2차 납품/S02", OTHER, True),
        ("hyp/S02", "round2/S02", OTHER, True),
        ("hyp1/S02", "hyp_2/S02", OTHER, True),
        ("old/S02", "new/S02", OTHER, True),
        ("2026-03-02/S02", "2026-03-03/S02", OTHER, False),
        ("을/S02", "갑/S02", HYP, False),
        ("을/S02", "갑/S02", OTHER, False),
        ("을/day1/S02", "갑/day1/S02", OTHER, False),
        ("worker1/S02", "worker2/S02", OTHER, False),
        ("S02.을", "S02.갑", HYP, False),
        ("을", "갑", OTHER, False),
    ],
)
def test_an_exported_table_comes_back_only_to_its_own_file(cpcer, tmp_path, export, judged, scored, text, applies):
    write_files(tmp_path, {"ref/S02.txt": REF, f"{judged}.txt": HYP})
    reference, listed = tmp_path / "ref/S02.txt", tmp_path / "v.csv"
    cpcer("score", reference, tmp_path / f"{judged}.txt", *export, listed)
    fill_in(listed, Verdict="accept")
    write_files(tmp_path, {f"{scored}.txt": text})
    command = "score", reference, tmp_path / f"{scored}.txt", "--json", "--verdicts", listed
    data = cpcer(*command).data
    assert ("reviewed" in data, unused(data)) == (applies, not applies)
    assert "reviewed" in cpcer(*command, "--previous", tmp_path / f"{judged}.txt").data


def test_a_table_finds_its_file_in_any_command_and_after_a_move(cpcer, tmp_path):
    job, listed = tmp_path / "job", tmp_path / "v.csv"
    write_files(job, {"ref/S02.txt": REF, "hyp/갑/S02.txt": HYP, "hyp/을/S02.txt": HYP})
    cpcer("batch", job / "ref", job / "hyp/을", "--list-errors", "--report", listed)
    assert not any(folder in listed.read_text("utf-8") for folder in ("을/", "job", tmp_path.name))
    fill_in(listed, Verdict="accept")
    assert unused(cpcer("batch", job / "ref", job / "hyp/갑", "--json", "--verdicts", listed).data)
    pairs = cpcer("batch", job / "ref", job / "hyp", "--group-by", "folder", "--json", "--verdicts", listed).data[
        "pairs"
    ]
    assert {pair["group"]: "reviewed" in pair for pair in pairs} == {"갑": False, "을": True}
    moved = shutil.move(job / "hyp/을", job / "hyp/받은 파일")
    assert "reviewed" in cpcer("batch", job / "ref", moved, "--json", "--verdicts", listed).data["total"]


@pytest.mark.parametrize("has_changed", [False, True])
def test_a_table_without_lines_judges_a_repeated_line_only_while_the_reference_is_as_it_was(
    cpcer, tmp_path, has_changed
):
    turns = "A: 요금 문의입니다\nB: 네 {0} 도와 드립니다\nA: 배송도 궁금해요\nB: 네 {0} 도와 드립니다\nA: 정말 {1}"
    write_files(tmp_path, {"r.txt": turns.format("확인", "고맙습니다"), "h.txt": turns.format("확신", "고맙슴니다")})
    command = "score", tmp_path / "r.txt", tmp_path / "h.txt", "--json", "--list-errors"
    rows = "".join(f"{error['id']},accept\n" for error in cpcer(*command).data["error_list"])
    write_files(tmp_path, {"v.csv": f"id,verdict\n{rows}"})
    if has_changed:
        os.utime(tmp_path / "v.csv", (0, (tmp_path / "r.txt").stat().st_mtime - 60))
    data = cpcer(*command, "--verdicts", tmp_path / "v.csv").data
    repeated = None if has_changed else "accept"
    assert ([error["verdict"] for error in data["error_list"]], unused(data)) == (
        [repeated, repeated, "accept"],
        has_changed,
    )


@pytest.mark.parametrize("export", [["--list-errors", "--report"], ["--sheet"]])
def test_a_changed_category_comes_back_and_is_not_overwritten(cpcer, tmp_path, export):
    command, first, second = ("score", REF_FILE, HYP_FILE), tmp_path / "1.csv", tmp_path / "2.csv"
    cpcer(*command, *export, first)
    fill_in(first, Category="띄어 쓰기")
    assert cpcer(*command, *export, first).status == 2
    assert cpcer(*command, "--verdicts", first, *export, second).status == 0
    data = cpcer(*command, "--verdicts", second, "--json", "--list-errors").data
    assert [error["category"] for error in data["error_list"]] == ["speaker", "spacing", "misheard"]
    fill_in(second, Category="오타")
    assert "“오타” is not a category" in cpcer(*command, "--verdicts", second).err
