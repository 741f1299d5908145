"""The card beside the proofreading editor, which lists the findings or the corrections and acts on the current one."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget

from cpcer_desktop.gui.background.live_proofreading import PlacedFinding
from cpcer_desktop.gui.widgets.actions import escape_mnemonics
from cpcer_desktop.gui.widgets.box_layouts import Card, column, container, divider, row
from cpcer_desktop.gui.widgets.captions import on_restyle, plain_tooltip
from cpcer_desktop.gui.widgets.controls import (
    ElidedLabel,
    SegmentedButtons,
    button,
    combo,
    line_edit,
    menu_button,
)
from cpcer_desktop.gui.widgets.table_view import TableView
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.proofreading import change_text
from cpcer_desktop.reports.table import CellStyle, Column, Tone, muted_style
from cpcer_desktop.reports.wording import printable
from cpcer_desktop.review.categories import CATEGORY_LABELS
from cpcer_desktop.review.detectors import DETECTORS
from cpcer_desktop.review.draft import Change, Position
from cpcer_desktop.review.findings import Finding

TAKE_KEY, TAKE_ALL_KEY, DISMISS_KEY = "Ctrl+T", "Ctrl+Shift+T", "Ctrl+K"

_TONES: dict[str, Tone] = {"error": "error", "warning": "warning", "hint": "muted"}
_MARGINS = (11, 9, 11, 9)
_MIN_TAKE_WIDTH = 70


def _finding_text(finding: Finding) -> str:
    suggestion = finding.suggested_speaker or finding.suggestion
    if finding.kind == "missing_speech" and finding.start is not None and finding.end is not None:
        return tr("About {seconds:,} s", seconds=int(finding.end - finding.start))
    if suggestion and finding.hypothesis and finding.severity != "hint":
        return f"{finding.hypothesis} → {suggestion}"
    if finding.severity == "hint" and finding.hypothesis:
        return finding.hypothesis
    return " – ".join(filter(None, (finding.hypothesis, str(finding.message or ""))))


class ProofreadLists(Card):
    """Show the findings or the corrections. The signals ask the page to act, or to list the findings anew."""

    finding_picked = Signal(object)
    take_wanted = Signal(bool)
    dismiss_wanted = Signal()
    change_picked = Signal(object)
    revert_wanted = Signal(object)
    remark_wanted = Signal(object, object, object)
    filtered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hidden_kinds: set[str] = set()
        self.shows_dismissed = False
        self.kinds: dict[str, Message] = {}
        self.switch = SegmentedButtons({"findings": "", "changes": ""})
        self.filter_button, self._filter_menu = menu_button(Message("Filter"))
        self._filter_menu.aboutToShow.connect(self._fill_filter_menu)
        self.findings = TableView(Message("Findings"), Message("Nothing to check."), lambda item: item.finding.id)
        self.changes = TableView(
            Message("Corrections"),
            Message("Type in the transcript to correct it."),
            lambda item: (item.kind, item.line, item.delivered_span[0]),
        )
        self.message = ElidedLabel("small")
        self.take = button("", partial(self.take_wanted.emit, False), "primary")
        # Otherwise a long suggestion would widen the card, and move the transcript while it is being read.
        self.take.setMinimumWidth(_MIN_TAKE_WIDTH)
        self._suggestion, self._masks = "", False
        self.take_all = button("", partial(self.take_wanted.emit, True))
        self.dismiss = button("", self.dismiss_wanted.emit)
        for widget, key in ((self.take_all, TAKE_ALL_KEY), (self.dismiss, DISMISS_KEY)):
            widget.setToolTip(plain_tooltip(key))
        self.revert = button(Message("Undo"), lambda: self.revert_wanted.emit(self.current_change))
        self.category = combo(
            Message("Category"),
            {str(key): name for key, name in CATEGORY_LABELS.items()},
            lambda key: self.remark_wanted.emit(self.current_change, key, None),
        )
        self.note = line_edit(Message("Note"), lambda note: self.remark_wanted.emit(self.current_change, None, note))
        buttons = row(self.take, self.take_all, self.dismiss, None)
        self._finding_actions = container(column(self.message, buttons, margins=_MARGINS, spacing=6))
        self._change_actions = container(row(self.revert, self.category, self.note, margins=_MARGINS, grows=self.note))
        self._pages = QStackedWidget()
        for table, actions in ((self.findings, self._finding_actions), (self.changes, self._change_actions)):
            table.setSelectionMode(TableView.SelectionMode.SingleSelection)
            table.row_ems = 2.7
            self._pages.addWidget(container(column(table, divider(), actions, grows=table)))
        header = row(self.switch, None, self.filter_button, margins=_MARGINS)
        self.setLayout(column(header, divider(), self._pages, grows=self._pages))
        self.switch.chosen.connect(self.show_list)
        self.findings.picked.connect(lambda item, _: self.finding_picked.emit(item))
        self.changes.picked.connect(lambda item, _: self.change_picked.emit(item))
        self.changes.selectionModel().selectionChanged.connect(self._show_change)
        on_restyle(self, self.filtered.emit)

    @property
    def current_change(self) -> Change | None:
        return next(iter(self.changes.selected_items()), None)

    def show_list(self, key: str) -> None:
        self.switch.set_current(key)
        self._pages.setCurrentIndex(key == "changes")
        self.filter_button.setVisible(key == "findings")

    def show_findings(self, findings: Sequence[PlacedFinding], is_dismissed: Callable[[str], bool]) -> None:
        def kind_style(item: PlacedFinding) -> CellStyle:
            return CellStyle(_TONES[item.finding.severity], is_pill=True)

        def text_style(item: PlacedFinding) -> CellStyle:
            return CellStyle(is_struck=is_dismissed(item.finding.id), tooltip=str(item.finding.message or ""))

        # The table measures only some rows, and would cut the label of a rare kind short.
        labels = tuple({str(DETECTORS[item.finding.kind].label) for item in findings})
        columns = [
            Column("time", "", lambda item: item.seconds and item.seconds[0], "time", look=muted_style),
            Column("kind", "", lambda item: str(DETECTORS[item.finding.kind].label), look=kind_style, choices=labels),
            Column("text", "", lambda item: _finding_text(item.finding), weight=1, look=text_style),
        ]
        self.findings.show_items(columns, findings)
        self.findings.horizontalHeader().hide()
        self.switch.buttons["findings"].setText(tr("To check {count:,}", count=len(findings)))

    def show_current(
        self, item: PlacedFinding | None, *, alike: int, is_dismissed: bool, may_recur: bool = False
    ) -> None:
        """Select a finding, and offer what can be done with it.

        `alike` counts the file's findings with its suggestion, and `may_recur` says that other files may have more.
        """
        self.findings.select_rows([number for number, listed in enumerate(self.findings.rows.items) if listed is item])
        if item:
            self.findings.scrollTo(self.findings.currentIndex())
        self.message.setText(printable(str(item.finding.message or "")) if item else tr("F8 goes to the next one."))
        self.take.setVisible(bool(item and item.can_be_taken))
        self.take_all.setVisible(alike > 1 or may_recur)
        self.take_all.setText(tr("All…") if may_recur else tr("All {count:,}", count=alike))
        self.dismiss.setEnabled(item is not None)
        self.dismiss.setText(tr("Check again") if is_dismissed else tr("No problem"))
        words = item and (item.finding.suggested_speaker or item.finding.suggestion)
        self._suggestion = printable((words or "").strip())
        self._masks = item is not None and item.finding.kind == "personal_data"
        self._label_take()

    def _label_take(self) -> None:
        """Word the suggestion's button to fit the card. The verb gives way before the suggested words do."""
        text = tr("Change to “{words}”", words=self._suggestion) if self._suggestion else tr("Remove it")
        self.take.setText(tr("Mask") if self._masks else escape_mnemonics(text))
        self.take.setToolTip(plain_tooltip(f"{text} ({TAKE_KEY})"))
        others = (widget for widget in (self.take_all, self.dismiss) if not widget.isHidden())
        room = self.width() - 3 * _MARGINS[0] - sum(widget.sizeHint().width() + _MARGINS[0] for widget in others)
        if self._suggestion and not self._masks and (excess := self.take.sizeHint().width() - room) > 0:
            metrics = self.take.fontMetrics()
            width = metrics.horizontalAdvance(text) - excess
            short = metrics.elidedText(f"→ {self._suggestion}", Qt.TextElideMode.ElideRight, width)
            self.take.setText(escape_mnemonics(short))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._label_take()

    def show_changes(self, changes: Sequence[Change], time_of: Callable[[Position], float | None]) -> None:
        columns = [
            Column("time", "", lambda change: time_of(change.position), "time", look=muted_style),
            Column(
                "category",
                "",
                lambda change: str(CATEGORY_LABELS[change.category]),
                look=lambda _: CellStyle("good", is_pill=True),
                choices=tuple({str(CATEGORY_LABELS[change.category]) for change in changes}),
            ),
            Column("text", "", lambda change: " · ".join(filter(None, (change_text(change), change.note))), weight=1),
        ]
        self.changes.show_items(columns, changes)
        self.changes.horizontalHeader().hide()
        self.switch.buttons["changes"].setText(tr("Corrected {count:,}", count=len(changes)))
        self._show_change()

    def _show_change(self) -> None:
        change = self.current_change
        self._change_actions.setEnabled(change is not None)
        if change:
            self.category.setCurrentIndex(self.category.findData(change.category))
        if not self.note.hasFocus() or change is None:
            self.note.setText(change.note if change else "")

    def _fill_filter_menu(self) -> None:
        def add(text: object, is_checked: bool, toggle: Callable[[], object]) -> None:
            action = self._filter_menu.addAction(str(text))
            action.setCheckable(True)
            action.setChecked(is_checked)
            action.triggered.connect(lambda: toggle())
            action.triggered.connect(self.filtered)

        self._filter_menu.clear()
        for kind, name in self.kinds.items():
            add(name, kind not in self.hidden_kinds, partial(self.hidden_kinds.symmetric_difference_update, {kind}))
        self._filter_menu.addSeparator()
        add(tr("Also the dismissed ones"), self.shows_dismissed, self._toggle_dismissed)

    def _toggle_dismissed(self) -> None:
        self.shows_dismissed = not self.shows_dismissed
