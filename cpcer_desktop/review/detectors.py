"""Register every detector. One entry here brings its findings to the review list, the work file and the reports."""

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.analysis import unscored_numbers
from cpcer_desktop.review.detection import Detection, Detector, DetectorContext
from cpcer_desktop.review.differences import Difference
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


COMPARISONS: dict[str, Detector[Difference]] = {
    "text": Detector("text", Message("Wording"), _text_errors, verdicts=tuple(VERDICTS)),
    # Most changed numbers are text errors already, so the rest are listed as text errors too, all with this flag.
    "number": Detector("text", Message("Number"), _numbers_without_edits, verdicts=tuple(VERDICTS)),
    "speaker": Detector("speaker", Message("Speaker"), _wrong_speakers, verdicts=tuple(VERDICTS)),
}
"""The detectors that compare the transcript with its reference."""

_CHECKS: list[Detector[Detection]] = []

CHECKS = {detector.kind: detector for detector in _CHECKS}
"""The detectors that need no reference, by kind."""

DETECTORS: dict[str, Detector[object]] = {**COMPARISONS, **CHECKS}
