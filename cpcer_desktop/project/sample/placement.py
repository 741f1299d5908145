"""Find the words of a recording's segment, by listening only around it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from cpcer_desktop.audio.analysis import TimeSpan
from cpcer_desktop.audio.word_times import WordAlignment
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.recordings import open_recording
from cpcer_desktop.project.sample import segments as cutting
from cpcer_desktop.project.sample.draw import Sample, SampledFile, Segment
from cpcer_desktop.project.sample.drawing import Jobs, placement_of, read_transcript
from cpcer_desktop.project.sample.segments import Cut, Word
from cpcer_desktop.review.recording_times import AnalyzedRecording, sync_point_in
from cpcer_desktop.scoring.error_rates import ProgressCallback, ignore_progress
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Transcript

_MARGINS_SECONDS = 3, 25, 60
"""How far around a segment the model listens, in turn, until it has met typed words on both sides."""
_LONGEST_TRUSTED_UTTERANCE = 150
_NEAR_EDGE_SECONDS = 2


def place_segment(
    segment: Segment,
    sample: Sample,
    transcript: Transcript,
    recording: AnalyzedRecording,
    *,
    can_hear: bool,
) -> Segment | TimeSpan:
    """Return the segment with its words or, if `can_hear`, the span that the model should hear first."""
    start, end = window_of(segment, sample.file_by_name[segment.name])
    others = [other for other in sample.segments_of({segment.name}) if other.id != segment.id]
    points = (sync_point_in(transcript, *point) for item in (*others, segment) for point in item.sync_points)
    alignment = replace(recording, sync_points=(*recording.sync_points, *points)).align(transcript)
    analysis = recording.analysis
    if analysis.problem and analysis.is_unreadable:
        text = Message("{file}: {message}", file=analysis.file_name, message=analysis.problem)
        raise InputError("unreadable_recording", text)
    is_sure = not alignment.words or _has_close_times(alignment) or not alignment.speech.between(start, end)
    matched = [alignment.match.heard[heard].start for _, heard in alignment.match.pairs]
    for margin in () if is_sure else _MARGINS_SECONDS:
        first, last = max(start - margin, 0), min(end + margin, analysis.duration)
        if analysis.unheard_chunks(first, last):
            if can_hear:
                return first, last
            break
        is_led = first == 0 or any(first <= time <= start + _NEAR_EDGE_SECONDS for time in matched)
        is_followed = last == analysis.duration or any(end - _NEAR_EDGE_SECONDS <= time <= last for time in matched)
        if is_sure := is_led and is_followed:
            break
    words = [Word(*word[:3], *alignment.span_of(*word[:3]) or (0, 0)) for word in cutting.split_words(transcript)]
    return _with_words(segment, sample, transcript, words, not is_sure)


def read_and_place(
    segment: Segment, sample: Sample, jobs: Jobs, recording: AnalyzedRecording, can_hear: bool
) -> Segment | TimeSpan:
    """Do what `place_segment` does, in a process that has yet to read the transcript."""
    transcript = read_transcript(sample.file_by_name[segment.name], jobs)
    return place_segment(segment, sample, transcript, recording, can_hear=can_hear)


def missing_recording_error(name: str) -> InputError:
    text = Message("The recording of “{name}” was not found. Choose the folder of recordings.", name=name)
    return InputError("no_recording", text)


def place_segments(
    delivery: Delivery, segments: Sequence[Segment], model: Path | None, progress: ProgressCallback = ignore_progress
) -> None:
    """Place segments of a delivery's sample, one recording after another. The pairs keep what was heard."""
    from cpcer_desktop.audio.hearing import hear
    from cpcer_desktop.audio.recognizer import Recognizer

    load_model, done = cache(Recognizer), 0
    for name in dict.fromkeys(segment.name for segment in segments):
        if (pair := delivery.pair_named(name)) is None or (path := delivery.recording_of(name)) is None:
            raise missing_recording_error(name)
        assert delivery.sample
        transcript = read_transcript(delivery.sample.file_by_name[name], {name: pair.job()})
        sound, analysis = open_recording(path, delivery.shared.pcm_rate, pair.listening.analysis)
        for segment in (segment for segment in segments if segment.name == name):
            while True:
                recording = AnalyzedRecording(analysis, pair.listening.sync_points, pair.listening.offset)
                placed = place_segment(segment, delivery.sample, transcript, recording, can_hear=bool(model))
                if isinstance(placed, Segment):
                    break
                assert model and sound
                (analysis,) = deque(hear(load_model(model), sound, analysis, transcript, *placed), maxlen=1)
            delivery.put_segments([placed], undoable=False)
            progress((done := done + 1) / len(segments))
        pair.set_analysis(analysis)


def _has_close_times(alignment: WordAlignment) -> bool:
    """Tell whether the transcript's own times place every word well enough."""
    return alignment.method == "given" and all(
        utterance.word_times or len(utterance.text) <= _LONGEST_TRUSTED_UTTERANCE
        for utterance in alignment.transcript.utterances
    )


def window_of(segment: Segment, file: SampledFile) -> tuple[float, float]:
    """Return the part of its recording that a segment stands for, before its edges are moved to gaps between words."""
    duration = file.duration or 0.0
    length = duration / cutting.count_windows(duration)
    return segment.index * length, (segment.index + 1) * length


def _with_words(
    segment: Segment, sample: Sample, transcript: Transcript, timed_words: Sequence[Word], is_estimate: bool
) -> Segment:
    """Give a segment the words that are said in its part of the recording.

    Times improve as more is heard, so a segment keeps to the edges of the segments that were placed before it. No word
    is then in two segments, or left between two neighbours.
    """
    file, words = sample.file_by_name[segment.name], cutting.in_time_order(timed_words)
    count, (start, end) = cutting.count_windows(file.duration or 0), window_of(segment, file)
    others = {
        other.index: other.placement
        for other in sample.segments_of({file.name})
        if other.placement and other.id != segment.id
    }
    lowest = max((placement.words[1] for index, placement in others.items() if index < segment.index), default=0)
    highest = min((p.words[0] for index, p in others.items() if index > segment.index), default=len(words))
    opening = cutting.cut_near(words, start) if segment.index else Cut(0, 0.0)
    closing = cutting.cut_near(words, end) if segment.index + 1 < count else Cut(len(words), round(end, 2))
    if neighbour := others.get(segment.index - 1):
        opening = Cut(neighbour.words[1], neighbour.end or start)
    if neighbour := others.get(segment.index + 1):
        closing = Cut(neighbour.words[0], neighbour.start or end)
    first = min(max(opening.word, lowest), highest)
    placement = placement_of(transcript, words, first, min(max(closing.word, first), highest))
    placement = replace(placement, start=opening.time, end=closing.time, is_estimate=is_estimate)
    return replace(segment, placement=placement)
