"""What must hold for any pair, in both units and under every normalization and option."""

import random
from itertools import pairwise

import pytest

from cpcer_desktop import Settings, Transcript, Utterance, score
from cpcer_desktop.review.differences import find_differences
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.review.turn_cuts import TurnCutter
from cpcer_desktop.review.verdicts import reviewed_score
from cpcer_desktop.review.written_text import text_maps

WORDS = [
    "네",
    "그",
    "그러면",
    "가나",
    "가나다",
    "나다",
    "다",
    "음",
    "음악",
    "예산은",
    "예상은",
    "3,500만",
    "3.5%",
    "12%",
    "The",
    "the",
    "좋아요.",
    "(웃음)",
    "“안녕”,",
    "ㅋㅋ",
]
MARKED = [*WORDS, "(3시)/(세 시)", "3개", "세 개", "b/", "어/", "에스케이", "SK"]
BASIC = [{"unit": unit, "normalization": mode} for unit in ("char", "word") for mode in ("basic", "letters", "none")]
EXACT = [*BASIC, *({**each_settings, "drop_fillers": True} for each_settings in BASIC)]
PAIRS = 40


def random_pair(rng, words=WORDS, unspaced=False, ids=False):
    """A reference, and a copy with words, spaces, turns and speakers changed."""
    turns = [
        (rng.choice("ABC"), rng.choices(words, k=rng.randint(1, 14 if unspaced else 6)))
        for _ in range(rng.randint(1, 6))
    ]
    heard = []
    for number, (speaker, said) in enumerate(turns):
        if rng.random() < 0.1:
            continue
        speaker = speaker.lower() if rng.random() < 0.8 else rng.choice("abcd")
        if not heard or ids or rng.random() < 0.85:
            heard.append([speaker, "", number])
        for word in said:
            chance = rng.random()
            new = [] if chance < 0.1 else rng.choices(words, k=rng.randint(1, 2)) if chance < 0.25 else [word]
            heard[-1][1] += "".join(candidate + ("" if unspaced or rng.random() < 0.1 else " ") for candidate in new)
            if not ids and rng.random() < 0.05:
                heard.append([rng.choice("abc"), "", number])
    gap = "" if unspaced and rng.random() < 0.5 else " "
    sides = [(speaker, gap.join(said), number) for number, (speaker, said) in enumerate(turns)], heard
    reference, hypothesis = (
        Transcript(
            tuple(
                Utterance(text.strip(), speaker, line=line, id=f"u{number}" if ids else None)
                for line, (speaker, text, number) in enumerate(side, 1)
            )
        )
        for side in sides
    )
    return (reference, hypothesis) if rng.random() < 0.5 else (hypothesis, reference)


def scored(options, count=PAIRS, **kinds):
    """Yields random pairs with their errors. Each set of options gets pairs of its own, so few cover much."""
    for seed in (f"{number} {options}" for number in range(count)):
        result = score(*random_pair(random.Random(seed), **kinds), Settings(**options))
        errors = list_errors(result)
        text = [error for error in errors if error.kind == "text"]
        assert sum(error.edit_count for error in errors) == result.plain.errors, seed
        assert all(early.span[1] <= late.span[0] for early, late in pairwise(text)), seed
        assert len({error.id for error in errors}) == len(errors), seed
        assert all(error.reference or error.hypothesis for error in errors), seed
        is_break_scored = kinds.get("unspaced") and text_maps(result)[0].normalizer.counts_spaces
        for error in () if is_break_scored else text:
            for side, tokens in zip(text_maps(result), error.tokens, strict=True):
                assert len({side.speaker_at(token) for token in range(*tokens)}) <= 1, (seed, error)
        yield seed, result, errors


def judged(result, errors, verdict):
    return reviewed_score(result, errors, dict.fromkeys((error.id for error in errors), verdict))


@pytest.mark.parametrize("options", EXACT, ids=str)
@pytest.mark.parametrize("verdict", ["accept", "reference", "inaudible"])
def test_one_verdict_for_all_leaves_no_error(options, verdict):
    for seed, result, errors in scored(options):
        reviewed = judged(result, errors, verdict)
        assert reviewed.plain.errors == 0, seed
        if result.alignments.reference.has_speakers and result.alignments.hypothesis.has_speakers and errors:
            assert reviewed.cp.errors == 0, seed
        if verdict == "accept":
            assert reviewed.plain.length == result.plain.length, seed


@pytest.mark.parametrize("options", BASIC, ids=str)
def test_mixed_verdicts_leave_no_text_error(options):
    for seed, result, errors in scored(options):
        rng = random.Random(seed)
        verdicts = {error.id: rng.choice(["accept", "reference", "inaudible"]) for error in errors}
        assert reviewed_score(result, errors, verdicts).plain.errors == 0, seed


@pytest.mark.parametrize("options", EXACT, ids=str)
def test_one_accepted_error_takes_its_edits_away(options):
    for seed, result, errors in scored(options, 25):
        # The shortest alignment may save edits by pairing letters of different turns, which no single error does.
        undivided = {(one.tokens, one.errors) for one in find_differences(result, within_turns=False)}
        cutter = TurnCutter(result)
        divided = [
            error for error in errors if error.kind == "text" and (error.tokens, error.edit_count) not in undivided
        ]
        saved = sum(max(cutter.distance(*zip(*error.tokens, strict=True)) - error.edit_count, 0) for error in divided)
        for error in errors:
            reviewed = reviewed_score(result, errors, {error.id: "accept"})
            most = result.plain.errors - error.edit_count + saved * (error in divided)
            assert reviewed.plain.errors <= most, (seed, error)


@pytest.mark.parametrize("options", BASIC, ids=str)
@pytest.mark.parametrize("verdict", ["accept", "reference", "inaudible"])
def test_text_without_spaces(options, verdict):
    for seed, result, errors in scored(options, 20, unspaced=True):
        assert judged(result, errors, verdict).plain.errors == 0, seed


def test_a_counted_space_stays_between_two_inaudible_parts_of_words():
    options = {"unit": "char", "normalization": "none"}
    result = score(*random_pair(random.Random(f"15 {options}"), unspaced=True), Settings(**options))
    reviewed = judged(result, list_errors(result), "inaudible")
    assert (reviewed.plain.errors, "나러 아요" in reviewed.alignments.reference.utterances[0].text) == (0, True)


@pytest.mark.parametrize("options", BASIC, ids=str)
@pytest.mark.parametrize("verdict", ["accept", "reference", "inaudible"])
@pytest.mark.parametrize(
    "option",
    [
        {"markup": "spoken"},
        {"markup": "either", "numbers": True, "equivalents": [["SK", "에스케이"]]},
        {"ignore_spacing": True},
        {"excerpt": True},
        {"by_utterance": True},
    ],
    ids=str,
)
def test_every_option(options, option, verdict):
    for seed, result, errors in scored(options | option, 10, words=MARKED, ids="by_utterance" in option):
        assert judged(result, errors, verdict).plain.errors == 0, seed


def test_verdicts_that_change_nothing_give_the_strict_score():
    for _, result, errors in scored({}, 20):
        assert reviewed_score(result, errors, {}) == reviewed_score(result, errors, {"gone": "accept"}) == result
        assert judged(result, errors, "wrong") == judged(result, errors, "hold") == result
