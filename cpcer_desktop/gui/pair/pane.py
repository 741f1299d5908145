"""One side's text, where it came from, and how it was read."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu

from cpcer_desktop.core.problems import Side
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.gui.background.live import SideStatus
from cpcer_desktop.gui.editor.content import difference
from cpcer_desktop.gui.editor.editor import Editor
from cpcer_desktop.gui.editor.find_bar import FindBar
from cpcer_desktop.gui.look.captions import describe, on_restyle, set_flag, translated
from cpcer_desktop.gui.look.theme import GUI_FOLDER, speaker_numbers
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.pair.side_editing import SideEditing
from cpcer_desktop.gui.pair.side_file import SideFile
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets.actions import add_commands
from cpcer_desktop.gui.widgets.banner import Banner, Problem
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, checkbox, label
from cpcer_desktop.gui.widgets.drop_card import DropCard
from cpcer_desktop.gui.widgets.layouts import BAR_MARGINS, column, holder, is_low, row, rule
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.work.history import Step

_LINES_BESIDE_A_NOTICE = 6
_HINTS = {
    "ref": Message("Type or paste the correct transcript, or drop a file here."),
    "hyp": Message("Type or paste the recognition result, or drop a file here."),
}


class InputPane(DropCard):
    """`replaced` is for another transcript altogether, as opposed to an edit."""

    replaced = Signal()
    fold_wanted = Signal()

    def __init__(self, side: Side, session: Session, services: Services) -> None:
        super().__init__()
        self.side, self._session = side, session
        self._problems: Sequence[Problem] = ()
        self._is_typing = False
        self.editor, self.banner = Editor(), Banner((8, 4, 8, 6))
        self.file = SideFile(self, side, session, services)
        self.editing = SideEditing(self, side, session, services.say)
        self.find_bar = FindBar(self.editor)
        self.title, self.name, self.status = label(role="heading"), ElidedLabel("small"), ElidedLabel("small")
        self.no_speakers = checkbox(Message("No speakers"), self.editing.ignore_speakers)
        self.reading_link = button(Message("View as read"), self.file.show_reading, "link")
        self.save_button = button(Message("Save"), self.file.save)
        self._clear = button(Message("Clear"), self.file.clear)
        self._choosing = holder(row(button(Message("Open…"), self.file.choose), self._clear))
        self.fold_button, self.more = button("", self.fold_wanted.emit, "bare"), button("⋯", role="bare")
        self.fold_button.setIconSize(QSize(11, 11))
        for own in (self.fold_button, self.more):
            own.setFixedSize(26, 26)
        self.more.setMenu(menu := QMenu(self.more))
        add_commands(menu, self.editing.commands(partial(self.begin_finding, replaces=True), self.file))
        self._describe()
        tools = self.no_speakers, 6, self.save_button, self._choosing, self.more, self.fold_button
        bar = row(self.title, 4, self.name, *tools, margins=BAR_MARGINS, grows=self.name)
        self._text = holder(column(rule(), self.editor, self.find_bar, grows=self.editor))
        self._foot = holder(
            column(rule(), row(self.status, self.reading_link, margins=(13, 3, 9, 3), grows=self.status))
        )
        self.setLayout(column(bar, self._text, self.banner, self._foot, grows=self._text))
        self._connect()
        self.set_folded(False)

    def set_folded(self, is_folded: bool) -> None:
        """Its notices stay in view, and how it was read moves up beside its name."""
        for own in (self._text, self._foot, self._clear):
            own.setVisible(not is_folded)
        self.fold_button.setIcon(QIcon(str(GUI_FOLDER / "icons" / ("down.svg" if is_folded else "up.svg"))))
        self._show_state()

    def begin_finding(self, *, replaces: bool) -> None:
        if self._text.isHidden():
            self.fold_wanted.emit()
        self.find_bar.begin(replaces)

    def show_problems(self, problems: Sequence[Problem]) -> None:
        self._problems = problems
        self._show_state()

    def _describe(self) -> None:
        how = Message("Look for no speaker labels: words before a colon are speech.")
        describe(self.no_speakers, Message("No speakers"), how)
        describe(self.fold_button, Message("Fold the editors away"), Message("Fold or unfold the editors (Ctrl+L)"))
        describe(self.more, Message("More"), Message("Replace, rename, lock and more"))
        translated(self.editor, self.editor.setPlaceholderText, _HINTS[self.side])

    def _connect(self) -> None:
        self.editor.edited.connect(self._take_typing)
        self.editor.files_dropped.connect(self.file.take_dropped)
        self.editor.focus_changed.connect(partial(set_flag, self, "focused"))
        self.dropped.connect(self.file.take_dropped)
        self.file.changed.connect(self._show_state)
        self.find_bar.replace_one.connect(self.editing.replace_one)
        self.find_bar.replace_all.connect(self.editing.replace_all)
        self._session.replaced.connect(self._show_another)
        self._session.stepped.connect(self._follow)
        self._session.changed.connect(self._show_reading)
        on_restyle(self, self._show_state)

    def _take_typing(self) -> None:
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

    def _follow(self, step: Step) -> None:
        own = [change for change in step if change.field == self.side]
        if any(change.key is None or (change.key == "source" and change.before is None) for change in own):
            self._show_another()
        elif any(change.field not in ("judgements", "place", "outcome") for change in step):
            if own and not self._is_typing:
                self.editor.show_text(self._session.pair.side(self.side).text)
            self._show_state()

    def _show_another(self) -> None:
        self.editor.shading.set_reading("", None, {})
        self.editor.show_text(self._session.pair.side(self.side).text, is_another=True)
        self._problems = ()
        self.file.dismiss()
        self.replaced.emit()

    def _show_reading(self) -> None:
        if self._session.is_stale:
            return
        status, numbers = self._session.status(self.side), self._session.numbers
        own_numbers = {name: number for number, name in enumerate(status.speakers if status else ())}
        colours = speaker_numbers(numbers.speakers)[self.side] if numbers else own_numbers
        self.editor.shading.set_reading(self.editor.text(), status.marks if status else None, colours)
        self.editor.shade()

    def _show_state(self) -> None:
        pair, status = self._session.pair, self._session.status(self.side)
        own, title = pair.side(self.side), wording.printable(pair.about.side_name(self.side))
        name = own.label if own.path else ""
        state = tr("Locked") * own.is_locked, tr("Edited") * (bool(name) and own.is_edited)
        self.title.setText(title)
        reading = self.file.activity or (_status_text(status, pair.rules.settings) if status else "")
        is_folded = self._text.isHidden()
        parts = *state, name, (self.file.activity or _counts_text(status)) * is_folded
        self.name.setText(wording.printable(" · ".join(filter(None, parts))))
        self.editor.setAccessibleName(title)
        self.editor.setReadOnly(own.is_locked or own.needs_loading)
        self.no_speakers.setChecked(self.side in pair.rules.no_speakers)
        self.no_speakers.setVisible(not is_folded or self.no_speakers.isChecked())
        self.save_button.setVisible(own.is_edited and not own.is_blank and (bool(own.path) or not pair.match))
        self._choosing.setVisible(pair.match is None)
        self.more.setVisible(not own.is_blank)
        self.reading_link.setEnabled(not own.is_blank)
        self.status.setText(reading)
        self.banner.show_problems([*filter(None, [self.file.problem]), *self._problems])
        # A notice takes its room from the result, unless the window could then outgrow the screen.
        keeps_lines = bool(self.banner.problems) and not is_low(self)
        self._text.setMinimumHeight(keeps_lines * _LINES_BESIDE_A_NOTICE * self.editor.fontMetrics().height())


def _replaces_most(old: str, new: str) -> bool:
    """Return whether one edit changed more than half of a text, and more than a keystroke's single character."""
    start, old_end, _ = difference(old, new)
    return old_end - start > max(len(old) // 2, 1)


def _counts_text(status: SideStatus | None) -> str:
    if status is None:
        return ""
    speakers = tr("Speakers {count:,}", count=len(status.speakers)) if status.speakers else tr("No speakers")
    return f"{tr('Utterances {count:,}', count=status.utterances)} · {speakers}"


def _status_text(status: SideStatus, settings: Settings) -> str:
    return " · ".join(
        [
            wording.format_text(status.document),
            _counts_text(status),
            wording.length_text(status.length, settings),
            tr("time order") if status.is_timed else tr("input order"),
        ]
    )
