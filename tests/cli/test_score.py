import json
import subprocess
import sys

import pytest

from tests.helpers import DATA, HYP_FILE, REF_FILE, write_files

CASES = json.loads((DATA / "scoring.json").read_text(encoding="utf-8"))


def counts(data):
    return {metric: [data[metric]["errors"], data[metric]["length"]] for metric in ("plain", "cp")}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_checked_cases(cpcer, tmp_path, case):
    write_files(tmp_path, {"r": case["reference"], "h": case["hypothesis"]})
    run = cpcer("score", tmp_path / "r", tmp_path / "h", "--json", *case["args"])
    assert (run.status, counts(run.data)) == (0, {"plain": case["plain"], "cp": case["cp"]})


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize("call", ["earnings21/4386541", "earnings21/4341191"])
def test_real_calls(cpcer, real_data, call, unit):
    run = cpcer("score", real_data / f"{call}.ref.txt", real_data / f"{call}.hyp.json", "--json", "--unit", unit)
    assert counts(run.data) == json.loads((real_data / "expected.json").read_text())[call][unit]


def test_json_has_the_promised_keys(cpcer):
    data = cpcer("score", REF_FILE, HYP_FILE, "--json").data
    assert (data["schema"], data["settings"]["unit"], data["notices"]) == (1, "char", [])
    assert data["cp"] == {
        "errors": 5,
        "length": 45,
        "rate": 5 / 45,
        "substitutions": 2,
        "deletions": 2,
        "insertions": 1,
    }
    assert data["speakers"][0].keys() == {"reference", "hypothesis", *data["cp"]}
    assert data["misattributed"] == [
        {"text": "네", "reference_speaker": "화자2", "hypothesis_speaker": "speaker_1", "start": 5}
    ]


def test_tables_in_korean(cpcer):
    run = cpcer("score", REF_FILE, HYP_FILE, "--lang", "ko")
    assert all(text in run.out for text in ("cpCER 11.11%", "CER 6.67%", "화자 귀속 비용 +4.44%p", "13.64%"))
    assert run.err == ""


def test_missing_times_are_named_and_the_other_metrics_given(cpcer):
    run = cpcer("score", REF_FILE, HYP_FILE, "--timed", "--json")
    assert (run.status, run.data["tcp"], run.data["der"], run.data["cp"]["errors"]) == (0, None, None, 5)
    assert [(notice["code"], notice["side"]) for notice in run.data["notices"]] == [
        ("no_end_times", "ref"),
        ("no_end_times", "hyp"),
    ]
    assert "end times are missing" in run.err


def test_the_strict_score_stands_beside_the_adjusted_one(cpcer, tmp_path):
    write_files(tmp_path, {"r": "OK 3개", "h": "오케이 세 개", "same.txt": "OK, 오케이"})
    data = cpcer(
        "score", tmp_path / "r", tmp_path / "h", "--numbers", "--equivalents", tmp_path / "same.txt", "--json"
    ).data
    assert (data["plain"]["errors"], data["strict"]["plain"]["errors"], data["settings"]["numbers"]) == (0, 4, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"segments": [\n{"text": "네"', "Line 2"),
        (b"\x00\x01\x02\xff" * 50, "binary"),
        ("a 1 A 0.0 1.0 가\nb 1 A 0.0 1.0 나\n", "cpcer batch"),
        (None, "does not exist"),
    ],
)
def test_an_unreadable_input_is_one_message(cpcer, tmp_path, content, cause):
    write_files(tmp_path, {"bad": content} if content else {})
    run = cpcer("score", REF_FILE, tmp_path / "bad", "--json")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err
    assert "Hypothesis: bad" in run.err


def test_names_stay_text_on_the_terminal(cpcer, tmp_path):
    write_files(tmp_path, {"r": json.dumps([{"speaker": "[bold]:smile:\x1b[2J", "text": "네"}])})
    out = cpcer("score", tmp_path / "r", tmp_path / "r").out
    assert "[bold]:smile:␛[2J" in out


def test_read_shows_utterances_and_takes_overrides(cpcer, tmp_path):
    data = cpcer("read", REF_FILE, "--json").data
    assert (data["format"], data["encoding"]) == ("txt", "utf_8")
    assert data["recordings"][0]["utterances"][1].items() >= {"speaker": "화자2", "start": 5, "end": None}.items()
    table = write_files(tmp_path, {"t.csv": "화자,원문,수정\nA,가 나 다,라 마 바\nB,사 아 자,차 카 타\n"}) / "t.csv"
    assert "원문" in cpcer("read", table).err
    assert "차 카 타" in cpcer("read", table, "--columns", "text=수정").out


def test_a_short_command_loads_no_heavy_library():
    code = "import sys; from cpcer_desktop.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", code, "score", REF_FILE, HYP_FILE, "--json"], capture_output=True, check=True
    )
    loaded = set(done.stderr.decode().split())
    assert not {"PySide6", "scipy", "numpy", "openpyxl", "jinja2", "rich", "docx", "multiprocessing"} & loaded
    unused = (
        "project.delivery",
        "project.pairing",
        "formats.layout_templates",
        "formats.sentence_sets",
        "review.edit_planner",
    )
    assert not {f"cpcer_desktop.{name}" for name in unused} & loaded


@pytest.mark.parametrize(("content", "status"), [("sep=;\r\nOK;오케이\r\n", 0), ("# nothing yet\n", 2)])
def test_an_equivalents_file_may_come_from_excel_but_not_be_empty(cpcer, tmp_path, content, status):
    write_files(tmp_path, {"same.csv": content})
    assert cpcer("score", REF_FILE, HYP_FILE, "--equivalents", tmp_path / "same.csv").status == status
