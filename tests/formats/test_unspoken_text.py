import pytest

from tests.formats.helpers import notices, rows, turns
from tests.formats.parse_check_cases import in_formats, raised

KOREAN = "민수: 시작하겠습니다.\n지영: 네, 좋아요.\n{}\n민수: 자료를 보시죠.\n지영: 봤습니다."
ENGLISH = "Ann: Shall we start?\nBen: Yes, let's.\n{}\nAnn: Look at this.\nBen: I have."


def in_parts(heading, topics=("예산 심의", "인사 발령", "향후 일정")):
    parts = (f"{rows('{name}: {text}')}{heading.format(n=n, topic=topic)}\n" for n, topic in enumerate(topics, 1))
    return "".join(parts) + rows("{name}: {text}")


@pytest.mark.parametrize(
    "heading",
    [
        "S#{n}. {topic} (낮)\n문이 열린다.",
        "씬{n}. {topic}",
        "{n}. {topic}",
        "■ {topic}",
        "[{topic}]",
        "<{topic}>",
        "=== {topic} ===",
        "(14시 {n}0분 정회)",
    ],
)
def test_headings_between_turns(heading):
    (notice,) = raised(in_parts(heading))
    assert (notice.code, notice.line, "a heading" in notice.message) == ("unread_structure", 5, True)


@pytest.mark.parametrize(
    "lines", ["1. {topic}\n2. 그 밖의 일", "{n}. {topic}입니다", "[{topic} 소리]", "■ {topic}입니다"]
)
def test_lists_sentences_and_sounds_are_no_headings(lines):
    assert raised(in_parts(lines)) == []


@pytest.mark.parametrize(
    "text",
    [
        *map(KOREAN.format, ["예산 심의", "가. 예산 관련", "안건 2: 예산 심의", "- 2 -", "2025년 3월 5일 수요일"]),
        *map(KOREAN.format, ["[10분간 휴식]", "※ 일부만 기록했습니다", "이수진님이 들어왔습니다."]),
        *map(KOREAN.format, ["(문을 연다)", "민수, 창밖을 바라본다.", "지영: (고개를 끄덕이며) 그럼요."]),
        *map(KOREAN.format, ["파일: 계약서.hwp", "보류 00:45", "회의 결과\n1) 예산 가결\n2) 일정 재논의"]),
        *map(ENGLISH.format, ["Budget Review", "INT. HALL - NIGHT", "(A recess was taken.)", "Ben opens the door."]),
    ],
)
def test_one_aside_among_the_turns(text):
    assert [(notice.code, notice.line) for notice in raised(text)] == [("unsaid_text", 3)]


@pytest.mark.parametrize(
    "text",
    [
        *map(KOREAN.format, ["제 말은 그러니까", "진짜 최고야", "나 먼저 간다.", "010-1234-5678", "누리: 저도"]),
        *map(
            KOREAN.format,
            ["(일동 웃음)", "(그거)", "거의 다 옴", "나비가 꽃에 앉는다.", "지영: (세 시)/(3시)에 (간다)/(갑니다)"],
        ),
        *map(
            ENGLISH.format, ["Okay", "Something about money", "(laughs)", "Ann is right.", "Then he left the company."]
        ),
        KOREAN.format("민수: 가장 크게 늘어난 것은 온라인\n판매 부문"),
        rows("{name}: {text}\n").strip() + "\n서울시 마포구",
    ],
)
def test_speech_that_continues_a_turn(text):
    assert raised(text) == []


@pytest.mark.parametrize("format", ["prose", "srt"])
def test_a_stage_direction_without_speakers(format):
    assert raised(in_formats("여보세요\n(문을 닫으며) 또 너야?")[format])


def test_an_aside_deep_in_a_long_file():
    text = rows("{name}: {text}") * 200
    assert [notice.line for notice in raised(f"{text}■ 예산\n{text}")] == [801]


def test_an_aside_does_not_cost_a_file_its_known_layout():
    text, known = rows("자막 {text}") + "■ 예산\n" + rows("자막 {text}"), ("자막 {text}",)
    assert not any("자막" in speech for *_, speech in turns(text, known_layouts=known))
    assert notices(text, known_layouts=known) == ["unsaid_text"]
