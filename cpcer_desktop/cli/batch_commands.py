"""The commands `batch` and `compare`.

This module is imported only when one of them runs, because loading it takes longer than scoring one pair.
"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from cpcer_desktop.cli import output
from cpcer_desktop.cli.flags import read_options_from_arguments, rules_from_arguments
from cpcer_desktop.cli.output import (
    EXIT_DONE,
    EXIT_NEEDS_ATTENTION,
    cache_sources_for_saving,
    detail_from_arguments,
    nothing_scored_error,
    report_options_from_arguments,
    text_with_flag_hint,
    write_and_print,
)
from cpcer_desktop.cli.pair_commands import (
    add_project_notice,
    apply_metadata_and_verdicts,
    group_sentences,
)
from cpcer_desktop.formats.safe_write import protect_inputs
from cpcer_desktop.formats.user_files import error_with_file_name
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.batch_scoring import score_project
from cpcer_desktop.project.delivery import Comparison, Delivery
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.inputs import Input, InputsBySide, find_inputs, open_test_set
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.pairing import read_pair_list
from cpcer_desktop.project.ranking import rank_engines
from cpcer_desktop.project.totals import grouping_by
from cpcer_desktop.reports.content import partial_list_notice
from cpcer_desktop.reports.export import any_lists_errors, with_required_detail
from cpcer_desktop.reports.report import comparison_report, delivery_report
from cpcer_desktop.scoring.problems import SIDES, InputError, Notice, Side


def open_delivery(arguments: Namespace) -> Delivery:
    """Build the delivery that the command line describes, from folders, files or a pairing list."""
    delivery = Delivery(rules_from_arguments(arguments))
    if arguments.group_by:
        delivery.set_grouping(grouping_by(arguments.group_by, arguments.labels))
    if arguments.pairs:
        _open_pairing_list(delivery, arguments)
    elif arguments.reference is None:
        delivery.add({"hyp": find_side_inputs(arguments, hyp=arguments.hypothesis)["hyp"]})
    else:
        delivery.add(
            find_side_inputs(arguments, ref=arguments.reference, hyp=arguments.hypothesis or arguments.reference)
        )
    if arguments.previous:
        _attach_previous_delivery(delivery, arguments)
    apply_metadata_and_verdicts(delivery, arguments)
    return delivery


def open_comparison(arguments: Namespace) -> Comparison:
    """Build the comparison that the command line describes, from folders, files or one test set."""
    comparison, test_set = Comparison(rules_from_arguments(arguments)), None
    if arguments.hypotheses:
        found = [find_side_inputs(arguments, ref=arguments.reference, hyp=path) for path in arguments.hypotheses]
        # A folder that also holds an engine's results is split by its role markers.
        comparison.add_references(min(found, key=lambda inputs: len(inputs["ref"]))["ref"])
        for path, inputs in zip(arguments.hypotheses, found, strict=True):
            comparison.add_engine(path, inputs["hyp"], is_new=True)
    else:
        test_set = open_test_set(arguments.reference, read_options_from_arguments(arguments, "ref"))
        if len(test_set.results) < 2:
            text = Message("The table has only one column of results, so there is nothing to compare.")
            raise error_with_file_name(arguments.reference, InputError("one_engine", text))
        comparison.open_test_set(test_set.reference, test_set.results)
    if arguments.group_by and (test_set or (comparison.rules.settings.by_utterance and arguments.reference.is_file())):
        group_sentences(comparison, arguments, test_set)
    elif arguments.group_by:
        comparison.set_grouping(grouping_by(arguments.group_by, arguments.labels))
    apply_metadata_and_verdicts(comparison, arguments)
    return comparison


def find_side_inputs(arguments: Namespace, **paths: Path) -> InputsBySide:
    paths_by_side = {side: [paths[side]] for side in SIDES if side in paths}
    return find_inputs(paths_by_side, {side: read_options_from_arguments(arguments, side) for side in SIDES})


def _open_pairing_list(delivery: Delivery, arguments: Namespace) -> None:
    protect_inputs([arguments.pairs])
    pairing = read_pair_list(arguments.pairs)

    def with_flags(item: Input | None, side: Side) -> Input | None:
        return item and replace(item, options=read_options_from_arguments(arguments, side, item.options))

    chosen = [
        replace(match, reference=with_flags(match.reference, "ref"), hypothesis=with_flags(match.hypothesis, "hyp"))
        for match in pairing.chosen
    ]
    references, hypotheses = (
        tuple(filter(None, [with_flags(item, side) for item in pairing.side(side)])) for side in SIDES
    )
    delivery.set_pairing(replace(pairing, references=references, hypotheses=hypotheses, chosen=tuple(chosen)))


def _attach_previous_delivery(delivery: Delivery, arguments: Namespace) -> None:
    pairs = [pair for pair in delivery.pairs if pair.job().can_score and not pair.hyp.is_blank]
    inputs = find_side_inputs(arguments, hyp=arguments.previous)["hyp"]
    earlier = delivery.match_round_files(inputs)
    if len(pairs) == len(inputs) == 1 and arguments.previous.is_file():
        earlier = {pairs[0]: inputs[0]}
    for pair, item in earlier.items():
        pair.set_earlier(PairSide.from_input(item))
    if lacking := [pair.name for pair in pairs if pair not in earlier]:
        text = Message(
            "Files that the earlier delivery lacks, such as “{name}”: {count:,}", name=lacking[0], count=len(lacking)
        )
        add_project_notice(delivery, Notice("no_previous", text))


def run_batch(arguments: Namespace) -> int:
    """Score a delivery of many pairs, and return the exit status."""
    return score_and_report_delivery(open_delivery(arguments), arguments)


def run_compare(arguments: Namespace) -> int:
    """Rank several engines on the same references, and return the exit status."""
    comparison = open_comparison(arguments)
    _score_all(comparison, arguments, DetailLevel.FIGURES)
    totals = comparison.totals()
    for name, engine_totals in totals.items():
        if not engine_totals.summaries:
            error = nothing_scored_error(engine_totals)
            raise InputError(error.code, Message("{file}: {message}", file=name, message=error.text))
    ranking = rank_engines(totals)
    write_and_print(
        comparison,
        comparison_report(ranking, report_options_from_arguments(arguments)),
        arguments,
        output.print_comparison,
    )
    return EXIT_DONE if ranking.is_complete else EXIT_NEEDS_ATTENTION


def score_and_report_delivery(delivery: Delivery, arguments: Namespace) -> int:
    shown = DetailLevel.FINDINGS if arguments.json else DetailLevel.FIGURES
    _score_all(delivery, arguments, detail_from_arguments(delivery, arguments, shown))
    totals = with_required_detail(delivery.totals(), arguments.report or (), report_options_from_arguments(arguments))
    if not totals.summaries and not any(file_result.status == "unchecked" for file_result in totals.file_results):
        raise nothing_scored_error(totals)
    write_and_print(
        delivery, delivery_report(totals, report_options_from_arguments(arguments)), arguments, output.print_delivery
    )
    if any_lists_errors(arguments.report or ()) and (
        notice := partial_list_notice(totals, report_options_from_arguments(arguments))
    ):
        output.print_notices([text_with_flag_hint(notice)])
    return (
        EXIT_DONE if totals.is_complete and not totals.failed and totals.passed is not False else EXIT_NEEDS_ATTENTION
    )


def _score_all(project: Project, arguments: Namespace, detail: DetailLevel) -> None:
    output.check_destinations(project, arguments)
    cache_sources_for_saving(project, arguments)
    with output.progress_bar(tr("Scoring…")) as progress:
        score_project(project, detail, progress)
