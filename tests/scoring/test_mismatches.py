"""Notices for sides that do not cover the same speech, or name their speakers crosswise."""

import random

import pytest

from benchmarks.inputs import Language, as_text
from cpcer_desktop import Settings, Transcript, read_file, score
from cpcer_desktop.scoring.mismatches import comparison_words, find_same_recording
from tests.helpers import HYP, REF

LANGUAGE = Language()
MISMATCHES = {"excerpt", "incomplete", "repetition", "unrelated", "unmarked_gap"}
units = pytest.mark.parametrize("unit", ["char", "word"])


def found(reference, hypothesis, **settings):
    sides = (as_text(side) if isinstance(side, list) else side for side in (reference, hypothesis))
    return {n.code: n for n in score(*sides, Settings(**settings)).notices if n.code in MISMATCHES}


def garbled(turns, rate, by_word, seed=0):
    rng = random.Random(seed)
    pool = [token for _, text in turns for token in (text.split() if by_word else text.replace(" ", ""))]

    def misheard(token):
        if token == " " or rng.random() >= rate:
            return token
        return rng.choice([rng.choice(pool), rng.choice(pool), "", token + " " * by_word + rng.choice(pool)])

    return [(name, (" " * by_word).join(map(misheard, text.split() if by_word else text))) for name, text in turns]


@pytest.fixture(params=["korean", "english"])
def recordings(request):
    """Two different ones of 160 turns."""
    if request.param == "korean":
        return [LANGUAGE.meeting(8_000, 2, seed)[0][:160] for seed in (1, 2)]
    calls = sorted((request.getfixturevalue("real_data") / "earnings21").glob("*.ref.txt"))
    texts = (" ".join(u.text for u in read_file(call).transcript.utterances).split() for call in calls)
    return [[("A", " ".join(words[at : at + 15])) for at in range(0, 2400, 15)] for words in texts]


@units
@pytest.mark.parametrize("by_word", [False, True])
@pytest.mark.parametrize("turns", [1, 2, 5, 160])
def test_whole_recordings_are_quiet_at_45_percent_errors(recordings, unit, by_word, turns):
    for seed in range(8 if turns < 160 else 1):
        reference = recordings[0][seed * turns :][:turns]
        assert not found(reference, garbled(reference, 0.45, by_word, seed), unit=unit)


@units
def test_real_pairs_are_quiet(real_data, unit):
    for call in (real_data / "earnings21").glob("*.ref.txt"):
        assert not found(call, call.with_name(call.name.replace("ref.txt", "hyp.json")), unit=unit)


@units
def test_short_sentences_are_quiet(unit):
    for reference, hypothesis in [
        (REF, HYP),
        ("오늘 날씨가 좋네요", "예산 보고서"),
        ("네", "네 알겠습니다 감사합니다"),
        ("네 네", "네 " * 6),
    ]:
        assert not found(reference, hypothesis, unit=unit)


@units
@pytest.mark.parametrize("rate", [0.05, 0.4])
@pytest.mark.parametrize("part", [slice(70, 74), slice(0, 16), slice(40, 120), slice(0, 145), slice(120, None)])
def test_a_sample_is_called_an_excerpt(recordings, unit, rate, part):
    assert set(found(recordings[0][part], garbled(recordings[0], rate, True), unit=unit)) == {"excerpt"}


@units
@pytest.mark.parametrize("rate", [0.05, 0.3])
@pytest.mark.parametrize(("first", "last"), [(10, 160), (100, 160), (60, 70), (50, 110), (0, 80)])
def test_a_missing_passage_is_found_at_its_line(recordings, unit, rate, first, last):
    heard = garbled(recordings[0], rate, True)
    notices = found(recordings[0], heard[:first] + heard[last:], unit=unit)
    assert set(notices) == {"incomplete"}
    assert abs(notices["incomplete"].line - first) <= 2
    assert ("stops early" in notices["incomplete"].text.template) == (last == 160)


@units
@pytest.mark.parametrize("loop", ["시청해 주셔서 감사합니다. " * 8, "thank you " * 300, "네 " * 60, "아" * 90])
@pytest.mark.parametrize("replaced", [0, 1])
def test_a_repetition_is_found_unless_the_reference_has_it(recordings, unit, loop, replaced):
    reference = recordings[0]
    looping = [*reference[:50], ("A", loop), *reference[50 + replaced :]]
    notices = found(reference, garbled(looping[:50], 0.1, True) + looping[50:], unit=unit)
    assert {code: notice.line for code, notice in notices.items()} == {"repetition": 51}
    assert not found(looping, garbled(looping[:50], 0.1, True) + looping[50:], unit=unit)


