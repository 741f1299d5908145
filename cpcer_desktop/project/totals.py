"""Sum file results overall and by group, decide pass or fail, and tally rates and frequent errors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain
from math import ceil, fsum
from operator import add
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from cpcer_desktop.formats.user_files import error_with_file_name
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.acceptance import Cause, Result, decide, decide_by_checks, has_passed
from cpcer_desktop.project.file_names import name_key, name_parts, natural_order
from cpcer_desktop.project.file_result import FileResult, PreviousRound, ScoreSummary
from cpcer_desktop.project.rules import ReportMetadata, Rules
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.project.user_tables import NameIndex, UserTable, read_tables
from cpcer_desktop.review.differences import WordChange
from cpcer_desktop.review.findings import Severity
from cpcer_desktop.review.proofreading import ProofreadProgress
from cpcer_desktop.review.terms import TermCounts
from cpcer_desktop.review.verdicts import Verdict
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError, Notice, Side
from cpcer_desktop.scoring.result import Metrics, SentenceScores, UtteranceCounts

NO_LABEL = ""
FOLDER = "folder"
_NAME_PART = regex(r"name:0*([1-9]\d{0,2})")
_FILE_HEADER = regex(r"(?:녹음|음성|전사)?파일(?:명|이름)?|file_?(?:name)?")
_ROW_NUMBER_HEADER = regex(r"번호|순번|연번|no\.?|#")


@dataclass(frozen=True)
class Grouping:
    """A way to sort files, or a test set's sentences, into groups such as transcribers or domains.

    `by` is `folder`, `name:N` for the Nth part of the file name, or the column that `labels` come from.
    """

    by: str
    labels: tuple[tuple[str, str], ...] | None = None
    of_sentences: bool = False

    @property
    def is_by_folder(self) -> bool:
        return self.by == FOLDER and self.labels is None

    def group_name_of(self, job: ScoringJob, side: Side = "hyp") -> str:
        if self.labels is not None:
            return self._index.find(job.names) or NO_LABEL
        if job.match is None or (listed := job.match.hypothesis if side == "hyp" else job.match.reference) is None:
            return NO_LABEL
        if self.is_by_folder:
            names = listed.name, job.name, listed.file_name
            return next((name.partition("/")[0] for name in names if "/" in name), NO_LABEL)
        parts = name_parts(Path(f"{listed.recording}.id") if listed.recording else listed.path)
        return "".join(parts[int(self.by.partition(":")[2]) - 1 :][:1])

    @cached_property
    def _index(self) -> NameIndex[str]:
        return NameIndex(self.labels or ())


def grouping_by(by: str, labels: Path | None = None) -> Grouping:
    """Return the grouping that `by` names. With `labels`, `by` is a column of that table of files."""
    if labels:
        return _by_column(by, labels)
    if (spec := name_key(by)) == FOLDER or _NAME_PART.fullmatch(spec):
        return Grouping(spec)
    text = Message("“{text}” is neither “folder” nor “name:N”. To group by a column, give its table too.", text=by)
    raise InputError("bad_grouping", text)


def grouping_of_sentences(by: str, labels: Mapping[str, Mapping[str, str]]) -> Grouping:
    """Return a grouping by one of a test set's own columns."""
    if (column := next((column for column in labels if name_key(column) == name_key(by)), None)) is None:
        raise _unknown_column(by, list(labels))
    return Grouping(column, tuple(labels[column].items()), of_sentences=True)


def label_columns(path: Path) -> list[str]:
    """Return the columns of a table that files can be grouped by."""
    tables = read_tables(path, _could_be_header)
    headers = [_widest_header(table) for table in tables]
    return list(dict.fromkeys(name for header in headers for name in _label_names(header)))


