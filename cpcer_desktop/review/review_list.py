"""Run the detectors on one version of a transcript, and turn what they find into its list of findings."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from heapq import merge
from itertools import accumulate
from operator import attrgetter

from cpcer_desktop.review import identity
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.detection import Detection, Detector, DetectorContext
from cpcer_desktop.review.detectors import CHECKS, COMPARISONS, UNSCORED
from cpcer_desktop.review.differences import Difference, shortened
from cpcer_desktop.review.finding_ids import FindingIdentity, identify_detections, identify_differences
from cpcer_desktop.review.findings import Finding, FindingFlag, TextRange
from cpcer_desktop.review.recording_times import time_basis
from cpcer_desktop.review.timeline import TimeBasis, TranscriptTimes
from cpcer_desktop.review.unscored_differences import find_unscored_differences
from cpcer_desktop.review.written_text import strip_punctuation, text_maps, token_beside
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.tokens import Span
from cpcer_desktop.scoring.transcript import Transcript, Utterance

_EXCERPT_REACH = 20
_span = attrgetter("span")


class ReviewList:
    """The findings of one version of a transcript, whatever the verdicts. Each part is computed on first use."""

    def __init__(self, context: DetectorContext) -> None:
        self.context = context

    @property
    def analysis(self) -> Analysis:
        """Return the analysis of the score. Only a transcript with a reference has one."""
        assert self.context.analysis
        return self.context.analysis

    @cached_property
    def errors(self) -> list[Finding]:
        """Return the findings that have a counterpart in the reference."""
        return _compare(self.context)

    @cached_property
    def checked(self) -> list[Finding]:
        """Return the findings of the checks."""
        return _check(self.context) if self.context.runs_checks else []

    @cached_property
    def unscored(self) -> list[Finding]:
        """Return the differences from the reference that are no errors, if the rules ask for them."""
        return _list_unscored(self.context, self.errors) if self.context.lists_unscored else []

    @cached_property
    def faults(self) -> list[Finding]:
        """Return the errors and the findings of the checks, which are what one round is compared with another by."""
        return list(merge(self.errors, self.checked, key=_span)) if self.checked else self.errors

    @cached_property
    def findings(self) -> list[Finding]:
        """Return all findings in order of appearance."""
        return sorted([*self.faults, *self.unscored], key=_span) if self.unscored else self.faults

    @cached_property
    def index(self) -> str:
        return identity.build_findings_index(self.findings)

    @cached_property
    def undivided(self) -> list[Finding]:
        """Return the errors as release 1.1.0 listed them, running on across turns, if any turn divides one."""
        if (analysis := self.context.analysis) is None:
            return []
        whole = analysis.across_turns()
        return [] if whole.differences == analysis.differences else _compare(replace(self.context, analysis=whole))


def list_errors(
    score: Score, terms: Sequence[str] = (), analysis: Analysis | None = None, every_number: bool = False
) -> list[Finding]:
    """Return the differences behind a score as findings. Pass its `analysis`, if any, to share that work."""
    transcript = Transcript(tuple(score.alignments.hypothesis.utterances))
    return _compare(DetectorContext(transcript, score.settings, analysis or Analysis(score, terms), every_number))


def _compare(context: DetectorContext) -> list[Finding]:
    entries = [(difference, detector) for detector in COMPARISONS.values() for difference in detector.find(context)]
    return _as_findings(context, sorted(entries, key=lambda entry: entry[0].span))


def _list_unscored(context: DetectorContext, errors: Sequence[Finding]) -> list[Finding]:
    if (analysis := context.analysis) is None:
        return []
    sides, findings = text_maps(analysis.score), []
    differences = find_unscored_differences(analysis.score, errors)
    # They are identified apart from the errors, so that listing them changes no error's id.
    listed = _as_findings(context, [(difference, UNSCORED) for difference in differences])
    for finding, spans in zip(listed, differences.values(), strict=True):
        ref, hyp = (side.quote_text(*span) for side, span in zip(sides, spans, strict=True))
        finding = finding._replace(id=f"u{finding.id[1:]}", text_spans=spans)
        findings.append(finding._replace(reference=ref, hypothesis=hyp, change=(ref, hyp)))
    return findings


def _as_findings(context: DetectorContext, entries: list[tuple[Difference, Detector[Difference]]]) -> list[Finding]:
    if (analysis := context.analysis) is None:
        return []
    sides = ref_side, hyp_side = text_maps(analysis.score)
    differences = [difference for difference, _ in entries]
    are_text = [detector.kind != "speaker" for _, detector in entries]
    quotes = [(ref_side.quote(*ref), hyp_side.quote(*hyp)) for _, (ref, hyp), _ in differences]
    changes = (
        quotes
        if ref_side.scores_punctuation or (entries and entries[0][1] is UNSCORED)
        else [(strip_punctuation(ref), strip_punctuation(hyp)) for ref, hyp in quotes]
    )
    flagged, times = _flagged_tokens(analysis), TranscriptTimes(analysis.score)
    findings = []
    for (difference, detector), is_text, words, change, identified in zip(
        entries, are_text, quotes, changes, identify_differences(differences, are_text, changes, sides), strict=True
    ):
        ref, hyp = token_beside(sides, difference.tokens, 0), token_beside(sides, difference.tokens, 1)
        start, end, basis = times.span_of(difference.tokens) or (None, None, None)
        if context.score_times:
            start, end, basis = *context.score_times.span_between(*difference.span), context.score_times.basis
        findings.append(
            Finding(
                id=identified.id,
                kind=detector.kind,
                severity=detector.severity,
                hypothesis=words[1] if is_text else change[1],
                hypothesis_line=None if hyp is None else hyp_side.line_at(hyp),
                hypothesis_speaker=None if hyp is None else hyp_side.speaker_at(hyp),
                start=start,
                end=end,
                time_basis=basis,
                span=difference.span,
                change=change,
                neighbours=identified.neighbours,
                context=identified.context,
                tokens=difference.tokens,
                reference=words[0] if is_text else change[0],
                reference_line=None if ref is None else ref_side.line_at(ref),
                reference_speaker=None if ref is None else ref_side.speaker_at(ref),
                edit_count=difference.errors,
                flags=_flags(difference, flagged) if is_text and flagged else (),
            )
        )
    return findings


def _check(context: DetectorContext) -> list[Finding]:
    entries = [(detector, detection) for detector in CHECKS.values() for detection in detector.find(context)]
    if not entries:
        return []
    entries.sort(key=lambda entry: entry[1].place or ())
    utterances, span_of = context.transcript.utterances, _span_finder(context)
    findings = []
    for (detector, detection), identified in zip(entries, _identify(entries, context), strict=True):
        place = detection.place
        utterance = detection.turn or (utterances[place.utterance] if place else None)
        words = detection.words(utterances)
        span = span_of(place) if place else ((0, 0), (0, 0))
        start, end, basis = _times_of(detection, utterance, span, context)
        findings.append(
            Finding(
                id=identified.id,
                kind=detector.kind,
                severity=detection.severity or detector.severity,
                hypothesis=words,
                hypothesis_line=utterance.line_at(place.start if place else 0) if utterance else None,
                hypothesis_speaker=utterance.speaker if utterance else None,
                start=start,
                end=end,
                time_basis=basis,
                span=span,
                # Findings without words are all different places, which must not take one verdict together.
                change=("", words or identified.id),
                neighbours=identified.neighbours,
                context=identified.context,
                tokens=((span[0][0], span[1][0]), (span[0][1], span[1][1])),
                place=place,
                message=detection.message,
                excerpt=_excerpt(context.masked_texts[place.utterance], place) if place and not detection.turn else "",
                suggestion=detection.suggestion,
                suggested_speaker=detection.suggested_speaker,
                rank=detection.rank,
            )
        )
    return sorted(findings, key=_span)


def _identify(entries: list[tuple[Detector[Detection], Detection]], context: DetectorContext) -> list[FindingIdentity]:
    """Identify findings by the delivered text round them, so that correcting a neighbouring word loses no verdict."""
    if (corrected := context.corrected) is None or not corrected.draft.transcript.utterances:
        return identify_detections(entries, context)
    utterances, as_delivered = context.transcript.utterances, []
    for detector, detection in entries:
        place = detection.place and corrected.delivered_range(detection.place)
        as_delivered.append((detector, detection._replace(place=place, text=detection.words(utterances))))
    return identify_detections(as_delivered, DetectorContext(corrected.draft.transcript, context.settings))


def _excerpt(text: str, place: TextRange) -> str:
    start, end = max(place.start - _EXCERPT_REACH, 0), place.end + _EXCERPT_REACH
    return "…" * (start > 0) + shortened(" ".join(text[start:end].split())) + "…" * (end < len(text))


def _times_of(
    detection: Detection, utterance: Utterance | None, span: tuple[Point, Point], context: DetectorContext
) -> tuple[float | None, float | None, TimeBasis | None]:
    if context.word_times:
        seconds = detection.seconds or (detection.place and context.word_times.span_of(*detection.place))
        if seconds:
            return round(seconds[0], 3), round(seconds[1], 3), time_basis(context.word_times)
    elif context.score_times:
        return *context.score_times.span_between(*span), context.score_times.basis
    if utterance is None or utterance.start is None:
        return None, None, None
    return utterance.start, utterance.end, "utterance"


def _span_finder(context: DetectorContext) -> Callable[[TextRange], tuple[Point, Point]]:
    """Return a function that gives a place's span on the alignment or, without a score, in the transcript's text."""
    utterances = context.transcript.utterances
    if context.analysis is None:
        offsets = [0, *accumulate(len(utterance.text) + 1 for utterance in utterances)]
        return lambda place: ((0, offsets[place.utterance] + place.start), (0, offsets[place.utterance] + place.end))
    side, path = text_maps(context.analysis.score)[1], context.analysis.score.alignments.joined.alignment
    # The score has the utterances in time order, and an excerpt has only some of them.
    scored = sorted((utterance.line, utterance.column, index) for index, utterance in enumerate(side.utterances))

    def span_of(place: TextRange) -> tuple[Point, Point]:
        utterance = utterances[place.utterance]
        number = bisect_left(scored, (utterance.line, utterance.column))
        following = [index for *_, index in scored[number : number + 1]] or [len(scored)]
        same_start = scored[number : bisect_left(scored, (utterance.line, utterance.column + 1))]
        whole = [index for *_, index in same_start if side.utterances[index].text == utterance.text]
        base = side.utterance_offsets[(whole or following)[0]]
        first, last = side.tokens_within(base + place.start, base + place.end) if whole else side.tokens_within(base, 0)
        last = max(first, last)
        return (path.ref_position(first), first), (path.ref_position(last), last)

    return span_of


class _TokenRanges:
    def __init__(self, ranges: Sequence[Span]) -> None:
        ordered = sorted(span for span in ranges if span[0] < span[1])
        self._starts = [span[0] for span in ordered]
        self._reaches = list(accumulate([span[1] for span in ordered], max))

    def meets(self, first: int, last: int) -> bool:
        """Return whether any range shares a token with this one, or has this empty range inside it."""
        return bisect_right(self._reaches, first) < bisect_left(self._starts, last)


def _flags(difference: Difference, flagged: list[tuple[FindingFlag, int, _TokenRanges]]) -> tuple[FindingFlag, ...]:
    """Return whether a difference touches a changed number or a missed term, as flags.

    Numbers are tested against its whole span, since of a repeated number it may quote the other occurrence.
    """
    start, end = difference.span
    return tuple(
        dict.fromkeys(
            flag
            for flag, axis, ranges in flagged
            if ranges.meets(*((start[axis], end[axis]) if flag == "number" else difference.tokens[axis]))
        )
    )


def _flagged_tokens(analysis: Analysis) -> list[tuple[FindingFlag, int, _TokenRanges]]:
    numbers = analysis.changed_numbers
    wrong = [place for place in analysis.term_occurrences if not place.is_correct]
    flagged: list[tuple[FindingFlag, int, _TokenRanges]] = []
    if numbers:
        flagged += [("number", axis, _TokenRanges([(n.point[axis], n.end[axis]) for n in numbers])) for axis in (0, 1)]
    if wrong:
        flagged += [("term", axis, _TokenRanges([t.tokens for t in wrong if t.axis == axis])) for axis in (0, 1)]
    return flagged
