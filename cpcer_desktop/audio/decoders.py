"""Decode a recording into one-second blocks of samples, and report what is wrong with the file.

FFmpeg is always given an open file, never a name or an address, so it cannot reach the network.
"""

from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QCoreApplication, QFile, QIODevice, QObject, QTimer
from PySide6.QtMultimedia import QAudioBuffer, QAudioBufferOutput, QAudioDecoder, QAudioFormat, QMediaPlayer

from cpcer_desktop.audio.protocol import AudioEvent, DecodeFinished, DecodeProgress
from cpcer_desktop.audio.samples import SAMPLE_RATE, Resampler, SampleArray, SampleStore
from cpcer_desktop.i18n import Message

HEADER_BYTES = 1 << 20
_WINDOWS_MEDIA = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
_WINDOWS_MEDIA_DRM_GUIDS = [
    bytes.fromhex(guid) for guid in ("fbb3112223bdd211b4b700a0c955fc6e", "14e68a292226174cb935dae07ee9289c")
]
_PLAIN_WAV_CODINGS = {0x1, 0x3, 0x6, 0x7, 0x31, 0xFFFE}  # PCM, float, A-law, µ-law, GSM, extensible


def is_copy_protected(header: bytes) -> bool:
    """Return whether the header shows DRM. FFmpeg would play such a file as noise."""
    if header.startswith(_WINDOWS_MEDIA):
        return any(lock in header for lock in _WINDOWS_MEDIA_DRM_GUIDS)
    return header[4:8] == b"ftyp" and header[8:12] == b"M4P "


def has_reliable_length(header: bytes) -> bool:
    """Return whether the header states the audio's true length.

    FFmpeg only guesses the length of bare MP3 or AAC frames, and a video may last longer than its audio.
    """
    if header.startswith((b"RIFF", b"fLaC", b"OggS")) or header[4:12] == b"ftypM4A ":
        return True
    return header.startswith((b"ID3", b"\xff")) and any(
        tag in header for tag in (b"Xing\0\0\0", b"Info\0\0\0", b"VBRI\0")
    )


def can_seek_accurately(header: bytes) -> bool:
    """Return whether FFmpeg can seek accurately in this file.

    It seeks in a WAV file by the header's bit rate, which is often wrong for ADPCM and similar codings.
    """
    if not header.startswith(b"RIFF"):
        return True
    return int.from_bytes(header.partition(b"fmt ")[2][4:6], "little") in _PLAIN_WAV_CODINGS


SAMPLE_TYPES: dict[QAudioFormat.SampleFormat, tuple[type[np.number[Any]], int, int]] = {
    QAudioFormat.SampleFormat.UInt8: (np.uint8, 128, 2**7),
    QAudioFormat.SampleFormat.Int16: (np.int16, 0, 2**15),
    QAudioFormat.SampleFormat.Int32: (np.int32, 0, 2**31),
    QAudioFormat.SampleFormat.Float: (np.float32, 0, 1),
}
"""For each of Qt's formats: numpy's type, the value of silence, and full scale."""

_HEADERLESS_SECONDS_AT_ONCE = 20
_SEEKING_SPEED = 60
_RUN_UP_MS = 1000  # The first frames after a seek decode wrongly.


