"""Score many pairs on all cores, and suggest the right counterpart for files that are paired wrongly."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from zlib import crc32

from cpcer_desktop.i18n import Message
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.file_result import DetailLevel, FileResult
from cpcer_desktop.project.inspection import Inspection, Inspector
from cpcer_desktop.project.pair_side import PairSide, WatchedFile, file_stamps
from cpcer_desktop.project.scoring_job import ScoringJob, SideReader
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.scoring.error_rates import ProgressCallback, ignore_progress
from cpcer_desktop.scoring.mismatches import comparison_words, find_same_recording
from cpcer_desktop.scoring.problems import InputError, Side
from cpcer_desktop.scoring.tokens import Normalizer, TokenizedTranscript
from cpcer_desktop.tasks.workers import available_cores, run_in_workers

_PHRASE_BYTES, _SKETCH_SIZE, _SHORTLIST = 12, 400, 3


def is_unrelated(file_result: FileResult) -> bool:
    """Return whether a result's two sides seem to be different recordings."""
    return any(notice.code == "unrelated" for notice in file_result.notices)


def suggest_counterparts(jobs: Sequence[ScoringJob]) -> dict[int, Message]:
    """Return, by job index, a message naming another job's file that is of the same recording."""
    reader = SideReader()
    references, hypotheses = (_words_by_job(reader, jobs, side) for side in ("ref", "hyp"))
    messages = {}
    for index, other in _find_counterparts(hypotheses, references).items():
        text = Message(
            "The two sides seem to be different recordings. The hypothesis fits “{name}”.", name=jobs[other].name
        )
        messages[index] = text
    for index, other in _find_counterparts(references, hypotheses).items():
        name = jobs[other].hypothesis.label
        messages[index] = Message(
            "The two sides seem to be different recordings. “{name}” fits this reference.", name=name
        )
    return messages


def with_counterpart_notice(file_result: FileResult, text: Message | None) -> FileResult:
    """Return the result with `text` as the message of its notice about different recordings."""
    if text is None:
        return file_result
    notices = (replace(notice, text=text) if notice.code == "unrelated" else notice for notice in file_result.notices)
    return replace(file_result, notices=tuple(notices))


def _words_by_job(reader: SideReader, jobs: Sequence[ScoringJob], side: Side) -> dict[int, list[str]]:
    words = {}
    for index, job in enumerate(jobs):
        with suppress(InputError):  # An unpaired file may be anything.
            utterances = reader.read(job, side).transcript.in_scoring_order()
            words[index] = comparison_words(TokenizedTranscript(utterances, Normalizer(job.rules.settings)))
    return {index: job_words for index, job_words in words.items() if job_words}


def _find_counterparts(sought: dict[int, list[str]], candidates: dict[int, list[str]]) -> dict[int, int]:
    """Match texts to candidates, trying only the few that share most phrases so that large deliveries stay quick."""
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for index, words in candidates.items():
        for phrase in _phrase_sketch(words):
            holders[phrase].append(index)
    fits = {}
    for index, words in sought.items():
        shared = Counter(other for phrase in _phrase_sketch(words) for other in holders[phrase] if other != index)
        shortlist = {other: candidates[other] for other, _ in shared.most_common(_SHORTLIST)}
        if (fit := find_same_recording(words, shortlist)) is not None:
            fits[index] = fit
    return fits


def _phrase_sketch(words: list[str]) -> list[int]:
    text = "".join(words).encode(errors="replace")
    return sorted({crc32(text[at : at + _PHRASE_BYTES]) for at in range(len(text) - _PHRASE_BYTES + 1)})[:_SKETCH_SIZE]


_BUNDLES_A_CORE, _LARGEST_BUNDLE, _BUNDLE_BYTES = 8, 24, 250_000

_reader = SideReader()


def inspect_job(job: ScoringJob, progress: ProgressCallback = ignore_progress) -> Inspection:
    """Read and score one job in this process."""
    return Inspector(_reader).inspect(job, progress)


def inspect_again(file_result: FileResult) -> Inspection:
    """Score a result's job again to get its alignments back, refusing if a file has changed since."""
    inspection = inspect_job(file_result.job)
    _check_unchanged(file_result, inspection.hashes)
    return inspection


def score_jobs(
    jobs: Sequence[ScoringJob],
    detail: DetailLevel = DetailLevel.INDEX,
    is_cancelled: Callable[[], bool] = lambda: False,
    others: Iterable[FileResult] = (),
) -> Iterator[tuple[int, FileResult]]:
    """Yield each job's index and result as it finishes. A bad file or a dead worker fails only its own row.

    Pairs of different recordings come last, naming the file that fits. That is one of their own files, or an unpaired
    or unrelated one in `others`.
    """
    unrelated: dict[int, FileResult] = {}
    for index, file_result in _score_in_bundles(jobs, detail, is_cancelled):
        if is_unrelated(file_result):
            unrelated[index] = file_result
        else:
            yield index, file_result
    spare = [other.job for other in others if is_unrelated(other) or not other.job.can_score] if unrelated else []
    candidates = [*(jobs[index] for index in unrelated), *spare]
    suggestions = (
        dict(run_in_workers(suggest_counterparts, [candidates], is_cancelled)).get(0) if len(candidates) > 1 else None
    )
    for place, (index, file_result) in enumerate(unrelated.items()):
        yield (
            index,
            with_counterpart_notice(file_result, suggestions.get(place) if isinstance(suggestions, dict) else None),
        )


