"""Find the speech in a recording without a model, and cut the recording into chunks for the model.

A frame is audible when it rises above the noise floor. The fine structure of the spectrum then tells speech from the
rest. The harmonics of a voice glide, so they resemble those of a moment ago only in part. Music and tones hold their
pitch, and noise has no harmonics at all.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from cpcer_desktop.audio.analysis import RecordingAnalysis, TimeSpan

SAMPLE_RATE = 16_000
CHUNK_SECONDS = 29.5
"""The most audible sound in one chunk. Whisper takes 30 seconds."""

Samples = NDArray[np.float32]
_Mask = NDArray[np.bool_]

_FRAMES_PER_SECOND = 50
_HOP = SAMPLE_RATE // _FRAMES_PER_SECOND
_WINDOW = np.hanning(1024).astype(np.float32)
_BLOCK_SECONDS = 30
_VOICE_BINS = slice(10, 150)  # 150 to 2,300 Hz: the harmonics that a telephone keeps.
_LAGS = (2, 4)
_SILENT_LEVEL = -35.0  # About one step of 16-bit sound.
_ABOVE_FLOOR = 3.0
_BELOW_PEAK = 24.0
# The more a sound's level swings, in decibels, the steadier its pitch must be to count as music.
_MODULATIONS = (1.2, 1.8, 4.0, 5.0)
_MUSIC_STEADINESS = (0.4, 0.55, 0.55, 0.63)
_NOISE_STEADINESS = 0.06
_SYLLABLE_PROMINENCE = 1.5
_SHORTEST_PAUSE = 0.2
_SHORTEST_SPEECH = 0.12
_AUDIBLE_MARGIN = 0.2
_CUT_SEARCH_SECONDS = 6


class SampleSource(Protocol):
    """A decoded recording."""

    @property
    def duration(self) -> float: ...

    def read(self, start: float, end: float, /) -> Samples:
        """Return the mono samples between two times, at 16 kHz."""


def analyze_sound(sound: SampleSource) -> RecordingAnalysis:
    """Return the quick analysis of a recording: its speech and its chunks, with nothing heard by the model yet."""
    level, steadiness = _measure_frames(sound)
    floor = maximum_filter1d(minimum_filter1d(uniform_filter1d(level, 5), _frames(5)), _frames(5))
    is_audible = (level > floor + _ABOVE_FLOOR) & (level > _SILENT_LEVEL)
    is_prominent = is_audible & (level > maximum_filter1d(level, _frames(1.5)) - _BELOW_PEAK)
    is_speech = is_prominent & _sounds_like_speech(level, steadiness, is_prominent)
    speech = _runs(_without_short_runs(_bridged(is_speech, _SHORTEST_PAUSE), _SHORTEST_SPEECH), sound.duration)
    is_kept = maximum_filter1d(_without_short_runs(is_audible, 0.06), _frames(2 * _AUDIBLE_MARGIN) + 1)
    is_kept = _bridged(is_kept, _AUDIBLE_MARGIN)
    audible = _runs(is_kept, sound.duration)
    return RecordingAnalysis(sound.duration, speech, _count_syllables(level, speech), audible, _cuts(level, is_kept))


def _frames(seconds: float) -> int:
    return round(seconds * _FRAMES_PER_SECOND)


def _measure_frames(sound: SampleSource) -> tuple[Samples, Samples]:
    """Return each frame's level in decibels, and how well its harmonics correlate with those just after it."""
    count = max(_frames(sound.duration), 1)
    level, steadiness = np.empty(count, np.float32), np.empty(count, np.float32)
    lead = (len(_WINDOW) - _HOP) // 2
    for first in range(0, count, _frames(_BLOCK_SECONDS)):
        size = min(_frames(_BLOCK_SECONDS), count - first)
        start, length = first * _HOP - lead, (size + max(_LAGS) - 1) * _HOP + len(_WINDOW)
        samples = sound.read(max(start, 0) / SAMPLE_RATE, (start + length) / SAMPLE_RATE)
        samples = np.pad(samples, (max(-start, 0), length))[:length]
        windows = np.lib.stride_tricks.sliding_window_view(samples, len(_WINDOW))[::_HOP]
        magnitude = np.abs(rfft(windows * _WINDOW)[:, _VOICE_BINS])
        level[first : first + size] = 10 * np.log10(np.square(magnitude[:size]).sum(axis=1) + 1e-6)
        harmonics = np.sqrt(magnitude)
        harmonics -= uniform_filter1d(harmonics, 13, axis=1)
        harmonics /= np.linalg.norm(harmonics, axis=1, keepdims=True) + 1e-9
        correlations = [(harmonics[:size] * harmonics[lag : lag + size]).sum(axis=1) for lag in _LAGS]
        steadiness[first : first + size] = np.mean(correlations, axis=0)
    return level, steadiness


