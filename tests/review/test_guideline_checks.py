import json
from dataclasses import replace
from pathlib import Path

import pytest

from cpcer_desktop import read_file, read_text
from cpcer_desktop.project.options import preset_rules
from cpcer_desktop.review.guideline_checks import find_violations
from cpcer_desktop.review.personal_data import find_in_utterances

CASES = json.loads((Path(__file__).parents[1] / "data" / "checks.json").read_text("utf-8"))
DIALOGUE = "상담사: 네 알겠습니다\n고객: 네 알겠습니다\n" * 4


def violations(content, preset="general", order=None, **changes):
    rules, transcript = preset_rules(preset), read_text(content).transcript
    guideline, personal_data = replace(rules.guideline, **changes), find_in_utterances(transcript.utterances)
    return find_violations(transcript, guideline, order or rules.settings.dual_order, personal_data)


def lines(*arguments, **changes):
    return [[found.kind, found.utterance.line_at(found.start)] for found in violations(*arguments, **changes)]


def quoted(speech, *arguments, **changes):
    found = violations(f"고객: {speech}", *arguments, **changes)
    return [(one.kind, one.utterance.text[one.start : one.end], one.suggestion) for one in found]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["content"][-30:])
def test_the_specified_examples(case):
    assert lines(case["content"], case["guideline"]) == case["findings"]


@pytest.mark.parametrize(
    ("preset", "speech"),
    [
        ("general", "1) 첫째 2) 둘째 가) 항목 :) 좋아요 (웃음) [음악] 「법률(안)」 3 < 5 <박수> a<b -> >> 네"),
        ("general", "x/ 15000원 ㅋㅋ {laughin} (다섯 시)/(5시)"),
        ("etri", "b/ 어/ 그+ 그게* n/ o/ u/ l/ 맞아요? 네, 맞아요."),
        ("etri", "b/n/ 네b/ A/S 받고 TV/라디오"),
        ("etri", "(15,000원)/(만 오천 원) (3.5%)/(삼 점 오 프로) (6월)/(유월) (20살)/(스무 살) (119)/(일일구)"),
        ("etri", "(KTX)/(케이티엑스) (컴퓨터)/(컴퓨타) (MP3)/(엠피쓰리) (5G)/(파이브지) (1+1)/(원 플러스 원)"),
        ("etri", "(아이폰 15 Pro)/(아이폰 십오 프로) (코로나19)/(코로나 일구) (2개요)/(두 개여) (1:1)/(일대일)"),
        ("etri", "(3시)/(세 b/ 시) (2시 30분)/(두 시 반) (1588-0000)/(일오팔팔 공공공공) (2~3일)/(이삼 일)"),
        ("etri", "(10)/(십) (1)/(하나) (2025년)/(이천이십오 년) (10kg)/(십 키로) (1번째)/(첫 번째) (3시)/(세* 시)"),
        ("etri", "번호는 010-****-**** ***-****-**** *****@*******.***"),
        ("nikl", "&name1& &company-name& (()) ((그래서)) ((xxx)) -학- 그~ {clearing} R&D 3시 AT&T"),
    ],
)
def test_what_follows_the_guideline_gives_nothing(preset, speech):
    assert quoted(speech, preset) == []


