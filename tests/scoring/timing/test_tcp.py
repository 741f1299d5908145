import random
from itertools import permutations

import pytest
from rapidfuzz.distance import Levenshtein

from cpcer_desktop import Settings, Transcript, Utterance, score
from cpcer_desktop.scoring import timed_metrics
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.timing import score_timing
from cpcer_desktop.scoring.tokens import Respelling, TokenizedTranscript
from tests.scoring.timing.recordings import conversation, random_rows, side, timing


def test_the_right_text_at_the_wrong_time_is_deleted_and_inserted():
    reference, hypothesis = [("A", 0, 3, "가나다")], [("x", 60, 63, "가나다")]
    assert timing(reference, hypothesis).tcp == Counts(3, deletions=3, insertions=3)
    assert timing(reference, hypothesis, collar=60).tcp == Counts(3)


def test_each_kind_of_error_is_counted():
    tcp = timing([("A", 0, 6, "가나다라마바")], [("x", 0, 6, "가너다마바사")]).tcp
    assert tcp == Counts(6, substitutions=1, deletions=1, insertions=1)


def test_a_tie_goes_to_the_alignment_with_more_correct_tokens():
    assert timing([("A", 0, 2, "가나")], [("x", 0, 2, "나가")]).tcp == Counts(2, deletions=1, insertions=1)


@pytest.mark.parametrize(
    ("middle", "collar", "errors"),
    [(5, 5, 2), (5.01, 5, 0), (16.99, 5, 0), (17, 5, 2), (10, 0, 2), (11, 0, 0), (12, 0, 2)],
)
def test_touching_the_collar_is_not_enough(middle, collar, errors):
    assert timing([("A", 10, 12, "가")], [("x", middle, middle, "가")], collar).tcp.errors == errors


@pytest.mark.parametrize(("collar", "errors"), [(0, 2), (0.1, 0)])
def test_a_reference_of_no_length_needs_a_collar(collar, errors):
    rows = [("A", 1, 1, "가")]
    assert timing(rows, rows, collar).tcp.errors == errors


@pytest.mark.parametrize(("middle", "expected"), [(2.9, Counts(2, 1, 1)), (3.1, Counts(2, 0, 1))])
def test_words_share_the_time_by_their_length(middle, expected):
    assert timing([("A", 0, 4, "가나다 라")], [("x", middle, middle, "라")], 0, unit="word").tcp == expected


def test_times_decide_the_matching_of_speakers_who_say_the_same():
    reference = [("A", 0, 1, "네"), ("B", 30, 31, "네")]
    hypothesis = [("x", 0, 1, ""), ("y", 0, 1, "네"), ("x", 30, 31, "네")]
    assert timing(reference, hypothesis).tcp == Counts(2)


def test_a_speaker_without_a_partner_is_all_errors():
    one, two = [("A", 0, 3, "가나다")], [("x", 0, 3, "가나다"), ("y", 3, 5, "라마")]
    assert timing(one, two).tcp == Counts(3, insertions=2)
    assert timing(two, one).tcp == Counts(5, deletions=2)


def test_empty_sides():
    rows = [("A", 0, 3, "가나다")]
    assert timing(rows, []).tcp == Counts(3, deletions=3)
    assert timing([], rows).tcp == Counts(insertions=3)
    assert timing([("A", 0, 1, "...")], []).tcp == Counts()


def test_a_speaker_who_overlaps_themself_keeps_the_order_of_utterances():
    reference = [("A", 0, 100, "가나"), ("A", 10, 11, "다")]
    assert timing(reference, reference).tcp == Counts(3)
    in_order_of_time = [("x", 0, 1, "가"), ("x", 10, 11, "다"), ("x", 99, 100, "나")]
    assert timing(reference, in_order_of_time).tcp == Counts(3, deletions=1, insertions=1)


