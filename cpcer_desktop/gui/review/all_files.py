"""Take a check's suggestion in all the files of a delivery, and ask before personal data is exported unmasked."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.background.delivery_corrections import FileCorrection, plan_corrections
from cpcer_desktop.gui.background.wait_dialog import WaitDialog
from cpcer_desktop.gui.files.project_keeper import cache_sources_with_progress
from cpcer_desktop.gui.pair.text_saver import sides_sharing_text
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.batch_scoring import totals_in_detail
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.file_result import DetailLevel, FileResult
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.suggestions import SuggestionKey, suggestion_key
from cpcer_desktop.scoring.problems import InputError

_PERSONAL_DATA = "personal_data"


class _Plan(NamedTuple):
    """The corrections that can be made, and the reason for each file in which they cannot."""

    corrections: Mapping[Pair, FileCorrection]
    refusals: Mapping[Pair, Message]

    @property
    def places(self) -> int:
        return sum(correction.places for correction in self.corrections.values())


class AllFiles:
    """Correct a finding and all like it throughout a delivery, or in a pair that stands alone, as one undo step."""

    def __init__(self, parent: QWidget, services: Services, project: Pair | Delivery) -> None:
        self._parent, self._services, self._project = parent, services, project

    def may_recur(self, finding: Finding, pair: Pair) -> bool:
        """Tell whether a file other than the finding's own may have one like it. This reads no file."""
        others = (other for other in self._project.pairs if other is not pair)
        return suggestion_key(finding) is not None and any(_may_have(other, finding.kind) for other in others)

    def offer(self, finding: Finding, pair: Pair) -> bool:
        """Offer to correct the other files too. Return false if correcting the finding's own file is left to do."""
        if (key := suggestion_key(finding)) is None or not self.may_recur(finding, pair):
            return False
        if (plan := self._plan(finding.kind, key)) is None:
            return True
        if not plan.corrections.keys() - {pair}:
            self._warn_of_refusals({other: reason for other, reason in plan.refusals.items() if other is not pair})
            return False
        extent = tr("Files: {files:,}. Places in all: {count:,}.", files=len(plan.corrections), count=plan.places)
        everywhere = tr("Mask in all files") if finding.kind == _PERSONAL_DATA else tr("Correct all files")
        answer = dialogs.ask(self._parent, f"{_question(finding)}\n{extent}", everywhere, tr("Only this file"))
        if answer == 0:
            self._apply(plan)
        return answer != 1

    def agrees_to_export(self, *, may_mask: bool) -> bool:
        """Ask before personal data is saved unmasked. Reports mask it by themselves, so users expect that here too."""
        totals = self._project.totals()
        if any(map(_awaits_checks, totals.file_results)):
            checking = partial(totals_in_detail, totals, DetailLevel.FIGURES)
            waiting = WaitDialog(self._parent, Message("Counting…"))
            if (totals := waiting.run_in_process(self._services.task_runner, checking)) is None:
                return False
        if not (names := [result.job.name for result in totals.file_results if _has_open(result, _PERSONAL_DATA)]):
            return True
        text = Message("Files whose personal data is not masked yet, such as “{name}”: {count:,}.")
        question = tr(text.template, name=names[0], count=len(names))
        if len(totals.file_results) == 1:
            question = tr("“{name}” has personal data that is not masked yet.", name=names[0])
        if not may_mask:
            return dialogs.ask(self._parent, question, tr("Export anyway")) == 0
        answer = dialogs.ask(self._parent, question, tr("Mask it and export"), tr("Export anyway"))
        if answer == 0 and (plan := self._plan(_PERSONAL_DATA, (_PERSONAL_DATA,))):
            self._apply(plan)
            return self.agrees_to_export(may_mask=False)  # Some of it can only be typed over.
        return answer == 1

    def _plan(self, kind: str, key: SuggestionKey) -> _Plan | None:
        """Return what would change, or `None` if the user cancels."""
        pairs, runner = [pair for pair in self._project.pairs if _may_have(pair, kind)], self._services.task_runner
        # Against a reference the text itself is edited, so it must be in memory.
        edited = [pair for pair in pairs if not pair.ref.is_blank]
        if edited and not cache_sources_with_progress(self._parent, runner, self._project, edited):
            return None
        planning = partial(plan_corrections, key, [pair.job() for pair in pairs])
        if (planned := WaitDialog(self._parent, Message("Counting…")).run_in_process(runner, planning)) is None:
            return None
        corrections, refusals = {}, {}
        for index, correction in planned.items():
            pair = pairs[index]
            if isinstance(correction, InputError):
                refusals[pair] = correction.text
            elif isinstance(correction.corrected, str) and pair.hyp.is_locked:
                side = pair.about.side_name("hyp")
                refusals[pair] = Message("“{side}” is locked. Unlock it to change it.", side=side)
            else:
                corrections[pair] = correction
        return _Plan(corrections, refusals)

    def _apply(self, plan: _Plan) -> None:
        with self._project.history.step():
            for pair, (_, corrected) in plan.corrections.items():
                if isinstance(corrected, str):
                    pair.begin_correcting("hyp")
                    for side in sides_sharing_text(pair, "hyp"):
                        pair.edit(side, corrected)
                else:
                    pair.set_corrections(corrected)
        self._services.show_status(tr("Places corrected: {count:,}. Ctrl+Z undoes it.", count=plan.places))
        self._warn_of_refusals(plan.refusals)

    def _warn_of_refusals(self, refusals: Mapping[Pair, Message]) -> None:
        if refusals:
            pair, cause = next(iter(refusals.items()))
            text = Message("Files that could not be corrected: {count:,}. The first is “{name}”: {cause}")
            dialogs.warn(self._parent, tr(text.template, count=len(refusals), name=pair.name, cause=cause))


def _question(finding: Finding) -> str:
    """Ask about all that is corrected along with a finding, which for two kinds is more than its own words."""
    if finding.kind == _PERSONAL_DATA:
        return tr("Mask every phone number, resident registration number, card number and e-mail address found?")
    if finding.kind == "dual_notation":
        return tr("Correct every dual notation that has a suggestion, whatever its words?")
    old, new = finding.hypothesis, finding.suggested_speaker or finding.suggestion
    return tr("Change “{old}” to “{new}” everywhere?", old=old, new=new)


def _has_open(result: FileResult, kind: str) -> bool:
    return any(found == kind for found, _ in result.open_findings)


def _awaits_checks(result: FileResult) -> bool:
    """Against a reference, the checks run only if a guideline is chosen."""
    return result.is_pending and (result.job.reference.is_blank or result.job.rules.chosen_guideline is not None)


def _may_have(pair: Pair, kind: str) -> bool:
    return _awaits_checks(pair.effective_result) or _has_open(pair.effective_result, kind)
