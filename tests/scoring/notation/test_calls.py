"""Invented calls. `[digits|Hangul]` gives both ways of writing what was said, or what was misheard."""

import re
from itertools import cycle

import pytest

from tests.scoring.notation.helpers import scores

SAID = """
A 안녕하십니까 고객센터 상담원입니다 무엇을 도와드릴까요
B 네 제가 [10월 28일|시월 이십팔 일]에 주문을 했는데요 아직 물건이 안 와서요
A 불편을 드려 죄송합니다 주문하신 분 연락처 [1번|한 번] 말씀해 주시겠어요
B [010에 4827에 0915|공일공에 사팔이칠에 공구일오]요
A [010-4827-0915|영일영 사팔이칠 영구일오] 맞으시고요 생년월일 [6자리|여섯 자리] 부탁드립니다
B [870612|팔칠공육일이]입니다
A 확인 감사합니다 [39,800원|삼만 구천팔백 원]짜리 전기 주전자 [2개|두 개] 주문하신 건 맞으실까요
B 네 배송비 [2,500원|이천오백 원] 해서 [82,100원|팔만 이천백 원] 결제했어요
A 지금 물량이 많아서 [2~3일|이삼 일] 정도 더 걸릴 것 같습니다 늦어도 [11월 6일|십일월 육 일]까지는 받아 보실 수 있어요
B 그러면 [1개|한 개]는 취소할게요 쿠폰 [15%|십오 프로] 받은 건 어떻게 되나요
A [50,000원|오만 원] 이상일 때만 적용돼서 [5,970원|오천구백칠십 원] 빼고 [33,830원|삼만 삼천팔백삼십 원] 환불되세요
B 계좌로 받을게요 농협 [302-0178-4456-21|삼공이 다시 공일칠팔 다시 사사오육 다시 이일]이요
A [302 0178 4456 21|삼공이 공하나칠팔 사사오륙 둘하나] 예금주 본인 맞으시죠
B 네 그리고 주소가 바뀌었어요 [107동 1203호|백칠 동 천이백삼 호]예요
A 변경해 드렸습니다 기사님은 오후 [2시|두 시]에서 [4시 30분|네 시 반] 사이에 방문하시고요
B 아 그때는 집에 없는데 [20분|이십 분] 전에 전화 좀 달라고 해 주세요
A 네 남겨 두겠습니다 그리고 적립금 [12,000|만 이천] 포인트가 [2025년 6월|이천이십오 년 유월]에 소멸 예정이세요
B 그거 [100,000원|십만 원] 넘어야 쓸 수 있는 거 아니에요 지난번에 [3~4번|서너 번] 해 봤는데 안 되던데
A 아닙니다 [1,000원|천 원]부터 가능하시고 카드는 [3개월|삼 개월] 무이자에 [1.5%|일 점 오 퍼센트] 적립되세요
B 알겠습니다 또 문의하려면 어디로 해요
A [1588-2040|일오팔팔에 이공사공]으로 평일 [9시|아홉 시]부터 [18시|십팔 시]까지 전화 주시면 됩니다 감사합니다
"""
HEARD = """
A 안녕하십니까 고객센터 상담원입니다 뭐 도와드릴까요
B 네 제가 [10월 28일|시월 이십팔 일]날 주문을 했는데 아직 물건이 안 와서요
A 불편 드려 죄송합니다 주문하신 분 연락처 한번 말씀해 주시겠어요
B [010-4817-0915|공일공에 사팔일칠에 공구일오]요
A [01048270915|영일영 사팔이칠 영구일오] 마시고요 생년월일 [6자리|여섯 자리] 부탁드립니다
B [87 06 1|팔칠 공육 일]입니다
A 확인 감사합니다 [3만 9,800원|삼만구천팔백 원] 자리 전기 주전자 [2개|두개] 주문하신 거 맞으실까요
B 네 배송비 [2500원|이천오백 원]에서 [8만 2천|팔만 이천] 배원 결제했어요
A 지금 물량이 많아서 [2, 3일|이삼일] 정도 더 걸릴 것 같습니다 늦어도 [12월 6일|십이월 육 일]까지는 받아보실 수 있어요
B 그러면 함께는 취소할게요 쿠폰 [15%|십오 프로] 받은 건 어떻게 되나요
A 어머 이상일 때만 적용돼서 [5970원|오천구백칠십 원] 빼고 [3,830원|삼천팔백삼십 원] 환불되세요
B 계좌로 받을게요 농업 [302-0178 다시 44 56-212|삼공이 다시 공일칠팔 다시 사사오육 다시 이일이]요
A [3020178|삼공이 공하나칠팔] 사사 어 [5621|오륙 둘하나] 예금주 본인 맞으시죠
A 네
B 그리고 주소가 바뀌었어요 [107동|백칠 동] [1,200|천이백] 사모예요
A 변경해 드렸습니다 기사님은 오후 [2시|두 시]에서 [4:30|네 시 반] 사이에 방문하시고요
B 아 그때는 집에 없는데 [10분|십 분] 전에 전화 좀 달라고 해주세요
A 네 남겨 두겠습니다 그리고 적립금 많이 [1000|천] 포인트가 [2025년 6월|이천이십오 년 유월]에 소멸 예정이세요
B 그거 [10만 원|십만 원] 넘어야 쓸 수 있는 거 아니에요 지난번에 해 봤는데 안 되던데
A 아닙니다 [1천 원|천 원]부터 가능하시고 카드는 [3개월|삼 개월] 무 이자에 [1.5%|일쩜오 퍼센트] 정립되세요
B 알겠습니다 또 문의하려면 어디로 해요
A [1588 2040|일오팔팔에 이공사공]으로 평일 [9시|아홉 시]부터 [18시|십팔 시]까지 전화 주시면 됩니다 감사합니다
"""
DIGITS, HANGUL = 1, 2


def written(call, *styles, speakers=True):
    style = cycle(styles)
    lines = re.sub(r"\[(.*?)\|(.*?)\]", lambda both: both[next(style)], call).strip().splitlines()
    return [(line[0] if speakers else None, line[2:]) for line in lines]


@pytest.mark.parametrize("styles", [(DIGITS,), (HANGUL,), (DIGITS, HANGUL), (HANGUL, DIGITS, DIGITS)])
@pytest.mark.parametrize("normalization", ["basic", "letters"])
@pytest.mark.parametrize("speakers", [True, False])
def test_the_references_way_of_writing_moves_the_rate_by_less_than_a_point(styles, normalization, speakers):
    hypothesis = written(HEARD, *styles, speakers=speakers)
    digits, hangul = (
        scores(written(SAID, style), hypothesis, numbers=True, normalization=normalization)[1]
        for style in (DIGITS, HANGUL)
    )
    assert digits.plain.rate > 0.05
    assert digits.plain.rate == pytest.approx(hangul.plain.rate, abs=0.01)
    if speakers:
        assert digits.cp.rate == pytest.approx(hangul.cp.rate, abs=0.01)


@pytest.mark.parametrize("call", [SAID, HEARD], ids=["said", "heard"])
@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_call_equals_itself_written_the_other_way(call, unit):
    for styles in (DIGITS, HANGUL), (HANGUL, DIGITS):
        strict, score = scores(*(written(call, style) for style in styles), numbers=True, unit=unit)
        assert strict.plain.rate > 0.1
        assert (score.plain.errors, score.cp.errors) == (0, 0)
