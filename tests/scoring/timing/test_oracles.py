"""Seeded random recordings, scored here and by the libraries that define the metrics."""

import random

import pytest

from tests.helpers import oracle
from tests.scoring.timing.recordings import conversation, random_rows, side, timing

STEPS = [1, 0.5, 0.1, 0.001]
SETTINGS = [{"unit": "char"}, {"unit": "word"}, {"unit": "char", "normalization": "none"}]


def segments(rows, settings):
    """The same tokens as SegLST words. A space that counts, also the one between utterances, is written `_`."""
    tokenized = side(sorted(rows, key=lambda row: row[1]), **settings)
    spoken = list(zip(tokenized.utterances, tokenized.lines, strict=True))
    for index, (utterance, line) in enumerate(spoken):
        tokens = [token.replace(" ", "_") for token in tokenized.normalizer.tokens(line)]
        speaks_again = any(later and u.speaker == utterance.speaker for u, later in spoken[index + 1 :])
        if tokens and speaks_again and tokenized.normalizer.counts_spaces:
            tokens.append("_")
        times = {"start_time": float(utterance.start), "end_time": float(utterance.end)}
        yield {"speaker": utterance.speaker, "words": " ".join(tokens), **times}


def assert_tcp_agrees(reference, hypothesis, collar, settings):
    meeteval = oracle("meeteval")
    sides = (meeteval.io.SegLST(list(segments(rows, settings))) for rows in (reference, hypothesis))
    expected = meeteval.wer.wer.time_constrained.tcp_word_error_rate(*sides, collar=collar)
    tcp = timing(reference, hypothesis, collar, **settings).tcp
    assert (tcp.errors, tcp.length) == (expected.errors, expected.length), (reference, hypothesis, collar)


def assert_der_agrees(reference, hypothesis):
    core = oracle("pyannote.core")
    diarization = oracle("pyannote.metrics.diarization")
    annotations = core.Annotation(), core.Annotation()
    for annotation, rows in zip(annotations, (reference, hypothesis), strict=True):
        for track, (speaker, start, end, _) in enumerate(rows):
            annotation[core.Segment(start, end), track] = speaker
    everything = core.Timeline([core.Segment(0, 1e6)])
    expected = diarization.DiarizationErrorRate()(*annotations, uem=everything, detailed=True)
    der = timing(reference, hypothesis).der
    assert (der.missed, der.false_alarm, der.confusion, der.total) == pytest.approx(
        [expected[name] for name in ("missed detection", "false alarm", "confusion", "total")], abs=1e-9
    ), (reference, hypothesis)


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("step", STEPS)
def test_tcp_equals_meeteval_on_crowded_recordings(step, settings):
    rng = random.Random(f"{step} {settings}")
    for collar in [0, 0.1, 0.5, 1, 5, 100] * 5:
        assert_tcp_agrees(random_rows(rng, step), random_rows(rng, step), collar, settings)


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("collar", [0, 5, 200, 10_000])
def test_tcp_equals_meeteval_on_a_conversation(collar, settings):
    assert_tcp_agrees(*conversation(random.Random(collar), turns=150), collar, settings)


@pytest.mark.parametrize("step", STEPS)
def test_der_equals_pyannote_on_crowded_recordings(step):
    rng = random.Random(step)
    for _ in range(40):
        assert_der_agrees(random_rows(rng, step), random_rows(rng, step))


@pytest.mark.parametrize("seed", range(3))
def test_der_equals_pyannote_on_a_conversation(seed):
    assert_der_agrees(*conversation(random.Random(seed), turns=80))
