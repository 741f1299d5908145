"""Let the user add files and folders, and look for transcripts, test sets and recordings in them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path, PurePath, PureWindowsPath
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import add_action
from cpcer_desktop.gui.widgets.box_layouts import row
from cpcer_desktop.gui.widgets.captions import Text, set_accessible_name
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, label
from cpcer_desktop.gui.widgets.dialogs import DropCard
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.file_names import is_relative_path, name_and_role
from cpcer_desktop.reports.wording import printable, problem_text
from cpcer_desktop.scoring.problems import Side
from cpcer_desktop.tasks.runner import BackgroundTask

if TYPE_CHECKING:
    from cpcer_desktop.project.inputs import Input, InputsBySide

ENCODING_ERROR_CODES = ("not_text", "wrong_encoding")


_MAX_INPUTS_EXAMINED = 500


class SourceCard(DropCard):
    """The card where one side's files are dropped or chosen. `dropped` fires in both cases."""

    cleared = Signal()

    def __init__(self, title: Text) -> None:
        super().__init__()
        self.summary = ElidedLabel("small")
        self.add_folder = button(Message("Add folder…"), lambda: self._add(dialogs.choose_folder(self, str(title))))
        more, self.menu = button("⋯", role="bare"), QMenu(self)
        set_accessible_name(more, Message("{side}: more", side=title))
        more.setMenu(self.menu)
        self.add_files = button(Message("Add files…"), lambda: self._add(dialogs.choose_files(self, str(title))))
        self.clear = add_action(self.menu, Message("Clear"), self.cleared.emit)
        self.title = label(title, "heading")
        parts = self.title, 4, self.summary, self.add_files, self.add_folder, more
        self.setLayout(row(*parts, margins=(13, 3, 5, 3), grows=self.summary))

    def show_inputs(self, inputs: "Sequence[Input]", summary: str = "") -> None:
        """Show `summary`, or else the number of inputs and their folders."""
        examined = inputs[:: len(inputs) // _MAX_INPUTS_EXAMINED + 1]
        folders = ", ".join(list(dict.fromkeys(item.path.parent.name for item in examined))[:10])
        is_filled, summary = (
            bool(summary),
            summary or tr("{count:,} from {folders}", count=len(inputs), folders=folders),
        )
        self.summary.setText(printable(summary) if inputs or is_filled else tr("Drop files or folders here"))
        self.clear.setEnabled(bool(inputs) or is_filled)

    def _add(self, paths: list[Path]) -> None:
        if paths:
            self.dropped.emit(paths)


def side_from_file_name(path: Path) -> Side | None:
    """Return the side that a file's name indicates, as in `S01.ref.txt`, or `None`."""
    return name_and_role(PurePath(path.name))[1] if path.name else None


def names_both_sides(paths: Sequence[Path]) -> bool:
    """Return whether the names mark some of these files as references and others as hypotheses."""
    return {"ref", "hyp"} <= set(map(side_from_file_name, paths))


def find_inputs_in_background(
    parent: QWidget,
    services: Services,
    paths: Mapping[Side, Sequence[Path]],
    on_found: "Callable[[InputsBySide], object]",
    project: Project | None = None,
) -> None:
    """Find the transcripts under these paths and pass them to `on_found`, or tell the user that there are none.

    A folder that holds only recordings becomes the `project`'s folder of recordings.
    """
    from cpcer_desktop.project.inputs import find_inputs

    def deliver(found: "InputsBySide") -> None:
        nothing = tr("No transcripts were found there.")
        if any(found.values()):
            on_found(found)
        elif project:
            use_recordings_folder(parent, services, project, [*chain(*paths.values())], nothing)
        else:
            services.show_status(nothing)

    run_task(parent, services, partial(find_inputs, paths), deliver)


def route_test_set(
    parent: QWidget,
    services: Services,
    paths: Sequence[Path],
    on_test_set: Callable[[Path, int], object],
    otherwise: Callable[[], object],
) -> None:
    """Call `on_test_set` if the paths include a test set, and `otherwise` if they do not.

    A test set holds both sides, so it is opened alone. `on_test_set` receives its path and its number of result
    columns.
    """
    from cpcer_desktop.project.background_files import separate_test_sets

    def on_result(found: tuple[dict[Path, int], list[Path]]) -> None:
        tables, others = found
        if not tables:
            otherwise()
        elif path := _choose_test_set(parent, list(tables), len(others)):
            on_test_set(path, tables[path])

    run_task(parent, services, partial(separate_test_sets, paths), on_result)


def _choose_test_set(parent: QWidget, tables: Sequence[Path], others: int) -> Path | None:
    if len(tables) > 1:
        question = tr("Each of these tables holds a reference and results, and is opened alone. Which one?")
        names = [path.name for path in tables]
        chosen = dialogs.ask_choice(parent, question, names)
        return tables[names.index(chosen)] if chosen else None
    question = tr(
        "“{name}” holds a reference and results, and is opened alone. Other files are left out: {count:,}.",
        name=tables[0].name,
        count=others,
    )
    return tables[0] if not others or dialogs.ask(parent, question, tr("Open")) == 0 else None


def use_recordings_folder(
    parent: QWidget, services: Services, project: Project, paths: Sequence[Path], otherwise: str = ""
) -> None:
    """Make the first of these folders that holds recordings the project's folder of recordings.

    If none does, show the message `otherwise`.
    """
    from cpcer_desktop.project.background_files import first_folder_with_recordings

    def on_result(found: tuple[Path, int] | None) -> None:
        if found is None:
            services.show_status(otherwise or tr("No recordings were found there."))
            return
        folder, count = found
        project.set_recordings_folder(folder)
        services.show_status(
            tr("Recordings found in “{name}”: {count:,}. They are matched by name.", name=folder.name, count=count)
        )

    run_task(parent, services, partial(first_folder_with_recordings, paths), on_result)


def choose_recordings_folder(parent: QWidget, services: Services, project: Project) -> bool:
    """Ask for the project's folder of recordings, and return whether one was chosen."""
    if paths := dialogs.choose_folder(parent, tr("Folder of recordings")):
        use_recordings_folder(parent, services, project, paths)
    return bool(paths)


class ClipPathConsent:
    """Ask before using a remote path from a table, because merely checking a network path opens a connection."""

    def __init__(self, parent: QWidget) -> None:
        self._parent = parent
        self._answers: dict[tuple[Project, str], bool] = {}

    def may_open(self, clip_path: str, project: Project) -> bool:
        anchor = PureWindowsPath(clip_path).anchor
        if is_relative_path(clip_path) or not (anchor.startswith("\\\\") or project.shared.is_stored):
            return True
        if (project, anchor) not in self._answers:
            question = tr("The table names recordings elsewhere, such as “{path}”. Open them?", path=clip_path)
            self._answers[project, anchor] = False  # The same place may be wanted again while the question is open.
            self._answers[project, anchor] = dialogs.ask(self._parent, question, tr("Open")) == 0
        return self._answers[project, anchor]


def run_task(
    parent: QWidget, services: Services, function: Callable[[], Any], on_result: Callable[[Any], object]
) -> None:
    """Run a background task that no later task replaces, and show any error in a message box."""
    task = BackgroundTask(function, on_result, lambda error: dialogs.warn(parent, problem_text(error)))
    services.task_runner.submit(task, task)
