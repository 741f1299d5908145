"""The line above the proofreading editor: the accuracy, whether the file passes, and how much has been heard."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar

from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.sound.player_bar import PlayerBar
from cpcer_desktop.gui.widgets.box_layouts import Card, column, container, row
from cpcer_desktop.gui.widgets.captions import set_accessible_name, set_style_flag, set_tone
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, checkbox, label, menu_button
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_result import FileResult
from cpcer_desktop.reports.proofreading import accuracy_figure, heard_text
from cpcer_desktop.review.proofreading import total_seconds

_QUICK_PASS_MINUTES = 1, 2, 3, 5, 10, 15, 20, 30
_RESULTS = {
    "pass": (Message("✓ Pass"), "good"),
    "fail": (Message("✗ Fail"), "error"),
    "undecided": (Message("Undecided"), "warning"),
}


class AccuracyLine(Card):
    """Show a proofread pair's figure. `quick_pass_wanted` carries the minutes that the user chose, or 0 to stop."""

    quick_pass_wanted = Signal(int)

    def __init__(self, session: PairSession, bar: PlayerBar) -> None:
        super().__init__()
        self._session, self._player = session, bar.player
        self.title, self.value, self.basis = label(role="caption"), label(role="rate"), ElidedLabel("muted")
        set_style_flag(self.value, "leading", True)
        self.result, self.heard, self.bar = label(role="pill"), label(role="small"), QProgressBar()
        set_accessible_name(self.bar, Message("Share of the recording that was heard"))
        self._progress = container(column(None, self.heard, self.bar, None, spacing=3))
        self._progress.setMinimumWidth(140)
        self.open_recording = button(Message("Open a recording…"), bar.choose, "link")
        self.all_heard = checkbox(Message("All checked"), self._declare)
        meaning = Message("A file passes only once all of it has been heard. Tick this if you checked it another way.")
        set_accessible_name(self.all_heard, Message("All checked"), meaning)
        self.quick_pass, self._menu = menu_button(Message("Quick pass"))
        set_accessible_name(
            self.quick_pass, Message("Quick pass"), Message("Play only the most doubtful places, within a time limit")
        )
        self._menu.aboutToShow.connect(self._fill_menu)
        self.is_in_quick_pass = False
        figure = row(self.title, self.value, column(None, self.result, None), spacing=8)
        parts = figure, self.basis, self._progress, self.open_recording, self.all_heard, self.quick_pass
        self.setLayout(row(*parts, margins=(15, 7, 11, 7), spacing=14, grows=self.basis))

    def show_result(self, result: FileResult | None, *, is_stale: bool) -> None:
        pair, duration = self._session.pair, self._player.duration
        figure = accuracy_figure(result.proofread if result else None, pair.rules)
        self.title.setText(figure.title)
        self.value.setText(figure.value)
        self.value.setAccessibleName(str(figure))
        self.basis.setText(figure.basis)
        set_style_flag(self.value, "stale", is_stale)
        file_result = result.result if result and result.proofread and pair.rules.has_pass_criteria else None
        self.result.setVisible(file_result is not None)
        if file_result:
            self.result.setText(str(_RESULTS[file_result][0]))
            set_tone(self.result, "muted" if is_stale else _RESULTS[file_result][1])
        work = pair.proofreading
        seconds = total_seconds(work.heard) if work.fits(duration or work.duration or 0) else 0.0
        duration = duration or work.duration or 0.0
        self._progress.setVisible(bool(duration))
        self.heard.setText(heard_text(seconds, duration))
        self.bar.setRange(0, max(int(duration), 1))
        self.bar.setValue(min(round(seconds), self.bar.maximum()))
        self.open_recording.setVisible(self._player.path is None)
        self.quick_pass.setVisible(self._player.path is not None)
        self.all_heard.setChecked(work.is_declared_heard)

    def _declare(self, is_heard: bool) -> None:
        self._session.pair.declare_heard(is_heard)

    def _fill_menu(self) -> None:
        self._menu.clear()
        if self.is_in_quick_pass:
            self._menu.addAction(tr("End the quick pass"), partial(self.quick_pass_wanted.emit, 0))
            self._menu.addSeparator()
        for minutes in _QUICK_PASS_MINUTES:
            text = tr("Within {minutes} min", minutes=minutes)
            self._menu.addAction(text, partial(self.quick_pass_wanted.emit, minutes))
