"""The files that release 2.0.0 saved open whole, without their sources or recordings."""

import shutil

import pytest

from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.project.storage.work_file import read_project
from tests.helpers import DATA, HYP_FILE, REF_FILE


@pytest.fixture
def stored(tmp_path):
    return lambda name: shutil.copy(DATA / "stored" / name, tmp_path / name)


def test_a_proofread_file_keeps_its_corrections_listening_and_analysis(cpcer, stored):
    path = stored("proofread-2.cpcer")
    (file,) = cpcer("show", path, "--json").data["files"]
    assert [(each["typed"], each["right"], each["category"], each["note"]) for each in file["corrections"]] == [
        ("안건은", "의제는", "misheard", "다시 들음")
    ]
    assert (file["result"], file["proofreading"]["heard_seconds"], file["proofreading"]["errors"]) == ("fail", 12, 3)
    assert {finding["kind"] for finding in file["findings"]} == {"personal_data", "suspect_word", "unclosed_mark"}
    analysis = read_project(path).pairs[0].listening.analysis
    assert (analysis.duration, len(analysis.speech), len(analysis.heard)) == (18, 4, 1)


def test_a_sample_keeps_its_draw_and_checked_segments(cpcer, stored):
    data = cpcer("show", stored("sample-2.cpcer"), "--json").data
    segments = data["sample"]["segments"]
    assert [segment["checked"] for segment in segments] == [True] * 3 + [False] * 3
    assert (data["sample"]["seed"], segments[0]["id"], segments[-1]["id"]) == (7, "s4229c760d6a", "s0a44aafbf5c")
    assert (data["total"]["cp"]["errors"], data["total"]["cp"]["length"]) == (2, 123)
    assert (data["acceptance"]["result"], [group["name"] for group in data["groups"]]) == ("undecided", ["갑", "을"])


def test_a_rules_file_is_saved_again_with_all_its_rows(cpcer, stored, tmp_path):
    rules, copy = stored("rules-2.0.cpcer-rules"), tmp_path / "copy.cpcer-rules"
    data = cpcer("score", REF_FILE, HYP_FILE, "--rules", rules, "--save-rules", copy, "--json").data
    assert (data["acceptance"]["decide_by"], data["acceptance"]["limit"]) == ("estimate", 0.05)
    assert set(rules.read_bytes().splitlines()) <= set(copy.read_bytes().splitlines())


def test_the_settings_keep_their_values(qapp, stored):
    store = PreferenceStore(stored("settings-2.0.json"))
    value = store.value
    assert (store.load_problem, value.language, value.decide_by, value.guideline) == (None, "ko", "estimate", "etri")
    assert (value.model_folder, value.recent_files) == ("D:/models/whisper-small", ("D:/검수/회의.cpcer",))
