"""The files that a command line asks for."""

import signal
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from cpcer_desktop.cli import output
from cpcer_desktop.core.measuring import Progress
from cpcer_desktop.core.problems import SIDES, InputError
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import export
from cpcer_desktop.reports.content import Report
from cpcer_desktop.reports.extent import Extent
from cpcer_desktop.work.base import Work
from cpcer_desktop.work.pair import Pair
from cpcer_desktop.work.rules_file import write_rules

if TYPE_CHECKING:
    from cpcer_desktop.work.corrected import Version
    from cpcer_desktop.work.delivery import Delivery

_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]
_WORK_FILE_SUFFIX = ".cpcer"


def check_destinations(work: Work, arguments: Namespace) -> None:
    """Before a long run, not after it."""
    for path in [*(arguments.report or ()), *(arguments.group_reports or ())]:
        export.check_destination(path)
    if arguments.group_reports and (isinstance(work, Pair) or not work.grouping):
        raise export.no_groups()
    if arguments.no_text and (arguments.save or arguments.corrected or arguments.final):
        output.warn([tr("Work files and corrected transcripts always hold the text.")])
    if arguments.save and arguments.save.suffix.lower() != _WORK_FILE_SUFFIX:
        text = Message("A work file’s name must end in .cpcer: “{name}”.", name=arguments.save.name)
        raise InputError("not_a_work_file", text)


def write_files(work: Work, report: Report, arguments: Namespace, extent: Extent) -> list[InputError]:
    """Returns why any were not written."""
    writes: list[tuple[Path, Callable[[Progress], object]]] = []
    force = bool(arguments.force)
    if arguments.save:
        writes.append((arguments.save, partial(_save_work, work, arguments.save, force)))
    if arguments.save_rules:
        writes.append((arguments.save_rules, lambda _: write_rules(work.rules, arguments.save_rules)))
    writes += [(path, partial(export.write_report, report, path, force=force)) for path in arguments.report or ()]
    # A work file's comment was written for a manager, so the groups get only one that this command gives.
    export_groups = partial(_export_groups, work, arguments.comment or "", extent, force)
    writes += [(path, partial(export_groups, path)) for path in arguments.group_reports or ()]
    if arguments.corrected:
        writes.append((arguments.corrected, partial(_save_corrected, work, arguments.corrected, SIDES, force)))
    if arguments.final:
        writes.append((arguments.final, partial(_save_corrected, work, arguments.final, ["final"], force)))
    failures = []
    for path, write in writes:
        try:
            with _ending_tidily(), output.progress_bar(tr("Writing {name}…", name=path.name)) as progress:
                write(progress)
        except InputError as error:
            failures.append(error)
    return failures


def _export_groups(work: Work, comment: str, extent: Extent, force: bool, path: Path, progress: Progress) -> None:
    totals = replace(cast("Delivery", work).totals(), about=replace(work.about, comment=comment))
    export.export_groups(totals, path, extent, progress, force=force)


def _save_work(work: Work, path: Path, force: bool, progress: Progress) -> None:
    from cpcer_desktop.work.storage.work_file import write_work

    write_work(cast("Pair | Delivery", work), path, may_drop_verdicts=force)


def _save_corrected(work: Work, folder: Path, versions: "Sequence[Version]", force: bool, progress: Progress) -> None:
    from cpcer_desktop.work.corrected import corrected_files, save_files

    jobs = [pair.job() for pair in work.pairs if pair.counted.summary]
    save_files(folder, corrected_files(jobs, versions), force=force)


@contextmanager
def _ending_tidily() -> Iterator[None]:
    """A signal that ends the program first removes the half-written file, which holds transcript text."""

    def end(number: int, frame: object) -> None:
        for own in usual:
            signal.signal(own, signal.SIG_IGN)  # a second one must not cut the removal short
        raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    heeded = [own for own in _ENDING_SIGNALS if is_main and signal.getsignal(own) != signal.SIG_IGN]
    usual = {own: signal.getsignal(own) for own in heeded}
    try:
        for own in heeded:
            signal.signal(own, end)
        yield
    finally:
        for own, handler in usual.items():
            signal.signal(own, handler)
