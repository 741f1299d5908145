"""Store decoded audio compactly, and change its speed without changing its pitch."""

import mmap
from collections import defaultdict
from math import ceil

import numpy as np
from numpy.typing import NDArray

from cpcer_desktop.audio.protocol import PEAKS_PER_SECOND, OutputSettings

SAMPLE_RATE = 16_000
SampleArray = NDArray[np.float32]
"""Audio with one row for each channel and full scale at 1."""

_BLOCK = np.dtype([("step", np.float32, (1,)), ("codes", np.int8, (SAMPLE_RATE // PEAKS_PER_SECOND,))])
_PAGE_SECONDS = 60


class SampleStore:
    """A decoded recording in memory, compact enough for three hours of stereo.

    Each sample takes eight bits and the scale changes every 10 ms, which keeps the noise about 40 dB below the signal.
    """

    def __init__(self) -> None:
        self.length: int | None = None
        self.has_two_channels = False
        self._channels: dict[int, int] = {}
        self._pages: defaultdict[tuple[int, int], NDArray[np.void]] = defaultdict(_new_page)

    def __contains__(self, second: int) -> bool:
        return second in self._channels

    def put(self, second: int, sound: SampleArray) -> tuple[bytes, bytes]:
        """Store one whole second of mono or stereo audio, and return the peak levels of its two channels."""
        if len(sound) == 2 and np.array_equal(sound[0], sound[1]):
            sound = sound[:1]
        self.has_two_channels |= len(sound) == 2
        blocks = sound.reshape(len(sound), PEAKS_PER_SECOND, -1)
        peaks = np.abs(blocks).max(axis=2, keepdims=True)
        steps = np.maximum(peaks, np.float32(1e-9)) / np.float32(127)
        self._channels[second] = len(sound)
        for channel, codes in enumerate(np.rint(blocks / steps)):
            kept = self._blocks(second, channel)
            kept["codes"], kept["step"] = codes, steps[channel]
        # The square root leaves quiet recordings enough levels to be drawn with.
        levels = (np.sqrt(np.minimum(peaks, 1)) * 255).astype(np.uint8)
        return levels[0].tobytes(), levels[-1].tobytes()

    def read(self, start: int, stop: int) -> SampleArray | None:
        """Return samples `start:stop` of both channels, or `None` if some are not decoded yet.

        Samples outside the recording are silent.
        """
        sound = np.zeros((2, stop - start), np.float32)
        last = stop if self.length is None else min(stop, self.length)
        for second in range(max(start, 0) // SAMPLE_RATE, ceil(last / SAMPLE_RATE)):
            if second not in self._channels:
                return None
            kept = [self._blocks(second, channel) for channel in range(self._channels[second])]
            whole = np.array([(blocks["codes"] * blocks["step"]).ravel() for blocks in kept])
            origin = second * SAMPLE_RATE
            first, end = max(start, origin), min(stop, origin + SAMPLE_RATE)
            sound[:, first - start : end - start] = whole[:, first - origin : end - origin]
        return sound

    def _blocks(self, second: int, channel: int) -> NDArray[np.void]:
        page, row = divmod(second, _PAGE_SECONDS)
        blocks: NDArray[np.void] = self._pages[page, channel][row]
        return blocks


def _new_page() -> NDArray[np.void]:
    """Allocate one page of storage directly from the operating system.

    Small arrays on the heap would fragment it, and that memory would never be returned.
    """
    memory = mmap.mmap(-1, _PAGE_SECONDS * PEAKS_PER_SECOND * _BLOCK.itemsize)
    return np.frombuffer(memory, _BLOCK).reshape(_PAGE_SECONDS, PEAKS_PER_SECOND)


STEP_SECONDS = 0.02
_STEP = round(STEP_SECONDS * SAMPLE_RATE)
_FRAME = 2 * _STEP
_SEARCH_RADIUS = _STEP // 2  # Searching this far in each direction covers a whole period of the lowest voice.
_WINDOW = np.hanning(_FRAME + 1)[:-1].astype(np.float32)
_CHANNEL_ROWS = {"both": [0, 1], "left": [0, 0], "right": [1, 1]}


class TimeStretcher:
    """Change the speed of audio without changing its pitch, by overlapping similar frames (WSOLA).

    Each step yields `STEP_SECONDS` of audio at the device's rate. The output fades in, and `fade_out` ends it.
    """

    def __init__(self, samples: SampleStore, start: float, device_rate: int) -> None:
        self._samples = samples
        self._sample_position = start * SAMPLE_RATE
        self._continuation = round(self._sample_position)  # Where a frame would continue the last one without a seam.
        self._size = round(STEP_SECONDS * device_rate)
        self._tail: SampleArray = np.zeros((2, self._size), np.float32)

    @property
    def position(self) -> float:
        return self._sample_position / SAMPLE_RATE

    def step(self, settings: OutputSettings) -> SampleArray | None:
        """Return the next step of audio, or `None` if that part of the recording is not decoded yet."""
        radius = 0 if settings.speed == 1 else _SEARCH_RADIUS
        first = self._continuation if settings.speed == 1 else round(self._sample_position) - radius
        around = self._samples.read(first, first + _FRAME + 2 * radius)
        continuation = self._samples.read(self._continuation, self._continuation + _FRAME) if radius else around
        if around is None or continuation is None:
            return None
        rows = _CHANNEL_ROWS[settings.channel]
        shift = _best_shift(around[rows], continuation[rows]) if radius else 0
        self._continuation = first + shift + _STEP
        self._sample_position += _STEP * settings.speed
        # A windowed frame is zero at both ends, so its spectrum gives it cleanly at any other rate.
        spectrum = np.fft.rfft(around[rows, shift : shift + _FRAME] * _WINDOW, norm="forward")
        frame = np.fft.irfft(spectrum, 2 * self._size, norm="forward").astype(np.float32)
        sound, self._tail = self._tail + frame[:, : self._size], frame[:, self._size :]
        return sound

    def fade_out(self) -> SampleArray:
        """Return the tail of the last frame. Later calls return silence."""
        sound, self._tail = self._tail, np.zeros_like(self._tail)
        return sound


def _best_shift(around: SampleArray, continuation: SampleArray) -> int:
    """Return the offset in `around` at which the waveform best matches `continuation`."""
    correlation = sum(np.correlate(channel, wanted) for channel, wanted in zip(around, continuation, strict=True))
    energy = np.correlate(np.square(around).sum(axis=0), np.ones(_FRAME, np.float32))
    return int(np.argmax(correlation / np.sqrt(energy + 1e-12)))
