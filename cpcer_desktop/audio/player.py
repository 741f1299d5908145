"""Start the audio process, send it requests, and track the state of playback.

All times are seconds from the start of the recording. Qt Multimedia is imported only inside the child process.
"""

import os
import time
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from cpcer_desktop.audio.pcm import DEFAULT_PCM_RATE
from cpcer_desktop.audio.protocol import (
    PEAKS_PER_SECOND,
    AudioEvent,
    AudioRequest,
    Channel,
    DecodeFinished,
    DecodeProgress,
    OpenRequest,
    OutputSettings,
    PlaybackEnded,
    PlayRequest,
    PositionChanged,
    PrefetchRequest,
    StopRequest,
    audio_unavailable_error,
    keep_sound_private,
)
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.processes import PROCESS_DIED, ChildProcess
from cpcer_desktop.tasks.runner import BackgroundTask, TaskRunner

_FFMPEG_ENVIRONMENT = {
    "QT_MEDIA_BACKEND": "ffmpeg",
    # Looking for graphics cards takes time, and only video needs them.
    "QT_FFMPEG_DECODING_HW_DEVICE_TYPES": ",",
    "QT_FFMPEG_ENCODING_HW_DEVICE_TYPES": ",",
}


def run_audio_process() -> None:
    """Run the audio process, with logging and core dumps turned off before Qt Multimedia loads."""
    os.environ.update(_FFMPEG_ENVIRONMENT)
    keep_sound_private()
    try:
        from cpcer_desktop.audio.engine import serve

        serve()
    except ImportError as error:
        raise audio_unavailable_error(str(error)) from None


class AudioProcess(QObject):
    """The connection to the audio process, which starts at the first request.

    No method waits for the process, so a process that hangs cannot freeze the window.
    """

    event_received = Signal(int, object)
    crashed = Signal(object)

    def __init__(self, parent: QObject, runner: TaskRunner) -> None:
        super().__init__(parent)
        self._runner = runner
        self._request_count = 0
        self._outbox: SimpleQueue[tuple[int, AudioRequest]] = SimpleQueue()

    @property
    def child(self) -> ChildProcess | None:
        return self._runner.child

    def send(self, request: AudioRequest) -> int:
        """Send a request, and return the number that its events will carry."""
        if not self._runner.is_busy:
            self._outbox = SimpleQueue()
            task = BackgroundTask(
                run_audio_process,
                self.crashed.emit,
                self.crashed.emit,
                lambda numbered: self.event_received.emit(*numbered),
                messages=self._outbox,
            )
            self._runner.submit(self, task)
        self._request_count += 1
        self._outbox.put((self._request_count, request))
        return self._request_count

    def close(self) -> None:
        self._runner.cancel(self)


SPEEDS = (0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0)
LEAD_IN_SECONDS, LEAD_OUT_SECONDS = 1.2, 0.8
ESTIMATE_LEAD_IN_SECONDS = 4.0
REWIND_SECONDS = 1.0
_STUCK_SECONDS = 3.0


class TimeSpan(NamedTuple):
    """The times of one error in the recording, which may be only an estimate."""

    start: float
    end: float
    is_estimate: bool = False

    @property
    def with_margins(self) -> PlayRequest:
        """The request that plays this span with some context.

        An estimate may be far off, so it plays without an end.
        """
        if self.is_estimate:
            return PlayRequest(max(self.start - ESTIMATE_LEAD_IN_SECONDS, 0), inf)
        return PlayRequest(max(self.start - LEAD_IN_SECONDS, 0), self.end + LEAD_OUT_SECONDS)


@dataclass(frozen=True)
class PlaybackSettings:
    """The user's playback preferences, which apply to every recording."""

    speed: float = 1.0
    loops: bool = False
    plays_on_arrival: bool = False

    def __str__(self) -> str:
        return " ".join([f"{self.speed:g}", *["loop"] * self.loops, *["arrival"] * self.plays_on_arrival])

    @classmethod
    def parse(cls, text: str) -> "PlaybackSettings":
        """Read settings from the text that `str` makes of them, ignoring unknown words."""
        words = text.split()
        return cls(next((speed for speed in SPEEDS if f"{speed:g}" in words), 1.0), "loop" in words, "arrival" in words)


