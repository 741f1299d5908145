"""What the window lends to its tabs."""

from collections.abc import Callable
from dataclasses import dataclass

from cpcer_desktop.gui.common.preferences import PreferenceStore
from cpcer_desktop.gui.work.background import Background


@dataclass(frozen=True)
class Services:
    """`say` shows a passing message at the foot of the window."""

    preferences: PreferenceStore
    errands: Background
    say: Callable[[str], None]
