"""Hold the compact result of scoring one pair, which keeps no alignments."""

import pickle
import zlib
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Literal, cast

from cpcer_desktop.project.acceptance import Result, decide, has_passed
from cpcer_desktop.project.pair_side import WatchedFile
from cpcer_desktop.project.rules import Fault
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.review.analysis import ErrorBreakdown
from cpcer_desktop.review.terms import TermCounts
from cpcer_desktop.review.verdicts import NO_DECISION, Decision, Verdict
from cpcer_desktop.scoring.problems import InputError, Notice
from cpcer_desktop.scoring.result import Excerpt, Metrics, SentenceScores, SpeakerPair

if TYPE_CHECKING:
    from cpcer_desktop.review.findings import Finding

ResultStatus = Literal["scored", "unpaired", "failed", "unchecked"]
REPORTED_ERRORS = 20


class DetailLevel(IntEnum):
    """How much of a result is worked out. Each level includes those before it."""

    FIGURES = 1
    FINDINGS = 2
    INDEX = 3
    ERRORS = 4


def pack(value: object) -> bytes:
    """Pickle and compress a value. As objects, the findings of thousands of files would take gigabytes."""
    # With small tables, since clearing the usual ones takes longer than compressing a short pair's findings.
    packer = zlib.compressobj(1, wbits=13, memLevel=5)
    return packer.compress(pickle.dumps(value)) + packer.flush()


def _unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


@dataclass(frozen=True)
class PreviousRound:
    """The previous round's counts, and how many of its findings were fixed, remain or are new."""

    metrics: Metrics
    fixed: int
    remaining: int
    introduced: int

    def __add__(self, other: "PreviousRound") -> "PreviousRound":
        return PreviousRound(
            self.metrics + other.metrics,
            self.fixed + other.fixed,
            self.remaining + other.remaining,
            self.introduced + other.introduced,
        )


@dataclass(frozen=True)
class ScoreSummary:
    """The figures and findings of one scored pair, without its alignments. Work files store these fields.

    `faults` are those that remain after the verdicts, while `terms` and `changed_numbers` ignore verdicts. `carried`
    maps a finding's id to the id that it was judged under, before an edit or in an earlier round. `settled` has the
    judged findings that a later round fixed, and `new` those that the last round brought.
    """

    detail: DetailLevel
    metrics: Metrics
    speakers: tuple[SpeakerPair, ...]
    notices: tuple[Notice, ...]
    formats: tuple[str, str]
    changed_numbers: int
    faults: frozenset[Fault]
    terms: TermCounts | None = None
    excerpt: Excerpt | None = None
    reviewed: Metrics | None = None
    verdicts: dict[Verdict, int] = field(default_factory=dict)
    previous: PreviousRound | None = None
    wrong_speaker_places: int | None = None
    index: str | None = field(default=None, repr=False)
    carried: dict[str, str] = field(default_factory=dict, repr=False)
    settled: frozenset[str] = field(default=frozenset(), repr=False)
    new: frozenset[str] = field(default=frozenset(), repr=False)
    sentences: SentenceScores | None = field(default=None, repr=False)
    reviewed_sentences: SentenceScores | None = field(default=None, repr=False)
    sentence_faults: dict[str, frozenset[Fault]] = field(default_factory=dict, repr=False)
    packed_findings: bytes = field(default=b"", repr=False)
    packed_changes: bytes = field(default=b"", repr=False)
    packed_errors: bytes = field(default=b"", repr=False)

    @property
    def final(self) -> Metrics:
        """Return the counts that decide pass or fail: the reviewed ones if there are verdicts."""
        return self.reviewed or self.metrics

    @property
    def error_count(self) -> int | None:
        return None if self.index is None else self.index.count("\n")

    @property
    def changes(self) -> list[str]:
        """Return each error as its reference and hypothesis words joined by a tab, which is quick to tally."""
        return self.packed_changes.decode().split("\n")[:-1]

    @property
    def breakdown(self) -> ErrorBreakdown:
        return cast(ErrorBreakdown, _unpack(self.packed_findings))

    @property
    def errors(self) -> "list[Finding]":
        return cast("list[Finding]", _unpack(self.packed_errors))


@dataclass(frozen=True)
class FileResult:
    """The result of one scoring job: a summary, an input error, or neither if it could not be scored.

    `hashes` has the SHA-256 of the reference and the hypothesis, and `files` has the files that were read from disk. A
    result that `is_pending` awaits a new score. If only verdicts have changed, it still has its old summary.
    """

    job: ScoringJob
    summary: ScoreSummary | None = None
    error: InputError | None = None
    hashes: tuple[str | None, str | None] = (None, None)
    files: tuple[WatchedFile, ...] = ()
    is_pending: bool = False

    @property
    def status(self) -> ResultStatus:
        if self.job.reference.is_unchecked:
            return "unchecked"
        return "scored" if self.summary else "failed" if self.error else "unpaired"

    @property
    def counted_as_empty(self) -> bool:
        return self.summary is not None and self.job.hypothesis.is_blank

    @property
    def is_against_itself(self) -> bool:
        reference, hypothesis = self.job.sides
        has_no_errors = self.summary is not None and not self.summary.metrics.cp.errors
        return has_no_errors and reference.path is not None and reference.identity == hypothesis.identity

    @property
    def reasons(self) -> list[Literal["rate"] | Fault]:
        """Why the file fails."""
        if self.summary is None:
            return []
        rules = self.job.rules
        rate: list[Literal["rate"] | Fault] = [] if rules.is_within_limit(self.summary.final) else ["rate"]
        return rate + sorted(self.summary.faults & rules.fail_on)

    @property
    def result(self) -> Result | None:
        return decide(self.job.rules, self.reasons, self.summary.metrics.coverage) if self.summary else None

    @property
    def passed(self) -> bool | None:
        """Return whether the file passes, or `None` if it was not scored or there are no pass criteria."""
        return has_passed(self.result)

    def decision(self, error_id: str) -> Decision:
        """Return the decision on a finding, also if it was made under an earlier id."""
        judged_as = self.summary.carried.get(error_id, error_id) if self.summary else error_id
        return self.job.decisions.get(judged_as, NO_DECISION)
