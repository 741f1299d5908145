"""Wait for a background task while the window keeps painting."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from cpcer_desktop.gui.background.runners import make_runner
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, column, row
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports.wording import problem_text
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.runner import BackgroundTask, TaskRunner

_SHOW_AFTER_MS = 400


class WaitDialog(dialogs.Dialog):
    """A progress dialog that blocks until a background task ends, and appears only if the wait is long.

    Its methods return `None` if the user cancels, or after showing the task's error.
    """

    def __init__(self, parent: QWidget, text: Message) -> None:
        super().__init__(parent, dialogs.APPLICATION_NAME, (400, 110))
        self._parent, self._loop = parent, QEventLoop()
        self._results: list[Any] = []
        self._bar, self._cancel = QProgressBar(maximum=0), button(Message("Cancel"), self.reject)
        self.setLayout(
            column(label(text, wrap=True), self._bar, row(None, self._cancel), margins=DIALOG_MARGINS, spacing=10)
        )

    def run_in_process(
        self, runner: TaskRunner, function: Callable[[], Any], clean_up: Callable[[], object] = lambda: None
    ) -> Any:
        """Run a function in the child process and return its result. `clean_up` runs if the user cancels."""
        runner.submit(self, BackgroundTask(function, self._finish, self._finish, self._show_progress))
        self._wait()
        if not self._results:
            runner.cancel(self, clean_up)
        return self._result()

    def run_in_thread(self, function: Callable[[], Any], is_quick: bool = False) -> Any:
        """Run a function in a thread, or at once if it `is_quick`, and return its result. It cannot be cancelled."""
        self._cancel.hide()
        make_runner(self, "thread").submit(
            self, BackgroundTask(function, self._finish, self._finish, is_quick=is_quick)
        )
        self._wait()
        return self._result()

    def reject(self) -> None:
        if not self._cancel.isHidden():
            self._loop.exit(1)

    def _wait(self) -> None:
        timer = QTimer(singleShot=True, interval=_SHOW_AFTER_MS)
        timer.timeout.connect(self._loop.quit)
        timer.start()
        if not self._results:
            self._loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        timer.stop()
        if not self._results:
            self.setModal(True)
            self.show()
            self._loop.exec()
        self.hide()
        self.deleteLater()

    def _finish(self, result: Any) -> None:
        self._results.append(result)
        self._loop.quit()

    def _result(self) -> Any:
        result = next(iter(self._results), None)
        if isinstance(result, InputError):
            dialogs.warn(self._parent, problem_text(result))
            return None
        return result

    def _show_progress(self, share: float) -> None:
        self._bar.setMaximum(100)
        self._bar.setValue(round(100 * share))
