"""The input page: a pane for each transcript, above the live result."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from cpcer_desktop.formats import AmbiguousColumnsError
from cpcer_desktop.gui.background.live_scoring import SideStatus
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.pair.side_edits import SideEditCommands
from cpcer_desktop.gui.pair.side_file import SideFile
from cpcer_desktop.gui.result.result_area import ResultArea
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.actions import add_commands
from cpcer_desktop.gui.widgets.banner import Banner, Problem
from cpcer_desktop.gui.widgets.box_layouts import (
    BAR_MARGINS,
    column,
    container,
    divider,
    is_cramped_window,
    is_short_window,
    row,
    splitter,
)
from cpcer_desktop.gui.widgets.captions import on_restyle, set_accessible_name, set_style_flag, set_translated
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, checkbox, label
from cpcer_desktop.gui.widgets.dialogs import DropCard
from cpcer_desktop.gui.widgets.editor import Editor, FindBar
from cpcer_desktop.gui.widgets.editor_text import changed_range
from cpcer_desktop.gui.widgets.theme import GUI_FOLDER, speaker_colour_indexes
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.swapped_sides import can_swap_sides, swap_sides
from cpcer_desktop.reports import wording
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.problems import SIDES, Side
from cpcer_desktop.scoring.settings import Settings

_LINES_BESIDE_A_NOTICE = 6
_FOOT_HEIGHT = 24
_PLACEHOLDERS = {
    "ref": Message("Type or paste the correct transcript, or drop a file here."),
    "hyp": Message("Type or paste the recognition result, or drop a file here."),
}


def shown_side_name(pair: Pair, side: Side) -> str:
    """Return a side's name. A transcript that is checked without a reference is a delivery, unless it was named."""
    is_checked = pair.ref.is_blank and not pair.expects_reference and (pair.match or pair.proofreading.is_started)
    if side == "hyp" and is_checked and not pair.about.hypothesis_name:
        return tr("Delivery")
    return pair.about.side_name(side)


