"""The row of recent work files below an empty tab."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.preferences import RECENT_FILE_COUNT, PreferenceStore
from cpcer_desktop.gui.widgets.actions import add_action, escape_mnemonics
from cpcer_desktop.gui.widgets.box_layouts import row
from cpcer_desktop.gui.widgets.captions import plain_tooltip
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports.wording import printable

_WIDEST_NAME = 135


class RecentFilesRow(QWidget):
    """A link to each recent work file. No file is looked at until it is chosen, since its drive may be slow."""

    def __init__(self, preferences: PreferenceStore, open_file: Callable[[Path], object]) -> None:
        super().__init__()
        self._preferences, self._open_file = preferences, open_file
        self._paths: list[Path] = []
        self.links = [button("", partial(self._open, number), "link") for number in range(RECENT_FILE_COUNT)]
        for number, link in enumerate(self.links):
            link.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            add_action(link, Message("Remove from the list"), partial(self._remove, number))
        self.setLayout(
            row(label(Message("Recent work"), "caption"), *self.links, None, margins=(0, 6, 0, 0), spacing=10)
        )

    def show_files(self, is_wanted: bool) -> None:
        """Show the row if it is wanted and there are any files."""
        self._paths = [Path(path) for path in self._preferences.value.recent_files] if is_wanted else []
        self.setVisible(bool(self._paths))
        for number, link in enumerate(self.links):
            link.setVisible(number < len(self._paths))
        for link, path in zip(self.links, self._paths, strict=False):
            name = link.fontMetrics().elidedText(printable(path.stem), Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
            link.setText(escape_mnemonics(name))
            link.setAccessibleName(printable(path.name))
            link.setToolTip(plain_tooltip(printable(str(path))))

    def _open(self, number: int) -> None:
        self._open_file(self._paths[number])

    def _remove(self, number: int) -> None:
        listed = self._preferences.value.recent_files
        self._preferences.change(recent_files=tuple(path for path in listed if Path(path) != self._paths[number]))
        self.show_files(True)
