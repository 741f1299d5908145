import pytest

from tests.scoring.notation.helpers import MODES, adjusted, errors, is_untouched, scores

SAME_SPEECH = """
12시에 봐요 = 열두 시에 봐요 = 열 두 시에 봐요 = 열두시에 봐요 = 12 시에 봐요
2024년 = 이천이십사 년 = 이천 이십 사 년 = 2천24년
15,000원 = 만 오천 원 = 일만 오천 원 = 만오천원 = 15000원 = 1만 5천 원 = 만 5천원 = 1만 5,000원
3만5000원 = 삼만 오천 원 = 35,000원 = 3만 5천 원
3만원 = 삼만 원 = 30000원
1만 원 = 만 원 = 일만 원 = 10,000원
1억 2천만 원 = 일억 이천만 원 = 120,000,000원 = 1억 2000만 원
1,234,567원 = 백이십삼만 사천오백육십칠 원
06월 09일 = 유월 구 일 = 6월 9일
10월 16일 = 시월 십육 일 = 시월 십륙일
2024-01-05 = 이천이십사 년 일월 오 일 = 2024년 1월 5일
2024. 10. 5 = 이천이십사 년 시월 오일
3/15 = 삼월 십오 일
1/3 = 삼분의 일
14:30 = 열네 시 삼십 분 = 두 시 반 = 14시 30분
09:00~18:00 = 아홉 시부터 십팔 시
4시 30분 = 네 시 반 = 네 시 삼십 분
1시간 30분 = 한 시간 반
1:1 문의 = 일대일 문의
1번째 = 첫 번째
2째 = 둘째
21번째 = 스물한 번째
20살 = 스무 살
120명 = 백스무 명 = 백이십 명
3달 = 석 달 = 세 달
2~3일 = 이삼 일 = 이 삼 일 = 2에서 3일
1~2일 = 하루 이틀 = 하루이틀 = 하루에서 이틀 = 일이 일
3~4일 = 사나흘 = 사흘 나흘 = 삼사 일
3, 4 일 = 사나흘 = 삼사 일
4-5일 = 네댓새 = 사오 일
1~2개 = 한두 개 = 한 두 개
3~4명 = 서너 명
2, 3만 원 = 이삼만 원
20~30분 = 이삼십 분 = 이십에서 삼십 분
2~30분 = 이삼십 분
3 4명 = 서너 명
1,200원 = 천이백 원
300,400원 = 삼십만 사백 원
12~13개 = 열두세 개
3~5개 = 세 다섯 개 = 삼에서 오 개
3시~5시 = 세 시부터 다섯 시
1 2 3 = 하나 둘 셋
1일 = 하루 = 일 일
2일 뒤 = 이틀 뒤
15일 = 보름 = 십오 일
010-1234-5678 = 공일공 일이삼사 오육칠팔 = 영일영에 하나 둘 삼사에 오륙칠팔 = 공일공 다시 천이백삼십사 다시 오육칠팔
010-1234-5678 = 01012345678 = 010 1234 5678 = 010에 1234에 5678 = 공일공일이삼사오육칠팔
01012345678 = 공일공에 일이삼사에 오천육백칠십팔 = 010 일이삼사 5678
010, 1234. 5678 = 공일공에 일이삼사 다시 오육칠팔
0 1 0 1 2 3 4 = 공일공에 일이삼사 = 010-1234
110에 234에 567890 = 110234567890 = 110 234 567 팔구공
1588 0234 = 천오백팔십팔 공이삼사 = 일오팔팔에 공 이백삼십사 = 십오 팔십팔 공이삼사
02)123-4567 = 공이 일이삼 사오육칠
9410123456781234 = 구사일공 일이삼사 오육칠팔 일이삼사
88년생 = 팔팔 년생 = 팔십팔 년생
3.5% = 삼 점 오 퍼센트 = 삼쩜오 프로 = 3.5프로 = 3점 5%
0.05%p = 영 점 영오 퍼센트 포인트
3%에 = 삼 프로에
1.5~2.5kg = 일 점 오에서 이 점 오 킬로그램
-5도 = 마이너스 오 도 = 영하 5도
30℃ = 삼십 도
10GB = 십 기가 = 10기가바이트
5 km = 오 킬로미터
84㎡ = 팔십사 제곱미터
$20 = 이십 달러 = 20불
1+1 행사 = 원 플러스 원 행사
5G = 파이브지
3.1절 = 삼일절
제1조 = 제 일 조
１２시 = 열두 시
"""
PAIRS = [(line.split(" = ")[0], other) for line in SAME_SPEECH.strip().splitlines() for other in line.split(" = ")[1:]]


@pytest.mark.parametrize(("digits", "reading"), PAIRS)
def test_digits_equal_their_readings_on_either_side_in_every_mode(digits, reading):
    for mode in MODES:
        assert errors(digits, reading, numbers=True, **mode) == 0, mode
        assert errors(f"네 그럼 {reading} 맞죠", f"네 그럼 {digits} 맞죠", numbers=True, **mode) == 0, mode


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("15,000원", "만 육천 원", 1),
        ("15,000원", "1만 6천 원", 1),
        ("10000원", "이만 원", 1),
        ("010-1234-5678", "공일공 일이삼사 오육칠", 1),
        ("010-1234-5678", "공일공 일이사사 오육칠팔이요", 3),
        ("12시에 봐요", "열두 시어 봐요", 1),
        ("3.5", "삼십오", 1),
        ("3.5", "삼오", 1),
        ("23일", "이삼 일", 1),
        ("2~3일", "하루 이틀", 4),
        ("3월", "세 월", 1),
        ("4", "네", 1),
        ("1", "원", 1),
        ("010", "십", 1),
        ("010", "10", 1),
        ("21", "2일", 1),
        ("21", "20일", 2),
        ("1234이요", "12342요", 1),
        ("100원", "벡 원", 1),
        ("30,000원", "오천 원", 2),
        ("30분", "반", 3),
    ],
)
def test_only_the_real_errors_count(reference, hypothesis, expected):
    assert errors(reference, hypothesis, numbers=True) == expected
    assert errors(hypothesis, reference, numbers=True) == expected


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("11시", "12시"),
        ("100", "1000"),
        ("25명", "명"),
        ("2~3일", "23일"),
        ("12시에 봐요", "12시에 봐요"),
        ("이 일은 만만치 않다", "이 일은 만만치 않나"),
    ],
)
def test_numbers_stay_as_written_where_no_reading_helps(reference, hypothesis):
    for mode in MODES:
        assert is_untouched(adjusted(reference, hypothesis, numbers=True, **mode)), mode
        assert is_untouched(adjusted(hypothesis, reference, numbers=True, **mode)), mode


