"""Decode a recording into whole seconds of sound at their true times, and say what is wrong with the file."""

import heapq
import re
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from math import ceil, inf
from pathlib import Path

import numpy as np

from cpcer_desktop.audio.ffmpeg import Block, MediaFile
from cpcer_desktop.audio.pcm import DEFAULT_PCM_RATE, is_headerless
from cpcer_desktop.audio.samples import SAMPLE_RATE, SampleArray
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import InputError

HEADER_BYTES = 1 << 20
_WINDOWS_MEDIA = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
_WINDOWS_MEDIA_DRM_GUIDS = [
    bytes.fromhex(guid) for guid in ("fbb3112223bdd211b4b700a0c955fc6e", "14e68a292226174cb935dae07ee9289c")
]
_PLAIN_WAV_CODINGS = {0x1, 0x3, 0x6, 0x7, 0x31, 0xFFFE}  # PCM, float, A-law, µ-law, GSM, extensible
_MP3_SIZE_FIELD = re.compile(rb"(?:(?:Xing|Info)\0\0\0.{5}|VBRI\0.{5})(.{4})", re.DOTALL)
_TRAILING_TAG_BYTES = 1024
_RUN_UP_SECONDS = 1  # The first frames after a seek decode wrongly.
_TOLERATED_LOSS_SECONDS = 1.0

_UNREADABLE = Message(
    "No sound could be read from this file. It is damaged or protected, or it is not a recording. "
    "WAV, MP3, M4A, WMA, FLAC, OGG, MP4 and PCM can be played."
)
_DAMAGED = Message("A part of the recording is damaged or missing, so what you hear may be out of place.")


def is_copy_protected(header: bytes) -> bool:
    """Return whether the header shows DRM. FFmpeg would play such a file as noise."""
    if header.startswith(_WINDOWS_MEDIA):
        return any(lock in header for lock in _WINDOWS_MEDIA_DRM_GUIDS)
    return header[4:8] == b"ftyp" and header[8:12] == b"M4P "


def has_reliable_length(header: bytes, file_size: int) -> bool:
    """Return whether the header states the length that the audio should have.

    FFmpeg only guesses the length of bare MP3 or AAC frames, and a video may last longer than its audio. The header of
    joined MP3s describes only the first.
    """
    if header.startswith((b"RIFF", b"fLaC", b"OggS")) or header[4:12] == b"ftypM4A ":
        return True
    stated_size = _stated_size(header)
    return stated_size is not None and file_size <= stated_size + _TRAILING_TAG_BYTES


def _stated_size(header: bytes) -> int | None:
    """Return the file size that the header of a WAV or MP3 file gives."""
    if header.startswith(b"RIFF"):
        return int.from_bytes(header[4:8], "little")
    found = _MP3_SIZE_FIELD.search(header) if header.startswith((b"ID3", b"\xff")) else None
    return found.start() + int.from_bytes(found[1]) if found else None


def can_seek_accurately(header: bytes) -> bool:
    """Return whether FFmpeg can seek accurately in this file.

    It seeks in a WAV file by the header's bit rate, which is often wrong for ADPCM and similar codings.
    """
    return not header.startswith(b"RIFF") or is_plain_wav(header)


def is_plain_wav(header: bytes) -> bool:
    coding = int.from_bytes(header.partition(b"fmt ")[2][4:6], "little")
    return header.startswith(b"RIFF") and header[8:12] == b"WAVE" and coding in _PLAIN_WAV_CODINGS


def unreadable_error(cause: Message = _UNREADABLE) -> InputError:
    return InputError("unreadable_recording", cause)


def read_header(path: Path) -> bytes:
    """Return the start of a recording. Raise `InputError` if the file cannot be read, or plainly has no sound."""
    try:
        if not path.is_file():
            raise unreadable_error(Message("The recording was not found. It may have been moved or renamed."))
        with path.open("rb") as file:
            header = file.read(HEADER_BYTES)
    except OSError:
        cause = Message("The recording cannot be opened: it is in use, or you may not read it.")
        raise unreadable_error(cause) from None
    if not header:
        raise unreadable_error(Message("The recording is empty."))
    if is_copy_protected(header):
        cause = Message("The recording is copy-protected (DRM). Ask for a copy without the protection.")
        raise unreadable_error(cause)
    return header


