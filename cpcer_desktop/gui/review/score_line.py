"""The review's head: each rate before and after the verdicts, the limit, and how much is judged."""

from PySide6.QtWidgets import QProgressBar, QWidget

from cpcer_desktop.gui.look.captions import describe, on_restyle, plain_tooltip, set_flag, set_tone
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.widgets.controls import ElidedLabel, label
from cpcer_desktop.gui.widgets.layouts import Card, column, holder, row
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.figures import Figure, figure_line
from cpcer_desktop.reports.statements import edited_text
from cpcer_desktop.reports.table import Tone
from cpcer_desktop.work.acceptance import Result
from cpcer_desktop.work.history import Step
from cpcer_desktop.work.options import OPTIONS
from cpcer_desktop.work.outcome import Outcome, Previous
from cpcer_desktop.work.rules import format_percent

_RATES = ("cp", "plain")
_RATE_TEXTS = Message("Over the limit of {limit}"), Message("Within the limit of {limit}")
_ACCURACY_TEXTS = Message("Accuracy under {limit}"), Message("Accuracy at least {limit}")
_TONES: dict[Result | None, Tone] = {"pass": "good", "fail": "error", "undecided": "warning", None: "muted"}


class _Rate(QWidget):
    def __init__(self, is_leading: bool) -> None:
        super().__init__()
        self._is_leading = is_leading
        role = "rate" if is_leading else "minor-rate"
        self.title, self.arrow = label(role="caption"), label(role="muted")
        self.value, self.reviewed = label(role=role), label(role=role)
        set_flag(self.reviewed, "leading", is_leading)
        self.setLayout(row(self.title, self.value, self.arrow, self.reviewed, spacing=7))

    def show_figure(self, figure: Figure, is_stale: bool, is_behind: bool) -> None:
        self.title.setText(figure.title)
        self.value.setText(figure.value)
        self.arrow.setText(f"→  {tr('Reviewed')}" if self._is_leading else "→")
        self.reviewed.setText(figure.reviewed)
        for own in (self.arrow, self.reviewed):
            own.setVisible(bool(figure.reviewed))
        set_flag(self.value, "stale", is_stale)
        set_flag(self.reviewed, "stale", is_stale or is_behind)
        self.setAccessibleName(figure_line(figure))
        self.setToolTip(plain_tooltip(figure_line(figure)))


class ScoreLine(Card):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._judged = self._total = self._aside = 0
        self.rates = _Rate(True), _Rate(False)
        self.limit, self.scope, self.judged = label(role="pill"), ElidedLabel("small"), label(role="small")
        self.bar = QProgressBar()
        describe(self.bar, Message("Errors judged"))
        self.extras = ElidedLabel("small")
        remarks = holder(column(None, self.scope, self.extras, None))
        self._progress = holder(column(None, self.judged, self.bar, None, spacing=3))
        self._progress.setMinimumWidth(150)
        parts = *self.rates, column(None, self.limit, None), remarks, self._progress
        self.setLayout(row(*parts, margins=(15, 7, 15, 7), spacing=20, grows=remarks))
        session.changed.connect(self._show)
        session.stepped.connect(self._follow)
        on_restyle(self, self._show)
        self._show()

    def count(self, judged: int, total: int) -> None:
        self._judged, self._total = judged, total
        self._show_progress()

    def _follow(self, step: Step) -> None:
        if any(change.field not in ("place", "outcome", "files") for change in step):
            self._show()

    def _show(self) -> None:
        session = self._session
        figures = session.figures
        rates = [own for own in figures if own.key in _RATES]
        self.rates[1].setVisible(len(rates) > 1)
        for rate, figure in zip(self.rates, rates, strict=False):
            rate.show_figure(figure, session.is_stale or not session.numbers, session.is_behind)
        others = (f"{own.title} {own.reviewed or own.value}" for own in figures if own.key in ("terms", "utterances"))
        edited = edited_text(session.pair.job(), session.pair.about)
        above, below = [*filter(None, (edited, figures[0].scope, figures[0].aside))], [*others]
        if changes := self._last_round():
            caption = tr("Since the last round")
            above, below = (above, [f"{caption}: {changes}", *below]) if above else ([caption, *below], [changes])
        for line, parts in ((self.scope, above), (self.extras, below)):
            line.setText(" · ".join(filter(None, parts)))
            line.setVisible(any(parts))
        self._show_limit()
        if not session.is_behind:  # Counting these takes too long to be done between a key and the next error.
            progress = session.pair.progress if session.details else None
            self._aside = progress.aside if progress else 0
        self._show_progress()

    def _last_round(self) -> str:
        summary = self._session.details and self._session.pair.outcome and self._session.pair.outcome.summary
        return _round_text(summary.previous) if summary and summary.previous else ""

    def _show_limit(self) -> None:
        """While the score catches up, the last verdict on it stays, in grey."""
        outcome, pair = self._session.outcome, self._session.pair
        self.limit.setVisible(bool(self._session.details) and pair.rules.has_contract and not pair.ref.is_unchecked)
        if outcome:
            self.limit.setText(_limit_text(outcome))
        set_tone(self.limit, _TONES[outcome.result if outcome else None])

    def _show_progress(self) -> None:
        judged, total, aside = self._judged, self._total, self._aside
        text = tr("Judged {judged:,} / {total:,}", judged=judged, total=total)
        self.judged.setText(f"{text} · {tr('{count:,} kept aside', count=aside)}" if aside else text)
        reason = tr("An edit or a changed rule removed these errors. Their verdicts return with them.")
        self.judged.setToolTip(plain_tooltip(reason if aside else ""))
        # While saved work is being opened, “0 / 0” would say that its verdicts are lost.
        self._progress.setVisible(bool(self._session.details))
        self.bar.setRange(0, max(total, 1))
        self.bar.setValue(judged)


def _round_text(previous: Previous) -> str:
    return tr(
        "{fixed:,} fixed · {remaining:,} remain · {introduced:,} new",
        fixed=previous.fixed,
        remaining=previous.remaining,
        introduced=previous.introduced,
    )


def _limit_text(outcome: Outcome) -> str:
    if outcome.result == "undecided":
        return tr("Not decided: only a part checked")
    rules = outcome.job.rules
    faults = [str(OPTIONS["fail_on"].choices[reason]) for reason in outcome.reasons if reason != "rate"]
    if faults and "rate" not in outcome.reasons:
        return f"✗ {' · '.join(faults)}"
    if rules.threshold is None:
        return f"✓ {tr('Pass')}"
    limit = f"{format_percent(100 - rules.threshold if rules.as_accuracy else rules.threshold)}%"
    texts = _ACCURACY_TEXTS if rules.as_accuracy else _RATE_TEXTS
    return f"{'✓' if outcome.passed else '✗'} {str(texts[bool(outcome.passed)]).format(limit=limit)}"
