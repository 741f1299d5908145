"""Find the recordings of a project's transcripts, and analyze them with or without the speech model."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cpcer_desktop.audio.analysis import RecordingAnalysis
from cpcer_desktop.audio.pcm import is_headerless
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.file_names import RecordingFinder, file_display_name, name_and_role, name_key
from cpcer_desktop.project.inputs import Input
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.scoring_job import ScoringJob, SideReader
from cpcer_desktop.scoring.error_rates import ProgressCallback, ignore_progress
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Transcript
from cpcer_desktop.tasks.workers import run_in_workers

if TYPE_CHECKING:
    from cpcer_desktop.audio.recognizer import Recognizer
    from cpcer_desktop.audio.recording import Recording

_FINGERPRINT_BYTES = 1 << 18
_SHORT_RECORDING_BYTES = 2_000_000


class FoundRecordings(NamedTuple):
    """The recording of each job, if one was found, and the recordings that no transcript belongs to."""

    of_jobs: list[Path | None]
    without_transcript: list[Input]


def find_recordings(jobs: Sequence[ScoringJob], folder: Path | None, expected: Sequence[Path] = ()) -> FoundRecordings:
    """Look for each job's recording beside its transcript and in `folder`. This lists folders, so it can be slow.

    Every recording in the `expected` folders should have a transcript.
    """
    finder = RecordingFinder()
    paths: list[Path | None] = []
    transcripts: Counter[str] = Counter()
    transcript_folders = {job.hypothesis.path.parent.name for job in jobs if job.hypothesis.path}
    for job in jobs:
        listed = job.match.hypothesis if job.match else None
        path, files = None, [job.hypothesis.path] if job.hypothesis.path else []
        if files and not job.hypothesis.is_withheld:
            recording_id = job.hypothesis.recording
            path = finder.find(files, recording_id, folder)
            if path is None and listed and listed.sole_id:
                path = finder.find(files, listed.sole_id, folder)
            # A recording in another transcriber's folder is theirs, however alike the names are.
            if path and path.parent.name in transcript_folders - {parent.name for parent in files[0].parents}:
                path = None
            transcripts[_key_of(path) if path else name_key(recording_id or file_display_name(files[0]))] += 1
        paths.append(path)

    taken = {(path.parent, _key_of(path)) for path in paths if path}
    orphans: dict[tuple[Path, str], Input] = {}
    for root in expected:
        # One recording may be there in several formats, and several folders may use the same name.
        by_name: defaultdict[str, dict[Path, Path]] = defaultdict(dict)
        for path in finder.recordings_in(root):
            by_name[_key_of(path)].setdefault(path.parent, path)
        for key, copies in by_name.items():
            for parent, path in copies.items() if len(copies) > transcripts[key] else ():
                if (parent, key) not in taken:
                    orphans.setdefault((parent, key), Input(path, name_and_role(path.relative_to(root))[0]))
    return FoundRecordings(paths, list({item.key: item for item in orphans.values()}.values()))


def attach_recordings(delivery: Delivery, pairs: Sequence[Pair], found: FoundRecordings) -> None:
    """Give the pairs the recordings that were found for their jobs, unless they have one.

    Each recording without a transcript becomes a row with no text, which counts as a missing file.
    """
    with delivery.history.step():
        for pair, path in zip(pairs, found.of_jobs, strict=True):
            if path and pair.listening.recording is None:
                pair.set_listening(replace(pair.listening, recording=path), undoable=False)
        chosen = {pair.listening.recording for pair in delivery.pairs if not pair.hyp.is_blank}
        orphans = [item for item in found.without_transcript if item.path not in chosen]
        if (pairing := delivery.pairing.with_missing_transcripts(orphans)) != delivery.pairing:
            delivery.history.change(delivery, "pairing", delivery.prepare_pairing(pairing), undoable=False)


def _key_of(recording: Path) -> str:
    return name_key(file_display_name(recording))


def fingerprint(path: Path, pcm_rate: int) -> str:
    """Return what identifies a recording's sound wherever the file is copied to, without reading all of it."""
    with suppress(OSError), path.open("rb") as file:
        size = path.stat().st_size
        digest = hashlib.sha256(f"{size} {pcm_rate if is_headerless(path) else ''}".encode())
        for quarter in range(5):
            file.seek(max(size - _FINGERPRINT_BYTES, 0) * quarter // 4)
            digest.update(file.read(_FINGERPRINT_BYTES))
        return digest.hexdigest()[:32]
    return ""


def analyze_recording(path: Path, pcm_rate: int, known: RecordingAnalysis | None = None) -> RecordingAnalysis:
    """Return the quick analysis of a recording, or the `known` one if it is of the same sound.

    A recording that cannot be read gives an analysis with a `problem` and no duration.
    """
    return _still_valid(known, path, pcm_rate) or open_recording(path, pcm_rate)[1]


def open_recording(
    path: Path, pcm_rate: int, known: RecordingAnalysis | None = None
) -> tuple["Recording | None", RecordingAnalysis]:
    """Return a recording's sound, if it can be read, and its analysis as `analyze_recording` gives it."""
    from cpcer_desktop.audio.recording import read_recording
    from cpcer_desktop.audio.voice_activity import analyze_sound

    try:
        sound = read_recording(path, pcm_rate)
    except InputError as error:
        unreadable = RecordingAnalysis(0.0, file_name=path.name, problem=error.text)
        return None, _still_valid(known, path, pcm_rate) or unreadable
    return sound, _still_valid(known, path, pcm_rate) or replace(
        analyze_sound(sound), file_name=path.name, fingerprint=fingerprint(path, pcm_rate), problem=sound.problem
    )


def _still_valid(known: RecordingAnalysis | None, path: Path, pcm_rate: int) -> RecordingAnalysis | None:
    """Return the known analysis if it is of this sound. It also outlives a file that is away, as on another PC."""
    if not (known and known.fingerprint):
        return None
    found = fingerprint(path, pcm_rate)
    is_valid = found == known.fingerprint if found else known.file_name == path.name
    return replace(known, file_name=path.name) if is_valid else None


def hear_recording(
    recognizer: "Recognizer",
    path: Path,
    pcm_rate: int,
    transcript: Transcript,
    known: RecordingAnalysis | None = None,
    progress: ProgressCallback = ignore_progress,
) -> RecordingAnalysis:
    """Return the analysis of a recording once the model has heard all of it."""
    from cpcer_desktop.audio.hearing import hear

    sound, analysis = open_recording(path, pcm_rate, known)
    for analysis in hear(recognizer, sound, analysis, transcript) if sound else ():  # noqa: B020
        progress(analysis.heard_share)
    return analysis


def analyze_project(project: Project, model: Path | None, progress: ProgressCallback = ignore_progress) -> None:
    """Analyze the recording of every transcript that has one. With a `model`, it hears them all.

    This raises `InputError` for a model that cannot be used. A recording's own fault ends up in its analysis.
    """
    pairs = [pair for pair in project.pairs if pair.job().can_inspect and pair.listening.recording]
    if not pairs:
        return
    pcm_rate = project.shared.pcm_rate
    analyses = _hear_pairs(pairs, pcm_rate, model, progress) if model else _analyze_pairs(pairs, pcm_rate, progress)
    with project.history.step():
        for pair, analysis in analyses:
            pair.set_analysis(analysis)


def _analyze_item(pcm_rate: int, item: tuple[Path, RecordingAnalysis | None]) -> RecordingAnalysis:
    return analyze_recording(item[0], pcm_rate, item[1])


def _analyze_pairs(
    pairs: Sequence[Pair], pcm_rate: int, progress: ProgressCallback
) -> Iterable[tuple[Pair, RecordingAnalysis]]:
    items = [(path, pair.listening.analysis) for pair in pairs if (path := pair.listening.recording)]
    analyze = partial(_analyze_item, pcm_rate)
    results = run_in_workers(analyze, items) if len(items) > 1 else enumerate(map(analyze, items))
    for done, (index, result) in enumerate(results, 1):
        if isinstance(result, InputError):
            result = RecordingAnalysis(0.0, file_name=items[index][0].name, problem=result.text)
        yield pairs[index], result
        progress(done / len(pairs))


def _hear_pairs(
    pairs: Sequence[Pair], pcm_rate: int, model: Path, progress: ProgressCallback
) -> Iterable[tuple[Pair, RecordingAnalysis]]:
    from cpcer_desktop.audio.recognizer import Recognizer

    recognizer = Recognizer(model)
    paths = {pair: path for pair in pairs if (path := pair.listening.recording)}
    sizes = {pair: max(path.stat().st_size if path.is_file() else 0, 1) for pair, path in paths.items()}
    done, total = 0, sum(sizes.values())

    def hear_pair(pair: Pair, report: ProgressCallback = ignore_progress) -> RecordingAnalysis:
        try:
            transcript = SideReader().read(pair.job(), "hyp").transcript
        except InputError:  # The file's own row will say why.
            return analyze_recording(paths[pair], pcm_rate, pair.listening.analysis)
        return hear_recording(recognizer, paths[pair], pcm_rate, transcript, pair.listening.analysis, report)

    # A short recording has too few chunks to keep every worker busy, so several are heard at once.
    short = [pair for pair in pairs if sizes[pair] < _SHORT_RECORDING_BYTES]
    with ThreadPoolExecutor(recognizer.workers) as pool:
        for pair, analysis in zip(short, pool.map(hear_pair, short), strict=True):
            yield pair, analysis
            progress((done := done + sizes[pair]) / total)
    for pair in (pair for pair in pairs if sizes[pair] >= _SHORT_RECORDING_BYTES):
        yield pair, hear_pair(pair, lambda share: progress((done + share * sizes[pair]) / total))  # noqa: B023
        done += sizes[pair]
