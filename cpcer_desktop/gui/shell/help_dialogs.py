"""The dialogs of the Help menu: the offline guide, the keyboard shortcuts, and the version with licences."""

import re
from collections.abc import Iterable, Mapping
from html import escape

from PySide6.QtGui import QColor, QKeySequence, QTextBlockFormat, QTextCursor, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from cpcer_desktop.formats import FORMAT_NAMES
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, column, row
from cpcer_desktop.gui.widgets.captions import Text, on_restyle, set_accessible_name
from cpcer_desktop.gui.widgets.controls import label
from cpcer_desktop.gui.widgets.dialogs import APPLICATION_NAME, Dialog
from cpcer_desktop.gui.widgets.theme import BUNDLED_FOLDER, GUI_FOLDER, colours
from cpcer_desktop.i18n import Message, current_language, tr
from cpcer_desktop.version import __version__


def help_sections(language: str) -> dict[str, str]:
    """Return the Markdown sections of the help page in a language, keyed by title."""
    page = (GUI_FOLDER / "help" / f"{language}.md").read_text(encoding="utf-8")
    page = page.replace("{formats}", ", ".join(map(str, FORMAT_NAMES.values())))
    return {section.partition("\n")[0]: f"## {section}" for section in re.split(r"^## ", page, flags=re.MULTILINE)[1:]}


class SectionedTextDialog(Dialog):
    """A dialog with a list of titles beside the text of the chosen one."""

    def __init__(self, parent: QWidget, title: Message, *heading: QWidget) -> None:
        super().__init__(parent, title, (900, 620))
        self.titles, self.page = QListWidget(), QTextBrowser(openLinks=False)
        set_accessible_name(self.titles, Message("Contents"))
        set_accessible_name(self.page, title)
        self.titles.setFixedWidth(210)
        self.page.document().setDocumentMargin(18)
        body = row(self.titles, self.page, spacing=11)
        self.setLayout(column(*heading, body, self.button_row(), margins=DIALOG_MARGINS, spacing=10, grows=body))


class HelpDialog(SectionedTextDialog):
    """The offline help, shown one section at a time."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Message("Help"))
        self._sections: dict[str, str] = {}
        self.titles.currentTextChanged.connect(self._show)
        on_restyle(self, self._load)
        self._load()

    def _load(self) -> None:
        self._sections, current = help_sections(current_language()), max(self.titles.currentRow(), 0)
        self.titles.clear()
        self.titles.addItems(list(self._sections))
        self.titles.setCurrentRow(current)

    def _show(self, title: str) -> None:
        self.page.setMarkdown(self._sections.get(title, ""))
        # Markdown takes no style sheet, so the spacing and the rules are set here.
        document = self.page.document()
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            block_format = block.blockFormat()
            block_format.setLineHeight(128, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
            if QTextCursor(block).currentTable() is None and not block_format.nonBreakableLines():
                block_format.setTopMargin(18 if block_format.headingLevel() > 2 else 4 if block.textList() else 10)
            QTextCursor(block).setBlockFormat(block_format)
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                table_format = table.format()
                table_format.setBorderBrush(QColor(colours().border))
                table_format.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                table_format.setBorder(1)
                table_format.setCellPadding(6)
                table.setFormat(table_format)


def open_help_dialog(window: QWidget) -> None:
    """Open the help, or raise it if it is already open."""
    dialog = window.findChild(HelpDialog) or HelpDialog(window)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()


class AboutDialog(SectionedTextDialog):
    """Show the version, and the licences of the libraries that the program is built from."""

    def __init__(self, parent: QWidget) -> None:
        purpose = Message("Scores speech transcripts, offline. It is built on these works, under their own licences:")
        heading = label(f"{APPLICATION_NAME} {__version__}", "title"), label(purpose, "muted", wrap=True)
        super().__init__(parent, Message("About cpcer-desktop"), *heading)
        files = {
            file.stem: file
            for file in sorted(BUNDLED_FOLDER.glob("licences/*.txt"), key=lambda file: file.name.lower())
        }
        self.titles.addItems(list(files))
        self.titles.setVisible(bool(files))
        self.titles.currentTextChanged.connect(
            lambda name: self.page.setPlainText(files[name].read_text("utf-8", "replace"))
        )
        self.page.setPlainText(tr("This copy runs from Python packages; each package carries its own licence text."))
        self.titles.setCurrentRow(0)


_COLUMN_PERCENTS = 29, 37, 34  # The middle column has the longest names.
_LINE_HEIGHT = 1.1
ShortcutLines = list[tuple[str, str]]


def shortcut_lines(commands: Iterable[Command]) -> ShortcutLines:
    """Return the name and first shortcut of each command that has one, without duplicates."""

    def key(command: Command) -> str:
        native = QKeySequence(command.keys[0]).toString(QKeySequence.SequenceFormat.NativeText)
        return (native if command.run else " ".join(command.keys)).replace("Return", "Enter")

    return list(dict.fromkeys((str(command.text).rstrip("…"), key(command)) for command in commands if command.keys))


class ShortcutsDialog(Dialog):
    """The list of keyboard shortcuts, generated from the declared commands so that it cannot go out of date."""

    def __init__(self, parent: QWidget, sections: Mapping[Text, list[Command]]) -> None:
        super().__init__(parent, Message("Keyboard shortcuts"), (1040, 640))
        self._sections = sections
        self.page = QTextBrowser()
        set_accessible_name(self.page, Message("Keyboard shortcuts"))
        self.setLayout(column(self.page, self.button_row(), margins=DIALOG_MARGINS, spacing=10, grows=self.page))
        on_restyle(self, self._show)
        self._show()

    def _show(self) -> None:
        muted, heading = colours().muted, f"color: {colours().accent}; padding-top: 6px"
        lines = []
        for title, commands in self._sections.items():
            if shortcuts := shortcut_lines(commands):
                lines.append(f'<tr><td colspan="2" style="{heading}"><b>{escape(str(title))}</b></td></tr>')
                lines += [
                    f'<tr><td>{escape(text)}</td><td align="right" style="color: {muted}; white-space: pre">'
                    f"{escape(keys)}</td></tr>"
                    for text, keys in shortcuts
                ]
        cells = []
        for number, percent in enumerate(_COLUMN_PERCENTS):
            count = -(-len(lines) // (len(_COLUMN_PERCENTS) - number))
            count -= "<b>" in lines[count - 1]  # A heading stays with its first line.
            column_lines, lines = "".join(lines[:count]), lines[count:]
            table = f'<table width="100%" cellpadding="1">{column_lines}</table>'
            cells.append(f'<td width="{percent}%" style="padding: 0 8px">{table}</td>')
        # Korean fonts differ by a quarter in their own line height.
        line_height = round(_LINE_HEIGHT * self.page.fontInfo().pixelSize())
        self.page.document().setDefaultStyleSheet(f"td {{ line-height: {line_height}px; -qt-line-height-type: fixed }}")
        self.page.setHtml(f'<table width="100%" cellpadding="0" cellspacing="0"><tr>{"".join(cells)}</tr></table>')
