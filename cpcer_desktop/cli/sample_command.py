"""The command `sample`, and what `show` does for a delivery that has a sample."""

from argparse import Namespace
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from cpcer_desktop.cli import output
from cpcer_desktop.cli.align_command import model_from_arguments
from cpcer_desktop.cli.batch_commands import find_side_inputs, open_delivery
from cpcer_desktop.cli.check_command import attach_recordings_from_arguments, recordings_folder
from cpcer_desktop.cli.output import EXIT_DONE, EXIT_NEEDS_ATTENTION
from cpcer_desktop.cli.pair_commands import apply_metadata_and_verdicts
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.batch_scoring import failed_result, score_project
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.file_names import name_key
from cpcer_desktop.project.inputs import Input
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.recordings import FoundRecordings, analyze_recording, attach_recordings, find_recordings
from cpcer_desktop.project.sample import drawing
from cpcer_desktop.project.sample.assessment import SampledTotals
from cpcer_desktop.project.sample.corrections import read_corrections, with_corrected_text
from cpcer_desktop.project.sample.draw import Sample, SampledFile, Segment, random_seed
from cpcer_desktop.project.sample.drawing import Amount
from cpcer_desktop.project.storage.work_file import read_project
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports import sample_statements, wording
from cpcer_desktop.reports.content import JsonData, Report
from cpcer_desktop.reports.export import with_required_detail
from cpcer_desktop.reports.report import delivery_report
from cpcer_desktop.reports.sample_report import segment_data
from cpcer_desktop.scoring.problems import InputError, Notice, first_few
from cpcer_desktop.tasks.workers import run_in_workers


def run_sample(arguments: Namespace) -> int:
    """Draw a sample, add segments to one, or draw a corrected delivery afresh. Return the exit status."""
    is_work_file = arguments.hypothesis.suffix.lower() == ".cpcer"
    if is_work_file or arguments.previous:
        delivery = _open_sampled(arguments.hypothesis if is_work_file else arguments.previous, arguments)
        arguments.save = arguments.save or arguments.hypothesis
    else:
        delivery = open_delivery(arguments)
        attach_recordings_from_arguments(delivery, arguments)
    output.check_destinations(delivery, arguments)
    model_from_arguments(arguments)
    before = delivery.sample.segment_by_id.keys() if delivery.sample else set()
    if is_work_file:
        _draw(delivery, arguments, _names_to_draw_from(delivery, arguments.for_group))
    elif arguments.previous:
        _draw_corrected(delivery, arguments)
    else:
        seed = random_seed() if arguments.seed is None else arguments.seed
        delivery.set_sample(Sample(seed, tuple(_measure(delivery, seed, arguments))))
        amount = _draw(delivery, arguments, None)
        delivery.set_sample(replace(_sample_of(delivery), amount=amount.value, unit=amount.unit))
    if arguments.json:  # Otherwise the window places each segment shortly before it is needed.
        _place(delivery, _sample_of(delivery).segments, arguments)
    if before:
        _inspect_files(delivery)
    totals = _totals_of(delivery)
    _write_and_print(delivery, totals, arguments, None)
    unread = [item for item in totals.file_results if item.error or item.job.basis == "conflict"]
    output.print_report_notices(delivery_report(replace(totals, file_results=unread, grouping=None)), is_selection=True)
    if not arguments.json:
        count, name = len(totals.sample.segment_by_id.keys() - before), wording.printable(str(arguments.save))
        print(tr("Segments drawn: {count:,}. Open “{name}” in the window to check them.", count=count, name=name))
        print(f"{tr('Seed')}: {sample_statements.seed_text(totals)}", *sample_statements.cautions(totals), sep="\n")
    return EXIT_NEEDS_ATTENTION if unread else EXIT_DONE


def _open_sampled(path: Path, arguments: Namespace) -> Delivery:
    if any(getattr(arguments, key) is not None for key in (*OPTIONS, "rules", "group_by") if key != "decide_by"):
        text = Message("A work file keeps its rules and its groups. Change them in the window.")
        raise InputError("bad_option", text)
    delivery = read_project(path)
    if not isinstance(delivery, Delivery) or delivery.sample is None:
        raise no_sample_error(path)
    if arguments.decide_by:
        delivery.amend_rules(replace(delivery.rules, decide_by=arguments.decide_by))
    if arguments.recordings:
        _find_moved_recordings(delivery, recordings_folder(arguments.recordings))
    apply_metadata_and_verdicts(delivery, arguments)
    return delivery


