"""How well and how cheaply a transcript is checked against its recording. Linux, with ffmpeg and the speech model.

The recordings are made from the public talks beside the checkout. The weights that rank suspect words were fitted on
the first two talks, so the figures of accuracy come from the other two. The estimate from pauses was tuned on all four,
joined with other seeds.
"""

import json
import os
import runpy
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks.measuring import run_python
from benchmarks.tables import header, line, seconds
from cpcer_desktop import Settings, read_file
from cpcer_desktop.audio.analysis import HeardChunk, HeardWord, RecordingAnalysis, TypedWord
from cpcer_desktop.audio.model_folder import default_model, model_hint
from cpcer_desktop.project.recordings import hear_recording, open_recording
from cpcer_desktop.review.detection import DetectorContext
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.recording_times import AnalyzedRecording
from cpcer_desktop.review.review_list import ReviewList
from cpcer_desktop.scoring.transcript import Transcript, Utterance

_SHARED = Path(__file__).parents[2] / "shared"
_SEEDS = (101, 102, 103)
_OMITTED_SECONDS = 20
_LISTENING_MARGIN = 1.0
_CHUNKS_REALLY_HEARD = 14
_PEER = """
import json, sys
from faster_whisper import WhisperModel
model = WhisperModel(sys.argv[1], compute_type="int8", cpu_threads=int(sys.argv[3]))
segments, _ = model.transcribe(
    sys.argv[2], language="ko", beam_size=1, temperature=0, word_timestamps=True, condition_on_previous_text=False
)
print(json.dumps([word.start for segment in segments for word in segment.words]))
"""

Truth = dict[str, Any]


@cache
def _make() -> Any:
    if not (tool := _SHARED / "tools" / "make_recording.py").is_file():
        raise SystemExit("The public talks are not beside the checkout.")
    return runpy.run_path(str(tool))["make"]


def _model() -> Path:
    if (model := default_model()) is None:
        raise SystemExit(str(model_hint()))
    return model


def _transcript(words: Sequence[Truth]) -> Transcript:
    texts = [word["text"] for word in words]
    return Transcript(tuple(Utterance(" ".join(texts[first : first + 12])) for first in range(0, len(texts), 12)))


def _check(transcript: Transcript, analysis: RecordingAnalysis) -> DetectorContext:
    return DetectorContext(transcript, Settings(), recording=AnalyzedRecording(analysis))


def _findings(context: DetectorContext, *kinds: str) -> list[Finding]:
    return [finding for finding in ReviewList(context).findings if finding.kind in kinds]


def _misses(context: DetectorContext, truth: Truth) -> list[float]:
    """Return how far off the start of each phrase is."""
    pairs = zip(context.word_times.words, truth["words"], strict=True)
    return [abs(word.start - true["start"]) for word, true in pairs if true["exact"]]


def _omissions_found(truth: Truth, analysis: RecordingAnalysis) -> Iterator[bool]:
    """Leave out one passage after another. What the model hears does not depend on the text, so it hears only once."""
    words = truth["words"]
    for start in range(10, int(truth["duration"]) - _OMITTED_SECONDS, 25):
        gone = [word for word in words if start <= word["start"] < start + _OMITTED_SECONDS]
        if gone:
            context = _check(_transcript([word for word in words if word not in gone]), analysis)
            found = _findings(context, "missing_speech")
            yield any(finding.start < gone[-1]["end"] and gone[0]["start"] < finding.end for finding in found)


def _errors_found(context: DetectorContext, truth: Truth) -> list[bool]:
    """Listen to the suspects in order of rank, each with a margin, for a quarter of the recording's length."""
    heard: set[int] = set()
    for finding in sorted(_findings(context, "suspect_word"), key=lambda finding: finding.rank):
        tenths = range(int((finding.start - _LISTENING_MARGIN) * 10), int((finding.end + _LISTENING_MARGIN) * 10))
        if len(heard.union(tenths)) / 10 > truth["duration"] / 4:
            break
        heard.update(tenths)
    return [int(error["time"] * 10) in heard for error in truth["errors"]]


