"""Read a file's audio tracks with the FFmpeg libraries that come with PySide6.

Qt's own decoder counts samples instead of reading timestamps, fixes the sample rate at the first frame and reads only
one track. Its times are therefore wrong for many real recordings, so the libraries are called directly.
"""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_int64, c_uint64, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from cpcer_desktop.audio.samples import SAMPLE_RATE, SampleArray

_NO_TIMESTAMP = -(2**63)
_END_OF_FILE = -int.from_bytes(b"EOF ", "little")
_AUDIO = 1  # AVMEDIA_TYPE_AUDIO
_PACKED_FLOAT = 3  # AV_SAMPLE_FMT_FLT
_DISCARD_ALL = 48
_SEEK_BACKWARD = 1
_LOG_QUIET = -8

# These hold bare audio. FFmpeg makes up their timestamps from the first frame's sample rate or from the header.
_WITHOUT_TIMESTAMPS = {"aac", "ac3", "aiff", "amr", "mp3", "s16le", "w64", "wav"}
# These place every track on a timeline that begins at zero. Other formats begin at an arbitrary clock time.
_BEGINNING_AT_ZERO = {"matroska", "mov"}
_LOWEST_RATE = 2000  # A lower one comes from a damaged header, and would turn seconds of sound into hours.
_TOLERATED_DRIFT_SECONDS = 0.1
# A timestamp that jumps further than this is a restarted clock, as in joined files, and not an overlap or a dropout.
_LONGEST_OVERLAP_SECONDS, _LONGEST_DROPOUT_SECONDS = 1.0, 3600.0


# Each structure has only its leading fields, which FFmpeg 7 and later lay out alike.
class _Stream(Structure):
    _fields_ = (
        ("av_class", c_void_p),
        ("index", c_int),
        ("id", c_int),
        ("codecpar", POINTER(c_int)),  # It begins with the media type and the codec's id.
        ("priv_data", c_void_p),
        ("time_base", c_int * 2),
        ("start_time", c_int64),
        ("duration", c_int64),
        ("nb_frames", c_int64),
        ("disposition", c_int),
        ("discard", c_int),
    )


class _FormatContext(Structure):
    _fields_ = (
        ("av_class", c_void_p),
        ("iformat", POINTER(c_char_p)),  # It begins with the format's names.
        ("oformat", c_void_p),
        ("priv_data", c_void_p),
        ("pb", c_void_p),
        ("ctx_flags", c_int),
        ("nb_streams", c_int),
        ("streams", POINTER(POINTER(_Stream))),
        ("groups_chapters_and_url", c_void_p * 5),
        ("start_time", c_int64),
        ("duration", c_int64),
    )


class _Packet(Structure):
    _fields_ = (
        ("buf", c_void_p),
        ("pts", c_int64),
        ("dts", c_int64),
        ("data", c_void_p),
        ("size", c_int),
        ("stream_index", c_int),
        ("flags", c_int),
        ("side_data", c_void_p),
        ("side_data_elems", c_int),
        ("duration", c_int64),
    )


class _Frame(Structure):
    _fields_ = (
        ("data", c_void_p * 8),
        ("linesize", c_int * 8),
        ("extended_data", c_void_p),
        ("width_and_height", c_int * 2),
        ("nb_samples", c_int),
        ("format", c_int),
        ("picture_properties", c_int * 4),
        ("pts", c_int64),
    )


class _ChannelLayout(Structure):
    _fields_ = (("order", c_int), ("nb_channels", c_int), ("mask", c_uint64), ("opaque", c_void_p))


class _Option(Structure):
    _fields_ = (("name", c_char_p), ("help", c_char_p), ("offset", c_int))