@units
@pytest.mark.parametrize("excerpt", [False, True])
@pytest.mark.parametrize("turns", [(160, 160), (6, 6), (10, 160), (160, 40)])
def test_different_recordings_are_called_unrelated(recordings, unit, excerpt, turns):
    reference, hypothesis = (side[-count:] for side, count in zip(recordings, turns, strict=True))
    assert set(found(reference, hypothesis, unit=unit, excerpt=excerpt)) == {"unrelated"}


def test_a_sample_of_a_chant_is_no_repetition():
    assert set(found("하나 둘 셋 넷 " * 10, "하나 둘 셋 넷 " * 100)) == {"excerpt"}


def test_turns_in_another_order_lack_nothing():
    turns = LANGUAGE.meeting(4_000, 2)[0]
    assert not found(turns, sorted(turns, key=lambda turn: turn[0])).keys() & {"incomplete", "excerpt"}


def test_an_empty_side_has_its_own_notice(recordings):
    assert not found(recordings[0], Transcript(()))


def test_the_file_that_fits_is_named(recordings):
    def words(turns):
        return comparison_words(score(as_text(turns), "가").alignments.reference)

    candidates = {"other": words(recordings[1]), "short": ["네"], "own": words(garbled(recordings[0], 0.3, True))}
    assert find_same_recording(words(recordings[0]), candidates) == "own"
    del candidates["own"]
    assert find_same_recording(words(recordings[0]), candidates) is None


def swapped(first, second):
    return (
        f"{first}: 무엇을 도와드릴까요\n{second}: 요금 문의요",
        f"{second}: 무엇을 도와드릴까요\n{first}: 요금 문의요",
    )


@pytest.mark.parametrize(
    "names", [("상담사", "고객"), ("Agent", "Customer"), ("상담사1", "고객1"), ("김철수", "이영희")]
)
def test_swapped_names_score_nothing_but_are_noticed(names):
    result = score(*swapped(*names))
    assert (result.cp.errors, [(n.code, n.side, n.line) for n in result.notices]) == (0, [("swapped_names", "hyp", 1)])
    by_name = score(*swapped(*names), Settings(speakers_by_name=True))
    assert (by_name.cp.errors, by_name.strict.cp.errors, by_name.notices) == (16, 0, ())


@pytest.mark.parametrize(
    "names",
    [
        ("화자1", "화자2"),
        ("SPEAKER_00", "SPEAKER_01"),
        ("A", "B"),
        ("Speaker A", "Speaker B"),
        ("참석자 1", "참석자 2"),
        ("S1", "S2"),
    ],
)
def test_numbered_labels_raise_nothing(names):
    assert not score(*swapped(*names)).notices


def test_a_crossing_that_gains_nothing_raises_nothing():
    assert not score("상담사: 네\n고객: 네", "고객: 네\n상담사: 네").notices


def test_speakers_without_a_namesake_are_matched_as_usual():
    reference, hypothesis = "의장: 가나다\n갑: 라마바\n을: 사아자", "x: 가나다\n의장: 라마바\ny: 사아자"
    result = score(reference, hypothesis, Settings(speakers_by_name=True))
    assert [(p.reference, p.hypothesis) for p in result.speakers] == [("의장", "의장"), ("갑", "x"), ("을", "y")]


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        (("Q", "A"), ("A", "Q")),
        (("상담사", "고객"), ("고객", "상담원")),
        (("Agent", "Customer"), ("CUSTOMER", "agent")),
        (("김 철수", "이영희"), ("이 영희", "김철수")),
    ],
)
def test_names_are_swapped_however_they_are_spelled(said, heard):
    sides = swapped(*said)[0], swapped(*heard)[0]
    assert [notice.code for notice in score(*sides).notices] == ["swapped_names"]
    assert score(*sides, Settings(speakers_by_name=True)).cp.errors == 16


def test_a_number_that_only_happens_to_be_shared_raises_nothing():
    assert not score(swapped("김철수", "화자1")[0], swapped("화자1", "화자2")[0]).notices


@units
def test_a_loop_is_noticed_where_the_reference_has_the_phrase_a_few_times(unit):
    sides = (f"{REF} {'감사합니다 ' * times}" for times in (5, 100))
    assert list(found(*sides, unit=unit)) == ["repetition"]


@units
def test_a_sample_from_the_middle_of_a_short_recording_is_an_excerpt(recordings, unit):
    words = " ".join(text for _, text in recordings[0]).split()[:120]
    assert list(found(" ".join(words[20:100]), " ".join(words), unit=unit)) == ["excerpt"]


def test_words_without_their_spaces_are_not_missing(recordings):
    turns = recordings[0][:20]
    assert not found(turns, [(name, text.replace(" ", "")) for name, text in turns], unit="word")