def _names_column(header: list[str]) -> int:
    """Return the column of file names: the one headed so, or else the first that does not number the rows."""
    filled = [index for index, cell in enumerate(header) if cell]
    headed = [index for index in filled if _FILE_HEADER.fullmatch(name_key(header[index]))]
    is_numbered = len(filled) > 2 and _ROW_NUMBER_HEADER.fullmatch(name_key(header[filled[0]])) is not None
    return headed[0] if headed else filled[is_numbered]


def _label_names(header: list[str]) -> list[str]:
    return [cell for index, cell in enumerate(header) if cell and index != _names_column(header)]


def _could_be_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1


def _widest_header(table: UserTable) -> list[str]:
    """Return the fullest of the first rows, since a title may have a date beside it but is never as wide."""
    return max([table.header, *(cells for _, cells in table.rows[:5])], key=lambda cells: sum(map(bool, cells)))


def _by_column(column: str, path: Path) -> Grouping:
    labels: dict[str, tuple[str, str]] = {}
    tables = list(
        read_tables(path, lambda cells: name_key(column) in map(name_key, _label_names(cells)), fills_down=True)
    )
    if not tables:
        raise error_with_file_name(path, _unknown_column(column, label_columns(path)))
    for header, rows in tables:
        names, index = _names_column(header), [*map(name_key, header)].index(name_key(column))
        for line, cells in rows:
            name, label = cells[names], cells[index]
            if name and label and (first := labels.setdefault(name_key(name), (name, label))[1]) != label:
                text = Message(
                    "“{name}” has two labels, “{first}” and “{second}”.", name=name, first=first, second=label
                )
                raise error_with_file_name(path, InputError("two_labels", text, line))
    return Grouping(header[index], tuple(labels.values()))


def _unknown_column(column: str, known: list[str]) -> InputError:
    text = Message(
        "There is no column “{name}” to group by. There are: {known}", name=column, known=", ".join(known) or "–"
    )
    return InputError("unknown_column", text)


_HIGHEST_LIKELY_THRESHOLD = 50


@dataclass(frozen=True)
class ExcerptDraw:
    """How release 1.1.0 drew one excerpt from each file. Only its work files have this."""

    amount: float
    unit: Literal["minutes", "percent"]
    seed: int


class FailureReason(NamedTuple):
    """One reason why a delivery fails, and in how many files. `rate` concerns the total and counts no files."""

    cause: Cause
    files: int = 0


