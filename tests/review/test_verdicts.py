import pytest

from cpcer_desktop import Settings, Transcript, Utterance, score
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.review.verdicts import reviewed_copy, reviewed_score
from tests.helpers import HYP, REF

REST = "A: 하나 둘 셋 넷 다섯\nB: 여섯 일곱 여덟 아홉 열\n"


def reviewed(reference, hypothesis, *verdicts, **settings):
    """The verdicts are those of the errors in order."""
    result = score(reference, hypothesis, Settings(**settings))
    errors = list_errors(result)
    given = {error.id: verdict for error, verdict in zip(errors, verdicts, strict=True) if verdict}
    copy = [(u.speaker, u.text) for u in reviewed_copy(result, errors, given, "hyp") if u.text]
    return reviewed_score(result, errors, given), copy


@pytest.mark.parametrize(
    ("verdicts", "plain", "cp", "length"),
    [
        ((None, None, "accept"), 1, 3, 45),
        ((None, None, "reference"), 1, 3, 44),
        ((None, None, "inaudible"), 1, 3, 38),
        (("accept", None, None), 3, 3, 45),
        (("reference", None, None), 3, 3, 45),
        (("inaudible", None, None), 3, 3, 44),
        (("wrong", "hold", "wrong"), 3, 5, 45),
    ],
)
def test_the_verdict_table(verdicts, plain, cp, length):
    result, _ = reviewed(REF, HYP, *verdicts)
    assert (result.plain.errors, result.cp.errors, result.plain.length, result.cp.length) == (plain, cp, length, length)


def test_a_hypothesis_takes_the_partner_of_a_reference_speaker():
    _, copy = reviewed("A: 하나 둘 셋\nB: 네 여섯 일곱", "B: 하나 둘 셋 네\nA: 여섯 일곱", "accept")
    assert copy == [("B", "하나 둘 셋"), ("A", "네"), ("A", "여섯 일곱")]


def test_a_speaker_without_a_partner_is_not_merged_with_a_namesake():
    result, copy = reviewed("A: 하나 둘 셋 넷\nB: 다섯", "B: 하나 둘 셋 넷 다섯", "accept")
    assert (result.cp.errors, copy) == (0, [("B", "하나 둘 셋 넷"), ("B 2", "다섯")])


def test_a_missing_turn_goes_to_its_own_speaker():
    result, copy = reviewed(REST + "A: 그럼요\nB: 좋습니다", REST + "B: 좋습니다", "accept")
    assert (result.cp.errors, copy[2:]) == (0, [("A", "그럼요"), ("B", "좋습니다")])


def test_accepting_words_leaves_an_open_speaker_error_open():
    texts = REST + "A: 오늘 날씨 좋네요", REST + "B: 오늘 기분 좋네요"
    assert reviewed(*texts, None, "accept", None)[1][2:] == [("B", "오늘 날씨 좋네요")]
    assert reviewed(*texts, "accept", "wrong", "accept")[1][2:] == [("A", "오늘 기분 좋네요")]
    assert reviewed(*texts, "accept", "reference", "accept")[0].cp.errors == 0


def test_a_side_without_speakers_gets_none():
    assert reviewed("A: 하나 둘\nB: 셋 넷", "하나 둘 셋", "accept")[1] == [(None, "하나 둘 셋 넷")]


def test_an_empty_hypothesis_can_take_everything():
    result, _ = reviewed("A: 하나 둘\nB: 셋 넷", "", "accept", "accept")
    assert (result.plain.errors, result.cp.errors) == (0, 0)


def test_a_missing_sentence_of_a_test_set_is_restored_under_its_id():
    sentences = [Utterance(text, id=f"u{number}") for number, text in enumerate(["가나", "다라", "마바"])]
    result, _ = reviewed(Transcript(tuple(sentences)), Transcript(tuple(sentences[::2])), "accept", by_utterance=True)
    assert (result.plain.errors, result.metrics.utterances.count, result.metrics.utterances.wrong) == (0, 3, 0)


def test_an_excerpt_is_not_cut_again():
    hypothesis = "앞에서 한 말입니다 올해 예상은 이미 확정되었습니다 뒤에서 한 말입니다"
    result, copy = reviewed("올해 예산은 이미 확정되었습니다", hypothesis, "inaudible", excerpt=True)
    assert (result.plain.errors, copy) == (0, [(None, "올해 이미 확정되었습니다")])
    assert result.excerpt.covered < 0.5


def test_a_restored_turn_has_its_own_times():
    turns = [Utterance("하나 둘", "A", 0, 2), Utterance("그럼요", "B", 30, 31), Utterance("셋 넷", "A", 60, 62)]
    result, _ = reviewed(Transcript(tuple(turns)), Transcript(tuple(turns[::2])), "accept", timed=True)
    assert (result.tcp.errors, result.der.rate) == (0, 0)


@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_real_call(real_data, unit):
    texts = (
        (real_data / "earnings21" / f"4386541.{name}").read_text(encoding="utf-8") for name in ("ref.txt", "hyp.json")
    )
    result = score(*texts, Settings(unit=unit))
    errors = list_errors(result)
    assert sum(error.edit_count for error in errors) == result.plain.errors
    for verdict in "accept", "reference", "inaudible":
        after = reviewed_score(result, errors, {error.id: verdict for error in errors})
        assert (after.plain.errors, after.cp.errors) == (0, 0)
