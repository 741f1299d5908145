"""Choosing between the halves of a dual mark never costs time-constrained errors."""

import random

import pytest

from cpcer_desktop import Settings, Transcript, Utterance, score

DUALS = [("3500", "삼천오백"), ("2025년", "이천이십오 년"), ("70%", "칠십 퍼센트"), ("KT", "케이티")]


@pytest.mark.parametrize("options", [{}, {"numbers": True}, {"unit": "word", "ignore_spacing": True}])
def test_either_has_no_more_timed_errors_than_a_fixed_half(options):
    rng = random.Random(4)
    for _ in range(25):
        words = rng.choices([*DUALS, "예산은", "확정입니다", "네"], k=5)
        reference = " ".join(word if isinstance(word, str) else "({})/({})".format(*word) for word in words)
        hypothesis = [
            Utterance(word if isinstance(word, str) else rng.choice(word), "A", 4 * at, 4 * at + 4)
            for at, word in enumerate(words)
        ]
        sides = Transcript((Utterance(reference, "A", 0, 20),)), Transcript(tuple(hypothesis))
        either, written, spoken = (
            score(*sides, Settings(timed=True, collar=0.5, markup=markup, **options)).tcp.errors
            for markup in ("either", "written", "spoken")
        )
        assert either <= min(written, spoken)
