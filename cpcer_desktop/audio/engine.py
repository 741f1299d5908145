"""The audio process, which takes requests and plays the recording on the default device.

Each event is sent back with the number of the request that it answers.
"""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from PySide6.QtCore import QCoreApplication, QIODevice, QObject, Qt, QTimer, Signal
from PySide6.QtMultimedia import QAudioDevice, QAudioFormat, QAudioSink, QMediaDevices

from cpcer_desktop.audio.ffmpeg import load_libraries
from cpcer_desktop.audio.loader import RecordingLoader
from cpcer_desktop.audio.protocol import (
    AudioEvent,
    AudioRequest,
    OpenRequest,
    OutputSettings,
    PlaybackEnded,
    PlayRequest,
    PositionChanged,
    PrefetchRequest,
)
from cpcer_desktop.audio.samples import SAMPLE_RATE, STEP_SECONDS, SampleArray, TimeStretcher
from cpcer_desktop.i18n import Message
from cpcer_desktop.tasks.processes import Reply, as_input_error, parent_channel

_BUFFER_STEPS = 12
# A device holds sound beyond Qt's buffer, and would lose it if it were closed at once.
_DRAIN_STEPS = 12
_FEED_EVERY_MS = 10
_REPORT_EVERY_SECONDS = 0.035
_STUCK_SECONDS = 5.0

_SAMPLE_TYPES: dict[QAudioFormat.SampleFormat, tuple[type[np.number[Any]], int, int]] = {
    QAudioFormat.SampleFormat.UInt8: (np.uint8, 128, 2**7),
    QAudioFormat.SampleFormat.Int16: (np.int16, 0, 2**15),
    QAudioFormat.SampleFormat.Int32: (np.int32, 0, 2**31),
    QAudioFormat.SampleFormat.Float: (np.float32, 0, 1),
}
"""For each of Qt's formats: numpy's type, the value of silence, and full scale."""

_NO_DEVICE = Message("There is no sound device. Connect headphones or speakers, then play again.")
_DEVICE_LOST = Message("The sound device stopped or was unplugged. Check it, then play again.")


