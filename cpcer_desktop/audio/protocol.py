"""What the audio processes and their callers share: requests, events and settings. It imports nothing heavy.

All times are seconds from the start of the recording.
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cpcer_desktop.audio.pcm import DEFAULT_PCM_RATE
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import InputError

Channel = Literal["both", "left", "right"]
PEAKS_PER_SECOND = 100


def audio_unavailable_error(cause: str) -> InputError:
    text = Message(
        "Recordings cannot be played on this computer, because a system library is missing ({cause}). "
        "The N and KN editions of Windows need the Media Feature Pack.",
        cause=cause,
    )
    return InputError("sound_unavailable", text)


def keep_sound_private() -> None:
    """Turn off this child process's error output and core dumps."""
    # FFmpeg prints a file's tags, which desktops log, and a core dump would hold the decoded sound.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@dataclass(frozen=True)
class OpenRequest:
    """A request to open and decode a recording."""

    path: Path
    pcm_rate: int = DEFAULT_PCM_RATE


@dataclass(frozen=True)
class PlayRequest:
    """A request to play from `start` to `end`, or to the end of the recording if `end` is `None`."""

    start: float
    end: float | None


@dataclass(frozen=True)
class PrefetchRequest:
    """A request to decode the audio around a position soon, because it is about to be shown or played."""

    position: float


@dataclass(frozen=True)
class StopRequest:
    """A request to stop playing."""


@dataclass(frozen=True)
class OutputSettings:
    """A request to play at this speed and from this channel."""

    speed: float
    channel: Channel


@dataclass(frozen=True)
class DecodeProgress:
    """An event saying that more of the recording has been decoded.

    `peaks` maps each new second to the levels of its left and right channels, from 0 to 255. Everything before the
    second `reached` is decoded.
    """

    peaks: dict[int, tuple[bytes, bytes]]
    reached: int
    expected_duration: float | None
    has_two_channels: bool


@dataclass(frozen=True)
class DecodeFinished:
    """An event saying that decoding has ended. A `duration` of 0 means that there is nothing to play."""

    duration: float
    problem: Message | None = None


@dataclass(frozen=True)
class PositionChanged:
    """An event giving the position that the listener is hearing now."""

    position: float


@dataclass(frozen=True)
class PlaybackEnded:
    """An event saying that playback reached its end or was stopped by a `problem`."""

    problem: Message | None = None


AudioRequest = OpenRequest | PlayRequest | PrefetchRequest | StopRequest | OutputSettings
AudioEvent = DecodeProgress | DecodeFinished | PositionChanged | PlaybackEnded
