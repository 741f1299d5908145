"""The interface between the main window and its tabs: what a tab provides and which services it may use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.sound.recording_analyzer import RecordingAnalyzer
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.captions import Text
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.scoring.problems import Side
from cpcer_desktop.tasks.runner import TaskRunner

if TYPE_CHECKING:
    from cpcer_desktop.project.ranking import Ranking


@dataclass(frozen=True)
class Services:
    """What the main window provides to its tabs and dialogs.

    `show_status` shows a passing message at the foot of the window. `open_many` takes more than one pair to the tab for
    them. `storage_text` says whether the current project is stored, and where, and `save_project` is the “Save”
    command. `start_project` asks about what would be lost, and then shows another project. `edit_rules` opens the rules
    at an option.

    `is_save_offered` says whether the offer of a work file is open, and `decline_save` closes it. `next_pair_rules`
    returns the rules for the pair that follows the present one.
    """

    preferences: PreferenceStore
    task_runner: TaskRunner
    analyzer: RecordingAnalyzer
    show_status: Callable[[str], None]
    open_many: Callable[[Mapping[Side, Sequence[Path]]], None] = lambda paths: None
    storage_text: Callable[[], str] = lambda: ""
    save_project: Callable[[], object] = lambda: None
    edit_rules: Callable[[str], None] = lambda key: None
    start_project: Callable[[Project], bool] = lambda project: False
    is_save_offered: Callable[[], bool] = lambda: False
    decline_save: Callable[[], None] = lambda: None
    next_pair_rules: Callable[[], Rules] = Rules


class Tab(QWidget):
    """The interface that the main window uses for every tab.

    `changed` fires when any of these methods may give a new answer. The window listens to the project's own changes
    separately.
    """

    changed = Signal()

    project: Project
    lists_errors = has_work_file = True

    def commands(self) -> Sequence[Command]:
        """Return the tab's commands, which are active while it is shown. The window asks only once."""
        return ()

    def hints(self) -> Text:
        """Return the keyboard hints to show in the footer now."""
        return ""

    def shows_basic_rules(self) -> bool:
        """Return whether the top bar shows the unit, normalization and filler options."""
        return True

    def is_entering_text(self) -> bool:
        """Return whether an edit of a text without a file is now its first entry rather than a correction."""
        return False

    def is_empty(self) -> bool:
        """Return whether the tab has no input. The window then offers “Load example” instead of “Export”."""
        raise NotImplementedError

    def set_project(self, project: Project) -> None:
        """Show another project of this tab's kind. The window has already asked about unsaved changes."""
        raise NotImplementedError

    def new_project(self, rules: Rules) -> Project:
        """Return an empty project of this tab's kind."""
        return type(self.project)(rules)

    def example(self) -> Project:
        """Return a new example project, which exists only in memory."""
        raise NotImplementedError

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open files dropped on the tab outside its own drop targets. Work files and rules files never come here."""

    def project_name(self) -> str:
        """Return the name to suggest for the project's work file and reports."""
        raise NotImplementedError

    def report_subject(self) -> "Totals | Ranking | None":
        """Return the totals or ranking to report on, or `None`. Outdated pairs are scored when the report is made."""
        assert isinstance(self.project, Pair | Delivery)
        totals = self.project.totals()
        return (
            totals
            if any(file_result.is_inspected or file_result.is_pending for file_result in totals.file_results)
            else None
        )

    def result_lines(self) -> list[str]:
        """Return the current result as lines for the clipboard, or no lines while it is stale."""
        raise NotImplementedError

    def commit_input(self) -> None:
        """Put any text still being typed into the project, before it is saved, exported, undone or closed."""

    def save_texts(self) -> bool:
        """Handle “Save” for a project without a work file or verdicts.

        Return false to have a work file saved instead.
        """
        return False

    def may_discard(self) -> bool:
        """Ask about unsaved edits to input files, and return whether to go on.

        The window calls this only if it has not already asked about the project as a whole.
        """
        return True

    def pause(self, is_paused: bool) -> None:
        """Stop or resume storing background results in the project."""

    def take_focus(self) -> None:
        self.setFocus()

    def close_down(self) -> None:
        """End the tab's child processes."""
