"""List a pair's notices and errors, each with the buttons that remedy it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from cpcer_desktop.formats import AmbiguousColumnsError
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.widgets.banner import Problem, Remedy
from cpcer_desktop.gui.widgets.captions import Text
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.swapped_sides import SWAPPED_FILES, can_swap_sides, swap_sides
from cpcer_desktop.reports import wording
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.notice_codes import NOTICES
from cpcer_desktop.scoring.problems import SIDES, InputError, Notice, Side

_START_HINT = Message(
    "Put a transcript in each pane above, and the score appears at once.\nTo try it, choose “Load example”."
)
_BLANK_HINTS = {
    "ref": Message("Now add the reference.\nIf there is none, choose “Review” to correct this one as you listen."),
    "hyp": Message("Now add the hypothesis."),
}
_WITHOUT_TIMING = Message("Score without times"), "timed", False
_JOINED = Message("Score as one text"), "by_utterance", False
_OPTION_REMEDIES: dict[str, tuple[Message, str, Any]] = {
    "discarded_letters": (Message("Score all letters"), "normalization", "letters"),
    "marks_as_text": (Message("Read as marks"), "markup", "either"),
    "no_start_times": _WITHOUT_TIMING,
    "no_end_times": _WITHOUT_TIMING,
    "excerpt": (Message("Score as an excerpt"), "excerpt", True),
    "swapped_names": (Message("Match speakers by name"), "speakers_by_name", True),
    "joined_utterances": (Message("Score sentence by sentence"), "by_utterance", True),
    "line_counts": _JOINED,
    "partial_ids": _JOINED,
    "no_shared_ids": _JOINED,
    "wrapped_words": (Message("Score characters"), "unit", "char"),
}
_SPEAKER_LABEL_CODES = ("sentence_label", "many_speakers", "too_many_speakers")
_FORMAT_CODES = ("resembles_format", "header_as_text")
_READ_OPTION_CODES = ("subtitle_languages", "tier_left_out", "other_text_field", "broken_bytes")
_PASSAGE_CODES = ("incomplete", "repetition")
# These make the score meaningless, so they come first in a banner, which shows one notice at a time.
_MOST_SERIOUS_CODES = {code for code, notice in NOTICES.items() if notice.is_serious}


class NoticeActions(NamedTuple):
    """The actions of the pair view that a notice's remedy can trigger."""

    show_read_options: Callable[[Side, bool], object]
    ignore_speakers: Callable[[Side], object]
    go_to_line: Callable[[Side, int], object]
    go_to_passage: Callable[[Side, int], object]
    open_many: Callable[[], object]
    show_numbers: Callable[[Point], object]


def empty_result_hint(session: PairSession) -> Text:
    """Return the text to show in place of the alignment while there is none."""
    blank = [side for side in SIDES if session.pair.side(side).is_blank]
    if session.failure:
        return ""
    if any(isinstance(problem, InputError) for problem in session_notices(session)):
        return Message("There is no score until the problem shown above is solved.")
    return _START_HINT if len(blank) == len(SIDES) else _BLANK_HINTS[blank[0]] if blank else Message("Scoring…")


def session_notices(session: PairSession) -> list[Notice | InputError]:
    """Return the notices and input errors from the session's latest preview."""
    preview = session.preview
    if preview is None or preview.quick_score:
        return list(preview.notices) if preview else []
    notices: list[Notice | InputError] = [preview.error] if preview.error else []
    for status in preview.sides.values():
        notices += [status] if isinstance(status, InputError) else status.notices
    return notices


def remedies_for(notice: Notice | InputError, session: PairSession, actions: NoticeActions) -> list[Remedy]:
    """Return the buttons that remedy a notice or an input error."""
    pair, side, code = session.pair, notice.side, notice.code
    remedies = []
    if code in _OPTION_REMEDIES:
        text, key, value = _OPTION_REMEDIES[code]
        remedies.append(Remedy(text, lambda: pair.amend_rules(OPTIONS[key].with_value(pair.shared.rules, value))))
    if code == SWAPPED_FILES and can_swap_sides(pair):
        remedies.append(Remedy(Message("Swap the sides"), partial(swap_sides, pair)))
    if side is None:
        return remedies
    if code in _SPEAKER_LABEL_CODES:
        remedies.append(Remedy(Message("No speakers"), partial(actions.ignore_speakers, side)))
    elif code in _FORMAT_CODES:
        remedies.append(Remedy(Message("Choose the format…"), partial(actions.show_read_options, side, False)))
    elif code in _READ_OPTION_CODES:
        remedies.append(Remedy(Message("View as read"), partial(actions.show_read_options, side, False)))
    elif code == "unread_structure" or "layout" in code:
        remedies.append(Remedy(Message("Teach the layout…"), partial(actions.show_read_options, side, True)))
    elif isinstance(notice, AmbiguousColumnsError):
        remedies.append(Remedy(Message("Choose columns…"), partial(actions.show_read_options, side, False)))
    elif code == "several_recordings" and pair.side(side).path:
        remedies.append(Remedy(Message("Open in “Many pairs”"), actions.open_many))
    if notice.line and code in _PASSAGE_CODES:
        remedies.append(Remedy(Message("Go there"), partial(actions.go_to_passage, side, notice.line)))
    elif notice.line:
        remedies.append(Remedy(Message("Go to line"), partial(actions.go_to_line, side, notice.line)))
    return remedies


def _with_display_text(notice: Notice | InputError, session: PairSession) -> Notice | InputError:
    if isinstance(notice, Notice) and notice.code == "one_sided_speakers" and session.quick_score:
        cp, plain = (wording.metric_name(session.scored_settings, prefix) for prefix in ("cp", ""))
        text = Message("Only one side has speakers, so {plain} is the figure to go by, not {cp}.", cp=cp, plain=plain)
        return replace(notice, text=text)
    return notice


def session_problems(session: PairSession, actions: NoticeActions) -> list[tuple[Side | None, Problem]]:
    """Return the session's problems, the most serious first, each with the side that it concerns."""
    if session.failure:
        is_severe = session.failure.code != "cancelled"
        return [(None, Problem(session.failure, is_severe, [Remedy(Message("Score again"), session.rescore)]))]
    return [
        (
            notice.side,
            Problem(
                _with_display_text(notice, session),
                isinstance(notice, InputError),
                remedies_for(notice, session, actions),
            ),
        )
        for notice in sorted(
            session_notices(session),
            key=lambda candidate: isinstance(candidate, Notice) and candidate.code not in _MOST_SERIOUS_CODES,
        )
    ]
