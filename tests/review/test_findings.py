import pickle
import random
import tracemalloc

import pytest

from cpcer_desktop import Settings, Transcript, Utterance, score
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.review_list import list_errors
from tests.helpers import HYP, REF

SETTINGS = [{}, {"unit": "word"}, {"normalization": "letters"}, {"normalization": "none"}]


def listed(reference, hypothesis, terms=(), **settings):
    return list_errors(score(reference, hypothesis, Settings(**settings)), terms)


def quoted(*texts, **settings):
    return [(error.reference, error.hypothesis) for error in listed(*texts, **settings)]


def speech(rng, words):
    return ["".join(chr(0xAC00 + 28 * rng.randrange(40)) for _ in range(rng.randint(1, 4))) for _ in range(words)]


def test_the_example_has_three_errors():
    assert [
        (
            e.kind,
            e.reference,
            e.hypothesis,
            e.edit_count,
            e.reference_line,
            e.hypothesis_line,
            e.reference_speaker,
            e.hypothesis_speaker,
        )
        for e in listed(REF, HYP)
    ] == [
        ("speaker", "네", "네", 0, 2, 1, "화자2", "speaker_1"),
        ("text", "예산입니다", "예상입니다", 1, 3, 3, "화자1", "speaker_1"),
        ("text", "확정되었습니다", "확정됐습니다", 2, 4, 4, "화자2", "speaker_0"),
    ]


def test_the_list_crosses_to_another_process():
    result = score(REF, HYP)
    errors = list_errors(result)
    assert pickle.loads(pickle.dumps(errors)) == errors == list_errors(pickle.loads(pickle.dumps(result)))


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("금액은 3,500만 원", "금액은 3,600만 원", ("3,500만", "3,600만")),
        ("이율 12% 적용", "이율 13% 적용", ("12%", "13%")),
        ("값은 $5 정도", "값은 $6 정도", ("$5", "$6")),
        ("새 iPhone을 삽니다", "새 iPad를 삽니다", ("iPhone을", "iPad를")),
        ("네 그 그러면 갑니다", "네 그러면 갑니다", ("그", "")),
        ("갑니다", "갑니다 그럼", ("", "그럼")),
        ("그럼 갑니다", "갑니다", ("그럼", "")),
        ("총 해지환급금이 얼마", "총 해지 환금이 얼마", ("해지환급금이", "해지 환금이")),
    ],
)
def test_words_are_quoted_whole_and_as_written(reference, hypothesis, expected, settings):
    assert quoted(reference, hypothesis, **settings) == [expected]
    assert list(Analysis(score(reference, hypothesis, Settings(**settings))).error_counts) == [expected]


def test_neighbouring_words_are_one_error_only_if_their_edits_touch():
    assert quoted("예산은 이미 확정", "예상은 이비 확정") == [("예산은", "예상은"), ("이미", "이비")]
    assert quoted("올해 가나 다라 확정", "올해 마바 사자 확정") == [("가나 다라", "마바 사자")]


def test_a_mark_or_a_reading_is_quoted_as_written():
    assert quoted("내일 (3 시)/(세 시)에 봐요", "내일 네 시에 봐요", markup="spoken") == [
        ("(3 시)/(세 시)에", "네 시에")
    ]
    assert quoted("사과 3개를 주세요", "사과 세 개만 주세요", numbers=True) == [("3개를", "세 개만")]


def test_a_filler_is_no_part_of_an_error():
    assert quoted("음 예산은 어 확정", "예상은 아 확정", drop_fillers=True) == [("예산은", "예상은")]


def test_a_wrongly_given_word_is_one_error_though_a_letter_of_it_is_misheard():
    rest = "A: 하나 둘 셋 넷 다섯\nB: 여섯 일곱 여덟 아홉 열\n"
    errors = listed(rest + "A: 올해 예산입니다", rest + "B: 올해 예상입니다")
    assert [(e.kind, e.reference, e.hypothesis) for e in errors] == [
        ("speaker", "올해 예산입니다", "올해 예상입니다"),
        ("text", "예산입니다", "예상입니다"),
    ]


def test_missing_words_are_placed_with_the_utterance_that_they_belong_to():
    first, second = listed("A: 안녕하세요 오늘\nA: 날씨\nB: 그럼 반갑습니다", "X: 안녕하세요\nX: 날씨\nY: 반갑습니다")
    assert (first.hypothesis_line, first.hypothesis_speaker) == (1, "X")
    assert (second.hypothesis_line, second.hypothesis_speaker) == (3, "Y")


