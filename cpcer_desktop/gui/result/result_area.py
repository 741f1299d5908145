"""The result area of one pair: score cards, notices, breakdown lists and the alignment."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.alignment.panel import AlignmentPanel
from cpcer_desktop.gui.background.live_scoring import PairDetails
from cpcer_desktop.gui.pair.remedies import empty_result_hint
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.result.breakdown_panel import BreakdownPanel
from cpcer_desktop.gui.result.score_cards import ScoreCards
from cpcer_desktop.gui.widgets.banner import Banner
from cpcer_desktop.gui.widgets.box_layouts import column, splitter
from cpcer_desktop.gui.widgets.captions import on_restyle
from cpcer_desktop.project.file_result import ScoreSummary
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.totals import grouping_of_sentences
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.metrics import figure_line


class ResultArea(QWidget):
    """One pair's result. The rates arrive before the details, and whatever is out of date is greyed."""

    def __init__(self, session: PairSession) -> None:
        super().__init__()
        self._session = session
        self._quick_score: ScoreSummary | None = None
        self._details: PairDetails | None = None
        self.cards, self.banner = ScoreCards(), Banner()
        self.breakdown, self.alignment = BreakdownPanel(), AlignmentPanel()
        body = splitter("result", Qt.Orientation.Horizontal, {self.breakdown: 33, self.alignment: 67})
        self.setLayout(column(self.cards, self.banner, body, spacing=11, grows=body))
        self.breakdown.speaker_picked.connect(self.alignment.go_to_speaker)
        self.breakdown.point_picked.connect(self.alignment.go_to_point)
        self.breakdown.sentences.grouped.connect(self._group_sentences_by)
        session.changed.connect(self._show)
        session.stepped.connect(self._on_step)
        session.replaced.connect(self._refresh_all)
        on_restyle(self, self._refresh_all)
        self._refresh_all()

    @property
    def is_stale(self) -> bool:
        return self._session.is_stale

    def set_slim(self, is_slim: bool) -> None:
        """Use low score cards and hide the legend, to make room for the editors in a short window."""
        self.cards.set_slim(is_slim)
        self.alignment.set_slim(is_slim)

    def as_lines(self) -> list[str]:
        """Return the current result as lines to paste into a message, or no lines if there is none."""
        quick_score, preview = self._session.quick_score, self._session.preview
        if quick_score is None or preview is None or self.is_stale:
            return []
        pairs = [
            f"{wording.speaker_pair_text(pair)}: {wording.percent(pair.counts.rate)} "
            f"({wording.errors_text(pair.counts, preview.settings)})"
            for pair in quick_score.speakers
        ]
        return [*map(figure_line, self.cards.figures), *pairs, *map(wording.problem_text, preview.notices)]

    def _on_step(self, step: Step) -> None:
        if any(change.field in ("rules", "about", "grouping") for change in step):
            self._refresh_all()

    def _group_sentences_by(self, column: str) -> None:
        labels = self._details.labels if self._details else {}
        self._session.pair.set_grouping(grouping_of_sentences(column, labels) if column else None)

    def _refresh_all(self) -> None:
        self.alignment.view.set_side_names(self._session.pair.about)
        self.breakdown.show_quick_score(self._quick_score, self._session.scored_settings)
        self._show_lists()
        self._show()

    def _show_lists(self) -> None:
        pair, details = self._session.pair, self._details
        self.breakdown.show_details(details, pair.about)
        chosen = pair.grouping.by if pair.grouping and pair.grouping.of_sentences else ""
        self.breakdown.sentences.show_score(
            details.score if details else None, details.labels if details else {}, chosen
        )

    def _show(self) -> None:
        session = self._session
        if session.quick_score is not self._quick_score:
            self._quick_score = session.quick_score
            self.breakdown.show_quick_score(self._quick_score, self._session.scored_settings)
        if session.details is not self._details:
            self._details = session.details
            self._show_lists()
            if self._details:
                self.alignment.show_details(self._details)
        if self._details is None:
            self.alignment.clear(empty_result_hint(session))
        self.cards.show_figures(session.figures, self.is_stale or not session.quick_score)
        self.breakdown.set_stale(self.is_stale, session.details_are_stale)
        self.alignment.view.set_stale(session.details_are_stale)
