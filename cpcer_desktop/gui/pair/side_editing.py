"""The edits of a whole side, each of them one step."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from cpcer_desktop.core.problems import SIDES, Side
from cpcer_desktop.gui.pair.saving import sides_of_text
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.pair.side_file import SideFile
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.work.pair import Pair
from cpcer_desktop.work.sides import PairSide

if TYPE_CHECKING:
    from cpcer_desktop.gui.background.rewriting import Texts


def take_rewritten(
    parent: QWidget, session: Session, pair: Pair, texts: "Texts", then: Callable[[], None] = lambda: None
) -> bool:
    """A side that has to become TXT parts from its file, so that saving cannot put TXT into it.

    What `then` changes is undone with the texts.
    """
    from cpcer_desktop.gui.background import rewriting

    converted = {side: own for side, own in texts.items() if isinstance(own, rewriting.Converted)}
    for own in converted.values():
        question = tr("{reason} Go on with this side as plain text? Its file stays as it is.", reason=own.reason)
        if dialogs.ask(parent, question, tr("Go on as plain text")) is None:
            return False
    with pair.history.step():
        for side, own in converted.items():
            pair.open(side, PairSide(name=pair.side(side).label, edited=own.text, uncorrected=own.uncorrected))
        for side in texts:
            pair.begin_correcting(side)
        if is_taken := session.edit_pair(pair, {side: own for side, own in texts.items() if isinstance(own, str)}):
            then()
    return is_taken


class SideEditing:
    def __init__(self, parent: QWidget, side: Side, session: Session, say: Callable[[str], None]) -> None:
        self._parent, self._side, self._session, self._say = parent, side, session, say

    @property
    def is_locked(self) -> bool:
        return self._session.pair.side(self._side).is_locked

    def commands(self, begin_replacing: Callable[[], object], file: SideFile) -> list[Command]:
        def can_rename() -> bool:
            return bool(self._speakers(self._side)) and not self.is_locked

        return [
            Command("view", Message("View as read"), file.show_reading),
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
            for side in sides_of_text(pair, self._side):
                pair.lock(side, is_locked)

    def name_sides(self) -> None:
        from cpcer_desktop.gui.pair.renaming import SideNamesDialog

        SideNamesDialog(self._parent, self._session.pair).open()

    def replace_one(self, start: int, end: int, words: str) -> None:
        text = self._session.pair.side(self._side).text
        self._session.edit(self._side, text[:start] + words + text[end:])

    def replace_all(self, old: str, new: str) -> None:
        """In speech alone, so that no label, time or key is harmed."""

        from cpcer_desktop.gui.background import rewriting

        def take(pair: Pair, answer: tuple[rewriting.Texts, int]) -> None:
            if not answer[1]:
                self._say(tr("“{words}” does not occur in the speech. Nothing was replaced.", words=old))
            elif take_rewritten(self._parent, self._session, pair, answer[0]):
                self._say(tr("Replaced: {count:,}. Ctrl+Z undoes them all.", count=answer[1]))

        self._session.request(partial(rewriting.replaced, self._side, old, new), take)

    def rename_speaker(self) -> None:
        from cpcer_desktop.gui.background import rewriting
        from cpcer_desktop.gui.pair.renaming import SpeakerDialog

        def rename(old: str, new: str) -> None:
            self._session.request(
                partial(rewriting.renamed, self._side, old, new), partial(take_rewritten, self._parent, self._session)
            )

        everyone = [name for side in SIDES for name in self._speakers(side)]
        dialog = SpeakerDialog(self._parent, self._speakers(self._side), everyone)
        dialog.renamed.connect(rename)
        dialog.open()

    def _speakers(self, side: Side) -> tuple[str, ...]:
        status = self._session.status(side)
        return status.speakers if status else ()
