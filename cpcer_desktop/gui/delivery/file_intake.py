"""Add dropped or chosen files to a delivery or a comparison, asking what they are when that is unclear.

A delivery takes new files, a corrected round or recordings. A comparison takes
references, engines' results, or one table that holds them all.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from cpcer_desktop.formats import is_audio
from cpcer_desktop.gui.background.runners import MANY_PAIRS
from cpcer_desktop.gui.background.wait_dialog import WaitDialog
from cpcer_desktop.gui.delivery.files_panel import fill_grouping_menu
from cpcer_desktop.gui.delivery.pairing_editor import PairingEditor
from cpcer_desktop.gui.files.input_files import (
    choose_recordings_folder,
    find_inputs_in_background,
    route_test_set,
    run_task,
    side_from_file_name,
    use_recordings_folder,
)
from cpcer_desktop.gui.files.project_keeper import cache_sources_with_progress
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.background_files import try_open_test_set
from cpcer_desktop.project.delivery import Comparison, Delivery
from cpcer_desktop.project.inputs import Input, InputsBySide, LoadedTestSet
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.scoring.problems import SIDES, Side, side_name


class DeliveryIntake:
    """Add files to a delivery: new transcripts, a corrected round or recordings."""

    def __init__(self, parent: QWidget, services: Services, editor: PairingEditor, may_add: Callable[[], bool]) -> None:
        self._widget, self._services, self._editor, self._may_add = parent, services, editor, may_add
        self.on_new_round: Callable[[], object] = lambda: None

    def add(self, paths: Mapping[Side, Sequence[Path]]) -> None:
        """Add the transcripts found under each side's paths."""
        self._find(paths, self._add_found)

    def add_to_either_side(self, paths: Sequence[Path]) -> None:
        """Add files whose side is not given.

        Their names or their folder's contents decide, or else the user is asked.
        """

        def on_found(found: InputsBySide) -> None:
            if found["ref"] or self._new_versions(found["hyp"]):
                self._add_found(found)
            elif (
                answer := dialogs.ask(self._widget, tr("Which are these files?"), *map(side_name, SIDES))
            ) is not None:
                self._add_found({SIDES[answer]: found["hyp"]})

        roles = {path: side_from_file_name(path) for path in paths}
        if recordings := [path for path in paths if is_audio(path)]:
            use_recordings_folder(self._widget, self._services, self._editor.delivery, [recordings[0].parent])
            paths = [path for path in paths if path not in recordings]
        if {roles[path] for path in paths} - {None}:
            unmarked: Side = "hyp" if "ref" in roles.values() and "hyp" not in roles.values() else "ref"
            self.add({side: [path for path in paths if (roles[path] or unmarked) == side] for side in SIDES})
        elif paths:
            self._find({"hyp": paths}, on_found)

    def choose_corrected_delivery(self) -> None:
        """Ask for a folder of corrected files, and take them as the delivery's next round."""

        def on_found(found: InputsBySide) -> None:
            if files := self._new_versions(found["hyp"]):
                self._start_round(files, found["hyp"])
            else:
                text = tr(
                    "No file there is a new version of a file of this delivery. Files are known by their names, "
                    "and where several transcribers use the same names, by their folder’s name too."
                )
                dialogs.warn(self._widget, text)

        if paths := dialogs.choose_folder(self._widget, tr("Corrected delivery")):
            find_inputs_in_background(self._widget, self._services, {"hyp": paths}, on_found)

    def choose_recordings(self) -> None:
        choose_recordings_folder(self._widget, self._services, self._editor.delivery)

    def _find(self, paths: Mapping[Side, Sequence[Path]], on_found: Callable[[InputsBySide], object]) -> None:
        if self._may_add():
            find_inputs_in_background(self._widget, self._services, paths, on_found, self._editor.delivery)

    def _add_found(self, found: InputsBySide) -> None:
        references, hypotheses = found.get("ref", []), found.get("hyp", [])
        if not references and (files := self._new_versions(hypotheses)):
            question = tr(
                "Files with the names of files that are here already: {count:,}. Are they the corrected delivery? "
                "Verdicts then carry over, and each file shows before and after.",
                count=len(files),
            )
            if not self._ask_is_not_new_round(question, tr("Add as other files"), files, hypotheses):
                return
        elif not hypotheses and (files := self._displacing_samples(references)):
            question = tr(
                "As references, these files would take the place of samples: {count:,}. "
                "Are they the corrected delivery instead?",
                count=len(files),
            )
            if not self._ask_is_not_new_round(question, tr("Use as references"), files, references):
                return
        self._editor.edit(lambda pairing: pairing.add(references, hypotheses), len(references) + len(hypotheses))

    def _ask_is_not_new_round(
        self, question: str, otherwise: str, files: Mapping[Pair, Input], inputs: Sequence[Input]
    ) -> bool:
        """Ask whether the files are a corrected delivery, and start the new round if so.

        Return true only if the user says that they are not.
        """
        answer = dialogs.ask(self._widget, question, tr("Take as the corrected delivery"), otherwise)
        if answer == 0:
            self._start_round(files, inputs)
        return answer == 1

    def _displacing_samples(self, references: Sequence[Input]) -> dict[Pair, Input]:
        files = self._new_versions(references) if self._editor.delivery.excerpt_draw else {}
        return files if any(pair.job().has_drawn_sample for pair in files) else {}

    def _new_versions(self, inputs: Sequence[Input]) -> dict[Pair, Input]:
        """Return the inputs that are new versions of the delivery's hypotheses, keyed by their pair.

        A file that is already in the delivery counts only if it has changed on disk.
        """
        delivery = self._editor.delivery

        def find() -> dict[Pair, Input]:
            pairs_by_path = {pair.hyp.path: pair for pair in delivery.pairs}
            return delivery.match_round_files(
                item
                for item in inputs
                if item.path not in pairs_by_path or pairs_by_path[item.path].file_state("hyp") == "changed"
            )

        is_quick = len(delivery.pairs) < MANY_PAIRS
        return WaitDialog(self._widget, Message("Pairing the files…")).run_in_thread(find, is_quick) or {}

    def _start_round(self, files: Mapping[Pair, Input], inputs: Sequence[Input]) -> None:
        """Start a new round with `files`, and add the remaining `inputs` as new files of the delivery."""
        delivery = self._editor.delivery
        if not cache_sources_with_progress(self._widget, self._services.task_runner, delivery, list(files)):
            return
        taken = {item.path for item in files.values()} | {pair.hyp.path for pair in delivery.pairs}
        with delivery.history.step():
            delivery.begin_round(files)
            delivery.add_late_files(item for item in inputs if item.path not in taken)
        self.on_new_round()
        lines = [tr("Files taken as the corrected delivery: {count:,}", count=len(files))]
        lines += [tr("Your comment is still the one on the last round.")] * bool(delivery.about.comment)
        self._services.show_status("   ".join(lines))


