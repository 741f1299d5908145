"""Hold the compact result of inspecting one file, which keeps no alignments."""

import pickle
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, cast

from cpcer_desktop.project.acceptance import Result, decide, decide_by_checks, has_passed
from cpcer_desktop.project.pair_side import WatchedFile
from cpcer_desktop.project.proofread_text import ListedChange
from cpcer_desktop.project.rules import Fault
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.review.analysis import ErrorBreakdown
from cpcer_desktop.review.findings import Finding, Severity
from cpcer_desktop.review.proofreading import ProofreadProgress
from cpcer_desktop.review.terms import TermCounts
from cpcer_desktop.review.verdicts import NO_DECISION, Decision, Verdict
from cpcer_desktop.scoring.problems import InputError, Notice
from cpcer_desktop.scoring.result import Excerpt, Metrics, Score, SentenceScores, SpeakerPair

ResultStatus = Literal["scored", "checked", "unpaired", "failed", "unchecked"]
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


@dataclass(frozen=True, slots=True)
class ScoreSummary:
    """The figures of a scored pair, or of a sum of pairs, without any alignment. Every metric is read from these.

    `wrong_speaker_places` is `None` until the wrong speakers have been looked for. The fields from `speakers` on are
    only those of one pair. `faults` remain after the verdicts, while `terms` and `changed_numbers` ignore verdicts.
    """

    metrics: Metrics
    reviewed: Metrics | None = None
    terms: TermCounts | None = None
    wrong_speaker_places: int | None = None
    has_one_sided_speakers: bool = False
    has_speakers: bool = True
    speakers: tuple[SpeakerPair, ...] = ()
    changed_numbers: int = 0
    faults: frozenset[Fault] = frozenset()
    excerpt: Excerpt | None = None
    previous: PreviousRound | None = None
    sentences: SentenceScores | None = field(default=None, repr=False)
    reviewed_sentences: SentenceScores | None = field(default=None, repr=False)
    sentence_faults: tuple[tuple[str, Fault], ...] = field(default=(), repr=False)
    packed_breakdown: bytes = field(default=b"", repr=False)
    packed_changes: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, score: Score, **fields: Any) -> "ScoreSummary":
        """Return the figures that a score has without any analysis of its errors, together with any other fields."""
        return cls(
            score.metrics,
            has_one_sided_speakers=any(notice.code == "one_sided_speakers" for notice in score.notices),
            has_speakers=any(pair.reference or pair.hypothesis for pair in score.speakers),
            speakers=score.speakers,
            excerpt=score.excerpt,
            sentences=score.sentences,
            **fields,
        )

    @property
    def final(self) -> Metrics:
        """Return the counts that decide pass or fail: the reviewed ones if there are verdicts."""
        return self.reviewed or self.metrics

    @property
    def changes(self) -> list[str]:
        """Return each error as its reference and hypothesis words joined by a tab, which is quick to tally."""
        return self.packed_changes.decode().split("\n")[:-1]

    @property
    def breakdown(self) -> ErrorBreakdown:
        return cast(ErrorBreakdown, _unpack(self.packed_breakdown))


_EMPTY: dict[Any, Any] = {}


def _shared_empty() -> Any:
    """Return a default for a mapping that nobody changes, so that thousands of results need only one."""
    return field(default_factory=lambda: _EMPTY, repr=False)