def failed_result(job: ScoringJob, error: InputError) -> FileResult:
    """Return the result of a job that failed. Its files are watched, so that fixing one makes it stale."""
    origins = [side.origin for side in job.sides if side.origin and side.needs_loading and not side.is_withheld]
    return FileResult(
        job, error=error, files=tuple(WatchedFile(origin, None, file_stamps([origin.path])) for origin in origins)
    )


def score_project(
    project: Project, detail: DetailLevel = DetailLevel.INDEX, progress: ProgressCallback = ignore_progress
) -> None:
    """Score every pair whose result is out of date or has less than this detail."""
    pairs = [pair for pair in project.pairs if _needs_scoring(pair.effective_result, detail)]
    others = [pair.effective_result for pair in project.pairs if not _needs_scoring(pair.effective_result, detail)]
    with project.history.step():
        for done, (index, file_result) in enumerate(
            score_jobs([pair.job() for pair in pairs], detail, others=others), 1
        ):
            pairs[index].set_result(file_result)
            progress(done / len(pairs))


def totals_in_detail(totals: Totals, detail: DetailLevel, progress: ProgressCallback = ignore_progress) -> Totals:
    """Return the same totals for a report, with every result that lacks this detail scored again."""
    file_results = list(totals.file_results)
    places = [position for position, file_result in enumerate(file_results) if _needs_scoring(file_result, detail)]
    others = [file_result for file_result in file_results if not _needs_scoring(file_result, detail)]
    for done, (index, file_result) in enumerate(
        score_jobs([file_results[position].job for position in places], detail, others=others), 1
    ):
        if file_results[places[index]].is_inspected:
            if file_result.error:
                raise file_result.error
            _check_unchanged(file_results[places[index]], file_result.hashes)
        file_results[places[index]] = file_result
        progress(done / len(places))
    return replace(totals, file_results=file_results) if places else totals


def _needs_scoring(file_result: FileResult, detail: DetailLevel) -> bool:
    return file_result.is_pending or (file_result.detail is not None and file_result.detail < detail)


def _score_in_bundles(
    jobs: Sequence[ScoringJob], detail: DetailLevel, is_cancelled: Callable[[], bool]
) -> Iterator[tuple[int, FileResult]]:
    """Score jobs in bundles. A bundle that fails is scored again job by job, to find which job failed."""
    bundles = list(_bundles(jobs))
    while bundles:
        running, bundles = bundles, []
        for position, result in run_in_workers(
            partial(_score_bundle, detail), [[jobs[i] for i in bundle] for bundle in running], is_cancelled
        ):
            if not isinstance(result, InputError):
                yield from (
                    (i, _result_of(jobs[i], fields)) for i, fields in zip(running[position], result, strict=True)
                )
            elif len(running[position]) > 1:
                bundles += [[index] for index in running[position]]
            else:
                yield running[position][0], failed_result(jobs[running[position][0]], result)


def _bundles(jobs: Sequence[ScoringJob]) -> Iterator[list[int]]:
    """Yield job indexes in bundles. Short jobs go together only if there are plenty for every core."""
    most = min(len(jobs) // (_BUNDLES_A_CORE * available_cores()), _LARGEST_BUNDLE)
    bundle: list[int] = []
    size = 0
    for index, job in enumerate(jobs):
        job_size = sum(map(_side_size, (*job.sides, *job.earlier))) if most > 1 else _BUNDLE_BYTES
        if bundle and (len(bundle) >= most or size + job_size > _BUNDLE_BYTES):
            yield bundle
            bundle, size = [], 0
        bundle.append(index)
        size += job_size
    if bundle:
        yield bundle


def _side_size(side: PairSide) -> int:
    if side.path is None or side.is_withheld or not side.needs_loading:
        return len(side.text)
    ((_, stamp),) = file_stamps([side.path])
    return stamp[1] if stamp else 0


def _score_bundle(detail: DetailLevel, jobs: list[ScoringJob]) -> list[dict[str, Any]]:
    """Return the fields of each job's result, without the job, which the caller already has.

    Short pairs are a quarter faster step by step than pair by pair, as each step's code stays in the processor cache.
    """
    reads = list(map(Inspector(_reader).read, jobs))
    inspections = [Inspector().score(job, sides) for job, sides in zip(jobs, reads, strict=True)]
    file_results = [inspection.to_result(detail) for inspection in inspections]
    return [{name: value for name, value in vars(file_result).items() if name != "job"} for file_result in file_results]


def _result_of(job: ScoringJob, fields: dict[str, Any]) -> FileResult:
    """Return a job's result from a worker's fields. It shares the job's paths, since thousands of copies add up."""
    paths = {side.path: side.path for side in job.sides if side.path}
    fields["files"] = tuple(
        watch._replace(
            origin=watch.origin._replace(path=paths.get(watch.origin.path, watch.origin.path)),
            stamps=tuple((paths.get(path, path), stamp) for path, stamp in watch.stamps),
        )
        for watch in fields["files"]
    )
    return FileResult(job, **fields)


def _check_unchanged(file_result: FileResult, hashes: tuple[str | None, str | None]) -> None:
    if hashes != file_result.hashes:
        text = Message(
            "A file of “{name}” has changed since it was scored. Score again first.", name=file_result.job.name
        )
        raise InputError("changed_file", text)