@pytest.mark.parametrize(
    ("preset", "speech", "expected"),
    [
        ("general", "웃음) 네", ("unclosed_mark", ")", None)),
        ("general", "(웃음] 네", ("unclosed_mark", "(", None)),
        ("general", "[음악 (박수) 네", ("unclosed_mark", "[", None)),
        ("general", "<웃음 네", ("unclosed_mark", "<", None)),
        ("etri", "(웃음)(3시)/(세 시)", ("unknown_mark", "(웃음)", None)),
        ("general", "((xx 네", ("unclosed_mark", "((", None)),
        ("general", "010-1234-5678", ("personal_data", "010-1234-5678", "***-****-****")),
        ("nikl", "((xx) 네", ("unclosed_mark", "(", None)),
        ("nikl", "{laughing 네", ("unclosed_mark", "{", None)),
        ("nikl", "{laughin}", ("unknown_mark", "{laughin}", "{laughing}")),
        ("nikl", "{Laughing}", ("unknown_mark", "{Laughing}", "{laughing}")),
        ("nikl", "{crying}", ("unknown_mark", "{crying}", None)),
        ("nikl", "&nmae& 씨", ("unknown_mark", "&nmae&", "&name&")),
        ("nikl", "&name 씨", ("unknown_mark", "&name", "&name&")),
        ("nikl", "(웃음) 네", ("unknown_mark", "(웃음)", None)),
        ("nikl", "b/ 네", ("unknown_mark", "b/", None)),
        ("nikl", "@이름1 씨", ("unknown_mark", "@이름1", None)),
        ("nikl", "010-1234-5678이요", ("personal_data", "010-1234-5678", "&tel-num&")),
        ("nikl", "900101-1234567", ("personal_data", "900101-1234567", "&social-security-num&")),
        ("etri", "B/ 네", ("unknown_mark", "B/", "b/")),
        ("etri", "/b 네", ("unknown_mark", "/b", "b/")),
        ("etri", "{laughing} 네", ("unknown_mark", "{laughing}", None)),
        ("etri", "&name1& 씨", ("unknown_mark", "&name1&", None)),
        ("etri", "[웃음] 네", ("unknown_mark", "[웃음]", None)),
        ("etri", "네/(noise)", ("unknown_mark", "/(noise)", None)),
        ("etri", "[웃음 네", ("unclosed_mark", "[", None)),
        ("etri", "(다섯 시)/(5시)에", ("dual_notation", "(다섯 시)/(5시)", "(5시)/(다섯 시)")),
        ("etri", "(티비)/(TV)", ("dual_notation", "(티비)/(TV)", "(TV)/(티비)")),
        ("etri", "(7번)(칠 번)", ("dual_notation", "(7번)(칠 번)", "(7번)/(칠 번)")),
        ("etri", "(7번) / (칠 번)", ("dual_notation", "(7번) / (칠 번)", "(7번)/(칠 번)")),
        ("etri", "(칠 번)(7번)", ("dual_notation", "(칠 번)(7번)", "(7번)/(칠 번)")),
        ("etri", "(네 시)/(3시)", ("dual_notation", "(네 시)/(3시)", None)),
        ("etri", "(3시)/(열세 시)", ("dual_notation", "(3시)/(열세 시)", None)),
        ("etri", "(15000원)/(오천 원)", ("dual_notation", "(15000원)/(오천 원)", None)),
        ("etri", "(5000원)/(만 오천 원)", ("dual_notation", "(5000원)/(만 오천 원)", None)),
        ("etri", "(2명)/(스무 명)", ("dual_notation", "(2명)/(스무 명)", None)),
        ("etri", "(4시)/(다섯 시)", ("dual_notation", "(4시)/(다섯 시)", None)),
        ("etri", "(1월)/(십일 월)", ("dual_notation", "(1월)/(십일 월)", None)),
        ("etri", "(3일)/(삼십일 일)", ("dual_notation", "(3일)/(삼십일 일)", None)),
        ("etri", "(1일)/(이 일)", ("dual_notation", "(1일)/(이 일)", None)),
        ("etri", "(1원)/(백 원)", ("dual_notation", "(1원)/(백 원)", None)),
        ("etri", "(10개)/(열두 개)", ("dual_notation", "(10개)/(열두 개)", None)),
        ("etri", "(3만 원)/(삼 원)", ("dual_notation", "(3만 원)/(삼 원)", None)),
        ("etri", "(3시)/(3시)", ("dual_notation", "(3시)/(3시)", None)),
        ("etri", "(3시)/()", ("dual_notation", "(3시)/()", None)),
        ("etri", "3시/(세 시)에", ("dual_notation", "3시/(세 시)", None)),
        ("etri", "(3시)/세 시에", ("dual_notation", "(3시)/세", None)),
        ("etri", "(3시/세 시)에", ("dual_notation", "(3시/세 시)", None)),
        ("etri", "(3시)/(세 시에", ("unclosed_mark", "(", None)),
        ("etri", "(3시/(세 시)에", ("unclosed_mark", "(", None)),
        ("etri", "3시)/(세 시)에", ("unclosed_mark", ")", None)),
        ("etri", "(3시)/세 시)에", ("unclosed_mark", ")", None)),
        ("etri", "1,500.5% 올라", ("bare_number", "1,500.5%", None)),
        ("etri", "3만 5천 원", ("bare_number", "3만 5", None)),
        ("etri", "(3시)/(세 시)에 2명", ("bare_number", "2", None)),
        ("etri", "010-1234-5678", ("personal_data", "010-1234-5678", "***-****-****")),
        ("etri", "a1@b.com", ("personal_data", "a1@b.com", "**@*.***")),
        (
            "etri",
            "(01012345678)/(공일공 일이삼사 오육칠팔)",
            ("personal_data", "(01012345678)/(공일공 일이삼사 오육칠팔)", "***********"),
        ),
        ("etri", "좋아요ㅠㅠ", ("character", "ㅠㅠ", None)),
        ("etri", "좋아요 😀", ("character", "😀", None)),
        ("etri", "漢字 네", ("character", "漢字", None)),
        ("etri", "(3시)/(세 시ㅋ)", ("character", "ㅋ", None)),
    ],
)
def test_one_fault_gives_one_violation(preset, speech, expected):
    assert quoted(speech, preset) == [expected]