class Decoder(QObject):
    """The base of the decoders, which deliver a file's audio one second at a time.

    It calls `on_second` for each second from `first` on, and then `on_end` with the file's length in samples. The
    length is 0 if no audio was found.
    """

    def __init__(
        self, file: QFile, first: int, on_second: Callable[[int, SampleArray], object], on_end: Callable[[int], object]
    ) -> None:
        super().__init__()
        self.first = self.reached = first
        self.expected_duration: float | None = None
        self.has_failed = self.is_stopped = False
        self._file, self._on_second, self._on_end = file, on_second, on_end
        self._format = QAudioFormat()
        self._resampler: Resampler | None = None
        self._pending = bytearray()
        self._bytes_per_second = 0

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        self.is_stopped = True
        # Qt objects must not be released inside their own signals.
        QTimer.singleShot(0, self, self._release)

    def _release(self) -> None:
        self._file.close()

    def _set_format(self, audio_format: QAudioFormat) -> None:
        self._format = audio_format
        self._bytes_per_second = audio_format.bytesPerFrame() * audio_format.sampleRate()
        self._resampler = Resampler(audio_format.sampleRate(), min(audio_format.channelCount(), 2))

    def _add_bytes(self, data: bytes | bytearray | memoryview) -> None:
        self._pending += data
        if len(self._pending) >= self._bytes_per_second:
            self._convert()

    def _convert(self) -> None:
        assert self._resampler
        kind, silence, full = SAMPLE_TYPES[self._format.sampleFormat()]
        size = len(self._pending) - len(self._pending) % self._format.bytesPerFrame()
        data, self._pending = self._pending[:size], self._pending[size:]
        sound = np.frombuffer(data, kind).reshape(-1, self._format.channelCount()).T.astype(np.float32, order="C")
        sound = (sound - np.float32(silence)) / np.float32(full)
        if not np.abs(sound).max(initial=0) <= 1:
            sound = np.clip(np.nan_to_num(sound), -1, 1)
        if len(sound) > 2:  # Speech is often in the third channel, the centre.
            sound = sound[:2] + sound[2:].sum(axis=0) * np.float32(0.7)
        self._emit_seconds(self._resampler.feed(sound))

    def _emit_seconds(self, seconds: list[SampleArray]) -> None:
        for sound in seconds:
            self.reached += 1
            self._on_second(self.reached - 1, sound)

    def _end(self) -> None:
        if self.is_stopped:
            return
        self.stop()
        if self._resampler:
            self._convert()
            self._emit_seconds(self._resampler.finish())
        length = self._resampler.length if self._resampler else 0
        self._on_end(length and self.first * SAMPLE_RATE + length)


class RawPcmDecoder(Decoder):
    """Decode headerless PCM as Korean corpora supply it: 16-bit mono at 16 kHz."""

    def start(self) -> None:
        audio_format = QAudioFormat()
        audio_format.setSampleRate(SAMPLE_RATE)
        audio_format.setChannelCount(1)
        audio_format.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._set_format(audio_format)
        self.expected_duration = self._file.size() / self._bytes_per_second
        self._file.seek(self.first * self._bytes_per_second)
        self._read_next_chunk()

    def _read_next_chunk(self) -> None:
        if self.is_stopped:
            return
        if data := self._file.read(_HEADERLESS_SECONDS_AT_ONCE * self._bytes_per_second).data():
            self._add_bytes(data)
            QTimer.singleShot(0, self, self._read_next_chunk)
        else:
            self._end()


class SequentialDecoder(Decoder):
    """Decode a whole file from its start, as fast as possible. Positions are exact because every sample is counted."""

    def start(self) -> None:
        self._decoder = decoder = QAudioDecoder(self)
        decoder.bufferReady.connect(self._on_buffer)
        # The decoder's `error` signal is hidden by a method of the same name, so the error is read just after decoding
        # stops.
        decoder.isDecodingChanged.connect(lambda is_on: is_on or QTimer.singleShot(0, self, self._finish))
        decoder.setSourceDevice(self._file)
        decoder.start()
        self.expected_duration = decoder.duration() / 1000 if decoder.duration() > 0 else None
        if not decoder.isDecoding():
            self._finish()

    def _on_buffer(self) -> None:
        if self.is_stopped:
            return
        buffer = self._decoder.read()
        if not buffer.isValid():  # Qt sends no further buffer after an invalid one.
            self._finish()
            return
        if not self._resampler:
            self._set_format(buffer.format())
        self._add_bytes(buffer.constData())

    def _finish(self) -> None:
        self.has_failed = bool(self._decoder.errorString())
        self._end()

    def _release(self) -> None:
        self._decoder.stop()
        super()._release()


