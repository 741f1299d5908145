"""Export reports of the current tab, and import the verdicts that come back in an error list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QBuffer, QCoreApplication, QEventLoop, QMarginsF, QSizeF
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from cpcer_desktop.formats.safe_write import check_destination, remove_drafts, write_safely
from cpcer_desktop.gui.background.wait_dialog import WaitDialog
from cpcer_desktop.gui.files.input_files import run_task
from cpcer_desktop.gui.tab import Services, Tab
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, column
from cpcer_desktop.gui.widgets.captions import set_accessible_name
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import label, line_edit
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports.content import GENERATOR, ReportOptions
from cpcer_desktop.reports.wording import problem_text, truncate
from cpcer_desktop.scoring.problems import InputError

if TYPE_CHECKING:
    from cpcer_desktop.project.ranking import Ranking

_DOTS_PER_INCH, _MARGIN_MM = 96, 14
_MAX_QUOTED_CHARS = 200
_PDF_SCALES = [percent / 100 for percent in range(100, 69, -5)]


def html_to_pdf(html: str, title: str) -> bytes:
    """Render HTML as an A4 PDF, scaled down to fit one page. If that would be unreadable, it takes more pages."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator(GENERATOR)
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    document = QTextDocument(documentMargin=0, defaultFont=_searchable_font(), useDesignMetrics=True)
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(html)
    for scale in _PDF_SCALES:
        document.setPageSize(QSizeF(writer.width(), writer.height()) / scale)
        if document.pageCount() == 1:
            break
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette = QPalette(QColor("white"))  # Paper is white in the dark theme too.
    with QPainter(writer) as painter:
        painter.scale(scale, scale)
        for page in range(document.pageCount()):
            if page:
                writer.newPage()
                painter.translate(0, -document.pageSize().height())
            document.documentLayout().draw(painter, context)
    return bytes(buffer.data().data())


def _searchable_font() -> QFont:
    """Return the window's font without glyph substitutions, so that the PDF's text can be searched and copied.

    Qt maps a glyph back to its character through the font's character map. Substituted glyphs, such as the digits that
    Noto Sans CJK uses beside Latin letters, are not in that map.
    """
    font = QApplication.font()
    for feature in ("locl", "liga", "clig", "calt"):
        font.setFeature(QFont.Tag(feature), 0)
    return font


class ReportMetadataDialog(dialogs.Dialog):
    """Edit the reviewer's name and comment. Each keystroke is stored at once, so closing never loses anything."""

    def __init__(self, parent: QWidget, project: Project, confirm: Message | None = None) -> None:
        super().__init__(parent, Message("Reviewer and comment"), (500, 320))
        self.reviewer = line_edit(Message("Reviewer"), lambda text: project.set_metadata(reviewer=text.strip()))
        self.reviewer.setPlaceholderText("")
        self.reviewer.setText(project.about.reviewer)
        self.comment = QPlainTextEdit(project.about.comment, tabChangesFocus=True)
        caption = Message("Reviewer’s comment")
        set_accessible_name(self.comment, caption)
        self.comment.textChanged.connect(lambda: project.set_metadata(comment=self.comment.toPlainText().strip()))
        parts = label(Message("Reviewer"), "muted"), self.reviewer, 4, label(caption, "muted"), self.comment
        closing = self.button_row(label(Message("Both stand on the report’s first page."), "small"), confirm=confirm)
        self.setLayout(column(*parts, 4, closing, margins=DIALOG_MARGINS, spacing=6, grows=self.comment))

    def done(self, result: int) -> None:
        commit_composition()
        super().done(result)


