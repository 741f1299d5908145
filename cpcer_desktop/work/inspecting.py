"""The one path from a job to its result, for the window and the command line."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from cpcer_desktop.core.analysis.findings import Analysis
from cpcer_desktop.core.analysis.wrong_speakers import by_turn
from cpcer_desktop.core.measuring import Progress, ignore_progress
from cpcer_desktop.core.names import would_be_swapped
from cpcer_desktop.core.problems import InputError, Notice, first_few
from cpcer_desktop.core.result import Score
from cpcer_desktop.core.review.errors import ListedError, list_errors, parts_of
from cpcer_desktop.core.review.rounds import RoundChanges, compare_rounds
from cpcer_desktop.core.review.terms import TermCounts, count_terms, find_terms
from cpcer_desktop.core.review.verdicts import Verdict, reviewed_score
from cpcer_desktop.core.scoring import Scorer
from cpcer_desktop.i18n import Message
from cpcer_desktop.work import error_index
from cpcer_desktop.work.job import Job, Judgement
from cpcer_desktop.work.outcome import REPORTED_ERRORS, Detail, Outcome, Previous, Summary, pack
from cpcer_desktop.work.reading import Read, Reader
from cpcer_desktop.work.rules import Fault, Rules


class Scored:
    """A score, and what follows from it whatever the verdicts. Each part is worked out when it is first asked for."""

    def __init__(self, score: Score, rules: Rules) -> None:
        self.score, self._terms, self._every_number = score, rules.terms, rules.lists_every_number
        self.analysis = Analysis(score)

    @cached_property
    def errors(self) -> list[ListedError]:
        return list_errors(self.score, self._terms, self.analysis, self._every_number)

    @cached_property
    def index(self) -> str:
        return error_index.index_of(self.errors)

    def judged_as(self, judgements: Mapping[str, Judgement]) -> dict[str, str]:
        """Map the ids of the errors that have a judgement to its key."""
        found = error_index.match_judgements(self.index, judgements)
        if unused := {key: judgements[key] for key in judgements.keys() - found.values()}:
            # Release 1.1.0 let an error run on across turns, and a verdict on it holds for each part.
            index, parts = self._across_turns
            for whole, key in error_index.match_judgements(index, unused).items():
                found = dict.fromkeys(parts[whole], key) | found
        return found

    @cached_property
    def _across_turns(self) -> tuple[str, dict[str, list[str]]]:
        """The index of the errors that turns divide, as they are when undivided, and the ids of their parts."""
        analysis = self.analysis.across_turns()
        if analysis.differences == self.analysis.differences:
            return "", {}
        errors = list_errors(analysis.score, (), analysis, self._every_number)
        parts = {whole: ids for whole, ids in parts_of(errors, self.errors).items() if ids != [whole]}
        return error_index.index_of([error for error in errors if error.id in parts]), parts

    @cached_property
    def terms(self) -> TermCounts | None:
        return count_terms(self.score, self._terms) if self._terms else None

    @cached_property
    def faults(self) -> frozenset[Fault]:
        found: dict[Fault, object] = {
            "numbers": self.analysis.changed_numbers,
            "terms": self.terms and self.terms.missed,
            "names": would_be_swapped(self.score)
            if self.score.settings.speakers_by_name
            else any(notice.code == "swapped_names" for notice in self.score.notices),
        }
        return frozenset(fault for fault, is_found in found.items() if is_found)

    @cached_property
    def sentence_faults(self) -> dict[str, frozenset[Fault]]:
        """By the ids of the sentences that have any."""
        if (sentences := self.score.sentences) is None or not self.faults:
            return {}
        missed = [own for own in find_terms(self.score, self._terms) if own.axis == 0 and not own.is_correct]
        places: list[tuple[Fault, int]] = [
            ("terms", bisect_right(sentences.ref_offsets, own.tokens[0])) for own in missed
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
        return pack(replace(self.analysis.findings(REPORTED_ERRORS), error_counts={}))

    @cached_property
    def packed_changes(self) -> bytes:
        changes = "".join([f"{ref}\t{hyp}\n" * count for (ref, hyp), count in self.analysis.error_counts.items()])
        return changes.encode()


class Inspection:
    """A job's result. `rounds` has a score for each round, the present one last."""

    def __init__(self, job: Job, reads: list[Read], rounds: list[Scored], reviewer: Scorer) -> None:
        self.job, self.reads, self.rounds, self._reviewer = job, reads, rounds, reviewer
        self.scored = rounds[-1]
        self.score = self.scored.score

    @property
    def errors(self) -> list[ListedError]:
        return self.scored.errors

    @property
    def hashes(self) -> tuple[str | None, str | None]:
        sides = zip(self.job.sides, self.reads, strict=False)
        reference, hypothesis = (None if side.is_blank else read.source.sha256 for side, read in sides)
        return reference, hypothesis

    @cached_property
    def changes(self) -> list[RoundChanges]:
        """From each round to the next."""
        return [compare_rounds(before.errors, after.errors) for before, after in pairwise(self.rounds)]

    @cached_property
    def judged_as(self) -> dict[str, str]:
        """For each error that has a judgement, the id under which the job has it."""
        return self._judged_in_rounds[-1] if self.job.judgements else {}

    @cached_property
    def _judged_in_rounds(self) -> list[dict[str, str]]:
        judgements = self.job.judgements
        rounds: list[dict[str, str]] = []
        for scored, changes in zip(self.rounds, [None, *self.changes], strict=True):
            carried = self._carried_over(rounds[-1], changes) if changes else {}
            # A judgement of an earlier error reaches a later one only by its id or by comparing the rounds.
            used = {key for earlier in rounds for key in earlier.values()}
            ids = {error.id for error in scored.errors}
            found = scored.judged_as({key: judgements[key] for key in judgements if key in ids or key not in used})
            rounds.append(found | carried | {id_: key for id_, key in found.items() if error_index.is_key_of(key, id_)})
        return rounds

    def _other_keys(self) -> dict[str, str]:
        """Map errors to the keys of their judgements, where those are not their ids."""
        judgements, judged_as = self.job.judgements, self.judged_as
        displaced = (error.id for error in (self.errors if judgements else ()) if error.id in judgements)
        spare = {id_: error_index.spare_key(id_, judgements) for id_ in displaced if id_ not in judged_as}
        return spare | {id_: key for id_, key in judged_as.items() if id_ != key}

    def _carried_over(self, found: dict[str, str], changes: RoundChanges) -> dict[str, str]:
        """Errors that were divided or joined pass on a verdict that they all had."""
        carried = {new: found[old] for old, new in changes.remaining.items() if old in found}
        for new, parts in changes.regrouped.items():
            verdicts = {self.job.judgements[found[old]].verdict for old in parts if old in found}
            if len(verdicts) == 1 and all(old in found for old in parts):
                carried[new] = found[parts[0]]
        return carried

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """By the ids of the present errors."""
        judgements = self.job.judgements
        return {own: verdict for own, key in self.judged_as.items() if (verdict := judgements[key].verdict)}

    @cached_property
    def reviewed(self) -> Scored | None:
        if not self.verdicts:
            return None
        score = reviewed_score(self.score, self.errors, self.verdicts, self._reviewer)
        return self.scored if score is self.score else Scored(score, self.job.rules)

    def outcome(self, detail: Detail = Detail.INDEX) -> Outcome:
        scored, score = self.scored, self.score
        # Unless speakers are matched by name, a swap makes no error that could be judged.
        beyond_verdicts = frozenset() if score.settings.speakers_by_name else scored.faults & {"names"}
        summary = Summary(
            detail=detail,
            metrics=score.metrics,
            speakers=score.speakers,
            notices=(*score.notices, *self._unmatched()),
            formats=(self.reads[0].document.format, self.reads[1].document.format),
            changed_numbers=len(scored.analysis.changed_numbers),
            faults=(self.reviewed or scored).faults | beyond_verdicts,
            terms=scored.terms,
            excerpt=score.excerpt,
            reviewed=self.reviewed.score.metrics if self.reviewed else None,
            verdicts=dict(Counter(self.verdicts.values())),
            index=scored.index if detail >= Detail.INDEX or self.job.judgements else None,
            carried=self._other_keys(),
            sentences=score.sentences,
            reviewed_sentences=self.reviewed.score.sentences if self.reviewed else None,
            sentence_faults=(self.reviewed or scored).sentence_faults,
            packed_errors=pack(scored.errors) if detail >= Detail.ERRORS else b"",
        )
        if self.changes:
            last = self.changes[-1]
            remaining = len(last.remaining) + len(last.regrouped)
            previous = Previous(self.rounds[-2].score.metrics, len(last.fixed), remaining, len(last.introduced))
            settled = self._earlier_keys.difference(self.judged_as.values())
            summary = replace(summary, previous=previous, settled=settled, new=frozenset(last.introduced))
        if detail >= Detail.FINDINGS:
            summary = replace(
                summary,
                wrong_speaker_places=len(by_turn(scored.analysis.misattributed)),
                packed_findings=scored.packed_findings,
                packed_changes=scored.packed_changes,
            )
        files = tuple(read.watch for read in self.reads if read.watch)
        return Outcome(self.job, summary, hashes=self.hashes, files=files)

    @cached_property
    def _earlier_keys(self) -> frozenset[str]:
        """The keys of the judgements that belong to errors of earlier rounds."""
        rounds = self._judged_in_rounds[:-1] if self.job.judgements else []
        return frozenset(key for judged in rounds for key in judged.values())

    def _unmatched(self) -> Iterator[Notice]:
        judged = [key for key, judgement in self.job.judgements.items() if judgement.verdict]
        used = self._earlier_keys.union(self.judged_as.values()) if judged else frozenset()
        if aside := [key for key in judged if key not in used]:
            text = Message(
                "Verdicts that match no error are kept aside and not used ({count:,}): {ids}",
                count=len(aside),
                ids=first_few(aside),
            )
            yield Notice("verdict_unmatched", text)


