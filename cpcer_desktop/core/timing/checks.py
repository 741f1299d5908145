"""Whether a side has the times that the time-aware metrics need. Missing times are never invented."""

import math
from collections.abc import Sequence

from cpcer_desktop.core.problems import Notice, Side
from cpcer_desktop.core.tokens import Tokenized
from cpcer_desktop.core.transcript import Utterance
from cpcer_desktop.i18n import Message


def check_times(side: Tokenized, name: Side) -> list[Notice]:
    """Empty when timing can be scored. Each notice has the line of the first utterance concerned."""

    def notice(code: str, text: Message, utterances: Sequence[Utterance]) -> Notice:
        return Notice(code, text, min(utterance.line for utterance in utterances), name)

    notices = []
    total = len(side.utterances)
    if no_start := [u for u in side.utterances if not _is_time(u.start)]:
        text = Message(
            "Timing is not scored: start times are missing ({count:,} of {total:,} utterances). "
            "Use a file with start and end times, such as SRT, VTT or JSON.",
            count=len(no_start),
            total=total,
        )
        notices.append(notice("no_start_times", text, no_start))
    no_end = [u for u in side.utterances if not _is_time(u.end)]
    # Text without any times gets one notice, as the first already asks for both.
    if any(_is_time(u.start) for u in no_end):
        text = Message(
            "Timing is not scored: end times are missing ({count:,} of {total:,} utterances). "
            "Use a file with start and end times, such as SRT, VTT or JSON.",
            count=len(no_end),
            total=total,
        )
        notices.append(notice("no_end_times", text, no_end))
    if backwards := [u for u in side.utterances if u.start is not None and u.end is not None and u.end < u.start]:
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
