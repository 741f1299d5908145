"""What the window asks of a tab. It never asks which tab it is."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.look.captions import Text
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.work.rules import Rules
from cpcer_desktop.work.totals import Totals

if TYPE_CHECKING:
    from cpcer_desktop.work.ranking import Ranking


class Tab(QWidget):
    """`changed` says that an answer below may differ now. The window hears the work's own changes by itself."""

    changed = Signal()

    work: Any = None
    lists_errors = has_work_file = True

    def commands(self) -> Sequence[Command]:
        """Asked once. They are in the menus, and their keys work, while this tab is shown."""
        return ()

    def hints(self) -> Text:
        """The keys worth knowing now, for the foot of the window."""
        return ""

    def shows_basic_rules(self) -> bool:
        """Whether unit, normalization and fillers stand in the top bar, beside the button for all the rules."""
        return True

    def is_entering_text(self) -> bool:
        """Return whether an edit of a text without a file is now its first entry rather than a correction."""
        return False

    def is_empty(self) -> bool:
        """An empty tab offers its example; any other, its exports."""
        raise NotImplementedError

    def set_work(self, work: Any) -> None:
        """Show this work instead. The window has already asked about unsaved changes."""
        raise NotImplementedError

    def blank_work(self, rules: Rules) -> Any:
        return type(self.work)(rules)

    def example(self) -> Any:
        """A new piece of work that lives in memory alone."""
        raise NotImplementedError

    def take_paths(self, paths: Sequence[Path]) -> None:
        """Files dropped on the tab outside any of its own targets. Work files and rules files never come here."""

    def work_name(self) -> str:
        """What its files are called at first."""
        return str(self.work.name)

    def report_subject(self) -> "Totals | Ranking | None":
        """What is not current in it is scored as the report is made."""
        totals: Totals = self.work.totals()
        return totals if any(outcome.summary or outcome.is_pending for outcome in totals.outcomes) else None

    def result_lines(self) -> list[str]:
        """The current result as text for the clipboard; nothing while it is stale."""
        raise NotImplementedError

    def commit_input(self) -> None:
        """Put whatever is being typed into the work, before it is saved, exported, undone or closed."""

    def save_texts(self) -> bool:
        """“Save”, for work that has no work file and no verdicts. False leaves it to be saved as a work file."""
        return False

    def may_discard(self) -> bool:
        """Asks about edits that belong in other files. Called only if the window has not asked about the work."""
        return True

    def pause(self, is_paused: bool) -> None:
        """While paused, no background result goes into the work."""

    def take_focus(self) -> None:
        self.setFocus()

    def close_down(self) -> None:
        """End its child processes."""