def _accuracy(folder: Path, clips: Path, is_telephone: bool) -> list[str]:
    from cpcer_desktop.audio.recognizer import Recognizer

    recognizer = Recognizer(_model())
    with_model, without_model, omissions, stops, errors, false_alarms = [], [], [], [], [], 0
    for seed in _SEEDS:
        complete = _make()(folder / "talk", clips, seed=seed, telephone=is_telephone)
        whole_text = read_file(folder / "talk.txt").transcript
        # The same seed gives the same sound, so only the text differs.
        planted = _make()(folder / "talk", clips, seed=seed, errors=0.04, telephone=is_telephone)
        typed_text = read_file(folder / "talk.txt").transcript
        quick = open_recording(folder / "talk.wav", 16_000)[1]
        heard = hear_recording(recognizer, folder / "talk.wav", 16_000, typed_text, quick)

        with_model += _misses(_check(whole_text, heard), complete)
        without_model.append(median(_misses(_check(whole_text, quick), complete)))
        omissions += _omissions_found(complete, heard)
        for analysis in quick, heard:
            false_alarms += len(_findings(_check(whole_text, analysis), "missing_speech", "text_without_speech"))
        third = _transcript(complete["words"][: len(complete["words"]) // 3])
        stops.append(any(found.severity == "error" for found in _findings(_check(third, quick), "missing_speech")))
        errors += _errors_found(_check(typed_text, heard), planted)
    return [
        f"{fmean(miss <= 0.5 for miss in with_model):.0%} of {len(with_model)}",
        ", ".join(f"{miss:.2f}" for miss in without_model) + " s",
        f"{sum(map(bool, omissions))} of {len(omissions)}",
        str(false_alarms),
        f"{sum(stops)} of {len(stops)}",
        f"{fmean(errors):.0%} of {len(errors)}",
    ]


def hearing(folder: Path) -> None:
    _make()
    for talk in sorted(path for path in (_SHARED / "real" / "talks").iterdir() if path.is_dir())[2:]:
        shutil.copytree(talk, folder / "clips" / talk.name, copy_function=shutil.copyfile)
    titles = (
        "Phrase starts within 0.5 s, with the model",
        "Median miss without a model, in each recording",
        "20-second omissions found",
        "False alarms on complete transcripts",
        "Transcripts that stop at a third, found without a model",
        "Planted errors found in the top-ranked 25% of the time",
    )
    columns = [_accuracy(folder, folder / "clips", is_telephone) for is_telephone in (False, True)]
    header("Three recordings of five minutes", "Clean", "Telephone")
    for row in zip(titles, *columns, strict=True):
        line(*row)


def hearing_speed(folder: Path) -> None:
    """Compare whole processes. The peer runs at its quickest: no prompt from earlier text, and no second tries."""
    _make()(folder / "talk", seed=_SEEDS[0], errors=0.03)
    header("Threads", "`cpcer check`, CPU time", "faster-whisper, CPU time", "Ratio", "Our peak", "Peer's peak")
    cores = sorted(os.sched_getaffinity(0))
    for count in sorted({1, len(cores)}):
        os.sched_setaffinity(0, cores[:count])
        _, ours = run_python(["-m", "cpcer_desktop.cli", "check", folder / "talk.txt", "--json"])
        _, peer = run_python(["-c", _PEER, _model(), folder / "talk.wav", count])
        os.sched_setaffinity(0, cores)
        peaks = (f"{run.megabytes:.0f} MB" for run in (ours, peer))
        line(count, seconds(ours.cpu), seconds(peer.cpu), f"{ours.cpu / peer.cpu:.2f}×", *peaks)


def hearing_growth(folder: Path) -> None:
    """Repeat one recording for up to three hours. To save a quarter of an hour, the model hears only a part of it."""
    duration = _make()(folder / "talk", seed=_SEEDS[0], errors=0.03)["duration"]
    header(
        "Length", "Decoding and pauses", "Model, for each chunk", "Aligning by pauses", "Aligning and checks", "Peak"
    )
    for minutes in (45, 180):
        repeats = round(minutes * 60 / duration)
        ffmpeg = ["ffmpeg", "-v", "error", "-y", "-stream_loop", repeats - 1, "-i", folder / "talk.wav", "-c", "copy"]
        subprocess.run([*map(str, ffmpeg), folder / "long.wav"], check=True)
        times, run = run_python(["-m", "benchmarks.hearing", folder, repeats])
        line(f"{repeats * duration / 60:.0f} min", *map(seconds, times), f"{run.megabytes:.0f} MB")


def _long_recording(folder: Path, repeats: int) -> list[float]:
    """Check a long recording in this process, and return the CPU time of each step.

    The chunks that the model does not hear are filled with the true words, a tenth of them altered.
    """
    from cpcer_desktop.audio.hearing import Listener
    from cpcer_desktop.audio.recognizer import Recognizer

    truth = json.loads((folder / "talk.json").read_text("utf-8"))
    transcript = _transcript(truth["words"] * repeats)
    recognizer = Recognizer(_model())
    clock = [time.process_time()]
    sound, quick = open_recording(folder / "long.wav", 16_000)
    clock.append(time.process_time())
    chunks = quick.chunks
    indexes = [len(chunks) * number // _CHUNKS_REALLY_HEARD for number in range(_CHUNKS_REALLY_HEARD)]
    really_heard = list(Listener(recognizer, sound, quick, transcript).hear_all(indexes))
    clock.append(time.process_time())
    _findings(_check(transcript, quick))
    clock.append(time.process_time())

    words = [
        HeardWord(word["text"][: -1 if number % 10 == 0 else None], word["start"] + shift, word["end"] + shift, 1.0)
        for shift in (truth["duration"] * repeat for repeat in range(repeats))
        for number, word in enumerate(truth["words"])
    ]
    filled = []
    for index, (start, end) in enumerate(chunks):
        within = tuple(word for word in words if start <= word.start < end)
        filled.append(HeardChunk(index, within, tuple(TypedWord(word.text, 1.0, 1.0) for word in within)))
    began = time.process_time()
    found = _findings(_check(transcript, quick.with_chunks([*filled, *really_heard])), "missing_speech")
    if any(finding.severity == "error" for finding in found):
        raise SystemExit("The long recording was not aligned.")
    quick_time, model_time, pauses_time = (after - before for before, after in pairwise(clock))
    return [quick_time, model_time / len(indexes), pauses_time, time.process_time() - began]


if __name__ == "__main__":
    print(json.dumps(_long_recording(Path(sys.argv[1]), int(sys.argv[2]))))
