"""Editing an option that is a list: fillers, equivalent spellings, terms or layouts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from cpcer_desktop.core.notation import format_equivalents, parse_equivalents
from cpcer_desktop.core.problems import InputError
from cpcer_desktop.core.settings import parse_fillers
from cpcer_desktop.formats import clean_text
from cpcer_desktop.gui.look.captions import describe
from cpcer_desktop.gui.rules.link import RulesLink
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.banner import Banner, Problem
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.gui.widgets.layouts import DIALOG_MARGINS, column
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.system.saving import save
from cpcer_desktop.work.options import DEFAULT_RULES, Option


class _Typing(NamedTuple):
    write: Callable[[Any], str]
    read: Callable[[str], Any]
    how: Message | None = None


LIST_KINDS = {
    "words": _Typing(
        ", ".join,
        parse_fillers,
        Message("Separate them by commas, spaces or lines. Only whole words go: “음” is dropped, “음악” stays."),
    ),
    "groups": _Typing(format_equivalents, parse_equivalents, Message("For example: OK, 오케이")),
    "lines": _Typing("\n".join, lambda text: tuple(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))),
}


class ListDialog(dialogs.Dialog):
    def __init__(self, parent: QWidget, link: RulesLink, option: Option) -> None:
        # Not the control's child: inside a card, the style sheet draws an editor without its box.
        super().__init__(parent.window(), option.label, (520, 420))
        self._link, self._option, self._typing = link, option, LIST_KINDS[option.kind]
        self._file: Path | None = None
        self.editor, self.banner = QPlainTextEdit(tabChangesFocus=True), Banner()
        describe(self.editor, option.label)
        self.editor.setPlainText(self._typing.write(option.get(link.rules)))
        self._first_text = self.text()
        buttons = []
        if option.read_file:
            buttons += [button(Message("Open…"), self.open_file), button(Message("Save…"), self.save_file)]
        if default := option.get(DEFAULT_RULES):
            buttons.append(button(Message("Reset"), lambda: self._retype(default)))
        explanation = label(" ".join(map(str, filter(None, (option.help, self._typing.how)))), "muted", wrap=True)
        parts = explanation, self.editor, self.banner, self.closing_row(*buttons, confirm=Message("Apply"))
        self.setLayout(column(*parts, margins=DIALOG_MARGINS, spacing=10, grows=self.editor))

    def text(self) -> str:
        commit_composition()
        return clean_text(self.editor.toPlainText())

    def accept(self) -> None:
        try:
            self._link.set(self._option, self._typing.read(self.text()))
        except InputError as error:
            self._complain(error)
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
                self._retype(self._option.parse(str(path)))
            except InputError as error:
                self._complain(error)
            else:
                # Plain text would take a table's other columns with it.
                self._file = path if path.suffix.lower() == ".txt" else None

    def save_file(self) -> None:
        suggestion = self._file or Path(f"{self._option.label}.txt")
        if path := dialogs.choose_destination(self, self.windowTitle(), suggestion, keep_suffix=False):
            try:
                save(path, lambda draft: draft.write_text(self.text(), encoding="utf-8-sig"), own=self._file)
            except InputError as error:
                self._complain(error)

    def _retype(self, value: Any) -> None:
        """As an edit, so that Undo brings back what was typed."""
        self.editor.selectAll()
        self.editor.insertPlainText(self._typing.write(value))
        self.banner.show_problems([])

    def _complain(self, problem: object) -> None:
        self.banner.show_problems([Problem(problem, is_severe=True)])
