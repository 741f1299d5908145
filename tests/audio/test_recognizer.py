import json
import shutil
import sys
from dataclasses import replace

import pytest

from cpcer_desktop.audio import model_folder
from cpcer_desktop.audio.analysis import HeardWord, TypedWord
from cpcer_desktop.audio.hearing import hear
from cpcer_desktop.audio.model_folder import check_model, default_model, model_hint
from cpcer_desktop.audio.passages import Passages
from cpcer_desktop.audio.recognizer import Recognizer, without_loops
from cpcer_desktop.audio.recording import read_recording
from cpcer_desktop.audio.suspects import find_suspects
from cpcer_desktop.audio.voice_activity import analyze_sound
from cpcer_desktop.audio.word_times import WordAlignment
from cpcer_desktop.scoring.problems import InputError
from tests.audio.speech import EXAMPLE_RECORDING, EXAMPLE_TEXT, RATE, Sound, untimed
from tests.helpers import write_files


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


def test_the_model_doubts_a_wrong_word(recognizer):
    """The model cannot follow the example's synthetic voice unaided, so it is told which words to judge."""
    encoded = recognizer.encode(read_recording(EXAMPLE_RECORDING).read(0, 18), 9)
    wrong, right = (
        recognizer.judge(encoded, EXAMPLE_TEXT.replace("예산은", word).split(), "ko")[10]
        for word in ("점심은", "예산은")
    )
    assert wrong.surprise > right.surprise + 3


def test_the_model_places_the_example(recognizer):
    sound, transcript = read_recording(EXAMPLE_RECORDING), untimed([EXAMPLE_TEXT])
    [analysis] = hear(recognizer, sound, analyze_sound(sound), transcript)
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


class ExampleRecognizer:
    """Stands in for a model, and hears the example's words evenly spread over any sound."""

    workers = 2

    def __init__(self, folder):
        self.folder, self.encoded = write_files(folder, {"model.bin": ""}), []

    def encode(self, samples, speech_seconds):
        self.encoded.append(len(samples) / RATE)
        return len(samples) / RATE

    def transcribe(self, sounds, language):
        words = list(enumerate(EXAMPLE_TEXT.split()))
        steps = (seconds / len(words) for seconds in sounds)
        return [[HeardWord(text, index * step, (index + 1) * step, 0) for index, text in words] for step in steps]

    def judge(self, sound, texts, language):
        return [TypedWord(text, 0, 0) for text in texts]


def test_chunks_are_heard_from_any_place_and_only_once(tmp_path):
    recognizer, example = ExampleRecognizer(tmp_path), read_recording(EXAMPLE_RECORDING)
    sound, transcript = Sound(*[example.read(0, 18)] * 3), untimed([EXAMPLE_TEXT] * 3)
    quick = replace(analyze_sound(sound), cuts=(18, 36))
    [partial] = hear(recognizer, sound, quick, transcript, 20, 25)
    assert partial.unheard_chunks() == [0, 2]
    assert all(18 < word.start < 36 for word in partial.heard[0].words)
    later = list(hear(recognizer, sound, partial, transcript, 40))
    assert [analysis.unheard_chunks() for analysis in later] == [[0], []]
    assert len(recognizer.encoded) == 3
    words = WordAlignment(transcript, later[-1]).words
    assert [words[index].start for index in (0, 13, 26)] == pytest.approx([1, 19, 37], abs=0.3)
