"""What the window lends to its tabs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cpcer_desktop.core.problems import Side
from cpcer_desktop.gui.background.calls import Background
from cpcer_desktop.gui.state.preferences import PreferenceStore
from cpcer_desktop.work.base import Work
from cpcer_desktop.work.rules import Rules


@dataclass(frozen=True)
class Services:
    """`say` shows a passing message at the foot of the window.

    `open_many` takes more than one pair to the tab for it, and `open_paths` treats files as if they were dropped on
    the window. `storage_text` says whether the current work is stored, and where; `save_work` is the “Save” command.
    `start_work` asks about what would be lost, and then shows other work. `edit_rules` opens the rules at an option.

    `is_save_offered` says whether the offer of a work file is open, and `decline_save` closes it. `next_pair_rules`
    returns the rules for the pair that follows the present one.
    """

    preferences: PreferenceStore
    errands: Background
    say: Callable[[str], None]
    open_many: Callable[[Mapping[Side, Sequence[Path]]], None] = lambda paths: None
    storage_text: Callable[[], str] = lambda: ""
    save_work: Callable[[], object] = lambda: None
    open_paths: Callable[[Sequence[Path]], None] = lambda paths: None
    edit_rules: Callable[[str], None] = lambda key: None
    start_work: Callable[[Work], bool] = lambda work: False
    is_save_offered: Callable[[], bool] = lambda: False
    decline_save: Callable[[], None] = lambda: None
    next_pair_rules: Callable[[], Rules] = Rules
