"""The command `show`, which reports a work file of any kind."""

from argparse import Namespace
from dataclasses import replace

from cpcer_desktop.cli.batch_commands import score_and_report_delivery
from cpcer_desktop.cli.check_command import check_and_report
from cpcer_desktop.cli.pair_commands import add_project_notice, score_and_report_pair
from cpcer_desktop.cli.sample_command import no_sample_error, show_sample
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import recheck_files
from cpcer_desktop.project.storage.work_file import read_project
from cpcer_desktop.scoring.problems import Notice


def run_show(arguments: Namespace) -> int:
    """Print the results stored in a work file, and return the exit status."""
    project = read_project(arguments.file)
    if arguments.decide_by:
        project.amend_rules(replace(project.shared.rules, decide_by=arguments.decide_by))
    if changed := sorted(
        {watch.origin.path.name for watch in recheck_files(project.watched_files()) if watch.state == "changed"}
    ):
        text = Message(
            "Files that have changed since the work was saved, such as “{name}”: {count:,}. The saved text is scored.",
            name=changed[0],
            count=len(changed),
        )
        add_project_notice(project, Notice("source_changed", text))
    if isinstance(project, Delivery) and project.sample and project.can_sample:
        return show_sample(project, arguments)
    if arguments.corrections:
        raise no_sample_error(arguments.file)
    if project.totals().is_check:
        return check_and_report(project, arguments)
    return (
        score_and_report_pair(project, arguments)
        if isinstance(project, Pair)
        else score_and_report_delivery(project, arguments)
    )
