"""What a sampled delivery keeps and what it draws again when files are corrected, late, unreadable or away."""

import shutil
import wave

import pytest

from cpcer_desktop.formats import Source
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.sample import drawing
from cpcer_desktop.project.storage.work_file import read_project
from tests.cli.conftest import RIGHT, WRONG
from tests.cli.test_sample import delivery
from tests.helpers import write_files

BY_FOLDER = "--min-accuracy", "95", "--group-by", "folder"
CUE = "1\n00:00:01,000 --> 00:00:04,000\n{}\n"


@pytest.fixture
def again(cpcer, tmp_path):
    def again(files, *flags, previous="w.cpcer", save="2.cpcer"):
        folder = write_files(tmp_path / f"for {save[0]}", files)
        return cpcer("sample", folder, "--previous", tmp_path / previous, "--save", tmp_path / save, "--json", *flags)

    return again


@pytest.fixture
def corrected(draw, check, tmp_path):
    """Let one group pass and the other fail, and return the corrected files of that one."""
    files = delivery(0, "갑/", 4) | delivery(0.12, "을/", 4)
    check(draw(files, *BY_FOLDER, "--segments", "200"), "--save", tmp_path / "w.cpcer")
    return {name: text.replace(WRONG, RIGHT) for name, text in files.items() if name.startswith("을")}


def results(data):
    return [group["result"] for group in data["groups"]]


def silence(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(folder / name), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(10 * 16000))
    return "--recordings", folder, "--model", "none"


def test_an_unreadable_correction_costs_no_other_group_its_result(corrected, again):
    del corrected["을/0.txt"]
    assert results(again(corrected | {"을/0.docx": b"PK\x03\x04\0\0 cut off"}).data) == ["pass", "fail"]


def test_more_segments_go_to_the_groups_that_are_undecided(cpcer, corrected, again, tmp_path):
    before = again(corrected, "--segments", "150", "--seed", "2").data["sample"]["segments"]
    after = cpcer("sample", tmp_path / "2.cpcer", "--segments", "20", "--json").data["sample"]["segments"]
    assert [segment["name"][0] for segment in after if segment not in before] == ["을"] * 20


def test_a_late_file_in_one_transcribers_folder_joins_their_group(cpcer, draw, tmp_path):
    draw({"갑/a.txt": "하나", "을/b.txt": "둘"}, *BY_FOLDER)
    folder = write_files(tmp_path / "again" / "을", {"b.txt": "둘", "c.txt": "셋"})
    data = cpcer("sample", folder, "--previous", tmp_path / "w.cpcer", "--save", tmp_path / "2.cpcer", "--json").data
    assert [(group["name"], group["pairs"], group["seed"] == 1) for group in data["groups"]] == [
        ("갑", 1, True),
        ("을", 2, False),
    ]


def test_the_recordings_within_a_file_belong_to_its_folders_group(cpcer, draw, tmp_path):
    calls = "{0}1 1 A 0 1 하나\n{0}2 1 A 0 1 둘\n"
    draw({"갑/m.stm": calls.format("a"), "을/m.stm": calls.format("b")}, *BY_FOLDER)
    folder = write_files(tmp_path / "again" / "을", {"late.stm": calls.format("c")})
    data = cpcer("sample", folder, "--previous", tmp_path / "w.cpcer", "--save", tmp_path / "2.cpcer", "--json").data
    assert [(group["name"], group["pairs"]) for group in data["groups"]] == [("갑", 2), ("을", 4)]


@pytest.mark.parametrize("is_heard_again", [False, True])
def test_an_unchanged_file_keeps_its_corrections_through_later_draws(
    cpcer, draw, check, again, tmp_path, is_heard_again
):
    check(draw({"a.txt": f"하나 {WRONG} 셋", "b.txt": "넷"}), "--save", tmp_path / "w.cpcer")
    assert again({"b.txt": "다섯"}).status == 0
    segments = again({"b.txt": "여섯"}, previous="2.cpcer", save="3.cpcer").data["sample"]["segments"]
    heard = [segment | {"text": "하나 둘 셋"} for segment in segments if segment["name"] == "a" and is_heard_again]
    check(heard, "--corrected", tmp_path / "out", work="3.cpcer")
    assert (tmp_path / "out" / "a.txt").read_text("utf-8") == f"하나 {'둘' if is_heard_again else RIGHT} 셋"


@pytest.mark.parametrize("rounds", [0, 2])
def test_what_was_fixed_is_counted_against_the_version_that_was_drawn(draw, check, tmp_path, rounds):
    check(draw({"a.txt": f"하나 {WRONG} 셋"}), "--save", tmp_path / "w.cpcer")
    work, text = read_project(tmp_path / "w.cpcer"), f"영 하나 {RIGHT} 셋"
    (pair,) = work.pairs
    for _ in range(rounds):
        pair.begin_round(PairSide(source=Source(text)))
    pair.edit("hyp", text)
    inputs = work.sample_inputs()
    (revision,) = drawing.renewed(work.sample, inputs.jobs, drawing.measure_files(inputs, 2)[0], {}).revisions
    assert (revision.fixed, revision.remaining, revision.words_changed_outside) == (1, 0, 1)


def test_the_first_seed_stays_known_once_every_group_has_another(draw, again):
    draw({"갑/a.txt": "하나"}, *BY_FOLDER)
    assert again({"갑/a.txt": "둘"}, "--seed", "2").status == 0
    assert "know the segments" in again({"갑/a.txt": "셋"}, "--seed", "1", previous="2.cpcer", save="3.cpcer").err


def test_a_group_keeps_its_result_when_its_recordings_are_away(draw, check, again, tmp_path):
    flags = silence(tmp_path / "sound", "갑/a.wav", "을/b.wav")
    segments = draw({"갑/a.srt": CUE.format("하나"), "을/b.srt": CUE.format(WRONG)}, *BY_FOLDER, *flags)
    assert results(check(segments, "--save", tmp_path / "w.cpcer", "--model", "none").data) == ["pass", "fail"]
    shutil.rmtree(tmp_path / "sound" / "갑")
    assert results(again({"을/b.srt": CUE.format(RIGHT)}, "--model", "none").data) == ["pass", "undecided"]


def test_a_transcript_that_comes_late_takes_the_place_of_its_recording(draw, check, again, tmp_path):
    flags = silence(tmp_path / "sound", "갑/a.wav", "을/b.wav", "을/c.wav")
    segments = draw({"갑/a.srt": CUE.format("하나"), "을/b.srt": CUE.format("둘")}, *BY_FOLDER, *flags)
    assert results(check(segments, "--save", tmp_path / "w.cpcer", "--model", "none").data) == ["pass", "fail"]
    data = again({"을/c.srt": CUE.format("셋")}, "--model", "none").data
    assert (results(data), data["sample"]["covers"], len(data["pairs"])) == (["pass", "undecided"], "recordings", 3)


def test_a_file_does_not_fail_because_its_recording_is_away_and_is_given_the_moved_one(cpcer, tmp_path):
    folder, work = write_files(tmp_path / "hyp", {"a.srt": CUE.format("하나")}), tmp_path / "w.cpcer"
    cpcer("sample", folder, "--save", work, "--min-accuracy", "95", *silence(tmp_path / "sound", "a.wav"))
    moved = (tmp_path / "sound").rename(tmp_path / "moved")
    data = cpcer("show", work, "--json").data
    assert (data["acceptance"]["result"], data["pairs"][0]["result"]) == ("undecided", None)
    data = cpcer("sample", work, "--recordings", moved, "--model", "none", "--json").data
    assert [segment["text"] for segment in data["sample"]["segments"]] == ["하나"]
