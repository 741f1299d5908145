import pytest

from cpcer_desktop.formats import load_source
from tests.formats.helpers import SAMPLES, TURNS, counts, notices, read, refusal, rows, turns

CLOVA = "결론: 예산\n2025.03.04 화 오전 10:00 ・ 1시간 1분 2초\n홍길동\n\n\n{}\n\n\nclovanote.naver.com"


@pytest.mark.parametrize("frame", [CLOVA, CLOVA.replace(" ・ 1시간 1분 2초", ""), CLOVA.replace("홍길동\n", ""), "{}"])
@pytest.mark.parametrize("gap", ["", "\n", "\n\n\n"])
def test_clova_note_with_renamed_speakers(frame, gap):
    assert turns(frame.format(rows("{name} 00:{start:02}\n{text}" + gap))) == TURNS


def test_clova_note_speech_is_not_searched_for_labels():
    body = "참석자 1 59:58\n결론: 확정\n마감 10:30\n회의는 59:59\n\n김 과장 01:00:02\n네\n\n김 과장 01:00:05\n끝"
    expected = [
        ("참석자 1", 3598, "결론: 확정 마감 10:30 회의는 59:59"),
        ("김 과장", 3602, "네"),
        ("김 과장", 3605, "끝"),
    ]
    assert turns(CLOVA.format(body)) == turns(body) == expected


def test_clova_note_with_only_names_or_only_times():
    assert turns(CLOVA.format("참석자 1\n가\n\n참석자 2\n나")) == [("참석자 1", None, "가"), ("참석자 2", None, "나")]
    assert turns(CLOVA.format("00:01\n가\n\n00:05\n나")) == [(None, 1, "가"), (None, 5, "나")]


def test_a_title_above_bare_turns_is_scored_with_a_notice():
    assert notices("주간 회의\n\n참석자 1 00:01\n네") == ["unlabelled_text"]


@pytest.mark.parametrize(
    "name",
    [
        "clovanote.txt",
        "clovanote_nolabels.txt",
        "samsung_recorder.txt",
        "adot.txt",
        "teams.docx",
        "council_minutes.txt",
    ],
)
@pytest.mark.parametrize("line_end", ["\n\n", " \n"])
def test_stray_blank_lines_and_spaces(name, line_end):
    assert turns(load_source(SAMPLES / name).text.replace("\n", line_end)) == turns(SAMPLES / name)


def test_header_summary_and_footer_are_listed():
    assert [str(omission.reason) for omission in read(SAMPLES / "clovanote.txt").omitted] == ["Header"] * 3 + ["Footer"]
    assert "* 주간 회의 진행" in [
        left.text for left in read(SAMPLES / "adot.txt").omitted if str(left.reason) == "Summary"
    ]


@pytest.mark.parametrize(
    "above", ["AI로 생성된 콘텐츠입니다\n", "AI로 생성된 콘텐츠입니다\n통화 10:30\n", "제목\n", ""]
)
def test_samsung_headers(above):
    assert turns(f"{above}발화자 1 (00:01)\n네\n발화자 2  (1:00:05)\n예") == [
        ("발화자 1", 1, "네"),
        ("발화자 2", 3605, "예"),
    ]


def test_call_with_only_a_summary():
    assert refusal("에이닷\n\n[통화요약]\n* 예산").code == "summary_only"


def test_teams_in_korean():
    text = "회의 녹음\n2025년 3월 4일 오전 10:00\n홍길동 기록 시작됨\n{}홍길동 기록 중지됨"
    assert turns(text.format(rows("{name}   0:{start:02}\n{text}"))) == TURNS


def minutes(text):
    return [(speaker, spoken) for speaker, _, spoken in turns(text)]


def test_minutes():
    text = """의사일정
○ 5분 자유발언(성춘향 의원)
(10시 개의)
○부의장 홍길동  개의합니다.
다음 두 가지입니다.
1. 예산 절감
2. 인력 충원
이상입니다.
(「없습니다」 하는
의원 있음)
1. 조례안(시장 제출)
(10시05분)
◯성춘향 의원  ○○○ 씨의 민원입니다.
- 3 -
○○동 일입니다.
○의장직무대리 홍길동  네.
○기획예산과장 이몽룡
답변드립니다.
(11시00분 산회)
○출석 의원(42명)
○의회사무국장 변학도"""
    assert minutes(text) == [
        ("부의장 홍길동", "개의합니다. 다음 두 가지입니다. 1. 예산 절감 2. 인력 충원 이상입니다."),
        ("성춘향 의원", "○○○ 씨의 민원입니다. ○○동 일입니다."),
        ("부의장 홍길동", "네."),
        ("기획예산과장 이몽룡", "답변드립니다."),
    ]


@pytest.mark.parametrize(
    "label", ["○{name} 위원 ", "○위원장 {name} ", "○ {name}위원  ", "### ○{name} 의원  ", "○{name} 위원\t"]
)
def test_minutes_labels(label):
    assert counts(read("(10시00분 개의)\n" + rows(label + "{text}") + "○출석 위원(2명)\n홍길동")) == (3, 5, 45)


def test_minutes_in_hanja_and_over_two_sittings():
    text = "(10時00分 開議)\n◯委員長 洪吉童  가\n(11時00分 散會)\n부록\n(14時00分 開議)\n◯成春香 委員  나"
    assert minutes(text) == [("委員長 洪吉童", "가"), ("成春香 委員", "나")]


def test_circles_before_typed_labels_are_bullets():
    assert minutes("○ 홍길동 위원: 가\n○ 성춘향 위원 : 나") == [("홍길동 위원", "가"), ("성춘향 위원", "나")]


def test_clova_note_without_labels_keeps_every_word():
    lines = ["마감 10:30", "결론: 예산", "결론: 확정"]
    assert turns(CLOVA.format("\n\n".join(lines))) == [(None, None, line) for line in lines]
