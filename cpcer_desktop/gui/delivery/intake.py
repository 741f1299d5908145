"""Files that come to a delivery: new ones, a corrected round, a sample drawn from it, and its recordings."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from cpcer_desktop.core.problems import SIDES, InputError, Side, side_name
from cpcer_desktop.formats import AUDIO_SUFFIXES
from cpcer_desktop.gui.background.errands import draw_samples
from cpcer_desktop.gui.background.threads import MANY
from cpcer_desktop.gui.delivery.pairing_editor import PairingEditor
from cpcer_desktop.gui.delivery.sample_dialog import SampleDialog
from cpcer_desktop.gui.files.adding import choose_recordings, look_for_inputs, role_of, run_errand, use_recordings
from cpcer_desktop.gui.files.sources import hold_texts
from cpcer_desktop.gui.files.waiting import Waiting
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.work.pair import Pair
from cpcer_desktop.work.pairing.inputs import Found, Input, find_inputs
from cpcer_desktop.work.sampling import Sample


class Intake:
    def __init__(self, parent: QWidget, services: Services, editor: PairingEditor, may_add: Callable[[], bool]) -> None:
        self._widget, self._services, self._editor, self._may_add = parent, services, editor, may_add

    def add(self, paths: Mapping[Side, Sequence[Path]]) -> None:
        def take(found: Found) -> None:
            if any(found.values()):
                self._take(found)
            else:
                self._seek_recordings([*chain(*paths.values())], tr("No transcripts were found there."))

        if self._may_add():
            run_errand(self._widget, self._services, partial(find_inputs, paths), take)

    def add_to_either_side(self, paths: Sequence[Path]) -> None:
        """By their names, or by what a folder holds. Otherwise the user says which they are."""

        def take(found: Found) -> None:
            if not any(found.values()):
                self._seek_recordings(paths, tr("No transcripts were found there."))
            elif found["ref"] or self._round(found["hyp"]):
                self._take(found)
            elif (
                answer := dialogs.ask(self._widget, tr("Which are these files?"), *map(side_name, SIDES))
            ) is not None:
                self._take({SIDES[answer]: found["hyp"]})

        roles = {path: role_of(path) for path in paths}
        if recordings := [path for path in paths if path.suffix.lower() in AUDIO_SUFFIXES]:
            self._seek_recordings([recordings[0].parent])
            paths = [path for path in paths if path not in recordings]
        if {roles[path] for path in paths} - {None}:
            unmarked: Side = "hyp" if "ref" in roles.values() and "hyp" not in roles.values() else "ref"
            self.add({side: [path for path in paths if (roles[path] or unmarked) == side] for side in SIDES})
        elif paths and self._may_add():
            run_errand(self._widget, self._services, partial(find_inputs, {"hyp": paths}), take)

    def choose_round(self) -> None:
        def take(found: Found) -> None:
            if files := self._round(found["hyp"]):
                self._take_round(files, found["hyp"])
            else:
                text = tr(
                    "No file there is a new version of a file of this delivery. Files are known by their names, "
                    "and where several transcribers use the same names, by their folder’s name too."
                )
                dialogs.warn(self._widget, text)

        if paths := dialogs.choose_folder(self._widget, tr("Corrected delivery")):
            look_for_inputs(self._widget, self._services, {"hyp": paths}, take)

    def choose_recordings(self) -> None:
        choose_recordings(self._widget, self._services, self._editor.delivery)

    def ask_for_sample(self) -> None:
        delivery = self._editor.delivery
        if not delivery.jobs_to_sample():
            text = tr("A sample is drawn from delivered files that have no reference. There are none.")
            if delivery.sample:
                text = tr(
                    "Every file has its sample. To draw others, first clear these in the menu of the reference card. "
                    "Their verdicts go with them."
                )
            dialogs.warn(self._widget, text)
            return
        dialog = SampleDialog(self._widget, delivery, self.choose_recordings)
        # Once the dialog has gone, since drawing shows another.
        dialog.chosen.connect(lambda sample: QTimer.singleShot(0, self._widget, partial(self._draw, sample)))
        dialog.open()

    def _draw(self, sample: Sample) -> None:
        delivery = self._editor.delivery
        jobs = delivery.jobs_to_sample()
        work = partial(draw_samples, sample, list(jobs.values()))
        if (
            drawn := Waiting(self._widget, Message("Drawing the samples…")).in_child(self._services.errands, work)
        ) is None:
            return
        results = dict(zip(jobs, drawn, strict=True))
        if texts := {pair: text for pair, text in results.items() if isinstance(text, str)}:
            delivery.take_sample(sample, texts)
        if failed := [(pair, error) for pair, error in results.items() if isinstance(error, InputError)]:
            text = tr(
                "Files that gave no sample: {count:,}. The first is “{name}”: {cause}",
                count=len(failed),
                name=failed[0][0].name,
                cause=failed[0][1],
            )
            dialogs.warn(self._widget, text)

    def _seek_recordings(self, paths: Sequence[Path], otherwise: str = "") -> None:
        use_recordings(self._widget, self._services, self._editor.delivery, paths, otherwise)

    def _take(self, found: Found) -> None:
        references, hypotheses = found.get("ref", []), found.get("hyp", [])
        if not references and (files := self._round(hypotheses)):
            question = tr(
                "Files with the names of files that are here already: {count:,}. Are they the corrected delivery? "
                "Verdicts then carry over, and each file shows before and after.",
                count=len(files),
            )
            if not self._is_no_round(question, tr("Add as other files"), files, hypotheses):
                return
        elif not hypotheses and (files := self._displacing_samples(references)):
            question = tr(
                "As references, these files would take the place of samples: {count:,}. "
                "Are they the corrected delivery instead?",
                count=len(files),
            )
            if not self._is_no_round(question, tr("Use as references"), files, references):
                return
        self._editor.edit(lambda pairing: pairing.add(references, hypotheses), len(references) + len(hypotheses))

    def _is_no_round(self, question: str, otherwise: str, files: Mapping[Pair, Input], given: Sequence[Input]) -> bool:
        """Asks, and takes them as the next round if they are."""
        answer = dialogs.ask(self._widget, question, tr("Take as the corrected delivery"), otherwise)
        if answer == 0:
            self._take_round(files, given)
        return answer == 1

    def _displacing_samples(self, references: Sequence[Input]) -> dict[Pair, Input]:
        files = self._round(references) if self._editor.delivery.sample else {}
        return files if any(pair.job().has_drawn_sample for pair in files) else {}

    def _round(self, inputs: Sequence[Input]) -> dict[Pair, Input]:
        """A file that is here already is a new version only if it has changed on disk."""
        delivery = self._editor.delivery

        def find() -> dict[Pair, Input]:
            here = {pair.hyp.path: pair for pair in delivery.pairs}
            return delivery.round_of(
                own for own in inputs if own.path not in here or here[own.path].file_state("hyp") == "changed"
            )

        is_quick = len(delivery.pairs) < MANY
        return find() if is_quick else Waiting(self._widget, Message("Pairing the files…")).in_thread(find) or {}

    def _take_round(self, files: Mapping[Pair, Input], given: Sequence[Input]) -> None:
        """The other files are new to the delivery, perhaps those that were missing."""
        delivery = self._editor.delivery
        if not hold_texts(self._widget, self._services.errands, delivery, list(files)):
            return
        taken = {item.path for item in files.values()} | {pair.hyp.path for pair in delivery.pairs}
        with delivery.history.step():
            delivery.take_round(files)
            delivery.add({"hyp": [item for item in given if item.path not in taken]})
        lines = [tr("Files taken as the corrected delivery: {count:,}", count=len(files))]
        lines += [tr("Your comment is still the one on the last round.")] * bool(delivery.about.comment)
        self._services.say("   ".join(lines))
