import random

import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.review.verdicts import reviewed_score

CHANGED = [
    ("3,500만 원", "3,500억 원"),
    ("100원", "100만 원"),
    ("100 만 원", "100 원"),
    ("5천 명", "5백 명"),
    ("3조 원", "3억 원"),
    ("1억 5천만 원", "1억 5천 원"),
    ("영하 3도", "3도"),
    ("영하 삼 도", "삼 도"),
    ("마이너스 3%", "3%"),
    ("-3%", "삼 퍼센트"),
    ("3%", "마이너스 삼 퍼센트"),
    ("3%가", "삼이"),
    ("기온은-3도", "기온은 3도"),
    ("첫 번째", "두 번째"),
    ("공일공 일이삼사 오육칠팔", "공일공 일이삼사 오육칠구"),
    ("공일공일이삼사오육칠팔이에요", "공일공일이삼사오육칠이에요"),
    ("010-1234-5678", "01012345679"),
    ("2~3일", "23일"),
    ("1, 2번", "12번"),
    ("3~5명", "삼십오 명"),
    ("3개", "삼십 개"),
    ("3개", "열 세 개"),
    ("100원", "백만 원"),
    ("만 5천 원", "5천 원"),
    ("3만 원", "3만 오천 원"),
    ("1억 원", "1억 오천만 원"),
    ("삼만 5천 원", "사만 5천 원"),
    ("20달러", "20원"),
    ("이십 달러", "이십 원"),
    ("$20", "20"),
    ("2024-1-15", "2024-11-5"),
    ("101-1203호", "1011-203호"),
    ("세시에", "네시에"),
    ("두명이요", "세명이요"),
    ("십오일까지", "이십오일까지"),
    ("삼월에", "사월에"),
    ("천원", "만원"),
    ("0만 원", "1만 원"),
    ("20일에", "이십일 일에"),
    ("3 million", "3 billion"),
    ("15%", "fifty percent"),
]
ALIKE = [
    ("3,500만 원", "3500만원"),
    ("100 만 원", "100만 원"),
    ("1.5억 원", "1억 5천만 원"),
    ("1만 5000원", "15,000원"),
    ("3천 명", "삼천 명"),
    ("제5조 3항", "제5조의 3항"),
    ("10만큼", "10 만큼"),
    ("영하 3도", "-3도"),
    ("-3도", "영하 삼 도"),
    ("-3%", "마이너스 삼 퍼센트"),
    ("3%", "삼 프로"),
    ("첫 번째", "한 번째"),
    ("공일공 일이삼사 오육칠팔이에요", "영일영일이삼사오육칠팔입니다"),
    ("010-1234-5678", "01012345678"),
    ("코로나-19", "코로나19"),
    ("1,2,3번", "1, 2, 3번"),
    ("2~3일", "2, 3일"),
    ("2~3일", "이삼 일"),
    ("3만 5천 원", "삼만 오천 원"),
    ("3:30에", "3시 30분에"),
    ("MP3", "엠피쓰리"),
    ("3개를", "세 개"),
    ("금액이 5,000원", "금액은 오천 원"),
    ("20일에", "이십일에"),
    ("삼만 5천 원", "35,000원"),
    ("만 5세", "5세"),
    ("$20", "20달러"),
    ("20원", "20언"),
    ("4시 30분", "4시 반"),
    ("네 오만 원", "예 오만 원"),
    ("한 삼천 원", "삼천 원"),
    ("세대가", "네대가"),
    ("Q3", "Q three"),
    ("15%", "fifteen percent"),
    ("2020", "twenty twenty"),
    ("$3.5 million", "three point five million dollars"),
]
OPTIONS = [{}, {"unit": "word"}, {"numbers": True}, {"unit": "word", "numbers": True}]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(("one", "other"), CHANGED + ALIKE)
def test_a_number_has_changed_when_its_value_has(one, other, options):
    for sides in (one, other), (other, one):
        result = score(*(f"어제 {side} 맞습니다." for side in sides), Settings(**options))
        assert bool(Analysis(result).changed_numbers) is ((one, other) in CHANGED), sides


def test_the_users_equivalent_is_no_changed_number():
    result = score("100% 맞습니다", "전부 맞습니다", Settings(equivalents=[["100%", "전부"]]))
    assert (result.plain.errors, Analysis(result).changed_numbers) == (0, [])


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_every_changed_number_can_be_judged_away(options):
    rng, words = random.Random(5), ["3", "3,", "3번", "33번", "3.3", "-3도", "영하", "3만", "만", "원", "두 개", "네"]
    for _ in range(300):
        sides = [" ".join(["어제", *rng.choices(words, k=rng.randint(1, 3)), "맞습니다"]) for _ in range(2)]
        result = score(*sides, Settings(**options))
        errors = list_errors(result, every_number=True)
        assert bool(Analysis(result).changed_numbers) == any("number" in error.flags for error in errors), sides
        reviewed = reviewed_score(result, errors, dict.fromkeys((error.id for error in errors), "accept"))
        assert Analysis(reviewed).changed_numbers == [], sides
