"""Returning a delivery: a report for each group, and the corrected transcripts."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.background import errands
from cpcer_desktop.gui.delivery.overview import folders_of
from cpcer_desktop.gui.files.exporting import agrees_to_lose, write_files, write_pdfs
from cpcer_desktop.gui.files.waiting import Waiting
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.export import group_paths
from cpcer_desktop.work.corrected import Version, corrected_files, lost_edits, save_files
from cpcer_desktop.work.delivery import Delivery
from cpcer_desktop.work.groups import FOLDER, Grouping
from cpcer_desktop.work.totals import Totals

_QUOTED_LETTERS = 200


def may_replace(parent: QWidget, paths: list[Path]) -> bool:
    if not (existing := [path for path in paths if path.exists()]):
        return True
    question = tr(
        "Files that exist already: {count:,}, such as “{name}”. Replace them?",
        count=len(existing),
        name=existing[0].name,
    )
    return dialogs.ask(parent, question, tr("Replace")) == 0


def _grouped_totals(parent: QWidget, delivery: Delivery) -> Totals | None:
    if delivery.grouping is None and len(folders := folders_of(delivery)) > 1:
        text = Message("Make a report for each of the {count:,} folders, such as “{name}”?")
        if dialogs.ask(parent, tr(text.template, count=len(folders), name=folders[0]), tr("Group by folder")) is None:
            return None
        delivery.set_grouping(Grouping(FOLDER))
    totals = delivery.totals()
    if not any(group.totals for group in totals.groups):
        dialogs.warn(parent, tr("Group the files first, with “Group by” above the table."))
        return None
    return totals


def _for_everyone(parent: QWidget, totals: Totals) -> Totals | None:
    """The comment was written for a manager, perhaps about one of the transcribers."""
    if not totals.about.comment:
        return totals
    comment = wording.clipped(" ".join(totals.about.comment.split()), _QUOTED_LETTERS)
    question = tr("Should every group’s report have your comment?\n\n“{comment}”", comment=comment)
    if (answer := dialogs.ask(parent, question, tr("Leave it out"), tr("Put it in each"))) is None:
        return None
    return totals if answer else replace(totals, about=replace(totals.about, comment=""))


def export_group_reports(parent: QWidget, services: Services, delivery: Delivery, name: str) -> None:
    if not ((grouped := _grouped_totals(parent, delivery)) and (totals := _for_everyone(parent, grouped))):
        return
    title = tr("A report for each group: its name is added to the file’s")
    suggestion = Path(f"{dialogs.file_name_of(name)}.xlsx")
    path = dialogs.choose_destination(parent, title, suggestion, also=(".html", ".pdf"))
    if path is None or not may_replace(parent, [*(paths := group_paths(totals, path)).values()]):
        return
    waiting = partial(Waiting, parent, Message("Saving “{name}”…", name=path.name))
    if path.suffix.lower() != ".pdf":
        write_files(parent, services, [*paths.values()], partial(errands.write_group_reports, totals, path))
    elif pages := waiting().in_child(services.errands, partial(errands.group_pages, totals)):
        write_pdfs(parent, services, {paths[group]: html for group, html in pages.items()})


def export_corrected(parent: QWidget, services: Services, delivery: Delivery, version: Version) -> None:
    def write() -> bool:
        save_files(folder, files, force=True)
        return True

    def may_write() -> bool:
        contents = {folder / name: data for name, data in files.items()}
        loss = lost_edits(contents)
        return agrees_to_lose(parent, loss) if loss else may_replace(parent, list(contents))

    totals = delivery.totals()
    decided = totals.verdicts.total() - totals.verdicts["hold"]
    if undecided := (totals.error_count or 0) - decided:
        question = tr("Errors that are unjudged or on hold: {count:,}. They stay as they are written.", count=undecided)
        if dialogs.ask(parent, question, tr("Export anyway")) is None:
            return
    for folder in dialogs.choose_folder(parent, tr("A folder for the corrected transcripts")):
        work, text = partial(corrected_files, [own.job for own in totals.outcomes], [version]), Message("Correcting…")
        files = Waiting(parent, text).in_child(services.errands, work)
        if files == {}:
            services.say(tr("There is no current result."))
        elif files and may_write() and Waiting(parent, text).in_thread(write):
            services.say(tr("Files saved in “{name}”: {count:,}", name=folder.name, count=len(files)))
