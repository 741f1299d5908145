"""Ranking engines, by recording and by sentence."""

import pytest

from cpcer_desktop import Settings
from cpcer_desktop.project.ranking import Disagreement, ResamplingUnit, rank_engines
from cpcer_desktop.project.rules import Rules
from tests.project.helpers import pair_of, scored

SENTENCE = "가나다라마바사아자차"


def ranking(tmp_path, **engines):
    """Each engine is its errors in each sentence; the reference has as many as the first."""

    def listed(errors):
        return "".join(
            f"utt_{n:03} {'하' * engine_errors}{SENTENCE[engine_errors:]}\n" for n, engine_errors in enumerate(errors)
        )

    reference = tmp_path / "ref.txt"
    reference.write_text(listed([0] * len(next(iter(engines.values())))), encoding="utf-8")
    rules = Rules(Settings(by_utterance=True))
    return rank_engines(
        {name: scored(pair_of(reference, listed(engine_errors), rules)) for name, engine_errors in engines.items()}
    )


def test_sentences_are_what_is_resampled(tmp_path):
    result = ranking(tmp_path, worse=[1] * 7 + [0] * 13, better=[0] * 20)
    assert (result.recordings, len(result.units), result.by_utterance, result.has_too_few) == (1, 20, True, False)
    [difference] = result.differences
    assert (difference.a, difference.p_value, difference.is_clear) == ("better", 2 / 2**7, True)
    assert difference.interval[0] < difference.difference == -0.035 < difference.interval[1] < 0


def test_more_engines_need_more_evidence(tmp_path):
    two = {"a": [0] * 6, "b": [1] * 6}
    assert ranking(tmp_path, **two).differences[0].is_clear
    differences = ranking(tmp_path, **two, c=[2] * 6).differences
    assert [difference.p_value for difference in differences] == pytest.approx([3 * 2 / 64] * 3)
    assert not any(difference.is_clear for difference in differences)


def test_the_largest_disagreements_come_first_with_sentences_that_one_engine_added(tmp_path):
    result = ranking(tmp_path, a=[3, 1, 0], b=[0, 1, 2, 0])
    assert result.disagreements("a", "b") == [
        Disagreement(ResamplingUnit(0, "utt_003"), 0, 0, 10),
        Disagreement(ResamplingUnit(0, "utt_000"), 10, 3, 0),
        Disagreement(ResamplingUnit(0, "utt_002"), 10, 0, 2),
    ]
    assert [disagreement.unit.sentence for disagreement in result.disagreements("b", "a", 1)] == ["utt_003"]
