"""The dialog that edits a list option as text. It is imported on first use, to keep start-up quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from cpcer_desktop.formats import clean_text
from cpcer_desktop.formats.safe_write import write_safely
from cpcer_desktop.gui.rules.rules_binding import RulesBinding
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.banner import Banner, Problem
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, column
from cpcer_desktop.gui.widgets.captions import set_accessible_name
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.options import CODECS, DEFAULT_RULES, Option
from cpcer_desktop.scoring.notation.equivalents import format_equivalents, parse_equivalents
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.settings import parse_fillers


class _ListSyntax(NamedTuple):
    write: Callable[[Any], str]
    read: Callable[[str], Any]
    instructions: Message | None = None


LIST_KINDS = {
    "words": _ListSyntax(
        ", ".join,
        parse_fillers,
        Message("Separate them by commas, spaces or lines. Only whole words go: “음” is dropped, “음악” stays."),
    ),
    "groups": _ListSyntax(format_equivalents, parse_equivalents, Message("For example: OK, 오케이")),
    "signs": _ListSyntax(
        " ".join, lambda text: CODECS["signs"].read([[text]], {}), Message("Separate them by spaces or lines.")
    ),
    "pairs": _ListSyntax(
        lambda pairs: "\n".join(map(" → ".join, pairs)),
        lambda text: CODECS["pairs"].read([[line] for line in text.splitlines() if line.strip()], {}),
        Message("Write one pair a line, with → or = between its two entries."),
    ),
    "lines": _ListSyntax("\n".join, lambda text: tuple(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))),
}


class ListOptionDialog(dialogs.Dialog):
    """Edit a list option as text: fillers, equivalent spellings, terms or layouts."""

    def __init__(self, parent: QWidget, binding: RulesBinding, option: Option) -> None:
        # The parent is the window, because inside a card the style sheet draws an editor without its border.
        super().__init__(parent.window(), option.label, (520, 420))
        self._binding, self._option, self._syntax = binding, option, LIST_KINDS[option.kind]
        self._file: Path | None = None
        self.editor, self.banner = QPlainTextEdit(tabChangesFocus=True), Banner()
        set_accessible_name(self.editor, option.label)
        self.editor.setPlainText(self._syntax.write(option.get(binding.rules)))
        self._first_text = self.text()
        buttons = []
        if option.read_file:
            buttons += [button(Message("Open…"), self.open_file), button(Message("Save…"), self.save_file)]
        if default := option.get(DEFAULT_RULES):
            buttons.append(button(Message("Reset"), lambda: self._replace_text(default)))
        explanation = label(
            " ".join(map(str, filter(None, (option.help, self._syntax.instructions)))), "muted", wrap=True
        )
        parts = explanation, self.editor, self.banner, self.button_row(*buttons, confirm=Message("Apply"))
        self.setLayout(column(*parts, margins=DIALOG_MARGINS, spacing=10, grows=self.editor))

    def text(self) -> str:
        commit_composition()
        return clean_text(self.editor.toPlainText())

    def accept(self) -> None:
        try:
            self._binding.set(self._option, self._syntax.read(self.text()))
        except InputError as error:
            self._show_error(error)
        else:
            super().accept()

    def reject(self) -> None:
        answer: int | None = 1
        if self.text() != self._first_text:
            answer = dialogs.ask(self, tr("The list has been edited. Apply it?"), tr("Apply"), tr("Don’t apply"))
        if answer == 0:
            self.accept()
        elif answer == 1:
            super().reject()

    def open_file(self) -> None:
        if path := dialogs.choose_file(self, self.windowTitle(), f"{tr('All files')} (*)"):
            try:
                self._replace_text(self._option.parse(str(path)))
            except InputError as error:
                self._show_error(error)
            else:
                # Only a text file is offered for saving over, since saving over a table would lose its other columns.
                self._file = path if path.suffix.lower() == ".txt" else None

    def save_file(self) -> None:
        suggestion = self._file or Path(f"{self._option.label}.txt")
        if path := dialogs.choose_destination(self, self.windowTitle(), suggestion, keep_suffix=False):
            try:
                write_safely(
                    path, lambda draft: draft.write_text(self.text(), encoding="utf-8-sig"), may_replace=self._file
                )
            except InputError as error:
                self._show_error(error)

    def _replace_text(self, value: Any) -> None:
        """Replace the editor's text as an ordinary edit, so that Undo brings back what was typed."""
        self.editor.selectAll()
        self.editor.insertPlainText(self._syntax.write(value))
        self.banner.show_problems([])

    def _show_error(self, problem: object) -> None:
        self.banner.show_problems([Problem(problem, is_severe=True)])
