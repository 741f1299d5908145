"""Read a delivery's files in order to draw from them, for the first time or once they are corrected."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Literal, NamedTuple

from cpcer_desktop.formats.user_files import error_with_file_name
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.sample import segments as cutting
from cpcer_desktop.project.sample.corrections import compare_deliveries
from cpcer_desktop.project.sample.draw import Placement, Sample, SampledFile, Segment, fingerprint_of
from cpcer_desktop.project.sample.segments import Word
from cpcer_desktop.project.scoring_job import ScoringJob, SideReader
from cpcer_desktop.scoring.error_rates import ProgressCallback, ignore_progress
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Transcript
from cpcer_desktop.tasks.workers import run_in_workers

Jobs = Mapping[str, ScoringJob]
"""The files of a delivery, by name."""

_CONTEXT_WORDS = 8
_USUAL_LIMIT_PERCENT, _LOWEST_LIMIT_PERCENT = 5, 0.5
_SEGMENTS_AT_ONE_PERCENT = 750

_reader = SideReader()


class Amount(NamedTuple):
    """How much to draw: a number of segments, or in all as much as so many minutes or percent of each file."""

    value: float
    unit: Literal["segments", "minutes", "percent"] = "segments"


class Inputs(NamedTuple):
    """The files of a delivery and their recordings, by name, in a form that another process can read.

    `known_durations` has the lengths that an earlier draw measured. They stand in for recordings that are now away.
    """

    jobs: Jobs
    recordings: Mapping[str, Path]
    known_durations: Mapping[str, float]
    pcm_rate: int


def measure_files(
    inputs: Inputs, seed: int, progress: ProgressCallback = ignore_progress
) -> tuple[list[SampledFile], dict[str, InputError]]:
    """Return the files as the draw needs them, and the error of each that could not be read."""
    names, results = list(inputs.jobs), {}
    items = [(job, inputs.recordings.get(name), inputs.known_durations.get(name)) for name, job in inputs.jobs.items()]
    for index, result in run_in_workers(partial(measure_file, seed, inputs.pcm_rate), items):
        results[names[index]] = result
        progress(len(results) / len(names))
    files = [result for name in names if isinstance(result := results[name], SampledFile)]
    errors = {name: result for name in names if isinstance(result := results[name], InputError)}
    if not files:
        cause = next(
            (Message("{file}: {message}", file=name, message=item.text) for name, item in errors.items()), None
        )
        text = Message("No sample could be drawn. {cause}", cause=cause or Message("There are no transcripts."))
        raise InputError("nothing_sampled", text)
    return files, errors


def measure_file(seed: int, pcm_rate: int, item: tuple[ScoringJob, Path | None, float | None]) -> SampledFile:
    """Return the size of a file, which is that of its recording if the item has one or knows its duration."""
    job, recording, duration = item
    parsed = _reader.read(job, "hyp")
    fingerprint = fingerprint_of(job, parsed.source.sha256)
    if recording and (duration is None or recording.is_file()):
        from cpcer_desktop.audio.recording import recording_duration

        try:
            duration = round(recording_duration(recording, pcm_rate), 2)
        except InputError as error:
            raise error_with_file_name(recording, error) from None
    if duration is not None:
        size = max(round(duration) * cutting.LETTERS_PER_SECOND, cutting.MIN_SIZE)
        return SampledFile(job.name, seed, size, duration, fingerprint, duration)
    utterances = parsed.transcript.in_scoring_order()
    text = " ".join([utterance.text for utterance in utterances])
    seconds = 60 * len(text) / cutting.CHARACTERS_PER_MINUTE
    if parsed.transcript.is_timed and (span := (utterances[-1].start or 0) - (utterances[0].start or 0)):
        seconds = span + 60 * len(utterances[-1].text) / cutting.CHARACTERS_PER_MINUTE
    # An empty transcript has one segment too, since nothing else would show that its speech is missing.
    size = max(cutting.count_letters(text), cutting.MIN_SIZE)
    return SampledFile(job.name, seed, size, round(seconds, 2), fingerprint)


def usual_count(files: Sequence[SampledFile], rules: Rules) -> int:
    """Return a number of segments with which a good delivery nearly always passes."""
    limit = _USUAL_LIMIT_PERCENT if rules.threshold is None else max(float(rules.threshold), _LOWEST_LIMIT_PERCENT)
    # Ten seconds hold more tokens at some times than at others, and the test allows for the most.
    is_uneven = rules.settings.unit == "word" or any(file.duration for file in files)
    return ceil(_SEGMENTS_AT_ONE_PERCENT / limit * (cutting.FAST_SPEECH if is_uneven else 1))


def draw_segments(sample: Sample, jobs: Jobs, amount: Amount, names: Collection[str] | None = None) -> list[Segment]:
    """Return the next segments of these files, or of all. Those of recordings are still to be placed."""
    following = sample.next_segments(lambda file: _cut(file, jobs), names)
    if amount.unit == "segments":
        return list(islice(following, int(amount.value)))
    size = sum(
        file.size
        * (amount.value / 100 if amount.unit == "percent" else min(60 * amount.value / (file.seconds or 1), 1))
        for file in sample.files
        if names is None or file.name in names
    )
    return list(_up_to(following, size))


def _up_to(segments: Iterable[Segment], size: float) -> Iterator[Segment]:
    for segment in segments:
        yield segment
        if (size := size - segment.size) < 1e-6:
            return


def read_transcript(file: SampledFile, jobs: Jobs) -> Transcript:
    """Return a file's transcript, provided that it is still the one that was drawn from."""
    if job := jobs.get(file.name):
        parsed = _reader.read(job, "hyp")
        if fingerprint_of(job, parsed.source.sha256) == file.fingerprint:
            return parsed.transcript
    text = Message("“{name}” has changed since the sample was drawn. Draw its sample again.", name=file.name)
    raise InputError("redraw", text)


