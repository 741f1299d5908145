"""Ids, and following errors from one text to the next."""

import re

import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.review.identity import compare_rounds
from cpcer_desktop.review.review_list import list_errors
from tests.helpers import HYP, REF


def listed(reference, hypothesis, **settings):
    return list_errors(score(reference, hypothesis, Settings(**settings)))


def ids(*texts, **settings):
    return [error.id for error in listed(*texts, **settings)]


def test_ids_are_the_same_in_every_release_and_text_to_a_spreadsheet():
    assert ids(REF, HYP) == ["sa9b43242699a", "tf6ced443636e", "t937d0a8e32f3"]
    assert all(re.fullmatch("[st][0-9a-f]{12}", id_) for id_ in ids(REF, HYP))


def test_ids_survive_lines_added_at_both_ends():
    reference = f"[00:00:00] 화자1: 마이크 시험\n{REF.strip()}\n[00:00:20] 화자1: 마칩니다"
    hypothesis = f"[00:00:00] speaker_1: 마이크 실험\n{HYP.strip()}\n[00:00:20] speaker_1: 마칩시다"
    assert ids(reference, hypothesis)[1:-1] == ids(REF, HYP)


def test_ids_survive_other_names_punctuation_and_settings():
    assert ids(REF.replace("화자1", "사회자").replace("니다", "니다."), HYP) == ids(REF, HYP)
    assert ids(REF, HYP, normalization="letters", drop_fillers=True, numbers=True) == ids(REF, HYP)
    assert ids(REF, HYP)[2] in ids(REF, HYP, unit="word")


def test_correcting_the_next_word_of_the_hypothesis_changes_no_id():
    assert (
        ids("올해 예산은 이미 확정", "올해 예상은 이미 확정")
        == ids("올해 예산은 이미 확정", "올해 예상은 이비 확정")[:1]
    )


def test_an_error_is_followed_when_the_next_word_of_the_reference_is_corrected():
    before, after = (
        listed("올해 예산은 이미 확정", "올해 예상은 이비 확정"),
        listed("올해 예산은 이비 확정", "올해 예상은 이비 확정"),
    )
    changes = compare_rounds(before, after)
    assert (changes.remaining, changes.fixed, changes.introduced) == ({before[0].id: after[0].id}, (before[1].id,), ())


@pytest.mark.parametrize("separator", ["\nA: ", " "])
@pytest.mark.parametrize("corrected", range(4))
@pytest.mark.parametrize("side", [0, 1])
def test_correcting_one_of_several_equal_errors_leaves_the_others_their_ids(separator, corrected, side):
    wordings = [f"고객님 그러면 {word} 잠시만 기다려 주세요" for word in ("알겠습니다", "알겠어요")]
    lines = [[wording] * 4 for wording in wordings]
    before = ids(*("A: " + separator.join(line) for line in lines))
    lines[side][corrected] = wordings[1 - side]
    assert len(set(before)) == 4
    assert ids(*("A: " + separator.join(line) for line in lines)) == before[:corrected] + before[corrected + 1 :]


def test_an_id_never_passes_to_an_equal_error_when_its_line_is_removed():
    before, after = (ids("A: 올해 예산은 확정\n" * count, "A: 올해 예상은 확정\n" * count) for count in (3, 2))
    assert set(before).isdisjoint(after)


def test_missing_short_turns_are_told_apart_by_the_turns_round_them():
    turns = ["A: 오늘 회의를 엽니다", "B: 네", "A: 안건을 보겠습니다", "B: 네", "A: 예산을 정했습니다"]
    hypothesis = "\n".join(turns[::2])
    assert ids("\n".join([turns[0], *turns[2:]]), hypothesis) == ids("\n".join(turns), hypothesis)[1:]


def test_a_speaker_error_outlives_the_correction_of_a_letter_in_it():
    rest = "A: 하나 둘 셋 넷 다섯\nB: 여섯 일곱 여덟 아홉 열\n"
    before = listed(rest + "A: 올해 예산입니다", rest + "B: 올해 예상입니다")
    assert ids(rest + "A: 올해 예산입니다", rest + "B: 올해 예산입니다") == [before[0].id]
    assert list(compare_rounds(before, listed(rest + "A: 올해 예상입니다", rest + "B: 올해 예상입니다")).remaining) == [
        before[0].id
    ]


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize(
    ("earlier", "later", "keeps_verdict"),
    [
        ("안건이 계산 문제와", "안건은 계산 문제와", True),
        ("안건이 계산 문제와", "안건이 예산 문제와", True),
        ("", "안건은", True),
        ("안건은 예산 문제와 어쩌고 저쩌고", "안건은 예산 문제와 저쩌고", True),
        ("안건이 계산 문제와", "안건은 예상 문제와", False),
        ("안건이 계산 문제와", "안건은 문제와", False),
        ("안건이 예산 문제가", "안건이 계산 문제가", False),
        ("안건은 계산 문제와", "안건을 계산 문제와", False),
        ("안건은 문제와", "안건은 계산 문제와", False),
        ("안건은 음 예산 문제와", "안건은 어 예산 문제와", False),
        ("안건은 음 예산 문제와", "안건은 음 계산 문제와", False),
    ],
)
def test_an_error_that_shrinks_changes_or_merges_is_neither_fixed_nor_new(earlier, later, keeps_verdict, unit):
    sentence = "오늘 첫 번째 {} 인력 충원입니다".format
    rounds = (listed(sentence("안건은 예산 문제와"), sentence(words), unit=unit) for words in (earlier, later))
    changes = compare_rounds(*rounds)
    assert (changes.fixed, changes.introduced, any(changes.regrouped.values())) == ((), (), keeps_verdict)


@pytest.mark.parametrize("earlier", ["안건이 예산 문제와", "안건은 음 예산 문제와"])
def test_an_error_beside_a_fixed_one_is_new(earlier):
    sentence = "오늘 첫 번째 {} 인력 충원입니다".format
    changes = compare_rounds(
        *(listed(sentence("안건은 예산 문제와"), sentence(words)) for words in (earlier, "안건은 계산 문제와"))
    )
    assert (len(changes.fixed), len(changes.introduced)) == (1, 1)


@pytest.mark.parametrize(("later", "fixed"), [("", 0), ("B: 전혀 딴판", 0), ("A: 전혀 딴판", 1)])
def test_a_wrong_speaker_is_not_fixed_by_losing_the_words(later, fixed):
    rest = "A: 하나 둘 셋 넷 다섯\nB: 여섯 일곱 여덟 아홉 열\n"
    rounds = (listed(rest + "A: 올해 예산", rest + turn) for turn in ("B: 올해 예산", later))
    assert len(compare_rounds(*rounds).fixed) == fixed


def test_a_corrected_delivery_has_fixed_remaining_and_new_errors():
    before, after = listed(REF, HYP), listed(REF, HYP.replace("예상입", "예산입").replace("오늘", "오는"))
    changes = compare_rounds(before, after)
    assert changes.fixed == (before[1].id,)
    assert changes.remaining == {error.id: error.id for error in (before[0], before[2])}
    assert changes.introduced == (after[0].id,)


@pytest.mark.parametrize("ending", ["확정입니다", "심의 중입니다"])
def test_the_same_mistake_in_another_place_is_a_new_error(ending):
    reference = f"A: 예산은 확정입니다\nA: 예산은 {ending}"
    before = listed(reference, f"A: 예상은 확정입니다\nA: 예산은 {ending}")
    after = listed(reference, f"A: 예산은 확정입니다\nA: 예상은 {ending}")
    assert compare_rounds(before, after).remaining == {}
