"""Sum the checked segments of a sampled delivery, and decide whether it and each of its groups pass."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, ClassVar

from cpcer_desktop.project.acceptance import Result
from cpcer_desktop.project.file_result import FileResult
from cpcer_desktop.project.sample.corrections import SegmentScore, score_segment
from cpcer_desktop.project.sample.draw import Revision, Sample, SampledFile, Segment, fingerprint_of
from cpcer_desktop.project.sample.segments import FAST_SPEECH, SEGMENT_LETTERS
from cpcer_desktop.project.totals import FailureReason, Totals
from cpcer_desktop.scoring.result import Metrics

if TYPE_CHECKING:
    from cpcer_desktop.project.sample.confidence import Inference

_WORDS_PER_LETTER = 0.3
_OPEN_CAUSES = "waiting", "redraw"
"""The causes that keep a result undecided, and fail nothing."""


@dataclass(frozen=True, kw_only=True)
class SampledTotals(Totals):
    """The totals of a delivery, or of some of its files, whose figures come from a sample.

    `file_results` have the findings of each whole file. `delivery_size` is the number of files in the whole delivery.
    """

    sample: Sample
    delivery_size: int
    is_sampled: ClassVar[bool] = True

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(file_result.job.name for file_result in self.file_results)

    @cached_property
    def files(self) -> list[SampledFile]:
        return [file for file in self.sample.files if file.name in self.names]

    @cached_property
    def segments(self) -> list[Segment]:
        """Return every segment that was drawn from these files."""
        return self.sample.segments_of(self.names)

    @cached_property
    def revisions(self) -> list[Revision]:
        return [revision for revision in self.sample.revisions if revision.name in self.names]

    @cached_property
    def seeds(self) -> list[int]:
        return list(dict.fromkeys(file.seed for file in self.files))

    @cached_property
    def group_totals(self) -> "dict[str, SampledTotals]":
        return {group.name: group.totals for group in self.groups if isinstance(group.totals, SampledTotals)}

    @cached_property
    def parts(self) -> "list[SampledTotals]":
        """Return the groups that must each pass, once some were drawn again. They are no longer one sample."""
        if self.grouping and self.seeds != [self.sample.seed]:
            return list(self.group_totals.values())
        if len(self.seeds) < 2:
            return []
        seeds = {file.name: file.seed for file in self.files}
        members = ([item for item in self.file_results if seeds.get(item.job.name) == seed] for seed in self.seeds)
        return [replace(self, file_results=file_results, remarks=()) for file_results in members]

    @cached_property
    def counted(self) -> list[Segment]:
        """Return the segments that the figures rest on."""
        if self.parts:
            return [segment for part in self.parts for segment in part.counted]
        return self.sample.counted(self.names)

    def score_of(self, segment: Segment) -> SegmentScore:
        return score_segment(segment, self.rules)

    @cached_property
    def total(self) -> Metrics:
        return sum((self.score_of(segment).metrics for segment in self.counted), Metrics())

    @cached_property
    def reviewed(self) -> None:
        """A correction is a confirmed error, so there is nothing to review."""

    @property
    def estimate(self) -> float | None:
        """Return the estimated error rate of all these files."""
        if not self.parts:
            return self.rules.judged_counts(self.total).rate
        # The parts were heard in different measure, so each counts by its size.
        rates = [(part.estimate, sum(file.size for file in part.files)) for part in self.parts if part.files]
        if any(rate is None for rate, _ in rates):
            return None
        return sum((rate or 0) * size for rate, size in rates) / (sum(size for _, size in rates) or 1)

    @property
    def interval(self) -> tuple[float, float] | None:
        """Return the error rates that the sample has not ruled out, unless the files are not one sample."""
        return None if self.parts or self.outdated else self._inference.interval

    @property
    def more(self) -> int | None:
        """Estimate how many further segments would decide."""
        if self.rules.threshold is None:
            return None
        if self.result != "undecided":
            return 0
        if self.parts:
            return sum(part.more or 0 for part in self.parts)
        return int(not self.counted) if self.rules.decide_by == "estimate" else self._inference.more

    @cached_property
    def _inference(self) -> "Inference":
        observations = []
        for segment in self.counted:
            counts = self.rules.judged_counts(self.score_of(segment).metrics)
            hyp_length = counts.length - counts.deletions + counts.insertions
            observations.append((counts.errors, counts.length, hyp_length, segment.size))
        density = _WORDS_PER_LETTER if self.rules.settings.unit == "word" else 1.0
        limit = None if self.rules.threshold is None else float(self.rules.threshold / 100)
        headroom = FAST_SPEECH if any(file.duration for file in self.files) else 1.0
        return _infer(tuple(observations), sum(file.size for file in self.files), density, headroom, limit)

    @cached_property
    def outdated(self) -> frozenset[str]:
        """Return the names of the files that were changed, added or removed since the draw."""
        drawn = self.sample.file_by_name
        fingerprints = {file.name: file.fingerprint for file in self.files}
        changed = {
            file_result.job.name
            for file_result in self.file_results
            if not (file_result.error or file_result.is_pending or file_result.job.basis == "conflict")
            and fingerprints.get(file_result.job.name) != fingerprint_of(file_result.job, file_result.hashes[1])
        }
        is_whole = len(self.file_results) == self.delivery_size
        return frozenset(changed | (drawn.keys() - self.names if is_whole else set()))

    @cached_property
    def has_new_recordings(self) -> bool:
        """Tell whether a recording was attached to a file of which only the text was drawn."""
        text_only = {file.name for file in self.files if file.duration is None}
        return any(outcome.job.recording_path and outcome.job.name in text_only for outcome in self.file_results)

    @property
    def has_unchecked(self) -> bool:
        return self.sample.has_undrawn(self.names) or not all(segment.is_checked for segment in self.segments)

    @cached_property
    def rate_result(self) -> Result:
        """Return the result of the error rate alone."""
        if self.rules.threshold is None:
            is_enough = not self.has_unchecked or (self.counted and self.rules.decide_by == "estimate")
            return "pass" if is_enough else "undecided"
        if self.parts:
            results = {part.rate_result for part in self.parts if part.files}
            return "fail" if "fail" in results else "undecided" if results != {"pass"} else "pass"
        if self.outdated:
            return "undecided"
        if self.rules.decide_by != "estimate":
            return self._inference.result
        counts = self.rules.judged_counts(self.total)
        if not (counts.length or counts.errors):
            return "undecided"
        return "pass" if self.rules.is_within_limit(self.total) else "fail"

    @cached_property
    def faults_by_file(self) -> dict[str, set[str]]:
        """Return what the rules fail on in each file's checked segments, whether or not those count yet."""
        faults: dict[str, set[str]] = {}
        for segment in self.segments if self.rules.fail_on else ():
            if segment.is_checked and segment.name not in self.outdated and (found := self.score_of(segment).faults):
                faults.setdefault(segment.name, set()).update(found)
        return faults

    def reasons_of(self, file_result: FileResult) -> list[str]:
        """Return why a file fails. A few segments give it no rate of its own, so that is never a reason."""
        causes = {*file_result.reasons, *self.faults_by_file.get(file_result.job.name, ())}
        return sorted(causes - {"rate", *_OPEN_CAUSES})

    def fails(self, file_result: FileResult) -> bool:
        return bool(self.reasons_of(file_result))

    @cached_property
    def result_counts(self) -> Counter[Result | None]:
        return Counter("fail" if self.fails(file_result) else None for file_result in self.file_results)

    @cached_property
    def reasons(self) -> list[FailureReason]:
        causes = Counter({reason.cause: reason.files for reason in super().reasons if reason.cause != "rate"})
        causes.update(fault for faults in self.faults_by_file.values() for fault in faults)
        causes.update({"redraw": len(self.outdated)} if self.outdated else {})
        rate = [FailureReason("rate")] if self.rate_result == "fail" else []
        return rate + [FailureReason(cause, count) for cause, count in causes.items()]

    @property
    def result(self) -> Result | None:
        if any(reason.cause not in _OPEN_CAUSES for reason in self.reasons):
            return "fail"
        if not self.rules.has_pass_criteria:
            return None
        return "undecided" if self.reasons else self.rate_result

    @property
    def seconds(self) -> float:
        """Return how long it would take to hear all these files."""
        return sum(file.seconds for file in self.files)

    @property
    def heard_seconds(self) -> float:
        files = self.sample.file_by_name
        return sum(files[item.name].seconds * item.size / files[item.name].size for item in self.counted)

    @property
    def files_without_recording(self) -> int:
        """Count the files in which speech that was never typed cannot be drawn."""
        return sum(file.duration is None for file in self.files)


@lru_cache(maxsize=256)
def _infer(
    observations: tuple[tuple[int, int, int, float], ...],
    size: float,
    density: float,
    headroom: float,
    limit: float | None,
) -> "Inference":
    from cpcer_desktop.project.sample import confidence

    population = confidence.Population(size, SEGMENT_LETTERS, density, headroom)
    return confidence.infer([confidence.Observation(*row) for row in observations], population, limit)