class InputPane(DropCard):
    """One side's editor, with the name of its file and a line that says how it was parsed.

    `replaced` fires when a different transcript is shown, but not after an edit.
    """

    replaced = Signal()
    fold_wanted = Signal()
    proofreading_wanted = Signal()

    def __init__(self, side: Side, session: PairSession, services: Services) -> None:
        super().__init__()
        self.side, self._session = side, session
        self._problems: Sequence[Problem] = ()
        self._is_typing = False
        self.editor, self.banner = Editor(), Banner((8, 4, 8, 6))
        self.file = SideFile(self, side, session, services)
        self.editing = SideEditCommands(self, side, session, services.show_status)
        self.find_bar = FindBar(self.editor)
        self.title, self.name, self.status = label(role="heading"), ElidedLabel("small"), ElidedLabel("small")
        self.no_speakers = checkbox(Message("No speakers"), self.editing.ignore_speakers)
        self.reading_link = button(Message("View as read"), self.file.show_read_options, "link")
        self.proofread_link = button(Message("No reference? Proofread by ear"), self.proofreading_wanted.emit, "link")
        self.save_button = button(Message("Save"), self.file.save)
        self._clear = button(Message("Clear"), self.file.clear)
        self._file_buttons = container(row(button(Message("Open…"), self.file.choose), self._clear, spacing=3))
        self.fold_button, self.more = button("", self.fold_wanted.emit, "bare"), button("⋯", role="bare")
        self.swap_button = button("⇄", self._swap_sides, "bare")
        set_accessible_name(
            self.swap_button, Message("Swap the sides"), Message("Swap the reference and the hypothesis")
        )
        self.fold_button.setIconSize(QSize(11, 11))
        for widget in (self.fold_button, self.more, self.swap_button):
            widget.setFixedSize(26, 26)
        self.more.setMenu(menu := QMenu(self.more))
        add_commands(menu, self.editing.commands(partial(self.begin_finding, replaces=True), self.file))
        self._set_accessible_names()
        tools = self.save_button, self._file_buttons, self.more, self.fold_button, self.swap_button
        bar = row(self.title, 4, self.name, *tools, margins=BAR_MARGINS, spacing=3, grows=self.name)
        self._text = container(column(divider(), self.editor, self.find_bar, grows=self.editor))
        links = self.no_speakers, self.proofread_link, self.reading_link
        self.status.setMinimumHeight(_FOOT_HEIGHT)  # The panes' feet are level, with or without a link.
        self._foot = container(column(divider(), row(self.status, *links, margins=(13, 3, 9, 3), grows=self.status)))
        self.setLayout(column(bar, self._text, self.banner, self._foot, grows=self._text))
        self._connect()
        self.set_folded(False)

    def set_folded(self, is_folded: bool) -> None:
        """Hide or show the editor. While it is hidden, notices stay visible and the counts move beside the name."""
        for widget in (self._text, self._foot):
            widget.setVisible(not is_folded)
        self.fold_button.setIcon(QIcon(str(GUI_FOLDER / "icons" / ("down.svg" if is_folded else "up.svg"))))
        self._show_state()

    def begin_finding(self, *, replaces: bool) -> None:
        if self._text.isHidden():
            self.fold_wanted.emit()
        self.find_bar.begin(replaces)

    def show_problems(self, problems: Sequence[Problem]) -> None:
        self._problems = problems
        self._show_state()

    def _swap_sides(self) -> None:
        swap_sides(self._session.pair)

    def _set_accessible_names(self) -> None:
        how = Message("Look for no speaker labels: words before a colon are speech.")
        set_accessible_name(self.no_speakers, Message("No speakers"), how)
        set_accessible_name(
            self.fold_button, Message("Fold the editors away"), Message("Fold or unfold the editors (Ctrl+L)")
        )
        set_accessible_name(self.more, Message("More"), Message("Replace, rename, lock and more"))
        set_translated(self.editor, self.editor.setPlaceholderText, _PLACEHOLDERS[self.side])

    def _connect(self) -> None:
        self.editor.edited.connect(self._on_typed)
        self.editor.files_dropped.connect(self.file.open_dropped)
        self.editor.focus_changed.connect(partial(set_style_flag, self, "focused"))
        self.dropped.connect(self.file.open_dropped)
        self.file.changed.connect(self._show_state)
        self.find_bar.replace_one.connect(self.editing.replace_one)
        self.find_bar.replace_all.connect(self.editing.replace_all)
        self._session.replaced.connect(self._show_new_text)
        self._session.stepped.connect(self._on_step)
        self._session.changed.connect(self._update_highlights)
        on_restyle(self, self._show_state)

    def _on_typed(self) -> None:
        if self._is_typing:
            return  # A question takes the focus, and the input method then finishes its syllable.
        self._is_typing = True
        try:
            text = self.editor.text()
            if not _replaces_most(self._session.pair.side(self.side).text, text) or self.file.confirm_replacement(text):
                self._session.edit(self.side, self.editor.text(), is_typing=True)
            else:
                self.editor.show_text(self._session.pair.side(self.side).text)
        finally:
            self._is_typing = False

    def _on_step(self, step: Step) -> None:
        side_changes = [change for change in step if change.field == self.side]
        if any(change.key is None or (change.key == "source" and change.before is None) for change in side_changes):
            self._show_new_text()
        elif any(change.field not in ("decisions", "place", "result", "proofreading") for change in step):
            if side_changes and not self._is_typing:
                self.editor.show_text(self._session.pair.side(self.side).text)
            self._show_state()

    def _show_new_text(self) -> None:
        self.editor.highlighter.set_highlights("", None, {})
        self.editor.show_text(self._session.pair.side(self.side).text, is_new_text=True)
        self._problems = ()
        self.file.dismiss()
        self.replaced.emit()

    def _update_highlights(self) -> None:
        if self._session.is_stale:
            return
        status, quick_score = self._session.status(self.side), self._session.quick_score
        unmapped_colours = {name: number for number, name in enumerate(status.speakers if status else ())}
        colours = speaker_colour_indexes(quick_score.speakers)[self.side] if quick_score else unmapped_colours
        self.editor.highlighter.set_highlights(self.editor.text(), status.highlights if status else None, colours)
        self.editor.highlight_visible()

    def _show_state(self) -> None:
        pair, status = self._session.pair, self._session.status(self.side)
        pair_side, title = pair.side(self.side), wording.printable(shown_side_name(pair, self.side))
        name = pair_side.label if pair_side.path else ""
        state = tr("Locked") * pair_side.is_locked, tr("Edited") * (bool(name) and pair_side.is_edited)
        self.title.setText(title)
        reading = self.file.activity or (_status_text(status, pair.rules.settings) if status else "")
        is_folded = self._text.isHidden()
        parts = *state, name, (self.file.activity or _counts_text(status)) * is_folded
        self.name.setText(wording.printable(" · ".join(filter(None, parts))))
        self.editor.setAccessibleName(title)
        self.editor.setReadOnly(pair_side.is_locked or pair_side.needs_loading)
        self.no_speakers.setChecked(self.side in pair.rules.no_speakers)
        is_open = not is_folded and not pair_side.is_blank
        self.no_speakers.setVisible(is_open or self.no_speakers.isChecked())
        self._clear.setVisible(is_open)
        self.save_button.setVisible(pair_side.has_edits_to_save and (bool(pair_side.path) or not pair.match))
        self._file_buttons.setVisible(pair.match is None)
        self.swap_button.setVisible(self.side == "ref" and can_swap_sides(pair))
        self.more.setVisible(not pair_side.is_blank)
        offers_proofreading = self.side == "ref" and pair_side.is_blank and not pair.expects_reference
        self.proofread_link.setVisible(offers_proofreading)
        self.reading_link.setVisible(not pair_side.is_blank)
        self.status.setText(reading)
        self.banner.show_problems([*filter(None, [self.file.problem]), *self._problems])
        # A notice takes its room from the result, unless the window could then outgrow the screen.
        keeps_lines = bool(self.banner.problems) and not is_short_window(self)
        self._text.setMinimumHeight(keeps_lines * _LINES_BESIDE_A_NOTICE * self.editor.fontMetrics().height())


