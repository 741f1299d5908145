"""Connect the player to a pair: find its recording, and locate each error and word in it."""

import os
from bisect import bisect_right
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from weakref import WeakSet

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from cpcer_desktop.formats.safe_write import protect_inputs
from cpcer_desktop.gui.background import live_scoring
from cpcer_desktop.gui.background.live_scoring import PairDetails, WordTimes
from cpcer_desktop.gui.files.input_files import ClipPathConsent, choose_recordings_folder
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.sound.hearing_line import CHOOSE_MODEL, choose_model
from cpcer_desktop.gui.sound.pair_hearing import PairHearing
from cpcer_desktop.gui.sound.player_bar import PlayerBar
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.actions import add_action
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, column, row
from cpcer_desktop.gui.widgets.captions import set_accessible_name
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_names import name_key
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.reports import wording
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.timeline import SyncPoint
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.problems import Side
from cpcer_desktop.tasks.runner import BackgroundTask


class RecordingLocator(QObject):
    """Find a pair's recording: the one that the user chose, one with a matching name, or a test set's clips.

    `changed` carries the recording's path, or `None`.
    """

    changed = Signal(object)

    def __init__(self, parent: QWidget, session: PairSession, services: Services) -> None:
        super().__init__(parent)
        self._parent, self._session, self._services = parent, session, services
        self._last_search: object = None
        self._path: Path | None = None
        self._is_new = False
        self._removed: WeakSet[Pair] = WeakSet()
        self._consent = ClipPathConsent(parent)
        session.replaced.connect(self._on_pair_replaced)
        session.stepped.connect(self._locate)

    @property
    def is_busy(self) -> bool:
        return self._services.task_runner.is_working_for(self)

    @property
    def has_clips(self) -> bool:
        """Whether the pair is a test set that plays one audio clip for each sentence."""
        return bool(self._session.details and self._session.details.clips) and self._path is None

    def set(self, path: Path | None) -> None:
        """Use the recording that the user chose, or none. A delivery then looks for its other recordings beside it."""
        pair = self._session.pair
        if path:
            self._removed.discard(pair)
        else:
            self._removed.add(pair)
        with pair.history.step():
            pair.allow_paths(filter(None, [path]))
            pair.set_listening(replace(pair.listening, recording=path))
            self._services.analyzer.keep_recording(pair)
            # Without references, each recording in that folder would need a transcript, so its name must fit.
            is_usual = path and (pair.expects_reference or name_key(path.stem) == name_key(pair.name.split("/")[-1]))
            if path and pair.match and is_usual and pair.shared.recordings_folder is None:
                pair.set_recordings_folder(path.parent)
        self._locate()

    def choose_folder(self) -> None:
        if choose_recordings_folder(self._parent, self._services, self._session.pair):
            self._removed.clear()

    def clip_at(self, point: Point) -> Path | None:
        """Return the audio clip of the sentence at an alignment point, or `None` if it is missing.

        It is looked for at the path in the table, and then in the folder of recordings.
        """
        details, pair = self._session.details, self._session.pair
        if not (details and self.has_clips and pair.ref.path and (sentences := details.score.sentences)):
            return None
        number = bisect_right(range(len(sentences)), point, key=lambda number: sentences[number].span[0]) - 1
        clip_path = details.clips.get(sentences.ids[max(number, 0)])
        if not clip_path or pair.ref.path in pair.shared.withheld or not self._consent.may_open(clip_path, pair):
            return None
        relative, folder = clip_path.replace("\\", "/"), pair.shared.recordings_folder
        places = [pair.ref.path.parent / relative]
        if folder and folder not in pair.shared.withheld:
            places += [folder / relative, folder / PureWindowsPath(clip_path).name]
        return next(filter(os.path.isfile, places), None)

    def close_down(self) -> None:
        self._services.task_runner.forget(self)

    def _on_pair_replaced(self) -> None:
        """Look for the new pair's recording. The old one stays open meanwhile, so that the player does not flicker."""
        self._last_search, self._is_new = None, True
        self._locate()

    def _locate(self) -> None:
        pair = self._session.pair

        def allowed(path: Path | None) -> Path | None:
            return None if path in pair.shared.withheld or pair in self._removed else path

        transcripts = [path for side in (pair.ref, pair.hyp) if not side.column and (path := allowed(side.path))]
        chosen, folder = allowed(self._services.analyzer.chosen_recording(pair)), allowed(pair.shared.recordings_folder)
        search = chosen, transcripts, pair.ref.recording or pair.hyp.recording, folder
        if search == self._last_search and (self._path in (None, pair.listening.recording) or self.is_busy):
            return
        self._last_search = search
        if chosen or transcripts:
            from cpcer_desktop.project.background_files import locate_recording

            task = BackgroundTask(
                partial(locate_recording, *search),
                self._on_located,
                lambda error: self._services.show_status(str(error)),
            )
            self._services.task_runner.submit(self, task)
        else:
            self.close_down()
            self._on_located(None)

    def _on_located(self, path: Path | None) -> None:
        pair, analyzer = self._session.pair, self._services.analyzer
        protect_inputs(filter(None, [path]))
        self._path, is_other = path, path != self._path or self._is_new
        self._is_new = False
        if analyzer.chosen_recording(pair) is None:
            analyzer.use_found_recording(pair, path)
        elif path:
            pair.set_listening(replace(pair.listening, recording=path), undoable=False)
        if is_other:
            self.changed.emit(path)


