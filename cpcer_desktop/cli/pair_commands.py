"""The commands `read` and `score`, and the flags that apply to any project."""

from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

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
from cpcer_desktop.formats import load_source, read_source
from cpcer_desktop.formats.user_files import error_with_file_name
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.file_names import name_key
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.totals import grouping_by, grouping_of_sentences
from cpcer_desktop.reports import json_data
from cpcer_desktop.reports.report import pair_report
from cpcer_desktop.scoring.problems import InputError, Notice, Side
from cpcer_desktop.scoring.scorer import Scorer
from cpcer_desktop.scoring.settings import Settings

if TYPE_CHECKING:
    from cpcer_desktop.project.inputs import Input, LoadedTestSet


def open_pair(arguments: Namespace) -> Pair:
    """Build the pair that the command line describes, from two files or from one test set."""
    pair, test_set = Pair(rules_from_arguments(arguments)), None
    if arguments.hypothesis is None:
        from cpcer_desktop.project.inputs import open_test_set

        test_set = open_test_set(arguments.reference, read_options_from_arguments(arguments, "ref"))
        pair.start_over(
            PairSide.from_input(test_set.reference),
            PairSide.from_input(_chosen_result_column(test_set.results, arguments, pair)),
        )
    else:
        pair.start_over(
            _side_from_path(arguments.reference, arguments, "ref"),
            _side_from_path(arguments.hypothesis, arguments, "hyp"),
        )
    if arguments.previous:
        pair.set_earlier(_earlier_side(arguments, pair.hyp.column))
    if arguments.group_by:
        group_sentences(pair, arguments, test_set)
    apply_metadata_and_verdicts(pair, arguments)
    return pair


def add_project_notice(project: Project, notice: Notice) -> None:
    project.set_remarks(*project.shared.remarks, notice)


def _side_from_path(path: Path, arguments: Namespace, side: Side) -> PairSide:
    return PairSide(path, options=read_options_from_arguments(arguments, side))


def _earlier_side(arguments: Namespace, column: str | None) -> PairSide:
    """Return the hypothesis that `--previous` names.

    For a test set it is the same column of an earlier table if there is one, and otherwise a plain transcript.
    """
    if column:
        from cpcer_desktop.project.inputs import open_test_set

        # If this fails, reading the file as a transcript reports the cause.
        with suppress(InputError, KeyError):
            return PairSide.from_input(
                open_test_set(arguments.previous, read_options_from_arguments(arguments, "ref")).results[column]
            )
    return _side_from_path(arguments.previous, arguments, "hyp")


def _chosen_result_column(results: "dict[str, Input]", arguments: Namespace, pair: Pair) -> "Input":
    first, known = next(iter(results)), ", ".join(results)
    if (
        wanted := dict(read_options_from_arguments(arguments, "hyp").columns).get("text")
        if arguments.hyp_columns
        else None
    ):
        if chosen := next((item for name, item in results.items() if name_key(name) == name_key(wanted)), None):
            return chosen
        text = Message("There is no column of results “{name}”. There are: {known}", name=wanted, known=known)
        raise error_with_file_name(arguments.reference, InputError("unknown_column", text))
    if len(results) > 1:
        text = Message(
            "The table has several columns of results ({known}). Only “{name}” was scored; a comparison scores all.",
            known=known,
            name=first,
        )
        add_project_notice(pair, Notice("several_results", text, side="hyp"))
    return results[first]


def group_sentences(project: Project, arguments: Namespace, test_set: "LoadedTestSet | None") -> None:
    """Apply `--group-by` to a test set's sentences, using `--labels` or one of the table's own columns."""
    if arguments.labels and (test_set or project.rules.settings.by_utterance):
        project.set_grouping(replace(grouping_by(arguments.group_by, arguments.labels), of_sentences=True))
    elif test_set:
        project.set_grouping(grouping_of_sentences(arguments.group_by, test_set.labels))
    else:
        text = Message(
            "Only the sentences of a test set can be grouped here: by its own column, or by a table of labels."
        )
        raise InputError("bad_grouping", text)


def apply_metadata_and_verdicts(project: Project, arguments: Namespace) -> None:
    """Apply the flags for report metadata and `--verdicts` to a project."""
    metadata = {
        "reviewer": arguments.reviewer,
        "comment": arguments.comment,
        "reference_name": arguments.ref_name,
        "hypothesis_name": arguments.hyp_name,
    }
    project.set_metadata(**{key: text for key, text in metadata.items() if text})
    if arguments.verdicts:
        _import_verdicts(project, arguments.verdicts)


def _import_verdicts(project: Project, paths: list[Path]) -> None:
    from cpcer_desktop.project.verdict_table import apply_verdicts, read_verdicts

    remarks = list(project.shared.remarks)
    for path in paths:
        rows = read_verdicts(path)
        project.set_remarks()
        try:
            apply_verdicts(project, rows)
        except InputError as error:
            raise error_with_file_name(path, error) from None
        remarks += project.shared.remarks
    project.set_remarks(*remarks)


def run_read(arguments: Namespace) -> int:
    """Print how one file is parsed, and return the exit status."""
    rules = rules_from_arguments(arguments)
    options = replace(
        read_options_from_arguments(arguments, "ref"), speakers=not rules.no_speakers, known_layouts=rules.layouts
    )
    try:
        # By default every character is a token, so a file with too many is refused before it is read.
        source = load_source(arguments.file, options, counts_characters=rules.settings == Settings())
        document = read_source(source, options)
        sides = (Scorer().prepare("ref", recording, rules.settings) for recording in document.recordings)
        notices = list(dict.fromkeys(replace(notice, side=None) for side in sides for notice in side.notices))
    except InputError as error:
        error.side = None
        raise error_with_file_name(arguments.file, error) from None
    output.print_notices(map(text_with_flag_hint, notices))
    if arguments.json:
        output.print_json(json_data.document_data(document, notices, rules))
    else:
        output.print_document(document)
    return EXIT_DONE


def run_score(arguments: Namespace) -> int:
    """Score the pair that the command line names, and return the exit status."""
    return score_and_report_pair(open_pair(arguments), arguments)


def score_and_report_pair(pair: Pair, arguments: Namespace) -> int:
    """Score a pair, write and print its results, and return the exit status."""
    output.check_destinations(pair, arguments)
    cache_sources_for_saving(pair, arguments)
    try:
        with output.progress_bar(tr("Scoring…")) as progress:
            inspection = inspect_job(pair.job(), progress)
    except InputError as error:
        path = pair.side(error.side or "hyp").path
        raise error_with_file_name(path, error) if path and error.side else error from None
    shown = (
        DetailLevel.FINDINGS
        if report_options_from_arguments(arguments).includes_breakdown(inspection.score)
        else DetailLevel.FIGURES
    )
    pair.set_result(inspection.to_result(detail_from_arguments(pair, arguments, shown)))
    if not (totals := pair.totals()).summaries:
        raise nothing_scored_error(totals)
    write_and_print(
        pair,
        pair_report(totals, report_options_from_arguments(arguments), inspection.reported_score),
        arguments,
        output.print_pair,
    )
    return EXIT_NEEDS_ATTENTION if totals.passed is False else EXIT_DONE
