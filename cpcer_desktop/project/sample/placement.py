"""Find the words of a recording's segment, by listening only around it."""

from collections.abc import Sequence
from dataclasses import replace

from cpcer_desktop.audio.analysis import RecordingAnalysis, TimeSpan
from cpcer_desktop.audio.word_times import FixedTime, WordAlignment
from cpcer_desktop.project.sample import segments as cutting
from cpcer_desktop.project.sample.draw import Sample, SampledFile, Segment
from cpcer_desktop.project.sample.drawing import placement_of
from cpcer_desktop.project.sample.segments import Cut, Word
from cpcer_desktop.scoring.transcript import Transcript

_MARGINS_SECONDS = 3, 25, 60
"""How far around a segment the model listens, in turn, until it has met typed words on both sides."""
_LONGEST_TRUSTED_UTTERANCE = 150
_NEAR_EDGE_SECONDS = 2


def place_segment(
    segment: Segment,
    sample: Sample,
    transcript: Transcript,
    analysis: RecordingAnalysis,
    offset: float = 0.0,
    *,
    can_hear: bool,
) -> Segment | TimeSpan:
    """Return the segment with its words or, if `can_hear`, the span that the model should hear first."""
    start, end = window_of(segment, sample.file_by_name[segment.name])
    others = [other for other in sample.segments_of({segment.name}) if other.id != segment.id]
    sync_points = [FixedTime(*point) for item in (*others, segment) for point in item.sync_points]
    alignment = WordAlignment(transcript, analysis, sync_points, offset)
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
