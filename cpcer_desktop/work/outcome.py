"""What is kept of one pair once its alignments are gone."""

import pickle
import zlib
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Literal, cast

from cpcer_desktop.core.analysis.findings import Findings
from cpcer_desktop.core.problems import InputError, Notice
from cpcer_desktop.core.result import Excerpt, Metrics, SpeakerPair
from cpcer_desktop.core.review.terms import TermCounts
from cpcer_desktop.core.review.verdicts import Verdict
from cpcer_desktop.core.sentences import Sentences
from cpcer_desktop.work.acceptance import Result, decide, has_passed
from cpcer_desktop.work.job import NO_JUDGEMENT, Job, Judgement
from cpcer_desktop.work.rules import Fault
from cpcer_desktop.work.watching import Watch

if TYPE_CHECKING:
    from cpcer_desktop.core.review.errors import ListedError

Status = Literal["scored", "unpaired", "failed", "unchecked"]
REPORTED_ERRORS = 20


class Detail(IntEnum):
    """How much is worked out. Each includes those before it."""

    FIGURES = 1
    FINDINGS = 2
    INDEX = 3
    ERRORS = 4


def pack(value: object) -> bytes:
    """As objects, the findings of thousands of files would take gigabytes."""
    # With small tables, since clearing the usual ones takes longer than compressing a short pair's findings.
    packer = zlib.compressobj(1, wbits=13, memLevel=5)
    return packer.compress(pickle.dumps(value)) + packer.flush()


def _unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


@dataclass(frozen=True)
class Previous:
    """The last round's score, and what became of its errors."""

    metrics: Metrics
    fixed: int
    remaining: int
    introduced: int

    def __add__(self, other: "Previous") -> "Previous":
        return Previous(
            self.metrics + other.metrics,
            self.fixed + other.fixed,
            self.remaining + other.remaining,
            self.introduced + other.introduced,
        )


@dataclass(frozen=True)
class Summary:
    """`faults` are those that the verdicts leave; `terms` and `changed_numbers` are before any verdict.

    `carried` leads from an error's id to the id that it was judged under, before an edit or in an earlier round.
    `settled` has the judged errors that a later round put right, and `new` the errors that the last round brought.
    """

    detail: Detail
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
    previous: Previous | None = None
    wrong_speaker_places: int | None = None
    index: str | None = field(default=None, repr=False)
    carried: dict[str, str] = field(default_factory=dict, repr=False)
    settled: frozenset[str] = field(default=frozenset(), repr=False)
    new: frozenset[str] = field(default=frozenset(), repr=False)
    sentences: Sentences | None = field(default=None, repr=False)
    reviewed_sentences: Sentences | None = field(default=None, repr=False)
    sentence_faults: dict[str, frozenset[Fault]] = field(default_factory=dict, repr=False)
    packed_findings: bytes = field(default=b"", repr=False)
    packed_changes: bytes = field(default=b"", repr=False)
    packed_errors: bytes = field(default=b"", repr=False)

    @property
    def final(self) -> Metrics:
        """What a limit is decided on."""
        return self.reviewed or self.metrics

    @property
    def error_count(self) -> int | None:
        return None if self.index is None else self.index.count("\n")

    @property
    def changes(self) -> list[str]:
        """Every error, as its reference and hypothesis words with a tab between. Strings are quick to tally."""
        return self.packed_changes.decode().split("\n")[:-1]

    @property
    def findings(self) -> Findings:
        return cast(Findings, _unpack(self.packed_findings))

    @property
    def errors(self) -> "list[ListedError]":
        return cast("list[ListedError]", _unpack(self.packed_errors))


@dataclass(frozen=True)
class Outcome:
    """`hashes` are the SHA-256 of the reference and the hypothesis, and `files` those that were read from disk.

    One that `is_pending` awaits a new score. If only verdicts have changed, it still has its old summary.
    """

    job: Job
    summary: Summary | None = None
    error: InputError | None = None
    hashes: tuple[str | None, str | None] = (None, None)
    files: tuple[Watch, ...] = ()
    is_pending: bool = False

    @property
    def status(self) -> Status:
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
        return has_passed(self.result)

    def judgement(self, error_id: str) -> Judgement:
        judged_as = self.summary.carried.get(error_id, error_id) if self.summary else error_id
        return self.job.judgements.get(judged_as, NO_JUDGEMENT)
