"""The base of the tabs that hold many pairs, which rescores them on all cores after each change."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from cpcer_desktop.gui.background.runners import MANY_PAIRS, make_runner
from cpcer_desktop.gui.tab import Services, Tab
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.box_layouts import row
from cpcer_desktop.gui.widgets.captions import on_restyle, set_accessible_name
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.batch_scoring import score_jobs
from cpcer_desktop.project.file_result import DetailLevel, FileResult
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.reports import wording
from cpcer_desktop.tasks.runner import BackgroundTask, is_cancelled

_DEBOUNCE_MS, _COLLECT_EVERY_MS = 250, 100
_FIELDS_NOT_AFFECTING_SCORES = "result", "place", "sample", "about", "grouping", "recordings_folder", "pcm_rate"


@dataclass
class _ScoringRun:
    pairs: Sequence[Pair]
    jobs: Sequence[ScoringJob]
    others: Sequence[FileResult]
    started: float = field(default_factory=time.monotonic)
    finished: deque[tuple[int, FileResult]] = field(default_factory=deque)
    done: int = 0

    def score(self) -> None:
        for result in score_jobs(self.jobs, DetailLevel.INDEX, is_cancelled, self.others):
            self.finished.append(result)


def _plan_run(project: Project, retries: bool) -> _ScoringRun:
    """Choose the pairs that need scoring.

    The other pairs' results are passed along, because one may hold the file that a mismatched pair should have had.
    """
    counted = {pair: pair.effective_result for pair in list(project.pairs)}
    due = {pair: result.job for pair, result in counted.items() if result.is_pending or (retries and result.error)}
    return _ScoringRun(list(due), list(due.values()), [result for pair, result in counted.items() if pair not in due])


class BatchScorer(QObject):
    """Keep the results of a project's pairs up to date, scoring on all cores after any change.

    After the user stops it, it waits for `start` or for new rules or files. No run starts while `is_deferred`, and
    while `is_paused` no result is stored either. Call `resume` after clearing either flag.
    """

    changed = Signal()

    def __init__(self, parent: QObject, project: Project) -> None:
        super().__init__(parent)
        self.is_stopped = self.is_deferred = self.is_paused = False
        self.is_input_complete: Callable[[], bool] = lambda: True
        """No run starts while this is false. Call `resume` when that changes."""
        self._run: _ScoringRun | None = None
        self._thread_runner = make_runner(self, "thread")
        self._debounce = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce.timeout.connect(self._begin)
        self._collect_timer = QTimer(self, interval=_COLLECT_EVERY_MS)
        self._collect_timer.timeout.connect(self._collect_results)
        self._project, self._stop_listening = project, project.listen(self._on_step)

    @property
    def is_running(self) -> bool:
        return self._run is not None

    @property
    def is_busy(self) -> bool:
        return self.is_running or self._debounce.isActive() or self._thread_runner.is_busy

    @property
    def progress(self) -> tuple[int, int]:
        """The number of pairs scored in the current run, and its total."""
        return (self._run.done, len(self._run.jobs)) if self._run else (0, 0)

    @property
    def seconds_left(self) -> float | None:
        done, total = self.progress
        return (time.monotonic() - self._run.started) * (total - done) / done if self._run and done else None

    def set_project(self, project: Project) -> None:
        self._stop_listening()
        self._abandon()
        self._project, self._stop_listening = project, project.listen(self._on_step)
        self.is_stopped = False
        self._debounce.start(0)

    def start(self) -> None:
        """Start a new run, which also retries the unreadable files."""
        self._abandon()
        self.is_stopped = False
        self._begin(retries=True)

    def stop(self) -> None:
        self._abandon()
        self.is_stopped = True
        self.changed.emit()

    def resume(self) -> None:
        self._debounce.start(0)

    def close_down(self) -> None:
        self._abandon()
        self._thread_runner.close_down()

    def _on_step(self, step: Step) -> None:
        fields = {change.field for change in step}.difference(_FIELDS_NOT_AFFECTING_SCORES)
        recounts = any(c.field == "rules" and c.before.scoring_key != c.after.scoring_key for c in step)
        if recounts or fields & {"pairing", "engines"}:
            self._abandon()
            self.is_stopped = False
        if fields and not self.is_running:
            self._debounce.start(_DEBOUNCE_MS)

    def _abandon(self) -> None:
        """Cancel the current run without waiting. Its thread ends the worker processes by itself."""
        self._run = None
        self._thread_runner.cancel(self)
        self._debounce.stop()
        self._collect_timer.stop()

    def _begin(self, retries: bool = False) -> None:
        if self.is_input_complete() and not (self.is_stopped or self.is_deferred or self.is_paused or self.is_running):
            project = self._project
            self._thread_runner.submit(
                self,
                BackgroundTask(
                    partial(_plan_run, project, retries), self._launch, is_quick=len(project.pairs) < MANY_PAIRS
                ),
            )

    def _launch(self, run: _ScoringRun) -> None:
        if run.jobs:
            self._run = run
            self._thread_runner.submit(self, BackgroundTask(run.score, lambda _: None))
            self._collect_timer.start()
        self.changed.emit()

    def _collect_results(self) -> None:
        run, has_ended = self._run, not self._thread_runner.is_busy
        if run is None or self.is_paused:
            return
        with self._project.history.step():
            for _ in range(min(len(run.finished), MANY_PAIRS)):
                index, result = run.finished.popleft()
                run.pairs[index].set_result(result)
                run.done += 1
        if has_ended and not run.finished:
            self._abandon()
            self.is_stopped = run.done < len(run.jobs)
            self._debounce.start(0)  # Pairs may have changed during the run.
        self.changed.emit()


class ScoringProgressBar(QWidget):
    """The progress of scoring, with buttons to cancel and restart it. It is hidden once everything is scored."""

    def __init__(self, scorer: BatchScorer) -> None:
        super().__init__()
        self._scorer, self._shows_progress = scorer, True
        self.status, self.progress = ElidedLabel("muted"), QProgressBar()
        self.progress.setFixedWidth(220)
        set_accessible_name(self.progress, Message("Progress"))
        self.cancel, self.score = (
            button(Message("Cancel"), scorer.stop),
            button(Message("Score"), scorer.start, "primary"),
        )
        set_accessible_name(self.score, Message("Score"), "F5")
        self.setLayout(row(self.status, self.progress, self.cancel, self.score, spacing=8, grows=self.status))
        scorer.changed.connect(self._show)
        on_restyle(self, self._show)
        self._show()

    def set_shows_progress(self, shows_progress: bool) -> None:
        """Choose whether the bar appears during a run. After a cancelled run it always does."""
        self._shows_progress = shows_progress
        self._show()

    def _show(self) -> None:
        scorer, (done, total) = self._scorer, self._scorer.progress
        self.setVisible(self._shows_progress if scorer.is_running else scorer.is_stopped)
        for widget in (self.progress, self.cancel):
            widget.setVisible(scorer.is_running)
        self.score.setVisible(not scorer.is_running)
        self.progress.setMaximum(max(total, 1))
        self.progress.setValue(done)
        status = tr("Scoring {done:,} of {total:,}…", done=done, total=total)
        if scorer.seconds_left is not None:
            status += " " + tr("About {time} left.", time=wording.clock_text(scorer.seconds_left + 1))
        self.status.setText(status if scorer.is_running else tr("Scoring was cancelled."))


_UNDISPLAYED_FIELDS = "place", "recordings_folder", "pcm_rate"
_WHILE_BUSY_MS, _PAIRS_PER_MILLISECOND = 100, 2


class BatchTab(Tab):
    """A tab with many pairs, which rescores them after each change and refreshes its view as results arrive."""

    def __init__(self, services: Services, project: Project) -> None:
        super().__init__()
        self.services, self.project = services, project
        self._example: Project | None = None
        self.scorer, self.thread_runner = BatchScorer(self, project), make_runner(self, "thread")
        self._stop_listening = project.listen(self._on_step)
        self._refresh_timer = QTimer(self, singleShot=True)
        self._refresh_timer.timeout.connect(self._refresh_if_free)
        self.scorer.changed.connect(self._refresh_after_run)
        on_restyle(self, self.refresh)

    @property
    def is_busy(self) -> bool:
        return self.scorer.is_busy or self.thread_runner.is_busy or self._refresh_timer.isActive()

    def refresh(self) -> None:
        raise NotImplementedError

    def make_example(self) -> Project:
        raise NotImplementedError

    def example(self) -> Project:
        self._example = self.make_example()
        return self._example

    def leave_example(self) -> bool:
        """Replace the example with an empty project before files are added, and return whether to go on.

        The user's files must not be totalled with the example's or judged by its rules.
        """
        return self.project is not self._example or self.services.start_project(
            self.new_project(self.services.preferences.rules)
        )

    def refresh_soon(self) -> None:
        self._refresh_timer.start(0)

    def open_detail_dialog(self, dialog: Dialog) -> None:
        """Open a dialog that scores its own pair, and defer scoring the other pairs until it closes."""

        def uncover() -> None:
            self.scorer.is_deferred = False
            self.scorer.resume()
            self.refresh_soon()

        self.scorer.is_deferred = True
        dialog.finished.connect(uncover)
        dialog.open()

    def commands(self) -> Sequence[Command]:
        return [Command("view", Message("Score again"), self.scorer.start, ("F5",))]

    def set_project(self, project: Project) -> None:
        self._stop_listening()
        self.project, self._stop_listening = project, project.listen(self._on_step)
        self.scorer.set_project(project)
        self.thread_runner.forget(self)
        self.refresh()
        self.changed.emit()

    def pause(self, is_paused: bool) -> None:
        self.scorer.is_paused = is_paused
        self.scorer.resume()

    def close_down(self) -> None:
        self._refresh_timer.stop()
        self.scorer.close_down()
        self.thread_runner.close_down()

    def _on_step(self, step: Step) -> None:
        fields = {change.field for change in step}.difference(_UNDISPLAYED_FIELDS)
        if self.scorer.is_running and fields and fields <= {"result", "files"}:
            # Going through thousands of pairs for each few results would take a core from the scoring.
            if not self._refresh_timer.isActive():
                self._refresh_timer.start(self.scorer.progress[1] // _PAIRS_PER_MILLISECOND)
        elif fields:
            self.refresh_soon()

    def _refresh_after_run(self) -> None:
        if not self.scorer.is_running and self._refresh_timer.isActive():
            self.refresh_soon()

    def _refresh_if_free(self) -> None:
        """Refresh unless a refresh is under way.

        Restarting it for each new result would mean that none ever finished.
        """
        if self.thread_runner.is_busy:
            self._refresh_timer.start(_WHILE_BUSY_MS)
        elif not self.scorer.is_deferred:
            self.refresh()
            self.changed.emit()
