"""Outcomes summed and judged: what a table or a report shows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain
from math import fsum
from operator import add
from typing import TYPE_CHECKING, NamedTuple

from cpcer_desktop.core.counts import Counts
from cpcer_desktop.core.problems import Notice
from cpcer_desktop.core.result import Metrics
from cpcer_desktop.core.review.terms import TermCounts
from cpcer_desktop.core.review.verdicts import Verdict
from cpcer_desktop.core.sentences import Sentences, UtteranceCounts
from cpcer_desktop.i18n import Message
from cpcer_desktop.work.about import About
from cpcer_desktop.work.acceptance import Cause, Result, decide, has_passed
from cpcer_desktop.work.groups import NO_LABEL, Grouping
from cpcer_desktop.work.outcome import Outcome, Previous, Summary
from cpcer_desktop.work.pairing.keys import natural_order
from cpcer_desktop.work.rules import Rules

if TYPE_CHECKING:
    from cpcer_desktop.work.sampling import Sample

_HIGHEST_LIKELY_THRESHOLD = 50


class Reason(NamedTuple):
    """Why a delivery does not pass, and in how many files. `rate` is about the total, and counts none."""

    cause: Cause
    files: int = 0


class Group(NamedTuple):
    """`size` counts files, or a test set's sentences. A group of files has its own `totals`."""

    name: str
    size: int
    total: Metrics
    reviewed: Metrics | None
    result: Result | None
    totals: "Totals | None" = None

    @property
    def passed(self) -> bool | None:
        return has_passed(self.result)


