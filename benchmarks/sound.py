"""How soon and how exactly the player sounds, as recorded from a null sink. Linux, with PulseAudio and ffmpeg."""

import os
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import psutil
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.null_sink import NullSink, null_sink
from benchmarks.pitch_recordings import PERIOD, RIGHT_LEAD, encode, sweep, times_in, write_variable_mp3, write_wav
from cpcer_desktop.audio.player import LEAD_IN_SECONDS
from cpcer_desktop.gui.sound.player_bar import PlayerBar

_HOURS = 3
_REPEATS = _HOURS * 3600 // PERIOD
_PATIENCE_SECONDS = 600
_FAST_MP3 = "-ar 44100 -q:a 7 -compression_level 9"


class _Listener:
    """Runs the event loop, and notes the longest that it was kept waiting."""

    def __init__(self, sink: NullSink) -> None:
        self.sink, self.bar, self.stall = sink, PlayerBar(), 0.0
        self.bar.resize(1300, 80)

    def wait(self, condition: Callable[[], object]) -> None:
        loop, began = QEventLoop(), time.perf_counter()
        while not condition():
            if self.bar.banner.problems or time.perf_counter() > began + _PATIENCE_SECONDS:
                raise SystemExit(f"The player did not answer. {self.bar.banner.message.text()}")
            before = time.perf_counter()
            QTimer.singleShot(2, loop.quit)
            loop.exec()
            self.stall = max(self.stall, time.perf_counter() - before)

    def hear(self, path: Path, start: float) -> tuple[float, float]:
        """The time until it sounds, with opening if the file is another, and how far off that sound is."""
        self.sink.forget()
        began = time.perf_counter()
        self.bar.open(path)
        self.bar.show_span(start + LEAD_IN_SECONDS, start + LEAD_IN_SECONDS)
        self.bar.player.play_span()
        self.stall = max(self.stall, time.perf_counter() - began)
        self.wait(lambda: self.sink.heard_at and len(times_in(self.sink.channels[0])) > 2)
        self.bar.player.pause()
        quiet = time.perf_counter() + 0.5
        self.wait(lambda: time.perf_counter() > quiet)
        return self.sink.heard_at - began, abs(times_in(self.sink.channels[0])[0] - start % PERIOD)


def _megabytes(process: psutil.Process) -> float:
    """The peak, of a process that is still running."""
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith("VmHWM"))


def _long_recordings(folder: Path) -> Iterator[tuple[str, Path]]:
    left, right = sweep(PERIOD), sweep(PERIOD, lead=RIGHT_LEAD)
    call = write_wav(folder / "call.wav", left, right, repeats=_REPEATS)
    yield "WAV, 16 kHz, two channels", call
    yield "MP3, variable rate, 44.1 kHz, two channels", encode(call, folder / "call.mp3", _FAST_MP3)
    call.unlink()
    meeting = write_wav(folder / "meeting.wav", left, repeats=_REPEATS)
    yield "M4A, 44.1 kHz", encode(meeting, folder / "meeting.m4a", "-ar 44100 -b:a 48k -aac_coder fast")


def _measure_long(listener: _Listener, name: str, path: Path) -> Iterator[tuple[str, str]]:
    window = psutil.Process()
    before, others = window.memory_info().rss, set(window.children())
    for where, start in (("at 00:10", 10), ("at 2:50:10", 10_210)):
        listener.bar.close_recording()
        listener.stall, opened = 0, time.perf_counter()
        seconds, miss = listener.hear(path, start)
        yield f"{name}: opening to hearing an error {where}", f"{seconds:.2f} s, {miss:.2f} s off"
    listener.wait(lambda: not listener.bar.player.is_decoding)
    yield f"{name}: all of it decoded", f"{time.perf_counter() - opened:.0f} s"
    yield f"{name}: longest stall of the window", f"{listener.stall:.2f} s"
    added = sum(map(_megabytes, set(window.children()) - others)) + max(window.memory_info().rss - before, 0) / 1e6
    yield f"{name}: memory added, at its peak", f"{added:.0f} MB"
    listener.bar.close_recording()
    listener.wait(lambda: set(window.children()) <= others)


def measure(folder: Path) -> Iterator[tuple[str, str]]:
    if "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QApplication.instance() or QApplication([])
    with null_sink() as sink:
        os.environ["PULSE_SERVER"] = sink.address
        listener, path = _Listener(sink), write_variable_mp3(folder / "short.mp3", 300)
        listener.bar.open(path)
        listener.wait(lambda: not listener.bar.player.is_decoding)
        chance = random.Random(0)
        starts = [chance.randrange(12) * PERIOD + chance.uniform(1, PERIOD - 2) for _ in range(21)]
        delays, misses = zip(*(listener.hear(path, start) for start in starts), strict=True)
        yield "Key to sound, median and slowest of 21", f"{median(delays):.3f} s, {max(delays):.3f} s"
        yield "Farthest from the place asked for, in a variable-rate MP3", f"{max(misses):.3f} s"
        sound_process = listener.bar.player.process.child
        listener.bar.close_recording()
        listener.wait(lambda: sound_process.connection.closed)
        for name, long in _long_recordings(folder):
            yield from _measure_long(listener, f"{_HOURS} hours of {name}", long)
