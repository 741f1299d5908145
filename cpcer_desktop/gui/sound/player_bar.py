"""The player bar at the foot of the review. All times are seconds from the start of the recording."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QWidget

from cpcer_desktop.audio.pcm import DEFAULT_PCM_RATE, PCM_RATES
from cpcer_desktop.audio.player import SPEEDS, PlaybackSettings, Player, TimeSpan
from cpcer_desktop.audio.protocol import Channel
from cpcer_desktop.formats import AUDIO_SUFFIXES
from cpcer_desktop.formats.safe_write import protect_inputs
from cpcer_desktop.gui.background.runners import make_runner
from cpcer_desktop.gui.sound.waveform import Waveform
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command, add_choices, add_commands, add_menu
from cpcer_desktop.gui.widgets.banner import Banner, Problem, Remedy
from cpcer_desktop.gui.widgets.box_layouts import Card, column, row
from cpcer_desktop.gui.widgets.captions import on_restyle, set_accessible_name
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, combo, label
from cpcer_desktop.gui.widgets.theme import colours
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.wording import clock_text, printable

_PLAY_BUTTON_SIZE = 44


class PlayButton(QAbstractButton):
    """The round button that plays and pauses."""

    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.setFixedSize(_PLAY_BUTTON_SIZE, _PLAY_BUTTON_SIZE)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        set_accessible_name(self, Message("Play or pause"), Message("Play or pause (F9)"))
        self.clicked.connect(player.toggle)
        player.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(_PLAY_BUTTON_SIZE / 2, _PLAY_BUTTON_SIZE / 2)
            painter.setPen(QPen(QColor(colours().text), 2) if self.hasFocus() else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(colours().accent_solid if self.isEnabled() else colours().border))
            painter.drawEllipse(QPointF(), _PLAY_BUTTON_SIZE / 2 - 1, _PLAY_BUTTON_SIZE / 2 - 1)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor("white"))
            if self._player.is_playing:
                for left in (-6.5, 2):
                    painter.drawRoundedRect(QRectF(left, -7.5, 4.5, 15), 1, 1)
            else:
                painter.drawPolygon(QPolygonF([QPointF(-5, -8), QPointF(9, 0), QPointF(-5, 8)]))


SKIP_SECONDS = 2.0
_CHANNELS = {"both": Message("Both channels"), "left": Message("Left only"), "right": Message("Right only")}
_MUCH_SHORTER_SHARE, _MUCH_SHORTER_SECONDS = 0.9, 5.0


def _kilohertz(rate: int) -> str:
    return f"{rate / 1000:g} kHz"


class PlayerBar(Card):
    """The player's controls, hidden while no recording is open. Its owner plays and pauses through `player`.

    `chosen` asks the owner to open another recording, or with `None` to close this one. `pcm_rate_chosen` asks it to
    keep another sample rate for headerless recordings.
    """

    sync_point_wanted = Signal(float)
    chosen = Signal(object)
    pcm_rate_chosen = Signal(int)
    options_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.player = player = Player(self, make_runner(self, "process"))
        self._expected_length: float | None = None
        self._problem_texts: list[object] = []
        self.play_button, self.waveform = PlayButton(player), Waveform(player)
        self.time, self.name = label(role="heading"), ElidedLabel("small")
        self.name.setFixedWidth(150)
        self.sync_button = button(Message("It is here"), self._request_sync_point)
        set_accessible_name(
            self.sync_button,
            Message("It is here"),
            Message(
                "The place is an estimate. Press this (F12) when you hear the error or, in the input view, the line "
                "at the cursor, and the estimates improve."
            ),
        )
        self.channel = combo(Message("Channel"), _CHANNELS, lambda key: player.set_channel(cast(Channel, key)))
        speeds = {str(speed): f"{speed:g}×" for speed in SPEEDS}
        self.speed = combo(Message("Speed"), speeds, lambda key: self._change_settings(speed=float(key)))
        self.loop = button(Message("Loop"), self._switch_loop)
        self.loop.setCheckable(True)
        more = button("…", lambda: self.menu.popup(more.mapToGlobal(more.rect().bottomLeft())))
        set_accessible_name(more, Message("More about the recording"))
        self.menu = QMenu(self)
        self.pcm_rate_menu = add_menu(self.menu, Message("Sample rate of PCM files"))
        rates = {str(rate): _kilohertz(rate) for rate in PCM_RATES}
        add_choices(
            self.pcm_rate_menu, rates, lambda: str(player.pcm_rate), lambda key: self.pcm_rate_chosen.emit(int(key))
        )
        self.add_to_menu(self._menu_commands())
        self.banner = Banner((0, 0, 0, 6))
        words = column(None, self.time, self.name, None, spacing=2)
        controls = self.sync_button, self.channel, self.speed, self.loop, more
        line = row(self.play_button, 6, words, self.waveform, 8, *controls, grows=self.waveform)
        self._rows = column(self.banner, line, margins=(13, 3, 10, 3))
        self.setLayout(self._rows)
        player.changed.connect(self._pause_behind_dialog)
        player.changed.connect(self._refresh)
        on_restyle(self, self._refresh)
        self._refresh()

    @property
    def options(self) -> str:
        """The playback settings as text, to be saved in the preferences."""
        return str(self.player.settings)

    def add_row(self, widget: QWidget) -> None:
        self._rows.addWidget(widget)

    def set_options(self, options: str) -> None:
        self.player.set_settings(PlaybackSettings.parse(options))

    def open(self, path: Path, pcm_rate: int = DEFAULT_PCM_RATE) -> None:
        if (path, pcm_rate) != (self.player.path, self.player.pcm_rate):
            protect_inputs([path])
            self.player.open(path, pcm_rate)
            self.show()

    def close_recording(self) -> None:
        self._expected_length = None
        self.player.close()

    def choose(self) -> None:
        """Ask the user for a recording, and emit `chosen` with it."""
        patterns = " ".join(f"*{suffix}" for suffix in AUDIO_SUFFIXES)
        filters = f"{tr('Recordings')} ({patterns});;{tr('All files')} (*)"
        if path := dialogs.choose_file(self.window(), tr("Open a recording"), filters):
            if path == self.player.path:
                self.player.reopen()
            self.chosen.emit(path)

    def expect_length(self, seconds: float | None) -> None:
        """Set the transcript's last time, so that a much shorter recording gets a warning."""
        self._expected_length = seconds
        self._refresh()

    def show_span(self, start: float, end: float, is_estimate: bool = False, reached: bool = True) -> None:
        """Show the current error's span. Pass `reached=False` if the error is the same and only its times changed."""
        self.player.show_span(TimeSpan(start, max(start, end), is_estimate), reached)

    def clear_span(self) -> None:
        self.player.show_span(None, reached=False)

    def commands(self) -> list[Command]:
        """Return the playback commands. They use function keys, which work while typing and which foot pedals send."""
        command = partial(Command, "sound", is_enabled=self._can_play)
        return [
            command(Message("Play or pause"), self.player.toggle, ("F9",)),
            *self._moving_commands(),
            command(Message("Slower"), partial(self._step_speed, -1), ("Shift+F6",), starts_group=True),
            command(Message("Faster"), partial(self._step_speed, 1), ("Shift+F7",)),
            command(Message("Loop"), self._switch_loop, ("F11",), is_checked=lambda: self.player.settings.loops),
            self.sync_point_command(),
        ]

    def sync_point_command(self) -> Command:
        text = Message("Mark the error or line as being here")
        return Command("sound", text, self._request_sync_point, ("F12", "Ctrl+M"), self._can_play, starts_group=True)

    def add_to_menu(self, commands: Iterable[Command]) -> None:
        """Add commands to the player's menu. It only shows their keys, which the window handles."""
        for action in add_commands(self.menu, commands):
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def hideEvent(self, event: QHideEvent) -> None:
        """Pause when the bar is hidden, because its keys could not stop playback from another tab."""
        if not event.spontaneous():
            self.player.pause()

    def event(self, event: QEvent) -> bool:
        """Pause when a modal dialog opens, since what played behind it would count as heard."""
        if event.type() == QEvent.Type.WindowBlocked:
            self.player.pause()
        return super().event(event)

    def _pause_behind_dialog(self) -> None:
        """Stop what starts by itself while a dialog is open, such as an error that plays as it is reached."""
        if self.player.is_playing and QApplication.activeModalWidget() not in (None, self.window()):
            self.player.pause()

    def _can_play(self) -> bool:
        return self.player.can_play and self.isVisible()

    def _moving_commands(self) -> list[Command]:
        command = partial(Command, "sound", is_enabled=self._can_play)
        return [
            command(Message("Play this error"), self.player.play_span, ("F4",)),
            command(Message("Play on from here"), lambda: self.player.play_from(self.player.position), ("Shift+F9",)),
            command(Message("Back two seconds"), partial(self.player.skip, -SKIP_SECONDS), ("F6",)),
            command(Message("Forward two seconds"), partial(self.player.skip, SKIP_SECONDS), ("F7",)),
        ]

    def _arrival_command(self) -> Command:
        return Command(
            "sound",
            Message("Play each error as it is reached"),
            lambda: self._change_settings(plays_on_arrival=not self.player.settings.plays_on_arrival),
            is_checked=lambda: self.player.settings.plays_on_arrival,
        )

    def _menu_commands(self) -> list[Command]:
        return [
            *self._moving_commands(),
            self._arrival_command(),
            Command("sound", Message("Choose another recording…"), self.choose, starts_group=True),
            Command("sound", Message("Close the recording"), lambda: self.chosen.emit(None)),
        ]

    def _change_settings(self, **changes: Any) -> None:
        self.player.set_settings(replace(self.player.settings, **changes))
        self.options_changed.emit()

    def _switch_loop(self) -> None:
        self._change_settings(loops=not self.player.settings.loops)

    def _step_speed(self, steps: int) -> None:
        self._change_settings(
            speed=SPEEDS[min(max(SPEEDS.index(self.player.settings.speed) + steps, 0), len(SPEEDS) - 1)]
        )

    def _request_sync_point(self) -> None:
        self.sync_point_wanted.emit(self.player.position)

    def _refresh(self) -> None:
        player = self.player
        if player.path is None:
            self.hide()
            return
        total = f" / {clock_text(player.duration)}" if player.duration else ""
        self.time.setText(f"{clock_text(player.position)}.{int(player.position * 10) % 10}{total}")
        # Nothing in such a file tells its rate, so the one that is assumed stays in view.
        is_pcm = player.path.suffix.lower() == ".pcm"
        rate = f"{_kilohertz(player.pcm_rate)} · " if is_pcm else ""
        self.name.setText(self._status() or rate + printable(player.path.name))
        self.pcm_rate_menu.menuAction().setVisible(is_pcm)
        self.sync_button.setVisible(bool(player.can_play and player.span and player.span.is_estimate))
        self.channel.setVisible(player.has_two_channels)
        self.channel.setCurrentIndex(self.channel.findData(player.channel))
        self.speed.setCurrentIndex(SPEEDS.index(player.settings.speed))
        self.loop.setChecked(player.settings.loops)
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
        if player.is_out_of_range:
            early = Message("This place lies before the start of the recording.")
            late = Message("This place lies beyond the end of the recording.")
            problems.append(Problem(late if player.position else early))
        if player.recording_problem:
            problems.append(Problem(player.recording_problem, not player.can_play, [another]))
        duration, expected = player.duration, self._expected_length or 0
        if duration and not player.is_decoding and duration < _MUCH_SHORTER_SHARE * expected - _MUCH_SHORTER_SECONDS:
            text = Message(
                "The recording ends at {duration}, but the transcript's times go on to {expected}. "
                "It may be another recording or a part of it, or the times may need an offset.",
                duration=clock_text(duration),
                expected=clock_text(expected),
            )
            problems.append(Problem(text, False, [another]))
        return problems
