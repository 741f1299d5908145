"""The command `check`, which lists the findings of transcripts that have no reference."""

import os
from argparse import Namespace
from pathlib import Path

from cpcer_desktop.cli import output
from cpcer_desktop.cli.align_command import model_from_arguments
from cpcer_desktop.cli.flags import read_options_from_arguments, rules_from_arguments
from cpcer_desktop.cli.pair_commands import add_project_notice, apply_metadata_and_verdicts
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.batch_scoring import score_project
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.inputs import find_inputs
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.recordings import analyze_project, attach_recordings, find_recordings
from cpcer_desktop.project.totals import Totals, grouping_by
from cpcer_desktop.reports import check_report, statements, wording
from cpcer_desktop.reports.content import Report
from cpcer_desktop.reports.report import delivery_report
from cpcer_desktop.scoring.problems import SIDES, InputError, Notice


def run_check(arguments: Namespace) -> int:
    """Check the file or folder that the command line names, and return the exit status."""
    delivery = Delivery(rules_from_arguments(arguments))
    if arguments.group_by:
        delivery.set_grouping(grouping_by(arguments.group_by, arguments.labels))
    options = read_options_from_arguments(arguments, "hyp")
    inputs = find_inputs({"hyp": [arguments.hypothesis]}, dict.fromkeys(SIDES, options))
    if not inputs["hyp"]:
        raise InputError(
            "nothing_checked", Message("There is no transcript in “{path}”.", path=str(arguments.hypothesis))
        )
    delivery.add({"hyp": inputs["hyp"]})
    if references := inputs["ref"]:
        text = Message(
            "Files that are named as references, such as “{name}”, were not checked: {count:,}",
            name=references[0].path.name,
            count=len(references),
        )
        add_project_notice(delivery, Notice("references_skipped", text))
    output.check_destinations(delivery, arguments)
    _listen_to_recordings(delivery, arguments)
    apply_metadata_and_verdicts(delivery, arguments)
    return check_and_report(delivery, arguments)


def _listen_to_recordings(delivery: Delivery, arguments: Namespace) -> None:
    """Find each transcript's recording and analyze it, with the model if there is one."""
    model, model_notices = model_from_arguments(arguments)
    attach_recordings_from_arguments(delivery, arguments)
    has_recording = [pair.listening.recording is not None for pair in delivery.pairs if not pair.hyp.is_blank]
    if not all(has_recording) and (arguments.recordings or any(has_recording)):
        text = Message(
            "Files whose recording was not found, so that only their text was checked: {count:,}",
            count=has_recording.count(False),
        )
        add_project_notice(delivery, Notice("no_recording", text))
    if any(has_recording):
        for notice in model_notices:
            add_project_notice(delivery, notice)
        with output.progress_bar(tr("Listening…")) as progress:
            analyze_project(delivery, model, progress)


def recordings_folder(given: Path) -> Path:
    """Return the absolute path of the folder that `--recordings` names, which must exist."""
    if not (folder := Path(os.path.normpath(given.absolute()))).is_dir():
        raise InputError("not_found", Message("There is no folder “{path}”.", path=str(given)))
    return folder


def attach_recordings_from_arguments(delivery: Delivery, arguments: Namespace) -> None:
    """Give a delivery its recordings. If it is a folder, every recording that is found should have a transcript."""
    folder = recordings_folder(arguments.recordings) if arguments.recordings else None
    delivery.set_recordings_folder(folder)
    delivery.set_pcm_rate(arguments.pcm_rate)
    transcripts = Path(os.path.normpath(arguments.hypothesis.absolute()))
    expected = [transcripts, *filter(None, [folder])] if transcripts.is_dir() else []
    pairs = delivery.pairs
    attach_recordings(delivery, pairs, find_recordings([pair.job() for pair in pairs], folder, expected))


def check_and_report(project: Pair | Delivery, arguments: Namespace) -> int:
    """Check a project's files, write and print their findings, and return the exit status."""
    arguments.list_errors = True  # The findings are what a check is for, so a CSV report holds them too.
    output.check_destinations(project, arguments)
    output.cache_sources_for_saving(project, arguments)
    with output.progress_bar(tr("Checking…")) as progress:
        score_project(project, progress=progress)
    totals = project.totals()
    if not totals.inspected:
        name, error = next((result.job.name, result.error) for result in totals.file_results if result.error)
        cause = output.text_with_flag_hint(error, totals.about)
        raise InputError(
            "nothing_checked", Message("Nothing could be checked. {name}: {cause}", name=name, cause=cause)
        )
    report = delivery_report(totals, output.report_options_from_arguments(arguments))
    output.write_and_print(project, report, arguments, _print_check)
    return output.EXIT_NEEDS_ATTENTION if totals.result == "fail" else output.EXIT_DONE


def _print_check(report: Report) -> None:
    totals = report.subject
    assert isinstance(totals, Totals)
    output.print_error_list(report)
    output.print_tables(report.non_empty_tables(*["files"] * (len(totals.file_results) > 1), "kinds", "groups"))
    statement, reasons = check_report.conclusion(totals)
    verdicts = statements.verdicts_text(totals.verdicts, totals.finding_count)
    lines = [check_report.coverage_text(totals), verdicts, wording.check_rules_text(totals.rules), statement.text]
    print("", *filter(None, lines), *reasons, sep="\n")
