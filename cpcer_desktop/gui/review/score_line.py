"""The line above the review: each rate before and after the verdicts, pass or fail, and progress."""

from PySide6.QtWidgets import QProgressBar, QWidget

from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.widgets.box_layouts import Card, column, container, row
from cpcer_desktop.gui.widgets.captions import on_restyle, plain_tooltip, set_accessible_name, set_style_flag, set_tone
from cpcer_desktop.gui.widgets.controls import ElidedLabel, label
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.acceptance import Result
from cpcer_desktop.project.file_result import FileResult, PreviousRound
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.rules import format_percent
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.metrics import METRICS, Figure, figure_line
from cpcer_desktop.reports.statements import edited_text
from cpcer_desktop.reports.table import Tone

_RATE_KEYS = ("cp", "plain")
_RATE_TEXTS = Message("Over the limit of {limit}"), Message("Within the limit of {limit}")
_ACCURACY_TEXTS = Message("Accuracy under {limit}"), Message("Accuracy at least {limit}")
_TONES: dict[Result | None, Tone] = {"pass": "good", "fail": "error", "undecided": "warning", None: "muted"}


class _RateLabel(QWidget):
    def __init__(self, is_leading: bool) -> None:
        super().__init__()
        self._is_leading = is_leading
        role = "rate" if is_leading else "minor-rate"
        self.title, self.arrow = label(role="caption"), label(role="muted")
        self.value, self.reviewed = label(role=role), label(role=role)
        set_style_flag(self.reviewed, "leading", is_leading)
        self.setLayout(row(self.title, self.value, self.arrow, self.reviewed, spacing=7))

    def show_figure(self, figure: Figure, is_stale: bool, is_reviewed_stale: bool) -> None:
        self.title.setText(figure.title)
        self.value.setText(figure.value)
        self.arrow.setText(f"→  {tr('Reviewed')}" if self._is_leading else "→")
        self.reviewed.setText(figure.reviewed)
        for widget in (self.arrow, self.reviewed):
            widget.setVisible(bool(figure.reviewed))
        set_style_flag(self.value, "stale", is_stale)
        set_style_flag(self.reviewed, "stale", is_stale or is_reviewed_stale)
        self.setAccessibleName(figure_line(figure))
        self.setToolTip(plain_tooltip(f"{figure_line(figure)}\n{METRICS[figure.key].meaning}"))


