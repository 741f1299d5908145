"""Masking personal data is no transcription error."""

import pytest

from cpcer_desktop.project.inspection import Inspector
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.review.masked_words import unmasked_text
from tests.project.test_proofread_results import proofread, result_of
from tests.review.test_proofreading import second_per_word

CALL = "상담사: 번호를 불러 주세요\n고객: 010-2345-6789 입니댜\n"
MASKING = "010-2345-6789", "***-****-****"


@pytest.mark.parametrize(
    ("delivered", "corrected", "scored"),
    [
        ("010-2345-6789입니댜", "***-****-****입니다", "010-2345-6789입니다"),
        ("010-2345-6789 요", "010-****-6789 요", "010-2345-6789 요"),
        ("공일공 구팔칠육 오사삼이로", "&tel-num&로", "공일공 구팔칠육 오사삼이로"),
        ("(010-5555)/(공일공 오오오오)요.", "***-****요.", "(010-5555)/(공일공 오오오오)요."),
        ("홍길동 니뮨 a@b.co", "○○○ 님은 *@*.**", "홍길동 님은 a@b.co"),
        ("010-2345-6789요", "[전화]요", "010-2345-6789요"),
        ("번호는 입니다", "번호는 &tel-num& 입니다", "번호는 &tel-num& 입니다"),
        ("제 홍길동입니다", "저는요 ***입니다", "저는요 홍길동입니다"),
        ("홍길동이구", "***이고요", "홍길동이고요"),
        ("&name&님", "그 &name&님은", "그 &name&님은"),
        ("가방", "가발*", "가발*"),
    ],
)
def test_the_delivered_words_are_scored_in_place_of_a_mask(delivered, corrected, scored):
    assert unmasked_text(delivered, corrected, ["[전화]"]) == scored


def test_only_the_correction_beside_a_mask_is_an_error():
    pair = proofread(MASKING, ("댜", "다"), text=CALL)
    counts, text = result_of(pair).proofread.whole.cp, Inspector().inspect(pair.job()).text
    assert (counts.errors, counts.length) == (1, 22)
    assert text.heard(second_per_word(text.draft), [(0, 9)]).cp == counts


def test_a_listed_correction_does_not_quote_what_the_inspector_masked():
    result = result_of(proofread(("홍길동", "&name&"), text="고객: 저는 홍길동 입니다\n"))
    assert [(listed.change.typed, listed.change.right) for listed in result.corrections] == [("***", "&name&")]


def test_a_masked_file_passes_its_checks_unheard_where_no_limit_is_set():
    pair = proofread(MASKING, text=CALL)
    pair.set_rules(Rules())
    result = result_of(pair)
    assert (result.result, pair.totals().result, result.corrections[0].is_masking) == ("pass", "pass", True)