_FOLDERS_NAMED = 8


def _engine_folders(path: Path, inputs: Sequence[Input], references: Sequence[Input]) -> list[Path]:
    """Return the subfolders of `path` if each seems to hold one engine's results.

    That is so if file names repeat across them and the references are not divided into the same folders.
    """
    parts = {item: item.path.parts[len(path.parts) :] for item in inputs}
    places = {(inner[0], item.key.rpartition("/")[2]) for item, inner in parts.items() if len(inner) > 1}
    names = sorted({folder for folder, _ in places})
    is_mirrored = any(item.name.partition("/")[0] in names for item in references if "/" in item.name)
    if is_mirrored or len({key for _, key in places}) == len(places):
        return []
    return [path / name for name in names if not any(item.path.is_relative_to(path / name) for item in references)]


class ComparisonIntake:
    """Add files to a comparison: references, engines' results, or one test set that holds them all."""

    def __init__(
        self, parent: QWidget, services: Services, comparison: Callable[[], Comparison], may_add: Callable[[], bool]
    ) -> None:
        self._widget, self._services, self._comparison = parent, services, comparison
        self._may_add = may_add
        self._test_set: LoadedTestSet | None = None

    @property
    def test_set(self) -> LoadedTestSet | None:
        """The opened test set, as long as the comparison still uses it."""
        return self._test_set if self._test_set and self._test_set.reference in self._comparison().references else None

    def add_references(self, paths: Sequence[Path]) -> None:
        self._open_test_set_or(paths, partial(self._find_references, paths))

    def add_engines(self, paths: Sequence[Path]) -> None:
        """Add each folder, or each file with several recordings, as one engine.

        A single transcript joins the engine named after its folder.
        """

        def add(path: Path, found: InputsBySide) -> None:
            comparison = self._comparison()
            if folders := _engine_folders(path, found["hyp"], comparison.references):
                question = tr(
                    "The folders in “{name}” hold files of the same names: {folders}. Is each an engine?",
                    name=path.name,
                    folders=", ".join(folder.name for folder in folders[:_FOLDERS_NAMED]),
                )
                if loose := list(dict.fromkeys(item.path.name for item in found["hyp"] if item.path.parent == path)):
                    question += "\n\n" + tr(
                        "Files beside those folders are then left out: {count:,}, such as “{name}”.",
                        count=len(loose),
                        name=loose[0],
                    )
                answer = dialogs.ask(self._widget, question, tr("Each is an engine"), tr("All are one engine"))
                if answer == 0:
                    find_in(folders)
                if answer != 1:
                    return
            # With a single reference file, each added file is a separate engine.
            is_alone = len(comparison.references) == 1 and comparison.references[0].is_given
            comparison.add_engine(
                path if path.is_dir() or len(found["hyp"]) > 1 or is_alone else path.parent, found["hyp"]
            )

        def find_in(engine_paths: Sequence[Path]) -> None:
            for path in engine_paths:
                find_inputs_in_background(self._widget, self._services, {"hyp": [path]}, partial(add, path))

        self._open_test_set_or(paths, partial(find_in, paths))

    def add_to_either_side(self, paths: Sequence[Path]) -> None:
        """Add files whose side is not given. Their names decide which are references, or else the user is asked."""

        def by_role() -> None:
            references = [path for path in paths if side_from_file_name(path) == "ref"]
            if not (references or self._comparison().references):
                names = [path.name for path in paths]
                question = tr("Which of these has the references?")
                chosen = names[0] if len(names) == 1 else dialogs.ask_choice(self._widget, question, names)
                if chosen is None:
                    return
                references = [paths[names.index(chosen)]]
            if references:
                self._find_references(references)
            if results := [path for path in paths if path not in references]:
                self.add_engines(results)

        self._open_test_set_or(paths, by_role)

    def choose_test_set(self) -> None:
        if path := dialogs.choose_table(self._widget, tr("Open a test set")):
            problem = tr("This table has no reference column (reference, ref or 정답) beside columns of results.")
            self._open_test_set_or([path], partial(dialogs.warn, self._widget, problem))

    def fill_grouping_menu(self, menu: QMenu, delivery: Callable[[], Delivery]) -> None:
        fill_grouping_menu(
            menu, self._services, self._comparison, delivery, lambda: self.test_set and self.test_set.labels
        )

    def _find_references(self, paths: Sequence[Path]) -> None:
        find_inputs_in_background(
            self._widget, self._services, {"ref": paths}, lambda found: self._comparison().add_references(found["ref"])
        )

    def _open_test_set_or(self, paths: Sequence[Path], otherwise: Callable[[], object]) -> None:
        def on_opened(table: LoadedTestSet | None) -> None:
            if table is None:
                otherwise()
                return
            self._test_set, comparison = table, self._comparison()
            with comparison.history.step():
                comparison.set_grouping(None)
                comparison.open_test_set(table.reference, table.results)

        def open_alone(path: Path, _: int = 0) -> None:
            run_task(self._widget, self._services, partial(try_open_test_set, path), on_opened)

        if not self._may_add():
            return
        if len(paths) == 1 and not paths[0].is_dir():
            open_alone(paths[0])
        else:
            route_test_set(self._widget, self._services, paths, open_alone, otherwise)
