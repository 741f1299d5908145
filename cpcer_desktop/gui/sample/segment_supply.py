"""Keep a few segments drawn and placed ahead of the inspector, in the background."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QObject, Signal

from cpcer_desktop.audio.analysis import TimeSpan
from cpcer_desktop.gui.background.runners import make_runner
from cpcer_desktop.gui.sound.recording_analyzer import AnalysisRequest
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.sample.draw import Sample, Segment
from cpcer_desktop.project.sample.drawing import Amount, draw_segments
from cpcer_desktop.review.recording_times import AnalyzedRecording
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.runner import BackgroundTask

_SEGMENTS_AHEAD = 4


class SegmentSupply(QObject):
    """Draws and places the next segments of the files that are being heard. `problem` says why it has stopped."""

    changed = Signal()

    def __init__(self, parent: QObject, services: Services) -> None:
        super().__init__(parent)
        self._runner = make_runner(self, "process")
        self._delivery: Delivery | None = None
        self._names: Collection[str] | None = None
        self.problem: InputError | None = None
        self._analyzer = services.analyzer
        self._last_request: object = None
        self._analyzer.changed.connect(self.replenish)

    @property
    def is_busy(self) -> bool:
        return self._runner.is_working_for(self) or self._analyzer.is_working_for(self)

    def follow(self, delivery: Delivery | None, names: Collection[str] | None = None) -> None:
        """Supply these files of a delivery, or all of them. Without a delivery, stop."""
        self._runner.forget(self)
        self._delivery, self._last_request = None, None
        self._analyzer.forget(self)
        self._delivery, self._names, self.problem = delivery, names, None
        self.replenish()

    def replenish(self) -> None:
        """Take the next step, unless one is under way. Call it after every change of the sample."""
        delivery = self._delivery
        if delivery is None or (sample := delivery.sample) is None or self.problem or self.is_busy:
            return
        ahead = sample.ahead(self._names)
        if unplaced := next((segment for segment in ahead[:_SEGMENTS_AHEAD] if segment.placement is None), None):
            self._place(delivery, sample, unplaced)
        elif len(ahead) < _SEGMENTS_AHEAD and sample.has_undrawn(self._names):
            narrowed = sample.narrowed(_SEGMENTS_AHEAD, self._names)
            jobs = {pair.name: pair.job() for pair in delivery.pairs if pair.name in narrowed.file_by_name}
            task = partial(draw_segments, narrowed, jobs, Amount(_SEGMENTS_AHEAD))
            self._runner.submit(self, BackgroundTask(task, partial(self._add, narrowed), self._fail))

    def _place(self, delivery: Delivery, sample: Sample, segment: Segment, *, can_hear: bool = True) -> None:
        from cpcer_desktop.project.sample.placement import missing_recording_error, read_and_place

        pair, recording = delivery.pair_named(segment.name), delivery.recording_of(segment.name)
        if pair is None or recording is None:
            self._fail(missing_recording_error(segment.name))
        elif (analysis := pair.listening.current_analysis) is None:
            if not self._request(AnalysisRequest(pair, recording, uses_model=False), segment.name):
                self._fail(self._analyzer.problem(pair) or missing_recording_error(segment.name))
        else:

            def on_result(result: Segment | TimeSpan) -> None:
                if not isinstance(result, Segment):
                    # A model that has failed at this span is not asked again, and the estimate is used.
                    if not self._request(AnalysisRequest(pair, recording, span=lambda: result), (segment.id, result)):
                        self._place(delivery, sample, segment, can_hear=False)
                    return
                if delivery.sample and delivery.sample.segment_by_id.get(segment.id) == segment:
                    delivery.put_segments([result], undoable=False)
                self.replenish()

            of_file = Sample(sample.seed, (sample.file_by_name[pair.name],), tuple(sample.segments_of({pair.name})))
            analyzed = AnalyzedRecording(analysis, pair.listening.sync_points, pair.listening.offset)
            can_hear = can_hear and self._analyzer.model is not None
            task = partial(read_and_place, segment, of_file, {pair.name: pair.job()}, analyzed, can_hear)
            self._runner.submit(self, BackgroundTask(task, on_result, self._fail))

    def _request(self, request: AnalysisRequest, purpose: object) -> bool:
        """Hand a request to the analyzer, unless the last one had the same purpose and so did not achieve it."""
        if purpose == self._last_request:
            return False
        self._last_request = purpose
        self._analyzer.submit(self, [request])
        return True

    def _add(self, drawn_from: Sample, segments: list[Segment]) -> None:
        assert self._delivery
        sample = self._delivery.sample
        # An undo or a new draw in the meantime would leave a gap in a file's order.
        if sample and _drawn_state(sample, drawn_from.file_by_name) == _drawn_state(
            drawn_from, drawn_from.file_by_name
        ):
            self._delivery.put_segments(segments, undoable=False)
        self.replenish()

    def _fail(self, error: InputError) -> None:
        self.problem = error
        self.changed.emit()


def _drawn_state(sample: Sample, names: Collection[str]) -> object:
    return [sample.file_by_name.get(name) for name in names], [segment.id for segment in sample.segments_of(names)]