class GroupTotal(NamedTuple):
    """The sums of one group. `size` counts files or a test set's sentences; only files have `totals`."""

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
    """File results summed and tested against the rules, as a table or a report shows them.

    `remarks` has notices about the whole project that no file result holds.
    """

    rules: Rules
    file_results: Sequence[FileResult]
    about: ReportMetadata = field(default_factory=ReportMetadata)
    grouping: Grouping | None = None
    excerpt_draw: ExcerptDraw | None = None
    remarks: tuple[Notice, ...] = ()
    is_sampled: ClassVar[bool] = False

    @cached_property
    def summaries(self) -> list[ScoreSummary]:
        return [file_result.summary for file_result in self.file_results if file_result.summary]

    @cached_property
    def inspected(self) -> list[FileResult]:
        """Return the results of the files that were scored or checked."""
        return [file_result for file_result in self.file_results if file_result.is_inspected]

    @cached_property
    def is_check(self) -> bool:
        """Return whether these files have no references, and so are only checked."""
        return all(file_result.job.reference.is_blank for file_result in self.file_results) and any(
            file_result.job.can_inspect or file_result.lacks_transcript for file_result in self.file_results
        )

    @cached_property
    def proofread(self) -> ProofreadProgress | None:
        """Return the sum over the files without references, or `None` until one of them is being proofread."""
        parts = [file_result.proofread for file_result in self.file_results if file_result.proofread]
        if not any(part.is_started for part in parts):
            return None
        total = reduce(add, parts)
        return total if len(parts) == len(self.file_results) else replace(total, is_complete=False)

    @cached_property
    def open_findings(self) -> Counter[tuple[str, Severity]]:
        """Count the findings of checks that are not dismissed, by kind and severity."""
        return sum(
            (Counter(file_result.open_findings) for file_result in self.file_results if file_result.open_findings),
            Counter(),
        )

    @cached_property
    def summary(self) -> ScoreSummary | None:
        """Return the summed figures, or `None` if nothing has been scored."""
        if not (summaries := self.summaries):
            return None
        counted = [summary.wrong_speaker_places for summary in summaries]
        return ScoreSummary(
            self.total,
            self.reviewed,
            self.terms,
            wrong_speaker_places=None if None in counted else sum(filter(None, counted)),
            has_one_sided_speakers=2 * sum(summary.has_one_sided_speakers for summary in summaries) > len(summaries),
            has_speakers=any(summary.has_speakers for summary in summaries),
        )

    @property
    def is_of_pair(self) -> bool:
        """Return whether these are the totals of a single pair, rather than of a delivery with one file."""
        return len(self.file_results) == 1 and self.file_results[0].job.match is None

    @cached_property
    def total(self) -> Metrics:
        return sum((summary.metrics for summary in self.summaries), Metrics())

    @cached_property
    def reviewed(self) -> Metrics | None:
        """Return the sum after verdicts, or `None` if there are none. Files without verdicts count as they are."""
        has_verdicts = any(summary.reviewed for summary in self.summaries)
        return sum((summary.final for summary in self.summaries), Metrics()) if has_verdicts else None

    @property
    def final(self) -> Metrics:
        """Return the counts that decide pass or fail: the reviewed ones if there are verdicts."""
        return self.reviewed or self.total

    @cached_property
    def verdicts(self) -> Counter[Verdict]:
        return sum(
            (Counter(file_result.verdicts) for file_result in self.file_results if file_result.verdicts), Counter()
        )

    @property
    def finding_count(self) -> int | None:
        counts = [file_result.finding_count for file_result in self.inspected]
        return None if None in counts else sum(filter(None, counts))

    @cached_property
    def terms(self) -> TermCounts | None:
        counts = [summary.terms for summary in self.summaries if summary.terms]
        return reduce(add, counts) if counts else None

    @cached_property
    def previous(self) -> PreviousRound | None:
        """Return the previous round's figures, summed over the files that have one."""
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
        return sum(file_result.counted_as_empty for file_result in self.file_results)

    @property
    def timed(self) -> int:
        """Count the files whose timing was scored."""
        return sum(summary.metrics.tcp is not None for summary in self.summaries)

    @property
    def over_threshold(self) -> int:
        return sum(not self.rules.is_within_limit(summary.final) for summary in self.summaries)

    @property
    def failed(self) -> int:
        """The files that fail, for their rate or any other reason."""
        return self.result_counts["fail"]

    def fails(self, file_result: FileResult) -> bool:
        return file_result.result == "fail"

    @cached_property
    def result_counts(self) -> Counter[Result | None]:
        return Counter(file_result.result for file_result in self.file_results)

    @property
    def is_complete(self) -> bool:
        return len(self.summaries) == len(self.file_results) and not self.counted_as_empty

    def count_with_notice(self, code: str) -> int:
        return sum(any(notice.code == code for notice in file_result.notices) for file_result in self.file_results)

    @cached_property
    def reasons(self) -> list[FailureReason]:
        """Return the reasons why the whole does not pass."""
        causes: Counter[Cause] = Counter()
        for file_result in self.file_results:
            causes.update(reason for reason in file_result.reasons if reason != "rate")
            if not file_result.lacks_transcript and (
                file_result.is_pending
                or file_result.status != ("checked" if self.is_check else "scored")
                or file_result.counted_as_empty
            ):
                causes["waiting" if file_result.is_pending else _CAUSES[file_result.status]] += 1
        metrics = self.proofread.whole if self.proofread else self.final
        rate = [] if self.rules.is_within_limit(metrics) else [FailureReason("rate")]
        return rate + [FailureReason(cause, count) for cause, count in causes.items()]

    @property
    def result(self) -> Result | None:
        """`None` without a limit or a reason to fail on."""
        if self.is_check:
            return decide_by_checks(self.rules, (reason.cause for reason in self.reasons), self.proofread)
        if all(file_result.job.reference.is_blank for file_result in self.file_results):
            return decide(self.rules, ["waiting"], None)
        return decide(self.rules, (reason.cause for reason in self.reasons), self.total.coverage)

    @property
    def passed(self) -> bool | None:
        """Return whether the whole passes, or `None` if there are no pass criteria."""
        return has_passed(self.result)

    @cached_property
    def groups(self) -> list[GroupTotal]:
        """Return the groups in natural order of name, with the unlabelled one last."""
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
        if self.grouping and self.file_results and [group.name for group in self.groups] == [NO_LABEL]:
            notices.append(
                Notice("no_labels", Message("Grouping by “{name}” gave no file a label.", name=self.grouping.by))
            )
        if "terms" in self.rules.fail_on and not self.rules.terms:
            notices.append(Notice("no_terms", Message("A missed term is to fail a file, but no terms are listed.")))
        if count := len(self.file_results) > 1 and sum(
            file_result.is_against_itself for file_result in self.file_results
        ):
            text = Message("Files that were scored against themselves, and so have no errors: {count:,}", count=count)
            notices.append(Notice("same_file", text))
        for code, text in _SUMMED_NOTICES.items() if len(self.file_results) > 1 else ():
            if count := self.count_with_notice(code):
                notices.append(Notice(code, Message(text.template, count=count)))
        return notices

    def group_of(self, file_result: FileResult) -> str:
        """Return a file's group. A file never delivered counts to the group that its reference's name suggests."""
        assert self.grouping
        if file_result.lacks_transcript or not file_result.job.hypothesis.is_blank or self.grouping.labels is not None:
            return self.grouping.group_name_of(file_result.job)
        expected = self.grouping.group_name_of(file_result.job, "ref")
        return expected if expected in self._delivering_groups else NO_LABEL

    @cached_property
    def _delivering_groups(self) -> set[str]:
        return {
            self.group_of(file_result) for file_result in self.file_results if not file_result.job.hypothesis.is_blank
        }

    def _file_groups(self) -> Iterable[GroupTotal]:
        members: dict[str, list[FileResult]] = {}
        for file_result in self.file_results:
            members.setdefault(self.group_of(file_result), []).append(file_result)
        for name, file_results in members.items():
            group_totals = replace(self, file_results=file_results, grouping=None, remarks=())
            yield GroupTotal(
                name, len(file_results), group_totals.total, group_totals.reviewed, group_totals.result, group_totals
            )

    def _sentence_groups(self, grouping: Grouping) -> Iterable[GroupTotal]:
        labels = dict(grouping.labels or ())
        strict = _by_label(labels, (summary.sentences for summary in self.summaries))
        reviewed = {}
        if self.reviewed:
            reviewed = _by_label(
                labels, (file_summary.reviewed_sentences or file_summary.sentences for file_summary in self.summaries)
            )
        causes: dict[str, list[Cause]] = {}
        for summary in self.summaries:
            for key, fault in summary.sentence_faults:
                if fault in self.rules.fail_on:
                    causes.setdefault(labels.get(key, NO_LABEL), []).append(fault)
        for name, total in strict.items():
            if not self.rules.is_within_limit(reviewed.get(name, total)):
                causes.setdefault(name, []).append("rate")
            # Coverage is not counted by label, so the sentences that were left out may be any group's.
            result = decide(self.rules, causes.get(name, ()), self.total.coverage)
            size = total.utterances.count if total.utterances else 0
            yield GroupTotal(name, size, total, reviewed.get(name), result)


