import json
import shutil
import sys

import pytest

from cpcer_desktop.audio import model_folder
from cpcer_desktop.audio.model_folder import check_model, default_model, model_hint
from cpcer_desktop.audio.recognizer import Recognizer, without_loops
from cpcer_desktop.scoring.problems import InputError


@pytest.mark.parametrize(
    ("text", "collapsed"),
    [
        ("네 " + "아 " * 50 + "끝", "네 아 아 끝"),
        ("이 부분은 정말 " * 9, "이 부분은 정말 " * 2),
        ("1000000원 네 네", "1000000원 네 네"),
    ],
)
def test_repetition_loops_are_collapsed(text, collapsed):
    assert without_loops(text) == collapsed


def test_a_missing_runtime_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    assert default_model() is None
    assert "cpcer-desktop[speech]" in str(model_hint())
    with pytest.raises(InputError, match=r"cpcer-desktop\[speech\]"):
        check_model(tmp_path)


def test_a_folder_without_a_model_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(model_folder, "has_runtime", lambda: True)
    with pytest.raises(InputError, match="no such folder"):
        check_model(tmp_path / "none")
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(InputError, match=r"lacks model\.safetensors, generation_config\.json, tokenizer\.json"):
        check_model(tmp_path)


@pytest.mark.parametrize("weights", ["model.bin", "model.safetensors"])
def test_a_damaged_model_is_refused_and_left_alone(speech_model, tmp_path, weights):
    shutil.copy(speech_model / "tokenizer.json", tmp_path)
    config = json.loads((speech_model / "config.json").read_bytes()) | {"model_type": "whisper"}
    for name in "config.json", "generation_config.json":
        (tmp_path / name).write_text(json.dumps(config))
    (tmp_path / weights).write_bytes(b"version https://git-lfs.github.com/spec/v1")
    before = sorted(tmp_path.iterdir())
    with pytest.raises(InputError, match="not a usable speech model: its files are damaged"):
        Recognizer(tmp_path)
    assert sorted(tmp_path.iterdir()) == before
