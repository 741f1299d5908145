"""The promise of a sample: a wrong result at most 5% of the time, whenever the inspector stops."""

import itertools
import random

import numpy as np
import pytest

from benchmarks.sampling import PATTERNS, WRONG_SPEAKERS, inspect, plant_errors, recorded_segments, text_segments
from cpcer_desktop.project.sample.confidence import Observation, Population, infer
from cpcer_desktop.project.sample.segments import FAST_SPEECH

LARGE = Population(4_000_000, 40)
CLEAN, LOST = Observation(0, 40, 40, 40), Observation(40, 40, 0, 40)


@pytest.fixture(scope="module")
def deliveries():
    generator = np.random.default_rng(1)
    return {"text": text_segments(generator, 100), "recordings": recorded_segments(generator, 100)}


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("kind", ["text", "recordings"])
def test_a_delivery_just_below_its_limit_rarely_passes(deliveries, kind, pattern):
    generator = np.random.default_rng(2)
    table = plant_errors(generator, deliveries[kind], pattern, 0.052)
    assert table[:, 0].sum() / table[:, 1].sum() > 0.05
    assert np.isfinite(inspect(generator, table, 0.05, 1000, 300).passed_after).mean() <= 0.05


@pytest.mark.parametrize("kind", ["text", "recordings"])
def test_the_promise_holds_for_wrong_speakers_that_miss_the_limit_when_counted_once(deliveries, kind):
    generator = np.random.default_rng(2)
    table = plant_errors(generator, deliveries[kind], WRONG_SPEAKERS, 0.104)
    assert np.minimum(table[:, 0], table[:, 1]).sum() / table[:, 1].sum() > 0.05
    assert np.isfinite(inspect(generator, table, 0.05, 1000, 300).passed_after).mean() <= 0.05


@pytest.mark.parametrize("pattern", ["even", "by file"])
def test_a_good_delivery_passes_within_130_segments_and_a_marginal_one_rarely_fails(deliveries, pattern):
    generator = np.random.default_rng(3)
    good, marginal = (plant_errors(generator, deliveries["text"], pattern, rate) for rate in (0.02, 0.049))
    assert np.median(inspect(generator, good, 0.05, 100, 200).passed_after) <= 130
    assert np.isfinite(inspect(generator, marginal, 0.05, 200, 200).failed_after).mean() <= 0.05


def test_the_interval_agrees_with_the_result_and_holds_the_estimate():
    generator, results = random.Random(4), set()
    odd = [LOST, Observation(0, 0, 0, 40), Observation(35, 0, 35, 35), Observation(300, 340, 40, 40)]
    for _ in range(80):
        most = generator.choice([0, 1, 2, 6])
        sample = [
            generator.choice(odd) if generator.random() < 0.02 else Observation(generator.randint(0, most), 40, 40, 40)
            for _ in range(generator.choice([0, 1, 5, 60, 200]))
        ]
        population = Population(sum(segment.size for segment in sample) + generator.choice([40, 400, 10**6]), 40)
        limit = generator.choice([0, 0.02, 0.05, 0.3, 1.0])
        result, (low, high), more = infer(sample, population, limit)
        assert result == ("pass" if high <= limit else "fail" if low > limit else "undecided")
        assert low <= sum(s.errors for s in sample) / max(sum(s.ref_length for s in sample), 1) <= high
        assert (more > 0) == (result == "undecided")
        results.add(result)
    assert len(results) == 3


def test_a_delivery_that_is_checked_whole_has_its_exact_result():
    sample = [Observation(2, 40, 40, 40)] * 3
    assert infer(sample, Population(120, 40), 0.05) == ("pass", (0.05, 0.05), 0)
    assert infer(sample, Population(120, 40), 0.0499).result == "fail"
    assert infer([Observation(90, 30, 100, 100)], Population(100, 40), 0.05) == ("fail", (3.0, 3.0), 0)
    assert infer([Observation(9, 0, 9, 32)], Population(32, 40), 0.05).result == "fail"


def test_one_lost_segment_of_nineteen_is_never_passed_over():
    for clean in range(19):
        assert infer([CLEAN] * clean, Population(19 * 40, 40), 0.05).result == "undecided"


def test_errors_beyond_what_the_whole_delivery_may_have_fail_it_at_once():
    assert infer([LOST, CLEAN], Population(400, 40), 0.05).result == "fail"
    assert infer([CLEAN, Observation(1, 40, 40, 40), CLEAN], LARGE, 0).result == "fail"


def test_slow_speech_that_was_delivered_does_not_vouch_for_fast_speech_that_was_lost():
    slow = [Observation(0, 30, 30, 40)] * 110
    assert infer(slow, LARGE, 0.05).result == "pass"
    assert infer(slow, LARGE._replace(headroom=FAST_SPEECH), 0.05).result == "undecided"


def test_silence_is_no_evidence():
    assert infer([Observation(0, 0, 0, 40)] * 500, LARGE, 0.05).result == "undecided"


def test_a_long_omission_counts_in_full():
    assert infer([CLEAN] * 100, LARGE, 0.05).result == "pass"
    assert infer([CLEAN] * 100 + [Observation(400, 440, 40, 40)], LARGE, 0.05).result != "pass"


def test_more_is_the_number_of_like_segments_that_decide():
    pattern = [Observation(1, 40, 40, 40), CLEAN]
    more = infer(pattern * 10, LARGE, 0.05).more
    longer = list(itertools.islice(itertools.cycle(pattern), 20 + more))
    assert [infer(sample, LARGE, 0.05).result for sample in (longer[:-1], longer)] == ["undecided", "pass"]
