"""Convert the analysis of a recording to and from its record in a work file."""

from itertools import chain, pairwise

from cpcer_desktop.audio.analysis import HeardChunk, HeardWord, RecordingAnalysis, TypedWord
from cpcer_desktop.project.storage import records


def analysis_record(analysis: RecordingAnalysis) -> records.RecordingAnalysis:
    return records.RecordingAnalysis(
        analysis.file_name,
        analysis.fingerprint,
        analysis.duration,
        [(*run, count) for run, count in zip(analysis.speech, analysis.syllable_counts, strict=True)],
        list(analysis.audible),
        list(analysis.cuts),
        analysis.listener,
        [records.HeardChunk(chunk.index, list(chunk.words), list(chunk.typed)) for chunk in analysis.heard],
        analysis.problem,
    )


def analysis_from(record: records.RecordingAnalysis) -> RecordingAnalysis:
    """Return the stored analysis, or raise `ValueError` if its parts contradict each other."""
    speech = tuple((start, end) for start, end, _ in record.speech)
    for times in chain(*speech), chain(*record.audible), record.cuts:
        rising = [*times]
        if any(early >= late for early, late in pairwise(rising)) or max(rising, default=0) > record.duration:
            raise ValueError("the times of an analysis do not rise")
    if any(chunk.index > len(record.cuts) for chunk in record.heard):
        raise ValueError("a chunk lies outside its recording")
    analysis = RecordingAnalysis(
        duration=record.duration,
        speech=speech,
        syllable_counts=tuple(count for *_, count in record.speech),
        audible=tuple(record.audible),
        cuts=tuple(record.cuts),
        listener=record.listener,
        file_name=record.file_name,
        fingerprint=record.fingerprint,
        problem=record.problem,
    )
    return analysis.with_chunks(
        HeardChunk(chunk.index, tuple(map(HeardWord._make, chunk.words)), tuple(map(TypedWord._make, chunk.typed)))
        for chunk in record.heard
    )
