"""Saving a report of whatever the current tab holds."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QCoreApplication, QEventLoop
from PySide6.QtWidgets import QMenu, QWidget

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.gui.files.hand_over import AboutWorkDialog
from cpcer_desktop.gui.files.waiting import Waiting
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.state.tab import Tab
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command, add_commands, add_menu
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.extent import Extent
from cpcer_desktop.system.saving import check_destination, remove_drafts, save
from cpcer_desktop.work.totals import Totals

if TYPE_CHECKING:
    from cpcer_desktop.work.ranking import Ranking


class _Format(NamedTuple):
    text: Message
    suffix: str
    is_error_list: bool = False


_FORMATS = (
    _Format(Message("Excel workbook with the error list (XLSX)…"), ".xlsx"),
    _Format(Message("Web page (HTML)…"), ".html"),
    _Format(Message("Error list alone (CSV)…"), ".csv", is_error_list=True),
    _Format(Message("Table of scores (CSV)…"), ".csv"),
    _Format(Message("Data (JSON)…"), ".json"),
)


def agrees_to_lose(parent: QWidget, warning: Message) -> bool:
    """Ask before typed work is replaced. The Enter key keeps it."""
    return dialogs.ask(parent, str(warning), tr("Do not replace"), tr("Replace anyway")) == 1


def write_files(
    parent: QWidget, services: Services, paths: Sequence[Path], work: Callable[..., Sequence[Path]]
) -> None:
    """Write in the other process, which does not know what this one has opened. `work` must take `force`."""
    from cpcer_desktop.gui.background.errands import write_unless_verdicts_are_lost

    def clean_up() -> None:
        for path in paths:
            remove_drafts(path)

    def check() -> bool:
        for path in paths:
            check_destination(path)
        return True

    text = Message("Saving “{name}”…", name=paths[0].name)
    if not Waiting(parent, text).in_thread(check):
        return
    written = Waiting(parent, text).in_child(services.errands, partial(write_unless_verdicts_are_lost, work), clean_up)
    if isinstance(written, Message):
        if not agrees_to_lose(parent, written):
            return
        written = Waiting(parent, text).in_child(services.errands, partial(work, force=True), clean_up)
    if written:
        _say_saved(services, written)


def write_pdfs(parent: QWidget, services: Services, pages: Mapping[Path, str]) -> None:
    """In this process, which has Qt's fonts."""

    from cpcer_desktop.gui.files.pdf import pdf_of

    def write(path: Path, draft: Path) -> None:
        draft.write_bytes(pdf_of(pages[path], path.stem))

    try:
        for path in pages:
            check_destination(path)
        for path in pages:
            save(path, partial(write, path))
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    except InputError as error:
        dialogs.warn(parent, error)
    else:
        _say_saved(services, list(pages))


def _say_saved(services: Services, paths: Sequence[Path]) -> None:
    several = tr("Files saved in “{name}”: {count:,}", name=paths[0].parent.name, count=len(paths))
    services.say(several if len(paths) > 1 else tr("Saved “{name}”.", name=paths[0].name))


class Exporter:
    def __init__(self, window: QWidget, services: Services, tab: Callable[[], Tab]) -> None:
        self._window, self._services, self._tab = window, services, tab

    def commands(self) -> list[Command]:
        return [
            Command("export", Message("One page for a manager (PDF)…"), self.export_first_page),
            *self._formats(True),
        ]

    def add_without_text(self, menu: QMenu) -> None:
        add_commands(add_menu(menu, Message("Without transcript text")), self._formats(False))

    def export_first_page(self) -> None:
        from cpcer_desktop.gui.background import errands

        tab = self._tab()
        if not (self._subject() and AboutWorkDialog(self._window, tab.work, Message("Save as PDF…")).exec()):
            return
        if (subject := self._subject()) and (path := self._destination(self._name_for(subject), ".pdf")):
            waiting = Waiting(self._window, Message("Saving “{name}”…", name=path.name))
            if html := waiting.in_child(self._services.errands, partial(errands.first_page, subject)):
                write_pdfs(self._window, self._services, {path: html})

    def _formats(self, with_text: bool) -> list[Command]:
        def is_enabled(own: _Format) -> bool:
            return self._tab().lists_errors or not own.is_error_list

        return [
            Command("export", own.text, partial(self._export, own, with_text), is_enabled=partial(is_enabled, own))
            for own in _FORMATS
        ]

    def _export(self, chosen: _Format, with_text: bool) -> None:
        from cpcer_desktop.gui.background import errands

        subject = self._subject()
        if subject and (path := self._destination(self._name_for(subject, chosen.is_error_list), chosen.suffix)):
            extent = Extent(
                with_text, chosen.is_error_list or (chosen.suffix in (".xlsx", ".json") and self._tab().lists_errors)
            )
            write_files(self._window, self._services, [path], partial(errands.write_report, subject, path, extent))

    def _subject(self) -> "Totals | Ranking | None":
        self._tab().commit_input()
        if (subject := self._tab().report_subject()) is None:
            self._services.say(tr("There is no current result."))
        return subject

    def _name_for(self, subject: "Totals | Ranking", is_error_list: bool = False) -> str:
        """A pair is named after its input, which may itself be a PDF or a table."""
        name = self._tab().work_name()
        if is_error_list:
            return f"{name} {tr('Error list')}"
        return tr("{name} report", name=name) if isinstance(subject, Totals) and subject.is_of_pair else name

    def _destination(self, name: str, suffix: str) -> Path | None:
        return dialogs.choose_destination(self._window, tr("Export report"), Path(dialogs.file_name_of(name) + suffix))