# For each library, in the order of loading: each function's result type, and then the types of its arguments.
_FUNCTIONS: dict[str, dict[str, tuple[Any, ...]]] = {
    "avutil": {
        "av_channel_layout_default": (None, c_void_p, c_int),
        "av_dict_free": (None, c_void_p),
        "av_dict_set": (c_int, c_void_p, c_char_p, c_char_p, c_int),
        "av_frame_alloc": (POINTER(_Frame),),
        "av_frame_free": (None, c_void_p),
        "av_log_set_level": (None, c_int),
        "av_opt_find": (POINTER(_Option), c_void_p, c_char_p, c_char_p, c_int, c_int),
        "av_opt_set": (c_int, c_void_p, c_char_p, c_char_p, c_int),
    },
    "swresample": {
        "swr_alloc_set_opts2": (c_int, c_void_p, c_void_p, c_int, c_int, c_void_p, c_int, c_int, c_int, c_void_p),
        "swr_convert": (c_int, c_void_p, c_void_p, c_int, c_void_p, c_int),
        "swr_free": (None, c_void_p),
        "swr_init": (c_int, c_void_p),
    },
    "avcodec": {
        "av_packet_alloc": (POINTER(_Packet),),
        "av_packet_free": (None, c_void_p),
        "av_packet_unref": (None, c_void_p),
        "avcodec_alloc_context3": (c_void_p, c_void_p),
        "avcodec_find_decoder": (c_void_p, c_int),
        "avcodec_free_context": (None, c_void_p),
        "avcodec_open2": (c_int, c_void_p, c_void_p, c_void_p),
        "avcodec_parameters_to_context": (c_int, c_void_p, c_void_p),
        "avcodec_receive_frame": (c_int, c_void_p, c_void_p),
        "avcodec_send_packet": (c_int, c_void_p, c_void_p),
    },
    "avformat": {
        "av_find_input_format": (c_void_p, c_char_p),
        "av_read_frame": (c_int, c_void_p, c_void_p),
        "av_seek_frame": (c_int, c_void_p, c_int, c_int64, c_int),
        "avformat_alloc_context": (POINTER(_FormatContext),),
        "avformat_close_input": (None, c_void_p),
        "avformat_find_stream_info": (c_int, c_void_p, c_void_p),
        "avformat_open_input": (c_int, c_void_p, c_char_p, c_void_p, c_void_p),
        "avio_closep": (c_int, c_void_p),
        "avio_open": (c_int, c_void_p, c_char_p, c_int),
    },
}


@cache
def load_libraries() -> SimpleNamespace:
    """Return FFmpeg's functions. Raise `ImportError` if they, or a system library that they need, are missing."""
    # Qt's build loads Qt Multimedia with it, which would print the sound servers that it cannot find.
    os.environ.setdefault("QT_LOGGING_RULES", "qt.multimedia.*=false")
    package = find_spec("PySide6")
    folder = Path(next(iter(package.submodule_search_locations or ()), "") if package else "")
    patterns = {"win32": "{}-*.dll", "darwin": "Qt/lib/lib{}.*.dylib"}
    functions = SimpleNamespace()
    for name, signatures in _FUNCTIONS.items():
        files = sorted(folder.glob(patterns.get(sys.platform, "Qt/lib/lib{}.so.*").format(name)))
        if not files:
            raise ImportError("FFmpeg")
        library = _load_library(files[0])
        for function_name, (result, *arguments) in signatures.items():
            function = getattr(library, function_name)
            function.restype, function.argtypes = result, arguments
            setattr(functions, function_name, function)
    functions.av_log_set_level(_LOG_QUIET)  # FFmpeg prints a file's tags, which desktops log.
    return functions


def _load_library(path: Path) -> ctypes.CDLL:
    try:
        if sys.platform != "linux":
            return ctypes.CDLL(str(path))
        # Qt's build names OpenSSL functions that it neither has nor needs, and ctypes would bind them all at once.
        dlopen = ctypes.CDLL(None).dlopen
        dlopen.restype = c_void_p
        return ctypes.CDLL(str(path), handle=dlopen(os.fsencode(path), os.RTLD_LAZY))
    except OSError as error:
        raise ImportError(str(error)) from None


class Block(NamedTuple):
    """About a second of one track at `SAMPLE_RATE`, with the position of its first sample in the recording."""

    position: int
    sound: SampleArray


