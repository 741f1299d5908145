"""What really comes out, recorded from a null sink. A busy machine only adds gaps, which are left out."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from benchmarks.null_sink import PROGRAMS, null_sink
from benchmarks.pitch_recordings import PERIOD, RIGHT_LEAD, sweep, times_in, write_variable_mp3, write_wav
from cpcer_desktop.audio.player import LEAD_IN_SECONDS, LEAD_OUT_SECONDS, REWIND_SECONDS


@pytest.fixture
def press(qtbot):
    return lambda key, modifier=Qt.KeyboardModifier.NoModifier: qtbot.keyClick(
        QApplication.focusWidget(), key, modifier
    )


@pytest.fixture
def heard(bar, sink, until):
    """Once it has fallen silent: the times that the left and the right ear have heard since the last call."""

    def listen():
        until(lambda: not bar.player.is_playing)
        until(lambda: sink.seconds > 0.5 and np.abs(sink.channels[:, -5000:]).max() == 0)
        assert not bar.banner.problems
        times = [times_in(channel) for channel in sink.channels]
        sink.forget()
        return times

    return listen


def about(*seconds):
    return pytest.approx(seconds, abs=0.1)


def test_one_key_plays_the_error_with_its_margins_while_the_editor_has_the_focus(sink, bar, heard, press, tmp_path):
    bar.open(write_variable_mp3(tmp_path / "회의.mp3", 60))
    bar.show_span(42, 42.5)
    positions = []
    bar.player.position_changed.connect(positions.append)
    press(Qt.Key.Key_F4)
    left, _ = heard()
    start, end = 42 - LEAD_IN_SECONDS, 42.5 + LEAD_OUT_SECONDS
    assert (left[0], left[-1] + 0.06) == about(start % PERIOD, end % PERIOD)
    assert np.all(np.diff(left) > -0.05)
    assert positions == sorted(positions)
    assert start <= positions[0] < positions[-1] <= end


def test_a_late_place_of_a_long_recording_plays_as_soon_as_it_is_opened(sink, bar, heard, tmp_path):
    bar.open(write_wav(tmp_path / "long.wav", sweep(PERIOD, 8000), rate=8000, repeats=144))
    bar.show_span(3590, 3590)
    bar.player.play_span()
    assert (heard()[0][0],) == about((3590 - LEAD_IN_SECONDS) % PERIOD)


@pytest.mark.parametrize(("key", "presses", "speed"), [(Qt.Key.Key_F6, 3, 0.5), (Qt.Key.Key_F7, 5, 2)])
def test_another_speed_keeps_the_pitch(sink, bar, opened, call, heard, press, key, presses, speed):
    opened(call)
    for _ in range(presses):
        press(key, Qt.KeyboardModifier.ShiftModifier)
    bar.show_span(LEAD_IN_SECONDS + 3, LEAD_IN_SECONDS + 3)
    bar.player.toggle()
    left, _ = heard()
    assert bar.speed.currentText() == f"{speed}×"
    assert (left[0], left[-1]) == pytest.approx((3, 3 + LEAD_IN_SECONDS + LEAD_OUT_SECONDS), abs=0.25)
    assert len(left) * 0.04 == pytest.approx((LEAD_IN_SECONDS + LEAD_OUT_SECONDS) / speed, rel=0.25)


def test_each_channel_of_a_call_can_be_heard_alone(sink, bar, opened, call, heard):
    opened(call)
    bar.show_span(0, 0)
    for index, ears in enumerate([(0, RIGHT_LEAD), (0, 0), (RIGHT_LEAD, RIGHT_LEAD)]):
        bar.channel.setCurrentIndex(index)
        bar.channel.activated.emit(index)
        bar.player.play_span()
        assert tuple(times[0] for times in heard()) == about(*ears)


def test_resuming_rewinds_and_the_keys_skip(sink, bar, opened, call, heard, press, until):
    opened(call)

    def first_heard():
        until(lambda: not bar.player.is_waiting and len(times_in(sink.channels[0])) > 5)
        press(Qt.Key.Key_F9)
        return heard()[0][0]

    bar.player.play_from(5)
    assert (first_heard(),) == about(5)
    for key, shift in [(Qt.Key.Key_F9, -REWIND_SECONDS), (Qt.Key.Key_F6, -2), (Qt.Key.Key_F7, 2)]:
        paused = bar.player.position
        press(key)
        assert (first_heard(),) == about(paused + shift)


def test_a_loop_repeats_the_error(sink, bar, opened, call, heard, press, until):
    opened(call)
    bar.show_span(0, 0)
    press(Qt.Key.Key_F11)
    bar.player.play_span()
    until(lambda: (np.diff(times_in(sink.channels[0])) < -0.5).sum() >= 2)
    press(Qt.Key.Key_F11)
    assert heard()[0].max() < LEAD_OUT_SECONDS + 0.1


def test_a_click_on_the_waveform_plays_from_there_to_the_end(sink, bar, opened, call, heard, qtbot):
    opened(call)
    bar.show_span(20, 21)
    qtbot.mouseClick(bar.waveform, Qt.MouseButton.LeftButton, pos=QPoint(round(bar.waveform.x_of(23)), 10))
    assert bar.player.is_playing_continuously
    left, _ = heard()
    assert (left[0], left[-1] + 0.06) == about(23, 24)


def test_an_unplugged_device_is_named_and_playing_goes_on_with_the_next(needs, bar, opened, call, until, monkeypatch):
    needs(*PROGRAMS)
    with null_sink("headphones") as sink:
        monkeypatch.setenv("PULSE_SERVER", sink.address)
        opened(call)
        bar.player.play_from(0)
        until(lambda: bar.player.position > 0.3)
        assert sink.heard_at is None
        sink.control("unload-module", "0")
        until(lambda: not bar.player.is_playing)
        assert "unplugged" in bar.banner.message.text()
        sink.forget()
        bar.player.toggle()
        until(lambda: sink.heard_at and not bar.player.is_waiting)
        assert not bar.banner.problems
    until(lambda: not bar.player.is_playing)
    assert "sound device" in bar.banner.message.text()


def test_without_a_device_it_says_so(needs, bar, opened, call, until):
    needs()
    opened(call)
    bar.player.toggle()
    until(lambda: not bar.player.is_playing)
    assert "no sound device" in bar.banner.message.text()


def test_a_crash_leaves_the_window_alone_and_the_next_key_plays(sink, bar, opened, call, heard, until):
    opened(call)
    bar.show_span(LEAD_IN_SECONDS + 3, LEAD_IN_SECONDS + 3)
    bar.player.process.child.kill()
    until(lambda: bar.banner.problems)
    assert "Your work is not affected" in bar.banner.message.text()
    bar.player.toggle()
    assert (heard()[0][0],) == about(3)
