"""`cpcer align`, and `cpcer check` against recordings."""

import sqlite3
import wave
from contextlib import closing

import numpy as np
import pytest

from cpcer_desktop import read_file
from cpcer_desktop.audio import model_folder
from cpcer_desktop.project.storage.work_file import read_project
from tests.audio.speech import EXAMPLE_RECORDING, EXAMPLE_TEXT, RATE, Sound, silence, voice
from tests.helpers import write_files

SENTENCE = "오늘 회의는 예산 문제를 먼저 다루겠습니다."
STARTS = [2, 6, 10, 14, 18, 22, 26, 30, 34]
WHOLE = "\n".join([SENTENCE] * len(STARTS))
THIRD = "\n".join([SENTENCE] * 3)
NO_MODEL = "--model", "none"


def write_recording(path, rate=RATE):
    samples = Sound(silence(2), *[voice(3), silence(1)] * len(STARTS)).samples[:: RATE // rate]
    content = (samples * 32767).astype(np.int16).tobytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".pcm":
        path.write_bytes(content)
        return path
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(content)
    return path


@pytest.fixture
def talk(tmp_path):
    write_files(tmp_path, {"a.txt": WHOLE})
    return tmp_path / "a.txt", write_recording(tmp_path / "a.wav")


def kinds(file):
    return [(finding["kind"], finding["severity"]) for finding in file["findings"]]


def test_align_gives_every_written_word_a_time(cpcer, talk):
    data = cpcer("align", *talk, *NO_MODEL, "--json").data
    assert (data["method"], data["notices"]) == ("pauses", [])
    assert [word["text"] for word in data["words"]] == WHOLE.split()
    assert [word["start"] for word in data["words"][::6]] == pytest.approx(STARTS, abs=0.1)
    assert [word["line"] for word in data["words"][::6]] == list(range(1, 10))


def test_a_headerless_recording_is_read_at_the_given_rate(cpcer, talk, tmp_path):
    run = cpcer("align", talk[0], write_recording(tmp_path / "a.pcm", 8000), "--pcm-rate", 8000, *NO_MODEL, "--json")
    assert run.data["words"][-6]["start"] == pytest.approx(STARTS[-1], abs=0.1)


@pytest.mark.parametrize("name", ["out.srt", "out.VTT"])
def test_subtitles_keep_the_words_and_speakers_and_give_their_times_back(cpcer, talk, tmp_path, name):
    talk[0].write_text("\n".join(f"화자{number % 2 + 1}: R&D {SENTENCE}" for number in range(9)), "utf-8")
    assert cpcer("align", *talk, *NO_MODEL, "--output", tmp_path / name).status == 0
    cues = read_file(tmp_path / name).transcript.utterances
    assert [(cue.speaker, cue.text) for cue in cues[:2]] == [("화자1", f"R&D {SENTENCE}"), ("화자2", f"R&D {SENTENCE}")]
    assert [cue.start for cue in cues] == pytest.approx(STARTS, abs=0.1)
    again = cpcer("align", tmp_path / name, talk[1], *NO_MODEL, "--json").data
    assert (again["method"], again["words"][7]["start"]) == ("given", cues[1].start)


def test_align_names_what_is_wrong_with_its_input(cpcer, talk, tmp_path):
    write_files(tmp_path, {"b.wav": "no sound", "b.srt": "1\n00:00:02,000 --> 00:00:05,000\n네\n"})
    for arguments, cause in (
        ((talk[0], tmp_path / "b.wav", *NO_MODEL), "b.wav"),
        ((*talk, *NO_MODEL, "--output", tmp_path / "out.txt"), ".srt or .vtt"),
        ((tmp_path / "b.srt", talk[1], *NO_MODEL, "--output", tmp_path / "b.srt"), "b.srt"),
        ((*talk, "--model", tmp_path / "none"), "speech model"),
    ):
        run = cpcer("align", *arguments)
        assert (run.status, cause in run.err) == (2, True), run.err


def test_one_line_says_how_to_add_the_model(cpcer, talk, tmp_path, monkeypatch):
    monkeypatch.setattr(model_folder, "DEFAULT_MODEL", tmp_path / "none")
    for arguments in ("align", *talk), ("check", talk[0]):
        run = cpcer(*arguments, "--json")
        assert (run.status, [notice["code"] for notice in run.data["notices"]]) == (0, ["no_model"])
    talk[1].unlink()
    assert cpcer("check", talk[0], "--json").data["notices"] == []


def test_missing_speech_fails_a_file_until_it_is_dismissed(cpcer, talk, tmp_path):
    assert cpcer("check", talk[0], *NO_MODEL, "--json").data["files"][0]["findings"] == []
    talk[0].write_text(THIRD, "utf-8")
    run = cpcer("check", talk[0], *NO_MODEL, "--json")
    (file,) = run.data["files"]
    (finding,) = file["findings"]
    assert (run.status, file["recording"], kinds(file)) == (1, "a.wav", [("missing_speech", "error")])
    assert (finding["line"], finding["start"], finding["end"]) == pytest.approx((3, 13.5, 37), abs=0.8)
    write_files(tmp_path, {"verdicts.csv": f"id,verdict\n{finding['id']},accept\n"})
    assert cpcer("check", talk[0], *NO_MODEL, "--verdicts", tmp_path / "verdicts.csv").status == 0


def test_every_finding_gets_its_time(cpcer, talk):
    talk[0].write_text("\n".join([SENTENCE] * 4 + [f"({SENTENCE}"] + [SENTENCE] * 4), "utf-8")
    (finding,) = cpcer("check", talk[0], *NO_MODEL, "--json").data["files"][0]["findings"]
    assert (finding["kind"], finding["start"]) == ("unclosed_mark", pytest.approx(STARTS[4], abs=0.1))


def test_a_recording_without_a_transcript_is_a_missing_file_also_in_the_work_file(cpcer, tmp_path):
    write_files(tmp_path, {"in/갑/1.txt": WHOLE, "in/갑/2.txt": WHOLE})
    for name in "갑/1.wav", "갑/1.pcm", "을/1.wav":
        write_recording(tmp_path / "sound" / name)
    flags = "--recordings", tmp_path / "sound", *NO_MODEL, "--json"
    checked = cpcer("check", tmp_path / "in", *flags, "--group-by", "folder", "--save", tmp_path / "a.cpcer")
    for run in checked, cpcer("show", tmp_path / "a.cpcer", "--json"):
        files = [(file["name"], file["recording"], file["status"]) for file in run.data["files"]]
        assert files == [("갑/1", "1.wav", "checked"), ("갑/2", None, "checked"), ("을/1", "1.wav", "unpaired")]
        assert (run.status, run.data["reasons"]) == (1, ["no_transcript"])
        missing = run.data["files"][-1]
        assert (missing["result"], missing["passed"], missing["reasons"]) == ("fail", False, ["no_transcript"])
        assert "Recordings without a transcript: 1." in run.data["message"]
        assert [(group["name"], group["result"]) for group in run.data["groups"]] == [("갑", "pass"), ("을", "fail")]
        assert [notice["code"] for notice in run.data["notices"]] == ["no_recording"]
    assert cpcer("check", tmp_path / "in" / "갑" / "1.txt", *flags).status == 0


def test_a_transcript_does_not_take_its_namesakes_recording(cpcer, tmp_path):
    write_files(tmp_path, {"in/갑/1.txt": WHOLE, "in/을/1.txt": THIRD})
    write_recording(tmp_path / "sound" / "갑" / "1.wav")
    run = cpcer("check", tmp_path / "in", "--recordings", tmp_path / "sound", *NO_MODEL, "--json")
    assert [file["recording"] for file in run.data["files"]] == ["1.wav", None]


def test_a_file_whose_recording_cannot_be_read_does_not_pass(cpcer, talk):
    talk[1].write_bytes(b"")
    run = cpcer("check", talk[0], *NO_MODEL, "--json")
    assert (run.status, [notice["code"] for notice in run.data["files"][0]["notices"]]) == (1, ["unreadable_recording"])


def test_scoring_against_a_reference_leaves_the_recording_alone(cpcer, talk):
    talk[1].write_bytes(b"")
    run = cpcer("score", talk[0], talk[0], "--threshold", 5, "--json")
    assert (run.status, "recording" in run.err) == (0, False)


def test_the_work_file_keeps_the_analysis_and_refuses_a_damaged_one(cpcer, talk, tmp_path):
    talk[0].write_text(THIRD, "utf-8")
    checked = cpcer("check", talk[0], *NO_MODEL, "--json", "--save", tmp_path / "a.cpcer")
    talk[1].unlink()
    assert cpcer("show", tmp_path / "a.cpcer", "--json").data["files"] == checked.data["files"]
    with closing(sqlite3.connect(tmp_path / "a.cpcer")) as database, database:
        database.execute("""UPDATE work SET value = replace(value, '"cuts":[', '"cuts":[99,')""")
    assert "damaged" in cpcer("show", tmp_path / "a.cpcer").err


def test_what_the_real_model_heard_is_kept_in_the_work_file(cpcer, tmp_path, speech_model):
    write_files(tmp_path, {"a.txt": EXAMPLE_TEXT, "a.ogg": EXAMPLE_RECORDING.read_bytes()})
    run = cpcer("check", tmp_path / "a.txt", "--model", speech_model, "--json", "--save", tmp_path / "a.cpcer")
    (file,) = run.data["files"]
    assert (run.status, set(kinds(file))) == (0, {("suspect_word", "hint")})
    assert sorted(finding["rank"] for finding in file["findings"]) == list(range(1, len(file["findings"]) + 1))
    assert read_project(tmp_path / "a.cpcer").pairs[0].listening.analysis.is_fully_heard
    assert cpcer("show", tmp_path / "a.cpcer", "--json").data["files"] == [file]
