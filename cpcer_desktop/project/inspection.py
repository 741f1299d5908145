"""Read one job, score it if it has a reference, list its findings and apply its verdicts."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from cpcer_desktop.i18n import Message
from cpcer_desktop.project.file_result import (
    REPORTED_ERRORS,
    DetailLevel,
    FileResult,
    PreviousRound,
    ScoreSummary,
    pack,
)
from cpcer_desktop.project.proofread_text import ListedChange, ProofreadText
from cpcer_desktop.project.rules import Fault
from cpcer_desktop.project.scoring_job import ParsedSide, ScoringJob, SideReader
from cpcer_desktop.project.swapped_sides import swapped_files_notices
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.detection import DetectorContext
from cpcer_desktop.review.detectors import DETECTORS
from cpcer_desktop.review.draft import Draft
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.identity import MatchedDecisions, RoundChanges, compare_rounds, match_decisions
from cpcer_desktop.review.masking import Masker, mask_except_tags
from cpcer_desktop.review.personal_data import find_in_utterances
from cpcer_desktop.review.proofreading import ProofreadProgress, Timeline, total_seconds
from cpcer_desktop.review.review_list import ReviewList
from cpcer_desktop.review.verdicts import Decision, Verdict, ids_with_effect, reviewed_score
from cpcer_desktop.review.wrong_speakers import merge_by_turn
from cpcer_desktop.scoring.error_rates import ProgressCallback, ignore_progress
from cpcer_desktop.scoring.problems import InputError, Notice, first_few
from cpcer_desktop.scoring.result import Metrics, Score
from cpcer_desktop.scoring.score_checks import check_transcript, has_swapped_names
from cpcer_desktop.scoring.scorer import Scorer
from cpcer_desktop.scoring.transcript import Transcript

_NO_FAULTS: frozenset[Fault] = frozenset()


class Inspection:
    """A job's full result, with its alignments. `rounds` has the review list of each round, the present last.

    Without a reference, `text` has the inspector's corrections, and the findings are those of the corrected text.
    """

    def __init__(
        self,
        job: ScoringJob,
        reads: list[ParsedSide],
        rounds: list[ReviewList],
        reviewer: Scorer,
        text: ProofreadText | None = None,
    ) -> None:
        self.text = text
        self.job, self.reads, self.rounds, self._reviewer = job, reads, rounds, reviewer
        self.review_list = rounds[-1]

    @property
    def has_score(self) -> bool:
        return self.review_list.context.analysis is not None

    @property
    def analysis(self) -> Analysis:
        """Return the analysis of the score, for an inspection that `has_score`."""
        return self.review_list.analysis

    @property
    def score(self) -> Score:
        """Return the score of an inspection that `has_score`."""
        return self.analysis.score

    @cached_property
    def masker(self) -> Masker:
        """Return what masks personal data in all that leaves this inspection for a report."""
        return masker_of(self.review_list)

    @property
    def reported_score(self) -> Score:
        """Return the score for a report, which quotes no personal data if the checks have run."""
        return self.masker.analysis.score

    @property
    def findings(self) -> list[Finding]:
        return self.review_list.findings

    @property
    def errors(self) -> list[Finding]:
        """Return the findings that have a counterpart in the reference, from which corrections can be made."""
        return self.review_list.errors

    @property
    def hashes(self) -> tuple[str | None, str | None]:
        sides = zip(self.job.sides, self.reads, strict=False)
        reference, hypothesis = (None if side.is_blank else read.source.sha256 for side, read in sides)
        return reference, hypothesis

    @cached_property
    def changes(self) -> list[RoundChanges]:
        """Return what changed from each round to the next."""
        return [compare_rounds(before.faults, after.faults) for before, after in pairwise(self.rounds)]

    @cached_property
    def matched(self) -> MatchedDecisions:
        if not self.job.decisions:
            return MatchedDecisions()
        return match_decisions(self.rounds, self.changes, self.job.decisions, _allows)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """Return the verdicts by the ids of the present findings."""
        decisions = self.job.decisions
        return {id_: verdict for id_, key in self.matched.keys.items() if (verdict := decisions[key].verdict)}

    @cached_property
    def reviewed(self) -> Analysis | None:
        """Return the analysis of the score after the verdicts, or `None` if no error has a verdict."""
        if not self.verdicts or not any(error.id in self.verdicts for error in self.errors):
            return None
        score = reviewed_score(self.score, self.errors, self.verdicts, self._reviewer)
        return self.analysis if score is self.score else Analysis(score, self.job.rules.terms)

    def to_result(self, detail: DetailLevel = DetailLevel.INDEX) -> FileResult:
        """Return the compact result at this level of detail, without the alignments."""
        detail = detail if self.has_score else DetailLevel.ERRORS  # The checks have run, so the list costs nothing.
        notices = self.score.notices if self.has_score else self._reading_notices()
        result = FileResult(
            self.job,
            self._summary(detail) if self.has_score else None,
            detail=detail,
            notices=(*swapped_files_notices(self.job), *self.masker.notices(notices), *self._verdict_notices()),
            index=self.review_list.index if detail >= DetailLevel.INDEX or self.job.decisions else None,
            packed_findings=pack(self.masker.findings(self.findings)) if detail >= DetailLevel.ERRORS else b"",
            formats=(self.reads[0].document.format, self.reads[1].document.format),
            hashes=self.hashes,
            secrets=self.masker.secrets,
            files=tuple(read.watch for read in self.reads if read.watch),
        )
        if self.text:
            result = self._with_proofreading(result, self.text)
        if self.job.decisions:
            verdicts = dict(Counter(self.verdicts.values()))
            result = replace(result, verdicts=verdicts, carried=self.matched.carried, settled=self.matched.settled)
        if checked := self.review_list.checked:
            dismissed = ids_with_effect(self.verdicts, "dismisses")
            counts = Counter((finding.kind, finding.severity) for finding in checked if finding.id not in dismissed)
            result = replace(result, open_findings=dict(counts))
        return replace(result, new=frozenset(self.changes[-1].introduced)) if self.changes else result

    @property
    def timeline(self) -> Timeline:
        """Return the times of the words that are being proofread."""
        assert self.text
        return self.text.timeline(self.review_list.context.word_times)

    def _with_proofreading(self, result: FileResult, text: ProofreadText) -> FileResult:
        work, rules, notices = self.job.proofreading, self.job.rules, tuple(text.notices())
        corrections = text.listed_changes(self.timeline) if work.edits else ()
        if corrections:
            delivered = Masker(text.delivered, find_in_utterances(text.delivered.utterances), None)
            corrections = tuple(
                _masked_correction(listed, text.draft, delivered, self.masker) for listed in corrections
            )
            notices = delivered.notices(notices)
        analysis = self.job.recording.analysis if self.job.recording else None
        if analysis and not work.fits(analysis.duration):
            work = replace(work, played=(), spot_checks=())
        # Playing all that is left of a damaged recording is not hearing all that was said.
        is_heard = (
            work.is_declared_heard
            if self.job.recording_problem
            else work.is_complete(analysis.speech if analysis else None)
        )
        is_complete = is_heard and not notices
        progress = ProofreadProgress(
            whole=text.whole,
            heard=text.whole if is_complete else text.heard(self.timeline, work.heard) if work.heard else Metrics(),
            heard_seconds=total_seconds(work.heard),
            duration=analysis.duration if analysis else work.duration or 0.0,
            is_complete=is_complete,
            is_selective=work.is_selective and not is_complete,
            corrections=len(corrections),
            masked_places=text.masked_places,
            faults=_faults(Analysis(text.score, rules.terms)) if work.edits and rules.fail_on else _NO_FAULTS,
        )
        return replace(
            result,
            proofread=progress,
            corrections=corrections,
            notices=(*result.notices, *self.masker.notices(notices)),
        )

    def _summary(self, detail: DetailLevel) -> ScoreSummary:
        analysis, score, reviewed = self.analysis, self.score, self.reviewed
        faults = _faults(reviewed or analysis)
        # Unless speakers are matched by name, a swap makes no error that could be judged.
        if reviewed and not score.settings.speakers_by_name:
            faults |= _faults(analysis) & {"names"}
        previous = None
        if self.changes:
            last, metrics = self.changes[-1], self.rounds[-2].analysis.score.metrics
            remaining = len(last.remaining) + len(last.regrouped)
            previous = PreviousRound(metrics, len(last.fixed), remaining, len(last.introduced))
        has_breakdown = detail >= DetailLevel.FINDINGS
        return ScoreSummary.of(
            self.reported_score,
            changed_numbers=len(analysis.changed_numbers),
            faults=faults,
            terms=self.masker.terms(analysis.term_counts),
            reviewed=reviewed.score.metrics if reviewed else None,
            previous=previous,
            wrong_speaker_places=len(merge_by_turn(analysis.misattributed)) if has_breakdown else None,
            reviewed_sentences=reviewed.score.sentences if reviewed else None,
            sentence_faults=_sentence_faults(reviewed or analysis),
            packed_breakdown=_packed_breakdown(self.masker) if has_breakdown else b"",
            packed_changes=_packed_changes(self.masker.analysis) if has_breakdown else b"",
        )

    def _reading_notices(self) -> Iterator[Notice]:
        """Yield the notices of a transcript that has no reference."""
        transcript = self.review_list.context.transcript
        # A missing start time only matters to the order in which utterances are scored.
        notices = check_transcript(transcript, self.job.rules.settings)
        yield from (replace(notice, side="hyp") for notice in notices if notice.code != "partial_times")
        if not any(utterance.text.strip() for utterance in transcript.utterances):
            yield Notice("empty_hypothesis", Message("The transcript has no speech."), side="hyp")
        if (path := self.job.recording_path) and (problem := self.job.recording_problem):
            code = "damaged_recording" if self.job.recording else "unreadable_recording"
            yield Notice(code, Message("“{name}”: {cause}", name=path.name, cause=problem))

    def _verdict_notices(self) -> Iterator[Notice]:
        if aside := self.matched.unmatched:
            text = Message(
                "Verdicts that match no error are kept aside and not used ({count:,}): {ids}",
                count=len(aside),
                ids=first_few(aside),
            )
            yield Notice("verdict_unmatched", text)


def masker_of(review_list: ReviewList) -> Masker:
    """Return the masker of one round, which masks nothing unless the checks run."""
    context = review_list.context
    return Masker(context.transcript, context.personal_data if context.runs_checks else None, context.analysis)


def _masked_correction(listed: ListedChange, draft: Draft, delivered: Masker, corrected: Masker) -> ListedChange:
    """Mask a correction. Both of its wordings are masked whole if either is a part of personal data."""
    change, context = listed.change, delivered.text(corrected.text(listed.context))
    typed, right = (delivered.text(corrected.text(words)) for words in (change.typed, change.right))
    if change.kind == "text":
        was_private = delivered.is_private(draft.lines[change.line].utterance, change.delivered_span)
        if was_private or context[slice(*change.span)] != listed.context[slice(*change.span)]:
            typed = mask_except_tags(typed)
            start, end = change.span
            right, context = (
                mask_except_tags(right),
                context[:start] + mask_except_tags(context[start:end]) + context[end:],
            )
    speaker, note = corrected.speaker(change.speaker), delivered.text(corrected.text(change.note))
    return listed._replace(
        change=change._replace(typed=typed, right=right, speaker=speaker, note=note), context=context
    )


def _allows(finding: Finding, decision: Decision) -> bool:
    return decision.verdict is None or decision.verdict in DETECTORS[finding.kind].verdicts


def _faults(analysis: Analysis) -> frozenset[Fault]:
    """Return the kinds of fault that can fail a file and that occur in a score."""
    score = analysis.score
    evidence: dict[Fault, object] = {
        "numbers": analysis.changed_numbers,
        "terms": analysis.term_counts and analysis.term_counts.missed,
        "names": has_swapped_names(score)
        if score.settings.speakers_by_name
        else any(notice.code == "swapped_names" for notice in score.notices),
    }
    return frozenset(fault for fault, is_found in evidence.items() if is_found) or _NO_FAULTS


def _sentence_faults(analysis: Analysis) -> tuple[tuple[str, Fault], ...]:
    """Return the faults of a test set, each with the id of its sentence."""
    if (sentences := analysis.score.sentences) is None:
        return ()
    places: list[tuple[Fault, int]] = [
        ("terms", bisect_right(sentences.ref_offsets, occurrence.tokens[0]))
        for occurrence in analysis.term_occurrences
        if occurrence.axis == 0 and not occurrence.is_correct
    ]
    for number in analysis.changed_numbers:
        axis = int(number.point[0] == number.end[0])
        offsets = sentences.hyp_offsets if axis else sentences.ref_offsets
        places.append(("numbers", bisect_right(offsets, number.point[axis])))
    return tuple((sentences.ids[min(following, len(sentences)) - 1], fault) for fault, following in places)


def _packed_breakdown(masker: Masker) -> bytes:
    return pack(masker.breakdown(REPORTED_ERRORS)._replace(error_counts={}))


def _packed_changes(analysis: Analysis) -> bytes:
    return "".join([f"{ref}\t{hyp}\n" * count for (ref, hyp), count in analysis.error_counts.items()]).encode()


class Inspector:
    """Turns jobs into inspections, reusing the last one's work so an edit or verdict costs only its change."""

    def __init__(self, reader: SideReader | None = None) -> None:
        self.reader = reader or SideReader()
        self.scorer, self._reviewer = Scorer(), Scorer()
        self._last: Inspection | None = None

    def inspect(self, job: ScoringJob, progress: ProgressCallback = ignore_progress) -> Inspection:
        return self.score(job, self.read(job), progress)

    def read(self, job: ScoringJob) -> list[ParsedSide]:
        reads = [self.reader.read(job, "ref"), self.reader.read(job, "hyp")]
        return reads + [self._read_earlier(job, number) for number in range(len(job.earlier))]

    def score(
        self, job: ScoringJob, reads: list[ParsedSide], progress: ProgressCallback = ignore_progress
    ) -> Inspection:
        last = self._last
        if (
            last
            and last.job.has_same_scoring_inputs(job)
            and [side.source for side in last.reads] == [side.source for side in reads]
        ):
            rounds, text = last.rounds, last.text
            if job.recording != last.job.recording:  # The score stands, but the times and the sound checks may not.
                rounds = [ReviewList(replace(earlier.context, recording=job.recording)) for earlier in rounds]
        else:
            reference, hypothesis, *earlier = (read.transcript for read in reads)
            rounds = [_review_list(job, reference, transcript, Scorer()) for transcript in earlier]
            text = None
            if job.reference.is_blank:
                text = ProofreadText(
                    hypothesis, job.proofreading.edits, job.rules.settings, self.scorer, job.rules.masking_tags
                )
                hypothesis = text.transcript
            rounds.append(_review_list(job, reference, hypothesis, self.scorer, progress))
            if text and job.proofreading.edits:
                rounds[-1] = ReviewList(replace(rounds[-1].context, corrected=text.corrected))
        self._last = Inspection(job, reads, rounds, self._reviewer, text)
        return self._last

    def _read_earlier(self, job: ScoringJob, number: int) -> ParsedSide:
        try:
            return self.reader.read(job, "hyp", job.earlier[number])
        except InputError as error:
            text = Message("The earlier delivery, “{name}”: {cause}", name=job.earlier[number].label, cause=error.text)
            raise InputError(error.code, text, error.line, error.side) from None


def _review_list(
    job: ScoringJob,
    reference: Transcript,
    hypothesis: Transcript,
    scorer: Scorer,
    progress: ProgressCallback = ignore_progress,
) -> ReviewList:
    """Score one round if the job has a reference, and gather all that the detectors may look at."""
    rules, analysis = job.rules, None
    if not job.reference.is_blank:
        score = scorer.score(reference, hypothesis, rules.settings, progress)
        if job.has_drawn_sample:  # Nobody took it for the whole, so the rate against the whole says nothing.
            score = replace(score, uncut=None)
        analysis = Analysis(score, rules.terms)
    return ReviewList(
        DetectorContext(
            hypothesis,
            rules.settings,
            analysis,
            rules.lists_every_number,
            rules.chosen_guideline,
            job.recording,
            lists_unscored=rules.list_unscored,
        )
    )
