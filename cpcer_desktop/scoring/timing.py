"""Work with utterance times: estimate when a part was spoken, check times and start the timed metrics.

The timed metrics never invent a missing time. Importing this module loads neither numpy nor scipy.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from math import inf

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import SIDES, InputError, Notice, Side
from cpcer_desktop.scoring.result import TimingScore
from cpcer_desktop.scoring.tokens import TokenizedTranscript
from cpcer_desktop.scoring.transcript import Utterance

TimeRange = tuple[float, float]

# A Hangul syllable is three bytes and takes about as long as three Latin letters.
_BYTES_A_SECOND = 15


def estimate_duration(letters: str) -> float:
    """Return the seconds that these letters take to say at an ordinary pace."""
    return len(letters.encode(errors="replace")) / _BYTES_A_SECOND


def utterance_times(side: TokenizedTranscript, index: int) -> TimeRange | None:
    """Return an utterance's start and end, or `None` if it has no start.

    A missing end is the next start, or the time that the words take at an ordinary pace, whichever is sooner.
    """
    utterance, following = side.utterances[index], side.utterances[index + 1 : index + 2]
    if utterance.start is None:
        return None
    if utterance.end is not None:
        return utterance.start, utterance.end
    next_start = next(
        (later.start for later in following if later.start is not None and later.start > utterance.start), inf
    )
    return utterance.start, min(utterance.start + estimate_duration(side.lines[index].replace(" ", "")), next_start)


def position_at_time(side: TokenizedTranscript, seconds: float) -> int:
    """Return how many joined tokens were spoken before a time. The side must be in order of time."""
    stream = side.joined
    slot = bisect_right(stream.indexes, seconds, key=lambda index: side.utterances[index].start or 0.0) - 1
    if slot < 0 or not (times := utterance_times(side, stream.indexes[slot])):
        return 0
    index, first, size = stream.indexes[slot], stream.offsets[slot], stream.offsets[slot + 1] - stream.offsets[slot]
    if later := [word.offset for word in side.utterances[index].word_times if word.start >= seconds]:
        return first + bisect_left(side.token_spans(index), (later[0], 0))
    return first + (round(size * (seconds - times[0]) / (times[1] - times[0])) if seconds < times[1] else size)


def slice_with_times(side: TokenizedTranscript, index: int, start: int, end: int) -> Utterance:
    """Return `text[start:end]` of an utterance, timed by its words or else by its share of the letters."""
    whole = side.utterances[index]
    part, times = whole.sliced(start, end), utterance_times(side, index)
    if part is whole or times is None:
        return part
    if part.word_times:
        return _timed_by_words(part, whole, start, end)
    before, until, size = (len("".join(side.normalizer.words(whole.text[:offset]))) for offset in (start, end, None))
    pace = (times[1] - times[0]) / max(size, 1)
    begins, ends = (round(times[0] + pace * letters, 3) for letters in (before, until))
    return part._replace(start=begins, end=None if whole.end is None else ends)


def _timed_by_words(part: Utterance, whole: Utterance, start: int, end: int) -> Utterance:
    later = next((word.start for word in whole.word_times if word.offset >= end), None)
    begins = part.word_times[0].start if start else whole.start
    if whole.end is None or later is None:
        return part._replace(start=begins)
    return part._replace(start=begins, end=part.word_times[-1].end or later)


def without_ignored_times(utterances: Sequence[Utterance], ignored: Sequence[TimeRange]) -> Iterator[Utterance]:
    """Yield the utterances without the speech that lies in ignored time ranges.

    A timed word is left out if its middle is in such a range, and other utterances only if they lie wholly in one.
    """
    for utterance in utterances:
        spans = [(first, last) for first, last in ignored if _may_overlap(utterance, (first, last))]
        if spans and utterance.word_times:
            yield from _words_outside(utterance, spans)
        elif not any(_lies_in(utterance, span) for span in spans):
            yield utterance


def _may_overlap(utterance: Utterance, span: TimeRange) -> bool:
    return (utterance.start or 0.0) <= span[1] and (utterance.end is None or utterance.end >= span[0])


def _lies_in(utterance: Utterance, span: TimeRange) -> bool:
    start, end = utterance.start, utterance.end
    return start is not None and end is not None and span[0] <= start and end <= span[1]


def _words_outside(utterance: Utterance, spans: Sequence[TimeRange]) -> Iterator[Utterance]:
    words = utterance.word_times
    edges = [0, *(word.offset for word in words[1:]), len(utterance.text)]

    def is_ignored(number: int) -> bool:
        middle = (words[number].start + (words[number].end or words[number].start)) / 2
        return any(first <= middle < last for first, last in spans)

    for leaves, group in groupby(range(len(words)), is_ignored):
        if not leaves:
            numbers = list(group)
            start = edges[numbers[0]]
            end = start + len(utterance.text[start : edges[numbers[-1] + 1]].rstrip())
            yield _timed_by_words(utterance.sliced(start, end), utterance, start, end)


def check_times(side: TokenizedTranscript, name: Side) -> list[Notice]:
    """Return notices about missing or reversed times, or an empty list if timing can be scored.

    Each notice has the line of the first utterance concerned.
    """

    def notice(code: str, text: Message, utterances: Sequence[Utterance]) -> Notice:
        return Notice(code, text, min(utterance.line for utterance in utterances), name)

    notices = []
    total = len(side.utterances)
    if no_start := [utterance for utterance in side.utterances if not _is_time(utterance.start)]:
        text = Message(
            "Timing is not scored: start times are missing ({count:,} of {total:,} utterances). "
            "Use a file with start and end times, such as SRT, VTT or JSON.",
            count=len(no_start),
            total=total,
        )
        notices.append(notice("no_start_times", text, no_start))
    no_end = [utterance for utterance in side.utterances if not _is_time(utterance.end)]
    # Text without any times gets one notice, as the first already asks for both.
    if any(_is_time(utterance.start) for utterance in no_end):
        text = Message(
            "Timing is not scored: end times are missing ({count:,} of {total:,} utterances). "
            "Use a file with start and end times, such as SRT, VTT or JSON.",
            count=len(no_end),
            total=total,
        )
        notices.append(notice("no_end_times", text, no_end))
    if backwards := [
        utterance
        for utterance in side.utterances
        if utterance.start is not None and utterance.end is not None and utterance.end < utterance.start
    ]:
        text = Message(
            "Timing is not scored: the end time is before the start time ({count:,} of {total:,} utterances). "
            "Correct those times.",
            count=len(backwards),
            total=total,
        )
        notices.append(notice("end_before_start", text, backwards))
    return notices


def _is_time(seconds: float | None) -> bool:
    return seconds is not None and math.isfinite(seconds)


def score_timing(
    reference: TokenizedTranscript, hypothesis: TokenizedTranscript, collar: float, same_names: Collection[str] = ()
) -> TimingScore:
    """Return tcp and DER, or raise `InputError` for a side that fails `check_times`.

    `collar` is in seconds and affects only tcp. Each speaker in `same_names` is mapped to the speaker of that name.
    """
    # These load numpy and scipy.
    from cpcer_desktop.scoring.timed_metrics import score_diarization, score_tcp

    for side, name in zip((reference, hypothesis), SIDES, strict=True):
        if notices := check_times(side, name):
            raise InputError(notices[0].code, notices[0].text, notices[0].line, name)
    der, errors, speakers = score_diarization(reference.utterances, hypothesis.utterances, same_names)
    return TimingScore(
        tcp=score_tcp(reference, hypothesis, collar, same_names), der=der, errors=errors, speakers=speakers
    )
