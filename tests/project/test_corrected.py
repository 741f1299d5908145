import json
import random

import pytest

from cpcer_desktop import InputError, score
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.corrected_files import corrected_file, corrected_files, save_files
from tests.helpers import HYP, REF, write_files
from tests.project.helpers import delivery_of, ids, pair_of


def test_each_version_has_its_own_corrections_and_keeps_its_encoding(tmp_path):
    write_files(tmp_path, {"r.txt": REF, "h.txt": HYP.replace("\n", "\r\n").encode("cp949")})
    pair = pair_of(tmp_path / "r.txt", tmp_path / "h.txt")
    error = ids(pair)
    pair.set_verdict([error["예산입니다"]], "wrong")
    pair.set_verdict([error["확정되었습니다"]], "reference")
    reference, hypothesis, final = (
        corrected_file([inspect_job(pair.job())], version).data for version in ("ref", "hyp", "final")
    )
    assert hypothesis == HYP.replace("예상", "예산").replace("\n", "\r\n").encode("cp949")
    assert reference == final == REF.replace("되었", "됐").encode()


def test_a_files_recordings_are_corrected_together_and_no_input_is_replaced(tmp_path):
    lines = "one 1 A 0.0 1.0 오늘 {}\ntwo 1 A 0.0 1.0 내일 {}\n"
    write_files(tmp_path, {"ref/all.stm": lines.format("예산", "결산"), "hyp/all.stm": lines.format("예상", "결상")})
    work = delivery_of(tmp_path)
    for pair in work.pairs:
        pair.set_verdict(ids(pair).values(), "wrong")
    files = corrected_files([pair.job() for pair in work.pairs], ["hyp"])
    save_files(tmp_path / "out", files)
    assert (tmp_path / "out" / "all.stm").read_text("utf-8") == lines.format("예산", "결산")
    with pytest.raises(InputError, match="one of the inputs"):
        save_files(tmp_path / "hyp", files)


def test_a_name_from_someones_file_cannot_leave_the_folder(tmp_path):
    text = json.dumps([{"session_id": name, "speaker": "A", "words": "네"} for name in ("../up", "C:x")])
    work = delivery_of(write_files(tmp_path, {"ref/all.json": text, "hyp/all.json": text}))
    names = [str(name) for pair in work.pairs for name in corrected_files([pair.job()], ["ref", "hyp"])]
    assert names == ["Reference/__/up.json", "Hypothesis/__/up.json", "Reference/C_x.json", "Hypothesis/C_x.json"]


@pytest.mark.parametrize(("hour", "time"), [("00", "00:00:03"), ("14", "00:00:01")])
def test_a_restored_turn_takes_the_other_sides_time_if_the_clocks_agree(hour, time):
    lacking = "[00:00:01] A: 보증금은 오백입니다\n[00:00:09] A: 계약일은 내일입니다\n[00:00:12] B: 알겠습니다\n"
    whole = lacking.replace("[00:00:09]", "[00:00:03] B: 좋아요\n[00:00:09]").replace("[00:", f"[{hour}:")
    pair = pair_of(lacking, whole)
    pair.set_verdict(list(ids(pair).values()), "reference")
    assert f"[{time}] B: 좋아요\n[00:00:09] A" in corrected_file([inspect_job(pair.job())], "final").data.decode()


@pytest.mark.parametrize("names", [("", ""), ("갑: ", "을: ")])
@pytest.mark.parametrize("lost", [[0], [1], [1, 2], [3]])
@pytest.mark.parametrize(("head", "point"), [("", ","), ("WEBVTT\n\n", ".")])
def test_a_lost_subtitle_comes_back_as_a_cue_of_its_own(head, point, lost, names):
    said = ["안녕하세요 여러분", "오늘은 날씨가 좋네요", "산책을 가려고 합니다", "다음에 또 봐"]

    def subtitles(numbers):
        times = (f"00:0{n}:01{point}250 --> 00:0{n}:03{point}000" for n in numbers)
        cues = (f"{time}\n{names[n % 2]}{said[n]}\n" for time, n in zip(times, numbers, strict=True))
        return head + "\n".join(cue if head else f"{n}\n{cue}" for n, cue in enumerate(cues, 1))

    pair = pair_of(subtitles(range(4)), subtitles([n for n in range(4) if n not in lost]))
    pair.set_verdict(list(ids(pair).values()), "wrong")
    assert corrected_file([inspect_job(pair.job())], "hyp").data.decode() == subtitles(range(4))


def test_restored_cues_never_change_the_order_of_the_words():
    rng, words = random.Random(3), ["네", "예", "오늘", "회의", "예산", "좋아요?", "시작"]

    def subtitles(cues):
        return "\n".join(f"{n}\n00:00:{5 * n:02},000 --> 00:00:{5 * n + 2:02},500\n{text}\n" for n, text in cues)

    for _ in range(150):
        said = [(n, " ".join(rng.choices(words, k=rng.randint(1, 3)))) for n in range(1, 7)]
        heard = [(n, text.replace("예", "애")) for n, text in rng.sample(said, 3)]
        pair = pair_of(subtitles(said), subtitles(sorted(heard)))
        pair.set_verdict([error.id for error in inspect_job(pair.job()).errors], "wrong")
        corrected = corrected_file([inspect_job(pair.job())], "hyp").data.decode()
        assert score(subtitles(said), corrected).plain.errors == 0
