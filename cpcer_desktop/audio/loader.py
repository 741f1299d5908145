"""Decode the open recording inside the audio process, a little at a time, so that playback goes on meanwhile."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from cpcer_desktop.audio.decoders import Decoder
from cpcer_desktop.audio.protocol import AudioEvent, DecodeFinished, DecodeProgress
from cpcer_desktop.audio.samples import SAMPLE_RATE, SampleArray, SampleStore
from cpcer_desktop.scoring.problems import InputError

_TURN_SECONDS = 0.01
_REPORT_EVERY_MS = 80
_SECONDS_BEFORE, _SECONDS_AFTER = 8, 15
_WORTH_A_SEEK_SECONDS = 60
_PREFETCH_SECONDS = 60


class RecordingLoader(QObject):
    """Open one recording in the audio process, decode it, and report progress and problems.

    One decoder goes through the whole file. A second one prefetches any wanted position that the first has not reached.
    """

    def __init__(self, path: Path, pcm_rate: int, report: Callable[[AudioEvent], object]) -> None:
        super().__init__()
        self.samples = SampleStore()
        self._path, self._pcm_rate, self._report = path, pcm_rate, report
        self._decoder: Decoder | None = None
        self._prefetcher: Decoder | None = None
        self._last_prefetch = 0
        self._peaks: dict[int, tuple[bytes, bytes]] = {}
        self._decode_timer = QTimer(self, interval=0)
        self._decode_timer.timeout.connect(self._decode_some)
        self._report_timer = QTimer(self, singleShot=True, interval=_REPORT_EVERY_MS)
        self._report_timer.timeout.connect(self._report_peaks)

    def start(self) -> None:
        try:
            self._decoder = Decoder(self._path, self._pcm_rate)
        except InputError as error:
            self._fail(error)
        else:
            self._seconds = self._decoder.seconds()
            self._decode_timer.start()

    def prefetch(self, position: float) -> None:
        """Make sure that the audio around `position` is decoded soon."""
        if not self._decoder or not self._decoder.can_seek:
            return
        last = int(position) + _SECONDS_AFTER
        if self.samples.length is not None:
            last = min(last, (self.samples.length - 1) // SAMPLE_RATE)
        seconds = range(max(int(position) - _SECONDS_BEFORE, 0), last + 1)
        missing = next((second for second in seconds if second not in self.samples), 0)
        if missing < self._decoder.reached + _WORTH_A_SEEK_SECONDS:
            return
        is_on_its_way = (
            self._prefetcher and self._prefetcher.first <= missing < self._prefetcher.reached + _SECONDS_AFTER
        )
        # If a prefetch yielded nothing, the same second is not tried again.
        if is_on_its_way or missing == self._last_prefetch:
            return
        self._stop_prefetcher()
        self._last_prefetch = missing
        with suppress(InputError):  # The file may be gone, though the first decoder still has it open.
            self._prefetcher = Decoder(self._path, self._pcm_rate, missing)
            self._prefetched_seconds = self._prefetcher.seconds()

    def close(self) -> None:
        self._stop()
        self.samples = SampleStore()

    def _stop(self) -> None:
        self._decode_timer.stop()
        self._report_timer.stop()
        self._stop_prefetcher()
        if self._decoder:
            self._seconds.close()
        self._decoder = None

    def _stop_prefetcher(self) -> None:
        if self._prefetcher:
            self._prefetched_seconds.close()
        self._prefetcher = None

    def _decode_some(self) -> None:
        deadline = time.monotonic() + _TURN_SECONDS
        try:
            while self._decoder and time.monotonic() < deadline:
                if self._prefetcher:
                    self._prefetch_second(self._prefetcher)
                elif decoded := next(self._seconds, None):
                    self._store_second(*decoded)
                else:
                    self._finish(self._decoder)
        except InputError as error:
            self._fail(error)

    def _prefetch_second(self, prefetcher: Decoder) -> None:
        if not (decoded := next(self._prefetched_seconds, None)):
            if prefetcher.reached > prefetcher.first:
                self.samples.length = prefetcher.length
        elif decoded[0] not in self.samples:
            self._store_second(*decoded)
        if not decoded or prefetcher.reached > prefetcher.first + _PREFETCH_SECONDS:
            self._stop_prefetcher()

    def _store_second(self, second: int, sound: SampleArray) -> None:
        self._peaks[second] = self.samples.put(second, sound)
        if not self._report_timer.isActive():
            self._report_timer.start()

    def _report_peaks(self) -> None:
        assert self._decoder
        reached, expected = self._decoder.reached, self._decoder.expected_duration
        self._report(DecodeProgress(self._peaks, reached, expected, self.samples.has_two_channels))
        self._peaks = {}

    def _fail(self, error: InputError) -> None:
        self._stop()
        self.samples.length = 0
        self._report(DecodeFinished(0, error.text))

    def _finish(self, decoder: Decoder) -> None:
        self.samples.length = decoder.length
        self._report_peaks()
        self._stop()
        self._report(DecodeFinished(decoder.length / SAMPLE_RATE, decoder.problem))