_TWO_DAYS = 2 * 24 * 3600
_OFFSET_EXPLANATION = Message(
    "These seconds are added to every time of the transcripts. Use it where they give the time of day, or the "
    "recording starts earlier or later. Pressing F12 while you hear the current error sets it too."
)


class TimeOffsetDialog(Dialog):
    """Ask how many seconds to add to the transcripts' times to match the recording."""

    def __init__(self, parent: QWidget, pair: Pair, first_time: float | None) -> None:
        super().__init__(parent, Message("Time offset"), (460, 150))
        self._pair = pair
        self.seconds = QDoubleSpinBox(decimals=1, minimum=-_TWO_DAYS, maximum=_TWO_DAYS, suffix=tr(" s"))
        self.seconds.setValue(pair.listening.offset)
        set_accessible_name(self.seconds, Message("Time offset"))
        choices = row(self.seconds, None)
        if first_time:
            text = Message("The recording begins at {time}", time=wording.clock_text(first_time))
            choices.addWidget(button(text, lambda: self.seconds.setValue(-first_time), "link"))
        closing = self.button_row(confirm=Message("Apply"))
        self.setLayout(
            column(
                label(_OFFSET_EXPLANATION, "muted", True), choices, None, closing, margins=DIALOG_MARGINS, spacing=10
            )
        )

    def accept(self) -> None:
        self.seconds.interpretText()
        self._pair.set_listening(replace(self._pair.listening, offset=self.seconds.value()))
        super().accept()


_PLAYER_PREFERENCE_KEY = "player"
_TRANSCRIPT_BASES = "word", "utterance"