class ScoreLine(Card):
    """The rates before and after the verdicts, whether the pair passes, and how many errors are judged."""

    def __init__(self, session: PairSession) -> None:
        super().__init__()
        self._session = session
        self._judged = self._total = self._unmatched = 0
        self.rates = _RateLabel(True), _RateLabel(False)
        self.limit, self.scope, self.judged = label(role="pill"), ElidedLabel("small"), label(role="small")
        self.bar = QProgressBar()
        set_accessible_name(self.bar, Message("Errors judged"))
        self.extras = ElidedLabel("small")
        self.speakers = ElidedLabel("small")
        remarks = container(column(None, self.scope, self.extras, self.speakers, None))
        self._progress = container(column(None, self.judged, self.bar, None, spacing=3))
        self._progress.setMinimumWidth(150)
        parts = *self.rates, column(None, self.limit, None), remarks, self._progress
        self.last_round = ElidedLabel("small")
        self.setLayout(column(row(*parts, spacing=20, grows=remarks), self.last_round, margins=(15, 2, 15, 2)))
        session.changed.connect(self._show)
        session.stepped.connect(self._on_step)
        on_restyle(self, self._show)
        self._show()

    def set_progress(self, judged: int, total: int) -> None:
        self._judged, self._total = judged, total
        self._show_progress()

    def _on_step(self, step: Step) -> None:
        if any(change.field not in ("place", "result", "files") for change in step):
            self._show()

    def _show(self) -> None:
        session = self._session
        figures = session.figures
        rates = [candidate for candidate in figures if candidate.key in _RATE_KEYS]
        self.rates[1].setVisible(len(rates) > 1)
        for rate, figure in zip(self.rates, rates, strict=False):
            rate.show_figure(figure, session.is_stale or not session.quick_score, session.is_reviewed_score_stale)
        others = (
            f"{extra.title} {extra.reviewed or extra.value}"
            for extra in figures
            if extra.key in ("terms", "utterances")
        )
        edited = edited_text(session.pair.job(), session.pair.about)
        above, below = [*filter(None, (edited, figures[0].scope, figures[0].side_note))], [*others]
        speakers, underneath = self._speaker_rates(), []
        if changes := self._last_round():
            # That is too much for the room beside the rates, so it all takes one line of the card's full width.
            underneath = [f"{tr('Since the last round')}: {changes}", *above, *below, *speakers]
            above = below = speakers = []
        lines = {self.scope: above, self.extras: below, self.speakers: speakers, self.last_round: underneath}
        for line, parts in lines.items():
            line.setText(" · ".join(filter(None, parts)))
            line.setVisible(any(parts))
        self.speakers.setEnabled(not session.is_stale)
        self._show_limit()
        # Counting unmatched verdicts is too slow to do between a key press and the next error.
        if not session.is_reviewed_score_stale:
            progress = session.pair.progress if session.details else None
            self._unmatched = progress.unmatched if progress else 0
        self._show_progress()

    def _speaker_rates(self) -> list[str]:
        summary = self._session.quick_score
        pairs = summary.speakers if summary and summary.has_speakers else ()
        return [f"{wording.speaker_pair_text(pair)} {wording.percent(pair.counts.rate)}" for pair in pairs]

    def _last_round(self) -> str:
        summary = self._session.details and self._session.pair.result and self._session.pair.result.summary
        return _round_text(summary.previous) if summary and summary.previous else ""

    def _show_limit(self) -> None:
        """Show whether the pair passes. While the score is being recomputed, the last result stays, in grey."""
        result, pair = self._session.current_result, self._session.pair
        is_judged = pair.rules.has_pass_criteria or bool(result and result.failing_kinds)
        self.limit.setVisible(bool(self._session.details) and is_judged and not pair.ref.is_unchecked)
        if result:
            self.limit.setText(_limit_text(result))
        set_tone(self.limit, _TONES[result.result if result else None])

    def _show_progress(self) -> None:
        judged, total, unmatched = self._judged, self._total, self._unmatched
        text = tr("Judged {judged:,} / {total:,}", judged=judged, total=total)
        self.judged.setText(f"{text} · {tr('{count:,} kept aside', count=unmatched)}" if unmatched else text)
        reason = tr("An edit or a changed rule removed these errors. Their verdicts return with them.")
        self.judged.setToolTip(plain_tooltip(reason if unmatched else ""))
        # While saved work is being opened, “0 / 0” would say that its verdicts are lost.
        self._progress.setVisible(bool(self._session.details))
        self.bar.setRange(0, max(total, 1))
        self.bar.setValue(judged)


def _round_text(previous: PreviousRound) -> str:
    return tr(
        "{fixed:,} fixed · {remaining:,} remain · {introduced:,} new",
        fixed=previous.fixed,
        remaining=previous.remaining,
        introduced=previous.introduced,
    )


def _limit_text(result: FileResult) -> str:
    if result.result == "undecided":
        return tr("Not decided: only a part checked")
    rules = result.job.rules
    faults = [str(OPTIONS["fail_on"].choices[reason]) for reason in result.reasons if reason != "rate"]
    if faults and "rate" not in result.reasons:
        return f"✗ {' · '.join(faults)}"
    if rules.threshold is None:
        return f"✓ {tr('Pass')}"
    limit = f"{format_percent(100 - rules.threshold if rules.as_accuracy else rules.threshold)}%"
    texts = _ACCURACY_TEXTS if rules.as_accuracy else _RATE_TEXTS
    return f"{'✓' if result.passed else '✗'} {str(texts[bool(result.passed)]).format(limit=limit)}"