def test_the_order_of_the_halves_is_a_rule():
    assert quoted("(세 시)/(3시)", "etri", "spoken_first") == []
    assert quoted("(3시)/(세 시)", "etri", "spoken_first") == [("dual_notation", "(3시)/(세 시)", "(세 시)/(3시)")]


def test_a_bracket_may_close_in_the_same_speakers_next_line_only():
    assert lines("갑: (문을\n갑: 닫는다) 네\n을: 네") == []
    assert lines("갑: (웃음\n을: 박수) 네") == [["unclosed_mark", 1], ["unclosed_mark", 2]]


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("상담사", rare)
        for rare in ("상담싸", "상담", "상담사사", "상담 사", "상담원", "상사담", "상담ㅅ", "삼담사", "상당사")
    ]
    + [("고객", "고갱"), ("고객", "고객님"), ("고객", "거객"), ("화자1", "화자 1"), ("화자1", "화쟈1")]
    + [("Agent", "agent"), ("Agent", "Agnet"), ("김민수", "김민슈"), ("SPEAKER_01", "SPEAKER_1")],
)
def test_a_rare_near_copy_of_a_name_is_mistyped(common, rare):
    [found] = violations(f"{common}: 네\n사회자: 네\n" * 4 + f"{rare}: 감사합니다")
    assert (found.kind, found.utterance.line, found.suggestion) == ("speaker_name", 9, common)


@pytest.mark.parametrize(
    "names",
    [
        "화자1 화자3",
        "고객 고객2",
        "고객A 고객B",
        "남자 여자",
        "원고 피고",
        "위원장 부위원장",
        "위원장 위원",
        "정과장 전과장",
        "김민수 김민지",
        "김영희 이영희",
        "감사 간사",
        "A B",
        "갑 을",
        "Tom Tim",
        "상담사 상담사2",
        "할머니 할아버지",
    ],
)
def test_another_speaker_is_no_mistyped_name(names):
    common, rare = names.split()
    assert lines(f"{common}: 네\n사회자: 네\n" * 4 + f"{rare}: 감사합니다") == []