@dataclass(frozen=True)
class Totals:
    """`remarks` are notices about the whole that the outcomes do not show."""

    rules: Rules
    outcomes: Sequence[Outcome]
    about: About = field(default_factory=About)
    grouping: Grouping | None = None
    sample: "Sample | None" = None
    remarks: tuple[Notice, ...] = ()

    @cached_property
    def summaries(self) -> list[Summary]:
        return [outcome.summary for outcome in self.outcomes if outcome.summary]

    @property
    def is_of_pair(self) -> bool:
        """One pair that no pairing made, and not a delivery of one file."""
        return len(self.outcomes) == 1 and self.outcomes[0].job.match is None

    @cached_property
    def total(self) -> Metrics:
        return sum((summary.metrics for summary in self.summaries), Metrics())

    @cached_property
    def reviewed(self) -> Metrics | None:
        """Present once there is a verdict. Files without one count as they are."""
        has_verdicts = any(summary.reviewed for summary in self.summaries)
        return sum((summary.final for summary in self.summaries), Metrics()) if has_verdicts else None

    @property
    def final(self) -> Metrics:
        """What a limit is decided on."""
        return self.reviewed or self.total

    @cached_property
    def verdicts(self) -> Counter[Verdict]:
        return sum((Counter(summary.verdicts) for summary in self.summaries if summary.verdicts), Counter())

    @property
    def error_count(self) -> int | None:
        counts = [summary.error_count for summary in self.summaries]
        return None if None in counts else sum(filter(None, counts))

    @cached_property
    def terms(self) -> TermCounts | None:
        counts = [summary.terms for summary in self.summaries if summary.terms]
        return reduce(add, counts) if counts else None

    @cached_property
    def previous(self) -> Previous | None:
        """Over the files that have an earlier round."""
        rounds = [summary.previous for summary in self.summaries if summary.previous]
        return reduce(add, rounds) if rounds else None

    @property
    def mean_plain(self) -> float | None:
        return _mean_rate(summary.metrics.plain for summary in self.summaries)

    @property
    def mean_cp(self) -> float | None:
        return _mean_rate(summary.metrics.cp for summary in self.summaries)

    @property
    def is_partial(self) -> bool:
        """Whether some of the text lies outside the excerpts that were scored."""
        return self.total.coverage is not None and self.total.coverage.is_partial

    @property
    def counted_as_empty(self) -> int:
        return sum(outcome.counted_as_empty for outcome in self.outcomes)

    @property
    def timed(self) -> int:
        return sum(summary.metrics.tcp is not None for summary in self.summaries)

    @property
    def over_threshold(self) -> int:
        return sum(not self.rules.is_within_limit(summary.final) for summary in self.summaries)

    @property
    def failed(self) -> int:
        """The files that fail, for their rate or any other reason."""
        return self.file_results["fail"]

    @cached_property
    def file_results(self) -> Counter[Result | None]:
        return Counter(outcome.result for outcome in self.outcomes)

    @property
    def is_complete(self) -> bool:
        return len(self.summaries) == len(self.outcomes) and not self.counted_as_empty

    def with_notice(self, code: str) -> int:
        return sum(any(notice.code == code for notice in summary.notices) for summary in self.summaries)

    @cached_property
    def reasons(self) -> list[Reason]:
        causes: Counter[Cause] = Counter()
        for outcome in self.outcomes:
            causes.update(reason for reason in outcome.reasons if reason != "rate")
            if outcome.is_pending or outcome.status != "scored" or outcome.counted_as_empty:
                causes["waiting" if outcome.is_pending else _CAUSES[outcome.status]] += 1
        rate = [] if self.rules.is_within_limit(self.final) else [Reason("rate")]
        return rate + [Reason(cause, count) for cause, count in causes.items()]

    @property
    def result(self) -> Result | None:
        """`None` without a limit or a reason to fail on."""
        if all(outcome.job.reference.is_blank for outcome in self.outcomes):
            return decide(self.rules, ["waiting"], None)
        return decide(self.rules, (reason.cause for reason in self.reasons), self.total.coverage)

    @property
    def passed(self) -> bool | None:
        return has_passed(self.result)

    @cached_property
    def groups(self) -> list[Group]:
        """In natural order, and those without a label last."""
        if self.grouping is None:
            return []
        groups = self._sentence_groups(self.grouping) if self.grouping.of_sentences else self._file_groups()
        return sorted(groups, key=lambda group: (group.name == NO_LABEL, natural_order(group.name)))

    @cached_property
    def notices(self) -> list[Notice]:
        notices = list(self.remarks)
        if (limit := self.rules.threshold or 0) > _HIGHEST_LIKELY_THRESHOLD:
            text = Message(
                "The limit lets {percent:g}% of the text be wrong, so nearly everything passes. "
                "If the contract asks for that accuracy, give it as an accuracy.",
                percent=float(limit),
            )
            if self.rules.as_accuracy:
                text = Message(
                    "An accuracy of {percent:g}% lets nearly everything pass. Write it as a percentage, such as 95.",
                    percent=float(100 - limit),
                )
            notices.append(Notice("threshold_high", text))
        if self.grouping and self.outcomes and [group.name for group in self.groups] == [NO_LABEL]:
            notices.append(
                Notice("no_labels", Message("Grouping by “{name}” gave no file a label.", name=self.grouping.by))
            )
        if "terms" in self.rules.fail_on and not self.rules.terms:
            notices.append(Notice("no_terms", Message("A missed term is to fail a file, but no terms are listed.")))
        if count := len(self.outcomes) > 1 and sum(own.is_against_itself for own in self.outcomes):
            text = Message("Files that were scored against themselves, and so have no errors: {count:,}", count=count)
            notices.append(Notice("same_file", text))
        for code, text in _SUMMED_NOTICES.items() if len(self.outcomes) > 1 else ():
            if count := self.with_notice(code):
                notices.append(Notice(code, Message(text.template, count=count)))
        return notices

    def group_of(self, outcome: Outcome) -> str:
        """A file that was never delivered counts against the group that its reference's name points to."""
        assert self.grouping
        if not outcome.job.hypothesis.is_blank or self.grouping.labels is not None:
            return self.grouping.label_of(outcome.job)
        expected = self.grouping.label_of(outcome.job, "ref")
        return expected if expected in self._delivering_groups else NO_LABEL

    @cached_property
    def _delivering_groups(self) -> set[str]:
        return {self.group_of(outcome) for outcome in self.outcomes if not outcome.job.hypothesis.is_blank}

    def _file_groups(self) -> Iterable[Group]:
        members: dict[str, list[Outcome]] = {}
        for outcome in self.outcomes:
            members.setdefault(self.group_of(outcome), []).append(outcome)
        for name, outcomes in members.items():
            own = replace(self, outcomes=outcomes, grouping=None, remarks=())
            yield Group(name, len(outcomes), own.total, own.reviewed, own.result, own)

    def _sentence_groups(self, grouping: Grouping) -> Iterable[Group]:
        labels = dict(grouping.labels or ())
        strict = _by_label(labels, (summary.sentences for summary in self.summaries))
        reviewed = {}
        if self.reviewed:
            reviewed = _by_label(labels, (own.reviewed_sentences or own.sentences for own in self.summaries))
        causes: dict[str, list[Cause]] = {}
        for summary in self.summaries:
            for key, faults in summary.sentence_faults.items():
                causes.setdefault(labels.get(key, NO_LABEL), []).extend(faults & self.rules.fail_on)
        for name, total in strict.items():
            if not self.rules.is_within_limit(reviewed.get(name, total)):
                causes.setdefault(name, []).append("rate")
            # Coverage is not counted by label, so the sentences that were left out may be any group's.
            result = decide(self.rules, causes.get(name, ()), self.total.coverage)
            size = total.utterances.count if total.utterances else 0
            yield Group(name, size, total, reviewed.get(name), result)


def _by_label(labels: Mapping[str, str], sets: Iterable[Sentences | None]) -> dict[str, Metrics]:
    members: dict[str, list[Counts]] = {}
    for sentence in chain.from_iterable(filter(None, sets)):
        members.setdefault(labels.get(sentence.id, NO_LABEL), []).append(sentence.counts)
    totals = {}
    for name, counts in members.items():
        summed, wrong = sum(counts, Counts()), sum(bool(own.errors) for own in counts)
        totals[name] = Metrics(summed, summed, utterances=UtteranceCounts(len(counts), wrong))
    return totals


_CAUSES: dict[str, Cause] = {
    "scored": "unpaired",
    "unpaired": "unpaired",
    "failed": "unreadable",
    "unchecked": "unchecked",
}
_SUMMED_NOTICES = {
    "unread_structure": Message("Files whose layout may have been misread, and which are in the total: {count:,}"),
    "empty_reference": Message("Files whose reference is empty, so that nothing in them was checked: {count:,}"),
    "verdict_unmatched": Message("Files with verdicts that match none of their errors: {count:,}"),
}


def _mean_rate(counts: Iterable[Counts]) -> float | None:
    rates = [item.rate for item in counts if item.rate is not None]
    return fsum(rates) / len(rates) if rates else None