class Decoder:
    """Decode a recording from the second `first` on, with all of its tracks mixed and its dropouts as silence.

    A recording that cannot be read raises `InputError`, and a missing system library raises `ImportError`.
    """

    def __init__(self, path: Path, pcm_rate: int = DEFAULT_PCM_RATE, first: int = 0) -> None:
        self._header = header = read_header(path)
        self._size = path.stat().st_size
        self._path, self._pcm_rate = path, pcm_rate if is_headerless(path) else None
        self._has_reliable_length = not self._pcm_rate and has_reliable_length(header, self._size)
        self.can_seek = can_seek_accurately(header)
        self.first = self.reached = first
        self.expected_duration: float | None = None
        self.length = 0
        """The position of the last sample so far. It is the recording's length once `seconds` has ended."""
        self.problem: Message | None = None

    def stated_duration(self) -> float | None:
        """Return the length that the header gives, or `None` if only decoding can tell the true one."""
        is_whole = abs(self._size - (_stated_size(self._header) or -inf)) <= _TRAILING_TAG_BYTES
        if not (self._pcm_rate or is_whole or self._header[4:12] == b"ftypM4A "):
            return None
        with closing(MediaFile(self._path, self._pcm_rate, header_only=True)) as file:
            return file.duration if file.tracks and not file.starts_late else None

    def seconds(self) -> Generator[tuple[int, SampleArray], None, None]:
        """Yield each second's number and its two channels. The last second is padded with silence."""
        with ExitStack() as cleanup:

            def open_file() -> MediaFile:
                return cleanup.enter_context(closing(MediaFile(self._path, self._pcm_rate)))

            # Each track is read from a file of its own, so that none has to be kept while waiting for another.
            files = [open_file()]
            files += [open_file() for _ in files[0].tracks[1:]]
            self.expected_duration = files[0].duration
            start = max(self.first - _RUN_UP_SECONDS, 0)
            tracks = [file.read_track(track, start) for file, track in zip(files, files[0].tracks, strict=False)]
            yield from self._mix(heapq.merge(*tracks, key=lambda block: block.position))
        if not (self.length or self.first):
            raise unreadable_error()
        lost = max(file.undecodable_seconds for file in files)
        if self._has_reliable_length:
            decoded = self.length / SAMPLE_RATE - files[0].dropout_seconds
            lost = max(lost, (self.expected_duration or 0) - decoded)
        if lost > _TOLERATED_LOSS_SECONDS or any(file.has_read_error for file in files):
            self.problem = _DAMAGED

    def _mix(self, blocks: Iterator[Block]) -> Iterator[tuple[int, SampleArray]]:
        unfinished: defaultdict[int, SampleArray] = defaultdict(lambda: np.zeros((2, SAMPLE_RATE), np.float32))

        def finish_before(end: int) -> Iterator[tuple[int, SampleArray]]:
            for second in range(self.reached, end):
                sound = unfinished[second]
                del unfinished[second]
                if (peak := np.abs(sound).max()) > 1:
                    sound /= peak
                self.reached = second + 1
                yield second, sound

        for position, sound in blocks:
            yield from finish_before(position // SAMPLE_RATE)
            end, sound = position + sound.shape[1], _at_most_stereo(sound)
            self.length = max(self.length, end)
            for second in range(self.reached, ceil(end / SAMPLE_RATE)):
                origin = second * SAMPLE_RATE
                start, stop = max(position, origin), min(end, origin + SAMPLE_RATE)
                unfinished[second][:, start - origin : stop - origin] += sound[:, start - position : stop - position]
        yield from finish_before(ceil(self.length / SAMPLE_RATE))


def _at_most_stereo(sound: SampleArray) -> SampleArray:
    if not np.abs(sound).max() <= 1:
        sound = np.clip(np.nan_to_num(sound), -1, 1)
    if len(sound) > 2:  # Speech is often in the third channel, the centre.
        sound = sound[:2] + sound[2:].sum(axis=0) * np.float32(0.7)
    return sound