def _by_label(labels: Mapping[str, str], sets: Iterable[SentenceScores | None]) -> dict[str, Metrics]:
    members: dict[str, list[Counts]] = {}
    for sentence in chain.from_iterable(filter(None, sets)):
        members.setdefault(labels.get(sentence.id, NO_LABEL), []).append(sentence.counts)
    totals = {}
    for name, counts in members.items():
        summed, wrong = sum(counts, Counts()), sum(bool(sentence_counts.errors) for sentence_counts in counts)
        totals[name] = Metrics(summed, summed, utterances=UtteranceCounts(len(counts), wrong))
    return totals


_CAUSES: dict[str, Cause] = {
    "scored": "unpaired",
    "checked": "unpaired",
    "unpaired": "unpaired",
    "failed": "unreadable",
    "unchecked": "unchecked",
}
_SUMMED_NOTICES = {
    "swapped_files": Message("Pairs whose file names say that the sides are swapped: {count:,}"),
    "unread_structure": Message("Files whose layout may have been misread, and which are in the total: {count:,}"),
    "empty_reference": Message("Files whose reference is empty, so that nothing in them was checked: {count:,}"),
    "verdict_unmatched": Message("Files with verdicts that match none of their errors: {count:,}"),
}


def _mean_rate(counts: Iterable[Counts]) -> float | None:
    rates = [item.rate for item in counts if item.rate is not None]
    return fsum(rates) / len(rates) if rates else None


