"""The result area of one pair: score cards, notices, breakdown lists and the alignment."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from cpcer_desktop.gui.alignment.panel import AlignmentPanel
from cpcer_desktop.gui.background.live_scoring import PairDetails
from cpcer_desktop.gui.pair.remedies import empty_result_hint
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.result.breakdown_panel import BreakdownPanel
from cpcer_desktop.gui.result.score_cards import ScoreCards
from cpcer_desktop.gui.widgets.banner import Banner
from cpcer_desktop.gui.widgets.box_layouts import column, container, row, splitter
from cpcer_desktop.gui.widgets.captions import on_restyle
from cpcer_desktop.gui.widgets.controls import button
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.file_result import ScoreSummary
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.totals import grouping_of_sentences
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.metrics import figure_line


class ResultArea(QWidget):
    """One pair's result. The rates arrive before the details, and whatever is out of date is greyed.

    Until there is a score, only the notices show. `lists_wanted` asks for room for the lists and the alignment.
    """

    lists_wanted = Signal()

    def __init__(self, session: PairSession) -> None:
        super().__init__()
        self._session = session
        self._quick_score: ScoreSummary | None = None
        self._details: PairDetails | None = None
        self.cards, self.banner = ScoreCards(), Banner()
        self.breakdown, self.alignment = BreakdownPanel(), AlignmentPanel()
        self.has_score, self._has_room = False, True
        self.show_errors = button(Message("Show the errors"), self.lists_wanted.emit, "primary")
        self._figures = container(row(self.cards, self.show_errors, spacing=11, grows=self.cards))
        self.lists = splitter("result", Qt.Orientation.Horizontal, {self.breakdown: 35, self.alignment: 65})
        self.setLayout(column(self._figures, self.banner, self.lists, spacing=7, grows=self.lists))
        self._show_parts()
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

    def fit(self, *, has_slim_cards: bool, has_legend: bool, has_lists: bool) -> None:
        """Leave out what a short window has no room for."""
        self.cards.set_slim(has_slim_cards)
        self.alignment.set_slim(not has_legend)
        self._has_room = has_lists
        self._show_parts()

    def _show_parts(self) -> None:
        self._figures.setVisible(self.has_score)
        self.lists.setVisible(self.has_score and self._has_room)
        self.show_errors.setVisible(not self._has_room)
        policy = self.sizePolicy()  # It also holds the splitter's stretch factor.
        policy.setVerticalPolicy(QSizePolicy.Policy.Maximum if self.lists.isHidden() else QSizePolicy.Policy.Preferred)
        self.setSizePolicy(policy)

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
        self.breakdown.pairs.show_score(self._quick_score, self._session.scored_settings, self._session.pair.about)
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
            self.breakdown.pairs.show_score(self._quick_score, self._session.scored_settings, self._session.pair.about)
        if session.details is not self._details:
            self._details = session.details
            self._show_lists()
            if self._details:
                self.alignment.show_details(self._details)
        if self._details is None:
            self.alignment.clear(empty_result_hint(session))
        if not session.is_stale:
            self.has_score = session.quick_score is not None
            self._show_parts()
        is_outdated = session.details_are_stale and not session.is_stale
        self.breakdown.pairs.show_edits(self._details.by_speaker if self._details and not is_outdated else None)
        self.cards.show_figures(session.figures, self.is_stale or not session.quick_score)
        self.breakdown.set_stale(self.is_stale, session.details_are_stale)
        self.alignment.view.set_stale(session.details_are_stale)
