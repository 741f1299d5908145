"""Made-up examples: a delivery by three transcribers and a comparison of three engines.

Both are built in memory from twelve short calls.
"""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

from cpcer_desktop.formats import Source
from cpcer_desktop.project.delivery import Comparison, Delivery
from cpcer_desktop.project.inputs import Input
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import FOLDER, Grouping

TERMS = "든든플러스", "자동 이체", "해지 환급금", "알뜰 요금제"
_AGENT_AND_CUSTOMER = "상담사", "고객"
_GREETING, _FAREWELL = "안녕하세요 고객센터입니다 무엇을 도와드릴까요", "이용해 주셔서 감사합니다 좋은 하루 보내세요"
_TURN_SECONDS = 6
_CALL_TURNS = (
    ("보험 가입 금액을 확인하고 싶어요", "든든플러스 가입 금액은 3,500만 원입니다", "네 확인되었습니다"),
    ("자동 이체 날짜를 바꿀 수 있나요", "매달 25일로 바꿔 드리겠습니다", "그러면 다음 달부터 부탁합니다"),
    ("지금 해지하면 얼마를 돌려받나요", "해지 환급금은 신청하시고 사흘 안에 입금됩니다", "생각해 보고 연락할게요"),
    ("휴대폰 요금이 너무 많이 나왔어요", "알뜰 요금제로 바꾸시면 부담이 줄어듭니다", "그걸로 신청해 주세요"),
    ("주문한 물건이 아직 오지 않았어요", "내일 오전에 배송될 예정입니다", "도착하면 문 앞에 놓아 주세요"),
    ("대출 금리가 어떻게 되는지 궁금해요", "올해 기준으로 연 3.5%입니다", "서류는 내일 보내겠습니다"),
    ("카드를 잃어버려서 전화했어요", "바로 정지하고 재발급을 신청하겠습니다", "새 카드는 회사로 보내 주세요"),
    ("특약을 하나 더 넣고 싶은데요", "든든플러스 특약은 따로 신청하셔야 합니다", "안내문을 문자로 보내 주세요"),
    ("이번 달 보험료가 안 나갔어요", "잔액이 부족해서 자동 이체가 되지 않았습니다", "오늘 안에 납입하겠습니다"),
    ("이사를 해서 주소를 바꾸려고요", "본인 확인을 하고 변경해 드리겠습니다", "우편물도 새 주소로 보내 주세요"),
    ("작년에 낸 금액을 알고 싶어요", "납입 증명서를 메일로 보내 드리겠습니다", "해지 환급금도 같이 알려 주세요"),
    ("인터넷이 어제부터 자꾸 끊겨요", "내일 오후에 기사님이 방문할 예정입니다", "알뜰 요금제도 상담받고 싶어요"),
)
CALL_NAMES = [f"상담{number:02}" for number in range(1, len(_CALL_TURNS) + 1)]

SLIPS = {
    "확인되었습니다": "확인됐습니다",
    "그러면": "그럼",
    "궁금해요": "궁금해서요",
    "놓아": "놔",
    "바꾸려고요": "바꾸려구요",
}
MISHEARINGS = {"도와드릴까요": "도와줄까요", "사흘": "나흘", "납입": "납품", "작년에": "재작년에", "끊겨요": "끊겨"}
MISSED_TERMS = {"든든플러스": "튼튼 클래스", "알뜰 요금제": "알뜰 요금표", "해지 환급금": "해지 환금"}
CHANGED_NUMBERS = {"3,500만": "3,600만", "3.5%": "35%"}
OMISSIONS = {" 좋은 하루 보내세요": " 보내세요", "다음 달부터 ": "", "새 주소로 ": ""}


def call_text(number: int, *mistakes: Mapping[str, str]) -> str:
    """Return the transcript of one example call, with the given replacements made in it."""
    turns = _GREETING, *_CALL_TURNS[number], _FAREWELL
    text = "\n".join(
        f"[00:00:{turn * _TURN_SECONDS:02}] {_AGENT_AND_CUSTOMER[turn % 2]}: {words}"
        for turn, words in enumerate(turns)
    )
    for right, wrong in (mistake for kind in mistakes for mistake in kind.items()):
        text = text.replace(right, wrong)
    return text


_TRANSCRIBERS = {
    "전사자 갑": (SLIPS, CHANGED_NUMBERS),
    "전사자 을": (SLIPS, CHANGED_NUMBERS),
    "전사자 병": (SLIPS, MISHEARINGS, MISSED_TERMS, OMISSIONS),
}
_ENGINES = {
    "A사": (SLIPS, MISHEARINGS, MISSED_TERMS),
    "B사": (SLIPS, CHANGED_NUMBERS),
    "C사": (SLIPS, MISHEARINGS, OMISSIONS),
}
_CALL_INDEXES = range(len(CALL_NAMES))


def _example_input(folder: str, number: int, *mistakes: Mapping[str, str], subfolder: str = "") -> Input:
    name = "/".join(filter(None, (subfolder, CALL_NAMES[number])))
    return Input(Path(folder, f"{name}.txt"), name, source=Source(call_text(number, *mistakes)))


def example_delivery() -> Delivery:
    """Return a delivery of twelve calls by three transcribers, grouped by transcriber."""
    delivery = Delivery(Rules(threshold=Fraction(5), as_accuracy=True, terms=TERMS))
    authors = [list(_TRANSCRIBERS)[number * len(_TRANSCRIBERS) // len(_CALL_INDEXES)] for number in _CALL_INDEXES]
    delivered = [
        _example_input("납품", n, *_TRANSCRIBERS[author], subfolder=author) for n, author in enumerate(authors)
    ]
    delivery.set_grouping(Grouping(FOLDER))
    delivery.add({"ref": [_example_input("정답", number) for number in _CALL_INDEXES], "hyp": delivered})
    delivery.history.clear()
    return delivery


def example_comparison() -> Comparison:
    """Return a comparison of three engines on twelve calls."""
    comparison = Comparison(Rules(terms=TERMS))
    comparison.add_references(_example_input("정답", number) for number in _CALL_INDEXES)
    for name, mistakes in _ENGINES.items():
        comparison.add_engine(name, [_example_input(name, number, *mistakes) for number in _CALL_INDEXES])
    comparison.history.clear()
    return comparison
