import json
import re

import pytest

from cpcer_desktop import Settings, Transcript, Utterance, score
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.review.timeline import SyncPoint, TokenClock, sync_point_at
from cpcer_desktop.scoring.transcript import WordTime

LETTERS = "".join(chr(0xAC00 + 28 * number) for number in range(100))
HUNDRED = " ".join(LETTERS[at : at + 2] for at in range(0, 100, 2))


def with_word_times(text, first=10.0):
    """A word every second, each half a second long."""
    words = [WordTime(word.start(), first + n, first + n + 0.5) for n, word in enumerate(re.finditer(r"\S+", text))]
    return Transcript((Utterance(text, start=first, word_times=tuple(words)),))


def spans(reference, hypothesis, **settings):
    return [(e.start, e.end, e.time_basis) for e in list_errors(score(reference, hypothesis, Settings(**settings)))]


@pytest.mark.parametrize("settings", [{}, {"unit": "word"}, {"normalization": "none"}])
def test_word_times_come_first_from_either_side(settings):
    timed, typed = with_word_times("올해 예상은 이미 확정 맞습니다"), "[00:00:02] 올해 예산은 이미 다 확정 맞습니다"
    expected = [(11, 11.5, "word"), (12.5, 13, "word")]
    assert spans(typed, timed, **settings) == spans(timed, typed, **settings) == expected


def test_a_word_without_a_time_lies_between_its_neighbours():
    words = [{"word": "모두", "start": 11, "end": 12}, {"word": "3,500"}, {"word": "입니다", "start": 16, "end": 17}]
    timed = json.dumps({"segments": [{"start": 10, "end": 20, "text": "모두 3,500 입니다", "words": words}]})
    assert spans("모두 3,600 입니다", timed) == [(12, 16, "word")]


def test_a_cue_places_an_error_better_than_a_long_turn_does():
    cues = [Utterance(HUNDRED[at : at + 30], start=at * 2, end=at * 2 + 10) for at in range(0, 150, 30)]
    reference = Transcript((Utterance(HUNDRED.replace(LETTERS[80], "뷁"), start=0, end=500),))
    assert spans(reference, Transcript(tuple(cues))) == [(240, 241, "utterance")]


def test_missing_words_at_the_ends_lie_beside_their_one_neighbour():
    assert spans("그럼 올해 예산 네", with_word_times("올해 예산")) == [(9.6, 10, "word"), (11.5, 11.7, "word")]


@pytest.mark.parametrize("unit", ["char", "word"])
def test_an_utterance_is_divided_by_length(unit):
    timed = Transcript((Utterance("가나 다라마바 사자 차카", start=10, end=20),))
    assert spans("가나 다라마바 사허 차카", timed, unit=unit) == [(16, 18, "utterance")]


@pytest.mark.parametrize(("following", "expected"), [("00:00:11", (10.6, 10.8)), ("00:05:00", (11.2, 11.6))])
def test_a_missing_end_is_the_next_start_or_an_ordinary_pace(following, expected):
    reference = f"[00:00:10] A: 가나 다라마바 사자 차카\n[{following}] A: 끝"
    assert spans(reference, "가나 다라마바 사허 차카 끝") == [(*expected, "utterance")]


def test_an_offset_moves_every_time():
    result = score("올해 예산은 이미", with_word_times("올해 예상은 이미", first=36_000))
    clock = TokenClock(result, offset=-35_990)
    assert clock.span_of(list_errors(result)[0]) == (11, 11.5, "word")
    assert (clock.time_at((5, 5)), clock.last_time, clock.has_times) == (12, 12, True)
    assert [clock.point_at(seconds) for seconds in (0, 11.2, 99)] == [(0, 0), (2, 2), (5, 5)]


def test_without_times_the_place_is_estimated():
    result = score(HUNDRED, HUNDRED.replace(LETTERS[50], "힣"))
    (error,) = list_errors(result)
    assert (error.start, error.end, error.time_basis) == (None, None, None)
    assert TokenClock(result, duration=200).span_of(error) == (100, 104, "estimate")
    assert TokenClock(result).span_of(error)[0] == pytest.approx(10)
    assert TokenClock(result, offset=100, duration=200).span_of(error)[0] == 150
    assert not TokenClock(result).has_times


def test_estimates_run_between_the_marks_and_a_later_mark_overrules():
    result = score(HUNDRED, HUNDRED)
    marks = [sync_point_at(result, (20, 20), 100), sync_point_at(result, (60, 60), 120)]
    clock = TokenClock(result, marks, duration=200)
    assert [clock.time_at((at, at)) for at in (10, 20, 40, 80)] == [50, 100, 110, 160]
    assert clock.point_at(110.2) == (40, 40)
    corrected = TokenClock(result, [*marks, sync_point_at(result, (40, 40), 80)], duration=200)
    assert [corrected.time_at((at, at)) for at in (20, 40, 60)] == [40, 80, 120]


def test_a_mark_survives_saving_and_edits():
    mark = SyncPoint(*json.loads(json.dumps(sync_point_at(score(HUNDRED, HUNDRED), (20, 20), 100))))
    edited = "앞에 더한 말 " + HUNDRED.replace(LETTERS[19], "힣")
    assert TokenClock(score(edited, edited), [mark], duration=200).time_at((25, 25)) == 100


def test_an_untimed_utterance_lies_between_the_timed_ones():
    turns = Utterance("가나 다라", start=0, end=2), Utterance("마바 사자"), Utterance("차카 타파", start=50, end=52)
    result = score(Transcript(turns), "가나 다라 마바 사허 차카 타파")
    start, end, basis = TokenClock(result).span_of(list_errors(result)[0])
    assert (2 < start < end <= 50, basis) == (True, "estimate")


def test_nothing_to_time():
    clock = TokenClock(score("", ""), duration=10)
    assert (clock.time_at((0, 0)), clock.point_at(5), clock.last_time) == (0, (0, 0), None)


@pytest.mark.parametrize("unit", ["char", "word"])
def test_errors_of_a_real_call_start_on_their_word(real_data, unit):
    """The call has no word times, so each word gets a time of its own, in the shape that Whisper writes."""
    folder, said, segments = real_data / "earnings21", [], []
    for turn in json.loads((folder / "4386541.hyp.json").read_text(encoding="utf-8"))["utterances"]:
        words = [{"word": f" {w}", "start": n, "end": n + 0.5} for n, w in enumerate(turn["text"].split(), len(said))]
        segments.append({"start": len(said), "end": len(said) + len(words), "text": turn["text"], "words": words})
        said += turn["text"].split()
    reference = (folder / "4386541.ref.txt").read_text(encoding="utf-8")
    errors = list_errors(score(reference, json.dumps({"segments": segments}), Settings(unit=unit)))
    assert len(errors) > 200
    for error in errors:
        if error.hypothesis:
            assert said[round(error.start) : round(error.end + 0.5)] == error.hypothesis.split()
        else:
            assert (error.start % 1, error.end - error.start) == (0.5, 0.5)


def test_an_untimed_excerpt_is_estimated_at_its_place_in_the_whole():
    words = HUNDRED.split()
    reference = " ".join(words[10:20]) + "\n(중략)\n" + " ".join(words[35:45])
    result = score(reference, HUNDRED.replace(LETTERS[38], "힣").replace(LETTERS[80], "힣"), Settings(excerpt=True))
    clock = TokenClock(result, duration=200)
    assert [clock.span_of(error) for error in list_errors(result)] == [(76, 80, "estimate"), (160, 164, "estimate")]
    assert TokenClock(result).time_at((0, 0)) == pytest.approx(4)