@dataclass(frozen=True)
class FileResult:
    """What inspecting one file gave: its findings and notices and, if it has a reference, its score in `summary`.

    A file that could not be inspected has no `detail`, and may have an `error` that says why. A result that
    `is_pending` awaits a new inspection. If only verdicts have changed, it still has its old contents.

    `open_findings` counts the findings of checks that are not dismissed, by kind and severity. `carried` and `settled`
    are as in `MatchedDecisions`, and `new` has the ids of the findings that the last round brought. `hashes` has the
    SHA-256 of the reference and the hypothesis, and `files` has the files that were read from disk.

    If the checks have run, every quotation is masked. `secrets` has the personal data, for masking notes in reports.

    A file without a reference has `proofread`, which says how far it was heard, and the inspector's `corrections`.
    """

    job: ScoringJob
    summary: ScoreSummary | None = None
    error: InputError | None = None
    detail: DetailLevel | None = None
    notices: tuple[Notice, ...] = ()
    open_findings: Mapping[tuple[str, Severity], int] = _shared_empty()
    verdicts: Mapping[Verdict, int] = _shared_empty()
    index: str | None = field(default=None, repr=False)
    carried: Mapping[str, str] = _shared_empty()
    settled: frozenset[str] = field(default=frozenset(), repr=False)
    new: frozenset[str] = field(default=frozenset(), repr=False)
    packed_findings: bytes = field(default=b"", repr=False)
    formats: tuple[str, ...] = ()
    hashes: tuple[str | None, str | None] = (None, None)
    files: tuple[WatchedFile, ...] = ()
    is_pending: bool = False
    secrets: str = field(default="", repr=False)
    proofread: ProofreadProgress | None = None
    corrections: tuple[ListedChange, ...] = field(default=(), repr=False)

    @property
    def is_inspected(self) -> bool:
        return self.detail is not None

    @property
    def findings(self) -> list[Finding]:
        """Return the review list, which a scored file has only at `DetailLevel.ERRORS`."""
        return cast(list[Finding], _unpack(self.packed_findings)) if self.is_inspected else []

    @property
    def finding_count(self) -> int | None:
        return None if self.index is None else self.index.count("\n")

    @property
    def status(self) -> ResultStatus:
        if self.job.reference.is_unchecked:
            return "unchecked"
        if self.is_inspected:
            return "scored" if self.summary else "checked"
        return "failed" if self.error else "unpaired"

    @property
    def lacks_transcript(self) -> bool:
        """Return whether this is a recording for which no transcript was delivered."""
        return self.job.match is not None and self.job.match.untranscribed_recording is not None

    @property
    def counted_as_empty(self) -> bool:
        return self.summary is not None and self.job.hypothesis.is_blank

    @property
    def is_against_itself(self) -> bool:
        reference, hypothesis = self.job.sides
        has_no_errors = self.summary is not None and not self.summary.metrics.cp.errors
        return has_no_errors and reference.path is not None and reference.identity == hypothesis.identity

    @property
    def failing_kinds(self) -> list[str]:
        """Return the kinds of the open findings that fail the file."""
        rules = self.job.rules
        return sorted({kind for kind, severity in self.open_findings if rules.fails_for(kind, severity)})

    @property
    def reasons(self) -> list[str]:
        """Return why the file fails: its `rate`, its faults and the kinds of its findings."""
        rules = self.job.rules
        if self.lacks_transcript:
            return ["no_transcript"]
        if self.proofread:
            rate = [] if rules.is_within_limit(self.proofread.whole) else ["rate"]
            return rate + sorted(self.proofread.faults & rules.fail_on) + self.failing_kinds + self._recording_reasons
        if self.summary is None:
            return self.failing_kinds
        rate = [] if rules.is_within_limit(self.summary.final) else ["rate"]
        return rate + sorted(self.summary.faults & rules.fail_on) + self.failing_kinds

    @property
    def _recording_reasons(self) -> list[str]:
        """A file cannot pass while the recording that it should be checked against has not been analyzed."""
        if self.job.recording_path is None or self.job.recording:
            return []
        return ["unreadable_recording"] if self.job.recording_problem else [] if self.failing_kinds else ["waiting"]

    @property
    def result(self) -> Result | None:
        if self.lacks_transcript:
            return "fail"
        if self.summary:
            return decide(self.job.rules, self.reasons, self.summary.metrics.coverage)
        return decide_by_checks(self.job.rules, self.reasons, self.proofread) if self.is_inspected else None

    @property
    def passed(self) -> bool | None:
        """Return whether the file passes, or `None` if it was not inspected or there are no pass criteria."""
        return has_passed(self.result)

    def decision(self, finding_id: str) -> Decision:
        """Return the decision on a finding, also if it was made under an earlier id."""
        return self.job.decisions.get(self.carried.get(finding_id, finding_id), NO_DECISION)
