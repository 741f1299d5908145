"""Register every detector. One entry here brings its findings to the review list, the work file and the reports."""

from collections.abc import Iterator

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.analysis import unscored_numbers
from cpcer_desktop.review.detection import Detection, Detector, DetectorContext
from cpcer_desktop.review.differences import Difference
from cpcer_desktop.review.findings import TextRange
from cpcer_desktop.review.notation_checks import check_brackets
from cpcer_desktop.review.verdicts import VERDICTS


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


def _unclosed_marks(context: DetectorContext) -> Iterator[Detection]:
    utterances = context.transcript.utterances
    indexes = {id(utterance): index for index, utterance in enumerate(utterances)}
    for bracket in check_brackets(utterances):
        yield Detection(TextRange(indexes[id(bracket.utterance)], bracket.start, bracket.end), bracket.message)


COMPARISONS: dict[str, Detector[Difference]] = {
    "text": Detector("text", Message("Wording"), _text_errors, verdicts=tuple(VERDICTS)),
    # Most changed numbers are text errors already, so the rest are listed as text errors too, all with this flag.
    "number": Detector("text", Message("Number"), _numbers_without_edits, verdicts=tuple(VERDICTS)),
    "speaker": Detector("speaker", Message("Speaker"), _wrong_speakers, verdicts=tuple(VERDICTS)),
}
"""The detectors that compare the transcript with its reference."""

_CHECKS: list[Detector[Detection]] = [
    Detector("unclosed_mark", Message("Unclosed bracket"), _unclosed_marks),
]

CHECKS = {detector.kind: detector for detector in _CHECKS}
"""The detectors that need no reference, by kind."""

DETECTORS: dict[str, Detector[object]] = {**COMPARISONS, **CHECKS}