class Playback(QObject):
    """Play one segment of the recording on the default device.

    It waits for audio that is not decoded yet. It reports the position being heard, and then the end.
    """

    def __init__(
        self,
        recording: RecordingLoader,
        play: PlayRequest,
        settings: OutputSettings,
        report: Callable[[AudioEvent], object],
    ) -> None:
        super().__init__()
        self.settings = settings
        self._recording, self._samples, self._play, self._report = recording, recording.samples, play, report
        self._device = QAudioDevice()
        self._format = QAudioFormat()
        self._sink: QAudioSink | None = None
        self._stream: QIODevice | None = None
        self._stretcher = TimeStretcher(self._samples, play.start, SAMPLE_RATE)
        # The position of each step in the buffer; `None` stands for silence after the end.
        self._buffered_positions: deque[float | None] = deque()
        self._step_bytes = 0
        self._drained = 0
        self._last_report_time = self._last_progress_time = 0.0
        self._timer = QTimer(self, interval=_FEED_EVERY_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._feed)

    @property
    def is_active(self) -> bool:
        return self._timer.isActive()

    def start(self) -> None:
        self._device = QMediaDevices.defaultAudioOutput()
        # The device's preferred format is the only one that works on every system.
        self._format = self._device.preferredFormat()
        if self._device.isNull() or not self._format.isValid():
            self._end(_NO_DEVICE)
            return
        self._stretcher = TimeStretcher(self._samples, self._play.start, self._format.sampleRate())
        self._step_bytes = len(self._to_device_bytes(self._stretcher.fade_out()))
        self._timer.start()
        self._feed()

    def stop(self) -> None:
        self._timer.stop()
        if self._sink:
            self._sink.reset()
            self._sink.deleteLater()
        self._sink = self._stream = None

    def check_device(self) -> None:
        """Stop if the device has gone, so that unplugging headphones never plays a confidential call aloud."""
        if self.is_active and all(device.id() != self._device.id() for device in QMediaDevices.audioOutputs()):
            self._end(_DEVICE_LOST)

    def _end(self, problem: Message | None) -> None:
        self.stop()
        self._report(PlaybackEnded(problem))

    def _feed(self) -> None:
        self._recording.prefetch(self._stretcher.position)
        if not self._sink:
            start = round(self._play.start * SAMPLE_RATE)
            if self._samples.read(start, start + SAMPLE_RATE // 2) is None:
                return
            self._sink = QAudioSink(self._device, self._format, self)
            self._sink.setBufferSize(_BUFFER_STEPS * self._step_bytes)
            self._stream, self._last_progress_time = self._sink.start(), time.monotonic()
        if not self._stream or self._sink.state().name == "StoppedState":
            self._end(_DEVICE_LOST)
            return
        free = self._sink.bytesFree()
        self._report_position(max(self._sink.bufferSize() - free, 0) // self._step_bytes)
        if free >= self._step_bytes:
            self._last_progress_time = time.monotonic()
        if self._drained >= _DRAIN_STEPS:
            self._end(None)
        elif time.monotonic() > self._last_progress_time + _STUCK_SECONDS:
            self._end(_DEVICE_LOST)
        elif data := b"".join(self._next_step() for _ in range(min(free // self._step_bytes, _BUFFER_STEPS))):
            self._stream.write(data)

    def _report_position(self, unplayed: int) -> None:
        played = [self._buffered_positions.popleft() for _ in range(len(self._buffered_positions) - unplayed)]
        self._drained += played.count(None)
        places = [place for place in played if place is not None]
        if places and time.monotonic() > self._last_report_time + _REPORT_EVERY_SECONDS:
            self._last_report_time = time.monotonic()
            self._report(PositionChanged(places[-1]))

    def _next_step(self) -> bytes:
        place, length = self._stretcher.position, self._samples.length
        ends = [end for end in (self._play.end, None if length is None else length / SAMPLE_RATE) if end is not None]
        if any(place >= end - STEP_SECONDS / 2 for end in ends):
            self._buffered_positions.append(None)
            return self._to_device_bytes(self._stretcher.fade_out())
        if (sound := self._stretcher.step(self.settings)) is None:
            return b""
        self._buffered_positions.append(place)
        return self._to_device_bytes(sound)

    def _to_device_bytes(self, sound: SampleArray) -> bytes:
        kind, silence, full = _SAMPLE_TYPES[self._format.sampleFormat()]
        frames = np.zeros((sound.shape[1], self._format.channelCount()))
        frames[:, :2] = sound.T if frames.shape[1] > 1 else sound.mean(axis=0)[:, None]
        return (np.clip(frames, -0.99, 0.99) * full + silence).astype(kind).tobytes()


class _Engine(QObject):
    requested = Signal(object)

    def __init__(self, channel: Connection) -> None:
        super().__init__()
        self._channel = channel
        self._settings = OutputSettings(1.0, "both")
        self._recording: RecordingLoader | None = None
        self._playback: Playback | None = None
        self._devices = QMediaDevices(self)
        self._devices.audioOutputsChanged.connect(lambda: self._playback and self._playback.check_device())
        self.requested.connect(self._handle_request)

    def receive_requests(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self.requested.emit(self._channel.recv())
        os._exit(0)

    def _report(self, number: int, event: AudioEvent) -> None:
        self._channel.send(Reply("progress", (number, event)))

    def _handle_request(self, numbered: tuple[int, AudioRequest]) -> None:
        number, request = numbered
        if isinstance(request, OutputSettings):
            self._settings = request
            if self._playback:
                self._playback.settings = request
            return
        if isinstance(request, PrefetchRequest):
            if self._recording and not (self._playback and self._playback.is_active):
                self._recording.prefetch(request.position)
            return
        if self._playback:
            self._playback.stop()
            self._playback.deleteLater()
            self._playback = None
        if isinstance(request, OpenRequest):
            if self._recording:
                self._recording.close()
            self._recording = RecordingLoader(request.path, request.pcm_rate, partial(self._report, number))
            self._recording.start()
        elif isinstance(request, PlayRequest) and self._recording:
            self._playback = Playback(self._recording, request, self._settings, partial(self._report, number))
            self._playback.start()


def serve() -> None:
    """Handle audio requests until the process is ended. Raise `ImportError` if FFmpeg cannot be loaded."""
    channel = parent_channel()

    def give_up(kind: object, error: BaseException, trace: object) -> None:
        with suppress(OSError):
            channel.send(Reply("error", as_input_error(error if isinstance(error, Exception) else Exception())))
        os._exit(1)

    sys.excepthook = give_up
    application = QCoreApplication([])
    load_libraries()
    engine = _Engine(channel)
    threading.Thread(target=engine.receive_requests, daemon=True).start()
    application.exec()
