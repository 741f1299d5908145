"""Keep a few segments drawn and placed ahead of the inspector, in the background."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QObject, Signal

from cpcer_desktop.gui.background.runners import make_runner
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.sample.draw import Sample, Segment
from cpcer_desktop.project.sample.drawing import Amount, draw_segments
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.runner import BackgroundTask

_SEGMENTS_AHEAD = 4


class SegmentSupply(QObject):
    """Draws and places the next segments of the files that are being heard. `problem` says why it has stopped."""

    changed = Signal()

    def __init__(self, parent: QObject, services: Services) -> None:
        super().__init__(parent)
        self._services, self._runner = services, make_runner(self, "process")
        self._delivery: Delivery | None = None
        self._names: Collection[str] | None = None
        self.problem: InputError | None = None

    @property
    def is_busy(self) -> bool:
        return self._runner.is_busy

    def follow(self, delivery: Delivery | None, names: Collection[str] | None = None) -> None:
        """Supply these files of a delivery, or all of them. Without a delivery, stop."""
        self._runner.forget(self)
        self._delivery, self._names, self.problem = delivery, names, None
        self.replenish()

    def replenish(self) -> None:
        """Take the next step, unless one is under way. Call it after every change of the sample."""
        delivery = self._delivery
        if delivery is None or (sample := delivery.sample) is None or self.problem or self._runner.is_working_for(self):
            return
        ahead = sample.ahead(self._names)
        if len(ahead) < _SEGMENTS_AHEAD and sample.has_undrawn(self._names):
            narrowed = sample.narrowed(_SEGMENTS_AHEAD, self._names)
            jobs = {pair.name: pair.job() for pair in delivery.pairs if pair.name in narrowed.file_by_name}
            task = partial(draw_segments, narrowed, jobs, Amount(_SEGMENTS_AHEAD))
            self._runner.submit(self, BackgroundTask(task, partial(self._add, narrowed), self._fail))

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
