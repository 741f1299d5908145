"""What the user typed reaches the corrected and final transcripts."""

from dataclasses import replace

import pytest

from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.corrected_files import corrected_file
from cpcer_desktop.project.storage.work_file import read_project, write_project
from tests.helpers import write_files
from tests.project.helpers import delivery_of, pair_of
from tests.stored_excerpts import give_excerpts

LINES = [
    "갑: 안녕하세요 여러분\n",
    "을: 금리는 35% 입니다 ok\n",
    "갑: 아버지 가방에 들어가신다\n",
    "을: 다음에 또 봐요\n",
]
CALL = "".join(LINES)
CHANGES = [
    ("35%", "3.5%"),
    ("35%", "3.6%"),
    ("35%", "35 %"),
    ("아버지 가방에", "아버지가 방에"),
    ("아버지 가방에", "아버지가방에"),
    ("들어가신다", "들어가신다?"),
    ("ok", "OK"),
    ("금리는", "이자는"),
    ("가방에 ", ""),
    ("입니다", "정도 입니다"),
]


def exported(pair, version):
    return corrected_file([inspect_job(pair.job())], version).data.decode()


def versions(folder, left, right):
    write_files(folder, {"left.txt": left, "right.txt": right})
    pair = pair_of(folder / "left.txt", folder / "right.txt")
    pair.ref, pair.hyp = (replace(side, source=side.current_source()) for side in (pair.ref, pair.hyp))
    return pair


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_a_correction_of_a_sample_reaches_the_delivered_transcript(tmp_path, old, new):
    (tmp_path / "ref").mkdir()
    work = delivery_of(write_files(tmp_path, {"hyp/a.txt": CALL}))
    (pair,) = work.pairs
    give_excerpts(work, {pair: "".join(LINES[1:3])})
    pair.edit("ref", pair.ref.text.replace(old, new))
    pair.mark_checked()
    assert exported(pair, "hyp") == CALL.replace(old, new)


@pytest.mark.parametrize("side", ["ref", "hyp"])
@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_words_typed_on_either_side_are_final_and_the_rest_follows_the_left(tmp_path, side, old, new):
    pair = versions(tmp_path, CALL, CALL.replace("여러분", "여러 분!").replace("봐요", "봬요"))
    pair.edit(side, pair.side(side).text.replace(old, new))
    assert exported(pair, "final") == CALL.replace(old, new)


def test_a_later_verdict_against_typed_words_holds(tmp_path):
    pair = versions(tmp_path, CALL, CALL)
    pair.edit("hyp", CALL.replace("금리는", "이자는"))
    pair.set_verdict([error.id for error in inspect_job(pair.job()).errors], "wrong")
    assert exported(pair, "final") == CALL


def test_corrections_of_pasted_text_outlast_the_work_file(tmp_path):
    pair = pair_of(CALL, CALL.replace("봐요", "봬요"))
    pair.begin_correcting("hyp")
    pair.edit("hyp", pair.hyp.text.replace("35%", "3.5%").replace("금리는", "이자는"))
    write_project(pair, tmp_path / "w.cpcer")
    assert exported(read_project(tmp_path / "w.cpcer"), "final") == CALL.replace("금리는 35%", "이자는 3.5%")


def test_corrections_outlast_saving_their_side(tmp_path):
    pair = versions(tmp_path, CALL, CALL)
    pair.edit("hyp", CALL.replace("35%", "3.5%"))
    write_files(tmp_path, {"right.txt": pair.hyp.text})
    pair.note_saved("hyp", pair.hyp.path, pair.hyp.origin.load())
    assert exported(pair, "final") == CALL.replace("35%", "3.5%")


def test_another_transcript_pasted_over_a_file_is_no_correction(tmp_path):
    pair = versions(tmp_path, CALL, CALL)
    pair.edit("hyp", "병: 전혀 다른 회의에서 오간 말을 여기에\n정: 통째로 붙여 넣었습니다\n")
    assert exported(pair, "final") == CALL


def test_a_typed_speaker_is_final_along_with_a_typed_sign(tmp_path):
    pair = versions(tmp_path, CALL, CALL)
    corrected = CALL.replace("갑: 아버지 가방에", "을: 아버지가 방에")
    pair.edit("hyp", corrected)
    assert exported(pair, "final") == corrected