def _replaces_most(old: str, new: str) -> bool:
    """Return whether one edit changed more than half of a text, and more than a keystroke's single character."""
    start, old_end, _ = changed_range(old, new)
    return old_end - start > max(len(old) // 2, 1)


def _counts_text(status: SideStatus | None) -> str:
    if status is None:
        return ""
    speakers = tr("Speakers {count:,}", count=len(status.speakers)) if status.speakers else tr("No speakers")
    return f"{tr('Utterances {count:,}', count=status.utterances)} · {speakers}"


def _status_text(status: SideStatus, settings: Settings) -> str:
    return " · ".join(
        [
            wording.document_format_text(status.document),
            _counts_text(status),
            wording.length_text(status.length, settings),
            tr("time order") if status.is_timed else tr("input order"),
        ]
    )


_PANE_SHARE, _LONG_TEXT_SHARE, _LOW_SHARE, _LONG_TEXT = 31, 41, 46, 1_500


class InputPage(QWidget):
    """The two input panes above the live result.

    In a short window, the editors fold away when the result of opened files arrives. Typing never folds them.
    A cramped window shows either the editors or the lists and the alignment, and the figures with both.
    """

    rearranged = Signal()

    def __init__(self, session: PairSession, services: Services) -> None:
        super().__init__()
        self._session = session
        self.panes: dict[Side, InputPane] = {side: InputPane(side, session, services) for side in SIDES}
        self.result = ResultArea(session)
        self.is_folded = self._is_new = self._is_short = self._is_cramped = False
        self._playing: Point | None = None
        self._just_opened: set[Side] = set()
        self._inputs = splitter("panes", Qt.Orientation.Horizontal, dict.fromkeys(self.panes.values(), 50))
        shares: dict[QWidget, int] = {self._inputs: _PANE_SHARE, self.result: 100 - _PANE_SHARE}
        self._body = splitter("", Qt.Orientation.Vertical, shares, gap=8)
        self._sizes = self._body.sizes()
        self._had_lists = False
        self._sizes_with_lists: list[int] = []
        self.setLayout(column(self._body))
        for side, pane in self.panes.items():
            pane.fold_wanted.connect(self.toggle_fold)
            pane.replaced.connect(partial(self._on_replaced, side))
            pane.file.opened.connect(partial(self._just_opened.add, side))
            pane.file.opened.connect(self.take_focus)
            pane.file.refused.connect(partial(self.set_folded, False))
            pane.editor.scrolled.connect(partial(self._scroll_other_pane, side))
        self.result.lists_wanted.connect(self.show_lists)
        self.result.alignment.source_wanted.connect(self._go_to_source)
        session.changed.connect(self._on_result)
        self._on_result()

    @property
    def focused_pane(self) -> InputPane:
        """The reference pane if it has the focus, and otherwise the hypothesis pane."""
        is_in_reference = self.panes["ref"].isAncestorOf(self.window().focusWidget() or self)
        return self.panes["ref" if is_in_reference else "hyp"]

    def take_focus(self) -> None:
        """Focus the hypothesis editor, or the reference editor if the reference is blank or an unchecked sample."""
        reference = self._session.pair.ref
        editor = self.panes["ref" if reference.is_blank or reference.is_unchecked else "hyp"].editor
        if self.isVisible() or not self.window().isVisible():
            (self.result.alignment.view if self.is_folded else editor).setFocus()

    def show_lists(self) -> None:
        """Fold the editors away if they leave no room for the lists and the alignment."""
        if self._is_cramped and self.result.has_score:
            self.set_folded(True)

    def toggle_fold(self) -> None:
        self.set_folded(not self.is_folded)

    def set_folded(self, is_folded: bool) -> None:
        if is_folded == self.is_folded:
            return
        self.is_folded = is_folded
        if is_folded:
            self._sizes = [self._body.height()] * 2 if is_short_window(self) else self._body.sizes()
        for pane in self.panes.values():
            pane.set_folded(is_folded)
        self.rearranged.emit()
        self._update_slim_mode()
        self._body.setStretchFactor(0, not is_folded)
        self._body.setSizes([1, self._body.height()] if is_folded else self._sizes)
        self._divide_height()
        self.take_focus()

    def go_to_line(self, side: Side, line: int) -> None:
        self.set_folded(False)
        self.panes[side].editor.go_to(line)
        self.panes[side].editor.setFocus()
        self._scroll_other_pane(side)

    def show_error(self, error: Finding) -> None:
        """Go to an error in the alignment, and select its words in both editors."""
        if details := self._session.details:
            self.result.alignment.go_to_point(error.span[0])
            for side, tokens in zip(SIDES, error.tokens, strict=True):
                self._go_to_source(side, *details.source_maps[side].span(*tokens), takes_focus=False)

    def set_playhead(self, point: Point | None) -> None:
        """Underline the word being played in the reference editor."""
        details, editor = self._session.details, self.panes["ref"].editor
        if point != self._playing and editor.isVisible():
            self._playing = point
            is_known = details and not self._session.details_are_stale
            editor.underline_word(
                details.source_maps["ref"].span(point[0], point[0])[0] if details and point and is_known else None
            )

    def point_at(self, side: Side, offset: int) -> Point | None:
        """Return the point of the time-ordered alignment for an offset in one side's editor."""
        details = self._session.details
        return details.point_of(side, details.source_maps[side].token_at(offset)) if details else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (self._is_short, self._is_cramped) != (is_short_window(self), is_cramped_window(self)):
            self._is_short, self._is_cramped = is_short_window(self), is_cramped_window(self)
            self._update_slim_mode()
            if self._is_short and not self.is_folded and self._pane_height_percent() < _LOW_SHARE:
                self._body.setSizes([100 * _LOW_SHARE, 100 * (100 - _LOW_SHARE)])
            self.rearranged.emit()

    def _pane_height_percent(self) -> float:
        """Return the percentage of the page's height that the panes take."""
        return 100 * self._body.sizes()[0] / max(sum(self._body.sizes()), 1)

    def _update_slim_mode(self) -> None:
        shares_height = self._is_short and not self.is_folded
        self.result.fit(
            has_slim_cards=shares_height or self._is_cramped,
            has_legend=not shares_height,
            has_lists=self.is_folded or not self._is_cramped,
        )
        self._divide_height()

    def _divide_height(self) -> None:
        """Give the panes all that the result does not need, and restore the division when the lists return."""
        has_lists = not self.result.lists.isHidden()
        if has_lists and not self._had_lists and not self.is_folded:
            share = _LOW_SHARE if self._is_short else _LONG_TEXT_SHARE if self._has_long_text() else _PANE_SHARE
            self._body.setSizes(self._sizes_with_lists or [100 * share, 100 * (100 - share)])
        elif not has_lists:
            if self._had_lists and not self.is_folded and not self._is_cramped:
                self._sizes_with_lists = self._body.sizes()
            self._body.setSizes([self._body.height(), 1])
        self._had_lists = has_lists

    def _has_long_text(self) -> bool:
        return any(len(self._session.pair.side(side).text) > _LONG_TEXT for side in SIDES)

    def _scroll_other_pane(self, leader: Side) -> None:
        follower: Side = "hyp" if leader == "ref" else "ref"
        editor, details = self.panes[leader].editor, self._session.details
        if details and (point := self.point_at(leader, editor.top_offset())):
            token = point[follower == "hyp"]
            is_at_top = not editor.verticalScrollBar().value() and not details.score.excerpt
            self.panes[follower].editor.scroll_to(
                0 if is_at_top else details.source_maps[follower].span(token, token)[0]
            )

    def _go_to_source(self, side: Side, start: int, end: int, takes_focus: bool) -> None:
        if self._session.details_are_stale:
            return  # The offsets are those of a text that has changed since.
        editor = self.panes[side].editor
        if takes_focus and not (self._is_cramped and self.is_folded):  # A click must not hide what was clicked.
            self.set_folded(False)
            editor.setFocus()
        editor.select(start, end)

    def _on_replaced(self, side: Side) -> None:
        self.result.alignment.rewind()
        self._is_new = True
        is_long = len(self._session.pair.side(side).text) > _LONG_TEXT
        if is_long and abs(self._pane_height_percent() - _PANE_SHARE) < 2 and not self.is_folded:
            self._body.setSizes([100 * _LONG_TEXT_SHARE, 100 * (100 - _LONG_TEXT_SHARE)])

    def _on_result(self) -> None:
        session = self._session
        if session.is_stale:
            return
        self._divide_height()
        can_fold = session.quick_score is not None and not session.pair.ref.is_unchecked
        for pane in self.panes.values():
            pane.fold_button.setVisible(can_fold)
        if self._is_new and session.details and not session.details_are_stale:
            self._is_new = False
            if session.details.score.excerpt:
                self._scroll_other_pane("ref")
        opened = self._just_opened.copy()
        self._just_opened.clear()
        if not can_fold:
            self.set_folded(False)
        elif opened and (is_short_window(self) or session.pair.ref.column) and session.pair.ref.path:
            self.set_folded(True)
        for side in opened:
            if session.preview and isinstance(session.preview.sides.get(side), AmbiguousColumnsError):
                self.panes[side].file.show_read_options()