class MediaFile:
    """An open file, from which one audio track can be read once. A file that FFmpeg cannot read has no tracks.

    With `pcm_rate`, the file is taken as headerless 16-bit mono at that rate. With `header_only`, FFmpeg does not
    examine the sound, which is enough for the `duration` that a header states.
    """

    def __init__(self, path: Path, pcm_rate: int | None = None, *, header_only: bool = False) -> None:
        self.tracks: list[int] = []
        self.duration: float | None = None
        """The length that the header states or FFmpeg guesses."""
        self.starts_late = False
        self.undecodable_seconds = self.dropout_seconds = 0.0
        self.has_read_error = False
        self._av = av = load_libraries()
        self._cleanup = ExitStack()
        file, options = c_void_p(), c_void_p()
        self._context = av.avformat_alloc_context()
        self._cleanup.callback(av.avio_closep, byref(file))
        self._cleanup.callback(av.avformat_close_input, byref(self._context))
        self._cleanup.callback(av.av_dict_free, byref(options))
        if av.avio_open(byref(file), b"file:" + os.fsencode(path), 1) < 0:
            return
        self._context.contents.pb = file
        # No protocol has this name, so a playlist can open nothing: no address, and no other file.
        av.av_dict_set(byref(options), b"protocol_whitelist", b"none", 0)
        if pcm_rate:
            av.av_dict_set(byref(options), b"sample_rate", b"%d" % pcm_rate, 0)
        if header_only:
            av.av_dict_set(byref(options), b"max_probe_packets", b"0", 0)
            av.av_dict_set(byref(options), b"analyzeduration", b"1", 0)
        forced_format = av.av_find_input_format(b"s16le") if pcm_rate else None
        if av.avformat_open_input(byref(self._context), b"", forced_format, byref(options)) < 0:
            return
        av.avformat_find_stream_info(self._context, None)
        context = self._context.contents
        self._streams = [context.streams[index].contents for index in range(context.nb_streams)]
        self._format = context.iformat[0].decode().partition(",")[0]
        has_origin = context.start_time != _NO_TIMESTAMP and self._format not in _BEGINNING_AT_ZERO
        self._origin: float = context.start_time / 1e6 if has_origin else 0.0
        self.duration = context.duration / 1e6 if context.duration > 0 else None
        self.starts_late = context.start_time / 1e6 - self._origin > _TOLERATED_DRIFT_SECONDS
        self.tracks = [stream.index for stream in self._streams if stream.codecpar[0] == _AUDIO]

    def close(self) -> None:
        self._cleanup.close()

    def read_track(self, track: int, start: float = 0) -> Iterator[Block]:
        """Yield a track's sound in order, each block at its true time, beginning at or shortly before `start`."""
        av, stream = self._av, self._streams[track]
        tick = stream.time_base[0] / stream.time_base[1]
        if not (decoder := self._open_decoder(stream)):
            self.has_read_error = True
            return
        if start and av.av_seek_frame(self._context, track, round((start + self._origin) / tick), _SEEK_BACKWARD) < 0:
            return
        rate = c_int.from_address(self._option_address(decoder, b"ar"))
        layout = _ChannelLayout.from_address(self._option_address(decoder, b"ch_layout"))
        resampler = _Resampler(av)
        self._cleanup.callback(resampler.close)
        has_timestamps = self._format not in _WITHOUT_TIMESTAMPS
        time, origin, is_first = 0.0, self._origin, True
        for frame in self._frames(stream, decoder):
            jump = 0.0
            if frame.pts != _NO_TIMESTAMP and (has_timestamps or (start and is_first)):
                jump = frame.pts * tick - origin - time
            if not is_first and abs(jump) <= _TOLERATED_DRIFT_SECONDS:
                jump = 0.0
            elif not -_LONGEST_OVERLAP_SECONDS < jump < _LONGEST_DROPOUT_SECONDS + start:
                origin, jump = origin + jump, 0.0
            time += jump
            self.dropout_seconds += 0 if is_first else jump
            audio_format = (frame.format, rate.value, layout.nb_channels)
            if jump or audio_format != resampler.audio_format:
                yield from resampler.finish()
                if not resampler.restart(audio_format, round(time * SAMPLE_RATE)):
                    self.has_read_error = True
                    return
            if block := resampler.feed(frame):
                yield block
            time, is_first = time + frame.nb_samples / rate.value, False
        yield from resampler.finish()

    def _option_address(self, decoder: int, name: bytes) -> int:
        """Return where the decoder keeps a value up to date. The place differs between versions of FFmpeg."""
        offset: int = self._av.av_opt_find(decoder, name, None, 0, 0).contents.offset
        return decoder + offset

    def _open_decoder(self, stream: _Stream) -> int | None:
        av = self._av
        codec = av.avcodec_find_decoder(stream.codecpar[1])
        decoder = c_void_p(av.avcodec_alloc_context3(codec))
        self._cleanup.callback(av.avcodec_free_context, byref(decoder))
        av.avcodec_parameters_to_context(decoder, stream.codecpar)
        # The decoder needs the time base to move a timestamp past the encoder's padding.
        av.av_opt_set(decoder, b"pkt_timebase", b"%d/%d" % tuple(stream.time_base), 0)
        return decoder.value if codec and av.avcodec_open2(decoder, codec, None) >= 0 else None

    def _frames(self, stream: _Stream, decoder: int) -> Iterator[_Frame]:
        """Yield the stream's decoded frames, skipping damaged packets. Each frame is valid until the next."""
        av = self._av
        for other in self._streams:
            if other is not stream:
                other.discard = _DISCARD_ALL
        packet_pointer, frame_pointer = av.av_packet_alloc(), av.av_frame_alloc()
        self._cleanup.callback(av.av_packet_free, byref(packet_pointer))
        self._cleanup.callback(av.av_frame_free, byref(frame_pointer))
        packet, frame = packet_pointer.contents, frame_pointer.contents
        status = 0
        while status >= 0:
            if (status := av.av_read_frame(self._context, packet_pointer)) < 0:
                self.has_read_error |= status != _END_OF_FILE
                av.avcodec_send_packet(decoder, None)
            elif packet.stream_index == stream.index and av.avcodec_send_packet(decoder, packet_pointer) < 0:
                self.undecodable_seconds += packet.duration * stream.time_base[0] / stream.time_base[1]
            av.av_packet_unref(packet_pointer)
            while av.avcodec_receive_frame(decoder, frame_pointer) >= 0:
                yield frame


