"""Edits that affect a whole side, such as replacing words or renaming a speaker. Each is one undo step."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.pair.side_file import SideFile
from cpcer_desktop.gui.pair.text_saver import sides_sharing_text
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, column, row
from cpcer_desktop.gui.widgets.captions import set_accessible_name
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import combo, label, line_edit
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.reports import wording
from cpcer_desktop.scoring.problems import SIDE_NAMES, SIDES, Side

if TYPE_CHECKING:
    from cpcer_desktop.gui.background.text_edits import EditedTexts

_LONGEST_SIDE_NAME = 20


class SideNamesDialog(Dialog):
    """Ask what to call the reference and the hypothesis in the window and in reports."""

    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent, Message("Name the two sides"), (440, 150))
        self._project = project
        self.names = {side: line_edit(SIDE_NAMES[side], lambda _: None) for side in SIDES}
        for name_edit, name in zip(
            self.names.values(), (project.about.reference_name, project.about.hypothesis_name), strict=True
        ):
            name_edit.setMaxLength(_LONGEST_SIDE_NAME)
            name_edit.setText(name)
        explanation = label(
            Message(
                "Name both sides, such as “Typist A” and “Typist B”, then choose the right one at each difference "
                "in Review. Reports use these names too."
            ),
            "muted",
            True,
        )
        closing = self.button_row(confirm=Message("Apply"))
        self.setLayout(
            column(explanation, row(*self.names.values()), None, closing, margins=DIALOG_MARGINS, spacing=10)
        )

    def accept(self) -> None:
        commit_composition()
        reference, hypothesis = (name_edit.text().strip() for name_edit in self.names.values())
        project = self._project
        with project.history.step():
            # Two named versions are about to be settled, down to their spacing and punctuation.
            if reference and hypothesis and not (project.about.reference_name and project.about.hypothesis_name):
                project.set_rules(replace(project.shared.rules, list_unscored=True))
            project.set_metadata(reference_name=reference, hypothesis_name=hypothesis)
        super().accept()


class RenameSpeakerDialog(Dialog):
    """Ask for a speaker and a new name. `renamed` carries the old name and the new one."""

    renamed = Signal(str, str)

    def __init__(self, parent: QWidget, speakers: Sequence[str], others: Sequence[str]) -> None:
        """Create the dialog. `others` are further names to offer, such as the other side's speakers."""
        super().__init__(parent, Message("Rename or merge a speaker"), (440, 130))
        self.old = combo(Message("Speaker"), {name: wording.speaker_name(name) for name in speakers}, lambda _: None)
        self.new = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.new.setCompleter(None)  # type: ignore[arg-type]
        self.new.addItems(list(dict.fromkeys([*speakers, *others])))
        self.new.setCurrentIndex(-1)
        set_accessible_name(self.new, Message("New name"))
        explanation = label(
            Message("Every turn of this speaker changes. Another speaker’s name merges the two."), "muted", True
        )
        names, closing = row(self.old, label("→"), self.new, grows=self.new), self.button_row(confirm=Message("Apply"))
        self.setLayout(column(explanation, names, None, closing, margins=DIALOG_MARGINS, spacing=10))
        self.new.setFocus()

    def accept(self) -> None:
        commit_composition()
        if (name := self.new.currentText().strip()) and name != self.old.currentData():
            self.renamed.emit(self.old.currentData(), name)
            super().accept()


