"""The fast path against brute force and against other tools."""

import random
from itertools import permutations

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from benchmarks.inputs import Language
from cpcer_desktop import Settings, score
from cpcer_desktop.scoring import alignment, speaker_mapping
from cpcer_desktop.scoring import tokens as codebook
from cpcer_desktop.scoring.lower_bounds import lower_bounds
from cpcer_desktop.scoring.speaker_mapping import solve_assignment
from tests.helpers import oracle, random_turns, transcript


def tokens(turns, unit):
    joined, by_speaker = [], {}
    for speaker, text in turns:
        tokens = text.split() if unit == "word" else list(text.replace(" ", ""))
        joined += tokens
        by_speaker.setdefault(speaker, []).extend(tokens)
    return joined, by_speaker


def brute_force(reference, hypothesis, unit="char"):
    (ref_joined, refs), (hyp_joined, hyps) = tokens(reference, unit), tokens(hypothesis, unit)
    size = max(len(refs), len(hyps))
    refs, hyps = ([*side.values(), *[[]] * (size - len(side))] for side in (refs, hyps))
    costs = [[Levenshtein.distance(ref, hyp, score_hint=100) for hyp in hyps] for ref in refs]
    cp = min(sum(costs[row][column] for row, column in enumerate(order)) for order in permutations(range(size)))
    return Levenshtein.distance(ref_joined, hyp_joined, score_hint=100), cp


def totals(reference, hypothesis, unit="char"):
    result = score(transcript(reference), transcript(hypothesis), Settings(unit=unit))
    return result.plain.errors, result.cp.errors


@pytest.fixture
def fast_path_at_any_size(monkeypatch):
    monkeypatch.setattr(speaker_mapping, "_SMALL_PROBLEM", 0)
    monkeypatch.setattr(codebook, "_SHORT", 0)
    monkeypatch.setattr(alignment, "_SHORTEST_DRAFTED", 0)
    for name, size in {"STEP": 5, "_WINDOW": 6, "_LONG_SEED": 3, "_SHORT_SEED": 2, "_SURE_RUN": 2}.items():
        monkeypatch.setattr(alignment, name, size)


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize("letters", ["가", "가나", "가나다라마바사아"])
def test_ties_empty_speakers_and_unequal_counts(fast_path_at_any_size, unit, letters):
    rng = random.Random(letters + unit)
    for _ in range(120):
        reference = random_turns(rng, letters, turns=20, speakers=5)
        similar = [
            (f"s{rng.randrange(3)}" if rng.random() < 0.2 else s, text[rng.randrange(2) :]) for s, text in reference
        ]
        hypothesis = rng.choice([similar, random_turns(rng, letters, turns=20, speakers=5)])
        assert totals(reference, hypothesis, unit) == brute_force(reference, hypothesis, unit)


def test_more_than_256_distinct_characters_with_passages_lost_and_moved():
    reference, heard = Language().meeting(20_000, 3)
    assert len(set("".join(text for _, text in reference))) > 256
    for hypothesis in (heard, heard[:100] + heard[220:], heard[300:] + heard[:300], heard[:200] * 2):
        assert totals(reference, hypothesis) == brute_force(reference, hypothesis)


def test_a_sketch_bridges_a_missing_passage():
    reference, heard = Language().meeting(20_000, 1)
    said, lacking = ("".join(tokens(turns, "char")[0]) for turns in (reference, heard[:100] + heard[300:]))
    sketch, distance = alignment.Aligner().approximate(said, lacking), Levenshtein.distance(said, lacking)
    assert sketch.end == (len(said), len(lacking))
    assert distance <= sketch.counts.errors < 1.02 * distance


def test_more_than_65536_distinct_words():
    rng = random.Random(4)
    reference = [(f"s{turn % 2}", " ".join(f"w{100 * turn + n}" for n in range(100))) for turn in range(700)]
    hypothesis = [
        (
            "t0" if rng.random() < 0.02 else f"t{speaker[1]}",
            " ".join(w if rng.random() > 0.01 else f"w{rng.randrange(90_000)}" for w in text.split()),
        )
        for speaker, text in reference
    ]
    assert totals(reference, hypothesis, "word") == brute_force(reference, hypothesis, "word")


def test_assignments_cost_what_scipys_do():
    rng = random.Random(7)
    for _ in range(400):
        refs, hyps = (["x" * rng.randrange(30) for _ in range(rng.randint(1, 18))] for _ in "rh")
        costs = [[rng.randint(abs(len(ref) - len(hyp)), max(len(ref), len(hyp))) for hyp in hyps] for ref in refs]
        net = np.array(costs) - np.add.outer(list(map(len, refs)), list(map(len, hyps)))
        rows, columns = zip(*solve_assignment(costs, refs, hyps), strict=True)
        assert len(set(rows)) == len(set(columns)) == min(len(refs), len(hyps))
        assert net[rows, columns].sum() == net[linear_sum_assignment(net)].sum()


def test_bounds_never_exceed_the_distance():
    rng = random.Random(5)
    for _ in range(50):
        refs, hyps = (["".join(rng.choices("ab\ud800\U0010ffff", k=rng.randrange(30))) for _ in range(3)] for _ in "rh")
        for ref, bounds in zip(refs, lower_bounds(refs, hyps).least, strict=True):
            assert all(bound <= Levenshtein.distance(ref, hyp) for hyp, bound in zip(hyps, bounds, strict=True))


def test_500_recordings_agree_with_meeteval_and_jiwer():
    jiwer, cp = oracle("jiwer"), oracle("meeteval.wer.wer.cp")
    rng = random.Random(6)
    for number in range(500):
        unit = ("char", "word")[number % 2]
        sides = [[("s0", "가"), *random_turns(rng, turns=12, speakers=5)] for _ in "rh"]
        result = score(*map(transcript, sides), Settings(unit=unit))
        joined, by_speaker = zip(*(tokens(turns, unit) for turns in sides), strict=True)
        plain = jiwer.process_words(*map(" ".join, joined))
        matched = cp.cp_word_error_rate(
            *({name: " ".join(speaker_texts) for name, speaker_texts in side.items()} for side in by_speaker)
        )
        assert result.plain.errors == plain.substitutions + plain.deletions + plain.insertions
        assert result.plain.length == plain.hits + plain.substitutions + plain.deletions
        assert (result.cp.errors, result.cp.length) == (matched.errors, matched.length)
