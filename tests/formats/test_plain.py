import pytest

from cpcer_desktop.formats.times import parse_time
from tests.formats.helpers import TURNS, notices, read, rows, turns


@pytest.mark.parametrize(
    "template",
    [
        "[00:00:{start:02}] {name}: {text}",
        "[0:{start:02}]{name} ： {text}",
        "[00:{start:02}] [{name}] {text}",
        "00:00:{start:02} {name}: {text}",
        "(00:{start:02}) {name}: {text}",
        "{name} (00:{start:02}): {text}",
        "{name}: [00:{start:02}] {text}",
        "[00:{start:02}]\t{name}:\t{text}",
        "[00:{start:02}]\n{name}:\n{text}\n",
        "[00:{start:02} ~ 00:{end:02}] {name}: {text}",
        "{name} 0:{start:02}\n{text}",
    ],
)
def test_typed_turns(template):
    assert turns(rows(template)) == TURNS


def test_a_line_with_its_own_time_is_a_new_utterance_of_the_same_speaker():
    assert turns("[0:01] A: 가\n나\n[0:05] 다") == [("A", 1, "가 나"), ("A", 5, "다")]


def test_text_above_the_first_label():
    assert turns("주간 회의\nA: 네") == [(None, None, "주간 회의"), ("A", None, "네")]
    assert notices("주간 회의\nA: 네") == ["unlabelled_text"]


def test_without_speakers_labels_are_speech():
    assert turns("[0:01] 결론: 확정", speakers=False) == [(None, 1, "결론: 확정")]


RESEMBLING = [
    "네, 알겠습니다\n아니요, 괜찮습니다\n네, 좋습니다\n아니요, 됐습니다",
    "네,알겠습니다\n아니요,괜찮습니다\n네,좋습니다\n아니요,됐습니다",
    "이름, 내용, 시간을 적어 주세요\n그리고, 제출해 주세요",
    "내용, 그러니까 요점은\n이것, 하나입니다",
    "예산은 1,000원입니다\n결산은 2,000원입니다",
    "3.5,4.5 둘 중 하나",
    "내용\n오늘 회의를 시작합니다",
    "\t첫 문단입니다\n\t둘째 문단입니다\n\t셋째 문단입니다",
    "○ 예산 확정\n○ 일정 논의\n○ 과장 보고 정리",
    "○ 일시  3월 4일\n○ 장소  회의실",
    "○○○ 씨가 말했습니다\n○○ 회사입니다",
    "점심 12:30\n김밥을 먹습니다\n저녁 18:00\n국수를 먹습니다",
    "회의는 오전 10:30\n시작합니다",
    "2024 년 매출 100 200 억입니다\n2025 년 매출 300 400 억입니다",
    "Plan B costs 3 4 dollars",
    "version 2 1.5 2.5 released",
    "2024년 예산입니다\n2025년 예산입니다",
    "1. 예산\n2. 결산\n3. 일정",
    "GPT-4 모델입니다\nCOVID-19 이후입니다",
    "좋습니다 (웃음)\n그렇죠 (박수)",
    "매출이 늘었다 (2024)\n이익이 줄었다 (2025)",
    "주소는\nclovanote.naver.com",
    "{laughing} 그러니까요",
    "[음악] 안녕하세요 [박수]",
    "서울 --> 부산\n가는 길입니다",
    "WEBVTT는 자막 형식입니다",
    "<SAMI> 태그로 시작합니다",
    "AI로 생성된 콘텐츠입니다 라고 적혀 있어요",
]


@pytest.mark.parametrize("text", RESEMBLING)
def test_prose_that_resembles_a_format_stays_whole(text):
    assert read(text).format == "prose"
    assert turns(text) == [(None, None, " ".join(line.strip() for line in text.split("\n")))]


@pytest.mark.parametrize("text", [*RESEMBLING, "화자,내용\n갑,네", "참석자 1 말씀은 10:30", "a_01 하나\na_02 둘"])
def test_labelled_speech_that_resembles_a_format_stays_whole(text):
    lines = [line.strip() for line in text.split("\n")] * 2
    labelled = [(("화자1", "김 과장")[number % 2], None, line) for number, line in enumerate(lines)]
    assert turns("\n".join(f"{name}: {line}" for name, _, line in labelled)) == labelled


@pytest.mark.parametrize("header", ["이름, 내용", "화자,내용"])
def test_a_table_read_aloud_in_a_transcript_is_speech(header):
    text = f"A: 표를 읽겠습니다\nB: 네\nA: 첫 줄은\n{header}\nB: 네, 좋아요\nA: 예, 그래요"
    assert [spoken for _, _, spoken in turns(text)][2:] == [f"첫 줄은 {header}", "네, 좋아요", "예, 그래요"]


@pytest.mark.parametrize(
    ("written", "seconds"),
    [("1:02", 62), ("01:00:02,5", 3602.5), ("1,234.50", 1234.5), ("PT1M2.5S", 62.5), ("1분 2초", 62), ("nan", None)],
)
def test_times(written, seconds):
    assert parse_time(written) == seconds


def test_text_copied_from_a_terminal_or_a_web_page():
    assert turns("\x1b[32m김\xa0과장: 가\x1b[0m\n김 과장: 나") == [("김 과장", None, "가"), ("김 과장", None, "나")]
