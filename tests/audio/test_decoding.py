import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.pitch_recordings import (
    CLIP_SECONDS,
    CLIPS,
    ENCODINGS,
    PERIOD,
    RATE,
    place_of,
    sweep,
    write_variable_mp3,
    write_wav,
)
from cpcer_desktop.audio.decoders import Decoder, can_seek_accurately
from cpcer_desktop.audio.protocol import PEAKS_PER_SECOND
from cpcer_desktop.gui.pair.pair_tab import example_recording


def read(path, first):
    """The second that decoding began at, the left channel from there on, and the length that it found."""
    decoder = Decoder(path, first=first)
    seconds = dict(decoder.seconds())
    return min(seconds), np.concatenate([sound[0] for sound in seconds.values()]), decoder.length


SOUGHT = [name for name in ENCODINGS if can_seek_accurately((CLIPS / name).read_bytes())]


def test_only_a_wav_whose_bit_rate_may_be_untrue_is_never_sought_in():
    assert ENCODINGS.keys() - SOUGHT == {"adpcm.wav"}


@pytest.mark.parametrize(("name", "first"), [(name, 0) for name in ENCODINGS] + [(name, 2) for name in SOUGHT])
def test_each_format_is_read_in_its_place(name, first):
    began, sound, length = read(CLIPS / name, first)
    assert length / RATE == pytest.approx(CLIP_SECONDS, abs=0.15)
    assert (began, place_of(sound[(2 - began) * RATE :])) == (first, pytest.approx(2, abs=0.1))


@pytest.mark.parametrize("first", [0, 2])
def test_headerless_sound_may_have_a_stray_last_byte(tmp_path, first):
    path = tmp_path / "KsponSpeech_E00001.pcm"
    path.write_bytes((sweep(3.5) * 32767).astype("<i2").tobytes() + b"\0")
    began, sound, length = read(path, first)
    assert (began, length, place_of(sound[(2 - first) * RATE :])) == (first, 3.5 * RATE, pytest.approx(2, abs=0.02))


def test_a_seek_in_a_variable_bit_rate_is_exact(needs, tmp_path):
    needs("ffmpeg")
    began, sound, _ = read(write_variable_mp3(tmp_path / "long.mp3", 120), 93)
    assert (began, place_of(sound)) == (93, pytest.approx(93 % PERIOD, abs=0.03))


@pytest.mark.parametrize("name", ["dropout.webm", "dropout.ts", "late.mp4", "two-tracks.mp4"])
def test_a_seek_in_an_irregular_file_keeps_the_true_times(name):
    began, sound, _ = read(CLIPS / name, 8)
    assert (began, place_of(sound)) == (8, pytest.approx(8, abs=0.1))


def test_sound_files_open_without_a_notice_whatever_their_names(bar, opened, call, tmp_path):
    for name in ENCODINGS:
        assert (opened(CLIPS / name), bar.player.duration) == ([], pytest.approx(CLIP_SECONDS, abs=0.15)), name
    assert (opened(Path(shutil.copy(CLIPS / "variable.mp3", tmp_path / "renamed.wav"))), bar.player.duration) == ([], 4)
    assert (opened(Path(shutil.copy(call, tmp_path / "with a header.PCM"))), bar.player.duration) == ([], 24)
    (tmp_path / "bare.PCM").write_bytes(bytes(3 * RATE))
    assert (opened(tmp_path / "bare.PCM"), bar.player.duration) == ([], 1.5)


