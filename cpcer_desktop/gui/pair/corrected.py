"""Handing over the transcripts as the verdicts correct them. The inputs stay as they are."""

from functools import partial
from typing import TYPE_CHECKING

from cpcer_desktop.core.problems import InputError, Side
from cpcer_desktop.gui.pair.saving import suggested_path
from cpcer_desktop.gui.pair.view import PairView
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.system.saving import check_destination
from cpcer_desktop.work.pair import Pair

if TYPE_CHECKING:
    from cpcer_desktop.work.corrected import CorrectedFile, Version

# Pairing knows these endings, so the file still finds its partner.
_ENDINGS = "_수정", "_최종"


class TranscriptExport:
    def __init__(self, view: PairView, services: Services) -> None:
        self._view, self._session, self._say = view, view.session, services.say

    def commands(self) -> list[Command]:
        command = partial(Command, "export", is_enabled=lambda: self._session.details is not None)

        def corrected(side: Side, text: Message) -> Command:
            return command(text, partial(self.export, side), current_text=partial(self._item_text, side, text))

        return [
            corrected("hyp", Message("Corrected hypothesis…"))._replace(starts_group=True),
            corrected("ref", Message("Corrected reference…")),
            command(Message("Final transcript of both…"), partial(self.export, "final")),
        ]

    def export(self, version: "Version") -> None:
        from cpcer_desktop.gui.background import rewriting

        self._view.commit_input()
        if self._is_ready(version == "final"):
            self._session.request(partial(rewriting.corrected, version), partial(self._write, version), self._warn)

    def _item_text(self, side: Side, unnamed: Message) -> Message:
        about = self._session.pair.about
        name = about.reference_name if side == "ref" else about.hypothesis_name
        return Message("“{side}” as corrected…", side=wording.printable(name)) if name else unnamed

    def _write(self, version: "Version", pair: Pair, file: "CorrectedFile") -> None:
        from cpcer_desktop.gui.files.exporting import agrees_to_lose
        from cpcer_desktop.work.corrected import lost_edits, save_transcript

        side: Side = "hyp" if version == "hyp" else "ref"
        suggestion = suggested_path(pair.side(side), pair.about.side_name(side), _ENDINGS[version == "final"])
        title = tr("Save “{side}” as corrected", side=pair.about.side_name(side))
        title = tr("Save the final transcript") if version == "final" else title
        path = dialogs.choose_destination(self._view, title, suggestion.with_suffix(file.suffix))
        if path is None:
            return
        try:
            check_destination(path)
            if (loss := lost_edits({path: file.data})) and not agrees_to_lose(self._view, loss):
                return
            save_transcript(path, file.data)
        except InputError as error:
            self._warn(str(error))
        else:
            self._say(tr("Saved “{name}”.", name=path.name))

    def _warn(self, text: str) -> None:
        dialogs.warn(self._view, text)

    def _is_ready(self, is_final: bool) -> bool:
        errors = self._view.review.errors
        undecided = sum(errors.verdicts.get(error.id, "hold") == "hold" for error in errors.all_errors)
        if not undecided:
            return True
        question = tr("Errors that are unjudged or on hold: {count:,}. They stay as they are written.", count=undecided)
        if is_final:
            name = self._session.pair.about.side_name("ref")
            question = tr(
                "Errors that are unjudged or on hold: {count:,}. They follow “{side}”.", count=undecided, side=name
            )
        return dialogs.ask(self._view, question, tr("Export anyway")) == 0
