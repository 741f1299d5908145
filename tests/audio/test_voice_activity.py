import numpy as np
import pytest

from cpcer_desktop.audio.analysis import HeardChunk, RecordingAnalysis, SpeechClock
from cpcer_desktop.audio.voice_activity import CHUNK_SECONDS, analyze_sound
from tests.audio.speech import RATE, Sound, silence, voice

TIME = np.arange(20 * RATE) / RATE
_NOTES = 220 * 2 ** (np.random.default_rng(1).integers(0, 15, 100) / 12)[(TIME / 0.25).astype(int)]
_NOISE = np.random.default_rng(2).normal(0, 0.1, len(TIME))
NOT_SPEECH = {
    "silence": silence(20),
    "ringing": 0.1 * (np.sin(2 * np.pi * 440 * TIME) + np.sin(2 * np.pi * 480 * TIME)) * (TIME % 3 < 1),
    "busy tone": 0.1 * (np.sin(2 * np.pi * 480 * TIME) + np.sin(2 * np.pi * 620 * TIME)) * (TIME % 1 < 0.5),
    "melody": 0.1 * sum(np.sin(2 * np.pi * k * _NOTES * TIME) / k for k in (1, 2, 3)) * np.exp(-8 * (TIME % 0.25)),
    "noise": _NOISE,
    "bursts of noise": _NOISE * (TIME % 0.6 < 0.3),
}


def test_speech_is_found_with_its_syllables():
    analysis = analyze_sound(Sound(silence(2), voice(3), silence(1), voice(2), silence(28), voice(2), silence(1)))
    assert np.array(analysis.speech) == pytest.approx(np.array([(2, 5), (6, 8), (36, 38)]), abs=0.06)
    assert analysis.syllable_counts == pytest.approx((18, 12, 12), abs=1)
    assert analysis.cuts == ()


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_are_not_speech(name):
    analysis = analyze_sound(Sound(voice(3), silence(3), NOT_SPEECH[name], silence(3), voice(3)))
    assert np.array(analysis.speech) == pytest.approx(np.array([(0, 3), (29, 32)]), abs=0.3)


@pytest.mark.parametrize("seconds", [0, 0.001, 0.5])
def test_a_recording_may_be_very_short(seconds):
    analysis = analyze_sound(Sound(silence(seconds)))
    assert (analysis.speech, analysis.chunks) == ((), [(0, seconds)])


def test_chunks_fit_the_model_and_are_cut_in_pauses():
    analysis = analyze_sound(Sound(*[voice(4), silence(0.5)] * 16))
    audible, speech = SpeechClock(analysis.audible), SpeechClock(analysis.speech)
    assert len(analysis.chunks) == 3
    assert all(audible.between(*chunk) <= CHUNK_SECONDS + 0.01 for chunk in analysis.chunks)
    assert not any(speech.runs_within(cut - 0.05, cut + 0.05) for cut in analysis.cuts)


def test_hearing_starts_anywhere_and_skips_what_was_heard():
    analysis = RecordingAnalysis(100, cuts=(20, 40, 60, 80)).for_listener("base").with_chunks([HeardChunk(3)])
    assert analysis.unheard_chunks(45) == [2, 4, 0, 1]
    assert analysis.unheard_chunks(35, 65) == [1, 2]
    assert analysis.for_listener("base").heard_share == 0.2
    assert analysis.for_listener("small").heard == ()