def _cut(file: SampledFile, jobs: Jobs) -> tuple[Sequence[float], Callable[[int], Placement | None]]:
    if file.duration is not None:
        count = cutting.count_windows(file.duration)
        return [file.size / count] * count, lambda _: None
    transcript = read_transcript(file, jobs)
    words = cutting.split_words(transcript)
    ranges, sizes = zip(*cutting.cut_text(transcript, words), strict=True)

    def place(index: int) -> Placement:
        first, stop = ranges[index].start, ranges[index].stop
        timed = cutting.with_given_times(transcript, words[first:stop])
        placement = placement_of(transcript, [*words[:first], *timed, *words[stop:]], first, stop)
        times = [time for passage in placement.passages for word in passage.times for time in word[2:]]
        return replace(placement, start=min(times), end=max(times)) if times else placement

    return sizes if len(sizes) > 1 else [file.size], place


def placement_of(transcript: Transcript, words: Sequence[Word], first: int, stop: int) -> Placement:
    """Return the placement of the words from the rank `first` up to `stop`, without times."""
    before, after = words[max(first - _CONTEXT_WORDS, 0) : first], words[stop : stop + _CONTEXT_WORDS]
    passages_of = partial(cutting.passages_of, transcript)
    return Placement((first, stop), passages_of(words[first:stop]), passages_of(before), passages_of(after))


def _drawn_round(job: ScoringJob, file: SampledFile) -> Transcript:
    """Return the version of a transcript that the segments were drawn from, or the present one if that is gone."""
    for side in (replace(job.hypothesis, edited=None), *reversed(job.earlier)):
        with suppress(InputError):
            parsed = _reader.read(job, "hyp", side)
            if fingerprint_of(replace(job, hypothesis=side), parsed.source.sha256) == file.fingerprint:
                return parsed.transcript
    return _reader.read(job, "hyp").transcript


def renewed(sample: Sample, jobs: Jobs, files: Sequence[SampledFile], groups: Mapping[str, str]) -> Sample:
    """Give a new draw to each group with a changed file, and return the sample itself if there is none.

    `files` were measured just now, with a new seed, and lack those of the `jobs` that could not be read. `groups` has
    the group of each job. The transcribers know the old segments, so those only show what was fixed.
    """
    old = sample.file_by_name
    changed = {
        file.name
        for file in files
        if file.name not in old or (old[file.name].fingerprint, old[file.name].size) != (file.fingerprint, file.size)
    }
    changed |= old.keys() - {file.name for file in files}
    # Nothing tells to which group a file belonged once it is gone.
    is_any_gone = bool(old.keys() - jobs.keys())
    if not changed:
        return sample
    changed_groups = {groups.get(name) for name in changed}
    new = [file for file in files if is_any_gone or groups.get(file.name) in changed_groups]
    kept = {file.name for file in files}.difference(file.name for file in new)
    heard = {segment.name for segment in sample.segments} | {revision.name for revision in sample.revisions}
    checked = {name: [item for item in sample.corrected_segments(name) if item.is_checked] for name in heard}
    revisions = [revision for revision in sample.revisions if revision.name in kept]
    for file in new:
        if file.name in old and (checked.get(file.name) or file.name in changed):
            job = jobs[file.name]
            after = _reader.read(job, "hyp").transcript
            is_unchanged = old[file.name].fingerprint == file.fingerprint
            before = after if is_unchanged else _drawn_round(job, old[file.name])
            revision = compare_deliveries(file.name, checked.get(file.name, []), before, after, job.rules)
            revisions.append(replace(revision, is_unchanged=is_unchanged))
    return replace(
        sample,
        seed=sample.seed if groups else new[0].seed,
        files=(*(file for file in sample.files if file.name in kept), *new),
        segments=tuple(sample.segments_of(kept)),
        revisions=tuple(revisions),
    )
