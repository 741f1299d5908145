import pytest

from cpcer_desktop.review.categories import categorize


@pytest.mark.parametrize(
    ("typed", "right", "category"),
    [
        ("날자", "날짜", "misheard"),
        ("도와 드리겠읍니다", "도와드리겠습니다", "misheard"),
        ("", "네", "omitted"),
        ("", "3,500만 원", "omitted"),
        ("보험", "보험을", "omitted"),
        ("모두 입니다", "모두 3개 입니다", "omitted"),
        ("어 그", "", "added"),
        ("했었다", "했다", "added"),
        ("35%", "3.5%", "number"),
        ("35", "35%", "number"),
        ("3,600만", "3,500만", "number"),
        ("3천", "3만", "number"),
        ("100원", "1000원", "number"),
        ("5도", "-5도", "number"),
        ("삼천 원", "사천 원", "number"),
        ("3개를", "3개는", "misheard"),
        ("1000원", "1,000원", "punctuation"),
        ("할수", "할 수", "spacing"),
        ("하나요.", "하나요?", "punctuation"),
        ("", "?", "punctuation"),
    ],
)
def test_an_error_gets_its_category_from_its_shape(typed, right, category):
    assert categorize(typed, right) == category


def test_the_speaker_decides_only_where_the_words_agree():
    assert categorize("네.", "네", is_other_speaker=True) == "speaker"
    assert categorize("날자", "날짜", is_other_speaker=True) == "misheard"
