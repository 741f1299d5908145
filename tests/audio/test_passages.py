from dataclasses import replace

import pytest

from cpcer_desktop.audio.analysis import HeardChunk, HeardWord, RecordingAnalysis
from cpcer_desktop.audio.passages import Passages
from cpcer_desktop.audio.suspects import find_suspects
from cpcer_desktop.audio.word_times import WordAlignment
from cpcer_desktop.scoring.transcript import Transcript, Utterance
from tests.audio.speech import Talk, untimed

TALK, OTHER = Talk(), Talk(seed=2)
WORDS = TALK.words


def passages(words, analysis):
    return Passages(WordAlignment(untimed(words), analysis))


def suspects(words, analysis):
    alignment = WordAlignment(untimed(words), analysis)
    return find_suspects(alignment, Passages(alignment))


@pytest.mark.parametrize("analysis", [TALK.quick, TALK.analysis(), TALK.analysis([2, 5])])
def test_a_complete_transcript_has_nothing_to_report(analysis):
    found = passages(WORDS, analysis)
    assert (found.missing_speech, found.unspoken_text, suspects(WORDS, analysis)) == ([], [], [])


@pytest.mark.parametrize(("first", "stop"), [(0, 30), (100, 130), (len(WORDS) - 30, len(WORDS))])
def test_the_model_finds_an_omission(first, stop):
    found = passages(WORDS[:first] + WORDS[stop:], TALK.analysis())
    (missing,) = found.missing_speech
    assert (missing.start, missing.end) == pytest.approx((TALK.starts[first], TALK.heard[stop - 1].end))
    assert (missing.before_word, found.unspoken_text) == (first, [])


def test_a_transcript_that_stops_early_is_found_without_a_model():
    third = len(WORDS) // 3
    (missing,) = passages(WORDS[:third], TALK.quick).missing_speech
    assert (missing.start, missing.end) == pytest.approx((TALK.starts[third], TALK.heard[-1].end), abs=3)
    assert missing.before_word == third


@pytest.mark.parametrize("has_ends", [True, False])
def test_speech_between_given_times_is_found_without_a_model(has_ends):
    utterances = [
        Utterance(" ".join(WORDS[first : first + 5]), start=TALK.starts[first], end=last.end if has_ends else None)
        for first, last in zip(range(0, len(WORDS), 5), TALK.heard[4::5], strict=False)
    ]
    (missing,) = Passages(WordAlignment(Transcript((*utterances[:10], *utterances[16:])), TALK.quick)).missing_speech
    assert (missing.start, missing.end) == pytest.approx((TALK.starts[50], TALK.heard[79].end), abs=1)


def test_words_that_the_model_imagines_in_music_are_not_missing_speech():
    end = TALK.quick.duration
    lyrics = tuple(
        HeardWord(word, end + 1 + number, end + 2 + number, 0.1) for number, word in enumerate(OTHER.words[:20])
    )
    analysis = replace(TALK.analysis(), duration=end + 25, cuts=(*TALK.quick.cuts, end))
    assert passages(WORDS, analysis.with_chunks([HeardChunk(len(analysis.cuts), lyrics)])).missing_speech == []


def test_a_passage_that_was_not_spoken_is_found():
    found = passages(WORDS[:100] + OTHER.words[:25] + WORDS[100:], TALK.analysis())
    assert (found.unspoken_text, found.missing_speech) == ([(range(100, 125), False)], [])


def test_speech_that_the_model_skipped_is_no_finding():
    analysis = TALK.analysis().with_chunks([HeardChunk(3)])
    found = passages(WORDS, analysis)
    assert (found.unspoken_text, found.missing_speech) == ([], [])


@pytest.mark.parametrize("analysis", [OTHER.analysis(), RecordingAnalysis(200)])
def test_another_recording_is_one_finding(analysis):
    assert passages(WORDS, analysis).unspoken_text == [(range(len(WORDS)), True)]
    assert suspects(WORDS, analysis) == []


def test_mistyped_and_dropped_words_are_suspects_with_what_was_heard():
    typed = [*WORDS[:50], WORDS[50][:-1] + "를", *WORDS[51:]]
    found = suspects(typed[:120] + typed[122:], TALK.analysis(typed=typed))
    assert sorted((suspect.word, suspect.is_dropped, suspect.heard) for suspect in found) == [
        (50, False, WORDS[50]),
        (120, True, " ".join(WORDS[120:122])),
    ]


def test_a_doubt_goes_when_its_word_is_corrected():
    typed = [*WORDS[:50], WORDS[50][:-1] + "를", *WORDS[51:]]
    assert suspects(WORDS, TALK.analysis(typed=typed)) == []
    assert suspects([*WORDS[:50], WORDS[50][:-1] + "는", *WORDS[51:]], TALK.analysis(typed=typed)) == []
