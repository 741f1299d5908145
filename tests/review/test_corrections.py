import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.review.corrections import (
    corrections_from_typed_text,
    corrections_from_verdicts,
    corrections_to_match_other_side,
    final_transcript_corrections,
)
from cpcer_desktop.review.review_list import list_errors
from tests.helpers import HYP, REF


def applied(result, side, made):
    """The side's lines, with words that go to another speaker shown as <speaker>words</>."""
    utterances = (result.alignments.reference if side == "ref" else result.alignments.hypothesis).utterances
    lines = []
    for utterance in utterances:
        text = utterance.text
        for correction in reversed([correction for correction in made if correction.utterance is utterance]):
            words = text[correction.start : correction.end] if correction.text is None else correction.text
            text = (
                text[: correction.start]
                + (f"<{correction.speaker}>{words}</>" if correction.speaker else words)
                + text[correction.end :]
            )
        lines.append(text)
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("올해 예산입니다", "올해 예상입니다.", "올해 예산입니다."),
        ("올해 예산입니다.", "올해 예상입니다", "올해 예산입니다"),
        ("그는 예산 이라고", "그는 “예상”, 이라고", "그는 “예산”, 이라고"),
        ("이율 12%, 적용", "이율 13 적용", "이율 12% 적용"),
        ("가람(Garam) 시", "가림 시", "가람(Garam) 시"),
        ("네, 그럼 갑니다", "그럼 갑니다", "네, 그럼 갑니다"),
        ("그럼 이제 갑니다", "그럼, 갑니다", "그럼, 이제 갑니다"),
        ("그럼 갑니다", "네, 그럼 갑니다", "그럼 갑니다"),
        ("그럼 갑니다", "그럼 이제 갑니다", "그럼 갑니다"),
        ("그럼 갑니다", "그럼 갑니다 네.", "그럼 갑니다."),
        ("그럼 갑니다", "그럼 갑니다, 네.", "그럼 갑니다."),
        ("그럼 갑니다", "그럼  갑니다. 네.", "그럼  갑니다."),
        ("A: 하나 가나 다라 넷", "A: 하나 마바\nA: 사자 넷", "하나 가나\n다라 넷"),
        ("A: 하나 둘\nB: 그럼 셋 넷", "X: 하나 둘\nY: 셋 넷", "하나 둘\n그럼 셋 넷"),
        ("A: 하나 둘\nB: 그럼\nA: 셋 넷\nB: 끝", "X: 하나 둘\nX: 셋 넷\nY: 끝", "하나 둘<Y> 그럼</>\n셋 넷\n끝"),
        (
            "오늘 회의를 시작하겠습니다 첫 번째 안건은 예산입니다",
            "오늘회의를시작하겠습니다첫번째안건은예상입니다",
            "오늘회의를시작하겠습니다첫번째안건은예산입니다",
        ),
    ],
)
def test_corrected_text_reads_naturally(reference, hypothesis, expected):
    result = score(reference, hypothesis)
    errors = list_errors(result)
    assert (
        applied(result, "hyp", corrections_from_verdicts(result, errors, {e.id: "wrong" for e in errors}, "hyp"))
        == expected
    )


def test_punctuation_that_is_scored_is_taken_too():
    result = score("올해 예산입니다.", "올해 예상입니다!", Settings(normalization="none"))
    assert (
        applied(result, "hyp", corrections_to_match_other_side(result, list_errors(result)[0], "hyp"))
        == "올해 예산입니다."
    )


def test_each_corrected_transcript_has_only_its_own_errors_put_right():
    result = score(REF, HYP)
    errors = list_errors(result)
    verdicts = dict(zip([error.id for error in errors], ["wrong", "inaudible", "reference"], strict=True))
    assert [correction[1:6] for correction in corrections_from_verdicts(result, errors, verdicts, "hyp")] == [
        (15, 16, None, "speaker_0", None)
    ]
    assert [correction.text for correction in corrections_from_verdicts(result, errors, verdicts, "ref")] == [
        "확정됐습니다"
    ]


def test_two_transcribers_are_settled_into_one_transcript():
    result = score(REF, HYP)
    errors = list_errors(result)
    verdicts = dict(zip([error.id for error in errors], ["reference", "inaudible", "accept"], strict=True))
    assert applied(result, "ref", final_transcript_corrections(result, errors, verdicts)).splitlines()[1:] == [
        "<화자1>네</> 안건부터 보겠습니다",
        "첫 번째 안건은 (inaudible)",
        "예산은 이미 확정되었습니다",
    ]


@pytest.mark.parametrize(
    ("hypothesis", "typed", "speaker", "expected"),
    [
        ("X: 올해 예상. 확정", "예비비,", None, "올해 예비비, 확정"),
        ("X: 올해 예상 확정", "", None, "올해 확정"),
        ("X: 올해 확정", " 새\n예산 ", None, "올해 새 예산 확정"),
        ("X: 올해 확정", "", None, "올해 확정"),
        ("X: 올해 예상 확정", "예상", "Y", "올해 <Y>예상</> 확정"),
        ("X: 올해 예상 확정", "예산", "X", "올해 예산 확정"),
    ],
)
def test_retyping(hypothesis, typed, speaker, expected):
    result = score("A: 올해 예산 확정", hypothesis)
    assert (
        applied(result, "hyp", corrections_from_typed_text(result, list_errors(result)[0], "hyp", typed, speaker))
        == expected
    )


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("A: 잔액은 3,600만 원.\nB: 네 좋아요", "잔액은 (inaudible) 원.\n네 좋아요"),
        ("A: 잔액은 3,500만 원 정도\nB: 네 좋아요", "잔액은 3,500만 원. (inaudible)\n네 좋아요"),
        ("A: 잔액은 3,500만 원 네\nB: 좋아요", "잔액은 3,500만 원.\n네 좋아요"),
    ],
)
def test_the_final_transcript_loses_nothing_inaudible_unseen(hypothesis, expected):
    result = score("A: 잔액은 3,500만 원.\nB: 네 좋아요", hypothesis)
    (error,) = list_errors(result)
    assert applied(result, "ref", final_transcript_corrections(result, [error], {error.id: "inaudible"})) == expected


def test_an_added_turn_is_said_by_its_own_speakers_partner():
    result = score("A: 가나다 라마\nB: 바사 아자", "Y: 여보세요\nX: 가나다 라마\nY: 바사 아자")
    assert [error.spoken_by(result.speakers) for error in list_errors(result)] == ["B"]
