import json
import shutil
import sys
from dataclasses import replace

import pytest

from cpcer_desktop.audio import model_folder
from cpcer_desktop.audio.hearing import hear
from cpcer_desktop.audio.model_folder import check_model, default_model, model_hint
from cpcer_desktop.audio.passages import Passages
from cpcer_desktop.audio.recognizer import Recognizer, without_loops
from cpcer_desktop.audio.recording import read_recording
from cpcer_desktop.audio.suspects import find_suspects
from cpcer_desktop.audio.voice_activity import analyze_sound
from cpcer_desktop.audio.word_times import WordAlignment
from cpcer_desktop.scoring.problems import InputError
from tests.audio.speech import EXAMPLE_RECORDING, EXAMPLE_TEXT, Sound, untimed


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
    assert ".[speech]" in str(model_hint())
    with pytest.raises(InputError, match=r"\[speech\]"):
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


@pytest.fixture(scope="module")
def recognizer(speech_model):
    return Recognizer(speech_model, threads=2)


def test_the_model_places_the_example_and_doubts_a_wrong_word(recognizer):
    sound = read_recording(EXAMPLE_RECORDING)
    surprises = []
    for word in "점심은", "예산은":
        transcript = untimed([EXAMPLE_TEXT.replace("예산은", word)])
        [analysis] = hear(recognizer, sound, analyze_sound(sound), transcript)
        surprises += [typed.surprise for typed in analysis.heard[0].typed if typed.text == word]
    assert surprises[0] > surprises[1] + 3
    alignment = WordAlignment(transcript, analysis)
    assert [alignment.words[index].start for index in (0, 3, 6, 10)] == pytest.approx([1, 5, 9, 14], abs=0.3)
    assert (Passages(alignment).missing_speech, Passages(alignment).unspoken_text) == ([], [])


def test_a_real_english_call_is_placed_and_its_wrong_word_ranks_first(recognizer, real_data):
    rows = [line.split(maxsplit=5) for line in (real_data / "call" / "sample.stm").read_text().splitlines()]
    transcript = untimed([row[5].replace("Texas", "Kansas") for row in rows], per_line=1)
    sound = read_recording(real_data / "call" / "sample.wav")
    *_, analysis = hear(recognizer, sound, analyze_sound(sound), transcript)
    alignment = WordAlignment(transcript, analysis)
    starts = [word.start for word in alignment.words if word.offset == 0]
    assert starts == pytest.approx([float(row[3]) for row in rows], abs=0.5)
    first = find_suspects(alignment, Passages(alignment))[0]
    assert (alignment.spoken[first.word].text, first.heard) == ("Kansas,", "Texas")


def test_chunks_are_heard_from_any_place_and_only_once(recognizer):
    example = read_recording(EXAMPLE_RECORDING)
    sound, transcript = Sound(*[example.read(0, 18)] * 3), untimed([EXAMPLE_TEXT] * 3)
    quick = replace(analyze_sound(sound), cuts=(18, 36))
    [partial] = hear(recognizer, sound, quick, transcript, 20, 25)
    assert partial.unheard_chunks() == [0, 2]
    assert all(18 < word.start < 36 for word in partial.heard[0].words)
    later = list(hear(recognizer, sound, partial, transcript, 40))
    assert [analysis.unheard_chunks() for analysis in later] == [[0], []]
    assert WordAlignment(transcript, later[-1]).words[16].start == pytest.approx(23, abs=0.3)