@pytest.mark.parametrize(
    ("digits", "reading"), [("30000", "삼만"), ("1000000", "백만"), ("1234 5678", "일이삼사 오육칠팔")]
)
@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_lost_or_invented_number_costs_the_same_in_either_script(digits, reading, unit):
    cost = errors(f"네 {reading} 맞죠", "네 맞죠", unit=unit)
    assert errors(f"네 {digits} 맞죠", "네 맞죠", numbers=True, unit=unit) == cost
    assert errors("네 맞죠", f"네 {digits} 맞죠", numbers=True, unit=unit) == cost


def test_the_length_is_that_of_the_reference_as_scored():
    assert adjusted("15,000원", "만 오천 원", numbers=True).plain.length == 4
    assert adjusted("만 오천 원", "15,000원", numbers=True).plain.length == 4
    assert adjusted("15,000원", "15,000원", numbers=True).plain.length == 6


def test_a_numeral_that_is_also_a_filler_matches_but_cannot_be_dropped():
    options = {"numbers": True, "drop_fillers": True, "fillers": ("이", "네")}
    assert errors("2번 4개", "이 번 네 개", **options) == 0
    assert errors("2 번", "이번", **options) == 0
    assert errors("2 번", "번", **options) == 1


def test_fillers_inside_a_number_are_dropped():
    assert errors("010-1234", "공일공 에 일이 어 삼사", numbers=True, drop_fillers=True) == 0


def test_a_number_is_found_in_its_speakers_text_when_the_order_differs():
    long_turn = "그건 제가 다시 한번 확인해 보고 말씀드리겠습니다"
    score = adjusted(
        [("A", "요금은 15,000원"), ("B", long_turn)], [("b", long_turn), ("a", "요금은 만 오천 원")], numbers=True
    )
    assert score.cp.errors == 0


def test_a_number_that_agrees_is_not_shortened_for_being_under_the_wrong_speaker():
    first, second = "안녕하세요 고객님 무엇을 도와드릴까요", "요금 때문에 전화를 드렸는데요"
    reference, hypothesis = [("A", f"{first} 30000"), ("B", second)], [("a", first), ("b", f"30000 {second}")]
    assert is_untouched(adjusted(reference, hypothesis, numbers=True))


def test_a_reading_that_would_raise_the_other_metric_is_held_back_with_a_notice():
    first, second = "안녕하세요 고객님 무엇을 도와드릴까요", "요금 때문에 전화를 드렸는데요"
    reference = [("A", f"{first} 777"), ("B", second)]
    strict, score = scores(reference, [("a", first), ("b", f"칠백칠십칠 {second}")], numbers=True)
    assert (score.plain, score.cp) == (strict.plain, strict.cp)
    assert [notice.code for notice in score.notices] == ["notation_held_back"]


def test_a_long_text_of_nothing_but_numbers_lines_up():
    digits, spoken = "15,000 010-1234 300000 77 ", "만 오천 공일공 일이삼사 삼십만 칠십칠 "
    assert errors(digits * 100, spoken * 100, numbers=True) == 0
    assert errors("7432 다시 " * 40, "칠사삼이 다시 " * 40, numbers=True, unit="word") == 0
    assert errors("1234567890" * 60, "일이삼사오육칠팔구공" * 60, numbers=True) == 0


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize(
    ("digits", "said"),
    [
        ("1~3마리를", "한 마리에서 세 마리를"),
        ("2~3마리", "두 마리에서 세 마리"),
        ("10-60분", "십 분에서 육십 분"),
        ("10-60분이", "10분에서 60분이"),
        ("3~4일", "삼 일부터 사 일"),
        ("10~20만 원", "십만 원에서 이십만 원"),
        ("100-200원", "백 원에서 이백 원"),
        ("5~7%", "오 퍼센트에서 칠 퍼센트"),
        ("1.5~2.5kg", "1.5kg에서 2.5kg"),
    ],
)
def test_a_range_may_say_its_unit_twice(digits, said, unit):
    assert errors(digits, said, numbers=True, unit=unit) == errors(said, digits, numbers=True, unit=unit) == 0


def test_a_range_with_another_unit_stays_wrong():
    assert errors("1~3마리", "한 명에서 세 마리", numbers=True) > 0


@pytest.mark.parametrize(
    ("digits", "said", "is_equal"),
    [
        ("802.11g가", "802.11그램가", False),
        ("802.11g가", "팔백이 점 일일 지가", True),
        ("A100g", "A100그램", False),
        ("고기 802g", "고기 팔백이 그램", True),
        ("2x3m", "2x3미터", True),
    ],
)
def test_the_letter_of_a_designation_is_no_unit(digits, said, is_equal):
    assert (errors(digits, said, numbers=True) == 0) is is_equal
