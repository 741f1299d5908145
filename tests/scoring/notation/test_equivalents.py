import pytest

from tests.scoring.notation.helpers import MODES, adjusted, errors, is_untouched

GROUPS = (
    ("OK", "오케이", "오케"),
    ("네", "예"),
    ("A/S", "에이 에스"),
    ("SK", "에스케이"),
    ("3M", "쓰리엠"),
    ("AS 센터", "수리점"),
)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("OK 좋아요", "오케이 좋아요"),
        ("OK입니다", "오케이입니다"),
        ("오케입니다", "오케이입니다"),
        ("네 OK 예", "예 오케이 네"),
        ("A/S는요", "에이에스는요"),
        ("SK텔레콤", "에스케이텔레콤"),
        ("3M 3개", "쓰리엠 세 개"),
        ("AS 센터에서도", "수리점에서도"),
    ],
)
def test_members_of_a_group_are_equal(one, other):
    for mode in MODES:
        assert errors(one, other, equivalents=GROUPS, numbers=True, **mode) == 0, mode
        assert errors(other, one, equivalents=GROUPS, numbers=True, **mode) == 0, mode


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("BOOK", "부오케이"),
        ("예산", "네산"),
        ("동네", "동예"),
        ("오케이 네", "네"),
        ("OK", "OK"),
    ],
)
def test_parts_of_words_and_dropped_members_are_left_alone(one, other):
    assert is_untouched(adjusted(one, other, equivalents=GROUPS))


def test_letter_case_follows_the_normalization():
    assert errors("ok", "오케이", equivalents=GROUPS) == 0
    assert errors("ok", "오케이", equivalents=GROUPS, normalization="none") > 0


def test_groups_that_share_a_member_are_not_merged():
    groups = (("PC", "피씨"), ("PC", "컴퓨터"))
    assert errors("PC PC", "피씨 컴퓨터", equivalents=groups) == 0
    assert errors("피씨", "컴퓨터", equivalents=groups) == 3


def test_a_word_cannot_vanish_as_a_sign_that_normalization_removes():
    groups = (("#", "우물정"),)
    assert errors("# 버튼", "우물정 버튼", equivalents=groups) == 0
    assert errors("우물정 버튼", "# 버튼", equivalents=groups) == 0
    assert errors("우물정 버튼", "버튼", equivalents=groups) == 3
