"""What stands before a colon or in brackets, and is or is not a speaker."""

import json
import random

import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.formats import plain_text
from tests.formats.helpers import DATA, TURNS, notices, read, rows, turns
from tests.formats.test_subtitles import srt

NOTATION = json.loads((DATA / "notation.json").read_text("utf-8"))
UNTIMED = [(name, None, text) for name, _, text in TURNS]


@pytest.mark.parametrize("template", ["{name}; {text}", "{name} ; {text}", "{name}；{text}", "- {name}; {text}"])
def test_a_semicolon_ends_the_labels(template):
    assert turns(rows(template)) == UNTIMED


def test_a_semicolon_typed_for_a_colon():
    assert [name for name, _, _ in turns("민수: 하나\n지영: 둘\n민수; 셋\n사과; 배")] == ["민수", "지영", "민수"]


@pytest.mark.parametrize(
    "text", ["사과; 배; 감을 샀다\n그리고 집에 갔다", "Costs fell; prices rose.\nWe won; they lost."]
)
def test_a_semicolon_in_speech(text):
    assert turns(text) == [(None, None, text.replace("\n", " "))]


def test_zoom_captions_with_and_without_names():
    assert turns("[김 과장 (영업)] 10:00:01\n하나\n둘") == [("김 과장 (영업)", 36001, "하나 둘")]
    assert turns("10:00:01 하나\n10:00:05 둘") == [(None, 36001, "하나"), (None, 36005, "둘")]


def test_a_time_that_is_the_whole_answer_is_speech():
    assert turns("[갑] 몇 시예요\n[을] 10:30")[1] == ("을", None, "10:30")


@pytest.mark.parametrize(
    "cover",
    [
        "일시: 2025년 3월 4일 10:00\n장소: 소회의실",
        "주간 회의록\n○ 일 시 : 2025. 3. 4.\n○ 부서: 영업팀\n○ 참석자: 홍길동, 성춘향",
        "Date: 4 March\nAttendees: two",
        "Title: Budget\nURL: https://example.com\nSpeakers: two",
        "■ 면담일: 2025. 3. 4.\n■ 사건번호: 2025가단1",
    ],
)
def test_a_cover_is_left_out_with_a_notice(cover):
    text = rows("{name}: {text}", cover)
    assert (turns(text), notices(text)) == (UNTIMED, ["title_left_out"])
    assert [left.text for left in read(text).omitted] == cover.split("\n")


def test_a_speaker_with_a_covers_word_for_a_name():
    assert [name for name, _, _ in turns("참석자: 하나\n사회자: 둘\n참석자: 셋")] == ["참석자", "사회자", "참석자"]


@pytest.mark.parametrize(
    "line",
    [
        "남긴 말은 하나였다: 다시 오겠다",
        "제가 드릴 말씀은 이거예요: 갑시다",
        "그 이유는: 비용",
        "준비물: 신분증",
        "예를 들어: 사과",
    ],
)
def test_a_colon_inside_a_sentence(line):
    text = f"민수: 말씀드립니다\n{line}\n지영: 네\n민수: 끝"
    assert (turns(text)[0], notices(text)) == (("민수", None, f"말씀드립니다 {line}"), ["label_as_speech"])


@pytest.mark.parametrize("name", ["행정안전부 장관 박지은", "Speaker 3 (Guest)", "남자?", "김하늘 팀장", "하늘"])
def test_somebody_who_speaks_once(name):
    assert turns(f"민수: 하나\n{name}: 둘\n민수: 셋")[1] == (name, None, "둘")


@pytest.mark.parametrize(("caption", "cues"), [("01화", 3), ("제2부", 3), ("3년 후", 3), ("예고", 3), ("서울역", 40)])
def test_a_caption_is_not_the_speaker_of_what_follows(caption, cues):
    text = srt(f"[{caption}] 하나") + srt("둘") * cues
    assert turns(text)[0] == (None, 1, f"[{caption}] 하나")
    assert (read(text).transcript.speakers, notices(text)) == ((), ["label_as_speech"])


