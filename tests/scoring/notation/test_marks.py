import pytest

from tests.scoring.notation.helpers import MODES, adjusted, errors, is_untouched


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("(3시)/(세 시)에 만나요", "3시에 만나요"),
        ("(세 시)/(3시)에 만나요", "3시에 만나요"),
        ("(3시)(세 시)에 만나요", "3시에 만나요"),
        ("(3시) / (세 시)에", "3시에"),
        ("(피씨)/(PC)방", "PC방"),
        ("(컴퓨터)/(컴터) 켜요", "컴퓨터 켜요"),
        ("(칠십)/(70) (컴터)/(컴퓨터)", "70 컴퓨터"),
        ("(n/ 3시+)/(세 시+) 맞죠", "3시 맞죠"),
        ("(발이 넓다)/(idiom) 하죠", "발이 넓다 하죠"),
        ("/(bgm) (안녕)/(noise) 하세요/(noise)", "안녕 하세요"),
        ("o/ b/ 그/ 네 l/ 맞+ 맞아요* u/ n/", "그 네 맞 맞아요"),
        ("맞아요b/ 네", "맞아요 네"),
        ("(NO:) 네 (SN:)맞아요 (SP:그)", "네 맞아요 그"),
        ("{laughing} ((그래서)) ((xx)) (()) 그~ -학- 학교", "그래서 그 학 학교"),
        ("@웃음 (@블록체인)은 @목청 어렵죠", "블록체인은 어렵죠"),
        ("[웃음] 좋아요(박수) [Music] <inaudible> (전화벨 소리) 네", "좋아요 네"),
        ("(웃음)(3시)/(세 시)", "3시"),
        ("좋아요[웃음]네", "좋아요 네"),
        ("@이름1 씨 오셨어요", "박하늘 씨 오셨어요"),
        ("@이름1이 &company-name&에서 왔어요", "하늘이 한빛전자에서 왔어요"),
        ("김@이름2 님과 #@이름# 님", "김하늘 님과 바다 님"),
        ("번호는 &tel-num&입니다", "번호는 010-1234-5678입니다"),
        ("i { am / 'm / @ } (uh) here", "i here"),
        ("i { am / was } (uh) here", "i was uh here"),
    ],
)
def test_marks_are_read_on_either_side_in_every_mode(marked, plain):
    for mode in MODES:
        assert errors(marked, plain, markup="written", **mode) == 0, mode
        assert errors(plain, marked, markup="written", **mode) == 0, mode


@pytest.mark.parametrize("text", ["A/B 테스트 and/or c/o", "2시~3시 1+1", "회사(본사)(서울)", "kim@example.com", "R&D"])
def test_ordinary_signs_are_not_marks(text):
    assert is_untouched(adjusted(text, "", markup="spoken", normalization="none"))


def test_a_sign_that_normalization_removes_is_not_reported_as_forgiven():
    assert is_untouched(adjusted("어/ ((그래서)) 맞아요+", "어 그래서 맞아요", markup="written"))


@pytest.mark.parametrize(("markup", "expected"), [("written", 1), ("spoken", 1), ("either", 0)])
def test_a_fixed_side_does_not_forgive_the_other(markup, expected):
    assert errors("(3시)/(세 시)에 (2명)/(두 명)", "세 시에 2명", markup=markup) == expected


def test_a_mask_matches_one_word_only():
    assert errors("@이름1 씨", "박 하늘 씨", markup="written") == 1
    assert errors("@이름1 씨", "박 하늘 씨", markup="written", unit="word") == 1


def test_a_mask_without_a_counterpart_costs_one_token():
    score = adjusted("&company-name& 맞죠", "맞죠.", markup="written")
    assert (score.plain.errors, score.plain.length) == (1, 3)


def test_numbers_are_read_inside_the_chosen_half():
    score = adjusted("b/ (3시)/(세 시)에 (6)/(유)월", "세 시에 유월", markup="written", numbers=True)
    reference = score.alignments.reference
    assert score.plain.errors == 0
    assert reference.token_spans(0)[0] == (3, 13)


def test_an_unknown_mark_stays_and_is_reported():
    score = adjusted("네 [전화 끊김]", "네", markup="written")
    assert score.plain.errors == 4
    assert [(notice.code, notice.side) for notice in score.notices] == [("unknown_mark", "ref")]


@pytest.mark.parametrize("broken", ["(3시/(세 시)에", "(3시)/세 시)에", "(3시)/(세 시에"])
def test_a_pair_with_a_missing_bracket_is_reported(broken):
    assert [notice.code for notice in adjusted(broken, "3시에", markup="written").notices] == ["unknown_mark"]


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize("hypothesis", ["그래서 갑니다", "어 그래서 갑니다", "어 그 그래서 갑니다", "그 그래서 갑니다"])
def test_optional_words_and_fragments_in_hangul(hypothesis, unit):
    assert errors("(어) (그-) 그래서 갑니다", hypothesis, markup="written", unit=unit, normalization="none") == 0
