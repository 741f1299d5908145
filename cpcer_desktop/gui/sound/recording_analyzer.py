"""Analyze recordings for the whole window, one at a time, with one speech model in one child process."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from cpcer_desktop.audio import model_folder
from cpcer_desktop.audio.analysis import HeardChunk, RecordingAnalysis
from cpcer_desktop.gui.background.runners import make_runner
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.processes import PROCESS_DIED
from cpcer_desktop.tasks.runner import BackgroundTask

_IDLE_MS = 20_000
_CRASHED = Message("Listening stopped unexpectedly, perhaps for lack of memory. Your work and what was heard are kept.")

HearingSpan = tuple[float, float | None]
"""The start and end of what to hear. Without an end, it is all of the recording, beginning at the start."""


@dataclass(frozen=True, eq=False)
class AnalysisRequest:
    """A request to analyze a pair's recording and, if it `uses_model`, to hear it.

    `span` is asked again before each step, so it can follow the user. What was heard is stored in the pair after each
    step, or less often with `store_every` seconds, since that has the pair checked again.
    """

    pair: Pair
    recording: Path
    uses_model: bool = True
    span: Callable[[], HearingSpan] = lambda: (0.0, None)
    store_every: float = 0.0


class RecordingAnalyzer(QObject):
    """Work through each owner's requests, the newest owner's first, and store the results in the pairs.

    `changed` fires after any progress. A failure ends all of its owner's requests.
    """

    changed = Signal()
    model_changed = Signal()

    def __init__(self, parent: QObject, preferences: PreferenceStore) -> None:
        super().__init__(parent)
        self._preferences, self._runner = preferences, make_runner(self, "process")
        self._requests: dict[object, deque[AnalysisRequest]] = {}
        self._running: AnalysisRequest | None = None
        self._unstored: dict[Pair, RecordingAnalysis] = {}
        self._problems: WeakKeyDictionary[Pair, InputError] = WeakKeyDictionary()
        self._found: WeakKeyDictionary[Pair, Path | None] = WeakKeyDictionary()
        self._last_stored = 0.0
        self._is_paused = self._has_chosen_model = False
        # The model and the sound take hundreds of megabytes, which are given back when there is no more to do.
        self._idle_timer = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._idle_timer.timeout.connect(self._runner.stop_worker)
        preferences.model_changed.connect(self._on_model_changed)

    @property
    def model(self) -> Path | None:
        """The folder of the model that the user chose, or else of the built-in one."""
        chosen = self._preferences.value.model_folder
        return Path(chosen) if chosen and model_folder.has_runtime() else model_folder.default_model()

    @property
    def is_paused(self) -> bool:
        return self._is_paused

    def is_working_for(self, owner: object) -> bool:
        return owner in self._requests

    def analysis_of(self, pair: Pair) -> RecordingAnalysis | None:
        """Return the pair's analysis, with what has been heard since it was last stored."""
        return self._unstored.get(pair) or pair.listening.analysis

    def problem(self, pair: Pair) -> InputError | None:
        """Return why the pair's last request failed, if it did."""
        return self._problems.get(pair)

    def chosen_recording(self, pair: Pair) -> Path | None:
        """Return the pair's recording, unless it was only found by its name and may yet give way to another."""
        recording = pair.listening.recording
        return None if recording == self._found.get(pair) and not pair.shared.is_stored else recording

    def keep_recording(self, pair: Pair) -> None:
        """Take the pair's recording as the user's choice, even if a search had found the same one."""
        self._found.pop(pair, None)

    def use_found_recording(self, pair: Pair, path: Path | None) -> None:
        """Give a pair the recording that a search found, or none, unless it has a chosen one."""
        if path != pair.listening.recording and self.chosen_recording(pair) is None:
            self._found[pair] = path
            pair.set_listening(replace(pair.listening, recording=path), undoable=False)

    def submit(self, owner: object, requests: Iterable[AnalysisRequest]) -> None:
        """Replace the owner's requests, and put them before everyone else's."""
        self._requests.pop(owner, None)
        if queue := deque(requests):
            self._requests[owner] = queue
        for request in queue:
            self._problems.pop(request.pair, None)
        self._continue()

    def forget(self, owner: object) -> None:
        """Drop the owner's requests, keeping what has been heard."""
        if owner in self._requests:
            self.submit(owner, ())

    def pause(self, is_paused: bool) -> None:
        """Stop or resume storing results in the pairs. The work itself goes on."""
        self._is_paused = is_paused
        self._store()
        self.changed.emit()

    def close_down(self) -> None:
        self._requests.clear()
        self._running = None
        self._store()
        self._runner.close_down()

    def _continue(self) -> None:
        """Start a step of the most urgent request, stopping one of any other."""
        if self._running and self._running is not self._most_urgent():
            self._running = None
            self._runner.cancel(self)
            self._store()
        request = self._most_urgent()
        if request and not self._running:
            self._start_step(request)
        elif not request:
            self._idle_timer.start()
        self.changed.emit()

    def _most_urgent(self) -> AnalysisRequest | None:
        return next(reversed(self._requests.values()))[0] if self._requests else None

    def _start_step(self, request: AnalysisRequest) -> None:
        from cpcer_desktop.gui.background.hearing_tasks import HearingStep, run_hearing_step

        self._idle_timer.stop()
        self._running, pair = request, request.pair
        step = HearingStep(
            pair.job(),
            request.recording,
            pair.shared.pcm_rate,
            self.analysis_of(pair),
            self.model if request.uses_model else None,
            request.span(),
            insists_on_model=self._has_chosen_model,
        )
        self._runner.submit(
            self,
            BackgroundTask(
                partial(run_hearing_step, step),
                partial(self._on_step_ended, request),
                partial(self._on_failure, request),
                partial(self._on_partial_result, pair),
            ),
        )

    def _on_partial_result(self, pair: Pair, result: RecordingAnalysis | HeardChunk) -> None:
        if isinstance(result, RecordingAnalysis):
            self._unstored[pair] = result
            self._store()
        elif analysis := self.analysis_of(pair):
            self._unstored[pair] = analysis.with_chunks([result])
        self.changed.emit()

    def _on_step_ended(self, request: AnalysisRequest, is_done: bool) -> None:
        self._running = None
        if is_done:
            owner = self._owner_of(request)
            self._requests[owner].popleft()
            if not self._requests[owner]:
                del self._requests[owner]
        if is_done or time.monotonic() >= self._last_stored + request.store_every:
            self._store()
        self._continue()

    def _on_failure(self, request: AnalysisRequest, error: InputError) -> None:
        self._running = None
        self._problems[request.pair] = InputError(error.code, _CRASHED) if error.code == PROCESS_DIED else error
        del self._requests[self._owner_of(request)]
        self._store()
        self._continue()

    def _owner_of(self, request: AnalysisRequest) -> object:
        return next(owner for owner, queue in self._requests.items() if queue[0] is request)

    def _store(self) -> None:
        while self._unstored and not self._is_paused:
            pair, analysis = self._unstored.popitem()
            pair.set_analysis(analysis)
            self._last_stored = time.monotonic()

    def _on_model_changed(self) -> None:
        self._has_chosen_model, self._running = True, None
        self._problems.clear()
        self._runner.cancel(self)
        self._runner.stop_worker()
        self.model_changed.emit()
        self._continue()
