"""The corrections of a sample's segments reach the corrected transcripts."""

import csv
import random
import wave
from dataclasses import replace

import pytest

from cpcer_desktop.project.corrected_files import corrected_files
from cpcer_desktop.project.scoring_job import SideReader
from cpcer_desktop.project.storage.work_file import read_project
from cpcer_desktop.review.draft import Draft, Position
from tests.helpers import write_files

LONG_TURN = " ".join(f"낱말{number}" for number in range(100, 136))


@pytest.fixture
def draw(cpcer, tmp_path):
    def draw(files, *flags):
        folder = write_files(tmp_path / "hyp", files)
        run = cpcer("sample", folder, "--save", tmp_path / "w.cpcer", "--percent", 100, "--seed", 1, "--json", *flags)
        return run.data["sample"]["segments"]

    return draw


@pytest.fixture
def correct(cpcer, tmp_path):
    def correct(texts, *flags):
        with (tmp_path / "table.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["id", "text"], *texts.items()])
        table, folder = tmp_path / "table.csv", tmp_path / "out"
        run = cpcer("show", tmp_path / "w.cpcer", "--corrections", table, "--corrected", folder, *flags)
        assert run.status != 2, run.err
        return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}

    return correct


def test_signs_and_spacing_reach_the_corrected_transcript(draw, correct):
    (segment,) = draw({"a.txt": "상담사: 할인은 35% 입니다 아버지 가방에\n고객: 네 알겠습니다\n"})
    files = correct({segment["id"]: "할인은 3.5% 입니다 아버지가 방에 네 알겠습니다"})
    assert files == {"a.txt": "상담사: 할인은 3.5% 입니다 아버지가 방에\n고객: 네 알겠습니다\n"}


def test_every_segment_of_long_turns_is_written_at_its_place(draw, correct):
    generator = random.Random(1)
    numbers = iter(range(1000, 9999))
    turns = (" ".join(f"말{next(numbers)}" for _ in range(generator.choice([1, 3, 20, 90]))) for _ in range(16))
    text = "".join(f"{('상담사', '고객')[index % 2]}: {turn}\n" for index, turn in enumerate(turns))
    texts = {}
    for segment in sorted(draw({"a.txt": text}), key=lambda segment: segment["text"]):
        changed = (
            generator.choice([word, word, word, "", "네", f"네 {word}", f"{word} 네"])
            for word in segment["text"].split()
        )
        texts[segment["id"]] = " ".join(changed)
    words = [word for word in correct(texts)["a.txt"].split() if not word.endswith(":")]
    assert words == " ".join(texts.values()).split()


def test_speech_that_was_never_typed_is_added_in_order(draw, correct, tmp_path):
    (tmp_path / "sound").mkdir()
    for name in ("a.wav", "empty.wav"):
        with wave.open(str(tmp_path / "sound" / name), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(30 * 16000))
    files = {"a.srt": "1\n00:00:01,000 --> 00:00:04,000\n안녕하세요\n", "empty.txt": ""}
    segments = draw(files, "--recordings", tmp_path / "sound", "--model", "none")
    said = ["안녕하세요", "둘째 말", "셋째 말"]
    files = correct({segment["id"]: said[round(segment["start"] / 10)] for segment in segments}, "--model", "none")
    assert [line for line in files["a.srt"].splitlines() if line[:1].isalpha()] == said
    assert "00:00:20,000 -->" in files["a.srt"]
    assert files["empty.txt"].split() == " ".join(said).split()


def test_turns_change_only_inside_the_segment_and_a_masked_word_stays_masked(draw, tmp_path):
    draw({"a.txt": f"상담사: {LONG_TURN}\n고객: 네\n"})
    delivery = read_project(tmp_path / "w.cpcer")
    segment = next(segment for segment in delivery.sample.segments if segment.index == 1)
    first, second, *others = segment.text.split()
    draft = segment.draft.replace(Position(0, 0), Position(0, len(first)), "이름")
    draft = draft.replace(Position(0, len(draft.lines[0].text) - 1), Position(0, len(draft.lines[0].text)), "끝")
    draft = draft.assign(0, "고객").add_turn(1, "팀장").replace(Position(1, 0), Position(1, 0), "잠시만요")
    sample = delivery.sample.with_segments([replace(segment, edits=draft.edits, is_checked=True)])
    job, offset = delivery.pairs[0].job(), LONG_TURN.index(first)
    whole = Draft.of(SideReader().read(job, "hyp").transcript)
    masked = whole.replace(Position(0, offset), Position(0, offset + len(first)), "***")
    job = replace(job, proofreading=replace(job.proofreading, edits=masked.edits))
    (data,) = corrected_files([job], ["hyp"], sample).values()
    before, after = LONG_TURN.split(f" {segment.text} ")
    inside = " ".join(["***", second, *others])[:-1] + "끝"
    assert data.decode() == f"상담사: {before}\n고객: {inside}\n팀장: 잠시만요\n상담사: {after}\n고객: 네\n"