def test_a_lone_label_in_a_few_cues_is_a_speaker_with_a_notice():
    text = srt("[서울역] 하나", "둘", "셋", "넷")
    assert (read(text).transcript.speakers, notices(text)) == (("서울역",), ["sentence_label"])
    assert notices(text.replace("서울역", "화자1")) == []


@pytest.mark.parametrize("line", ["[중략]", "(중략)", "...", "…"])
@pytest.mark.parametrize("label", ["[{}] ", "{}: ", "**{}** "])
def test_a_gap_in_an_excerpt_stays_text(label, line):
    text = f"{label.format('화자1')}하나\n{line}\n둘\n{label.format('화자2')}셋"
    assert turns(text)[0] == ("화자1", None, f"하나 {line} 둘")


@pytest.mark.parametrize(
    "text",
    [
        "01000000000인데요.",
        "010-1234",
        "01012345678 맞아요",
        "110-123-456789 입니다",
        "02-123-4567 로 주세요\n031-123-4567 도 됩니다",
        "007이요?\n001번이요.",
        "A-001",
        "번호는 (010-1234)",
    ],
)
def test_a_spoken_number_is_no_id(text):
    assert turns(text) == [(None, None, text.replace("\n", " "))]


@pytest.mark.parametrize("case", NOTATION, ids=lambda case: case["name"])
def test_notation_cases_through_the_readers(case, tmp_path):
    for side in ("reference", "hypothesis"):
        (tmp_path / side).write_text(case[side], "utf-8")
    markup = case["args"][1] if "--markup" in case["args"] else "keep"
    settings = Settings(numbers="--numbers" in case["args"], markup=markup)
    assert score(tmp_path / "reference", tmp_path / "hypothesis", settings).plain.errors == case["errors"]


def test_the_shortcut_for_usual_lines_changes_nothing(monkeypatch):
    rng = random.Random(0)
    times = ["", "", "[00:01] ", "[1:02:03.5] "]
    names = ["화자1", "김 과장", "A", "A", "일시", "1부", "예고", "결론"]
    speech = ["네", "3 개요 ", "[웃음] 예", "(00:05) 하나", "00:07", "끝 [BLANK_AUDIO]", "가: 나", "[문]"]
    texts = [
        "\n".join(f"{rng.choice(times)}{rng.choice(names[:most])}: {rng.choice(speech[:most])}" for _ in range(6))
        for most in (2, 3, 8)
        for _ in range(60)
    ]
    quickly = list(map(read, texts))
    monkeypatch.setattr(plain_text, "add_simple_lines", lambda context: False)
    for text, document in zip(texts, quickly, strict=True):
        assert read(text).transcript.utterances == document.transcript.utterances
        assert read(text) == document


def test_a_cover_above_prose():
    text = "일시: 3월 4일\n장소: 회의실\n\n오늘 회의를 시작합니다"
    assert (turns(text), notices(text)) == ([(None, None, "오늘 회의를 시작합니다")], ["title_left_out"])


def test_a_title_that_ends_in_a_semicolon_is_no_speaker():
    assert notices(rows("{name}; {text}", "주간 회의;")) == ["unlabelled_text"]


def test_a_colon_in_one_of_zooms_captions():
    text = "[민수] 10:00:01\n일정: 내일\n\n[지영] 10:00:05\n네"
    assert turns(text) == [("민수", 36001, "일정: 내일"), ("지영", 36005, "네")]


@pytest.mark.parametrize("remark", ["<출연 : 성춘향 교수>", "(사진: 가람일보)"])
def test_a_colon_inside_brackets_ends_no_label(remark):
    text = rows("[{name}]\n{text}", remark)
    assert (turns(text), notices(text)) == ([(None, None, remark), *UNTIMED], ["unlabelled_text", "label_as_speech"])


def test_a_colon_after_a_time_alone_is_no_speech():
    assert turns("갑 (00:00:01):\n하나\n(00:00:09):\n둘") == [("갑", 1, "하나"), ("갑", 9, "둘")]