def test_lines_are_those_of_the_words():
    (error,) = listed("A: 첫 줄입니다\n둘째 줄의 예산", "A: 첫 줄입니다 둘째 줄의 예상")
    assert (error.reference_line, error.hypothesis_line) == (2, 1)


def test_an_empty_side_has_no_line_and_no_speaker():
    (error,) = listed("A: 가나 다라", "")
    assert (error.reference, error.hypothesis, error.hypothesis_line, error.hypothesis_speaker) == (
        "가나 다라",
        "",
        None,
        None,
    )


def test_errors_of_a_test_set_stay_within_their_sentences():
    sides = (
        Transcript((Utterance(one, id="u1"), Utterance(two, id="u2")))
        for one, two in (("가 나", "다 라"), ("가 나 다", "라"))
    )
    assert quoted(*sides, by_utterance=True) == [("", "다"), ("다", "")]


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("seed", range(8))
def test_a_missing_passage_is_one_error_and_is_shown_shortened(settings, seed):
    words = speech(random.Random(seed), 500)
    (error,) = listed(" ".join(words), " ".join(words[:100] + words[400:]), **settings)
    assert (len(error.reference.split()), error.hypothesis) == (300, "")
    assert len(error.shown[0]) <= 120 and " … " in error.shown[0]


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_repetition_is_one_error(settings):
    (error,) = listed(
        "회의를 마칩니다 감사합니다 안녕히 가세요", f"회의를 마칩니다 {'감사합니다 ' * 200}안녕히 가세요", **settings
    )
    assert (error.reference, error.hypothesis.split()) == ("", ["감사합니다"] * 199)


def test_text_without_spaces_is_cut_at_the_other_sides_gaps_or_after_a_few_letters():
    reference = "오늘 회의를 시작하겠습니다 첫 번째 안건은 예산입니다 금액은 3,500만 원으로 이미 확정되었습니다"
    hypothesis = reference.replace("예산", "예상").replace("3,5", "3,6").replace(" ", "")
    assert quoted(reference, hypothesis) == [("예산입니다", "예상입니다"), ("3,500만", "3,600만")]
    assert quoted(reference.replace(" ", ""), hypothesis) == [("은예산입니", "은예상입니"), ("은3,500만", "은3,600만")]


@pytest.mark.parametrize("normalization", ["basic", "none"])
def test_memory_grows_only_with_the_length_of_text_without_spaces(normalization):
    rng = random.Random(0)
    letters = rng.choices("가나다라마바사아자차카타파하0123.", k=8_000)
    heard = [letter if rng.random() > 0.1 else "허" for letter in letters]
    pairs = ("".join(letters), "".join(heard)), ("A: 오늘 회의를 마치겠습니다 감사합니다", "A: " + "감사합니다" * 2_000)
    for pair in pairs:
        result = score(*pair, Settings(normalization=normalization))
        tracemalloc.start()
        analysis = Analysis(result)
        findings, errors = analysis.breakdown(), list_errors(result, analysis=analysis)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 5_000_000
        assert sum(len(error.hypothesis) for error in errors) <= len(pair[1])
        assert max(len(error.context) for error in findings.frequent) < 250


@pytest.mark.parametrize("settings", SETTINGS)
def test_flags(settings):
    errors = listed(
        "15일에 우리 갤럭시를 꼭 3개씩 새로 삽니다 그 값은 20 정도",
        "50일에 우리 갤러시를 꼭 3개만 새로 팝니다 그 값은 정도",
        ["갤럭시"],
        **settings,
    )
    assert [(error.reference, error.flags) for error in errors] == [
        ("15일에", ("number",)),
        ("갤럭시를", ("term",)),
        ("3개씩", ()),
        ("삽니다", ()),
        ("20", ("number",)),
    ]


def test_equal_errors_are_alike_at_the_end_of_a_sentence_too():
    first, second, third = listed("예산 심의와 올해 예산. 그리고 결산", "예상 심의와 올해 예상! 그리고 결상")
    assert first.equality_key == second.equality_key != third.equality_key
    assert (second.reference, second.change) == ("예산.", ("예산", "예상"))
