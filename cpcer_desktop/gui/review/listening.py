"""Ties the player to a pair: which recording it has, and where in it each error and word is."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from cpcer_desktop.core.alignment import Point
from cpcer_desktop.core.problems import Side
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.times import Mark
from cpcer_desktop.gui.background import live
from cpcer_desktop.gui.background.live import Details
from cpcer_desktop.gui.background.timetable import Timetable
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.review.recording import RecordingChoice
from cpcer_desktop.gui.sound.bar import PlayerBar
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets.actions import add_action
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.work.history import Step
from cpcer_desktop.work.pair import Pair

_OPTIONS = "player"


class Listener(QObject):
    """`timed` says that `span_of` has other answers; `following` carries the point that is being played, or `None`."""

    timed = Signal()
    following = Signal(object)

    def __init__(self, parent: QWidget, session: Session, services: Services) -> None:
        super().__init__(parent)
        self._parent, self._session, self._services = parent, session, services
        self.bar = bar = PlayerBar()
        self.recording = RecordingChoice(parent, session, services)
        self._error: ListedError | None = None
        self._is_unheard = False
        self._table: Timetable | None = None
        self._asked: tuple[Details, object] | None = None
        add_action(bar.menu, Message("Time offset…"), self.choose_offset)
        bar.set_options(services.preferences.value.layout.get(_OPTIONS, ""))
        bar.options_changed.connect(self._keep_options)
        bar.chosen.connect(self.recording.set)
        bar.duration_changed.connect(self._on_duration)
        bar.position_changed.connect(self._follow)
        self.recording.changed.connect(self._open)
        session.replaced.connect(self._forget)
        session.changed.connect(self._ask_times)
        session.stepped.connect(self._hear)

    def span_of(self, error: ListedError) -> tuple[float, float, bool] | None:
        """Seconds of the recording, and whether they are an estimate."""
        if error.start is not None and error.end is not None:
            offset = self._session.pair.listening.offset
            return max(error.start + offset, 0), max(error.end + offset, 0), False
        span = self._table.spans.get(error.id) if self._table else None
        return (span[0], span[1], True) if span else None

    def show_error(self, error: ListedError | None, *, reached: bool) -> None:
        """One that is `reached` plays at once, if the user has asked for that."""
        self._is_unheard = reached or (self._is_unheard and bool(error and self._error and error.id == self._error.id))
        self._error = error
        if self.recording.has_clips:
            if error and reached and self._open_clip(error.span[0]):
                self._show_clip()
        elif self._table and self._session.pair.ref.is_unchecked:
            self.bar.show_span(*self._table.whole, reached=False)
        elif error and self.bar.path and (span := self.span_of(error)):
            self.bar.show_span(*span, reached=self._is_unheard)
            self._is_unheard = False
        else:
            self.bar.clear_span()

    def toggle(self) -> None:
        if self.bar.path:
            self.bar.toggle()
        elif self.recording.has_clips and self._error:
            self.play_from(self._error.span[0])
        else:
            self.bar.choose()

    def play_from(self, point: Point | None) -> None:
        if point and self._open_clip(point):
            self.bar.play_from(0)
        elif point and self.recording.has_clips:
            self._services.say(tr("This sentence’s recording was not found. Name its folder in the “Listen” menu."))
        elif point and self._table:
            self.bar.play_from(self._table.time_at(point))

    def mark(self, seconds: float) -> None:
        """The current error is here. Where the transcripts have times, all of them move by the difference."""
        pair, error = self._session.pair, self._error
        if error is None or self.bar.path is None or self.recording.has_clips:
            return
        if error.start is not None:
            self._set_offset(pair, seconds - error.start)
        elif not self._session.details_are_stale:
            self._session.request(partial(live.mark, error.span[0], seconds), self._add_mark)

    def mark_text(self, side: Side, text_offset: int, seconds: float) -> None:
        """Tie a place in one side's text to this moment of the recording, as `mark` does for an error."""

        def apply(pair: Pair, located: tuple[Mark, float | None]) -> None:
            mark, transcript_time = located
            if transcript_time is None:
                self._add_mark(pair, mark)
            else:
                self._set_offset(pair, seconds - transcript_time)

        if self._session.details and self.bar.path and not self.recording.has_clips:
            self._session.request(partial(live.mark_text, side, text_offset, seconds), apply)

    def choose_offset(self) -> None:
        from cpcer_desktop.gui.review.offset_dialog import OffsetDialog

        times = (error.start for error in self._session.details.errors) if self._session.details else ()
        rows = self._session.details.row_times if self._session.details else ()
        first = min([*rows[:1], *(time for time in times if time is not None)], default=None)
        OffsetDialog(self._parent, self._session.pair, first).open()

    def _set_offset(self, pair: Pair, seconds: float) -> None:
        offset = round(seconds, 1)
        pair.set_listening(replace(pair.listening, offset=offset))
        self._services.say(tr("All times now have an offset of {seconds:+,.1f} s. Ctrl+Z undoes it.", seconds=offset))

    def _add_mark(self, pair: Pair, mark: Mark) -> None:
        pair.set_listening(replace(pair.listening, marks=(*pair.listening.marks, mark)))
        self._services.say(tr("Marked at {time}. The estimates around it follow.", time=wording.clock(mark.seconds)))

    def _keep_options(self) -> None:
        preferences = self._services.preferences
        preferences.change(layout=preferences.value.layout | {_OPTIONS: self.bar.options})

    def _open(self, path: Path | None) -> None:
        if path:
            self.bar.open(path)
        else:
            self.bar.close_recording()
        self._ask_times()
        self.timed.emit()
        self.show_error(self._error, reached=False)

    def _open_clip(self, point: Point) -> bool:
        if clip := self.recording.clip_at(point):
            self.bar.open(clip)
        elif self.recording.has_clips:
            self.bar.close_recording()
        return clip is not None

    def _show_clip(self) -> None:
        if self.bar.duration is not None:
            self.bar.show_span(0, self.bar.duration, reached=self._is_unheard)
            self._is_unheard = False

    def _on_duration(self) -> None:
        if self.recording.has_clips:
            self._show_clip()
        self._ask_times()

    def _forget(self) -> None:
        self._error = self._table = self._asked = None
        self.bar.pause()
        self.bar.clear_span()
        self.bar.expect_length(None)

    def _hear(self, step: Step) -> None:
        if any(change.field == "listening" for change in step):
            self._ask_times()
            self.timed.emit()
            self.show_error(self._error, reached=False)

    def _ask_times(self) -> None:
        session, listening = self._session, self._session.pair.listening
        if session.details is None or self.bar.path is None or self.recording.has_clips:
            self._table = self._asked = None
            return
        asked = listening.marks, listening.offset, self.bar.duration
        is_asked = self._asked and self._asked[0] is session.details and self._asked[1] == asked
        if not (is_asked or session.details_are_stale):
            self._asked = session.details, asked
            session.request(partial(live.timetable, *asked), self._take_times)

    def _take_times(self, pair: Pair, table: Timetable | None) -> None:
        if pair is self._session.pair and self.bar.path and table:
            self._table = table
            self.bar.expect_length(table.last_time)
            self.timed.emit()
            self.show_error(self._error, reached=False)

    def _follow(self, seconds: float) -> None:
        self.following.emit(self._table.point_at(seconds) if self._table and self.bar.is_playing_on else None)
