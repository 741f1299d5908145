"""The player at the foot of the review. Times are seconds in the recording."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QMenu

from cpcer_desktop.formats import AUDIO_SUFFIXES
from cpcer_desktop.gui.look.captions import describe, on_restyle
from cpcer_desktop.gui.sound.play_button import PlayButton
from cpcer_desktop.gui.sound.player import SPEEDS, Habits, Player, Span
from cpcer_desktop.gui.sound.protocol import Channel
from cpcer_desktop.gui.sound.waveform import Waveform
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command, add_commands
from cpcer_desktop.gui.widgets.banner import Banner, Problem, Remedy
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, combo, label
from cpcer_desktop.gui.widgets.layouts import Card, column, row
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.wording import clock, printable
from cpcer_desktop.system.saving import protect

SKIP_SECONDS = 2.0
_CHANNELS = {"both": Message("Both channels"), "left": Message("Left only"), "right": Message("Right only")}
_MUCH_SHORTER_SHARE, _MUCH_SHORTER_SECONDS = 0.9, 5.0


class PlayerBar(Card):
    """Hidden without a recording. `chosen` asks the owner for another recording, or with `None` for none."""

    position_changed = Signal(float)
    duration_changed = Signal(float)
    marked = Signal(float)
    chosen = Signal(object)
    options_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.player = player = Player(self)
        self._expected_length: float | None = None
        self._problem_texts: list[object] = []
        self.play_button, self.waveform = PlayButton(player), Waveform(player)
        self.time, self.name = label(role="heading"), ElidedLabel("small")
        self.name.setFixedWidth(150)
        self.mark_button = button(Message("It is here"), self._mark)
        describe(
            self.mark_button,
            Message("It is here"),
            Message(
                "The place is an estimate. Press this (F12) when you hear the error or, in the input view, the line "
                "at the cursor, and the estimates improve."
            ),
        )
        self.channel = combo(Message("Channel"), _CHANNELS, lambda key: player.set_channel(cast(Channel, key)))
        speeds = {str(speed): f"{speed:g}×" for speed in SPEEDS}
        self.speed = combo(Message("Speed"), speeds, lambda key: self._change(speed=float(key)))
        self.loop = button(Message("Loop"), self._switch_loop)
        self.loop.setCheckable(True)
        more = button("…", lambda: self.menu.popup(more.mapToGlobal(more.rect().bottomLeft())))
        describe(more, Message("More about the recording"))
        self.menu = QMenu(self)
        add_commands(self.menu, self._menu_commands())
        self.banner = Banner((0, 0, 0, 6))
        words = column(None, self.time, self.name, None, spacing=2)
        controls = self.mark_button, self.channel, self.speed, self.loop, more
        line = row(self.play_button, 6, words, self.waveform, 8, *controls, grows=self.waveform)
        self.setLayout(column(self.banner, line, margins=(13, 6, 10, 6)))
        player.position_changed.connect(self.position_changed)
        player.duration_changed.connect(self.duration_changed)
        player.changed.connect(self._show)
        on_restyle(self, self._show)
        self._show()

    @property
    def path(self) -> Path | None:
        return self.player.path

    @property
    def duration(self) -> float | None:
        return self.player.duration or None

    @property
    def position(self) -> float:
        return self.player.position

    @property
    def is_playing(self) -> bool:
        return self.player.is_playing

    @property
    def is_playing_on(self) -> bool:
        return self.player.is_playing_on

    @property
    def options(self) -> str:
        """What is worth keeping between runs."""
        return str(self.player.habits)

    def set_options(self, options: str) -> None:
        self.player.set_habits(Habits.parse(options))

    def open(self, path: Path) -> None:
        if path != self.path:
            protect([path])
            self.player.open(path)
            self.show()

    def close_recording(self) -> None:
        self._expected_length = None
        self.player.close()

    def close_down(self) -> None:
        self.player.close()

    def choose(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in AUDIO_SUFFIXES)
        filters = f"{tr('Recordings')} ({patterns});;{tr('All files')} (*)"
        if path := dialogs.choose_file(self.window(), tr("Open a recording"), filters):
            if path == self.path:
                self.player.reopen()
            self.chosen.emit(path)

    def expect_length(self, seconds: float | None) -> None:
        """How far the transcript's times reach."""
        self._expected_length = seconds
        self._show()

    def show_span(self, start: float, end: float, is_estimate: bool = False, reached: bool = True) -> None:
        """The current error. It is not `reached` when only its times have changed."""
        self.player.show_span(Span(start, max(start, end), is_estimate), reached)

    def clear_span(self) -> None:
        self.player.show_span(None, reached=False)

    def play_span(self) -> None:
        self.player.play_span()

    def play_from(self, seconds: float) -> None:
        self.player.play_from(seconds)

    def toggle(self) -> None:
        self.player.toggle()

    def pause(self) -> None:
        self.player.pause()

    def skip(self, seconds: float) -> None:
        self.player.skip(seconds)

    def commands(self) -> list[Command]:
        """On function keys, which work while typing and which foot pedals send."""
        command = partial(Command, "sound", is_enabled=lambda: self.player.can_play and self.isVisible())
        return [
            command(Message("Play this error"), self.play_span, ("F4",), starts_group=True),
            command(Message("Play or pause"), self.toggle, ("F9",)),
            command(Message("Play on from here"), lambda: self.play_from(self.position), ("Shift+F9",)),
            command(Message("Back two seconds"), partial(self.skip, -SKIP_SECONDS), ("F6",)),
            command(Message("Forward two seconds"), partial(self.skip, SKIP_SECONDS), ("F7",)),
            command(Message("Slower"), partial(self._step_speed, -1), ("Shift+F6",), starts_group=True),
            command(Message("Faster"), partial(self._step_speed, 1), ("Shift+F7",)),
            command(Message("Loop"), self._switch_loop, ("F11",), is_checked=lambda: self.player.habits.loops),
            self._arrival_command(),
            command(
                Message("Mark the error or line as being here"),
                self._mark,
                ("F12", "Ctrl+M"),
                starts_group=True,
            ),
        ]

    def hideEvent(self, event: QHideEvent) -> None:
        """On another tab its keys could not stop it."""
        if not event.spontaneous():
            self.pause()

    def _arrival_command(self) -> Command:
        return Command(
            "sound",
            Message("Play each error as it is reached"),
            lambda: self._change(plays_on_arrival=not self.player.habits.plays_on_arrival),
            is_checked=lambda: self.player.habits.plays_on_arrival,
        )

    def _menu_commands(self) -> list[Command]:
        return [
            self._arrival_command(),
            Command("sound", Message("Choose another recording…"), self.choose, starts_group=True),
            Command("sound", Message("Close the recording"), lambda: self.chosen.emit(None)),
        ]

    def _change(self, **habits: Any) -> None:
        self.player.set_habits(replace(self.player.habits, **habits))
        self.options_changed.emit()

    def _switch_loop(self) -> None:
        self._change(loops=not self.player.habits.loops)

    def _step_speed(self, steps: int) -> None:
        self._change(speed=SPEEDS[min(max(SPEEDS.index(self.player.habits.speed) + steps, 0), len(SPEEDS) - 1)])

    def _mark(self) -> None:
        self.marked.emit(self.position)

    def _show(self) -> None:
        player = self.player
        if player.path is None:
            self.hide()
            return
        total = f" / {clock(player.duration)}" if player.duration else ""
        self.time.setText(f"{clock(player.position)}.{int(player.position * 10) % 10}{total}")
        self.name.setText(self._status() or printable(player.path.name))
        self.mark_button.setVisible(bool(player.can_play and player.span and player.span.is_estimate))
        self.channel.setVisible(player.has_two_channels)
        self.channel.setCurrentIndex(self.channel.findData(player.channel))
        self.speed.setCurrentIndex(SPEEDS.index(player.habits.speed))
        self.loop.setChecked(player.habits.loops)
        for control in (self.play_button, self.waveform, self.speed, self.loop):
            control.setEnabled(player.can_play)
        problems = self._problems()
        if (texts := [problem.text for problem in problems]) != self._problem_texts:
            self._problem_texts = texts
            self.banner.show_problems(problems)

    def _status(self) -> str:
        player = self.player
        if player.is_decoding and player.is_waiting and player.position >= player.decoded_seconds:
            return tr("Reading up to this place…")
        return tr("The place is an estimate") if player.span and player.span.is_estimate else ""

    def _problems(self) -> list[Problem]:
        player, problems = self.player, []
        another = Remedy(Message("Choose another recording…"), self.choose)
        again = Remedy(Message("Open it again"), player.reopen)
        if player.playing_problem:
            problems.append(Problem(player.playing_problem, True, [again]))
        if player.is_out_of_reach:
            early = Message("This place lies before the start of the recording.")
            late = Message("This place lies beyond the end of the recording.")
            problems.append(Problem(late if player.position else early))
        if player.recording_problem:
            problems.append(Problem(player.recording_problem, not player.can_play, [another]))
        duration, expected = self.duration, self._expected_length or 0
        if duration and not player.is_decoding and duration < _MUCH_SHORTER_SHARE * expected - _MUCH_SHORTER_SECONDS:
            text = Message(
                "The recording ends at {duration}, but the transcript's times go on to {expected}. "
                "It may be another recording or a part of it, or the times may need an offset.",
                duration=clock(duration),
                expected=clock(expected),
            )
            problems.append(Problem(text, False, [another]))
        return problems
