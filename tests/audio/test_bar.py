"""The player's decisions, seen in what it asks of a sound process that is not there."""

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from cpcer_desktop.audio.player import LEAD_IN_SECONDS, LEAD_OUT_SECONDS
from cpcer_desktop.audio.protocol import (
    DecodeFinished,
    DecodeProgress,
    PlaybackEnded,
    PlayRequest,
    PositionChanged,
    StopRequest,
)
from cpcer_desktop.formats.safe_write import check_destination
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.scoring.problems import InputError


class Line:
    child = True

    def __init__(self, player):
        self.requests, self._answered, player.process = [], player.process.event_received, self

    def send(self, request):
        self.requests.append(request)
        return len(self.requests)

    def answer(self, event, number=None):
        self._answered.emit(number or len(self.requests), event)

    def close(self):
        pass

    @property
    def orders(self):
        return [request for request in self.requests if isinstance(request, PlayRequest | StopRequest)]


@pytest.fixture
def line(bar, tmp_path):
    line = Line(bar.player)
    bar.open(tmp_path / "<b>회의.mp3")
    line.answer(DecodeFinished(600), 1)
    return line


@pytest.mark.fresh_processes
def test_it_takes_no_room_and_no_process_without_a_recording(bar, opened, call, until):
    assert (bar.isVisible(), bar.player.process.child) == (False, None)
    before = set(psutil.Process().children())
    opened(call)
    assert (bar.isVisible(), bar.channel.isVisible(), bar.time.text()) == (True, True, "00:00.0 / 00:24")
    (process,) = (child for child in set(psutil.Process().children()) - before if "spawn_main" in str(child.cmdline()))
    bar.close_recording()
    assert not bar.isVisible()
    until(lambda: not process.is_running())


def test_a_recording_cannot_be_saved_over(bar, call):
    bar.open(call)
    with pytest.raises(InputError):
        check_destination(call)


def test_errors_play_on_arrival_only_when_asked_and_not_when_their_times_are_refreshed(bar, line):
    bar.show_span(10, 11)
    assert line.orders == []
    next(action for action in bar.menu.actions() if action.text() == "Play each error as it is reached").trigger()
    bar.show_span(20, 21)
    bar.show_span(20.5, 21, reached=False)
    assert line.orders == [PlayRequest(20 - LEAD_IN_SECONDS, 21 + LEAD_OUT_SECONDS)]


def test_the_next_error_ends_the_last_ones_sound_and_is_what_plays_next(bar, line):
    bar.show_span(10, 11)
    bar.player.toggle()
    bar.show_span(20, 21)
    bar.player.toggle()
    assert line.orders[1:] == [StopRequest(), PlayRequest(20 - LEAD_IN_SECONDS, 21 + LEAD_OUT_SECONDS)]


def test_the_playhead_starts_at_the_first_error(bar, line):
    bar.show_span(10, 11, reached=False)
    bar.player.skip(-2)
    assert line.orders == [PlayRequest(8, 11 + LEAD_OUT_SECONDS)]


def test_playing_on_is_not_interrupted_by_judging(bar, line):
    bar.player.play_from(5)
    bar.show_span(20, 21)
    assert (line.orders, bar.player.is_playing_continuously) == ([PlayRequest(5, None)], True)


def test_an_estimate_says_so_plays_on_and_is_marked_where_it_is_heard(bar, line, qtbot):
    bar.show_span(100, 101, is_estimate=True)
    assert (bar.name.text(), bar.sync_button.isVisible()) == ("The place is an estimate", True)
    bar.player.toggle()
    assert line.orders[-1].end > 600
    line.answer(PositionChanged(117.5))
    with qtbot.waitSignal(bar.sync_point_wanted) as marked:
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_F12)
    assert marked.args == [117.5]
    bar.show_span(117.5, 118, reached=False)
    assert (bar.name.text(), bar.sync_button.isVisible()) == ("<b>회의.mp3", False)


def test_the_next_estimate_is_not_hidden_behind_the_last_ones_sound(bar, line):
    bar.show_span(100, 101, is_estimate=True)
    bar.player.toggle()
    bar.show_span(200, 201, is_estimate=True)
    bar.player.toggle()
    assert 190 < line.orders[-1].start < 200


def test_answers_about_an_earlier_sound_are_dropped(bar, line):
    bar.player.play_from(5)
    earlier = len(line.requests)
    bar.player.play_from(50)
    for event in (PositionChanged(6), PlaybackEnded()):
        line.answer(event, earlier)
    assert (bar.player.position, bar.player.is_playing) == (50, True)


def test_skipping_stays_inside_the_recording(bar, line):
    bar.player.play_from(1)
    bar.player.skip(-2)
    bar.player.play_from(599.5)
    bar.player.skip(2)
    assert [order.start for order in line.orders] == [1, 0, 599.5, 598]


@pytest.mark.parametrize(("start", "words"), [(700, "beyond the end"), (-30, "before the start")])
def test_a_place_outside_the_recording_is_named_until_the_next_error(bar, line, start, words):
    bar.show_span(start, start + 1)
    bar.player.toggle()
    assert (bar.player.is_playing, words in bar.banner.message.text()) == (False, True)
    bar.show_span(10, 11)
    assert not bar.banner.problems


@pytest.mark.parametrize(("reach", "is_noticed"), [(None, False), (300, False), (610, False), (1200, True)])
def test_a_recording_much_shorter_than_the_times_raises_a_notice(bar, line, reach, is_noticed):
    bar.expect_length(reach)
    assert ["ends at 10:00" in str(problem.text) for problem in bar.banner.problems] == [True] * is_noticed


def test_it_pauses_when_its_tab_is_left(bar, line):
    bar.player.play_from(5)
    bar.window().hide()
    assert line.orders[-1] == StopRequest()


def test_the_waveform_shows_the_error_and_then_keeps_up_with_the_playhead(bar, line):
    line.answer(DecodeProgress({300: (bytes([200] * 100),) * 2}, 0, 600, False), 1)
    bar.show_span(300, 301)
    waveform = bar.waveform
    assert waveform.x_of(300.5) == pytest.approx(waveform.width() / 2)
    image = waveform.grab().toImage()
    assert [image.pixelColor(round(waveform.x_of(at)), 8) != image.pixelColor(0, 8) for at in (298, 300.5)] == [0, 1]
    bar.player.play_from(300)
    line.answer(PositionChanged(330))
    assert 0 < waveform.x_of(330) < waveform.width() / 2


def test_habits_are_kept_as_text_and_nonsense_gives_the_defaults(bar, line, qtbot):
    with qtbot.waitSignal(bar.options_changed):
        bar.loop.click()
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_F7, Qt.KeyboardModifier.ShiftModifier)
    kept = bar.options
    bar.set_options("17 warp")
    assert (bar.speed.currentText(), bar.loop.isChecked()) == ("1×", False)
    bar.set_options(kept)
    assert (bar.speed.currentText(), bar.loop.isChecked()) == ("1.25×", True)


def test_choosing_and_closing_are_left_to_the_owner(bar, line, call, monkeypatch):
    chosen = []
    bar.chosen.connect(chosen.append)
    monkeypatch.setattr(dialogs, "choose_file", lambda *arguments: call)
    for action in bar.menu.actions()[-2:]:
        action.trigger()
    assert chosen == [call, None]
