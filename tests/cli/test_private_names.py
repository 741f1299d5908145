"""Personal data in a file's name is masked wherever the checks run, and the file is still told from the others."""

import re

import pytest

from cpcer_desktop import read_file
from cpcer_desktop.project.private_names import NameMasker
from cpcer_desktop.project.storage.work_file import WorkFile
from cpcer_desktop.review.draft import Draft, Position
from tests.cli.test_check import text_of
from tests.cli.test_guideline import REPORTS
from tests.cli.test_naming_files import fill_in
from tests.helpers import HYP, REF, write_files

NAMES = ["통화_010-7391-8264_250105", "통화_010-7392-8264_250105", "01073938264/a"]
SECRET = re.compile(r"739\d[-_ ]?8264|garam")


@pytest.mark.parametrize(
    ("name", "masked"),
    [
        ("김가람_010-7391-8264", "김가람_***-****-**64[]"),
        ("통화 녹음 01073918264_250105_103000.m4a", "통화 녹음 *********64[]_250105_103000.m4a"),
        ("2025-01-05-010-7391-8264-1", "2025-01-05-***-****-**64[]-1"),
        ("20250105103000.01073918264.hyp.txt", "20250105103000.*********64[].hyp.txt"),
        ("0107391826420250105103000", "*********64[]20250105103000"),
        ("+821073918264 (2)", "+**********64[] (2)"),
        ("0273918264_01073918264", "********64[]_*********64[]"),
        ("850317-2946158", "******-*****58[]"),
        ("garam@example.com.txt", "*****@*******.***[].txt"),
        ("20250105_103000_0001", "20250105_103000_0001"),
        ("2025-01-05-10-30-00-0001", "2025-01-05-10-30-00-0001"),
        ("KsponSpeech_000001_1588-1234", "KsponSpeech_000001_1588-1234"),
    ],
)
def test_only_the_personal_data_of_a_name_is_masked(name, masked):
    masker = NameMasker([name])
    assert re.sub(r"\[[a-z]+\]", "[]", masker.mask(name)) == masked
    assert masker.unmask(masker.mask(name)) == [name]


def test_thousands_of_numbers_stay_apart():
    names = [f"010-{number}-8264" for number in range(2000, 5000)]
    masker = NameMasker(names)
    assert [masker.unmask(masker.mask(name)) for name in names] == [[name] for name in names]


@pytest.fixture
def calls(tmp_path, monkeypatch):
    texts = {"ref": REF, "hyp": f"{HYP}\n[00:00:20] speaker_1: (웃음", "old": HYP}
    write_files(tmp_path, {f"{side}/{name}.txt": text for name in NAMES for side, text in texts.items()})
    write_files(tmp_path, {"hyp/garam@example.com.docx": "PK", "hyp/010-7394-8264.ref.txt": REF})
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "check hyp --group-by folder --group-reports g.xlsx --sheet r-sheet.html",
        f"check hyp/{NAMES[0]}.txt --no-text",
        f"score ref/{NAMES[0]}.txt hyp/{NAMES[0]}.txt --guideline general --list-errors --sheet r-sheet.csv",
        "batch ref hyp --guideline general --previous old --group-by folder --threshold 1 --group-reports g.html",
        "compare ref hyp old --guideline general",
    ],
)
def test_no_output_has_the_personal_data_of_a_name(cpcer, calls, command):
    printed = cpcer(*command.split(), *(word for name in REPORTS for word in ("--report", name)))
    outputs = {path.name: path.name + text_of(path) for path in calls.glob("[rg][.-]*")}
    assert len(outputs) >= len(REPORTS), printed.err
    outputs |= {"text": printed.out + printed.err, "json": cpcer(*command.split(), "--json").out}
    assert {name: found for name, text in outputs.items() if (found := SECRET.findall(text))} == {}


def test_names_stay_as_they_are_without_a_guideline(cpcer, calls):
    assert {pair["name"] for pair in cpcer("batch", "ref", "old", "--json").data["pairs"]} == set(NAMES)


@pytest.mark.parametrize("is_exported", [False, True])
@pytest.mark.parametrize("flags", [[], ["--guideline", "general"]])
def test_a_verdict_comes_back_under_the_masked_name(cpcer, calls, is_exported, flags):
    listing = "batch", "ref", "old", "--json", "--list-errors"
    first = cpcer(*listing, "--guideline", "general", "--report", "v.csv").data["pairs"][0]
    fill_in(calls / "v.csv", Verdict="accept")
    if not is_exported:
        write_files(calls, {"v.csv": f"name,id,verdict\n{first['name']},{first['error_list'][0]['id']},accept"})
    data = cpcer(*listing, *flags, "--verdicts", "v.csv").data
    assert (["reviewed" in pair for pair in data["pairs"]], data["notices"]) == ([True, False, False], [])


def test_digits_that_are_read_back_and_a_label_are_masked(cpcer, tmp_path):
    write_files(tmp_path, {"in/a.txt": "가: 010-7391-8264\n나: 네 끝이 8264", "l.csv": "파일,담당\na,010-7391-8264"})
    flags = "--labels", tmp_path / "l.csv", "--group-by", "담당", "--group-reports", tmp_path / "g.html"
    run = cpcer("check", tmp_path / "in", "--guideline", "etri", *flags)
    (report,) = tmp_path.glob("g-*")
    assert ("Bare number" in run.out, "8264" in run.out + text_of(report)) == (True, False)


@pytest.mark.parametrize(("typed", "is_masked"), [("***-****-****", True), ("010-7391-8265", False)])
def test_corrected_files_lose_the_number_in_their_names_once_words_are_masked(cpcer, tmp_path, typed, is_masked):
    write_files(tmp_path, {"in/a.txt": "010-7391-8264", f"in/{NAMES[0]}.txt": "네"})
    cpcer("check", tmp_path / "in", "--save", tmp_path / "w.cpcer")
    file = WorkFile.open(tmp_path / "w.cpcer")
    draft = Draft.of(read_file(tmp_path / "in/a.txt").transcript)
    file.project.pair_named("a").set_corrections(draft.replace(Position(0, 0), Position(0, 13), typed).edits)
    file.close()
    data = cpcer("show", tmp_path / "w.cpcer", "--json", "--corrected", tmp_path / "out").data
    names = [path.name for path in (tmp_path / "out").iterdir()]
    assert (len(names), bool(SECRET.search(str(names)))) == (2, not is_masked)
    assert ("masked during the inspection: 1." in data["message"]) == is_masked


def test_masking_against_a_reference_takes_the_number_from_the_name_too(cpcer, tmp_path):
    write_files(tmp_path, {f"{side}/{NAMES[0]}.txt": "번호는 010-7391-8264" for side in ("ref", "hyp")})
    cpcer("batch", tmp_path / "ref", tmp_path / "hyp", "--guideline", "general", "--save", tmp_path / "w.cpcer")
    file = WorkFile.open(tmp_path / "w.cpcer")
    file.project.pairs[0].begin_correcting("hyp")
    file.project.pairs[0].edit("hyp", "번호는 ***-****-****")
    file.close()
    cpcer("show", tmp_path / "w.cpcer", "--corrected", tmp_path / "out")
    names = [path.name for path in (tmp_path / "out").rglob("*.txt")]
    assert (len(names), SECRET.search(str(names))) == (2, None)
