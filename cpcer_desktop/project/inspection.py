"""Read, score and analyse one scoring job and apply its verdicts, for the window and the command line."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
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
from cpcer_desktop.project.rules import Fault, Rules
from cpcer_desktop.project.scoring_job import ParsedSide, ScoringJob, SideReader
from cpcer_desktop.review import identity
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.findings import Finding, list_findings, parts_of
from cpcer_desktop.review.identity import RoundChanges, compare_rounds
from cpcer_desktop.review.terms import TermCounts, count_terms, find_terms
from cpcer_desktop.review.verdicts import Decision, Verdict, reviewed_score
from cpcer_desktop.review.wrong_speakers import merge_by_turn
from cpcer_desktop.scoring.error_rates import ProgressCallback, ignore_progress
from cpcer_desktop.scoring.problems import InputError, Notice, first_few
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.score_checks import has_swapped_names
from cpcer_desktop.scoring.scorer import Scorer


class ScoreAnalysis:
    """A score and all that follows from it whatever the verdicts, each part computed on first use."""

    def __init__(self, score: Score, rules: Rules) -> None:
        self.score, self._terms, self._every_number = score, rules.terms, rules.lists_every_number
        self.analysis = Analysis(score)

    @cached_property
    def errors(self) -> list[Finding]:
        return list_findings(self.score, self._terms, self.analysis, self._every_number)

    @cached_property
    def index(self) -> str:
        return identity.build_findings_index(self.errors)

    def judged_as(self, decisions: Mapping[str, Decision]) -> dict[str, str]:
        """Map the ids of the errors that have a judgement to its key."""
        found = identity.match_judgements(self.index, decisions)
        if unused := {key: decisions[key] for key in decisions.keys() - found.values()}:
            # Release 1.1.0 let an error run on across turns, and a verdict on it holds for each part.
            index, parts = self._across_turns
            for whole, key in identity.match_judgements(index, unused).items():
                found = dict.fromkeys(parts[whole], key) | found
        return found

    @cached_property
    def _across_turns(self) -> tuple[str, dict[str, list[str]]]:
        """The index of the errors that turns divide, as they are when undivided, and the ids of their parts."""
        analysis = self.analysis.across_turns()
        if analysis.differences == self.analysis.differences:
            return "", {}
        errors = list_findings(analysis.score, (), analysis, self._every_number)
        parts = {whole: ids for whole, ids in parts_of(errors, self.errors).items() if ids != [whole]}
        return identity.build_findings_index([error for error in errors if error.id in parts]), parts

    @cached_property
    def terms(self) -> TermCounts | None:
        return count_terms(self.score, self._terms) if self._terms else None

    @cached_property
    def faults(self) -> frozenset[Fault]:
        """Return the kinds of fault that can fail a file and that occur in this score."""
        evidence: dict[Fault, object] = {
            "numbers": self.analysis.changed_numbers,
            "terms": self.terms and self.terms.missed,
            "names": has_swapped_names(self.score)
            if self.score.settings.speakers_by_name
            else any(notice.code == "swapped_names" for notice in self.score.notices),
        }
        return frozenset(fault for fault, is_found in evidence.items() if is_found)

    @cached_property
    def sentence_faults(self) -> dict[str, frozenset[Fault]]:
        """Return the faults of a test set's sentences, by the ids of those that have any."""
        if (sentences := self.score.sentences) is None or not self.faults:
            return {}
        missed = [
            occurrence
            for occurrence in find_terms(self.score, self._terms)
            if occurrence.axis == 0 and not occurrence.is_correct
        ]
        places: list[tuple[Fault, int]] = [
            ("terms", bisect_right(sentences.ref_offsets, occurrence.tokens[0])) for occurrence in missed
        ]
        for number in self.analysis.changed_numbers:
            axis = int(number.point[0] == number.end[0])
            places.append(
                ("numbers", bisect_right((sentences.ref_offsets, sentences.hyp_offsets)[axis], number.point[axis]))
            )
        faults: dict[str, frozenset[Fault]] = {}
        for fault, following in places:
            key = sentences.ids[min(following, len(sentences)) - 1]
            faults[key] = faults.get(key, frozenset()) | {fault}
        return faults

    @cached_property
    def packed_findings(self) -> bytes:
        return pack(replace(self.analysis.breakdown(REPORTED_ERRORS), error_counts={}))

    @cached_property
    def packed_changes(self) -> bytes:
        changes = "".join([f"{ref}\t{hyp}\n" * count for (ref, hyp), count in self.analysis.error_counts.items()])
        return changes.encode()


