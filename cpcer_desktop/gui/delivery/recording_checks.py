"""Check a delivery without references against its recordings: quickly by itself, and with the model on request."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from cpcer_desktop.audio.analysis import RecordingAnalysis
from cpcer_desktop.audio.model_folder import check_model, seconds_to_hear
from cpcer_desktop.gui.background.hearing_tasks import analyze_recordings
from cpcer_desktop.gui.background.runners import MANY_PAIRS, make_runner
from cpcer_desktop.gui.sound.hearing_line import CHOOSE_MODEL, HearingLine, choose_model
from cpcer_desktop.gui.sound.recording_analyzer import AnalysisRequest
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.banner import Remedy
from cpcer_desktop.gui.widgets.captions import on_restyle
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.recordings import FoundRecordings, attach_recordings, find_recordings
from cpcer_desktop.reports.wording import clock_text
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.runner import BackgroundTask

_UPDATE_MS = 300
_GATHER_SECONDS, _STORE_EVERY_SECONDS = 4, 60
_CHUNKS_TO_KNOW_THE_PACE = 6
_SEARCHED_FIELDS = {"pairing", "excerpt_draw", "recordings_folder", "withheld", "pcm_rate"}


def _is_checked(pair: Pair) -> bool:
    return not pair.expects_reference and not pair.hyp.is_blank


def _expected_folders(delivery: Delivery, recordings_folder: Path | None) -> list[Path]:
    """Return the folders in which every recording should have a transcript. One file alone says nothing of the rest."""
    transcripts = [item for item in delivery.pairing.hypotheses if not item.is_missing_transcript]
    roots = {
        item.path.parents[0 if item.recording else min(item.name.count("/"), len(item.path.parents) - 1)]
        for item in transcripts
        if not item.is_given and item.path not in delivery.shared.withheld
    }
    return sorted(roots) + ([recordings_folder] if recordings_folder and (roots or len(transcripts) > 1) else [])


class RecordingChecks(QObject):
    """Find and analyze the recordings of a delivery that has no references. Any other delivery is left alone.

    `searched` fires when the pairs have been given their recordings.
    """

    searched = Signal()

    def __init__(self, parent: QObject, services: Services, delivery: Delivery) -> None:
        super().__init__(parent)
        self.line = HearingLine()
        self._preferences, self._analyzer = services.preferences, services.analyzer
        self._runner = make_runner(self, "process")
        self._search_owner = object()
        self._arrived: deque[tuple[Pair, RecordingAnalysis | None, RecordingAnalysis]] = deque()
        self._to_hear: Sequence[Pair] = ()
        self._hearing_began = 0.0, 0
        self._last_stored = 0.0
        self._search_timer = QTimer(self, singleShot=True, interval=0)
        self._search_timer.timeout.connect(self._search)
        self._update_timer = QTimer(self, singleShot=True, interval=_UPDATE_MS)
        self._update_timer.timeout.connect(self._update)
        self._analyzer.changed.connect(self._update_soon)
        on_restyle(self.line, self._update_soon)
        self._stop_listening: Callable[[], None] = lambda: None
        self.set_project(delivery)

    @property
    def is_searching(self) -> bool:
        """Whether pairs may be about to get a recording. No file may pass until that is known."""
        return self._search_timer.isActive() or self._runner.is_working_for(self._search_owner)

    @property
    def is_busy(self) -> bool:
        return self.is_searching or self._runner.is_busy or bool(self._arrived) or self._analyzer.is_working_for(self)

    def set_project(self, delivery: Delivery) -> None:
        self.close_down()
        self._delivery, self._stop_listening = delivery, delivery.listen(self._on_step)
        self._last_search: object = None
        self._failure: InputError | None = None
        self._done = self._total = 0
        self._to_hear = ()
        self._search_timer.start()

    def hear_all(self) -> None:
        """Have the model hear every recording that it has not heard yet."""
        self._to_hear = self._unheard_pairs()
        self._hearing_began = time.monotonic(), self._unheard_chunks(self._to_hear)
        requests = [
            AnalysisRequest(pair, pair.listening.recording, store_every=_STORE_EVERY_SECONDS)
            for pair in self._to_hear
            if pair.listening.recording
        ]
        self._analyzer.submit(self, requests)

    def check_again(self) -> None:
        """Look for the recordings again, and analyze those that are new or have changed."""
        self._last_search = None
        self._search_timer.start()

    def stop(self) -> None:
        self._runner.cancel(self)
        self._analyzer.forget(self)
        self._update()

    def close_down(self) -> None:
        self._stop_listening()
        self._stop_listening = lambda: None
        self._search_timer.stop()
        self._arrived.clear()
        self._analyzer.forget(self)
        self._runner.close_down()

    def _on_step(self, step: Step) -> None:
        if any(change.field in _SEARCHED_FIELDS for change in step):
            self._search_timer.start()
        if any(change.field == "listening" for change in step):
            self._update_soon()

    def _search(self) -> None:
        shared, pairs = self._delivery.shared, list(filter(_is_checked, self._delivery.pairs))
        folder = None if shared.recordings_folder in shared.withheld else shared.recordings_folder
        if (search := (pairs, folder, shared.withheld, shared.pcm_rate)) != self._last_search:
            self._last_search, self._failure = search, None
            self._runner.forget(self._search_owner)
            self._runner.cancel(self)
            if pairs:
                expected = _expected_folders(self._delivery, folder)
                find = partial(find_recordings, [pair.job() for pair in pairs], folder, expected)
                self._runner.submit(self._search_owner, BackgroundTask(find, partial(self._attach, pairs), self._fail))
            else:
                self._analyzer.forget(self)
        self.searched.emit()
        self._update_soon()

    def _attach(self, pairs: Sequence[Pair], found: FoundRecordings) -> None:
        if self._analyzer.is_paused or self._search_timer.isActive():
            self.check_again()
            return
        with self._delivery.history.step():
            for pair, path in zip(pairs, found.of_jobs, strict=True):
                self._analyzer.use_found_recording(pair, path)
            attach_recordings(self._delivery, pairs, found)
        self._analyze(self._pairs_with_recordings())
        self.searched.emit()

    def _analyze(self, pairs: Sequence[Pair]) -> None:
        known = [pair.listening.analysis for pair in pairs]

        def on_analyzed(result: tuple[int, RecordingAnalysis | None]) -> None:
            index, analysis = result
            self._done += 1
            if analysis:
                self._arrived.append((pairs[index], known[index], analysis))
            self._update_soon()

        def on_finished(_: None) -> None:
            self._runner.stop_worker()
            self._update_soon()

        self._done, self._total = 0, len(pairs)
        recordings = [(path, pair.listening.analysis) for pair in pairs if (path := pair.listening.recording)]
        analyze = partial(analyze_recordings, self._delivery.shared.pcm_rate, recordings)
        self._runner.submit(self, BackgroundTask(analyze, on_finished, self._fail, on_analyzed))
        self._update_soon()

    def _fail(self, error: InputError) -> None:
        self._failure = error
        self.searched.emit()
        self._update_soon()

    def _pairs_with_recordings(self) -> list[Pair]:
        unusable = {None, *self._delivery.shared.withheld}
        return [pair for pair in self._delivery.pairs if pair.listening.recording not in unusable and _is_checked(pair)]

    def _unheard_pairs(self) -> list[Pair]:
        return [
            pair
            for pair in self._pairs_with_recordings()
            if (recording := pair.listening.analyzed) and not recording.analysis.is_fully_heard
        ]

    def _unheard_chunks(self, pairs: Sequence[Pair]) -> int:
        analyses = filter(None, map(self._analyzer.analysis_of, pairs))
        return sum(len(analysis.cuts) + 1 - len(analysis.heard) for analysis in analyses)

    def _update_soon(self) -> None:
        if not self._update_timer.isActive():
            self._update_timer.start()

    def _store_arrived(self) -> None:
        """Store some of the analyses that have arrived. Each time starts a scoring run, so they are gathered first."""
        is_gathering = self._runner.is_working_for(self) and time.monotonic() < self._last_stored + _GATHER_SECONDS
        if self._arrived and not (is_gathering or self._analyzer.is_paused):
            self._last_stored = time.monotonic()
            with self._delivery.history.step():
                for _ in range(min(len(self._arrived), MANY_PAIRS)):
                    pair, known, analysis = self._arrived.popleft()
                    # The user may have opened the file meanwhile, so that the model has already heard some of it.
                    if pair.listening.analysis is known:
                        pair.set_analysis(analysis)
        if self._arrived:
            self._update_soon()

    def _update(self) -> None:
        self._store_arrived()
        stop, again = Remedy(Message("Stop"), self.stop), Remedy(Message("Try again"), self.check_again)
        if self._failure:
            self.line.show_state(self._failure.text, [again])
        elif self.is_searching:
            self.line.show_state()
        elif (self._runner.is_working_for(self) or self._arrived) and self._total:
            text = tr("Checking the recordings: {done:,} of {total:,}…", done=self._done, total=self._total)
            self.line.show_state(text, [stop], self._done / self._total)
        elif self._analyzer.is_working_for(self):
            self._show_hearing(stop)
        elif waiting := sum(pair.listening.current_analysis is None for pair in self._pairs_with_recordings()):
            text = tr("Recordings that are not checked yet: {count:,}. Their files cannot pass.", count=waiting)
            self.line.show_state(text, [Remedy(Message("Check them"), self.check_again)])
        else:
            self._offer_model()

    def _show_hearing(self, stop: Remedy) -> None:
        (began, total), left = self._hearing_began, self._unheard_chunks(self._to_hear)
        share = max(1 - left / max(total, 1), 0)
        text = tr("The speech model is listening… {share:.0%}", share=share)
        if total - left >= _CHUNKS_TO_KNOW_THE_PACE:
            seconds = (time.monotonic() - began) * left / (total - left)
            text += " " + tr("About {time} left.", time=clock_text(seconds + 1))
        self.line.show_state(text, [stop], share)

    def _offer_model(self) -> None:
        pairs, model = self._unheard_pairs(), self._analyzer.model
        choose = Remedy(CHOOSE_MODEL, partial(choose_model, self.line, self._preferences))
        if not pairs:
            self.line.show_state()
        elif model is None:
            self.line.show_missing_model(self._preferences)
        elif problem := next(filter(None, map(self._analyzer.problem, pairs)), None):
            self.line.show_state(problem.text, [Remedy(Message("Try again"), self.hear_all), choose])
        else:
            try:
                check_model(model)
            except InputError as error:
                self.line.show_state(error.text, [choose])
                return
            text = tr(
                "Recordings whose words are not checked yet: {count:,}. The speech model needs about {minutes:,} min.",
                count=len(pairs),
                minutes=ceil(seconds_to_hear(model, self._unheard_chunks(pairs)) / 60),
            )
            self.line.show_state(text, [Remedy(Message("Check the words"), self.hear_all), choose])