class _Resampler:
    """Convert an unbroken run of frames of one format to `SAMPLE_RATE`, and gather it into blocks."""

    def __init__(self, av: SimpleNamespace) -> None:
        self.audio_format: tuple[int, int, int] | None = None
        """The sample format, the sample rate and the number of channels."""
        self._av, self._context = av, c_void_p()
        self._position = self._filled = self._rate = 0
        self._buffer: SampleArray = np.empty((0, 1), np.float32)
        self._address = 0

    def restart(self, audio_format: tuple[int, int, int], position: int) -> bool:
        """Begin a new run at `position`, and return whether its format can be converted."""
        sample_format, self._rate, channels = self.audio_format = audio_format
        self._position, self._buffer = position, np.empty((0, channels), np.float32)
        if self._rate < _LOWEST_RATE:
            return False
        layout = _ChannelLayout()
        self._av.av_channel_layout_default(byref(layout), channels)
        formats = (byref(layout), _PACKED_FLOAT, SAMPLE_RATE, byref(layout), sample_format, self._rate)
        status = self._av.swr_alloc_set_opts2(byref(self._context), *formats, 0, None)
        return bool(status >= 0 and self._av.swr_init(self._context) >= 0)

    def feed(self, frame: _Frame) -> Block | None:
        self._convert(frame.extended_data, frame.nb_samples)
        return self._take_block() if self._filled >= SAMPLE_RATE else None

    def finish(self) -> Iterator[Block]:
        if self.audio_format:
            self._convert(None, 0)
        if self._filled:
            yield self._take_block()

    def close(self) -> None:
        self._av.swr_free(byref(self._context))

    def _convert(self, data: int | None, count: int) -> None:
        needed = self._filled + count * SAMPLE_RATE // self._rate + SAMPLE_RATE // 4
        if needed > len(self._buffer):
            larger = np.empty((needed + SAMPLE_RATE, self._buffer.shape[1]), np.float32)
            larger[: self._filled] = self._buffer[: self._filled]
            self._buffer, self._address = larger, larger.ctypes.data
        target = c_void_p(self._address + self._filled * self._buffer.strides[0])
        room = len(self._buffer) - self._filled
        self._filled += max(self._av.swr_convert(self._context, byref(target), room, data, count), 0)

    def _take_block(self) -> Block:
        block = Block(self._position, self._buffer[: self._filled].T.copy())
        self._position, self._filled = self._position + self._filled, 0
        return block
