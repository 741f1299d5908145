"""An error never holds the words of two turns."""

import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.review.verdicts import reviewed_copy

CONFIRMED = "상담사: 예약이 확정되었습니다"
ADDED_TURN = "상담사: 예약이 확정됐습니다\n고객: 질문 있습니다"
CASES = [
    (
        "상담사: 금액은 삼만\n고객: 아니요",
        "상담사: 금액은 삼천\n고객: 가니요",
        [("삼만", "삼천"), ("아니요", "가니요")],
    ),
    ("상담사: 금액은 삼만\n고객: 아니요", "금액은 삼천 가니요", [("삼만", "삼천"), ("아니요", "가니요")]),
    ("A: 금액은 삼만\nA: 아니요", "A: 금액은 삼천\nA: 가니요", [("삼만", "삼천"), ("아니요", "가니요")]),
    ("A: 금액은 삼만 아니요", "A: 금액은 삼천\nA: 가니요", [("삼만 아니요", "삼천 가니요")]),
    (CONFIRMED, ADDED_TURN, [("확정되었습니다", "확정됐습니다"), ("", "질문 있습니다")]),
    (
        "상담사: 예약이 확정 되었습니다",
        "상담사: 예약이 확정 됐습니다\n고객: 질문 있습니다",
        [("되었습니다", "됐습니다"), ("", "질문 있습니다")],
    ),
    (CONFIRMED, ADDED_TURN.replace("고객", "상담사"), [("확정되었습니다", "확정됐습니다"), ("", "질문 있습니다")]),
    (
        "A: 배송은 내일 됩니다\nB: 네 감사합니다",
        "A: 배송은 내일 됩니다\nB: 예 감사합니다\nA: 네 알겠습니다",
        [("네", "예"), ("", "네 알겠습니다")],
    ),
    ("A: 시작\nB: 하나 둘\nA: 셋\nA: 넷\nB: 끝", "A: 시작\nB: 끝", [("하나 둘", ""), ("셋 넷", "")]),
]


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("reference", "hypothesis", "expected"), CASES)
def test_each_turn_has_its_own_error(reference, hypothesis, expected, step, unit):
    result = score(*(reference, hypothesis)[::step], Settings(unit=unit))
    errors = list_errors(result)
    assert [(error.reference, error.hypothesis)[::step] for error in errors] == expected
    assert all(error.edit_count for error in errors)
    assert sum(error.edit_count for error in errors) == result.plain.errors


def test_a_long_missing_passage_is_one_error_for_each_of_its_turns():
    missing = [f"{number}번 안건 보고" for number in range(100)]
    passage = "\n".join(f"{'BA'[number % 2]}: {text}" for number, text in enumerate(missing))
    errors = list_errors(score(f"A: 시작\n{passage}\nB: 끝", "A: 시작\nB: 끝"))
    assert [(error.reference, error.hypothesis) for error in errors] == [(text, "") for text in missing]


def test_an_added_turn_stays_with_its_speaker_and_the_total_stays_minimal():
    result = score(CONFIRMED, ADDED_TURN)
    errors = list_errors(result)
    final = reviewed_copy(result, errors, {errors[1].id: "reference"}, "ref")
    assert [(turn.speaker, turn.text.strip()) for turn in final] == [
        ("상담사", "예약이 확정되었습니다"),
        ("고객", "질문 있습니다"),
    ]
    assert result.plain.errors == 7