def apply_edited_texts(
    parent: QWidget, session: PairSession, pair: Pair, texts: "EditedTexts", then: Callable[[], None] = lambda: None
) -> bool:
    """Store edited texts in a pair, and return whether they were applied.

    A side that must become plain text is detached from its file after asking, so that saving cannot put plain text into
    that file. Changes made by `then` belong to the same undo step.
    """
    from cpcer_desktop.gui.background import text_edits

    converted = {side: edited for side, edited in texts.items() if isinstance(edited, text_edits.PlainTextConversion)}
    for edited in converted.values():
        question = tr("{reason} Go on with this side as plain text? Its file stays as it is.", reason=edited.reason)
        if dialogs.ask(parent, question, tr("Go on as plain text")) is None:
            return False
    with pair.history.step():
        for side, edited in converted.items():
            pair.open(side, PairSide(name=pair.side(side).label, edited=edited.text, uncorrected=edited.uncorrected))
        for side in texts:
            pair.begin_correcting(side)
        if is_applied := session.edit_pair(
            pair, {side: edited for side, edited in texts.items() if isinstance(edited, str)}
        ):
            then()
    return is_applied


class SideEditCommands:
    """The commands that edit, lock or rename one whole side."""

    def __init__(self, parent: QWidget, side: Side, session: PairSession, show_status: Callable[[str], None]) -> None:
        self._parent, self._side, self._session, self._show_status = parent, side, session, show_status

    @property
    def is_locked(self) -> bool:
        return self._session.pair.side(self._side).is_locked

    def commands(self, begin_replacing: Callable[[], object], file: SideFile) -> list[Command]:
        def can_rename() -> bool:
            return bool(self._speakers(self._side)) and not self.is_locked

        return [
            Command("view", Message("View as read"), file.show_read_options),
            Command("edit", Message("Find and replace…"), begin_replacing, is_enabled=lambda: not self.is_locked),
            Command("edit", Message("Rename or merge a speaker…"), self.rename_speaker, is_enabled=can_rename),
            Command("edit", Message("Lock against edits"), self.toggle_lock, is_checked=lambda: self.is_locked),
            Command("edit", Message("Name the two sides…"), self.name_sides, starts_group=True),
            Command("file", Message("Save the text as…"), partial(file.save, elsewhere=True)),
        ]

    def ignore_speakers(self, is_ignored: bool) -> None:
        pair = self._session.pair
        rules, side = pair.shared.rules, frozenset([self._side])
        pair.amend_rules(
            replace(rules, no_speakers=rules.no_speakers | side if is_ignored else rules.no_speakers - side)
        )

    def toggle_lock(self) -> None:
        pair, is_locked = self._session.pair, not self.is_locked
        with pair.history.step():
            for side in sides_sharing_text(pair, self._side):
                pair.lock(side, is_locked)

    def name_sides(self) -> None:

        SideNamesDialog(self._parent, self._session.pair).open()

    def replace_one(self, start: int, end: int, words: str) -> None:
        text = self._session.pair.side(self._side).text
        self._session.edit(self._side, text[:start] + words + text[end:])

    def replace_all(self, old: str, new: str) -> None:
        """Replace words in the speech only, so that no speaker label, time or key is altered."""

        from cpcer_desktop.gui.background import text_edits

        def on_result(pair: Pair, result: tuple[text_edits.EditedTexts, int]) -> None:
            if not result[1]:
                self._show_status(tr("“{words}” does not occur in the speech. Nothing was replaced.", words=old))
            elif apply_edited_texts(self._parent, self._session, pair, result[0]):
                self._show_status(tr("Replaced: {count:,}. Ctrl+Z undoes them all.", count=result[1]))

        self._session.request(partial(text_edits.replace_in_speech, self._side, old, new), on_result)

    def rename_speaker(self) -> None:
        from cpcer_desktop.gui.background import text_edits

        def rename(old: str, new: str) -> None:
            self._session.request(
                partial(text_edits.rename_speaker_in_side, self._side, old, new),
                partial(apply_edited_texts, self._parent, self._session),
            )

        everyone = [name for side in SIDES for name in self._speakers(side)]
        dialog = RenameSpeakerDialog(self._parent, self._speakers(self._side), everyone)
        dialog.renamed.connect(rename)
        dialog.open()

    def _speakers(self, side: Side) -> tuple[str, ...]:
        status = self._session.status(side)
        return status.speakers if status else ()
