"""Have the displayed pair's recording analyzed and heard, and say how far that has come."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.sound.hearing_line import CHOOSE_MODEL, HearingLine, choose_model
from cpcer_desktop.gui.sound.recording_analyzer import AnalysisRequest, HearingSpan
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.banner import Remedy
from cpcer_desktop.gui.widgets.captions import on_restyle
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.history import Step


class PairHearing(QObject):
    """Keep the analysis of the displayed pair's recording up to date.

    `span` says what the model should hear next. Once the user stops the model, it stays stopped for other pairs too.
    """

    def __init__(
        self, parent: QObject, session: PairSession, services: Services, span: Callable[[], HearingSpan]
    ) -> None:
        super().__init__(parent)
        self.span, self.line = span, HearingLine()
        self._session, self._preferences, self._analyzer = session, services.preferences, services.analyzer
        self._recording: Path | None = None
        self._is_stopped = False
        self._analyzer.changed.connect(self._show)
        self._analyzer.model_changed.connect(self.resume)
        session.replaced.connect(self.close_down)
        session.stepped.connect(self._on_step)
        on_restyle(self.line, self._show)

    @property
    def is_busy(self) -> bool:
        return self._analyzer.is_working_for(self)

    def set_recording(self, recording: Path | None) -> None:
        self._recording = recording
        self._submit()

    def stop(self) -> None:
        self._is_stopped = True
        self._submit()

    def resume(self) -> None:
        self._is_stopped = False
        self._submit()

    def close_down(self) -> None:
        self.set_recording(None)

    def _submit(self) -> None:
        if self._recording:
            request = AnalysisRequest(self._session.pair, self._recording, not self._is_stopped, lambda: self.span())
            self._analyzer.submit(self, [request])
        else:
            self._analyzer.forget(self)
            self._show()

    def _on_step(self, step: Step) -> None:
        """Start again if the analysis no longer holds, or if there may at last be a text to hear it against."""
        fields, pair = {change.field for change in step}, self._session.pair
        is_unheard = not (pair.listening.analysis and pair.listening.analysis.is_fully_heard)
        # A step that began before the transcript was opened has nothing to hear against, and would end the request.
        is_new_text = any(change.field in ("ref", "hyp") and change.key is None for change in step)
        is_idle = not ((self.is_busy and not is_new_text) or self._is_stopped or self._analyzer.problem(pair))
        is_reset = any(change.field == "listening" and change.key is None for change in step)
        if (
            is_reset
            or "pcm_rate" in fields
            or (fields & {"ref", "hyp"} and is_unheard and is_idle and self._analyzer.model)
        ):
            self._submit()

    def _show(self) -> None:
        pair, line = self._session.pair, self.line
        analysis = self._analyzer.analysis_of(pair)
        if self._recording is None:
            line.show_state()
        elif problem := self._analyzer.problem(pair):
            choose = Remedy(CHOOSE_MODEL, partial(choose_model, line, self._preferences))
            line.show_state(problem.text, [Remedy(Message("Try again"), self.resume), choose])
        elif analysis is None or analysis.file_name != self._recording.name:
            line.show_state(tr("Finding the speech in the recording…") if self.is_busy else "")
        elif analysis.is_unreadable or analysis.is_fully_heard:
            line.show_state()
        elif self._analyzer.model is None:
            line.show_missing_model(self._preferences)
        elif self._is_stopped:
            text = tr(
                "The speech model has heard {share:.0%}. The other times are estimates.", share=analysis.heard_share
            )
            line.show_state(text, [Remedy(Message("Go on listening"), self.resume)])
        elif self.is_busy:
            text = tr("The speech model is listening… {share:.0%}", share=analysis.heard_share)
            line.show_state(text, [Remedy(Message("Stop"), self.stop)], analysis.heard_share)
        else:
            line.show_state()