def _sounds_like_speech(level: Samples, steadiness: Samples, is_prominent: _Mask) -> _Mask:
    """Judge each frame by the prominent frames in the seconds around it."""
    weights = is_prominent.astype(np.float32)

    def local_mean(values: Samples | _Mask, seconds: float) -> Samples:
        total = uniform_filter1d(values * weights, _frames(seconds))
        mean: Samples = total / np.maximum(uniform_filter1d(weights, _frames(seconds)), 1e-4)
        return mean

    # Syllables make the level of speech rise and fall several times a second.
    clipped = np.maximum(level, maximum_filter1d(level, _frames(2)) - 30)
    modulation = local_mean(np.abs(uniform_filter1d(clipped, 3) - uniform_filter1d(clipped, 17)), 3)
    steady = local_mean(steadiness, 3)
    is_music = steady > np.interp(modulation, _MODULATIONS, _MUSIC_STEADINESS)
    return (local_mean(is_music, 3) < 0.5) & (steady > _NOISE_STEADINESS)


def _count_syllables(level: Samples, speech: tuple[TimeSpan, ...]) -> tuple[int, ...]:
    """Count the peaks of loudness in each run of speech."""
    is_highest = level == maximum_filter1d(level, 5)
    # The lowest level of the five frames up to each frame, and of the five from it on.
    dips = [minimum_filter1d(level, 5, origin=origin) for origin in (2, -2)]
    peaks = np.flatnonzero(is_highest & (level > np.maximum(*dips) + _SYLLABLE_PROMINENCE)) / _FRAMES_PER_SECOND
    return tuple(np.diff(np.searchsorted(peaks, np.reshape(speech, (-1, 2)))).ravel().tolist())


def _edges(mask: _Mask) -> NDArray[np.intp]:
    """Return a row for each run of true frames, with its first frame and the frame after it."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _without_short_runs(mask: _Mask, seconds: float) -> _Mask:
    kept = mask.copy()
    edges = _edges(mask)
    for first, stop in edges[edges[:, 1] - edges[:, 0] < _frames(seconds)]:
        kept[first:stop] = False
    return kept


def _bridged(mask: _Mask, seconds: float) -> _Mask:
    """Fill the gaps that are shorter than `seconds`."""
    return ~_without_short_runs(~mask, seconds)


def _runs(mask: _Mask, duration: float) -> tuple[TimeSpan, ...]:
    return tuple((start, min(end, duration)) for start, end in (_edges(mask) / _FRAMES_PER_SECOND).tolist())


def _cuts(level: Samples, is_kept: _Mask) -> tuple[float, ...]:
    """Cut at the quietest place near the end of each chunk's worth of audible sound."""
    kept_frames = np.flatnonzero(is_kept)
    loudness = uniform_filter1d(level[kept_frames], _frames(0.3)) if len(kept_frames) else level
    cuts, first = [], 0
    while (limit := first + _frames(CHUNK_SECONDS)) < len(kept_frames):
        earliest = limit - _frames(_CUT_SEARCH_SECONDS)
        first = earliest + int(np.argmin(loudness[earliest:limit]))
        cuts.append(int(kept_frames[first]) / _FRAMES_PER_SECOND)
    return tuple(cuts)
