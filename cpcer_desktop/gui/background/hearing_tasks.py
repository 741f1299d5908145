"""Background tasks that analyze recordings and let the speech model hear them.

They run in a child process, which keeps the model and the latest recording's sound from one task to the next.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from cpcer_desktop.audio.analysis import RecordingAnalysis
from cpcer_desktop.audio.model_folder import check_model, listener_name
from cpcer_desktop.project.recordings import analyze_recording, open_recording
from cpcer_desktop.project.scoring_job import ScoringJob, SideReader
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Transcript
from cpcer_desktop.tasks.processes import send_partial_result
from cpcer_desktop.tasks.tuning import lower_priority
from cpcer_desktop.tasks.workers import run_in_workers

if TYPE_CHECKING:
    from cpcer_desktop.audio.recognizer import Recognizer
    from cpcer_desktop.audio.recording import Recording

_STEP_SECONDS = 4.0

_reader = SideReader()
_sounds: "dict[str, Recording]" = {}


@dataclass(frozen=True)
class HearingStep:
    """A few seconds of work on one recording. Between steps, the window can follow the user and their edits.

    The model hears the chunks that `RecordingAnalysis.unheard_chunks(*span)` names. A recording that another model has
    heard to its end is heard again only if `insists_on_model`.
    """

    job: ScoringJob
    recording: Path
    pcm_rate: int
    known: RecordingAnalysis | None
    model: Path | None
    span: tuple[float, float | None]
    insists_on_model: bool


def run_hearing_step(step: HearingStep) -> bool:
    """Send any new `RecordingAnalysis` and then each `HeardChunk` as partial results. Return whether all is done."""
    from cpcer_desktop.audio.hearing import Listener
    from cpcer_desktop.audio.syllables import language_of

    if step.known and step.known.fingerprint:
        analysis = analyze_recording(step.recording, step.pcm_rate, step.known)
    else:
        analysis = _open(step)[1]
    if analysis != step.known:
        send_partial_result(analysis)
    if step.model is None or analysis.is_unreadable or (transcript := _transcript_of(step.job)) is None:
        return True
    language = language_of(transcript)
    if analysis.is_fully_heard and analysis.listener.endswith(language) and not step.insists_on_model:
        return True
    check_model(step.model)
    renewed = analysis.for_listener(listener_name(step.model, language))
    if not (unheard := renewed.unheard_chunks(*step.span)):
        return True
    if (sound := _sounds.get(analysis.fingerprint) or _open(step)[0]) is None:
        return True  # The recording has gone, which the player reports.
    recognizer = _recognizer(step.model)  # A model that does not load must not cost what another has heard.
    if renewed is not analysis:
        send_partial_result(renewed)
    for chunk in Listener(recognizer, sound, renewed, transcript).hear_all(_for_one_step(unheard)):
        send_partial_result(chunk)
    return False


def analyze_recordings(pcm_rate: int, recordings: Sequence[tuple[Path, RecordingAnalysis | None]]) -> None:
    """Make the quick analyses on all cores. Send each index with its analysis, or `None` if the known one holds."""
    items = [(path, pcm_rate, known) for path, known in recordings]
    for index, result in run_in_workers(_analyze_if_changed, items):
        if isinstance(result, InputError):
            result = RecordingAnalysis(0.0, file_name=items[index][0].name, problem=result.text)
        send_partial_result((index, result))


def _analyze_if_changed(item: tuple[Path, int, RecordingAnalysis | None]) -> RecordingAnalysis | None:
    analysis = analyze_recording(*item)
    return None if analysis == item[2] else analysis


def _for_one_step(indexes: Sequence[int]) -> Iterator[int]:
    deadline = time.monotonic() + _STEP_SECONDS
    for index in indexes:
        yield index
        if time.monotonic() > deadline:
            return


def _transcript_of(job: ScoringJob) -> Transcript | None:
    """Return the text whose words the model should judge. Why a text is unreadable is shown beside it."""
    with suppress(InputError):
        transcript = _reader.read(job, "ref" if job.hypothesis.is_blank else "hyp").transcript
        return transcript if transcript.utterances else None
    return None


def _open(step: HearingStep) -> "tuple[Recording | None, RecordingAnalysis]":
    _sounds.clear()
    sound, analysis = open_recording(step.recording, step.pcm_rate, step.known)
    if sound:
        _sounds[analysis.fingerprint] = sound
    return sound, analysis


@lru_cache(maxsize=1)
def _recognizer(folder: Path) -> "Recognizer":
    from cpcer_desktop.audio.recognizer import Recognizer

    lower_priority()
    return Recognizer(folder)
