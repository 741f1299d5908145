"""One page of keys, made from the declared commands so that it cannot go stale."""

from collections.abc import Iterable, Mapping
from html import escape

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QTextBrowser, QWidget

from cpcer_desktop.gui.look.captions import Text, describe, on_restyle
from cpcer_desktop.gui.look.theme import colours
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.gui.widgets.layouts import DIALOG_MARGINS, column
from cpcer_desktop.i18n import Message

_COLUMNS = 3
_LINE_HEIGHT = 1.15
Lines = list[tuple[str, str]]


def key_lines(commands: Iterable[Command]) -> Lines:
    """What each command does, and its first key. Tabs that have the same command give one line."""

    def key(command: Command) -> str:
        native = QKeySequence(command.keys[0]).toString(QKeySequence.SequenceFormat.NativeText)
        return native.replace("Return", "Enter") if command.run else " ".join(command.keys)

    return list(dict.fromkeys((str(command.text).rstrip("…"), key(command)) for command in commands if command.keys))


class KeySheet(Dialog):
    def __init__(self, parent: QWidget, sections: Mapping[Text, list[Command]]) -> None:
        super().__init__(parent, Message("Keyboard shortcuts"), (1040, 640))
        self._sections = sections
        self.page = QTextBrowser()
        describe(self.page, Message("Keyboard shortcuts"))
        self.setLayout(column(self.page, self.closing_row(), margins=DIALOG_MARGINS, spacing=10, grows=self.page))
        on_restyle(self, self._show)
        self._show()

    def _show(self) -> None:
        muted, heading = colours().muted, f"color: {colours().accent}; padding-top: 6px"
        lines = []
        for title, commands in self._sections.items():
            if own := key_lines(commands):
                lines.append(f'<tr><td colspan="2" style="{heading}"><b>{escape(str(title))}</b></td></tr>')
                lines += [
                    f'<tr><td>{escape(text)}</td><td align="right" style="color: {muted}; white-space: pre">'
                    f"{escape(keys)}</td></tr>"
                    for text, keys in own
                ]
        cells = []
        for left in range(_COLUMNS, 0, -1):
            count = -(-len(lines) // left)
            count -= "<b>" in lines[count - 1]  # A heading stays with its first line.
            own_lines, lines = "".join(lines[:count]), lines[count:]
            table = f'<table width="100%" cellpadding="1">{own_lines}</table>'
            cells.append(f'<td width="33%" style="padding: 0 8px">{table}</td>')
        # Korean fonts differ by a quarter in their own line height.
        line_height = round(_LINE_HEIGHT * self.page.fontInfo().pixelSize())
        self.page.document().setDefaultStyleSheet(f"td {{ line-height: {line_height}px; -qt-line-height-type: fixed }}")
        self.page.setHtml(f'<table width="100%" cellpadding="0" cellspacing="0"><tr>{"".join(cells)}</tr></table>')
