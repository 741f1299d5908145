import csv

import pytest

from tests.scoring.notation.helpers import MODES, errors, scores

EQUAL = [
    ("UN 총회에서", "유엔 총회에서"),
    ("KTX를 타고", "케이티엑스를 타고"),
    ("KTX 타고", "케이 티 엑스 타고"),
    ("K T X 타고", "케이티엑스 타고"),
    ("tv 보다가", "티비 보다가"),
    ("삼성SDS 직원", "삼성 에스디에스 직원"),
    ("R&D 예산", "알앤디 예산"),
    ("A/S 접수", "에이에스 접수"),
    ("U.S.B 꽂고", "유에스비 꽂고"),
    ("가람(Garam City)에 갔다", "가람에 갔다"),
    ("가람(Garam City)에 갔다", "Garam City에 갔다"),
    ("코차모 밸리 (Cochamó Valley) 입구", "코차모 밸리 입구"),
    ("다산(茶山)은 말했다", "다산은 말했다"),
    ("기구(WHO)도 밝혔다", "더블유에이치오도 밝혔다"),
]


@pytest.mark.parametrize("mode", MODES[::2], ids=str)
@pytest.mark.parametrize(("one", "other"), EQUAL)
def test_equal_on_either_side(one, other, mode):
    assert errors(one, other, foreign_words=True, **mode) == errors(other, one, foreign_words=True, **mode) == 0


@pytest.mark.parametrize(
    ("reference", "hypothesis", "count"),
    [
        ("UN 총회", "유엠 총회", 1),
        ("UN 총회", "국제 총회", 2),
        ("깁슨(Gibson)은", "깁선은", 1),
        ("가람(Garam City)에", "에", 2),
        ("오늘 가람(Garam City)", "Garam City", 2),
        ("회의(오전)를", "회의를", 2),
        ("문서(75 cm)는", "문서는", 4),
        ("(Garam) 도시", "도시", 5),
    ],
)
def test_what_stays_wrong(reference, hypothesis, count):
    assert errors(reference, hypothesis, foreign_words=True) == count


def test_with_numbers_a_letter_may_be_a_unit_or_a_name():
    assert errors("MP3 파일 10GB", "엠피쓰리 파일 십 기가", foreign_words=True, numbers=True) == 0


def test_real_sentences_never_lose_and_their_originals_are_forgiven(real_data):
    with (real_data / "sentences" / "fleurs-ko.csv").open(encoding="utf-8") as file:
        results = [scores(row["reference"], row["openai"], foreign_words=True) for row in csv.DictReader(file)]
    assert all(score.plain.errors <= strict.plain.errors for strict, score in results)
    assert sum(score.plain.errors for _, score in results) < 0.7 * sum(strict.plain.errors for strict, _ in results)
