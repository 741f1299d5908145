import pytest

from cpcer_desktop import Settings, Transcript, Utterance, score
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.written_text import text_maps
from cpcer_desktop.review.wrong_speakers import merge_by_turn
from tests.helpers import HYP, REF


def findings(reference, hypothesis, **settings):
    return Analysis(score(reference, hypothesis, Settings(**settings))).breakdown()


@pytest.mark.parametrize("settings", [{}, {"unit": "word"}, {"normalization": "none"}])
def test_the_example_has_exactly_one_wrong_speaker(settings):
    assert [span[:4] for span in findings(REF, HYP, **settings).misattributed] == [("네", "화자2", "speaker_1", 5.0)]


def test_renamed_speakers_are_not_wrong_speakers():
    assert findings("A: 가나다\nB: 라마바", "B: 가나다\nA: 라마바").misattributed == []


def test_a_speaker_without_a_partner_gets_wrong_speech():
    spans = findings("A: 하나 둘 셋 넷\nA: 다섯", "X: 하나 둘 셋 넷\nY: 다섯").misattributed
    assert [span[:3] for span in spans] == [("다섯", "A", "Y")]


def test_misheard_parts_of_a_wrongly_given_turn_are_left_out():
    reference = "A: 하나 둘 셋 넷 다섯 여섯\nB: 오늘 날씨 좋네요\nA: 일곱\nB: 여덟 아홉 열 스물 서른"
    hypothesis = "A: 하나 둘 셋 넷 다섯 여섯 오늘 기분 좋네요 일곱\nB: 여덟 아홉 열 스물 서른"
    spans = findings(reference, hypothesis).misattributed
    assert [span.text for span in spans] == ["오늘", "좋네요"]
    assert [turn.text for turn in merge_by_turn(spans)] == ["오늘 … 좋네요"]


def test_the_speaker_map_shows_a_merge():
    assert findings("A: 가나다\nB: 라마", "X: 가나다 라마").confusion == {("A", "X"): 3, ("B", "X"): 2}


def test_frequent_errors_are_whole_words_with_context():
    frequent = findings(
        "올해 예산 심의와 내년 예산 편성 그 회의 끝", "올해 예상 심의와 내년 예상 편성 회의 끝 네"
    ).frequent
    assert [(error.change, error.total) for error in frequent] == [
        (("예산", "예상"), 2),
        (("그", ""), 1),
        (("", "네"), 1),
    ]
    assert frequent[0].context == "올해 [예산] 심의와 내년"


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("금리는 3.5% 입니다", "금리는 35% 입니다", [("3.5%", "35%", True)]),
        ("기온은 -5도", "기온은 5도", [("-5도", "5도", True)]),
        ("15일에 갑니다", "50일에 갑니다", [("15일에", "50일에", False)]),
        ("1,000원입니다", "1000원입니다", []),
        ("010-1234-5678", "010 1234 5678", []),
    ],
)
def test_changed_numbers(reference, hypothesis, expected):
    changed = findings(reference, hypothesis).changed_numbers
    assert [(number.reference, number.hypothesis, number.scored_as_equal) for number in changed] == expected


def test_a_forgiven_reading_is_not_a_changed_number():
    assert findings("사과 3개", "사과 세 개", numbers=True).changed_numbers == []


def test_an_error_is_counted_together_whatever_its_case_or_stop():
    assert findings("The one and the end", "A one and a end").error_counts == {("The", "A"): 2}
    assert findings("올해 예산. 그리고 예산 끝", "올해 예상. 그리고 예상 끝").error_counts == {("예산", "예상"): 2}


@pytest.mark.parametrize(
    "settings", [{}, {"unit": "word"}, {"unit": "word", "ignore_spacing": True}, {"numbers": True}]
)
def test_a_lost_decimal_point_is_a_changed_number_under_every_option(settings):
    changed = findings("금리는 3.5% 입니다", "금리는 35% 입니다", **settings).changed_numbers
    assert [(number.reference, number.hypothesis) for number in changed] == [("3.5%", "35%")]


def test_a_number_against_words_quotes_them_as_written():
    (changed,) = findings("모두 12% 입니다", "모두 Twelve-percent 입니다").changed_numbers
    assert changed[:2] == ("12%", "Twelve-percent")


@pytest.mark.parametrize("normalization", ["basic", "letters"])
@pytest.mark.parametrize(
    "text",
    ["가나, “다라” 3.5%", "ＡＢ ① ㈜가 ㎏", "漢字 ㅋㅋ é İ 끝", "ㄱㅏ 나 ❤️ 다", "\u00a0가\u3000나\t다 ", "음 가나 어…"],
)
def test_every_token_is_traced_to_its_written_place(text, normalization):
    for drop_fillers in False, True:
        pair = Transcript((Utterance(text), Utterance("…"), Utterance(text)))
        result = score(pair, pair, Settings(normalization=normalization, drop_fillers=drop_fillers))
        written, spans = text_maps(result)[0], result.alignments.reference.token_spans(0)
        assert list(zip(written.starts, written.ends, strict=True))[: len(spans)] == spans
        quotes = [written.quote(*word) for word in written.words_in(0, len(spans))]
        assert quotes == [word for word in text.split() if written.normalizer.words(word)]


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize(
    ("one", "other", "is_changed"),
    [
        ("2개를", "두 개를", False),
        ("1만 5천 원", "15,000원", False),
        ("1~3마리의", "한 마리에서 세 마리의", False),
        ("3개를", "열 세 개를", True),
        ("3개를", "네 개를", True),
        ("-5도", "오 도", True),
        ("5%가", "오가", True),
        ("2.5개", "이십오 개", True),
    ],
)
def test_a_number_written_another_way_has_not_changed(one, other, is_changed, unit):
    for sides in (one, other), (other, one):
        assert bool(findings(*(f"어제 {side} 보았다." for side in sides), unit=unit).changed_numbers) is is_changed


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize(
    ("one", "other", "is_changed"),
    [
        ("삼천 원입니다", "사천 원입니다", True),
        ("오십만원을", "오백만원을", True),
        ("만 오천 원", "만 육천 원", True),
        ("세 개를", "네 개를", True),
        ("열두 시에", "열한 시에", True),
        ("이십일 일", "이십이 일", True),
        ("일만 원", "만 원", False),
        ("스무 명", "이십 명", False),
        ("삼천 원을", "삼천 원에", False),
        ("이 분이", "그 분이", False),
        ("네 시작", "세 시작", False),
        ("사원이", "구원이", False),
    ],
)
def test_a_number_in_hangul_can_change_too(one, other, is_changed, unit):
    assert bool(findings(f"어제 {one} 보았다.", f"어제 {other} 보았다.", unit=unit).changed_numbers) is is_changed


@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_confusion_is_counted_also_beside_another(unit):
    counts = findings("올해 예산 끝 그리고 예산 편성 끝", "올해 예상 끝 그리고 예상 변성 끝", unit=unit).error_counts
    assert counts == {("예산", "예상"): 2, ("편성", "변성"): 1}


@pytest.mark.parametrize("step", [1, -1])
def test_a_short_sentence_without_spaces_is_cut_at_the_other_sides_gaps(step):
    sides = "감사합니다 변경 처리가 완료되었습니다", "감사합니다변경처리가완료됐습니다"
    assert list(findings(*sides[::step]).error_counts) == [("완료되었습니다", "완료됐습니다")[::step]]