def test_a_speaker_who_is_not_on_the_list_is_reported_once():
    content = DIALOGUE + "팀장: 네\n고갱: 네\n팀장: 네"
    found = violations(content, speakers=("상담사", "고객"))
    assert [(one.utterance.line, one.suggestion) for one in found] == [(9, None), (10, "고객")]
    assert lines(DIALOGUE + "상담싸: 네", speakers=("상담사", "고객", "상담싸")) == []


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("상담사: 네\n고객: 네\n상담사:  ", 3),
        ("[00:01] 상담사: 네\n[00:02] 고객:\n[00:03] 상담사: 네", 2),
        ("참석자 1 00:03\n안녕\n\n참석자 2 00:05\n\n참석자 1 00:07\n네\n", 4),
        ("화자,내용\n상담사,네\n고객,\n상담사,예\n", 3),
        ('[\n{"speaker": "A", "text": "네"},\n{"speaker": "B", "text": ""}\n]', 3),
        ("1\n00:00:01,000 --> 00:00:02,000\n네\n\n2\n00:00:03,000 --> 00:00:04,000\n\n", 6),
        ("1\n00:00:01,000 --> 00:00:02,000\n고객: 네\n\n2\n00:00:03,000 --> 00:00:04,000\n상담사:\n", 7),
        ("rec 1 A 0 1 네\nrec 1 B 2 3\nrec 1 A 4 5 예\n", 2),
    ],
)
def test_an_empty_turn_is_found_in_each_format(content, line):
    assert lines(content) == [["empty_turn", line]]


@pytest.mark.parametrize(
    "content",
    [
        "고객:\n네 맞아요\n상담사:\n감사합니다",
        "[00:01]\n고객: 네\n[00:05]\n상담사: 네",
        "고객:\n[00:01] 네\n상담사:\n[00:05] 네",
    ],
)
def test_a_name_or_time_on_a_line_of_its_own_is_no_empty_turn(content):
    assert lines(content) == []


def test_clean_files_of_every_format_give_nothing():
    samples = [path for path in (Path(__file__).parents[1] / "data" / "samples").iterdir() if path.name != "index.json"]
    assert len(samples) > 40
    guideline = preset_rules("general").guideline
    assert [path.name for path in samples if find_violations(read_file(path).transcript, guideline, "any", [])] == []


def test_one_wrong_time_gives_one_violation():
    def timed(*times):
        return "".join(f"[00:00:{time:02}] 화자{number % 2}: 네\n" for number, time in enumerate(times))

    assert lines(timed(5, 10, 2, 15, 20)) == [["time_order", 3]]
    assert lines(timed(5, 50, 12, 15, 20)) == [["time_order", 3]]
    assert lines(timed(5, 5, 6)) == []
    assert lines("rec 1 A 0 1 네\nrec 1 A 5 6 네\nrec 2 B 2 3 예\nrec 2 B 7 8 예\n") == []


def test_spellings_are_whole_words_unless_starred():
    spellings = (
        ("컨텐츠", "콘텐츠"),
        ("예", "네"),
        ("*됬*", "됐"),
        ("할수", "할 수"),
        ("센터", "고객 센터"),
        ("ok", "OK"),
    )
    speech = "컨텐츠를 예산 예 확인됬습니다 할수 할 수 고객 센터 book ok요"
    assert [found[1:] for found in quoted(speech, spellings=spellings)] == [
        ("컨텐츠", "콘텐츠"),
        ("예", "네"),
        ("됬", "됐"),
        ("할수", "할 수"),
        ("ok", "OK"),
    ]


def test_a_segment_may_be_too_long_in_seconds_or_characters():
    content = "[00:00:00] 갑: 네\n[00:00:10] 을: 네 알겠습니다\n[00:00:25] 갑: 네"
    assert lines(content, longest_seconds=10) == lines(content, longest_characters=6) == [["segment_length", 2]]
    assert lines(content, longest_seconds=15, longest_characters=7) == []


@pytest.mark.parametrize(("mistyped", "line"), [("05:24", 4), ("00:04", 3)])
def test_a_mistyped_time_makes_no_segment_too_long(mistyped, line):
    content = f"[00:20] 갑: 네\n[00:22] 을: 네\n[{mistyped}] 갑: 네\n[00:26] 을: 네\n[00:28] 갑: 네"
    assert lines(content, longest_seconds=10) == [["time_order", line]]


def test_a_phone_number_as_a_speakers_name_is_reported_once():
    assert lines("010-1234-5678: 네\n상담사: 예\n010-1234-5678: 네") == [["personal_data", 1]]