def _find_moved_recordings(delivery: Delivery, folder: Path) -> None:
    """Look in a folder for each recording that is not where the work file has it."""
    delivery.set_recordings_folder(folder)
    withheld = delivery.shared.withheld
    pairs = [
        pair
        for pair in delivery.pairs
        if (path := pair.listening.recording) and (path in withheld or not path.exists())
    ]
    for pair, path in zip(pairs, find_recordings([pair.job() for pair in pairs], folder).of_jobs, strict=True):
        if path:
            delivery.allow_paths([path])
            pair.set_listening(replace(pair.listening, recording=path), undoable=False)


def no_sample_error(path: Path) -> InputError:
    text = Message("“{name}” has no segments. Draw them from the delivered files with “cpcer sample”.", name=path.name)
    return InputError("no_sample", text)


def _sample_of(delivery: Delivery) -> Sample:
    assert delivery.sample
    return delivery.sample


def _totals_of(delivery: Delivery) -> SampledTotals:
    totals = delivery.totals()
    assert isinstance(totals, SampledTotals)
    return totals


def _measure(delivery: Delivery, seed: int, arguments: Namespace) -> list[SampledFile]:
    output.cache_sources_for_saving(delivery, arguments)
    with output.progress_bar(tr("Drawing the sample…")) as progress:
        files, errors = drawing.measure_files(delivery.sample_inputs(), seed, progress)
    for pair in delivery.pairs:
        if error := errors.get(pair.name):
            pair.set_result(failed_result(pair.job(), error))
    return files


def _draw(delivery: Delivery, arguments: Namespace, names: Collection[str] | None) -> Amount:
    sample = _sample_of(delivery)
    given = (Amount(value, unit) for unit in ("segments", "minutes", "percent") if (value := getattr(arguments, unit)))
    amount = next(given, Amount(drawing.usual_count(sample.files, delivery.rules)))
    delivery.put_segments(drawing.draw_segments(sample, delivery.sample_inputs().jobs, amount, names))
    return amount


def _names_to_draw_from(delivery: Delivery, group: str | None) -> frozenset[str] | None:
    """Return the files of a group. Without one, return those of the undecided `parts`, or else `None` for all."""
    totals = _totals_of(delivery)
    if group is None:
        undecided = (part for part in totals.parts if part.rate_result == "undecided")
        return frozenset(name for part in undecided for name in part.names) or None
    groups = totals.group_totals
    if part := next((part for name, part in groups.items() if name_key(name) == name_key(group)), None):
        return part.names
    text = Message("There is no group “{name}”. There are: {known}", name=group, known=first_few(list(groups)) or "–")
    raise InputError("unknown_group", text)


def _draw_corrected(delivery: Delivery, arguments: Namespace) -> None:
    """Take the corrected files as the next round, and draw each group afresh that has a changed file."""
    sample, inputs = _sample_of(delivery), find_side_inputs(arguments, hyp=arguments.hypothesis)["hyp"]
    seed = random_seed() if arguments.seed is None else arguments.seed
    if seed in {sample.seed, *(file.seed for file in sample.files)}:
        raise InputError("bad_option", Message("The transcribers know the segments of this seed. Give another."))
    files = delivery.match_round_files(inputs)
    delivery.begin_round(files)
    if added := [item for item in inputs if item not in set(files.values())]:
        _add_files(delivery, added, arguments)
    measured = _measure(delivery, seed, arguments)
    renewed = drawing.renewed(sample, delivery.sample_inputs().jobs, measured, delivery.group_names())
    if renewed is sample:
        raise InputError("nothing_changed", Message("No file differs from the delivery that was sampled."))
    delivery.set_sample(renewed)
    totals = _totals_of(delivery)
    for part in totals.group_totals.values() or [totals]:
        if part.seeds == [seed]:
            _draw(delivery, arguments, part.names)


def _add_files(delivery: Delivery, inputs: list[Input], arguments: Namespace) -> None:
    """Add files that are delivered late, with their recordings. The recordings that still have no text stay."""
    missing = [item for item in delivery.pairing.hypotheses if item.is_missing_transcript]
    by_name = {item.name: item.path for item in missing}
    folder = delivery.shared.recordings_folder
    delivery.add_late_files(inputs)
    pairs = delivery.pairs
    found = find_recordings([pair.job() for pair in pairs], None if folder in delivery.shared.withheld else folder)
    paths = [path or by_name.get(pair.name) for pair, path in zip(pairs, found.of_jobs, strict=True)]
    attach_recordings(delivery, pairs, FoundRecordings(paths, missing))


