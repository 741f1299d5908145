from cpcer_desktop.scoring.result import DiarizationErrors, DiarizationSegment
from tests.scoring.timing import recordings


def timing(reference, hypothesis, collar=5.0):
    """Of rows without text, which DER never reads."""
    return recordings.timing([(*row, "") for row in reference], [(*row, "") for row in hypothesis], collar)


def test_each_kind_of_error_is_measured_and_located():
    result = timing([("A", 0, 10), ("B", 10, 20)], [("y", 1, 13), ("x", 13, 22)])
    assert result.der == DiarizationErrors(missed=1, false_alarm=2, confusion=3, total=20)
    assert result.der.rate == 0.3
    assert result.errors == (("missed", 0, 1), ("confusion", 10, 13), ("false_alarm", 20, 22))
    assert result.speakers == (("A", "y"), ("B", "x"))


def test_the_collar_has_no_effect():
    sides = [("A", 0, 10)], [("x", 1, 10)]
    assert timing(*sides, collar=0).der == timing(*sides, collar=5).der == DiarizationErrors(missed=1, total=10)


def test_overlapping_speech_counts_for_each_speaker():
    assert timing([("A", 0, 10), ("B", 6, 10)], [("x", 0, 10)]).der == DiarizationErrors(missed=4, total=14)


def test_a_repeated_or_self_overlapping_utterance_counts_again():
    assert timing([("A", 0, 4), ("A", 0, 4), ("A", 3, 4)], [("x", 0, 4)]).der == DiarizationErrors(missed=5, total=9)


def test_the_mapping_is_the_best_overall_and_not_the_greedy_one():
    result = timing([("A", 0, 9), ("B", 9, 13)], [("x", 0, 5), ("y", 5, 9), ("x", 9, 13)])
    assert result.speakers == (("A", "y"), ("B", "x"))
    assert result.der.confusion == 5


def test_speakers_who_never_coincide_are_not_mapped():
    assert timing([("A", 0, 1)], [("x", 1, 2)]).speakers == ()


def test_unlabelled_speech_is_one_unnamed_speaker():
    assert timing([("A", 0, 1)], [(None, 0, 1)]).speakers == (("A", ""),)


def test_an_utterance_of_no_length_is_ignored():
    result = timing([("A", 0, 1), ("B", 0.5, 0.5)], [("x", 0, 1), ("y", 7, 7)])
    assert (result.der, result.errors) == (DiarizationErrors(total=1), ())


def test_stretches_join_across_utterances_but_not_across_silence():
    errors = timing([("A", 0, 2), ("B", 1, 3), ("A", 3, 4), ("A", 5, 6)], []).errors
    assert errors == (DiarizationSegment("missed", 0, 4), DiarizationSegment("missed", 5, 6))


def test_rounding_noise_neither_makes_nor_breaks_a_stretch():
    assert timing([("A", 0, 0.3)], [("x", 0, 0.1 + 0.2)]).errors == ()
    assert timing([("A", 0, 0.3), ("A", 0.1 + 0.2, 1)], []).errors == (DiarizationSegment("missed", 0, 1),)


def test_a_reference_without_speech_has_no_rate():
    der = timing([], [("x", 0, 2)]).der
    assert (der, der.rate) == (DiarizationErrors(false_alarm=2), None)
    assert timing([], []).der == DiarizationErrors()


def test_totals_add_seconds():
    parts = [DiarizationErrors(1, 2, 3, 10), DiarizationErrors(4, 5, 6, 90)]
    assert sum(parts, DiarizationErrors()) == DiarizationErrors(5, 7, 9, 100)
