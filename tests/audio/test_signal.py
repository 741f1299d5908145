import numpy as np
import pytest

from benchmarks.pitch_recordings import sweep, times_in
from cpcer_desktop.audio.player import SPEEDS
from cpcer_desktop.audio.protocol import OutputSettings
from cpcer_desktop.audio.samples import SAMPLE_RATE, STEP_SECONDS, SampleStore, TimeStretcher


def tone(hertz, seconds, rate=SAMPLE_RATE):
    return (0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def kept(*channels):
    samples, sound = SampleStore(), np.array(channels, np.float32)
    for second in range(sound.shape[1] // SAMPLE_RATE):
        samples.put(second, sound[:, second * SAMPLE_RATE : (second + 1) * SAMPLE_RATE])
    samples.length = sound.shape[1]
    return samples


def decibels_above_noise(sound, original):
    return 10 * np.log10(np.square(original).sum() / (np.square(sound - original).sum() + 1e-20))


@pytest.mark.parametrize("level", [1, 0.001])
def test_loud_and_quiet_sound_are_kept_equally_well(level):
    original = level * np.random.default_rng(0).normal(0, 0.2, 2 * SAMPLE_RATE)
    assert decibels_above_noise(kept(original).read(100, 20_000)[1], original[100:20_000]) > 40


def test_silence_lies_around_the_recording_and_nothing_is_made_up_inside_it():
    samples = kept(np.full(SAMPLE_RATE, 0.5))
    assert samples.read(-2, 2)[0] == pytest.approx([0, 0, 0.5, 0.5])
    assert samples.read(SAMPLE_RATE - 2, SAMPLE_RATE + 2)[0] == pytest.approx([0.5, 0.5, 0, 0])
    samples.length = None
    assert samples.read(SAMPLE_RATE - 2, SAMPLE_RATE + 2) is None


def test_two_equal_channels_are_one():
    assert not kept(sweep(1), sweep(1)).has_two_channels
    assert kept(sweep(1), sweep(1, lead=3)).has_two_channels


def play(samples, start, steps, speed=1.0, channel="both", rate=SAMPLE_RATE):
    stretcher = TimeStretcher(samples, start, rate)
    return np.concatenate(
        [stretcher.step(OutputSettings(speed, channel)) for _ in range(steps)], axis=1
    ), stretcher.position


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_000])
def test_normal_speed_gives_the_recording_itself_at_the_rate_of_the_device(rate):
    sound, _ = play(kept(tone(1000, 3)), 1, 50, rate=rate)
    assert decibels_above_noise(sound[0, rate // 10 :], tone(1000, 1, rate)[rate // 10 :]) > 40


@pytest.mark.parametrize("speed", SPEEDS)
def test_another_speed_keeps_the_pitch_and_the_place(speed):
    sound, position = play(kept(sweep(8)), 2, 100, speed)
    assert position == pytest.approx(2 + 100 * STEP_SECONDS * speed)
    assert times_in(sound[0])[[0, -1]] == pytest.approx([2, position - 0.08 * speed], abs=0.05)


@pytest.mark.parametrize("speed", SPEEDS)
def test_a_low_voice_does_not_flutter(speed):
    sound, _ = play(kept(tone(83, 6)), 1, 100, speed)
    assert np.abs(sound[0, 800:]).reshape(-1, 200).max(axis=1).min() > 0.48