def _place(delivery: Delivery, segments: Iterable[Segment], arguments: Namespace) -> None:
    if unplaced := [segment for segment in segments if segment.placement is None]:
        from cpcer_desktop.project.sample.placement import place_segments

        model, notices = model_from_arguments(arguments)
        with output.progress_bar(tr("Listening…")) as progress:
            place_segments(delivery, unplaced, model, progress)
        if any(segment.placement and segment.placement.is_estimate for segment in _sample_of(delivery).segments):
            caution = tr("Which words belong to some segments is an estimate. Listen a little beyond their times.")
            output.print_notices([caution, *map(output.text_with_flag_hint, notices)])


def _inspect_files(delivery: Delivery) -> None:
    """Run the checks on every file, since a finding fails it whatever the sample shows."""
    # A work file may be opened far from its recordings, which must not undo what is known of them.
    pairs = [pair for pair in delivery.pairs if not pair.hyp.is_blank and not pair.listening.current_analysis]
    paths = {
        pair: path for pair in pairs if (path := pair.listening.recording) and path not in delivery.shared.withheld
    }
    pairs = [pair for pair, path in paths.items() if path.is_file()]
    analyze = partial(analyze_recording, pcm_rate=delivery.shared.pcm_rate)
    with output.progress_bar(tr("Listening…")) as progress:
        for done, (index, analysis) in enumerate(run_in_workers(analyze, [paths[pair] for pair in pairs]), 1):
            if not isinstance(analysis, InputError):
                pairs[index].set_analysis(analysis)
            progress(done / len(pairs))
    with output.progress_bar(tr("Scoring…")) as progress:
        score_project(delivery, progress=progress)


def show_sample(delivery: Delivery, arguments: Namespace) -> int:
    """Take any tables of corrections, print the result of the sample, and return the exit status."""
    output.check_destinations(delivery, arguments)
    notices = [
        notice for path in arguments.corrections or () for notice in _take_corrections(delivery, path, arguments)
    ]
    _inspect_files(delivery)
    options = output.report_options_from_arguments(arguments)
    totals = with_required_detail(_totals_of(delivery), arguments.report or (), options)
    # These notices concern this run's tables, so the work file does not keep them.
    totals = replace(totals, remarks=(*totals.remarks, *notices))
    _write_and_print(delivery, totals, arguments, _print_result)
    is_open = totals.reasons or totals.result == "undecided" or (totals.result is None and not totals.total.cp.length)
    return EXIT_NEEDS_ATTENTION if is_open else EXIT_DONE


def _take_corrections(delivery: Delivery, path: Path, arguments: Namespace) -> list[Notice]:
    """Correct the segments that a table lists, and return the notices about its rows."""
    texts, notices = read_corrections(path), []
    _place(delivery, (segment for segment in _sample_of(delivery).segments if segment.id in texts), arguments)
    segments = _sample_of(delivery).segment_by_id
    corrected = [with_corrected_text(segments[key], text) for key, text in texts.items() if key in segments]
    delivery.put_segments(corrected)
    if replaced := [new.id for new in corrected if segments[new.id].edits not in ((), new.edits)]:
        text = Message(
            "“{name}” has replaced the earlier corrections of some segments ({count:,}): {ids}",
            name=path.name,
            count=len(replaced),
            ids=first_few(replaced),
        )
        notices.append(Notice("correction_replaced", text))
    if strays := [key for key in texts if key not in segments]:
        text = Message(
            "Corrections that match no segment of this sample were not used ({count:,}): {ids}",
            count=len(strays),
            ids=first_few(strays),
        )
        notices.append(Notice("correction_unmatched", text))
    return notices


def _write_and_print(
    delivery: Delivery, totals: Totals, arguments: Namespace, print_report: Callable[[Report], None] | None
) -> None:
    """Printed JSON is for the inspector, and so has every segment as it was delivered. Saved reports do not."""
    options = output.report_options_from_arguments(arguments)
    report = delivery_report(totals, options)

    def data() -> JsonData:
        segments = [segment_data(segment, options.with_text) for segment in _sample_of(delivery).segments]
        reported = delivery_report(totals, options._replace(with_true_names=True)).data()
        return reported | {"sample": reported["sample"] | {"segments": segments}}

    output.write_and_print(delivery, report, arguments, print_report, data)


def _print_result(report: Report) -> None:
    totals = report.subject
    assert isinstance(totals, SampledTotals)
    listed = ("corrections", "errors") if report.csv_table_key == "corrections" else ()
    assert report.overview
    output.print_tables([*report.non_empty_tables(*listed, "rounds"), report.overview()])
    conclusion, reasons = sample_statements.conclusion(totals)
    heard = f"{sample_statements.heard_text(totals)} · {tr('Seed')}: {sample_statements.seed_text(totals)}"
    print("", heard, wording.rules_text(totals.rules), conclusion.text, *map(report.mask, reasons), sep="\n")