class Inspector:
    """Keeps what the last job had in common with the next, so that an edit or a verdict costs only what it changed."""

    def __init__(self, reader: Reader | None = None) -> None:
        self.reader = reader or Reader()
        self.scorer, self._reviewer = Scorer(), Scorer()
        self._last: Inspection | None = None

    def inspect(self, job: Job, progress: Progress = ignore_progress) -> Inspection:
        return self.score(job, self.read(job), progress)

    def read(self, job: Job) -> list[Read]:
        reads = [self.reader.read(job, "ref"), self.reader.read(job, "hyp")]
        return reads + [self._read_earlier(job, number) for number in range(len(job.earlier))]

    def score(self, job: Job, reads: list[Read], progress: Progress = ignore_progress) -> Inspection:
        last, settings = self._last, job.rules.settings
        if last and last.job.counts_like(job) and [own.source for own in last.reads] == [own.source for own in reads]:
            rounds = last.rounds
        else:
            reference, hypothesis, *earlier = (read.transcript for read in reads)
            scores = [Scorer().score(reference, own, settings) for own in earlier]
            scores.append(self.scorer.score(reference, hypothesis, settings, progress))
            if job.has_drawn_sample:  # Nobody took it for the whole, so the rate against the whole says nothing.
                scores = [replace(score, uncut=None) for score in scores]
            rounds = [Scored(score, job.rules) for score in scores]
        self._last = Inspection(job, reads, rounds, self._reviewer)
        return self._last

    def _read_earlier(self, job: Job, number: int) -> Read:
        try:
            return self.reader.read(job, "hyp", job.earlier[number])
        except InputError as error:
            text = Message("The earlier delivery, “{name}”: {cause}", name=job.earlier[number].label, cause=error.text)
            raise InputError(error.code, text, error.line, error.side) from None