def test_spaces_count_as_in_cp():
    rows = [("A", 0, 3, "가 나"), ("B", 3, 4, "다"), ("A", 4, 5, ""), ("A", 50, 51, "라")]
    cp_length = sum(map(len, side(rows, normalization="none").by_speaker.values()))
    assert timing(rows, rows, normalization="none").tcp == Counts(cp_length) == Counts(6)


def test_utterances_are_put_in_order_of_start_with_their_respellings():
    written = side([("x", 2, 3, "2"), ("x", 0, 1, "하나")])
    respelled = TokenizedTranscript(written.utterances, written.normalizer, {0: [Respelling(0, 1, "둘")]})
    assert score_timing(side([("A", 0, 3, "하나 둘")]), respelled, 5).tcp == Counts(3)


def test_a_collar_longer_than_the_recording_gives_the_cp_total():
    reference, hypothesis = (side(sorted(rows, key=lambda row: row[1])) for rows in conversation(random.Random(1), 200))
    references, hypotheses = ([s.tokens for s in t.by_speaker.values()] for t in (reference, hypothesis))
    references += [""] * (len(hypotheses) - len(references))
    cp = min(sum(map(Levenshtein.distance, references, order)) for order in permutations(hypotheses))
    assert score_timing(reference, hypothesis, 1e9).tcp.errors == cp


@pytest.mark.parametrize("is_by_name, errors, confusion", [(False, 0, 0), (True, 6, 6)])
def test_swapped_names_count_in_the_timed_metrics_only_by_name(is_by_name, errors, confusion):
    def call(*names):
        turns = zip(names, ("가나다", "라마바", "사아자"), (0, 3, 6), strict=True)
        return Transcript(tuple(Utterance(text, name, start, start + 3) for name, text, start in turns))

    settings = Settings(timed=True, speakers_by_name=is_by_name)
    result = score(call("상담사", "고객", "팀장"), call("고객", "상담사", "화자3"), settings)
    assert (result.cp.errors, result.timing.tcp.errors, result.timing.der.confusion) == (errors, errors, confusion)


def test_by_name_a_long_collar_gives_the_cp_total():
    rng, settings = random.Random(3), Settings(timed=True, collar=1000, speakers_by_name=True)
    for _ in range(60):
        result = score(*(Transcript(tuple(side(random_rows(rng, 0.5)).utterances)) for _ in range(2)), settings)
        assert result.timing.tcp.errors == result.cp.errors


@pytest.mark.parametrize("tuning", [{"_BLOCK_CELLS": 0, "_FEWEST_BLOCK_ROWS": 2}, {"_WIDE_REACH": 0}], ids=str)
def test_tuning_changes_no_total(tuning, monkeypatch):
    rng = random.Random(2)
    cases = [(random_rows(rng, 0.5), random_rows(rng, 0.5), collar) for collar in [0, 1, 5, 20] * 25]
    expected = [timing(*case).tcp.errors for case in cases]
    for name, value in tuning.items():
        monkeypatch.setattr(timed_metrics, name, value)
    assert [timing(*case).tcp.errors for case in cases] == expected


@pytest.mark.parametrize(
    ("options", "written", "said"),
    [
        ({"numbers": True}, "7777", "칠천칠백칠십칠"),
        ({"equivalents": (("UN", "국제연합본부앞"),)}, "UN", "국제연합본부앞"),
    ],
)
@pytest.mark.parametrize("markup", ["keep", "written"])
def test_forgiven_notation_never_raises_the_errors(options, written, said, markup):
    reference = Transcript((Utterance(f"{written} 가나다라마바사", "A", 0, 7 + len(written)),))
    heard = Utterance(said, "x", 0, len(written)), Utterance("가나다라마바사", "x", len(written), 7 + len(written))
    strict, forgiving = (
        score(reference, Transcript(heard), Settings(timed=True, collar=0, markup=markup, **each_options))
        for each_options in ({}, options)
    )
    assert forgiving.cp.errors == 0
    assert 0 < forgiving.tcp.errors <= strict.tcp.errors == 7
