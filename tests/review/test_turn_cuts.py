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


OPENING = "고객: 여보세요 예약 문의 드립니다\n상담사: 예약이 확정"


@pytest.mark.parametrize("settings", [{}, {"unit": "word"}, {"normalization": "none"}], ids=str)
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("said", "typed", "added"),
    [
        ("되어 있습니다", "됐습니다", "질문 있습니다"),
        ("되어 있습니다", "되어 잇습니다", "질문 있습니다"),
        ("하고 있어요", "하고 있죠", "하나 더 있어요"),
        ("하시면 됩니다", "하세요", "그럼 됩니다"),
        ("된 것 같아요", "됐어요", "좋은 것 같아요"),
        ("하고 있습니다", "합니다", "질문 있습니다"),
        ("됩니다 네", "됩니다 예", "네 알겠습니다"),
    ],
)
def test_a_word_that_an_added_turn_shares_with_a_misheard_ending_is_no_speaker_error(
    said, typed, added, step, settings
):
    texts = f"{OPENING} {said}", f"{OPENING} {typed}\n고객: {added}"
    result = score(*texts[::step], Settings(**settings))
    errors = list_errors(result)
    assert {error.kind for error in errors} == {"text"}
    assert (errors[-1].reference, errors[-1].hypothesis)[::step] == ("", added)
    assert sum(error.edit_count for error in errors) == result.plain.errors
    side, verdict = ("ref", "reference") if step == 1 else ("hyp", "accept")
    final = reviewed_copy(result, errors, {errors[-1].id: verdict}, side)
    assert [(turn.speaker, turn.text.strip()) for turn in final[1:]] == [
        ("상담사", f"예약이 확정 {said}"),
        ("고객", added),
    ]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "words"),
    [
        ("예산 입니다\n고객: 네 알겠습니다", "예상\n고객: 입니다 네 알겠습니다", "입니다"),
        ("예산\n고객: 맞아요\n상담사: 그럼 다음", "예상 맞아요 그럼 다음", "맞아요"),
        ("처리 됩니다", "처리 음\n고객: 됩니다", "됩니다"),
    ],
)
def test_a_wrong_speaker_beside_another_error_is_still_one(reference, hypothesis, words):
    errors = list_errors(score(f"{OPENING} {reference}", f"{OPENING} {hypothesis}"))
    assert [error.reference for error in errors if error.kind == "speaker"] == [words]