def import_verdicts_from_table(parent: QWidget, services: Services, project: Project) -> None:
    """Ask for a filled-in error list, apply its verdicts, and report the rows that match nothing."""
    from cpcer_desktop.project.verdict_table import VerdictRow, apply_verdicts, read_verdicts

    def count_unmatched() -> int:
        return sum(progress.unmatched for pair in project.pairs if pair.decisions and (progress := pair.progress))

    def on_rows(rows: Sequence[VerdictRow]) -> None:
        before = count_unmatched()
        try:
            unused = apply_verdicts(project, rows)
        except InputError as error:
            dialogs.warn(parent, problem_text(error))
            return
        unmatched = max(count_unmatched() - before, 0)
        used = len(rows) - sum(map(len, unused)) - unmatched
        lines = [tr("Verdicts and notes read: {count:,}", count=used)]
        lines += [notice.message for notice in unused._replace(strays=[]).notices]
        if unknown_file_rows := unused.strays:
            text = Message("Rows about files that are not here: {count:,}, the first at row {line} (“{name}”).")
            lines.append(
                tr(
                    text.template,
                    count=len(unknown_file_rows),
                    line=unknown_file_rows[0].line,
                    name=unknown_file_rows[0].name,
                )
            )
        if unmatched:
            lines.append(tr("Verdicts that match no error, and are kept aside: {count:,}", count=unmatched))
        if len(lines) > 1 or not rows:
            dialogs.warn(parent, "\n".join(lines))
        services.show_status(lines[0])

    if path := dialogs.choose_table(parent, tr("Read verdicts from a table")):
        run_task(parent, services, partial(read_verdicts, path), on_rows)


class _ExportFormat(NamedTuple):
    text: Message
    suffix: str
    is_error_list: bool = False


_EXPORT_FORMATS = (
    _ExportFormat(Message("Excel workbook with the error list (XLSX)…"), ".xlsx"),
    _ExportFormat(Message("Web page (HTML)…"), ".html"),
    _ExportFormat(Message("Error list alone (CSV)…"), ".csv", is_error_list=True),
    _ExportFormat(Message("Table of scores (CSV)…"), ".csv"),
    _ExportFormat(Message("Data (JSON)…"), ".json"),
)


def agrees_to_lose(parent: QWidget, warning: Message) -> bool:
    """Ask before typed work is replaced. The Enter key keeps it."""
    return dialogs.ask(parent, str(warning), tr("Do not replace"), tr("Replace anyway")) == 1


def write_files(
    parent: QWidget, services: Services, paths: Sequence[Path], write: Callable[..., Sequence[Path]]
) -> None:
    """Write in the other process, which does not know what this one has opened. `work` must take `force`."""
    from cpcer_desktop.gui.background.report_tasks import write_unless_verdicts_are_lost

    def clean_up() -> None:
        for path in paths:
            remove_drafts(path)

    def check() -> bool:
        for path in paths:
            check_destination(path)
        return True

    text = Message("Saving “{name}”…", name=paths[0].name)
    if not WaitDialog(parent, text).run_in_thread(check):
        return
    written = WaitDialog(parent, text).run_in_process(
        services.task_runner, partial(write_unless_verdicts_are_lost, write), clean_up
    )
    if isinstance(written, Message):
        if not agrees_to_lose(parent, written):
            return
        written = WaitDialog(parent, text).run_in_process(services.task_runner, partial(write, force=True), clean_up)
    if written:
        _announce_saved(services, written)


def write_pdfs(parent: QWidget, services: Services, pages: Mapping[Path, str]) -> None:
    """Write each HTML page as a PDF. This runs in the window's process, because it needs Qt's fonts."""

    def write(path: Path, draft: Path) -> None:
        draft.write_bytes(html_to_pdf(pages[path], path.stem))

    try:
        for path in pages:
            check_destination(path)
        for path in pages:
            write_safely(path, partial(write, path))
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    except InputError as error:
        dialogs.warn(parent, error)
    else:
        _announce_saved(services, list(pages))


def ask_about_comment(parent: QWidget, totals: Totals) -> Totals | None:
    """Ask whether transcribers should get the comment, which may have been written for the manager."""
    if not totals.about.comment:
        return totals
    comment = truncate(" ".join(totals.about.comment.split()), _MAX_QUOTED_CHARS)
    question = tr("Should each transcriber’s sheet have your comment?\n\n“{comment}”", comment=comment)
    if (answer := dialogs.ask(parent, question, tr("Leave it out"), tr("Put it in each"))) is None:
        return None
    return totals if answer else replace(totals, about=replace(totals.about, comment=""))


