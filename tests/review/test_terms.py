import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.review.terms import TermCounts, count_terms, find_terms


def counted(reference, hypothesis, *terms, **settings):
    return count_terms(find_terms(score(reference, hypothesis, Settings(**settings)), terms), terms)


@pytest.mark.parametrize("settings", [{}, {"unit": "word"}, {"normalization": "none"}])
@pytest.mark.parametrize(
    ("term", "reference", "hypothesis", "expected"),
    [
        ("갤럭시", "새 갤럭시를 삽니다", "새 갤럭시는 삽니다", (1, 1, 1)),
        ("갤럭시", "새 갤럭시를 삽니다", "새 갤러시를 삽니다", (1, 0, 0)),
        ("갤럭시", "새 갤럭시를 삽니다", "새 갤럭어시를 삽니다", (1, 0, 0)),
        ("갤럭시", "새 갤럭시 삽니다", "새 그 갤럭시요 삽니다", (1, 1, 1)),
        ("갤럭시", "새 갤러리를 엽니다", "새 갤럭시를 엽니다", (0, 0, 1)),
        ("갤럭시", "신갤럭시 출시", "신갤럭시 출시", (0, 0, 0)),
        ("갤럭시", "새 갤럭시 출시", "새갤럭시 출시", (1, 1, 1)),
        ("삼성 전자", "오늘 삼성전자가 발표", "오늘 삼성 전자가 발표", (1, 1, 1)),
        ("삼성전자", "오늘 삼성 전자가 발표", "오늘 삼성전자가 발표", (1, 1, 1)),
        ("AI", "AI는 AIR가 아니다", "AI는 AIR가 아니다", (1, 1, 1)),
        ("SDS", "삼성SDS 발표", "삼성SDS 발표", (1, 1, 1)),
        ("Wi-Fi", "새 Wi-Fi가 됩니다", "새 Wi-Fi도 됩니다", (1, 1, 1)),
        ("C++", "C 말고 C++로", "C 말고 C++로", (1, 1, 1)),
        ("김민수", "김민수 님과 김민수 씨", "김민수 님과 김인수 씨", (2, 1, 1)),
        ("김민수", "어제 김 김민수 씨가", "어제 김민수 씨가", (1, 1, 1)),
        ("김민수", "어제 김민수 씨가", "어제 김치 김민수 씨가", (1, 1, 1)),
        ("김민수", "어제 김민수 수고", "어제 김민수 고", (1, 1, 1)),
        ("김민수", "어제 김민수 김민수 씨가", "어제 김민수 씨가", (2, 1, 1)),
        ("김민수", "김민수 씨가 어제 왔어요", "씨가 어제 왔어요 김민수", (1, 0, 1)),
        ("KT", "어제 KT 주가가", "어제 KTX 주가가", (1, 0, 0)),
        ("KT", "어제 KT 주가가", "어제 SKT 주가가", (1, 0, 0)),
        ("갤럭시 S2", "새 갤럭시 S2를 샀다", "새 갤럭시 S24를 샀다", (1, 0, 0)),
        ("KT", "어제 KT 5G 요금", "어제 KT5G 요금", (1, 1, 1)),
        ("KT", "어제 KT 요금", "어제 KT 5G 요금", (1, 1, 1)),
        ("이수", "이 수치는 낮다", "이 지수는 낮다", (0, 0, 0)),
        ("자동 이체", "그 자 자동 이체를", "그 자동 이체를", (1, 1, 1)),
        ("김민수", "A: 성은 김\nB: 민수 씨", "A: 성은 김\nB: 민수 씨", (0, 0, 0)),
    ],
)
def test_occurrences(term, reference, hypothesis, expected, settings):
    assert counted(reference, hypothesis, term, **settings).items == ((term, *expected),)


@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_term_in_another_sentence_is_missed(unit):
    sides = "u01 네 김민수\nu02 네\nu03 김 김민수 씨", "u01 네\nu02 김민수 네\nu03 김민수 씨"
    assert counted(*sides, "김민수", unit=unit, by_utterance=True).items == (("김민수", 2, 1, 2),)


def test_a_forgiven_spelling_is_correct():
    counts = counted("오늘 SK가 발표", "오늘 에스케이가 발표", "sk", equivalents=[["SK", "에스케이"]])
    assert (counts.recall, counts.precision) == (1, 1)


def test_counts_add_up_and_a_term_is_listed_once():
    first = counted("사과 배 사과", "사과 배 사자", "사과", " 사과 ", "", "포도")
    total = TermCounts() + first + counted("포도 배", "포도 사과", "사과", "포도")
    assert total.items == (("사과", 2, 1, 2), ("포도", 1, 1, 1))
    assert (total.recall, total.precision, total.missed) == (2 / 3, 2 / 3, 1)
    assert TermCounts().recall is TermCounts().precision is None
