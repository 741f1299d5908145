"""Read a whole recording as 16 kHz mono for analysis, without Qt, a display or a sound device."""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from queue import Empty, SimpleQueue

import numpy as np
from numpy.typing import NDArray

from cpcer_desktop.audio.decoders import Decoder, is_plain_wav, read_header, unreadable_error
from cpcer_desktop.audio.pcm import DEFAULT_PCM_RATE, is_headerless
from cpcer_desktop.audio.protocol import audio_unavailable_error, keep_sound_private
from cpcer_desktop.audio.samples import SAMPLE_RATE, SampleArray, SampleStore
from cpcer_desktop.i18n import Message
from cpcer_desktop.tasks.processes import PROCESS_DIED, ChildProcess, Reply, parent_channel

_SECONDS_BETWEEN_PROGRESS = 30

# It takes a second's number, its sound, and the share of the recording that is done.
_SecondHandler = Callable[[int, SampleArray, float], object]

_idle_children: defaultdict[int, SimpleQueue[ChildProcess]] = defaultdict(SimpleQueue)
"""Decoding processes that wait for another recording. Starting one takes far longer than decoding a short clip.

They are kept by their parent's process id, because a forked worker inherits this table but not the processes.
"""


@dataclass(frozen=True)
class Recording:
    """A decoded recording in memory, which takes 59 MB an hour. `problem` is set if a part of it is damaged."""

    duration: float
    problem: Message | None
    _samples: SampleStore

    def read(self, start: float, end: float) -> NDArray[np.float32]:
        """Return the samples between two times in seconds, without any that lie outside the recording."""
        first, stop = (round(min(max(time, 0), self.duration) * SAMPLE_RATE) for time in (start, end))
        sound = self._samples.read(first, max(stop, first))
        assert sound is not None
        mono: NDArray[np.float32] = sound[0]
        return mono


def read_recording(
    path: Path, pcm_rate: int = DEFAULT_PCM_RATE, progress: Callable[[float], object] = lambda share: None
) -> Recording:
    """Decode a recording, mixing its channels and tracks. Raise `InputError` if no sound can be read.

    `pcm_rate` is the sample rate of a headerless file. `progress` gets the share that is done, and may raise to cancel.
    """
    samples = SampleStore()

    def store(second: int, sound: SampleArray, share: float) -> None:
        samples.put(second, sound)
        if second % _SECONDS_BETWEEN_PROGRESS == 0:
            progress(share)

    length, problem = (_decode if _is_plain(path) else _decode_in_child)(path, pcm_rate, store)
    samples.length = length
    return Recording(length / SAMPLE_RATE, problem, samples)


def recording_duration(path: Path, pcm_rate: int = DEFAULT_PCM_RATE) -> float:
    """Return a recording's length in seconds, decoding it only if its header cannot be trusted for that.

    It starts no process, so call it from a worker, whose crash costs nothing. It raises as `read_recording` does.
    """
    try:
        stated = Decoder(path, pcm_rate).stated_duration()
    except ImportError as error:
        raise audio_unavailable_error(str(error)) from None
    return stated or _decode(path, pcm_rate, lambda *decoded: None)[0] / SAMPLE_RATE


def _is_plain(path: Path) -> bool:
    """Return whether a file needs no real decoder. Starting a process takes longer than reading most such files."""
    return is_plain_wav(read_header(path)) or is_headerless(path)


def _decode(path: Path, pcm_rate: int, on_second: _SecondHandler) -> tuple[int, Message | None]:
    """Hand over each second as mono, and return the length in samples and any damage."""
    decoder = Decoder(path, pcm_rate)
    try:
        with closing(decoder.seconds()) as seconds:
            for second, sound in seconds:
                on_second(second, _to_mono(sound), second / max(decoder.expected_duration or inf, second + 1))
    except ImportError as error:
        raise audio_unavailable_error(str(error)) from None
    return decoder.length, decoder.problem


def _to_mono(sound: SampleArray) -> SampleArray:
    left, right = sound
    # Where one microphone was wired in reverse, the channels' sum would be silence.
    is_reversed = (left * right).sum() < -0.4 * np.square(sound).sum()
    mono: SampleArray = (left - right if is_reversed else left + right)[None] / 2
    return mono


def _decode_in_child(path: Path, pcm_rate: int, on_second: _SecondHandler) -> tuple[int, Message | None]:
    """Do as `_decode` does, in a process whose crash costs the caller nothing."""
    with ExitStack() as cleanup:
        child = cleanup.enter_context(closing(_idle_or_new_child()))
        child.call(_decode_for_parent, path.absolute(), pcm_rate)
        while (reply := child.receive()).kind == "progress":
            on_second(*reply.value)
        if reply.kind == "error":
            raise unreadable_error() if reply.value.code == PROCESS_DIED else reply.value
        length, problem = reply.value
        if not problem:  # A damaged file may have left the decoder in a bad state.
            cleanup.pop_all()
            _idle_children[os.getpid()].put(child)
    return length, problem


def _idle_or_new_child() -> ChildProcess:
    with suppress(Empty):
        while not (child := _idle_children[os.getpid()].get_nowait()).is_alive:
            child.close()
        return child
    return ChildProcess()


def _decode_for_parent(path: Path, pcm_rate: int) -> tuple[int, Message | None]:
    keep_sound_private()
    return _decode(path, pcm_rate, lambda *decoded: parent_channel().send(Reply("progress", decoded)))