class Player(QObject):
    """The state of playback: the open recording, the current span, the position and any problem."""

    changed = Signal()
    position_changed = Signal(float)
    duration_changed = Signal(float)

    def __init__(self, parent: QObject, runner: TaskRunner) -> None:
        super().__init__(parent)
        self.settings = PlaybackSettings()
        self._stuck_at = 0.0
        self.process = AudioProcess(self, runner)
        self.process.event_received.connect(self._on_event)
        self.process.crashed.connect(self._on_crash)
        self._reset()

    def _reset(self) -> None:
        self.path: Path | None = None
        self.pcm_rate = DEFAULT_PCM_RATE
        self.duration: float | None = None
        self.is_decoding = False
        self.decoded_seconds = 0
        self.peaks = bytearray(), bytearray()
        self.has_two_channels = False
        self.channel: Channel = "both"
        self.span: TimeSpan | None = None
        self.position = 0.0
        self.is_waiting = self.is_out_of_range = False
        self.recording_problem: Message | None = None
        self.playing_problem: Message | None = None
        self._playing: PlayRequest | None = None
        self._paused: PlayRequest | None = None
        self._opening_number = self._playing_number = 0

    @property
    def is_playing(self) -> bool:
        return self._playing is not None

    @property
    def is_paused(self) -> bool:
        """Whether playback was interrupted, rather than having reached its end."""
        return self._paused is not None

    @property
    def request(self) -> PlayRequest | None:
        """What is being played. Each start or jump makes a new request."""
        return self._playing

    @property
    def is_playing_continuously(self) -> bool:
        """Whether it is playing through the recording rather than playing one error."""
        return self._playing is not None and self._playing.end is None

    @property
    def can_play(self) -> bool:
        return self.path is not None and self.duration != 0

    def open(self, path: Path, pcm_rate: int = DEFAULT_PCM_RATE) -> None:
        """Open a recording. The running process is reused for speed, unless its decoder seems to hang."""
        if self.is_decoding and time.monotonic() > self._stuck_at:
            self.process.close()
        self._reset()
        self.path, self.is_decoding, self._stuck_at = path, True, time.monotonic() + _STUCK_SECONDS
        self.pcm_rate = pcm_rate
        self._opening_number = self.process.send(OpenRequest(path.absolute(), pcm_rate))
        self._send_settings()

    def reopen(self) -> None:
        """Open the same recording in a new process, keeping the position."""
        if path := self.path:
            kept = self.span, self.position, self.channel
            self.process.close()
            self.open(path, self.pcm_rate)
            self.span, self.position, self.channel = kept
            self._send_settings()

    def close(self) -> None:
        self.process.close()
        self._reset()
        self.changed.emit()

    def set_settings(self, settings: PlaybackSettings) -> None:
        self.settings = settings
        self._send_settings()

    def set_channel(self, channel: Channel) -> None:
        self.channel = channel
        self._send_settings()

    def show_span(self, span: TimeSpan | None, reached: bool) -> None:
        """Set the current error's span; `reached` says that the user has just moved to that error.

        Moving to another error stops the previous error's audio, but does not stop continuous playback.
        """
        if span and not (self.span or self._playing or self._paused):
            self.position = max(span.start, 0)
        self.span = span
        self.is_out_of_range &= not reached
        if span and self.is_decoding:
            self.process.send(PrefetchRequest(span.start))
        if reached and span and self.settings.plays_on_arrival:
            self.play_span()
        elif reached and not self.is_playing_continuously:
            self.pause()
            self._paused = None
            self.position = max(span.start, 0) if span else self.position
        self.changed.emit()

    def play_span(self) -> None:
        self._play(self.span.with_margins if self.span else PlayRequest(self.position, None))

    def play_from(self, seconds: float) -> None:
        self._play(PlayRequest(max(seconds, 0), None))

    def pause(self) -> None:
        if self._playing:
            self._paused, self._playing, self.is_waiting = self._playing, None, False
            self._playing_number = self.process.send(StopRequest())
            self.changed.emit()

    def toggle(self) -> None:
        """Pause, or resume a little before the pause, or else play the current span."""
        if self._playing:
            self.pause()
        elif self._paused:
            self._play(replace(self._paused, start=max(self.position - REWIND_SECONDS, 0)))
        else:
            self.play_span()

    def skip(self, seconds: float) -> None:
        """Jump by `seconds` and play. Playback still stops at the current error's end if that lies ahead."""
        start = max(self.position + seconds, 0)
        if self.duration and not self.is_decoding:
            start = min(start, max(self.duration - abs(seconds), 0))
        current = self._playing or self._paused or (self.span.with_margins if self.span else None)
        self._play(PlayRequest(start, current.end if current and current.end and start < current.end else None))

    def _send_settings(self) -> None:
        if self.process.child:
            self.process.send(OutputSettings(self.settings.speed, self.channel))
        self.changed.emit()

    def _play(self, play: PlayRequest) -> None:
        if self.path and not self.process.child:
            self.reopen()
        if not self.can_play:
            return
        self._playing, self._paused, self.playing_problem = play, None, None
        self.position, self.is_waiting, self.is_out_of_range = play.start, True, False
        self._playing_number = self.process.send(play)
        self.changed.emit()
        self._check_range()

    def _check_range(self) -> None:
        if not (play := self._playing):
            return
        is_early = play.end is not None and play.end <= 0
        if is_early or (not self.is_decoding and play.start >= (self.duration or 0)):
            self.pause()
            self._paused, self.is_out_of_range = None, self.can_play
            self.position = 0 if is_early else self.duration or 0
            self.changed.emit()

    def _on_event(self, number: int, event: AudioEvent) -> None:
        if number not in (self._opening_number, self._playing_number):
            return
        match event:
            case DecodeProgress():
                self._on_decode_progress(event)
            case DecodeFinished():
                self.is_decoding, self.recording_problem = False, event.problem
                self._set_duration(event.duration)
                self._check_range()
            case PositionChanged():
                self.position, self.is_waiting = event.position, False
                self.position_changed.emit(event.position)
            case PlaybackEnded():
                self._on_playback_ended(event.problem)
        self.changed.emit()

    def _on_decode_progress(self, event: DecodeProgress) -> None:
        for second, both in event.peaks.items():
            start = second * PEAKS_PER_SECOND
            for kept, new in zip(self.peaks, both, strict=True):
                kept.extend(bytes(max(start - len(kept), 0)))
                kept[start : start + PEAKS_PER_SECOND] = new
        self.decoded_seconds, self._stuck_at = event.reached, time.monotonic() + _STUCK_SECONDS
        self.has_two_channels = event.has_two_channels
        if self.duration is None and event.expected_duration:
            self._set_duration(event.expected_duration)

    def _set_duration(self, duration: float) -> None:
        if duration != self.duration:
            self.duration = duration
            if duration:
                self.duration_changed.emit(duration)

    def _on_playback_ended(self, problem: Message | None) -> None:
        played, self._playing, self.is_waiting = self._playing, None, False
        if problem:
            self._paused, self.playing_problem = played, problem
        elif self.settings.loops and played and played.end is not None and self.span:
            self.play_span()
        elif not self.span and played and played.end is None:
            self.position = 0.0

    def _on_crash(self, error: InputError) -> None:
        self._paused, self._playing = self._playing or self._paused, None
        self.is_decoding = self.is_waiting = False
        stopped = Message("The player stopped unexpectedly; the recording may be damaged. Your work is not affected.")
        self.recording_problem, self.playing_problem = None, stopped if error.code == PROCESS_DIED else error.text
        self.changed.emit()
