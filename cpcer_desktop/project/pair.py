"""Hold one recording's two transcripts, with their edits, decisions and latest result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpcer_desktop.formats import ReadOptions, Source
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project, ProjectState
from cpcer_desktop.project.file_names import file_display_name
from cpcer_desktop.project.file_result import FileResult
from cpcer_desktop.project.history import FieldChange
from cpcer_desktop.project.pair_side import BLANK_SIDE, FileOrigin, FileState, PairSide, WatchedFile, is_another_text
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.review import identity
from cpcer_desktop.review.categories import Category
from cpcer_desktop.review.draft import Line
from cpcer_desktop.review.proofreading import NOT_PROOFREAD, Proofreading
from cpcer_desktop.review.recording_times import AnalyzedRecording
from cpcer_desktop.review.timeline import SyncPoint
from cpcer_desktop.review.verdicts import Decision, Verdict
from cpcer_desktop.scoring.problems import SIDES, InputError, Side

if TYPE_CHECKING:
    from cpcer_desktop.audio.analysis import RecordingAnalysis
    from cpcer_desktop.project.pairing import FileMatch
    from cpcer_desktop.review.findings import Finding

ScoreState = Literal["waiting", "stale", "current"]
_KEEPS_THE_JOB = ("result", "place", "files")


@dataclass(frozen=True)
class ListeningState:
    """A pair's audio file, the seconds to add to transcript times, and the reviewer's sync points."""

    recording: Path | None = None
    offset: float = 0.0
    sync_points: tuple[SyncPoint, ...] = ()
    analysis: "RecordingAnalysis | None" = None
    """The latest analysis, which may be of a recording that was chosen earlier."""

    @property
    def current_analysis(self) -> "RecordingAnalysis | None":
        is_current = self.analysis and self.recording and self.analysis.file_name == self.recording.name
        return self.analysis if is_current else None

    @property
    def analyzed(self) -> AnalyzedRecording | None:
        """Return all that words are timed by, if the recording has been analyzed and could be read."""
        analysis = self.current_analysis
        if analysis is None or analysis.is_unreadable:
            return None
        return AnalyzedRecording(analysis, self.sync_points, self.offset)


class ReviewProgress(NamedTuple):
    """How many findings are judged, how many there are, and how many verdicts no longer match a finding."""

    judged: int
    errors: int
    unmatched: int


class Pair(Project):
    """One recording's reference and hypothesis, on their own or as a delivery's row, which has a `match`.

    A history change names one of these fields: `ref` and `hyp` (the key is an attribute of `PairSide`, or `None` for
    another text altogether), `earlier`, `decisions` (the key is a finding's id), `listening`, `place` (the finding that
    the reviewer has reached), `proofreading` (the key is an attribute), `result` and `files`.
    """

    earlier: tuple[PairSide, ...] = ()
    listening = ListeningState()
    proofreading = NOT_PROOFREAD
    place: str | None = None
    expects_reference = False
    """Whether its delivery has references, so that without one this pair is unpaired instead of being checked."""
    result: FileResult | None = None
    """The latest result, which may be stale."""
    files: tuple[WatchedFile, ...] = ()
    # Each cache holds what it was made from, since a table of thousands is worked out in another thread.
    _job_version = _version = 0
    _job: tuple[int, Rules, frozenset[Path], ScoringJob] | None = None
    _effective_result: tuple[int, ScoringJob, FileResult] | None = None

    def __init__(
        self, rules: Rules | None = None, *, shared: ProjectState | None = None, match: "FileMatch | None" = None
    ) -> None:
        super().__init__(rules, shared)
        self.match = match
        if match and match.untranscribed_recording:
            self.listening = ListeningState(match.untranscribed_recording)
        self.decisions: dict[str, Decision] = {}

    # Made on demand, so that a delivery of 10,000 files appears at once.
    @cached_property
    def ref(self) -> PairSide:
        return PairSide.from_input(self.match.reference if self.match else None)

    @cached_property
    def hyp(self) -> PairSide:
        return PairSide.from_input(self.match.hypothesis if self.match else None)

    def side(self, side: Side) -> PairSide:
        return self.ref if side == "ref" else self.hyp

    @property
    def all_sides(self) -> tuple[PairSide, ...]:
        return self.ref, self.hyp, *self.earlier

    @property
    def pairs(self) -> tuple["Pair"]:
        return (self,)

    @property
    def name(self) -> str:
        if self.match:
            # Files of one name that are checked on their own need no partner, so their suffixes tell them apart.
            item = self.match.hypothesis if self.match.basis == "conflict" and not self.expects_reference else None
            return self.match.name + (item.path.suffix if item else "")
        return next((file_display_name(side.path) for side in (self.ref, self.hyp) if side.path), tr("Typed text"))

    @property
    def rules(self) -> Rules:
        """Return the project's rules, set to score by utterance if both sides are columns of a test set."""
        rules = self.shared.rules
        if self.ref.column and self.hyp.column and not rules.settings.by_utterance:
            return replace(rules, settings=replace(rules.settings, by_utterance=True))
        return rules

    @property
    def has_review_work(self) -> bool:
        """Return whether it holds anything, apart from edits, that reopening its files would not bring back."""
        is_sample = self.match is not None and self.ref.is_typed
        is_synced = self.listening.sync_points or self.listening.offset
        return bool(self.decisions or self.earlier or is_synced or is_sample or self.proofreading.is_started)

    @property
    def is_edited(self) -> bool:
        return self.ref.is_edited or self.hyp.is_edited

    def open(self, side: Side, pair_side: PairSide) -> None:
        """Replace one side with another text. Verdicts and corrections stay, and apply wherever they still fit.

        What was heard of one transcript says nothing of another, so that starts again.
        """
        self._check_unlocked(side)
        self.shared.protect_inputs([pair_side.path, *(pair_side.source.side_files if pair_side.source else ())])
        self._renew_anchors()
        with self.history.step():
            if side == "hyp" and self.proofreading.is_started and not self._has_present_text(pair_side):
                self._set("proofreading", Proofreading(self.proofreading.edits))
            self._set(side, pair_side)

    def _has_present_text(self, hypothesis: PairSide) -> bool:
        """Tell whether another hypothesis has this one's text, as an untouched file of a new round does."""
        try:
            text = replace(hypothesis, is_withheld=hypothesis.path in self.shared.withheld).current_source().text
        except InputError:
            return False
        is_same_part = (hypothesis.recording, hypothesis.column) == (self.hyp.recording, self.hyp.column)
        return is_same_part and text in (self.hyp.text_as_read, self.hyp.text) and bool(text)

    def start_over(self, reference: PairSide = BLANK_SIDE, hypothesis: PairSide = BLANK_SIDE) -> None:
        """Replace both sides, and discard the decisions, earlier rounds and audio."""
        with self.history.step():
            for side, pair_side in zip(SIDES, (reference, hypothesis), strict=True):
                self.lock(side, False)
                self.open(side, pair_side)
            self.remove_decisions(list(self.decisions))
            self._set("earlier", ())
            self._set("proofreading", NOT_PROOFREAD)
            self._set("listening", ListeningState())

    def edit(self, side: Side, text: str, *, is_typing: bool = False) -> None:
        """Set one side's text. With `is_typing`, edits in quick succession are one undo step."""
        current = self.side(side)
        assert not current.needs_loading
        if text != current.text:
            self._check_unlocked(side)
            self._renew_anchors()
            with self.history.step(typing=(self, side) if is_typing else None):
                # Undo then gives this very text, even if the file is saved in between.
                self._set(side, current.text, "edited", undoable=False)
                self._set(side, text, "edited")
                before = current.uncorrected or current.text_as_read
                if not (self.match and current.path is None) and is_another_text(before, text):
                    self._set(side, text if current.source else None, "uncorrected")

    def begin_correcting(self, side: Side) -> None:
        """Remember a pasted text as it is now, so that later edits are known to be the user's corrections."""
        pair_side = self.side(side)
        if pair_side.source is None and pair_side.uncorrected is None:
            self._set(side, pair_side.text, "uncorrected")

    def note_saved(self, side: Side, path: Path, source: Source) -> None:
        """Record that a side's text has been saved as this file."""
        self.shared.protect_inputs([path])
        with self.history.step():
            self._set(side, self.side(side).text, "edited", undoable=False)
            self._set(side, self.side(side).text_before_corrections, "uncorrected", undoable=False)
            options = replace(self.side(side).options, encoding=None)
            for key, value in (("path", path), ("source", source), ("options", options)):
                self._set(side, value, key, undoable=False)

    def set_options(self, side: Side, options: ReadOptions) -> None:
        """Set how a side is read. A new encoding has the file read again, unless its text has been edited."""
        current = self.side(side)
        with self.history.step():
            if current.path and options.encoding != current.options.encoding and not current.is_edited:
                self._set(side, replace(current, source=None, edited=None, uncorrected=None))
            self._set(side, replace(options, speakers=True, known_layouts=()), "options")

    def reload(self, side: Side) -> None:
        """Read a side's file again, discarding the cached text and any edits."""
        if self.side(side).path:
            self.open(side, replace(self.side(side), source=None, edited=None, uncorrected=None))

    def lock(self, side: Side, is_locked: bool) -> None:
        self._set(side, is_locked, "is_locked")

    def mark_checked(self, is_checked: bool = True) -> None:
        """Mark a drawn sample as checked against the recording, after which it counts in the totals."""
        self._set("ref", not is_checked, "is_unchecked")

    def begin_round(self, hypothesis: PairSide) -> None:
        """Start a new round with a corrected hypothesis, keeping the present one as an earlier round."""
        with self.history.step():
            if not self.hyp.is_blank:
                self._set("earlier", (*self.earlier, self.hyp))
            self.lock("hyp", False)
            self.open("hyp", hypothesis)

    def set_earlier(self, *hypotheses: PairSide) -> None:
        self.shared.protect_inputs(side.path for side in hypotheses)
        self._set("earlier", hypotheses)

    def decision(self, finding_id: str) -> Decision:
        """Return the decision on a finding, also if it was made under an earlier id or in an earlier round."""
        return self._keeper.decision(finding_id)

    def set_verdict(self, finding_ids: Iterable[str], verdict: Verdict | None) -> None:
        with self.history.step():
            for finding_id in finding_ids:
                self.set_decision(finding_id, self.decision(finding_id)._replace(verdict=verdict))

    def set_note(self, finding_id: str, note: str) -> None:
        with self.history.step(typing=(self, "note", finding_id)):
            self.set_decision(finding_id, self.decision(finding_id)._replace(note=note))

    def set_category(self, findings: "Iterable[Finding]", category: Category) -> None:
        """Give findings a category. The one that a finding has anyway is not stored."""
        with self.history.step():
            for finding in findings:
                chosen = None if category == finding.category else category
                self.set_decision(finding.id, self.decision(finding.id)._replace(category=chosen))

    def set_decision(self, finding_id: str, decision: Decision) -> None:
        with self.history.step():
            for key, copy in self._keeper.unshared(finding_id).items():
                self._set("decisions", copy, key)
            is_empty = not (decision.verdict or decision.note or decision.category)
            kept = None if is_empty else self._keeper.anchored(finding_id, decision)
            self._set("decisions", kept, self._keeper.key_of(finding_id))

    def equal_finding_ids(self, finding: "Finding") -> list[str]:
        """Return the ids of the findings that equal this one, as of the latest result."""
        return identity.ids_of_equal_findings(self._keeper.index, identity.equality_digest(finding))

    def remove_decisions(self, finding_ids: Iterable[str]) -> None:
        with self.history.step():
            for finding_id in finding_ids:
                self._set("decisions", None, finding_id)

    def set_listening(self, listening: ListeningState, *, undoable: bool = True) -> None:
        self.shared.protect_inputs([listening.recording])
        with self.history.step():
            for key in ("recording", "offset", "sync_points"):
                self._set("listening", getattr(listening, key), key, undoable=undoable)

    def set_analysis(self, analysis: "RecordingAnalysis | None") -> None:
        """Store what is known of the recording. This cannot be undone."""
        self._set("listening", analysis, "analysis", undoable=False)

    def set_corrections(self, edits: tuple[Line, ...], *, is_typing: bool = False) -> None:
        """Set the corrected lines of the hypothesis. With `is_typing`, edits in quick succession are one undo step."""
        self._renew_anchors()
        with self.history.step(typing=(self, "proofreading") if is_typing else None):
            self._set("proofreading", edits, "edits")

    def set_heard(self, proofreading: Proofreading) -> None:
        """Take over the spans that were played. Listening cannot be undone."""
        with self.history.step():
            for key in ("played", "spot_checks", "duration"):
                self._set("proofreading", getattr(proofreading, key), key, undoable=False)

    def declare_heard(self, is_heard: bool = True) -> None:
        self._set("proofreading", is_heard, "is_declared_heard")

    def set_place(self, finding_id: str | None) -> None:
        self._set("place", finding_id, undoable=False)

    def job(self) -> ScoringJob:
        """Return an immutable snapshot for scoring. It is the same object until the pair changes."""
        version, rules, withheld, known = self._job_version, self.shared.rules, self.shared.withheld, self._job
        if known and known[0] == version and known[1] is rules and known[2] is withheld:
            return known[3]
        sides = self.all_sides
        if withheld:
            sides = tuple(replace(side, is_withheld=side.path in withheld) for side in sides)
        job = ScoringJob(
            self.name,
            sides[0],
            sides[1],
            self.rules,
            self.match,
            dict(self.decisions),
            sides[2:],
            self.expects_reference,
            self.proofreading,
            self.listening.recording if sides[0].is_blank else None,
            self.listening.analyzed,
            analysis.problem if (analysis := self.listening.current_analysis) and sides[0].is_blank else None,
        )
        self._job = version, rules, withheld, job
        return job

    def set_result(self, result: FileResult) -> None:
        """Store the result of one of this pair's jobs. A late result never replaces a current one."""
        if self.result is None or self.state != "current" or result.job.has_same_result(self.job()):
            self.shared.protect_inputs(path for watch in result.files for path, _ in watch.stamps[1:])
            with self.history.step():
                self._set("result", result, undoable=False)
                self._set("files", result.files, undoable=False)

    @property
    def effective_result(self) -> FileResult:
        """Return the result that totals may use, marked as pending if it is out of date.

        While only verdicts have changed, it keeps the latest summary.
        """
        version, job, known = self._version, self.job(), self._effective_result
        if known and known[0] == version and known[1] is job:
            return known[2]
        last = self.result
        if not job.can_inspect or job.reference.is_unchecked:
            counted = FileResult(job)
        elif last and job.has_same_scoring_inputs(last.job) and not self._files_have_changed(last):
            counted = (
                last if last.job is job else replace(last, job=job, is_pending=not job.has_same_verdicts(last.job))
            )
        else:
            counted = FileResult(job, is_pending=True)
        self._effective_result = version, job, counted
        return counted

    @property
    def state(self) -> ScoreState:
        """Return whether the result is current, stale or still awaited.

        A pair that cannot be inspected, or whose sample is unchecked, is current.
        """
        return "current" if not self.effective_result.is_pending else "stale" if self.result else "waiting"

    @property
    def progress(self) -> ReviewProgress | None:
        if (result := self.result) is None or result.index is None:
            return None
        keys = {key for key, decision in self.decisions.items() if decision.verdict}
        ids = identity.indexed_ids(result.index) if keys else ()
        used = [key for key in map(self._keeper.key_of, ids) if key in keys]
        return ReviewProgress(len(used), result.finding_count or 0, len(keys.difference(used, result.settled)))

    def totals(self) -> Totals:
        return Totals(self.rules, [self.effective_result], self.about, self.grouping, None, self.shared.remarks)

    def file_state(self, side: Side) -> FileState:
        """Return whether a side's file still holds the text that was read, has changed or is missing."""
        current = self.side(side)
        return next((watch.state for watch in self.pair_watched_files() if watch.origin == current.origin), "same")

    def pair_watched_files(self) -> list[WatchedFile]:
        held = [
            WatchedFile(o, side.source.sha256) for side in (self.ref, self.hyp) if (o := side.origin) and side.source
        ]
        known = {watch.key: watch for watch in self.files}
        unloaded = {side.origin for side in self.all_sides if side.needs_loading}
        read = [watch for watch in self.files if watch.origin in unloaded]
        return [*(known.get(watch.key, watch) for watch in held if watch.sha256), *read]

    def update_pair_file_states(self, seen: Mapping[tuple[FileOrigin, str | None], WatchedFile]) -> None:
        watches = self.pair_watched_files()
        if any(watch.key in seen for watch in watches):
            self._set("files", tuple(seen.get(watch.key, watch) for watch in watches), undoable=False)
            for side in SIDES:
                # A delivery's rows follow their files, unless there is something to lose.
                has_work = self.side(side).is_edited or (side == "hyp" and self.proofreading.is_started)
                follows = self.match and not (self.shared.is_stored or has_work)
                if follows and self.side(side).source and self.file_state(side) == "changed":
                    self._set(
                        side, replace(self.side(side), source=None, edited=None, uncorrected=None), undoable=False
                    )

    def cache_pair_sources(self, sources: Mapping[FileOrigin, Source | InputError]) -> None:
        def held(side: PairSide) -> PairSide:
            source = sources.get(side.origin) if side.needs_loading and side.origin else None
            if not isinstance(source, Source):
                return side
            self.shared.protect_inputs(source.side_files)
            return replace(side, source=source)

        for side in SIDES:
            self._set(side, held(self.side(side)).source, "source", undoable=False)
        self._set("earlier", tuple(map(held, self.earlier)), undoable=False)

    def refresh(self, field: str) -> None:
        self._version += 1
        self._job_version += field not in _KEEPS_THE_JOB

    @property
    def _keeper(self) -> identity.DecisionKeeper:
        if (result := self.result) is None:
            return identity.DecisionKeeper(self.decisions)
        return identity.DecisionKeeper(self.decisions, result.index or "", result.carried, result.job.decisions)

    def _renew_anchors(self) -> None:
        """Note where each judged finding is before a text changes."""
        if self.decisions and not self.effective_result.is_pending:
            for key, decision in self._keeper.renewed().items():
                self._set("decisions", decision, key, undoable=False)

    def _files_have_changed(self, last: FileResult) -> bool:
        """Return whether a file has changed since `last` read it, by its hash if cached and else by its state."""
        read = {watch.origin: watch.sha256 for watch in last.files}
        for side, then in zip(self.all_sides, (*last.job.sides, *last.job.earlier), strict=True):
            if side.source and side.origin and then.needs_loading and side.source.sha256 != read.get(side.origin):
                return True
            if side.needs_loading and then.source:
                return True
        unloaded = {side.origin for side in self.all_sides if side.needs_loading} if self.files else ()
        return any(watch.state != "same" and watch.origin in unloaded for watch in self.files)

    def _check_unlocked(self, side: Side) -> None:
        if self.side(side).is_locked:
            text = Message("“{side}” is locked. Unlock it to change it.", side=self.about.side_name(side))
            raise InputError("locked", text)

    def _concerns(self, change: FieldChange) -> bool:
        return change.target in (self, self.shared)