class Inspection:
    """A job's full result, with its alignments. `rounds` has an analysis for each round, the present last."""

    def __init__(self, job: ScoringJob, reads: list[ParsedSide], rounds: list[ScoreAnalysis], reviewer: Scorer) -> None:
        self.job, self.reads, self.rounds, self._reviewer = job, reads, rounds, reviewer
        self.scored = rounds[-1]
        self.score = self.scored.score

    @property
    def errors(self) -> list[Finding]:
        return self.scored.errors

    @property
    def hashes(self) -> tuple[str | None, str | None]:
        sides = zip(self.job.sides, self.reads, strict=False)
        reference, hypothesis = (None if side.is_blank else read.source.sha256 for side, read in sides)
        return reference, hypothesis

    @cached_property
    def changes(self) -> list[RoundChanges]:
        """Return what changed from each round to the next."""
        return [compare_rounds(before.errors, after.errors) for before, after in pairwise(self.rounds)]

    @cached_property
    def judged_as(self) -> dict[str, str]:
        """Map the id of each finding that has a decision to the id under which the job stores that decision."""
        return self._judged_in_rounds[-1] if self.job.decisions else {}

    @cached_property
    def _judged_in_rounds(self) -> list[dict[str, str]]:
        decisions = self.job.decisions
        rounds: list[dict[str, str]] = []
        for scored, changes in zip(self.rounds, [None, *self.changes], strict=True):
            carried = self._carried_over(rounds[-1], changes) if changes else {}
            # A judgement of an earlier error reaches a later one only by its id or by comparing the rounds.
            used = {key for earlier in rounds for key in earlier.values()}
            ids = {error.id for error in scored.errors}
            found = scored.judged_as({key: decisions[key] for key in decisions if key in ids or key not in used})
            rounds.append(found | carried | {id_: key for id_, key in found.items() if identity.is_key_of(key, id_)})
        return rounds

    def _other_keys(self) -> dict[str, str]:
        """Map errors to the keys of their judgements, where those are not their ids."""
        decisions, judged_as = self.job.decisions, self.judged_as
        displaced = (error.id for error in (self.errors if decisions else ()) if error.id in decisions)
        spare = {id_: identity.spare_key(id_, decisions) for id_ in displaced if id_ not in judged_as}
        return spare | {id_: key for id_, key in judged_as.items() if id_ != key}

    def _carried_over(self, judged_ids: dict[str, str], changes: RoundChanges) -> dict[str, str]:
        """Carry judged ids into the next round. Split or joined findings pass on a verdict that they all had."""
        carried = {new: judged_ids[old] for old, new in changes.remaining.items() if old in judged_ids}
        for new, parts in changes.regrouped.items():
            verdicts = {self.job.decisions[judged_ids[old]].verdict for old in parts if old in judged_ids}
            if len(verdicts) == 1 and all(old in judged_ids for old in parts):
                carried[new] = judged_ids[parts[0]]
        return carried

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """Return the verdicts by the ids of the present findings."""
        decisions = self.job.decisions
        return {
            finding_id: verdict for finding_id, key in self.judged_as.items() if (verdict := decisions[key].verdict)
        }

    @cached_property
    def reviewed(self) -> ScoreAnalysis | None:
        """Return the analysis of the score after the verdicts, or `None` if there are none."""
        if not self.verdicts:
            return None
        score = reviewed_score(self.score, self.errors, self.verdicts, self._reviewer)
        return self.scored if score is self.score else ScoreAnalysis(score, self.job.rules)

    def to_result(self, detail: DetailLevel = DetailLevel.INDEX) -> FileResult:
        """Return the compact result at this level of detail, without the alignments."""
        scored, score = self.scored, self.score
        # Unless speakers are matched by name, a swap makes no error that could be judged.
        beyond_verdicts = frozenset() if score.settings.speakers_by_name else scored.faults & {"names"}
        summary = ScoreSummary(
            detail=detail,
            metrics=score.metrics,
            speakers=score.speakers,
            notices=(*score.notices, *self._unmatched_verdict_notices()),
            formats=(self.reads[0].document.format, self.reads[1].document.format),
            changed_numbers=len(scored.analysis.changed_numbers),
            faults=(self.reviewed or scored).faults | beyond_verdicts,
            terms=scored.terms,
            excerpt=score.excerpt,
            reviewed=self.reviewed.score.metrics if self.reviewed else None,
            verdicts=dict(Counter(self.verdicts.values())),
            index=scored.index if detail >= DetailLevel.INDEX or self.job.decisions else None,
            carried=self._other_keys(),
            sentences=score.sentences,
            reviewed_sentences=self.reviewed.score.sentences if self.reviewed else None,
            sentence_faults=(self.reviewed or scored).sentence_faults,
            packed_errors=pack(scored.errors) if detail >= DetailLevel.ERRORS else b"",
        )
        if self.changes:
            last = self.changes[-1]
            remaining = len(last.remaining) + len(last.regrouped)
            previous = PreviousRound(self.rounds[-2].score.metrics, len(last.fixed), remaining, len(last.introduced))
            settled = self._earlier_keys.difference(self.judged_as.values())
            summary = replace(summary, previous=previous, settled=settled, new=frozenset(last.introduced))
        if detail >= DetailLevel.FINDINGS:
            summary = replace(
                summary,
                wrong_speaker_places=len(merge_by_turn(scored.analysis.misattributed)),
                packed_findings=scored.packed_findings,
                packed_changes=scored.packed_changes,
            )
        files = tuple(read.watch for read in self.reads if read.watch)
        return FileResult(self.job, summary, hashes=self.hashes, files=files)

    @cached_property
    def _earlier_keys(self) -> frozenset[str]:
        """The keys of the judgements that belong to errors of earlier rounds."""
        rounds = self._judged_in_rounds[:-1] if self.job.decisions else []
        return frozenset(key for judged in rounds for key in judged.values())

    def _unmatched_verdict_notices(self) -> Iterator[Notice]:
        judged = [key for key, decision in self.job.decisions.items() if decision.verdict]
        used = self._earlier_keys.union(self.judged_as.values()) if judged else frozenset()
        if aside := [key for key in judged if key not in used]:
            text = Message(
                "Verdicts that match no error are kept aside and not used ({count:,}): {ids}",
                count=len(aside),
                ids=first_few(aside),
            )
            yield Notice("verdict_unmatched", text)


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
        last, settings = self._last, job.rules.settings
        if (
            last
            and last.job.has_same_scoring_inputs(job)
            and [side.source for side in last.reads] == [side.source for side in reads]
        ):
            rounds = last.rounds
        else:
            reference, hypothesis, *earlier = (read.transcript for read in reads)
            scores = [Scorer().score(reference, transcript, settings) for transcript in earlier]
            scores.append(self.scorer.score(reference, hypothesis, settings, progress))
            if job.has_drawn_sample:  # Nobody took it for the whole, so the rate against the whole says nothing.
                scores = [replace(score, uncut=None) for score in scores]
            rounds = [ScoreAnalysis(score, job.rules) for score in scores]
        self._last = Inspection(job, reads, rounds, self._reviewer)
        return self._last

    def _read_earlier(self, job: ScoringJob, number: int) -> ParsedSide:
        try:
            return self.reader.read(job, "hyp", job.earlier[number])
        except InputError as error:
            text = Message("The earlier delivery, “{name}”: {cause}", name=job.earlier[number].label, cause=error.text)
            raise InputError(error.code, text, error.line, error.side) from None
