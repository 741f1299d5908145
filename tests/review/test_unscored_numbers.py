import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.corrections import corrections_from_verdicts
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.review.verdicts import reviewed_score

CASES = [
    ("금리는 3.5%입니다.", "금리는 35%입니다.", "3.5%입니다.", "35%입니다."),
    ("오늘은 -3도 였어요", "오늘은 3도 였어요", "-3도", "3도"),
    ("약 1/2 정도", "약 12 정도", "1/2", "12"),
    ("모두 (3.5%,4.5%) 입니다", "모두 (35%,45%) 입니다", "(3.5%,4.5%)", "(35%,45%)"),
    ("it was $325 then", "it was 325 then", "$325", "325"),
]


@pytest.mark.parametrize(("reference", "hypothesis", "written", "heard"), CASES)
def test_listed_on_request_and_settled_by_a_verdict(reference, hypothesis, written, heard):
    result = score(reference, hypothesis)
    assert list_errors(result) == []
    (error,) = list_errors(result, every_number=True)
    assert (error.kind, error.reference, error.hypothesis) == ("text", written, heard)
    assert (error.edit_count, error.flags) == (0, ("number",))
    for verdict in ("accept", "reference", "inaudible"):
        reviewed = reviewed_score(result, [error], {error.id: verdict})
        assert (reviewed.plain.errors, Analysis(reviewed).changed_numbers) == (0, [])
    (correction,) = corrections_from_verdicts(result, [error], {error.id: "wrong"}, "hyp")
    assert hypothesis[: correction.start] + correction.text + hypothesis[correction.end :] == reference


@pytest.mark.parametrize("every_number", [False, True])
def test_one_in_a_wrong_word_flags_that_error(every_number):
    (error,) = list_errors(score("금리는 3.5%입니다", "금리는 35%임니다"), every_number=every_number)
    assert (error.reference, error.edit_count, error.flags) == ("3.5%입니다", 1, ("number",))


@pytest.mark.parametrize("unit", ["char", "word"])
def test_the_other_errors_stay_what_they_are(unit):
    result = score("A: 예산 -3도 예산\nB: 네 5% 끝", "A: 예상 3도 예상 네\nB: 5 끝", Settings(unit=unit))
    listed = list_errors(result, every_number=True)
    assert [error for error in listed if error.edit_count or error.kind == "speaker"] == list_errors(result)
    assert [error.reference for error in listed] == ["예산", "-3도", "예산", "네", "5%"]
