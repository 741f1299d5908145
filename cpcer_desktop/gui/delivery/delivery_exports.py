"""Export what goes back to the transcribers: their sheets and the corrected transcripts."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.background import report_tasks
from cpcer_desktop.gui.background.wait_dialog import WaitDialog
from cpcer_desktop.gui.delivery.file_listing import hypothesis_folders
from cpcer_desktop.gui.files.report_export import (
    agrees_to_lose,
    ask_about_comment,
    export_sheet,
    write_files,
    write_pdfs,
)
from cpcer_desktop.gui.review.all_files import AllFiles
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.corrected_files import (
    CorrectedVersion,
    corrected_files,
    format_caveat,
    lost_edits,
    save_files,
    undecided_in_all,
)
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.totals import FOLDER, Grouping, Totals
from cpcer_desktop.reports.export import group_paths


def may_replace(parent: QWidget, paths: list[Path]) -> bool:
    """Ask before overwriting any of these files, and return whether to go on."""
    if not (existing := [path for path in paths if path.exists()]):
        return True
    question = tr(
        "Files that exist already: {count:,}, such as “{name}”. Replace them?",
        count=len(existing),
        name=existing[0].name,
    )
    return dialogs.ask(parent, question, tr("Replace")) == 0


def export_sheets(parent: QWidget, services: Services, delivery: Delivery, name: str) -> None:
    """Save a transcriber's sheet for each group or, where the files are not grouped, one for them all."""
    if delivery.grouping is None and len(folders := hypothesis_folders(delivery)) > 1:
        text = Message("Make a sheet for each of the {count:,} folders, such as “{name}”?")
        question = tr(text.template, count=len(folders), name=folders[0])
        if (answer := dialogs.ask(parent, question, tr("One for each folder"), tr("One sheet for all"))) is None:
            return
        if answer == 0:
            delivery.set_grouping(Grouping(FOLDER))
    totals = delivery.totals()
    if not any(group.totals for group in totals.groups):
        export_sheet(parent, services, totals, name)
    elif chosen := ask_about_comment(parent, totals):
        _export_group_sheets(parent, services, chosen, name)


def _export_group_sheets(parent: QWidget, services: Services, totals: Totals, name: str) -> None:
    title = tr("A sheet for each group: its name is added to the file’s")
    suggestion = Path(f"{dialogs.safe_file_name(name)}.xlsx")
    path = dialogs.choose_destination(parent, title, suggestion, other_suffixes=(".html", ".pdf"))
    if path is None or not may_replace(parent, [*(paths := group_paths(totals, path)).values()]):
        return
    waiting = partial(WaitDialog, parent, Message("Saving “{name}”…", name=path.name))
    if path.suffix.lower() != ".pdf":
        write_files(parent, services, [*paths.values()], partial(report_tasks.write_group_reports, totals, path))
    elif pages := waiting().run_in_process(services.task_runner, partial(report_tasks.render_group_pages, totals)):
        write_pdfs(parent, services, {paths[group]: html for group, html in pages.items()})


def export_corrected(parent: QWidget, services: Services, delivery: Delivery, version: CorrectedVersion) -> None:
    """Ask for a folder and save one version of every transcript with the verdicts applied."""

    def write() -> bool:
        save_files(folder, files, force=True)
        return True

    def may_write() -> bool:
        caveat = format_caveat([result.job for result in totals.file_results], [version], files)
        if caveat and dialogs.ask(parent, str(caveat), tr("Save")) is None:
            return False
        contents = {folder / name: data for name, data in files.items()}
        loss = lost_edits(contents)
        return agrees_to_lose(parent, loss) if loss else may_replace(parent, list(contents))

    totals = delivery.totals()
    counting = partial(undecided_in_all, totals.file_results)
    if (undecided := WaitDialog(parent, Message("Counting…")).run_in_process(services.task_runner, counting)) is None:
        return
    if undecided:
        question = tr("Errors that are unjudged or on hold: {count:,}. They stay as they are written.", count=undecided)
        if dialogs.ask(parent, question, tr("Export anyway")) is None:
            return
    if version != "ref" and not AllFiles(parent, services, delivery).agrees_to_export(may_mask=True):
        return
    totals = delivery.totals()  # The personal data may just have been masked.
    for folder in dialogs.choose_folder(parent, tr("A folder for the corrected transcripts")):
        build_files, text = (
            partial(corrected_files, [result.job for result in totals.file_results], [version], delivery.sample),
            Message("Correcting…"),
        )
        files = WaitDialog(parent, text).run_in_process(services.task_runner, build_files)
        if files == {}:
            services.show_status(tr("There is no current result."))
        elif files and may_write() and WaitDialog(parent, text).run_in_thread(write):
            services.show_status(tr("Files saved in “{name}”: {count:,}", name=folder.name, count=len(files)))
