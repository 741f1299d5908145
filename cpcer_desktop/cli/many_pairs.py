"""The commands `batch`, `compare`, `sample` and `show`."""

from argparse import Namespace
from dataclasses import replace
from functools import partial

from cpcer_desktop.cli import opening, output, writing
from cpcer_desktop.cli.hints import with_hint
from cpcer_desktop.cli.one_pair import run_pair
from cpcer_desktop.cli.opening_many import open_comparison, open_delivery
from cpcer_desktop.cli.steps import (
    DONE,
    NEEDS_ATTENTION,
    deliver,
    detail_of,
    extent_of,
    hold_for_saving,
    nothing_scored,
)
from cpcer_desktop.core.problems import InputError, Notice
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.export import lists_errors, prepared
from cpcer_desktop.reports.extent import partial_list_notice
from cpcer_desktop.reports.report import comparison_report, delivery_report
from cpcer_desktop.system.workers import run_all
from cpcer_desktop.work.base import Work
from cpcer_desktop.work.delivery import Delivery
from cpcer_desktop.work.outcome import Detail
from cpcer_desktop.work.pair import Pair
from cpcer_desktop.work.ranking import rank
from cpcer_desktop.work.sampling import Sample, draw, random_seed
from cpcer_desktop.work.scoring import score_work
from cpcer_desktop.work.watching import look_at


def batch(arguments: Namespace) -> int:
    return _run_delivery(open_delivery(arguments), arguments)


def compare(arguments: Namespace) -> int:
    comparison = open_comparison(arguments)
    _score_all(comparison, arguments, Detail.FIGURES)
    totals = comparison.totals()
    for name, own in totals.items():
        if not own.summaries:
            error = nothing_scored(own)
            raise InputError(error.code, Message("{file}: {message}", file=name, message=error.text))
    ranking = rank(totals)
    deliver(comparison, comparison_report(ranking, extent_of(arguments)), arguments, output.show_comparison)
    return DONE if ranking.is_complete else NEEDS_ATTENTION


def sample(arguments: Namespace) -> int:
    delivery = open_delivery(arguments)
    writing.check_destinations(delivery, arguments)
    amount, jobs = arguments.minutes or arguments.percent, delivery.jobs_to_sample()
    seed = random_seed() if arguments.seed is None else arguments.seed
    wanted = Sample(amount, "minutes" if arguments.minutes else "percent", seed)
    texts: dict[Pair, str] = {}
    pairs, problems = list(jobs), []
    with output.progress_bar(tr("Drawing the sample…")) as progress:
        for index, drawn in run_all(partial(draw, wanted), list(jobs.values())):
            if isinstance(drawn, InputError):
                problems.append(wording.printable(f"{pairs[index].hyp.label}: {with_hint(drawn)}"))
            else:
                texts[pairs[index]] = drawn
            progress((len(texts) + len(problems)) / len(pairs))
    if not texts:
        text = Message(
            "No sample could be drawn. {cause}", cause=min(problems, default=tr("There are no transcripts."))
        )
        raise InputError("nothing_sampled", text)
    delivery.take_sample(wanted, texts)
    deliver(delivery, delivery_report(delivery.totals()), arguments, None)
    output.warn(sorted(problems))
    if not arguments.json:
        words = {"drawn": len(texts), "files": len(delivery.pairs), "name": wording.printable(str(arguments.save))}
        print(tr("Samples drawn: {drawn:,} of {files:,} files. Open “{name}” in the window to check them.", **words))
        print(f"{tr('Seed')}: {seed}")
    return DONE if len(texts) == len(delivery.pairs) else NEEDS_ATTENTION


def show(arguments: Namespace) -> int:
    from cpcer_desktop.work.storage.work_file import read_work

    work = read_work(arguments.file)
    if arguments.decide_by:
        work.amend_rules(replace(work.shared.rules, decide_by=arguments.decide_by))
    if changed := sorted({watch.origin.path.name for watch in look_at(work.watches()) if watch.state == "changed"}):
        text = Message(
            "Files that have changed since the work was saved, such as “{name}”: {count:,}. The saved text is scored.",
            name=changed[0],
            count=len(changed),
        )
        opening.add_remark(work, Notice("source_changed", text))
    return run_pair(work, arguments) if isinstance(work, Pair) else _run_delivery(work, arguments)


def _run_delivery(delivery: Delivery, arguments: Namespace) -> int:
    shown = Detail.FINDINGS if arguments.json else Detail.FIGURES
    _score_all(delivery, arguments, detail_of(delivery, arguments, shown))
    totals = prepared(delivery.totals(), arguments.report or (), extent_of(arguments))
    if not totals.summaries and not any(outcome.status == "unchecked" for outcome in totals.outcomes):
        raise nothing_scored(totals)
    deliver(delivery, delivery_report(totals, extent_of(arguments)), arguments, output.show_delivery)
    if lists_errors(arguments.report or ()) and (notice := partial_list_notice(totals, extent_of(arguments))):
        output.warn([with_hint(notice)])
    return DONE if totals.is_complete and not totals.failed and totals.passed is not False else NEEDS_ATTENTION


def _score_all(work: Work, arguments: Namespace, detail: Detail) -> None:
    writing.check_destinations(work, arguments)
    hold_for_saving(work, arguments)
    with output.progress_bar(tr("Scoring…")) as progress:
        score_work(work, detail, progress)