class SeekingDecoder(Decoder):
    """Decode from the middle of a file.

    Qt's decoder cannot seek but its media player can, so this plays very fast to no device. A seek lands only near its
    target, so the position is taken from the time stamp of the first buffer.
    """

    def start(self) -> None:
        self._has_sought = False
        self._player, output = QMediaPlayer(self), QAudioBufferOutput(self)
        output.audioBufferReceived.connect(self._on_buffer)
        self._player.setAudioBufferOutput(output)
        self._player.mediaStatusChanged.connect(self._on_status)
        self._player.setSourceDevice(self._file)

    def _on_status(self, status: QMediaPlayer.MediaStatus) -> None:
        if status == QMediaPlayer.MediaStatus.LoadedMedia and not (self._has_sought or self.is_stopped):
            self._has_sought = True
            self._player.setPlaybackRate(_SEEKING_SPEED)
            self._player.setPosition(max(1000 * self.first - _RUN_UP_MS, 0))
            self._player.play()
        elif status == QMediaPlayer.MediaStatus.EndOfMedia:
            self._end()
        elif status == QMediaPlayer.MediaStatus.InvalidMedia:
            self.stop()

    def _on_buffer(self, buffer: QAudioBuffer) -> None:
        if self.is_stopped or not buffer.isValid():
            return
        early = 0
        if not self._resampler:
            audio_format, start = buffer.format(), buffer.startTime() / 1e6
            self.first = self.reached = max(self.first, ceil(start))
            early = round((self.first - start) * audio_format.sampleRate())
            if early >= buffer.frameCount():
                return
            self._set_format(audio_format)
        self._add_bytes(buffer.constData()[early * self._format.bytesPerFrame() :])

    def _release(self) -> None:
        self._player.stop()
        self._player.setSource("")
        super()._release()


_REPORT_EVERY_MS = 80
_TOLERATED_LOSS_SECONDS = 1.0
_SECONDS_BEFORE, _SECONDS_AFTER = 8, 15
_WORTH_A_SEEK_SECONDS = 60
_PREFETCH_SECONDS = 60
_UNREADABLE = Message(
    "No sound could be read from this file. It is damaged or protected, or it is not a recording. "
    "WAV, MP3, M4A, WMA, FLAC, OGG, MP4 and PCM can be played."
)
_DAMAGED = Message("A part of the recording is damaged or missing, so what you hear may be out of place.")


