import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scoring.notation.helpers import MODES, adjusted, errors, is_untouched, scores

CASES = json.loads((Path(__file__).parents[2] / "data" / "notation.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_agreed_cases(case):
    args = case["args"]
    options = {"numbers": "--numbers" in args, "markup": args[1] if "--markup" in args else "keep"}
    assert errors(case["reference"], case["hypothesis"], **options) == case["errors"]


WORDS = (
    "1 12 777 15,000 010-1234 3.5% 2~3 1만 일 이 만 오천 열두 칠백칠십칠 공일공 프로 에 어 시 원 OK 오케이 확인합니다"
    " 가람(Garam) 가람 Garam UN 유엔"
)
MARKS = "(3시)/(세시) (칠백칠십칠)/(777) (OK)/(오케이) @이름1 b/ [웃음] ((이)) 세시 3시"
GROUPS = (("OK", "오케이"), ("원", "프로"))
modes = st.sampled_from(MODES)


def transcripts(words, speakers="ABC"):
    pieces = st.tuples(st.sampled_from(words.split()), st.sampled_from(["", " ", " "])).map("".join)
    return st.lists(st.tuples(st.sampled_from(speakers), st.lists(pieces, max_size=6).map("".join)), max_size=4)


def no_worse(score, limit):
    return score.plain.errors <= limit.plain.errors and score.cp.errors <= limit.cp.errors


@settings(max_examples=200)
@given(transcripts(WORDS), transcripts(WORDS), modes, st.booleans(), st.booleans(), st.sampled_from([(), GROUPS]))
def test_alternatives_raise_neither_metric(reference, hypothesis, mode, numbers, foreign, equivalents):
    strict, score = scores(
        reference, hypothesis, numbers=numbers, foreign_words=foreign, equivalents=equivalents, **mode
    )
    assert no_worse(score, strict)
    assert is_untouched(score) or not no_worse(strict, score)


@given(transcripts(MARKS), transcripts(MARKS), modes, st.booleans())
def test_either_is_no_worse_than_a_fixed_side(reference, hypothesis, mode, numbers):
    written, spoken, either = (
        adjusted(reference, hypothesis, markup=markup, numbers=numbers, **mode)
        for markup in ("written", "spoken", "either")
    )
    assert no_worse(either, written) or no_worse(either, spoken)
    # If each fixed side wins one metric, there may be no single choice that matches both.
    if no_worse(written, spoken) or no_worse(spoken, written):
        assert no_worse(either, written)
        assert no_worse(either, spoken)


@given(transcripts(f"{WORDS} {MARKS}"), transcripts(f"{WORDS} {MARKS}"), modes)
def test_both_metrics_are_the_strict_score_of_one_repeatable_text(reference, hypothesis, mode):
    options = {"markup": "either", "numbers": True, "equivalents": GROUPS, **mode}
    score, again = (adjusted(reference, hypothesis, **options) for _ in range(2))
    sides = score.alignments.reference, score.alignments.hypothesis
    texts = [[(u.speaker, side.scored_text(index)) for index, u in enumerate(side.utterances)] for side in sides]
    rescored, _ = scores(*texts, **mode)
    assert (score.plain, score.cp) == (rescored.plain, rescored.cp)
    assert [side.respellings for side in sides] == [
        again.alignments.reference.respellings,
        again.alignments.hypothesis.respellings,
    ]


amounts = st.builds(lambda digits, zeros: digits * 10**zeros, st.integers(0, 120), st.integers(0, 6))


@given(amounts, amounts, st.sampled_from(["원", " 원입니다", "시", "일", "개", "만 원", "%", ""]), modes)
def test_a_wrong_number_stays_wrong(one, other, after, mode):
    score = adjusted(f"네 {one}{after}", f"네 {other}{after}", numbers=True, **mode)
    assert (score.plain.errors > 0) == (one != other)