def export_sheet(parent: QWidget, services: Services, totals: Totals, name: str) -> None:
    """Ask for a file name, and save one transcriber's sheet for all the files."""
    from cpcer_desktop.gui.background import report_tasks

    if not any(outcome.is_inspected or outcome.is_pending for outcome in totals.file_results):
        services.show_status(tr("There is no current result."))
    elif chosen := ask_about_comment(parent, totals):
        suggestion = Path(dialogs.safe_file_name(f"{name} {tr('Things to correct')}") + ".xlsx")
        title = tr("Save the transcriber’s sheet")
        if path := dialogs.choose_destination(parent, title, suggestion, other_suffixes=(".html", ".csv")):
            write_files(parent, services, [path], partial(report_tasks.write_sheet, chosen, path))


def _announce_saved(services: Services, paths: Sequence[Path]) -> None:
    several = tr("Files saved in “{name}”: {count:,}", name=paths[0].parent.name, count=len(paths))
    services.show_status(several if len(paths) > 1 else tr("Saved “{name}”.", name=paths[0].name))


class ReportExporter:
    """The Export menu's commands for whatever the current tab holds."""

    def __init__(self, window: QWidget, services: Services, tab: Callable[[], Tab]) -> None:
        self._window, self._services, self._tab = window, services, tab

    def commands(self) -> list[Command]:
        return [
            Command("export", Message("One page for a manager (PDF)…"), self.export_first_page),
            *self._format_commands(),
            Command("more_exports", Message("Report with figures only, no spoken words…"), self._export_without_text),
        ]

    def export_first_page(self) -> None:
        """Ask for the reviewer and comment, then save the one-page PDF report."""
        from cpcer_desktop.gui.background import report_tasks

        tab = self._tab()
        if not (self._subject() and ReportMetadataDialog(self._window, tab.project, Message("Save as PDF…")).exec()):
            return
        if (subject := self._subject()) and (path := self._destination(self._name_for(subject), ".pdf")):
            waiting = WaitDialog(self._window, Message("Saving “{name}”…", name=path.name))
            if html := waiting.run_in_process(
                self._services.task_runner, partial(report_tasks.render_first_page, subject)
            ):
                write_pdfs(self._window, self._services, {path: html})

    def _format_commands(self) -> list[Command]:
        def is_listed(export_format: _ExportFormat) -> bool:
            return self._tab().lists_errors or not export_format.is_error_list

        return [
            Command(
                "more_exports",
                export_format.text,
                partial(self._export, export_format),
                is_listed=partial(is_listed, export_format),
            )
            for export_format in _EXPORT_FORMATS
        ]

    def _export(self, chosen: _ExportFormat) -> None:
        subject = self._subject()
        if subject and (path := self._destination(self._name_for(subject, chosen.is_error_list), chosen.suffix)):
            self._write(subject, path, with_text=True, is_error_list=chosen.is_error_list)

    def _export_without_text(self) -> None:
        subject = self._subject()
        if subject and (path := self._destination(self._name_for(subject), ".xlsx", ".html", ".csv", ".json")):
            self._write(subject, path, with_text=False)

    def _write(self, subject: "Totals | Ranking", path: Path, with_text: bool, is_error_list: bool = False) -> None:
        from cpcer_desktop.gui.background import report_tasks

        lists_errors = path.suffix.lower() in (".xlsx", ".json") and self._tab().lists_errors
        options = ReportOptions(with_text, is_error_list or lists_errors)
        write_files(self._window, self._services, [path], partial(report_tasks.write_report, subject, path, options))

    def _subject(self) -> "Totals | Ranking | None":
        self._tab().commit_input()
        if (subject := self._tab().report_subject()) is None:
            self._services.show_status(tr("There is no current result."))
        return subject

    def _name_for(self, subject: "Totals | Ranking", is_error_list: bool = False) -> str:
        """Return the file name to suggest.

        A pair's gets the word “report”, since its input may be a PDF or table too.
        """
        name = self._tab().project_name()
        if is_error_list:
            return f"{name} {tr('Error list')}"
        return tr("{name} report", name=name) if isinstance(subject, Totals) and subject.is_of_pair else name

    def _destination(self, name: str, suffix: str, *other_suffixes: str) -> Path | None:
        return dialogs.choose_destination(
            self._window,
            tr("Export report"),
            Path(dialogs.safe_file_name(name) + suffix),
            other_suffixes=other_suffixes,
        )
