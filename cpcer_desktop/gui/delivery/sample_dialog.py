"""Asking how much of each file to check."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QSpinBox, QWidget

from cpcer_desktop.gui.look.captions import describe
from cpcer_desktop.gui.widgets.controls import Segmented, button, label
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.gui.widgets.layouts import DIALOG_MARGINS, column, row
from cpcer_desktop.i18n import Message
from cpcer_desktop.work.delivery import Delivery
from cpcer_desktop.work.sampling import HIGHEST_SEED, Sample, random_seed

_USUAL = {"minutes": (3, 600), "percent": (10, 100)}


class SampleDialog(Dialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, delivery: Delivery, choose_recordings: Callable[[], object]) -> None:
        super().__init__(parent, Message("Draw a sample"), (470, 230))
        last, to_sample = delivery.sample, delivery.jobs_to_sample()
        self.unit = Segmented({"minutes": Message("minutes"), "percent": "%"})
        self.amount, self.seed = QDoubleSpinBox(decimals=1, minimum=0.1), QSpinBox(maximum=HIGHEST_SEED)
        describe(self.amount, Message("From each file"))
        describe(self.seed, Message("Seed"))
        self.unit.set_current(last.unit if last else "minutes")
        self._set_unit(self.unit.current)
        self.unit.chosen.connect(self._set_unit)
        # One seed is recorded for the delivery, so it stays while any sample that it drew does.
        keeps_samples = any(pair.job().has_drawn_sample for pair in delivery.pairs if pair not in to_sample)
        self.seed.setValue(last.seed if last and keeps_samples and 0 <= last.seed <= HIGHEST_SEED else random_seed())
        if last:
            self.amount.setValue(last.amount)
        explanation = Message(
            "A stretch of each of {count:,} files is copied. Correct the copy while you listen, and mark it as "
            "checked: it is then that file’s reference. Unchecked samples count in no total.",
            count=len(to_sample),
        )
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.addWidget(label(Message("From each file"), "muted"), 0, 0)
        grid.addWidget(self.amount, 0, 1)
        grid.addLayout(row(self.unit, None), 0, 2)
        grid.addWidget(label(Message("Seed"), "muted"), 1, 0)
        grid.addWidget(self.seed, 1, 1)
        grid.addWidget(label(Message("The same seed draws the same stretches."), "small"), 1, 2)
        recordings = button(Message("Folder of recordings…"), choose_recordings, "link")
        parts = label(explanation, wrap=True), grid, None, self.closing_row(recordings, confirm=Message("Draw"))
        self.setLayout(column(*parts, margins=DIALOG_MARGINS, spacing=14))
        self.accepted.connect(self._choose)
        self.amount.setFocus()
        self.amount.selectAll()

    def _set_unit(self, unit: str) -> None:
        usual, highest = _USUAL[unit]
        self.amount.setMaximum(highest)
        self.amount.setValue(usual)

    def _choose(self) -> None:
        is_minutes = self.unit.current == "minutes"
        self.chosen.emit(Sample(self.amount.value(), "minutes" if is_minutes else "percent", self.seed.value()))