_BIN_PERCENTS = (1, 2, 5, 10)
_MOST_BINS = 20
_MOST_TALLIED = 40_000
_CONTEXT_FILES = 5


class DeliveryError(NamedTuple):
    """One word change across a delivery. `files` has each file result's index and count, highest first."""

    change: WordChange
    total: int
    context: str
    files: tuple[tuple[int, int], ...]


class Histogram(NamedTuple):
    """The number of files by judged rate, in bins `step` percent wide. The last bin takes all above it too."""

    step: int
    bins: list[int]
    overflows: bool


def histogram(totals: Totals) -> Histogram:
    counts = [
        file_counts for summary in totals.summaries if (file_counts := totals.rules.judged_counts(summary.final)).length
    ]
    highest = max([100 * (file_counts.rate or 0) for file_counts in counts] + [float(totals.rules.threshold or 0)])
    step = next((step for step in _BIN_PERCENTS if highest < step * _MOST_BINS), _BIN_PERCENTS[-1])
    size = 11 if highest >= 100 else max(ceil(highest / step + 1e-9), 10)
    tally = Counter(min(file_counts.errors * 100 // (file_counts.length * step), size - 1) for file_counts in counts)
    return Histogram(step, [tally[index] for index in range(size)], highest >= 100)


def frequent_errors(totals: Totals, listed: int) -> list[DeliveryError]:
    """Return the commonest errors of a delivery, whose results need `DetailLevel.FINDINGS`.

    One pass finds candidates and a second counts them, so that memory stays flat.
    """
    tally: Counter[str] = Counter()
    for summary in totals.summaries:
        tally.update(summary.changes)
        if len(tally) > _MOST_TALLIED:
            tally = Counter(dict(tally.most_common(_MOST_TALLIED // 20 + 1)))
    files: dict[str, Counter[int]] = {change: Counter() for change, _ in tally.most_common(2 * listed)}
    for index, file_result in enumerate(totals.file_results):
        for change in filter(files.__contains__, file_result.summary.changes if file_result.summary else ()):
            files[change][index] += 1
    commonest = sorted(files, key=lambda change: -files[change].total())[:listed]
    return [_delivery_error(totals, change, files[change]) for change in commonest]


def _delivery_error(totals: Totals, words: str, files: Counter[int]) -> DeliveryError:
    reference, _, hypothesis = words.partition("\t")
    change, ranked = (reference, hypothesis), tuple(files.most_common())
    summaries = (totals.file_results[index].summary for index, _ in ranked[:_CONTEXT_FILES])
    contexts = (e.context for summary in summaries if summary for e in summary.breakdown.frequent if e.change == change)
    return DeliveryError(change, files.total(), next(contexts, ""), ranked)
