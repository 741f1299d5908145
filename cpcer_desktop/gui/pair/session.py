"""Keep the displayed pair's score up to date.

The views listen to the session and never score anything themselves.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from cpcer_desktop.gui.background import live_scoring
from cpcer_desktop.gui.background.live_scoring import PairDetails, ScorePreview, SideStatus
from cpcer_desktop.gui.pair.text_saver import propagate_reference_edit, sides_sharing_text
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_result import FileResult, ScoreSummary
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.reports.metrics import Figure, headline_figures, is_unused_speaker_column
from cpcer_desktop.review.differences import WordChange
from cpcer_desktop.scoring.problems import InputError, Side
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.tasks.processes import PROCESS_DIED
from cpcer_desktop.tasks.runner import BackgroundTask, TaskRunner

_TYPING_PAUSE_MS, _CORRECTION_PAUSE_MS, _AFTER_PAINTING_MS = 80, 400, 15
CANCELLED = InputError("cancelled", Message("Scoring was cancelled."))


class _Request(NamedTuple):
    pair: Pair
    function: Callable[[ScoringJob], Any]
    on_result: Callable[[Pair, Any], object]
    on_error: Callable[[str], None]


class PairSession(QObject):
    """Score the displayed pair in the background whenever it changes.

    The preview arrives first, then the details, then the reviewed result after each verdict; `changed` fires for each.
    A transcript without a reference has no details, and its findings are in `current_result`.
    `replaced` fires when another pair is shown, and `stepped` carries each history step of the current one.
    """

    replaced = Signal()
    stepped = Signal(object)
    changed = Signal()
    progressed = Signal(float)

    def __init__(self, parent: QObject, pair: Pair, scorer: TaskRunner, show_status: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.pair, self._scorer, self._show_status = pair, scorer, show_status
        self.preview: ScorePreview | None = None
        self.details: PairDetails | None = None
        self.failure: InputError | None = None
        self.is_stale = self.details_are_stale = False
        self.extra_change: WordChange | None = None
        """A frequent error that the details must list even if it ranks too low."""
        self.siblings: Sequence[Pair] = ()
        """The project's other pairs. Those with the same reference receive its edits too."""
        self._job = pair.job()
        self._reviewed: FileResult | None = None
        self._compared: ScoringJob | None = None
        self._has_just_crashed = self._is_paused = False
        self._requests: deque[_Request] = deque()
        self._requests_owner = object()
        self._debounce = QTimer(self, singleShot=True)
        self._debounce.timeout.connect(self._submit_next_task)
        self._stop_listening = pair.listen(self._on_step)

    @property
    def quick_score(self) -> ScoreSummary | None:
        return self.preview.quick_score if self.preview else None

    @property
    def scored_settings(self) -> Settings:
        """The settings of the rates that are shown, which may be older than the pair's."""
        return self.preview.settings if self.preview else self.pair.rules.settings

    @property
    def results(self) -> ScoreSummary | None:
        """The latest rates, combined with the reviewed score and term counts from the last full result."""
        summary = self._reviewed.summary if self._reviewed else None
        if self.quick_score is None or summary is None:
            return self.quick_score
        places = None if self.details_are_stale else summary.wrong_speaker_places
        return replace(self.quick_score, reviewed=summary.reviewed, terms=summary.terms, wrong_speaker_places=places)

    @property
    def figures(self) -> list[Figure]:
        """The figures for the score cards. Transcripts without speakers get no speaker-aware figures."""
        figures = headline_figures(self.results, self.pair.rules)
        return [figure for figure in figures if not is_unused_speaker_column(figure.key, self.quick_score)]

    @property
    def current_result(self) -> FileResult | None:
        """The pair's result under the current limits, or `None` while it is being recomputed."""
        return None if self.is_reviewed_score_stale else self._reviewed

    @property
    def is_reviewed_score_stale(self) -> bool:
        """Whether the reviewed score has yet to catch up with the latest edit or verdict."""
        job = self.pair.job()
        if self._reviewed is None and self.preview and not self.preview.failed and job.can_inspect:
            return True  # A transcript without a reference has no details, so its result follows the preview.
        if self._reviewed and self._reviewed.job is not job and self._compared is not job:
            self._compared = job  # Comparing takes long with thousands of verdicts, so each job is compared once.
            if job.has_same_verdicts(self._reviewed.job):
                self._reviewed = replace(self._reviewed, job=job)
        return self.details_are_stale or bool(self._reviewed and self._reviewed.job is not job)

    @property
    def is_busy(self) -> bool:
        return self._debounce.isActive() or self._scorer.is_working_for(self) or bool(self._requests)

    def status(self, side: Side) -> SideStatus | None:
        """Return how a side was parsed, or `None` if it is blank or unreadable."""
        status = self.preview.sides.get(side) if self.preview else None
        return status if isinstance(status, SideStatus) else None

    def set_pair(self, pair: Pair) -> None:
        self._stop_listening()
        self.pair, self._stop_listening = pair, pair.listen(self._on_step)
        self.preview = self.details = self._reviewed = None
        self.is_stale = self.details_are_stale = True
        self.replaced.emit()
        self.rescore()

    def rescore(self, after_ms: int = 0) -> None:
        self._scorer.forget(self)
        self._job, self.failure = self.pair.job(), None
        self.is_stale = self.details_are_stale = True
        self._debounce.start(after_ms)
        self.changed.emit()

    def cancel(self) -> None:
        self._debounce.stop()
        self._scorer.cancel(self)
        self._fail(CANCELLED)

    def pause(self, is_paused: bool) -> None:
        """Stop or resume storing results in the pair. Tasks that were interrupted run again on resuming."""
        self._is_paused = is_paused
        for owner in (self, self._requests_owner):
            self._scorer.forget(owner)
        self._submit_next_task()
        self._run_request()

    def announce_restart(self) -> None:
        self._show_status(tr("The scoring process stopped and was restarted. Your text is safe."))

    def close_down(self) -> None:
        self._debounce.stop()
        self._requests.clear()
        for owner in (self, self._requests_owner):
            self._scorer.forget(owner)
        self._stop_listening()
        self._stop_listening = lambda: None

    def edit(self, side: Side, text: str, *, is_typing: bool = False) -> None:
        self.edit_pair(self.pair, {side: text}, is_typing=is_typing)

    def edit_pair(self, pair: Pair, texts: dict[Side, str], *, is_typing: bool = False) -> bool:
        """Replace the texts of a pair as one undo step. If a side is locked, say so in the footer and return false."""
        try:
            with pair.history.step(typing=(pair, *texts) if is_typing else None):
                for side, text in texts.items():
                    for same in sides_sharing_text(pair, side):
                        pair.edit(same, text)
                if any("ref" in sides_sharing_text(pair, side) for side in texts):
                    propagate_reference_edit(pair, self.siblings)
        except InputError as error:
            self._show_status(str(error))
            return False
        return True

    def request(
        self,
        function: Callable[[ScoringJob], Any],
        on_result: Callable[[Pair, Any], object],
        on_error: Callable[[str], None] | None = None,
    ) -> None:
        """Queue a function to run on the pair's job in the scoring process, where its score is cached.

        Requests run in order, so each sees the changes made by the one before.
        """
        self._requests.append(_Request(self.pair, function, on_result, on_error or self._show_status))
        if len(self._requests) == 1:
            self._run_request()

    def _run_request(self) -> None:
        if self._requests and not self._is_paused:
            job = self._requests[0].pair.job()
            task = BackgroundTask(
                partial(self._requests[0].function, job), partial(self._on_request_done, job), self._on_request_failed
            )
            self._scorer.submit(self._requests_owner, task)

    def _on_request_done(self, job: ScoringJob, result: Any) -> None:
        pair, _, on_result, _ = self._requests[0]
        try:
            if pair.job().has_same_scoring_inputs(job):
                on_result(pair, result)
            else:
                self._requests.appendleft(self._requests[0])
        finally:
            self._next_request()

    def _on_request_failed(self, error: InputError) -> None:
        self._requests[0].on_error(str(error))
        self._next_request()

    def _next_request(self) -> None:
        if self._requests:
            self._requests.popleft()
        self._run_request()

    def _on_step(self, step: Step) -> None:
        if not self.pair.job().has_same_scoring_inputs(self._job) or self._needs_reload():
            self._has_just_crashed = False
            is_correction = any(change.key == "edits" for change in step)
            is_typing = all(change.key == "edited" for change in step)
            self.rescore(_CORRECTION_PAUSE_MS if is_correction else _TYPING_PAUSE_MS * is_typing)
        elif not self.is_busy and self.is_reviewed_score_stale:
            self._debounce.start(_AFTER_PAINTING_MS)
        self.stepped.emit(step)

    def _needs_reload(self) -> bool:
        """Return whether a side's cached text has been dropped, as happens when its file is read again."""
        now = self.pair.job()
        return any(
            current_side.needs_loading and not scored_side.needs_loading
            for current_side, scored_side in zip(now.sides, self._job.sides, strict=True)
        )

    def _submit_next_task(self) -> None:
        job = self.pair.job()
        if self.failure or self._is_paused or self._scorer.is_working_for(self):
            return
        if self.is_stale:
            task = BackgroundTask(
                partial(live_scoring.compute_preview, job), self._on_preview, self._fail, self.progressed.emit
            )
        elif self.details_are_stale:
            task = BackgroundTask(
                partial(live_scoring.compute_details, job, self.extra_change),
                partial(self._on_details, job),
                self._fail,
            )
        elif self.is_reviewed_score_stale:
            task = BackgroundTask(
                partial(live_scoring.compute_reviewed_result, job), partial(self._on_result, job), self._fail
            )
        else:
            return
        self._scorer.submit(self, task)

    def _on_preview(self, preview: ScorePreview) -> None:
        self.preview, self.is_stale = preview, False
        if preview.quick_score is None:
            self.details, self._reviewed, self.details_are_stale = None, None, False
        self._debounce.start(0)
        self.pair.cache_sources(preview.loaded)
        self._job = self.pair.job()
        if preview.failed:
            self.pair.set_result(preview.failed)
        self.changed.emit()

    def _on_details(self, job: ScoringJob, reply: tuple[PairDetails, FileResult]) -> None:
        self.details, self.details_are_stale = reply[0], False
        self._on_result(job, reply[1])

    def _on_result(self, job: ScoringJob, result: FileResult) -> None:
        result = replace(result, job=job)
        self._reviewed, self._compared = result, None
        self._submit_next_task()
        self.pair.set_result(result)
        self.changed.emit()

    def _fail(self, error: InputError) -> None:
        if error.code == PROCESS_DIED and not self._has_just_crashed:
            self._has_just_crashed = True
            self.announce_restart()
            self.rescore()
        else:
            self.failure, self.is_stale, self.details_are_stale = error, False, False
            self.preview = self.details = self._reviewed = None
            self.changed.emit()