def test_bad_files_are_named_in_place_and_a_good_one_opens_afterwards(bar, opened, call, tmp_path):
    wma, lock = (CLIPS / "clip.wma").read_bytes(), bytes.fromhex("fbb3112223bdd211b4b700a0c955fc6e")
    cases = {
        "empty.mp3": (b"", "is empty"),
        "text.wav": ("사회자: 회의를 시작하겠습니다.\n".encode() * 500, "No sound could be read"),
        "noise.m4a": (np.random.default_rng(0).bytes(50_000), "No sound could be read"),
        "header only.wav": (call.read_bytes()[:44], "No sound could be read"),
        "unfinished.m4a": ((CLIPS / "clip.m4a").read_bytes()[:6000], "No sound could be read"),
        "locked.wma": (wma[:30] + lock + struct.pack("<Q", 24) + wma[30:], "copy-protected"),
        "absent.wav": (None, "was not found"),
    }
    for name, (data, cause) in cases.items():
        if data is not None:
            (tmp_path / name).write_bytes(data)
        (problem,) = opened(tmp_path / name)
        assert cause in problem, name
        assert (bar.player.duration, bar.play_button.isEnabled(), bar.banner.isVisible()) == (0, False, True)
        bar.player.toggle()
        assert not bar.player.is_playing
    assert (opened(call), bar.player.duration, bar.play_button.isEnabled()) == ([], 24, True)


@pytest.mark.parametrize("name", ["clip.flac", "variable.mp3"])
def test_a_file_that_lost_its_middle_plays_with_a_notice(bar, opened, tmp_path, name):
    data = bytearray((CLIPS / name).read_bytes())
    third = len(data) // 3
    data[third + third // 2 : -third // 4] = bytes(len(data[third + third // 2 : -third // 4]))
    (tmp_path / name).write_bytes(data)
    (problem,) = opened(tmp_path / name)
    assert "damaged or missing" in problem
    assert bar.play_button.isEnabled()


def test_a_recording_can_be_left_while_it_is_being_decoded(bar, opened, until, tmp_path):
    long = write_wav(tmp_path / "long.wav", sweep(PERIOD, 8000), rate=8000, repeats=144)
    for name in ("variable.mp3", "clip.m4a", "clip.wma"):
        bar.open(long)
        bar.show_span(3500, 3501)
        until(lambda: bar.player.decoded_seconds)
        assert (opened(CLIPS / name), bar.player.duration) == ([], pytest.approx(CLIP_SECONDS, abs=0.15))
        assert len(bar.player.peaks[0]) <= (CLIP_SECONDS + 1) * PEAKS_PER_SECOND
    long.unlink()  # Windows refuses while it is open.


def test_the_example_speaks_at_its_times(bar, opened):
    assert opened(example_recording()) == []
    peaks = bar.player.peaks[0]
    for start in (1, 5, 9, 14):
        at = start * PEAKS_PER_SECOND
        assert max(peaks[at - 70 : at - 10]) < 10 < 80 < max(peaks[at : at + 40])


_OPEN_ALL = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from cpcer_desktop.gui.sound.player_bar import PlayerBar
application, bar = QApplication([]), PlayerBar()
for name in sys.argv[1:]:
    bar.open(Path(name))
    while bar.player.is_decoding:
        application.processEvents()
    print(bar.player.duration)
print([name for name in ("PySide6.QtMultimedia", "PySide6.QtNetwork") if name in sys.modules])
"""


def test_playlists_make_no_connection_and_nothing_is_written(needs, call, tmp_path):
    needs("strace")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        address = f"http://127.0.0.1:{port}/a.mp3"
        shutil.copy(call, tmp_path / "other.wav")
        playlists = {
            "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{address}\n#EXT-X-ENDLIST\n",
            "list.mp3": f"ffconcat version 1.0\nfile '{address}'\n",
            "local.mp3": "ffconcat version 1.0\nfile other.wav\n",
            "stream.sdp": f"v=0\no=- 0 0 IN IP4 127.0.0.1\ns=x\nc=IN IP4 127.0.0.1\nt=0 0\nm=audio {port} RTP/AVP 0\n",
        }
        for name, text in playlists.items():
            (tmp_path / name).write_text(text)
        trace = tmp_path / "trace"
        tracing = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=socket,openat,creat"]
        command = [*tracing, sys.executable, "-B", "-c", _OPEN_ALL, *playlists, call]
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == [*["0"] * len(playlists), "24.0", "[]"], done.stderr
    calls = trace.read_text().splitlines()
    assert any("libavformat" in line for line in calls)
    assert [line for line in calls if "AF_INET" in line] == []
    written = [line for line in calls if "O_CREAT" in line or "O_TMPFILE" in line]
    assert [line for line in written if "fontconfig" not in line and "/pulse" not in line] == []