class PlaybackController(QObject):
    """Keep the player on the displayed pair's recording and current error.

    `times_changed` fires when `span_of` may give new answers. `playhead_moved` carries the alignment point being
    played, or `None`.
    """

    times_changed = Signal()
    playhead_moved = Signal(object)

    def __init__(self, parent: QWidget, session: PairSession, services: Services) -> None:
        super().__init__(parent)
        self._parent, self._session, self._services = parent, session, services
        self.bar = bar = PlayerBar()
        self.player = bar.player
        self.recording = RecordingLocator(parent, session, services)
        self.hearing = PairHearing(self, session, services, lambda: (self.player.position, None))
        bar.add_row(self.hearing.line)
        self._error: Finding | None = None
        self._is_newly_reached = False
        self._word_times: WordTimes | None = None
        self._last_request: tuple[PairDetails, object] | None = None
        bar.add_to_menu([bar.sync_point_command()])
        add_action(bar.menu, Message("Time offset…"), self.choose_offset)
        add_action(bar.menu, Message("Folder of recordings…"), self.recording.choose_folder)
        add_action(bar.menu, CHOOSE_MODEL, partial(choose_model, parent, services.preferences))
        bar.set_options(services.preferences.value.layout.get(_PLAYER_PREFERENCE_KEY, ""))
        bar.options_changed.connect(self._save_options)
        bar.chosen.connect(self.recording.set)
        bar.pcm_rate_chosen.connect(lambda rate: session.pair.set_pcm_rate(rate))
        self.player.duration_changed.connect(self._on_duration)
        self.player.position_changed.connect(self._on_position_changed)
        self.recording.changed.connect(self._open)
        self.recording.changed.connect(self.hearing.set_recording)
        session.replaced.connect(self._reset)
        session.changed.connect(self._request_word_times)
        session.stepped.connect(self._on_step)

    def span_of(self, error: Finding) -> tuple[float, float, bool] | None:
        """Return an error's start and end in the recording, in seconds, and whether they are estimates."""
        listening = self._session.pair.listening
        span = self._word_times.spans.get(error.id) if self._word_times else None
        if span and (listening.analyzed or error.time_basis not in _TRANSCRIPT_BASES):
            return span[0], span[1], span[2] == "estimate"
        if error.start is None or error.end is None:
            return None
        offset = listening.offset if error.time_basis in _TRANSCRIPT_BASES else 0
        return max(error.start + offset, 0), max(error.end + offset, 0), error.time_basis == "estimate"

    def show_error(self, error: Finding | None, *, reached: bool) -> None:
        """Show an error in the player. If the user has just `reached` it, it plays when that preference is on."""
        self._is_newly_reached = reached or (
            self._is_newly_reached and bool(error and self._error and error.id == self._error.id)
        )
        self._error = error
        if self.recording.has_clips:
            if error and reached and self._open_clip(error.span[0]):
                self._show_clip()
        elif self._word_times and self._session.pair.ref.is_unchecked:
            self.bar.show_span(*self._word_times.whole_span, reached=False)
        elif error and self.player.path and (span := self.span_of(error)):
            self.bar.show_span(*span, reached=self._is_newly_reached)
            self._is_newly_reached = False
        else:
            self.bar.clear_span()

    def toggle(self) -> None:
        """Play or pause, or ask for a recording if there is none."""
        if self.player.path:
            self.player.toggle()
        elif self.recording.has_clips and self._error:
            self.play_from(self._error.span[0])
        else:
            self.bar.choose()

    def play_from(self, point: Point | None) -> None:
        if point and self._open_clip(point):
            self.player.play_from(0)
        elif point and self.recording.has_clips:
            self._services.show_status(
                tr("This sentence’s recording was not found. Name its folder in the “File” menu.")
            )
        elif point and self._word_times:
            self.player.play_from(self._word_times.time_at(point))

    def add_sync_point(self, seconds: float) -> None:
        """Record that the current error is at this time in the recording.

        If the transcripts have times, all of them are offset by the difference instead.
        """
        pair, error = self._session.pair, self._error
        if error is None or self.player.path is None or self.recording.has_clips:
            return
        if error.start is not None and error.time_basis in _TRANSCRIPT_BASES:
            self._set_offset(pair, seconds - error.start)
        elif not self._session.details_are_stale:
            self._session.request(partial(live_scoring.make_sync_point, error.span[0], seconds), self._apply_sync_point)

    def mark_text(self, side: Side, text_offset: int, seconds: float) -> None:
        """Tie a place in one side's text to this moment of the recording, as `add_sync_point` does for an error."""
        if self._session.details and self.player.path and not self.recording.has_clips:
            self._session.request(partial(live_scoring.mark_text, side, text_offset, seconds), self._apply_sync_point)

    def close_down(self) -> None:
        self.recording.close_down()
        self.hearing.close_down()
        self.bar.close_recording()

    def choose_offset(self) -> None:
        errors = self._session.details.errors if self._session.details else ()
        times = (error.start for error in errors if error.time_basis in _TRANSCRIPT_BASES)
        rows = self._session.details.row_times if self._session.details else ()
        first = min([*rows[:1], *(time for time in times if time is not None)], default=None)
        TimeOffsetDialog(self._parent, self._session.pair, first).open()

    def _apply_sync_point(self, pair: Pair, located: tuple[SyncPoint, float | None]) -> None:
        sync_point, transcript_time = located
        if transcript_time is None:
            self._store_sync_point(pair, sync_point)
        else:
            self._set_offset(pair, sync_point.seconds - transcript_time)

    def _set_offset(self, pair: Pair, seconds: float) -> None:
        offset = round(seconds, 1)
        pair.set_listening(replace(pair.listening, offset=offset))
        self._services.show_status(
            tr("All times now have an offset of {seconds:+,.1f} s. Ctrl+Z undoes it.", seconds=offset)
        )

    def _store_sync_point(self, pair: Pair, sync_point: SyncPoint) -> None:
        pair.set_listening(replace(pair.listening, sync_points=(*pair.listening.sync_points, sync_point)))
        self._services.show_status(
            tr("Marked at {time}. The estimates around it follow.", time=wording.clock_text(sync_point.seconds))
        )

    def _save_options(self) -> None:
        preferences = self._services.preferences
        preferences.change(layout=preferences.value.layout | {_PLAYER_PREFERENCE_KEY: self.bar.options})

    def _open(self, path: Path | None) -> None:
        if path:
            self.bar.open(path, self._session.pair.shared.pcm_rate)
        else:
            self.bar.close_recording()
        self._request_word_times()
        self.times_changed.emit()
        self.show_error(self._error, reached=False)

    def _open_clip(self, point: Point) -> bool:
        if clip := self.recording.clip_at(point):
            self.bar.open(clip, self._session.pair.shared.pcm_rate)
        elif self.recording.has_clips:
            self.bar.close_recording()
        return clip is not None

    def _show_clip(self) -> None:
        if self.player.duration:
            self.bar.show_span(0, self.player.duration, reached=self._is_newly_reached)
            self._is_newly_reached = False

    def _on_duration(self) -> None:
        if self.recording.has_clips:
            self._show_clip()
        self._request_word_times()

    def _reset(self) -> None:
        self._error = self._word_times = self._last_request = None
        self.player.pause()
        self.bar.clear_span()
        self.bar.expect_length(None)
        self._follow_pcm_rate()

    def _follow_pcm_rate(self) -> None:
        if self.player.path and self.player.pcm_rate != self._session.pair.shared.pcm_rate:
            self._open(self.player.path)

    def _on_step(self, step: Step) -> None:
        self._follow_pcm_rate()
        if any(change.field == "listening" for change in step):
            self._request_word_times()
            self.times_changed.emit()
            self.show_error(self._error, reached=False)

    def _request_word_times(self) -> None:
        session, listening = self._session, self._session.pair.listening
        if session.details is None or self.player.path is None or self.recording.has_clips:
            self._word_times = self._last_request = None
            return
        asked = listening.sync_points, listening.offset, self.player.duration or None
        last, inputs = self._last_request, (asked, listening.current_analysis)
        is_asked = last and last[0] is session.details and last[1] == inputs
        if not (is_asked or session.details_are_stale):
            self._last_request = session.details, inputs
            session.request(partial(live_scoring.compute_word_times, *asked), self._on_word_times)

    def _on_word_times(self, pair: Pair, word_times: WordTimes | None) -> None:
        if pair is self._session.pair and self.player.path and word_times:
            self._word_times = word_times
            self.bar.expect_length(word_times.last_time)
            self.times_changed.emit()
            self.show_error(self._error, reached=False)

    def _on_position_changed(self, seconds: float) -> None:
        self.playhead_moved.emit(
            self._word_times.point_at(seconds) if self._word_times and self.player.is_playing_continuously else None
        )
