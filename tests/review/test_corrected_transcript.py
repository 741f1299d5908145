import json
import random

import pytest

from cpcer_desktop.formats.document import DEFAULT_OPTIONS, Source
from cpcer_desktop.formats.registry import read_text
from cpcer_desktop.formats.writers.source_editor import apply_corrections
from cpcer_desktop.review.corrected_transcript import CorrectedTranscript
from cpcer_desktop.review.draft import Position
from tests.review.test_draft import CALL, SRT, draft_of, edit_at_random, find, retype, spoken

ROWS = [("A", 1.0, 4.0, "하나 둘 셋 넷"), ("B", 20.0, 24.0, "다섯 여섯 일곱"), ("A", 25.0, 28.0, "여덟 아홉 열")]
CSV = "speaker,start,end,text\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)
JSON = json.dumps(
    {"segments": [dict(zip(("speaker", "start", "end", "text"), row, strict=True)) for row in ROWS]}, ensure_ascii=False
)
TIMED = "".join(f"[00:00:{start:02.0f}] {speaker}: {text}\n" for speaker, start, _, text in ROWS)


def written(text, draft):
    return apply_corrections(Source(text), DEFAULT_OPTIONS, CorrectedTranscript(draft).corrections())


def test_every_kind_of_correction_is_written_into_typed_text():
    draft = retype(draft_of(), "35", "3.5")
    draft, _ = draft.split(find(draft, "도와"))
    draft, position = draft.split(find(draft, "네 맞"))
    draft, _ = draft.assign(position.line, "상담사").join(position.line + 1)
    assert written(CALL, draft) == (
        "상담사: 확인 먼저\n상담사: 도와 드리겠읍니다.\n고객: 지난달에 가입한 보험\n"
        "상담사: 네 맞습니다 이율은 3.5% 입니다\n"
    )


@pytest.mark.parametrize("text", [SRT, CSV, JSON], ids=["srt", "csv", "json"])
def test_missing_speech_is_written_with_its_own_time(text):
    draft = draft_of(text).add_turn(1, "B", 6.0).replace(Position(1, 0), Position(1, 0), "빠진 말")
    turns = read_text(written(text, draft)).transcript.utterances
    assert [(turn.start, turn.end) for turn in turns] == [(1, 4), (6, 7), (20, 24), (25, 28)]
    assert (turns[1].speaker, turns[1].text) == ("B", "빠진 말")


def test_joined_entries_keep_their_times():
    draft, _ = draft_of(SRT).join(2)
    assert CorrectedTranscript(draft).has_joined_entries
    assert written(SRT, draft) == SRT


@pytest.mark.parametrize("text", [CALL, TIMED, SRT, CSV, JSON], ids=["txt", "timed", "srt", "csv", "json"])
def test_the_file_says_what_the_editor_shows(text):
    for seed in range(60):
        generator, draft = random.Random(seed), draft_of(text)
        for _ in range(6):
            draft = edit_at_random(draft, generator)
        turns = read_text(written(text, draft)).transcript.in_scoring_order()
        shown = spoken((line.speaker, line.text) for line in draft.lines)
        assert spoken((turn.speaker, turn.text) for turn in turns) == shown, seed


@pytest.mark.parametrize("named", range(3))
@pytest.mark.parametrize(
    "turn", ["[00:0{0}] {1}\n", "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n\n"], ids=["txt", "srt"]
)
def test_naming_one_turn_of_a_text_without_speakers_leaves_the_others_to_one_unknown_speaker(turn, named):
    words = ["하나", "둘", "셋"]
    text = "".join(turn.format(number, word) for number, word in enumerate(words, 1))
    corrected = written(text, draft_of(text).assign(named, "민수"))
    unknown = None if named == 2 else "화자?"
    assert [(turn.speaker, turn.start, turn.text) for turn in read_text(corrected).transcript.utterances] == [
        ("민수" if index == named else unknown, index + 1, word) for index, word in enumerate(words)
    ]
    assert corrected.replace("민수: ", "").replace("화자?: ", "") == text
