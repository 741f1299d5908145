import random

import pytest

from cpcer_desktop import InputError, Settings, Transcript, Utterance, score
from cpcer_desktop.scoring.alignment import CORRECT
from cpcer_desktop.scoring.scorer import Scorer
from tests.helpers import HYP, REF, random_turns, transcript


def codes(result):
    return [(notice.code, notice.side) for notice in result.notices]


def test_worked_example():
    result = score(REF, HYP)
    assert (result.plain.errors, result.cp.errors, result.cp.length) == (3, 5, 45)
    assert result.attribution_cost == pytest.approx(2 / 45)
    assert [(p.reference, p.hypothesis, p.counts.length, p.counts.errors) for p in result.speakers] == [
        ("화자1", "speaker_1", 23, 2),
        ("화자2", "speaker_0", 22, 3),
    ]
    assert result.notices == ()


def test_an_empty_reference_has_errors_and_no_rate():
    result = score("", "가나")
    assert (result.plain.errors, result.plain.rate, result.attribution_cost) == (2, None, None)
    assert codes(result) == [("empty_reference", "ref")]


def test_an_empty_hypothesis_is_all_deletions():
    result = score(REF, "")
    assert (result.cp.deletions, result.cp.rate) == (45, 1)
    assert [pair.hypothesis for pair in result.speakers] == [None, None]
    assert codes(result) == [("empty_hypothesis", "hyp")]


def test_leaving_a_speaker_without_a_partner_takes_part_in_the_matching():
    result = score("A: 가\nB: 나나나나나나나나", "X: 가나나나")
    assert [(pair.reference, pair.hypothesis) for pair in result.speakers] == [("A", None), ("B", "X")]
    assert result.cp.errors == 6


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("A: 가나\nB: 다라", "가나 다라", ("one_sided_speakers", "hyp")),
        ("A: 가나\nB: 다라", "B: 다라\nA: 가나", ("negative_cost", None)),
        (Transcript((Utterance("가나", "제가 드리고 싶은 말씀은"),)), "A: 네", ("sentence_label", "ref")),
        ("".join(f"화자{n}: 네\n" for n in range(21)), "A: 네", ("many_speakers", "ref")),
        ("A: 네", "[00:01] A: 네\nB: 예", ("partial_times", "hyp")),
        ("회의록\nA: 네\nB: 예", "A: 네", ("unlabelled_text", "ref")),
        ("會議를 합니다", "회의를 합니다", ("discarded_letters", "ref")),
        ("(3개)/(세 개)", "세 개", ("marks_as_text", "ref")),
    ],
)
def test_what_may_mislead_raises_a_notice(reference, hypothesis, expected):
    assert expected in codes(score(reference, hypothesis))


@pytest.mark.parametrize(
    ("hypothesis", "code"),
    [("가" * 1_000_001, "too_many_tokens"), ("".join(f"화자{n}: 네\n" for n in range(201)), "too_many_speakers")],
    ids=["tokens", "speakers"],
)
def test_limits_are_refused_by_name_and_side(hypothesis, code):
    with pytest.raises(InputError) as refusal:
        score("네", hypothesis)
    assert (refusal.value.code, refusal.value.side) == (code, "hyp")


@pytest.mark.parametrize("wrong", [{"unit": "chars"}, {"normalization": "Basic"}, {"fillers": "음,어"}, {"collar": -1}])
def test_a_mistyped_setting_is_refused(wrong):
    with pytest.raises(ValueError, match="must be"):
        Settings(**wrong)


ALL_SETTINGS = [Settings(unit=unit, normalization=way) for unit in ("char", "word") for way in ("basic", "none")]


@pytest.mark.parametrize("settings", ALL_SETTINGS)
def test_renaming_speakers_changes_nothing(settings):
    rng = random.Random(1)
    for _ in range(100):
        sides = random_turns(rng), random_turns(rng)
        renamed = [[(f"{9 - int(speaker[1:])}번", text) for speaker, text in turns] for turns in sides]
        first, second = (score(*map(transcript, each_sides), settings) for each_sides in (sides, renamed))
        assert (first.plain, [p.counts for p in first.speakers]) == (second.plain, [p.counts for p in second.speakers])


@pytest.mark.parametrize("settings", ALL_SETTINGS)
def test_applying_an_alignment_gives_the_hypothesis(settings):
    rng = random.Random(2)
    for _ in range(100):
        evidence = score(transcript(random_turns(rng)), transcript(random_turns(rng)), settings).alignments
        for aligned in (evidence.joined, *evidence.by_speaker):
            reference, hypothesis, rebuilt = aligned.reference.tokens, aligned.hypothesis.tokens, []
            for run in aligned.alignment.runs():
                is_kept = run.kind == CORRECT
                rebuilt += (
                    reference[run.ref_start : run.ref_end] if is_kept else hypothesis[run.hyp_start : run.hyp_end]
                )
            assert rebuilt == list(hypothesis)


def test_every_token_leads_back_to_its_place_in_the_written_text():
    text = "Ａb, 음... 3.5% 그래요!"
    side = score(f"\nA: {text}", "", Settings(drop_fillers=True)).alignments.reference
    assert side.joined.tokens == "ab35그래요"
    assert [text[start:end] for start, end in side.token_spans(0)] == list("Ａb35그래요")
    assert side.utterances[side.joined.locate(6)[0]].line == 2


def test_a_scorer_that_remembers_answers_like_a_new_one():
    rng = random.Random(3)
    letters = [chr(0xAC00 + number) for number in range(400)]
    turns = [(f"s{rng.randrange(2)}", "".join(rng.choices(letters, k=60))) for _ in range(260)]
    heard = [(speaker, "".join(c if rng.random() > 0.1 else "가" for c in text)) for speaker, text in turns]
    sides, scorer = [turns, heard], Scorer()
    for _ in range(12):
        side, line = rng.randrange(2), rng.randrange(len(turns))
        sides[side][line] = rng.choice([sides[1 - side][line], (f"s{rng.randrange(3)}", "힣나"), ("s0", "")])
        warm, cold = (each_scorer.score(*map(transcript, sides), Settings()) for each_scorer in (scorer, Scorer()))
        assert warm == cold
        assert warm.alignments.joined.alignment == cold.alignments.joined.alignment


@pytest.mark.parametrize("name", ["김지은", "팀장 김지은", "교육청 총무과 박가을 과장", "Dr. Kim"])
def test_ordinary_names_raise_no_notice(name):
    assert score(f"{name}: 네", "A: 네").notices == ()


@pytest.mark.parametrize("text", ["010 1234 5678", "007 영화를 봤어요"])
def test_a_number_that_opens_a_sentence_is_scored(text):
    assert score(text, "").plain.length == len(text.replace(" ", ""))
