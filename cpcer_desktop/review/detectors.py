"""Register every detector. One entry here brings its findings to the review list, the work file and the reports."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.analysis import unscored_numbers
from cpcer_desktop.review.detection import Detection, Detector, DetectorContext
from cpcer_desktop.review.differences import Difference
from cpcer_desktop.review.findings import Severity, TextRange
from cpcer_desktop.review.guideline import GUIDELINE_KINDS
from cpcer_desktop.review.sound_checks import SOUND_CHECKS
from cpcer_desktop.review.verdicts import VERDICTS
from cpcer_desktop.scoring.transcript import Utterance


def _text_errors(context: DetectorContext) -> list[Difference]:
    return context.analysis.differences if context.analysis else []


def _numbers_without_edits(context: DetectorContext) -> list[Difference]:
    return unscored_numbers(context.analysis) if context.analysis and context.lists_every_number else []


def _wrong_speakers(context: DetectorContext) -> list[Difference]:
    return [
        Difference(
            ((wrong.run.ref_start, wrong.run.hyp_start), (wrong.run.ref_end, wrong.run.hyp_end)), wrong.tokens, 0
        )
        for wrong in (context.analysis.misattributed if context.analysis else ())
    ]


def _violations(kind: str, context: DetectorContext) -> Iterator[Detection]:
    violations = [violation for violation in context.violations if violation.kind == kind]
    utterances = context.transcript.utterances
    indexes = {id(utterance): index for index, utterance in enumerate(utterances)} if violations else {}
    for _, turn, start, end, message, suggestion in violations:
        if id(turn) not in indexes:
            yield Detection(_place_of_empty_turn(turn, utterances), message, turn=turn)
        elif kind == "speaker_name":
            yield Detection(
                TextRange(indexes[id(turn)], 0, 0), message, suggested_speaker=suggestion, text=turn.speaker
            )
        else:
            yield Detection(TextRange(indexes[id(turn)], start, end), message, suggestion)


def _place_of_empty_turn(turn: Utterance, utterances: Sequence[Utterance]) -> TextRange | None:
    """Return the gap in which a turn without speech stands."""
    if not (above := bisect_right(utterances, turn.line, key=attrgetter("line"))):
        return TextRange(0, 0, 0) if utterances else None
    length = len(utterances[above - 1].text)
    return TextRange(above - 1, length, length)


def _guideline_detector(kind: str) -> Detector[Detection]:
    is_private = kind == "personal_data"
    severity: Severity = "error" if is_private else "warning"
    return Detector(kind, GUIDELINE_KINDS[kind], partial(_violations, kind), severity, is_private=is_private)


COMPARISONS: dict[str, Detector[Difference]] = {
    "text": Detector("text", Message("Wording"), _text_errors, verdicts=tuple(VERDICTS), can_be_equated=True),
    # Most changed numbers are text errors already, so the rest are listed as text errors too, all with this flag.
    "number": Detector("text", Message("Number"), _numbers_without_edits, verdicts=tuple(VERDICTS)),
    "speaker": Detector("speaker", Message("Speaker"), _wrong_speakers, verdicts=tuple(VERDICTS)),
}
"""The detectors that compare the transcript with its reference."""

_CHECKS: list[Detector[Detection]] = [
    *map(_guideline_detector, GUIDELINE_KINDS),
    *SOUND_CHECKS,
]

CHECKS = {detector.kind: detector for detector in _CHECKS}
"""The detectors that need no reference, by kind."""

UNSCORED: Detector[Difference] = Detector(
    "unscored", Message("Unscored difference"), lambda _: (), "hint", ("wrong", "reference", "accept", "hold")
)
"""Describes the differences that cost no edit. They lie between the errors, so the review list finds them itself."""

DETECTORS: dict[str, Detector[object]] = {**COMPARISONS, UNSCORED.kind: UNSCORED, **CHECKS}
