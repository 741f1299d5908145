import os
import subprocess
import sys
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import pytest

from benchmarks.pitch_recordings import CLIPS, ENCODINGS, IRREGULAR_SECONDS, RATE, place_of, sweep, write_wav
from cpcer_desktop.audio import recording as recording_module
from cpcer_desktop.audio.recording import read_recording, recording_duration
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.workers import run_in_workers
from tests.audio.test_signal import decibels_above_noise, tone


def time_heard_at(recording, second):
    sound = recording.read(second, second + 0.5)
    return place_of(sound) if np.abs(sound).max() > 0.01 else None


@pytest.mark.parametrize(
    ("name", "silent", "audible"),
    [
        ("dropout.webm", [2.5, 6], [1, 7.5]),
        ("dropout.ts", [2.5, 6], [1, 7.5]),
        ("late.mp4", [0, 2], [3.5, 8]),
        ("late.m4a", [0, 2], [3.5, 8]),
        ("two-tracks.mp4", [], [1, 8]),
    ],
)
def test_sound_lies_at_its_timestamps_in_every_track(name, silent, audible):
    recording = read_recording(CLIPS / name)
    assert (recording.duration, recording.problem) == (pytest.approx(IRREGULAR_SECONDS, abs=0.15), None)
    assert recording_duration(CLIPS / name) == recording.duration
    assert [time_heard_at(recording, second) for second in silent] == [None] * len(silent)
    assert [time_heard_at(recording, second) for second in audible] == pytest.approx(audible, abs=0.1)


@pytest.mark.parametrize(
    ("names", "heard"),
    [
        (["first-half.mp3", "second-half.mp3"], [1, 8]),
        (["second-half.mp3", "first-half.mp3"], [5.5, 3.5]),
        (["dropout.ts", "dropout.ts"], [1, 8]),
    ],
)
def test_joined_files_follow_each_other_at_their_own_rates(tmp_path, names, heard):
    joined = tmp_path / names[0]
    joined.write_bytes(b"".join((CLIPS / name).read_bytes() for name in names))
    recording, total = read_recording(joined), sum(recording_duration(CLIPS / name) for name in names)
    assert (recording.duration, recording.problem) == (pytest.approx(total, abs=0.15), None)
    assert recording_duration(joined) == recording.duration
    assert [time_heard_at(recording, second) for second in (1, 8)] == pytest.approx(heard, abs=0.15)


@pytest.mark.parametrize("name", ["dropout.webm", "dropout.ts", "late.mp4", "two-tracks.mp4", *ENCODINGS])
def test_the_duration_is_ffprobes(needs, name):
    needs("ffprobe")
    command = ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", CLIPS / name]
    assert recording_duration(CLIPS / name) == pytest.approx(float(subprocess.check_output(command)), abs=0.15)