class RecordingLoader(QObject):
    """Open one recording in the audio process, decode it, and report progress and problems.

    One decoder goes through the whole file. A second one prefetches any wanted position that the first has not reached.
    """

    def __init__(self, path: Path, report: Callable[[AudioEvent], object]) -> None:
        super().__init__()
        self.samples = SampleStore()
        self._path, self._report = path, report
        self._decoder: Decoder | None = None
        self._prefetcher: Decoder | None = None
        self._attempted_prefetches: set[int] = set()
        self._is_headerless = self._has_reliable_length = self._may_seek = False
        self._peaks: dict[int, tuple[bytes, bytes]] = {}
        self._report_timer = QTimer(self, singleShot=True, interval=_REPORT_EVERY_MS)
        self._report_timer.timeout.connect(self._report_peaks)

    def start(self) -> None:
        if not self._path.is_file():
            self._fail(Message("The recording was not found. It may have been moved or renamed."))
        elif not (file := self._open()).isOpen():
            self._fail(Message("The recording cannot be opened: it is in use, or you may not read it."))
        elif not (header := bytes(file.peek(HEADER_BYTES).data())):
            self._fail(Message("The recording is empty."))
        elif is_copy_protected(header):
            self._fail(Message("The recording is copy-protected (DRM). Ask for a copy without the protection."))
        else:
            self._is_headerless = self._path.suffix.lower() == ".pcm" and not header.startswith(b"RIFF")
            self._has_reliable_length = has_reliable_length(header)
            self._may_seek = can_seek_accurately(header)
            self._decoder = (RawPcmDecoder if self._is_headerless else SequentialDecoder)(
                file, 0, self._store_second, self._finish
            )
            self._decoder.start()

    def prefetch(self, position: float) -> None:
        """Make sure that the audio around `position` is decoded soon."""
        if not self._decoder or self._decoder.is_stopped or not self._may_seek:
            return
        last = int(position) + _SECONDS_AFTER
        if self.samples.length is not None:
            last = min(last, (self.samples.length - 1) // SAMPLE_RATE)
        seconds = range(max(int(position) - _SECONDS_BEFORE, 0), last + 1)
        missing = next((second for second in seconds if second not in self.samples), 0)
        if missing < self._decoder.reached + _WORTH_A_SEEK_SECONDS:
            return
        prefetcher = self._prefetcher
        is_on_its_way = (
            prefetcher
            and not prefetcher.is_stopped
            and prefetcher.first <= missing < prefetcher.reached + _SECONDS_AFTER
        )
        if is_on_its_way or missing in self._attempted_prefetches:
            return
        self._stop_prefetcher()
        decoder_class = RawPcmDecoder if self._is_headerless else SeekingDecoder
        self._prefetcher = decoder_class(self._open(), missing, self._store_prefetched_second, self._on_prefetch_end)
        self._attempted_prefetches = {missing}  # If this prefetch yields nothing, the same second is not tried again.
        self._prefetcher.start()

    def close(self) -> None:
        self._report_timer.stop()
        self._stop_prefetcher()
        if self._decoder:
            self._dispose(self._decoder)
        self.samples, self._decoder = SampleStore(), None

    def _open(self) -> QFile:
        file = QFile(str(self._path))
        file.open(QIODevice.OpenModeFlag.ReadOnly)
        return file

    def _dispose(self, decoder: Decoder) -> None:
        decoder.stop()
        QTimer.singleShot(0, decoder.deleteLater)
        # A parent keeps the decoder alive until Qt deletes it.
        decoder.setParent(QCoreApplication.instance())

    def _stop_prefetcher(self) -> None:
        if self._prefetcher:
            self._dispose(self._prefetcher)
        self._prefetcher = None

    def _fail(self, problem: Message) -> None:
        self.samples.length = 0
        self._report(DecodeFinished(0, problem))

    def _store_second(self, second: int, sound: SampleArray) -> None:
        self._peaks[second] = self.samples.put(second, sound)
        if not self._report_timer.isActive():
            self._report_timer.start()

    def _store_prefetched_second(self, second: int, sound: SampleArray) -> None:
        if second not in self.samples:
            self._store_second(second, sound)
        if self._prefetcher and second == self._prefetcher.first + _PREFETCH_SECONDS:
            self._prefetcher.stop()

    def _on_prefetch_end(self, length: int) -> None:
        self.samples.length = length or self.samples.length

    def _report_peaks(self) -> None:
        assert self._decoder
        reached, expected = self._decoder.reached, self._decoder.expected_duration
        self._report(DecodeProgress(self._peaks, reached, expected, self.samples.has_two_channels))
        self._peaks = {}

    def _finish(self, length: int) -> None:
        assert self._decoder
        self._stop_prefetcher()
        self._report_timer.stop()
        if not length:
            self._fail(_UNREADABLE)
            return
        self.samples.length = length
        self._report_peaks()
        lost = (self._decoder.expected_duration or 0) - length / SAMPLE_RATE if self._has_reliable_length else 0
        is_damaged = self._decoder.has_failed or lost > _TOLERATED_LOSS_SECONDS
        self._report(DecodeFinished(length / SAMPLE_RATE, _DAMAGED if is_damaged else None))