@pytest.mark.parametrize("name", ["variable.mp3", "mu-law.wav"])
def test_a_file_that_was_cut_off_lasts_as_long_as_what_is_left(tmp_path, name):
    data = (CLIPS / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    assert recording_duration(tmp_path / name) == pytest.approx(2, abs=0.4)


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_headerless_sound_has_the_rate_that_the_user_gives(tmp_path, rate):
    path = tmp_path / "통화.pcm"
    path.write_bytes((sweep(3, rate) * 32767).astype("<i2").tobytes())
    recording = read_recording(path, rate)
    assert (recording.duration, recording_duration(path, rate)) == pytest.approx((3, 3), abs=0.001)
    assert time_heard_at(recording, 2) == pytest.approx(2, abs=0.02)


def test_a_header_outranks_the_given_rate(tmp_path):
    assert read_recording(write_wav(tmp_path / "call.pcm", sweep(2)), 8000).duration == 2


@pytest.mark.parametrize("rate", [6000, 8000, 11_025, 16_000, 22_050, 44_056, 44_100, 48_000, 96_000])
def test_any_rate_gives_the_same_wave_without_seams(tmp_path, rate):
    recording = read_recording(write_wav(tmp_path / "tone.wav", tone(1234, 2.4, rate), rate=rate))
    assert recording.duration == pytest.approx(2.4, abs=0.001)
    assert decibels_above_noise(recording.read(0.1, 2.3), tone(1234, 2.3)[RATE // 10 :]) > 40


def test_what_is_too_high_to_keep_does_not_fold_back(tmp_path):
    recording = read_recording(write_wav(tmp_path / "high.wav", tone(11_000, 3, 44_100), rate=44_100))
    assert np.abs(recording.read(0.1, 2.9)).max() < 0.001


@pytest.mark.parametrize("gains", [(1, -1), (0, 1), (0, 0, 1), (0, 0, 0, 1, 0, 0)])
def test_no_channel_is_lost_in_the_mix(tmp_path, gains):
    recording = read_recording(write_wav(tmp_path / "call.wav", *(gain * sweep(2) for gain in gains)))
    assert time_heard_at(recording, 1) == pytest.approx(1, abs=0.02)


def test_a_header_with_an_impossible_rate_is_refused(tmp_path):
    with pytest.raises(InputError, match="No sound could be read"):
        read_recording(write_wav(tmp_path / "damaged.wav", sweep(1), rate=64))


def test_reading_is_clipped_to_the_recording(tmp_path):
    recording = read_recording(write_wav(tmp_path / "short.wav", sweep(1.5)))
    lengths = [len(recording.read(*span)) for span in [(-1, 1), (1, 9), (5, 9), (1, 0)]]
    assert lengths == [RATE, RATE // 2, 0, 0]


def test_progress_may_cancel(tmp_path):
    path, shares = write_wav(tmp_path / "long.wav", sweep(25), repeats=4), []

    def progress(share):
        shares.append(share)
        if share > 0.5:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        read_recording(path, progress=progress)
    assert shares == [0, 0.3, 0.6]
    path.unlink()  # Windows refuses while it is open.


def crash(path, pcm_rate):
    os._exit(1)


def test_a_decoder_that_crashes_costs_only_its_recording(monkeypatch):
    monkeypatch.setattr(recording_module, "_decode_for_parent", crash)
    with pytest.raises(InputError, match="No sound could be read"):
        read_recording(CLIPS / "clip.m4a")


def process_id_as_length(path, pcm_rate):
    return os.getpid() * RATE, None


def test_recordings_share_a_decoding_process_until_it_is_lost(monkeypatch):
    monkeypatch.setattr(recording_module, "_decode_for_parent", process_id_as_length)
    monkeypatch.setattr(recording_module, "_idle_children", {os.getpid(): SimpleQueue()})
    first, second = (read_recording(CLIPS / "clip.m4a").duration for _ in range(2))
    assert first == second
    (child := recording_module._idle_or_new_child()).close()
    recording_module._idle_children[os.getpid()].put(child)
    assert read_recording(CLIPS / "clip.m4a").duration != first
    recording_module._idle_or_new_child().close()


def decoded_duration(path):
    return read_recording(path).duration


def test_a_worker_reads_recordings_and_names_a_bad_one():
    results = dict(run_in_workers(decoded_duration, [CLIPS / "clip.m4a", Path(__file__)], workers=1))
    assert (results[0], results[1].code) == (pytest.approx(4, abs=0.1), "unreadable_recording")


def test_workers_decode_after_their_parent_has():
    """The command line's workers may be forked, and so start with a copy of its state."""
    script = """
import sys, pathlib
from cpcer_desktop.audio.recording import read_recording
from cpcer_desktop.tasks.workers import run_in_workers
read_recording(path := pathlib.Path(sys.argv[1]))
print(*(round(recording.duration) for _, recording in run_in_workers(read_recording, [path])))
"""
    command, environment = (
        [sys.executable, "-c", script, CLIPS / "clip.m4a"],
        os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert subprocess.check_output(command, cwd=Path(__file__).parents[2], env=environment, text=True) == "4\n"


def test_reading_prints_nothing_and_needs_no_display():
    script = """
import sys, pathlib
from cpcer_desktop.audio.recording import read_recording
print(read_recording(pathlib.Path(sys.argv[1])).duration, "PySide6" in sys.modules)
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("QT_", "DISPLAY"))}
    command = [sys.executable, "-c", script, CLIPS / "mu-law.wav"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("4.0 False\n", "")
